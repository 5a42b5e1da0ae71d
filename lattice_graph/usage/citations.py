"""How a dictionary cites a phrase: *make up one's mind*, *based on*, *atreverse a*.

A citation form starts as a wording that the corpus has. Only its first word, its gap and a word
that is cut short may then change. What holds for one language is in its `[citation]` table.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.corpus.corpus import SENTENCE_END, Corpus, per_corpus, per_corpus_on_disk
from lattice_graph.languages.patterns import present_facts
from lattice_graph.lookup.matches import Matches
from lattice_graph.phrases import GAP
from lattice_graph.runtime.arrays import firsts, is_among, numbered, signatures, unfilter
from lattice_graph.runtime.kernels import Array, offsets
from lattice_graph.usage.wordings import VariantCounts

ANYTHING = "…"
"""The gap in a citation form, when its fillers are of no one kind."""

_Rules: TypeAlias = Mapping[str, Any]
_COMMON = 0.1
"""A wording with this share of a phrase's occurrences may be cited."""
_OFTEN = 0.3
"""A compound is cited in the singular if it has that this often: not *special effect*."""
_FROZEN = 0.85
"""A verb's form, or a gap's filler, with this share is cited: *given that*, *under the hood*."""
_TYPICAL = 0.6
"""The share of a gap's fillers that must be of a named kind for the gap to get a name."""
_PROOF = 0.05
"""And this share must show that the gap holds a whole noun phrase."""
_PASSIVE, _LEAD = 0.25, 5
"""A verb that is passive this often is cited so, if that form has this lead over the plain one."""
_REACH = 12
"""A verb's subject is sought among fewer than so many words before it."""
_ENOUGH, _LARGE = 10, 100_000
"""A word with so many uses, in so many tokens, is expected to occur as its lemma."""


def citation_forms(found: Matches, worded: VariantCounts, fillers: VariantCounts) -> pa.Array:
    """Each phrase's form for a dictionary. It is null for one that does not occur."""
    rules = present_facts(found.corpus.language)["citation"]
    worded = _in_usual_sense(worded)
    is_passive = _is_passive(found, worded, rules)
    names = np.array([ANYTHING, *(rule["say"] for rule in rules.get("gaps", ()))])
    names = names[_gap_kinds(fillers, worded, rules)]
    is_owned = names == rules.get("possessive", "")
    one, several = _owned_by_one(_uses_of(found, is_owned), rules)
    owns_one = (one >= _COMMON) & (one > 3 * several) | _has_one_after_genitive(worded, rules)
    chosen = _plainest(worded, is_passive, owns_one, rules)
    cited = worded.cases[chosen]
    texts = _without_opening_capital(found, cited, worded.texts.take(chosen))
    texts = _with_plain_opening(found, worded, cited, texts, is_passive, rules)
    texts = _with_filler(cited, texts, fillers, is_owned & (several == 0), rules)
    texts = _without_elision(cited, texts)
    if endings := rules.get("stem_before"):
        texts = _with_whole_verb(cited, texts, endings)
    names = _with_owner_told(_uses_of(found, is_owned), fillers, names, rules)
    return unfilter(_with_gap_named(cited, texts, names), found.counts > 0)


def _in_usual_sense(worded: VariantCounts) -> VariantCounts:
    """Without *go to* a place, if most uses are one wording before an infinitive: *going to*."""
    cases, corpus = worded.cases, worded.cases.corpus
    first, last = corpus.tokens[cases.starts], corpus.tokens[cases.ends - 1]
    leads = (worded.shares > 0.5) & _of_class(corpus, ["PART"], last)
    leads &= ~_is_like_participle(corpus)[first]  # *agreed to* is only a tense
    kept = (worded.share(leads) == 0)[cases.owners] | ~_of_class(corpus, ["ADP"], last)
    return VariantCounts(cases[kept], worded.texts.filter(kept), worded.counts[kept])


