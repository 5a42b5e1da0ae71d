"""Trying a node: reverse its decision, then let its strongest rivals answer.

One trial gives the search its moves and every node its margin.
"""

from typing import NamedTuple

import numpy as np

from lattice_graph.lattice.search.cost import NODE, node_cost
from lattice_graph.lattice.search.graph import Graph, add
from lattice_graph.lattice.search.hubs import ROUNDING, Hubs, estimate, flip_cost, is_hub
from lattice_graph.runtime.kernels import Array, inlined

RIVALS = 5
_NOISE = 1e-8
"""Costs closer than this are equal: the rest is rounding."""


class Trial(NamedTuple):
    """A trial under way, and the means to take it back.

    Attributes:
        rivals: The links to the rivals, strongest first.
        touched: The nodes that the trial has changed. `before` holds their earlier records.
        is_touched: For each node, whether it is in `touched`.
        drops: For each link, the most by which trials of its source have lowered the estimate for
            its target. It is 0 if that was never a rival, and infinite if it was weighed exactly.
    """

    rivals: Array
    touched: Array
    before: Array
    is_touched: Array
    drops: Array
    hubs: Hubs

    @classmethod
    def on(cls, graph: Graph, hubs: Hubs | None = None) -> "Trial":
        size = len(graph.nodes)
        return cls(
            np.empty(RIVALS + 1, np.int64), np.empty(size, np.int32),
            np.empty(size, NODE), np.zeros(size, np.bool_), np.zeros(len(graph.links)),
            hubs or Hubs.none(graph),
        )  # fmt: skip


@inlined
def pick_rivals(graph: Graph, number: int, rivals: Array) -> int:
    """The strongest links to free neighbours in the opposite state. Ties go by phrase."""
    size, on = 0, graph.nodes[number].on
    for index in range(graph.starts[number], graph.starts[number + 1]):
        link = graph.links[index]
        if size == RIVALS and link.strength <= graph.links[rivals[size - 1]].strength:
            continue
        if graph.nodes[link.target].on == on or graph.nodes[link.target].fixed:
            continue
        place = size
        while place and graph.links[rivals[place - 1]].strength < link.strength:
            rivals[place] = rivals[place - 1]
            place -= 1
        rivals[place] = index
        size = min(size + 1, RIVALS)
    return size


@inlined
def run_trial(graph: Graph, number: int, rivals: int, trial: Trial) -> tuple[float, int]:
    """Try a node against the first `rivals` of `trial.rivals`, leaving the graph changed.

    Returns the margin, and how many nodes were touched.
    """
    on = graph.nodes[number].on
    touched = flip(graph, number, trial, 0, False)
    while True:
        best, lowest = -1, 0.0
        for index in range(rivals):
            rival = graph.links[trial.rivals[index]].target
            if graph.nodes[rival].on != on and _may_pay(graph, trial.rivals[index], trial, touched):
                change = flip_cost(graph, rival)
                if change < lowest - _NOISE:
                    best, lowest = rival, change
        if best < 0:
            break
        touched = flip(graph, best, trial, touched, False)
    margin = 0.0
    for index in range(touched):
        margin += graph.nodes[trial.touched[index]].cost - trial.before[index].cost
    return margin, touched


@inlined
def _may_pay(graph: Graph, link: int, trial: Trial, touched: int) -> bool:
    """False if flipping a link's target surely raises the cost, where that is quick to tell."""
    rival, drop = graph.links[link].target, np.inf
    if is_hub(graph, rival) and 2 * touched <= graph.starts[rival + 1] - graph.starts[rival]:
        change = estimate(graph, trial.hubs, rival, trial.touched[:touched], trial.before)
        if change > ROUNDING:
            drop = max(trial.hubs.estimates[rival] - change, _NOISE)
    trial.drops[link] = max(trial.drops[link], drop)
    return drop == np.inf


@inlined
def flip(graph: Graph, number: int, trial: Trial, touched: int, for_good: bool) -> int:
    """Reverse one decision. Returns the new length of `trial.touched`.

    If that is `for_good`, only the neighbours that an estimate depends on count as touched.
    """
    touched = _touch(graph, number, trial, touched)
    node = graph.nodes[number]
    node.on = not node.on
    node.cost = node_cost(graph.rules, node, node.on)
    sign = 1.0 if node.on else -1.0
    for index in range(graph.starts[number], graph.starts[number + 1]):
        link = graph.links[index]
        if not for_good or trial.hubs.watched[link.target]:
            touched = _touch(graph, link.target, trial, touched)
        neighbour = graph.nodes[link.target]
        add(link, neighbour, sign)
        if neighbour.on or link.cover or link.log_clear:
            neighbour.cost = node_cost(graph.rules, neighbour, neighbour.on)
    return touched


@inlined
def _touch(graph: Graph, number: int, trial: Trial, touched: int) -> int:
    if trial.is_touched[number]:
        return touched
    trial.is_touched[number] = True
    trial.touched[touched], trial.before[touched] = number, graph.nodes[number]
    return touched + 1


@inlined
def end_trial(graph: Graph, trial: Trial, touched: int, keep: bool) -> None:
    for index in range(touched):
        number = trial.touched[index]
        trial.is_touched[number] = False
        if not keep:
            graph.nodes[number] = trial.before[index]
