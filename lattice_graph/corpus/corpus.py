"""A corpus as integer arrays."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.errors import LatticeGraphError
from lattice_graph.languages.language import Language
from lattice_graph.languages.tagset import Tagset
from lattice_graph.phrases import GAP, MAX_GAP
from lattice_graph.runtime.arrays import flat
from lattice_graph.runtime.cache import recalled
from lattice_graph.runtime.kernels import Array, Groups, group_by, stretches
from lattice_graph.runtime.parallel import thread_count

Result = TypeVar("Result")

SENTENCE_END = 0
"""The token type that stands between sentences, and at both ends of the corpus."""
BARRIER = 0
"""The symbol, in every layer, of a token that is not a word."""

TYPES = pa.schema(
    [
        ("form", pa.string()),
        ("written", pa.string()),
        ("lemma", pa.string()),
        ("tag", pa.string()),
        ("word_class", pa.string()),
        ("given_tag", pa.string()),
        ("is_word", pa.bool_()),
        ("count", pa.int64()),
    ]
)
DOCUMENTS = pa.schema(
    [("name", pa.string()), ("start", pa.int64()), ("metadata", pa.map_(pa.string(), pa.string()))]
)
LEMMAS = pa.schema([("lemma", pa.string())])


class Layer(NamedTuple):
    """One view of the token types, such as their lemmas.

    Type `t` has the symbol `symbols[t]`, which is called `names[symbol]`. Names are in
    alphabetical order, after the empty name of the barrier.
    """

    symbols: Array
    names: pa.Array

    @classmethod
    def of(cls, values: pa.Array, is_word: pa.Array) -> "Layer":
        encoded = pc.dictionary_encode(pc.if_else(is_word, values, ""))
        order = pc.sort_indices(encoded.dictionary)
        ranks = np.empty(len(order), np.int32)
        ranks[order.to_numpy()] = np.arange(len(order))
        return cls(ranks[encoded.indices.to_numpy()], encoded.dictionary.take(order))

    def find(self, names: list[str]) -> Array:
        """The symbols with these names, and the barrier's for a name that does not occur."""
        wanted = pa.array(names, self.names.type)
        places = pc.search_sorted(self.names, wanted).to_numpy().astype(np.int32)
        places = np.minimum(places, len(self.names) - 1)
        return places * pc.equal(self.names.take(places), wanted).to_numpy(zero_copy_only=False)


def index_by(tokens: Array, layer: Layer) -> Groups:
    """The positions of each of a layer's symbols, found on every core."""
    return group_by(tokens, len(layer.names), layer.symbols, threads=thread_count())


def lemmas_by_frequency(types: pa.Table, keys: list[str]) -> pa.Table:
    """The words' values in these columns with each of their lemmas, the most frequent first."""
    totals = types.filter(types["is_word"]).group_by([*keys, "lemma"]).aggregate([("count", "sum")])
    return totals.sort_by([("count_sum", "descending"), ("lemma", "ascending")])


def per_corpus(compute: Callable[["Corpus"], Result]) -> Callable[["Corpus"], Result]:
    """Cache a function of a corpus for as long as that corpus lives."""
    results: WeakKeyDictionary[Corpus, Result] = WeakKeyDictionary()
    lock = threading.RLock()  # a page waits for what the warm-up is working out

    @wraps(compute)
    def cached(corpus: "Corpus") -> Result:
        if corpus not in results:
            with lock:
                if corpus not in results:
                    results[corpus] = compute(corpus)
        return results[corpus]

    return cached