def _plainest(worded: VariantCounts, is_passive: Array, owns_one: Array, rules: _Rules) -> Array:
    """For each phrase that occurs, the one of its common wordings that is nearest to the lemmas."""
    cases, corpus, shares = worded.cases, worded.cases.corpus, worded.shares
    owners, is_usual = cases.owners, firsts(cases.owners)
    is_clause = _words_of_class(cases, ["VERB", "AUX", "PRON", "CCONJ", "PART"]) > 0
    is_nominal = (np.bincount(owners, shares * is_clause) < 0.5)[owners]
    rare = shares < np.where(is_nominal & rules.get("caseless", False), _OFTEN, _COMMON)
    types, first = corpus.tokens[cases.positions], corpus.tokens[cases.starts]
    # With more capitals than usual it is a name or a heading.
    capitals = _per_wording(cases, _has_capital(corpus)[types], skip=1)
    rare |= capitals > capitals[is_usual][np.cumsum(is_usual) - 1]
    active = is_passive[owners] & ~_is_participle(corpus)[first]
    # The first word may yet change, so what follows it is chosen over all of its forms.
    rest = corpus.form_ranks[types]
    rest[cases.word_starts[:-1]] = 0
    alike = numbered(signatures(rest, cases.word_starts) + owners.view(np.uint64))
    uses = np.bincount(alike, worded.counts)[alike]
    needless = _is_needlessly_inflected(cases, is_nominal, owns_one[owners], rules)
    inflections = _per_wording(cases, needless)
    inflections += _is_clitic(corpus)[first]
    ties = ~_is_lemma(corpus)[first] & _of_class(corpus, ["VERB"], first), -worded.counts
    order = np.lexsort((*ties, -uses, inflections, active, rare & ~is_usual, owners))
    return order[firsts(owners[order])]


def _is_needlessly_inflected(
    cases: Matches, is_nominal: Array, owns_one: Array, rules: _Rules
) -> Array:
    """For each word of the wordings, whether a dictionary would rather have another form."""
    corpus, sizes = cases.corpus, np.diff(cases.word_starts)
    types = corpus.tokens[cases.positions]
    # What follows a preposition keeps its usual form: *under wraps*, *u budućnosti*.
    adpositions = offsets(_of_class(corpus, ["ADP"], types))
    governed = adpositions[:-1] > np.repeat(adpositions[cases.word_starts[:-1]], sizes)
    counted = _is_inflected(corpus)[types] & ~(governed & corpus.language.spaced)
    if rules.get("last_noun_only"):  # *unit test*, but *all sorts of*
        is_head = np.zeros(len(types), np.bool_)
        is_head[cases.word_starts[1:] - 1] = is_nominal
        is_head |= cases.positions == np.repeat(np.where(owns_one, _owned(cases), -1), sizes)
        is_head &= ~_of_class(corpus, ["ADJ"], types)
        joined = np.repeat(_has_joined_verbs(cases), sizes) & _of_class(corpus, ["VERB"], types)
        counted &= is_head | joined
    elif rules.get("caseless"):  # an object keeps its number: *hacer gestos*
        counted &= np.repeat(is_nominal | owns_one, sizes) | ~_of_class(corpus, ["NOUN"], types)
    if bare := rules.get("not_after_noun"):
        follows = np.flatnonzero(_of_class(corpus, ["NOUN"], corpus.tokens[cases.positions - 1]))
        counted[follows] |= _has_form(corpus, bare, types[follows])
    return counted


def _without_opening_capital(found: Matches, cited: Matches, texts: pa.Array) -> pa.Array:
    """Without a capital that only marks the start of a sentence."""
    corpus, first = found.corpus, found.corpus.tokens[cited.starts]
    found = _uses_of(found, cited.owners[_has_capital(corpus)[first]])
    inside = _is_word(corpus)[corpus.tokens[found.starts - 1]]
    capital = _has_capital(corpus)[corpus.tokens[found.starts]]
    upper, lower = (_share(found, inside & case)[cited.owners] for case in (capital, ~capital))
    types = corpus.tokens[cited.positions]
    is_title = _per_wording(cited, _has_capital(corpus)[types] & _is_lower_case(corpus)[types], 1)
    is_name = _per_wording(cited, _has_capital(corpus)[types], 1)
    keeps = (upper >= _COMMON) & ((upper > lower) | (is_name > 0)) | (is_title > 0) & (lower == 0)
    lowers = _is_lower_case(corpus)[first] & ~keeps
    lowers &= ~_matches(corpus, "form", r"^.+\p{Lu}", first)
    initial, rest = pc.utf8_slice_codeunits(texts, 0, 1), pc.utf8_slice_codeunits(texts, 1)
    return pc.if_else(lowers, _join(pc.utf8_lower(initial), rest), texts)


