"""The plain sentences that lead an explanation."""

import math
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from lattice_graph.explanation.margin import CostChange, MarginBreakdown, Mechanism, Relation
from lattice_graph.explanation.opposition import SERIOUS, Opponent, Side, beaten, opposition
from lattice_graph.lattice.evidence import Node, ScoreTerm, weakest_word
from lattice_graph.lattice.lattice import Lattice
from lattice_graph.models.model import MIN_SCORE, Reason
from lattice_graph.phrases import GAP, is_word, join_phrase, split_phrase
from lattice_graph.statistics.shared_uses import Shared, uses_held
from lattice_graph.wording import as_worded, likelihood, ratio, times

CLOSE = 0.25
"""A margin below this many bits is a close call."""
Terms = tuple[ScoreTerm, ...]

_THAT = "that phrase's"
_PEERS, _NEAR = 50, 4_000
"""A winner is compared with so many like it, out of so many that are nearest in count."""
_USUAL = 0.9
"""This much of its peers' mean is no news."""
_MOST = 0.5


class Verdict(NamedTuple):
    """The sentences, the rivals that they name, and what they put the decision down to."""

    text: str
    named: tuple[Node, ...] = ()
    decided_by: Mechanism = "own"


def verdict(
    lattice: Lattice, node: Node, contest: MarginBreakdown | None, chain: list[Node], terms: Terms
) -> Verdict:
    """Why a candidate is in the lexicon, or is not."""
    if node["pinned"] is not None:
        state = "in" if node["pinned"] else "out of"
        said = f"{_name(node)} is {state} the lexicon because it is pinned there."
        return Verdict(
            f"{said} {_unpinned(node, contest)}", (), _largest(contest) if contest else "own"
        )
    if contest is None:
        return Verdict(_idle(lattice, node, chain, terms))
    found = (_won if node["selected"] else _lost)(lattice, node, contest, terms)
    return found._replace(text=found.text + " It was a close call." * (contest.margin < CLOSE))


def _idle(lattice: Lattice, node: Node, chain: list[Node], terms: Terms) -> str:
    """Why a candidate never competed."""
    name = _name(node)
    if node["status"] == "hard_covered":
        return _hard_covered(lattice, node, chain)
    if node["status"] == "pronoun":
        pairs = zip(node["phrase"].split(" "), node["tags"].split(" "), strict=False)
        pronoun = next((w for w, tag in pairs if tag in lattice.origin.tagset.pronouns), "")
        return (
            f"{name} never competed, because it holds the pronoun “{as_worded(node, pronoun)}”. A "
            "phrase with a pronoun competes only if the rest of it hardly occurs without it."
        )
    if node["score"] >= MIN_SCORE:
        return f"{name} never competed, by a rule of its model."
    if terms:
        return (
            f"{name} never competed, chiefly because {_weaknesses(lattice, terms)}. It scores "
            f"{ratio(node['score'])}, and {MIN_SCORE:g} is the least that competes."
        )
    return (
        f"{name} never competed, because its words are too loosely tied: "
        f"{_weakest(lattice, node, only=True)}, and {MIN_SCORE:g} times is the least that competes."
    )


def _weighed(lattice: Lattice, terms: Terms, bits: list[float]) -> list[tuple[float, Reason]]:
    """The reasons, with some bits for each term. They add up to the lead over the price."""
    ties = [(own, term.why) for own, term in zip(bits, terms, strict=True) if term.of_lpr]
    others = [(own, term.why) for own, term in zip(bits, terms, strict=True) if not term.of_lpr]
    # How closely the words are tied is one reason.
    return [(sum(own for own, _ in ties) - math.log2(lattice.settings.C), ties[-1][1]), *others]


def _weaknesses(lattice: Lattice, terms: Terms) -> str:
    """The reasons that do most to keep a score down. What speaks for it is left to the table."""
    weighed = sorted(_weighed(lattice, terms, [t.bits for t in terms]), key=lambda pair: pair[0])
    reasons = [weighed[0][1], *(why for bits, why in weighed[1:2] if bits <= -1)]
    return _join_reasons(reasons, [why.opposing or why.text for why in reasons])


