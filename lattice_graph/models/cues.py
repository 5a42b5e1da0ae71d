"""What each term of the default model measures. `weights` says what the measurements are worth.

Each function named in `CUES` does the work that needs all candidates at once, and returns another
that gives the cues of a run of them.
"""

from collections.abc import Callable

import numpy as np

from lattice_graph.corpus.corpus import BARRIER, Corpus
from lattice_graph.languages.tagset import Tagset
from lattice_graph.models.model import Statistics
from lattice_graph.models.shapes import Outlines, never_in_gaps
from lattice_graph.models.weights import Cues, ubiquity
from lattice_graph.runtime.kernels import Array, kernel
from lattice_graph.statistics.candidates import Trie, child
from lattice_graph.statistics.habits import CLASS_BIT, Habits, among
from lattice_graph.statistics.ngrams import Ngrams
from lattice_graph.statistics.predictability import SlotCounts
from lattice_graph.statistics.spans import WIDTH, WIDTH_BITS
from lattice_graph.statistics.subsumption import Below
from lattice_graph.statistics.surroundings import COMPARED, count_meetings, neighbours

PRIOR = 0.5
"""Added to an observed and an expected count alike, so that a few occurrences prove little."""
_PRIOR_USES = 4
"""The same for a share of the uses."""

Measure = Callable[[slice], Cues]


def _cohesion(found: Statistics) -> Measure:
    def measure(rows: slice) -> Cues:
        count, starts = found.candidates.counts[rows], found.candidates.words.part(rows).starts
        expect_by_grammar(starts, found.slots, expected := np.empty(len(count)))
        openings, fills, slots = (column[starts[1:] - 1] for column in found.slots)
        return {
            "weakest word": np.log2(found.min_lpr[rows]),
            "all words": np.log2(count + PRIOR) - expected,
            "last word": np.log2(count / openings * slots / fills),
        }

    return measure


@kernel
def expect_by_grammar(starts: Array, slots: SlotCounts, expected: Array) -> None:
    """The mean log2 of a phrase's count, were each slot in turn filled as the tags suggest."""
    for phrase in range(len(expected)):
        product = 1.0
        for word in range(starts[phrase], starts[phrase + 1]):
            openings = float(slots.word_slots[word])
            product *= openings * slots.tag_fills[word] / slots.tag_slots[word] + PRIOR
        expected[phrase] = np.log2(product) / (starts[phrase + 1] - starts[phrase])


def _attraction(found: Statistics) -> Measure:
    """This needs no tags, so it still speaks where a tag has few words, as a particle's does."""
    counts, words, openings = (
        found.candidates.counts,
        found.candidates.words,
        found.slots.word_slots,
    )
    return lambda rows: attraction_cues(found.corpus, counts[rows], words.part(rows), openings)


def attraction_cues(corpus: Corpus, counts: Array, words: Ngrams, openings: Array) -> Cues:
    starts, (by_chance, rarest) = corpus.index.starts, np.empty((2, len(counts)))
    _expect_by_chance(words, openings, starts, by_chance, rarest)
    return {
        "over chance": np.log2(counts / (by_chance / (starts[-1] - starts[1]))),
        "share of rarest word": np.log2(counts / rarest),
    }


@kernel
def _expect_by_chance(
    words: Ngrams, openings: Array, starts: Array, by_chance: Array, rarest: Array
) -> None:
    """The highest count, times the corpus's size, were one slot filled by frequency alone."""
    for phrase in range(len(words.gaps)):
        highest, least = 0.0, np.inf
        for word in range(words.starts[phrase], words.starts[phrase + 1]):
            frequency = starts[words.symbols[word] + 1] - starts[words.symbols[word]]
            highest, least = max(highest, float(openings[word]) * frequency), min(least, frequency)
        by_chance[phrase], rarest[phrase] = highest, least


def _exclusivity(found: Statistics) -> Measure:
    """Words that only share a topic, as *upload* and *image* do, also meet in many other ways."""
    meetings, counts = count_meetings(found.corpus, found.candidates.words), found.candidates.counts
    return lambda rows: {
        "share of meetings": -np.log2(np.maximum(meetings[rows] / counts[rows], 1))
    }


def _cloze(found: Statistics) -> Measure:
    """An outer word that the rest does not call for is likely to be no part of the phrase."""

    def measure(rows: slice) -> Cues:
        starts, count = found.candidates.words.part(rows).starts, found.candidates.counts[rows]
        ends = found.slots.word_slots[starts[:-1]], found.slots.word_slots[starts[1:] - 1]
        return {
            "harder end": np.log2(count / np.maximum(*ends)),
            "easier end": np.log2(count / np.minimum(*ends)),
        }

    return measure


def _frequency(found: Statistics) -> Measure:
    counts, tokens = found.candidates.counts, len(found.corpus)

    def measure(rows: slice) -> Cues:
        doublings = np.log2(counts[rows])
        return {
            "uses": doublings,
            "per million": doublings - np.log2(tokens / 1e6),
            "ubiquity": ubiquity(counts[rows], tokens),
        }

    return measure


