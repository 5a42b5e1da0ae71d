"""Phrases under their headwords, by pattern and family, as a lexicographer would lay them out.

A headword's phrases are split by its word class. Under it, each entry has one *partner*: its most
telling other word. The partner's class and side give the pattern (*take + noun*), and the entry's
variants follow it there.
"""

import re
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.errors import LatticeGraphError
from lattice_graph.lattice.evidence import Node
from lattice_graph.lattice.families import family_heads
from lattice_graph.lattice.folder.store import Folder, as_lattice
from lattice_graph.lattice.lattice import Lattice
from lattice_graph.lattice.ranking import merit
from lattice_graph.lexicon.families import families_of
from lattice_graph.lexicon.judgements import (
    Judgements,
    is_kept,
    judgements_for,
    missing_from,
    nodes_of,
    with_judgements,
)
from lattice_graph.lookup.parser import readings
from lattice_graph.phrases import CLASS_NAMES, spell_lemma
from lattice_graph.runtime.arrays import firsts, flat, is_new, numbered, ranks
from lattice_graph.runtime.kernels import Array, offsets, stretches
from lattice_graph.usage.profile import BRIEF, PAGE_EFFORT, with_details

if TYPE_CHECKING:
    from pandas import DataFrame

_CLASSES = {
    "NOUN": "noun", "VERB": "verb", "ADJ": "adjective", "PROPN": "name", "ADV": "adverb",
    "ADP": "preposition or particle", "": "other word",
}  # fmt: skip
"""From the most telling to the least."""
_NOUN, _VERB, _ADJECTIVE, _NAME, _ADVERB, _PARTICLE, _OTHER = range(len(_CLASSES))
_NEEDED = [
    "id", "phrase", "display", "tags", "count", "documents", "confidence", "selected", "status",
]  # fmt: skip


class SeveralWordsError(LatticeGraphError):
    """What was typed for a word is the `phrase` with these lemmas, as *don't* is *do not*."""

    def __init__(self, typed: str, phrase: str) -> None:
        super().__init__(f"“{typed}” is more than one word ({phrase}). Type one, such as “take”.")
        self.phrase = phrase


@dataclass(frozen=True)
class Family:
    """`head` is the family's best form that holds the word. `others` fold away under it."""

    head: Node
    others: list[Node]


@dataclass(frozen=True)
class Pattern:
    """The best families of a pattern such as *take + noun*. There are `more` besides.

    `word_class` is that of the headword in them, such as `verb`.
    """

    name: str
    families: list[Family]
    more: int
    word_class: str


@dataclass(frozen=True)
class Headword:
    """A word's phrases. Each has its node's attributes, `citation`, `per_million` and `log_dice`.

    Attributes:
        count: How often the word occurs. None without a corpus.
        winners: How many entries of the lexicon hold it.
        other_lemmas: What else the typed word could mean.
    """

    lemma: str
    count: int | None
    winners: int
    patterns: list[Pattern]
    other_lemmas: list[str]

    def to_pandas(self) -> "DataFrame":
        """A row for each phrase shown, with its `pattern` and the head of its `family`."""
        rows = [
            {"word_class": pattern.word_class, "pattern": pattern.name}
            | {"family": family.head["phrase"], **node}
            for pattern in self.patterns
            for family in pattern.families
            for node in (family.head, *family.others)
        ]
        return pa.Table.from_pylist(rows).to_pandas()


