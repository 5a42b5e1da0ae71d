"""Start: open a lattice, try the demo, or build one."""

import math
import re
from collections.abc import Callable
from functools import partial
from itertools import chain, count
from operator import attrgetter
from pathlib import Path
from typing import Any

import streamlit as st

import lattice_graph as lg
from explorer.components import fields, markup, messages, text_fields, widgets
from explorer.components.markup import section, tag
from explorer.server import builds, open_lattices, session, state
from lattice_graph.languages.language import known_languages
from lattice_graph.lattice.folder.manifest import is_lattice
from lattice_graph.settings import MODELS, Settings

_DEMO = "demo.lattice"
_NEARBY, _REFRESH = 12, 0.5
_INTERRUPTED = "The explorer was stopped during the build. Start the build again to go on with it."


def show() -> None:
    widgets.heading("lattice-graph", "Find a corpus’s formulaic sequences, and see why each won.")
    top = st.container()
    left, right = st.columns([2, 3])
    with left.container(border=True), widgets.guarded():
        _demo()
    with left.container(border=True), widgets.guarded():
        _open()
    with right.container(border=True), widgets.guarded():
        _build()
    with top:
        running = builds.running()
        _outcome(running)
        if running:
            st.fragment(_progress, run_every=_REFRESH)(running)


def _enter(path: str | Path, **more: object) -> None:
    """Go to this lattice's overview, if it can be opened."""
    href = markup.address("./", lattice=session.open_folder(path).folder, **more)
    markup.show(tag("a.at-once", "Opening…", href=href))


def _start(folder: Path, work: Callable[[], object]) -> None:
    builds.start(folder, work)
    state.go(built=folder)
    st.session_state["built"] = st.session_state["visit"]["watched"] = folder


def _progress(running: list[builds.Build]) -> None:
    if not all(build.is_running for build in running):
        st.rerun()
    for build in running:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            done = f", {build.done:,} so far" * bool(build.done and not build.total)
            doing = f"Building {build.folder.name}: {build.title.lower()}{done}."
            st.progress(
                min(build.done / (build.total or math.inf), 1.0),
                markup.plain(doing) + " You may leave this page.",
            )
            st.button("Stop", key=f"stop-{build.folder}", on_click=build.stop)


def _outcome(running: list[builds.Build]) -> None:
    """Of this tab's build. If the user waited for it, the lattice is opened."""
    folder = Path(state.get("built") or st.session_state.get("built", ""))
    if (build := builds.latest(folder)) is None:
        if state.get("built") and not is_lattice(folder):
            markup.show(messages.notice(_INTERRUPTED))
    elif build in running:
        st.session_state["visit"]["watched"] = folder
    elif build.error:
        markup.show(messages.problem(build.error))
    elif st.session_state["visit"].pop("watched", None) == folder:
        _enter(folder, built=1)
    else:
        link = tag("a", "Open it →", href=markup.address("./", lattice=folder, built=1))
        markup.show(tag("p.done", f"{folder.name} is built. ", link))


def _demo() -> None:
    lead = "Two million words of State of the Union addresses. Tagging them takes a minute or two."
    markup.show(section("Try the demo", lead))
    if st.button("Try the demo", icon=":material/play_arrow:", type="primary"):
        if is_lattice(_DEMO):
            _enter(_DEMO)
        else:
            _start(Path(_DEMO).resolve(), partial(lg.build_demo, _DEMO))


def _open() -> None:
    markup.show(section("Open a lattice", "A folder that was built earlier."))
    with st.form("open", border=False):
        typed = st.text_input("Lattice folder", placeholder="my.lattice")
        pressed = st.form_submit_button("Open", icon=":material/folder_open:")
    recent = open_lattices.recent()
    nearby = sorted({path.parent for path in Path.cwd().glob("*/nodes.parquet")} - set(recent))
    markup.show(
        *(
            widgets.lattice_links(title, folders, lambda f: markup.address("./", lattice=f))
            for title, folders in (
                ("Opened lately", recent),
                (f"In {Path.cwd()}", nearby[:_NEARBY]),
            )
        )
    )
    if pressed and typed.strip():
        _enter(typed)


def _build() -> None:
    lead = "Word, PDF, web pages, transcripts, tables or text. Nothing leaves this computer."
    markup.show(section("Build one from your own texts", lead))
    with st.form("build", border=False):
        paths = text_fields.paths("Files")
        with st.container(horizontal=True):
            languages = {
                one.code: one.name for one in sorted(known_languages(), key=attrgetter("name"))
            }
            language = fields.choice(
                "Language",
                "language",
                languages,
                "en",
                format_func=lambda code: languages.get(code, code),
                help="For one that is not listed, type its name.",
                accept_new_options=True,
            )
            free = st.session_state["visit"].setdefault("free name", _free_name())
            name = fields.text("Keep it in the folder", "folder", free)
        with st.expander("More settings"):
            options, replace = _options(), st.checkbox("Replace a lattice of the same name")
        pressed = st.form_submit_button("Build", icon=":material/build:", type="primary")
    if not pressed:
        return
    if not paths:
        raise lg.LatticeGraphError("Choose some files first, or name a file or folder.")
    if least := options.get("min_count"):
        if not re.fullmatch("[1-9][0-9]{0,8}", least):
            raise lg.LatticeGraphError(
                f"Under More settings, “{least}” is no minimum count. Give a whole number from 1."
            )
        options["min_count"] = int(least)
    folder = session.path_of(name)
    if any(build.folder == folder for build in builds.running()):
        return  # a second click
    if is_lattice(folder) and not replace:
        raise lg.LatticeGraphError(
            f"{folder} holds a lattice already. Choose another name, or tick “Replace” under More "
            "settings. Its judgements and pins would be kept."
        )
    _start(folder, partial(lg.build, paths, folder, language=language, **options))


def _free_name() -> str:
    names = chain(["my.lattice"], (f"my-{number}.lattice" for number in count(2)))
    busy = {build.folder for build in builds.running()}
    return next(name for name in names if not (is_lattice(name) or Path(name).resolve() in busy))


def _options() -> dict[str, Any]:
    """Those that the user has filled in."""
    with st.container(horizontal=True):
        options: dict[str, Any] = {
            # As text: a number field would refuse out of sight, when the settings are folded away.
            "min_count": fields.text("Minimum count", "min_count", placeholder="Automatic").strip(),
            "model": fields.choice("Model", "model", MODELS, Settings.model),
        }
    options["keep_copies"] = fields.switch(
        "Keep copies", "keep_copies", help="Count a repeated document or long passage every time."
    )
    return {name: value for name, value in options.items() if value} | text_fields.reading_fields()
