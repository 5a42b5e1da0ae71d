"""Patterns over tokens: queries in CQL, and phrases with wildcards such as `run* out`.

A condition on a token is worked out once for each type. Regular expressions go to Arrow's RE2,
whose time is linear, and a match has at most `LONGEST` tokens, so no pattern can run away.
"""

import re
from collections.abc import Sequence
from functools import cache, reduce
from operator import and_, or_
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from lark import Lark, Token, Transformer, UnexpectedInput
from lark.exceptions import VisitError

from lattice_graph.corpus.corpus import SENTENCE_END, Corpus
from lattice_graph.errors import LatticeGraphError
from lattice_graph.lattice.lattice import Lattice
from lattice_graph.lookup.parser import resolve
from lattice_graph.phrases import GAP, MAX_GAP
from lattice_graph.runtime.kernels import Array, kernel, stretches

LONGEST, MOST_MATCHES = 60, 5_000_000
_CHARACTERS, _NESTING, _LISTED = 2000, 90, 20
_LOOK_UP = 40
"""Reaching one token through the index takes as long as passing this many."""

_GRAMMAR = r"""
query: step+ _WITHIN? ";"?
step: token REPEAT?
token: "[" any? "]" | literal
?any: all ("|" all)*
?all: one ("&" one)*
?one: test | "!" one -> negated | "(" any ")"
test: NAME EQUALS STRING ANY_CASE?
literal: STRING ANY_CASE?
STRING: /"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|“[^”]*”/
REPEAT: /\?|\{ *(\d+|\d* *, *\d+) *\}/
NAME: /\w+/
EQUALS: /!?=(?!=)/
ANY_CASE: /%c\b/
_WITHIN: /within +(s\b|<s *\/?>)/
%ignore /\s+/
"""
_ATTRIBUTES = {"word": "form", "lemma": "lemma", "tag": "given_tag", "class": "word_class"}
_LACKING = {
    r"[*+]|\{[\d ]*, *\}": "unbounded repetition. Give a bound, as in []{0,5}",
    r"\(\s*(meet|union)|MU\b": "meet and union",
    r"\(": "groups of tokens",
    r"\|": 'a choice between sequences. Choose within one token, as in "up|down"',
    r"!?\s*(within|containing)\b": "within or containing. A match is always within one sentence",
    r"<": "structures such as <s>",
    r"::|&": "global conditions",
    r"\w+:|@": "labels",
    r"%": "flags but %c",
    r"!?==": "==. Use =, with a backslash before punctuation",
    r"~": "the thesaurus",
}
"""What other tools' CQL has, by what it starts with."""
_WILDCARD = re.compile(r"(?<!\S)(\*\w[^\s*]*\*?|[^\s*]*\w\*)(?!\S)")


class Step(NamedTuple):
    """From `least` to `most` tokens in a row, each of a type for which `fits` is true."""

    fits: Array
    least: int = 1
    most: int = 1


class _Pattern(NamedTuple):
    """Bit `n` of `table[type]` says that the type fits slot `n`, and of a state that `n` is next.

    A match starts from `nearest` to `anchor` tokens before the token in its slot `anchor`.
    """

    table: Array
    optional: int
    slots: int
    anchor: int
    nearest: int


def parse_cql(corpus: Corpus, query: str) -> list[Step]:
    if len(query) > _CHARACTERS or query.count("(") + query.count("!") > _NESTING:
        raise LatticeGraphError("That query is too long, or has too many brackets.")
    try:
        return _Steps(corpus).transform(_parser().parse(query))
    except VisitError as error:
        raise error.orig_exc from None
    except UnexpectedInput as error:
        has_ended = getattr(getattr(error, "token", None), "type", "") == "$END"
        raise _refusal(query, len(query) if has_ended else error.pos_in_stream or 0) from None


def looks_like_cql(text: str) -> bool:
    return bool(re.search(r"""\[[\s(!]*\w+\s*!?=\s*["'“]""", text))


