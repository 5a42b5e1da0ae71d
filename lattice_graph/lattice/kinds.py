"""The kind of each phrase, such as phrasal verb or compound, under any tagset."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.errors import LatticeGraphError
from lattice_graph.languages.language import Language
from lattice_graph.languages.patterns import Patterns, Trial, patterns_of, present_facts
from lattice_graph.languages.tagset import Tagset
from lattice_graph.phrases import GAP, KINDS
from lattice_graph.runtime.arrays import flat, is_among
from lattice_graph.runtime.kernels import Array, offsets

UNKNOWN = "?"
"""The class of a word whose tag does not tell one, as an induced tag does not."""
_AT_ONCE = 5
"""So many patterns are tried as one, as most phrases fit none of them."""


class Words(NamedTuple):
    """Phrases word by word, with the gap as a word of the class `GAP`.

    Phrase `i` is `symbols[starts[i]:starts[i + 1]]`, which index `lemmas`, `tags` and `classes`.
    """

    starts: Array
    symbols: Array
    lemmas: pa.Array
    tags: pa.Array
    classes: pa.Array
    patterns: Patterns

    @classmethod
    def of(cls, nodes: pa.Table, language: Language, tagset: str) -> "Words":
        phrases = pc.split_pattern(flat(nodes["phrase"]), " ")
        lemmas = pc.dictionary_encode(phrases.flatten())
        tags = pc.dictionary_encode(_aligned(nodes["tags"], phrases).fill_null(""))
        size = max(1, len(tags.dictionary))
        pairs = lemmas.indices.to_numpy().astype(np.int64) * size + tags.indices.to_numpy()
        starts, patterns = offsets(pc.list_value_length(phrases).to_numpy()), patterns_of(language)
        if "display" in nodes.column_names:
            # A noun that was tagged as a verb is another word, and gets a negative number.
            nouns = starts[:-1][is_among(flat(nodes["display"]), patterns.data.get("nominal", ()))]
            pairs[nouns] = ~pairs[nouns]
        words = pc.dictionary_encode(pa.array(pairs))
        codes = words.dictionary.to_numpy()
        lemma_of, tag_of = np.divmod(np.maximum(codes, ~codes), size)
        spelled, given = lemmas.dictionary.take(lemma_of), tags.dictionary.take(tag_of)
        classed = Tagset.from_data(tagset, present_facts(language))
        by_tag = [classed.shape_class(tag, "") for tag in tags.dictionary.to_pylist()]
        classes = np.array(by_tag, object)[tag_of]
        for row in np.flatnonzero(is_among(spelled, [GAP, *classed.named_lemmas])):
            word = spelled[row].as_py()
            classes[row] = "GAP" if word == GAP else classed.shape_class(given[row].as_py(), word)
        if {"X", "GAP"}.issuperset(classes):
            classes[classes == "X"] = UNKNOWN
        classes[codes < 0] = "NOUN"
        symbols = words.indices.to_numpy()
        return cls(starts, symbols, spelled, given, pa.array(classes, pa.string()), patterns)

    def written(self, symbols: Array, forms: pa.Array | str) -> pa.Array:
        """Words as patterns read them."""
        fields = pc.binary_join_element_wise(self.lemmas, self.classes, self.tags, "\t")
        return pc.binary_join_element_wise(fields.take(symbols), forms, "\t")

    def fit(self, pattern: str) -> Array:
        """Whether each word by itself fits a pattern."""
        written = self.written(np.arange(len(self.lemmas)), " ")
        return _fit(written, self.patterns.expression(pattern))[self.symbols]


def kinds(nodes: pa.Table, language: Language, tagset: str, candidates: pa.Table) -> pa.Array:
    """One of `KINDS` for each row of a table with `phrase`, `display` and `tags`.

    Where tags may mislead, the counts of `candidates` decide. Those are in order of `phrase`.
    """
    words = Words.of(nodes, language, tagset)
    lemmas, display = words.lemmas.take(words.symbols), flat(nodes["display"])
    if clitic := words.patterns.data.get("clitic"):
        joined = pc.not_equal(pc.count_substring(display, " "), np.diff(words.starts) - 1)
        apart = pc.replace_substring_regex(display.filter(joined), *clitic)
        display = pc.replace_with_mask(display, joined.fill_null(False), apart)
    phrases = pa.LargeListArray.from_arrays(words.starts, lemmas)
    forms = pc.coalesce(_aligned(display, phrases), lemmas)
    written = words.written(words.symbols, forms)
    texts = pc.binary_join(pa.LargeListArray.from_arrays(words.starts, written), " ")
    texts = pc.binary_join_element_wise(texts, "", " ")

    found, rules = np.full(len(nodes), -1), words.patterns.kinds
    for start in range(0, len(rules), _AT_ONCE):
        block, rows = rules[start : start + _AT_ONCE], np.flatnonzero(found < 0)
        rows = rows[_fit(texts.take(rows), "|".join(expression for _, expression, _ in block))]
        for kind, expression, trial in block:
            fitting = rows[_fit(texts.take(rows), expression)]
            if trial and len(fitting):
                fitting = fitting[_passes(trial, flat(nodes["phrase"].take(fitting)), candidates)]
            found[fitting] = KINDS.index(kind)
            rows = rows[found[rows] < 0]
    return pa.array(KINDS).take(np.where(found < 0, KINDS.index("other"), found))


def kind_named(typed: str) -> str:
    """The kind that a user means.

    >>> kind_named("Phrasal-Verbs"), kind_named("nouns with prepositions")
    ('phrasal verb', 'noun with preposition')
    """

    def plain(name: str) -> list[str]:
        return [word.rstrip("s") for word in name.replace("-", " ").replace("_", " ").split()]

    for kind in KINDS:
        if plain(kind) == plain(typed.lower()):
            return kind
    raise LatticeGraphError(f"There is no kind “{typed}”. Use one of: {', '.join(KINDS)}.")


def _fit(texts: pa.Array, expression: str) -> Array:
    if not len(texts):  # compiling takes longer than matching a few
        return np.zeros(0, np.bool_)
    return pc.match_substring_regex(texts, expression).to_numpy(zero_copy_only=False)


def _passes(trial: Trial, phrases: pa.Array, candidates: pa.Table) -> Array:
    """Whether the weighted counts of what a trial makes of each phrase add up to more than zero."""
    known, total = flat(candidates["phrase"]), np.zeros(len(phrases))
    split = pc.split_pattern(phrases, " ")
    ends = split.offsets.to_numpy()
    first, last = split.values.take(ends[:-1]), split.values.take(ends[1:] - 1)
    named = {"{phrase}": phrases, "{first}": first, "{last}": last}
    for key, weight in trial.items():
        template, _, tags = key.partition("/")
        made = pc.binary_join_element_wise(*(named.get(one, one) for one in template.split()), " ")
        rows = np.minimum(pc.search_sorted(known, made).to_numpy(), len(known) - 1)
        found = pc.equal(known.take(rows), made)
        if tags:
            tagged = pc.match_substring_regex(candidates["tags"].take(rows), f" (?:{tags})$")
            found = pc.and_(found, tagged)
        counts = pc.if_else(found, candidates["count"].take(rows), 0)
        total += weight * counts.fill_null(0).to_numpy()
    return total > 0


def _aligned(texts: pa.Array | pa.ChunkedArray, phrases: pa.Array) -> pa.Array:
    """The word of each text for each word of its phrase, or null if they differ in number."""
    split, sizes = pc.split_pattern(flat(texts), " "), pc.list_value_length(phrases).to_numpy()
    given = pc.list_value_length(split).fill_null(0).to_numpy()
    if np.array_equal(given, sizes):
        return split.flatten()
    places = np.repeat(offsets(given)[:-1] - offsets(sizes)[:-1], sizes) + np.arange(sizes.sum())
    return split.flatten().take(pa.array(places, mask=np.repeat(given != sizes, sizes)))
