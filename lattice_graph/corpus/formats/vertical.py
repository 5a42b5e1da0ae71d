"""One token to a line, with `<doc>` and `<s>` lines: CWB, Sketch Engine and TreeTagger."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain

import numpy as np

from lattice_graph.corpus.formats.layout import (
    Layout,
    layout_of,
    places_of,
    separator_of,
    token_rows,
)
from lattice_graph.corpus.lines import (
    LINE_FEED,
    SPACE,
    TAB,
    MalformedRowError,
    Parser,
    lines_of,
    read_rows,
    shortened,
    wrong_columns,
)
from lattice_graph.corpus.options import Reading
from lattice_graph.corpus.source import Block, Source
from lattice_graph.corpus.tables import cells_of, unescaped, unquoted
from lattice_graph.corpus.tokens import (
    FULL_STOPS,
    Batch,
    Document,
    Entry,
    Job,
    Mark,
    Raw,
    Token,
    Untagged,
)
from lattice_graph.errors import InputError
from lattice_graph.runtime.kernels import Array, kernel

_MARKUP = re.compile(r"<(/?)([^\s<>/]+)(?:\s.*)?/?>")
_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")
_DOCUMENTS = ("doc", "text", "document", "article")
_DOCUMENT_START = re.compile(rf"<({'|'.join(_DOCUMENTS)})[\s>]", re.IGNORECASE)
_SENTENCES = {"s", "p", "u", "head", "sentence", "posting", "gap", *_DOCUMENTS}
_SENTENCE_MARK = re.compile(r"<s[\s>]|<sentence|\tSENT\b", re.IGNORECASE)
_BLANK_LINE = re.compile(r"\n[\t ]*\n[^<\n]")
_STOP_ROW = re.compile(r"\n(\d+[\t ,;])*[.!?。][\t ,;]")
_NUMBERING = ("document", "paragraph", "sentence", "number")
_RANGE = re.compile(r"\d+(-\d+|\.[1-9])")
# COCA and its kin give rows of tokens to a text's number, a paragraph's start and a speaker.
_NOT_A_WORD = re.compile(r"(?:##|@@)(\d{3,})|</?[phs]>|<br ?/?>|@!.+", re.IGNORECASE)
_CONLL_DOCUMENT = "-DOCSTART-"
_LONGEST_UNTAGGED = 1000
_LESS_THAN = ord("<")


def recognizes(source: Source, reading: Reading) -> bool:
    if source.suffix in (".vrt", ".vert") or reading.options.columns:
        return True
    return separator_of(token_rows(source, 100), reading) is not None


def read(source: Source, reading: Reading) -> Iterator[Batch | Job | Raw]:
    layout = layout_of(source, reading)
    elements = {name.lower() for name in _DOCUMENT_START.findall(source.opening)}
    document = min(elements, key=_DOCUMENTS.index, default="")
    is_marked = _marks_sentences(source.opening)
    parser = reading.parser(_parse, layout, document, is_marked)
    blocks = map(_numbered(source.name, layout, parser), source.blocks())
    if layout.tag < 0:
        return _untagged(chain.from_iterable(blocks))
    if set(_NUMBERING) & set(places_of(layout.header)):
        return map(Batch.of, blocks)
    if layout.width <= 3 or layout.separator != "\t" or layout.header or layout.titles:
        return read_rows(source, parser, lines_of)
    kept = np.isin(np.arange(layout.width + 1), [*layout[2:6], layout.width])
    return read_rows(source, parser, partial(shortened, _shorten, 1, kept))


def _marks_sentences(opening: str) -> bool:
    """A few blank lines, as under a title or between texts, leave the full stops their work."""
    if _SENTENCE_MARK.search(opening):
        return True
    return 2 * len(_BLANK_LINE.findall(opening)) > len(_STOP_ROW.findall(opening))


def _numbered(name: str, layout: Layout, parse: Parser) -> Callable[[Block], Iterator[Entry]]:
    """Reads row by row, where columns may number documents and sentences, as UDPipe's do."""
    places = list(map(places_of(layout.header).get, _NUMBERING))
    last = ["", "", ""]

    def entries(block: Block) -> Iterator[Entry]:
        for line, row in enumerate(block.data.decode().split("\n")[:-1], block.line):
            cells: dict[int | None, str] = dict(enumerate(cells_of(row, layout.separator)))
            *given, number = (cells.get(place, "") for place in places)
            # Neither a contraction, whose words follow, nor an empty row in a numbered sentence.
            if _RANGE.fullmatch(number) or (last[2] and not any(cells.values())):
                continue
            try:
                entry = parse(row)
            except MalformedRowError as error:
                raise InputError(name, str(error), line) from None
            if isinstance(entry, Token):
                now = [cell or above for cell, above in zip(given, last, strict=True)]
                if now[0] != last[0]:
                    yield Document((("id", now[0]),))
                elif now != last or number == "1":
                    yield Mark.SENTENCE_END
                last[:] = now
            yield entry

    return entries


