"""A phrase among its neighbours: longer ones above, shorter below, overlapping ones beside."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from markupsafe import Markup

from lattice_graph.corpus.corpus import Corpus
from lattice_graph.explanation.drawing import (
    COLUMN,
    Box,
    Pen,
    percent,
    sideways,
    text_width,
    upright,
)
from lattice_graph.lattice.evidence import Node
from lattice_graph.lattice.lattice import Lattice
from lattice_graph.statistics.shared_uses import uses_held, uses_touched

ROOM = {"longer": 6, "shorter": 6, "overlapping": 4}
_WINNERS = 3
_COMPETED = ("won", "lost")
_STEM, _BEND, _REACH = 36, 30, 100
"""A neighbour's straight stem holds its labels. Overlapping ones stand `_REACH` from the centre."""
_ABREAST_IN_PRINT, _STAGGERED = 3, 102
"""More than so many stand in two tiers, this far apart, and the lines of one pass the other's."""
_LABEL = 104
_MEANINGS = {
    "cover": "holds: the longer one’s share of the shorter",
    "clear": "explains: the shorter weakens the longer",
    "overlap": "shares: the same words",
}


@dataclass(frozen=True)
class Neighbourhood:
    """A phrase and its neighbours, the most telling first.

    `neighbours` has node and edge attributes, `relation`, `share` (of uses, estimated) and
    `rival`, which marks those that the verdict names.
    `chain` leads on from one of the longer neighbours to the phrase that this one gives way to.
    """

    centre: Node
    neighbours: pa.Table
    chain: list[Node]
    corpus: Corpus | None = None

    @classmethod
    def of(
        cls, lattice: Lattice, centre: Node, named: Sequence[Node], chain: list[Node]
    ) -> "Neighbourhood":
        row = centre["id"]
        sides = [
            ("longer", lattice.above(row), "source"),
            ("shorter", lattice.below(row), "target"),
            ("overlapping", lattice.beside(row), "target"),
        ]
        edges = pa.concat_tables(
            (
                table.append_column("id", table[end]).append_column(
                    "relation", pa.repeat(relation, len(table))
                )
                for relation, table, end in sides
            ),
            promote_options="default",
        )
        table = lattice.nodes.take(edges["id"])
        for name in ("relation", "steps", "cover", "clear", "shared", "overlap"):
            table = table.append_column(name, edges[name])
        # From counts, because a model may weigh `cover` and `overlap` down.
        counts, own = table["count"].to_numpy(), centre["count"]
        longer = pc.equal(table["relation"], "longer").to_numpy()
        ratios = np.where(longer, counts / own, own / counts)
        shares = pc.coalesce(pc.divide(table["shared"], float(own)), pa.array(ratios))
        shares = np.minimum(shares.to_numpy(), 1)
        table = table.append_column("share", pa.array(shares))

        decisive = [node["id"] for node in named]
        table = table.append_column("rival", pc.is_in(table["id"], pa.array(decisive, pa.int32())))
        decisive += [node["id"] for node in chain[:1]]
        competed = pc.is_in(table["status"], pa.array(_COMPETED)).to_numpy()
        weight = shares * np.select([table["selected"].to_numpy(), competed], [8, 2], 1)
        ids = table["id"].to_numpy()
        # Around a hub every winner's share is slight, and fragments would take all the room.
        leading = np.zeros(len(table), np.bool_)
        for relation in ROOM:
            won = np.flatnonzero(pc.and_(pc.equal(table["relation"], relation), table["selected"]))
            leading[won[np.argsort(-shares[won], kind="stable")[:_WINNERS]]] = True
        order = np.lexsort((-weight, ~leading, ~np.isin(ids, decisive)))
        return cls(centre, table.take(order), chain, lattice.corpus)

    def side(self, relation: str) -> tuple[list[Node], int]:
        """The neighbours on one side that there is room for, and how many more there are."""
        table = self.neighbours.filter(pc.equal(self.neighbours["relation"], relation))
        return table[: ROOM[relation]].to_pylist(), max(0, len(table) - ROOM[relation])

    def counted(self, node: Node) -> Node:
        """With its real share, which is the one that a verdict gives."""
        if self.corpus is None:
            return node
        longer = node["relation"] == "longer"
        whole = node if node["relation"] == "shorter" else self.centre
        if node["relation"] == "overlapping":
            uses = uses_touched(self.corpus, whole, pa.array([node["phrase"]])).each[0]
        elif whole["gapped"] or node["rival"] or node["id"] in [n["id"] for n in self.chain[:1]]:
            # Counts take in words that a gap does not allow, and uses that overlap.
            uses = uses_held(self.corpus, whole, node if longer else self.centre).uses
        else:
            return node
        return node | {"share": float(uses / whole["count"])}


