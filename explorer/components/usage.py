"""A phrase in its corpus: the concordance, wordings, gap fillers and spread."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st
from markupsafe import Markup

import lattice_graph as lg
from explorer.components import fields, markup, widgets
from explorer.components.charts import bars, pillars
from explorer.components.markup import counted, section, tag
from lattice_graph.explanation.report import width
from lattice_graph.lookup.parser import resolve
from lattice_graph.lookup.patterns import has_wildcard
from lattice_graph.usage.profile import Profile

_LINES, _PILLARS, _SOURCE = 12, 60, 26
_ORDERS = {"position": "Corpus order", "left": "Left", "match": "Match", "right": "Right"}


def summary(lattice: lg.Lattice, profile: Profile) -> Markup:
    wordings = section("Wordings", "The most frequent, in any case.", bars(profile.wordings[:8]))
    fillers = section("In the gap", "What most often fills it.", bars(profile.fillers[:8]))
    shown = markup.columns(
        wordings, fillers if profile.fillers else None, _spread(lattice, profile)
    )
    if profile.sampled < 1:
        sample = f"These counts come from an even sample of {profile.sampled:.1%} of the corpus."
        shown += tag("p.muted.small", sample)
    return shown


def _spread(lattice: lg.Lattice, profile: Profile) -> Markup:
    spread, documents = profile.spread, lattice.origin.documents
    size = -(-documents // _PILLARS)
    firsts = range(0, documents, size)
    counts = np.bincount(
        spread["number"].to_numpy() // size, spread["count"].to_numpy(), len(firsts)
    ).tolist()
    names = lattice.require_corpus().documents["name"]
    titles = [
        f"{names[first]}{' and the next few' * (size > 1)}: {count:,.0f}"
        for first, count in zip(firsts, counts, strict=True)
    ]
    most = spread.sort_by([("count", "descending")])[:3].to_pylist()
    return section(
        "Across documents",
        f"In {len(spread):,} of {documents:,}, first to last. Evenness "
        f"{profile.evenness:.2f} (1 is even).",
        pillars(counts, titles, "Occurrences from the first document to the last"),
        bars((tag("span.small", row["document"]), row["count"]) for row in most),
    )


def concordance(lattice: lg.Lattice, typed: str, total: int) -> None:
    """The lines of a phrase, in which a `*` is always the gap."""
    phrase = resolve(lattice, typed) if has_wildcard(lattice, typed) else typed
    title = section("Concordance", f"{counted(total, 'line')}: one for each occurrence.")
    show_lines(partial(lg.concordance, lattice, phrase), total, _LINES, title)


def show_lines(
    search: Callable[..., lg.Concordance],
    total: int,
    size: int,
    title: Markup | None = None,
    is_sample: bool = False,
) -> None:
    """The `total` lines of a `search`, which is `lg.concordance` with its question filled in."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if title:
            markup.show(title)
        order = fields.segments(
            "Sort the lines by", "order", _ORDERS, format_func=_ORDERS.__getitem__
        )
        label = "The sample" if is_sample else "All lines"
        widgets.download_table(label, "concordance.tsv", lambda: search(sort=order).lines)
    place, first = st.container(), fields.pager(total, "lines", size)
    lines = search(sort=order, offset=first, limit=size, context=14)
    rows = (
        tag(
            "tr",
            tag("td.left", tag("div", tag("span", line["left"]))),
            tag("td.match", tag("mark", line["match"])),
            tag("td.right", line["right"]),
            tag("td.source.muted.small", line["document"], title=line["document"]),
        )
        for line in lines.lines.to_pylist()
    )
    match, source = (
        max(map(width, lines.lines[name].to_pylist()), default=0) for name in ("match", "document")
    )
    sizes = {"match": match + 2, "source": min(source, _SOURCE) + 3}
    widths = "; ".join(f"--{name}: {size}ch" for name, size in sizes.items())
    with place:
        markup.show(tag("table.concordance", *rows, style=widths))