def _untagged(entries: Iterable[Entry]) -> Iterator[Raw]:
    """The sentences of a file that has no column of tags."""
    words: list[Token] = []
    for entry in chain(entries, [Mark.SENTENCE_END]):
        if isinstance(entry, Token):
            words.append(entry)
            if not entry.final and len(words) < _LONGEST_UNTAGGED:
                continue
        if words and entry is not Mark.IGNORED:
            lemmas = ("" if word.lemma == "_" else word.lemma for word in words)
            yield Untagged(tuple(word.form or "_" for word in words), tuple(lemmas))
            words = []
        if isinstance(entry, Document):
            yield entry


def _parse(layout: Layout, document: str, is_marked: bool, row: str) -> Entry:
    if "<" in row and (markup := _markup(row, layout.separator)):
        return _parse_markup(markup, document)
    cells = cells_of(row.removeprefix("\ufeff"), layout.separator)
    if not any(cells):
        return Mark.SENTENCE_END
    if (layout.header and tuple(cells[: layout.width]) == layout.header) or (
        layout.titles and row.strip() in layout.titles
    ):
        return Mark.IGNORED
    if cells[0] == _CONLL_DOCUMENT:
        return Document()
    if "&" in row:
        cells = list(map(unescaped, cells))
    if "#" in row or "@" in row or "<" in row:
        is_alone = not any(cells[1:])
        word = cells[0] if is_alone else "".join(cells[layout.word : layout.word + 1])
        if mark := _NOT_A_WORD.fullmatch(word):
            return Document((("id", mark[1]),)) if mark[1] else Mark.SENTENCE_END
        if is_alone and layout.width > 3 and word.startswith("# "):  # a comment, as in CoNLL
            return Mark.SENTENCE_END
    if len(cells) != layout.width:
        cells = _fitted(row, cells, layout)
    cells.append("")  # the cell of a column that the file lacks
    form, upos = cells[layout.word], cells[layout.upos]
    tag = cells[layout.tag] or upos
    if not tag and layout.tag >= 0:
        raise wrong_columns(row, layout.width, layout.width + 1 - cells.count(""))
    ends = tag.upper() == "SENT"
    if ends and layout.word == layout.lemma:  # with lemmas alone, such a row is only a mark
        return Mark.SENTENCE_END
    lemma = "" if layout.lemma < 0 else cells[layout.lemma].strip("|") or "_"  # CWB's sets: |a|b|
    if layout.lempos and lemma[-2:-1] == "-":
        lemma = lemma[:-2]
    return Token(form, lemma, tag, upos, None, ends or (not is_marked and form in FULL_STOPS))


def _fitted(row: str, cells: list[str], layout: Layout) -> list[str]:
    """Columns may be lined up with extra tabs, and those that we do not use may come and go."""
    if layout.header and any(cells[layout.width :]):  # a separator inside a cell shifts the rest
        raise wrong_columns(row, layout.width, len(cells))
    if layout.tag < 0:
        cells = cells + [""] * (len(cells) == layout.lemma > layout.word and " " not in cells[-1])
    elif layout.width <= 3:
        cells = list(filter(None, cells))
    needed = max(layout[2:6]) + 1
    if len(cells) < needed or (layout.width == 2 and any(cells[2:])):
        raise wrong_columns(row, layout.width, len(cells))
    return cells


def _markup(row: str, separator: str) -> re.Match[str] | None:
    row = unquoted(row.strip(f"\ufeff \t\n{separator}"))
    return _MARKUP.fullmatch(row) if "\t" not in row or '="' in row else None


def _parse_markup(markup: re.Match[str], document: str) -> Entry:
    closing, name = markup[1], markup[2].lower()
    if name in _DOCUMENTS and not closing:
        attributes = _ATTRIBUTE.findall(markup[0])
        metadata = tuple((key, unescaped("".join(value))) for key, *value in attributes)
        return Document(metadata, adds=bool(document) and name != document)
    return Mark.SENTENCE_END if name in _SENTENCES else Mark.IGNORED


@kernel
def _shorten(text: Array, kept: Array, out: Array, starts: Array) -> None:
    """Empty the cells that are not kept, such as a word's number and head.

    Markup stays whole, and so does a row of which nothing would be left.
    """
    place = size = 0
    for line in range(1, len(starts)):
        first, column, has_text = place, 0, False
        while True:
            byte = text[place]
            place += 1
            out[size] = byte
            size += kept[column] or byte <= LINE_FEED
            has_text |= kept[column] and byte > SPACE
            if byte == LINE_FEED:
                break
            column += byte == TAB and column + 1 < len(kept)
        if not has_text or text[first] == _LESS_THAN or text[first] == ord('"'):
            size = starts[line - 1]
            for at in range(first, place):
                out[size] = text[at]
                size += 1
        starts[line] = size
