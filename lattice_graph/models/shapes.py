"""The outline of a phrase: the Universal classes of its words, under any tagset."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from lattice_graph.languages.gaps import atoms_of
from lattice_graph.languages.tagset import Tagset
from lattice_graph.runtime.kernels import Array
from lattice_graph.statistics.habits import CLASS_BIT, among, class_masks
from lattice_graph.statistics.ngrams import Ngrams

FIRSTS = {
    "verb": "VERB",
    "adposition": "ADP",
    "noun": "NOUN PROPN NUM X",
    "adjective": "ADJ",
    "determiner": "DET",
    "adverb or conjunction": "ADV INTJ SCONJ CCONJ",
    "other": "PRON AUX PART",
}
LASTS = {
    "noun": "NOUN PROPN NUM X",
    "adposition or marker": "ADP PART",
    "subordinator": "SCONJ",
    "adjective": "ADJ",
    "adverb": "ADV INTJ",
    "verb": "VERB",
    "other": "DET CCONJ PRON AUX",
}
"""Broad classes of a first and of a last word. Evidence is weighed differently for each: a clause
is expected after *as if*, and not after *give up*."""

_LINKING = {"ADP", "ADV", "AUX", "CCONJ", "SCONJ", "VERB"}


def never_in_gaps(tagset: Tagset) -> int:
    """A mask of classes. So *by and large* says nothing of *by * large*, which is below it."""
    atoms = {atom.partition("/")[0] for atom in atoms_of(tagset.gap)}
    fillers = _LINKING if "." in atoms else atoms | {tagset.shape_class(tag, "") for tag in atoms}
    return sum(CLASS_BIT[name] for name in _LINKING - fillers)


def _numbers(broad: dict[str, str]) -> Array:
    """By a word's mask, the number of its broad class."""
    numbers = np.zeros(max(CLASS_BIT.values()) + 1, np.uint8)
    for number, classes in enumerate(broad.values()):
        numbers[[CLASS_BIT[name] for name in classes.split()]] = number
    return numbers


_FIRSTS, _LASTS = _numbers(FIRSTS), _numbers(LASTS)


class Outlines(NamedTuple):
    """For each phrase, its length and, as bit masks, the Universal classes of its words."""

    first: Array
    last: Array
    inside: Array
    lengths: Array

    @classmethod
    def of(
        cls,
        tags: Ngrams,
        tag_names: pa.Array,
        lemmas: Ngrams,
        lemma_names: pa.Array,
        tagset: Tagset,
    ) -> "Outlines":
        words = class_masks(tags.symbols, tag_names, lemmas.symbols, lemma_names, tagset)
        starts = tags.starts
        first, last = words[starts[:-1]], words[starts[1:] - 1]
        # A determiner with no noun to come is a pronoun, whatever its tag: *keep that in mind*.
        nounless = np.append(among(words[:-1], "DET") & among(words[1:], "ADP"), False)
        nounless[(starts[:-1] + tags.gaps - 1)[tags.gaps > 0]] = False
        words[nounless] = CLASS_BIT["PRON"]
        words[starts[:-1]] = words[starts[1:] - 1] = 0
        inside = np.bitwise_or.reduceat(words, starts[:-1])
        return cls(first, last, inside, tags.lengths)

    def part(self, rows: slice) -> "Outlines":
        return Outlines(*(column[rows] for column in self))

    def starts_with(self, classes: str) -> Array:
        return among(self.first, classes)

    @property
    def sorts(self) -> Array:
        """A number for each pair of one of the `FIRSTS` and one of the `LASTS`."""
        return _FIRSTS[self.first] * np.uint8(len(LASTS)) + _LASTS[self.last]

    @property
    def dangling(self) -> Array:
        """In three rows: would a dictionary leave out the first word, an inner one, the last?"""
        article = self.starts_with("DET") & among(self.last, "NOUN") & (self.lengths > 2)
        return np.stack([article, among(self.inside, "PRON"), among(self.last, "DET CCONJ")])
