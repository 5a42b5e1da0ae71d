"""The numbers behind a verdict: the margin, each word's LPR, and the terms of the score."""

import math
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

import lattice_graph as lg
from explorer.components.charts import bar
from explorer.components.markup import join, phrase_link, section, table, tag
from lattice_graph.explanation import report
from lattice_graph.explanation.margin import MarginBreakdown
from lattice_graph.explanation.verdicts import CLOSE
from lattice_graph.lattice.evidence import WordEvidence
from lattice_graph.lattice.search.cost import RULED_OUT, Parts
from lattice_graph.wording import SLOT, ratio

_TERMS = 6

Row = tuple[object, Sequence[tuple[str, float]]]
"""A label, and bits by kind."""


def margin(contest: MarginBreakdown, won: bool) -> Markup:
    """What reversing the decision would cost, phrase by phrase and mechanism by mechanism."""

    def split(parts: Sequence[float]) -> list[tuple[str, float]]:
        return list(zip(Parts._fields, parts, strict=True))

    rows: list[Row] = []
    for term in contest.terms[:_TERMS]:
        swaps = ", would trade places" * (term.flipped and term.relation != "itself")
        role = tag("span.muted.small", f"\u2002{term.relation}{swaps}")
        rows.append((phrase_link(term.phrase, term.display) + role, split(term.parts)))
    if rest := contest.terms[_TERMS:]:
        others = tag("span.muted", f"{len(rest):,} more")
        rows.append((others, split(np.sum([term.parts for term in rest], 0).tolist())))
    rows.append((tag("b", "Margin"), split(contest.parts)))

    words = {name: text.rstrip(")").split(" (") for name, text in report.MECHANISM_WORDS.items()}
    key = (
        tag("span", tag(f"i.bar.{name}"), words[name][0], title=words[name][-1])
        for name, value in split(contest.parts)
        if any(term.parts._asdict()[name] for term in contest.terms) or value
    )
    rivals = [
        phrase_link(rival.phrase, rival.display) + f" ({rival.mechanism})"
        for rival in contest.rivals
    ]
    size = f"would cost {report.unsigned_bits(contest.margin)} bits"
    if abs(contest.margin) > RULED_OUT / 2:
        size = "is ruled out"
    decided = words[contest.decided_by]
    sides = ("for losing", "for winning") if won else ("for winning", "for losing")
    return section(
        "How close was it?",
        f"{'Close' if contest.margin < CLOSE else 'Not close'}: the opposite decision {size}. "
        f"It is put down to {decided[0]}: {decided[-1]}.",
        _balance(rows, *sides),
        tag("p.key.small", *key),
        tag("p.muted.small", "It competes with ", join(rivals, ", "), ".") if rivals else None,
    )


def score_terms(explanation: lg.Explanation) -> Markup | None:
    """The terms that add up to a score, if the model has any."""
    if not any(term.bits for term in explanation.terms):
        return None

    def row(name: str, reason: str, bits: float) -> Row:
        return tag("b", name) + tag("div.muted.small", reason), [("term", bits)]

    # Alone, the bar of a term that only corrects the weakest word's ratio could point against the
    # very reason that the verdict gives.
    ties = [term for term in explanation.terms if term.of_lpr]
    others = [term for term in explanation.terms if term.bits and not term.of_lpr]
    total = sum(term.bits for term in explanation.terms)
    names = (report.TERM_WORDS.get(term.name, term.name) for term in ties)
    rows = [
        row(" and ".join(names), ties[-1].reason, sum(term.bits for term in ties)),
        *(row(term.name, term.reason, term.bits) for term in others),
        row(f"Score {ratio(2**total)}", "", total),
    ]
    lead = "The parts of its score. One bit doubles it, or halves it."
    return section("How strong is it on its own?", lead, _balance(rows, "against", "for"))


def _balance(rows: Sequence[Row], against: str, towards: str) -> Markup:
    """Bars to either side of a line. Bits that rule a thing out run off the scale."""

    def reach(sign: int) -> float:
        sums = [sum(sign * b for _, b in parts if sign * b > 0) for _, parts in rows]
        return max([0, *(s for s in sums if s < RULED_OUT / 2)]) or float(max(sums) > 0)

    left, right = reach(-1), reach(1)
    left, right = max(left, right / 3, 1e-9), max(right, left / 3, 1e-9)

    def arm(parts: Sequence[tuple[str, float]], sign: int, room: float) -> Markup:
        pieces = (
            tag(
                f"span.bar.{kind}", style=f"width: {min(1, sign * bits / room):.2%}",
                title=f"{kind}: {report.bits(bits)}",
            )
            for kind, bits in parts
            if sign * bits > 1e-9
        )  # fmt: skip
        return tag("span.arm" + ".against" * (sign < 0), *pieces)

    cells = [tag("span"), tag("span.axis.number", f"◂ {against}"), tag("span.axis", f"{towards} ▸")]
    cells.append(tag("span.axis.number", "bits"))
    for label, parts in rows:
        total = tag("span.number", report.bits(sum(bits for _, bits in parts)))
        cells += [tag("span", label), arm(parts, -1, left), arm(parts, 1, right), total]
    share = left / (left + right)
    tracks = f"minmax(0, 1.1fr) minmax(0, {share:.3f}fr) minmax(0, {1 - share:.3f}fr) auto"
    return tag("div.balance", *cells, style=f"grid-template-columns: {tracks}")


def predictability(words: Sequence[WordEvidence]) -> Markup | None:
    """Each word's LPR on a logarithmic scale, with the counts behind it."""
    if not words:
        return None
    longest = max(1, *(math.log(word.lpr) for word in words))

    def fills(count: int, total: int, context: str) -> Markup:
        slot = " ".join("___" if word == SLOT else word for word in context.split(" "))
        return tag("span.small", f"{count:,} of {total:,}", tag("div.muted", slot))

    rows = [
        {
            "word": tag("span.phrase", word.lemma)
            + tag("div.weakest.small", "▲ weakest link" * word.weakest),
            "lpr": tag("b", f"{ratio(word.lpr)}×")
            + bar(math.log(word.lpr) / longest, "weakest" * word.weakest),
            "words": fills(word.count, word.word_slots, word.context),
            "tags": fills(word.tag_fills, word.tag_slots, word.tag_context),
        }
        for word in words
    ]
    headings = {
        "word": "Word", "lpr": "LPR", "words": "Among these words", "tags": "Among these tags",
    }  # fmt: skip
    return section(
        "How well do the words predict each other?",
        "LPR is how many times likelier a word is among the others than grammar alone makes it.",
        table(rows, headings),
    )
