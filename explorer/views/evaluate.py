"""The Evaluate page: how good the lexicon is, beside other methods, and phrase by phrase."""

import io
from functools import partial

import pyarrow as pa
import streamlit as st
from markupsafe import Markup

from explorer.components import fields, markup, widgets
from explorer.components.markup import tag
from explorer.server import session, state
from explorer.server.open_lattices import OpenLattice
from lattice_graph.corpus.source import Source
from lattice_graph.errors import LatticeGraphError
from lattice_graph.evaluation import results, samples
from lattice_graph.evaluation.items import SHAPES, Items, ReferenceKind, read_items
from lattice_graph.evaluation.methods import Methods

_UPLOAD = "A file of mine"
_GROUPS = {
    "models": "The paper’s model",
    "rivals": "Other ways to find phrases",
    "ablations": "The models, each with one part left out",
}
_LISTS = {
    "found": "found in the lexicon",
    "missed": "missed, though candidates",
    "unmatched": "unmatched: no candidates here",
}


def show() -> None:
    widgets.heading("Evaluate", "How good this lexicon is, and how other methods compare.")
    opened = session.current()
    runs = _methods(opened.revision, opened)
    items = _reference(opened)
    if items is not None:
        report = results.evaluate(opened.lattice, items)
        markup.show(tag("h2", "This lexicon"), _headline(report, items), _report(report))
        if report.phrases:
            _phrases(report)

    markup.show(tag("h2", "Other methods"))
    ready = _run(runs)
    if items is not None and len(ready) > 1:
        with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
            shape = fields.choice("Items", "shape", SHAPES, widget=st.radio, horizontal=True)
            everything = fields.switch("Also count items that are not candidates here", "all")
        report = results.results_table(
            runs, items, methods=ready, shape=shape, all_items=everything
        )
        markup.show(_report(report))
        widgets.download_table("Download the table", "results.tsv", lambda: report.table)

    markup.show(tag("h2", "What each method made of a phrase"))
    if typed := fields.search("Phrase", "q", "Any candidate, as you would write it").strip():
        markup.show(_outcomes(runs, typed, ready))


@st.cache_resource(max_entries=1, show_spinner=False)
def _methods(revision: str, _opened: OpenLattice) -> Methods:
    return Methods(_opened.lattice)


@st.cache_resource(max_entries=4, show_spinner="Matching the items…")
def _items(revision: str, name: str, content: bytes, _opened: OpenLattice) -> Items:
    return read_items(_opened.lattice, Source(name, partial(io.BytesIO, content)))


def _reference(opened: OpenLattice) -> Items | None:
    """The items of a rated sample or an uploaded file."""
    rated = {}
    for name in samples.sample_names(opened.folder):
        with widgets.guarded():
            if (sample := samples.read_sample(opened.folder, name)).ratings:
                rated[name] = sample
    offered = [_UPLOAD, *rated] if state.get("file") else [*rated, _UPLOAD]
    choice = fields.choice("Measure against", "against", offered) if rated else _UPLOAD
    with widgets.guarded():
        if choice in rated:
            test_set = _test_set(choice, rated[choice])
            markup.show(*(tag("p", line) for line in test_set.summary()))
            if not (content := test_set.text().encode()):
                return None
            widgets.download("Download the test set", f"{choice}.txt", lambda f: f.write(content))
            return _items(opened.revision, choice, content, opened)
        if paths := fields.files(
            "Rated items, a list of phrases, or CUPT or STREUSLE text", "file"
        ):
            return _items(opened.revision, paths[0].name, paths[0].read_bytes(), opened)
        link = tag("a", "Judge", href=markup.address("judge"))
        markup.show(tag("p.muted", "With no such file, make a test set on the ", link, " page."))
    return None


def _test_set(name: str, sample: samples.Sample) -> samples.TestSet:
    """From the judges whom the user ticks."""
    chosen, usual = [], sample.default_judges
    with st.container(horizontal=True):
        for judge, rated in sample.progress.items():
            label = markup.plain(f"{judge} has rated {rated:,} of {len(sample.phrases):,}")
            if fields.switch(label, f"{name}-{judge}", judge in usual):
                chosen.append(judge)
    if not chosen:
        raise LatticeGraphError("Tick the judges whose ratings should count.")
    return sample.test_set(chosen)


def _run(runs: Methods) -> list[str]:
    """Offer to run the methods that have not been, and name those that have."""
    if waiting := [method for method in runs if not runs.is_ready(method)]:
        form, chosen = st.empty(), []
        with form.container():
            markup.show(tag("p.muted", "On a large corpus each method can take a minute, once."))
            for group, title in _GROUPS.items():
                methods = [method for method in waiting if method.group == group]
                labels = ", ".join(method.label for method in methods)
                if methods and st.checkbox(title, group != "ablations", help=labels):
                    chosen += [method.name for method in methods]
            start = st.button("Run", type="primary", disabled=not chosen)
        if start:
            form.empty()
            with widgets.progress():
                for name in chosen:
                    runs[name]
            st.rerun()
    return [method.name for method in runs if runs.is_ready(method)]


def _headline(report: results.Report, items: Items) -> Markup:
    """The first row in words: every shape, over the items that a method could have chosen."""
    if report.phrases:
        return markup.figures({_LISTS[name]: len(one) for name, one in report.phrases.items()})
    row = report.table[:1].to_pylist()[0]
    formulaic = "formulaic" if items.kind is ReferenceKind.RATED else "in your file"
    meanings = {
        "precision": f"precision: {row['correct']:,} of {row['chosen']:,} chosen are {formulaic}",
        "recall": f"recall: it found {row['correct']:,} of {row['formulaic']:,} that it could",
        "f": "F, which balances the two",
    }
    return markup.figures(
        {words: "–" if row[name] is None else row[name] for name, words in meanings.items()}
    )


def _phrases(report: results.Report) -> None:
    """A list's phrases, each of which opens its explanation."""
    rows = [
        {"phrase": phrase, "result": group, "outcome": outcome}
        for group, outcomes in report.phrases.items()
        for phrase, outcome in outcomes.items()
    ]
    tabs = fields.tabs("listed", [group.capitalize() for group in _LISTS])
    for group, tab in zip(_LISTS, tabs, strict=True):
        with tab:
            own = pa.Table.from_pylist([row for row in rows if row["result"] == group])
            widgets.table(own, {"phrase": "Phrase", "outcome": "Outcome"}, key=group, size=15)
    widgets.download_table("Download these", "listed.tsv", lambda: pa.Table.from_pylist(rows))


def _report(report: results.Report) -> Markup:
    def row(element: str, cells: tuple[str, ...]) -> Markup:
        return tag(
            "tr",
            *(
                tag(element + ".number" * (place >= report.labels), cell, style="white-space: pre")
                for place, cell in enumerate(cells)
            ),
        )

    body = tag("tbody", *(row("td", cells) for cells in report.rows))
    table = tag("div.scroll", tag("table", tag("thead", row("th", report.header)), body))
    return tag("p", report.title) + table + tag("p.muted.small", " ".join(report.notes))


def _outcomes(runs: Methods, typed: str, names: list[str]) -> Markup:
    phrase, found = results.outcomes(runs, typed, names)
    rows = [
        one._asdict() | {"neighbours": markup.join(map(markup.phrase_link, one.neighbours), ", ")}
        for one in found
    ]
    count = runs.lattice[phrase]["count"]
    lead = tag("p", markup.phrase_link(phrase), f" occurs {count:,} times.")
    return lead + markup.table(
        rows, dict(zip(results.MethodResult._fields, results.OUTCOMES, strict=True))
    )
