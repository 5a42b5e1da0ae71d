"""What if: change a decision or a setting, and see what follows. The address holds the changes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

import lattice_graph as lg
from explorer.components import fields, markup, messages, widgets
from explorer.components.markup import address, counted, tag
from explorer.server import open_lattices, session, state
from explorer.server.open_lattices import OpenLattice
from lattice_graph.explanation.margin import rivals_of
from lattice_graph.explanation.report import bits
from lattice_graph.explanation.verdicts import CLOSE
from lattice_graph.lattice.decisions import decide
from lattice_graph.lattice.folder.store import rewriting
from lattice_graph.lexicon.judgements import as_pins, follow_judgements, read_judgements
from lattice_graph.lexicon.pins import Pins, pins_after
from lattice_graph.lookup.parser import resolve

_STATES = {"on": True, "off": False, "free": None}
_SAID = {"on": "forced in", "off": "forced out", "free": "free to compete"}
_WHOLESALE = {"unpin": "Every pin freed", "apply": "Your judgements as pins"}
_CLEARING = "A shorter winner explains part of the strength of each longer phrase that holds it."
_OVERLAP = "Two winners that claim the same words of the text weaken each other."
_OUTDATED = "The lattice or your judgements have changed meanwhile, so nothing was saved."
_SIZE, _PINS = 6, 100
_EXPLAINED = 200  # of the flips in a download, as each verdict reads the corpus


class Scenario(NamedTuple):
    revision: str
    settings: dict[str, Any]
    pins: Pins


def show() -> None:
    opened = session.current()
    lattice = opened.lattice
    widgets.heading("What if", "Try a change and see what flips. Nothing is stored until you save.")
    if saved := st.session_state.pop("saved", None):
        markup.show(tag("p.done", saved, role="status"))
    left, right = st.columns(2)
    with left:
        _force(lattice)
    with right:
        settings = _settings(opened)
    actions = st.container(horizontal=True, vertical_alignment="center")
    with actions:
        markup.show(_changes(lattice))
    with widgets.guarded():
        judged = as_pins(read_judgements(lattice)) if state.get("apply") else {}
        scenario = Scenario(opened.revision, settings, _pins(lattice, judged))
        if settings or scenario.pins != (lattice.pins, lattice.judgement_pins):
            _show_outcome(opened, scenario, judged, actions)
        else:
            st.session_state.pop("scenario", None)
            markup.show(_suggestions(lattice))
    _list_pins(lattice)


def _show_outcome(
    opened: OpenLattice, scenario: Scenario, judged: dict[str, bool], actions: DeltaGenerator
) -> None:
    lattice = opened.lattice
    after = _outcome(lattice, scenario)
    flips = lg.flips(lattice, after)
    entered = pc.sum(flips["selected"], min_count=0).as_py()
    sizes = {
        "would enter the lexicon": entered, "would leave it": len(flips) - entered,
        f"phrases, from {lattice.size:,}": after.size,
    }  # fmt: skip
    if lattice.settings == after.settings:  # other settings measure cost on another scale
        sizes["bits of total cost (lower is better)"] = bits(after.cost - lattice.cost)
    markup.show(markup.figures(sizes))
    # Only these can change unseen. The user's own changes stand in the fields.
    visit, basis = st.session_state["visit"], (opened.revision, judged)
    seen, visit["basis"] = visit.get("basis") == basis, basis
    columns = {"change": "Change", "display": "Phrase", "count": "Count", "why": "Why"}
    with actions:
        widgets.download_table(
            "Every flip", "flips.tsv", partial(_with_reasons, lattice, after, flips)
        )
        save = st.button("Save in this lattice", type="primary", icon=":material/save:")
    if save and seen:
        _save(opened, after)
    elif save:
        markup.show(messages.problem(f"{_OUTDATED} This is what would happen now."))
    if len(flips):
        widgets.table(
            flips, columns, key="flips", size=_SIZE, dress=partial(_flip_row, lattice, after)
        )
    else:
        markup.show(tag("p", "No decision flips."))


def _force(lattice: lg.Lattice) -> None:
    with st.form("force", clear_on_submit=True, height="stretch"):
        typed = st.text_input("Force a phrase", placeholder="Any candidate, as you would write it")
        with st.container(horizontal=True):
            pressed = {
                "off": st.form_submit_button("Force out", icon=":material/close:"),
                "on": st.form_submit_button("Force in", icon=":material/check:"),
                "free": st.form_submit_button("Free", icon=":material/lock_open:"),
            }
        for force in pressed:
            if pressed[force] and typed.strip():
                with widgets.guarded():
                    pins_after(lattice, {typed: None})  # refuses what is no candidate
                    state.go(**_forcing(resolve(lattice, typed), force))


def _settings(opened: OpenLattice) -> dict[str, Any]:
    """Those that differ from the lattice's own. They are in no form, so what is shown is saved."""
    own = opened.lattice.settings
    with st.container(border=True, height="stretch"):
        label = "C, the price of an entry: higher gives fewer phrases"
        price = fields.number(label, "C", float(own.C), step=0.5, format="%g")
        toggle = partial(fields.switch, widget=st.toggle)
        with st.container(horizontal=True, vertical_alignment="center"):
            chosen = {
                "C": price,
                "clearing": toggle("Clearing", "clearing", own.clearing, help=_CLEARING),
                "overlap": toggle("Overlap", "overlap", own.overlap, help=_OVERLAP),
            }
    return {name: value for name, value in chosen.items() if value != getattr(own, name)}


