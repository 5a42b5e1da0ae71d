"""Review: accept, reject, rename, merge, annotate and add phrases."""

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import streamlit as st

import lattice_graph as lg
from explorer.components import fields, markup, sheet, widgets
from explorer.components.markup import address, counted, tag
from explorer.server import session, state
from explorer.server.open_lattices import OpenLattice
from lattice_graph.lattice.evidence import Node
from lattice_graph.lexicon import edits
from lattice_graph.lexicon.families import families_of, fold_families, variants_of
from lattice_graph.lexicon.judgements import (
    ACCEPTED,
    REJECTED,
    Judgements,
    nodes_of,
    read_judgements,
)
from lattice_graph.lookup.filters import Query, matching, search
from lattice_graph.runtime.arrays import flat
from lattice_graph.runtime.kernels import Array
from lattice_graph.usage.profile import PAGE_EFFORT, with_details

_SIZE, _BULK = 25, 20_000
_LISTS = {
    "The lexicon": Query(),
    "Not yet judged": Query(),
    "Close calls": Query(sort="margin", descending=False),
    "Near misses": Query(selected=False, statuses=("lost",), sort="margin", descending=False),
    "Not in the lexicon": Query(selected=False),
}
_LIKE = {
    "Like my choices": Query(),
    "Losers like my choices": Query(selected=False, statuses=("lost",)),
}
"""The unjudged phrases, by their likeness to those that she has accepted."""
_MINE = "My judgements"
_VERBS = {ACCEPTED: "Accept", REJECTED: "Reject"}


class _List(NamedTuple):
    """Rows with a `phrase`, and with its `evidence` if `taught` ordered them."""

    rows: pa.Table
    taught: lg.Likeness | None = None


def show() -> None:
    opened = session.current()
    folder, _, lattice = opened
    widgets.heading("Review", "Your judgements are saved at once, and outlive a rebuild.")
    with st.container(horizontal=True):
        text = fields.search("Search", "find", "Search", live=True)
        name = fields.choice(
            "List", "list", [*_LISTS, *_LIKE, _MINE], label_visibility="collapsed", width=215
        )
        with st.popover("Add a phrase", icon=":material/add:"), widgets.guarded():
            _add(lattice)
        bulk = st.popover("All at once", icon=":material/done_all:")
        menu = st.container(width="content")
    judgements = read_judgements(folder)
    with st.container(horizontal=True, vertical_alignment="center"):
        summary = st.container()
        if name in _LIKE:
            st.button("Learn again", icon=":material/refresh:", on_click=_learn_again)
        folds = name != _MINE and fields.switch("One row for each family", "families")
    phrases, taught = _kept_list(opened, name, text, folds, judgements)
    with menu:
        # The whole lexicon has the added phrases too.
        whole = name == "The lexicon" and not text.strip() and not folds
        listed = partial(nodes_of, lattice, flat(phrases["phrase"]))
        widgets.export_menu(opened, len(phrases), None if whole else listed)
    with bulk, widgets.guarded():
        _in_bulk(opened, phrases["phrase"], judgements)
    tally = Counter(judgement.judgement for judgement in judgements.values())
    so_far = f" · {tally[ACCEPTED]:,} accepted and {tally[REJECTED]:,} rejected so far"
    pins = tag("a", "Apply them as pins →", href=address("what_if", apply=1))
    with summary:
        markup.show(
            tag("b", counted(len(phrases), "phrase")),
            tag("span.muted", so_far, " · " + pins if tally[ACCEPTED] + tally[REJECTED] else None),
            taught and tag("div.lesson.muted.small", _lesson(taught)),
        )
    place, first = st.container(), fields.pager(len(phrases), "page", _SIZE)
    shown = phrases[first : first + _SIZE]
    rows = _describe(opened.revision, tuple(shown["phrase"].to_pylist()), lattice)
    rows = [row | own for row, own in zip(rows, shown.to_pylist(), strict=True)]
    with place:
        sheet.show(opened, _with_variants(lattice, rows, judgements) if folds else rows, judgements)


def _with_variants(lattice: lg.Lattice, rows: list[Node], judgements: Judgements) -> list[Node]:
    nodes = pa.Table.from_pylist(rows, lattice.nodes.select(["id", "phrase", "selected"]).schema)
    nodes = nodes.append_column("family", families_of(lattice, nodes, judgements))
    lists = variants_of(lattice, nodes, judgements).to_pylist()
    return [row | {"variants": own} for row, own in zip(rows, lists, strict=True)]


def _learn_again() -> None:
    st.session_state["visit"].pop("listed", None)
    state.go(page=None)


def _lesson(taught: lg.Likeness) -> str:
    if not (size := taught.accepted + taught.rejected):
        return "Accept and reject some phrases, then press Learn again."
    leanings = {"For": taught.favoured, "Against": taught.disfavoured}
    said = "".join(
        f" {side} a phrase: {', '.join(some)}." for side, some in leanings.items() if some
    )
    return f"Ordered by {counted(size, 'judgement')}.{said}"