def _with_plain_opening(
    found: Matches, worded: VariantCounts, cited: Matches, texts: pa.Array, is_passive: Array,
    rules: _Rules,
) -> pa.Array:  # fmt: skip
    """With the lemma for an opening clitic or a verb that varies."""
    corpus, pronouns = found.corpus, rules.get("before_verb", ())
    first = corpus.tokens[cited.starts]
    is_plain = _has_free_verb(worded, cited, rules) & ~is_passive[cited.owners]
    moves = is_plain & _has_form(corpus, pronouns, corpus.tokens[cited.starts + 1])
    moves &= cited.gaps[cited.owners] != 1
    is_plain &= moves | rules.get("verb_first", False)
    is_plain |= _is_clitic(corpus)[first]
    texts = _with_first_lemma(found, cited, texts, is_plain, rules)
    if pronouns:  # *sich fühlen*, where the lemma has taken the verb's place
        verbs = pc.utf8_split_whitespace(texts, max_splits=1)
        moves &= np.asarray(pc.equal(pc.list_element(verbs, 0), corpus.column("lemma").take(first)))
        moved = pc.replace_substring_regex(texts, r"^(\S+) (\S+)", r"\2 \1")
        texts = pc.if_else(moves, moved, texts)
    return texts


def _is_passive(found: Matches, worded: VariantCounts, rules: _Rules) -> Array:
    """For each phrase, whether it opens with a participle as a rule: *rooted in*, *né le*."""
    corpus, first = found.corpus, found.corpus.tokens[worded.cases.starts]
    alike, plain = (worded.share(fits(corpus)[first]) for fits in (_is_like_participle, _is_lemma))
    found = _uses_of(found, (alike >= np.maximum(_PASSIVE, _LEAD * plain)) & (found.gaps != 1))
    passive = _is_participle(corpus)[corpus.tokens[found.starts]]
    if particle := rules.get("particle"):  # *tone down*, though things are mostly toned down
        passive &= ~_matches(corpus, "tag", particle, corpus.tokens[found.starts + 1])
    for back in (1, 2):  # *has decided* and *has just decided* are active
        before = corpus.tokens[np.maximum(found.starts - back, 0)]
        passive &= ~_has_lemma(corpus, rules.get("auxiliaries", ()), before)
    return _share(found, passive) >= _PASSIVE


def _owned(uses: Matches) -> Array:
    """Where the noun stands that a gap's filler would own: *hang my head in shame*."""
    corpus, after = uses.corpus, np.minimum(uses.gap_ends, uses.ends - 1)
    is_head = _of_class(corpus, ["NOUN"], corpus.tokens[after])
    is_head &= ~_of_class(corpus, ["NOUN", "VERB"], corpus.tokens[after + 1])
    return np.where(is_head, after, uses.ends - 1)


def _has_one_after_genitive(worded: VariantCounts, rules: _Rules) -> Array:
    """Whether what is owned is often singular, though the owners be many: *everybody's mind*."""
    cases, corpus = worded.cases, worded.cases.corpus
    after, last = corpus.tokens[cases.gap_ends], corpus.tokens[cases.ends - 1]
    fits = (cases.gaps[cases.owners] > 0) & _is_genitive(corpus, after) & ("owner" in rules)
    return worded.share(fits & _is_lemma(corpus)[last]) >= _OFTEN


