"""What a parser made of each sentence."""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.corpus.discovery import find_sources
from lattice_graph.corpus.source import Source
from lattice_graph.corpus.tables import Table, read_tables, refuse_documents
from lattice_graph.errors import InputError
from lattice_graph.mining.sentences import Sentences
from lattice_graph.progress import stage
from lattice_graph.runtime.kernels import Array

OUTCOMES = {"P": "parsed", "L": "lexical gap", "N": "no parse", "E": "resource limit"}
SCHEMA = pa.schema(
    [("sentence", pa.large_string()), ("outcome", pa.string()), ("unknown", pa.string())]
)

_CODES = {spelling: code for code, name in OUTCOMES.items() for spelling in (code.lower(), name)}
_SWALLOWED = re.compile(r"[\t,;|][PLNE](\t.*)?\n")


@dataclass(frozen=True, eq=False)
class Outcomes:
    """A row for each sentence. `unknown` has the words that the parser said it did not know."""

    table: pa.Table
    files: tuple[Path, ...] = ()

    @classmethod
    def of(cls, rows: Iterable[Sequence[str]]) -> "Outcomes":
        """From pairs of a sentence and its outcome, or triples with the unknown words too."""
        rows = list(rows)
        columns = [[row[at] if at < len(row) else "" for row in rows] for at in range(len(SCHEMA))]
        return cls(pa.table(columns, schema=SCHEMA))

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def sentences(self) -> pa.Array:
        return self.table["sentence"].combine_chunks()

    @property
    def unknown(self) -> pa.Array:
        return self.table["unknown"].combine_chunks()

    def to_pandas(self) -> Any:
        return self.table.to_pandas()

    def having(self, outcome: str) -> Array:
        return pc.equal(self.table["outcome"], outcome).to_numpy()

    @cached_property
    def words(self) -> Sentences:
        with stage("Splitting words"):
            return Sentences.of(self.sentences)

    @cached_property
    def parsed(self) -> Sentences:
        return self.words.only(self.having("P"))

    @cached_property
    def failing(self) -> Sentences:
        """The no-parse sentences."""
        return self.words.only(self.having("N"))

    def summary(self) -> str:
        """As in "4 sentences: 3 parsed (75.0%), 0 lexical gap (0.0%), ..."."""
        counts = {name: int(self.having(code).sum()) for code, name in OUTCOMES.items()}
        parts = (f"{n:,} {name} ({n / max(len(self), 1):.1%})" for name, n in counts.items())
        return f"{len(self):,} sentences: {', '.join(parts)}."


def read_outcomes(*paths: str | os.PathLike[str], encoding: str = "utf-8") -> Outcomes:
    """The outcomes of any parser, pooled.

    Args:
        paths: Tables with the columns `sentence` and `outcome`, or folders of DELPH-IN profiles.
        encoding: That of the tables.

    >>> _ = Path("parsed.csv").write_text("sentence,outcome\\nIt works.,P")
    >>> len(lg.mining.read_outcomes("parsed.csv"))
    1
    """
    tables = []
    with stage("Reading outcomes"):
        for path in dict.fromkeys(map(Path, paths)):
            if path.is_dir():
                from lattice_graph.mining.profiles import profiles_in, read_profile

                tables += [Outcomes.of(read_profile(found)).table for found in profiles_in(path)]
            else:
                for source in find_sources([path], encoding):
                    tables += map(_read_table, _headed_tables(source))
    return Outcomes(pa.concat_tables(tables), tuple(map(Path, paths)))


def _read_table(table: Table) -> pa.Table:
    names = [cell.lower() for cell in table.header]
    sentence, outcome = names.index("sentence"), names.index("outcome")
    unknown = names.index("unknown") if "unknown" in names else len(names)
    padding, width = [""] * (len(names) + 1), len(names)
    sentences, outcomes, unknowns = [], [], []
    for line, cells in table.rows:
        cells += padding
        text, code = cells[sentence], _CODES.get(cells[outcome].lower())
        if not (text and code) or cells[width] or ("\n" in text and _SWALLOWED.search(text)):
            raise InputError(table.name, _fault(text, cells[outcome], cells[width]), line)
        sentences.append(text)
        outcomes.append(code)
        unknowns.append(cells[unknown])
    if not sentences:
        raise InputError(table.name, "there are no sentences under the header.")
    # An apostrophe before a sign is a spreadsheet's mark for text, which our own tables have too.
    texts = pc.replace_substring_regex(pa.array(sentences, pa.large_string()), "^'([=+@-])", r"\1")
    return pa.table([texts, outcomes, unknowns], schema=SCHEMA)


def _is_header(cells: list[str]) -> bool:
    names = [cell.lower() for cell in cells]
    return names.count("sentence") == names.count("outcome") == 1


def _headed_tables(source: Source) -> list[Table]:
    if tables := [table for table in read_tables(source, _is_header) if table.header]:
        return tables
    found = f"begins {source.head[0][:60]!r}" if source.head else "is empty"
    raise InputError(
        source.name,
        f"expected a header with the columns `sentence` and `outcome`, but the file {found}.",
    )


def _fault(sentence: str, outcome: str, extra: str) -> str:
    if extra:
        how = "this row has more cells than the header. Quote a sentence that holds the separator"
    elif _SWALLOWED.search(sentence):
        how = 'a quote runs on into the next rows. Put the sentence in quotes, and write " as ""'
    elif sentence and outcome:
        codes = ", ".join(f"{code} ({name})" for code, name in OUTCOMES.items())
        return f"{outcome[:40]!r} is not an outcome. Use one of: {codes}."
    else:
        lack = "a sentence but no outcome" if sentence else "no sentence"
        how = f"this row has {lack}. Give each sentence one outcome, on the same row"
    return f"the outcomes do not line up with the sentences: {how}."


def read_sentences(path: str | os.PathLike[str], encoding: str = "utf-8") -> list[str]:
    """The lines of a text file, or of those in a folder, less the blank ones.

    Args:
        path: The file or folder.
        encoding: That of files with no byte-order mark.

    >>> _ = Path("sentences.txt").write_text("It works.\\n\\nSo it does.")
    >>> read_sentences("sentences.txt")
    ['It works.', 'So it does.']
    """
    for source in (sources := find_sources([path], encoding)):
        refuse_documents(source, "a plain text file with a sentence on each line")
    sentences = [
        unicodedata.normalize("NFC", " ".join(line.split()))
        for source in sources
        for line in source.lines()
        if line.strip()
    ]
    if not sentences:
        raise InputError(path, "there are no sentences here. Give one on each line.")
    return sentences
