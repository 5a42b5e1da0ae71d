"""The lexicon, or every node, as a file."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.lattice.folder.store import Folder, as_lattice
from lattice_graph.lattice.lattice import Lattice
from lattice_graph.lattice.schema import NODES
from lattice_graph.lexicon import judgements as judging
from lattice_graph.lexicon.families import families_of, one_for_each, variants_of, with_families
from lattice_graph.lexicon.judgements import Judgements, judgements_for, reviewed_nodes
from lattice_graph.lookup.filters import Selection, allowed, order_rows, query_for
from lattice_graph.output.files import FORMATS, Destination, format_of, output
from lattice_graph.output.tables import WRITERS
from lattice_graph.progress import notice, stage
from lattice_graph.runtime.arrays import flat, with_columns

_LAYOUT = ("headword", "word_class", "pattern", "family", "citation")
_IDENTITY = ("phrase", "display", "tags", "status", "selected", "kind", "confidence", "variants")


def export(
    lattice: Lattice | Folder,
    destination: Destination,
    *,
    format: str | None = None,
    all: bool = False,
    families: bool = False,
    details: bool = False,
    by_headword: bool = False,
    headwords: str | Sequence[str] = (),
    nodes: pa.Table | None = None,
    judgements: Judgements | None = None,
    **selection: Unpack[Selection],
) -> int:
    """Write `entries` to a file, and return the number of rows.

    Args:
        lattice: A lattice or its folder.
        destination: A path, or a file that is open for bytes.
        format: `tsv`, `csv`, `xlsx`, `jsonl` or `parquet`. By default, as the name ends.
        all, families, details, by_headword, headwords, nodes, judgements: As for `entries`.
        selection: Filters and `sort`, as for `entries`.

    Examples:
        >>> lg.export(lg.example(), "lexicon.csv") == lg.example().size
        True
    """
    format = format_of(destination, format, FORMATS)
    with output(destination) as file:
        table = entries(
            lattice, all=all, families=families, details=details, by_headword=by_headword,
            headwords=headwords, nodes=nodes, judgements=judgements, **selection,
        )  # fmt: skip
        WRITERS[format](table, file)
    return len(table)


def entries(
    lattice: Lattice | Folder,
    *,
    all: bool = False,
    families: bool = False,
    details: bool = False,
    by_headword: bool = False,
    headwords: str | Sequence[str] = (),
    nodes: pa.Table | None = None,
    judgements: Judgements | None = None,
    **selection: Unpack[Selection],
) -> pa.Table:
    """The lexicon as an Arrow table, best first, with kinds, families and the user's judgements.

    Args:
        lattice: A lattice or its folder.
        all: Every candidate, in order of phrase.
        families: One row for each family, with its other winners as `variants`. The filters
            test that row.
        details: Add the columns of `profile.DETAILS`, which quote the corpus.
        by_headword: List each phrase under its content words, by class, pattern and family,
            and without the model's figures.
        headwords: The same for these words alone, which may be inflected.
        nodes: These rows of `lattice.nodes`, and no others.
        judgements: These, instead of those in the lattice's folder.
        selection: Any of `kind` (one or several), `min_confidence`, `min_` or `max_count`,
            `_documents` and `_length`, and `sort`: `best`, `phrase` or a figure, highest first.

    Examples:
        >>> "make sure" in set(lg.entries(lg.example(), kind="verb phrase").to_pandas()["phrase"])
        True
    """
    query, lattice = query_for(**selection), as_lattice(lattice)
    judgements = judgements_for(lattice, judgements)
    table = reviewed_nodes(lattice, lattice.nodes if all and nodes is None else nodes, judgements)
    if families:  # first, so that no filter puts a variant in its entry's place
        table = table.filter(one_for_each(table["phrase"], families_of(lattice, table, judgements)))
    if not (passed := allowed(lattice, table, query)).all():
        table = table.filter(passed)
    if selection.get("sort"):
        table = table.take(order_rows(table, np.arange(len(table)), query))
    if set(NODES.names) <= set(table.column_names):  # `nodes` may be a few columns
        table = with_families(lattice, table, judgements)
    if families:
        table = table.append_column("variants", variants_of(lattice, table, judgements))
    if not (details or by_headword or headwords):
        return _with_first(table, ["id", "phrase", "display", *judging.COLUMNS])
    # A plain export loads none of the code that reads the corpus.
    from lattice_graph.usage import headwords as layout
    from lattice_graph.usage.profile import BRIEF, DETAILS, with_details

    if details and lattice.corpus is None:
        notice("This copy leaves its corpus out, so the columns that need it are empty.")
    added = DETAILS.names if details else BRIEF

    figures = [*judging.COLUMNS, "count", "documents", *added]

    def laid_out(rows: pa.Table, lemma: str | None = None) -> pa.Table:
        rows = with_details(lattice, rows, added)
        laid = layout.by_headword(lattice, rows, lemma)
        names = pc.coalesce(judging.judgement_column(rows, "name"), rows["citation"])
        families = names.take(pc.index_in(laid["family"], flat(rows["phrase"])))
        laid = with_columns(laid, family=families)
        return _only(laid, [*_LAYOUT, *figures, *_IDENTITY])

    with stage("Describing phrases"):
        if headwords:
            words = [headwords] if isinstance(headwords, str) else headwords
            held = dict(layout.under_word(lattice, table, word) for word in words)
            return pa.concat_tables(laid_out(rows, lemma) for lemma, rows in held.items())
        if by_headword:
            return laid_out(table)
        table = with_details(lattice, table, added)
        return _with_first(table, ["citation", "phrase", "display", *figures])


def _only(table: pa.Table, names: list[str]) -> pa.Table:
    return table.select([name for name in dict.fromkeys(names) if name in table.column_names])


def _with_first(table: pa.Table, names: list[str]) -> pa.Table:
    return _only(table, names + table.column_names)
