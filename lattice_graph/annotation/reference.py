"""A lattice's corpus as the reference for a text: how often it has the text's wordings."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view

from lattice_graph.corpus.corpus import BARRIER, Corpus, Layer, index_by, per_corpus
from lattice_graph.runtime.kernels import Array, Groups, offsets
from lattice_graph.runtime.parallel import in_threads, thread_count
from lattice_graph.statistics.matcher import Queries, count_matches, pattern_trie, rarest_anchors
from lattice_graph.statistics.ngrams import Ngrams
from lattice_graph.statistics.spans import Stream

NOTHING = -1
"""In a row of symbols, a place that is passed over."""
_BATCH = 1 << 21


class Reference:
    """A text beside a corpus, both as word forms in lower case.

    Attributes:
        text: With the lemmas that the corpus gives its words.
        is_word: For each position of the text.
        words: For each position, its symbol in `forms`: the barrier's if the corpus lacks it.
        frequencies: How often the corpus has each symbol.
        size: How many words the corpus has.
    """

    def __init__(self, corpus: Corpus, text: Corpus) -> None:
        self.corpus, self.text = corpus, text
        self.forms, self._index = indexed_forms(corpus)
        own = plain_forms(text) if corpus.has_forms else text.column("lemma")
        self.is_word = text.types["is_word"].to_numpy()[text.tokens]
        self.words = self.forms.find(own.to_pylist())[text.tokens] * self.is_word
        self.frequencies = np.diff(self._index.starts)
        self.frequencies[BARRIER] = 0
        self.size = int(self.frequencies.sum())

    @cached_property
    def documents(self) -> Array:
        """For each position, its document."""
        return self.text.documents_at(np.arange(len(self.words))).clip(min=0)

    @cached_property
    def pairs(self) -> Array:
        """For each position, how often the corpus has its word followed by the next."""
        return self.count(windows(self.words, 2))

    def totals(self, values: Array) -> Array:
        """For each document, the sum of its positions' values."""
        return np.bincount(self.documents, values, len(self.text.documents))

    @np.errstate(invalid="ignore")
    def means(self, values: Array, where: Array) -> Array:
        """For each document, the mean over some of its positions, or NaN."""
        return self.totals(np.where(where, values, 0)) / self.totals(where)

    def count(self, wordings: Array) -> Array:
        """How often the corpus has each run of symbols along the last axis."""
        rows = wordings.reshape(-1, wordings.shape[-1])
        known, counts = np.flatnonzero((rows != BARRIER).all(1)), np.zeros(len(rows), np.int64)
        for start in range(0, len(known), _BATCH):
            batch = known[start : start + _BATCH]
            counts[batch] = self._count(rows[batch].astype(np.int32))
        return counts.reshape(wordings.shape[:-1])

    def _count(self, rows: Array) -> Array:
        used = rows != NOTHING
        every = Ngrams(offsets(used.sum(1)), rows[used], np.zeros(len(rows), np.int32))
        ngrams, numbers = every.distinct()
        queries = rarest_anchors(ngrams, self._index)
        stream = Stream(self.corpus.tokens, self.corpus.gaps, self.forms.symbols)
        counts, parts = np.zeros(len(queries.rows), np.int64), queries.keys % thread_count()

        def count(part: int) -> None:
            own = Queries(*(column[parts == part] for column in queries))
            counts[own.rows] = count_matches(pattern_trie(ngrams, own), stream, self._index)

        list(in_threads(count, np.unique(parts)))
        return counts[numbers]


def windows(values: Array, size: int) -> Array:
    """For each position, the `size` values from there on, with zeros past the end."""
    return sliding_window_view(np.pad(values, (0, size)), size)[:-1]


def runs(values: Array, size: int) -> Array:
    """For each position, whether none of the `size` values from there on is zero."""
    return np.logical_and.reduce(windows(values, size), 1)


def plain_forms(corpus: Corpus) -> pa.Array:
    """Each type's form in lower case, with one kind of apostrophe."""
    return pc.replace_substring(corpus.folded_forms, "’", "'")


@per_corpus
def indexed_forms(corpus: Corpus) -> tuple[Layer, Groups]:
    """A corpus's plain forms, and the positions of each."""
    corpus.check()
    forms = Layer.of(plain_forms(corpus), corpus.column("is_word"))
    return forms, index_by(corpus.tokens, forms)
