"""Test items, read from ratings, lists or marked text and matched to a lattice's candidates."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum
from itertools import chain, islice, pairwise, product
from pathlib import PurePath
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from lattice_graph.corpus.discovery import find_sources
from lattice_graph.corpus.reading import read_corpus
from lattice_graph.corpus.source import Source
from lattice_graph.corpus.tables import WORKBOOKS
from lattice_graph.corpus.wordlist import lemma_counts
from lattice_graph.errors import InputError, LatticeGraphError
from lattice_graph.lattice.folder.store import Folder, as_lattice
from lattice_graph.lattice.lattice import Lattice
from lattice_graph.lexicon.judgements import is_kept
from lattice_graph.lookup.matches import SplitPhrases, map_matches
from lattice_graph.lookup.parser import candidates_meant, parse
from lattice_graph.lookup.phrase_lists import EXCLUDED, FORMULAIC, read_list
from lattice_graph.phrases import GAP, spell_lemma
from lattice_graph.runtime.arrays import flat, look_up, with_columns
from lattice_graph.runtime.kernels import Array

if TYPE_CHECKING:
    from pandas import DataFrame

SHAPES = ("all", "contiguous", "gapped")
NO_ID = -1
File = str | os.PathLike[str] | Source

_READINGS = 32
# The paper's English items were lemmatised by a tool that took *his* for a plural.
_PUBLISHED = {"hi": ["his"], "datum": ["data"], "medium": ["media"]}
_UNIDIC_GLOSS = re.compile(r"(?<=[\u3040-\u9fff])-.+")
_TOKEN_ROW = re.compile(r"\d+(?:[-.]\d+)?\t(?:[^\t]*\t){8}")
_SENTENCE = re.compile(r"# (text|sent_id) =")
_CUPT_COLUMNS, _STREUSLE_COLUMNS = 11, 19
_STRONG, _WEAK = 10, 15

Expression = dict[int, tuple[str, str]]
"""The form and lemma of each of its words, by their number in the file."""


class ReferenceKind(Enum):
    """What a reference is. The value says what precision against it means."""

    RATED = (
        "Items were rated one by one. Precision is the share of rated items in the lexicon that "
        "are formulaic."
    )
    LIST = (
        "A list names only right answers, so it shows recall but not precision. A larger lexicon "
        "finds more: compare only those with about as many entries."
    )
    TEXT = (
        "Phrases are counted once each, not once per occurrence. Precision is the share of the "
        "lexicon's entries found in the text that are marked there at least once. It is a lower "
        "bound, as a formulaic sequence need not be the kind of expression that the text marks."
    )


@dataclass(frozen=True, eq=False)
class Items:
    """What a lexicon is measured on. It holds for every lattice with the same candidates.

    Attributes:
        rows: Each item's `id` in the lattice, or `NO_ID`.
        phrases: Each item's lemmas, unless the items were made by hand.
        left_out: How many of the file's entries are not items: excluded ones and single words.
    """

    name: str
    kind: ReferenceKind
    rows: Array
    formulaic: Array
    gapped: Array
    left_out: int = 0
    phrases: pa.Array | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def to_pandas(self) -> "DataFrame":
        """A row for each item. Its `id` is -1 if it is no candidate."""
        columns = {"id": self.rows, "formulaic": self.formulaic, "gapped": self.gapped}
        named = {} if self.phrases is None else {"phrase": self.phrases}
        return pa.table(named | columns).to_pandas()

    def chosen(self, selected: Array) -> Array:
        """Whether each item is in a lexicon. One that is no candidate is in none."""
        return np.asarray(selected, np.bool_)[self.rows] & (self.rows != NO_ID)

    def subset(self, shape: str = "all", *, candidates: bool = False) -> "Items":
        """The items of one of `SHAPES`, and with `candidates` only those that could be chosen."""
        if shape not in SHAPES:
            raise LatticeGraphError(f"There are no {shape!r} items. Use {', '.join(SHAPES)}.")
        keep = (self.gapped == (shape == "gapped")) | (shape == "all")
        if candidates:
            keep &= self.rows != NO_ID
        phrases = None if self.phrases is None else self.phrases.filter(keep)
        parts = self.rows[keep], self.formulaic[keep], self.gapped[keep]
        return Items(self.name, self.kind, *parts, self.left_out, phrases)


def read_items(lattice: Lattice | Folder, *files: File, encoding: str = "utf-8") -> Items:
    """The items to measure a lexicon on, each matched to one of this lattice's candidates.

    Args:
        lattice: A lattice or its folder.
        *files: Rated items, lists of phrases, or CUPT or STREUSLE text. Several of one kind are
            pooled, and an item that they rate both ways is left out.
        encoding: That of the files.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("rated.csv").write_text("phrase,label\\nmade sure,yes\\nof the,no")
        >>> lg.read_items(lg.example(), "rated.csv").to_pandas()["phrase"].tolist()
        ['make sure', 'of the']
    """
    lattice, sources = as_lattice(lattice), sources_of(files, encoding)
    (kind, *kinds), entries = zip(*(_read(lattice, source) for source in sources), strict=True)
    if set(kinds) - {kind}:
        raise LatticeGraphError("Only files of one kind can be pooled: rated items, lists or text.")
    labels: dict[str, str] = {}
    for phrase, label in chain(*entries):
        if " " not in phrase or labels.setdefault(phrase, label) != label:
            labels[phrase] = EXCLUDED
    kept = [phrase for phrase, label in labels.items() if label != EXCLUDED]
    name = " + ".join(PurePath(source.name).name for source in sources)
    if not kept:
        raise InputError(name, "there is no phrase of two or more words to measure against.")

    rows = rows_of(lattice, kept)
    unlisted = np.full(len(lattice.nodes), kind is ReferenceKind.LIST)
    if kind is ReferenceKind.TEXT:
        unlisted = _found_in(lattice, sources)
    unlisted[rows[rows != NO_ID]] = False
    wrong = np.flatnonzero(unlisted)
    return Items(
        name,
        kind,
        rows=np.append(rows, wrong),
        formulaic=np.pad([labels[phrase] == FORMULAIC for phrase in kept], (0, len(wrong))),
        gapped=np.append(
            [GAP in phrase.split() for phrase in kept], lattice.nodes["gapped"].to_numpy()[wrong]
        ),
        left_out=len(labels) - len(kept),
        phrases=pa.concat_arrays([pa.array(kept), flat(lattice.nodes["phrase"].take(wrong))]),
    )


def sources_of(files: Iterable[File], encoding: str = "utf-8") -> list[Source]:
    sources = [
        source
        for file in files
        for source in ([file] if isinstance(file, Source) else find_sources([file], encoding))
    ]
    if not sources:
        raise LatticeGraphError("There is no file to measure the lexicon against.")
    return sources


def rows_of(lattice: Lattice, phrases: list[str]) -> Array:
    """The `id` of each phrase, or `NO_ID`."""
    found = look_up(lattice.nodes.select(["id", "phrase"]), "phrase", pa.array(phrases, "string"))
    return found["id"].fill_null(NO_ID).to_numpy().astype(np.int64)


def _read(lattice: Lattice, source: Source) -> tuple[ReferenceKind, Iterable[tuple[str, str]]]:
    """What kind of file it is, and each entry in this lattice's lemmas with its label."""
    top = [] if source.suffix in (*WORKBOOKS, ".parquet") else source.head
    first = next((line for line in top if not line.startswith("#")), "")
    if _TOKEN_ROW.match(first) or any(map(_SENTENCE.match, top)):
        return ReferenceKind.TEXT, (
            (one, FORMULAIC) for one in _spell_expressions(lattice, _expressions(source))
        )
    labels, is_rated, in_lemmas, exported = read_list(source)
    if exported is not None:
        kept = exported["phrase"].filter(is_kept(exported)).to_pylist()
        labels, in_lemmas = dict.fromkeys(kept, FORMULAIC), True
    lemmas = set(SplitPhrases.of(lattice.nodes["phrase"]).vocabulary.to_pylist())
    phrases = _from_other_lemmas(lattice, list(labels), lemmas) if in_lemmas else {}
    typed = [text for text in labels if text not in phrases]
    parsed = parse(typed, lattice.origin.language, lattice.corpus, within=lemmas)
    meant = candidates_meant(lattice, typed, parsed)
    for text, found, candidate in zip(typed, parsed, meant, strict=True):
        phrases[text] = candidate or found.usual or text
    return ReferenceKind.RATED if is_rated else ReferenceKind.LIST, (
        (phrases[t], labels[t]) for t in labels
    )


