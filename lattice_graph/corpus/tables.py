"""Tables as people save them: delimited text or Excel workbooks, with titles and empty rows.

Corpora, phrase lists, rated items and parse outcomes are all read through `read_tables`.
"""

import csv
import html
import io
import re
import warnings
from collections.abc import Callable, Iterator
from datetime import datetime, time
from itertools import chain, islice
from typing import Any, NamedTuple

from lattice_graph.corpus.discovery import open_archive
from lattice_graph.corpus.source import MAX_LINE, UNREADABLE, Source
from lattice_graph.errors import InputError

SEPARATORS = "\t,;|"
WORKBOOKS = (".xlsx", ".xlsm")
TITLE_ROWS = 10
"""The header is looked for in this many rows that are not empty."""

_ENTITY = re.compile(r"&#?\w{1,32};")
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')
_SURROGATE = re.compile("[\ud800-\udfff]")
_DAMAGED = (
    LookupError, ValueError, TypeError, AttributeError, OverflowError, SyntaxError, *UNREADABLE,
)  # fmt: skip
"""openpyxl has no error of its own for a workbook that it cannot make sense of."""
_DOCUMENTS = {
    "a PDF": ((), "%PDF-"),
    "a Word file": ((".doc", ".docx"), r"PK\x03\x04((?!xl/).)*word/(_rels/)?document"),
    "a word processor's file": ((".odt", ".pages"), r"\{\\rtf|PK\x03\x04.*opendocument\.text"),
}
"""Their suffixes, and how they begin."""

Row = tuple[int, list[str]]
"""A row's line number and its trimmed cells."""
HeaderTest = Callable[[list[str]], object]


class Table(NamedTuple):
    """A delimited file, or one sheet of a workbook.

    Attributes:
        name: What to call it in a message.
        sheet: Its title, if the workbook has several sheets.
        header: Empty if no row near the top is a header.
        rows: Those below any header, less empty rows and repeats of the header.
    """

    name: str
    sheet: str
    header: list[str]
    rows: Iterator[Row]


def read_tables(
    source: Source, is_header: HeaderTest, separators: str = SEPARATORS
) -> Iterator[Table]:
    """Each sheet of a workbook, or the one table of a text file.

    Text is cut at the separator of its header. With no header, it is cut at whichever of
    `separators` gives most rows the same number of cells, or else at tabs.
    """
    refuse_documents(source, "a plain text file with an item on each line, or an .xlsx or .csv")
    if source.suffix in (".xls", ".ods", ".numbers") and "\0" in source.opening:
        cause = f"{source.suffix} files cannot be read. Save it as .xlsx or .csv."
        raise InputError(source.name, cause)
    if is_workbook(source):
        sheets = _sheets(source)
    else:
        separator = header_separator(source.head, is_header) or _evenest(source, separators)
        sheets = iter([("", _delimited_rows(source, separator))])
    for sheet, every in sheets:
        rows = (row for row in every if any(row[1]))
        top = list(islice(rows, TITLE_ROWS))
        headers = [place for place, row in enumerate(top, 1) if is_header(row[1])]
        # A title may be the very word that heads a column, but it stands alone in its row.
        below = max(headers, key=lambda at: sum(map(bool, top[at - 1][1])) > 1, default=0)
        header = top[below - 1][1] if below else []
        name = f"{source.name}, sheet {sheet}" if sheet else source.name
        yield Table(name, sheet, header, _without(header, chain(top[below:], rows)))


def refuse_documents(source: Source, wanted: str) -> None:
    """Raise an error that says what the file is, if it is laid out for reading or printing."""
    for kind, (suffixes, signature) in _DOCUMENTS.items():
        if re.match(signature, source.opening, re.S) or source.suffix in suffixes:
            raise InputError(source.name, f"this is {kind}. Instead, give {wanted}.")


def is_workbook(source: Source) -> bool:
    return source.suffix in WORKBOOKS or source.opening.startswith("PK\3\4")


def header_separator(lines: list[str], is_header: HeaderTest) -> str | None:
    """What separates the cells of the first header among these lines, if it has several."""
    for line in lines[:TITLE_ROWS]:
        for separator in SEPARATORS:
            if len(line) < 10_000 and separator in line and is_header(cells_of(line, separator)):
                return separator
    return None


def cells_of(row: str, separator: str) -> list[str]:
    """A row's trimmed cells. The separator " " stands for any run of white space."""
    if separator in ",;" and '"' in row:
        return [cell.strip() for cell in next(csv.reader([row], delimiter=separator))]
    cells = list(map(str.strip, row.split(None if separator == " " else separator)))
    return list(map(unquoted, cells)) if '"' in row else cells


def unquoted(cell: str) -> str:
    """A spreadsheet quotes a cell that holds a quote or a comma. A lone quote is a token.

    >>> print(unquoted('"1,5"'), unquoted('"'), unquoted('"' * 4))
    1,5 " "
    """
    quoted = cell.startswith('"') and _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def unescaped(text: str) -> str:
    """Only whole entities: `html.unescape` alone would rewrite the `&not` of `this&nothing`."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def cell_text(value: object) -> str:
    """A cell as its owner sees it: 1789 and not 1789.0."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    elif isinstance(value, datetime) and value.time() == time():
        value = value.date()
    text = "" if value is None else str(value).strip().replace("\0", "\ufffd")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _without(header: list[str], rows: Iterator[Row]) -> Iterator[Row]:
    """Tables that were joined repeat their header."""
    return (row for row in rows if row[1] != header)


def _evenest(source: Source, separators: str) -> str:
    def evenness(separator: str) -> float:
        lines = (line[:100_000] for line in source.head[:50])
        widths = [len(row) for row in csv.reader(lines, delimiter=separator)]
        usual = max(widths, key=widths.count, default=0)
        return widths.count(usual) / len(widths) if usual > 1 and usual in widths[:3] else 0

    best = max(separators, key=evenness)
    return best if evenness(best) > 0.6 else "\t"


def _delimited_rows(source: Source, separator: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    if separator == "\t" and not _is_quoted_as_csv(source):
        yield from enumerate((cells_of(line, "\t") for line in source.lines()), 1)
        return
    reader = csv.reader(source.lines(), delimiter=separator, strict=True, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            source.name, 'a quoted text does not close. Inside quotes, write " as "".', line
        ) from None


def _is_quoted_as_csv(source: Source) -> bool:
    """Whether a TSV file follows CSV's rules. Most do not: a quote there may never close."""
    try:
        for _ in csv.reader(source.lines(), delimiter="\t", strict=True):
            pass
    except csv.Error:
        return False
    return True


def _sheets(source: Source) -> Iterator[tuple[str, Iterator[Row]]]:
    import openpyxl

    size = 0

    def rows(sheet: Any) -> Iterator[Row]:
        nonlocal size
        try:
            sheet.reset_dimensions()  # some programs record a wrong size
            for line, row in enumerate(sheet.values, 1):
                cells = list(map(cell_text, row))
                size += 10 + len(cells) + sum(map(len, cells))  # one string may fill every cell
                source.allowance.spend(source, size)
                yield line, cells
        except _DAMAGED:
            raise damage from None

    damage = InputError(source.name, "the workbook is damaged. Save it again.")
    content = io.BytesIO(b"".join(source.unpacked()))
    open_archive(source, content).close()
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not use
            sheets = openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets
    except _DAMAGED:
        raise damage from None
    return ((sheet.title if sheets[1:] else "", rows(sheet)) for sheet in sheets)
