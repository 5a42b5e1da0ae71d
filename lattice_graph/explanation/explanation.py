"""Why a phrase won, lost, never competed or is no candidate."""

import re
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.explanation import report, verdicts
from lattice_graph.explanation.drawing import PRINT, Pen
from lattice_graph.explanation.margin import MarginBreakdown, break_down_margin
from lattice_graph.explanation.neighbourhood import Neighbourhood, draw
from lattice_graph.explanation.opposition import SERIOUS, nearest_entry
from lattice_graph.lattice.evidence import (
    Node,
    ScoreTerm,
    WordEvidence,
    hard_cover_chain,
    score_terms,
    word_evidence,
)
from lattice_graph.lattice.folder.store import Folder, as_lattice
from lattice_graph.lattice.lattice import Lattice
from lattice_graph.lexicon.families import families_of
from lattice_graph.lexicon.judgements import read_judgements
from lattice_graph.lookup.parser import readings, resolve
from lattice_graph.lookup.suggestions import frames_of, nearest_candidates, spelled_like
from lattice_graph.lookup.written import several_readings, written_otherwise, written_so
from lattice_graph.output.html import tag
from lattice_graph.phrases import GAP, is_word, split_phrase
from lattice_graph.statistics.occurrences import Occurrences
from lattice_graph.statistics.shared_uses import Shared
from lattice_graph.usage.concordance import Example, examples, some_occurrences
from lattice_graph.usage.profile import as_cited
from lattice_graph.wording import counted

if TYPE_CHECKING:
    from pandas import DataFrame

NO_CANDIDATE = "no_candidate"
_QUOTED = re.compile("“([^”]*)”")
_MOST_USES = 1 << 16
"""Of more uses than this, a sample tells how many are worded as typed."""


@dataclass(frozen=True)
class Explanation:
    """All that is known of one phrase. `print` it for a report.

    Attributes:
        phrase: The lemmas that the typed phrase was taken to mean.
        status: The node's status, or `no_candidate`.
        verdict: The answer in plain sentences.
        count: How often it occurs. None if it is no candidate and cannot be counted, for want of
            a corpus, or because it holds punctuation or two gaps.
        node: The candidate's attributes.
        contest: Its margin, rivals and terms, if it competed.
        terms: What makes up its score, if its model has terms. They add up to log2(score).
        words: Each word's LPR, with the counts behind it.
        named: The rivals that the verdict names.
        citation: The form for a dictionary, if it is a candidate.
        quoted: The lemmas of each other candidate that the verdict or a term quotes, by that name.
        covered_by: The chain of hard covers above it.
        winner: The entry that stands for it in the lexicon, if another does.
        nearest: Candidates like it, if it did not compete.
        other_readings: Other candidates that the typed words could mean.
        readings: If the typed words also stand under other lemmas: `count`, and then how many
            such places each of those has. They add up to the lines of the concordance.

    Examples:
        >>> explanation = lg.explain(lg.example(), "make sure")
        >>> explanation.contest.margin > 0, [word.lemma for word in explanation.words]
        (True, ['make', 'sure'])
    """

    phrase: str
    status: str
    verdict: str
    count: int | None
    examples: list[Example]
    node: Node | None = None
    contest: MarginBreakdown | None = None
    words: tuple[WordEvidence, ...] = ()
    terms: tuple[ScoreTerm, ...] = ()
    covered_by: list[Node] = field(default_factory=list)
    winner: Node | None = None
    nearest: list[Node] = field(default_factory=list)
    other_readings: list[Node] = field(default_factory=list)
    readings: dict[str, int] = field(default_factory=dict)
    named: tuple[Node, ...] = ()
    citation: str | None = None
    quoted: dict[str, str] = field(default_factory=dict)
    lattice: Lattice | None = field(default=None, compare=False)

    @property
    def confidence(self) -> float | None:
        """The chance that a judge accepts it, if it competed."""
        return self.node["confidence"] if self.node else None

    @cached_property
    def kind(self) -> str | None:
        """Phrasal verb, compound and so on, if it competed."""
        if self.lattice is None or self.node is None:
            return None
        return self.lattice.kinds_of(self.lattice.nodes.slice(self.node["id"], 1))[0].as_py()

    @cached_property
    def family(self) -> list[Node]:
        """If it won: its entry, and then that entry's variants, the best first."""
        if self.lattice is None or self.node is None or not self.node["selected"]:
            return []
        lexicon = self.lattice.lexicon
        families = families_of(self.lattice, lexicon, read_judgements(self.lattice))
        entry = families[pc.index(lexicon["id"], self.node["id"]).as_py()].as_py()
        members = lexicon.filter(pc.equal(families, entry)).to_pylist()
        variants = [node for node in members if node["phrase"] != entry]
        return [self.lattice[entry], *variants] if entry in self.lattice else variants

    @cached_property
    def neighbourhood(self) -> Neighbourhood | None:
        """The phrases around it, if it is a candidate."""
        if self.lattice is None or self.node is None:
            return None
        return Neighbourhood.of(self.lattice, self.node, self.named, self.covered_by)

    def to_dict(self) -> dict[str, Any]:
        """The same as plain values, ready for JSON."""
        values = asdict(replace(self, lattice=None))
        del values["lattice"]
        values["terms"] = tuple(
            {"name": t.name, "bits": t.bits, "reason": t.reason, "figures": dict(t.why.figures)}
            for t in self.terms
        )
        family = [node["phrase"] for node in self.family]
        values |= {"confidence": self.confidence, "kind": self.kind, "family": family}
        if self.contest:
            values["contest"]["parts"] = self.contest.parts._asdict()
            for term in values["contest"]["terms"]:
                term["parts"] = term["parts"]._asdict()
        return values

    def to_pandas(self) -> "DataFrame":
        """The `terms` of its score, each with its bits and its reason.

        >>> list(lg.explain(lg.example(), "make sure").to_pandas())
        ['name', 'bits', 'reason']
        """
        columns = {n: [getattr(t, n) for t in self.terms] for n in ("name", "bits", "reason")}
        return pa.table(columns).to_pandas()

    def __str__(self) -> str:
        """Words and examples first, bits last."""
        sections = [
            report.wrap(self.verdict),
            report.facts(self.node, self.citation, self.kind, self.family)
            if self.node
            else f"Looked up as: {self.phrase}",
            report.section("Examples", [f"{one}  ({one.document})" for one in self.examples]),
            report.candidates("Gives way to", self.covered_by),
            report.score(self.terms),
            *(report.margin(self.contest) if self.contest else ()),
            report.predictability(self.words),
            report.candidates("Nearest candidates", self.nearest),
            report.candidates("The same words may also be", self.other_readings),
        ]
        return "\n\n".join(filter(None, sections))

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        around = self.neighbourhood
        picture = draw(around, Pen(PRINT)) if around and len(around.neighbours) else None
        uses = (tag("li", one.left, tag("mark", one.match), one.right) for one in self.examples)
        return tag(
            "div",
            tag("p", self.verdict),
            tag("ul", *uses),
            picture and tag("div", picture, style=f"background:{PRINT.paper};overflow-x:auto"),
            tag("details", tag("summary", "Every figure"), tag("pre", str(self))),
        )