def _with_owner_told(owned: Matches, fillers: VariantCounts, names: Array, rules: _Rules) -> Array:
    """The gaps' names, with *someone's*, *its* or *itself* where *one's* or *oneself* misleads."""
    corpus, last = owned.corpus, owned.corpus.tokens[fillers.cases.gap_ends - 1]
    if owner := rules.get("owner"):
        names = np.where(_is_anothers(owned, rules), f"{owner}'s", names)
    for name, rule in rules.get("impersonal", {}).items():
        things = fillers.share(_has_form(corpus, [rule["say"]], last))
        people = fillers.share(_has_form(corpus, rule["people"], last))
        names = np.where((names == name) & (things > 3 * people), rule["say"], names)
    return names


def _is_anothers(found: Matches, rules: _Rules) -> Array:
    """Whether a verb's subject is seldom the owner: *it got on my nerves*, but *I did my best*.

    Only the first person and a genitive tell. *His* may be anyone's, and an order has no subject.
    """
    corpus = found.corpus
    found = found[_of_class(corpus, ["VERB"], corpus.tokens[found.starts])]
    owner = corpus.tokens[found.gap_ends - 1]
    other, own = _is_genitive(corpus, owner), _has_form(corpus, rules.get("own", ()), owner)
    for possessive, subjects in rules.get("speakers", {}).items():
        uses = np.flatnonzero(_has_form(corpus, [possessive], owner))
        before = corpus.tokens[np.maximum(found.starts[uses, None] - np.arange(1, _REACH), 0)]
        is_near = np.logical_and.accumulate(before != SENTENCE_END, 1)
        named = _has_form(corpus, subjects, before.ravel()).reshape(before.shape)
        own[uses] = (named & is_near).any(1)
        # The subject of an infinitive may be anywhere: *a way to reach my goal*.
        other[uses] = ~own[uses] & is_near[:, 0] & ~_of_class(corpus, ["PART", "ADP"], before[:, 0])
    others, owns = (np.bincount(found.owners, fits, len(found.rows)) for fits in (other, own))
    return (others > 1.5 * owns + 1) & (others >= _COMMON * found.counts)


def _is_genitive(corpus: Corpus, types: Array) -> Array:
    return _has_form(corpus, ["'s"], types) & _of_class(corpus, ["PART"], types)


def _owned_by_one(found: Matches, rules: _Rules) -> tuple[Array, Array]:
    """The shares of uses in which one person has one of what is owned, and has several.

    They tell *made up their minds* from *washed their hands*.
    """
    corpus = found.corpus
    uses = found[_has_form(corpus, rules.get("one_owner", ()), corpus.tokens[found.gap_ends - 1])]
    uses = uses[_of_class(corpus, ["NOUN"], corpus.tokens[_owned(uses)])]
    is_one = _is_lemma(corpus)[corpus.tokens[_owned(uses)]]
    scale = uses.counts / np.maximum(found.counts, 1)
    return _share(uses, is_one) * scale, _share(uses, ~is_one) * scale


def _has_free_verb(worded: VariantCounts, cited: Matches, rules: _Rules) -> Array:
    """Whether a wording opens with a verb that varies, and that its lemma can stand in for."""
    corpus, owners, every = cited.corpus, cited.owners, cited.corpus.tokens[worded.cases.starts]
    first, second = corpus.tokens[cited.starts], corpus.tokens[cited.starts + 1]
    is_verb = worded.share(_of_class(corpus, ["VERB", "AUX"], every))[owners] >= _OFTEN
    if ending := rules.get("infinitive"):  # induced classes miss many verbs
        has_infinitive = worded.share(_matches(corpus, "form", f"{ending}$", every))[owners] > 0
        is_verb |= has_infinitive & ~_matches(corpus, "form", f"{ending}.?.?$", first)
    forms = np.zeros(len(cited.rows), corpus.form_ranks.dtype)
    forms[owners] = corpus.form_ranks[first]
    same = worded.share(corpus.form_ranks[every] == forms[worded.cases.owners])[owners]
    plain = worded.share(_is_lemma(corpus)[every])[owners]
    varies = (same < _FROZEN) | (plain >= _COMMON)
    # Taggers take the noun of *hands down* and *heads up* for a verb.
    varies &= ~(_is_mostly_noun(corpus)[first] & (cited.lengths[owners] == 2) & (same >= 0.5))

    is_auxiliary = _of_class(corpus, ["AUX"], first)
    asks = is_auxiliary & _of_class(corpus, ["PRON"], second)
    is_auxiliary |= _has_lemma(corpus, rules.get("auxiliaries", ()), first)
    is_auxiliary &= ~_has_lemma(corpus, rules.get("plain_auxiliaries", ()), first)
    helps = is_auxiliary & (_words_of_class(cited, ["VERB", "AUX"], skip=1) > 0) & (plain < _COMMON)
    agrees = _of_class(corpus, rules.get("inflected_before", ()), second) | _has_joined_verbs(cited)
    agrees |= _has_form(corpus, rules.get("inflected_with", ()), second)
    return is_verb & varies & ~(helps | asks | agrees)


