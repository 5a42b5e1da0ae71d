"""Wording that reasons, reports and the explorer share."""

from collections.abc import Mapping, Sequence
from typing import Any

from lattice_graph.phrases import join_phrase, split_phrase

SLOT = "_"


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "phrase"), counted(1200, "phrase")
    ('1 phrase', '1,200 phrases')
    """
    return f"{number:,} {noun}{'s' * (number != 1)}"


def first_few(names: Sequence[str], most: int = 5) -> str:
    """
    >>> first_few("ab"), first_few("abcd", 2)
    ('a, b', 'a, b and 2 more')
    """
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def ratio(value: float) -> str:
    """A ratio for reading, never rounded up to a threshold that it falls short of.

    >>> ratio(3.99), ratio(12.5), ratio(4321.0)
    ('3.9', '12', '4,321')
    """
    if value < 0.1:
        return "under 0.1"
    return f"{int(value * 10 + 1e-9) / 10:g}" if value < 10 else f"{int(value):,}"


def likelihood(lpr: float, hedge: str = "", place: str = " here") -> str:
    if lpr < 1.1:
        return f"hardly more likely{place} than grammar alone would make it"
    return f"{hedge}{ratio(lpr)} times as likely{place} as grammar alone would make it"


def usual_words(node: Mapping[str, Any]) -> str:
    """A phrase's usual wording if that has a word for each lemma, and else its lemmas."""
    lined_up = node["phrase"].count(" ") == node["display"].count(" ")
    return str(node["display" if lined_up else "phrase"])


def as_worded(node: Mapping[str, Any], lemma: str) -> str:
    """A lemma as the phrase's `usual_words` have it."""
    lemmas = node["phrase"].split(" ")
    return usual_words(node).split(" ")[lemmas.index(lemma)] if lemma in lemmas else lemma


def with_slot(phrase: str, slot: int) -> str:
    """The phrase with one word left open, as in `under _`."""
    words, gap = split_phrase(phrase)
    return join_phrase([*words[:slot], SLOT, *words[slot + 1 :]], gap)
