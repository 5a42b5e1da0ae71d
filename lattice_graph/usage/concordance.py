"""A phrase in context: concordance lines, and a few good example sentences."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple
from weakref import ReferenceType, ref

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.corpus.corpus import SENTENCE_END, Corpus
from lattice_graph.corpus.subcorpora import Condition, chosen
from lattice_graph.errors import LatticeGraphError, advice
from lattice_graph.lattice.folder.store import Folder, as_lattice
from lattice_graph.lattice.lattice import Lattice
from lattice_graph.lookup.matches import Matches
from lattice_graph.lookup.parser import searchable
from lattice_graph.lookup.patterns import (
    find_pattern,
    has_wildcard,
    looks_like_cql,
    parse_cql,
    parse_wildcards,
)
from lattice_graph.lookup.written import several_readings, written_otherwise, written_so
from lattice_graph.output.html import SHOWN, preview, tag
from lattice_graph.runtime.arrays import flat, is_new, look_up, numbered, ranks, signatures
from lattice_graph.runtime.kernels import Array, kernel, offsets, stretches
from lattice_graph.statistics.occurrences import (
    Occurrences,
    affordable_share,
    count_occurrences,
    find_occurrences,
)

if TYPE_CHECKING:
    from pandas import DataFrame

SORTS = ("position", "left", "match", "right")
EXAMPLE = pa.struct([(name, pa.string()) for name in ("document", "left", "match", "right")])

_SORT_DEPTH = 3
_POOL, _SHORTLIST = 16, 3
"""For `n` examples, about `_POOL * n * n` sentences are measured and `_SHORTLIST * n` compared."""
_EXAMPLE_REACH, _LONG = 30, 300
_IDEAL_LENGTH = 11
"""Tokens besides the phrase's own."""


@dataclass(frozen=True)
class Concordance:
    """Lines with the columns `document`, `left`, `match` and `right`, out of `total` in all.

    Attributes:
        phrase: The lemmas that the typed phrase was taken to mean, or else the query.
        total: How many places match, before any sample is drawn.
        readings: If it is also written so under other lemmas, how many lines each reading has.
    """

    phrase: str
    total: int
    lines: pa.Table
    readings: dict[str, int]
    _tally: Callable[[], pa.Table] = field(repr=False, compare=False)

    @cached_property
    def frequencies(self) -> pa.Table:
        """Each `match` in lower case and its `count`, the commonest first, whatever the limit.

        `phrase` is its lemmas, and `status` and `pinned` their place in the lattice, if any.
        """
        return self._tally()

    def to_pandas(self) -> "DataFrame":
        """The `lines`."""
        return self.lines.to_pandas()

    def _repr_html_(self) -> str:
        rows = [
            (
                line["document"],
                tag("div", line["left"], style="text-align:right"),
                tag("div", tag("mark", line["match"]), style="text-align:center"),
                tag("div", line["right"], style="text-align:left"),
            )
            for line in self.lines[:SHOWN].to_pylist()
        ]
        note = f"{len(rows)} of {self.total:,} lines. {several_readings(self.readings)}"
        return preview(("document", "", "", ""), rows, note.rstrip(". "))


@dataclass(frozen=True)
class Example:
    """A sentence, in three pieces that keep their spaces."""

    document: str
    left: str
    match: str
    right: str

    def __str__(self) -> str:
        return f"{self.left}[{self.match}]{self.right}"


class _Hits(NamedTuple):
    """The places that match, in corpus order. There are `total`, though not all may be listed."""

    phrase: str
    starts: Array
    ends: Array
    total: int
    readings: dict[str, int]

    def take(self, which: Array) -> "_Hits":
        return self._replace(starts=self.starts[which], ends=self.ends[which])


