"""Small operations on whole arrays, which NumPy and Arrow have no name for."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def flat(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    """In one piece. Arrow's own `combine_chunks` copies even a column that already is."""
    if not isinstance(values, pa.ChunkedArray):
        return values
    return values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()


def is_among(values: pa.Array, wanted: Sequence[str]) -> NDArray[Any]:
    """Whether each value is one of these texts."""
    return pc.is_in(values, pa.array(wanted, pa.string())).to_numpy(zero_copy_only=False)


def with_columns(table: pa.Table, **columns: pa.Array | pa.ChunkedArray) -> pa.Table:
    """The table with these columns, each in place of its namesake or else at the end."""
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns)


def look_up(table: pa.Table, column: str, keys: pa.Array) -> pa.Table:
    """The row with each key, or one of nulls. The table may be long: only the keys are hashed."""
    held = table.filter(pc.is_in(table[column], keys))
    return held.take(pc.index_in(keys, flat(held[column])))


def unfilter(values: pa.Array, kept: NDArray[Any]) -> pa.Array:
    """The reverse of `filter`: the values where `kept` is true, and null elsewhere."""
    return values.take(pa.array(np.cumsum(kept) - 1, mask=~kept))


def firsts(keys: NDArray[Any]) -> NDArray[Any]:
    """Whether each key differs from the one before it."""
    return np.concatenate([np.ones(min(1, len(keys)), np.bool_), keys[1:] != keys[:-1]])


def best_of(groups: NDArray[Any], values: NDArray[Any]) -> NDArray[Any]:
    """For each group, in rising order, the place of its first member with the highest value.

    >>> best_of(np.array([7, 2, 7, 2, 7]), np.array([1, 4, 3, 4, 3])).tolist()
    [1, 2]
    """
    order = np.lexsort((-values, groups))
    return order[firsts(groups[order])]


def numbered(keys: NDArray[Any] | pa.Array) -> NDArray[Any]:
    """A number for each key, counting distinct keys in order of first appearance."""
    return pc.dictionary_encode(pa.array(keys)).indices.to_numpy()


def is_new(keys: NDArray[Any]) -> NDArray[Any]:
    """Whether each key differs from all those before it."""
    return firsts(np.maximum.accumulate(numbered(keys)))


def ranks(keys: NDArray[Any]) -> NDArray[Any]:
    """Each key's place in its run of equal keys."""
    places = np.arange(len(keys))
    return places - np.maximum.accumulate(places * firsts(keys))


def signatures(symbols: NDArray[Any], bounds: NDArray[Any], ordered: bool = True) -> NDArray[Any]:
    """A 64-bit hash of each run of symbols, none of which is empty. Symbol 0 adds nothing."""
    mixed = symbols.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(29)
    mixed *= mixed | np.uint64(1)
    if ordered:
        places = np.arange(len(mixed)) - np.repeat(bounds[:-1], np.diff(bounds))
        mixed *= (2 * places + 1).view(np.uint64)
    return np.add.reduceat(mixed, bounds[:-1]) if len(mixed) else mixed