def explain(lattice: Lattice | Folder, phrase: str) -> Explanation:
    """Why a phrase is in the lexicon, or is not. Any phrase gets an answer, candidate or not.

    Args:
        lattice: A lattice, or its folder.
        phrase: Its lemmas, or its words as they are written, with `*` for a gap.

    Examples:
        >>> explanation = lg.explain(lg.example(), "Made sure")
        >>> explanation.phrase, explanation.status
        ('make sure', 'won')
        >>> lg.explain(lg.example(), "sure make").verdict
        '“sure make” is not a candidate: it never occurs.'
    """
    lattice = as_lattice(lattice)
    typed, phrase = " ".join(phrase.split()), resolve(lattice, phrase)
    explanation = _explain(lattice, typed, phrase)
    if lattice.corpus is None or explanation.count is None:
        return explanation
    if not (others := written_otherwise(lattice.corpus, typed, phrase)):
        return explanation
    counts = {phrase: explanation.count} | {other: len(found) for other, found in others.items()}
    verdict = f"{explanation.verdict} {several_readings(counts)}"
    return replace(explanation, verdict=verdict, readings=counts)


def _explain(lattice: Lattice, typed: str, phrase: str) -> Explanation:
    count, found, sentences = None, None, []
    countable = phrase.split(" ").count(GAP) < 2 and all(map(is_word, split_phrase(phrase)[0]))
    if lattice.corpus is not None and countable:
        count, found = some_occurrences(lattice, phrase)
        sentences = examples(found)
    frames = (lattice[frame] for frame in frames_of(phrase) if frame in lattice)
    frame = next((node for node in frames if node["selected"]), None)
    instance = f" It is a case of “{frame['display']}”, which is in the lexicon." if frame else ""

    row = lattice.find(phrase)
    if row is None:
        verdict = verdicts.no_candidate(lattice, typed, phrase, count) + instance
        nearest = nearest_candidates(lattice, phrase)
        if not frame and (meant := spelled_like(lattice, typed, slips=countable and not count)):
            verdict += f" You may mean “{meant['display']}”, which is in the lexicon."
            nearest = [meant, *(node for node in nearest if node["id"] != meant["id"])]
        return Explanation(
            phrase, NO_CANDIDATE, verdict, count, sentences, winner=frame, nearest=nearest
        )

    node = lattice.node(row)
    contest = break_down_margin(lattice, row) if node["status"] in ("won", "lost") else None
    chain = hard_cover_chain(lattice, row) if node["status"] == "hard_covered" else []
    terms = score_terms(lattice, node, found)
    verdict, named, decided_by = verdicts.verdict(lattice, node, contest, chain, terms)
    contest = contest and replace(contest, decided_by=decided_by)
    if node["selected"]:
        winner = None
    elif chain and chain[-1]["selected"]:
        winner = chain[-1]
    else:
        winner = frame
        verdict += instance if frame and frame not in named else ""
    twin = None if node["selected"] or winner else nearest_entry(lattice, node)
    if twin and f"“{twin['display']}”" not in verdict:
        verdict += (
            f" The nearest entry is “{twin['display']}”, with {counted(twin['count'], 'use')}."
        )
    others = readings(lattice, typed, guess=False)
    explanation = Explanation(
        phrase, node["status"], verdict, node["count"], sentences, node, contest,
        lattice=lattice,
        words=word_evidence(lattice, row),
        terms=terms,
        named=named,
        covered_by=chain,
        winner=winner,
        nearest=[] if contest or chain else nearest_candidates(lattice, phrase, limit=5),
        other_readings=[lattice[other] for other in others if other != phrase and other in lattice],
    )  # fmt: skip
    explanation = _with_citations(lattice, explanation, [*filter(None, (frame, twin))])
    shown = explanation.verdict[1:].partition("”")[0]
    if found and (worded := _minority(found, node, typed, shown)):
        warning = verdicts.other_forms(typed, shown, worded, node["count"])
        return replace(explanation, verdict=f"{warning} {explanation.verdict}")
    return explanation