def _with_first_lemma(
    found: Matches, cited: Matches, texts: pa.Array, wanted: Array, rules: _Rules
) -> pa.Array:
    """With the lemma for the first word where that is `wanted`, reflexive if it is used so."""
    corpus, first = found.corpus, found.corpus.tokens[cited.starts]
    lemmas = corpus.column("lemma").take(first)
    is_sound = ~_has_doubtful_lemma(corpus)[first]
    if reflexive := rules.get("reflexive"):
        found = _uses_of(found, cited.owners[wanted])
        before = corpus.folded_forms.take(corpus.tokens[found.starts - 1])
        own, other = (_share(found, is_among(before, reflexive[key])) for key in ("forms", "also"))
        is_reflexive, spelled = ((own >= _COMMON) & (own + other >= 0.5))[cited.owners], lemmas
        for pattern, replacement in reflexive["spelling"]:
            spelled = pc.replace_substring_regex(spelled, pattern, replacement, max_replacements=1)
        lemmas, is_sound = pc.if_else(is_reflexive, spelled, lemmas), is_sound | is_reflexive
    pieces = pc.extract_regex(texts, r"^(?P<first>\S*)(?s:(?P<rest>.*))")
    # Not in a contraction, and not with a name's capital.
    written = pc.replace_substring(pieces.field("first"), "’", "'")
    wanted = wanted & is_sound & np.asarray(pc.equal(written, corpus.folded_forms.take(first)))
    return pc.if_else(wanted, _join(lemmas, pieces.field("rest")), texts)


def _with_filler(
    cited: Matches, texts: pa.Array, fillers: VariantCounts, never_several: Array, rules: _Rules
) -> pa.Array:
    """With words for a gap that hardly varies, or that a clitic leans on: *just so we're clear*."""
    corpus, is_gapped = cited.corpus, cited.gaps[cited.owners] > 0
    own, is_usual = cited.gapped, firsts(fillers.cases.owners)
    totals = np.bincount(fillers.cases.owners, fillers.counts)[own.owners]
    # One use more is counted against it, so that a few uses prove nothing.
    is_fixed = fillers.counts[is_usual] >= _FROZEN * (totals + 1)
    after = corpus.tokens[own.gap_ends]
    leans = _is_clitic(corpus)[after]
    usual = fillers.cases[is_usual]
    is_fixed |= _is_genitive(corpus, corpus.tokens[usual.gap_starts])  # *everybody's mind*
    # An article is all that the gap needs: *make a (whole) lot of sense*.
    opening = corpus.tokens[fillers.cases.gap_starts]
    has_article = _has_form(corpus, rules.get("articles", ()), opening)
    is_bare = (has_article & (fillers.shares > 0.5))[is_usual]
    is_bare &= usual.gap_ends - usual.gap_starts == 1
    is_fixed |= is_bare & (fillers.share(has_article)[own.owners] >= _FROZEN)
    starts = np.where(is_fixed, usual.gap_starts, own.gap_starts)
    ends = np.where(is_fixed, usual.gap_ends, own.gap_ends)
    words = corpus.texts(starts, ends).cast(texts.type)
    if owner := rules.get("owner"):  # *break someone's heart*
        owns = leans & ~is_fixed & _of_class(corpus, ["PART"], after)
        owns &= _of_class(corpus, ["VERB", "AUX", "ADP"], corpus.tokens[own.gap_starts - 1])
        words = pc.if_else(owns, f" {owner}", words)
    is_spaced = _matches(corpus, "written", "^ ", corpus.tokens[ends])
    words = _join(words, pc.if_else(is_spaced, " ", ""))
    is_whole = ~corpus.unwritten[corpus.tokens[starts]] & ~corpus.unwritten[corpus.tokens[ends]]
    # *Our minds*, if the corpus never gives one person several.
    last = corpus.tokens[own.ends - 1]
    agrees = (
        _of_class(corpus, ["NOUN"], last) & ~_is_lemma(corpus)[last] & never_several[own.owners]
    )
    for case in (own, usual):
        agrees &= _has_form(
            corpus, rules.get("several_owners", ()), corpus.tokens[case.gap_ends - 1]
        )
    filled = (is_fixed | leans | agrees) & is_whole
    is_gapped[is_gapped] = filled
    return _replace_gaps(texts, is_gapped, words.filter(filled))


