"""From a corpus to a decided lattice."""

from collections.abc import Mapping
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.corpus.corpus import Corpus
from lattice_graph.errors import LatticeGraphError, advice
from lattice_graph.lattice.decisions import decide
from lattice_graph.lattice.lattice import Lattice, Origin
from lattice_graph.lattice.schema import OVERLAPS, SLOTS, SUBSUMES, node_schema
from lattice_graph.models.catalogue import BUILT_IN, find_model
from lattice_graph.models.model import Model, Pool, Statistics
from lattice_graph.models.status import Status, status_names
from lattice_graph.progress import stage
from lattice_graph.runtime.kernels import Array, group_by
from lattice_graph.runtime.parallel import in_threads, ranges, run_here
from lattice_graph.settings import Settings
from lattice_graph.statistics.candidates import Candidates, find_candidates
from lattice_graph.statistics.commonest import opening_capitals, usual_wordings
from lattice_graph.statistics.ngrams import unspell
from lattice_graph.statistics.overlaps import shared_occurrences
from lattice_graph.statistics.predictability import count_slots, predictability
from lattice_graph.statistics.subsumption import Below, direct_steps, with_reaches

MIN_SHARED = 5
"""Overlaps rarer than this get no edge."""
_PART = 1 << 17


def check_model(model: Model, settings: Settings) -> None:
    """Refuse, before any work is done, a model that cannot be built with these settings."""
    node_schema(model)
    absent = [f"the term {term.name!r}" for term in model.terms if term.measure is None]
    if absent or not model.has_rules:
        raise LatticeGraphError(
            f"The model {model.name!r} cannot count anew here, for want of the code of "
            f"{', '.join(absent) or 'its rules'}.\nBuild in Python, and give it as `model=`."
        )
    # Options that suit one model may be passed to all, so a model with no terms lets them be.
    if model.terms and (unknown := sorted(set(settings.without) - set(model.term_names))):
        raise LatticeGraphError(
            f"There is no term {unknown[0]!r}. The terms are: {', '.join(model.term_names)}."
        )


def build_lattice(
    corpus: Corpus,
    settings: Settings,
    pins: Mapping[str, bool] | None = None,
    model: Model | None = None,
) -> Lattice:
    """Count, score and decide. `model` is by default the built-in one that `settings` name."""
    model = model or find_model(settings.model)
    check_model(model, settings)
    min_count = settings.min_count_for(len(corpus))
    settings = replace(settings, model=model.name, min_count=min_count)
    candidates = find_candidates(corpus, min_count, settings.max_length)
    if not len(candidates):
        raise LatticeGraphError(
            f"The corpus is too small: in its {len(corpus):,} tokens, no phrase occurs "
            f"{min_count} times.\nAdd more text." + advice(" Or lower {}.", "min_count")
        )
    slots = count_slots(corpus, candidates)
    lpr = predictability(candidates, slots)
    direct = direct_steps(candidates)
    nodes = _nodes(corpus, candidates, lpr.min_lpr)
    if model.terms:
        found = Statistics(corpus, settings, candidates, slots, direct, lpr.min_lpr)
        with stage("Scoring phrases", len(model.terms)) as advance:
            settings = replace(settings, head_final=found.habits.head_final)
            for term in model.terms:
                nodes[term.name] = term.bits(found)
                advance(1)
        del found  # its arrays would add to the peak of memory
    pool = Pool(corpus, settings, candidates.words, candidates.tags, candidates.counts, direct)
    counts = pa.table([*slots, lpr.sources], schema=SLOTS)
    return decide(replace(_score_and_link(model, pool, nodes), slots=counts), pins=pins)


def remodel(lattice: Lattice, settings: Settings) -> Lattice:
    """The lattice that `settings` would have built, recounting only what this one lacks."""
    corpus, old = lattice.require_corpus(), lattice.settings
    model = lattice.model if settings.model == old.model else find_model(settings.model)
    head_final = old.head_final if settings.head_final is None else settings.head_final
    new = replace(settings, min_count=settings.min_count_for(len(corpus)), head_final=head_final)
    counted = attrgetter("min_count", "max_length", "head_final")
    measured = all(term in lattice.model.terms for term in model.terms)
    if counted(new) != counted(old) or not (measured and model.has_rules):
        # An earlier default cannot count anew, so today's takes its place.
        current = find_model(model.name) if model in BUILT_IN else model
        return build_lattice(corpus, settings, lattice.pins, current)
    nodes = {name: lattice.nodes[name] for name in node_schema(model).names}
    steps = lattice.subsumes.filter(pc.equal(lattice.subsumes["steps"], 1))
    by_source = group_by(steps["source"].to_numpy(), len(lattice.nodes))
    pool = Pool(
        corpus,
        new,
        unspell(nodes["phrase"], corpus.lemmas.names),
        unspell(nodes["tags"], corpus.tags.names),
        np.array(nodes["count"]),
        Below(by_source.starts, steps["target"].to_numpy()[by_source.items]),
    )
    return decide(
        replace(_score_and_link(model, pool, nodes), slots=lattice.slots), pins=lattice.pins
    )


