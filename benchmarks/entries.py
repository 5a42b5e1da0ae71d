"""How right kinds and families are, and what they cost.

    python -m benchmarks.entries draw FOLDER LATTICE...   writes TASK.md, items.tsv and key.json
    python -m benchmarks.entries score FOLDER             reads two judges' a.tsv and b.tsv
    python -m benchmarks.entries time LATTICE...

Half of each sample is drawn from the first 3,000 entries and half from all of them. The judges name
kinds without seeing ours.
"""

import argparse
import json
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import lattice_graph as lg
from benchmarks.measure import median_seconds, print_table
from lattice_graph.evaluation.measures import fleiss_kappa
from lattice_graph.lattice.families import family_heads

SAMPLE, HEAD, FIRST_PAGE, VARIANTS = 200, 3000, 300, 5
TASK = """\
# Judge the kinds, families and duplicates of a phrase lexicon

`items.tsv` (beside this file) has a number, a part (`kind`, `family` or `list`), a phrase, and what
the part needs. A `*` is a slot for a short noun phrase, pronoun or possessive. A phrase stands for
all its inflections. Read every item and judge it yourself, as a lexicographer. Write no program or
rule to label them, and look at no other file. Whether a phrase deserves to be in a lexicon is not
the question. Write your answers to the file that you were told to (`a.tsv` or `b.tsv`), one line
an item: the number, a tab, the answer.

## `kind`: name the phrase's kind

The last column is a line of context. If two kinds fit equally well, give both, with a comma.

| Kind | Means |
|---|---|
| phrasal verb | A verb and a particle, perhaps with a preposition: give up, put up with |
| prepositional verb | A verb and its preposition: depend on, turn * into, based on |
| verb phrase | Any other verb with its complements and no subject: make sense, try to |
| compound | A noun with nouns or adjectives before it, and no determiner: box office, heavy rain |
| noun phrase | Any other whole noun phrase: the other day, point of view, something else |
| noun with preposition | It ends in the preposition that its noun governs: the rest of |
| adjective phrase | Its head is an adjective or participle: aware of, be able to, highly unlikely |
| prepositional phrase | A preposition and its object: by hand, in the long run |
| complex preposition | It works as a preposition: in terms of, at the end of, due to |
| adverbial | Any other adverbial: years ago, once again |
| connective | It links clauses or sentences: even though, on the other hand |
| quantifier | a lot of, a few, so much |
| binomial | Two words joined by a conjunction: trial and error, sooner or later |
| formula | A conversational routine: thank you, fair enough, oh my god |
| clause | It has a subject and a verb, whole or as a stem: I doubt it, it turns out that |
| frame | It has a slot and no verb: from * perspective, on * own |
| name | A person, place, body, product or work |
| other | A fragment that is none of these |

## `family`: are these variants of the phrase?

The last column lists up to five. A variant is the same expression in another wording: with
another article, pronoun or slot, with a modifier or a governed preposition, cut short, or with
words round it that make no new expression (*things that come to mind* for *come to mind*). Another
expression with some of the same words is none (*get out of hand* for *get * hands on*). Answer
with the letters of those that are NOT variants, such as `bd`, or with `-` if all are.

## `list`: which rows repeat an earlier one?

These are the first rows of some lexicons, in order. The last column names the lexicon. Write a line
only for a row that is a variant, as defined above, of an earlier row of the same lexicon, and give
that row's number as the answer.
"""

Item = dict[str, Any]