def headword(
    lattice: Lattice | Folder,
    word: str,
    *,
    families: int = 25,
    losers: int = 30,
    judgements: Judgements | None = None,
) -> Headword:
    """A word's phrases by class, pattern and family, as a dictionary's entry would lay them out.

    Args:
        lattice: A lattice or its folder.
        word: One word, inflected or not.
        families: The most families in a pattern. Any with a phrase that the user added is shown.
        losers: How many of the word's most frequent other phrases to show beside its winners.
        judgements: These, instead of those in the lattice's folder.

    Examples:
        >>> "make sure" in set(lg.headword(lg.example(), "made").to_pandas()["phrase"])
        True
    """
    lattice = as_lattice(lattice)
    lemmas = lemmas_of(lattice, word)
    nodes, lemma = lattice.nodes, lemmas[0]
    winners = _holding(lattice.lexicon.select(_NEEDED), lemma)
    rest = _frequent_losers(nodes.select(_NEEDED), lemma, 5 * losers)
    rest = by_headword(lattice, rest.append_column("family", rest["phrase"]), lemma)
    rest = rest.filter(pc.invert(pc.match_substring(rest["pattern"], _CLASSES[""])))
    rest = rest.sort_by([("count", "descending")]).select(_NEEDED)[:losers]
    judgements = judgements_for(lattice, judgements)
    listed = pa.concat_tables([winners, rest])
    judged = _holding(pa.table({"phrase": pa.array(list(judgements), pa.string())}), lemma)[0]
    others = nodes_of(lattice, missing_from(listed, flat(judged)))
    listed = with_judgements(pa.concat_tables([listed, others.select(_NEEDED)]), judgements)
    families_named = _with_losers(lattice, listed, families_of(lattice, listed, judgements))
    laid = by_headword(lattice, listed.append_column("family", families_named), lemma)

    titles = pc.binary_join_element_wise(laid["word_class"], laid["pattern"], " ")
    patterns, heads = numbered(flat(titles)), _heads(laid)
    places = np.zeros(len(laid), np.int64)
    places[heads] = ranks(patterns[heads])
    totals = np.bincount(patterns[heads])
    leaders = np.maximum.accumulate(np.arange(len(laid)) * heads)
    added = pc.and_not(is_kept(laid), flat(laid["selected"])).to_numpy(zero_copy_only=False)
    is_listed = (places[leaders] < families) | np.isin(leaders, leaders[added])
    laid, listed_patterns = laid.filter(is_listed), np.unique(patterns[is_listed])
    # Taking rows from a table in many chunks would first copy all of it.
    wanted = np.zeros(len(nodes), np.bool_)
    wanted[laid["id"].drop_null().to_numpy()] = True
    rows = pa.concat_tables([nodes.filter(wanted), others.filter(others["id"].is_null())])
    rows = with_details(lattice, rows, BRIEF, effort=PAGE_EFFORT // 2)
    known = {row["phrase"]: row for row in rows.to_pylist()}

    shown = []
    layout = laid.select(["word_class", "pattern", "family", "phrase"]).to_pylist()
    by_pattern = groupby(layout, itemgetter("word_class", "pattern"))
    for number, ((word_class, name), own) in zip(listed_patterns, by_pattern, strict=True):
        members = [
            [known[m["phrase"]] for m in kin] for _, kin in groupby(own, itemgetter("family"))
        ]
        folded = [Family(head, others) for head, *others in members]
        shown.append(Pattern(name, folded, int(totals[number]) - len(folded), word_class))
    count = None
    if (corpus := lattice.corpus) is not None:
        symbol = corpus.lemmas.find([lemma])[0]
        count = len(corpus.index.of(symbol)) if symbol else 0
    return Headword(lemma, count, len(winners), shown, lemmas[1:])


def by_headword(lattice: Lattice, nodes: pa.Table, lemma: str | None = None) -> pa.Table:
    """Nodes that have a `family` in dictionary order, with `headword`, `word_class` and `pattern`.

    A phrase is listed under each of its content words, or under its first word if it has none.
    With a `lemma`, it is listed under that alone. Under each word, `family` becomes the `phrase`
    of the family's best member there, and the others take that one's class and pattern.
    """
    split = lattice.words_of(nodes)
    is_word = ~split.fit("GAP")
    starts, symbols = offsets(is_word)[split.starts], split.symbols[is_word]
    owners = np.repeat(np.arange(len(nodes)), np.diff(starts))
    classes = (
        pc.index_in(split.classes, pa.array(list(_CLASSES))).fill_null(_OTHER).to_numpy()[symbols]
    )
    alphabet = pc.rank(split.lemmas, tiebreaker="dense").to_numpy().astype(np.int64)[symbols]
    if lemma is None:
        is_head = classes <= _ADVERB
        is_head[starts[:-1]] |= np.bincount(owners, is_head, len(nodes)) == 0
    else:
        is_head = pc.equal(split.lemmas, lemma).to_numpy(zero_copy_only=False)[symbols]
    heads = np.flatnonzero(is_head)
    heads = heads[is_new(owners[heads] << 32 | alphabet[heads])]
    rows, alphabet = owners[heads], alphabet[heads]

    entries = flat(pc.coalesce(nodes["family"], nodes["phrase"]))
    family = numbered(alphabet << 32 | numbered(entries)[rows])
    is_variant = pc.not_equal(entries, nodes["phrase"]).to_numpy()[rows]
    lost, merits = ~is_kept(nodes).to_numpy(zero_copy_only=False)[rows], merit(nodes)[rows]
    within = -merits, lost, is_variant, family
    order = np.lexsort(within)
    leaders = order[firsts(family[order])][family]

    partners = _partners(classes, heads, starts[rows], starts[rows + 1])[leaders]
    heads = heads[leaders]
    precedes = partners < heads
    patterns = 2 * classes[partners] + precedes
    named = [CLASS_NAMES.get(name, _CLASSES[""]) for name in split.classes.to_pylist()]
    class_names = pa.array(named, pa.string())
    lexemes = numbered(alphabet << 8 | numbered(class_names)[symbols[heads]]).astype(np.int64)
    groups = numbered(lexemes << 8 | patterns)
    uses = nodes["count"].fill_null(0).to_numpy()[rows] * ~lost * (leaders == np.arange(len(rows)))
    weights = np.bincount(groups, uses)[groups]
    # Small words come last, except after a verb, where they make phrasal verbs.
    phrasal = (classes[heads] == _VERB) & (patterns == 2 * _PARTICLE)
    vague = (classes[partners] > _ADVERB) & ~phrasal
    by_pattern = groups, -weights, vague * patterns // 2, weights == 0
    by_lexeme = lexemes, -np.bincount(lexemes, uses)[lexemes], alphabet
    order = np.lexsort((*within, -merits[leaders], lost[leaders], *by_pattern, *by_lexeme))

    head = split.lemmas.take(symbols[heads])
    partner = pa.array(list(_CLASSES.values())).take(classes[partners])
    names = pc.if_else(
        precedes,
        pc.binary_join_element_wise(partner, head, " + "),
        pc.binary_join_element_wise(head, partner, " + "),
    )
    layout = {
        "headword": head,
        "word_class": class_names.take(symbols[heads]),
        "pattern": names,
        "family": nodes["phrase"].take(rows[leaders]),
    }
    table = nodes.drop_columns("family").take(rows[order])
    for place, (name, column) in enumerate(layout.items()):
        table = table.add_column(place, name, column.take(order))
    return table


def under_word(lattice: Lattice, nodes: pa.Table, word: str) -> tuple[str, pa.Table]:
    """The likeliest lemma of a typed word that some of the nodes hold, and those nodes."""
    for lemma in lemmas_of(lattice, word):
        if len(rows := _holding(nodes, lemma)):
            return lemma, rows
    if any(len(_holding(lattice.lexicon, lemma)) for lemma in lemmas_of(lattice, word)):
        raise LatticeGraphError(
            f"The lexicon has phrases with “{word}”, but none fits the filters."
        )
    raise LatticeGraphError(f"No phrase here holds “{word}”.")


def lemmas_of(lattice: Lattice, word: str) -> list[str]:
    """What a typed word may be a form of, likeliest first. *Found* is a verb of its own."""
    found, typed = readings(lattice, word), spell_lemma(word)
    lemmas, phrases = [one for one in found if " " not in one], lattice.lexicon.select(["phrase"])
    held = [lemma for lemma in dict.fromkeys([typed, *lemmas]) if len(_holding(phrases, lemma))]
    if " " in found[0] and ("'" in typed or not held):
        raise SeveralWordsError(word, found[0])
    if typed in held:
        return list(dict.fromkeys([typed, *lemmas]))
    return [lemma for lemma in lemmas if lemma != typed or lemma == lemmas[0]]


def _with_losers(lattice: Lattice, nodes: pa.Table, families: pa.Array) -> pa.Array:
    """These families, and for each node that has none, the one that it would have joined."""
    heads, rows = family_heads(nodes, lattice.words_of(nodes)), np.arange(len(nodes))
    members = np.flatnonzero(families.is_valid().to_numpy(zero_copy_only=False))[::-1]
    rows[heads[members]] = members
    return pc.coalesce(families, families.take(rows[heads]), flat(nodes["phrase"].take(heads)))


def _holding(nodes: pa.Table, lemma: str) -> pa.Table:
    found = pc.match_substring_regex(nodes["phrase"], f"(^| ){re.escape(lemma)}( |$)")
    return nodes.filter(found)


def _frequent_losers(nodes: pa.Table, lemma: str, limit: int) -> pa.Table:
    """A hard-covered phrase is left out, as a fragment of one that is shown anyway."""
    counts, found = nodes["count"].fill_null(0).to_numpy(), []
    rarest = max(1, counts.min(initial=counts.max(initial=0)))
    # Most candidates are rare, and a common word needs none of them.
    for most, least in pairwise([np.inf, 64 * rarest, 16 * rarest, 4 * rarest, 2 * rarest, 0]):
        rows = _holding(nodes.filter((counts >= least) & (counts < most)), lemma)
        losing = pc.and_not(pc.not_equal(rows["status"], "hard_covered"), rows["selected"])
        found.append(rows.filter(losing))
        if sum(map(len, found)) >= limit:
            break
    return pa.concat_tables(found).sort_by([("count", "descending")])[:limit]


def _partners(classes: Array, heads: Array, starts: Array, ends: Array) -> Array:
    """For each head, the most telling other word from its phrase's start to its end."""
    others, bounds = stretches(starts, ends)
    own = np.repeat(heads, np.diff(bounds))
    rank, of_verb = 2 * classes[others], classes[own] == _VERB
    rank[(classes[own] == _NOUN) & (classes[others] == _VERB)] = -1  # spend a lot of time
    rank[of_verb & (others == own + 1) & (classes[others] == _PARTICLE)] = 2 * _ADVERB - 1
    rank[of_verb & (others < own) & (classes[others] < _PARTICLE)] += 2 * _ADVERB
    rank[(classes[others] == _OTHER) | (others == own)] = 4 * _OTHER
    order = np.lexsort((np.abs(others - own), others < own, others == own, rank, own))
    return others[order[bounds[:-1]]]


def _heads(laid: pa.Table) -> Array:
    return pc.equal(laid["family"], laid["phrase"]).to_numpy()
