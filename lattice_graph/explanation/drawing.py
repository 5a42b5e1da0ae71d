"""Phrases as boxes and their links as curves, in SVG that stands on its own."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from markupsafe import Markup

from lattice_graph.output.html import tag, xml_safe

COLUMN, GUTTER = 184, 10
"""Every box fits a column of this width, which is why no two can collide."""
_PADDING, _NOTE, _LINES, _MARGIN = 9, 12, 3, 6


class Fate(NamedTuple):
    """`kind` is `won`, `lost` or `idle`, the last for a phrase that never competed."""

    kind: str
    sign: str
    word: str

    def __str__(self) -> str:
        return f"{self.sign} {self.word}"


WON = Fate("won", "✓", "won")
LOST = Fate("lost", "✕", "lost")
IDLE = Fate("idle", "○", "never competed")
ABSENT = IDLE._replace(word="not a candidate")


def fate_of(node: Mapping[str, Any] | None) -> Fate:
    if node is None or node.get("status") is None:
        return ABSENT
    if node.get("pinned") is not None:
        return (
            WON._replace(word="pinned in") if node["pinned"] else LOST._replace(word="pinned out")
        )
    return {"won": WON, "lost": LOST}.get(node["status"], IDLE)


class Palette(NamedTuple):
    text: str
    muted: str
    paper: str
    won: str
    lost: str
    cover: str
    clear: str
    overlap: str


SCREEN = Palette(*(f"var(--{name})" for name in Palette._fields))
PRINT = Palette(
    "#1f2a30", "#5f676b", "#ffffff", "#0f766e", "#b4530a", "#2f62b5", "#946f00", "#8347b8"
)
DASHES = {"cover": "none", "clear": "0.1 5", "overlap": "7 5"}
Point = tuple[float, float]


def text_width(text: str, size: float) -> float:
    """An upper estimate for DejaVu Sans, the widest font that commonly stands in for another."""

    def ems(letter: str) -> float:
        if letter in " iljtfr'’.,:·":
            return 0.42 if letter in "tfr" else 0.33
        if unicodedata.combining(letter):
            return 0
        if letter in "mwMW%@×<æœ" or ord(letter) > 0x1DFF:
            return 1.02
        return 0.8 if letter.isupper() or ord(letter) > 0x24F else 0.64

    return size * sum(map(ems, text))


def wrapped(text: str, size: float, room: float) -> list[str]:
    """Lines that fit, broken between words where possible, and cut short if there are too many."""
    lines = [""]
    for word in text.split():
        pieces = list(word) if text_width(word, size) > room else [word]
        for number, piece in enumerate(pieces):
            longer = f"{lines[-1]}{' ' * (number == 0)}{piece}".lstrip()
            if text_width(longer, size) <= room:
                lines[-1] = longer
            else:
                lines.append(piece)
    return [*lines[: _LINES - 1], lines[_LINES - 1][:-3] + "…"] if len(lines) > _LINES else lines


@dataclass
class Box:
    """A phrase, centred on `x` and `y`."""

    node: Mapping[str, Any]
    x: float = 0
    y: float = 0
    size: int = 14
    room: int = COLUMN - GUTTER

    @cached_property
    def lines(self) -> list[str]:
        return wrapped(self.node["display"], self.size, self.room - 2 * _PADDING)

    @cached_property
    def note(self) -> str:
        rival = " · rival" * self.node.get("rival", False)
        return f"{fate_of(self.node)} · {self.node['count']:,}×{rival}"

    @property
    def note_size(self) -> float:
        """A little smaller beside a very large count."""
        return min(_NOTE, round((self.room - _PADDING) / text_width(self.note, 1), 1))

    @cached_property
    def width(self) -> float:
        widths = [text_width(line, self.size) for line in self.lines]
        return min(self.room, max(*widths, text_width(self.note, _NOTE)) + 2 * _PADDING)

    @property
    def height(self) -> float:
        return len(self.lines) * 1.2 * self.size + 28

    @property
    def top(self) -> float:
        return self.y - self.height / 2

    @property
    def bottom(self) -> float:
        return self.y + self.height / 2


@dataclass(frozen=True)
class Pen:
    """Draws in one palette."""

    palette: Palette = SCREEN

    @property
    def is_for_print(self) -> bool:
        """Such a picture is narrow enough for a page, and counts on no font."""
        return self.palette is PRINT

    def words(
        self, text: str, x: float, y: float, colour: str = "muted", size: float = _NOTE, **more: Any
    ) -> Markup:
        style = f"fill:{getattr(self.palette, colour)}"
        options = {"text_anchor": "middle"} | more
        return tag("text", text, x=f"{x:.1f}", y=f"{y:.1f}", font_size=size, style=style, **options)

    def outline(self, fate: Fate, x: float, y: float, width: float, height: float) -> Markup:
        colours = self.palette
        style = {
            "won": f"fill:{colours.won};stroke:{colours.won}",
            "lost": f"fill:{colours.paper};stroke:{colours.lost};stroke-width:1.6",
            "idle": f"fill:{colours.paper};stroke:{colours.muted};stroke-dasharray:3 3",
        }[fate.kind]
        return self._rectangle(x, y, width, height, style)

    def halo(self, box: Box) -> Markup:
        style = f"fill:{self.palette.paper};stroke:{self.palette.text};stroke-width:1.5"
        return self._rectangle(box.x, box.y, box.width + 9, box.height + 9, style, radius=11)

    def box(self, box: Box, href: str | None = None) -> Markup:
        fate = fate_of(box.node)
        ink, faint = {"won": ("paper", "paper"), "lost": ("text", "lost")}.get(
            fate.kind, ("text", "muted")
        )
        lines = (
            self.words(
                line, box.x, box.top + 4 + (number + 0.85) * 1.2 * box.size, ink, box.size,
                font_weight=400 if fate.kind == "idle" or self.is_for_print else 600,
            )
            for number, line in enumerate(box.lines)
        )  # fmt: skip
        return tag(
            f"{'a' if href else 'g'}.node",
            tag("title", f"{box.node['display']} ({box.node['phrase']})"),
            self.outline(fate, box.x, box.y, box.width, box.height),
            *lines,
            self.words(box.note, box.x, box.bottom - 8, faint, box.note_size),
            href=href,
        )

    def line(self, kind: str, path: str, share: float, title: str = "") -> Markup:
        """An edge of the kind `cover`, `clear` or `overlap`, as thick as its share."""
        thickness = 2.2 if kind == "clear" else 1 + 4 * share
        style = (
            f"fill:none;stroke:{getattr(self.palette, kind)};stroke-width:{thickness:.1f};"
            f"stroke-dasharray:{DASHES[kind]};"
            f"stroke-linecap:{'round' if kind == 'clear' else 'butt'};"
            f"stroke-opacity:{0.85 if kind == 'clear' else 0.45 + 0.45 * share:.2f}"
        )
        return tag(f"path.{kind}", tag("title", title) if title else None, d=path, style=style)

    def figure(
        self,
        shapes: Iterable[object],
        extent: tuple[float, float, float],
        meanings: Mapping[str, str],
        label: str,
    ) -> Markup:
        """A picture that just holds `extent` (left, right and bottom) and a key to its lines."""
        left, right, y = extent
        widths = {kind: 44 + text_width(meaning, _NOTE) for kind, meaning in meanings.items()}
        spare = max(0, max(widths.values(), default=0) - (right - left)) / 2
        left, right, key = left - spare, right + spare, []
        x, y = left, y + 26 * bool(meanings)
        for kind, meaning in meanings.items():
            if x > left and x + widths[kind] > right:
                x, y = left, y + 18
            key.append(self.line(kind, f"M{x:.0f} {y - 4:.0f}h24", 0.4))
            key.append(self.words(meaning, x + 30, y, text_anchor="start"))
            x += widths[kind]
        width, height = round(right - left + 2 * _MARGIN), round(y + 2 * _MARGIN)
        paper = self._rectangle(width / 2, height / 2, width, height, f"fill:{PRINT.paper}", 0)
        # There names are bold, and a wider stand-in font shrinks to fit.
        on_screen = "font-size-adjust:ch-width 0.54"
        picture = tag(
            "svg.lattice", paper if self.is_for_print else None,
            tag("g", *shapes, *key, transform=f"translate({_MARGIN - left:.1f} 0)"),
            xmlns="http://www.w3.org/2000/svg", aria_label=label, viewBox=f"0 0 {width} {height}",
            width=width, height=height,
            font_family="'Source Sans', " * (not self.is_for_print) + "Arial, sans-serif",
            style=None if self.is_for_print else on_screen,
        )  # fmt: skip
        return Markup(xml_safe(picture))

    def _rectangle(
        self, x: float, y: float, width: float, height: float, style: str, radius: int = 7
    ) -> Markup:
        return tag(
            "rect", x=f"{x - width / 2:.1f}", y=f"{y - height / 2:.1f}", width=f"{width:.1f}",
            height=f"{height:.1f}", rx=radius, style=style,
        )  # fmt: skip


def upright(start: float, bends: Sequence[tuple[float, float, float, float]], end: float) -> str:
    """A path from one height to another, straight but for its bends: each from an x, y to another.

    >>> upright(0, [(5, 10, 25, 30)], 40)
    'M5.0 0.0V10.0C5.0 20.0 25.0 20.0 25.0 30.0V40.0'
    """
    curves = (
        f"V{y:.1f}C{x:.1f} {(y + to_y) / 2:.1f} {to_x:.1f} {(y + to_y) / 2:.1f} "
        f"{to_x:.1f} {to_y:.1f}"
        for x, y, to_x, to_y in bends
    )
    return f"M{bends[0][0]:.1f} {start:.1f}{''.join(curves)}V{end:.1f}"


def sideways(start: Point, turn: float, end: Point) -> str:
    """A path that runs level as far as `turn`, and then bends to its end."""
    (x, y), (to_x, to_y) = start, end
    middle = (turn + to_x) / 2
    bend = f"C{middle:.1f} {y:.1f} {middle:.1f} {to_y:.1f} {to_x:.1f} {to_y:.1f}"
    return f"M{x:.1f} {y:.1f}H{turn:.1f}{bend}"


def percent(share: float) -> str:
    """
    >>> percent(0.004), percent(0.94), percent(0.999), percent(1)
    ('<1%', '94%', '99%', '100%')
    """
    return "<1%" if 0 < share < 0.01 else f"{min(share, 0.99) if share < 1 else 1:.0%}"
