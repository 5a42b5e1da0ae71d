"""Compare: two lattices, or two parts of the open one's corpus."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from operator import or_

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import lattice_graph as lg
from explorer.components import fields, markup, widgets
from explorer.components.markup import tag
from explorer.server import open_lattices, session, state
from lattice_graph.comparison import SIGNIFICANT
from lattice_graph.corpus import subcorpora

_PARTS, _LATTICES = "Two parts of this corpus", "This lattice and another"
_KEY, _WON = "Key phrases", "Won on one side only"
_ROWS = 15

Request = Callable[[], lg.Comparison]


def show() -> None:
    widgets.heading("Compare", "Which phrases mark out one body of text from another?")
    opened = session.current()
    kinds = [_PARTS] * (opened.lattice.corpus is not None) + [_LATTICES]
    kind = fields.choice(
        "What to compare",
        "kind",
        kinds,
        widget=st.radio,
        horizontal=True,
        label_visibility="collapsed",
    )
    row, below = st.container(horizontal=True, vertical_alignment="bottom"), st.container()
    with row:
        request = (
            _two_parts(opened.lattice) if kind == _PARTS else _two_lattices(opened.lattice, below)
        )
        is_asked = fields.button("Compare", "run", type="primary")
    if not (is_asked or (kind == _LATTICES and request)):  # naming a folder is asking
        return
    if request is None:
        raise lg.LatticeGraphError("Choose what to compare first.")
    question = opened.revision, kind, *map(state.get_all, ("field", "a", "b", "other"))
    _results(widgets.slow_result("run", question, request))


def _two_parts(lattice: lg.Lattice) -> Request | None:
    tallies = {
        name: Counter(filter(None, subcorpora.unified(values)))
        for name, values in subcorpora.fields(lattice.require_corpus()).items()
    }
    # A field with a few values, such as genre, is likelier to be wanted than one like a title.
    names = sorted(tallies, key=lambda name: (len(tallies[name]) < 2, len(tallies[name])))
    field = fields.choice("Field", "field", names)
    values = sorted(tallies[field])
    a = fields.choices("Part A", "a", values, placeholder="Choose values")
    b = fields.choices("Part B", "b", values, placeholder="All the rest")
    return partial(lg.compare_parts, lattice, {field: a}, {field: b} if b else None) if a else None


def _two_lattices(lattice: lg.Lattice, below: DeltaGenerator) -> Request | None:
    path = fields.text("The other lattice's folder", "other", placeholder="blogs.lattice")
    with below:
        others = [folder for folder in open_lattices.recent() if folder != session.folder()]
        markup.show(widgets.lattice_links("Opened lately", others, lambda f: markup.here(other=f)))
    return (lambda: lg.compare(lattice, session.open_folder(path).lattice)) if path else None


def _results(compared: lg.Comparison) -> None:
    view = fields.segments("Show", "show", [_KEY, _WON])
    columns = {"display": "Phrase", "count_a": "In A", "count_b": "In B"}
    for side, other, place in zip("ab", "ba", widgets.halves(), strict=True):
        name, lattice = getattr(compared, side)
        if view == _KEY:
            rows, title = compared.key(side), "Key to"
            more = {
                f"documents_{side}": f"Texts in {side.upper()}",
                "log_likelihood": "Log-likelihood", "log_ratio": "Log ratio",
            }  # fmt: skip
        else:
            rows, title = compared.won_only(side), "Won only in"
            more = {"reason": f"What became of it in {other.upper()}"}
        with place:
            size = f"{len(rows):,} found, in {lattice.origin.tokens:,} tokens"
            markup.show(tag("h2", f"{title} {side.upper()}: {name}"), tag("p.muted.small", size))
            if len(rows):
                dress = partial(or_, {"opens in": lattice.folder})
                widgets.table(rows, columns | more, key=f"page_{side}", size=_ROWS, dress=dress)
    markup.show(
        tag(
            "p.muted.small",
            "A key phrase is at least twice as frequent on its side, with a log-likelihood of at "
            f"least {SIGNIFICANT} (p < 0.0001), and does not owe that to one text. Each point of "
            "log ratio is a doubling in A's favour.",
        )
    )
    if phrase := fields.text(
        "Why did a phrase win or lose on each side?", "why", placeholder="A phrase"
    ):
        for own, verdict, place in zip(
            (compared.a, compared.b), compared.why(phrase), st.columns(2, gap="large"), strict=True
        ):
            with place:
                markup.show(tag("p", tag("strong", f"In {own.name}: "), verdict))
    with st.container(horizontal=True):
        widgets.download_table("Download every phrase", "comparison.csv", lambda: compared.table)
        widgets.download_table("The same for Excel", "comparison.xlsx", lambda: compared.table)
