import io
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import lattice_graph as lg
from lattice_graph.explanation.drawing import PRINT, Box, Pen, text_width, wrapped
from lattice_graph.explanation.neighbourhood import Neighbourhood, draw
from lattice_graph.explanation.subgraph import draw_among, edges_among
from tests.support import require, vertical

LABELS = [
    "at the end of the day and then some more",
    "WWW MMM WWW MMM WWW MMM WWW MMM WWW MMM",
    "Donaudampfschifffahrtsgesellschaftskapitän sein",
    "なければならないということではないでしょうか",
    "između čekića i nakovnja",
    "of the",
]
COLLISIONS = """() => {
    const boxes = (selector) => [...document.querySelectorAll(selector)]
        .map((one) => [one.textContent, one.getBoundingClientRect()]);
    const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
    const holds = (a, b) => a.left <= b.left && b.right <= a.right
        && a.top <= b.top && b.bottom <= a.bottom;
    const faults = [];
    for (const svg of document.querySelectorAll("svg")) {
        const parts = boxes(`#${svg.id} > g > :is(.node, text)`);
        parts.forEach(([name, box], at) => {
            if (!holds(svg.getBoundingClientRect(), box)) faults.push(`outside: ${name}`);
            for (const [other, its] of parts.slice(at + 1))
                if (meet(box, its)) faults.push(`${name} meets ${other}`);
        });
        const outlines = [...svg.querySelectorAll(".node rect")].map((r) => [r, r.getBBox()]);
        for (const line of svg.querySelectorAll("path"))
            for (let at = 0, length = line.getTotalLength(); at < length; at += 8) {
                const { x, y } = line.getPointAtLength(at);
                for (const [rect, b] of outlines)
                    if (b.x + 1 < x && x < b.x + b.width - 1 && b.y + 1 < y
                        && y < b.y + b.height - 1)
                        faults.push(`${line.textContent} behind ${rect.parentNode.textContent}`);
            }
    }
    for (const text of document.querySelectorAll(".node text"))
        if (!holds(text.parentNode.querySelector("rect").getBoundingClientRect(),
                   text.getBoundingClientRect()))
            faults.push(`spills: ${text.textContent}`);
    return faults;
}"""


def hub(shift):
    """Twenty neighbours on each side, with the most awkward labels and counts."""

    def node(number, relation=None):
        label = LABELS[(number + shift) % len(LABELS)]
        return {
            "id": number, "phrase": label, "display": label, "count": 1_234_567, "pinned": None,
            "status": ["won", "lost", "weak"][(number + shift // 2) % 3], "relation": relation,
            "rival": label < "e", "steps": 1 + (number + shift) % 2, "cover": 1.0, "share": 1.0,
            "clear": 0.0, "overlap": 1.0,
        }  # fmt: skip

    sides = ["longer"] * 20 + ["shorter"] * 20 + ["overlapping"] * 20
    neighbours = pa.Table.from_pylist([node(*one) for one in enumerate(sides)])
    return Neighbourhood(node(99), neighbours, [node(0), node(98)] * (shift % 2))


def test_nothing_collides_no_line_passes_behind_a_box_and_a_hub_says_how_many_more(
    context, lattice
):
    real = [lg.explain(lattice, phrase) for phrase in ("keep * under wrap", "nick of", "in the")]
    views = [*map(hub, range(6)), *(one.neighbourhood for one in real)]
    pictures = [str(draw(view, pen)) for view in views for pen in (Pen(PRINT), Pen())]
    for one in real:
        ids = [one.node["id"], *one.neighbourhood.neighbours["id"].to_pylist()[:24]]
        pictures.append(str(draw_among(lattice, [*ids, 0, 1, 2], str, ids[0])))
        assert pictures[-1].count("<path") >= len(ids)
    assert "the 6 strongest, and 14 more" in pictures[0]
    with context.new_page() as page:
        page.set_content(
            "".join(p.replace("<svg", f"<svg id=p{n}") for n, p in enumerate(pictures))
        )
        assert page.locator(".node").count() > 100
        assert not (faults := page.evaluate(COLLISIONS)), faults


def test_edges_that_follow_from_others_are_left_out(lattice):
    phrases = ["in the nick of time", "the nick of time", "nick of time"]
    longest, middle, shortest = map(lattice.find, phrases)
    assert {edge[1:3] for edge in edges_among(lattice, [shortest, longest, middle])} == {
        (longest, middle),
        (middle, shortest),
    }


def test_a_printed_picture_is_as_wide_as_its_content_and_legible_on_a_page(lattice):
    small = lg.explain(lattice, "under wrap").neighbourhood
    small = Neighbourhood(small.centre, small.neighbours[:1], [])
    widths = [
        int(ElementTree.fromstring(draw(one, Pen(PRINT))).get("width")) for one in (small, hub(0))
    ]
    assert widths[0] < 400
    assert 12 / widths[1] * 17 / 2.54 * 72 > 7.5  # points, on a text block of 17 cm


def test_text_keeps_within_its_box_in_librsvg_whatever_the_font():
    require(shutil.which("rsvg-convert"), "librsvg")

    def ink(shape):
        picture = Pen(PRINT).figure([shape], (-150, 150, 100), {}, "")
        png = subprocess.run(["rsvg-convert"], input=picture.encode(), capture_output=True).stdout
        columns = (np.array(Image.open(io.BytesIO(png)).convert("L")) < 200).any(axis=0)
        return np.ptp(np.flatnonzero(columns))

    for node in hub(0).neighbours[:6].to_pylist():
        box = Box(node, y=50)
        assert box.width - 2 <= ink(Pen(PRINT).box(box)) <= box.width + 2


def test_an_edge_shows_the_uses_that_are_really_shared(tmp_path):
    sentences = ["by/IN and/CC large/JJ"] * 5 + ["by/IN the/DT large/JJ"] * 8
    (tmp_path / "large.vrt").write_text(vertical(sentences + ["by/IN a/DT large/JJ"] * 2))
    lattice = lg.build(tmp_path / "large.vrt")
    picture = draw(lg.explain(lattice, "by * large").neighbourhood, Pen())
    # By counts alone, "by and large" would cover 50%. But "and" cannot fill a gap.
    assert sorted(re.findall(r"holds (\d+)%", picture)) == ["0", "80"]
    assert sorted(re.findall("accounts for (.+?) of the uses", picture))[-1] == "none"


def test_winners_with_a_slight_share_are_drawn_before_fragments(lattice):
    common = lattice.nodes.sort_by([("count", "descending")])[:60]["phrase"].to_pylist()
    winners = 0
    for phrase in common:
        around = lg.explain(lattice, phrase).neighbourhood
        longer = [one for one in around.neighbours.to_pylist() if one["relation"] == "longer"]
        won = min(3, sum(one["selected"] for one in longer))
        assert sum(one["selected"] for one in around.side("longer")[0]) >= won
        winners += won
    assert winners


@given(st.text(max_size=80))
def test_wrapped_lines_fit_and_lose_nothing_unless_they_say_so(text):
    lines = wrapped(text, 15, 150)
    assert all(text_width(line, 15) <= 150 for line in lines)
    assert lines[-1].endswith("…") or "".join("".join(lines).split()) == "".join(text.split())


def test_a_picture_is_well_formed_whatever_its_text_holds():
    text = "a\x00\x1b\ud800\ufffe\uffff<"
    picture = Pen(PRINT).figure([Pen().words(text, 0, 0)], (0, 10, 10), {}, text)
    assert len(ElementTree.fromstring(picture.encode())[1][0].text) == len(text)