def _distinctions(lattice: Lattice, node: Node, terms: Terms) -> str:
    """The reason that most sets a winner apart from its peers, and the one that adds most."""
    own = _weighed(lattice, terms, [term.bits for term in terms])
    usual = _weighed(lattice, terms, _usual_bits(lattice, node, terms))
    bits = np.array([one for one, _ in own])
    leads = bits - _USUAL * np.maximum([one for one, _ in usual], 0)
    # Only what counts for something can set it apart.
    first, *rest = sorted(
        np.flatnonzero(bits >= min(bits.max() / 4, bits.max())), key=lambda n: -leads[n]
    )
    second = [n for n in rest if leads[n] >= 0.5] if first == bits.argmax() else [bits.argmax()]
    reasons = [own[n][1] for n in (first, *second[:1])]
    return _join_reasons(reasons, [why.supporting or why.text for why in reasons])


def _usual_bits(lattice: Lattice, node: Node, terms: Terms) -> list[float]:
    """Each term's mean among the winners nearest in count, first of all those with its tags."""
    graph, nodes = lattice.graph, lattice.nodes
    winners = graph.ids.compress(graph.nodes["on"])
    distances = np.abs(np.log(nodes["count"].take(winners).to_numpy() / node["count"]))
    near = np.argpartition(distances, min(_NEAR, len(winners)) - 1)[:_NEAR]
    alike = pc.equal(nodes["tags"].take(winners[near]), node["tags"]).fill_null(False).to_numpy()
    peers = winners[near[np.lexsort((near, distances[near], ~alike))[:_PEERS]]]

    def mean(name: str) -> float:
        if name not in nodes.column_names:
            return 0.0
        values = nodes[name].take(peers).drop_null().to_numpy()
        return (
            float(np.mean(np.log2(values) if name == "min_lpr" else values)) if len(values) else 0.0
        )

    return [mean(term.name) for term in terms]


def _join_reasons(reasons: list[Reason], said: list[str]) -> str:
    return (". Besides, " if any(why.compound for why in reasons) else ", and ").join(said)


def _largest(contest: MarginBreakdown, first: int = 0) -> Mechanism:
    """The mechanism that adds most to a margin. With `first` 1, own strength does not count."""
    kinds: tuple[Mechanism, ...] = ("own", "covering", "clearing", "overlap")
    return kinds[first + int(np.argmax(contest.parts[first:]))]


def _won(lattice: Lattice, node: Node, contest: MarginBreakdown, terms: Terms) -> Verdict:
    name, strong = _name(node), node["score"] > lattice.settings.C
    if not strong:
        said = f"{name} is in the lexicon {_for_others(lattice, node, contest)}."
    elif terms:
        reasons = _distinctions(lattice, node, terms)
        said = f"{name} is in the lexicon. It stands out because {reasons}."
    elif (core := _core(lattice, node)) and not _holds(lattice, core, node):
        said = f"{name} is in the lexicon {_miscounted(lattice, core, node)}."
    elif core:
        said = (
            f"{name} is in the lexicon as the full form of {_name(core)}: it accounts for "
            f"{_share(lattice, core, node, _THAT)}, and those words are closely tied."
        )
    else:
        said = f"{name} is in the lexicon because its words go together: {_weakest(lattice, node)}."
    rival = beaten(lattice, node, contest)
    if rival and rival.relation == "shorter":
        held = f", and accounts for {_share(lattice, rival.node, node, _THAT)}"
        held = held if _holds(lattice, rival.node, node) else ""
        said += f" It beat the shorter {_name(rival.node)}{held}."
    elif rival:
        said += f" It beat {_opponent(lattice, node, rival)}."
    if not strong:
        return Verdict(said, (rival.node,) if rival else (), _largest(contest, first=1))
    longer = _explained(lattice, contest)
    if longer and not rival:
        said += f" It also explains {_some_longer(longer)}."
    elif len(longer) > 1 and _largest(contest) == "clearing":
        said += f" It also explains {len(longer):,} longer phrases that lost."
    named = [rival.node] if rival else []
    if whole := _usual_whole(lattice, node):
        share = _share(lattice, node, whole)
        said += f" But the longer {_name(whole)}, which also won, accounts for {share}."
        named.append(whole)
    return Verdict(said, tuple(named), rival.mechanism if rival else "own")