def _forcing(phrase: str, force: str | None = None) -> dict[str, object]:
    """The changes to the address after which nothing is said of this phrase, or only `force`."""
    return {"flips": None} | {
        name: [p for p in state.get_all(name) if p != phrase] + [phrase] * (name == force)
        for name in _STATES
    }


def _chip(text: str, action: str, changes: dict[str, object]) -> Markup:
    return tag("span.change", text, " ", tag("a", action, href=markup.here(**changes)))


def _requests() -> dict[str, str]:
    return {phrase: force for force in _STATES for phrase in state.get_all(force)}


def _name(lattice: lg.Lattice, phrase: str) -> str:
    return f"“{lattice[phrase]['display'] if phrase in lattice else phrase}”"


def _changes(lattice: lg.Lattice) -> Markup:
    shown = [
        _chip(f"{_name(lattice, p)} {_SAID[how]}", "undo", _forcing(p))
        for p, how in _requests().items()
    ]
    shown += [_chip(text, "undo", {n: None}) for n, text in _WHOLESALE.items() if state.get(n)]
    return tag("div.cloud", *shown)


def _list_pins(lattice: lg.Lattice) -> None:
    """Every stored pin, those set by hand first."""
    if not lattice.pins:
        return
    judged, requests = as_pins(read_judgements(lattice)), _requests()

    def chip(phrase: str) -> Markup:
        on = lattice.pins[phrase]
        text = f"{_name(lattice, phrase)} is pinned {'in' if on else 'out'}"
        if phrase in lattice.judgement_pins:
            text += " by your judgement"
        elif judged.get(phrase, on) != on:
            text += " by hand, against your judgement"
        return _chip(text, "free", _forcing(phrase, "free"))

    phrases = sorted(
        set(lattice.pins) - set(requests), key=lambda p: (p in lattice.judgement_pins, p)
    )
    place, first = st.container(), fields.pager(len(phrases), "pins", _PINS)
    free_all = tag("a", "Free them all", href=markup.here(unpin=1))
    lead = markup.join([counted(len(lattice.pins), "pin"), free_all], " · ")
    chips = tag("div.cloud", *map(chip, phrases[first : first + _PINS]))
    with place:
        markup.show(markup.section("Pins", lead, chips))


def _pins(lattice: lg.Lattice, judged: dict[str, bool]) -> Pins:
    if state.get("unpin"):
        lattice = replace(lattice, pins={}, judgement_pins=frozenset())
    return pins_after(lattice, {p: _STATES[how] for p, how in _requests().items()}, judged)


