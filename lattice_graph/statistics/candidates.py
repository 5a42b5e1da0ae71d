"""Finding the candidates: frequent n-grams, with at most one gap, whose prefixes are frequent.

The occurrences of a prefix are sorted by the word that follows, so a count is the length of a
run, and each frequent run is the next prefix.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.corpus.corpus import BARRIER, Corpus, Layer, index_by
from lattice_graph.errors import LatticeGraphError, advice
from lattice_graph.phrases import GAP, MAX_GAP
from lattice_graph.runtime.kernels import (
    Array,
    Groups,
    bisect,
    group_by,
    kernel,
    offsets,
    sort_small,
    unsigned,
)
from lattice_graph.runtime.memory import machine_memory
from lattice_graph.runtime.parallel import in_threads, ranges, run_pass
from lattice_graph.runtime.workspace import Results, resumable
from lattice_graph.statistics.commonest import (
    Tally,
    TokenTables,
    document_count,
    most_frequent,
    new_tally,
    token_tables,
)
from lattice_graph.statistics.habits import habits_of
from lattice_graph.statistics.ngrams import Ngrams, spell
from lattice_graph.statistics.partitioning import Opening, openings
from lattice_graph.statistics.spans import OVER_GAP, WIDTH_BITS, Stream, extend, word_positions
from lattice_graph.statistics.surroundings import SURROUNDINGS, survey

_TITLE = "Finding candidates"
_PART = 1 << 17
_BYTES_PER_CANDIDATE = 700
"""The least that a build needs for each, at its peak."""

# A candidate as the kernel finds it. Its prefix is `parent` rows back, or is lemma `-parent`.
# `tagged` and `worded` are occurrences that have its most frequent tags and wording.
_FOUND = np.dtype(
    [(name, np.int64) for name in ("key", "count", "tagged", "worded")]
    + [(name, np.int32) for name in ("parent", "length", "gap", "documents")]
    + [("surroundings", SURROUNDINGS)],
    align=True,
)
# A prefix that waits to be extended. Its occurrences are `spans[start : start + count]`, and
# nothing from `spans[free]` on is in use when its turn comes.
_PREFIX = np.dtype(
    [(name, np.int64) for name in ("key", "count", "start", "free", "parent", "length", "gap")]
)


class Trie(NamedTuple):
    """Finds a candidate from its prefix and last word.

    A prefix is a candidate's number, or `size + lemma` for a single word. Its extensions are
    `children.of(prefix)`, and `keys`, aligned with `children.items`, rise within each prefix.
    """

    children: Groups
    keys: Array
    size: int
    star: int


@dataclass(frozen=True, eq=False)
class Candidates:
    """Every candidate, in alphabetical order of its phrase.

    Attributes:
        tags: Each one's most frequent tag sequence.
        wordings: For each, an occurrence that has its most frequent wording.
        surroundings: For each, a `SURROUNDINGS` record.
    """

    words: Ngrams
    tags: Ngrams
    counts: Array
    documents: Array
    wordings: Array
    surroundings: Array
    trie: Trie
    word_names: pa.Array
    tag_names: pa.Array

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def phrases(self) -> pa.Array:
        parts = map(self.words.part, ranges(len(self), _PART))
        return pa.concat_arrays(list(in_threads(partial(spell, names=self.word_names), parts)))

    @cached_property
    def distinct_tags(self) -> tuple[Ngrams, Array]:
        """The tag sequences that occur, and each candidate's number among them."""
        return self.tags.distinct()

    @cached_property
    def tag_sequences(self) -> pa.Array:
        sequences, numbers = self.distinct_tags
        return spell(sequences, self.tag_names).take(numbers)


@kernel
def key_of(lemma: int, over_gap: bool, star: int) -> int:
    """Orders a prefix's extensions as their phrases sort: `*` comes just before lemma `star`."""
    return ((2 * star - 1) << 31) + lemma if over_gap else (2 * lemma) << 31


@kernel
def child(trie: Trie, prefix: int, lemma: int, over_gap: bool) -> int:
    """The candidate that adds `lemma` to `prefix`, or -1. A prefix of -1 has no extensions."""
    if prefix < 0:
        return -1
    starts = trie.children.starts
    at = bisect(trie.keys, starts[prefix], starts[prefix + 1], key_of(lemma, over_gap, trie.star))
    return -1 if at < 0 else trie.children.items[at]


