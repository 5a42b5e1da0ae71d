"""From a phrase as people type it ("Kept sth under wraps") to its lemmas.

Every command and page comes through `parse`, with one phrase or with a whole dictionary.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import chain, groupby, islice, product
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.corpus.corpus import Corpus
from lattice_graph.corpus.taggers import Tagger, built_in_tagger, load_tagger, plain_tagger
from lattice_graph.corpus.tokenizer import Tokenizer
from lattice_graph.corpus.wordlist import lemma_counts, segmentations, substrings
from lattice_graph.errors import LatticeGraphError
from lattice_graph.languages.language import Language
from lattice_graph.lattice.lattice import Lattice
from lattice_graph.lookup.notation import MAX_WORDS, Notation
from lattice_graph.phrases import GAP, is_phrase, is_word, spell_lemma
from lattice_graph.statistics.occurrences import count_occurrences

_READINGS = 64
_SEGMENTATIONS = 4
_COUNTED = 6
_FEW = 200
_LARGE_CORPUS, _LONG_LIST = 1_000_000, 10_000
_ENDING = 5
"""The most letters that a regular inflection adds."""


class Readings(NamedTuple):
    """The sequences of lemmas that one typed phrase may stand for, likeliest first.

    Attributes:
        literal: With each word standing for itself.
        gapped: With a placeholder, such as *someone*, standing for the gap.
        usual: The one to take where nothing speaks for another. Empty if it has no words.
    """

    literal: list[str]
    gapped: list[str]
    usual: str


def resolve(lattice: Lattice, text: str) -> str:
    """The likeliest lemmas for a typed phrase: a candidate, or else what the corpus has most.

    Lemmas that are typed exactly as a candidate's always mean that candidate.
    """
    if (exact := _as_lemmas(text)) in lattice:
        return exact
    found = _parse_one(lattice, text)
    if candidate := candidates_meant(lattice, [text], [found])[0]:
        return candidate
    if (corpus := lattice.corpus) is not None and len(found.literal + found.gapped) > 1:
        for phrases in (found.literal, found.gapped):
            plain = (phrase for phrase in phrases[:_COUNTED] if phrase.split().count(GAP) < 2)
            counts = {phrase: count_occurrences(corpus, phrase) for phrase in plain}
            if any(counts.values()):
                return max(counts, key=counts.__getitem__)
    return (found.gapped or found.literal)[0]


def searchable(lattice: Lattice, text: str) -> str:
    """The same, but refusing what no corpus can be searched for."""
    phrase = resolve(lattice, text)
    if phrase.split().count(GAP) > 1:
        raise LatticeGraphError(f"“{phrase}” has more than one gap. A phrase may have one.")
    if barriers := [lemma for lemma in phrase.split() if lemma != GAP and not is_word(lemma)]:
        raise LatticeGraphError(
            f"“{text}” holds “{barriers[0]}”. A phrase cannot hold punctuation or numbers: "
            "use the words on one side of it."
        )
    return phrase


def readings(lattice: Lattice, text: str, guess: bool = True) -> list[str]:
    """All the lemma sequences that a typed phrase may stand for, likeliest first."""
    found = _parse_one(lattice, text, guess)
    meant = candidates_meant(lattice, [text], [found]) if " " in found.usual else []
    return list(dict.fromkeys([*filter(None, meant), *found.literal, *found.gapped]))


def candidates_meant(
    lattice: Lattice, texts: Sequence[str], parsed: Sequence[Readings]
) -> list[str | None]:
    """For each typed phrase its most frequent candidate, if any. A literal reading comes first."""
    usual_wordings = _by_wording(lattice, texts)
    ranked = [
        ([_as_lemmas(text)], found.literal + usual_wordings.get(text.lower(), []), found.gapped)
        for text, found in zip(texts, parsed, strict=True)
    ]
    wanted = list({phrase for ranks in ranked for rank in ranks for phrase in rank})
    if len(wanted) <= _FEW:
        counts = {phrase: lattice[phrase]["count"] for phrase in wanted if phrase in lattice}
    else:
        nodes = lattice.nodes.select(["phrase", "count"])
        nodes = nodes.filter(pc.is_in(nodes["phrase"], pa.array(wanted)))
        counts = dict(zip(*nodes.to_pydict().values(), strict=True))
    held = (next(filter(None, ([p for p in r if p in counts] for r in rs)), []) for rs in ranked)
    return [max(phrases, key=counts.__getitem__, default=None) for phrases in held]


def parse(
    texts: Sequence[str],
    language: Language,
    corpus: Corpus | None,
    *,
    guess: bool = True,
    within: Collection[str] | None = None,
) -> list[Readings]:
    """The readings of each typed phrase, from one scan of the corpus's words.

    With `guess`, the tagger is asked about words that the corpus lacks. With `within`, only
    readings made of those lemmas are wanted, which spares the tagger most of a long list.
    """
    notation = Notation(language)
    worded = [([], []) if notation.is_too_long(t) else notation.wordings(t) for t in texts]
    chunks = {chunk for kinds in worded for wording in chain(*kinds) for chunk in wording.split()}
    words = _TypedWords(language, corpus, chunks, guess, within)
    return [
        Readings(words.readings(literal), words.readings(gapped), words.usual(gapped or literal))
        for literal, gapped in worded
    ]


class _TypedWords:
    """The lemmas of chunks, which are what stands between spaces. A chunk may be several words."""

    def __init__(
        self,
        language: Language,
        corpus: Corpus | None,
        chunks: set[str],
        guess: bool,
        within: Collection[str] | None,
    ) -> None:
        self._language, self._corpus, self._guess, self._within = language, corpus, guess, within
        self._options: dict[str, list[str]] = {}
        # A large corpus holds the irregular forms of its words, so a dictionary need not wait.
        is_large = corpus is not None and corpus.has_forms and len(corpus) > _LARGE_CORPUS
        self._regular_only = is_large and len(chunks) > _LONG_LIST
        forms: Iterable[str]
        if language.spaced:
            tokenizer = Tokenizer(language.tagger)
            cuts = {c: [[p.form for p in chain(*tokenizer.sentences(c))]] for c in chunks}
            forms = chain(chunks, *(cut for [cut] in cuts.values()))
        else:
            forms = chain.from_iterable(map(substrings, chunks))
        self._counts = {} if corpus is None else lemma_counts(corpus, forms)
        self._cuts = cuts if language.spaced else {c: self._segmented(c) for c in chunks}
        for chunk, own in self._cuts.items():  # the corpus may not cut words as we would
            if [chunk] not in own and (spell_lemma(chunk) in self._counts or "␣" in chunk):
                own.insert(0 if "␣" in chunk else len(own), [chunk])
        self._usual = {
            chunk: " ".join((self._known(form) or [spell_lemma(form)])[0] for form in cut)
            for chunk, (cut, *_) in self._cuts.items()
        }

    def usual(self, wordings: list[str]) -> str:
        """The likeliest reading that needs no tagger."""
        found = (" ".join(map(self._usual.__getitem__, wording.split())) for wording in wordings)
        return next(iter(_tidy(found)), "")

    def readings(self, wordings: list[str]) -> list[str]:
        found: list[str] = []
        for chunks in map(str.split, wordings):
            if self._within is None or self._may_occur(chunks):
                found += _join_options(map(self._of_chunk, chunks))
        return _tidy(found)

    def _may_occur(self, chunks: list[str]) -> bool:
        """The tagger is asked last, and not at all if no word so much as resembles a lemma."""
        strange = [chunk for chunk in chunks if not self._has_stem(self._usual[chunk])]
        if len(strange) == len(chunks) > 1 or (strange and self._regular_only):
            return False
        return all(map(self._of_chunk, sorted(chunks, key=lambda chunk: chunk in strange)))

    def _has_stem(self, word: str) -> bool:
        ends = range(min(len(word), max(2, len(word) - _ENDING + 1)), len(word) + 1)
        is_plain = word.replace("-", "").isalpha()
        return not is_plain or any(word[:end] in self._stems for end in ends)

    @cached_property
    def _stems(self) -> set[str]:
        return {lemma[:-1] if len(lemma) > 3 else lemma for lemma in self._within or ()}

    def _of_chunk(self, chunk: str) -> list[str]:
        if chunk not in self._options:
            self._options[chunk] = [
                reading
                for place, cut in enumerate(self._cuts[chunk])
                for reading in _join_options(
                    self._of_form(form, self._guess and not place) for form in cut
                )
            ]
        return self._options[chunk]

    def _of_form(self, form: str, guess: bool) -> list[str]:
        spelled, corpus = spell_lemma(form), self._corpus
        if not is_word(spelled):
            return [spelled]
        lemmas = self._known(form)
        is_settled = (lemmas and corpus is not None and corpus.has_forms) or "_" in form
        if guess and not is_settled and self._tagger:
            preferred, *_ = self._language.tagsets.values()
            guesses = list(map(preferred.spell, self._tagger.lemmas(form)))
            if corpus is not None and self._within is None:
                attested = [one for one in guesses if corpus.lemmas.find([one])[0]]
                guesses = attested if lemmas or attested else guesses
            lemmas += guesses
        if spelled not in self._counts:
            lemmas.append(spelled)
        within = self._within
        return [
            lemma
            for lemma in dict.fromkeys(lemmas)
            if within is None or all(word in within for word in lemma.split(" "))
        ]

    def _known(self, form: str) -> list[str]:
        return [lemma for lemma, _ in self._counts.get(spell_lemma(form), Counter()).most_common()]

    def _segmented(self, text: str) -> list[list[str]]:
        if self._corpus is not None:
            return segmentations(text, self._counts, len(self._corpus.tokens), _SEGMENTATIONS)
        return [[t.form for t in chain(*self._tagger.sentences(text))] if self._tagger else [text]]

    @cached_property
    def _tagger(self) -> Tagger | None:
        """Never a spaCy pipeline, which takes longer to load than a look-up may."""
        language = self._language
        name = None if language.has_classes else built_in_tagger(language)
        name = name or plain_tagger(language)
        return load_tagger(name, language) if name.model else None


def _parse_one(lattice: Lattice, text: str, guess: bool = True) -> Readings:
    language = lattice.origin.language
    if Notation(language).is_too_long(text):
        size = f"{len(text.split())} words" if language.spaced else f"{len(text)} characters"
        raise LatticeGraphError(f"That is {size}. Type a phrase of at most {MAX_WORDS} words.")
    [found] = parse([text], language, lattice.corpus, guess=guess)
    if not found.usual:
        raise LatticeGraphError(
            f"“{text}” holds no words. Type a phrase, such as “keep * in mind”."
        )
    return found


def _by_wording(lattice: Lattice, texts: Sequence[str]) -> dict[str, list[str]]:
    """Without its corpus, the usual wordings are all that is left of a lattice's words."""
    if lattice.corpus is not None:
        return {}
    wordings = pc.utf8_lower(lattice.nodes["display"])
    typed = pc.is_in(wordings, pa.array([text.lower() for text in texts], pa.string()))
    pairs = (column.filter(typed).to_pylist() for column in (wordings, lattice.nodes["phrase"]))
    return {wording: [phrase] for wording, phrase in zip(*pairs, strict=True)}


def _as_lemmas(text: str) -> str:
    return " ".join(map(spell_lemma, text.split()))


def _join_options(options: Iterable[list[str]]) -> list[str]:
    return list(map(" ".join, islice(product(*options), _READINGS)))


def _tidy(found: Iterable[str]) -> list[str]:
    """Distinct readings with no punctuation or gap at either end. True phrases come first."""
    tidy = []
    for reading in found:
        if reading.replace(" ", "").isalpha():
            tidy.append(reading)
        elif is_word(reading):
            tokens = reading.split()
            kept = [place for place, token in enumerate(tokens) if any(map(str.isalnum, token))]
            runs = groupby(tokens[kept[0] : kept[-1] + 1])
            tidy.append(" ".join(t for key, run in runs for t in ([GAP] if key == GAP else run)))
    return sorted(dict.fromkeys(tidy), key=lambda one: not is_phrase(one)) if tidy[1:] else tidy
