"""Phrase: why one phrase won or lost. Words and examples come first, bits and formulas second."""

import re
from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from markupsafe import Markup

import lattice_graph as lg
from explorer.components import evidence, fields, markup, sheet, usage, widgets
from explorer.components.markup import address, counted, phrase_link, section, tag
from explorer.components.status import chip, sentence, with_chip
from explorer.server import session
from lattice_graph.explanation import report
from lattice_graph.explanation.drawing import PRINT, Pen, fate_of, percent
from lattice_graph.explanation.neighbourhood import Neighbourhood, draw
from lattice_graph.lattice.evidence import Node
from lattice_graph.lexicon import edits
from lattice_graph.lexicon.judgements import ACCEPTED, NONE, REJECTED, read_judgements
from lattice_graph.usage.profile import Profile
from lattice_graph.wording import ratio

_NODE_COLUMNS = {"display": "Phrase", "status": "Outcome", "count": "Count"}
_QUESTIONS = {"won": "losers-around", "lost": "who-beat", "hard_covered": "hard-cover"}


def show() -> None:
    folder, _, lattice = session.current()
    title, box = st.columns([5, 2], vertical_alignment="center")
    with box:
        typed = fields.search("Look up a phrase", "q", "Look up any phrase")
    if not typed.strip():
        with title:
            widgets.heading("Phrase", "Type any phrase, with * for a gap, to see how it fared.")
        markup.show(section("Or try one of these", None, widgets.sampler(lattice)))
        return
    explanation = lg.explain(lattice, typed)
    phrase, node = explanation.phrase, explanation.node
    if node:
        st.session_state["last phrase"] = phrase
    occurs = lattice.corpus is not None and bool(explanation.examples)
    profile = lg.profile(lattice, phrase, examples=0) if occurs else None
    with title:
        markup.show(_title(explanation, typed, profile))
    markup.show(_verdict(explanation))
    around = explanation.neighbourhood
    if around and len(around.neighbours):
        markup.show(tag("div.stage", draw(around, Pen(), lambda q: address("phrase", q=q))))
    _actions(folder, explanation, around)

    markup.show(_evidence(explanation), profile and usage.summary(lattice, profile))
    if lines := sum(explanation.readings.values()) or (profile and profile.count):
        usage.concordance(lattice, typed, lines)
    elif lattice.corpus is None:
        markup.show(tag("p.muted", "This copy leaves its corpus out, so there is no text to show."))
    if around and len(around.neighbours):
        _all_neighbours(around)


def _title(explanation: lg.Explanation, typed: str, profile: Profile | None) -> Markup:
    node = explanation.node
    name = explanation.citation or typed
    facts: list[object] = []
    if explanation.phrase != name.lower():
        facts.append(f"lemmas: {explanation.phrase}")
    if kind := explanation.kind:
        facts.append(tag("a", kind, href=address("lexicon", kind=kind)))
    if node:
        facts.append(tag("a", node["tags"], href=address("lexicon", tags=node["tags"])))
        facts.append(f"{node['count']:,}× in {counted(node['documents'], 'document')}")
        facts.append(tag("span", "all forms counted", title=report.ALL_FORMS))
    if profile:
        facts.append(f"{markup.rate(profile.per_million)} per million")
    if node:
        facts.append(f"score {ratio(node['score'])}")
    if (confidence := explanation.confidence) is not None:
        meaning = "The chance that a judge accepts it"
        facts.append(tag("span", f"confidence {confidence:.2f}", title=meaning))
    title = tag("div.title", tag("h1", name), chip(node))
    return title + tag("p.muted", markup.join(facts, " · ")) + _family(explanation.family)


def _family(family: Sequence[Node]) -> Markup:
    if len(family) < 2:
        return Markup()
    entry, *variants = (
        phrase_link(n["phrase"], n["display"]) for n in family[: report.VARIANTS + 1]
    )
    rest = len(family) - 1 - len(variants)
    more = f" and {rest:,} more" if rest else None
    return tag("p.muted.family", "Family: ", entry, ", with ", markup.join(variants, ", "), more)


