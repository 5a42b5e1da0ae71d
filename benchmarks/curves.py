"""Logistic regression over the default model's cues, with a curve for each."""

from collections.abc import Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from lattice_graph.models.cues import NEIGHBOURS
from lattice_graph.models.shapes import FIRSTS, LASTS
from lattice_graph.runtime.kernels import Array

Cue = tuple[str, str]
"""A term's name, and that of one of its cues."""


class Curve(NamedTuple):
    """It may bend `at` these values, gives no bits at `neutral`, and rises (1) or falls (-1)."""

    at: tuple[float, ...] = (0, 1)
    neutral: float = 0
    direction: int = 0

    def rises(self, values: Array) -> Array:
        """How far along each stretch the values are, from where `neutral` is."""
        at = np.array(self.at)
        along = ((np.append(values, self.neutral)[:, None] - at[:-1]) / np.diff(at)).clip(0, 1)
        return along[:-1] - along[-1]


UP, DOWN = Curve(direction=1), Curve(direction=-1)
CURVES: dict[Cue, Curve] = {
    ("cohesion", "weakest word"): Curve((0, 1, 3, 6, 10), 0, 1),
    ("cohesion", "all words"): Curve((-1, 1, 2, 3, 5, 9), 0, 1),
    ("cohesion", "last word"): Curve((-2, 0, 2, 5, 9), 0, 1),
    ("attraction", "over chance"): Curve((-1, 1, 3, 5, 8, 12), 4, 1),
    ("attraction", "share of rarest word"): Curve((-12, -9, -6, -3, 0), -7, 1),
    ("exclusivity", "share of meetings"): Curve((-9, -6, -4, -2, -1, 0), -4, 1),
    ("cloze", "harder end"): Curve((-12, -9, -6, -3, 0), -6, 1),
    ("cloze", "easier end"): Curve((-7, -4, -2, -1, 0), -3, 1),
    ("frequency", "uses"): Curve((1, 2.3, 3, 5, 7, 10), 3, 1),
    ("frequency", "per million"): Curve((0, 2, 4, 6, 9), 0, 1),
    ("dispersion", "documents"): Curve((-5, -2, -1, -0.3, 0), 0, 1),
    ("dispersion", "passages"): Curve((-2, -0.5, 0), 0, 1),
    ("boundaries", "closing"): Curve((-5, -2, -1, 0, 1, 3), 0, 1),
    ("boundaries", "opening"): Curve((-5, -2, 0, 1, 3), 0, 1),
    ("boundaries", "closing, for its word"): Curve((-3, -1, 0, 1, 3), 0, 1),
    ("boundaries", "opening, for its word"): Curve((-3, -1, 0, 1, 3), 0, 1),
    ("boundaries", "alone"): Curve((0, 0.1, 0.6), 0, 1),
    ("boundaries", "cut"): Curve((0, 0.3, 1), 0, -1),
    **{
        ("ends", f"{end} {habit}"): Curve((-5, -3, -1.5, 0, 2), -0.5)
        for end in ("first", "last")
        for habit in ("opens", "closes")
    },
    **{("ends", f"{end} is common"): Curve((5, 8, 10, 12, 15), 8) for end in ("first", "last")},
    ("ends", "first is inflected"): Curve((0, 0.3, 0.75, 1)),
    ("ends", "first is joined"): DOWN,
    ("ends", "one word"): DOWN,
    **{
        ("context", f"{trait} {side}"): Curve((0, 0.15, 0.5, 1), 0.4 if trait == "common" else 0.1)
        for trait in NEIGHBOURS
        for side in ("before", "after")
    },
    ("independence", "held"): Curve((0.1, 0.3, 0.5, 0.7, 0.9, 1), 0, -1),
    ("independence", "held, with a gap"): Curve((0.05, 0.15, 0.3, 0.6), 0, -1),
    **{("gap", f"{sort} fillers"): Curve((0, 0.15, 0.5, 1)) for sort in ("noun", "common")},
    **{("capitals", name): DOWN for name in ("first", "last", "both")},
    ("gap", "gapped"): DOWN,
    ("gap", "also unbroken"): UP,
}
"""Any other cue has a straight line from 0 to 1."""

STRATA = (
    ("rare", "frequent"),
    tuple(f"first {name}" for name in FIRSTS),
    tuple(f"last {name}" for name in LASTS),
)
"""A phrase's curve is the sum of one from each of these three sets."""
SHRINK, TIES = 1.5, (12, 18, 18)
"""How hard each rise is pulled to its prior, and its values in each set of strata to each other."""
_FIRMNESS = {"shape": 0.3, "ends": 2.0}
"""Both can tell that *and* ends no phrase. What holds for a whole class should go to the shape."""
_SETS = np.repeat(range(len(STRATA)), [len(names) for names in STRATA])
_MEANS = (_SETS[:, None] == _SETS) / np.bincount(_SETS)[_SETS]
"""Turns values by stratum into the mean of each one's set."""


class Examples(NamedTuple):
    """Labelled phrases. `biases` has columns that allow for how each set was drawn and judged."""

    cues: Mapping[Cue, Array]
    sorts: Array
    blend: Array
    biases: Array
    labels: Array
    weights: Array


def curve_of(cue: Cue) -> Curve:
    return CURVES.get(cue, Curve())


