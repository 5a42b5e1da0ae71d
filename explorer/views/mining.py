"""Reviewing what a grammar lacks: suspects, their failing sentences, and proposed entries."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import streamlit as st

from explorer.components import fields, markup, proposals, widgets
from explorer.components.markup import tag
from explorer.server import session, state
from lattice_graph.explanation.report import STATUS_WORDS
from lattice_graph.mining.coverage import coverage_table
from lattice_graph.mining.review import REVIEW, Review
from lattice_graph.mining.validation import HIGH_ENTROPY, MIN_SHARE, VALID

_SUSPECTS = {
    "suspect": "Suspect",
    "parsability": "Parsability",
    "failing_sentences": "Failing sentences",
    "suspicion": "Suspicion",
    "frequency": "In the reference",
    "entropy": "Entropy",
    "share": "Share of its orders",
    "lattice": "Lattice",
    "validation": "Validation",
    "moved_to": "Moved to",
}
_MEANINGS = {
    "Parsability": "the share of its occurrences that are in sentences that parse",
    "Suspicion": "its mean share of the blame for its failing sentences",
    "In the reference": "how often it occurs in the reference corpus",
    "Entropy": "0 if its words keep to one order there, and 1 if all orders are as common",
    "Share of its orders": "how often its words come in this order",
    "Lattice": "what became of it in the reference lattice",
    "Validation": "valid, or else the test that it failed",
    "Moved to": "the winner of which it is a fragment",
}
_COVERAGE = {
    "which": "Sentences",
    "sentences": "How many",
    "percent_before": "Parsed before (%)",
    "percent_after": "Parsed after (%)",
    "rise": "Rise (points)",
    "stopped_parsing": "Stopped parsing",
}
_PAGE = 20
_REASONS = {
    VALID: "It passed validation.",
    "rare": "It is too rare in the reference.",
    "free order": f"Its words come in other orders too: the entropy is above {HIGH_ENTROPY}.",
    "unusual order": f"Its words come in this order under {MIN_SHARE:.0%} of the time.",
    "fragment": "It is a fragment of a phrase that won in the lattice.",
}


def show() -> None:
    widgets.heading("Mining", "The multiword entries that a grammar lacks, to accept or reject.")
    typed = fields.text("Review folder", "review").strip()
    if not typed:
        command = "lattice-graph mine propose outcomes.tsv --reference my.lattice -o my.review"
        markup.show(tag("p", "Make a review folder from a parser's outcomes:"), tag("pre", command))
        return
    folder = session.path_of(typed)
    revision = (folder / REVIEW).is_file() and (folder / REVIEW).stat().st_mtime_ns
    review = _opened(folder, revision, only_accepted=state.get("only") == "1")
    counts = {
        "suspects and other likely phrases": len(review.contents["suspects"]),
        "proposed entries": len(review.entries),
        "to be written": len(review.accepted()),
    }
    markup.show(tag("p.muted", review.contents["summary"]), markup.figures(counts))

    entries, suspects, unknown, coverage = fields.tabs(
        "tab", ["Entries", "Suspects", "Unknown words", "Coverage"]
    )
    if getattr(entries, "open", True):  # or its keys would judge rows that are out of sight
        with entries:
            _entries(review)
    with suspects:
        _suspects(review)
    with unknown:
        words = pa.Table.from_pylist(review.contents["unknown"])
        widgets.table(words, {"word": "Word", "sentences": "Lexical gaps"}, key="unknown")
    with coverage:
        _coverage(review)


@st.cache_resource(max_entries=4, show_spinner=False)
def _opened(folder: Path, revision: int, only_accepted: bool) -> Review:
    return Review(folder, only_accepted=only_accepted)


def _row(suspect: dict[str, Any]) -> dict[str, Any]:
    """Without the key `phrase`, by which a table would link to a lattice's Phrase page."""
    status = suspect["lattice"] or ""
    return {key: suspect.get(key) for key in _SUSPECTS} | {
        "suspect": suspect["phrase"],
        "lattice": STATUS_WORDS.get(status, status),
    }


def _entries(review: Review) -> None:
    if not review.entries:
        markup.show(tag("p", "No entry was proposed. Parse more sentences, and propose again."))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        fields.switch(
            "Write only those that I accepted", "only", leads=False,
            help="Otherwise a recommended entry is written unless you reject it.",
        )  # fmt: skip
        widgets.download(
            "Download those to be written",
            "entries.dict" if review.dictionary else "entries.tdl",
            lambda file: file.write(review.text().encode()),
        )
        widgets.download_table("Download the table", "entries.tsv", lambda: _listed(review))
    lead = (
        "The likeliest come first. A real entry is one unit with one job in every sentence that it "
        "repairs. If its words belong with different neighbours, it only hides a missing rule."
    )
    markup.show(tag("p.muted.small", lead))
    place, first = st.container(), fields.pager(len(review.entries), "entries", _PAGE)
    with place:
        proposals.show(review, review.ranked[first:][:_PAGE])


def _listed(review: Review) -> pa.Table:
    accepted, decisions = set(review.accepted()), review.decisions()
    return pa.Table.from_pylist(
        [
            {"entry": entry.written}
            | {key: getattr(entry, key) for key in ("type", "like", "tried", "repaired", "salad")}
            | {
                "verdict": proposals.verdict(entry),
                "decision": proposals.JUDGEMENTS[decisions.get(entry.key)],
                "written": "yes" if entry in accepted else "no",
            }
            for entry in review.ranked
        ]
    )


def _suspects(review: Review) -> None:
    suspects = {row["phrase"]: row for row in review.contents["suspects"]}
    if suspects:
        _evidence(review, suspects[fields.choice("Suspect", "suspect", suspects, leads=False)])
    else:
        markup.show(tag("p", "No word or phrase fails often enough to be a suspect."))
    markup.show(tag("h2", "All suspects"))
    found = list(map(_row, suspects.values()))
    rows = pa.table({name: [row[name] for row in found] for name in _SUSPECTS})
    widgets.table(rows, _SUSPECTS, key="suspects")
    widgets.download_table("Download the suspects", "suspects.tsv", lambda: rows)


def _evidence(review: Review, suspect: dict[str, Any]) -> None:
    reason = _REASONS.get(suspect["validation"], f"It was set aside ({suspect['validation']}).")
    if suspect["suspicion"] is None:
        reason += " It is no suspect itself, but was added as a likely entry."
    if suspect["cleared"]:
        reason += " Iterative suspicion clears it: its sentences have likelier culprits."
    evidence = markup.table([_row(suspect)], _SUSPECTS)
    meanings = (tag("li", tag("b", name), f": {said}.") for name, said in _MEANINGS.items())
    failing = proposals.sentences(review.contents["failing"][suspect["phrase"]])
    markup.show(
        markup.section("Evidence", reason, evidence, tag("ul.muted.small", *meanings)),
        markup.section("Failing sentences", "The shortest.", failing),
    )


def _coverage(review: Review) -> None:
    rows, current = review.coverage()
    if rows:
        markup.show(markup.table(coverage_table(rows).to_pylist(), _COVERAGE))
    if not (rows and current):
        why = "The accepted entries have changed since." if rows else "Not measured yet."
        if not review.dictionary:
            command = "lattice-graph mine coverage before after --review {}"
        elif review.only_accepted:
            command = "lattice-graph mine test {} held-out.txt --only-accepted"
        else:
            command = "lattice-graph mine test {} held-out.txt"
        markup.show(tag("p", f"{why} To measure:"), tag("pre", command.format(review.folder)))
