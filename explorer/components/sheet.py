"""The review sheet: rows of phrases that are judged by mouse or keyboard and saved at once.

The browser names its edits and sends again all that we have not acknowledged, so none is lost
when keys are pressed faster than the page runs, or when the server restarts.

Streamlit ends a run, and even a callback, at the first use of `st` after the next key or click.
So whatever saves is a callback, which reads all that it needs from `st` before it begins.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple
from uuid import uuid4

import streamlit as st
from markupsafe import Markup

import lattice_graph as lg
from explorer.components import markup, messages
from explorer.components.markup import asset, counted, phrase_link, tag
from explorer.components.status import chip
from explorer.server import state
from explorer.server.open_lattices import OpenLattice
from lattice_graph.lexicon import edits
from lattice_graph.lexicon.judgements import NONE, Judgements
from lattice_graph.usage.concordance import Example
from lattice_graph.usage.profile import as_cited
from lattice_graph.wording import first_few

Edit = Mapping[str, Any]
"""Its `name`, and either `changes` by row or `undo`, the authors whose last edit is to go."""
Save = Callable[[Edit, str], str]
"""Given an edit and its author, once, it returns what to remark on it. It must not use `st`."""

_ACTIONS = {"a": "Accept", "r": "Reject", "c": "Clear", "m": "Merge ticked", "z": "Undo"}
_FIELDS = {"name": "Rename", "merged_into": "Merge into", "note": "Note"}
_KEYS = "↓ ↑ move · → ← turn the page · X ticks several · {}Enter opens"
_DEEDS = {
    ("judgement", True): "{value} {rows}",
    ("judgement", False): "cleared {rows}",
    ("name", True): "renamed {rows} to “{value}”",
    ("name", False): "removed the name of {rows}",
    ("merged_into", True): "merged {rows} into “{value}”",
    ("merged_into", False): "unmerged {rows}",
    ("note", True): "wrote a note on {rows}",
    ("note", False): "removed the note on {rows}",
}
"""What an edit did, by its field and by whether it filled that."""
_NAMED = 3

_sheet = st.components.v2.component(
    "sheet",
    css=asset("content.css", "keys.css", "sheet.css"),
    js=asset("content.js", "keys.js", "sheet.js"),
)


class Line(NamedTuple):
    """A row. `key` names it in edits and `name` to a screen reader. Enter opens its first link."""

    key: str
    name: str
    subject: Markup
    judgement: str
    fields: Mapping[str, str] = {}


def author() -> str:
    """Who makes this session's edits. A tab remembers its authors, and undoes only theirs."""
    return st.session_state.setdefault("author", uuid4().hex)


def show(opened: OpenLattice, rows: Sequence[Mapping[str, Any]], judgements: Judgements) -> None:
    """A lattice's phrases."""
    lines = [_line(row, judgements) for row in rows]
    show_lines(str(opened.folder), "Phrase", lines, partial(_save, opened))


def show_lines(name: str, heading: str, lines: Sequence[Line], save: Save) -> None:
    """Any rows."""
    key = f"sheet-{name}".replace("__", "_ _")  # Streamlit reserves the double underscore
    answers = st.session_state["visit"].get("answers", {})
    remarks = [one for one in answers.values() if one]
    data = {
        "name": key,
        "html": str(_html(heading, lines)),
        "rows": "\n".join(line.key for line in lines),
        "language": st.session_state.get("language"),
        "author": author(),
        "handled": list(answers),
        "remarks": str(markup.join(map(_remark, remarks))),
        "refused": any(isinstance(one, lg.LatticeGraphError) for one in remarks),
    }
    _sheet(data=data, key=key, on_edits_change=lambda: _receive(save, key))


def forget_refusals() -> None:
    """For an edit that was made beside the sheet, after which "Not saved" would mislead."""
    visit = st.session_state["visit"]
    visit["answers"] = dict.fromkeys(visit.get("answers", ()), "")


def describe_undoing(undone: edits.Undone | None, name_of: Callable[[str], str]) -> str:
    """What was undone, as its rows may be on another page. What followed from it is left out.

    >>> merge = {"a b": {"merged_into": "c d"}, "c d": {"judgement": "accepted"}}
    >>> describe_undoing(edits.Undone(merge, 0), str.upper)
    'Undid: merged “A B” into “C D”.'
    """
    if undone is None:
        return "There is nothing to undo."
    kept = f"Kept the later changes to {counted(undone.kept, 'phrase')}." if undone.kept else ""
    if not undone.changes:
        return kept
    part, value = next(iter(next(iter(undone.changes.values())).items()))
    alike = [key for key, parts in undone.changes.items() if parts.get(part) == value]
    names = ", ".join(f"“{name_of(key)}”" for key in alike[:_NAMED])
    deed = _DEEDS[part, bool(value)].format(
        rows=counted(len(alike), "phrase") if alike[_NAMED:] else names,
        value=name_of(value) if value and part == "merged_into" else value,
    )
    return f"Undid: {deed}. {kept}".strip()


