from typing import Annotated, Any

from typer import Option

import lattice_graph as lg
from lattice_graph.cli import options, tables
from lattice_graph.phrases import KINDS

_ON_SCREEN = 40
_WHICH = "Which phrases, in what order"


def _bound(help: str) -> Any:
    return Option(metavar="N", help=help, rich_help_panel=_WHICH)


def export(
    folder: options.LatticeFolder,
    output: options.OutputFile = None,
    format: Annotated[
        str | None,
        Option(
            "--to", "--format", metavar="FORMAT",
            help=f"{options.TABLE_FORMATS}.  [default: as the file's name ends, else tsv]",
        ),
    ] = None,
    all: Annotated[bool, Option("--all", help="Every candidate, not only the lexicon.")] = False,
    families: Annotated[
        bool, Option("--families", help="One row for each family of variants.")
    ] = False,
    details: Annotated[
        bool,
        Option("--details", help="Add citation forms, wordings, fillers, dispersion and examples."),
    ] = False,
    by_headword: Annotated[
        bool, Option("--by-headword", help="List each phrase under its content words.")
    ] = False,
    headwords: Annotated[
        list[str] | None,
        Option("--headword", metavar="WORD", help="Only this word's phrases. May be repeated."),
    ] = None,
    kind: Annotated[
        list[str] | None,
        Option(
            "--kind", metavar="KIND", rich_help_panel=_WHICH,
            help=f"Only this kind. May be repeated. The kinds: {', '.join(KINDS)}.",
        ),
    ] = None,
    min_confidence: Annotated[
        float | None,
        Option(metavar="P", help="The least chance of acceptance, 0 to 1.", rich_help_panel=_WHICH),
    ] = None,
    min_count: Annotated[int | None, _bound("The fewest occurrences.")] = None,
    max_count: Annotated[int | None, _bound("The most occurrences.")] = None,
    min_documents: Annotated[int | None, _bound("The narrowest range, in documents.")] = None,
    max_documents: Annotated[int | None, _bound("The widest range.")] = None,
    min_length: Annotated[int | None, _bound("The fewest words, the gap aside.")] = None,
    max_length: Annotated[int | None, _bound("The most words.")] = None,
    sort: Annotated[
        str | None,
        Option(
            metavar="BY", rich_help_panel=_WHICH,
            help="best, phrase, or highest first: confidence, count, documents, length, score or "
            "margin.  [default: best]",
        ),
    ] = None,
) -> None:  # fmt: skip
    """Write the lexicon as a table, with your judgements. A screen shows its first rows."""
    words = [word for typed in headwords or () for word in typed.split(",") if word.strip()]
    wanted: dict[str, Any] = {
        "all": all, "details": details, "by_headword": by_headword, "headwords": words,
        "families": families, "kind": kind, "min_confidence": min_confidence, "sort": sort,
        "min_count": min_count, "max_count": max_count, "min_documents": min_documents,
        "max_documents": max_documents, "min_length": min_length, "max_length": max_length,
    }  # fmt: skip
    if tables.on_screen(output) and format is None:
        import pyarrow as pa

        from lattice_graph.usage.profile import as_cited

        table = lg.entries(lattice := lg.load(folder), **wanted)
        shown = ["headword", "pattern"] * bool(by_headword or words)
        shown += ["citation"]
        shown += ["kind", "confidence"] * (not (by_headword or words or details))
        shown += ["count", "documents", *["status"] * all, "judgement", *["examples"] * details]
        if "citation" not in table.column_names:
            top = as_cited(lattice, table[:_ON_SCREEN])
            table = pa.concat_tables([top, table[_ON_SCREEN:]])
            table = table.append_column("citation", table["display"])
        table = table.select([name for name in shown if name in table.column_names])
        tables.show(table, _ON_SCREEN)
    else:
        target = tables.destination(output, format)
        tables.confirm(lg.export(folder, target, format=format, **wanted), target)
