"""Parts of a corpus, chosen by the metadata of its documents."""

import operator
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np

from lattice_graph.corpus.corpus import SENTENCE_END, Corpus, per_corpus, per_corpus_on_disk
from lattice_graph.corpus.editing import with_column
from lattice_graph.errors import LatticeGraphError
from lattice_graph.phrases import spell_lemma
from lattice_graph.progress import notice
from lattice_graph.runtime.kernels import Array, offsets

NAME = "document"
"""The field that holds each document's name."""

Condition = str | Mapping[str, list[str]]
"""As typed (`genre=news,blog`, `year<1950`), or fields with their values."""
_Test = Callable[[str], bool | None]
"""None for a value that it cannot judge."""

_CONDITION = re.compile(r"\s*([^=<>!]+?)\s*(!=|<=|>=|=|<|>)\s*(.*?)\s*")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SHOWN, _GROUPS = 8, 20


@per_corpus
def fields(corpus: Corpus) -> dict[str, list[str | None]]:
    """Each field of the metadata, with its value in each document."""
    documents = [dict(pairs or ()) for pairs in corpus.documents["metadata"].to_pylist()]
    names = dict.fromkeys(name for document in documents for name in document)
    found = {name: [document.get(name) for document in documents] for name in names}
    return found | {NAME: found.get(NAME) or corpus.documents["name"].to_pylist()}


def field_called(typed: str, known: Collection[str]) -> str:
    """The field that is meant, in any letter case."""
    for name in (typed, *known):
        if name in known and name.lower() == typed.strip().lower():
            return name
    raise LatticeGraphError(
        f"The documents have no field “{typed}”. They have: {', '.join(known)}."
    )


def unified(values: list[str | None]) -> list[str | None]:
    """A field's values, with those that differ only in case under their commonest spelling."""
    spellings: dict[str, str] = {}
    usual = {
        value: spellings.setdefault(spell_lemma(value), value)
        for value, _ in Counter(filter(None, values)).most_common()
    }
    return [value and usual[value] for value in values]


@per_corpus_on_disk
def groupings(corpus: Corpus) -> list[str]:
    """The fields that put the documents into a few groups, those with the fewest first."""
    values = {name: set(filter(None, unified(own))) for name, own in fields(corpus).items()}
    most = min(_GROUPS, len(corpus.documents) - 1)
    few = (name for name in values if 1 < len(values[name]) <= most)
    return sorted(few, key=lambda name: len(values[name]))


def chosen(corpus: Corpus, condition: Condition) -> Array:
    """Whether each document meets a condition. At least one must."""
    known = fields(corpus)
    tests: list[tuple[str, _Test]] = (
        [_parse_condition(part) for part in re.split(r"\s+&\s+(?=[^=<>&]+[=<>])", condition)]
        if isinstance(condition, str)
        else [(name, _one_of(values)) for name, values in condition.items()]
    )
    meets, hints = np.ones(len(corpus.documents), np.bool_), []
    for typed, test in tests:
        name = field_called(typed, known)
        own = unified(known[name])
        values = [value for value, _ in Counter(filter(None, own)).most_common()]
        answers = {value: test(value) for value in values}
        meets &= [bool(value and answers[value]) for value in own]
        if unread := [value for value in values if answers[value] is None]:
            notice(
                f"Documents whose “{name}” is not a number or a date, such as “{unread[0]}”, "
                f"do not meet {describe(condition)}."
            )
        hints.append(f"“{name}” is {', '.join(values[:_SHOWN])}{', …' * (len(values) > _SHOWN)}")
    if not meets.any():
        raise LatticeGraphError(f"No document has {describe(condition)}. {'; '.join(hints)}.")
    return meets


def describe(condition: Condition) -> str:
    if isinstance(condition, str):
        return condition.strip()
    return " & ".join(f"{name}={','.join(values)}" for name, values in condition.items())


def part_of(corpus: Corpus, documents: Array) -> Corpus:
    """The corpus of the documents at which `documents` is true."""
    sizes = np.diff(corpus.document_starts)
    kept = np.append(True, np.repeat(documents, sizes))
    tokens = corpus.tokens[kept]
    counts = np.bincount(tokens[1:], minlength=len(corpus.types))
    present = counts > 0
    present[SENTENCE_END] = True
    starts = 1 + offsets(sizes[documents])[:-1]
    return replace(
        corpus,
        tokens=(np.cumsum(present, dtype=np.int32) - 1)[tokens],
        gaps=corpus.gaps[kept],
        types=with_column(corpus.types, "count", counts).filter(present),
        documents=with_column(corpus.documents.filter(documents), "start", starts),
    )


def _one_of(values: list[str]) -> _Test:
    wanted = set(map(spell_lemma, values))
    return lambda value: spell_lemma(value) in wanted


def _parse_condition(condition: str) -> tuple[str, _Test]:
    if not (parts := _CONDITION.fullmatch(condition)):
        raise LatticeGraphError(
            f"“{condition}” does not choose documents. Write it like genre=news or year<1950."
        )
    name, sign, wanted = parts.groups()
    if sign in _ORDERS:
        return name, lambda value: _in_order(_ORDERS[sign], value.strip(), wanted)
    patterns = [spell_lemma(one).replace("[", "[[]") for one in (wanted, *wanted.split(","))]
    return (
        name,
        lambda value: (
            any(fnmatchcase(spell_lemma(value), pattern) for pattern in patterns) == (sign == "=")
        ),
    )


def _in_order(holds: Callable[..., bool], value: str, bound: str) -> bool | None:
    """As numbers, or as dates written year first. A date's year can be held against a number."""
    if re.fullmatch(r"\d{4}-\d\d(-\d\d)?", bound):
        return holds(value[: len(bound)], bound) if re.match(r"\d{4}-\d\d", value) else None
    if (limit := _number(bound)) is None:
        raise LatticeGraphError(f"“{bound}” is neither a number nor a date such as 1999-12-31.")
    number = _number(re.sub(r"(?s)(?<=\d)-\d\d.*", "", value))
    return None if number is None else holds(number, limit)


def _number(text: str) -> float | None:
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
        raise LatticeGraphError(
            f"“{text}” may be {text.replace(',', '')} or {text.replace(',', '.')}. Write it so."
        )
    return float(text.replace(",", ".")) if re.fullmatch(r"-?\d+([.,]\d+)?", text) else None