def _with_gap_named(cited: Matches, texts: pa.Array, names: Array) -> pa.Array:
    is_open = np.asarray(pc.match_substring(texts, f" {GAP} ")) & (cited.gaps[cited.owners] > 0)
    words = pa.array(names[cited.owners[is_open]], pa.string())
    return _replace_gaps(texts, is_open, pc.binary_join_element_wise("", words, "", " "))


def _gap_kinds(fillers: VariantCounts, worded: VariantCounts, rules: _Rules) -> Array:
    """For each phrase, the rule of `gaps` that its fillers follow, counting from 1, or 0."""
    cases, corpus, size = fillers.cases, fillers.cases.corpus, len(rules.get("gaps", ())) + 1
    # The phrase's own words are taken as they are usually tagged.
    usual = worded.cases[np.searchsorted(worded.cases.owners, cases.owners)]
    places = {"after": usual.gap_starts - 1, "before": usual.gap_ends}
    tokens = {key: corpus.tokens[at] for key, at in places.items()}
    tokens["classes"] = last = corpus.tokens[cases.gap_ends - 1]
    kinds, forms = np.zeros(len(last), np.int64), corpus.folded_forms.take(last)
    for number, rule in enumerate(rules.get("gaps", ()), 1):
        fits = (kinds == 0) & (is_among(forms, rule["forms"]) if "forms" in rule else True)
        for key in tokens.keys() & rule.keys():
            fitting = _of_class(corpus, rule[key], tokens[key])
            if key == "before":  # whatever class *own* has in *of its own*
                fitting |= _has_lemma(corpus, rule.get("forms", ()), tokens[key])
            fits &= fitting
        kinds[fits] = number
    helps = _has_lemma(corpus, rules.get("auxiliaries", ()), tokens["after"])
    kinds[helps & _of_class(corpus, ["VERB"], tokens["before"])] = 0  # a subject: *does it work*
    kinds[_has_form(corpus, rules.get("articles", ()), tokens["after"])] = 0  # not *a one's work*

    def votes(weights: Array | float) -> Array:
        named = fillers.shares * weights * (kinds > 0)
        cells = np.bincount(cases.owners * size + kinds, named, len(cases.rows) * size)
        return cells.reshape(-1, size)

    # A noun may be a person or a thing, so it is the pronouns that tell which the gap takes.
    is_noun = _of_class(corpus, ["NOUN", "PROPN"], last)
    # Nouns alone may be part of something larger: *obtain the consent of*, *feel the need to*.
    links = rules.get("noun_links", ())
    dangles = is_noun & np.any([_has_lemma(corpus, links, tokens[side]) for side in places], 0)
    is_vague = is_among(forms, rules.get("person_or_thing", ()))
    best = votes(np.select([is_noun, is_vague], [_COMMON, _OFTEN], 1)).argmax(1)
    is_proven = votes(~dangles)[np.arange(len(best)), best] >= _PROOF
    return best * (is_proven & (votes(1.0).sum(1) >= _TYPICAL))


