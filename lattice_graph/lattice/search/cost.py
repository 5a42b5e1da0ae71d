"""The cost of a node, in bits. The search, explanations and what-ifs all use this one definition.

    on:   log2(C) / (1 - Σ overlap - Σ cover from above)
    off:  log2(score) × max(0, 1 - Σ cover from above) × Π clear from below

Sums and products run over the neighbours that are on.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from lattice_graph.runtime.kernels import Array, inlined, kernel
from lattice_graph.settings import Settings

RULED_OUT = 1e6
"""The cost of a node that is on although its neighbours leave it no occurrences."""
_NO_DIVISOR = 1e-9

Record = Any

NODE = np.dtype(
    [(name, np.float64) for name in ("bits", "cover", "log_clear", "overlap", "cost")]
    + [("on", np.bool_), ("fixed", np.bool_)],
    align=True,
)
"""A node's log2(score), the sums over its neighbours that are on, its cost and its state."""

LINK = np.dtype(
    [(name, np.float64) for name in ("cover", "log_clear", "overlap", "strength")]
    + [("target", np.int32), ("back", np.int32)]
)
"""What a node adds to the sums of a neighbour, `target`, when on. `back` is the reverse link."""


class Rules(NamedTuple):
    """The settings that the cost reads: log2(C), and whether overlap counts."""

    price: float
    overlap: bool

    @classmethod
    def of(cls, settings: Settings) -> "Rules":
        return cls(math.log2(settings.C), bool(settings.overlap))


def summable(values: Array) -> Array:
    """Round to a grid of 2^-46, on which sums are exact, and so the same in every order."""
    return np.round(values * 2.0**46) / 2.0**46


@inlined
def cost(
    rules: Rules, on: bool, bits: float, cover: float, log_clear: float, overlap: float
) -> float:
    if not on:
        uncovered = bits * max(0.0, 1 - cover)
        return uncovered * np.exp2(log_clear) if log_clear else uncovered
    if not rules.overlap:
        return rules.price
    divisor = 1 - overlap - cover
    return rules.price / divisor if divisor > _NO_DIVISOR else RULED_OUT


@inlined
def node_cost(rules: Rules, node: Record, on: bool) -> float:
    return cost(rules, on, node.bits, node.cover, node.log_clear, node.overlap)


@inlined
def effect(rules: Rules, link: Record, node: Record, sign: float) -> float:
    """How `node`'s cost changes when the neighbour behind `link` goes on (+1) or off (-1)."""
    if link.cover == 0 and (link.overlap if node.on else link.log_clear) == 0:
        return 0.0
    cover = node.cover + sign * link.cover
    log_clear = node.log_clear + sign * link.log_clear
    overlap = node.overlap + sign * link.overlap
    return cost(rules, node.on, node.bits, cover, log_clear, overlap) - node.cost


class Parts(NamedTuple):
    """A cost, or a change in one, split by where it comes from. The parts add up to it.

    Attributes:
        own: The price of an entry, or the bits that a phrase left out leaves unexplained.
        covering: From longer phrases that are on.
        clearing: From shorter phrases that are on.
        overlap: From overlapping phrases that are on.
    """

    own: float
    covering: float
    clearing: float
    overlap: float


def cost_parts(rules: Rules, nodes: Array) -> Array:
    """A row with the `Parts` of each node's cost."""
    _split(rules, nodes, parts := np.zeros((len(nodes), len(Parts._fields))))
    return parts


@kernel
def _split(rules: Rules, nodes: Array, parts: Array) -> None:
    for number in range(len(nodes)):
        node, row = nodes[number], parts[number]
        row[0] = own = cost(rules, node.on, node.bits, 0.0, 0.0, 0.0)
        if node.on:
            if node.cover:
                row[1] = (node.cost - own) * node.cover / (node.cover + node.overlap)
            row[3] = node.cost - own - row[1]
        else:
            covered = cost(rules, False, node.bits, node.cover, 0.0, 0.0)
            row[1], row[2] = covered - own, node.cost - covered