def has_wildcard(lattice: Lattice, text: str) -> bool:
    """Whether a `*` is at one end of a word, and so no gap."""
    return lattice.origin.language.spaced and bool(_WILDCARD.search(text))


def parse_wildcards(lattice: Lattice, text: str, exact: bool) -> list[Step]:
    """A word with a `*` matches by its spelling. Any other does by its lemma, unless `exact`."""
    corpus, steps = lattice.require_corpus(), []
    for word in re.sub(r"(?<=\w)\*(?=\w)", " * ", text).split():
        lemmas = [] if GAP in word else resolve(lattice, word).split()
        if word == GAP:
            steps.append(Step(corpus.lemmas.symbols > 0, 1, MAX_GAP))
        elif GAP in word or (exact and len(lemmas) == 1):
            pattern = ".*".join(map(re.escape, word.split(GAP)))
            steps.append(Step(_fitting(corpus, "word", pattern, not exact or text.islower())))
        else:
            steps += [Step(_fitting(corpus, "lemma", re.escape(one), True)) for one in lemmas]
    return steps


def find_pattern(corpus: Corpus, steps: Sequence[Step]) -> tuple[Array, Array]:
    """Where each match starts and ends: the longest from each start, unless another holds it."""
    if sum(step.most for step in steps) > LONGEST:
        raise LatticeGraphError(f"A match may have at most {LONGEST} tokens. Lower the bounds.")
    slots = [(step.fits, n >= step.least) for step in steps for n in range(step.most)]
    required = [n for n, (_, is_optional) in enumerate(slots) if not is_optional]
    if not required:
        raise LatticeGraphError("Every token of that query is optional. One must be there.")
    corpus.check()
    table = reduce(or_, (fits.astype(np.int64) << n for n, (fits, _) in enumerate(slots)))
    table[SENTENCE_END] = 0
    optional = sum(1 << n for n in range(len(slots)) if n not in required)
    counts = corpus.types["count"].to_numpy()
    rarest = min(required, key=lambda n: counts[slots[n][0]].sum())
    pattern = _Pattern(table, optional, len(slots), rarest, required.index(rarest))
    found = np.empty((MOST_MATCHES + 1, 2), np.int64)  # only what is written takes memory
    size = _scan(corpus.tokens, _places(corpus, slots[rarest][0]), pattern, found)
    if size > MOST_MATCHES:
        raise LatticeGraphError(f"That matches over {MOST_MATCHES:,} places. Make it narrower.")
    return found[:size, 0].copy(), found[:size, 1].copy()


def _places(corpus: Corpus, fits: Array) -> Array:
    """Rising positions that take in every token of these types, or none if that would be many."""
    index, lemmas = corpus.index, np.flatnonzero(np.bincount(corpus.lemmas.symbols[fits]))
    if index.sizes(lemmas).sum() * _LOOK_UP > len(corpus.tokens):
        return index.items[:0].copy()
    places = index.items[stretches(index.starts[lemmas], index.starts[lemmas + 1])[0]]
    places = np.append(places, index.items[:1])  # the corpus's first, so that there are some
    return np.sort(places).clip(0, len(corpus.tokens) - 1)


@kernel
def _scan(tokens: Array, places: Array, pattern: _Pattern, found: Array) -> int:
    """Seek the anchor at some `places`, or with none everywhere, and try the starts before it."""
    table, optional, slots, anchor, nearest = pattern
    size = tried = reached = 0
    for index in range(len(places) or len(tokens)):
        position = int(places[index]) if len(places) else index
        if not table[tokens[position]] >> anchor & 1:
            continue
        for start in range(max(position - anchor, tried), position - nearest + 1):
            state, at, end = 1, start, 0
            while state:
                state |= ((state & optional) + optional) ^ optional  # skip any optional slots
                end = at if state >> slots & 1 else end
                state = (state & table[tokens[at]]) << 1
                at += 1
            if end > reached:
                found[size, 0], found[size, 1] = start, end
                size, reached = size + 1, end
                if size == len(found):
                    return size
        tried = max(tried, position - nearest + 1)
    return size


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="query", parser="lalr")


