"""Overview: the lattice at a glance, and how to read it."""

from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
from markupsafe import Markup

import lattice_graph as lg
from explorer.components import markup, messages, widgets
from explorer.components.charts import bars
from explorer.components.markup import GLOSSARY, address, counted, section, tag
from explorer.components.status import chip
from explorer.server import builds, session, state


def show() -> None:
    folder, _, lattice = session.current()
    origin, settings, lexicon = lattice.origin, lattice.settings, lattice.lexicon
    about = [
        folder.name, origin.language.name, f"{settings.model} model", f"C = {settings.C:g}",
        f"minimum count {settings.min_count}",
        *(f"no {name}" for name in ("clearing", "overlap") if not getattr(settings, name)),
        *[counted(len(lattice.pins), "pin")] * bool(lattice.pins),
    ]  # fmt: skip
    widgets.heading("Overview", " · ".join(about))
    if state.get("built") and (build := builds.latest(folder)):
        markup.show(*map(messages.notice, build.notices))
    gapped = pc.mean(lexicon["gapped"]).as_py() or 0
    sizes = {
        "tokens": origin.tokens, "document[s]": origin.documents,
        "candidate[s]": len(lattice.nodes),
        "phrase[s] in the lexicon": len(lexicon), "of them with a gap": f"{gapped:.0%}",
    }  # fmt: skip
    guide = (tag("p", tag("b", name), tag("br"), text) for name, text in GLOSSARY.items())
    markup.show(
        markup.figures(sizes),
        section("Some of the phrases", "Click one to see why it won.", widgets.sampler(lattice)),
        section("How to read this", None, tag("div.guide", *guide)),
        markup.columns(_outcomes(lattice), _lengths(lexicon), _patterns(lexicon), _search(lattice)),
    )


def _tally(column: pa.ChunkedArray) -> pa.Table:
    return pa.Table.from_struct_array(pc.value_counts(column)).sort_by([("counts", "descending")])


def _outcomes(lattice: lg.Lattice) -> Markup:
    # A phrase that is pinned in is in the lexicon, even if it never competed.
    rows = _tally(pc.if_else(lattice.nodes["selected"], "won", lattice.nodes["status"])).to_pylist()
    chart = bars((chip({"status": row["values"]}), row["counts"]) for row in rows)
    return section("Outcomes", "What became of the candidates.", chart)


def _lengths(lexicon: pa.Table) -> Markup:
    def link(length: int) -> Markup:
        href = address("lexicon", length_from=length, length_to=length, families=0)
        return tag("a", f"{length} words", href=href)

    rows = _tally(lexicon["length"]).sort_by("values").to_pylist()
    chart = bars((link(row["values"]), row["counts"]) for row in rows)
    return section("Lengths", "Phrases in the lexicon, gaps aside.", chart)


def _patterns(lexicon: pa.Table) -> Markup:
    listing = partial(address, "lexicon", families=0)
    chart = bars(
        (tag("a", row["values"], href=listing(tags=row["values"])), row["counts"])
        for row in _tally(lexicon["tags"])[:7].to_pylist()
    )
    return section("Tag patterns", "The most common in the lexicon.", chart)


def _search(lattice: lg.Lattice) -> Markup | None:
    passes = list(enumerate(lattice.passes, 1))
    chart = bars(
        (tag("span", f"pass {number}", title=f"{one.cost:,.0f} bits"), one.changes)
        for number, one in (passes if len(passes) < 8 else passes[:5] + passes[-2:])
    )
    lead = f"Changes in each pass. It settled after {len(passes)}."
    return section("The search", lead, chart) if passes else None