def _score_and_link(model: Model, pool: Pool, nodes: Mapping[str, Any]) -> Lattice:
    """Score the nodes, settle which of them compete, and draw the edges between those."""
    bits = sum(np.asarray(nodes[term.name]) for term in model.counted(pool.settings))
    field = model.who_competes(pool, np.asarray(nodes["min_lpr"]) * np.exp2(bits))
    competes, size = field.statuses == Status.LOST, len(pool.counts)
    edges = with_reaches(pool.direct, pool.counts, competes)
    columns = {
        **nodes,
        "score": field.scores,
        "status": status_names(field.statuses),
        "selected": np.zeros(size, np.bool_),
        "pinned": pa.nulls(size, pa.bool_()),
        "margin": pa.nulls(size, pa.float64()),
        "confidence": pa.nulls(size, pa.float64()),
    }
    return Lattice(
        nodes=pa.table(columns, schema=node_schema(model)),
        overlaps=_overlaps(model, pool, edges, competes),  # first, as it needs the most memory
        subsumes=_subsumes(model, pool, edges, field.scores, competes),
        settings=pool.settings,
        origin=Origin.of(pool.corpus),
        corpus=pool.corpus,
        model=model,
    )


def _nodes(corpus: Corpus, candidates: Candidates, min_lpr: Array) -> dict[str, Any]:
    size, lengths, gaps = len(candidates), candidates.words.lengths, candidates.words.gaps
    capitals = opening_capitals(corpus)

    def display(part: slice) -> pa.Array:
        spans = candidates.wordings[part]
        return usual_wordings(corpus, capitals, spans, lengths[part], gaps[part])

    return {
        "id": np.arange(size, dtype=np.int32),
        "phrase": candidates.phrases,
        "display": pa.chunked_array(
            list(run_here("Wording phrases", display, ranges(size, _PART)))
        ),
        "tags": candidates.tag_sequences,
        "length": lengths.astype(np.int32),
        "gapped": gaps > 0,
        "count": candidates.counts,
        "documents": candidates.documents,
        "min_lpr": min_lpr,
    }


def _subsumes(model: Model, pool: Pool, edges: Below, scores: Array, competes: Array) -> pa.Table:
    counts, lengths = pool.counts, pool.words.lengths.astype(np.int32)
    sources, steps = edges.sources, np.empty(len(edges.targets), np.int32)
    cover, clear = np.empty((2, len(steps)))

    def weigh(part: slice) -> None:
        above, below = sources[part].astype(np.intp), edges.targets[part].astype(np.intp)
        steps[part] = lengths[above] - lengths[below]
        cover[part] = model.cover(np.minimum(1, counts[above] / counts[below]))
        clear[part] = np.minimum(1, model.clear(scores[above], scores[below]))

    list(in_threads(weigh, ranges(len(steps), _PART)))
    felt = np.flatnonzero(competes[sources] & competes[edges.targets])
    cover[felt] *= model.holds(pool, sources[felt], edges.targets[felt])
    return pa.table([sources, edges.targets, steps, cover, clear], schema=SUBSUMES)


def _overlaps(model: Model, pool: Pool, edges: Below, competes: Array) -> pa.Table:
    ids, counts = np.flatnonzero(competes), pool.counts
    pairs, uses = shared_occurrences(pool.corpus, pool.words.take(ids), MIN_SHARED), counts[ids]
    rarer = np.minimum(uses[pairs["first"]], uses[pairs["second"]])
    pairs = pairs[model.links(pairs["shared"], rarer)]
    first, second = ids[pairs["first"]], ids[pairs["second"]]
    above = edges.sources
    both = competes[above] & competes[edges.targets]
    ends = np.stack([above[both], edges.targets[both]]).astype(np.int64)
    apart = ~np.isin(first << 32 | second, ends.min(0) << 32 | ends.max(0), assume_unique=True)
    first, second, shared = first[apart], second[apart], np.tile(pairs["shared"][apart], 2)
    # Each pair's reverse comes first, so that sorting by source alone leaves the targets rising.
    source, target = np.append(second, first), np.append(first, second)
    order = group_by(source, len(counts)).items
    columns = {
        "source": source[order],
        "target": target[order],
        "shared": shared[order],
        "overlap": model.overlap(np.minimum(1, shared / counts[source])[order]),
    }
    return pa.table(columns, schema=OVERLAPS)
