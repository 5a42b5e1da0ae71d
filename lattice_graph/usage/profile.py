"""What a dictionary entry says of a phrase's use, for one phrase or for a whole lexicon."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.lattice.folder.store import Folder, as_lattice
from lattice_graph.lattice.lattice import Lattice
from lattice_graph.lookup.matches import Matches, SplitPhrases, Strings, document_sizes, map_matches
from lattice_graph.lookup.parser import searchable
from lattice_graph.phrases import GAP
from lattice_graph.runtime.arrays import with_columns
from lattice_graph.runtime.kernels import Array, offsets
from lattice_graph.statistics.occurrences import sampled_before
from lattice_graph.usage.citations import ANYTHING, citation_forms
from lattice_graph.usage.concordance import (
    EXAMPLE,
    Example,
    example_lists,
    some_occurrences,
)
from lattice_graph.usage.wordings import (
    VariantCounts,
    fillers_of,
    wordings_of,
)

if TYPE_CHECKING:
    from pandas import DataFrame

_VARIANTS = pa.list_(pa.struct([("text", pa.string()), ("count", pa.int64())]))
DETAILS = pa.schema(
    [
        ("citation", pa.string()),
        ("per_million", pa.float64()),
        ("log_dice", pa.float64()),
        ("evenness", pa.float64()),
        ("fixedness", pa.float64()),
        ("wordings", _VARIANTS),
        ("fillers", _VARIANTS),
        ("examples", pa.list_(EXAMPLE)),
    ]
)
"""The columns that `with_details` can add. `Profile` defines them."""
BRIEF = ("citation", "per_million", "log_dice")
PAGE_EFFORT = 1_000_000
"""On a page, phrases of nothing but very common words are cited from a sample if need be."""
_CITABLE = 50
"""The fewest uses in such a sample that are trusted over the usual wording."""


class Variant(NamedTuple):
    text: str
    times: int


@dataclass(frozen=True)
class Profile:
    """How one phrase is used.

    Attributes:
        citation: The form for a dictionary, such as *take something for granted*.
        log_dice: 14 + log2 of the phrase's count over the mean count of its words.
        evenness: 1 − Gries's DP. It is 1 if each document holds the share of occurrences that
            its size predicts, and near 0 if they crowd into a small part of the corpus.
        fixedness: The share of occurrences that have the most frequent wording.
        wordings: The most frequent wordings, without regard to case.
        fillers: What most often stands in the gap.
        spread: A row for each document that holds it: its `number` in the corpus, `document`,
            `count` and `per_million`.
        sampled: The share of the corpus that the last six come from. It is 1 unless each word of
            the phrase occurs millions of times.
    """

    phrase: str
    citation: str
    count: int
    per_million: float
    log_dice: float | None
    evenness: float | None
    fixedness: float | None
    wordings: list[Variant]
    fillers: list[Variant]
    examples: list[Example]
    spread: pa.Table
    sampled: float

    def to_pandas(self) -> "DataFrame":
        """One row, with every attribute but `spread`."""
        row = {**vars(self), "examples": list(map(str, self.examples))}
        row |= {name: [one._asdict() for one in row[name]] for name in ("wordings", "fillers")}
        del row["spread"]
        return pa.Table.from_pylist([row]).to_pandas()


def profile(
    lattice: Lattice | Folder, phrase: str, *, variants: int = 12, examples: int = 5
) -> Profile:
    """How any phrase is used, candidate or not: its wordings, fillers, spread and examples.

    Args:
        lattice: A lattice or its folder.
        phrase: Typed any way.
        variants: The most wordings, and the most fillers of its gap.
        examples: The most example sentences.

    Examples:
        >>> lg.profile(lg.example(), "making sure").citation
        'make sure'
    """
    lattice = as_lattice(lattice)
    phrase = searchable(lattice, phrase)
    count, occurrences = some_occurrences(lattice, phrase)
    found, corpus = Matches.of(occurrences), occurrences.corpus
    usage = _Usage(found, variants, examples, occurrences.share)
    row = {name: measure(usage)[0].as_py() for name, measure in _MEASURES.items()}
    _, documents, counts = found.spread
    spread = {
        "number": documents,
        "document": corpus.documents["name"].take(documents),
        "count": counts,
        "per_million": 1e6 * counts / usage.sizes[documents],
    }
    return Profile(
        phrase,
        row["citation"] or phrase.replace(GAP, ANYTHING),
        count,
        1e6 * count / lattice.origin.tokens,
        _log_dice(lattice, pa.array([phrase]), np.array([count]))[0].as_py(),
        row["evenness"],
        row["fixedness"],
        [Variant(*one.values()) for one in row["wordings"]],
        [Variant(*one.values()) for one in row["fillers"]],
        [Example(**one) for one in row["examples"]],
        pa.table(spread),
        occurrences.share,
    )


def with_details(
    lattice: Lattice,
    nodes: pa.Table,
    columns: Sequence[str] = tuple(DETAILS.names),
    *,
    variants: int = 5,
    examples: int = 2,
    effort: int | None = None,
) -> pa.Table:
    """Distinct rows with a `phrase`, `display` and `count`, and these columns of `DETAILS` added.

    Without its corpus a lattice knows only `per_million` and a plain `citation`. The rest is null.
    `effort` is for `citation` and `examples`, which may then come from a sample (see
    `map_matches`). If that finds few uses, the citation is plain. It may find no example.
    """
    counts, seen = nodes["count"].fill_null(0).to_numpy(), np.zeros(len(nodes), np.int64)
    schema = pa.schema(DETAILS.field(name) for name in columns if name in _MEASURES)

    def measure(found: Matches) -> tuple[Array, pa.Table]:
        usage = _Usage(found, variants, examples)
        seen[found.rows] = found.counts
        return found.rows, pa.table(
            [_MEASURES[name](usage) for name in schema.names], schema=schema
        )

    parts = [(np.empty(0, np.int64), schema.empty_table())]
    if lattice.corpus is not None and len(schema):
        parts += map_matches(measure, lattice.corpus, nodes["phrase"], effort)
    rows = np.concatenate([rows for rows, _ in parts])
    places = np.full(len(nodes), -1)
    places[rows] = np.arange(len(rows))
    measured = pa.concat_tables(part for _, part in parts)
    for name in columns:
        if name == "per_million":
            values = pc.multiply(nodes["count"], 1e6 / max(1, lattice.origin.tokens))
        elif name == "log_dice":
            values = _log_dice(lattice, nodes["phrase"], counts)
        else:
            values = measured[name].take(pa.array(places, mask=places < 0))
        if name == "citation":
            plain = pc.replace_substring(nodes["display"], f" {GAP} ", f" {ANYTHING} ")
            is_sure = seen >= np.minimum(counts, _CITABLE if effort else 0)
            values = pc.coalesce(pc.if_else(is_sure, values, None), plain)
        nodes = nodes.append_column(DETAILS.field(name), values)
    return nodes


def as_cited(lattice: Lattice, nodes: pa.Table) -> pa.Table:
    """A page of distinct nodes, with the citation form as their `display`."""
    cited = with_details(lattice, nodes, ["citation"], effort=PAGE_EFFORT)
    return with_columns(nodes, display=cited["citation"])


@dataclass(frozen=True)
class _Usage:
    """What several measures of the same occurrences share."""

    found: Matches
    variants: int
    examples: int
    share: float = 1.0

    @cached_property
    def worded(self) -> VariantCounts:
        return wordings_of(self.found)

    @cached_property
    def fillers(self) -> VariantCounts:
        return fillers_of(self.found)

    @cached_property
    def sizes(self) -> Array:
        corpus = self.found.corpus
        if self.share == 1:
            return document_sizes(corpus)
        return np.diff(sampled_before(corpus.document_starts, len(corpus.tokens), self.share))

    def evenness(self) -> pa.Array:
        owners, documents, counts = self.found.spread
        # Half the sum of |observed − expected| over all documents is 1 less this sum.
        common = np.minimum(
            counts / self.found.counts[owners], self.sizes[documents] / self.sizes.sum()
        )
        return self._for_each(np.bincount(owners, common, len(self.found.rows)))

    def fixedness(self) -> pa.Array:
        shares = np.append(self.worded.shares, 0)
        return self._for_each(shares[offsets(self.worded.cases.counts)[:-1]])

    def _for_each(self, values: Array) -> pa.Array:
        return pa.array(values, pa.float64(), mask=self.found.counts == 0)


_MEASURES: dict[str, Callable[[_Usage], pa.Array]] = {
    "citation": lambda usage: citation_forms(usage.found, usage.worded, usage.fillers),
    "evenness": _Usage.evenness,
    "fixedness": _Usage.fixedness,
    "wordings": lambda usage: usage.worded.lists(usage.variants),
    "fillers": lambda usage: usage.fillers.lists(usage.variants),
    "examples": lambda usage: example_lists(usage.found, usage.examples),
}


def _log_dice(lattice: Lattice, phrases: Strings, counts: Array) -> pa.Array:
    if (corpus := lattice.corpus) is None or not len(phrases):
        return pa.nulls(len(phrases), pa.float64())
    starts, symbols, _ = SplitPhrases.of(phrases).in_corpus(corpus)
    frequencies = corpus.index.sizes(symbols)
    means = np.add.reduceat(frequencies, starts[:-1]) / np.diff(starts)
    return pa.array(14 + np.log2(np.maximum(counts, 1) / means), mask=counts == 0)
