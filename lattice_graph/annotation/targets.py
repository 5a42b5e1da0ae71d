"""The phrases to mark in a text: from a lattice, an export, or a list as people write one."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.annotation.reference import plain_forms
from lattice_graph.corpus.corpus import Corpus, lemmas_by_frequency, per_corpus
from lattice_graph.corpus.discovery import find_sources
from lattice_graph.corpus.editing import folded, with_column
from lattice_graph.corpus.source import Source
from lattice_graph.errors import InputError, LatticeGraphError
from lattice_graph.languages.language import Language, load_language
from lattice_graph.languages.tagset import INDUCED
from lattice_graph.lattice.folder.store import as_lattice
from lattice_graph.lattice.lattice import Lattice
from lattice_graph.lexicon.judgements import is_kept, judgement_column, reviewed_nodes
from lattice_graph.lookup.matches import SplitPhrases, map_matches
from lattice_graph.lookup.parser import parse
from lattice_graph.lookup.phrase_lists import FORMULAIC, read_list
from lattice_graph.phrases import is_phrase
from lattice_graph.progress import notice
from lattice_graph.runtime.arrays import flat, is_new, numbered
from lattice_graph.runtime.kernels import Array

_RULE = (
    "A phrase has two or more words with spaces between them, at most one gap, and no "
    "punctuation or numerals."
)


class SoughtPhrases(NamedTuple):
    """Distinct phrases as `lemmas`, what their lexicon calls each, and the lemmas' words."""

    lemmas: pa.Array
    names: pa.Array
    words: SplitPhrases

    @classmethod
    def of(cls, lemmas: pa.Array, names: pa.Array) -> "SoughtPhrases":
        distinct = is_new(numbered(lemmas))
        lemmas = lemmas.filter(distinct)
        return cls(lemmas, names.filter(distinct), SplitPhrases.of(lemmas))


@dataclass(frozen=True, eq=False)
class Targets:
    """The phrases to mark, each with its name.

    Attributes:
        known: Those whose lemmas are settled, as a lattice's candidates' are.
        typed: Those that a person wrote. Their lemmas depend on the text that is marked.
        wordings: The usual wording of each that is known, if there is no corpus to go by.
    """

    known: SoughtPhrases
    typed: Mapping[str, str] = field(default_factory=dict)
    lattice: Lattice | None = None
    wordings: pa.Array | None = None

    @property
    def language(self) -> Language | str:
        return self.lattice.origin.language if self.lattice is not None else "en"

    def sought_in(self, corpus: Corpus) -> SoughtPhrases:
        """With every sequence of this text's lemmas that a typed phrase may stand for."""
        if not self.typed:
            return self.known
        names, unusable, lemmas = dict[str, str](), [], set(corpus.lemmas.names.to_pylist())
        parsed = parse(list(self.typed), corpus.language, corpus, within=lemmas)
        for (text, name), found in zip(self.typed.items(), parsed, strict=True):
            if not any(map(is_phrase, [found.usual, *(found.gapped or found.literal)])):
                unusable.append(text)
            for reading in filter(is_phrase, found.literal + found.gapped):
                if reading not in names or reading == text:
                    names[reading] = name
        if len(unusable) == len(self.typed) + len(self.known.lemmas):
            raise LatticeGraphError(
                f"No phrase in the list can be marked, “{unusable[0][:60]}” for one. {_RULE}"
            )
        if unusable:
            notice(f"Skipped {len(unusable):,} in the list, such as “{unusable[0][:60]}”. {_RULE}")
        parts = (self.known.lemmas, names), (self.known.names, names.values())
        return SoughtPhrases.of(*(pa.concat_arrays([a, pa.array(b, a.type)]) for a, b in parts))

    def as_written(self, corpus: Corpus) -> tuple[Array, Array]:
        """Where `wordings` stand, whatever their lemmas there: rows of `known`, and spans."""
        parts = [(np.empty(0, np.int64),) * 2]
        if self.wordings is not None and corpus.has_forms:
            words, lemmas = SplitPhrases.of(folded(self.wordings)), self.known.words
            aligned = (np.diff(words.starts) == np.diff(lemmas.starts)) & (
                words.gaps == lemmas.gaps
            )
            rows = np.flatnonzero(aligned & is_new(numbered(folded(self.wordings))))
            types = with_column(corpus.types, "lemma", folded(corpus.column("form")))
            forms, wordings = replace(corpus, types=types), folded(self.wordings.take(rows))
            parts += map_matches(lambda m: (rows[m.rows[m.owners]], m.spans), forms, wordings)
        owners, spans = map(np.concatenate, zip(*parts, strict=True))
        return owners, spans

    def in_own_lemmas(self, corpus: Corpus) -> Corpus:
        """A text with the lemmas that the lattice's corpus gives its words.

        Taggers disagree on such words as *an*, *would* and *gonna*, which are in many phrases.
        """
        lattice = self.lattice
        if lattice is None or (own := lattice.corpus) is None or own is corpus:
            return corpus
        if _tagged_by(own) != _tagged_by(corpus) and own.has_forms:
            forms, classes, lemmas = _usual_lemmas(own)
            keys, wanted = forms, plain_forms(corpus)
            if INDUCED not in (own.tagset.name, corpus.tagset.name):  # or classes are guesses
                keys = pc.binary_join_element_wise(keys, classes, " ")
                wanted = pc.binary_join_element_wise(wanted, corpus.column("word_class"), " ")
            usual = lemmas.take(pc.index_in(wanted, keys))
            usual = pc.coalesce(usual, corpus.column("lemma"))
            corpus = replace(corpus, types=with_column(corpus.types, "lemma", usual))
        return lattice.model.prepare_text(corpus, own, lattice.settings)