def _usual_whole(lattice: Lattice, node: Node) -> Node | None:
    """A winner that holds enough of a phrase's uses to rule out a weaker one: *up to date*."""
    above, most = lattice.nodes.select(["id", "count", "selected"]), lattice.settings.hard_cover
    above = above.take(lattice.above(node["id"])["source"])
    above = above.filter(pc.field("selected") & (pc.field("count") > most * node["count"]))
    wholes = map(lattice.node, above.sort_by([("count", "descending")])["id"].to_pylist())
    return next((whole for whole in wholes if _holds(lattice, node, whole) > most), None)


def _helped(contest: MarginBreakdown, relation: Relation) -> list[CostChange]:
    """The phrases, left out either way, that a winner explains."""
    return [t for t in contest.terms if t.relation == relation and t.bits > 0 and not t.flipped]


def _explained(lattice: Lattice, contest: MarginBreakdown) -> list[CostChange]:
    """The longer ones that lost. Winners gain by it too, but they stand by themselves."""
    longer = _helped(contest, "longer")
    won = lattice.nodes["selected"].take(np.array([term.id for term in longer], np.int64))
    return [term for term, is_kept in zip(longer, won.to_pylist(), strict=True) if not is_kept]


def _some_longer(terms: list[CostChange]) -> str:
    example = f"“{max(terms, key=lambda term: term.count).display}”"
    if len(terms) == 1:
        return f"the longer {example}, which lost"
    return f"{len(terms):,} longer phrases that lost, such as {example}"


def _for_others(lattice: Lattice, node: Node, contest: MarginBreakdown) -> str:
    """Why a phrase won that would not win alone."""
    longer, shorter = _explained(lattice, contest), _helped(contest, "shorter")
    if longer and sum(term.bits for term in longer) > sum(term.bits for term in shorter):
        return f"because it explains {_some_longer(longer)}"
    if not shorter:
        return "because it explains its words better than the phrases around it do"
    part = lattice.node(shorter[0].id)
    if not (held := _holds(lattice, part, node)):
        return _miscounted(lattice, part, node)
    return (
        f"as a {'usual ' * (held >= _MOST / 2)}setting of {_name(part)}: it accounts for "
        f"{_share(lattice, part, node, _THAT)}, though it would not win alone"
    )


def _miscounted(lattice: Lattice, part: Node, node: Node) -> str:
    """A cover is estimated from two counts, though the longer phrase may fill no gap of `part`."""
    return (
        f"by an accident of counting: the model credits it with uses of {_name(part)}, from their "
        f"counts alone. In fact it holds {_share(lattice, part, node, _THAT)}"
    )


def _lost(lattice: Lattice, node: Node, contest: MarginBreakdown, terms: Terms) -> Verdict:
    name, price = _name(node), lattice.settings.C
    weak = node["score"] <= price
    sides = [] if weak and _largest(contest) == "own" else opposition(lattice, node, contest)
    decided_by: Mechanism = "own"
    if weak or not sides:
        # Its rivals only widen the margin, so one that is slight is not worth a word.
        first, others = [], [side for side in sides if _is_serious(node, side)][:1]
        said = f"{name} is not in the lexicon, {_too_weak(lattice, node, terms)}."
    else:
        first, others = sides[:1], [side for side in sides[1:] if _is_serious(node, side)]
        side, decided_by = sides[0], sides[0].mechanism
        if decided_by == "clearing" and not _is_serious(node, side):
            said = (
                f"{name} is not in the lexicon. The model takes it for a case of something more "
                f"general, which really has its words in {_jointly(lattice, node, side)}."
            )
        else:
            said = f"{name} is not in the lexicon: it lost to {_side(lattice, node, side)}."
        if decided_by != "clearing" and side.uses.uses < _MOST * node["count"]:
            said += _why_so_few_decide(lattice, node, contest, side)
    said += "".join(f" It is also held back by {_side(lattice, node, side)}." for side in others)
    return Verdict(said, tuple(s.chief.node for s in first + others if s.chief), decided_by)


def _too_weak(lattice: Lattice, node: Node, terms: Terms) -> str:
    price = lattice.settings.C
    if terms:
        return (
            f"chiefly because {_weaknesses(lattice, terms)}. It scores {ratio(node['score'])}, "
            f"and an entry needs more than {price:g}"
        )
    return (
        "because its words are not tied closely enough: "
        f"{_weakest(lattice, _core(lattice, node) or node, only=True)}, and an entry needs "
        f"more than {price:g} times"
    )