class _Steps(Transformer[Token, list[Step]]):
    """Each method is a rule of the grammar. A condition becomes an array over the types."""

    def __init__(self, corpus: Corpus) -> None:
        super().__init__()
        self._corpus = corpus
        self._absent: list[tuple[str, str]] = []  # this token's tags and classes that no type has

    def query(self, steps: list[Step]) -> list[Step]:
        return steps

    def step(self, parts: tuple[Array, *tuple[str, ...]]) -> Step:
        fits, *repeat = parts
        if self._absent and not fits.any():
            raise _no_such(self._corpus, *self._absent[0])
        self._absent.clear()
        bounds = "".join(repeat).replace("?", "0,1").strip("{}") or "1"
        least, *others = (int(bound.strip() or 0) for bound in bounds.split(","))
        if others and others[0] < least:
            raise LatticeGraphError(f"In {repeat[0]}, the smaller number must come first.")
        return Step(fits, least, max([least, *others]))

    def token(self, conditions: list[Array]) -> Array:
        return conditions[0] if conditions else np.ones(len(self._corpus.types), np.bool_)

    def any(self, conditions: list[Array]) -> Array:
        return reduce(or_, conditions)

    def all(self, conditions: list[Array]) -> Array:
        return reduce(and_, conditions)

    def negated(self, conditions: list[Array]) -> Array:
        return ~conditions[0]

    def literal(self, parts: list[str]) -> Array:
        return self.test(["word", "=", *parts])

    def test(self, parts: list[str]) -> Array:
        name, equals, string, *flags = parts
        if name not in _ATTRIBUTES:
            raise LatticeGraphError(
                f"Tokens have no attribute “{name}”. They have {', '.join(_ATTRIBUTES)}."
            )
        any_case = bool(flags) or name in ("lemma", "class")
        fits = _fitting(self._corpus, name, string[1:-1], any_case)
        if name in ("tag", "class") and equals == "=" and not fits.any():
            self._absent.append((name, string[1:-1]))
        return fits == (equals == "=")


def _fitting(corpus: Corpus, attribute: str, pattern: str, any_case: bool) -> Array:
    """Whether all of each type's value matches a regular expression."""

    def for_any_script(found: re.Match[str]) -> str:  # RE2's own \w knows ASCII alone
        piece = found[0].replace(r"\w", r"\pL\pM\pN_")
        return f"[{piece}]" if found[0] == r"\w" else piece

    whole = "^(?:" + re.sub(r"\\.|\[(?:\\.|[^\]\\])*\]", for_any_script, pattern) + ")$"
    try:
        values = corpus.column(_ATTRIBUTES[attribute])
        matches = pc.match_substring_regex(values, whole, ignore_case=any_case)
    except pa.ArrowInvalid as error:
        cause = str(error).removeprefix("Invalid regular expression: ").partition(":")[0]
        raise LatticeGraphError(
            f"“{pattern}” is not a regular expression that can be used ({cause}). Put a backslash "
            "before punctuation. Look-arounds and back-references are not supported."
        ) from None
    return matches.fill_null(False).to_numpy(zero_copy_only=False)


def _no_such(corpus: Corpus, attribute: str, value: str) -> LatticeGraphError:
    known = sorted(filter(None, corpus.column(_ATTRIBUTES[attribute]).unique().to_pylist()))
    alike = [one for one in known if one.upper().startswith(value[:2].upper())] or known
    listed = ", ".join(alike[:_LISTED]) + ", …" * (len(alike) > _LISTED)
    return LatticeGraphError(f"No token here has the {attribute} “{value}”. Try one of: {listed}")


def _refusal(query: str, place: int) -> LatticeGraphError:
    rest = query[place:].strip()
    for start, name in _LACKING.items():
        if re.match(start, rest):
            return LatticeGraphError(f"This CQL does not support {name}.")
    problem = f"cannot be read from “{rest[:30]}” on" if rest else "ends too soon"
    return LatticeGraphError(f"The query {problem}. Write it as in [lemma='run'] []? 'out'.")