def concordance(
    lattice: Lattice | Folder,
    phrase: str,
    *,
    exact: bool = False,
    cql: bool = False,
    part: Condition | None = None,
    sample: int | None = None,
    seed: int = 0,
    context: int = 10,
    sort: str = "position",
    offset: int = 0,
    limit: int | None = None,
) -> Concordance:
    """One line for each occurrence of any phrase, candidate or not, in any inflection.

    Every place that is written as the phrase was typed is among them, whatever its lemmas.

    Args:
        lattice: A lattice or its folder.
        phrase: Typed any way, such as `kept * under wraps` or `keep sth under wraps`. A `*`
            at one end of a word stands for any letters: `run* out`.
        exact: Whether to match only the words as typed, with their capitals if they have any.
        cql: Whether `phrase` is a query in CQL, such as `[lemma="run"] []? "out"`.
        part: Only in the documents that meet a condition, such as `year<1950`.
        sample: How many lines to draw at random.
        seed: For that draw.
        context: How many tokens to show on either side.
        sort: By `position`, or by the words to the `left`, in the `match` or to the `right`.
        offset: How many lines to skip.
        limit: The most lines. By default there is none.

    Examples:
        >>> lg.concordance(lg.example(), "made sure", limit=2).to_pandas().shape
        (2, 4)
        >>> found = lg.concordance(lg.example(), "[lemma='make'] [class='ADJ']", cql=True)
        >>> found.frequencies['match'][0].as_py()
        'make sure'
    """
    lattice = as_lattice(lattice)
    corpus = lattice.require_corpus()
    if sort.lower() not in SORTS:
        raise LatticeGraphError(
            f"Lines cannot be sorted by {sort!r}. Use one of: {', '.join(SORTS)}."
        )
    sizes = {"context": context, "offset": offset, "limit": limit, "sample": sample, "seed": seed}
    for name, value in sizes.items():
        if value is not None and value < 0:
            raise LatticeGraphError(f"The {name} must be 0 or more, not {value}.")
    if exact and cql:
        raise LatticeGraphError("A query in CQL is exact already. Ask for one or the other.")
    if not cql and looks_like_cql(phrase):
        raise LatticeGraphError(
            "That is a query in CQL, and not a phrase." + advice(" To run it, use {}.", "cql", True)
        )

    def search(enough: int | None) -> _Hits:
        hits = _search(ref(lattice), phrase, exact, cql, enough)
        if part is not None:
            hits = hits.take(chosen(corpus, part)[corpus.documents_at(hits.starts)])
            hits = hits._replace(total=len(hits.starts), readings={})
        if sample is not None and sample < hits.total:
            hits = hits.take(np.sort(np.random.default_rng(seed).permutation(hits.total)[:sample]))
        return hits

    end = None if limit is None else offset + limit
    in_order = sort.lower() == "position" and part is None and sample is None
    is_plain = not (exact or cql or has_wildcard(lattice, phrase))
    hits = search(end if in_order and is_plain else None)
    page = hits.take(_order(corpus, hits, sort.lower(), end)[offset:end])
    documents = corpus.documents_at(page.starts)
    left = np.maximum(page.starts - context, corpus.document_starts[documents])
    right = np.minimum(page.ends + context, corpus.document_starts[documents + 1])
    lines = _lines(corpus, left, page.starts, page.ends, right)
    table = pa.table({name: pc.ascii_trim(texts, " ") for name, texts in lines.items()})
    return Concordance(
        hits.phrase, hits.total, table, hits.readings, lambda: _frequencies(lattice, search(None))
    )


@lru_cache(1)  # a page asks for the total, for some lines, and then for the next
def _search(
    weak: ReferenceType[Lattice], typed: str, exact: bool, cql: bool, enough: int | None
) -> _Hits:
    lattice = weak()
    assert lattice is not None
    corpus = lattice.require_corpus()
    if cql or has_wildcard(lattice, typed):
        steps = parse_cql(corpus, typed) if cql else parse_wildcards(lattice, typed, exact)
        starts, ends = find_pattern(corpus, steps)
        return _Hits(typed, starts, ends, len(starts), {})
    phrase = searchable(lattice, typed)
    if enough is not None and (total := _known_count(lattice, phrase)):
        found = find_occurrences(corpus, phrase, enough=enough)
    else:
        total = len(found := find_occurrences(corpus, phrase))
    readings = {}
    if others := written_otherwise(corpus, typed, phrase):
        readings = {phrase: total} | {other: len(places) for other, places in others.items()}
        spans = np.concatenate([places.spans for places in (found, *others.values())])
        total, found = sum(readings.values()), replace(found, spans=np.sort(spans))
    if exact:
        found = written_so(found, typed)
        return _Hits(typed, found.starts, found.ends, len(found), {})
    return _Hits(phrase, found.starts, found.ends, total, readings)


def _known_count(lattice: Lattice, phrase: str) -> int:
    """That of a candidate or a single word, which takes no search. It is 0 for all else."""
    if phrase in lattice:
        return lattice[phrase]["count"]
    return 0 if " " in phrase else count_occurrences(lattice.require_corpus(), phrase)


def _frequencies(lattice: Lattice, hits: _Hits) -> pa.Table:
    corpus = lattice.require_corpus()
    positions, bounds = stretches(hits.starts, hits.ends)
    wordings = signatures(corpus.form_ranks[corpus.tokens[positions]], bounds)
    _, firsts, counts = np.unique(wordings, return_index=True, return_counts=True)
    hits = hits.take(firsts)
    positions, bounds = stretches(hits.starts, hits.ends)
    lemmas = corpus.column("lemma").take(corpus.tokens[positions])
    phrases = pc.binary_join(pa.LargeListArray.from_arrays(bounds, lemmas), " ")
    nodes = look_up(lattice.nodes.select(["phrase", "status", "pinned"]), "phrase", phrases)
    texts = _lines(corpus, hits.starts - 1, hits.starts, hits.ends, hits.ends)["match"]
    columns = {"match": pc.utf8_lower(pc.ascii_trim(texts, " ")), "count": counts}
    table = pa.table({**columns, "phrase": phrases, **{n: nodes[n] for n in ("status", "pinned")}})
    return table.sort_by([("count", "descending"), ("match", "ascending")])


def some_occurrences(lattice: Lattice, phrase: str) -> tuple[int, Occurrences]:
    """A phrase's count and its occurrences: a sample of them, if finding all would take long."""
    corpus = lattice.require_corpus()
    if not (count := _known_count(lattice, phrase)):
        return len(found := find_occurrences(corpus, phrase)), found
    return count, find_occurrences(corpus, phrase, affordable_share(corpus, count, phrase))


