"""Lexicon: search, filter, sort and download the phrases."""

from collections import Counter
from typing import Any

import numpy as np
import pyarrow.compute as pc
import streamlit as st
from markupsafe import Markup

import lattice_graph as lg
from explorer.components import fields, markup, widgets
from explorer.components.markup import address, counted, phrase_link, tag
from explorer.components.status import judgement_label, with_chip
from explorer.server import session, state
from lattice_graph.explanation.report import STATUS_WORDS, unsigned_bits
from lattice_graph.lexicon.families import families_of, fold_families, with_families
from lattice_graph.lexicon.judgements import NONE, Judgements, read_judgements
from lattice_graph.lookup.filters import RANGES, TEXTS, Query, meanings, search
from lattice_graph.phrases import CLASS_NAMES, KINDS
from lattice_graph.runtime.kernels import Array
from lattice_graph.usage.profile import as_cited
from lattice_graph.wording import ratio

_SIZE = 25
_SHOWN: dict[str, dict[str, Any]] = {
    "In the lexicon": {"selected": True},
    "All candidates": {"selected": None},
    "Not in the lexicon": {"selected": False},
    **{
        words.capitalize(): {"selected": None, "statuses": (status,)}
        for status, words in STATUS_WORDS.items()
        if status != "won"
    },
}
_GAPS = {"Gap or none": None, "With a gap": True, "Without a gap": False}
_ANY_KIND = "Any kind"
_COLUMNS = {
    "display": "Phrase", "phrase": "Lemmas", "kind": "Kind", "variants": "Variants",
    "tags": "Tags", "status": "Outcome", "confidence": "Confidence", "count": "Count",
    "documents": "Documents", "length": "Words", "score": "Score", "margin": "Margin",
}  # fmt: skip
_SORTED = (*TEXTS, *RANGES)
_ENDS = ("from", "to")


def show() -> None:
    folder, revision, lattice = opened = session.current()
    widgets.heading("Lexicon", "The phrases that won, best first, and on request the others.")
    query, judgements, family = _query(), read_judgements(folder), state.get("family")
    with st.container(horizontal=True, vertical_alignment="center"):
        summary = st.container()
        folds = fields.switch("One row for each family", "families", True) and not family
        rows = _find(f"{revision} {judgements}", query, folds, family, lattice, judgements)
        with st.popover("Key to the tags"):
            markup.show(_key(lattice), key="tags")
        widgets.export_menu(opened, len(rows), lambda: lattice.nodes.take(rows))
    with summary:
        folded = tag("span.muted", ", variants aside") if folds else None
        markup.show(tag("b", counted(len(rows), "phrase")), folded, _left_out(lattice, query, rows))
    place, first = st.container(), fields.pager(len(rows), "page", _SIZE)
    if len(rows):
        with place:
            markup.show(_table(lattice, rows[first:][:_SIZE], query, judgements))


@st.cache_resource(max_entries=4, show_spinner=False)
def _find(
    revision: str, query: Query, folds: bool, family: str, _lattice: lg.Lattice, _said: Judgements
) -> Array:
    rows = search(_lattice, query)
    if family:
        members = pc.equal(families_of(_lattice, _lattice.lexicon, _said), family)
        return rows[np.isin(rows, _lattice.lexicon["id"].filter(members))]
    if not folds:
        return rows
    kept = fold_families(_lattice, rows, _said, by_words=bool(query.text.strip()))
    # The phrase that was typed is listed even if it is a variant.
    kept = np.append(kept, meanings(_lattice, query.text)[:1])
    return rows[np.isin(rows, kept.astype(np.int64))]


def _query() -> Query:
    bare: dict[str, Any] = {"label_visibility": "collapsed"}
    with st.container(horizontal=True):
        text = fields.search("Search", "search", "Search: took, in * of, wrap*", live=True)
        kind = fields.choice("Kind", "kind", [_ANY_KIND, *KINDS], width=170, **bare)
        shown = fields.choice("Outcome", "show", _SHOWN, width=150, **bare)
        gap = fields.choice("Gap", "gap", _GAPS, width=140, **bare)
        tags = fields.text("Tags", "tags", placeholder="Tags: V* ... NN", width=130, **bare)
        if panel := fields.popover("Ranges", icon=":material/filter_list:"):
            with panel:
                _range_fields()
    ranges: dict[str, Any] = {
        name: tuple(fields.read_number(f"{name}_{end}") for end in _ENDS) for name in RANGES
    }
    sort = state.get("sort")
    column = sort.lstrip("-") if sort.lstrip("-") in _SORTED else None
    return Query(
        text, gapped=_GAPS[gap], tags=tags, kinds=(kind,) * (kind != _ANY_KIND), sort=column,
        descending=column is None or sort.startswith("-"), **ranges, **_SHOWN[shown],
    )  # fmt: skip