def design(examples: Examples) -> tuple[Array, Array]:
    """A column for each stretch of each curve and for each bias, and one for each stratum."""
    rises = [curve_of(cue).rises(values) for cue, values in examples.cues.items()]
    first, last = np.divmod(examples.sorts, len(LASTS))
    blend = examples.blend[:, None]
    strata = [1 - blend, blend, np.eye(len(FIRSTS))[first], np.eye(len(LASTS))[last]]
    columns = np.hstack([*rises, examples.biases], dtype=np.float32)
    return columns, np.hstack(strata, dtype=np.float32)


def fit_rises(examples: Examples, prior: Mapping[Cue, Array]) -> dict[Cue, Array]:
    """For each cue, the log odds that each stretch adds, with a column for each stratum."""
    cues, free = list(examples.cues), examples.biases.shape[1]
    owners = [cue for cue in cues for _ in curve_of(cue).at[1:]]
    blank = np.zeros((len(owners) + free, len(_SETS)))
    start = np.vstack([*(prior.get(cue, blank[: owners.count(cue)]) for cue in cues), blank[:free]])
    # The base and the biases are free, but alike for all phrases.
    constant = np.array([cue[1] == "base" for cue in owners] + [True] * free)[:, None, None]
    firm = [(3 if cue in prior else 1) * _FIRMNESS.get(cue[0], 1) for cue in owners]
    firmness = np.array(firm + [1] * free)[:, None, None]
    mean = np.diag(_MEANS)
    shrink, ties = (
        SHRINK * np.outer(mean, mean),
        np.take(TIES, _SETS) * (np.eye(len(mean)) - _MEANS),
    )
    penalty = np.where(constant, shrink / 100 + ties * 30, (shrink + ties) * firmness)
    directions = np.array([curve_of(cue).direction for cue in owners] + [0] * free)
    rises = logistic(
        *design(examples), examples.labels, examples.weights, penalty, start, directions
    )
    ends = np.cumsum([owners.count(cue) for cue in cues])
    return dict(zip(cues, np.split(rises, ends), strict=False))


def centred(rises: Mapping[Cue, Array], examples: Examples, term: str) -> dict[Cue, Array]:
    """The same sums, with a term at 0 midway between the good and bad phrases of each sort.

    Its free curves leave it no natural zero. What is usual for a sort goes to the shape.
    """
    own = {cue: values for cue, values in examples.cues.items() if cue[0] == term}
    columns, strata = design(examples._replace(cues=own, biases=examples.biases[:, :0]))
    odds = (columns @ np.vstack([rises[cue] for cue in own]) * strata).sum(1)
    good, share = examples.labels, np.average(examples.labels, weights=examples.weights)
    weighted = strata.T * examples.weights * (good / share + (1 - good) / (1 - share))
    usual = np.linalg.solve(weighted @ strata + np.eye(len(_SETS)), weighted @ odds)[None]
    return {**rises, (term, "base"): -usual, ("shape", "base"): rises["shape", "base"] + usual}


def logistic(
    columns: Array,
    strata: Array,
    labels: Array,
    weights: Array,
    penalty: Array,
    prior: Array,
    signs: Array,
) -> Array:
    """A weight for each column in each stratum, with that column's sign unless that is 0.

    `penalty` has a quadratic form for each column, over its weights' distances from `prior`.
    """
    curvature = (columns.T**2 * weights) @ strata**2 / 30 + np.diagonal(penalty, 0, 1, 2)
    scale = curvature**-0.5

    def loss(scaled: Array) -> tuple[float, Array]:
        found = scaled.reshape(scale.shape) * scale
        odds = np.einsum("ij,ij->i", columns @ found.astype(columns.dtype), strata, dtype=float)
        errors = (weights * (expit(odds) - labels)).astype(columns.dtype)
        pull = np.einsum("ijk,ik->ij", penalty, found - prior)
        misfit = weights @ (np.logaddexp(0, odds) - labels * odds)
        slope = columns.T @ (strata * errors[:, None]) + pull
        return misfit + np.vdot(pull, found - prior) / 2, (slope * scale).ravel()

    signs = np.repeat(signs, strata.shape[1])
    bounds = Bounds(np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf))
    found = minimize(loss, (prior / scale).ravel(), jac=True, bounds=bounds, tol=2e-6)
    return found.x.reshape(scale.shape) * scale


def as_weights(rises: Mapping[Cue, Array], scale: float) -> dict[str, dict[str, Any]]:
    """By term and cue, as weights.json holds them, at `scale` bits for each unit of log odds."""
    weights: dict[str, dict[str, Any]] = {}
    for (term, name), by_stratum in rises.items():
        curve = curve_of((term, name))
        heights = scale * curve.rises(np.array(curve.at)) @ by_stratum
        usual = heights @ np.diag(_MEANS)
        heights += np.outer(usual, _SETS == 0) - heights @ _MEANS
        rows = zip(chain(*STRATA), (np.round(heights.T, 2) + 0.0).tolist(), strict=True)
        kept = {one: row for one, row in rows if one in STRATA[0] or max(map(abs, row)) >= 0.05}
        own = weights.setdefault(term, {})
        if np.abs(heights).max() >= 0.1:
            own[name] = {"at": list(curve.at), **kept}
    return weights