def examples(found: Occurrences, limit: int = 3) -> list[Example]:
    """Whole sentences with the usual tags and a comfortable length, unlike and spread out."""
    return [Example(**one) for one in example_lists(Matches.of(found), limit)[0].as_py()]


def example_lists(found: Matches, limit: int) -> pa.Array:
    """The `examples` of each phrase, as lists of `EXAMPLE`."""
    corpus = found.corpus
    strides = np.maximum(1, found.counts // max(1, _POOL * limit**2))
    found = found[ranks(found.owners) % strides[found.owners] == 0]
    first, last = found.starts.copy(), found.ends.copy()
    _widen_to_sentences(corpus.tokens, first, last)
    misfit = np.minimum(np.abs(last - first - _IDEAL_LENGTH - found.lengths[found.owners]), 255)
    best = np.argsort(found.owners << 9 | ~_has_usual_tags(found) << 8 | misfit, kind="stable")
    best = best[ranks(found.owners) < _SHORTLIST * limit]

    # Sentences with the same words count as one, whatever their order and punctuation.
    left = np.maximum(first, found.starts - _EXAMPLE_REACH)
    right = np.minimum(last, found.ends + _EXAMPLE_REACH)
    positions, bounds = stretches(left[best], right[best])
    words = signatures(corpus.lemmas.symbols[corpus.tokens[positions]], bounds, ordered=False)
    best = best[is_new(words + found.owners[best].view(np.uint64))]
    owners = found.owners[best]
    repeats = ~is_new(owners << 32 | corpus.documents_at(found.starts[best]))
    best = best[np.argsort(owners << 1 | repeats, kind="stable")][ranks(owners) < limit]

    found, left, right = found[best], left[best], right[best]
    lines = _lines(corpus, left, found.starts, found.ends, right)
    space = pc.if_else(pc.starts_with(lines["match"], " "), " ", "")
    opening = pc.ascii_ltrim(pc.binary_join_element_wise(lines["left"], space, ""), " ")
    pieces = [
        lines["document"],
        pc.binary_join_element_wise(pc.if_else(left > first[best], "… ", ""), opening, ""),
        pc.ascii_ltrim(lines["match"], " "),
        pc.binary_join_element_wise(lines["right"], pc.if_else(right < last[best], " …", ""), ""),
    ]
    items = pa.StructArray.from_arrays(pieces, fields=list(EXAMPLE))
    return pa.ListArray.from_arrays(offsets(found.counts), items)


def _has_usual_tags(found: Matches) -> Array:
    """Whether each is tagged as its phrase most often is: *we show up*, not *open the show up*."""
    tags = found.corpus.tags.symbols[found.corpus.tokens[found.positions]]
    alike = numbered(signatures(tags, found.word_starts) + found.owners.view(np.uint64))
    uses, most = np.bincount(alike)[alike], np.zeros(len(found.rows), np.int64)
    np.maximum.at(most, found.owners, uses)
    return uses == most[found.owners]


@kernel
def _widen_to_sentences(tokens: Array, firsts: Array, ends: Array) -> None:
    """Move each stretch's edges out to its sentence's, or by `_LONG` if that is nearer."""
    for index in range(len(firsts)):
        first, end = min(firsts[index], len(tokens)), max(ends[index], 0)
        while first > max(firsts[index] - _LONG, 0) and tokens[first - 1] != SENTENCE_END:
            first -= 1
        while end < min(ends[index] + _LONG, len(tokens)) and tokens[end] != SENTENCE_END:
            end += 1
        firsts[index], ends[index] = first, end


def _lines(
    corpus: Corpus, left: Array, starts: Array, ends: Array, right: Array
) -> dict[str, pa.Array]:
    # A match that starts inside a contraction shows all of it.
    while (inside := corpus.unwritten[corpus.tokens[starts]] & (starts > left)).any():
        starts = starts - inside
    return {
        "document": flat(corpus.documents["name"]).take(corpus.documents_at(starts)),
        "left": corpus.texts(left, starts),
        "match": corpus.texts(starts, ends),
        "right": corpus.texts(ends, right),
    }


def _order(corpus: Corpus, found: _Hits, sort: str, end: int | None) -> Array:
    """The numbers of the hits in order, at least as far as `end`."""
    rows = np.arange(len(found.starts))
    if sort == "position" or end == 0:
        return rows
    if sort == "match":
        return pc.sort_indices(pc.utf8_lower(corpus.texts(found.starts, found.ends))).to_numpy()
    nearest, step = (found.starts - 1, -1) if sort == "left" else (found.ends, 1)
    if end is not None and end < len(rows):  # the nearest word alone rules out most
        leading = corpus.form_ranks[corpus.tokens.take(nearest, mode="clip")]
        rows = np.flatnonzero(leading <= np.partition(leading, end)[end])
    places = nearest[rows] + step * np.arange(_SORT_DEPTH)[::-1, None]
    return rows[np.lexsort(corpus.form_ranks[corpus.tokens.take(places, mode="clip")])]
