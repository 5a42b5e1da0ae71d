"""The ways in which phrases are worded, what fills their gaps, and how a dictionary cites them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.corpus.corpus import Corpus, per_corpus
from lattice_graph.corpus.editing import folded
from lattice_graph.languages.patterns import present_facts
from lattice_graph.lookup.matches import Matches
from lattice_graph.phrases import GAP
from lattice_graph.runtime.arrays import firsts, flat, is_among, numbered, ranks, signatures
from lattice_graph.runtime.kernels import Array, offsets, stretches
from lattice_graph.statistics.commonest import wordings

ANYTHING = "…"
"""The gap in a citation form, when its fillers are of no one kind."""

_ALL = slice(None)
_COMMON = 0.1
"""A wording with this share of a phrase's occurrences may be cited."""
_SINGULAR = 0.3
"""A compound is cited in the singular if it has that this often: not *special effect*."""
_FROZEN = 0.85
"""A verb that has one form this often is cited in that form: *given that*, not *give that*."""
_TYPICAL = 0.6
"""The share of a gap's fillers that must be of a named kind for the gap to get a name."""


class VariantCounts(NamedTuple):
    """Variant `i` is `texts[i]`, seen `counts[i]` times, as in occurrence `i` of `cases`.

    They come by phrase, most frequent first.
    """

    cases: Matches
    texts: pa.Array
    counts: Array

    @property
    def shares(self) -> Array:
        owners = self.cases.owners
        return self.counts / np.bincount(owners, self.counts)[owners]

    def lists(self, limit: int) -> pa.Array:
        """For each phrase, its most frequent variants as `text` and `count`."""
        top = ranks(self.cases.owners) < limit
        items = pa.StructArray.from_arrays(
            [self.texts.filter(top), pa.array(self.counts[top])], ["text", "count"]
        )
        return pa.ListArray.from_arrays(offsets(np.minimum(self.cases.counts, limit)), items)


def wordings_of(found: Matches) -> VariantCounts:
    cases, counts = _distinct(found, found.positions, found.word_starts)
    texts = wordings(
        found.corpus, cases.spans, cases.lengths[cases.owners], cases.gaps[cases.owners]
    )
    return _without_case(VariantCounts(cases, texts, counts))


def fillers_of(found: Matches) -> VariantCounts:
    found = found.gapped
    cases, counts = _distinct(found, *stretches(found.gap_starts, found.gap_ends))
    texts = pc.ascii_trim(found.corpus.texts(cases.gap_starts, cases.gap_ends), " ")
    return _without_case(VariantCounts(cases, texts, counts))


def citation_forms(found: Matches, worded: VariantCounts) -> pa.Array:
    """The common wording nearest to the lemmas, with a name for its gap: *make up one's mind*.

    It is null for a phrase that does not occur.
    """
    corpus, cases = found.corpus, worded.cases
    rules = present_facts(corpus.language)["citation"]
    common = np.where(_is_nominal(cases) & bool(rules.get("last_noun_only")), _SINGULAR, _COMMON)
    rare = (worded.shares < common) & ~firsts(cases.owners)
    order = np.lexsort((_inflections(cases, rules), rare, cases.owners))
    cited = order[firsts(cases.owners[order])]
    owners, texts = cases.owners[cited], _uncapitalize(cases[cited], worded.texts.take(cited))
    if rules.get("verb_first"):
        texts = _with_plain_verb(worded, cited, texts, rules.get("inflected_before", []))
    texts = _without_elision(cases[cited], texts)
    if bound := rules.get("stem_before"):
        texts = _with_whole_verb(cases[cited], texts, bound)

    names = [ANYTHING, *(rule["say"] for rule in rules.get("gaps", ()))]
    kinds = _gap_kinds(found, rules.get("gaps", ()))[owners]
    for kind in np.unique(kinds):
        named = pc.replace_substring(texts, f" {GAP} ", f" {names[kind]} ", max_replacements=1)
        texts = pc.if_else(kinds == kind, named, texts)
    return texts.take(pc.index_in(pa.array(np.arange(len(found.rows))), pa.array(owners)))


def _inflections(cases: Matches, rules: Mapping[str, Any]) -> Array:
    """How many words of each wording a dictionary would rather have in another form."""
    corpus, sizes = cases.corpus, np.diff(cases.word_starts)
    types = corpus.tokens[cases.positions]
    # What follows a preposition keeps its usual form: *under wraps*, *u budućnosti*.
    adpositions = offsets(_of_class(corpus, ["ADP"], types))
    governed = adpositions[:-1] > np.repeat(adpositions[cases.word_starts[:-1]], sizes)
    counted = _is_inflected(corpus)[types] & ~(governed & corpus.language.spaced)
    if rules.get("last_noun_only"):  # *unit test*, but *all sorts of* and *wash my hands*
        is_last = np.zeros(len(types), np.bool_)
        is_last[cases.word_starts[1:] - 1] = _is_nominal(cases)
        joined = np.repeat(_has_joined_verbs(cases), sizes) & _of_class(corpus, ["VERB"], types)
        counted &= is_last & _of_class(corpus, ["NOUN"], types) | joined
    if bare := rules.get("not_after_noun"):
        follows = _of_class(corpus, ["NOUN"], corpus.tokens[cases.positions - 1])
        counted |= follows & is_among(corpus.folded_forms.take(types), bare)
    return _sums(counted.astype(np.int64), cases.word_starts)


