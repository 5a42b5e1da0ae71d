"""The occurrences of one phrase, candidate or not, found through the index by lemma."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from weakref import ReferenceType, ref

import numpy as np
import pyarrow as pa

from lattice_graph.corpus.corpus import BARRIER, SENTENCE_END, Corpus
from lattice_graph.phrases import MAX_GAP, split_phrase
from lattice_graph.runtime.arrays import firsts, numbered, signatures
from lattice_graph.runtime.kernels import Array, Groups, kernel, offsets, stretches
from lattice_graph.runtime.parallel import in_threads, ranges
from lattice_graph.statistics.commonest import wordings
from lattice_graph.statistics.matcher import (
    NO_SLOT,
    PatternTrie,
    Queries,
    find_matches,
    pattern_trie,
    rarest_anchors,
)
from lattice_graph.statistics.ngrams import Ngrams, lemmas_in
from lattice_graph.statistics.spans import WIDTH, WIDTH_BITS, Stream, word_positions

_ANCHORS = 1 << 16
_NEARBY = 8
"""Finding the anchors near one occurrence takes as long as trying this many."""
_AFFORDABLE, _ENOUGH, _STRETCHES = 1 << 21, 500, 256
"""The most anchors that are always searched whole, and the least that a sample should find."""


@dataclass(frozen=True, eq=False)
class Occurrences:
    """Occurrences of a phrase of `length` words, whose gap stands before word `gap` (0: none).

    They are those in a `share` of the corpus.
    """

    corpus: Corpus
    spans: Array
    length: int
    gap: int
    share: float = 1.0

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, which: Array | slice) -> "Occurrences":
        return replace(self, spans=self.spans[which].copy())

    @property
    def starts(self) -> Array:
        return self.spans >> WIDTH_BITS

    @property
    def ends(self) -> Array:
        """The position just after each one's last word."""
        return self.starts + (self.spans & WIDTH) + 1

    @property
    def positions(self) -> Array:
        """A row for each occurrence, with the positions of its words. Gap words are left out."""
        return word_positions(self.spans, *self._shape()).reshape(-1, self.length)

    def wordings(self) -> pa.Array:
        return wordings(self.corpus, self.spans, *self._shape())

    def distinct(self) -> tuple["Occurrences", Array]:
        """One for each way of writing them, and the number of each of these among those."""
        positions, tokens = self.positions.ravel(), self.corpus.tokens
        goes_on = self.corpus.unwritten[tokens[positions + 1]]
        words = 2 * tokens[positions].astype(np.int64) + goes_on
        numbers = numbered(signatures(words, np.arange(len(self) + 1) * self.length))
        return self[firsts(np.maximum.accumulate(numbers))], numbers

    def _shape(self) -> tuple[Array, Array]:
        return np.full(len(self), self.length), np.full(len(self), self.gap)


def find_occurrences(
    corpus: Corpus, phrase: str, share: float = 1.0, *, enough: int | None = None
) -> Occurrences:
    """Every occurrence, in corpus order, of a phrase spelled as lemmas: `keep * under wrap`.

    With a `share` under 1, only that much of the corpus is searched, in stretches that are spread
    evenly and are the same for every phrase. The search may stop once it has `enough`.
    """
    lemmas, gap = split_phrase(phrase)
    return Occurrences(corpus, _spans(ref(corpus), phrase, share, enough), len(lemmas), gap, share)


def count_occurrences(corpus: Corpus, phrase: str) -> int:
    """How often a phrase occurs. For a single word, the index says."""
    if " " in phrase:
        return len(find_occurrences(corpus, phrase))
    return 0 if BARRIER in corpus.lemmas.find([phrase]) else _anchor_count(corpus, phrase)


@lru_cache(8)  # an explanation and its page ask about the same few phrases several times
def _spans(weak: ReferenceType[Corpus], phrase: str, share: float, enough: int | None) -> Array:
    corpus = weak()
    assert corpus is not None
    return _search(corpus, phrase, partial(_sample, size=len(corpus.tokens), share=share), enough)