def draw(around: Neighbourhood, pen: Pen, href: Callable[[str], str] | None = None) -> Markup:
    """The picture. With `href`, each neighbour is a link."""
    longer, shorter, beside = ([*map(around.counted, around.side(side)[0])] for side in ROOM)
    centre = Box(around.centre, size=17, room=200 if pen.is_for_print else 300)
    above, below = _tiers(longer, pen), _tiers(shorter, pen)
    uppers, lowers = ([box for tier in side for box in tier] for side in (above, below))
    chain = [
        Box(node, x=box.x)
        for box in uppers
        for node in around.chain[1:][-1:]
        if box.node["id"] == around.chain[0]["id"]
    ]
    flanks = _flanks(centre, beside, pen)

    top = _stack([chain, *above[::-1]], 24) + _STEM + _BEND if uppers else 4
    band = max(centre.height + 16, *(sum(box.height + 8 for box in flank) for flank in flanks))
    centre.y, y = top + band / 2, top + band
    for flank in flanks:
        _stack([[box] for box in flank], centre.y - sum(b.height + 8 for b in flank) / 2 + 4, 8)

    lines: list[Markup] = []
    labels: list[Markup] = []
    bottom = _stack(below, y + _BEND + _STEM) if lowers else y
    for boxes, bend in ((uppers, (top - _BEND, top)), (lowers, (y + _BEND, y))):
        for box in boxes:
            lines += _subsumption(pen, centre, box, bend, labels)
    for box in (*flanks[0], *flanks[1]):
        lines.append(_overlap(pen, centre, box, labels))
    for box in chain:
        cover = next(one for one in uppers if one.x == box.x)
        lines.append(pen.line("cover", f"M{box.x} {box.bottom}V{cover.top}", 1))
    others = [*chain, *uppers, *lowers, *flanks[0], *flanks[1]]
    edges = [box.x + side * box.width / 2 for box in (centre, *others) for side in (-1, 1)]
    edges += [box.x + _LABEL for box in (*uppers, *lowers)]
    for relation in ROOM:
        if caption := _caption(around, relation):
            bottom += 18 * (relation != "longer")
            at = 14 if relation == "longer" else bottom
            labels.append(pen.words(caption, 0, at, font_style="italic"))
            edges += [side * text_width(caption, 12) / 2 for side in (-1, 1)]
    shapes = [*lines, *labels, *(pen.box(box, href and href(box.node["phrase"])) for box in others)]
    drawn = {
        "cover": uppers or lowers,
        "clear": any(_clears(centre, box) for box in (*uppers, *lowers)),
        "overlap": beside,
    }
    return pen.figure(
        [*shapes, pen.halo(centre), pen.box(centre)],
        (min(edges), max(edges), bottom),
        {kind: meaning for kind, meaning in _MEANINGS.items() if drawn[kind]},
        f"The neighbours of {around.centre['display']}",
    )


def _tiers(nodes: list[Node], pen: Pen) -> list[list[Box]]:
    """The nearer tier first, with the most telling in the middle."""
    nodes = nodes[1::2][::-1] + nodes[::2]
    is_staggered = pen.is_for_print and len(nodes) > _ABREAST_IN_PRINT
    pitch = _STAGGERED if is_staggered else COLUMN
    boxes = [Box(node, x=(at - (len(nodes) - 1) / 2) * pitch) for at, node in enumerate(nodes)]
    return [boxes[::2], boxes[1::2]] if is_staggered else [boxes]


