"""The default model's terms: each one's cues as weighed, and the reason that it gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.languages.tagset import Tagset
from lattice_graph.models import cues
from lattice_graph.models.model import Facts, Reason, Statistics, Term
from lattice_graph.models.shapes import Outlines
from lattice_graph.models.weights import START, Cues, frequency_blend, profile_of, weigh
from lattice_graph.phrases import GAP, split_phrase
from lattice_graph.runtime.kernels import Array
from lattice_graph.statistics.habits import CLASS_BIT, among, habits_of
from lattice_graph.statistics.ngrams import Ngrams, lemmas_in, unspell
from lattice_graph.statistics.occurrences import Occurrences
from lattice_graph.statistics.predictability import SlotCounts
from lattice_graph.statistics.shared_uses import uses_held
from lattice_graph.statistics.subsumption import Below
from lattice_graph.statistics.surroundings import (
    COMPARED,
    commonest_neighbour,
    count_meetings,
    neighbours,
    surroundings_of,
)
from lattice_graph.wording import as_worded, counted, likelihood, usual_words, with_slot

_MARK = "punctuation or a number"
_SLIGHT = 0.3
"""Fewer bits than this are not worth a mention."""
_OFTEN = 0.2
"""Nor is a neighbour of a smaller share of the uses."""
_CLASSES = {
    "X": "a word of no known class",
    "ADJ": "an adjective",
    "ADP": "a preposition or particle",
    "ADV": "an adverb",
    "AUX": "an auxiliary",
    "CCONJ": "a conjunction",
    "DET": "a determiner",
    "INTJ": "an interjection",
    "NOUN": "a noun",
    "NUM": "a number",
    "PART": "a grammatical marker",
    "PRON": "a pronoun",
    "PROPN": "a name",
    "SCONJ": "a subordinator",
    "VERB": "a verb",
}


def _bits(term: str, found: Statistics) -> Array:
    measure = cues.CUES[term](found)
    profile = profile_of(found.habits.head_final, found.corpus.tagset)

    def weighed(rows: slice) -> Array:
        sorts = found.sorts[rows]
        measured = {"base": np.ones(len(sorts), np.bool_), **measure(rows)}
        return weigh(profile, term, measured, sorts, found.blend[rows])

    bits = found.in_parts(weighed)
    # A score starts from minLPR in full, so its fitted worth is a correction to that.
    return START + bits - np.log2(found.min_lpr) if term == "cohesion" else bits


def _each_cue(facts: Facts, term: str, measured: Cues) -> dict[str, float]:
    """The bits of each of one phrase's cues, from those that do most to give the term its sign."""
    profile = profile_of(facts.settings.head_final, facts.tagset)
    blend = frequency_blend(np.array([facts.node["count"]]))
    sort = _outlines([facts.node], facts.tagset).sorts
    bits = {n: weigh(profile, term, {n: cue}, sort, blend).item() for n, cue in measured.items()}
    return dict(sorted(bits.items(), key=lambda one: one[1], reverse=facts.node[term] >= 0))


def _cohesion_reason(facts: Facts, start: float = START) -> Reason:
    node = facts.node
    if not facts.slots:
        tied = node["min_lpr"] * 2 ** node["cohesion"] > facts.settings.C
        return Reason(f"its words are {'closely' if tied else 'only loosely'} tied")
    slots = SlotCounts(*(np.array([one[n] for one in facts.slots]) for n in SlotCounts._fields))
    cues.expect_by_grammar(np.array([0, len(facts.slots)]), slots, expected := np.empty(1))
    times = max((node["count"] + cues.PRIOR) / 2 ** expected.item(), 1)
    plain, only = (f"the whole phrase is {likelihood(times, h, place='')}" for h in ("", "only "))
    # Its bits correct those of minLPR, so by themselves they may have either sign.
    joint = np.log2(node["min_lpr"]) + node["cohesion"] - start
    over = f" over the {start:g} that every phrase starts with" * bool(start)
    said = f"{plain} (with its weakest word, {joint:+.1f} bits{over})"
    return Reason(said, {"ratio": times}, supporting=plain, opposing=only)


