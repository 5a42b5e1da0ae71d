"""Who stands against a phrase: the one rival that decided, or the many that did so together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lattice_graph.explanation.margin import MarginBreakdown, Mechanism, Relation, relations_of
from lattice_graph.lattice.evidence import Node
from lattice_graph.lattice.lattice import Lattice
from lattice_graph.runtime.kernels import Array
from lattice_graph.statistics.shared_uses import Shared, uses_held, uses_touched

SERIOUS = 0.05
"""A rival that touches less than this share of a phrase's uses is never named."""
_DECISIVE, _NOTABLE = 1 / 2, 1 / 4
"""The shares of the blame from which one rival speaks for its side, and a side is mentioned."""


@dataclass(frozen=True)
class Opponent:
    """A rival that is worth naming, with the phrase's `uses` that it holds or shares words with."""

    node: Node
    relation: Relation
    mechanism: Mechanism
    uses: Shared


@dataclass(frozen=True)
class Side:
    """Winners that stand against a loser: those inside it, or those that claim its words.

    Attributes:
        bits: Their part of the margin.
        uses: The loser's uses that any of them has a word in. Each use is counted once.
        chief: The weightiest that is worth naming, if any is.
        weightiest: Whether none weighs more than `chief`.
        alone: Whether `chief` can speak for them all.
    """

    size: int
    bits: float
    mechanism: Mechanism
    uses: Shared
    chief: Opponent | None
    weightiest: bool
    alone: bool


def opposition(lattice: Lattice, node: Node, contest: MarginBreakdown) -> list[Side]:
    """The sides that matter to a loser's margin, the weightier first."""
    ids, relations, mechanisms, blame = _blame(lattice, node, contest)
    if not len(ids):
        return []
    touches = _Touches(lattice, node, ids, relations)
    inside = (relations == "shorter") & touches.serious

    def side(rows: Array) -> Side:
        named = ((row, touches.opponent(row, mechanisms[row])) for row in rows.tolist())
        row, chief = next(((row, one) for row, one in named if one), (-1, None))
        bits = float(blame[rows].sum())
        alone = chief is not None and bool(inside[row] or blame[row] >= _DECISIVE * bits)
        kinds = mechanisms[[row] if alone else rows]
        most = max(
            np.unique(kinds).tolist(), key=lambda k: blame[rows][mechanisms[rows] == k].sum()
        )
        return Side(len(rows), bits, most, touches.jointly(rows), chief, row == rows[0], alone)

    groups = (np.flatnonzero(group) for group in (inside, ~inside))
    sides = [side(rows) for rows in groups if blame[rows].sum() >= _NOTABLE * blame.sum()]
    return sorted(sides, key=lambda one: -one.bits)


def beaten(lattice: Lattice, node: Node, contest: MarginBreakdown) -> Opponent | None:
    """The most frequent rival worth naming that would take a winner's place."""
    rivals = sorted((one for one in contest.rivals if one.flipped), key=lambda one: -one.count)
    if not (rivals := [one for one in rivals if one.count >= SERIOUS * node["count"]]):
        return None
    ids, relations = np.array([one.id for one in rivals]), [one.relation for one in rivals]
    touches = _Touches(lattice, node, ids, relations)
    found = (touches.opponent(row, rival.mechanism) for row, rival in enumerate(rivals))
    return next(filter(None, found), None)


def nearest_entry(lattice: Lattice, node: Node) -> Node | None:
    """The winner that is most nearly the same phrase: a shorter core, or one with the same uses."""
    row, count, beside = node["id"], node["count"], lattice.beside(node["id"])
    groups = lattice.below(row)["target"], lattice.above(row)["source"], beside["target"]
    ids = np.concatenate([group.to_numpy() for group in groups])
    counts, won = (lattice.nodes[name].take(ids).to_numpy() for name in ("count", "selected"))
    shared = np.minimum(counts, count)
    shared[len(ids) - len(beside) :] = beside["shared"].to_numpy()
    likeness = shared / np.maximum(counts, count) * won
    likeness *= likeness >= np.where(np.arange(len(ids)) < len(groups[0]), SERIOUS, _DECISIVE)
    return lattice.node(int(ids[likeness.argmax()])) if likeness.any() else None


def _blame(lattice: Lattice, node: Node, contest: MarginBreakdown) -> tuple[Array, ...]:
    """The `id`, relation, mechanism and bits of each winner against a loser, the weightiest first.

    A winner's bits are what it would lose if the loser won, and its part in the loser's cost.
    """
    graph = lattice.graph
    number = graph.node_of(node["id"])
    links = graph.links[graph.starts[number] : graph.starts[number + 1]]
    links = links[graph.nodes["on"][links["target"]]]
    ids, pressure = graph.ids[links["target"]], graph.links[links["back"]]
    changes = {term.id: term for term in contest.terms}
    blame = np.array([changes[row].bits if row in changes else 0.0 for row in ids.tolist()])
    for bits, edge in zip(
        changes[node["id"]].parts[1:], ("cover", "log_clear", "overlap"), strict=True
    ):
        blame += bits * pressure[edge] / (pressure[edge].sum() or 1)
    # One that would give way passes its loss on to other phrases. Its own margin counts them all.
    for row in np.flatnonzero(np.isin(ids, [one.id for one in contest.rivals if one.flipped])):
        margin = lattice.node(int(ids[row]))["margin"] or 0.0
        blame[row] = max(blame[row], min(links["strength"][row], margin))
    relations = np.array(relations_of(graph, links), np.str_)
    kinds = [relations == "overlapping", pressure["log_clear"] < 0]
    mechanisms = np.select(kinds, ["overlap", "clearing"], "covering").astype(object)
    order = np.lexsort((ids, -blame.round(6)))[: np.count_nonzero(blame.round(6) > 0)]
    return ids[order], relations.astype(object)[order], mechanisms[order], blame[order]


class _Touches:
    """How many uses of a phrase some of its neighbours touch. With no corpus, counts must do."""

    def __init__(
        self, lattice: Lattice, node: Node, ids: Array, relations: Sequence[Relation] | Array
    ) -> None:
        self.lattice, self.node, self.ids, self.relations = lattice, node, ids, relations
        if lattice.corpus is None:
            edges = lattice.beside(node["id"]).select(["target", "shared"]).to_pydict()
            shared = dict(zip(*edges.values(), strict=True))
            counts = zip(ids.tolist(), lattice.nodes["count"].take(ids).to_pylist(), strict=True)
            self.found = None
            self.each = np.minimum([shared.get(row, n) for row, n in counts], node["count"])
        else:
            self.found = uses_touched(lattice.corpus, node, lattice.nodes["phrase"].take(ids))
            self.each = self.found.each
        self.serious = self.each >= SERIOUS * node["count"]

    def jointly(self, rows: Array) -> Shared:
        if self.found is None:
            return Shared(min(int(self.each[rows].sum()), self.node["count"]), exact=False)
        return self.found.jointly(rows)

    def opponent(self, row: int, mechanism: Mechanism) -> Opponent | None:
        """One of them, if it is worth naming."""
        if not self.serious[row]:
            return None
        other, relation = self.lattice.node(int(self.ids[row])), self.relations[row]
        if relation == "longer":
            uses = uses_held(self.lattice.corpus, self.node, other)
        else:
            uses = self.jointly(np.array([row]))
        serious = uses.uses >= SERIOUS * self.node["count"]
        return Opponent(other, relation, mechanism, uses) if serious else None