def _verdict(explanation: lg.Explanation) -> Markup:
    """The library's sentences, in which each phrase that is named is a link."""
    named = dict(explanation.quoted)
    if winner := explanation.winner:
        named[winner["display"]] = winner["phrase"]
    pieces = [
        tag("span", "“", phrase_link(named[text[1:-1]], text[1:-1]), "”")
        if number % 2 and text[1:-1] in named
        else text
        for number, text in enumerate(re.split("(“[^”]*”)", explanation.verdict))
    ]
    examples = [tag("li", sentence(one), title=one.document) for one in explanation.examples]
    return tag(
        "div.opening",
        tag(f"p.verdict.{fate_of(explanation.node).kind}", *pieces),
        tag("ul.examples", *examples, aria_label="Examples") if examples else None,
    )


def _actions(folder: Path, explanation: lg.Explanation, around: Neighbourhood | None) -> None:
    phrase, node, author = explanation.phrase, explanation.node, sheet.author()

    @widgets.guarded()
    def judge(judgement: str) -> None:
        edits.edit(session.open_folder(folder).lattice, {phrase: {"judgement": judgement}}, author)

    with st.container(horizontal=True, vertical_alignment="center"):
        place = st.container()
        with widgets.guarded():
            own = read_judgements(folder).get(phrase, NONE)
            choices = ("Accept", ACCEPTED, "thumb_up"), ("Reject", REJECTED, "thumb_down")
            for label, value, icon in choices:
                chosen = own.judgement == value
                st.button(
                    value.capitalize() if chosen else label, icon=f":material/{icon}:",
                    type="primary" if chosen else "secondary", key=f"{value}-{phrase}",
                    on_click=judge, args=("" if chosen else value,),
                )  # fmt: skip
            remarks = [own.name, own.merged_into and f"merged into {own.merged_into}", own.note]
            if node:
                state = "off" if node["selected"] else "on"
                label = f"What if it had {'lost' if node['selected'] else 'won'}? →"
                recipe = _QUESTIONS.get(node["status"], "neighbourhood")
                question = address("cypher", recipe=recipe, phrase=phrase, run=1)
                remarks.insert(
                    0,
                    tag("a.button", label, href=address("what_if", **{state: phrase}))
                    + " "
                    + tag("a.button", "Ask the graph about this →", href=question),
                )
            with place:
                markup.show(tag("span.muted", markup.join(filter(None, remarks), " · ")))
        if around:
            words = re.findall(r"[\w-]+", around.centre["display"].replace("*", "_"))
            widgets.download(
                "Graph as SVG",
                f"{'-'.join(words) or 'phrase'}.svg",
                lambda file: file.write(draw(around, Pen(PRINT)).encode()),
            )


def _evidence(explanation: lg.Explanation) -> Markup:
    """In two columns, of which the score's terms take one to themselves."""
    terms = evidence.score_terms(explanation)
    won = bool(explanation.node and explanation.node["selected"])
    sections = [
        evidence.margin(explanation.contest, won) if explanation.contest else None,
        _listing("It gives way to", explanation.covered_by),
        _listing("Nearest candidates", explanation.nearest),
        _listing("The same words may also be", explanation.other_readings),
    ]
    words = evidence.predictability(explanation.words)
    sides: list[list[Markup | None]]
    sides = [[*sections, words], [terms]] if terms else [sections, [words]]
    return tag("div.columns.wide", *(tag("div", *side) for side in sides if any(side)))


def _listing(title: str, nodes: Sequence[Node]) -> Markup | None:
    rows = list(map(with_chip, nodes))
    return section(title, None, markup.table(rows, _NODE_COLUMNS)) if rows else None


def _all_neighbours(around: Neighbourhood) -> None:
    def dress(node: Node) -> Node:
        return {**with_chip(node), "share": percent(around.counted(node)["share"])}

    label = f"All {counted(len(around.neighbours), 'neighbour')}"
    if inside := fields.expander(label, "neighbours"):
        with inside:
            edges = {name: name.capitalize() for name in ("cover", "clear", "overlap")}
            columns = _NODE_COLUMNS | {"relation": "Relation", "share": "Holds or shares"} | edges
            widgets.table(around.neighbours, columns, key="near", size=15, dress=dress)
            markup.show(tag("p.muted.small", "Cover, clear and overlap are the model’s weights."))
