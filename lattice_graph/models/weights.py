"""The fitted numbers of the built-in models. `python -m benchmarks.fit` writes their file.

A term of the default model measures some *cues*, and each cue has a curve that turns its value into
bits. A curve has heights for rare and for frequent phrases, and corrections to them by the broad
classes of a phrase's first and last words.
"""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from lattice_graph.languages.tagset import Tagset
from lattice_graph.models.shapes import FIRSTS, LASTS
from lattice_graph.runtime.kernels import Array, kernel, unsigned

WEIGHTS: dict[str, Any] = json.loads(files(__package__).joinpath("weights.json").read_bytes())
RARE, FREQUENT = 8, 128
"""Between these counts, a phrase's weights are a blend of the two."""
START = 2.0
"""The bits of a phrase with no evidence either way, which `cohesion` holds: the usual price."""

Cues = Mapping[str, Array]
"""By name, a value for each of some phrases."""


def profile_of(head_final: bool | None, tagset: Tagset) -> str:
    """Which weights suit a corpus."""
    if head_final:
        return "postpositional"
    return "induced" if tagset.name == "induced" else "prepositional"


def frequency_blend(counts: Array) -> Array:
    """From 0 for a rare phrase to 1 for a frequent one."""
    return np.log2(counts.clip(RARE, FREQUENT) / RARE) / np.log2(FREQUENT / RARE)


def doublings_over(counts: Array) -> Array:
    """How frequent a phrase is, from 0 up to 32 uses to 5 from 1,024."""
    return np.log2(counts.clip(32, 1024) / 32)


def ubiquity(counts: Array, tokens: int) -> Array:
    """The same from 64 uses in a million tokens to 512. It is 0 in a corpus of unknown size."""
    per_million = counts * (1e6 / tokens if tokens else 0)
    return np.minimum(np.log2(per_million.clip(64, 512) / 64), doublings_over(counts))


def weigh(profile: str, term: str, cues: Cues, sorts: Array, blend: Array) -> Array:
    """The bits that these cues of a term come to. One with no curve counts for nothing."""
    bits, curves = np.zeros(len(blend)), curves_of(profile, term)
    for name, values in cues.items():
        if name in curves:
            if values.dtype == np.bool_:
                _add_where(values, *curves[name], sorts, blend, bits)
            else:
                _add_curve(np.asarray(values, np.float64), *curves[name], sorts, blend, bits)
    return bits


@cache
def curves_of(profile: str, term: str) -> dict[str, tuple[Array, Array]]:
    """Each cue's points, and by sort of phrase and point, its rare and its frequent height."""
    curves = {}
    for name, curve in WEIGHTS[profile][term].items():
        level = [0] * len(curve["at"])
        first, last = (
            np.array([curve.get(f"{end} {one}", level) for one in broad], np.float64)
            for end, broad in (("first", FIRSTS), ("last", LASTS))
        )
        corrections = (first[:, None] + last).reshape(-1, len(level), 1)
        heights = corrections + np.transpose([curve["rare"], curve["frequent"]])
        curves[name] = np.array(curve["at"], np.float64), np.ascontiguousarray(heights)
    return curves


@kernel
def _add_where(
    fits: Array, points: Array, heights: Array, sorts: Array, blend: Array, bits: Array
) -> None:
    """The curve of a yes or no runs from no bits at 0 to those at 1."""
    for row in range(len(bits)):
        if fits[row]:
            bits[row] += _height(heights, sorts[row], len(points) - 1, blend[row])


@kernel
def _add_curve(
    values: Array, points: Array, heights: Array, sorts: Array, blend: Array, bits: Array
) -> None:
    """A curve is straight between its points, and level beyond them."""
    for row in range(len(bits)):
        value, start = min(max(values[row], points[0]), points[-1]), 0
        for point in range(1, len(points) - 1):
            start += value > points[point]
        low = _height(heights, sorts[row], start, blend[row])
        high = _height(heights, sorts[row], start + 1, blend[row])
        along = (value - points[start]) / (points[start + 1] - points[start])
        bits[row] += low + along * (high - low)


@kernel
def _height(heights: Array, sort: int, point: int, blend: float) -> float:
    rare = heights[sort, unsigned(point), 0]
    return rare + blend * (heights[sort, unsigned(point), 1] - rare)
