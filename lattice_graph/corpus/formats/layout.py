"""Working out which column of a vertical file holds what."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from lattice_graph.corpus.formats.records import column_key
from lattice_graph.corpus.options import Reading
from lattice_graph.corpus.source import Source
from lattice_graph.corpus.tables import TITLE_ROWS, cells_of, header_separator
from lattice_graph.errors import InputError, LatticeGraphError, advice
from lattice_graph.progress import notice

_NAMES = {
    "word": "word form token surface orth wordform word_form words tokens",
    "tag": "tag pos xpos c5 c7 msd postag pos_tag xpostag part_of_speech",
    "lemma": "lemma hw lem lempos headword lemmas",
    "upos": "upos upostag",
    "document": "doc_id docid document_id text_id textid doc document file filename",
    "sentence": "sentence_id sent_id sid sentence sent",
    "paragraph": "paragraph_id",
    "number": "token_id tid",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_DECLARED = re.compile(r"<!--\s*#vrt positional-attributes:(.*?)-->")
_WITH_CLASS = re.compile(r".+-[a-z]")
_NUMBER = re.compile(r"\d[\d.Ee+]*")
_SAMPLE = 1500
_ENOUGH_TO_JUDGE = 200


class Layout(NamedTuple):
    """The places of the columns, with -1 for one that the file lacks.

    Attributes:
        tag: With -1, the words are still to be tagged.
        header: The row that names the columns, if there is one.
        titles: The rows above the header, or above the first token.
        lempos: Lemmas end in a letter for their class, as Sketch Engine's do: `house-n`.
        is_sure: It was worked out from enough rows.
    """

    separator: str
    width: int
    word: int
    tag: int
    lemma: int
    upos: int = -1
    header: tuple[str, ...] = ()
    titles: tuple[str, ...] = ()
    lempos: bool = False
    is_sure: bool = False


def token_rows(source: Source, most: int = _SAMPLE) -> list[str]:
    return [
        row
        for row in source.head[:most]
        if not (row.lstrip(' \t"').startswith("<") and row.rstrip(' \t",;').endswith(">"))
    ]


def _has_columns(row: str) -> bool:
    """Not so a line of prose, even with a number or a speaker and a tab before it."""
    tabs = (row := row.strip()).count("\t")
    return row.count(" ") < tabs + 1 and (tabs > 1 or (tabs == 1 and len(row) < 40))


def separator_of(rows: list[str], reading: Reading) -> str | None:
    """What separates the columns, if these look like the rows of a vertical file at all."""
    if separator := header_separator(rows, names_tokens):
        return separator
    if 2 * sum(map(_has_columns, rows)) > len(rows):
        return "\t"
    # With any other separator, only a column of tags or lemmas tells it from prose or a table.
    return next((one for one in ";, " if len(rows) > 2 and has_tags(rows, one, reading)), None)


def has_tags(rows: list[str], separator: str, reading: Reading) -> bool:
    """Whether most rows have the same few cells, one of which is a tag or the lemma of another."""
    width, table = _table(rows[:50], separator)
    if not 1 < width < 20 or 3 * len(table) <= 2 * len(rows[:50]):
        return False
    columns = [column for column in zip(*table, strict=True) if len(set(column)) > 1]
    words = [one for one in columns if 2 * sum(map(str.isalpha, one)) > len(one) > 4]
    return any(_share_of_tags(column, reading) > 0.8 for column in columns) or any(
        _likeness(*pair) > 0.7 for pair in pairwise(words)
    )


def layout_of(source: Source, reading: Reading) -> Layout:
    if _follows(source, reading):
        return reading.layout
    rows = token_rows(source)
    separator = separator_of(rows[:100], reading) or "\t"
    width, table = _table(rows, separator)
    top = (tuple(cells_of(row, separator)) for row in rows[:TITLE_ROWS])
    header = next(filter(names_tokens, top), ())
    while header and not header[-1]:
        header = header[:-1]
    if header:  # its last columns may be empty in nearly every row
        width, table = len(header), [cells_of(row, separator) for row in rows]
        table = [row for row in table if tuple(row[:width]) != header]
    # Spreadsheets often have a title above the header.
    above = takewhile(lambda row: tuple(cells_of(row, separator)[:width]) != header, rows)
    titles = tuple(row.strip() for row in islice(above, TITLE_ROWS)) if header else ()
    declared = _DECLARED.search(source.opening)
    if reading.options.columns:
        places = _named_by_user(reading.options.columns)
        width = max(width, max(places.values()) + 1)
    elif names := header or (declared and declared[1].split()):
        places, width = places_of(names), len(names)
        if not _are_enough(places):
            raise InputError(source.name, f"none of its columns ({', '.join(names)}) holds words.")
    elif separator == "\t" and rows and all(len(row.split()) == 1 for row in rows):
        places = {"word": 0}
    else:
        width = width if width > 1 else 3
        places = _infer(list(zip(*table, strict=True)), width, reading)
        last = reading.layout
        is_alike = last and (*last[:2], last.tag) == (separator, width, places.get("tag", -1))
        if is_alike and len(table) < _ENOUGH_TO_JUDGE:  # too short to tell words from lemmas
            return last._replace(titles=_titles(source.name, rows, last, reading))
        _announce(source.name, places, width, last)
    word, lemma = places.get("word", places.get("lemma", -1)), places.get("lemma", -1)
    tag, upos = places.get("tag", places.get("upos", -1)), places.get("upos", -1)
    lemmas = [row[lemma] for row in table[:100] if 0 <= lemma < len(row)]
    lempos = 10 * sum(bool(_WITH_CLASS.fullmatch(cell)) for cell in lemmas) > 8 * len(lemmas)
    is_sure = len(table) >= _ENOUGH_TO_JUDGE
    layout = Layout(separator, width, word, tag, lemma, upos, header, titles, lempos, is_sure)
    reading.layout = layout
    return layout if header else layout._replace(titles=_titles(source.name, rows, layout, reading))


def _titles(name: str, rows: list[str], layout: Layout, reading: Reading) -> tuple[str, ...]:
    """The opening rows of a file with no header that have too few cells, and no tag."""

    def is_title(row: str) -> bool:
        cells, words = list(filter(None, cells_of(row, layout.separator))), row.split()
        if layout.tag < 0:
            return len(cells) == 1 and len(words) > 1
        tags = cells[1:]
        if len(words) == layout.width and not words[layout.tag].islower():
            tags.append(words[layout.tag])  # a token with spaces for tabs is an error
        is_short = len(cells) < layout.width or (
            layout.separator == " " and len(cells) > layout.width
        )
        has_mark = any(cell.startswith(("<", "##", "@", "-DOC")) for cell in cells)
        return is_short and not has_mark and not any(map(reading.knows_tag.__getitem__, tags))

    titles = tuple(row.strip() for row in takewhile(is_title, rows[:TITLE_ROWS]))
    if not titles or 2 * len(titles) > len(rows):
        return ()
    notice(f"{name}: “{titles[0][:60]}” is read as a title, and not as text.")
    return titles


def _announce(name: str, places: dict[str, int], width: int, last: Layout | None) -> None:
    """Say what was inferred, unless it is the usual order or that of the file before."""
    order = tuple(places.get(role, -1) for role in ("word", "tag", "lemma"))
    if width > 2 and order != (0, 1, 2) and (last is None or order != last[2:5]):
        roles = {place: role for role, place in places.items()}
        columns = ",".join(roles.get(place, "-") for place in range(max(roles) + 1))
        notice(
            f"Reading the columns of {name} as {columns}."
            + advice(" If that is wrong, use {}.", "columns")
        )


def _table(rows: list[str], separator: str) -> tuple[int, list[list[str]]]:
    """The usual number of cells in a row, and the rows that have it."""
    table = [cells_of(row, separator) for row in rows]
    for cells in table:
        while cells and not cells[-1]:
            cells.pop()
    widths = Counter(map(len, filter(None, table)))
    width = max(widths, key=widths.__getitem__, default=0)
    return width, [cells for cells in table if len(cells) == width]


def names_tokens(cells: Sequence[str]) -> bool:
    """Whether a row is the header of a table with a token in each row."""
    roles = set(places_of(cells))
    return bool(roles & {"word", "lemma"}) and (
        bool(roles & {"tag", "upos", "number"}) or roles >= {"word", "lemma"}
    )


def _are_enough(places: dict[str, int]) -> bool:
    return "word" in places or ("lemma" in places and bool({"tag", "upos"} & set(places)))


def places_of(names: Sequence[str]) -> dict[str, int]:
    """The first column with each role. CWB writes `lemma/` for sets, and spaCy has `lemma_`."""
    places: dict[str, int] = {}
    names = [column_key(name[:50]).rstrip("/_") for name in names]
    for place, name in enumerate(names):
        if role := _ROLES.get(name):
            places.setdefault(role, place)
    if "text" in names and "lemma" in places and {"tag", "upos"} & set(places):
        places.setdefault("word", names.index("text"))
    return places


def _named_by_user(columns: str) -> dict[str, int]:
    places = places_of(re.split(r"\s*[,;\s]\s*", columns.strip()))
    if not _are_enough(places):
        raise LatticeGraphError(
            f"The columns {columns!r} should include word, or lemma and tag. Name them in order, "
            "with - for one to pass over, as in word,lemma,-,tag."
        )
    return places


def _follows(source: Source, reading: Reading) -> bool:
    """Whether a file can take over the layout of the one before it, which saves judging each."""
    last = reading.layout
    if last is None or last.header or last.tag < 0 or _DECLARED.search(source.opening[:1000]):
        return False
    if len(source.head) > (_SAMPLE if last.is_sure else _ENOUGH_TO_JUDGE):
        return False
    table = [cells_of(row, last.separator) for row in token_rows(source, 8)]
    return (
        bool(table)
        and all(len(cells) == last.width and reading.knows_tag[cells[last.tag]] for cells in table)
        and not names_tokens(table[0])
    )


def _share_of_tags(column: Sequence[str], reading: Reading) -> float:
    return sum(map(reading.knows_tag.__getitem__, column)) / max(1, len(column))


def _infer(columns: list[tuple[str, ...]], width: int, reading: Reading) -> dict[str, int]:
    """Tags are known by the tagsets. A lemma resembles its word, and has fewer spellings."""
    if len(columns) != width:
        return {"word": 0, "tag": 1, "lemma": 2}
    shares = [_share_of_tags(column, reading) for column in columns]
    numbers = [sum(bool(_NUMBER.fullmatch(cell)) for cell in column) for column in columns]
    texts = [place for place in range(width) if numbers[place] <= 0.8 * len(columns[place])]
    texts = texts if len(texts) > 1 else list(range(width))
    # The first of the well-known columns; failing any, the one with the fewest values.
    tag = max([*texts[1:], texts[0]], key=lambda place: min(shares[place], 0.9))
    if shares[tag] <= 0.5:
        if len(texts) == 2 and _likeness(*(columns[place] for place in texts)) > 0.4:
            return {"word": texts[0], "lemma": texts[1]}
        tag = min(texts[1:], key=lambda place: len(set(columns[place])))
    word, *others = (place for place in texts if place != tag)
    lower = {
        place: [cell.lower().strip("|") for cell in columns[place]] for place in (word, *others)
    }
    spellings = {place: len(set(cells)) for place, cells in lower.items()}
    alike = [place for place in others if _likeness(lower[word], lower[place]) > 0.4]
    if not alike and len(lower[word]) < 20:
        alike = [place for place in others if not all(map(str.isupper, columns[place]))]
    if not alike:
        return {"word" if _are_inflected(columns[word], reading) else "lemma": word, "tag": tag}
    lemma = min(alike, key=lambda place: (spellings[place], lower[place] == lower[word]))
    richest = max(alike, key=spellings.__getitem__)
    by_chance = 2 if len(lower[word]) < _ENOUGH_TO_JUDGE else 0
    if spellings[word] <= spellings[lemma] + by_chance and (
        spellings[richest] > spellings[word] + by_chance
        or _lemma_signs(columns[richest], columns[word], reading)
        > _lemma_signs(columns[word], columns[richest], reading)
    ):
        word, lemma = richest, word
    return {"word": word, "tag": tag, "lemma": lemma}


def _lemma_signs(words: Sequence[str], lemmas: Sequence[str], reading: Reading) -> tuple[int, int]:
    """How many of these lemmas a dictionary confirms, and how many have lost a capital."""
    pairs, confirmed = set(zip(words, lemmas, strict=True)), 0
    if changed := [(word, lemma) for word, lemma in pairs if "" != word.lower() != lemma.lower()]:
        from simplemma import lemmatize

        code = reading.language.tagger.get("dictionary", reading.language.code)
        with suppress(ValueError):  # it has no dictionary for the language
            confirmed = sum(lemmatize(a[:60], code).lower() == b.lower() for a, b in changed)
    return confirmed, sum(word[:1].isupper() and lemma.islower() for word, lemma in pairs)


def _likeness(words: Sequence[str], lemmas: Sequence[str]) -> float:
    pairs = zip(words, lemmas, strict=True)
    return sum(a[:2].lower() == b[:2].lower() for a, b in pairs) / len(words)


def _are_inflected(words: Sequence[str], reading: Reading) -> bool:
    """Whether a column holds words as they were written, and not lemmas."""
    irregular = reading.language.tagger.get("irregular", {}).values()
    telling = {form for forms in irregular for form in forms}
    capitalised = any(word != word.lower() for word in words)
    return capitalised or 100 * sum(map(telling.__contains__, words)) > len(words)
