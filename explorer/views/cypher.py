"""Cypher: ask the graph a question, starting from the cookbook."""

import json
import time
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import streamlit as st

import lattice_graph as lg
import loaders
from explorer.components import fields, markup, messages, widgets
from explorer.components.markup import address, counted, tag
from explorer.components.status import chip
from explorer.server import engines, session, state
from lattice_graph.explanation.subgraph import draw_among
from lattice_graph.lookup.parser import resolve
from loaders.cypher.results import as_text, within

_ROWS, _PAGE, _DRAWN = 10_000, 25, 51
_TICK = 0.5  # seconds


def show() -> None:
    folder, revision, lattice = session.current()
    widgets.heading("Cypher", "Pick a question, change it as you like, and run it. It only reads.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = fields.choice(
            "Start from",
            "recipe",
            loaders.COOKBOOK,
            format_func=lambda n: loaders.COOKBOOK[n].title,
        )
        engine = fields.choice(
            "Engine", "engine", engines.KINDS, widget=st.segmented_control, required=True,
            help="Neo4j is the server at NEO4J_URI, once `lattice-graph load` has filled it.",
        )  # fmt: skip
    recipe = loaders.COOKBOOK[name]
    st.caption(recipe.description)
    last = st.session_state.pop("last phrase", "")
    if last in lattice and not (state.get("phrase") or state.get("run")):
        state.go(phrase=last)
    with st.form("question", border=False):  # which Enter, or Ctrl+Enter in the query, submits
        cypher = fields.text(
            "Query", f"query-{name}", recipe.cypher, widget=st.text_area, height="content"
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            typed = {
                key: fields.text(
                    markup.plain(f"${key}"), key if key in ("phrase", "word") else f"{name}-{key}",
                    _example(lattice, recipe, key), width=240,
                )
                for key in _parameters(cypher)
            }  # fmt: skip
            is_asked = fields.button(
                "Run", "run", widget=st.form_submit_button, icon=":material/play_arrow:",
                type="primary",
            )  # fmt: skip
    if st.session_state.pop("stopped", False):
        markup.show(messages.notice("You stopped the query."))
    if not is_asked:
        return
    if blank := [key for key, text in typed.items() if not text]:
        raise lg.LatticeGraphError(f"Give ${blank[0]} a value, and run it again.")
    values = {key: _value(lattice, key, text) for key, text in typed.items()}
    phrase = st.session_state["last phrase"] = values.get("phrase", "")

    def ask() -> loaders.Result:
        with widgets.progress(), _stoppable() as wait, engines.borrow(engine, folder) as one:
            return one.query(cypher, values, max_rows=_ROWS, meanwhile=wait)

    with st.container():
        result = state.result("run", (revision, engine, cypher, typed), ask)
    if not len(result):
        _empty(lattice, phrase, recipe if cypher.split() == recipe.cypher.split() else None)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        more = " are shown. The download holds them all." * result.truncated
        markup.show(tag("b", counted(len(result), "row")), more)
        widgets.download_table(
            "Download", "answer.tsv", lambda: _whole(result, engine, folder, cypher, values)
        )
    _answer(lattice, result, phrase)


@contextmanager
def _stoppable() -> Iterator[Callable[[], None]]:
    """What to call while waiting. Streamlit ends a run where it draws, and the query with it."""
    place, clock, start, ticks = st.empty(), st.empty(), time.monotonic(), 0

    def stop() -> None:
        state.go(run=None)
        st.session_state["stopped"] = True

    def wait() -> None:
        nonlocal ticks
        if (seconds := time.monotonic() - start) > _TICK * (ticks + 1):
            if not ticks:
                place.button("Stop", icon=":material/stop:", on_click=stop)
            ticks = int(seconds / _TICK)
            clock.caption(f"Asking… {seconds:.0f} s")

    try:
        yield wait
    finally:
        place.empty()
        clock.empty()


def _parameters(cypher: str) -> list[str]:
    try:
        return [name for name in loaders.parameter_names(cypher) if name != "lattice"]
    except lg.LatticeGraphError:  # running it will say what is wrong
        return []


def _example(lattice: lg.Lattice, recipe: loaders.Recipe, name: str) -> str:
    """For a phrase, one that is in this lattice."""
    example = str(recipe.parameters.get(name, ""))
    if name != "phrase":
        return example
    common = lattice.lexicon["phrase"][:1].to_pylist()
    return next((phrase for phrase in (example, *common) if phrase in lattice), example)


def _value(lattice: lg.Lattice, name: str, text: str) -> Any:
    if name in ("phrase", "word"):
        return resolve(lattice, text)
    try:
        return json.loads(text, parse_constant=str)
    except ValueError:
        return text


def _empty(lattice: lg.Lattice, phrase: str, recipe: loaders.Recipe | None) -> None:
    """`recipe` is None if its query was changed."""
    if phrase and phrase not in lattice:
        why = f"“{phrase}” is not a candidate in this lattice."
    elif recipe:
        why = recipe.why_empty(lattice[phrase]["status"]) if phrase else recipe.why_empty()
    else:
        why = "Nothing in the graph matches the query."
    link = markup.phrase_link(phrase, "See its explanation →") if phrase else None
    markup.show(tag("p", tag("b", "No rows."), f" {why} ", link, role="status"))


def _whole(
    result: loaders.Result, engine: str, folder: Path, cypher: str, values: dict[str, Any]
) -> pa.Table:
    if not result.truncated:
        return result.to_arrow()
    with engines.borrow(engine, folder) as one:
        return one.query(cypher, values).to_arrow()


def _answer(lattice: lg.Lattice, result: loaders.Result, phrase: str) -> None:
    """A page of rows, under a picture of the phrases that they name."""
    place, first = st.container(), fields.pager(len(result), "page", _PAGE)
    rows = result.rows[first:][:_PAGE]
    named, centre = _named(lattice, rows), lattice.find(phrase) if phrase else None
    every = (row for names in named for row in names.values())
    ids = [row for row in dict.fromkeys([centre, *every]) if row is not None]

    def cell(value: Any, names: dict[str, int]) -> object:
        if isinstance(value, loaders.Node) and "phrase" in (node := value.properties):
            return markup.phrase_link(node["phrase"], node.get("display")) + " " + chip(node)
        if isinstance(value, loaders.Relationship):
            facts = (f" {name} {markup.cell(one)}" for name, one in value.properties.items())
            return value.type + ",".join(facts)
        if isinstance(value, str) and value in names:
            return markup.phrase_link(lattice.nodes["phrase"][names[value]].as_py(), value)
        return value if isinstance(value, int | float) else as_text(value)

    with place:
        if ids:
            picture = draw_among(lattice, ids[:_DRAWN], lambda q: address("phrase", q=q), centre)
            more = f"The first {_DRAWN} of {len(ids):,} phrases are drawn."
            markup.show(
                tag("div.stage", picture), tag("p.muted.small", more) if ids[_DRAWN:] else None
            )
        # By number, as a table would make a link of whatever stood under `phrase`.
        cells = [
            {str(at): cell(value, names) for at, value in enumerate(row)}
            for row, names in zip(rows, named, strict=True)
        ]
        markup.show(markup.table(cells, {str(at): name for at, name in enumerate(result.columns)}))


def _named(lattice: lg.Lattice, rows: Sequence[tuple[Any, ...]]) -> list[dict[str, int]]:
    """For each row, the `id`s of the candidates that it names: as nodes, lemmas or wordings.

    A wording beside its phrase is that phrase's, even if it is also another's lemmas.
    """
    worded, texts = lattice.nodes["display"], [list(dict.fromkeys(_texts(row))) for row in rows]
    asked = list(dict.fromkeys(chain.from_iterable(texts)))
    found = {text: row for text in asked[: 10 * _DRAWN] if (row := lattice.find(text)) is not None}

    def beside(own: list[str]) -> dict[str, int]:
        wordings = {text: worded[found[text]].as_py() for text in own if text in found}
        return {wording: found[text] for text, wording in wordings.items() if wording != text}

    known = list(map(beside, texts))
    if rest := set(asked).difference(found, *known):
        ids = np.flatnonzero(pc.is_in(worded, pa.array(rest, pa.string())))
        found |= dict(zip(worded.take(ids).to_pylist(), ids.tolist(), strict=True))
    lookups = (ChainMap(one, found) for one in known)
    return [
        {text: ids_of[text] for text in own if text in ids_of}
        for own, ids_of in zip(texts, lookups, strict=True)
    ]


def _texts(values: Sequence[Any]) -> Iterator[str]:
    for value in within(values):
        text = value.properties.get("phrase") if isinstance(value, loaders.Node) else value
        if isinstance(text, str) and " " in text:
            yield text