def items_of(folder: Path, share: int, chance: random.Random) -> Iterator[Item]:
    lattice = lg.load(folder)
    entries = lg.entries(lattice, families=True, judgements={}).to_pylist()

    def sample(has: str) -> list[Item]:
        head = chance.sample([entry for entry in entries[:HEAD] if entry[has]], share // 2)
        drawn = {entry["id"] for entry in head}
        rest = [entry for entry in entries if entry[has] and entry["id"] not in drawn]
        return head + chance.sample(rest, share - len(head))

    for entry in sample("kind"):
        (use,) = lg.profile(lattice, entry["phrase"], examples=1).examples
        context = " ".join(f"{use.left[-50:]}[{use.match}]{use.right[:50]}".split())
        yield {"part": "kind", "phrase": entry["display"], "more": context, "ours": entry["kind"]}
    for entry in sample("variants"):
        shown = chance.sample(entry["variants"], min(VARIANTS, len(entry["variants"])))
        more = " | ".join(f"{chr(ord('a') + n)}) {text}" for n, text in enumerate(shown))
        yield {"part": "family", "phrase": entry["display"], "more": more, "ours": len(shown)}
    for entry in entries[:FIRST_PAGE]:
        yield {"part": "list", "phrase": entry["display"], "more": folder.stem}


def draw(folder: Path, lattices: list[Path], seed: int) -> None:
    chance, shares = random.Random(seed), np.array_split(range(SAMPLE), len(lattices))
    items = [
        item
        for lattice, share in zip(lattices, shares, strict=True)
        for item in items_of(lattice, len(share), chance)
    ]
    items.sort(key=lambda item: ("kind", "family", "list").index(item["part"]))
    lines = (f"{n}\t{i['part']}\t{i['phrase']}\t{i['more']}\n" for n, i in enumerate(items, 1))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "items.tsv").write_text("".join(lines), "utf-8")
    (folder / "TASK.md").write_text(TASK, "utf-8")
    (folder / "key.json").write_text(json.dumps(items), "utf-8")


def passes(item: Item, answer: str | None) -> list[bool]:
    """Whether a judge found the item right and, in a family, then each of its variants."""
    if item["part"] == "list":
        return [answer is None]
    if answer is None:
        raise SystemExit(f"A judge left out “{item['phrase']}”.")
    if item["part"] == "kind":
        return [item["ours"] in map(str.strip, answer.lower().split(","))]
    each = [chr(ord("a") + n) not in answer.lower() for n in range(item["ours"])]
    return [all(each), *each]


def score(folder: Path) -> None:
    judges = [
        dict(line.split("\t")[:2] for line in path.read_text("utf-8").splitlines() if "\t" in line)
        for path in (folder / "a.tsv", folder / "b.tsv")
    ]
    votes: dict[str, list[tuple[bool, ...]]] = {}
    for number, item in enumerate(json.loads((folder / "key.json").read_text("utf-8")), 1):
        whole, *each = zip(*(passes(item, one.get(str(number))) for one in judges), strict=True)
        name = f"no duplicate: {item['more']}" if item["part"] == "list" else item["part"]
        votes.setdefault(name, []).append(whole)
        if each:
            votes.setdefault("variant", []).extend(each)
    rows = []
    for name, pairs in votes.items():
        right = np.array(pairs)
        kappa = fleiss_kappa(np.stack([right.sum(1), 2 - right.sum(1)], 1))
        shares = (*right.mean(0), right.all(1).mean(), (right[:, 0] == right[:, 1]).mean())
        rows.append([name, len(right), *(f"{share:.1%}" for share in shares), f"{kappa:.2f}"])
    print_table(["Right", "Items", "Judge a", "Judge b", "Both", "Agreement", "Kappa"], rows)


def costs(folder: Path) -> list[object]:
    lattice = lg.load(folder)
    winners = lattice.lexicon
    kinds = median_seconds(partial(lattice.kinds_of, winners))
    families = median_seconds(lambda: family_heads(winners, lattice.words_of(winners)))
    entries = len(np.unique(lattice.family_heads))
    return [folder.stem, f"{lattice.size:,}", f"{entries:,}", f"{kinds:.2f}", f"{families:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["draw", "score", "time"])
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.step == "draw":
        draw(arguments.paths[0], arguments.paths[1:], arguments.seed)
    elif arguments.step == "score":
        score(arguments.paths[0])
    else:
        header = ["Lattice", "Winners", "Entries", "Kinds, s", "Order and families, s"]
        print_table(header, map(costs, arguments.paths))


if __name__ == "__main__":
    main()
