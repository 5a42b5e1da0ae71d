"""The occurrences of many phrases at once, as flat arrays."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.corpus.corpus import (
    BARRIER,
    SENTENCE_END,
    Corpus,
    per_corpus,
    per_corpus_on_disk,
)
from lattice_graph.phrases import GAP, MAX_GAP
from lattice_graph.runtime.arrays import firsts, flat, ranks
from lattice_graph.runtime.kernels import Array, Groups, kernel, offsets
from lattice_graph.runtime.parallel import in_threads
from lattice_graph.statistics.matcher import find_matches, pattern_trie, rarest_anchors
from lattice_graph.statistics.ngrams import Ngrams
from lattice_graph.statistics.occurrences import Occurrences
from lattice_graph.statistics.spans import WIDTH, WIDTH_BITS, Stream, word_positions

MAX_WORDS = WIDTH - MAX_GAP
"""The most words in a phrase that can be matched."""

Strings: TypeAlias = pa.Array | pa.ChunkedArray
Result = TypeVar("Result")

_SPAN_BITS = 40
_PART = 1 << 20
"""About how many positions of anchors one part of the work starts from."""
_FEW = 8
"""Fewer sampled words than this get no larger samples, as many phrases may start from each."""


class SplitPhrases(NamedTuple):
    """Phrases cut into words: `Ngrams` whose symbols index `vocabulary`."""

    vocabulary: pa.Array
    starts: Array
    symbols: Array
    gaps: Array

    @classmethod
    def of(cls, phrases: Strings) -> "SplitPhrases":
        split = pc.split_pattern(flat(phrases), " ")
        parts, owners = split.flatten(), pc.list_parent_indices(split).to_numpy()
        is_gap = pc.equal(parts, GAP).to_numpy(zero_copy_only=False)
        gaps = np.zeros(len(phrases), np.int32)
        gaps[owners[is_gap]] = ranks(owners)[is_gap]
        words = pc.dictionary_encode(parts.filter(~is_gap))
        starts = offsets(np.bincount(owners[~is_gap], minlength=len(gaps)))
        return cls(words.dictionary, starts, words.indices.to_numpy(), gaps)

    def in_corpus(self, corpus: Corpus) -> Ngrams:
        """With the corpus's own symbols for lemmas, and the barrier's for one that it lacks."""
        lemmas = corpus.lemmas.find(self.vocabulary.to_pylist())
        return Ngrams(self.starts, lemmas[self.symbols], self.gaps)


@dataclass(frozen=True, eq=False)
class Matches:
    """Occurrence `i` is `spans[i]`, of phrase `owners[i]`. They come by phrase, in corpus order.

    Phrase `k` has `lengths[k]` words and its gap before word `gaps[k]` (0: none). It is number
    `rows[k]` among the phrases that were sought.
    """

    corpus: Corpus
    rows: Array
    lengths: Array
    gaps: Array
    owners: Array
    spans: Array

    @classmethod
    def of(cls, found: Occurrences) -> "Matches":
        shape = np.array([found.length]), np.array([found.gap])
        owners = np.zeros(len(found), np.int64)
        return cls(found.corpus, np.zeros(1, np.int64), *shape, owners, found.spans)

    def __getitem__(self, which: Array) -> "Matches":
        """Some of the occurrences, of the same phrases."""
        chosen = self.owners[which], self.spans[which]
        return Matches(self.corpus, self.rows, self.lengths, self.gaps, *chosen)

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.owners, minlength=len(self.rows))

    @cached_property
    def starts(self) -> Array:
        return self.spans >> WIDTH_BITS

    @cached_property
    def ends(self) -> Array:
        """The position just after each one's last word."""
        return self.starts + (self.spans & WIDTH) + 1

    @property
    def gapped(self) -> "Matches":
        return self[self.gaps[self.owners] > 0]

    @property
    def gap_starts(self) -> Array:
        return self.starts + self.gaps[self.owners]

    @property
    def gap_ends(self) -> Array:
        return self.ends - (self.lengths - self.gaps)[self.owners]

    @cached_property
    def word_starts(self) -> Array:
        """Where each occurrence's words start in `positions`."""
        return offsets(self.lengths[self.owners])

    @cached_property
    def positions(self) -> Array:
        """The positions of all the words, end to end. Gap words are left out."""
        return word_positions(self.spans, self.lengths[self.owners], self.gaps[self.owners])

    @cached_property
    def documents(self) -> Array:
        return self.corpus.documents_at(self.starts)

    @cached_property
    def spread(self) -> tuple[Array, Array, Array]:
        """Each phrase and document that meet, and how often."""
        starts = np.flatnonzero(firsts(self.owners << 32 | self.documents))
        return self.owners[starts], self.documents[starts], np.diff(starts, append=len(self.spans))