def _from_other_lemmas(lattice: Lattice, texts: list[str], lemmas: set[str]) -> dict[str, str]:
    """Those of the paper's kind of item that are spelled in lemmas, ours or another tool's."""
    if lattice.corpus is not None:
        lemmas = set(lattice.corpus.lemmas.names.to_pylist())
    keeps_accents, by_fold = not all(map(str.isascii, texts)), defaultdict(list)
    for lemma in sorted(lemma for lemma in lemmas if not lemma.isascii()):
        by_fold[_fold(lemma)].append(lemma)

    def spellings(word: str) -> Iterable[str]:
        found = [word, *_PUBLISHED.get(word, ())]
        if not (word in lemmas and keeps_accents):
            found += [_fold(word), *by_fold.get(_fold(word), ())]
        return dict.fromkeys(one for one in found if one in lemmas or one == GAP)

    phrases = {}
    for text in texts:
        choices = product(*(spellings(spell_lemma(word)) for word in text.split()))
        if options := list(map(" ".join, islice(choices, _READINGS))):
            held = (one for one in options if not options[1:] or one in lattice)
            phrases[text] = next(held, options[0])
    return phrases


def _fold(lemma: str) -> str:
    """A lemma without accents, full-width letters or the gloss that UniDic puts after a hyphen.

    >>> _fold("međutim"), _fold("čaša"), _fold("ゲーム-game"), _fold("ｆ")
    ('medutim', 'casa', 'ゲーム', 'f')
    """
    plain = unicodedata.normalize("NFKD", _UNIDIC_GLOSS.sub("", lemma).replace("đ", "d"))
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", plain))


