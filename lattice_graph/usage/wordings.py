"""The ways in which phrases are worded, and what fills their gaps."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.corpus.editing import folded
from lattice_graph.lookup.matches import Matches
from lattice_graph.runtime.arrays import firsts, flat, numbered, ranks, signatures
from lattice_graph.runtime.kernels import Array, offsets, stretches
from lattice_graph.statistics.commonest import wordings


class VariantCounts(NamedTuple):
    """Variant `i` is `texts[i]`, seen `counts[i]` times, as in occurrence `i` of `cases`.

    They come by phrase, most frequent first.
    """

    cases: Matches
    texts: pa.Array
    counts: Array

    @property
    def shares(self) -> Array:
        owners = self.cases.owners
        return self.counts / np.bincount(owners, self.counts)[owners]

    def share(self, fits: Array) -> Array:
        """For each phrase, the share of its occurrences whose variant fits."""
        return np.bincount(self.cases.owners, self.shares * fits, len(self.cases.rows))

    def lists(self, limit: int) -> pa.Array:
        """For each phrase, its most frequent variants as `text` and `count`."""
        top = ranks(self.cases.owners) < limit
        items = pa.StructArray.from_arrays(
            [self.texts.filter(top), pa.array(self.counts[top])], ["text", "count"]
        )
        return pa.ListArray.from_arrays(offsets(np.minimum(self.cases.counts, limit)), items)


def wordings_of(found: Matches) -> VariantCounts:
    cases, counts = _distinct(found, found.positions, found.word_starts)
    texts = wordings(
        found.corpus, cases.spans, cases.lengths[cases.owners], cases.gaps[cases.owners]
    )
    return _without_case(VariantCounts(cases, texts, counts))


def fillers_of(found: Matches) -> VariantCounts:
    found = found.gapped
    cases, counts = _distinct(found, *stretches(found.gap_starts, found.gap_ends))
    texts = pc.ascii_trim(found.corpus.texts(cases.gap_starts, cases.gap_ends), " ")
    return _without_case(VariantCounts(cases, texts, counts))


def _distinct(found: Matches, positions: Array, bounds: Array) -> tuple[Matches, Array]:
    """One occurrence for each distinct run of tokens in each phrase, and how many it stands for."""
    codes = signatures(found.corpus.tokens[positions], bounds) + found.owners.view(np.uint64)
    numbers = numbered(codes)
    return found[firsts(np.maximum.accumulate(numbers))], np.bincount(numbers)


def _without_case(variants: VariantCounts) -> VariantCounts:
    """Merge the variants that differ in case or kind of apostrophe, under the commonest."""
    keys = variants.cases.owners << 32 | numbered(folded(variants.texts))
    order = np.lexsort((-variants.counts, keys))
    new = firsts(keys[order])
    kept, counts = order[new], np.diff(offsets(variants.counts[order])[np.append(new, True)])
    order = np.lexsort((kept, -counts, variants.cases.owners[kept]))
    kept = kept[order]
    return VariantCounts(variants.cases[kept], flat(variants.texts.take(kept)), counts[order])
