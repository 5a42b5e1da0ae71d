"""Whether verdicts blame the right rivals, and how varied winners' reasons are.

    python -m benchmarks.verdicts podcasts.lattice

Each rival that a verdict quotes is looked up in the corpus anew, without the verdict's own counts.
"""

import argparse
import re
import statistics
import time
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

import lattice_graph as lg
from lattice_graph.runtime.kernels import Array
from lattice_graph.statistics.occurrences import find_occurrences

_LEAST = 0.05
_BLAMED = re.compile(r"(?:lost to|held back by|among them is) (?:the [a-z ]+ )?“([^”]*)”", re.I)


def most_frequent(lattice: lg.Lattice, status: str, size: int) -> list[str]:
    nodes = lattice.nodes.select(["phrase", "count"]).filter(
        pc.equal(lattice.nodes["status"], status)
    )
    return nodes.sort_by([("count", "descending")])["phrase"][:size].to_pylist()


def touched(corpus: lg.Corpus, phrase: str, other: str) -> Array:
    """Whether each use of a phrase has a word in common with a use of another."""
    own, theirs = (find_occurrences(corpus, one).positions for one in (phrase, other))
    return np.isin(own, theirs).sum(1) > 0


def faults(explanation: lg.Explanation) -> Iterator[str]:
    """The rivals that a verdict blames although they touch few of the phrase's uses."""
    assert explanation.lattice is not None
    corpus = explanation.lattice.require_corpus()
    blamed = {explanation.quoted[name] for name in _BLAMED.findall(explanation.verdict)}
    assert blamed == {rival["phrase"] for rival in explanation.named}, explanation.verdict
    for rival in sorted(blamed):
        if (share := touched(corpus, explanation.phrase, rival).mean()) < _LEAST:
            yield f"“{explanation.phrase}” blames “{rival}”, which touches {share:.1%} of its uses"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lattice")
    parser.add_argument("--losers", type=int, default=500)
    arguments = parser.parse_args()
    lattice = lg.load(arguments.lattice)
    found: list[str] = []
    seconds, naming, crowds = [], 0, 0
    for phrase in most_frequent(lattice, "lost", arguments.losers):
        start = time.process_time()
        loser = lg.explain(lattice, phrase)
        seconds.append(time.process_time() - start)
        naming += bool(loser.named)
        crowds += "entries together" in loser.verdict
        found += faults(loser)
    print(f"Of the {len(seconds)} most frequent losers, {naming} name a rival, {crowds} blame many")
    print(f"together, and {len(found)} blame one that touches under {_LEAST:.0%} of the uses.")
    print(*found, f"Median CPU time: {1000 * statistics.median(seconds):.0f} ms", sep="\n")

    openings: Counter[str] = Counter()
    for phrase in lattice.lexicon["phrase"][:100].to_pylist():
        winner = lg.explain(lattice, phrase)
        reason = winner.verdict.partition("stands out because ")[2]
        first = (t.name for t in winner.terms if reason.startswith(t.why.supporting or t.reason))
        openings[next(first, "no term")] += 1
    print("The first reason for each of the best 100 winners:", dict(openings.most_common()))


if __name__ == "__main__":
    main()