def find_candidates(
    corpus: Corpus, min_count: int, max_length: int, layer: Layer | None = None
) -> Candidates:
    """Count the candidates of a corpus, over its lemmas unless another `layer` is given."""
    corpus.check()
    index = index_by(corpus.tokens, layer) if layer else corpus.index
    layer = layer or corpus.lemmas
    star = int(pc.sum(pc.less(layer.names, GAP)).as_py())

    def work() -> Results:
        text = Stream(corpus.tokens, corpus.gaps, layer.symbols)
        habits, tables = habits_of(corpus), token_tables(corpus)
        search = _Search(text, tables, habits.traits, habits.inflected, min_count, max_length, star)
        parts, size = [], 0
        for part in run_pass(_TITLE, partial(_search, search, index), openings(index, star)):
            parts.append(part)
            size += len(part["count"])
            if size * _BYTES_PER_CANDIDATE > machine_memory():
                raise LatticeGraphError(
                    f"Over {size:,} phrases occur {min_count} times, which is more than this "
                    "machine's memory can hold.\nTake repeated texts out of the corpus."
                    + advice(" Or raise {}.", "min_count")
                )
        names = list(parts[0])
        columns = in_threads(lambda name: np.concatenate([one.pop(name) for one in parts]), names)
        return dict(zip(names, columns, strict=True))

    found = resumable(_TITLE, work)
    size, parents = len(found["count"]), found["parent"]
    parents = np.where(parents < 0, size - parents, np.arange(size) - parents)
    children = group_by(parents, size + len(layer.names))
    starts = offsets(found["length"])
    return Candidates(
        words=Ngrams(starts, found["words"], found["gap"]),
        tags=Ngrams(starts, found["tags"], found["gap"]),
        counts=found["count"],
        documents=found["documents"],
        wordings=found["worded"],
        surroundings=found["surroundings"],
        trie=Trie(children, found["key"][children.items], size, star),
        word_names=layer.names,
        tag_names=corpus.tags.names,
    )


class _Search(NamedTuple):
    """A first lemma is extended only by the keys from `lowest` to `highest`."""

    text: Stream
    tables: TokenTables
    traits: Array
    inflected: Array
    min_count: int
    max_length: int
    star: int
    lowest: int = 0
    highest: int = 2**63 - 1


class _SearchSpace(NamedTuple):
    """Working space. `sizes` is indexed by lemma, and is all zeros between uses."""

    spans: Array
    waiting: Array
    grown: Array
    added: Array
    sizes: Array
    keys: Array


def _search(search: _Search, index: Groups, opening: Opening) -> dict[str, Array]:
    """The columns of the candidates that open so, and their words and tags end to end."""
    if seconds := opening.seconds:
        key = partial(key_of, over_gap=opening.over_gap, star=search.star)
        search = search._replace(lowest=key(seconds.start), highest=key(seconds.stop - 1))
    positions = opening.positions(search.text, index)
    frequent = (
        np.diff(index.starts[opening.firsts.start : opening.firsts.stop + 1]) >= search.min_count
    )
    frequencies, vocabulary = np.diff(positions.starts), len(index.starts)
    room = int(frequencies.max(initial=0)) * MAX_GAP + 1024
    capacity = int(frequencies.sum()) // search.min_count + 1024
    tally = new_tally(room)
    while True:
        scratch = _SearchSpace(
            np.empty(2 * room, np.int64), np.empty(capacity, _PREFIX),
            np.empty(room, np.int64), np.empty(room, np.int32),
            np.zeros(vocabulary, np.int64), np.empty(vocabulary, np.int64),
        )  # fmt: skip
        found = np.empty(capacity, _FOUND)
        size = _grow(search, opening.firsts.start, frequent, positions, scratch, tally, found)
        if size >= 0:
            break
        room, capacity = (2 * room, capacity) if size == _NO_ROOM else (room, 4 * capacity)
    found = found[:size]
    types = search.text.tokens[word_positions(found["tagged"], found["length"], found["gap"])]
    columns = {name: found[name].copy() for name in _FOUND.names or () if name != "tagged"}
    return columns | {"words": search.text.symbols[types], "tags": search.tables.tags[types]}


_NO_ROOM, _TOO_MANY = -1, -2


