"""Learning a user's notion of a phrase from what she has accepted and rejected.

A logistic regression starts from the usual order, and her judgements pull it away. It only orders
phrases: no decision changes.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.lattice.folder.store import Folder, as_lattice
from lattice_graph.lattice.kinds import kinds
from lattice_graph.lattice.lattice import Lattice
from lattice_graph.lattice.ranking import best_first, chance, merit
from lattice_graph.lexicon.judgements import (
    Judgements,
    as_pins,
    judgements_for,
)
from lattice_graph.phrases import KINDS
from lattice_graph.runtime.arrays import flat
from lattice_graph.runtime.kernels import Array
from lattice_graph.runtime.parallel import in_threads, ranges

if TYPE_CHECKING:
    from pandas import DataFrame

_CLASSES = {
    "NOUN": "a noun", "PROPN": "a name", "VERB": "a verb", "AUX": "an auxiliary",
    "ADJ": "an adjective", "ADV": "an adverb", "ADP": "a preposition or particle",
    "PART": "a grammatical marker", "DET": "a determiner", "PRON": "a pronoun", "NUM": "a number",
    "CCONJ": "a conjunction", "SCONJ": "a subordinator", "INTJ": "an interjection",
    "": "an unclassed word",
}  # fmt: skip
_GROUPS = (
    [f"kind “{kind}”" for kind in KINDS],
    [f"starts with {words}" for words in _CLASSES.values()],
    [f"ends in {words}" for words in _CLASSES.values()],
    ["two words", "three words", "four words or more"],
    ["no gap", "a gap"],
)
"""Traits, of which a phrase has one in each group."""
_TRAITS = [trait for group in _GROUPS for trait in group]
_USUAL, _HEAD = 0.8, 200
"""The odds fall as this power of a phrase's rank in the usual order, counted from `_HEAD`. That is
not learned, as those who judge from the top of a list see only its best."""
_DOUBT_OF_MEASURES, _DOUBT_OF_TRAITS = 48.0, 0.7
"""How hard weights are held back. Among many rare phrases, some have any measure by chance."""
_PART = 1 << 14
_SLIGHT = 0.1
"""Smaller log odds are not given as evidence."""
_BACKGROUND, _ITS_WEIGHT = 256, 2.0
"""So many winners count as so many undecided judgements, so that one kind of answer teaches too."""
_MOST = 5_000
"""The latest judgements are enough."""


class _Described(NamedTuple):
    """Some nodes, with a column for each measure, and their places in `_TRAITS` for each group."""

    nodes: pa.Table
    measures: Array
    traits: Array


_POOLS: WeakKeyDictionary[Lattice, dict[bool, _Described]] = WeakKeyDictionary()


@dataclass(frozen=True, repr=False)
class Likeness:
    """What some judgements teach.

    Attributes:
        accepted: How many accepted candidates it learned from, and `rejected` likewise.
        phrases: The unjudged nodes, the likeliest to be accepted first. `likeness` is from 0 to 1,
            and `evidence` says what moved each one most.
        favoured: The evidence that counts most for a phrase, and `disfavoured` against.
    """

    accepted: int
    rejected: int
    phrases: pa.Table
    favoured: tuple[str, ...]
    disfavoured: tuple[str, ...]

    def __repr__(self) -> str:
        learned = f"{self.accepted:,} accepted and {self.rejected:,} rejected"
        return f"<Likeness of {len(self.phrases):,} phrases to {learned}>"

    def to_pandas(self) -> "DataFrame":
        return self.phrases.to_pandas()


def likeness(
    lattice: Lattice | Folder, judgements: Judgements | None = None, *, losers: bool = False
) -> Likeness:
    """The unjudged winners, ordered by how like they are to those that were accepted.

    It learns from the score's terms, and from a phrase's kind, length, gap and outer word classes.
    With no judgements the order is the usual one.

    Args:
        lattice: A lattice, or its folder.
        judgements: As `read_judgements` gives them. By default, the lattice's own.
        losers: Order the phrases that competed and lost instead.

    Examples:
        >>> lg.save(lg.example(), "taught.lattice")
        >>> _ = lg.judge("taught.lattice", {"make sure": {"judgement": "accepted"}})
        >>> taught = likeness("taught.lattice")
        >>> taught.accepted, len(taught.phrases) == lg.example().size - 1
        (1, True)
    """
    lattice = as_lattice(lattice)
    judgements = judgements_for(lattice, judgements)
    answers = as_pins(judgements)
    rows = {lattice.find(phrase): answers[phrase] for phrase in list(answers)[-_MOST:]}
    rows.pop(None, None)  # an added phrase may be no candidate
    labels = np.array(list(rows.values()), np.float64)
    judged = _describe(lattice, lattice.nodes.take(pa.array(list(rows), pa.int32())))
    model = _Regression.fit(judged, labels, _pool(lattice, losers=False))

    pool = _pool(lattice, losers)
    pulls = model.pulls(pool)
    odds = model.base + _usual(np.arange(len(pulls))) + pulls.sum(1)
    done = pa.array(
        [p for p, one in judgements.items() if one.judgement or one.merged_into], pa.string()
    )
    order = np.argsort(-odds, kind="stable")
    order = order[~pc.is_in(pool.nodes["phrase"], done).to_numpy()[order]]
    names = _names(lattice)
    table = pool.nodes.append_column("likeness", [chance(odds).round(3)])
    table = table.append_column("evidence", _evidence(pulls, model.places(pool), names))
    accepted = int(labels.sum())
    return Likeness(
        accepted, len(labels) - accepted, table.take(order), *model.leanings(judged, names)
    )


def _pool(lattice: Lattice, losers: bool) -> _Described:
    """The winners or the losers, best first. Describing them takes longer than learning does."""
    pools = _POOLS.setdefault(lattice, {})
    if losers not in pools:
        nodes = lattice.nodes
        if losers:
            nodes = nodes.filter(pc.and_not(pc.equal(nodes["status"], "lost"), nodes["selected"]))
        pools[losers] = _describe(
            lattice, nodes.take(best_first(nodes)) if losers else lattice.lexicon
        )
    return pools[losers]


def _describe(lattice: Lattice, nodes: pa.Table) -> _Described:
    def column(name: str) -> Array:
        return nodes[name].fill_null(0).to_numpy()

    def kinds_in(rows: slice) -> Array:
        found = kinds(nodes[rows], language, tagset, lattice.nodes)
        return pc.index_in(found, pa.array(KINDS)).to_numpy()

    language, tagset = lattice.origin.language, lattice.origin.tagset.name
    logs = (np.log2(np.maximum(column(name), 1)) for name in ("min_lpr", "count"))
    measures = [*logs, *map(column, lattice.model.term_names)]
    words = lattice.words_of(nodes)
    classes = pc.index_in(words.classes, pa.array(_CLASSES)).fill_null(len(_CLASSES) - 1).to_numpy()
    traits = [
        np.concatenate(list(in_threads(kinds_in, ranges(len(nodes), _PART)))),
        classes[words.symbols[words.starts[:-1]]],
        classes[words.symbols[words.starts[1:] - 1]],
        column("length").clip(2, 4) - 2,
        nodes["gapped"].to_numpy(),
    ]
    firsts = np.cumsum([0, *map(len, _GROUPS[:-1])])
    return _Described(nodes, np.column_stack(measures), np.column_stack(traits) + firsts)


def _names(lattice: Lattice) -> list[str]:
    """The traits, and then each measure as low and as high."""
    measures = ("predictability", "count", *lattice.model.term_names)
    return [*_TRAITS, *(f"{how} {name}" for name in measures for how in ("low", "high"))]


@dataclass(frozen=True)
class _Regression:
    """Log odds are `base`, the usual order's part, and what each measure and trait `pulls`.

    A pull is 0 for an average winner. Measures count in the winners' standard deviations, and
    nothing is known of one beyond the range of the judged phrases.
    """

    bounds: Array
    spreads: Array
    base: float
    of_measures: Array
    of_traits: Array

    @classmethod
    def fit(cls, judged: _Described, labels: Array, winners: _Described) -> "_Regression":
        size, known = judged.measures.shape[1], winners if len(winners.nodes) else judged
        if not len(labels):
            nothing = np.zeros(size), np.zeros(len(_TRAITS))
            return cls(np.zeros((3, size)), np.ones(size), -_usual(np.zeros(1)).item(), *nothing)
        low, high = np.percentile(judged.measures, [2, 98], axis=0)
        bounds = np.stack([low, known.measures.clip(low, high).mean(0), high])
        spreads = np.maximum(known.measures.std(0), 0.25)
        before = _usual(np.searchsorted(np.sort(-merit(winners.nodes)), -merit(judged.nodes)))
        background = known.traits[:: len(known.traits) // _BACKGROUND + 1]
        has, extra = np.zeros((len(labels) + len(background), len(_TRAITS))), len(background)
        np.put_along_axis(has, np.vstack([judged.traits, background]), 1, 1)
        scaled = np.pad(_scale(judged, bounds, spreads), [(0, extra), (0, 0)])
        weights = _logistic(
            np.column_stack([np.ones(len(has)), scaled, has]),
            np.append(labels, np.full(extra, 0.5)),
            np.append(np.ones(len(labels)), np.full(extra, _ITS_WEIGHT / extra)),
            np.pad(before - before.mean(), (0, extra)),
            np.repeat([0.1, _DOUBT_OF_MEASURES, _DOUBT_OF_TRAITS], [1, size, len(_TRAITS)]),
        )
        (base,), of_measures, of_traits = np.split(weights, [1, 1 + size])
        usual = of_traits[known.traits].mean(0)
        of_traits = of_traits - np.repeat(usual, list(map(len, _GROUPS)))
        base += usual.sum() - before.mean()
        return cls(bounds, spreads, base, of_measures, of_traits)

    def pulls(self, some: _Described) -> Array:
        return np.hstack(
            [
                self.of_traits[some.traits],
                _scale(some, self.bounds, self.spreads) * self.of_measures,
            ]
        )

    def places(self, some: _Described) -> Array:
        """Where each of the `pulls` is in `_names`."""
        lows = len(_TRAITS) + 2 * np.arange(len(self.spreads))
        return np.hstack([some.traits, lows + (some.measures > self.bounds[1])])

    def leanings(self, judged: _Described, names: list[str]) -> tuple[tuple[str, ...], ...]:
        """What did most for the judged phrases, and what most against them."""
        places, pulls = self.places(judged).ravel(), self.pulls(judged).ravel()
        totals = np.bincount(places, pulls, len(names))
        # Weighed between how hard each pulls and how often, so that neither alone decides.
        weighed = totals / np.sqrt(np.maximum(np.bincount(places, minlength=len(names)), 1))
        return tuple(
            tuple(names[n] for n in np.argsort(-sign * weighed)[:3] if sign * weighed[n] > _SLIGHT)
            for sign in (1, -1)
        )


def _usual(ranks: Array) -> Array:
    return -_USUAL * np.log(ranks + _HEAD)


def _scale(some: _Described, bounds: Array, spreads: Array) -> Array:
    low, middle, high = bounds
    return (some.measures.clip(low, high) - middle) / spreads


def _logistic(rows: Array, labels: Array, counts: Array, offsets: Array, penalties: Array) -> Array:
    """The weights of a ridge logistic regression, by Newton's method with bounded steps."""
    weights = np.zeros(rows.shape[1])
    for _ in range(50):
        chances = chance(offsets + rows @ weights)
        slope = rows.T @ (counts * (labels - chances)) - penalties * weights
        curvature = (rows.T * (counts * chances * (1 - chances))) @ rows + np.diag(penalties)
        step = np.linalg.solve(curvature, slope)
        weights += step / max(1, longest := np.abs(step).max())
        if longest < 1e-4:
            break
    return weights


def _evidence(pulls: Array, places: Array, names: list[str]) -> pa.Array:
    """The two strongest pulls in the direction that each phrase moved, in words."""
    rising, rows = pulls.sum(1) > 0, np.arange(len(pulls))
    along, said = pulls * np.where(rising, 1, -1)[:, None], []
    for _ in range(2):
        strongest = along.argmax(1)
        slight = along[rows, strongest] < _SLIGHT
        said.append(pa.array(names).take(pa.array(places[rows, strongest], mask=slight)))
        along[rows, strongest] = -np.inf
    both = pc.coalesce(pc.binary_join_element_wise(*said, ", "), said[0])
    way = pa.array(["Moved down", "Moved up"]).take(rising.astype(np.int8))
    return flat(pc.binary_join_element_wise(way, both, ": ").fill_null(""))
