"""How likely each phrase is to be accepted, and the order that puts the best first."""

import numpy as np
import pyarrow as pa

from lattice_graph.models.model import Model
from lattice_graph.models.status import Status, is_competing, status_codes
from lattice_graph.models.weights import WEIGHTS, doublings_over, frequency_blend, ubiquity
from lattice_graph.runtime.kernels import Array

_RANGE, _LONG = 0.3, 0.6
"""The log odds that twice as many documents are worth, and a third word. Pairs are the easiest to
be sure of, and would fill the first page."""
_SURE = 2.5
"""Log odds beyond these count for a third, so that range has its say among the surest."""
_SUREST = 0.999


def confidence(nodes: pa.Table, model: Model, tokens: int) -> pa.Array:
    """The chance that a judge accepts each competing phrase, and null for the others.

    A model with rules of its own has not been calibrated, so it is read as the paper's is.
    """
    weights = WEIGHTS["confidence"].get(model.rules, WEIGHTS["confidence"]["paper"])
    statuses = status_codes(nodes["status"])
    competes = is_competing(statuses)
    rows, chances = np.flatnonzero(competes), np.zeros(len(nodes))
    scores, counts = (nodes[name].take(rows).to_numpy() for name in ("score", "count"))
    evidence = confidence_evidence(scores, counts, statuses[rows] == Status.WON, tokens)
    odds = sum(weights[name] * values for name, values in evidence.items())
    chances[rows] = np.round(chance(np.asarray(odds)), 3).clip(1 - _SUREST, _SUREST)
    return pa.array(chances, mask=~competes)


def chance(odds: Array) -> Array:
    """The probability with these log odds."""
    return (1 + np.tanh(odds / 2)) / 2


def confidence_evidence(scores: Array, counts: Array, won: Array, tokens: int) -> dict[str, Array]:
    """What the log odds of acceptance are a weighted sum of."""
    return {
        "base": np.ones(len(scores)),
        "bits": np.log2(scores),
        "won": won,
        "frequency": frequency_blend(counts),
        "doublings": doublings_over(counts),
        "ubiquity": ubiquity(counts, tokens),
    }


def merit(nodes: pa.Table) -> Array:
    """Higher for a phrase that is surer and in more documents. Decisions are not weighed."""
    sure = nodes["confidence"].fill_null(0.0).to_numpy().clip(1 - _SUREST, _SUREST)
    documents = np.maximum(nodes["documents"].to_numpy(), 1)
    odds = np.log(sure / (1 - sure))
    odds = np.minimum(odds, _SURE + (odds - _SURE) / 3)
    return odds + _RANGE * np.log2(documents)


def best_first(nodes: pa.Table) -> Array:
    """The row numbers of any table of nodes: the lexicon, then the rest, each by falling `merit`.

    A longer phrase has a start. Ties go to the more frequent, and then keep their order. It reads
    the columns `selected`, `confidence`, `count`, `documents` and `length`.
    """
    selected, counts = (nodes[name].to_numpy() for name in ("selected", "count"))
    worth = merit(nodes) + _LONG * (nodes["length"].to_numpy() > 2)
    return np.lexsort((-counts, -worth, ~selected))


def is_ranked(nodes: pa.Table) -> Array:
    """Whether each node competed or was forced in. The rest, which are most, have no `merit`."""
    return nodes["selected"].to_numpy() | nodes["confidence"].is_valid().to_numpy()