def _attraction_reason(facts: Facts) -> Reason:
    node = facts.node
    how = "seek each other out" if node["attraction"] > 0 else "attract each other little"
    said = f"its words {how}"
    if (corpus := facts.corpus) is None or not facts.slots:
        return Reason(said)
    counts, openings = np.array([node["count"]]), np.array([s["word_slots"] for s in facts.slots])
    times = 2 ** cues.attraction_cues(corpus, counts, _words(facts), openings)["over chance"].item()
    lemmas = split_phrase(node["phrase"])[0]
    uses = corpus.index.sizes(corpus.lemmas.find(lemmas))
    rarest, held = lemmas[uses.argmin()], _percent(node["count"], uses.min())
    often = f"{times:,.0f} times as often as" if times >= 1.5 else "hardly more often than"
    return Reason(
        f"{said} (they meet {often} by chance, in {held} of the uses of "
        f"“{as_worded(node, rarest)}” in any form)",
        {"over_chance": times, "rarest_word": rarest, "its_uses": int(uses.min())},
    )


def _exclusivity_reason(facts: Facts) -> Reason:
    node, bits = facts.node, facts.node["exclusivity"]
    words = "its words" if node["length"] == 2 else "its two rarest words"
    if (corpus := facts.corpus) is None:
        return Reason(f"{words} meet in {'few' if bits > 0 else 'many'} other ways")
    meetings = max(count_meetings(corpus, _words(facts)).item(), node["count"])
    held = _percent(node["count"], meetings)
    held = f"{'only ' * (bits < 0)}about {held}" if held[0].isdigit() else held
    return Reason(
        f"it accounts for {held} of the times that {words} are near each other",
        {"meetings": round(meetings)},
    )


def _cloze_reason(facts: Facts) -> Reason:
    node, easy = facts.node, facts.node["cloze"] > 0
    if facts.slots is None:
        return Reason(f"its outer words are {'easy' if easy else 'hard'} to guess")
    lemmas = split_phrase(node["phrase"])[0]
    ends = [(facts.slots[n]["word_slots"], n) for n in (0, len(lemmas) - 1)]
    openings, end = min(ends) if easy else max(ends)
    calls = "calls" if easy else "does not call"
    worded, word = usual_words(node), as_worded(node, lemmas[end])
    filled = f"{_percent(node['count'], openings)} of “{with_slot(worded, end)}”"
    forms = "in any form, " * (worded.lower() != node["phrase"])
    return Reason(
        f"the rest {calls} for “{word}” ({forms}it fills {filled})",
        {"word": lemmas[end], "word_slots": openings},
    )


def _frequency_reason(facts: Facts) -> Reason:
    count, against = facts.node["count"], facts.node["frequency"] <= 0
    degree = "rare" if against else "recurrent" if count < 64 else "frequent"
    if against and count > 32:
        degree = "so common that it needs more evidence than most"
    return Reason(f"it is {degree} ({counted(count, 'use')})", {"count": count})


def _dispersion_reason(facts: Facts) -> Reason:
    node, uses = facts.node, facts.occurrences
    documents, figures = counted(node["documents"], "document"), {"documents": node["documents"]}
    if node["dispersion"] == 0:
        spread = f"well spread, over {documents}" if node["documents"] > 1 else "not bunched"
        return Reason(f"it is {spread}", figures)
    if node["dispersion"] > -1:
        said = f"its uses, in {documents}, are a little less varied than chance would make them"
        return Reason(said, figures)
    if not uses:
        return Reason(f"its uses, in {documents}, are bunched or repeat one passage", figures)
    around = _around(uses)
    (expected,) = cues.documents_by_chance(uses.corpus, np.array([node["count"]]))
    compared, passages = min(len(uses), COMPARED), around["passages"].item()
    figures |= {"seen": compared, "passages": passages, "documents_by_chance": expected}
    measured = cues.dispersion_cues(np.array([node["documents"]]), np.log2([expected]), around)
    if next(iter(_each_cue(facts, "dispersion", measured))) == "passages":
        copies = _of_uses(facts, compared - passages, compared)
        return Reason(f"{copies} only repeat an earlier passage", figures)
    return Reason(f"its {node['count']:,} uses are bunched in {documents}", figures)


