"""The competing nodes and their links, as the arrays that the search works on.

They are made from the three tables of the property graph and nothing else, so the search is the
same on a lattice just built, read from disk, or edited in a graph database.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from lattice_graph.errors import LatticeGraphError
from lattice_graph.lattice.search.cost import LINK, NODE, Record, Rules, cost, node_cost, summable
from lattice_graph.models.status import Status, is_competing, status_codes
from lattice_graph.runtime.kernels import Array, group_by, inlined, kernel, offsets
from lattice_graph.settings import Settings

_LEAST_CLEAR = 2.0**-60


class Graph(NamedTuple):
    """Node `n` here is row `ids[n]` of the node table.

    Nodes are numbered in the order in which they are tried: by falling count, then falling score,
    then phrase. That also keeps the busiest ones together in the processor's cache. A node's links
    are `links[starts[n] : starts[n + 1]]`, by phrase. The search changes `nodes` and nothing else.
    """

    nodes: Array
    starts: Array
    links: Array
    ids: Array
    rules: Rules

    def copy(self) -> "Graph":
        return self._replace(
            nodes=self.nodes.view(np.uint8).copy().view(NODE)
        )  # as bytes is quicker

    def with_rules(self, rules: Rules) -> "Graph":
        """A copy under another price, which still has to be settled."""
        graph = self.copy()._replace(links=self.links.view(np.uint8).copy().view(LINK), rules=rules)
        _weigh(graph)
        return graph

    def node_of(self, row: int) -> int:
        """The node for a row of the node table, or -1 if that row does not compete."""
        found = np.flatnonzero(self.ids == row)
        return int(found[0]) if len(found) else -1


def competition_graph(
    nodes: pa.Table, subsumes: pa.Table, overlaps: pa.Table, settings: Settings
) -> Graph:
    """The graph in the state that `nodes` records, with its pinned nodes fixed."""
    statuses = status_codes(nodes["status"])
    ids = np.flatnonzero(is_competing(statuses))
    counts, scores = (nodes[name].take(ids).to_numpy() for name in ("count", "score"))
    order = np.lexsort((-scores, -counts)).astype(np.int32)
    ids, scores = ids[order], scores[order]
    number = np.full(len(nodes), -1, np.int32)
    number[ids] = np.arange(len(ids))

    state = np.zeros(len(ids), NODE)
    if not np.all((scores > 0) & (scores < np.inf)):
        raise LatticeGraphError("Every competing node needs a score that is a positive number.")
    state["bits"] = np.log2(scores)
    state["on"] = statuses[ids] == Status.WON
    state["fixed"] = nodes["pinned"].is_valid().to_numpy()[ids]

    longer, shorter, (cover, clear) = _between(subsumes, number, "cover", "clear")
    source, target, (overlap,) = _between(
        overlaps[: None if settings.overlap else 0], number, "overlap"
    )
    starts, links, link_of = _link(np.append(longer, target), np.append(shorter, source), order)
    down, up = link_of[: len(longer)], links["back"][link_of[: len(longer)]]

    def total(which: Array, values: Array) -> Array:
        return np.bincount(which, summable(values), len(links))

    links["cover"] = total(down, cover)
    if settings.clearing:
        links["log_clear"] = total(up, np.log2(np.maximum(clear, _LEAST_CLEAR)))
    links["overlap"] = total(link_of[len(longer) :], overlap)
    graph = Graph(state, starts, links, ids, Rules.of(settings))
    _weigh(graph)
    settle(graph)
    return graph


def _between(edges: pa.Table, number: Array, *attributes: str) -> tuple[Array, Array, list[Array]]:
    """The ends and attributes of the edges that join two competing nodes."""
    parts = [[column.to_numpy() for column in edges[:0].select(["source", "target", *attributes])]]
    for batch in edges.to_batches():
        source, target = (number.take(batch[end].to_numpy()) for end in ("source", "target"))
        kept = np.flatnonzero((source >= 0) & (target >= 0) & (source != target))
        given = (batch[name].to_numpy(zero_copy_only=False) for name in attributes)
        parts.append([column[kept] for column in (source, target, *given)])
    source, target, *columns = map(np.concatenate, zip(*parts, strict=True))
    for name, values in zip(attributes, columns, strict=True):
        if not np.all((values >= 0) & (values <= 1)):
            raise LatticeGraphError(f"Every edge's {name} must be a number from 0 to 1.")
    return source, target, columns


def _link(sources: Array, targets: Array, ranks: Array) -> tuple[Array, Array, Array]:
    """One link each way between the ends of these edges, and each edge's own link.

    A node's links come in order of their targets' `ranks`.
    """
    size = len(ranks)
    tails, heads = np.append(sources, targets), np.append(targets, sources)
    by_head = group_by(heads, size, ranks).items
    order = by_head[group_by(tails[by_head], size).items]
    tails, heads = tails[order], heads[order]
    new = np.ones(len(order), np.bool_)
    new[1:] = (tails[1:] != tails[:-1]) | (heads[1:] != heads[:-1])
    link_of = np.empty(len(order), np.int32)
    link_of[order] = np.cumsum(new, dtype=np.int32) - 1
    links = np.zeros(np.count_nonzero(new), LINK)
    links["target"] = heads[new]
    links["back"][link_of] = np.roll(link_of, len(sources))
    return offsets(np.bincount(tails[new], minlength=size)), links, link_of[: len(sources)]


@inlined
def _interaction(rules: Rules, link: Record, bits: float) -> float:
    """How much more the link's target pays for being on when the link's source is on too."""
    together = cost(rules, True, bits, link.cover, link.log_clear, link.overlap)
    return together - rules.price - cost(rules, False, bits, link.cover, link.log_clear, 0.0) + bits


@kernel
def _weigh(graph: Graph) -> None:
    """A pair's strength, rounded so that equal strengths tie however they were reached."""
    for node in range(len(graph.nodes)):
        for index in range(graph.starts[node], graph.starts[node + 1]):
            link = graph.links[index]
            if link.target > node:
                back = graph.links[link.back]
                strength = _interaction(graph.rules, link, graph.nodes[link.target].bits)
                strength += _interaction(graph.rules, back, graph.nodes[node].bits)
                link.strength = back.strength = np.rint(abs(strength) * 1e7) / 1e7


@kernel
def settle(graph: Graph) -> None:
    """Work out every node's sums and cost from the states alone."""
    for number in range(len(graph.nodes)):
        node = graph.nodes[number]
        node.cover, node.log_clear, node.overlap = 0.0, 0.0, 0.0
    for number in range(len(graph.nodes)):
        if graph.nodes[number].on:
            for index in range(graph.starts[number], graph.starts[number + 1]):
                add(graph.links[index], graph.nodes[graph.links[index].target], 1.0)
    for number in range(len(graph.nodes)):
        node = graph.nodes[number]
        node.cost = node_cost(graph.rules, node, node.on)


@inlined
def add(link: Record, node: Record, sign: float) -> None:
    node.cover += sign * link.cover
    node.log_clear += sign * link.log_clear
    node.overlap += sign * link.overlap
