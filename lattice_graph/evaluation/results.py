"""The figures that `evaluate` reports: for one lexicon, and for every method side by side."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from lattice_graph.errors import LatticeGraphError, advice
from lattice_graph.evaluation.items import NO_ID, SHAPES, File, Items, ReferenceKind, read_items
from lattice_graph.evaluation.measures import RESAMPLES, Estimate, Score, difference, score
from lattice_graph.evaluation.methods import OWN, Methods
from lattice_graph.explanation.report import STATUS_WORDS, columns
from lattice_graph.lattice.folder.store import Folder, as_lattice
from lattice_graph.lattice.lattice import Lattice
from lattice_graph.lookup.parser import resolve

if TYPE_CHECKING:
    from pandas import DataFrame

OUTCOMES = ("Method", "Chose it", "Evidence", "Chose, a word longer or shorter")
"""A heading for each field of an `MethodResult`."""

_LEAD = "Lead is {}, and p is from a two-sided paired permutation test."
_ABLATED = "A minus marks the part that is left out: cl is clearing, and ovr is overlap."
_FEW = 30
_NEIGHBOURS = 3
_NAMED = 40


@dataclass(frozen=True, repr=False)
class Report:
    """Figures for people, as `rows` of text under a `header`, and for programs, as a `table`.

    Attributes:
        labels: How many of the leading columns hold words rather than figures.
        phrases: For a list, the phrases that were `found`, `missed` or `unmatched` (no candidates
            here), each with its outcome in words.
    """

    title: str
    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    labels: int
    notes: list[str]
    table: pa.Table
    phrases: dict[str, dict[str, str]] = field(default_factory=dict)

    def to_pandas(self) -> "DataFrame":
        """The figures in `table`."""
        return self.table.to_pandas()

    def __repr__(self) -> str:
        lines = columns([self.header, *self.rows], range(self.labels, len(self.header)))
        return "\n".join([self.title, "", *lines, "", *self._lists(), *self.notes])

    def markdown(self) -> str:
        rule = [":--" if place < self.labels else "--:" for place in range(len(self.header))]
        lines = [f"| {' | '.join(cells)} |" for cells in (self.header, rule, *self.rows)]
        return "\n".join([self.title, "", *lines, "", *self._lists(), *self.notes])

    def _lists(self) -> Iterator[str]:
        for group, outcomes in self.phrases.items():
            named = [f"{p} ({why})" if group == "missed" else p for p, why in outcomes.items()]
            more = f", and {len(named) - _NAMED:,} more" * (len(named) > _NAMED)
            if named:
                yield f"{group.capitalize()}: {', '.join(named[:_NAMED])}{more}.\n"


class MethodResult(NamedTuple):
    """What one method made of a phrase, and the longer or shorter phrases that it chose."""

    method: str
    chosen: bool
    detail: str
    neighbours: list[str]


def evaluate(
    lattice: Lattice | Folder,
    reference: Items | File,
    *,
    against: Lattice | Folder | None = None,
    seed: int = 0,
) -> Report:
    """Precision, recall and F of a lattice's lexicon, by shape and by whether items are candidates.

    Against a list, only `table` has precision and F, which are then lower bounds.

    Args:
        lattice: A lattice or its folder.
        reference: A file as for `read_items`, or its items.
        against: Another lattice of the same corpus and minimum count, to test the difference from.
        seed: For the intervals and the test.

    Examples:
        >>> _ = lg.export(lg.example(), "lexicon.tsv")
        >>> print(lg.evaluate(lg.example(), "lexicon.tsv").to_pandas()["recall"][0])
        1.0
    """
    lattice, against = as_lattice(lattice), None if against is None else as_lattice(against)
    items, selected = _items(lattice, reference), lattice.nodes["selected"].to_numpy()
    if against is not None and not against.nodes["phrase"].equals(lattice.nodes["phrase"]):
        raise LatticeGraphError(
            "The two lattices have different candidates, so their decisions cannot be paired. "
            "Build both from one corpus with one minimum count, or evaluate each alone."
        )
    is_list = items.kind is ReferenceKind.LIST
    header = ("Listed", "Found", "Recall") if is_list else (*map(str.capitalize, Score._fields),)
    rows, records = [], []
    for scope, candidates in (("candidates here", True), ("all items", False)):
        for shape in SHAPES:
            part = items.subset(shape, candidates=candidates)
            result = score(part, selected, seed=seed)
            record = {"reference": items.name, "over": scope, "shape": shape, **_record(result)}
            cells = (scope, shape, *(f"{size:,}" for size in result[:4]), *map(str, result[4:]))
            if is_list:
                sizes = f"{result.formulaic:,}", f"{result.correct:,}"
                cells = (scope, shape, *sizes, str(result.recall))
            if against is not None:
                lead, p = difference(
                    part, selected, against.nodes["selected"].to_numpy(), seed=seed
                )
                record |= {**_estimates(lead=lead), "p": p}
                cells += (_signed(lead), _p(p))
            rows.append(cells)
            records.append(record)
    notes = _notes(items, items.subset(candidates=True))
    title, phrases = _title(items), _group_items(lattice, items) if is_list else {}
    if is_list:
        notes[0] += f" This one has {lattice.size:,}."
        title += f" The lexicon has {len(phrases['found']):,} of them."
    if against is not None:
        notes.append(
            _LEAD.format(f"this lattice's {'recall' if is_list else 'F'} less the other's")
        )
        header += ("Lead", "p")
    return Report(title, ("Over", "Shape", *header), rows, 2, notes, _table(records), phrases)


def _group_items(lattice: Lattice, items: Items) -> dict[str, dict[str, str]]:
    groups: dict[str, dict[str, str]] = {"found": {}, "missed": {}, "unmatched": {}}
    if items.phrases is None:
        return groups
    rows = items.rows[items.formulaic]
    statuses = lattice.nodes["status"].take(pa.array(rows, mask=rows == NO_ID)).to_pylist()
    chosen = items.chosen(lattice.nodes["selected"].to_numpy())[items.formulaic]
    phrases = items.phrases.filter(items.formulaic).to_pylist()
    for phrase, status, is_found in zip(phrases, statuses, chosen, strict=True):
        group = "found" if is_found else "missed" if status else "unmatched"
        groups[group][phrase] = STATUS_WORDS.get(status, status or "not a candidate")
    return groups


def results_table(
    lattice: Lattice | Folder | Methods,
    reference: Items | File,
    *,
    methods: Iterable[str] = (),
    shape: str = "all",
    all_items: bool = False,
    seed: int = 0,
) -> Report:
    """The paper's results table, with a row for each model, ablation and rival.

    Against a list, it compares recall, and has no precision or F.

    Args:
        lattice: A lattice or its folder, or its `Methods`, which keep each lexicon once made.
        reference: A file as for `read_items`, or its items.
        methods: Only these rows, by name or by group.
        shape: The items to count: `all`, `contiguous` or `gapped`.
        all_items: Count the items that are no candidates here too, as missed.
        seed: For the intervals and tests.

    Examples:
        >>> _ = lg.export(lg.example(), "lexicon.tsv")
        >>> report = lg.results_table(lg.example(), "lexicon.tsv", methods=["pmi"])
        >>> report.to_pandas()["method"].tolist()
        ['lattice', 'pmi']
    """
    runs = lattice if isinstance(lattice, Methods) else Methods(as_lattice(lattice))
    items = _items(runs.lattice, reference)
    measured = items.subset(shape, candidates=not all_items)
    parts = {name: measured.subset(name) for name in SHAPES[1:] if shape == "all"}
    is_list = items.kind is ReferenceKind.LIST
    measure, title = ("recall", "Recall") if is_list else ("f", "F")
    rows, records = [], []
    for method in (shown := runs.rows(methods)):
        selected = runs[method.name].selected
        result, size = score(measured, selected, seed=seed), int(selected.sum())
        lead, p = difference(measured, runs[OWN].selected, selected, seed=seed)
        by_shape = {
            f"{measure}_{name}": getattr(score(part, selected), measure).value
            if method.gapped or name != "gapped"
            else np.nan
            for name, part in parts.items()
        }
        record = _record(result)
        figures = [*map(_figure, (result.precision.value, result.recall.value)), str(result.f)]
        if is_list:
            record = {"formulaic": result.formulaic, "correct": result.correct}
            record |= _estimates(recall=result.recall)
            figures = [str(result.recall)]
        records.append(
            {"reference": items.name, "method": method.name, "entries": size}
            | record | by_shape | _estimates(lead=lead) | {"p": p}
        )  # fmt: skip
        test = ("", "") if method.name == OWN else (_signed(lead), _p(p))
        sizes = f"{size:,}", f"{result.correct:,}"
        rows.append((method.label, *sizes, *figures, *map(_figure, by_shape.values()), *test))
    counts = ("Found",) if is_list else ("Correct", "P", "R")
    header = ("Method", "Entries", *counts, title, *(f"{title} {name}" for name in parts))
    which = "" if shape == "all" else f"{shape} "
    here, right = "" if all_items else " that are candidates here", measured.formulaic.sum()
    notes = [
        f"Figures are over the {right:,} listed {which}phrases{here}."
        if is_list
        else f"Figures are over the {len(measured):,} {which}items{here}, "
        f"of which {right:,} are formulaic.",
        *_notes(items, measured),
        _LEAD.format(f"the first row's {'recall' if is_list else 'F'} less this row's"),
        *[_ABLATED] * any(method.group == "ablations" for method in shown),
        *filter(None, [runs.missing]),
    ]
    return Report(_title(items), (*header, "Lead", "p"), rows, 1, notes, _table(records))


def outcomes(
    runs: Methods, typed: str, methods: Iterable[str] = ()
) -> tuple[str, list[MethodResult]]:
    """A typed phrase's lemmas, and what each method made of it."""
    lattice = runs.lattice
    phrase = resolve(lattice, typed)
    if (row := lattice.find(phrase)) is None:
        raise LatticeGraphError(
            f"“{phrase}” is not a candidate, so no method could choose it."
            + advice(" See why with {}.", "explain")
        )
    node, counts = lattice.node(row), lattice.nodes["count"].to_numpy()
    edges = (lattice.above(row), "source"), (lattice.below(row), "target")
    near = np.concatenate([t[end].to_numpy()[t["steps"].to_numpy() == 1] for t, end in edges])
    near = near[np.argsort(np.abs(np.log(counts[near] / counts[row])), kind="stable")]
    found = []
    for method in runs.rows(methods):
        selected, figures = runs[method.name]
        detail = method.evidence(figures[row], node["gapped"])
        others = lattice.nodes["phrase"].take(near[selected[near]][:_NEIGHBOURS]).to_pylist()
        found.append(MethodResult(method.label, bool(selected[row]), detail, others))
    return phrase, found


