"""The search: keep every trial that lowers the total cost, until none does.

A node is tried again only if something that its trial reads has changed. The result is exactly
that of trying every node in every pass.
"""

from itertools import count
from typing import NamedTuple

import numpy as np

from lattice_graph.lattice.search.graph import Graph
from lattice_graph.lattice.search.hubs import Hubs, is_hub, tells, update, watch
from lattice_graph.lattice.search.replay import Recording, Replay, departs, diverge
from lattice_graph.lattice.search.trial import (
    RIVALS,
    Trial,
    end_trial,
    flip,
    pick_rivals,
    run_trial,
)
from lattice_graph.progress import stage
from lattice_graph.runtime.kernels import Array, inlined, kernel
from lattice_graph.runtime.parallel import ranges

IMPROVEMENT = -1e-6
_PART = 1 << 16


class Pass(NamedTuple):
    """One pass of the search: the trials that it kept, and the total cost and winners after it."""

    changes: int
    cost: float
    winners: int


class _Clocks(NamedTuple):
    """Time is counted in kept trials, in `now[0]`. The other arrays are indexed by node.

    `tried` is when a node's margin was worked out, and `stale` when the cost of flipping it last
    may have changed. A hub does not tell its many small neighbours of a change: they look at when
    it last `changed`.

    `rivals[node]` are those of its last trial, and then -1. They stay the same until the node is
    stale.
    """

    now: Array
    tried: Array
    stale: Array
    changed: Array
    rivals: Array


class _Search(NamedTuple):
    """A search under way. `flips[: logged[0]]` are the latest, as a `Recording` holds them."""

    trial: Trial
    clocks: _Clocks
    margins: Array
    flips: Array
    logged: Array


def search(graph: Graph, earlier: Recording | None = None) -> tuple[list[Pass], Recording]:
    """Change `graph` until no trial improves it. Returns the passes, and their recording.

    An `earlier` search of this graph, under any pins, saves time and never changes the result.
    The new recording is then good for its margins alone.
    """
    size, passes = len(graph.nodes), list[Pass]()
    tried, changed = np.zeros((2, size), np.int32)
    now, stale = np.ones(1, np.int32), np.ones(size, np.int32)
    clocks = _Clocks(now, tried, stale, changed, np.empty((size, RIVALS + 1), np.int32))
    flips, logged = np.empty(((RIVALS + 1) * _PART, 2), np.int32), np.zeros(1, np.int64)
    parts, script = ranges(size, _PART), earlier.flips if earlier else []
    with stage("Searching (passes)") as advance:
        hubs = Hubs.listing(*earlier.hubs[:3]) if earlier else Hubs.of(graph)
        state = _Search(Trial.on(graph, hubs), clocks, np.zeros(size), flips, logged)
        drops = state.trial.drops, np.zeros(len(graph.links))
        start = graph.nodes["on"].copy(), graph.nodes["fixed"].copy()
        recording = Recording(*start, state.margins, drops, [], hubs)
        for number in count():
            hubs.forget()
            began, opening = int(now[0]), not number
            state = state._replace(trial=state.trial._replace(drops=drops[not opening]))
            replay = Replay.of(graph, earlier, number) if earlier else None
            recording.flips.append([])
            for place, part in enumerate(parts):  # so that Ctrl-C is heard
                logged[0] = 0
                if replay:
                    recorded = script[number][place] if number < len(script) else flips[:0]
                    _replay(graph, part.start, part.stop, state, opening, replay, recorded)
                else:
                    _try(graph, part.start, part.stop, state, opening)
                    recording.flips[-1].append(flips[: logged[0]].copy())
            if opening:
                tried.fill(0)
            if opening or passes[-1].changes:
                cost, winners = float(graph.nodes["cost"].sum()), int(graph.nodes["on"].sum())
                passes.append(Pass(int(now[0]) - began, cost, winners))
                advance(1)
            # What the earlier search went on to change bears on which of its margins hold here.
            if not passes[-1].changes and number + 1 >= len(script):
                break
    return passes, recording


