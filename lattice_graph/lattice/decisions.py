"""Deciding a lattice: which nodes are on, and by what margin.

The search finds a local optimum, which depends on where it starts. So it always starts from all
free nodes off, and the decisions are a function of the graph, the settings and the pins.
"""

from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.lattice.lattice import Lattice
from lattice_graph.lattice.ranking import confidence
from lattice_graph.lattice.search.cost import Rules
from lattice_graph.lattice.search.graph import Graph, competition_graph, settle
from lattice_graph.lattice.search.passes import search
from lattice_graph.lattice.search.replay import Recording
from lattice_graph.models.status import Status, status_codes, status_names
from lattice_graph.runtime.arrays import with_columns
from lattice_graph.settings import Settings

_recordings = WeakKeyDictionary[Lattice, Future[Recording | None]]()


def decide(
    lattice: Lattice,
    settings: Settings | None = None,
    pins: Mapping[str, bool] | None = None,
    judgement_pins: frozenset[str] | None = None,
) -> Lattice:
    """The lattice as the search decides it. What is given replaces the lattice's own."""
    settings, pins = settings or lattice.settings, dict(lattice.pins if pins is None else pins)
    pinned = _pin_column(lattice.nodes, pins)
    forced_in = pinned.fill_null(False).to_numpy()
    graph = _graph(lattice, settings)
    graph.nodes["fixed"] = pinned.is_valid().to_numpy()[graph.ids]
    graph.nodes["on"] = forced_in[graph.ids]
    settle(graph)
    recorded = _recordings.get(lattice) if settings == lattice.settings else None
    passes, found = search(graph, recorded.result() if recorded else None)

    statuses = status_codes(lattice.nodes["status"])
    statuses[graph.ids] = np.where(graph.nodes["on"], Status.WON, Status.LOST)
    margin = np.full(len(statuses), np.nan)
    # What is left below zero is smaller than the search's threshold: a tie.
    margin[graph.ids] = np.where(graph.nodes["fixed"], np.nan, np.maximum(found.margins, 0))
    nodes = with_columns(
        lattice.nodes,
        status=status_names(statuses),
        selected=pa.array((statuses == Status.WON) | forced_in),
        pinned=pinned,
        margin=pa.array(margin, mask=np.isnan(margin)),
    )
    nodes = with_columns(nodes, confidence=confidence(nodes, lattice.model, lattice.origin.tokens))
    decided = replace(
        lattice, nodes=nodes, settings=settings, pins=pins, passes=tuple(passes),
        judgement_pins=lattice.judgement_pins if judgement_pins is None else judgement_pins,
    )  # fmt: skip
    return decided.with_graph(graph)


def record(lattice: Lattice) -> None:
    """Search once, so that deciding this lattice under other pins need only redo what differs.

    A decision that is asked for meanwhile waits, which is quicker than a search of its own.
    """
    recording, _recordings[lattice] = None, (future := Future[Recording | None]())
    try:
        graph = lattice.graph.copy()
        graph.nodes["on"] &= graph.nodes["fixed"]
        settle(graph)
        recording = search(graph)[1]
    finally:
        future.set_result(recording)


def _pin_column(nodes: pa.Table, pins: Mapping[str, bool]) -> pa.ChunkedArray:
    if not pins:
        return pa.chunked_array([pa.nulls(len(nodes), pa.bool_())])
    places = pc.index_in(nodes["phrase"], pa.array(list(pins), pa.string()))
    return pa.chunked_array([list(map(bool, pins.values()))], pa.bool_()).take(places)


def _graph(lattice: Lattice, settings: Settings) -> Graph:
    """A graph for the search to change. The lattice's own is copied if it is at hand and fits."""
    if not lattice.has_graph or replace(settings, C=lattice.settings.C) != lattice.settings:
        return competition_graph(lattice.nodes, lattice.subsumes, lattice.overlaps, settings)
    graph, rules = lattice.graph, Rules.of(settings)
    return graph.copy() if rules == graph.rules else graph.with_rules(rules)