def _replace_gaps(texts: pa.Array, which: Array, words: pa.Array) -> pa.Array:
    """With `words`, which bring their own spaces, for the gaps of some of the texts."""
    parts = pc.extract_regex(texts.filter(which), r"(?s)^(?P<start>.*?) \* (?P<rest>.*)")
    whole = _join(parts.field("start"), words.cast(texts.type), parts.field("rest"))
    return pc.replace_with_mask(texts, pa.array(which), whole)


def _without_elision(cited: Matches, texts: pa.Array) -> pa.Array:
    """With the lemma for a word cut short by one outside the phrase: *agir de* for *agir d’*."""
    corpus = cited.corpus
    if "elisions" not in present_facts(corpus.language).get("tagger", ()):
        return texts
    for ends, rest in ((cited.ends, ""), (cited.gap_starts, r" \* .*")):
        parts = pc.extract_regex(texts, rf"^(?P<start>(?:.*[ '’])?)\pL+['’](?P<rest>{rest})$")
        lemmas = corpus.column("lemma").take(corpus.tokens[ends - 1])
        whole = _join(parts.field("start"), lemmas, parts.field("rest"))
        texts = pc.if_else(parts.is_valid(), whole, texts)
    return texts


def _with_whole_verb(cited: Matches, texts: pa.Array, endings: list[str]) -> pa.Array:
    """With the plain form for a last verb that is the stem of an ending: になる for になっ."""
    corpus = cited.corpus
    lasts, following = corpus.tokens[cited.ends - 1], corpus.tokens[cited.ends]
    is_stem = _of_class(corpus, ["VERB"], lasts) & _of_class(corpus, endings, following)
    plain, whole = _plain_forms(corpus), []
    stems = corpus.types.select(["form", "lemma"]).take(lasts[is_stem]).to_pylist()
    for text, stem in zip(texts.filter(is_stem).to_pylist(), stems, strict=True):
        form, lemma = stem.values()
        spellings = plain.get(lemma, [lemma])
        alike = (one for one in spellings if one[0] == form[0])
        whole.append(text.removesuffix(form) + next(alike, spellings[0]))
    return pc.replace_with_mask(texts, pa.array(is_stem), pa.array(whole, texts.type))


def _has_joined_verbs(cases: Matches) -> Array:
    """Whether a wording has verbs that must agree, as *took it and ran* does."""
    return (_words_of_class(cases, ["CCONJ"]) > 0) & (_words_of_class(cases, ["VERB", "AUX"]) > 1)


def _words_of_class(cases: Matches, classes: Sequence[str], skip: int = 0) -> Array:
    fits = _of_class(cases.corpus, classes, cases.corpus.tokens[cases.positions])
    return _per_wording(cases, fits, skip)


def _per_wording(cases: Matches, fits: Array, skip: int = 0) -> Array:
    """How many of each wording's words fit, after the first `skip`."""
    sums = offsets(fits)
    return sums[cases.word_starts[1:]] - sums[cases.word_starts[:-1] + skip]


def _uses_of(found: Matches, phrases: Array) -> Matches:
    wanted = np.zeros(len(found.rows), np.bool_)
    wanted[phrases] = True
    return found[np.repeat(wanted, found.counts)]


def _share(found: Matches, fits: Array) -> Array:
    """For each phrase, the share of its occurrences that fit."""
    return np.bincount(found.owners, fits, len(found.rows)) / np.maximum(found.counts, 1)


