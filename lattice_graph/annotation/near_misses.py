"""Near misses: where a text is one small word or one form away from a much commoner entry.

Every edit that would turn a stretch of the text into an entry is proposed. The corpus then says
whether the written wording is rare, the edited one common, and the edit fits its neighbours.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.annotation.reference import NOTHING, Reference, indexed_forms, windows
from lattice_graph.annotation.targets import SoughtPhrases
from lattice_graph.corpus.corpus import BARRIER, Corpus, per_corpus
from lattice_graph.languages.patterns import patterns_of
from lattice_graph.lookup.matches import Matches
from lattice_graph.runtime.arrays import ranks
from lattice_graph.runtime.kernels import Array, stretches

_LONGEST = 5
"""The most words in an entry, with those in its gap."""
_FORMS = 4
"""How many of a lemma's commonest forms are tried."""
_BLOCK = 1 << 19
_ARTICLE, _PREPOSITION = 1, 2


class _Edits(NamedTuple):
    """At position `at`, `removed` words (0 or 1) give way to `lemma` in `form`, or to `NOTHING`.

    With the `before` words on its left and the `after` words on its right, that makes `entry`.
    """

    at: Array
    removed: Array
    lemma: Array
    before: Array
    after: Array
    entry: Array
    form: Array

    @classmethod
    def of(cls, *columns: Array | int) -> "_Edits":
        return cls(*np.broadcast_arrays(*columns, NOTHING))

    def take(self, rows: Array) -> "_Edits":
        return _Edits(*(column[rows] for column in self))

    def wordings(self, words: Array, left: int = 0, right: int = 0) -> Array:
        """Rows of symbols as written, then as edited, with so many more words on either side."""
        steps = np.arange(-_LONGEST, _LONGEST + 1)
        places = self.at[:, None] + steps - np.outer(1 - self.removed, steps > 0)
        within = (-steps <= self.before[:, None] + left) & (steps <= self.after[:, None] + right)
        both = np.stack([np.where(within, words.take(places, mode="clip"), NOTHING)] * 2)
        both[0, self.removed == 0, _LONGEST], both[1, :, _LONGEST] = NOTHING, self.form
        return both


def find_near_misses(reference: Reference, entries: SoughtPhrases, marked: Matches) -> pa.Table:
    """A row for each, from `start` to `end` in the text. None overlaps another.

    The phrases of `marked` are rows of `entries`.
    """
    finder = _Finder(reference, entries, marked)
    size = len(reference.words)
    return pa.concat_tables(
        finder.within(at, min(at + _BLOCK, size)) for at in range(0, size, _BLOCK)
    )


