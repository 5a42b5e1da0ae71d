"""What stands around a phrase, in a sample of its uses: barriers, kinds of word, repeated passages,
and how often its two rarest words meet, in that phrase or not."""

from collections.abc import Mapping

import numpy as np

from lattice_graph.corpus.corpus import Corpus
from lattice_graph.runtime.kernels import Array, Groups, group_by, kernel
from lattice_graph.runtime.parallel import in_threads
from lattice_graph.statistics.habits import TRAITS, habits_of
from lattice_graph.statistics.ngrams import Ngrams
from lattice_graph.statistics.partitioning import lemma_ranges
from lattice_graph.statistics.spans import WIDTH, WIDTH_BITS, Stream, symbol_at

SAMPLE, COMPARED = 128, 32
"""The most occurrences of a phrase that are looked at, and that are compared with each other. They
are spread evenly over the corpus."""
PASSAGE = 3
"""Occurrences with the same lemmas this far on both sides are copies of one passage."""

SURROUNDINGS = np.dtype(
    [(name, np.uint64) for name in ("before", "after", "filler")]
    + [(name, np.uint8) for name in ("seen", "alone", "narrow", "inflected", "passages")]
)
"""Of the occurrences `seen`: the sums of `Habits.traits` on either side and at the end of the gap,
those between two barriers, those with one word in their gap, and those whose first word is
inflected. Of those compared: the distinct ones."""

_MIX = 1_000_003

BLOCK_BITS = 8
"""The corpus is cut into blocks of 256 tokens. Two words meet if they are in the same one."""
WORD_SAMPLE = 256
"""The most uses of a word that are looked at. They are spread evenly over the corpus."""


