"""Two lexicons side by side: the phrases that are key to each, and those that won in only one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.corpus import subcorpora
from lattice_graph.corpus.corpus import Corpus
from lattice_graph.errors import LatticeGraphError
from lattice_graph.explanation.explanation import NO_CANDIDATE, explain
from lattice_graph.explanation.report import STATUS_WORDS, columns, wrap
from lattice_graph.lattice.building import build_lattice
from lattice_graph.lattice.folder.store import Folder, as_lattice
from lattice_graph.lattice.lattice import Lattice
from lattice_graph.lookup.common_lemmas import respelled, with_common_lemmas
from lattice_graph.lookup.matches import Matches, count_phrases, document_sizes, map_matches
from lattice_graph.progress import notice, stage
from lattice_graph.runtime.arrays import best_of, flat, look_up
from lattice_graph.runtime.kernels import Array

if TYPE_CHECKING:
    from pandas import DataFrame

SIGNIFICANT = 15.13
"""The log-likelihood at which p < 0.0001. A key phrase is also at least twice as frequent."""
SUGGESTIVE = 3.84
"""The same for p < 0.05, which it must still reach without the document that uses it most."""

_SIDES = ("a", "b")


class NamedLattice(NamedTuple):
    name: str
    lattice: Lattice


class _Side(NamedTuple):
    """Each row's phrase in one lattice's lemmas, and in the common ones if it is counted again."""

    lattice: Lattice
    phrases: pa.Array
    recounted: pa.Array | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """`table` has a row for each phrase that won on either side, by falling `log_likelihood`.

    `count`, `per_million`, `documents` and `status` each end in `_a` or `_b`. `log_ratio` is
    positive where the phrase is more frequent in `a`. `key_in` and `won_in` are `a` or `b`, and
    the latter may be `both`. `reason` says what became of the phrase on the other side.
    """

    a: NamedLattice
    b: NamedLattice
    table: pa.Table

    def to_pandas(self) -> "DataFrame":
        """The `table`."""
        return self.table.to_pandas()

    def key(self, side: str) -> pa.Table:
        """The phrases that are key to side `a` or `b`."""
        return self.table.filter(pc.equal(self.table["key_in"], side))

    def won_only(self, side: str) -> pa.Table:
        """The phrases that won only there. First come those that the other side uses most."""
        rows = self.table.filter(pc.equal(self.table["won_in"], side))
        least = pc.min_element_wise(*(rows[f"per_million_{s}"].fill_null(0) for s in _SIDES))
        return rows.take(pc.array_sort_indices(flat(least), "descending"))

    def why(self, phrase: str) -> tuple[str, str]:
        """The verdict on a phrase on each side."""
        return explain(self.a.lattice, phrase).verdict, explain(self.b.lattice, phrase).verdict

    def report(self, limit: int = 10) -> str:
        return "\n".join(self._lines(limit))

    def __repr__(self) -> str:
        return self.report()

    def _lines(self, limit: int) -> Iterator[str]:
        for side, (name, lattice) in zip(_SIDES, (self.a, self.b), strict=True):
            size = f"{lattice.origin.tokens:,} tokens, {lattice.size:,} in the lexicon"
            yield f"{side.upper()}: {name} ({size})"
        both = self.table.filter(pc.equal(self.table["won_in"], "both"))
        yield f"{len(both):,} won in both."
        for side, own in zip(_SIDES, (self.a, self.b), strict=True):
            rows = self.key(side)
            yield f"\nKey to {own.name}: {len(rows):,}"
            cells = [
                (row["display"], *(_count(row[f"count_{s}"]) for s in _SIDES),
                 _count(row[f"documents_{side}"]),
                 f"{row['log_likelihood']:,.1f}", f"{row['log_ratio']:+.1f}")
                for row in rows[:limit].to_pylist()
            ]  # fmt: skip
            header = [
                ("", "in A", "in B", f"documents in {side.upper()}", "log-likelihood", "log ratio")
            ]
            yield from (
                f"  {line}" for line in columns(header * bool(cells) + cells, right=[1, 2, 3, 4, 5])
            )
        for side, own, other in zip(_SIDES, (self.a, self.b), (self.b, self.a), strict=True):
            rows = self.won_only(side)
            yield f"\nWon only in {own.name}: {len(rows):,}"
            for row in rows[:limit].to_pylist():
                counts = (f"{_count(row[f'count_{s}'])} in {s.upper()}" for s in _SIDES)
                yield f"  {row['display']}  ({', '.join(counts)})"
                verdict = wrap(f"In {other.name}: {explain(other.lattice, row['phrase']).verdict}")
                yield from (f"    {line}" for line in verdict.split("\n"))


def compare(
    a: Lattice | Folder, b: Lattice | Folder, *, names: tuple[str, str] | None = None
) -> Comparison:
    """The phrases that are key to each of two lattices, and those that won in only one.

    Args:
        a, b: Lattices of one language, or their folders.
        names: What to call them. By default, as their folders are called.

    Examples:
        >>> set(lg.compare(lg.example(), lg.example()).to_pandas()["won_in"])
        {'both'}
    """
    first, second = as_lattice(a), as_lattice(b)
    languages = [one.origin.language.name for one in (first, second)]
    if languages[0] != languages[1]:
        raise LatticeGraphError(
            f"A lattice of {' cannot be compared with one of '.join(languages)}."
        )
    pair = _by_lemmas
    if first.origin.tagset.family != second.origin.tagset.family:
        if first.corpus is None or second.corpus is None:
            notice("The two were tagged differently. Some differences may come from their lemmas.")
        else:
            notice("The two were tagged differently, so both are counted again with common lemmas.")
            pair = _by_common_lemmas
    if differing := [k for k, v in vars(first.settings).items() if v != vars(second.settings)[k]]:
        notice(f"The two differ in settings ({', '.join(differing)}), which bear on who wins.")
    if names is None:
        names = _name(first, "A"), _name(second, "B")
        names = ("A", "B") if names[0] == names[1] else names
    with stage("Comparing"):
        table = _table(*pair(first, second))
    return Comparison(NamedLattice(names[0], first), NamedLattice(names[1], second), table)


def compare_parts(
    lattice: Lattice | Folder, a: subcorpora.Condition, b: subcorpora.Condition | None = None
) -> Comparison:
    """The `Comparison` of two parts of one corpus.

    Each part gets a lattice of its own, with this one's settings and without its pins.

    Args:
        lattice: A lattice with its corpus, or its folder.
        a: The first part's documents, by their metadata, such as `genre=news` or `year<1950`.
        b: The second part's. By default, all the rest.

    Examples:
        >>> lg.compare_parts(lg.example(), "year<1995").b.name
        'the rest'
    """
    lattice = as_lattice(lattice)
    corpus = lattice.require_corpus()
    first = subcorpora.chosen(corpus, a)
    second = ~first if b is None else subcorpora.chosen(corpus, b)
    names = subcorpora.describe(a), "the rest" if b is None else subcorpora.describe(b)
    if not second.any():
        raise LatticeGraphError(f"Every document has {names[0]}, so none is left to compare with.")
    if shared := int((first & second).sum()):
        raise LatticeGraphError(
            f"{shared:,} document(s) have both {' and '.join(names)}. Parts must not overlap."
        )
    built = []
    for name, documents in zip(names, (first, second), strict=True):
        try:
            part = subcorpora.part_of(corpus, documents)
            built.append(build_lattice(part, lattice.settings, model=lattice.model))
        except LatticeGraphError as error:
            raise LatticeGraphError(f"In the part “{name}”: " + error.message) from None
    return compare(built[0], built[1], names=names)


def keyness(counts: Array, sizes: Array) -> tuple[Array, Array]:
    """Rayson and Garside's log-likelihood and Hardie's log ratio, for two rows of counts.

    >>> [f"{value[0]:.2f}" for value in keyness(np.array([[40], [5]]), np.array([1000, 2000]))]
    ['60.55', '4.00']
    """
    sizes = sizes[:, None] if sizes.ndim == 1 else sizes
    expected = sizes * counts.sum(0) / sizes.sum(0)
    ratios = np.divide(counts, expected, out=np.ones_like(expected), where=counts > 0)
    rates = np.where(counts == 0, 0.5, counts) / sizes
    return np.maximum(0, 2 * (counts * np.log(ratios)).sum(0)), np.log2(rates[0] / rates[1])


def _by_lemmas(*lattices: Lattice) -> list[_Side]:
    phrases = pa.concat_arrays([flat(one.lexicon["phrase"]) for one in lattices]).unique()
    return [_Side(one, phrases) for one in lattices]


def _by_common_lemmas(*lattices: Lattice) -> list[_Side]:
    """Winners with the same common lemmas share a row, under the best of them."""
    corpora = with_common_lemmas([one.require_corpus() for one in lattices])
    winners = []
    for lattice, corpus in zip(lattices, corpora, strict=True):
        own = flat(lattice.lexicon["phrase"])
        winners.append(
            pa.table({"own": own, "common": respelled(own, lattice.require_corpus(), corpus)})
        )
    both = pa.concat_tables(winners)
    common = flat(both["common"]).unique()
    theirs = flat(look_up(both, "common", common)["own"])

    def side(lattice: Lattice, corpus: Corpus, won: pa.Table) -> _Side:
        # What did not win here goes by whichever of its two spellings this lattice knows better.
        counts = (
            look_up(lattice.nodes, "phrase", one)["count"].fill_null(0) for one in (theirs, common)
        )
        known = pc.if_else(pc.greater_equal(*counts), theirs, common)
        own = flat(pc.coalesce(look_up(won, "common", common)["own"], known))
        return _Side(replace(lattice, corpus=corpus), own, common)

    return list(map(side, lattices, corpora, winners))


def _table(*sides: _Side) -> pa.Table:
    lattices, (a, b) = [side.lattice for side in sides], map(_fate, sides)
    phrases = pc.if_else(a["selected"], sides[0].phrases, sides[1].phrases)
    sizes = np.array([one.origin.tokens for one in lattices])
    counts = np.array([side["count"].fill_null(-1).to_numpy() for side in (a, b)], np.float64)
    for own, lattice in enumerate(lattices):
        # Only known to be under the minimum: take the count that makes the difference least.
        unknown, most = counts[own] < 0, lattice.settings.min_count_for(sizes[own]) - 1
        counts[own, unknown] = np.minimum(
            most, counts[1 - own, unknown] * sizes[own] / sizes[1 - own]
        )
    likelihood, ratio = keyness(counts, sizes)
    key_in = np.full(len(phrases), None, object)
    for own, (lattice, side) in enumerate(zip(lattices, (a, b), strict=True)):
        ours, tokens = counts[[own, 1 - own]], sizes[[own, 1 - own], None]
        rows = np.flatnonzero(_stands_out(ours, tokens, SIGNIFICANT))
        ours, tokens = ours[:, rows], tokens.repeat(len(rows), 1)
        uses, size = _chief_document(lattice, {k: values.take(rows) for k, values in side.items()})
        ours[0] -= uses
        tokens[0] -= size
        key_in[rows[_stands_out(ours, tokens, SUGGESTIVE)]] = _SIDES[own]

    table = {"phrase": phrases, "display": pc.if_else(a["selected"], a["display"], b["display"])}
    for name in ("count", "per_million", "documents", "status"):
        table |= {f"{name}_a": a[name], f"{name}_b": b[name]}
    table |= {
        "log_likelihood": likelihood,
        "log_ratio": ratio,
        "key_in": pa.array(key_in, pa.string()),
        "won_in": pc.if_else(a["selected"], pc.if_else(b["selected"], "both", "a"), "b"),
        "reason": pc.coalesce(a["reason"], b["reason"]),
    }
    return pa.table(table).sort_by([("log_likelihood", "descending"), ("phrase", "ascending")])


def _stands_out(counts: Array, sizes: Array, least: float) -> Array:
    """Whether the first row's rate is at least twice the second's, with this log-likelihood."""
    likelihood, ratio = keyness(counts, sizes)
    # A count of 0 is taken as a half, which in a far smaller corpus can turn the ratio around.
    return (likelihood >= least) & (ratio >= 1) & (counts[0] * sizes[1] > counts[1] * sizes[0])


def _chief_document(lattice: Lattice, own: dict[str, pa.Array]) -> tuple[Array, Array]:
    """For each phrase, its count in the document that uses it most, and that document's size.

    Both are 0 if the document is half the corpus or more, for then it is what is being compared.
    """
    uses, sizes = np.zeros((2, len(own["count"])), np.int64)
    if lattice.corpus is None:  # all that is known is whether one document has every use
        alone = pc.if_else(pc.equal(own["documents"], 1), own["count"], 0).fill_null(0)
        return alone.to_numpy() * (lattice.origin.documents > 2), sizes

    def chief(found: Matches) -> tuple[Array, Array, Array]:
        owners, documents, counts = found.spread
        most = best_of(owners, counts)
        return found.rows[owners[most]], counts[most], document_sizes(found.corpus)[documents[most]]

    for rows, *part in map_matches(chief, lattice.corpus, own["phrase"]):
        uses[rows], sizes[rows] = part
    minor = 2 * sizes < lattice.origin.tokens
    return uses * minor, sizes * minor


def _fate(side: _Side) -> dict[str, pa.Array]:
    """How each phrase fares in one lattice, whether or not it is a candidate there."""
    lattice, is_recounted = side.lattice, side.recounted is not None
    nodes = look_up(lattice.nodes, "phrase", side.phrases)
    phrases = side.phrases if side.recounted is None else side.recounted
    own = {name: flat(nodes[name]) for name in nodes.column_names} | {"phrase": phrases}
    missing = pc.is_null(own["id"])
    if lattice.corpus is not None:
        sought = pc.or_(missing, is_recounted)
        found = count_phrases(lattice.corpus, phrases.filter(sought))
        for name, values in zip(("count", "documents"), found, strict=True):
            own[name] = pc.replace_with_mask(own[name], sought, pa.array(values, own[name].type))
    own["selected"] = own["selected"].fill_null(False)
    own["status"] = own["status"].fill_null(NO_CANDIDATE)
    own["per_million"] = pc.multiply(own["count"], 1e6 / lattice.origin.tokens)

    lost = pc.equal(own["status"], "lost")
    least = lattice.settings.min_count_for(lattice.origin.tokens)
    unlisted = "no candidate as it is tagged" if is_recounted else "longer than a candidate may be"
    cases = [
        (own["selected"], pa.scalar(None, pa.string())),
        (pc.is_valid(own["pinned"]), "pinned out"),
        (pc.equal(own["count"], 0), "does not occur"),
        (pc.and_(missing, pc.greater_equal(own["count"], least)), unlisted),
        (missing, "too rare to be a candidate"),
        (pc.and_(lost, pc.greater(own["score"], lattice.settings.C)), "lost to a neighbour"),
        (lost, "not tied closely enough to win"),
        *((pc.equal(own["status"], status), words) for status, words in STATUS_WORDS.items()),
    ]
    tests, reasons = zip(*cases, strict=True)
    return own | {"reason": pc.case_when(pc.make_struct(*tests), *reasons)}


def _name(lattice: Lattice, otherwise: str) -> str:
    return lattice.folder.resolve().name if lattice.folder else otherwise


def _count(count: int | None) -> str:
    return "few" if count is None else f"{count:,}"
