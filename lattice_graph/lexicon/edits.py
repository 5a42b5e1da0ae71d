"""A reviewer's edits to the judgements: checked against the lattice, made once, and undoable.

Each edit leaves a step in the lattice folder, so its author can take it back after a reload or a
restart. A step is a file called `number-author-edit.json`, which holds each field's old and new
value. Undoing it leaves an empty `number-author-edit-undoing.done`, so that an edit or an undoing
that a browser sends twice is known by its name.
"""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from lattice_graph.errors import InputError, LatticeGraphError
from lattice_graph.lattice.folder.store import load
from lattice_graph.lattice.folder.transaction import JUDGEMENTS
from lattice_graph.lattice.lattice import Lattice
from lattice_graph.lexicon.judgements import (
    ACCEPTED,
    COLUMNS,
    NONE,
    REJECTED,
    Changes,
    Judgements,
    folder_of,
    read_judgements,
    save_judgements,
    saving_lock,
)
from lattice_graph.lookup.parser import resolve, searchable
from lattice_graph.phrases import GAP
from lattice_graph.runtime.storage import create_like

_STEPS = ".undo"
_KEPT = 1000
_BULK = "bulk"
_NAME = re.compile(r"(\d{9})-(\w{1,40})-(\w{1,40})(?:\.json|-(\w{1,40})\.done)", re.ASCII)
_PATIENCE = 60  # seconds


class UndoStep(NamedTuple):
    """An edit that was made. `undone_by` names the edit that took it back, if one has."""

    path: Path
    number: int
    author: str
    edit: str
    undone_by: str | None

    def fields(self) -> list[tuple[str, str, str, str]]:
        """Each field that it set: the phrase, the field's name, the old value and the new."""
        try:
            stored = json.loads(self.path.read_bytes())
            return [(phrase, name, old, new) for phrase, name, old, new in stored]
        except (ValueError, TypeError):  # cut short by a crash, which costs only this undoing
            return []


class Undone(NamedTuple):
    """The changes that an undoing took back, and how many phrases it left as they have become."""

    changes: Changes
    kept: int


def edit(lattice: Lattice, changes: Changes, author: str, name: str | None = None) -> list[str]:
    """Save changes unless an edit of this name was saved, and list the variants that they freed.

    The phrase to merge into may be typed as it is written.
    """
    name, asked = name or uuid4().hex, set(changes)
    with _steps(folder := folder_of(lattice)) as steps:
        if not changes or any(step.edit == name for step in steps):
            return []
        before = read_judgements(folder)
        changes = _with_entries(lattice, changes, before)
        after = save_judgements(folder, changes)
        if orphans := _orphans(lattice, changes, after):
            after = save_judgements(folder, {variant: {"merged_into": ""} for variant in orphans})
        touched = [(phrase, field) for phrase, parts in changes.items() for field in parts]
        moved = [
            phrase
            for phrase, one in before.items()
            if one.merged_into in changes
            and after.get(phrase, NONE).merged_into != one.merged_into
            and "merged_into" not in changes.get(phrase, ())
        ]
        fields = [
            (phrase, field, _value(before, phrase, field), _value(after, phrase, field))
            for phrase, field in [*touched, *((phrase, "merged_into") for phrase in moved)]
        ]
        number = steps[-1].number + 1 if steps else 0
        path = folder / _STEPS / _check_name(f"{number:09}-{author}-{name}.json")
        with create_like(path, folder / JUDGEMENTS) as file:
            file.write(json.dumps(fields).encode())
        for step in steps[:-_KEPT]:
            if step.undone_by or not step.edit.startswith(_BULK):
                step.path.unlink()
    variants = (phrase for phrase, one in before.items() if one.merged_into and phrase not in asked)
    return [phrase for phrase in variants if not _value(after, phrase, "merged_into")]


def add_phrase(lattice: Lattice, typed: str, author: str) -> str:
    """Accept a phrase as it is typed, whether or not the corpus has it, and return its lemmas."""
    typed = " ".join(typed.split())
    phrase, parts = _acceptable(lattice, typed), {"judgement": ACCEPTED}
    names_gap = GAP in phrase and GAP not in typed
    has_name = read_judgements(lattice).get(phrase, NONE).name
    if not has_name and (names_gap or not (phrase in lattice or phrase == typed)):
        parts["name"] = typed
    edit(lattice, {phrase: parts}, author)
    return phrase


def _acceptable(lattice: Lattice, typed: str) -> str:
    """The lemmas of a phrase, if it could be an entry."""
    if " " not in (phrase := searchable(lattice, typed)):
        raise LatticeGraphError(f"“{typed}” is one word. A phrase has two or more.")
    return phrase


def the_rest(phrases: Iterable[str], judgements: Judgements, judgement: str) -> list[str]:
    """Those with no judgement yet. Both sides of a merge are spared a rejection."""
    spared = {phrase for phrase, one in judgements.items() if one.judgement}
    if judgement == REJECTED:
        merges = {phrase: one.merged_into for phrase, one in judgements.items() if one.merged_into}
        spared |= {*merges, *merges.values()}
    return [phrase for phrase in phrases if phrase not in spared]