def occurrences_beside(found: Occurrences, phrase: str) -> Occurrences:
    """Another phrase's occurrences, in the same share of the corpus, that are close to these.

    All that have a word in common with one of `found` are among them.
    """
    corpus, share, (lemmas, gap) = found.corpus, found.share, split_phrase(phrase)
    if _NEARBY * len(found) > share * _anchor_count(corpus, phrase):
        return find_occurrences(corpus, phrase, share)

    def nearby(anchors: Array) -> Array:
        anchors, reach = _sample(anchors, len(corpus.tokens), share), len(lemmas) + MAX_GAP
        edges = found.starts - reach, found.ends + reach
        low, high = (
            np.searchsorted(anchors, edge.clip(0, len(corpus.tokens)).astype(anchors.dtype))
            for edge in edges
        )
        return anchors[np.unique(stretches(low, high)[0])]

    return Occurrences(corpus, _search(corpus, phrase, nearby), len(lemmas), gap, share)


def touching(
    found: Occurrences, phrase: str, others: pa.Array | pa.ChunkedArray
) -> tuple[Array, Array]:
    """The pairs of one of a phrase's occurrences and another phrase that has a word in it there.

    Both are given by their numbers. All the others are sought at once, from the words in common.
    """
    corpus, ngrams = found.corpus, lemmas_in(found.corpus, others)
    own = corpus.lemmas.find(split_phrase(phrase)[0])
    keys, key_of = np.unique(own, return_inverse=True)
    # A phrase with a word that the corpus lacks would be found at every barrier.
    known = np.minimum.reduceat(ngrams.symbols != BARRIER, ngrams.starts[:-1])
    words = np.flatnonzero(np.isin(ngrams.symbols, keys) & known[ngrams.owners])
    if not len(words) or not len(found):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    rows = ngrams.owners[words]
    anchors, under = words - ngrams.starts[rows], np.searchsorted(keys, ngrams.symbols[words])
    trie = pattern_trie(ngrams, Queries(rows, np.full(len(rows), NO_SLOT), anchors, under))

    reach = int(ngrams.lengths.max()) + MAX_GAP
    window = np.arange(-reach, int((found.ends - found.starts).max()) + reach)
    seeds = found.positions + (np.arange(len(found)) * len(window) + reach - found.starts)[:, None]
    seeds = seeds.T[np.argsort(key_of, kind="stable")].ravel().astype(np.uint32)
    text = _copied(corpus, (found.starts[:, None] + window).ravel())
    spans, queries = find_matches(
        trie, text, Groups(offsets(np.bincount(key_of) * len(found)), seeds)
    )
    pairs = np.sort((spans >> WIDTH_BITS) // len(window) * len(others) + rows[queries])
    return np.divmod(pairs[firsts(pairs)], len(others))


def _search(
    corpus: Corpus, phrase: str, choose: Callable[[Array], Array], enough: int | None = None
) -> Array:
    """The spans around the positions that `choose` picks among those of the rarest word."""
    lemmas, gap = split_phrase(phrase)
    symbols = corpus.lemmas.find(lemmas)
    found = [np.empty(0, np.int64)]
    if BARRIER not in symbols and len(lemmas) + MAX_GAP <= WIDTH:
        ngram = Ngrams(np.array([0, len(lemmas)]), symbols, np.array([gap], np.int32))
        query = rarest_anchors(ngram, corpus.index)
        anchors = choose(corpus.index.of(query.keys[0]))
        trie = pattern_trie(ngram, query._replace(keys=np.zeros(1)))
        search = partial(_around, corpus, ngram, trie, int(query.anchors[0]))
        parts = [anchors[part] for part in ranges(len(anchors), _ANCHORS)]
        for spans in (in_threads if len(parts) > 1 and enough is None else map)(search, parts):
            found.append(spans)
            # The next part may hold a few that start earlier than this one's last.
            if enough is not None and sum(map(len, found)) > enough + MAX_GAP * WIDTH:
                break
    return np.sort(np.concatenate(found))


def affordable_share(corpus: Corpus, count: int, *phrases: str) -> float:
    """How much of a corpus to search while someone waits, if the first phrase occurs so often.

    It is all of it, unless each word of a phrase occurs millions of times.
    """
    anchors = max(_anchor_count(corpus, phrase) for phrase in phrases)
    anchors = max(anchors, 4 * count)  # a match is that much more work than a miss
    if anchors <= _AFFORDABLE:
        return 1.0
    return min(1.0, max(float(_AFFORDABLE / 8 / anchors), _ENOUGH / max(count, 1)))


def _anchor_count(corpus: Corpus, phrase: str) -> int:
    return int(corpus.index.sizes(corpus.lemmas.find(split_phrase(phrase)[0])).min())


def sampled_before(positions: Array, size: int, share: float) -> Array:
    """How many positions of a sample come before each of these, in a corpus of this size."""
    stretch = size / _STRETCHES
    whole, rest = np.divmod(positions, stretch)
    return whole * stretch * share + np.minimum(rest, stretch * share)


def _sample(anchors: Array, size: int, share: float) -> Array:
    if share >= 1:
        return anchors
    starts = np.arange(_STRETCHES) * (size / _STRETCHES)
    bounds = np.stack([starts, starts + share * size / _STRETCHES], 1).astype(anchors.dtype)
    return np.concatenate([anchors[low:high] for low, high in np.searchsorted(anchors, bounds)])


def _around(corpus: Corpus, ngram: Ngrams, trie: PatternTrie, anchor: int, at: Array) -> Array:
    """The spans of the occurrences whose word number `anchor` stands at one of these positions."""
    length, gap = len(ngram.symbols), int(ngram.gaps[0])
    centres, others = at.astype(np.int64), [corpus.index.of(symbol) for symbol in ngram.symbols]
    # Most anchors are not worth copying. The index tells which, and is read in order.
    for word in sorted(set(range(length)) - {anchor}, key=lambda word: len(others[word])):
        over_gap = (anchor < gap) - (word < gap)
        least, most = sorted(word - anchor + over_gap * width for width in (1, MAX_GAP))
        centres = centres[: _keep_near(centres, others[word], least, most)]
    room = MAX_GAP + 1 if gap else 1
    window = np.arange(-anchor - room, length - anchor + room)
    places = (centres[:, None] + window).ravel()
    seeds = np.arange(anchor + room, len(places), len(window), dtype=np.uint32)
    spans, _ = find_matches(trie, _copied(corpus, places), Groups(np.array([0, len(seeds)]), seeds))
    return places[spans >> WIDTH_BITS] << WIDTH_BITS | spans & WIDTH


def _copied(corpus: Corpus, places: Array) -> Stream:
    """A checked copy of some surroundings, which must be wide enough for any step.

    The matcher trusts its input, and a stored corpus may be anyone's.
    """
    symbols = corpus.lemmas.symbols
    tokens = corpus.tokens.take(places, mode="clip").clip(SENTENCE_END, len(symbols) - 1)
    return Stream(tokens, corpus.gaps.take(places, mode="clip"), symbols)


@kernel
def _keep_near(centres: Array, places: Array, least: int, most: int) -> int:
    """Move to the front the centres that have a place `least` to `most` after them. Both rise."""
    kept, at = 0, 0
    for centre in centres:
        stride = 1
        while at + stride < len(places) and places[at + stride] < centre + least:
            stride *= 2
        while stride:
            if at + stride <= len(places) and places[at + stride - 1] < centre + least:
                at += stride
            stride //= 2
        if at < len(places) and places[at] <= centre + most:
            centres[kept] = centre
            kept += 1
    return kept
