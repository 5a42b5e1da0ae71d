"""A phrase's commonest tags and wording, and the number of documents that it is in."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.corpus.corpus import BARRIER, SENTENCE_END, Corpus
from lattice_graph.runtime.kernels import Array, kernel, offsets, unsigned
from lattice_graph.runtime.parallel import ranges
from lattice_graph.statistics.spans import WIDTH_BITS, word_position, word_positions

_BLOCK_BITS = 8
_STRETCH = 1 << 22
_MIX = np.uint64(0x9E3779B97F4A7C15)
_VARIANT = np.dtype([("hash", np.uint64), ("span", np.int64), ("count", np.int64)])
_MOST_VARIANTS = 1 << 20


class TokenTables(NamedTuple):
    """Read-only tables. `block_documents[p >> 8]` is the document at or just before `p`."""

    tags: Array
    forms: Array
    document_starts: Array
    block_documents: Array


class Tally(NamedTuple):
    """A hash table of a phrase's variants, and the slots in use. It is empty between uses."""

    table: Array
    used: Array


def token_tables(corpus: Corpus) -> TokenTables:
    blocks = np.arange(0, len(corpus.tokens), 1 << _BLOCK_BITS)
    documents = np.maximum(corpus.documents_at(blocks), 0).astype(np.int32)
    forms = corpus.layer("form").symbols
    return TokenTables(corpus.tags.symbols, forms, corpus.document_starts, documents)


def new_tally(occurrences: int) -> Tally:
    variants = min(1 << occurrences.bit_length(), _MOST_VARIANTS)
    return Tally(np.zeros(2 * variants, _VARIANT), np.empty(variants, np.int64))


@kernel
def document_count(tables: TokenTables, spans: Array) -> int:
    """In how many documents these occurrences, which come in corpus order, fall."""
    count, end = 0, 0
    for index in range(len(spans)):
        start = spans[index] >> WIDTH_BITS
        following = tables.block_documents[unsigned(start >> _BLOCK_BITS)] + 1
        while tables.document_starts[unsigned(following)] <= start:
            following += 1
        count += start >= end
        end = tables.document_starts[unsigned(following)]
    return count


@kernel
def most_frequent(
    tokens: Array, symbols: Array, spans: Array, length: int, gap: int, tally: Tally
) -> int:
    """The first occurrence with the most frequent symbols, the alphabetically first in a tie."""
    slots, variants = 16, 0
    while slots < min(2 * len(spans), len(tally.table)):
        slots *= 2
    for index in range(len(spans)):
        code = np.uint64(0)
        for word in range(length):
            token = tokens[unsigned(word_position(spans[index], length, gap, word))]
            code = (code ^ (code >> np.uint64(29)) ^ np.uint64(symbols[unsigned(token)])) * _MIX
        slot = np.int64(code >> np.uint64(40)) & (slots - 1)
        while tally.table[slot].count and tally.table[slot].hash != code:
            slot = (slot + 1) & (slots - 1)
        variant = tally.table[slot]
        if variant.count:
            variant.count += 1
            if 2 * variant.count > len(spans):
                break
        elif variants < len(tally.used):
            variant.hash, variant.span, variant.count = code, spans[index], 1
            tally.used[variants] = slot
            variants += 1

    best, most = 0, 0
    for index in range(variants):
        variant = tally.table[tally.used[index]]
        lead = variant.count - most
        for word in range(length):
            if lead:
                break
            lead = symbols[tokens[word_position(best, length, gap, word)]]
            lead -= symbols[tokens[word_position(variant.span, length, gap, word)]]
        if lead > 0:
            best, most = variant.span, variant.count
        variant.count = 0
    return best


def opening_capitals(corpus: Corpus) -> Array:
    """For each token type, whether it has a capital only because it opens sentences."""
    inside = corpus.types["count"].to_numpy().copy()
    for part in ranges(len(corpus.tokens) - 1, _STRETCH):
        ends = np.flatnonzero(corpus.tokens[part] == SENTENCE_END) + part.start
        inside -= np.bincount(corpus.tokens[ends + 1], minlength=len(inside))
    lower, is_name = (
        mask.to_numpy(zero_copy_only=False)
        for mask in (
            pc.equal(corpus.column("form"), corpus.folded_forms),
            pc.equal(corpus.column("word_class"), "PROPN"),
        )
    )
    lead = np.bincount(corpus.form_ranks.astype(np.int64), np.where(lower, inside, -inside))
    titled = pc.utf8_is_title(corpus.column("form")).to_numpy(zero_copy_only=False)
    return titled & ~is_name & (lead[corpus.form_ranks] >= 0)


def usual_wordings(
    corpus: Corpus, capitals: Array, spans: Array, lengths: Array, gaps: Array
) -> pa.Array:
    """`wordings`, less the capital of a first word that is one of the `opening_capitals`.

    A title keeps it. It is known by another such word: *Hollow Man*.
    """
    written, starts = wordings(corpus, spans, lengths, gaps), spans >> WIDTH_BITS
    opens = corpus.lemmas.symbols[corpus.tokens[starts - 1]] == BARRIER
    opens &= capitals[corpus.tokens[starts]]
    positions = word_positions(spans[opens], lengths[opens], gaps[opens])
    seen = offsets(capitals[corpus.tokens[positions]])
    opens[opens] = np.diff(seen[offsets(lengths[opens])]) == 1
    mask = pa.array(opens)
    first, rest = (pc.utf8_slice_codeunits(written.filter(mask), *cut) for cut in ((0, 1), (1,)))
    lowered = pc.binary_join_element_wise(pc.utf8_lower(first), rest, "")
    return pc.replace_with_mask(written, mask, lowered)


def wordings(corpus: Corpus, spans: Array, lengths: Array, gaps: Array) -> pa.Array:
    """Occurrences as they were written, with `*` for the gap.

    A contraction that an occurrence holds only part of is shown as its separate words.
    """
    positions = word_positions(spans, lengths, gaps)
    starts = offsets(lengths)
    types = corpus.tokens[positions].astype(np.int64)
    continues, pieces = corpus.unwritten, corpus.pieces
    after_gaps = (starts[:-1] + gaps)[gaps > 0]
    firsts = np.concatenate([starts[:-1], after_gaps])
    lasts = np.concatenate([starts[1:], after_gaps]) - 1
    cut = [firsts[continues[types[firsts]]]]
    if continues.any():
        cut.append(lasts[continues[corpus.tokens[positions[lasts] + 1]]])
    types[np.concatenate(cut)] += len(corpus.types)

    types = np.insert(types, after_gaps, len(pieces) - 1)
    lists = pa.LargeListArray.from_arrays(starts + offsets(gaps > 0), pieces.take(types))
    return pc.ascii_ltrim(pc.replace_substring(pc.binary_join(lists, ""), "  ", " "), " ")
