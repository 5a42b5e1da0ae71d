"""One node's trial, laid open: its rivals, and its margin split by node and by mechanism."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from lattice_graph.lattice.lattice import Lattice
from lattice_graph.lattice.search.cost import Parts, Record, cost_parts
from lattice_graph.lattice.search.graph import Graph
from lattice_graph.lattice.search.trial import RIVALS, Trial, pick_rivals, run_trial
from lattice_graph.runtime.kernels import Array

Relation = Literal["itself", "longer", "shorter", "overlapping", "indirect"]
Mechanism = Literal["own", "covering", "clearing", "overlap"]
_About = tuple[int, str, str, int, Relation]


@dataclass(frozen=True)
class Neighbour:
    """A phrase, and its `relation` to the one that is tried."""

    id: int
    phrase: str
    display: str
    count: int
    relation: Relation


@dataclass(frozen=True)
class Rival(Neighbour):
    """A neighbour in the opposite state.

    Attributes:
        relation: What the rival is to the node.
        mechanism: What chiefly sets the two against each other.
        strength: The bits by which they get in each other's way, taking the two alone.
        flipped: Whether it changes sides when the node does: the node beat it, or lost to it.
    """

    mechanism: Mechanism
    strength: float
    flipped: bool


@dataclass(frozen=True)
class CostChange(Neighbour):
    """How one node's cost would change. Positive bits speak for the decision as it stands."""

    flipped: bool
    bits: float
    parts: Parts


@dataclass(frozen=True)
class MarginBreakdown:
    """What reversing one decision would cost. The terms add up to the margin, largest first."""

    margin: float
    rivals: tuple[Rival, ...]
    terms: tuple[CostChange, ...]
    decided_by: Mechanism = "own"
    """What the verdict puts the decision down to."""

    @property
    def parts(self) -> Parts:
        """The margin by mechanism."""
        return Parts(
            *(sum(term.parts[k] for term in self.terms) for k in range(len(Parts._fields)))
        )


def break_down_margin(lattice: Lattice, row: int) -> MarginBreakdown | None:
    """The trial of the node with this `id`, or None if it does not compete.

    A pinned node is tried as if it were free, so its margin may be negative.
    """
    number = lattice.graph.node_of(row)
    if number < 0:
        return None
    graph = lattice.graph.copy()
    trial = Trial.on(graph)
    rivals = pick_rivals(graph, number, trial.rivals)
    margin, size = run_trial(graph, number, rivals, trial)
    touched, before = trial.touched[:size], trial.before[:size]
    after = graph.nodes[touched]
    has_flipped = after["on"] != before["on"]

    def rival(link: Record, about: _About) -> Rival:
        flipped = bool(link["target"] in touched[has_flipped])
        mechanism = _mechanism(graph, number, link, about[-1])
        return Rival(*about, mechanism, float(link["strength"]), flipped)

    # Column by column, since a hub has thousands of terms.
    changed = np.flatnonzero((after["cost"] != before["cost"]) | has_flipped)
    after, before = after[changed], before[changed]
    parts = cost_parts(graph.rules, after) - cost_parts(graph.rules, before)
    terms = map(
        CostChange,
        *_describe(lattice, number, touched[changed]),
        has_flipped[changed].tolist(),
        (after["cost"] - before["cost"]).tolist(),
        map(Parts._make, parts.tolist()),
    )
    links = graph.links[trial.rivals[:rivals]]
    return MarginBreakdown(
        margin if graph.nodes[number]["fixed"] else max(margin, 0.0),
        tuple(map(rival, links, zip(*_describe(lattice, number, links["target"]), strict=True))),
        tuple(sorted(terms, key=_largest_first)),
    )


def rivals_of(lattice: Lattice, row: int) -> list[Neighbour]:
    """The rivals in a node's trial, strongest first, without running it."""
    graph, places = lattice.graph, np.empty(RIVALS + 1, np.int64)
    if (number := graph.node_of(row)) < 0:
        return []
    links = graph.links[places[: pick_rivals(graph, number, places)]]
    return list(map(Neighbour, *_describe(lattice, number, links["target"])))


def _describe(lattice: Lattice, centre: int, numbers: Array) -> list[list[Any]]:
    """For each field of `Neighbour`, its values for some nodes of the graph."""
    graph = lattice.graph
    names = lattice.nodes.select(["id", "phrase", "display", "count"]).take(graph.ids[numbers])
    links = graph.links[graph.starts[centre] : graph.starts[centre + 1]]
    relations = dict(zip(links["target"].tolist(), relations_of(graph, links), strict=True))
    relations[centre] = "itself"
    return [*names.to_pydict().values(), [relations.get(n, "indirect") for n in numbers.tolist()]]


def _largest_first(term: CostChange) -> tuple[float, int, int]:
    return -round(abs(term.bits), 6), -term.count, term.id


def relations_of(graph: Graph, links: Record) -> list[Relation]:
    """What the target of each of a node's links is to it."""
    back = graph.links[links["back"]]
    longer = (back["cover"] > 0) | (links["log_clear"] < 0)
    shorter = (links["cover"] > 0) | (back["log_clear"] < 0)
    return np.select([longer, shorter], ["longer", "shorter"], "overlapping").tolist()


def _mechanism(graph: Graph, number: int, link: Record, relation: Relation) -> Mechanism:
    """Between a longer and a shorter phrase, a shorter winner prevails by clearing if it clears."""
    if relation == "overlapping":
        return "overlap"
    upward = link if relation == "longer" else graph.links[link["back"]]
    won = not graph.nodes[number]["on"]  # the trial has reversed it
    shorter_won = won == (relation == "longer")
    return "clearing" if shorter_won and upward["log_clear"] < 0 else "covering"