def _join(*parts: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _matches(corpus: Corpus, column: str, pattern: str, types: Array) -> Array:
    values = corpus.column(column).take(types)
    return pc.match_substring_regex(values, pattern).to_numpy(zero_copy_only=False)


def _has_form(corpus: Corpus, forms: Sequence[str], types: Array) -> Array:
    return is_among(corpus.folded_forms.take(types), forms)


def _has_lemma(corpus: Corpus, lemmas: Sequence[str], types: Array) -> Array:
    return is_among(corpus.column("lemma").take(types), lemmas)


def _of_class(corpus: Corpus, classes: Sequence[str], types: Array | slice = np.s_[:]) -> Array:
    """For each of some token types, whether it has one of these word classes."""
    encoded = _classes(corpus)
    return is_among(encoded.dictionary, classes).take(encoded.indices.to_numpy()[types])


@per_corpus
def _classes(corpus: Corpus) -> pa.DictionaryArray:
    return pc.dictionary_encode(corpus.column("word_class"))


@per_corpus
def _is_word(corpus: Corpus) -> Array:
    return np.asarray(corpus.column("is_word"))


@per_corpus_on_disk
def _is_lemma(corpus: Corpus) -> Array:
    return np.asarray(pc.equal(corpus.folded_forms, corpus.column("lemma")))


@per_corpus_on_disk
def _has_doubtful_lemma(corpus: Corpus) -> Array:
    """Whether a lemma is never written though it is used enough, as a tagger's *slimme* is."""
    counts, lemmas = corpus.types["count"].to_numpy(), corpus.lemmas.symbols
    uses, written = (np.bincount(lemmas, counts * fits) for fits in (True, _is_lemma(corpus)))
    return ((uses >= _ENOUGH) & (written == 0) & (len(corpus) >= _LARGE))[lemmas]


@per_corpus_on_disk
def _is_clitic(corpus: Corpus) -> Array:
    return np.asarray(pc.match_substring_regex(corpus.column("written"), r"^n?['’]\pL+$"))


@per_corpus_on_disk
def _has_capital(corpus: Corpus) -> Array:
    initials = pc.utf8_slice_codeunits(corpus.column("form"), 0, 1)
    return np.asarray(pc.utf8_is_upper(initials))


@per_corpus_on_disk
def _is_participle(corpus: Corpus) -> Array:
    fits = np.zeros(len(corpus.types), np.bool_)
    if pattern := present_facts(corpus.language)["citation"].get("participle"):
        inflected = np.flatnonzero(~_is_lemma(corpus) & ~_of_class(corpus, ["AUX"]))
        parts = corpus.folded_forms, corpus.column("given_tag"), corpus.column("lemma")
        texts = pc.binary_join_element_wise(*(part.take(inflected) for part in parts), "/")
        fits[inflected] = pc.match_substring_regex(texts, pattern)
    return fits


@per_corpus_on_disk
def _is_like_participle(corpus: Corpus) -> Array:
    return _share_of_form(corpus, _is_participle(corpus)) >= _COMMON


@per_corpus_on_disk
def _is_inflected(corpus: Corpus) -> Array:
    """Function words do not count, so that *don’t* is not cited as *do not*."""
    differs = ~_is_lemma(corpus) & _of_class(corpus, ["NOUN", "VERB", "ADJ"])
    if not corpus.language.spaced:  # こと is another spelling of 事, not a form of it
        initials = (pc.utf8_slice_codeunits(corpus.column(c), 0, 1) for c in ("form", "lemma"))
        differs &= np.asarray(pc.equal(*initials))
    return differs


@per_corpus_on_disk
def _is_mostly_noun(corpus: Corpus) -> Array:
    return _share_of_form(corpus, _of_class(corpus, ["NOUN"])) > 0.5


@per_corpus_on_disk
def _is_lower_case(corpus: Corpus) -> Array:
    """Whether a token would lose its capital inside a sentence, as a name or *I* would not."""
    lower = _share_of_form(corpus, ~_has_capital(corpus))
    often = (lower >= _COMMON) | (lower > 0) & _of_class(corpus, ["VERB", "ADV"])
    always = present_facts(corpus.language)["citation"].get("capitalized", ())
    often &= ~_of_class(corpus, ["PROPN"]) & ~is_among(corpus.folded_forms, always)
    return often | _of_class(corpus, ["INTJ"])


def _share_of_form(corpus: Corpus, fits: Array) -> Array:
    """For each type, the share of its form's tokens, in any letter case, that fit."""
    counts, forms = corpus.types["count"].to_numpy(), corpus.form_ranks.astype(np.int64)
    return (np.bincount(forms, counts * fits) / np.maximum(np.bincount(forms, counts), 1))[forms]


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
