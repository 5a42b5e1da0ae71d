"""Lemmas that corpora have in common, though one tagger has *me* under *I* and another does not."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.corpus.corpus import Corpus, lemmas_by_frequency
from lattice_graph.corpus.editing import folded, with_column
from lattice_graph.lookup.matches import Matches, map_matches
from lattice_graph.runtime.arrays import best_of, flat, look_up, ranks, signatures
from lattice_graph.runtime.kernels import Array
from lattice_graph.statistics.ngrams import Ngrams, spell

_USES = 64
"""How many of a phrase's uses show its usual lemmas."""


def with_common_lemmas(corpora: Sequence[Corpus]) -> list[Corpus]:
    """The corpora with one lemma for each form: the one that it has most often in all of them."""
    types = [with_column(one.types, "form", folded(one.column("form"))) for one in corpora]
    readings = lemmas_by_frequency(pa.concat_tables(types), ["form"])

    def relemmatised(corpus: Corpus, own: pa.Table) -> Corpus:
        usual = look_up(readings, "form", flat(own["form"]))["lemma"]
        lemmas = flat(pc.coalesce(usual, own["lemma"]))
        return replace(corpus, types=with_column(corpus.types, "lemma", lemmas))

    return list(map(relemmatised, corpora, types))


def respelled(phrases: pa.Array, corpus: Corpus, relemmatised: Corpus) -> pa.Array:
    """Distinct phrases of a corpus, each in the other lemmas that its uses most often have."""
    lemmas = relemmatised.lemmas

    def usual(found: Matches) -> tuple[Array, pa.Array]:
        strides = found.counts[found.owners] // _USES + 1
        found = found[ranks(found.owners) % strides == 0]
        symbols = lemmas.symbols[corpus.tokens[found.positions]]
        readings = signatures(symbols, found.word_starts) + found.owners.astype(np.uint64)
        _, uses, counts = np.unique(readings, return_index=True, return_counts=True)
        uses = uses[best_of(found.owners[uses], counts)]
        ngrams = Ngrams(found.word_starts, symbols, found.gaps[found.owners]).take(uses)
        return found.rows[found.owners[uses]], spell(ngrams, lemmas.names)

    spellings = phrases.to_numpy(zero_copy_only=False)
    for rows, spelled in map_matches(usual, corpus, phrases):
        spellings[rows] = spelled.to_pylist()
    return pa.array(spellings, phrases.type)