def undo(opened: OpenLattice, which: edits.UndoStep | list[str], name: str | None = None) -> str:
    """Take back an edit to a lattice's phrases, and say what it was."""

    def cite(phrase: str) -> str:
        if (row := opened.lattice.find(phrase)) is None:
            return phrase
        return as_cited(opened.lattice, opened.lattice.nodes.take([row]))["display"][0].as_py()

    return describe_undoing(edits.undo(opened.folder, which, name), cite)


def _remark(answer: str | lg.LatticeGraphError) -> Markup:
    return messages.notice(answer) if isinstance(answer, str) else messages.problem(answer)


def _receive(save: Save, key: str) -> None:
    """Answer each edit that the browser still waits for."""
    visit, sent, who = st.session_state["visit"], state.trigger(key, "edits"), author()
    earlier, answers = visit.get("answers", {}), {}
    for edit in sent.get("pending", ()):
        name = edit["name"]
        try:
            answers[name] = earlier[name] if name in earlier else save(edit, who)
        except lg.LatticeGraphError as error:
            answers[name] = error
    visit["answers"] = answers


def _save(opened: OpenLattice, edit: Edit, who: str) -> str:
    if "undo" in edit:
        return undo(opened, edit["undo"], edit["name"])
    freed = edits.edit(opened.lattice, edit["changes"], who, edit["name"])
    names = ", ".join(f"“{phrase}”" for phrase in freed)
    return names and f"That is now no entry, so these are no longer merged into it: {names}."


def _example(example: Example) -> Markup:
    """In three parts, so that a narrow row cuts the context and never the phrase."""
    before = tag("span.before", tag("bdi", example.left))
    return markup.join([before, tag("mark", example.match), tag("span", example.right)])


def _line(row: Mapping[str, Any], judgements: Judgements) -> Line:
    own = judgements.get(row["phrase"], NONE)
    name = row["display"] if row["id"] is not None else own.name or row["display"]
    example = [_example(Example(**one)) for one in row.get("examples") or ()]
    variants = first_few(row.get("variants", ()), _NAMED)
    subject = [
        phrase_link(row["phrase"], name),
        tag("span.muted.small", f" {row['count']:,}× " if row["count"] is not None else " "),
        None if row["selected"] else chip(row),
        tag("div.example.small", *example),
        tag("div.variants.muted.small", f"Variants: {variants}") if variants else None,
        tag("div.evidence.muted.small", row["evidence"]) if row.get("evidence") else None,
    ]
    fields = {part: getattr(own, part) for part in _FIELDS}
    return Line(row["phrase"], name, markup.join(subject), own.judgement, fields)


def _html(heading: str, lines: Sequence[Line]) -> Markup:
    def field(name: str, label: str, **attributes: object) -> Markup:
        return tag("input", name=name, aria_label=label, **attributes)

    def row(line: Line) -> Markup:
        typed = (
            field(part, f"{label}: {line.name}", type="text", placeholder=label, value=value)
            for (part, value), label in zip(line.fields.items(), labels, strict=True)
        )
        return tag(
            "tr",
            tag("td", field("tick", f"Tick {line.name}", type="checkbox")),
            tag("td.subject", line.subject),
            tag(
                "td.choice",
                tag("button.accept", "✓", data_key="a", aria_label=f"Accept {line.name}"),
                tag("button.reject", "✕", data_key="r", aria_label=f"Reject {line.name}"),
                tag("span.judgement.small", line.judgement),
            ),
            *(tag("td", one) for one in typed),
            data_phrase=line.key,
            data_judgement=line.judgement,
        )

    is_plain = any(not line.fields for line in lines)
    labels = [] if is_plain else list(_FIELDS.values())
    buttons = (
        tag("button", label, tag("kbd", key), data_key=key)
        for key, label in _ACTIONS.items()
        if not (is_plain and key == "m")
    )
    everything = field("all", "Tick every row", type="checkbox")
    head = tag("tr", *(tag("th", text) for text in (everything, heading, "Judgement", *labels)))
    keys = tag("span.muted.small", _KEYS.format("" if is_plain else "E renames · N notes · "))
    return (
        tag("div.tools", *buttons, keys, tag("span.saved.small", role="status"))
        + tag(
            "table.sheet" + ".plain" * is_plain, tag("thead", head), tag("tbody", *map(row, lines))
        )
        + tag("p.end.muted.small", "That was this page’s last row. → turns the page.", hidden="")
        + tag("div.remarks")
    )
