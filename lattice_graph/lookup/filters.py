"""Finding phrases by their words, as people type them, and by their attributes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, TypedDict, Unpack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.errors import LatticeGraphError
from lattice_graph.lattice.kinds import kind_named
from lattice_graph.lattice.lattice import Lattice
from lattice_graph.lattice.ranking import best_first, is_ranked
from lattice_graph.lookup.notation import MAX_WORDS, Notation
from lattice_graph.lookup.parser import readings
from lattice_graph.lookup.suggestions import frames_of
from lattice_graph.phrases import GAP, is_word, spell_lemma
from lattice_graph.runtime.kernels import Array
from lattice_graph.runtime.parallel import in_threads, ranges

Range = tuple[float | None, float | None]
"""The least and the most, both included. None leaves that end open."""

ANY: Range = (None, None)
RANGES = ("confidence", "count", "documents", "length", "score", "margin")
"""The columns that a query can bound."""
TEXTS = ("display", "phrase", "tags", "status")
"""The columns whose natural order rises."""
SORTS = ("best", *RANGES, "phrase")
LONGEST_QUERY = 300
_PART = 1 << 18
_GUESSING = 2
"""Which of the `_text_patterns` asks the tagger."""
_START = "(?:^| )"
_ELLIPSIS = ("...", "…")


@dataclass(frozen=True)
class Query:
    """Which phrases to list, and in what order.

    Attributes:
        text: Words that a phrase must hold in this order, inflected or not, in any case. A `*`
            between words is the gap or other words. Within a word it is any letters.
        selected: Only phrases that are in the lexicon, only those that are not, or either.
        statuses: Only phrases with one of these, if any are given.
        tags: The whole tag sequence, in which `*` alone is the gap and `...` is any tags.
        kinds: Only phrases of one of these kinds, if any are given.
        sort: A column. With none, the typed phrase itself comes first, then the best.
    """

    text: str = ""
    selected: bool | None = True
    statuses: tuple[str, ...] = ()
    gapped: bool | None = None
    tags: str = ""
    kinds: tuple[str, ...] = ()
    confidence: Range = ANY
    count: Range = ANY
    documents: Range = ANY
    length: Range = ANY
    score: Range = ANY
    margin: Range = ANY
    sort: str | None = None
    descending: bool = True


class Selection(TypedDict, total=False):
    """Which phrases to export, and in what order. `entries` describes them."""

    kind: str | Sequence[str] | None
    min_confidence: float | None
    min_count: int | None
    max_count: int | None
    min_documents: int | None
    max_documents: int | None
    min_length: int | None
    max_length: int | None
    sort: str | None


def query_for(**selection: Unpack[Selection]) -> Query:
    """The query that some keywords stand for. Bounds that nothing could meet are refused."""
    given: dict[str, Any] = dict(selection)
    if unknown := sorted(given.keys() - Selection.__annotations__.keys()):
        raise TypeError(f"got an unexpected keyword argument {unknown[0]!r}")
    ranges: dict[str, Any] = {n: (given.get(f"min_{n}"), given.get(f"max_{n}")) for n in RANGES}
    for name, (least, most) in ranges.items():
        if None not in (least, most) and least > most:
            raise LatticeGraphError(f"The minimum {name}, {least}, is above the maximum, {most}.")
    if not 0 <= (least := ranges["confidence"][0] or 0) <= 1:
        raise LatticeGraphError(f"Confidence is from 0 to 1, such as 0.8, and cannot be {least:g}.")
    kinds = given.get("kind") or ()
    kinds = [kinds] if isinstance(kinds, str) else kinds
    kinds = tuple(kind_named(one) for typed in kinds for one in typed.split(",") if one.strip())
    sort = (given.get("sort") or "best").strip().lower()
    if (sort := {"range": "documents", "frequency": "count"}.get(sort, sort)) not in SORTS:
        raise LatticeGraphError(f"Phrases cannot be sorted by “{sort}”. Use: {', '.join(SORTS)}.")
    column = None if sort == "best" else sort
    return Query(selected=None, kinds=kinds, sort=column, descending=sort not in TEXTS, **ranges)


def search(lattice: Lattice, query: Query) -> Array:
    """The `id`s of the matching phrases, in order. Those with no value to sort by come last.

    If no phrase holds the words, the last is taken to be unfinished.
    """
    _check_length(query)
    nodes, rows = lattice.nodes, np.flatnonzero(allowed(lattice, lattice.nodes, query))
    if query.tags.strip():
        rows = _matching(nodes["tags"], rows, _tag_pattern(query.tags))
    meant = [row for row in meanings(lattice, query.text) if row in rows]
    if query.text.strip():
        for leniency, pattern in enumerate(_text_patterns(lattice, query.text)):
            if leniency == _GUESSING:
                meant = [row for row in meanings(lattice, query.text, guess=True) if row in rows]
            if len(found := _matching(nodes["phrase"], rows, pattern)) or meant:
                break
        rows = np.sort(np.append(found, np.setdiff1d(meant, found, True).astype(np.int64)))
    rows = order_rows(nodes, rows, query)
    return rows if query.sort or not meant else np.append(meant, rows[~np.isin(rows, meant)])


def matching(lattice: Lattice, phrases: pa.Array, text: str) -> pa.Array:
    """Those of some phrases, which need not be candidates, that hold the words of a search."""
    _check_length(Query(text))
    found = phrases
    for pattern in _text_patterns(lattice, text) if text.strip() else ():
        if len(found := phrases.filter(pc.match_substring_regex(phrases, pattern))):
            break
    return found


def meanings(lattice: Lattice, text: str, guess: bool = False) -> list[int]:
    """The candidates that a typed phrase is, and then the gapped winners that it is a case of."""
    phrases = _readings(lattice, text, guess)[:8]
    rows = [lattice.find(phrase) for phrase in phrases]
    frames = (lattice.find(frame) for phrase in phrases[:2] for frame in frames_of(phrase))
    rows += [row for row in frames if row is not None and lattice.nodes["selected"][row].as_py()]
    return [row for row in dict.fromkeys(rows) if row is not None]


def _check_length(query: Query) -> None:
    if len(query.text) + len(query.tags) > LONGEST_QUERY or len(query.text.split()) > MAX_WORDS:
        raise LatticeGraphError(f"That is too long a search. Type at most {MAX_WORDS} words.")


def allowed(lattice: Lattice, nodes: pa.Table, query: Query) -> Array:
    """Whether each of some nodes has the attributes asked for. Words and tags are not read."""
    tests = [
        pc.equal(nodes[name], wanted)
        for name in ("selected", "gapped")
        if (wanted := getattr(query, name)) is not None
    ]
    if query.statuses:
        tests.append(pc.is_in(nodes["status"], pa.array(query.statuses)))
    for name in RANGES:
        bounds = zip((pc.greater_equal, pc.less_equal), getattr(query, name), strict=True)
        tests += [test(nodes[name], float(bound)) for test, bound in bounds if bound is not None]
    passed = np.ones(len(nodes), np.bool_)
    for test in tests:
        passed &= test.fill_null(False).to_numpy()
    if query.kinds:
        passed &= is_ranked(nodes)
        read = nodes.select(["phrase", "display", "tags", "selected", "confidence"])
        kinds = lattice.kinds_of(read.filter(passed))
        passed[passed] = pc.is_in(kinds, pa.array(query.kinds)).to_numpy(zero_copy_only=False)
    return passed


def order_rows(nodes: pa.Table, rows: Array, query: Query) -> Array:
    """Some rows in a query's order. After the best come those that never competed, by count."""
    ranked = rows[:0]
    if not query.sort:
        competed = is_ranked(nodes)[rows]
        ranked, rows = rows[competed], rows[~competed]
        figures = nodes.select(["selected", "confidence", "count", "documents", "length"])
        ranked = ranked[best_first(figures.take(ranked))]
    keys = nodes[query.sort or "count"].take(rows)
    return np.append(ranked, rows[_sorted(keys, query.descending)])