def _words_of_class(cases: Matches, classes: list[str]) -> Array:
    fits = _of_class(cases.corpus, classes, cases.corpus.tokens[cases.positions])
    return _sums(fits.astype(np.int64), cases.word_starts)


def _is_nominal(cases: Matches) -> Array:
    return _words_of_class(cases, ["VERB", "AUX", "PRON", "CCONJ", "PART"]) == 0


def _has_joined_verbs(cases: Matches) -> Array:
    """Whether a wording has verbs that must agree, as *took it and ran* does."""
    return (_words_of_class(cases, ["CCONJ"]) > 0) & (_words_of_class(cases, ["VERB", "AUX"]) > 1)


def _sums(values: Array, bounds: Array) -> Array:
    return np.add.reduceat(values, bounds[:-1]) if len(values) else values


def _distinct(found: Matches, positions: Array, bounds: Array) -> tuple[Matches, Array]:
    """One occurrence for each distinct run of tokens in each phrase, and how many it stands for."""
    codes = signatures(found.corpus.tokens[positions], bounds) + found.owners.view(np.uint64)
    numbers = numbered(codes)
    return found[firsts(np.maximum.accumulate(numbers))], np.bincount(numbers)


def _without_case(variants: VariantCounts) -> VariantCounts:
    """Merge the variants that differ in case or kind of apostrophe, under the commonest."""
    keys = variants.cases.owners << 32 | numbered(folded(variants.texts))
    order = np.lexsort((-variants.counts, keys))
    new = firsts(keys[order])
    kept, counts = order[new], _sums(variants.counts[order], np.flatnonzero(np.append(new, True)))
    order = np.lexsort((kept, -counts, variants.cases.owners[kept]))
    kept = kept[order]
    return VariantCounts(variants.cases[kept], flat(variants.texts.take(kept)), counts[order])


def _uncapitalize(cases: Matches, texts: pa.Array) -> pa.Array:
    """Without a capital that only marks the start of a sentence."""
    corpus = cases.corpus
    opens = ~corpus.types["is_word"].to_numpy()[corpus.tokens[cases.starts - 1]]
    initial, rest = pc.utf8_slice_codeunits(texts, 0, 1), pc.utf8_slice_codeunits(texts, 1)
    lowered = pc.binary_join_element_wise(pc.utf8_lower(initial), rest, "")
    return pc.if_else(opens & _is_lower_case(corpus)[corpus.tokens[cases.starts]], lowered, texts)


def _with_plain_verb(
    worded: VariantCounts, cited: Array, texts: pa.Array, inflected_before: list[str]
) -> pa.Array:
    """The `texts` of the `cited` wordings, with the lemma for an opening verb that varies.

    A form that is mostly a noun may well be one here: *hands down*.
    Before a word of the classes `inflected_before`, the lemma would be ungrammatical.
    """
    cases, corpus = worded.cases, worded.cases.corpus
    opening, owners = corpus.tokens[cases.starts], cases.owners[cited]
    forms, verbs = corpus.form_ranks[opening], opening[cited]
    usual = np.zeros(len(cases.rows), forms.dtype)
    usual[owners] = forms[cited]
    same = np.bincount(cases.owners, worded.shares * (forms == usual[cases.owners]))
    following = corpus.tokens[cases.starts[cited] + 1]
    helps = _of_class(corpus, ["VERB", "AUX", "PRON"], following)
    is_verb = _of_class(corpus, ["VERB"], verbs) | _of_class(corpus, ["AUX"], verbs) & ~helps
    varies = is_verb & (same[owners] < np.where(_is_mostly_noun(corpus)[verbs], 0.5, _FROZEN))
    varies &= ~_of_class(corpus, inflected_before, following) & ~_has_joined_verbs(cases[cited])
    pieces = pc.extract_regex(texts, r"^(?P<first>\S*)(?s:(?P<rest>.*))")
    stands_alone = pc.equal(pc.utf8_lower(pieces.field("first")), corpus.folded_forms.take(verbs))
    plain = pc.binary_join_element_wise(
        corpus.column("lemma").take(verbs), pieces.field("rest"), ""
    )
    return pc.if_else(pc.and_(stands_alone, varies), plain, texts)


def _without_elision(cases: Matches, texts: pa.Array) -> pa.Array:
    """With the lemma for a word cut short by one outside the phrase: *agir de* for *agir d’*."""
    corpus = cases.corpus
    if "elisions" not in present_facts(corpus.language).get("tagger", ()):
        return texts
    for ends, rest in ((cases.ends, ""), (cases.gap_starts, r" \* .*")):
        parts = pc.extract_regex(texts, rf"^(?P<start>(?:.*[ '’])?)\pL+['’](?P<rest>{rest})$")
        lemmas = corpus.column("lemma").take(corpus.tokens[ends - 1])
        whole = pc.binary_join_element_wise(parts.field("start"), lemmas, parts.field("rest"), "")
        texts = pc.if_else(parts.is_valid(), whole, texts)
    return texts


