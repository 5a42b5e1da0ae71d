"""A recorded search, and how far a search of the same graph under other pins departs from it.

In each pass, a node has diverged once its state has differed from the recorded one. That alters its
neighbours' costs, the cost of flipping their neighbours, and the trials that weighed one of those
as a rival. Every other trial goes just as it did in the recording, so it need not be run.
"""

from itertools import chain
from typing import NamedTuple

import numpy as np

from lattice_graph.lattice.search.cost import Record
from lattice_graph.lattice.search.graph import Graph
from lattice_graph.lattice.search.hubs import ROUNDING, Hubs, watch
from lattice_graph.runtime.kernels import Array, inlined

_NEAR, _BESIDE, _ALTERED, _DIVERGED = 1, 2, 3, 4
"""A node is next to an altered one, is next to a diverged one, has another cost, or diverged."""


class Recording(NamedTuple):
    """A search: each node's state at the start and its last margin, and what its trials weighed.

    `flips` has an array for each part of each pass, with rows of the node tried and one it flipped.
    `drops` are those of its `Trial`: in the opening pass, and in all the others.
    """

    on: Array
    fixed: Array
    margins: Array
    drops: tuple[Array, Array]
    flips: list[list[Array]]
    hubs: Hubs


class Replay(NamedTuple):
    """One pass. For each node: how near a divergence has `reached`, and its recorded margin.

    A node is `wary` once a neighbour of it has been reached. `was_on` is at any time in the pass.
    """

    reached: Array
    wary: Array
    was_on: Array
    margins: Array
    drops: Array

    @classmethod
    def of(cls, graph: Graph, recording: Recording, number: int) -> "Replay":
        """For a graph that is about to have this pass. What differs no longer is forgotten."""
        on = recording.on.copy()
        for flips in chain(*recording.flips[:number]):
            np.logical_xor.at(on, flips[:, 1], True)
        was_on = on.copy()
        for flips in chain(*recording.flips[number : number + 1]):
            was_on[flips[:, 1]] = True
        reached, wary = np.zeros(len(on), np.int8), np.zeros_like(on)
        replay = cls(reached, wary, was_on, recording.margins, recording.drops[number > 0])
        differs = (graph.nodes["on"] != on) | (graph.nodes["fixed"] != recording.fixed)
        diverge(graph, replay, diverged := np.flatnonzero(differs), diverged[:0])
        return replay


@inlined
def departs(graph: Graph, hubs: Hubs, replay: Replay, number: int) -> bool:
    """Whether a node's trial may go otherwise than it did. A hub far from flipping is no cause."""
    if replay.reached[number]:
        return True
    if not replay.wary[number]:
        return False
    for index in range(graph.starts[number], graph.starts[number + 1]):
        drop, rival = replay.drops[index], graph.links[index].target
        reached = replay.reached[rival] if drop else 0
        if reached and not (reached == _NEAR and watch(graph, hubs, rival) - drop > ROUNDING):
            return True
    return False


@inlined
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


@inlined
def _alters(replay: Replay, link: Record) -> bool:
    """Whether a link's source bears on its target's cost. Overlap does not, if that stays off."""
    return bool(link.cover != 0 or link.log_clear != 0 or replay.was_on[link.target])


@inlined
def _reach(graph: Graph, replay: Replay, number: int, degree: int) -> None:
    if not replay.reached[number]:
        for link in graph.links[graph.starts[number] : graph.starts[number + 1]]:
            replay.wary[link.target] = True
    replay.reached[number] = max(replay.reached[number], degree)
