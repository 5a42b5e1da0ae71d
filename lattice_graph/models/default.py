"""The default model: more evidence than the paper's, and gentler edges."""

import numpy as np

from lattice_graph.corpus.copies import without_copies
from lattice_graph.corpus.corpus import Corpus
from lattice_graph.corpus.wavering import settled, settled_like
from lattice_graph.models.model import MIN_SCORE, Field, Model, Pool, covered_up_to
from lattice_graph.models.shapes import Outlines, never_in_gaps
from lattice_graph.models.status import Status
from lattice_graph.models.terms import FIRST_TERMS, TERMS
from lattice_graph.progress import stage
from lattice_graph.runtime.kernels import Array
from lattice_graph.settings import Settings

CLAIM, CLASH = 1 / 3, 1 / 4
"""The most that one edge claims of a phrase, as `cover` and as `overlap`."""
LEAD = 1
"""A shorter phrase clears a longer one only if it scores more than this many bits above it."""
SURE, OWN = 2.0**4, 1 / 8
"""A phrase with this score escapes a hard cover with only this part of the usual uses of its
own, if they reach the minimum count: *no idea* stands beside *have no idea*."""
SLACK = 2.0**2
"""One that lacks even those gives way to a phrase that scores this many times less."""
SLIGHT = 10
"""An overlap in under one in so many uses of the rarer phrase gets no edge. A large corpus would
otherwise link every two phrases that ever meet."""


class DefaultModel(Model):
    rules = "default-3"
    strong_covers = True

    def prepare(self, corpus: Corpus, settings: Settings) -> Corpus:
        """Copies count once, and one wording is one phrase."""
        with stage("Settling copies and lemmas"):
            corpus = corpus if settings.keep_copies else without_copies(corpus)
            return corpus if settings.keep_lemmas else settled(corpus)

    def prepare_text(self, text: Corpus, corpus: Corpus, settings: Settings) -> Corpus:
        return text if settings.keep_lemmas else settled_like(text, corpus)

    def who_competes(self, pool: Pool, scores: Array) -> Field:
        """A phrase is hard covered only if that leads up to one that is as strong, and not weak."""
        above, below = _hard_steps(pool)
        ratio = 1 - OWN * (1 - pool.settings.hard_cover)
        bound = pool.counts[below] <= covered_up_to(pool.counts[above], ratio)
        own, least = pool.counts[below] - pool.counts[above], pool.settings.min_count_for(0)
        holds = self.holds(pool, above, below)
        bound &= holds
        hard = bound | holds & ((own < least) | (scores[below] < SURE))
        needed = np.maximum(scores, MIN_SCORE)
        needed[below[bound]] = np.maximum(scores / SLACK, np.minimum(needed, SURE))[below[bound]]
        statuses = np.where(scores < MIN_SCORE, Status.WEAK, Status.LOST).astype(np.int8)
        statuses[_best_above(above[hard], below[hard], scores) >= needed] = Status.HARD_COVERED
        return Field(statuses, scores)

    def holds(self, pool: Pool, above: Array, below: Array) -> Array:
        """Not one that has, in place of the gap, a word that cannot fill one."""
        corpus, words = pool.corpus, pool.words
        firsts, lasts = words.firsts, words.lasts
        inner = (firsts[above] == firsts[below]) & (lasts[above] == lasts[below])
        if inner.any():
            longer, shorter = (
                Outlines.of(
                    pool.tags.take(rows), corpus.tags.names, words.take(rows), corpus.lemmas.names,
                    corpus.tagset,
                ).inside
                for rows in (above[inner], below[inner])
            )  # fmt: skip
            inner[inner] = longer & ~shorter & never_in_gaps(corpus.tagset) != 0
        return ~inner

    def cover(self, shares: Array) -> Array:
        """Squared, so that many rare extensions together cannot outvote their core."""
        return CLAIM * shares**2

    def clear(self, longer: Array, shorter: Array) -> Array:
        """Scores spread far more widely than minLPR does, so the ratio is damped."""
        return np.sqrt((_bits(longer) + LEAD) / _bits(shorter))

    def overlap(self, shares: Array) -> Array:
        return CLASH * shares

    def links(self, shared: Array, rarer: Array) -> Array:
        return shared * SLIGHT >= rarer


class FirstModel(DefaultModel):
    """The default of format 1. Its lattices keep their terms' bits, and their edges."""

    rules = "default-1"
    holds = Model.holds

    def who_competes(self, pool: Pool, scores: Array) -> Field:
        statuses = np.where(scores < MIN_SCORE, Status.WEAK, Status.LOST).astype(np.int8)
        best = _best_above(*_hard_steps(pool), scores)
        statuses[best >= np.maximum(scores, MIN_SCORE)] = Status.HARD_COVERED
        return Field(statuses, scores)

    def cover(self, shares: Array) -> Array:
        return CLAIM * shares

    def clear(self, longer: Array, shorter: Array) -> Array:
        return np.sqrt(_bits(longer) / _bits(shorter))

    def overlap(self, shares: Array) -> Array:
        return CLAIM * shares


def _hard_steps(pool: Pool) -> tuple[Array, Array]:
    """The pairs whose longer phrase has most of the shorter one's count."""
    above, below = pool.direct.sources, pool.direct.targets
    hard = pool.counts[below] <= covered_up_to(pool.counts, pool.settings.hard_cover)[above]
    return above[hard], below[hard]


def _best_above(above: Array, below: Array, scores: Array) -> Array:
    """For each phrase, the highest score that a chain of these steps leads up to."""
    best = np.zeros(len(scores))
    while True:
        offered = np.maximum(scores[above], best[above])
        if np.all(offered <= best[below]):
            return best
        np.maximum.at(best, below, offered)


def _bits(scores: Array) -> Array:
    return np.log2(np.maximum(scores, MIN_SCORE))


DEFAULT_MODEL = DefaultModel("default", TERMS)
FIRST_MODEL = FirstModel("default", FIRST_TERMS)
