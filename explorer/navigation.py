"""The pages, and the frame around them."""

from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from explorer.components import markup
from explorer.components.markup import tag
from explorer.components.widgets import guarded
from explorer.server import open_lattices, session, state

_FRAME_CSS = markup.asset("frame.css")
_frame = st.components.v2.component(
    "frame",
    css=markup.asset("content.css"),
    js=markup.asset("content.js", "focus.js", "drafts.js", "controls.js", "frame.js"),
)


class View(NamedTuple):
    """A page. `name` is its module in `explorer.views`, and its address."""

    name: str
    title: str
    icon: str
    subject: str = ""
    """The parameter that leads the tab's title."""
    needs_lattice: bool = True


START = View("start", "Start", "folder_open", needs_lattice=False)
OVERVIEW = View("overview", "Overview", "dashboard")
SECTIONS = {
    "": [START, OVERVIEW],
    "Explore": [
        View("lexicon", "Lexicon", "menu_book", "search"),
        View("word", "Word", "match_word", "w"),
        View("phrase", "Phrase", "account_tree", "q"),
        View("concordance", "Concordance", "format_align_center", "q"),
        View("what_if", "What if", "tune"),
        View("cypher", "Cypher", "terminal"),
    ],
    "Use": [
        View("review", "Review", "checklist", "find"),
        View("annotate", "Annotate", "ink_highlighter"),
        View("compare", "Compare", "compare_arrows"),
    ],
    "Test": [
        View("evaluate", "Evaluate", "target"),
        View("judge", "Judge", "gavel", "judge"),
        View("mining", "Mining", "construction", "suspect", needs_lattice=False),
    ],
}


def run() -> None:
    logo = markup.asset("logo.svg")
    st.set_page_config(layout="wide", initial_sidebar_state=210, page_icon=logo)
    st.logo(logo)
    sections = {
        name: [_page(v) for v in views if find_spec(f"explorer.views.{v.name}")]
        for name, views in SECTIONS.items()
    }
    st.session_state["shown"] = 0
    page = st.navigation(sections, expanded=True)
    page.run()
    open_lattices.warm()


def _page(view: View) -> st.Page:
    return st.Page(
        partial(_show, view), title=view.title, icon=f":material/{view.icon}:", url_path=view.name,
        default=view is OVERVIEW,
    )  # fmt: skip


def _show(view: View) -> None:
    with guarded():
        state.follow(view.name)
        session.follow_address()
        folder = session.folder()
        with st.sidebar:
            _frame(
                data={"html": str(_lattice_name(folder)), "page": view.name, "css": _FRAME_CSS},
                key="frame",
                on_stale_change=lambda: None,
            )
        view = START if view.needs_lattice and folder is None else view
        title = state.get(view.subject).strip(), view.title, folder.name if folder else ""
        st.set_page_config(page_title=" · ".join(filter(None, title)))
        if st.session_state.get("visit", {}).get("page") != view.name:
            st.session_state["visit"] = {"page": view.name}  # what a page keeps until it is left
        import_module(f"explorer.views.{view.name}").show()


def _lattice_name(folder: Path | None) -> str:
    if folder is None:
        return ""
    return tag("p.muted.small", "Open lattice") + tag("p.phrase", folder.name, title=folder)