def _range_fields() -> None:
    for name in RANGES:
        step = 0.1 if name in ("confidence", "margin") else 1.0
        with st.container(horizontal=True):
            for end in _ENDS:
                label = f"{_COLUMNS[name]} {end}"
                fields.number(label, f"{name}_{end}", step=step, format="%g", width=150)


def _left_out(lattice: lg.Lattice, query: Query, rows: Array) -> Markup | None:
    """The ranges in force, which are out of sight, and a way on if the typed phrase is missing."""
    notes: list[object] = [
        f" · {_COLUMNS[name].lower()} {end} {bound:g}"
        for name in RANGES
        for end, bound in zip(_ENDS, getattr(query, name), strict=True)
        if bound is not None
    ]
    if state.get("family"):
        whole = tag("a", "show all families", href=markup.here(family=None, page=None))
        notes += [f" in the family of “{state.get('family')}” · ", whole]
    if query.sort:
        notes += [" · ", tag("a", "best first", href=markup.here(sort=None, page=None))]
    if (tags := query.tags.strip()) and not len(rows) and "..." not in tags:
        wider = tag("a", f"{tags} ...", href=markup.here(tags=f"{tags} ..."))
        notes += [" · The tags must match the whole phrase. For any after them, try ", wider]
    meant = meanings(lattice, query.text)
    if (meant and meant[0] not in rows) or (query.text.strip() and not len(rows)):
        notes += [f" · “{query.text.strip()}” is not among them. "]
        notes += [phrase_link(query.text, "See why →")]
    return tag("span.muted", *notes)


def _key(lattice: lg.Lattice) -> Markup:
    """The lattice's tags, by word class."""
    tags: dict[str, list[str]] = {name: [] for name in CLASS_NAMES.values()}
    for rule in lattice.origin.tagset.rules:
        if name := CLASS_NAMES.get(rule.word_class):
            tags[name].append(rule.tag)
    rows = [{"class": name, "tags": " ".join(own)} for name, own in tags.items() if own]
    return markup.table(rows, {"class": "Word class", "tags": "Tags"})


def _table(lattice: lg.Lattice, rows: Array, query: Query, judgements: Judgements) -> Markup:
    nodes = as_cited(lattice, with_families(lattice, lattice.nodes.take(rows), judgements))
    families = families_of(lattice, lattice.lexicon, judgements)
    sizes = Counter(families.filter(pc.is_in(families, nodes["family"])).to_pylist())

    def heading(column: str, title: str) -> object:
        column = "phrase" if column == "display" else column  # a verb is cited as its lemma
        if column not in _SORTED:
            return title
        current = column == query.sort
        falling = not query.descending if current else column not in TEXTS
        href = markup.here(sort="-" * falling + column, page=None)
        arrow = (" ↓" if query.descending else " ↑") * current
        return tag("a", title, arrow, href=href, title=markup.GLOSSARY.get(title))

    def dressed(node: dict[str, Any]) -> dict[str, Any]:
        row = with_chip(node)
        row["status"] += judgement_label(judgements.get(node["phrase"], NONE))
        margin = "" if node["margin"] is None else unsigned_bits(node["margin"])
        others, family = sizes[node["family"]] - 1, address("lexicon", family=node["family"])
        kin = f"+{others}" if node["phrase"] == node["family"] else "its entry"
        return row | {
            "tags": tag("span.muted.small", node["tags"]),
            "variants": tag("a", kin, href=family) if others > 0 else "",
            "score": markup.Number(ratio(node["score"])),
            "margin": markup.Number(margin.replace("ruled out", "∞")),
        }

    headings = {column: heading(column, title) for column, title in _COLUMNS.items()}
    if query.selected and not judgements:  # all of them won
        del headings["status"]
    return markup.table(list(map(dressed, nodes.to_pylist())), headings)