def judge_rest(lattice: Lattice, phrases: Iterable[str], judgement: str, author: str) -> None:
    """Give one judgement to `the_rest` of these phrases."""
    rest = the_rest(phrases, read_judgements(lattice), judgement)
    changes = {phrase: {"judgement": judgement} for phrase in rest}
    edit(lattice, changes, author, _BULK + uuid4().hex)


def last_bulk_step(folder: Path) -> UndoStep | None:
    """The latest `judge_rest` that stands, whoever made it."""
    in_force = (step for step in reversed(_list_steps(folder)) if not step.undone_by)
    return next((step for step in in_force if step.edit.startswith(_BULK)), None)


def undo(folder: Path, which: UndoStep | Collection[str], name: str | None = None) -> Undone | None:
    """Take back a step, or the latest by any of these authors. None if there is none.

    What anyone has set since is left alone, and so is an entry that has since gained a variant.
    """
    name = name or uuid4().hex
    with _steps(folder) as steps:
        if any(step.undone_by == name for step in steps):
            return Undone({}, 0)
        in_force = [step for step in steps if not step.undone_by]
        if isinstance(which, UndoStep):
            wanted = [step for step in in_force if step == which]
        else:
            wanted = [step for step in in_force if step.author in which]
        if not wanted:
            return None
        step = wanted[-1]
        done = step.path.with_name(_check_name(f"{step.path.stem}-{name}.done"))
        since = _fields_relied_on(later for later in in_force if later.number > step.number)
        now, reverse, kept = read_judgements(folder), dict[str, dict[str, str]](), set()
        undone: dict[str, dict[str, str]] = {}
        for phrase, field, old, new in step.fields():
            needed = {(phrase, field)}
            if field == "merged_into" and old:
                needed |= {(old, "judgement"), (old, "merged_into")}
            if needed & since or _value(now, phrase, field) != new:
                kept.add(phrase)
            else:
                reverse.setdefault(phrase, {})[field] = old
                undone.setdefault(phrase, {})[field] = new
        save_judgements(folder, reverse)
        step.path.unlink()
        done.touch(exist_ok=False)
    return Undone(undone, len(kept))


def _fields_relied_on(steps: Iterable[UndoStep]) -> set[tuple[str, str]]:
    """The fields that these steps set, and the judgements of the entries that they merged into."""
    fields = [one for step in steps for one in step.fields()]
    entries = {(new, "judgement") for _, field, _, new in fields if field == "merged_into"}
    return entries | {(phrase, field) for phrase, field, _, _ in fields}


def _value(judgements: Judgements, phrase: str, field: str) -> str:
    return getattr(judgements.get(phrase, NONE), field) if field in COLUMNS else ""


def _won(lattice: Lattice, phrase: str) -> bool:
    return phrase in lattice and bool(lattice[phrase]["selected"])


def _orphans(lattice: Lattice, changes: Changes, judgements: Judgements) -> list[str]:
    """The variants of phrases that were entries only by a judgement that is now cleared."""
    cleared = {phrase for phrase, parts in changes.items() if parts.get("judgement") == ""}
    variants = {p: one.merged_into for p, one in judgements.items() if one.merged_into in cleared}
    if lattice.judgement_pins.intersection(variants.values()):
        lattice = load(folder_of(lattice))  # their pins have gone too
    return [variant for variant, entry in variants.items() if not _won(lattice, entry)]


def _with_entries(lattice: Lattice, changes: Changes, judgements: Judgements) -> Changes:
    """With the lemmas of each phrase that is merged into, which is accepted unless it won."""
    sound = {phrase: dict(parts) for phrase, parts in changes.items()}
    for phrase, parts in changes.items():
        if parts.get("judgement") == ACCEPTED and not (phrase in judgements or phrase in lattice):
            _acceptable(lattice, phrase)
        if typed := parts.get("merged_into"):
            named = (known for known, one in judgements.items() if typed in (known, one.name))
            entry = next(named, None) or resolve(lattice, typed)
            if entry not in lattice and entry not in judgements:
                raise LatticeGraphError(
                    f"“{typed}” is not a candidate, so nothing was merged. Add it first."
                )
            entry = sound[phrase]["merged_into"] = _value(judgements, entry, "merged_into") or entry
            if _value(judgements, entry, "judgement") != REJECTED and not _won(lattice, entry):
                sound.setdefault(entry, {})["judgement"] = ACCEPTED
    return sound


def _check_name(file_name: str) -> str:
    if not _NAME.fullmatch(file_name):
        raise LatticeGraphError("An edit and its author are named by up to 40 letters and digits.")
    return file_name


def _list_steps(folder: Path) -> list[UndoStep]:
    return [
        UndoStep(path, int(found[1]), found[2], found[3], found[4])
        for path in sorted((folder / _STEPS).glob("*"))
        if (found := _NAME.fullmatch(path.name))
    ]


@contextmanager
def _steps(folder: Path) -> Iterator[list[UndoStep]]:
    """The steps, oldest first, while nobody else adds one."""
    if (place := folder / _STEPS).is_symlink():
        raise InputError(place, "this is a link to another place. Remove it first.")
    with saving_lock(folder, place / ".lock", _PATIENCE):
        yield _list_steps(folder)
