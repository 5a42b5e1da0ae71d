"""Fit the default model's weights and every model's confidence, and write models/weights.json.

Each lattice is given as NAME=FOLDER, and must have been built with the default model. NAME is the
corpus's name in labels/development-judged.tsv. Any other English corpus only borrows labels.
Weights for which no lattice is given stay as they are.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

import lattice_graph as lg
from benchmarks.curves import Examples, as_weights, centred, fit_rises, logistic
from lattice_graph.evaluation.items import NO_ID, read_items, rows_of
from lattice_graph.lattice.building import remodel
from lattice_graph.lattice.ranking import confidence_evidence
from lattice_graph.models import weights
from lattice_graph.models.cues import CUES
from lattice_graph.models.model import Statistics
from lattice_graph.models.weights import (
    START,
    WEIGHTS,
    curves_of,
    doublings_over,
    frequency_blend,
    profile_of,
    ubiquity,
)
from lattice_graph.runtime.kernels import Array
from lattice_graph.statistics.candidates import find_candidates
from lattice_graph.statistics.predictability import count_slots, predictability
from lattice_graph.statistics.subsumption import direct_steps

LABELS = Path(__file__).parent / "labels"

SCALE = 2
"""Bits for each unit of log odds."""
OFFSET, ALLOWANCE = 5.45, 2.4
"""Bits for every phrase, and more for a frequent one. They set the lexicon's size: leaving out a
frequent phrase is the greater loss. Confidence takes both back."""
STRICTER = {"induced": 2.0, "postpositional": 1.0}
"""Bits less. Induced classes tell less, so at the usual offset most winners would be fragments, and
the Japanese labels are more lenient than the rest."""
UBIQUITY = -1.55
"""Bits for each doubling of `ubiquity`: *this is*, once let in, would mark a great deal of text."""
ONE_WORD = -12.0
"""*Don't* is no phrase, however well tied its parts are."""
WORTH = {"K": 1, "T": 0.75, "N": 0.15, "F": 0.08}
"""What a judge's letter counts for in a score. Terms and names belong, but further down, and
a free combination is a lesser fault than a fragment."""
RATED: dict[str, dict[str, float]] = {
    "en": {"development": 1, "development-broad": 1, "development-rare": 1.5},
    "ja": {"development-japanese": 1},
}
"""The files of rated items, and the weight of each."""
RANDOM = ("development", "development-broad")
BIASED = ("borrowed", "published", *RATED["en"], *RATED["ja"])
"""Sets that were drawn or judged otherwise than a corpus's own judged items."""
INDUCED_ENGLISH, INDUCED_OTHER = 0.2, 2.0
"""Weights under induced classes. English has far more labels, and never needs such classes."""


class Labelled(NamedTuple):
    """Some candidates of one lattice."""

    source: str
    rows: Array
    labels: Array
    weights: Array