@inlined
def _try(graph: Graph, first: int, last: int, state: _Search, opening: bool) -> None:
    trial, clocks = state.trial, state.clocks
    for number in range(first, last):
        tried = clocks.tried[number]
        if tried == clocks.now[0] or graph.nodes[number].fixed:
            continue
        clocks.tried[number] = clocks.now[0]
        if _stands(graph, trial.hubs, number, tried, clocks):
            continue
        rivals = pick_rivals(graph, number, trial.rivals)
        for index in range(rivals):
            clocks.rivals[number, index] = graph.links[trial.rivals[index]].target
            watch(graph, trial.hubs, clocks.rivals[number, index])
        clocks.rivals[number, rivals] = -1
        state.margins[number], touched = run_trial(graph, number, rivals, trial)
        if state.margins[number] < IMPROVEMENT:
            _keep(graph, number, touched, state, opening)
        else:
            end_trial(graph, trial, touched, False)


@kernel
def _replay(
    graph: Graph, first: int, last: int, state: _Search, opening: bool, replay: Replay, flips: Array
) -> None:
    """As `_try`, but making the recorded `flips` in place of each trial that would go as it did."""
    end = 0
    for number in range(first, last):
        start = end
        while end < len(flips) and flips[end, 0] == number:
            end += 1
        state.logged[0] = 0
        if departs(graph, state.trial.hubs, replay, number):
            _try(graph, number, number + 1, state, opening)
            recorded, made = flips[start:end, 1], state.flips[: state.logged[0], 1]
            diverge(graph, replay, recorded, made)
            diverge(graph, replay, made, recorded)
            continue
        state.margins[number], state.clocks.tried[number] = replay.margins[number], 0
        if start < end:
            touched = 0
            for index in range(start, end):
                touched = flip(graph, flips[index, 1], state.trial, touched, opening)
            _keep(graph, number, touched, state, opening)


@inlined
def _keep(graph: Graph, tried: int, touched: int, state: _Search, opening: bool) -> None:
    """Keep a trial. The `opening` pass changes so much that all are tried again, untold."""
    trial, clocks = state.trial, state.clocks
    clocks.now[0] += 1
    update(graph, trial.hubs, trial.touched[:touched], trial.before)
    for index in range(touched):
        number = trial.touched[index]
        if not opening:
            clocks.stale[number] = clocks.now[0]
        if graph.nodes[number].on != trial.before[index].on:
            state.flips[state.logged[0], 0], state.flips[state.logged[0], 1] = tried, number
            state.logged[0] += 1
        if not opening and tells(graph.nodes[number], trial.before[index]):
            _announce(graph, trial.hubs, number, clocks)
    end_trial(graph, trial, touched, True)


@inlined
def _stands(graph: Graph, hubs: Hubs, number: int, since: int, clocks: _Clocks) -> bool:
    """Whether a node's trial would go as it last did."""
    node, index = number, 0
    while node >= 0 and not _is_stale(graph, hubs, node, since, clocks):
        node, index = clocks.rivals[number, index], index + 1
    return node < 0


@inlined
def _is_stale(graph: Graph, hubs: Hubs, number: int, since: int, clocks: _Clocks) -> bool:
    if clocks.stale[number] > since:
        return True
    if not is_hub(graph, number):
        for at in range(hubs.starts[number], hubs.starts[number + 1]):
            if clocks.changed[hubs.targets[at]] > since:
                return True
    return False


@inlined
def _announce(graph: Graph, hubs: Hubs, number: int, clocks: _Clocks) -> None:
    """A node has changed, and with it the cost of flipping each of its neighbours."""
    clocks.stale[number] = clocks.changed[number] = clocks.now[0]
    if is_hub(graph, number):
        for at in range(hubs.starts[number], hubs.starts[number + 1]):
            clocks.stale[hubs.targets[at]] = clocks.now[0]
    else:
        for index in range(graph.starts[number], graph.starts[number + 1]):
            clocks.stale[graph.links[index].target] = clocks.now[0]
