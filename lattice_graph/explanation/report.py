"""The sections of an explanation, as plain text."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

from lattice_graph.explanation.margin import MarginBreakdown
from lattice_graph.lattice.evidence import Node, ScoreTerm, WordEvidence
from lattice_graph.lattice.search.cost import RULED_OUT
from lattice_graph.wording import counted, first_few, ratio, times

STATUS_WORDS = {
    "won": "won",
    "lost": "lost",
    "hard_covered": "part of a longer phrase",
    "pronoun": "holds a pronoun",
    "weak": "too weak to compete",
}
MECHANISM_WORDS = {
    "own": "own strength (its score, against the price of an entry)",
    "covering": "covering (a longer phrase accounts for a shorter one)",
    "clearing": "clearing (a shorter phrase explains a longer one)",
    "overlap": "overlap (two phrases claim the same words)",
}
TERM_WORDS = {"min_lpr": "weakest word"}
ALL_FORMS = "Every count takes in all the forms of a phrase, whichever wording is shown."
VARIANTS = 5
"""How many of a family are listed."""
_WIDTH = 96
_TERMS = 8


def bits(value: float) -> str:
    return "ruled out" if abs(value) > RULED_OUT / 2 else f"{round(value, 2) + 0.0:+,.2f}"


def unsigned_bits(value: float) -> str:
    return bits(value).lstrip("+")


def width(text: str) -> int:
    """The places that a text takes in a fixed-width font, where a CJK character takes two."""
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return len(text) + wide - sum(unicodedata.category(letter) == "Mn" for letter in text)


def columns(rows: Sequence[Sequence[str]], right: Sequence[int] = ()) -> list[str]:
    """Rows lined up, with the columns numbered in `right` set flush right."""
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]

    def padded(index: int, cell: str) -> str:
        space = " " * (widths[index] - width(cell))
        return space + cell if index in right else cell + space

    return ["  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in rows]


def wrap(text: str) -> str:
    """Wrapped between words, but never inside a quoted phrase."""
    glued = re.sub(r"“[^”]*”", lambda quoted: quoted[0].replace(" ", "\0"), text)
    return textwrap.fill(glued, _WIDTH, break_on_hyphens=False).replace("\0", " ")


def section(title: str, lines: Sequence[str]) -> str:
    return "\n  ".join([title, *lines]) if lines else ""


def facts(node: Node, citation: str | None, kind: str | None, family: Sequence[Node]) -> str:
    documents = counted(node["documents"], "document")
    lines = [
        f"Lemmas: {node['phrase']}   Tags: {node['tags']}   Status: {node['status']}",
        f"Occurs {times(node['count'])} in {documents}.   Score: {ratio(node['score'])}",
    ]
    if node["confidence"] is not None:
        lines[0] += f"   Kind: {kind}"
        lines[1] += f"   Confidence: {node['confidence']:.2f}"
    if citation != node["display"]:
        lines.insert(0, f"Cited as: {citation}")
    lines.append(ALL_FORMS)
    if len(family) > 1:
        entry, *variants = (f"“{one['display']}”" for one in family)
        lines.append(wrap(f"Family: {entry}, with {first_few(variants, VARIANTS)}"))
    return "\n".join(lines)


def candidates(title: str, nodes: Sequence[Node]) -> str:
    rows = [(node["display"], times(node["count"]), STATUS_WORDS[node["status"]]) for node in nodes]
    return section(title, columns(rows, right=[1]))


def score(terms: Sequence[ScoreTerm]) -> str:
    rows = [
        (bits(term.bits), TERM_WORDS.get(term.name, term.name), term.reason)
        for term in terms
        if term.bits
    ]
    total = sum(term.bits for term in terms)
    title = f"What makes up its score: {unsigned_bits(total)} bits. Each bit doubles the score."
    return section(title, columns(rows, right=[0]))


def predictability(words: Sequence[WordEvidence]) -> str:
    def fills(count: int, total: int, context: str) -> str:
        return f"{count:,} of {total:,} in “{context}”"

    rows = [
        (
            word.lemma,
            ratio(word.lpr),
            fills(word.count, word.word_slots, word.context),
            fills(word.tag_fills, word.tag_slots, word.tag_context),
            "← weakest" * word.weakest,
        )
        for word in words
    ]
    header = ("word", "LPR", "among these words", "among these tags", "")
    title = (
        "How predictable each word is (LPR: how many times likelier than grammar alone makes it)"
    )
    return section(title, columns([header, *rows], right=[1])) if rows else ""


def margin(contest: MarginBreakdown) -> Iterator[str]:
    rivals = [
        (
            rival.display,
            rival.relation,
            f"{rival.mechanism}, {unsigned_bits(rival.strength)}",
            "they would trade places" if rival.flipped else "would stay as it is",
        )
        for rival in contest.rivals
    ]
    header = ("phrase", "relation", "conflict in bits", "if this decision were reversed")
    yield section("Rivals", columns([header, *rivals]) if rivals else [])

    size = f"{unsigned_bits(contest.margin)} bits"
    if abs(contest.margin) > RULED_OUT / 2:
        size = "the opposite is ruled out"
    parts = [
        (bits(value), MECHANISM_WORDS[name]) for name, value in contest.parts._asdict().items()
    ]
    decided = MECHANISM_WORDS[contest.decided_by].partition(" (")[0]
    if contest.decided_by not in ("own", *(rival.mechanism for rival in contest.rivals)):
        decided += " from lesser rivals than those above"
    yield section(
        f"Margin: {size}, decided by {decided}. Plus speaks for the decision, minus against.",
        columns(parts, right=[0]),
    )

    shown, rest = contest.terms[:_TERMS], contest.terms[_TERMS:]
    terms = [(bits(term.bits), term.display, str(term.relation)) for term in shown]
    if rest:
        terms.append((bits(sum(term.bits for term in rest)), f"{len(rest):,} more", ""))
    yield section("The same margin by phrase", columns(terms, right=[0]) if len(terms) > 1 else [])
