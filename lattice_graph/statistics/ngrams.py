"""Many n-grams as flat arrays of symbols, and as text."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.corpus.corpus import Corpus
from lattice_graph.phrases import GAP
from lattice_graph.runtime.arrays import firsts, numbered
from lattice_graph.runtime.kernels import Array, offsets, stretches


class Ngrams(NamedTuple):
    """N-gram `i` is `symbols[starts[i] : starts[i + 1]]`.

    Its gap stands before word `gaps[i]`, which is 0 if it has none.
    """

    starts: Array
    symbols: Array
    gaps: Array

    @property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    @property
    def firsts(self) -> Array:
        return self.symbols[self.starts[:-1]]

    @property
    def lasts(self) -> Array:
        return self.symbols[self.starts[1:] - 1]

    @property
    def owners(self) -> Array:
        """For each entry of `symbols`, the n-gram that it is in."""
        return np.repeat(np.arange(len(self.gaps), dtype=np.int32), self.lengths)

    def part(self, rows: slice) -> "Ngrams":
        """A run of them, with nothing copied."""
        return Ngrams(self.starts[rows.start : rows.stop + 1], self.symbols, self.gaps[rows])

    def take(self, rows: Array) -> "Ngrams":
        words, starts = stretches(self.starts[rows], self.starts[rows + 1])
        return Ngrams(starts, self.symbols[words], self.gaps[rows])

    def distinct(self) -> tuple["Ngrams", Array]:
        """Each n-gram once, and the number of each of these among them."""
        buffers = (
            None,
            pa.py_buffer(self.starts * self.symbols.itemsize),
            pa.py_buffer(self.symbols),
        )
        packed = pa.Array.from_buffers(pa.large_binary(), len(self.gaps), buffers)
        numbers = numbered(numbered(packed).astype(np.int64) << 32 | self.gaps)
        return self.take(np.flatnonzero(firsts(np.maximum.accumulate(numbers)))), numbers


def spell(ngrams: Ngrams, names: pa.Array) -> pa.Array:
    """Each n-gram as text: its symbols' names and its gap, joined by spaces."""
    gapped, starts = ngrams.gaps > 0, ngrams.starts - ngrams.starts[0]
    symbols = ngrams.symbols[ngrams.starts[0] : ngrams.starts[-1]]
    symbols = np.insert(symbols, (starts[:-1] + ngrams.gaps)[gapped], len(names))
    parts = pa.concat_arrays([names, pa.array([GAP])]).take(symbols)
    return pc.binary_join(pa.LargeListArray.from_arrays(starts + offsets(gapped), parts), " ")


def lemmas_in(corpus: Corpus, phrases: pa.Array | pa.ChunkedArray) -> Ngrams:
    """`unspell` for a few phrases, with the barrier's symbol for a lemma that the corpus lacks."""
    lemmas = pc.unique(pc.list_flatten(pc.split_pattern(phrases, " ")))
    lemmas = lemmas.filter(pc.not_equal(lemmas, GAP))
    ngrams = unspell(phrases, lemmas)
    return ngrams._replace(symbols=corpus.lemmas.find(lemmas.to_pylist())[ngrams.symbols])


def unspell(texts: pa.Array | pa.ChunkedArray, names: pa.Array) -> Ngrams:
    """The reverse of `spell`."""
    parts = pc.split_pattern(texts, " ")
    sizes = pc.list_value_length(parts).to_numpy().astype(np.int64)
    symbols = pc.index_in(pc.list_flatten(parts), names).fill_null(-1).to_numpy()
    stars, starts = np.flatnonzero(symbols < 0), offsets(sizes)
    owners = np.searchsorted(starts, stars, "right") - 1
    gaps = np.zeros(len(sizes), np.int32)
    gaps[owners] = stars - starts[owners]
    return Ngrams(offsets(sizes - (gaps > 0)), symbols[symbols >= 0], gaps)