def per_corpus_on_disk(compute: Callable[["Corpus"], Result]) -> Callable[["Corpus"], Result]:
    """The same, and a very large stored corpus keeps the result in the user's cache for later runs.

    It is for plain values and arrays that take a pass over all tokens or types.
    """

    @wraps(compute)
    def recall(corpus: "Corpus") -> Result:
        if not corpus.cache_name:
            return compute(corpus)
        name = compute.__module__, compute.__qualname__
        return recalled(lambda: compute(corpus), corpus.cache_name, *name)

    return per_corpus(recall)


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Tagged text.

    Attributes:
        tokens: For each position, a row of `types`. Sentence ends take up a position.
        gaps: For each position, which gaps lead from the word there to another word: bit `k - 1`
            for a gap of `k` words on its right, and bit `k + 3` for one on its left.
        types: One row for each distinct token, with the columns of `TYPES`.
        documents: One row for each document, with the position at which it starts.
    """

    tokens: Array
    gaps: Array
    types: pa.Table
    documents: pa.Table
    language: Language
    tagset: Tagset

    @property
    def cache_name(self) -> str:
        """A name for its files just as they are, if it is stored and very large."""
        return ""

    def parts(self) -> dict[str, Any]:
        """The arrays and tables to store, by name."""
        return {
            "tokens": self.tokens,
            "gaps": self.gaps,
            "types": self.types,
            "documents": self.documents,
            "lemmas": pa.table([self.lemmas.names], schema=LEMMAS),
            "type_lemmas": self.lemmas.symbols,
            "index": self.index.items,
            "index_starts": self.index.starts,
        }

    @staticmethod
    def from_parts(
        parts: Mapping[str, Any],
        language: Language,
        tagset: Tagset,
        verify: Callable[[], None] = lambda: None,
        cache_name: str = "",
    ) -> "Corpus":
        """The reverse of `parts`. What is quick to check is checked: see also `check`.

        `verify` is called before each use of an array, and raises if they are damaged.
        """
        corpus = _StoredCorpus(parts, language, tagset, verify, cache_name)
        tokens, gaps, types = parts["tokens"], parts["gaps"], corpus.types
        index = Groups(parts["index_starts"], parts["index"])
        symbols, names = parts["type_lemmas"], parts["lemmas"]
        documents = np.append(corpus.documents["start"].to_numpy(), len(tokens))
        fits = [
            len(tokens) == len(gaps) == len(index.items) == index.starts[-1],
            len(symbols) == len(types) and len(index.starts) == len(names) + 1,
            symbols[SENTENCE_END] == BARRIER == symbols.min() and symbols.max() < len(names),
            *(np.diff(starts, prepend=0).min() >= 0 for starts in (index.starts, documents)),
        ]
        if not all(fits):
            raise ValueError("the corpus's arrays disagree")
        return corpus

    def check(self) -> None:
        """Call this before a kernel runs over a stored corpus: kernels trust every index."""
        if not self._is_sound():
            raise LatticeGraphError(
                "This lattice's corpus is damaged. Copy it again, or rebuild it."
            )

    @per_corpus_on_disk
    def _is_sound(self) -> bool:
        ends = np.concatenate([self.tokens[[0, -1]], self.index.items[:1]])
        # No gap may lead out of the corpus. The k-th position from an end has room for k - 2 words.
        edge = np.arange(min(MAX_GAP + 2, len(self.gaps)))
        room = np.maximum(edge - 1, 0)
        outward = (self.gaps[edge] >> MAX_GAP) >> room | (self.gaps[-1 - edge] % 2**MAX_GAP) >> room
        words = self.index.items[self.index.starts[1] :]
        return bool(
            not (ends.any() or outward.any())
            and self.tokens.view(np.uint32).max() < len(self.types)
            and (not len(words) or 0 < words.min() <= words.max() < len(self.tokens) - 1)
        )

    def __len__(self) -> int:
        """The number of tokens, punctuation included."""
        return int(pc.sum(self.types["count"][1:], min_count=0).as_py())

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} tokens in {len(self.documents):,} documents>"

    def column(self, name: str) -> pa.Array:
        return flat(self.types[name])

    def layer(self, column: str) -> Layer:
        return Layer.of(self.column(column), self.column("is_word"))

    @cached_property
    def lemmas(self) -> Layer:
        return self.layer("lemma")

    @cached_property
    def tags(self) -> Layer:
        return self.layer("tag")

    @cached_property
    def folded_forms(self) -> pa.Array:
        return pc.utf8_lower(self.column("form"))

    @cached_property
    def unwritten(self) -> Array:
        """Whether each type is a later word of a contraction, which its first word shows."""
        unwritten = pc.equal(self.column("written"), "").to_numpy(zero_copy_only=False)
        unwritten[SENTENCE_END] = False
        return unwritten

    @cached_property
    def pieces(self) -> pa.Array:
        """Each type as it is written, then each as a word of its own, and last the gap."""
        written = self.column("written")
        attached = pc.match_substring_regex(written, "^[^ ]")  # as *au* is in *jusqu'au*
        own = pc.binary_join_element_wise(pc.if_else(attached, "", " "), self.column("form"), "")
        return pa.concat_arrays([written, own, pa.array([f" {GAP} "])])

    @property
    @per_corpus_on_disk
    def form_ranks(self) -> Array:
        """Each type's place when forms are sorted without regard to case."""
        return pc.rank(self.folded_forms, tiebreaker="dense").to_numpy()

    @cached_property
    def has_forms(self) -> bool:
        """False for a corpus that was given as lemmas alone."""
        same = pc.equal(self.folded_forms, self.column("lemma"))
        return pc.mean(same.filter(self.column("is_word")), min_count=0).as_py() < 0.99

    @cached_property
    def index(self) -> Groups:
        """The positions of each lemma."""
        return index_by(self.tokens, self.lemmas)

    @cached_property
    def document_starts(self) -> Array:
        """Where each document starts, and then where the last one ends."""
        return np.append(self.documents["start"].to_numpy(), len(self.tokens))

    def documents_at(self, positions: Array) -> Array:
        return np.searchsorted(self.document_starts, positions, "right") - 1

    def texts(self, starts: Array, ends: Array) -> pa.Array:
        """The running text of each of these stretches, with any space that precedes it."""
        positions, bounds = stretches(starts, ends)
        pieces = self.column("written").take(self.tokens[positions])
        return pc.binary_join(pa.LargeListArray.from_arrays(bounds, pieces), "")


class _StoredCorpus(Corpus):
    """Its lemmas and index come ready-made, and no array is handed out before it is verified."""

    def __new__(cls, *parts: Any, **fields: Any) -> Any:
        # `dataclasses.replace` passes the fields, and gets an ordinary corpus.
        return Corpus(**fields) if fields else super().__new__(cls)

    def __init__(
        self,
        parts: Mapping[str, Any],
        language: Language,
        tagset: Tagset,
        verify: Callable[[], None],
        cache_name: str,
    ) -> None:
        self._verify, self._language, self._tagset = verify, language, tagset
        self._cache_name = cache_name
        self._parts = {**parts, "types": parts["types"].combine_chunks()}
        self._names = flat(parts["lemmas"][0])

    def _array(self, name: str) -> Array:
        self._verify()
        return self._parts[name]

    tokens = property(lambda self: self._array("tokens"))
    gaps = property(lambda self: self._array("gaps"))
    lemmas = property(lambda self: Layer(self._array("type_lemmas"), self._names))
    index = property(lambda self: Groups(self._array("index_starts"), self._array("index")))
    types = property(lambda self: self._parts["types"])
    documents = property(lambda self: self._parts["documents"])
    language = property(lambda self: self._language)
    tagset = property(lambda self: self._tagset)
    cache_name = property(lambda self: self._cache_name)
