"""Hubs: nodes such as *kind of*, with so many links that the search must not keep walking them.

Nearly every trial has a hub among its rivals, and the hub hardly ever flips. So a running estimate
is kept of what flipping each hub would cost, and the exact sum is worked out only when that is low.
"""

from typing import NamedTuple

import numpy as np

from lattice_graph.lattice.search.cost import LINK, Record, effect, node_cost
from lattice_graph.lattice.search.graph import Graph
from lattice_graph.runtime.kernels import Array, bisect, inlined, kernel, offsets

DEGREE = 48
"""A hub has more links than this."""
ROUNDING = 1e-3
"""An estimate is off by far less than this."""
_BESIDE, _ESTIMATED = 1, 2


class Hubs(NamedTuple):
    """The hubs beside node `n` are `targets[starts[n] : starts[n + 1]]`, rising.

    `links`, aligned with `targets`, are the links from those hubs back to the node. `estimates` is
    indexed by node, and NaN where there is none. `watched` says the same in less room, and which
    nodes are beside a hub that has had one.
    """

    starts: Array
    targets: Array
    links: Array
    estimates: Array
    watched: Array

    @classmethod
    def of(cls, graph: Graph) -> "Hubs":
        sizes = np.zeros(len(graph.nodes), np.int64)
        _count_hubs(graph, sizes)
        starts = offsets(sizes)
        hubs = cls.listing(starts, np.empty(starts[-1], np.int32), np.empty(starts[-1], LINK))
        _list_hubs(graph, starts[:-1].copy(), hubs)
        return hubs

    @classmethod
    def none(cls, graph: Graph) -> "Hubs":
        """For a single trial, where estimates would not pay."""
        return cls.listing(np.zeros_like(graph.starts), np.empty(0, np.int32), graph.links[:0])

    @classmethod
    def listing(cls, starts: Array, targets: Array, links: Array) -> "Hubs":
        size = len(starts) - 1
        return cls(starts, targets, links, np.full(size, np.nan), np.zeros(size, np.int8))

    def forget(self) -> None:
        """Drop every estimate, so that rounding errors cannot pile up."""
        self.estimates.fill(np.nan)
        self.watched.fill(0)


@inlined
def is_hub(graph: Graph, number: int) -> bool:
    return graph.starts[number + 1] - graph.starts[number] > DEGREE


@kernel
def _count_hubs(graph: Graph, sizes: Array) -> None:
    for hub in range(len(graph.nodes)):
        if is_hub(graph, hub):
            for index in range(graph.starts[hub], graph.starts[hub + 1]):
                sizes[graph.links[index].target] += 1


@kernel
def _list_hubs(graph: Graph, cursors: Array, hubs: Hubs) -> None:
    for hub in range(len(graph.nodes)):
        if is_hub(graph, hub):
            for index in range(graph.starts[hub], graph.starts[hub + 1]):
                link = graph.links[index]
                hubs.targets[cursors[link.target]], hubs.links[cursors[link.target]] = hub, link
                cursors[link.target] += 1


@inlined
def tells(node: Record, before: Record) -> bool:
    """Whether a node's change bears on its neighbours. Overlap does not, if it stays off."""
    moved = node.cover != before.cover or node.log_clear != before.log_clear
    return moved or node.on != before.on or (node.on and node.overlap != before.overlap)


@inlined
def flip_cost(graph: Graph, number: int) -> float:
    """How the total cost would change if this one decision were reversed."""
    node = graph.nodes[number]
    change = _own_change(graph, node)
    sign = -1.0 if node.on else 1.0
    for index in range(graph.starts[number], graph.starts[number + 1]):
        link = graph.links[index]
        change += effect(graph.rules, link, graph.nodes[link.target], sign)
    return change


@inlined
def watch(graph: Graph, hubs: Hubs, number: int) -> float:
    """A node's estimate, between trials. A hub has one from the time that it is asked for."""
    if hubs.watched[number] != _ESTIMATED and is_hub(graph, number):
        hubs.estimates[number], hubs.watched[number] = flip_cost(graph, number), _ESTIMATED
        for link in graph.links[graph.starts[number] : graph.starts[number + 1]]:
            hubs.watched[link.target] = max(hubs.watched[link.target], _BESIDE)
    return float(hubs.estimates[number])


@inlined
def estimate(graph: Graph, hubs: Hubs, hub: int, touched: Array, before: Array) -> float:
    """`flip_cost` of a hub during a trial that has changed these nodes, but not flipped the hub."""
    change = hubs.estimates[hub]
    for index in range(len(touched)):
        number = touched[index]
        if number == hub:
            change += _own_change(graph, graph.nodes[hub]) - _own_change(graph, before[index])
        elif tells(graph.nodes[number], before[index]):
            at = bisect(hubs.targets, hubs.starts[number], hubs.starts[number + 1], hub)
            if at >= 0:
                change += _shift(graph, hubs, at, graph.nodes[number], before[index])
    return change


@inlined
def update(graph: Graph, hubs: Hubs, touched: Array, before: Array) -> None:
    """Bring the estimates up to date with a trial that is kept."""
    for index in range(len(touched)):
        number = touched[index]
        node = graph.nodes[number]
        if not hubs.watched[number]:
            continue
        if node.on != before[index].on:
            hubs.estimates[number], hubs.watched[number] = np.nan, _BESIDE
        elif hubs.watched[number] == _ESTIMATED:
            hubs.estimates[number] += _own_change(graph, node) - _own_change(graph, before[index])
        if not tells(node, before[index]):
            continue
        for at in range(hubs.starts[number], hubs.starts[number + 1]):
            if hubs.watched[hubs.targets[at]] == _ESTIMATED:
                hubs.estimates[hubs.targets[at]] += _shift(graph, hubs, at, node, before[index])


@inlined
def _own_change(graph: Graph, node: Record) -> float:
    return node_cost(graph.rules, node, not node.on) - node.cost


@inlined
def _shift(graph: Graph, hubs: Hubs, at: int, node: Record, before: Record) -> float:
    """How a node's change has altered what flipping hub `hubs.targets[at]` would do to it."""
    link, sign = hubs.links[at], -1.0 if graph.nodes[hubs.targets[at]].on else 1.0
    return effect(graph.rules, link, node, sign) - effect(graph.rules, link, before, sign)
