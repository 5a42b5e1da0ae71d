"""What the Numba kernels share: how they are compiled, and grouping by an integer key."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lattice_graph.runtime.compilation import compiled
from lattice_graph.runtime.parallel import in_threads, ranges
from lattice_graph.runtime.workspace import new_array

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

unsigned: Callable[[Any], Any] = np.uint64
"""For an index in a hot loop. Numba tests any other, in case it counts from the end."""


def kernel(function: Function) -> Function:
    """Compile a function over arrays, cached on disk and free of the GIL.

    A kernel allocates nothing: its caller hands it the arrays to fill. That lets us turn off
    Numba's reference counts, which threads sharing an array would otherwise fight over.
    """
    return cast(Function, compiled(function))


def inlined(function: Function) -> Function:
    """A kernel that is built into those that call it, as handing on many arrays takes time."""
    return cast(Function, compiled(function, inline=True))


def filled(fill: Callable[[Array], int], dtype: DTypeLike, guess: int) -> Array:
    """The output of a kernel whose size is not known in advance.

    `fill` writes what fits and returns the size that it needed, so a bad guess costs one rerun.
    """
    out = np.empty(guess, dtype)
    while (needed := fill(out)) > len(out):
        out = np.empty(needed, dtype)
    out.resize(needed, refcheck=False)  # in place, so `fill` must keep no view of it
    return out


def joined(records: list[Array]) -> Array:
    """Arrays of records end to end. As bytes is quicker than field by field."""
    return np.concatenate([part.view(np.uint8) for part in records]).view(records[0].dtype)


class Groups(NamedTuple):
    """Items grouped by key: those with key `k` are `items[starts[k] : starts[k + 1]]`, rising."""

    starts: Array
    items: Array

    def of(self, key: int) -> Array:
        return self.items[self.starts[key] : self.starts[key + 1]]

    def sizes(self, keys: Array) -> Array:
        return self.starts[keys + 1] - self.starts[keys]

    def within(self, keys: slice) -> Array:
        return self.items[self.starts[keys.start] : self.starts[keys.stop]]


def offsets(sizes: Array) -> Array:
    """Where each run starts, and the last one ends, when runs of these sizes lie end to end."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def stretches(starts: Array, ends: Array) -> tuple[Array, Array]:
    """The positions of these stretches, end to end, and where each starts among them."""
    bounds = offsets(ends - starts)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], ends - starts), bounds


def group_by(keys: Array, size: int, through: Array | None = None, threads: int = 1) -> Groups:
    """Group the indices of `keys`, by `through[key]` if given, into `size` groups."""
    keys = np.require(keys, np.int32, ["C", "W"])
    through = np.arange(size, dtype=np.int32) if through is None else through
    # Each thread needs a count for each group, which must not outweigh its share of the keys.
    parts = ranges(len(keys), max(len(keys) // threads + 1, 8 * size, 1))
    each = in_threads if len(parts) > 1 else map
    cursors = np.zeros((len(parts), size), np.int64)
    list(each(lambda n: _tally(keys[parts[n]], through, cursors[n]), range(len(parts))))
    starts = offsets(cursors.sum(0))
    cursors = cursors.cumsum(0) - cursors + starts[:-1] if len(parts) > 1 else starts[None].copy()
    items = new_array(len(keys), np.uint32 if len(keys) < 2**32 else np.int64)

    def scatter(n: int) -> None:
        _scatter(keys, parts[n].start, parts[n].stop, through, cursors[n], items)

    list(each(scatter, range(len(parts))))
    return Groups(starts, items)


@kernel
def _tally(keys: Array, through: Array, sizes: Array) -> None:
    for index in range(len(keys)):
        sizes[through[keys[index]]] += 1


@kernel
def _scatter(
    keys: Array, first: int, last: int, through: Array, cursors: Array, items: Array
) -> None:
    for index in range(first, last):
        key = through[keys[index]]
        items[cursors[key]] = index
        cursors[key] += 1


@kernel
def bisect(values: Array, low: int, high: int, wanted: int) -> int:
    """Where `wanted` stands in the rising `values[low:high]`, or -1."""
    end = high
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low if low < end and values[low] == wanted else -1


@kernel
def sort_small(values: Array, size: int) -> None:
    """Shell sort of `values[:size]`, since Numba's own sort allocates."""
    stride = 1
    while stride < size // 3:
        stride = 3 * stride + 1
    while stride:
        for index in range(stride, size):
            value, hole = values[index], index
            while hole >= stride and values[hole - stride] > value:
                values[hole] = values[hole - stride]
                hole -= stride
            values[hole] = value
        stride //= 3