@kernel
def _grow(
    search: _Search,
    first: int,
    frequent: Array,
    positions: Groups,
    scratch: _SearchSpace,
    tally: Tally,
    found: Array,
) -> int:
    """Fill `found`, depth first and so in order of phrase. Negative if an array is too short."""
    text, tables, size = search.text, search.tables, 0
    for lemma in range(first, first + len(positions.starts) - 1):
        start = positions.starts[lemma - first]
        count = positions.starts[lemma - first + 1] - start
        if not frequent[lemma - first]:
            continue
        for index in range(count):
            scratch.spans[index] = np.int64(positions.items[start + index]) << WIDTH_BITS
        root = scratch.waiting[0]
        root.start, root.count, root.free, root.length, root.gap = 0, count, count, 1, 0
        waiting = 1
        while waiting:
            waiting -= 1
            prefix = scratch.waiting[waiting]
            spans = scratch.spans[prefix.start : prefix.start + prefix.count]
            length, gap, free, number = prefix.length, prefix.gap, prefix.free, -lemma
            if length > 1:
                if size == len(found):
                    return _TOO_MANY
                row, number = found[size], size
                row.key, row.count = prefix.key, len(spans)
                row.parent = prefix.parent if prefix.parent < 0 else size - prefix.parent
                row.length, row.gap = length, gap
                row.documents = document_count(tables, spans)
                row.tagged = most_frequent(text.tokens, tables.tags, spans, length, gap, tally)
                row.worded = most_frequent(text.tokens, tables.forms, spans, length, gap, tally)
                traits, inflected = search.traits, search.inflected
                survey(text, traits, inflected, spans, length, gap, scratch.grown, row.surroundings)
                size += 1
            if length < search.max_length:
                waiting = _branch(search, spans, number, length, gap, free, waiting, scratch)
                if waiting < 0:
                    return waiting
    return size


@kernel
def _branch(
    search: _Search,
    spans: Array,
    parent: int,
    length: int,
    gap: int,
    free: int,
    waiting: int,
    scratch: _SearchSpace,
) -> int:
    """Queue the frequent extensions of a prefix so that the alphabetically first is taken next."""
    sizes, below, early = scratch.sizes, waiting, 0
    for move in range(1 if gap else OVER_GAP + 1):
        total = extend(search.text, spans, move, scratch.grown, scratch.added)
        if total < search.min_count:
            continue
        frequent = 0
        for index in range(total):
            scratch.keys[unsigned(frequent)] = lemma = scratch.added[index]
            sizes[unsigned(lemma)] = count = sizes[unsigned(lemma)] + 1
            frequent += (count == search.min_count) & (lemma != BARRIER)
        if length == 1:
            frequent = _keep_own(search, move, scratch.keys, frequent)
        if free + total >= len(scratch.spans):
            return _NO_ROOM
        if waiting + frequent > len(scratch.waiting):
            return _TOO_MANY
        sort_small(scratch.keys, frequent)
        # The gapped extensions go under the `early` contiguous ones that sort before the `*`.
        for index in range(early):
            scratch.waiting[waiting + frequent - 1 - index] = scratch.waiting[waiting - 1 - index]
        for index in range(frequent):
            lemma = scratch.keys[index]
            queued = scratch.waiting[waiting + frequent - 1 - index - (early if move else 0)]
            queued.key = key_of(lemma, move == OVER_GAP, search.star)
            queued.parent, queued.length, queued.gap = parent, length + 1, length if move else gap
            queued.start, queued.count = free, sizes[lemma]
            sizes[lemma] = -1 - free  # from here on, a negative size says where the next span goes
            free += queued.count
            early += move == 0 and lemma < search.star
        waiting += frequent
        if frequent:
            for index in range(total):  # the rest land past the end, which spares a branch
                place = sizes[unsigned(scratch.added[index])]
                scratch.spans[unsigned(-1 - place if place < 0 else free)] = scratch.grown[index]
                sizes[unsigned(scratch.added[index])] = place - (place < 0)
        for index in range(total):
            sizes[unsigned(scratch.added[index])] = 0
    for index in range(below, waiting):
        scratch.waiting[index].free = free
    return waiting


@kernel
def _keep_own(search: _Search, move: int, lemmas: Array, size: int) -> int:
    """Drop the second words that other parts of the work see to."""
    kept = 0
    for index in range(size):
        lemmas[kept] = lemmas[index]
        kept += (
            search.lowest <= key_of(lemmas[kept], move == OVER_GAP, search.star) <= search.highest
        )
    return kept