def _dispersion(found: Statistics) -> Measure:
    candidates = found.candidates
    grid = np.linspace(0, np.log2(candidates.counts.max() + 1), 64)
    reached = np.log2(documents_by_chance(found.corpus, np.exp2(grid)))

    def measure(rows: slice) -> Cues:
        by_chance = np.interp(np.log2(candidates.counts[rows]), grid, reached)
        return dispersion_cues(candidates.documents[rows], by_chance, candidates.surroundings[rows])

    return measure


def dispersion_cues(documents: Array, by_chance: Array, around: Array) -> Cues:
    """`by_chance` is log2 of `documents_by_chance`."""
    return {
        "documents": np.log2(documents) - by_chance,
        "passages": np.log2(around["passages"] / np.minimum(around["seen"], COMPARED)),
    }


def documents_by_chance(corpus: Corpus, counts: Array) -> list[float]:
    shares = np.diff(corpus.document_starts) / len(corpus.tokens)
    sizes, documents = np.unique(shares, return_counts=True)
    return [float(np.sum(documents * (1 - (1 - sizes) ** count))) for count in counts]


def _boundaries(found: Statistics) -> Measure:
    around, words = found.candidates.surroundings, found.candidates.words
    return lambda rows: boundary_cues(around[rows], words.part(rows), found.habits)


def boundary_cues(around: Array, words: Ngrams, habits: Habits) -> Cues:
    """Barriers beside a phrase, against those beside any word and beside its own outer word."""
    seen = around["seen"].astype(np.float64)
    before, after = (neighbours(around, side, "barrier") + PRIOR for side in ("before", "after"))
    usual = seen * habits.closing_rate
    return {
        "closing": np.log2(after / (usual + PRIOR)),
        "opening": np.log2(before / (usual + PRIOR)),
        "closing, for its word": np.log2(after / (usual * 2 ** habits.closes[words.lasts] + PRIOR)),
        "opening, for its word": np.log2(
            before / (usual * 2 ** habits.opens[words.firsts] + PRIOR)
        ),
        "alone": around["alone"] / seen,
        "cut": neighbours(around, "after", "clitic") / seen,
    }


def _ends(found: Statistics) -> Measure:
    candidates, corpus = found.candidates, found.corpus

    def measure(rows: slice) -> Cues:
        spans, around = candidates.wordings[rows], candidates.surroundings[rows]
        return end_cues(corpus, spans, around, candidates.words.part(rows), found.habits)

    return measure


def end_cues(corpus: Corpus, spans: Array, around: Array, words: Ngrams, habits: Habits) -> Cues:
    """`spans` has an occurrence of each phrase in its usual wording."""
    starts, firsts, lasts = spans >> WIDTH_BITS, words.firsts, words.lasts
    tokens = corpus.tokens

    def per_million(lemmas: Array) -> Array:
        """The uses seen are left out, as in a short text they would make any word common."""
        elsewhere = np.maximum(corpus.index.sizes(lemmas) - around["seen"], PRIOR)
        return np.log2(elsewhere * (1e6 / len(corpus)))

    return {
        "first is common": per_million(firsts),
        "last is common": per_million(lasts),
        "first opens": habits.opens[firsts],
        "first closes": habits.closes[firsts],
        "last opens": habits.opens[lasts],
        "last closes": habits.closes[lasts],
        "first is inflected": around["inflected"] / around["seen"],
        "last is inflected": habits.inflected[tokens[starts + (spans & WIDTH)]],
        "first is joined": habits.clitic[tokens[starts]],
        "one word": habits.clitic[tokens[starts + 1]] & (spans & WIDTH == 1),
    }


NEIGHBOURS = {
    "opener": "a word that elsewhere often follows punctuation",
    "common": "a very common word",
    "marker": "a word that can be an auxiliary or a marker",
    "adposition": "a preposition or particle",
    "noun": "a noun",
    "verb": "a verb",
}
"""Those `TRAITS` that make a phrase's context."""


def _context(found: Statistics) -> Measure:
    return lambda rows: context_cues(found.candidates.surroundings[rows])


def context_cues(around: Array) -> Cues:
    each = 1 / (around["seen"] + float(_PRIOR_USES))
    return {
        f"{trait} {side}": neighbours(around, side, trait) * each
        for trait in NEIGHBOURS
        for side in ("before", "after")
    }


def _independence(found: Statistics) -> Measure:
    counts = found.candidates.counts
    longer = holders(
        found.direct, found.candidates.words, counts, found.outlines, found.corpus.tagset
    )

    def measure(rows: slice) -> Cues:
        held = counts[longer[rows]] * (longer[rows] >= 0) / counts[rows]
        return {"held": held, "held, with a gap": held * (found.candidates.words.gaps[rows] > 0)}

    return measure


