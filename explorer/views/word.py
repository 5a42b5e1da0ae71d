"""Word: a word's phrases, laid out as in a dictionary."""

from collections import Counter
from itertools import groupby

import streamlit as st
from markupsafe import Markup

import lattice_graph as lg
from explorer.components import fields, markup, widgets
from explorer.components.markup import address, counted, phrase_link, tag
from explorer.components.status import judgement_label
from explorer.server import session, state
from lattice_graph.explanation.drawing import fate_of
from lattice_graph.lattice.evidence import Node
from lattice_graph.lexicon.judgements import NONE, Judgements, read_judgements
from lattice_graph.phrases import GAP
from lattice_graph.usage.headwords import Family, Headword, Pattern, SeveralWordsError, by_headword

_FAMILIES, _MANY, _MEMBERS, _SUGGESTED = 8, 60, 25, 40


def show() -> None:
    folder, revision, lattice = opened = session.current()
    title, side = st.columns([3, 2], vertical_alignment="center")
    with (tools := side.container(horizontal=True)):
        typed = fields.search("Look up a word", "w", "Look up a word").strip()
    if not typed:
        with title:
            widgets.heading("Word", "Type a word, in any form, to see its phrases by pattern.")
        words = _richest(lattice)
        links = (tag("a.phrase", word, href=address("word", w=word)) for word in words)
        markup.show(markup.section("Or try one of these", None, tag("div.cloud", *links)))
        return
    judgements, families = read_judgements(folder), _MANY if state.get("more") else _FAMILIES
    try:
        entry = _entry(f"{revision} {judgements}", typed, families, lattice, judgements)
    except SeveralWordsError as several:
        with title:
            markup.show(tag("h1", typed), _several_words(lattice, typed, several.phrase))
        return
    facts: list[object] = [f"in {counted(entry.winners, 'phrase')} of the lexicon"]
    if entry.count is not None:
        facts.insert(0, f"{entry.count:,}× in the corpus")
    facts += [tag("a", f"see also {w}", href=address("word", w=w)) for w in entry.other_lemmas]
    listing = address("lexicon", search=entry.lemma, families=0)
    facts.append(tag("a", "list them all", href=listing))
    if entry.winners:
        facts.append(tag("a", "review them", href=address("review", find=entry.lemma)))
        with tools:
            widgets.export_menu(opened, entry.winners, headword=entry.lemma)
    with title:
        markup.show(tag("h1", entry.lemma), tag("p.muted", markup.join(facts, " · ")))
    note = "+ opens a family of variants. Frequent non-winners: ✕ lost, ○ never competed."
    parts = [tag("p.muted.small", note if entry.patterns else "No candidate holds this word.")]
    for word_class, patterns in groupby(entry.patterns, lambda pattern: pattern.word_class):
        parts.append(tag("h2.lexeme", entry.lemma, " ", tag("i", word_class)))
        parts.append(tag("div.patterns", *(_pattern(p, entry.lemma, judgements) for p in patterns)))
    markup.show(*parts)


def _several_words(lattice: lg.Lattice, typed: str, phrase: str) -> Markup:
    words = (
        tag("a", word, href=address("word", w=word)) for word in phrase.split(" ") if word != GAP
    )
    link = phrase_link(typed, "Look it up as a phrase →")
    parts = tag("p", "This counts as several words: ", markup.join(words, " + "), ". ", link)
    if lattice.corpus is None:
        return parts
    count = lg.concordance(lattice, typed, exact=True, limit=0).total
    lines = tag("a", "see the lines", href=address("concordance", q=typed, how="As typed"))
    return tag("p.muted", f"{count:,}× in the corpus, as typed · ", lines) + parts


def _richest(lattice: lg.Lattice) -> list[str]:
    """The content words that head the most of the best winners."""
    best = lattice.lexicon[:2000]
    laid = by_headword(lattice, best.append_column("family", best["phrase"]))
    listed = laid["headword"].to_pylist()
    return sorted(word for word, _ in Counter(listed).most_common(_SUGGESTED))


@st.cache_resource(max_entries=16, show_spinner=False)
def _entry(
    state: str, word: str, families: int, _lattice: lg.Lattice, _said: Judgements
) -> Headword:
    return lg.headword(_lattice, word, families=families, losers=2 * families, judgements=_said)


def _pattern(pattern: Pattern, lemma: str, judgements: Judgements) -> Markup:
    longer = not state.get("more")
    href = address("word", w=lemma, more=1) if longer else address("lexicon", search=lemma)
    has_dice = any(family.head["log_dice"] is not None for family in pattern.families)
    headings = "count", "per million", "logDice" if has_dice else ""
    return tag(
        "section",
        tag(
            "div.entry.head",
            tag("h2", pattern.name),
            *(tag("span.number", name) for name in headings),
        ),
        *(_family(family, judgements) for family in pattern.families),
        tag("a.small.more", f"{pattern.more:,} more", href=href) if pattern.more else None,
    )


def _family(family: Family, judgements: Judgements) -> Markup:
    if not family.others:
        return tag("div.entry", _cells(family.head, judgements))
    members = [tag("div.entry", _cells(node, judgements)) for node in family.others[:_MEMBERS]]
    if len(family.others) > _MEMBERS:
        members.append(tag("p.muted.small.more", f"and {len(family.others) - _MEMBERS:,} more"))
    head = _cells(family.head, judgements, tag("span.kin", f"and {len(family.others):,} like it"))
    return tag("details", tag("summary.entry", head), *members)


def _cells(node: Node, judgements: Judgements, kin: Markup | None = None) -> Markup:
    fate = fate_of(node)
    sign = None if node["selected"] else tag("span.small", f" {fate.sign}", title=fate.word)
    dice = "" if node["log_dice"] is None else f"{node['log_dice']:.1f}"
    numbers = (
        ()
        if node["count"] is None
        else (f"{node['count']:,}", markup.rate(node["per_million"]), dice)
    )
    judgement = judgements.get(node["phrase"], NONE)
    link = phrase_link(node["phrase"], judgement.name or node["citation"])
    name = tag(f"span.{fate.kind}", link, sign, judgement_label(judgement), kin)
    return markup.join([name, *(tag("span.number", number) for number in numbers)])