class _Finder:
    """Lemmas here are the corpus's symbols, and index `small`, `kin` and `forms`."""

    def __init__(self, reference: Reference, entries: SoughtPhrases, marked: Matches) -> None:
        corpus, text = reference.corpus, reference.text
        self.reference, self.names, self.marked = reference, entries.names, marked
        self.entries, find = entries.words.in_corpus(corpus), corpus.lemmas.find
        self.lemmas = find(text.column("lemma").to_pylist())[text.tokens] * reference.is_word
        facts = patterns_of(corpus.language).data
        self.small = np.zeros(len(corpus.lemmas.names), np.int8)
        self.small[find(facts.get("articles", []))] = _ARTICLE
        self.small[find(facts.get("prepositions", []))] = _PREPOSITION
        self.small[BARRIER] = 0
        self.kin, alike = np.arange(len(self.small)), facts.get("alike", {})
        self.kin[find(list(alike))] = find(list(alike.values()))
        self.forms = _usual_forms(corpus).copy()
        # To write a contraction out is a matter of style.
        clitics = pc.match_substring(reference.forms.names, "'").to_numpy(zero_copy_only=False)
        self.forms[:-1][clitics[self.forms[:-1]]] = BARRIER
        self.is_fixed = clitics[reference.words] | (reference.words == BARRIER)

    def within(self, start: int, stop: int) -> pa.Table:
        reference, words = self.reference, self.reference.words
        positions = start + np.flatnonzero(self.lemmas[start:stop])
        proposed = [*self._small_word_edits(positions), self._form_edits(start, stop)]
        edits = _Edits(*map(np.concatenate, zip(*proposed, strict=True)))
        rows, choices = np.nonzero(self.forms[edits.lemma])
        edits = edits.take(rows)._replace(form=self.forms[edits.lemma[rows], choices])
        changes = (edits.form != words[edits.at]) & ~self.is_fixed[edits.at]
        edits = edits.take(changes | (edits.removed == 0))

        counts = reference.count(edits.wordings(words))
        is_rare = counts[0] <= max(3, reference.size / 3e6)
        times = np.where(edits.lemma == NOTHING, 150, 50)  # a shorter wording is commoner anyway
        kept = is_rare & (counts[1] >= times * (counts[0] + 0.5))
        edits, counts = edits.take(kept), counts[:, kept]
        fits, support = self._in_context(edits, counts[1])

        starts, ends = edits.at - edits.before, edits.at + edits.removed + edits.after
        taken, chosen = set[int](), []
        for row in np.flatnonzero(fits)[np.lexsort((-counts[1, fits], -support[fits]))]:
            if taken.isdisjoint(span := range(starts[row], ends[row])):
                taken.update(span)
                chosen.append(row)
        rows = np.array(sorted(chosen, key=starts.__getitem__), np.int64)
        columns = {
            "start": starts[rows],
            "end": ends[rows],
            "count": counts[0, rows],
            "usual": self._edited(edits.take(rows)),
            "usual_count": counts[1, rows],
            "entry": self.names.take(edits.entry[rows]),
        }
        return pa.table(columns)

    def _edited(self, edits: _Edits) -> pa.Array:
        """Each stretch of the text with its edit made, in the text's own spacing and capitals."""
        text, forms, texts = self.reference.text, self.reference.forms.names, []
        for at, removed, _, before, after, _, form in zip(*edits, strict=True):
            tokens = text.tokens[at - before : at + removed + after]
            words = text.pieces.take(len(text.types) + tokens).to_pylist()
            space = " " * (words[before].startswith(" ") or not removed)
            words[before : before + removed] = [] if form == NOTHING else [f"{space}{forms[form]}"]
            texts.append("".join(words).strip())
        return pa.array(texts, pa.string())

    def _in_context(self, edits: _Edits, counts: Array) -> tuple[Array, Array]:
        """Whether each edit suits the words around it, and on how many sides the corpus has it."""
        reference, words = self.reference, self.reference.words
        wider = [edits.wordings(words, *side) for side in ((1, 0), (0, 1), (0, 0))]
        wider[2][:, :, _LONGEST] = NOTHING
        left, right, (rest, _) = reference.count(np.stack(wider))
        fits, support = np.ones(len(counts), np.bool_), np.zeros(len(counts), np.int64)
        for (written, edited), inside, neighbour in (
            (left, edits.before, edits.at - edits.before - 1),
            (right, edits.after, edits.at + edits.removed + edits.after),
        ):
            is_open = ~reference.is_word[neighbour]
            # A word at the edge may belong with its neighbour: *depend in part*.
            fits &= (inside > 0) | is_open | (edited >= 2)
            fits &= (written == 0) | (edited >= 20 * (written + 0.5))
            support += is_open | (edited > 0)
        is_swap = (edits.removed > 0) & (edits.lemma != NOTHING)
        is_swap &= self.kin[edits.lemma] != self.kin[self.lemmas[edits.at]]
        # Another small word must be the one that the rest of the entry calls for.
        is_inner = (edits.before > 0) & (edits.after > 0)
        return fits & (~is_swap | (counts >= np.where(is_inner, 80, 0.3 * rest))), support

    def _form_edits(self, start: int, stop: int) -> _Edits:
        """Each word of a marked phrase, for another form of its lemma."""
        found = self.marked
        found = found[(found.starts >= start) & (found.starts < stop)]
        found = found[found.ends - found.starts <= _LONGEST]
        at, own = (
            found.positions,
            np.repeat(np.arange(len(found.spans)), np.diff(found.word_starts)),
        )
        around = at - found.starts[own], found.ends[own] - 1 - at
        return _Edits.of(at, 1, self.lemmas[at], *around, found.rows[found.owners[own]])

    def _small_word_edits(self, positions: Array) -> Iterator[_Edits]:
        """A small word for another of its kind, one more, or one fewer."""
        entries, lemmas, small = self.entries, self.lemmas, self.small
        at_small = positions[small[lemmas[positions]] > 0]
        for size in range(2, _LONGEST + 1):
            rows = np.flatnonzero((entries.lengths == size) & (entries.gaps == 0))
            words = windows(entries.symbols, size)[entries.starts[rows]]
            rows, words = rows[words.all(1)], words[words.all(1)]
            for place in range(size):
                own = small[words[:, place]] > 0
                rest, new = np.delete(words[own], place, 1), words[own, place]
                at, hits = self._around(at_small, 1, rest, place)
                edits = _Edits.of(at, 1, new[hits], place, size - 1 - place, rows[own][hits])
                old = lemmas[at]
                yield edits.take((edits.lemma != old) & (small[edits.lemma] == small[old]))
                if 0 < place < size - 1:
                    at, hits = self._around(positions, 0, rest, place)
                    yield _Edits.of(at, 0, new[hits], place, size - 1 - place, rows[own][hits])
                if place and size < _LONGEST:
                    at, hits = self._around(at_small, 1, words, place)
                    edits = _Edits.of(at, 1, NOTHING, place, size - place, rows[hits])
                    # Two words with a preposition between them are mostly another phrase.
                    yield edits.take((small[lemmas[at]] == _ARTICLE) | (size > 2))

    def _around(self, at: Array, removed: int, words: Array, before: int) -> tuple[Array, Array]:
        """Each position with each row of `words` that stands around it, so many `before` it."""
        steps = np.arange(words.shape[1]) - before
        seen = self.lemmas.take(at[:, None] + steps + removed * (steps >= 0), mode="clip")
        factors = np.random.default_rng(0).integers(1 << 62, size=len(steps))  # a hash of a row
        keys, wanted = words @ factors, seen @ factors
        order = np.argsort(keys)
        low, high = (np.searchsorted(keys[order], wanted, side) for side in ("left", "right"))
        return np.repeat(at, high - low), order[stretches(low, high)[0]]


@per_corpus
def _usual_forms(corpus: Corpus) -> Array:
    """For each lemma, and last for `NOTHING`, its commonest forms, and then barriers."""
    lemmas, counts = corpus.lemmas, corpus.column("count").to_numpy()
    keys = lemmas.symbols.astype(np.int64) << 32 | indexed_forms(corpus)[0].symbols
    keys, numbers = np.unique(keys, return_inverse=True)
    totals = np.bincount(numbers, counts)
    order = np.lexsort((-totals, keys >> 32))
    owners, forms, totals = keys[order] >> 32, keys[order] & 0xFFFFFFFF, totals[order]
    kept = (ranks(owners) < _FORMS) & (totals > 0.02 * np.bincount(owners, totals)[owners])
    table = np.zeros((len(lemmas.names) + 1, _FORMS), np.int32)
    table[owners[kept], ranks(owners)[kept]], table[NOTHING, 0] = forms[kept], NOTHING
    return table