def judged(file: str = "development-judged.tsv") -> dict[str, dict[str, str]]:
    """By corpus and phrase, the judges' letters."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for line in (LABELS / file).read_text("utf-8").splitlines():
        corpus, phrase, letters = line.split("\t")
        found[corpus][phrase] = letters
    return found


def rated(file: str) -> dict[str, bool]:
    lines = (LABELS / f"{file}.txt").read_text("utf-8").splitlines()
    return {line.split("\t")[-1]: line[0] == "2" for line in lines if line[0] != "4"}


def accepted(letters: str) -> float:
    return sum(letter in "KT" for letter in letters) / len(letters)


def labelled(name: str, lattice: lg.Lattice, published: list[Path]) -> Iterator[Labelled]:
    language, everywhere = lattice.origin.language.code, judged()
    own = everywhere.get(name, {})
    others = {p: one for some in everywhere.values() for p, one in some.items() if p not in own}
    for source, letters, weight in (("own", own, 1), ("borrowed", others, 0.15)):
        labels = [np.mean([WORTH.get(letter, 0) for letter in one]) for one in letters.values()]
        doubts = np.array([0.3 if "N" in one else 1 for one in letters.values()])
        yield Labelled(source, rows_of(lattice, list(letters)), np.array(labels), weight * doubts)
    at_home = 0.7 if name in ("podcasts", "japanese") else 0.3
    for file, weight in RATED.get(language, {}).items():
        items = rated(file)
        rows, good = rows_of(lattice, list(items)), list(items.values())
        yield Labelled(file, rows, np.array(good), np.full(len(rows), weight * at_home))
    if language != "en":
        return
    if published:
        theirs = read_items(lattice, *published)
        yield Labelled("published", theirs.rows, theirs.formulaic, np.full(len(theirs), 10))
    everyday = read_items(lattice, LABELS / "everyday-development.txt")
    rows = everyday.rows[everyday.formulaic]
    yield Labelled("everyday", rows, np.ones(len(rows)), np.full(len(rows), 0.6))


def statistics_of(lattice: lg.Lattice) -> Statistics:
    corpus, settings = lattice.require_corpus(), lattice.settings
    candidates = find_candidates(corpus, settings.min_count_for(len(corpus)), settings.max_length)
    slots = count_slots(corpus, candidates)
    min_lpr = predictability(candidates, slots).min_lpr
    return Statistics(corpus, settings, candidates, slots, direct_steps(candidates), min_lpr)


def examples_of(found: Statistics, sets: list[Labelled]) -> Examples:
    sources = np.concatenate([np.full(len(one.rows), one.source) for one in sets])
    rows, labels, importance = (np.concatenate([one[n] for one in sets]) for n in (1, 2, 3))
    held = rows != NO_ID
    sources, rows, counts = sources[held], rows[held], found.candidates.counts[rows[held]]
    cues = {
        (term, name): values[rows].astype(np.float32)
        for term, measure in CUES.items()
        for name, values in measure(found)(slice(0, len(found.candidates))).items()
        if name != "ubiquity"
    } | {("shape", "base"): np.ones(len(rows), np.float32)}
    # The commonest phrases are few, but a mistake among them is the first that a reader sees.
    common = doublings_over(counts) / 5 + ubiquity(counts, len(found.corpus))
    importance = importance[held] * (1 + common)
    slopes = (1.0, np.log2(counts / 32) / 3)
    biases = np.stack([(sources == one) * slope for one in BIASED for slope in slopes], 1)
    sorts, blend = found.sorts[rows], found.blend[rows]
    return Examples(cues, sorts, blend, biases, labels[held], importance)


def pooled(parts: list[Examples]) -> Examples:
    cues = {
        cue: np.concatenate([part.cues.get(cue, np.zeros(len(part.labels))) for part in parts])
        for cue in dict.fromkeys(cue for part in parts for cue in part.cues)
    }
    return Examples(cues, *(np.concatenate([part[n] for part in parts]) for n in range(1, 6)))


def fit_terms(by_profile: dict[str, list[Examples]]) -> None:
    """The other profiles have fewer labels, so they start from the prepositional one."""
    chief = fit_rises(pooled(by_profile["prepositional"]), {})
    for profile, parts in by_profile.items():
        ordered = ("shape", "context", "boundaries") * (profile == "postpositional")
        prior = {cue: rises for cue, rises in chief.items() if cue[0] not in ordered}
        rises = chief if profile == "prepositional" else fit_rises(pooled(parts), prior)
        for term in ("context", "ends"):
            rises = centred(rises, pooled(parts), term)
        WEIGHTS[profile] = fitted = as_weights(rises, SCALE)
        base, uses = fitted["shape"]["base"], fitted["frequency"]["uses"]
        offset = OFFSET - START - STRICTER.get(profile, 0)
        allowed = ALLOWANCE * frequency_blend(np.exp2(uses["at"]))
        for regime in ("rare", "frequent"):
            base[regime][1] = round(base[regime][1] + offset, 2)
            uses[regime] = np.round(uses[regime] + allowed, 2).tolist()
        fitted["ends"]["one word"] = line(1, ONE_WORD)
        fitted["frequency"]["ubiquity"] = line(3, UBIQUITY)
    curves_of.cache_clear()


def line(end: float, slope: float) -> dict[str, list[float]]:
    return {"at": [0, end], "rare": [0, end * slope], "frequent": [0, end * slope]}


def rescored(lattice: lg.Lattice, found: Statistics) -> lg.Lattice:
    """The lattice that the new weights build."""
    nodes = lattice.nodes
    for term in lattice.model.terms:
        nodes = nodes.set_column(nodes.column_names.index(term.name), term.name, [term.bits(found)])
    return remodel(replace(lattice, nodes=nodes), lattice.settings)


def calibration_rows(name: str, lattice: lg.Lattice) -> tuple[dict[str, Array], Array]:
    """The evidence about each judged phrase that competes, and the share of judges accepting it."""
    letters = judged()[name]
    if lattice.model.rules == "paper":  # those were picked by the default model, and would flatter
        letters = {p: "FK"[good] for f in RANDOM for p, good in rated(f).items()}
    rows, labels = rows_of(lattice, list(letters)), np.array([*map(accepted, letters.values())])
    nodes = lattice.nodes.take(rows.clip(0)).to_pandas()
    competes = (rows != NO_ID) & nodes["status"].isin(["won", "lost"]).to_numpy()
    scores, counts, won = (nodes[c].to_numpy()[competes] for c in ("score", "count", "selected"))
    return confidence_evidence(scores, counts, won, lattice.origin.tokens), labels[competes]


def fit_confidence(parts: list[tuple[dict[str, Array], Array]]) -> dict[str, float]:
    names = list(parts[0][0])
    columns = np.vstack([np.stack(list(evidence.values()), 1) for evidence, _ in parts])
    labels, size = np.concatenate([labels for _, labels in parts]), len(names)
    signs, ones = np.isin(names, ["bits", "won"]), np.ones(len(labels))
    penalty, prior = np.full((size, 1, 1), 0.1), np.zeros((size, 1))
    found = logistic(columns, ones[:, None], labels, ones, penalty, prior, signs).ravel()
    return dict(zip(names, np.round(found, 3).tolist(), strict=True))


def write_weights() -> None:
    """With a line for each curve."""
    text = json.dumps(WEIGHTS, indent=1, ensure_ascii=False)
    text = re.sub(r"\{[^{}]*\}", lambda one: json.dumps(json.loads(one[0])), text)
    Path(weights.__file__).with_suffix(".json").write_text(text + "\n", "utf-8")


def named(text: str) -> tuple[str, lg.Lattice]:
    name, _, folder = text.partition("=")
    return name, lg.load(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lattices", type=named, nargs="+", metavar="NAME=FOLDER")
    parser.add_argument("--published", type=Path, nargs="*", default=[], help="rated by people")
    parser.add_argument(
        "--calibrate", type=named, nargs="*", default=[], help="lattices of other models"
    )
    arguments = parser.parse_args()

    counted, by_profile = [], defaultdict(list)
    for name, lattice in arguments.lattices:
        found = statistics_of(lattice)
        sets = list(labelled(name, lattice, arguments.published))
        profile = profile_of(found.habits.head_final, lattice.origin.tagset)
        examples = examples_of(found, sets)
        if profile == "induced":
            weight = INDUCED_ENGLISH if lattice.origin.language.code == "en" else INDUCED_OTHER
            examples = examples._replace(weights=weight * examples.weights)
        by_profile[profile].append(examples)
        if profile == "prepositional" and name in judged():
            counted.append((name, lattice, found))
    fit_terms(by_profile)

    by_rules = defaultdict(list)
    anew = ((name, rescored(lattice, found)) for name, lattice, found in counted)
    for name, lattice in (*anew, *arguments.calibrate):
        by_rules[lattice.model.rules].append(calibration_rows(name, lattice))
    WEIGHTS["confidence"] |= {rules: fit_confidence(parts) for rules, parts in by_rules.items()}
    write_weights()


if __name__ == "__main__":
    main()