def _outcome(lattice: lg.Lattice, scenario: Scenario) -> lg.Lattice:
    if st.session_state.get("scenario", [None])[0] != scenario:
        if st.session_state.pop("scenario", None) and scenario.settings:
            open_lattices.tidy()  # so that two graphs' links are never in memory at once
        with widgets.progress():
            after = decide(lattice, replace(lattice.settings, **scenario.settings), *scenario.pins)
        st.session_state["scenario"] = scenario, after
    return st.session_state["scenario"][1]


def _suggestions(lattice: lg.Lattice) -> Markup | None:
    """Frequent phrases that only just won."""
    common = lattice.lexicon.sort_by([("count", "descending")])[:500]
    links = [
        tag("a.phrase", node["display"], href=address("what_if", off=node["phrase"]))
        for node in common.filter(pc.less(common["margin"], CLOSE))[:16].to_pylist()
    ]
    lead = "These won narrowly. Click one to force it out."
    return markup.section("Close calls", lead, tag("div.cloud", *links)) if links else None


def _flip_row(before: lg.Lattice, after: lg.Lattice, node: dict[str, Any]) -> dict[str, Any]:
    sign = ("won", "✓ enters") if node["selected"] else ("lost", "✕ leaves")
    cause, verdict = _cause(before, after, node, markup.phrase_link), _verdict(after, node)
    why = tag("div", cause) + tag("div" + ".muted.small" * bool(cause), verdict)
    return node | {"change": tag(f"span.chip.{sign[0]}", sign[1]), "why": why}


def _with_reasons(before: lg.Lattice, after: lg.Lattice, flips: pa.Table) -> pa.Table:
    """The flips with the page's Change and Why, as text."""
    whys = []
    for number, node in enumerate(flips.to_pylist()):
        cause = _cause(before, after, node, lambda _, display: f"“{display}”")
        verdict = _verdict(after, node) if number < _EXPLAINED else ""
        whys.append(
            markup.join([cause, verdict], " ").striptags() or "The settings tip the balance."
        )
    changes = pc.if_else(flips["selected"], "enters", "leaves")
    return flips.add_column(0, "change", changes).append_column("why", pa.array(whys, pa.string()))


def _verdict(after: lg.Lattice, node: dict[str, Any]) -> str:
    return lg.explain(after, node["phrase"]).verdict if node["pinned"] is None else ""


def _cause(
    before: lg.Lattice, after: lg.Lattice, node: dict[str, Any], name: Callable[[str, str], str]
) -> object:
    """The change nearest to a flip: its own pin, or a rival that flipped too."""
    if node["pinned"] != before.node(node["id"])["pinned"]:
        if node["phrase"] in after.judgement_pins:
            return "It follows your judgement."
        return "You freed it." if node["pinned"] is None else "You forced it."
    for lattice in (before, after):
        for rival in rivals_of(lattice, node["id"]):
            if (now := after.node(rival.id)["selected"]) != before.node(rival.id)["selected"]:
                link = name(rival.phrase, rival.display)
                fate = "takes its place" if now else "is out of its way"
                return markup.join([f"The {rival.relation} ", link, f" {fate}."])
    # Under new settings, the new verdict says it all.
    return "Flips among its neighbours tip the balance." * (before.settings == after.settings)


def _save(opened: OpenLattice, after: lg.Lattice) -> None:
    with widgets.progress(), rewriting(opened.folder) as write:
        if open_lattices.revision_of(opened.folder) != opened.revision:
            raise lg.LatticeGraphError(_OUTDATED)
        write(after, decisions_only=True)
    follow_judgements(opened.folder)
    del st.session_state["scenario"]
    st.session_state["saved"] = f"Saved. The lexicon now has {counted(after.size, 'phrase')}."
    state.go(**dict.fromkeys(state.parameters().keys() - {"lattice"}))
    st.rerun()