def _boundaries_reason(facts: Facts, among_cues: Sequence[str] = ()) -> Reason:
    good, uses = facts.node["boundaries"] >= 0, facts.occurrences
    if not uses:
        return Reason(f"it {'often' if good else 'seldom'} borders on {_MARK}")
    around = _around(uses)
    figures = {
        "seen": around["seen"].item(),
        "closing": neighbours(around, "after", "barrier").item(),
        "opening": neighbours(around, "before", "barrier").item(),
        "alone": around["alone"].item(),
        "cut": neighbours(around, "after", "clitic").item(),
    }
    measured = cues.boundary_cues(around, _words(facts), habits_of(uses.corpus))
    # A cue that measures nothing cannot be the reason.
    fit = [n for n in among_cues or measured if n == "closing" or measured[n].item()]
    chief = next(name for name in _each_cue(facts, "boundaries", measured) if name in fit)
    part = _of_uses(facts, figures[chief.partition(",")[0]], figures["seen"])
    first, last = _outer_words(facts.node)
    ends = "can end a run of words" if good else "looks unfinished"
    starts = "can start a run of words" if good else "seems to start too late"
    how = f"a run of words {'more' if good else 'less'} often than"
    said = {
        "closing": f"it {ends} ({_MARK} follows {part})",
        "opening": f"it {starts} ({_MARK} precedes {part})",
        "closing, for its word": f"it ends {how} {last} usually does ({_MARK} follows {part})",
        "opening, for its word": f"it starts {how} {first} usually does ({_MARK} precedes {part})",
        "alone": f"it stands alone, between punctuation marks or numbers, in {part}",
        "cut": f"a clitic is joined to its last word in {part}",
    }
    return Reason(said[chief], figures)


