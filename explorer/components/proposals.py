"""Proposed grammar entries on the review sheet, each with what the parser made of it."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

import streamlit as st
from markupsafe import Markup

from explorer.components import markup, sheet
from explorer.components.markup import tag
from lattice_graph.explanation.drawing import Pen, text_width
from lattice_graph.lexicon.edits import Undone
from lattice_graph.mining.entries import MAX_SALAD, Entry, repairs_needed
from lattice_graph.mining.review import Review

JUDGEMENTS = {True: "accepted", False: "rejected", None: ""}
_SENTENCES = 4
_STOREY = 15
_WALL = "‖"

Decisions = dict[str, bool | None]


def show(review: Review, entries: Sequence[Entry]) -> None:
    decisions = review.decisions()
    lines = [
        sheet.Line(e.key, e.written, _subject(review, e), JUDGEMENTS[decisions.get(e.key)])
        for e in entries
    ]
    sheet.show_lines(str(review.folder), "Entry", lines, partial(_save, review))


def verdict(entry: Entry) -> str:
    """Whether it is recommended, or else which test it failed."""
    if entry.recommended:
        return (
            "Recommended." if entry.tried is not None else "Recommended, though no parser tried it."
        )
    if entry.tried is None:
        return "Not tried: it is part of a longer phrase, or unlike the dictionary's entries."
    if entry.failed_test == "repairs":
        return f"It repairs too few sentences: {math.ceil(repairs_needed(entry.tried))} are needed."
    if entry.failed_test == "salad":
        allowed = math.floor(MAX_SALAD * (entry.repaired or 0))
        return f"It lets {entry.salad} of them parse when shuffled, and {allowed} are allowed."
    return "It passed, but another type fits more sentences."


def sentences(parts: Iterable[Sequence[Any]]) -> Markup:
    """Each is the text before, of and after a phrase."""
    return tag("ul", *(tag("li", one[0], tag("mark", one[1]), one[2]) for one in parts))


@st.cache_resource(show_spinner=False)
def _history(folder: Path) -> list[tuple[str, Decisions, Decisions]]:
    """Each edit's author, and its decisions before and after."""
    return []


def _save(review: Review, edit: sheet.Edit, author: str) -> str:
    history, now = _history(review.folder), review.decisions()
    if "undo" in edit:
        if not (own := [one for one in history if one[0] in edit["undo"]]):
            return sheet.describe_undoing(None, str)
        _, before, after = last = own[-1]
        standing = [key for key in after if now.get(key) == after[key]]
        review.decide({key: before[key] for key in standing})
        history[:] = [one for one in history if one is not last]
        undone = {key: {"judgement": JUDGEMENTS[after[key]]} for key in standing}
        names = {entry.key: entry.written for entry in review.entries}
        return sheet.describe_undoing(
            Undone(undone, len(after) - len(standing)), lambda key: names.get(key, key)
        )
    meant = {word: decision for decision, word in JUDGEMENTS.items()}
    changes = {
        k: meant[one["judgement"]] for k, one in edit["changes"].items() if "judgement" in one
    }
    if changes:
        review.decide(changes)
        history.append((author, {key: now.get(key) for key in changes}, changes))
    return ""


def _subject(review: Review, entry: Entry) -> Markup:
    repaired, failing = ([one for one in entry.trials if one[3] is way] for way in (True, False))
    evidence = [
        *(_linkage(*one) for one in entry.linkages),
        _listing("It repairs", repaired),
        _listing("These still fail", failing, 0),
        None if entry.trials else _listing("These fail", review.contents["failing"][entry.phrase]),
        tag(
            "details",
            tag(
                "summary", f"Its type, {entry.type}, predicted for {entry.predicted:,} occurrences"
            ),
            tag("pre", entry.definition, style="white-space: pre-wrap"),
        ),
    ]
    facts = "" if entry.tried is None else f"Repairs {entry.repaired} of {entry.tried} sentences. "
    return (
        tag("a.phrase", entry.written, href=markup.here(tab="Suspects", suspect=entry.phrase))
        + tag("span.muted", " like ", tag("i", entry.like or entry.type))
        + tag("div.muted.small", facts, verdict(entry))
        + tag("div.more-evidence.small", *evidence)
    )


def _listing(title: str, parts: Sequence[Sequence[Any]], shown: int = _SENTENCES) -> Markup:
    first, rest = parts[:shown], parts[shown:]
    summary = f"{len(rest):,} more" if first else f"{title} ({len(rest):,})"
    return markup.join(
        [
            tag("b", title) + sentences(first) if first else None,
            tag("details", tag("summary", summary), sentences(rest)) if rest else None,
        ]
    )


def _linkage(words: Sequence[str], entry: int, links: Sequence[tuple[int, int, str]]) -> Markup:
    """The words in a line, and each link as an arch over those within it. The entry's stand out."""
    words = [word or _WALL for word in words[: 1 + max(right for _, right, _ in links)]]
    widths = [max(text_width(word, 14) + 8, 44) for word in words]
    middles = [end - width / 2 for end, width in zip(accumulate(widths), widths, strict=True)]
    storeys: dict[tuple[int, int, str], int] = {}
    for left, right, label in sorted(links, key=lambda link: link[1] - link[0]):
        below = (level for (a, b, _), level in storeys.items() if left <= a and b <= right)
        storeys[left, right, label] = 1 + max(below, default=0)
    pen, floor = Pen(), _STOREY * max(storeys.values()) + 14
    shapes = [
        pen.words(word, x, floor + 15, "won" if at == entry else "text", 14)
        for at, (word, x) in enumerate(zip(words, middles, strict=True))
    ]
    for (left, right, label), storey in storeys.items():
        colour, y = "won" if entry in (left, right) else "muted", floor - _STOREY * storey
        inset = 2 + 9 / storey
        start, end = middles[left] + inset, middles[right] - inset
        style = f"fill:none;stroke:var(--{colour})"
        shapes.append(tag("path", d=f"M{start:.0f} {floor}V{y}H{end:.0f}V{floor}", style=style))
        shapes.append(pen.words(label, (start + end) / 2, y - 3, colour, 11))
    width = round(sum(widths))
    return tag(
        "svg.linkage", *shapes, viewBox=f"0 0 {width} {floor + 21}", width=width, role="img",
        aria_label=f"The linkage of “{' '.join(words[1:])}”",
    )  # fmt: skip