def map_matches(
    function: Callable[[Matches], Result],
    corpus: Corpus,
    phrases: Strings | SplitPhrases,
    effort: int | None = None,
) -> Iterator[Result]:
    """Find distinct phrases, and apply `function` to one part of them at a time.

    A phrase with a word that the corpus lacks is in no part. With `effort`, at most that many
    positions are searched whole. The phrases that would take the most for each are sought in an
    even sample of their rarest words' uses, which takes at most half as much again.
    """
    split = phrases if isinstance(phrases, SplitPhrases) else SplitPhrases.of(phrases)
    ngrams = split.in_corpus(corpus)
    known = np.bincount(ngrams.owners[ngrams.symbols == BARRIER], minlength=len(ngrams.gaps)) == 0
    rows = np.flatnonzero(known & (ngrams.lengths > 0) & (ngrams.lengths <= MAX_WORDS))
    if not len(rows):
        return iter(())
    text, index = checked_text(corpus), corpus.index
    # Phrases that start from the same word stay together, so that its positions are read once.
    keys = rarest_anchors(ngrams.take(rows), index).keys
    order = np.argsort(keys, kind="stable")
    rows, keys = rows[order], keys[order]
    words, served = np.unique(keys, return_counts=True)
    strides = _strides(index.sizes(words), served, effort)
    work = np.cumsum(np.repeat(index.sizes(words) // strides, served) * firsts(keys) + 16) // _PART
    bounds = [*np.flatnonzero(firsts(work)), len(rows)]

    def find(part: Array) -> Result:
        own = ngrams.take(part)
        queries = rarest_anchors(own, index)
        lemmas, numbers = np.unique(queries.keys, return_inverse=True)
        steps = strides[np.searchsorted(words, lemmas)]
        runs = [index.of(lemma)[::step] for lemma, step in zip(lemmas, steps, strict=True)]
        places = np.concatenate(runs)
        anchors = Groups(offsets(np.array([len(run) for run in runs])), places)
        trie = pattern_trie(own, queries._replace(keys=numbers))
        spans, owners = find_matches(trie, text, anchors)
        both = np.sort(owners.astype(np.int64) << _SPAN_BITS | spans)
        found = both >> _SPAN_BITS, both & (1 << _SPAN_BITS) - 1
        return function(Matches(corpus, part, own.lengths, own.gaps, *found))

    return in_threads(find, (rows[start:end] for start, end in pairwise(bounds)))


def _strides(uses: Array, served: Array, effort: int | None) -> Array:
    """For each word, from which `served` phrases are sought, one in how many `uses` to visit."""
    strides = np.ones(len(uses), np.int64)
    if effort is not None:
        order = np.lexsort((uses / served, uses > effort))
        beyond = order[np.cumsum(uses[order]) > effort]
        strides[beyond] += uses[beyond] * 2 * max(len(beyond), _FEW) // effort
    return strides


def count_phrases(corpus: Corpus, phrases: Strings) -> tuple[Array, Array]:
    """How often each phrase occurs, and in how many documents."""

    def count(found: Matches) -> tuple[Array, Array, Array]:
        return found.rows, found.counts, np.bincount(found.spread[0], minlength=len(found.rows))

    counts, documents = np.zeros((2, len(phrases)), np.int64)
    for rows, *part in map_matches(count, corpus, phrases):
        counts[rows], documents[rows] = part
    return counts, documents


@per_corpus
def sentence_ends(corpus: Corpus) -> Array:
    """The positions between sentences. The corpus starts and ends with one."""
    return np.flatnonzero(corpus.tokens == SENTENCE_END)


def sentence_numbers(corpus: Corpus, positions: Array) -> Array:
    """The place, from 1, of each position's sentence in its document."""
    ends, starts = sentence_ends(corpus), corpus.document_starts[corpus.documents_at(positions)]
    return np.searchsorted(ends, positions) - np.searchsorted(ends, starts) + 1


@per_corpus_on_disk
def document_sizes(corpus: Corpus) -> Array:
    """How many tokens each document has, punctuation included."""
    sizes = np.empty(len(corpus.documents), np.int64)
    _count_tokens(corpus.tokens, corpus.document_starts, sizes)
    return sizes


@kernel
def _count_tokens(tokens: Array, starts: Array, sizes: Array) -> None:
    for document in range(len(sizes)):
        own, size = tokens[starts[document] : starts[document + 1]], 0
        for position in range(len(own)):
            size += own[position] != SENTENCE_END
        sizes[document] = size


def checked_text(corpus: Corpus) -> Stream:
    corpus.check()
    return Stream(corpus.tokens, corpus.gaps, corpus.lemmas.symbols)
