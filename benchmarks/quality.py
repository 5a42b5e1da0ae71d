"""The figures in docs/results.md: first pages, listed phrases, and the results table."""

import argparse
from hashlib import sha256
from pathlib import Path

import numpy as np
from sklearn.metrics import cohen_kappa_score

import lattice_graph as lg
from benchmarks.fit import LABELS, accepted, judged, named
from benchmarks.measure import print_table
from lattice_graph.evaluation.items import read_items
from lattice_graph.evaluation.measures import difference, score
from lattice_graph.evaluation.methods import OWN, Methods

FREQUENT = 25
"""An everyday phrase counts as frequent from this many uses: one per million tokens there."""
SURE = 0.8


def results(runs: Methods, published: list[Path], methods: list[str]) -> None:
    lattice, own = runs.lattice, runs[OWN].selected
    held_out = read_items(lattice, LABELS / "held-out.txt").subset(candidates=True)
    everyday = read_items(lattice, LABELS / "everyday-held-out.txt")
    listed = everyday.rows[everyday.formulaic & (everyday.rows >= 0)]
    frequent = listed[lattice.nodes["count"].to_numpy()[listed] >= FREQUENT]
    theirs = read_items(lattice, *published).subset(candidates=True) if published else None
    rows = []
    for method in runs.rows(methods):
        selected = runs[method.name].selected
        result, lead = score(held_out, selected), difference(held_out, own, selected).f
        rows.append(
            [
                method.label,
                f"{selected.sum():,}",
                f"{result.precision.value:.2f}",
                f"{result.recall.value:.2f}",
                result.f,
                "" if method.name == OWN else "{:+.3f} [{:+.3f}, {:+.3f}]".format(*lead),
                score(theirs, selected).f if theirs else "–",
                f"{selected[frequent].mean():.0%}",
            ]
        )
    print_table(["Method", "Entries", "P", "R", "F", "Lead", "Published F", "Everyday"], rows)
    print(f"Held out: {len(held_out):,} items, {held_out.formulaic.sum()} formulaic.")
    if theirs:
        lead, p = difference(theirs, own, runs["paper"].selected)
        print(f"Published: {len(theirs)} items, {theirs.formulaic.sum()} formulaic.", end=" ")
        print(f"Lead over the paper's model: {lead}, p = {p:.4f}.")
    print(f"Everyday: {own[frequent].sum()} of {len(frequent)} frequent phrases win,", end=" ")
    print(f"and {own[listed].sum()} of all {len(listed)} that are candidates.\n")


def samples(lattice: lg.Lattice) -> dict[str, list[str]]:
    """What the judges were shown. A draw goes by each phrase's hash, so it changes little."""

    def draw(phrases: list[str], size: int) -> list[str]:
        return sorted(phrases, key=lambda phrase: sha256(phrase.encode()).digest())[:size]

    entries, winners = lg.entries(lattice, families=True)["phrase"].to_pylist(), lattice.lexicon
    sure = winners.filter(winners["confidence"].to_numpy() >= SURE)
    return {
        "First 100": entries[:100],
        "First 300": entries[:300],
        "First 3,000": draw(entries[:3000], 200),
        f"Confidence {SURE} or more": draw(sure["phrase"].to_pylist(), 100),
        "Any winner": draw(winners["phrase"].to_pylist(), 100),
    }


def first_pages(lattices: list[tuple[str, lg.Lattice]]) -> None:
    held_out, fitted = judged("held-out-judged.tsv"), set().union(*judged().values())
    rows = []
    for name, lattice in lattices:
        for sample, phrases in samples(lattice).items():
            found = {p: held_out[name][p] for p in phrases if p in held_out[name]}
            if len(found) < 0.95 * len(phrases):  # the few that were judged would be no fair sample
                rows.append([name, sample, len(found), *"––––"])
                continue
            unseen = [accepted(letters) for p, letters in found.items() if p not in fitted]
            shares = (
                np.mean([*map(accepted, found.values())]),
                np.mean([letters.count("K") / len(letters) for letters in found.values()]),
                np.mean([lattice[phrase]["confidence"] for phrase in found]),
            )
            new = f"{np.mean(unseen):.0%} of {len(unseen)}" if unseen else "–"
            rows.append([name, sample, len(found), *(f"{one:.0%}" for one in shares), new])
    print_table(
        ["Corpus", "Sample", "Judged", "Formulaic", "General", "Confidence", "Unseen"], rows
    )
    pairs = [letters for some in held_out.values() for letters in some.values()]
    one, other = np.array([[accepted(letter) for letter in pair] for pair in pairs]).T
    agreed, kappa = np.mean(one == other), cohen_kappa_score(one, other)
    print(f"The judges agree on {agreed:.1%} of {len(pairs):,} items (kappa {kappa:.2f}).\n")


def listed_phrases(lattices: list[tuple[str, lg.Lattice]], files: list[Path]) -> None:
    for name, lattice in lattices:
        for file in files:
            items = read_items(lattice, file).subset(candidates=True)
            won = items.chosen(lattice.nodes["selected"].to_numpy())[items.formulaic]
            print(f"{name} ({lattice.size:,} winners): {won.sum()} of {len(won)} in {file.name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "lattices", type=named, nargs="+", metavar="NAME=FOLDER", help="the podcasts first"
    )
    parser.add_argument("--published", type=Path, nargs="*", default=[], help="its English sets")
    parser.add_argument("--listed", type=Path, nargs="*", default=[], help="lists of good phrases")
    parser.add_argument("--methods", nargs="*", default=[], help="as for `evaluate`; default: all")
    arguments = parser.parse_args()
    first_pages(arguments.lattices)
    listed_phrases(arguments.lattices, arguments.listed)
    results(Methods(arguments.lattices[0][1]), arguments.published, arguments.methods)


if __name__ == "__main__":
    main()