def _sorted(keys: pa.ChunkedArray, descending: bool) -> Array:
    """A stable order. Counts are packed with their places, as plain numbers sort far faster."""
    if pa.types.is_integer(keys.type) and not keys.null_count:
        values = keys.to_numpy().astype(np.int64)
        if np.abs(values).max(initial=0) < 2**31:
            packed = (-values if descending else values) << 32 | np.arange(len(values))
            return np.sort(packed) & 2**32 - 1
    order = "descending" if descending else "ascending"
    return pc.sort_indices(pa.table({"key": keys}), [("key", order)]).to_numpy()


def _matching(column: pa.ChunkedArray, rows: Array, pattern: str) -> Array:
    def match(part: slice) -> Array:
        texts = column[part] if len(rows) == len(column) else column.take(rows[part])
        found = pc.match_substring_regex(texts, pattern)
        return rows[part][found.fill_null(False).to_numpy()]

    return np.concatenate(list(in_threads(match, ranges(len(rows), _PART))))


def _text_patterns(lattice: Lattice, text: str) -> Iterator[str]:
    """Ever more lenient ones. Only the last needs the tagger, which is slow to load."""
    literal, gapped = Notation(lattice.origin.language).wordings(text)
    wordings = [chunks for wording in literal + gapped if (chunks := wording.split())] or [[text]]

    @cache
    def word(chunk: str, guess: bool = False) -> str:
        if chunk == GAP:
            return "[^ ]+"
        if GAP in (chunk[0], chunk[-1]) or (GAP in chunk and chunk.isascii()):
            return _wildcards(spell_lemma(chunk))
        options = [spell_lemma(chunk), *_readings(lattice, chunk, guess)]
        return f"(?:{'|'.join(map(re.escape, options))})"

    def any_of(patterns: Iterable[list[str]]) -> str:
        return "|".join(_START + " (?:.* )?".join(words) + "(?: |$)" for words in patterns)

    yield any_of([*map(word, chunks)] for chunks in wordings)
    yield any_of(
        [*map(word, rest), _wildcards(spell_lemma(last) + GAP)] for *rest, last in wordings
    )
    yield any_of([word(chunk, guess=True) for chunk in chunks] for chunks in wordings)


def _readings(lattice: Lattice, text: str, guess: bool) -> list[str]:
    forms_are_known = lattice.corpus is not None and lattice.corpus.has_forms
    with suppress(LatticeGraphError):
        if is_word(text):
            return readings(lattice, text, guess or not forms_are_known)
    return []


def _tag_pattern(text: str) -> str:
    def one(tag: str) -> str:
        if tag in _ELLIPSIS:
            return f"(?:{_START}[^ ]+)*"
        return _START + (re.escape(tag) if tag == GAP else _wildcards(tag))

    return f"(?i)^{''.join(map(one, text.split()))}$"


def _wildcards(text: str) -> str:
    return "[^ ]*".join(map(re.escape, text.split(GAP)))