@st.cache_resource(max_entries=4, show_spinner=False)
def _describe(revision: str, phrases: tuple[str, ...], _lattice: lg.Lattice) -> list[Node]:
    """Each phrase with an example. One that the user added may be no candidate."""
    rows = [
        {"phrase": phrase, "display": phrase} if row is None else _lattice.node(row)
        for phrase, row in zip(phrases, map(_lattice.find, phrases), strict=True)
    ]
    table = pa.Table.from_pylist(rows, _lattice.nodes.schema)
    describe = partial(with_details, _lattice, columns=["citation", "examples"], examples=1)
    rows = describe(table, effort=PAGE_EFFORT).to_pylist()
    missed = pa.array([not row["examples"] for row in rows], pa.bool_())  # by a sample
    sought = {row["phrase"]: row for row in describe(table.filter(missed)).to_pylist()}
    rows = [sought.get(row["phrase"], row) for row in rows]
    return [row | {"display": row["citation"]} for row in rows]


def _kept_list(
    opened: OpenLattice, name: str, text: str, folds: bool, judgements: Judgements
) -> _List:
    """The phrases to go through. They stay put while they are being judged."""
    asked = opened.folder, opened.lattice.identity, name, text, folds
    kept = st.session_state["visit"].get("listed")
    if not kept or kept[0] != asked:
        kept = asked, _list(opened.lattice, name, text, folds, judgements)
        st.session_state["visit"]["listed"] = kept
    return kept[1]


def _list(lattice: lg.Lattice, name: str, text: str, folds: bool, judgements: Judgements) -> _List:
    judged = pa.array(list(judgements), pa.string())
    if name == _MINE:
        return _List(pa.table({"phrase": matching(lattice, judged[::-1], text)}))
    query = replace((_LISTS | _LIKE)[name], text=text)

    def found() -> Array:
        rows = search(lattice, query)
        return fold_families(lattice, rows, judgements, bool(text.strip())) if folds else rows

    if name in _LIKE:
        taught = lg.likeness(lattice, judgements, losers=not query.selected)
        table = taught.phrases.select(["id", "phrase", "evidence"])
        if text.strip() or folds:
            table = table.filter(np.isin(table["id"], found()))
        return _List(table, taught)
    table = lattice.nodes.select(["phrase"]).take(found())
    if name == "Not yet judged":
        table = table.filter(pc.invert(pc.is_in(table["phrase"], judged)))
    return _List(table)


def _add(lattice: lg.Lattice) -> None:
    visit, author, is_listed = st.session_state["visit"], sheet.author(), state.get("list") == _MINE

    def add() -> None:
        if not (typed := st.session_state.get("to-add", "").strip()):
            return
        try:
            visit["added"] = edits.add_phrase(lattice, typed, author), typed
            sheet.forget_refusals()
        except lg.LatticeGraphError as error:
            visit["added"] = error
        if is_listed:
            visit.pop("listed", None)

    with st.form("add", border=False, clear_on_submit=True):
        st.text_input("A phrase that lost or never competed", width=320, key="to-add")
        st.form_submit_button("Add", on_click=add)
    if isinstance(added := visit.pop("added", None), Exception):
        raise added
    if added:
        phrase, typed = added
        count = nodes_of(lattice, pa.array([phrase]))["count"][0].as_py()
        doubt = " It never occurs in this corpus." * (count == 0)
        link = markup.phrase_link(phrase, typed)
        markup.show(tag("p", "Added ", link, " to My judgements.", doubt), key="added")


def _in_bulk(opened: OpenLattice, phrases: pa.ChunkedArray, judgements: Judgements) -> None:
    """Judging all that is left of a list, once it is confirmed, and taking that back."""

    def ask(judgement: str | None) -> None:
        st.session_state["visit"]["bulk"] = phrases, judgement

    @widgets.guarded()
    def confirm(rest: list[str], judgement: str) -> None:
        ask(None)
        sheet.forget_refusals()
        edits.judge_rest(opened.lattice, rest, judgement, sheet.author())

    @widgets.guarded()
    def undo(step: edits.UndoStep) -> None:
        sheet.forget_refusals()
        st.toast(markup.plain(sheet.undo(opened, step)))

    asked_of, judgement = st.session_state["visit"].get("bulk", (None, None))
    if len(phrases) > _BULK:
        markup.show(f"Narrow the list to at most {_BULK:,} phrases first.", key="in-bulk")
    elif judgement and asked_of.equals(phrases):
        rest = edits.the_rest(phrases.to_pylist(), judgements, judgement)
        verb, size = _VERBS[judgement], counted(len(rest), "phrase")
        markup.show(f"{verb} {size}, on all the pages of this list?", key="in-bulk")
        # Cancel comes where the last click was, so that a double click confirms nothing.
        st.button("Cancel", on_click=ask, args=(None,), width="stretch")
        st.button(
            f"Yes, {verb.lower()} {size}", type="primary", on_click=confirm,
            args=(rest, judgement), width="stretch",
        )  # fmt: skip
        return
    else:
        markup.show("All in this list that you have not yet judged:", key="in-bulk")
        with st.container(horizontal=True):
            for judgement, verb in _VERBS.items():
                st.button(f"{verb} the rest", on_click=ask, args=(judgement,))
    if step := edits.last_bulk_step(opened.folder):
        st.divider()  # and this comes below where the last click was
        if made := [new for _, field, _, new in step.fields() if field == "judgement"]:
            markup.show(f"The last of these {made[0]} {counted(len(made), 'phrase')}.", key="last")
        st.button("Undo the last of these", key=f"undo-{step.edit}", on_click=undo, args=(step,))
