"""A recorded search, and how far a search of the same graph under other pins departs from it.

A node has diverged once its state has differed from the recorded one. That alters its neighbours'
costs, the cost of flipping their neighbours, and the trials that weighed one of those as a rival.
Every other trial goes just as it did in the recording, so it need not be run.
"""

from typing import NamedTuple

import numpy as np

from lattice_graph.lattice.search.cost import Record
from lattice_graph.lattice.search.graph import Graph
from lattice_graph.lattice.search.hubs import ROUNDING, Hubs, watch
from lattice_graph.runtime.kernels import Array, kernel

_NEAR, _BESIDE, _ALTERED, _DIVERGED = 1, 2, 3, 4
"""A node is next to an altered one, is next to a diverged one, has another cost, or diverged."""


class Recording(NamedTuple):
    """A search: each node's `start_state` and last margin, and the `drops` of its `Trial`.

    `flips` has an array for each part of each pass, with rows of the node tried and one it flipped.
    """

    start: Array
    margins: Array
    drops: Array
    flips: list[Array]
    hubs: Hubs


def start_state(graph: Graph) -> Array:
    return graph.nodes["on"] + np.uint8(2) * graph.nodes["fixed"]


class Replay(NamedTuple):
    """For each node: how near a divergence has `reached`, and whether it is now tried `afresh`.

    A node is `wary` once a neighbour of it has been reached.
    """

    reached: Array
    wary: Array
    afresh: Array
    was_on: Array
    drops: Array

    @classmethod
    def of(cls, graph: Graph, recording: Recording) -> "Replay":
        was_on = recording.start % 2 == 1
        for flips in recording.flips:
            was_on[flips[:, 1]] = True
        wary, afresh = np.zeros((2, len(was_on)), np.bool_)
        replay = cls(np.zeros(len(was_on), np.int8), wary, afresh, was_on, recording.drops)
        pinned = np.flatnonzero(start_state(graph) != recording.start)
        diverge(graph, replay, pinned, pinned[:0])
        return replay


@kernel
def departs(graph: Graph, hubs: Hubs, replay: Replay, number: int) -> bool:
    """Whether a node's trial may go otherwise than it did. A hub far from flipping is no cause."""
    if replay.afresh[number] or replay.reached[number]:
        return True
    if not replay.wary[number]:
        return False
    for index in range(graph.starts[number], graph.starts[number + 1]):
        drop, rival = replay.drops[index], graph.links[index].target
        reached = replay.reached[rival] if drop else 0
        if reached and not (reached == _NEAR and watch(graph, hubs, rival) - drop > ROUNDING):
            return True
    return False


@kernel
def diverge(graph: Graph, replay: Replay, numbers: Array, alike: Array) -> None:
    """These nodes have changed in one search, and only those that are `alike` in the other too."""
    for number in numbers:
        if replay.reached[number] < _DIVERGED and number not in alike:
            _reach(graph, replay, number, _DIVERGED)
            for link in graph.links[graph.starts[number] : graph.starts[number + 1]]:
                other, alters = link.target, _alters(replay, link)
                if alters and replay.reached[other] < _ALTERED:
                    for far in graph.links[graph.starts[other] : graph.starts[other + 1]]:
                        if _alters(replay, graph.links[far.back]):
                            _reach(graph, replay, far.target, _NEAR)
                _reach(graph, replay, other, _ALTERED if alters else _BESIDE)


@kernel
def _alters(replay: Replay, link: Record) -> bool:
    """Whether a link's source bears on its target's cost. Overlap does not, if that stays off."""
    return bool(link.cover != 0 or link.log_clear != 0 or replay.was_on[link.target])


@kernel
def _reach(graph: Graph, replay: Replay, number: int, degree: int) -> None:
    if not replay.reached[number]:
        for link in graph.links[graph.starts[number] : graph.starts[number + 1]]:
            replay.wary[link.target] = True
    replay.reached[number] = max(replay.reached[number], degree)