@kernel
def survey(
    text: Stream,
    traits: Array,
    is_inflected: Array,
    spans: Array,
    length: int,
    gap: int,
    codes: Array,
    found: Array,
) -> None:
    """Fill the `SURROUNDINGS` record `found`. `codes` is working space of size `COMPARED`."""
    seen, before, after, alone, narrow = min(len(spans), SAMPLE), np.uint64(0), np.uint64(0), 0, 0
    filler, inflected = np.uint64(0), 0
    for index in range(seen):
        span = spans[index * len(spans) // seen]
        first, width = span >> WIDTH_BITS, span & WIDTH
        left, right = traits[text.tokens[first - 1]], traits[text.tokens[first + width + 1]]
        before, after = before + left, after + right
        alone += int(left & right & np.uint64(1))  # the first trait is to be a barrier
        filler += traits[text.tokens[first + width - length + gap]] if gap else np.uint64(0)
        narrow += width == length
        inflected += is_inflected[text.tokens[first]]
    found["seen"], found["before"], found["after"], found["filler"] = seen, before, after, filler
    found["alone"], found["narrow"], found["inflected"] = alone, narrow, inflected

    compared, passages = min(len(spans), COMPARED), 0
    sieve = 0  # a bit for each code so far, which spares most searches among them
    for index in range(compared):
        span = spans[index * len(spans) // compared]
        first = span >> WIDTH_BITS
        last = first + (span & WIDTH)
        code = 0
        for position in range(max(first - PASSAGE, 0), min(last + PASSAGE + 1, len(text.tokens))):
            code = code * _MIX + symbol_at(text, position)
        bit, copies = 1 << (code & 63), 0
        for earlier in range(index if sieve & bit else 0):
            copies += codes[earlier] == code
        codes[index], sieve = code, sieve | bit
        passages += copies == 0
    found["passages"] = passages


def surroundings_of(corpus: Corpus, spans: Array, length: int, gap: int) -> Array:
    """An array of one such record, for one phrase's occurrences in corpus order."""
    found = np.zeros(1, SURROUNDINGS)
    text = Stream(corpus.tokens, corpus.gaps, corpus.lemmas.symbols)
    habits, codes = habits_of(corpus), np.empty(COMPARED, np.int64)
    survey(text, habits.traits, habits.inflected, spans, length, gap, codes, found[0])
    return found


def neighbours(around: Array | Mapping[str, Array], side: str, trait: str) -> Array:
    """How many of the uses seen have a token with one of the `TRAITS` at one `side`."""
    return (around[side] >> np.uint64(8 * TRAITS.index(trait))).astype(np.uint8)


def commonest_neighbour(corpus: Corpus, spans: Array, side: str, trait: str) -> str:
    """The word with this trait that stands `before` or `after` most of the uses seen."""
    seen = min(len(spans), SAMPLE)
    sample = spans[np.arange(seen) * len(spans) // seen]
    types = corpus.tokens[
        (sample >> WIDTH_BITS) + (-1 if side == "before" else (sample & WIDTH) + 1)
    ]
    fit = neighbours({side: habits_of(corpus).traits[types]}, side, trait) > 0
    types, counts = np.unique(types[fit], return_counts=True)
    return str(corpus.column("form")[types[counts.argmax()]])


def count_meetings(corpus: Corpus, words: Ngrams) -> Array:
    """For each phrase, the uses of its rarest word that meet its next rarest, from a sample."""
    index, size = corpus.index, len(words.gaps)
    if size == 1:
        return np.array([_meetings_of_one(index, words.symbols[words.starts[0] : words.starts[1]])])
    rarest, partners = np.empty((2, size), np.int32)
    _two_rarest(words, np.diff(index.starts), rarest, partners)
    by_partner, meetings = group_by(partners, len(index.starts) - 1), np.empty(size)

    def count(lemmas: slice) -> None:
        holds = np.zeros((len(corpus.tokens) >> BLOCK_BITS) + 1, np.int32)
        counted = np.full(len(index.starts), -1, np.int32)
        _meet(index, by_partner, lemmas.start, lemmas.stop, rarest, holds, counted, meetings)

    list(in_threads(count, lemma_ranges(index)))
    return meetings


def _meetings_of_one(index: Groups, lemmas: Array) -> float:
    """Only the sampled blocks are looked up, as the partner may have millions of uses."""
    uses, *others = sorted(map(index.of, dict.fromkeys(lemmas.tolist())), key=len)
    partner, seen = others[0] if others else uses, min(len(uses), WORD_SAMPLE)
    blocks = uses[np.arange(seen) * len(uses) // seen] >> BLOCK_BITS
    nearest = partner.take(np.searchsorted(partner, blocks << BLOCK_BITS), mode="clip")
    return np.count_nonzero(nearest >> BLOCK_BITS == blocks) * len(uses) / seen


@kernel
def _two_rarest(words: Ngrams, frequencies: Array, rarest: Array, partners: Array) -> None:
    """A phrase that only repeats one word has it as its own partner."""
    for phrase in range(len(words.gaps)):
        first = second = words.symbols[words.starts[phrase]]
        for word in words.symbols[words.starts[phrase] + 1 : words.starts[phrase + 1]]:
            if frequencies[word] < frequencies[first]:
                first, second = word, first
            elif word != first and (second == first or frequencies[word] < frequencies[second]):
                second = word
        rarest[phrase], partners[phrase] = first, second


@kernel
def _meet(
    index: Groups,
    by_partner: Groups,
    low: int,
    high: int,
    rarest: Array,
    holds: Array,
    counted: Array,
    meetings: Array,
) -> None:
    """`holds[block]` is the last partner found in it. `counted[word]` is the last phrase that was
    counted with that rarest word, as a place in `by_partner`.
    """
    for partner in range(low, high):
        first, end = by_partner.starts[partner], by_partner.starts[partner + 1]
        if first == end:
            continue
        for position in index.items[index.starts[partner] : index.starts[partner + 1]]:
            holds[position >> BLOCK_BITS] = partner
        for place in range(first, end):
            phrase = by_partner.items[place]
            word = rarest[phrase]
            if counted[word] >= first:
                meetings[phrase] = meetings[by_partner.items[counted[word]]]
                continue
            start, uses = index.starts[word], index.starts[word + 1] - index.starts[word]
            seen, met = min(uses, WORD_SAMPLE), 0
            for use in range(seen):
                met += holds[index.items[start + use * uses // seen] >> BLOCK_BITS] == partner
            meetings[phrase], counted[word] = met * uses / seen, place