def phrase_report(runs: Methods, typed: str, methods: Iterable[str] = ()) -> Report:
    """`outcomes` as a table."""
    phrase, found = outcomes(runs, typed, methods)
    rows = [
        (one.method, "yes" if one.chosen else "no", one.detail, ", ".join(one.neighbours))
        for one in found
    ]
    return Report(
        f"“{phrase}” occurs {runs.lattice[phrase]['count']:,} times.",
        OUTCOMES,
        rows,
        4,
        list(filter(None, [runs.missing])),
        _table([one._asdict() | {"neighbours": ", ".join(one.neighbours)} for one in found]),
    )


def _items(lattice: Lattice, reference: Items | File) -> Items:
    return reference if isinstance(reference, Items) else read_items(lattice, reference)


def _title(items: Items) -> str:
    here = items.subset(candidates=True)
    if items.kind is ReferenceKind.RATED:
        told = f"{len(items):,} rated items, of which {len(here):,}"
    else:
        what = (
            "listed phrases" if items.kind is ReferenceKind.LIST else "distinct marked expressions"
        )
        told = f"{items.formulaic.sum():,} {what}, of which {here.formulaic.sum():,}"
    left_out = f" ({items.left_out:,} more left out: excluded, or single words)"
    return f"{items.name}: {told} are candidates here{left_out * bool(items.left_out)}."