def _spell_expressions(lattice: Lattice, expressions: list[Expression]) -> list[str]:
    """Each as it stands in its sentence, with a gap wherever other words come between."""
    lemmas = iter(_respell(lattice, [word for one in expressions for word in one.values()]))
    return [
        next(lemmas)
        + "".join(f" {GAP}" * (b > a + 1) + f" {next(lemmas)}" for a, b in pairwise(positions))
        for positions in expressions
    ]


def _respell(lattice: Lattice, words: list[tuple[str, str]]) -> list[str]:
    """The lemma that this corpus would give each form and lemma of another text."""
    corpus, found = lattice.corpus, []
    counts = {} if corpus is None else lemma_counts(corpus, (form for form, _ in words))
    for form, given in words:
        lemma, own = spell_lemma(given), counts.get(spell_lemma(form))
        usual = own.most_common(1)[0][0] if own and lemma not in own else lemma
        found.append(lemma if " " in usual else usual)
    return found


def _found_in(lattice: Lattice, sources: list[Source]) -> Array:
    """Whether each candidate occurs in these texts."""
    corpus = read_corpus(sources, language=lattice.origin.language, format="conllu")
    forms, lemmas = (corpus.column(name).to_pylist() for name in ("form", "lemma"))
    respelled = pa.array(_respell(lattice, list(zip(forms, lemmas, strict=True))))
    corpus = replace(corpus, types=with_columns(corpus.types, lemma=respelled))
    found = np.zeros(len(lattice.nodes), np.bool_)
    for rows in map_matches(lambda one: one.rows[one.counts > 0], corpus, lattice.nodes["phrase"]):
        found[rows] = True
    return found


def _expressions(source: Source) -> list[Expression]:
    """CUPT's expressions, or STREUSLE's strong and weak ones."""
    found: dict[tuple[int, int, str], Expression] = defaultdict(dict)
    lines = enumerate(source.lines(), 1)
    rows = [(n, line) for n, line in lines if line.strip() and line[0] != "#"] or [(1, "")]
    width = rows[0][1].rstrip().count("\t") + 1
    if width not in (_CUPT_COLUMNS, _STREUSLE_COLUMNS):
        raise InputError(
            source.name,
            f"found {width} columns. Text with its expressions marked has {_CUPT_COLUMNS} (CUPT) "
            f"or {_STREUSLE_COLUMNS} (STREUSLE), tab-separated.",
            rows[0][0],
        )
    sentence = position = 0
    for number, line in rows:
        cells = line.rstrip().split("\t")
        if len(cells) != width:
            raise InputError(
                source.name, f"expected {width} tab-separated columns, found {len(cells)}.", number
            )
        if not cells[0].isdigit():
            continue
        sentence, position = sentence + (cells[0] == "1"), position + 1
        token = cells[1], cells[1] if cells[2] == "_" else cells[2]
        for column in (_STRONG,) if width == _CUPT_COLUMNS else (_STRONG, _WEAK):
            for mark in cells[column].split(";"):
                if mark not in ("*", "_", ""):
                    found[sentence, column, mark.partition(":")[0]][position] = token
    if not found:
        raise InputError(source.name, "no expression is marked in this text.")
    return list(found.values())