def _with_citations(lattice: Lattice, explanation: Explanation, more: list[Node]) -> Explanation:
    """With the phrases that it quotes in their citation forms, as counts are of all forms."""
    contest, terms, own = explanation.contest, explanation.terms, lattice[explanation.phrase]
    known = {term.display: term.phrase for term in contest.terms} if contest else {}
    holders = (term.why.figures.get("longer") for term in terms)
    nodes = [lattice[one] for one in holders if isinstance(one, str) and one in lattice]
    nodes += [*explanation.named, *explanation.covered_by, *more]
    known |= {node["display"]: node["phrase"] for node in nodes}
    texts = " ".join([explanation.verdict, *(term.reason for term in terms)])
    others = {n: known[n] for n in _QUOTED.findall(texts) if n in known and n != own["display"]}
    # A citation form may fill a gap, and would then pass for another phrase.
    nodes = [own, *(lattice[one] for one in others.values() if not split_phrase(one)[1])]
    forms = as_cited(lattice, pa.Table.from_pylist(nodes, lattice.nodes.schema))["display"]
    names = dict(zip((node["display"] for node in nodes), forms.to_pylist(), strict=True))
    citation = names[own["display"]]
    # Phrases that would be named alike keep their usual wordings.
    taken = [*names.values(), *(name for name in others if names.get(name) != name)]
    names = {name: form for name, form in names.items() if taken.count(form) == 1}

    def cite(text: str) -> str:
        return _QUOTED.sub(lambda one: f"“{names.get(one[1], one[1])}”", text)

    return replace(
        explanation,
        verdict=cite(explanation.verdict),
        terms=tuple(replace(t, why=replace(t.why, text=cite(t.reason))) for t in terms),
        citation=citation,
        quoted={names.get(name, name): phrase for name, phrase in others.items()},
    )


def _minority(found: Occurrences, node: Node, typed: str, shown: str) -> Shared | None:
    """The uses that are worded as typed, if that is neither as it is shown nor as most are."""
    typed, shown = typed.lower(), shown.lower()
    if typed == shown:
        return None
    found = found[:: len(found) // _MOST_USES + 1]
    own = written_so(found, typed)
    share = len(own) / len(found)
    # Lemmas that are hardly ever written so stand for the whole phrase, as in a link.
    if share >= 0.5 or (typed == node["phrase"] and share < SERIOUS):
        return None
    if np.array_equal(own.spans, written_so(found, shown).spans):
        return None
    return Shared(round(share * node["count"]), len(found) == node["count"])
