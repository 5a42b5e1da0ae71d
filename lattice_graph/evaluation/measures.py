"""Precision, recall and F, with bootstrap intervals, the paired permutation test, and kappa.

Each measure depends only on how many items fall in each cell of a small table. So resampling
draws the cells' sizes, and takes as long for a million items as for ten.
"""

from typing import NamedTuple

import numpy as np

from lattice_graph.evaluation.items import Items, ReferenceKind
from lattice_graph.runtime.kernels import Array

RESAMPLES = 10_000
_BOUNDS = (0.025, 0.975)
_RECALL, _F = 1, 2  # places in what `_measures` returns


class Estimate(NamedTuple):
    """A measure and its 95% percentile bootstrap interval. NaN where it is undefined."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return "–" if np.isnan(self.value) else "{:.3f} [{:.3f}, {:.3f}]".format(*self)


class Score(NamedTuple):
    """Of `items`, `formulaic` are right, `chosen` are in the lexicon, and `correct` are both."""

    items: int
    formulaic: int
    chosen: int
    correct: int
    precision: Estimate
    recall: Estimate
    f: Estimate


class Difference(NamedTuple):
    """One lexicon's F less another's, and how often chance alone gives so wide a difference.

    Against a list, which cannot show precision, the difference is in recall.
    """

    f: Estimate
    p: float


def score(items: Items, selected: Array, *, seed: int = 0) -> Score:
    """Measure a lexicon, given as whether each of the lattice's candidates is in it."""
    cells = _cells(items.formulaic, items.chosen(selected))
    draws = _bootstrap(cells, np.random.default_rng(seed))
    precision, recall, f = map(_estimate, _measures(cells), _measures(draws))
    sizes = (cells.sum(), cells[1].sum(), cells[:, 1].sum(), cells[1, 1])
    return Score._make((*map(int, sizes), precision, recall, f))


def difference(items: Items, first: Array, second: Array, *, seed: int = 0) -> Difference:
    """Compare two lexicons on the same items: a paired bootstrap, and a two-sided test.

    The test swaps the two lexicons' decisions on each item with a probability of one half.
    """
    rng = np.random.default_rng(seed)
    cells = _cells(items.formulaic, items.chosen(first), items.chosen(second))
    measure = _RECALL if items.kind is ReferenceKind.LIST else _F
    lead = _lead(cells, measure)
    disputed = cells[:, 1, 0] + cells[:, 0, 1]
    swapped = np.tile(cells, (RESAMPLES, 1, 1, 1))
    swapped[..., 1, 0] = rng.binomial(disputed, 0.5, (RESAMPLES, 2))
    swapped[..., 0, 1] = disputed - swapped[..., 1, 0]
    as_wide = np.count_nonzero(np.abs(_lead(swapped, measure)) >= np.abs(lead) - 1e-12)
    p = np.nan if np.isnan(lead) else (as_wide + 1) / (RESAMPLES + 1)
    return Difference(_estimate(lead, _lead(_bootstrap(cells, rng), measure)), float(p))


def fleiss_kappa(votes: Array) -> float:
    """Agreement beyond chance, where `votes[i, c]` judges put item `i` in category `c`.

    Every item has the same number of judges. NaN without two judges, or with one category in use.

    >>> fleiss_kappa(np.array([[3, 0], [0, 3]]))
    1.0
    """
    judges = votes[0].sum() if len(votes) else 0
    if judges < 2 or np.count_nonzero(votes.sum(0)) < 2:
        return np.nan
    observed = (votes * (votes - 1)).sum(1).mean() / (judges * (judges - 1))
    expected = ((votes.sum(0) / votes.sum()) ** 2).sum()
    return float((observed - expected) / (1 - expected))


def _cells(*columns: Array) -> Array:
    """How many items have each combination of these truth values."""
    shape = (2,) * len(columns)
    codes = np.ravel_multi_index([column.astype(np.int8) for column in columns], shape)
    return np.bincount(codes, minlength=2 ** len(columns)).reshape(shape)


def _bootstrap(cells: Array, rng: np.random.Generator) -> Array:
    total = cells.sum()
    return rng.multinomial(total, cells.ravel() / max(total, 1), RESAMPLES).reshape(
        -1, *cells.shape
    )


def _measures(cells: Array) -> tuple[Array, Array, Array]:
    """Precision, recall and F of tables whose last two axes are formulaic and chosen."""
    correct, chosen, formulaic = cells[..., 1, 1], cells[..., 1].sum(-1), cells[..., 1, :].sum(-1)
    with np.errstate(invalid="ignore"):
        f = np.where(formulaic > 0, 2 * correct / (chosen + formulaic), np.nan)
        return correct / chosen, correct / formulaic, f


def _lead(cells: Array, measure: int) -> Array:
    return _measures(cells.sum(-1))[measure] - _measures(cells.sum(-2))[measure]


def _estimate(value: Array, draws: Array) -> Estimate:
    if np.isnan(value):
        return Estimate(np.nan, np.nan, np.nan)
    low, high = np.nanquantile(draws, _BOUNDS)
    return Estimate(float(value), float(low), float(high))