def _notes(items: Items, measured: Items) -> list[str]:
    notes = [items.kind.value, "Brackets hold 95% bootstrap intervals."]
    if (formulaic := measured.formulaic.sum()) < _FEW:
        notes.append(
            f"With only {formulaic} to find, these figures say little. A larger sample of this "
            "corpus would say more."
        )
    return notes


def _record(result: Score) -> dict[str, Any]:
    sizes = dict(zip(Score._fields[:4], result[:4], strict=True))
    return sizes | _estimates(precision=result.precision, recall=result.recall, f=result.f)


def _estimates(**estimates: Estimate) -> dict[str, float]:
    return {
        name + suffix: value
        for name, estimate in estimates.items()
        for suffix, value in zip(("", "_low", "_high"), estimate, strict=True)
    }


def _table(records: list[dict[str, Any]]) -> pa.Table:
    """With null for a figure that is undefined."""
    return pa.table(
        {name: pa.array([one[name] for one in records], from_pandas=True) for name in records[0]}
    )


def _figure(value: float) -> str:
    return "–" if np.isnan(value) else f"{value:.3f}"


def _signed(lead: Estimate) -> str:
    return "–" if np.isnan(lead.value) else "{:+.3f} [{:+.3f}, {:+.3f}]".format(*lead)


def _p(p: float) -> str:
    return "<0.001" if p < 10 / RESAMPLES else _figure(p)