def _stack(tiers: list[list[Box]], y: float, space: float = 14) -> float:
    """Set tiers one under another from `y`, and return where they end."""
    for tier in filter(None, tiers):
        height = max(box.height for box in tier)
        for box in tier:
            box.y = y + height / 2
        y += height + space
    return y - space


def _flanks(centre: Box, nodes: list[Node], pen: Pen) -> tuple[list[Box], list[Box]]:
    """On the left those that run into the phrase, as far as there is room."""
    first = centre.node["phrase"].split(" ")[0]
    nodes = sorted(nodes, key=lambda node: first not in node["phrase"].split(" ")[1:])
    leading = sum(first in node["phrase"].split(" ")[1:] for node in nodes)
    split = min(max(leading, len(nodes) - 2), 2)
    boxes = [Box(node, room=150) if pen.is_for_print else Box(node) for node in nodes]
    reach = _REACH if pen.is_for_print else 1.6 * _REACH
    for at, box in enumerate(boxes):
        box.x = (-1 if at < split else 1) * (centre.width / 2 + reach + box.width / 2)
    return boxes[:split], boxes[split:]


def _clears(centre: Box, box: Box) -> bool:
    """Clearing acts only between phrases that compete, and only when it is under 1."""
    return box.node["clear"] < 1 and {centre.node["status"], box.node["status"]} <= {*_COMPETED}


def _subsumption(
    pen: Pen, centre: Box, box: Box, bend: tuple[float, float], labels: list[Markup]
) -> list[Markup]:
    node, upper = box.node, box.y < centre.y
    long, short = (node, centre.node) if upper else (centre.node, node)
    start, end = (box.bottom, centre.top) if upper else (box.top, centre.bottom)
    to_x = box.x / (6 * COLUMN) * centre.width * 0.9

    def path(shift: float) -> str:
        return upright(start, [(box.x + shift, bend[0], to_x + shift, bend[1])], end)

    said = (
        f"“{long['display']}” accounts for {_roughly(node['share'])} of the uses of "
        f"“{short['display']}” (the model’s cover is {node['cover']:.2f})."
    )
    lines = [pen.line("cover", path(0), node["share"], said)]
    cover, y = f"holds {percent(node['share'])}", bend[0] + (-19 if upper else 13)
    labels.append(pen.words(cover, box.x + 12, y, "cover", text_anchor="start"))
    if not _clears(centre, box):
        return lines
    said = (
        f"If “{short['display']}” wins, it explains {percent(1 - node['clear'])} of the "
        f"strength of “{long['display']}” (the model’s clear is {node['clear']:.2f})."
    )
    clear = f"explains {percent(1 - node['clear'])}"
    labels.append(pen.words(clear, box.x + 12, y + 15, "clear", text_anchor="start"))
    return [*lines, pen.line("clear", path(7), 0, said)]


def _roughly(share: float) -> str:
    """
    >>> _roughly(0), _roughly(0.004), _roughly(0.5), _roughly(1)
    ('none', 'under 1%', 'about 50%', 'all')
    """
    if share in (0, 1):
        return "all" if share else "none"
    return "under 1%" if share < 0.01 else f"about {percent(share)}"


def _overlap(pen: Pen, centre: Box, box: Box, labels: list[Markup]) -> Markup:
    node, side = box.node, np.sign(box.x)
    start = box.x - side * box.width / 2
    turn, end = start - side * 76, (side * centre.width / 2, centre.y + (box.y - centre.y) / 3)
    said = (
        f"“{node['display']}” claims the same words in {_roughly(node['share'])} of the "
        f"uses of “{centre.node['display']}” (the model’s overlap is {node['overlap']:.2f})."
    )
    text = f"shares {percent(node['share'])}"
    labels.append(
        pen.words(text, start - side * 45, box.y + (16 if box.y > centre.y + 1 else -7), "overlap")
    )
    return pen.line("overlap", sideways((start, box.y), turn, end), node["share"], said)


def _caption(around: Neighbourhood, relation: str) -> str:
    shown, more = around.side(relation)
    text = f"{relation.capitalize()} phrases"
    if more:
        return f"{text}: the {len(shown)} strongest, and {more:,} more"
    return text if shown and relation != "overlapping" else ""