def _ends_reason(facts: Facts) -> Reason:
    node, uses = facts.node, facts.occurrences
    if node["ends"] > -_SLIGHT:
        how = "suit a set phrase" if node["ends"] >= _SLIGHT else "say little either way"
        return Reason(f"its outer words {how}")
    if not uses:
        return Reason("its outer words seldom begin or end a set phrase")
    sample = uses[:: len(uses) // 256 + 1]
    usual = pc.equal(pc.utf8_lower(sample.wordings()), node["display"].lower())
    span, around = sample.spans[[max(pc.index(usual, True).as_py(), 0)]], _around(uses)
    measured = cues.end_cues(uses.corpus, span, around, _words(facts), habits_of(uses.corpus))
    bits, (first, last) = _each_cue(facts, "ends", measured), _outer_words(node)
    chief = next(iter(bits))
    if bits[chief] > -_SLIGHT:
        return Reason("its outer words do less for it than those of most set phrases")
    value = measured[chief].item()
    how = "often" if value > 0 else "seldom" if value < -1 else "only now and then"
    inflected = _of_uses(facts, around["inflected"].item(), around["seen"].item())
    common = "is a very common word" if value > 10 else "is not among the commonest words"
    said = {
        "first is common": f"{first} {common}",
        "last is common": f"{last} {common}",
        "first opens": f"elsewhere {first} {how} follows {_MARK}",
        "first closes": f"elsewhere {first} {how} comes before {_MARK}",
        "last opens": f"elsewhere {last} {how} follows {_MARK}",
        "last closes": f"elsewhere {last} {how} comes before {_MARK}",
        "first is inflected": f"its first word is inflected in {inflected}",
        "last is inflected": "its last word is usually inflected",
    }
    if chief not in said:
        written = (
            "is written as one" if chief == "one word" else "starts in the middle of a written"
        )
        return Reason(f"it {written} word", _notable(bits))
    end = "begin" if chief.startswith("first") else "end"
    return Reason(f"few set phrases {end} as it does ({said[chief]})", _notable(bits))


def _outer_words(node: Mapping[str, Any]) -> list[str]:
    lemmas = split_phrase(node["phrase"])[0]
    return [f"“{as_worded(node, lemmas[end])}”" for end in (0, -1)]


def _context_reason(facts: Facts) -> Reason:
    bits, uses = facts.node["context"], facts.occurrences
    if abs(bits) < _SLIGHT:
        return Reason("the words around it say little either way")
    said = (
        f"the words around it are typical of {'a set phrase' if bits > 0 else 'a chance sequence'}"
    )
    if not uses:
        return Reason(said)
    around = _around(uses)
    measured = cues.context_cues(around)
    chief, own = next(iter(_each_cue(facts, "context", measured).items()))
    # A neighbour that is absent, or that does little, would be a poor reason to give.
    if measured[chief][0] <= _OFTEN or own / bits < 0.5:
        return Reason(said)
    trait, side = chief.split()
    found, seen = neighbours(around, side, trait).item(), around["seen"].item()
    neighbour = _classes(facts)["ADP"] if trait == "adposition" else cues.NEIGHBOURS[trait]
    word = commonest_neighbour(uses.corpus, uses.spans, side, trait)
    stands = "precedes" if side == "before" else "follows"
    return Reason(
        f"{said} ({neighbour}, such as “{word}”, {stands} {_of_uses(facts, found, seen)})",
        {"seen": seen, "side": side, "neighbour": trait, "word": word, "uses": found},
    )


def _independence_reason(facts: Facts) -> Reason:
    node = facts.node
    if node["independence"] > -_SLIGHT:
        return Reason("any one longer phrase holds few of its uses")
    # A lattice of its own: the phrase, and then those above it, unbroken ones first.
    nodes = [node, *facts.longer().sort_by("gapped").to_pylist()]
    phrases, counts = ([one[name] for one in nodes] for name in ("phrase", "count"))
    direct = Below(np.append(0, np.arange(len(nodes))), np.zeros(len(nodes) - 1, np.int32))
    outlines = _outlines(nodes, facts.tagset)
    holder = cues.holders(direct, _numbered(phrases)[0], np.array(counts), outlines, facts.tagset)[
        0
    ]
    if holder < 0:  # a part of a lattice may lack it
        return Reason("one longer phrase holds many of its uses")
    longer = nodes[holder]
    held = uses_held(facts.corpus, node, longer)
    return Reason(
        f"the longer “{longer['display']}” accounts for {held.of(node['count'])}",
        {"longer": longer["phrase"], "its_count": longer["count"]},
    )


def _shape_reason(facts: Facts) -> Reason:
    node, outline = facts.node, _outlines([facts.node], facts.tagset)
    if abs(node["shape"]) < _SLIGHT:
        return Reason("its word classes say little either way")
    bare_nouns = facts.corpus is not None and habits_of(facts.corpus).bare_nouns
    fitting = {name: cue for name, cue in cues.shape_cues(outline, bare_nouns).items() if cue[0]}
    bits = _notable(_each_cue(facts, "shape", fitting))
    words = _classes(facts)
    by_mask = {CLASS_BIT[name]: said for name, said in words.items()}
    first, last = (
        f"the marker {word}" if among(mask, "PART") else by_mask[mask.item()]
        for word, mask in zip(_outer_words(node), (outline.first, outline.last), strict=True)
    )
    pair = node["length"] == 2 and not node["gapped"]
    classes = f"as {first} and {last}" if pair else f"from {first} to {last}"
    telling = (name for name, own in bits.items() if own * node["shape"] > 0)
    if inside := next((name.split()[0] for name in telling if name.endswith(" inside")), None):
        classes += f", with {words[inside]} inside"
    how = "for" if node["shape"] > 0 else "against"
    tagged = f"it is tagged {classes}" if pair else f"its tags run {classes}"
    return Reason(f"its word classes count {how} it ({tagged})", bits)


def _classes(facts: Facts) -> dict[str, str]:
    return _CLASSES | ({"ADP": "a postposition"} if facts.settings.head_final else {})


def _first_shape_reason(facts: Facts) -> Reason:
    bits = facts.node["shape"]
    how = "suit a phrase" if bits > 0 else "suggest a fragment or a name"
    return Reason(f"its word classes {how if bits else 'say nothing either way'}")


def _capitals_reason(facts: Facts) -> Reason:
    if facts.node["capitals"] < 0:
        return Reason(
            "it is usually written with a capital, as names and titles are", compound=True
        )
    return Reason("no capital marks it as a name")


def _gap_reason(facts: Facts) -> Reason:
    node = facts.node
    if not node["gapped"]:
        return Reason("it has no gap")
    below = facts.shorter()
    counts, gaps = (np.append(node[name], below[name].to_numpy()) for name in ("count", "gapped"))
    steps = np.arange(1, len(counts), dtype=np.int32)
    direct = Below(np.append(0, np.full(len(counts), len(steps))), steps)
    completes = np.zeros(len(counts), np.bool_)
    cues.find_completions(direct, counts, gaps.astype(np.int32), completes)
    verb = among(_outlines([node], facts.tagset).first, "VERB AUX").item()
    whole = facts.is_candidate(" ".join(split_phrase(node["phrase"])[0]))
    figures = {"verb": verb, "also_unbroken": whole, "completes_a_part": completes[0].item()}
    against = "it has a gap, and few gapped sequences are formulaic"
    if completes[0] and verb:
        said = "it has a gap, but its unbroken part seldom occurs without it"
    elif verb and whole:
        said = "it has a gap, but starts with a verb, and its words also occur unbroken"
    elif node["gap"] >= 0:
        said = "its gap looks like a real slot"
    else:
        said = against
    return Reason(said, figures, opposing=against, compound=True)


def _term(name: str, reason: Callable[[Facts], Reason], question: str) -> Term:
    return Term(name, partial(_bits, name), reason, question, refines_lpr=name == "cohesion")


TERMS = (
    _term("cohesion", _cohesion_reason, "Is the whole phrase tied?"),
    _term("attraction", _attraction_reason, "Do its words seek each other out?"),
    _term("exclusivity", _exclusivity_reason, "When they meet, is it in this phrase?"),
    _term("cloze", _cloze_reason, "Could you guess its first word, and its last?"),
    _term("frequency", _frequency_reason, "Is it in common use?"),
    _term("dispersion", _dispersion_reason, "Is it more than one text's habit?"),
    _term("boundaries", _boundaries_reason, "Is it complete?"),
    _term("ends", _ends_reason, "Can its outer words begin and end a phrase?"),
    _term("context", _context_reason, "Do its neighbours treat it as a unit?"),
    _term("independence", _independence_reason, "Does it live on its own?"),
    _term("shape", _shape_reason, "Do its word classes fit a phrase?"),
    _term("capitals", _capitals_reason, "Is it more than a name?"),
    _term("gap", _gap_reason, "Is its gap a real slot?"),
)

_FIRST_REASONS: dict[str, Callable[[Facts], Reason]] = {
    "cohesion": partial(_cohesion_reason, start=0),
    "shape": _first_shape_reason,
    "boundaries": partial(_boundaries_reason, among_cues=("closing", "alone")),
}
FIRST_TERMS = tuple(
    replace(term, measure=None, reason=_FIRST_REASONS.get(term.name, term.reason))
    for term in TERMS
    if term.name not in ("ends", "context", "capitals")
)
"""Those that a format-1 lattice stores. They can be explained, but no longer measured."""


def _around(uses: Occurrences) -> Array:
    return surroundings_of(uses.corpus, uses.spans, uses.length, uses.gap)


def _words(facts: Facts) -> Ngrams:
    assert facts.corpus is not None
    return lemmas_in(facts.corpus, pa.array([facts.node["phrase"]]))


def _notable(bits: Mapping[str, float]) -> dict[str, float]:
    return {name: round(value, 1) for name, value in bits.items() if abs(value) >= _SLIGHT}


def _numbered(texts: list[str]) -> tuple[Ngrams, pa.Array]:
    """A few phrases or tag sequences as n-grams, with the names of their symbols."""
    names = pc.unique(pc.list_flatten(pc.split_pattern(spelled := pa.array(texts), " ")))
    names = names.filter(pc.not_equal(names, GAP))
    return unspell(spelled, names), names


def _outlines(nodes: Sequence[Mapping[str, Any]], tagset: Tagset) -> Outlines:
    tags, lemmas = (_numbered([node[name] for node in nodes]) for name in ("tags", "phrase"))
    return Outlines.of(*tags, *lemmas, tagset)


def _percent(part: int, whole: float) -> str:
    return "under 1%" if 100 * part < whole else f"{min(part / whole, 1):.0%}"


def _of_uses(facts: Facts, part: int, seen: int) -> str:
    uses = f"its {seen} uses" if seen == facts.node["count"] else f"{seen} sampled uses"
    return f"{'all' if part == seen else part or 'none'} of {uses}"
