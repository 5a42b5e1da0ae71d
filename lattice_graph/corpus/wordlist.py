"""What a corpus itself knows of typed words: their lemmas, and where unspaced text divides."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import takewhile
from weakref import ReferenceType, ref

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.corpus.corpus import BARRIER, SENTENCE_END, Corpus, per_corpus
from lattice_graph.phrases import spell_lemma
from lattice_graph.runtime.arrays import is_among
from lattice_graph.runtime.kernels import Array

_PLACES = 1 << 16
"""How many of a lemma's occurrences are searched for a contraction."""
_LONGEST_CONTRACTION = 5


def lemma_counts(corpus: Corpus, forms: Iterable[str]) -> Mapping[str, Counter[str]]:
    """How often each form has each lemma, from one scan of the types. A lemma counts as a form.

    A contraction that the corpus splits has several lemmas to a reading: *au* gives `à le`.
    """
    return _lemma_counts(ref(corpus), frozenset(map(spell_lemma, forms)))


@lru_cache(16)  # one question reads the same typed words several times
def _lemma_counts(weak: ReferenceType[Corpus], forms: frozenset[str]) -> dict[str, Counter[str]]:
    corpus, counts = weak(), defaultdict[str, Counter[str]](Counter)
    assert corpus is not None
    plain = list({*forms, *(form.replace("'", "’").replace("␣", " ") for form in forms)})
    symbols = corpus.lemmas.find(plain)
    is_lemma = np.isin(corpus.lemmas.symbols, symbols[symbols != BARRIER], kind="sort")
    found = _has_form(corpus, plain) | is_lemma
    if corpus.unwritten.any():
        written = [
            space + w for space in (" ", "") for word in plain for w in (word, word.capitalize())
        ]
        found |= is_among(corpus.column("written"), written)
    rows = np.flatnonzero(found)
    types = corpus.types.select(["form", "written", "lemma", "count"]).take(rows).to_pylist()
    for row, one in zip(rows.tolist(), types, strict=True):
        form, shown = spell_lemma(one["form"]), spell_lemma(one["written"])
        for word in {form, one["lemma"]} & forms:
            counts[word][one["lemma"]] += one["count"]
        if shown != form and shown in forms and (lemmas := _contraction_lemmas(corpus, row)):
            counts[shown][lemmas] += one["count"]
    return dict(counts)


def _has_form(corpus: Corpus, forms: list[str]) -> Array:
    """Whether each type is one of these in lower case. Ranks compare far faster than text."""
    known, wanted = _forms_in_order(corpus), pa.array(forms, pa.string())
    places = np.minimum(pc.search_sorted(known, wanted).to_numpy(), len(known) - 1)
    ranks = places[np.asarray(pc.equal(known.take(places), wanted))] + 1
    return np.isin(corpus.form_ranks, ranks, kind="sort")


@per_corpus
def _forms_in_order(corpus: Corpus) -> pa.Array:
    types = np.empty(int(corpus.form_ranks.max()), np.int64)
    types[corpus.form_ranks - 1] = np.arange(len(corpus.types))
    return corpus.folded_forms.take(types)


def substrings(text: str) -> Iterator[str]:
    """All that may be a word in unspaced text."""
    return (text[start:end] for end in range(len(text) + 1) for start in range(end))


def segmentations(
    text: str, counts: Mapping[str, Counter[str]], total: int, most: int
) -> list[list[str]]:
    """The likeliest ways to cut unspaced text, given the `lemma_counts` of its `substrings`."""
    text = spell_lemma(text)
    best: list[list[tuple[float, list[str]]]] = [[(0.0, [])]]
    for end in range(1, len(text) + 1):
        paths = []
        for start in range(end):
            # An unseen word costs more than any run of seen ones, and more for each character.
            count = counts.get(word := text[start:end], Counter()).total()
            cost = math.log(total / count) if count else math.log(total) * (1 + len(word))
            paths += [(before + cost, [*words, word]) for before, words in best[start]]
        best.append(sorted(paths)[:most])
    return [words for _, words in best[-1]]


def _contraction_lemmas(corpus: Corpus, row: int) -> str | None:
    """The lemmas of the words that are written together with the one of this type."""
    places = corpus.index.of(corpus.lemmas.symbols[row])[:_PLACES]
    places = places[corpus.tokens.take(places, mode="clip") == row]
    if not len(places):
        return None
    after = corpus.tokens[int(places[0]) + 1 :][: _LONGEST_CONTRACTION - 1].tolist()
    written = corpus.types["written"]
    rest = takewhile(lambda token: token != SENTENCE_END and not written[token].as_py(), after)
    return " ".join(corpus.types["lemma"][token].as_py() for token in (row, *rest))
