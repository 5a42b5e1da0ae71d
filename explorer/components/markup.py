"""HTML in which text stays text.

Streamlit reads Markdown in nearly every string, so anything from a corpus or a user is shown
through here. `Markup` is HTML that we wrote; whatever is formatted or joined into it is escaped.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import streamlit as st
from markupsafe import Markup

from explorer.server import session, state
from lattice_graph.output.html import join as join
from lattice_graph.output.html import tag as tag
from lattice_graph.wording import counted as counted

_ASSETS = Path(__file__).parents[1] / "assets"
GLOSSARY = {
    "Candidates": "Every recurring run of words is a candidate. It may have one gap, written *.",
    "Score": "A candidate is strong when each word is far likelier beside the others than grammar "
    "alone would make it, and when it is used as a unit.",
    "Competition": "Candidates that hold or overlap one another compete to explain the same text. "
    "The winners are the lexicon.",
    "Margin": "How much worse the lexicon would explain the corpus if one decision were reversed. "
    "Near 0, it was a close call.",
}


def asset(*names: str) -> str:
    return "\n".join((_ASSETS / name).read_text("utf-8") for name in names)


_html = st.components.v2.component(
    "html", css=asset("content.css", "charts.css"), js=asset("content.js", "static.js")
)


def show(*parts: object, key: str | None = None) -> None:
    """Put markup and plain text on the page. Links within the explorer open without a reload."""
    if key is None:
        key = f"html-{st.session_state.setdefault('shown', 0)}"
        st.session_state["shown"] += 1
    _html(data={"html": str(join(parts)), "language": st.session_state.get("language")}, key=key)


def plain(text: object) -> str:
    r"""Text for a Streamlit label or message, with all that Markdown would act on disarmed.

    >>> plain("**x**")
    '\\*\u2060\\*\u2060x\\*\u2060\\*\u2060'
    """
    # Streamlit finds emoji, icons, arrows and addresses after unescaping: a word joiner stops that.
    return re.sub(r"[!-/:-@\[-`{-~]", "\\\\\\g<0>\u2060", str(text)).replace("\n", "  \n")


def address(page: str, **parameters: object) -> str:
    """A page's address, for the open lattice."""
    if (folder := session.folder()) and folder != session.launched_with():
        parameters.setdefault("lattice", folder)
    given = {name: value for name, value in parameters.items() if value not in (None, "")}
    return f"{page}?{urlencode(given, doseq=True, safe='*/')}".rstrip("?")


def here(**changes: object) -> str:
    """This page's address, with these changes."""
    return f"?{urlencode(state.parameters(**changes), doseq=True, safe='*/')}"


def phrase_link(phrase: str, label: object = None, folder: Path | None = None) -> Markup:
    """A link to the Phrase page for these lemmas, in the open lattice or that in `folder`."""
    return tag(
        "a.phrase",
        label or phrase,
        href=address("phrase", q=phrase, **{"lattice": folder} if folder else {}),
    )


class Number(str):
    """A figure that is written out already, to be set flush right like any other."""


def cell(value: object) -> object:
    """A number as people read it. Anything else as it is.

    >>> cell(1234), cell(0.5), cell(0.00042), cell(0.0)
    ('1,234', '0.50', '0.00042', '0.00')
    """
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float) and 0 < abs(value) < 0.01:
        return f"{value:.2g}"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:,.2f}"
    return value


def table(rows: Sequence[Mapping[str, Any]], columns: Mapping[str, object]) -> Markup:
    """Rows under `columns`, which maps keys to headings. A row with a `phrase` opens it."""
    numeric = {key for row in rows for key in columns if type(row.get(key)) in (int, float, Number)}
    named = next((key for key in ("display", "phrase") if key in columns), None)

    def line(row: Mapping[str, Any]) -> Markup:
        values = {key: cell(row.get(key)) for key in columns}
        if opens := bool(named and isinstance(row.get("phrase"), str)):
            values[str(named)] = phrase_link(row["phrase"], values[str(named)], row.get("opens in"))
        cells = (tag("td" + ".number" * (key in numeric), value) for key, value in values.items())
        return tag("tr" + ".opens" * opens, *cells)

    headings = (tag("th" + ".number" * (key in numeric), name) for key, name in columns.items())
    return tag(
        "div.scroll",
        tag("table", tag("thead", tag("tr", *headings)), tag("tbody", *map(line, rows))),
    )


def figures(values: Mapping[str, object]) -> Markup:
    """A row of large numbers, each above its label, in which an ending in [] is left off after 1.

    >>> figures({"near miss[es]": 1, "phrase[s] marked": 2}).striptags()
    '1near miss2phrases marked'
    """

    def figure(label: str, value: object) -> Markup:
        label = re.sub(r"\[(e?s)\]", "" if value in (1, "1") else r"\1", label)
        return tag("div", tag("b", cell(value)), tag("span", label))

    return tag("div.figures", *map(figure, values, values.values()))


def section(title: str, lead: object, *parts: object) -> Markup:
    return tag("section", tag("h2", title), lead and tag("p.muted.small", lead), *parts)


def columns(*parts: object) -> Markup:
    """Side by side where there is room."""
    return tag("div.columns", *parts)


def rate(value: float) -> str:
    """
    >>> rate(1186.61), rate(0.0408)
    ('1,186.6', '0.041')
    """
    return f"{value:,.1f}" if value >= 1 else f"{value:.2g}"