def _is_serious(node: Node, side: Side) -> bool:
    return side.uses.uses >= SERIOUS * node["count"]


def _side(lattice: Lattice, node: Node, side: Side) -> str:
    if side.chief and side.alone:
        return _opponent(lattice, node, side.chief)
    share = _jointly(lattice, node, side)
    if side.size == 1:  # it is slight, or shares words with more uses than it holds
        return f"an entry that claims its words in {share}"
    said = f"{side.size:,} entries together, which claim its words in {share}"
    if side.chief:
        among = "Chief among" if side.weightiest else "Among"
        if side.chief.relation == "overlapping":
            uses, exact = side.chief.uses
            part = f"{'' if exact else 'about '}{uses:,}"
            return f"{said}. {among} them is {_name(side.chief.node)}, with {part} of those"
        return f"{said}. {among} them is {_opponent(lattice, node, side.chief)}"
    return said


def _why_so_few_decide(lattice: Lattice, node: Node, contest: MarginBreakdown, side: Side) -> str:
    """Why a phrase lost although its rivals leave most of its uses alone."""
    # A cover both raises the price and lowers the gain. An overlap only raises the price.
    left = (1 - side.uses.uses / node["count"]) ** (1 + (side.mechanism == "covering"))
    if node["score"] ** left <= lattice.settings.C:
        return (
            f" Its score, {ratio(node['score'])}, is too little above the {lattice.settings.C:g} "
            "that an entry needs for it to spare those uses."
        )
    own = next(term for term in contest.terms if term.relation == "itself")
    if own.bits < 0:
        return (
            " It could spare those uses, but as an entry it would weaken its rivals by more than "
            "it gains, and a rare entry counts as much as a frequent one."
        )
    if own.bits < own.parts.clearing:
        return " That would not have decided, but shorter entries also take from its score."
    return " The model estimates such claims from counts and adds them up, which comes to more."


def _jointly(lattice: Lattice, node: Node, side: Side) -> str:
    """Without a corpus their shares can only be added up, though they may be of the same uses."""
    return "at most " * (lattice.corpus is None) + side.uses.of(node["count"])


def _opponent(lattice: Lattice, node: Node, rival: Opponent) -> str:
    other, share = rival.node, rival.uses.of(node["count"])
    if rival.relation == "longer":
        return f"the longer {_name(other)}, which accounts for {share}"
    if rival.relation == "overlapping":
        return f"{_name(other)}, which claims the same words in {share}"
    if rival.mechanism == "clearing":
        return _clearer(node, other)
    held = uses_held(lattice.corpus, other, node)
    if not held.uses:
        return f"the shorter {_name(other)}, which the model, by counts alone, takes for its part"
    why = (
        "as it makes up only"
        if held.uses < _MOST * other["count"]
        else "which needs the same uses: it makes up"
    )
    return f"the shorter {_name(other)}, {why} {held.of(other['count'], _THAT)}"


def _clearer(node: Node, rival: Node) -> str:
    """A winner that clears a longer phrase. With a gap for a word, it looks no shorter."""
    framing = rival["gapped"] and rival["phrase"].count(" ") >= node["phrase"].count(" ")
    return (
        f"the {'more general' if framing else 'shorter'} {_name(rival)}, as its counts add too "
        f"little to those of that phrase, which scores {ratio(rival['score'])} to its "
        f"{ratio(node['score'])}"
    )


def _hard_covered(lattice: Lattice, node: Node, chain: list[Node]) -> str:
    if not chain:
        return f"{_name(node)} never competed: it is part of a longer phrase."
    cover, last = chain[0], chain[-1]
    reason = f"{_name(node)} never competed: it gives way to the longer {_name(cover)}"
    held = uses_held(lattice.corpus, node, cover)
    if held.uses > lattice.settings.hard_cover * node["count"]:
        reason += f", which accounts for {held.of(node['count'])}."
    else:
        reason += (
            f" on their counts alone ({cover['count']:,} to its {node['count']:,}). In fact that "
            f"phrase holds {held.of(node['count'])}, as not every word can fill a gap."
        )
    subject = (
        "The longer phrase" if last is cover else f"That gives way in turn to {_name(last)}, which"
    )
    fate = {
        "lost": "competed and lost",
        "pronoun": "is left out for its pronoun",
        "weak": "is too weak to compete",
    }.get(last["status"], "is left out")
    none = f"{fate}, so {'neither' if last is cover else 'none of them'} is in the lexicon"
    return f"{reason} {subject} {'is in the lexicon' if last['selected'] else none}."