def _with_whole_verb(cases: Matches, texts: pa.Array, endings: list[str]) -> pa.Array:
    """With the plain form for a last verb that is the stem of an ending: になる for になっ."""
    corpus = cases.corpus
    lasts = corpus.tokens[cases.ends - 1]
    following = corpus.tokens[cases.ends]
    is_stem = _of_class(corpus, ["VERB"], lasts) & _of_class(corpus, endings, following)
    plain, whole = _plain_forms(corpus), []
    stems = corpus.types.select(["form", "lemma"]).take(lasts[is_stem]).to_pylist()
    for text, stem in zip(texts.filter(is_stem).to_pylist(), stems, strict=True):
        form, lemma = stem.values()
        spellings = plain.get(lemma, [lemma])
        alike = (one for one in spellings if one[0] == form[0])
        whole.append(text.removesuffix(form) + next(alike, spellings[0]))
    return pc.replace_with_mask(texts, pa.array(is_stem), pa.array(whole, texts.type))


@per_corpus
def _plain_forms(corpus: Corpus) -> dict[str, list[str]]:
    """Each verb's spellings that end as its lemma does, most frequent first: なる and 成る."""
    ends = (pc.utf8_slice_codeunits(corpus.column(name), -1) for name in ("form", "lemma"))
    verbs = pc.and_(pc.equal(*ends), pc.equal(corpus.column("word_class"), "VERB"))
    rows = corpus.types.filter(verbs).sort_by([("count", "descending")])
    forms: dict[str, list[str]] = {}
    for form, lemma in zip(rows["form"].to_pylist(), rows["lemma"].to_pylist(), strict=True):
        forms.setdefault(lemma, []).append(form)
    return forms


def _gap_kinds(found: Matches, rules: list[Mapping[str, Any]]) -> Array:
    """For each phrase, the rule that most of its fillers follow, counting from 1, or 0."""
    corpus, gapped = found.corpus, found.gapped
    places = {"after": gapped.gap_starts - 1, "before": gapped.gap_ends}
    tokens = {key: corpus.tokens[at] for key, at in places.items()}
    tokens["forms"] = tokens["classes"] = corpus.tokens[gapped.gap_ends - 1]
    kinds = np.zeros(len(gapped.spans), np.int64)
    for number, rule in enumerate(rules if len(kinds) else (), 1):
        fits = kinds == 0
        for key in tokens.keys() & rule.keys():
            values = corpus.folded_forms if key == "forms" else corpus.column("word_class")
            fits &= is_among(values.take(tokens[key]), rule[key])
        kinds[fits] = number
    size = len(rules) + 1
    votes = np.bincount(gapped.owners * size + kinds, minlength=len(found.rows) * size)
    votes = votes.reshape(-1, size)
    votes[:, 0] = 0
    return votes.argmax(1) * (votes.sum(1) >= _TYPICAL * found.counts)


def _of_class(corpus: Corpus, classes: list[str], types: Array | slice = _ALL) -> Array:
    """For each of some token types, whether it has one of these word classes."""
    encoded = _classes(corpus)
    return is_among(encoded.dictionary, classes).take(encoded.indices.to_numpy()[types])


@per_corpus
def _classes(corpus: Corpus) -> pa.DictionaryArray:
    return pc.dictionary_encode(corpus.column("word_class"))


@per_corpus
def _is_inflected(corpus: Corpus) -> Array:
    """Function words do not count, so that *don’t* is not cited as *do not*."""
    differs = pc.not_equal(corpus.folded_forms, corpus.column("lemma"))
    if not corpus.language.spaced:  # こと is another spelling of 事, not a form of it
        initials = (pc.utf8_slice_codeunits(corpus.column(c), 0, 1) for c in ("form", "lemma"))
        differs = pc.and_(differs, pc.equal(*initials))
    open_class = _of_class(corpus, ["NOUN", "VERB", "ADJ"])
    return differs.to_numpy(zero_copy_only=False) & open_class


@per_corpus
def _is_mostly_noun(corpus: Corpus) -> Array:
    counts, forms = corpus.types["count"].to_numpy(), corpus.form_ranks.astype(np.int64)
    as_noun = np.bincount(forms, counts * _of_class(corpus, ["NOUN"]))
    return (2 * as_noun > np.bincount(forms, counts))[forms]


@per_corpus
def _is_lower_case(corpus: Corpus) -> Array:
    """Whether a token would lose its capital inside a sentence, as a name or *I* would not."""
    lower = pc.equal(corpus.folded_forms, corpus.column("form")).to_numpy(zero_copy_only=False)
    counts, forms = corpus.types["count"].to_numpy(), corpus.form_ranks.astype(np.int64)
    often = np.bincount(forms, counts * lower) >= _COMMON * np.bincount(forms, counts)
    return often[forms] & ~_of_class(corpus, ["PROPN"])