LexiconSource: TypeAlias = Targets | Lattice | str | os.PathLike[str] | Source | Iterable[str]


def targets_of(source: LexiconSource) -> Targets:
    """From a lattice or its folder, a file, or phrases.

    Rejected phrases are left out and accepted ones are added. A phrase that the user has renamed
    or merged goes by that name.
    """
    if isinstance(source, Targets):
        return source
    if isinstance(source, str | os.PathLike) and not Path(source).is_dir():
        if len(files := find_sources([source])) != 1:
            raise InputError(source, f"it holds {len(files)} files. Name one list of phrases.")
        source = files[0]
    if isinstance(source, Lattice | str | os.PathLike):
        lattice = as_lattice(source)
        return _judged(reviewed_nodes(lattice), lattice)
    if not isinstance(source, Source):
        return _listed(source, "The list")
    listed = read_list(source)
    if (table := listed.exported) is None:
        right = [phrase for phrase, label in listed.labels.items() if label == FORMULAIC]
        if listed.is_rated:
            notice(
                f"{source.name} holds ratings, so only its {len(right):,} formulaic items count."
            )
        return _listed(right, source.name)
    targets = _judged(table)
    if not len(targets.known.lemmas):
        raise InputError(source.name, "there is no selected phrase in it.")
    return targets


def _judged(table: pa.Table, lattice: Lattice | None = None) -> Targets:
    phrases, kept, given = flat(table["phrase"]), is_kept(table), judgement_column(table, "name")
    own, target = pc.coalesce(given, phrases), judgement_column(table, "merged_into")
    names = pc.coalesce(own.take(pc.index_in(target, phrases)), target, own)
    # An added phrase that is no candidate may have words that the corpus could not lemmatise.
    is_added = pc.and_(
        pc.is_null(judgement_column(table, "status")),
        pc.is_valid(judgement_column(table, "judgement")),
    )
    added = (column.filter(pc.and_(kept, is_added)).to_pylist() for column in (phrases, own, names))
    typed = {
        text: name
        for phrase, wording, name in zip(*added, strict=True)
        for text in (phrase, wording)
        if text == phrase or _is_wording_of(phrase, text, lattice)
    }
    known, wordings = SoughtPhrases.of(phrases.filter(kept), names.filter(kept)), None
    if lattice is None or lattice.corpus is None:
        shown = pc.coalesce(pc.if_else(is_added, None, judgement_column(table, "display")), phrases)
        wordings = shown.take(pc.index_in(known.lemmas, phrases))
    return Targets(known, typed, lattice, wordings)


def _is_wording_of(phrase: str, name: str, lattice: Lattice | None) -> bool:
    """Whether a phrase's name is how it was typed, and not some other title for it."""
    if lattice is None:
        [found] = parse([name], load_language("en"), None)
    else:
        [found] = parse([name], lattice.origin.language, lattice.corpus)
    return phrase in found.literal + found.gapped


def _tagged_by(corpus: Corpus) -> tuple[str, str | None]:
    return corpus.tagset.family, corpus.language.tagger.get("own")


@per_corpus
def _usual_lemmas(corpus: Corpus) -> list[pa.Array]:
    """Each form and class with each of its lemmas, the most frequent first."""
    keys = ["key", "word_class"]
    totals = lemmas_by_frequency(corpus.types.append_column("key", plain_forms(corpus)), keys)
    return [flat(totals[name]) for name in (*keys, "lemma")]


def _listed(phrases: Iterable[str], name: str) -> Targets:
    listed = sorted({" ".join(phrase.split()) for phrase in phrases} - {""})
    if not listed:
        raise InputError(name, "there are no phrases in it. Put one on each line.")
    nothing = pa.array([], pa.string())
    return Targets(SoughtPhrases.of(nothing, nothing), dict(zip(listed, listed, strict=True)))