def _unpinned(node: Node, contest: MarginBreakdown | None) -> str:
    if contest is None:
        return "Without the pin it would not compete."
    fate = "win" if (contest.margin >= 0) == node["pinned"] else "lose"
    return f"Without the pin it would {fate}, as things stand."


def other_forms(typed: str, cited: str, worded: Shared, count: int) -> str:
    """A warning that an answer is about more than the wording that was asked about."""
    return (
        f"“{typed}” is counted with its other forms, under “{cited}”, and is the wording of "
        f"{worded.of(count, 'the')}. What follows is about them all."
    )


def no_candidate(lattice: Lattice, typed: str, phrase: str, count: int | None) -> str:
    """Why a phrase is not in the lattice at all. `count` is None if there is no corpus."""
    settings, corpus = lattice.settings, lattice.corpus
    words, gap = split_phrase(phrase)
    occurs = (
        "" if count is None else f" It occurs {times(count)}." if count else " It never occurs."
    )
    if barriers := [word for word in words if not is_word(word)]:
        why = f"a phrase cannot hold punctuation or numbers, such as “{barriers[0]}”."
    elif phrase.split(" ").count(GAP) > 1:
        why = "a phrase may have only one gap."
    elif len(words) == 1:
        alone = len(typed.split()) == 1
        why = f"{'it' if alone else f'“{words[0]}”'} is a single word.{occurs}"
    elif len(words) > settings.max_length:
        why = f"it has {len(words)} words, and the limit is {settings.max_length}.{occurs}"
    elif corpus is None or count is None:
        why = f"it occurs fewer than {times(settings.min_count or 1)} in the corpus."
    elif absent := [
        w for w, symbol in zip(words, corpus.lemmas.find(words), strict=True) if not symbol
    ]:
        why = f"it never occurs, as the corpus does not have the word “{absent[0]}”."
    elif count < (settings.min_count or 1):
        least = f"a candidate must occur at least {times(settings.min_count or 1)}"
        why = f"it occurs only {times(count)}, and {least}." if count else "it never occurs."
    else:
        start = join_phrase(words[:-1], gap if gap < len(words) - 1 else 0)
        why = f"it occurs {times(count)}, but its beginning, “{start}”, is too rare."
    return f"“{typed}” is not a candidate: {why}"


def _name(node: Node) -> str:
    return f"“{node['display']}”"


def _weakest(lattice: Lattice, node: Node, only: bool = False) -> str:
    even = "even " * (not only and node["min_lpr"] >= 1.1)
    return f"{even}{weakest_word(lattice, node)} is {likelihood(node['min_lpr'], 'only ' * only)}"


def _core(lattice: Lattice, node: Node) -> Node | None:
    """The shorter phrase from which a node has its score, if the score is not its own."""
    rows = [node["id"]] if node["score"] > node["min_lpr"] else []
    for row in rows:  # grows as it goes
        below = [lattice.node(target) for target in lattice.below(row)["target"].to_pylist()]
        for part in below:
            if part["min_lpr"] == node["score"]:
                return part
        limit = node["count"] / lattice.settings.hard_cover
        rows += [part["id"] for part in below if part["count"] <= limit and part["id"] not in rows]
    return None


def _holds(lattice: Lattice, shorter: Node, longer: Node) -> float:
    """The share of a phrase's uses in a longer one, or 0 if that is far less than counts imply."""
    held = uses_held(lattice.corpus, shorter, longer).uses
    return held / shorter["count"] * (held >= SERIOUS * min(shorter["count"], longer["count"]))


def _share(lattice: Lattice, shorter: Node, longer: Node, whose: str = "its") -> str:
    return uses_held(lattice.corpus, shorter, longer).of(shorter["count"], whose)
