"""Patterns over a phrase's words, which tell its kind and what varies in it. They are data.

`kinds/default.toml` says how they are written. Unlike a language's other facts they are not stored
in a lattice, since they decide nothing, and so a lattice of any age has them.
"""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from lattice_graph.languages.language import Language, known_languages

_FOLDER = Path(__file__).with_name("kinds")
_PIECE = re.compile(r"\s+|\(|[^\s()|?*+]+")
_FIELDS = ("lemma", "class", "tag", "form")
_PART = r"[^\t ]"
_OPEN_END = re.compile("(?:" + re.escape(rf"\t(?:{_PART}*)") + ")+$")
"""Last fields that may hold anything. As one, they compile in half the time."""

Trial = Mapping[str, float]
"""Templates for other phrases, each with the weight of its count."""


@dataclass(frozen=True)
class Patterns:
    """One language's patterns, as regular expressions over words.

    A word is its lemma, class, tag and form with tabs between them, and then a space.
    """

    data: Mapping[str, Any]

    @cached_property
    def kinds(self) -> list[tuple[str, str, Trial | None]]:
        """Each kind with an expression for a whole phrase and any trial, in the order to try."""
        return [
            (kind, self.expression(pattern), self.data["trials"][trial[0]] if trial else None)
            for kind, pattern, *trial in self.data["kinds"]
        ]

    def expression(self, pattern: str) -> str:
        return f"^{self._expand(pattern)}$"

    def _expand(self, pattern: str) -> str:
        return "(?:" + _PIECE.sub(lambda found: self._piece(found[0]), pattern) + ")"

    def _piece(self, name: str) -> str:
        if name.isspace() or name == "(":
            return "(?:" * (name == "(")
        word = self.data["words"].get(name)
        if isinstance(word, str):
            return self._expand(word)
        if word is None:
            word = {"class": name} if name.isascii() and name.isupper() else {"lemma": name}
        fields = (word.get(field, ".*") for field in _FIELDS)
        parts = (field.replace("[^", r"[^\t ").replace(".", _PART) for field in fields)
        whole = r"\t".join(f"(?:{part})" for part in parts)
        return "(?:" + _OPEN_END.sub(lambda end: r"\t[^ ]*", whole) + " )"


def patterns_of(language: Language) -> Patterns:
    return _patterns(language.code)


def present_facts(language: Language) -> dict[str, Any]:
    """A stored language's data, with what has been added since its lattice was built."""
    today = next((one.data for one in known_languages() if one.code == language.code), {})
    citation = {**today.get("citation", {}), **language.data.get("citation", {})}
    return {**today, **language.data, "citation": citation}


@cache
def _patterns(code: str) -> Patterns:
    files = {path.stem: path for path in _FOLDER.glob("*.toml")}
    base, own = (
        tomllib.loads(files[name].read_text("utf-8")) if name in files else {}
        for name in ("default", code)
    )
    return Patterns(base | own | {"words": base["words"] | own.get("words", {})})
