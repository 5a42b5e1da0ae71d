"""Annotate: the lexicon's phrases marked in a text of the user's own."""

from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import streamlit as st
from markupsafe import Markup

import lattice_graph as lg
from explorer.components import fields, markup, text_fields, widgets
from explorer.components.markup import tag
from explorer.server import session
from lattice_graph.annotation.marks import NEEDS_CORPUS, passages_of
from lattice_graph.annotation.markup import NEAR_MISSES, STYLE, chart, html_body
from lattice_graph.corpus.subcorpora import groupings
from lattice_graph.lexicon.judgements import read_judgements

_PAGE = 400
"""About how many tokens are shown at a time."""
_DOWNLOADS = {
    "html": "Web page", "xlsx": "Spreadsheet", "cupt": "CUPT", "jsonl": "JSON Lines",
    "joined": "Joined tokens",
}  # fmt: skip


def show() -> None:
    widgets.heading(
        "Annotate", "Mark the lexicon's phrases in a text, and see how formulaic it is."
    )
    opened = session.current()
    with st.form("annotate", border=False):
        left, right = st.columns([3, 2])
        with left:
            prompt = "Type or paste a text."
            text = fields.text("Text", "text", widget=st.text_area, placeholder=prompt, height=152)
        with right:
            paths = text_fields.paths("Or files, raw or tagged")
        with st.container(horizontal=True):
            first = st.container(width="content")
            compares = fields.switch("Indices and near misses", "indices", True)
            with st.expander("More settings"):
                options = text_fields.reading_fields()
            with first:
                is_asked = fields.button(
                    "Mark phrases", "run", widget=st.form_submit_button, type="primary"
                )
    if not is_asked:
        return
    if not (text.strip() or paths):
        raise lg.LatticeGraphError("Type a text or choose a file first.")
    if paths and text.strip():
        markup.show(tag("p.done", "The typed text is left out, as you chose files."))
    question = opened.revision, read_judgements(opened.folder), paths or text, options
    mark = partial(lg.annotate, opened.lattice, paths or lg.Text(text, "Your text"), **options)
    marked = widgets.slow_result("run", question, mark)
    with widgets.progress():
        if compares and not marked.has_reference:
            markup.show(tag("p.muted.small", NEEDS_CORPUS))
        compares &= marked.has_reference
        texts = marked.indices if compares else marked.shares
    _results(marked, texts, compares)


def _results(marked: lg.Annotation, texts: pa.Table, compares: bool) -> None:
    figures = {
        "of the words are formulaic": f"{marked.share:.1%}",
        "phrase[s] marked": len(marked),
        "different phrase[s]": len(marked.frequencies),
    }
    if compares:
        figures["near miss[es]"] = len(marked.near_misses)
        if (score := pc.mean(texts["phraseology"]).as_py()) is not None:
            figures["phraseology (about 1–5)"] = f"{score:.2f}"
    markup.show(markup.figures(figures))
    field = _shares(marked, texts, compares) if len(texts) > 1 else None
    if field and compares:
        _show_marked(chart(marked, field))
    text, phrases = st.columns([3, 2], gap="large")
    with text:
        pages, place = list(passages_of(marked, _PAGE)), st.container()
        page = pages[fields.pager(len(pages), "page", 1)]
        with place:
            _show_marked(b"".join(html_body(marked, [page], compares)).decode())
    with phrases:
        if compares and len(marked.near_misses):
            markup.show(tag("h2", "Near misses"), tag("p.muted.small", NEAR_MISSES))
            columns = {"text": "Written", "count": "In corpus", "usual": "Usual"}
            columns |= {"usual_count": "In corpus"}
            widgets.table(marked.near_misses, columns, key="misses", size=8)
        markup.show(tag("h2", "Phrases found"))
        columns = {"display": "Phrase", "count": "Times"}
        widgets.table(marked.frequencies, columns, key="found", size=12)
    with st.container(horizontal=True):
        for format, label in _DOWNLOADS.items():
            name = f"annotated.{format.replace('joined', 'txt')}"
            widgets.download(label, name, partial(marked.write, format=format, by=field))
        if compares:
            widgets.download_table("Indices", "indices.xlsx", lambda: texts)
            widgets.download_table("Near misses", "near-misses.xlsx", lambda: marked.near_misses)
    markup.show(
        tag(
            "p.muted.small",
            "A dotted line runs under a gap. Where phrases compete for a word, the one with more "
            "words is marked, then the one with the narrower gap, then the one further left. "
            "Phrases that you rejected are not marked, and those that you added are.",
        )
    )


def _show_marked(html: str) -> None:
    markup.show(tag("style", Markup(STYLE)), tag("div.marked", Markup(html)))


def _shares(marked: lg.Annotation, texts: pa.Table, compares: bool) -> str | None:
    """Show each text and each group, and give the field that groups them."""
    names = groupings(marked.corpus)
    each, grouped = st.columns(2, gap="large") if names else (st.container(), None)
    with each:
        with st.container(horizontal=True, vertical_alignment="center"):
            markup.show(tag("h2", "Each text"))
            widgets.download_table("Shares", "shares.xlsx", lambda: marked.shares)
        columns = {"document": "Text", "words": "Words", "share": "Share", "phrases": "Phrases"}
        columns |= {"phraseology": "Phraseology"} if compares else {"distinct": "Different"}
        widgets.table(texts, columns, key="shares", size=8, dress=_in_percent)
    if grouped:
        with grouped:
            with st.container(horizontal=True, vertical_alignment="center"):
                markup.show(tag("h2", "Each group"))
                field = fields.choice(
                    "Group by", "by", names, label_visibility="collapsed", width=200
                )
            groups = marked.shares_by(field)
            columns = {name: name.capitalize() for name in groups.column_names}
            widgets.table(groups, columns, key="groups", size=8, dress=_in_percent)
        return field
    return None


def _in_percent(row: dict[str, Any]) -> dict[str, Any]:
    return {
        name: markup.Number(format(value, ".2f" if name == "phraseology" else ".1%"))
        if isinstance(value, float)
        else value
        for name, value in row.items()
    }