def holders(
    direct: Below, words: Ngrams, counts: Array, outlines: Outlines, tagset: Tagset
) -> Array:
    """For each phrase, the most frequent one that adds a word which does not dangle, or -1."""
    found, unfit = np.full(len(counts), -1, np.int32), outlines.inside & never_in_gaps(tagset)
    _hold(direct, counts, words.firsts, words.lasts, outlines.dangling, unfit, found)
    return found


@kernel
def _hold(
    direct: Below,
    counts: Array,
    firsts: Array,
    lasts: Array,
    dangling: Array,
    unfit: Array,
    holders: Array,
) -> None:
    for longer in range(len(counts)):
        for shorter in direct.targets[direct.starts[longer] : direct.starts[longer + 1]]:
            same_end = lasts[longer] == lasts[shorter]
            added = 0 if firsts[longer] != firsts[shorter] else 1 if same_end else 2
            if dangling[added, longer] or (added == 1 and unfit[longer] & ~unfit[shorter]):
                continue
            if holders[shorter] < 0 or counts[longer] > counts[holders[shorter]]:
                holders[shorter] = longer


def _shape(found: Statistics) -> Measure:
    return lambda rows: shape_cues(found.outlines.part(rows), found.habits.bare_nouns)


def shape_cues(outlines: Outlines, bare_nouns: bool) -> Cues:
    """With the weights' corrections by outer words, these make a table of all outlines."""
    pair = outlines.lengths == 2
    if bare_nouns:  # then *at stake* is no more of a sign than *at the door*
        pair &= ~(outlines.starts_with("ADP") & among(outlines.last, "NOUN"))
    places = {
        "first": outlines.first,
        "last": outlines.last,
        "second of two": outlines.last * pair,
        "inside": outlines.inside,
    }
    return {
        f"{name} {place}": masks & bit != 0
        for place, masks in places.items()
        for name, bit in CLASS_BIT.items()
    } | {"four words or more": outlines.lengths > 3}


def _capitals(found: Statistics) -> Measure:
    tokens, lemmas, capital = found.corpus.tokens, found.corpus.lemmas.symbols, found.habits.capital

    def measure(rows: slice) -> Cues:
        spans = found.candidates.wordings[rows]
        starts = spans >> WIDTH_BITS
        first, last = capital[tokens[starts]], capital[tokens[starts + (spans & WIDTH)]]
        opening = lemmas[tokens[starts - 1]] == BARRIER
        return {"first": first & ~opening & ~last, "last": last & ~first, "both": first & last}

    return measure


def _gap(found: Statistics) -> Measure:
    candidates, outlines = found.candidates, found.outlines
    completes = np.zeros(len(candidates), np.bool_)
    find_completions(found.direct, candidates.counts, candidates.words.gaps, completes)

    def measure(rows: slice) -> Cues:
        words, around = candidates.words.part(rows), candidates.surroundings[rows]
        _find_whole(words, candidates.trie, whole := np.zeros(len(words.gaps), np.bool_))
        verb = among(outlines.first[rows], "VERB AUX")
        # *Under wraps* hardly occurs without its verb, so that verb's gap is no cause for doubt.
        gapped = (words.gaps > 0) & ~(verb & completes[rows])
        each = gapped / around["seen"]
        return {
            "gapped": gapped,
            "also unbroken": gapped & whole,
            "one-word fillers": around["narrow"] * each,
            "noun fillers": neighbours(around, "filler", "noun") * each,
            "common fillers": neighbours(around, "filler", "common") * each,
        }

    return measure


@kernel
def _find_whole(words: Ngrams, trie: Trie, found: Array) -> None:
    """Mark the gapped phrases whose words are also a candidate with no gap."""
    for phrase in range(len(words.gaps)):
        if words.gaps[phrase]:
            whole = trie.size + words.symbols[words.starts[phrase]]
            for word in range(words.starts[phrase] + 1, words.starts[phrase + 1]):
                whole = child(trie, whole, words.symbols[word], False)
            found[phrase] = whole >= 0


@kernel
def find_completions(direct: Below, counts: Array, gaps: Array, found: Array) -> None:
    """Mark the gapped phrases that hold most uses of a contiguous part, as of *under wraps*."""
    for longer in range(len(counts)):
        if gaps[longer]:
            for shorter in direct.targets[direct.starts[longer] : direct.starts[longer + 1]]:
                found[longer] |= gaps[shorter] == 0 and 3 * counts[longer] > 2 * counts[shorter]


CUES: dict[str, Callable[[Statistics], Measure]] = {
    "cohesion": _cohesion,
    "attraction": _attraction,
    "exclusivity": _exclusivity,
    "cloze": _cloze,
    "frequency": _frequency,
    "dispersion": _dispersion,
    "boundaries": _boundaries,
    "ends": _ends,
    "context": _context,
    "independence": _independence,
    "shape": _shape,
    "capitals": _capitals,
    "gap": _gap,
}
