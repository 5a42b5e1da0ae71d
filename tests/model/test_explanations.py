import json
import math
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import lattice_graph as lg
from benchmarks.verdicts import faults, most_frequent, touched
from lattice_graph.explanation.margin import CostChange, MarginBreakdown
from lattice_graph.explanation.verdicts import verdict
from lattice_graph.lattice.decisions import decide
from lattice_graph.lattice.evidence import ScoreTerm
from lattice_graph.lattice.search.cost import Parts
from lattice_graph.models.model import Reason
from lattice_graph.statistics.shared_uses import uses_touched
from tests.lexicon.texts import lattice_of
from tests.support import vertical


def phrases(lattice, *statuses, step=1):
    nodes = lattice.nodes.select(["phrase", "status"]).to_pylist()
    return [node["phrase"] for node in nodes if node["status"] in statuses][::step]


def test_the_terms_of_a_margin_add_up_by_phrase_and_by_mechanism(either):
    competing = phrases(either, "won", "lost")
    assert len(competing) > 5
    for phrase in competing[:40]:
        contest = lg.explain(either, phrase).contest
        assert contest.margin == pytest.approx(either[phrase]["margin"], abs=1e-5)
        assert sum(term.bits for term in contest.terms) == pytest.approx(contest.margin, abs=1e-5)
        assert sum(contest.parts) == pytest.approx(contest.margin, abs=1e-5)


def test_the_terms_of_a_score_add_up_and_each_has_a_reason(default):
    for phrase in phrases(default, "won") + phrases(default, "weak", "hard_covered", step=20):
        terms = lg.explain(default, phrase).terms
        assert sum(term.bits for term in terms) == pytest.approx(
            math.log2(default[phrase]["score"])
        )
        assert all(len(term.reason.split()) > 2 for term in terms)


def test_the_papers_model_explains_a_score_by_its_weakest_word(lattice):
    explanation = lg.explain(lattice, "red tape")
    assert explanation.terms == ()
    assert min(word.lpr for word in explanation.words) == pytest.approx(explanation.node["score"])
    assert "the least predictable word" in explanation.verdict


def test_a_part_names_the_winner_that_covers_it(either):
    explanation = lg.explain(either, "nick of")
    assert explanation.winner["phrase"] == "in the nick of time"
    assert "“in the nick of time”, which is in the lexicon" in explanation.verdict


def test_shared_uses_are_counted_not_estimated(either):
    assert "95% of its uses (40 of 42)" in lg.explain(either, "under wraps").verdict


def test_a_loser_is_called_too_weak_only_when_its_own_strength_decided(either):
    strict = lg.optimize(either, C=12)
    losers = [lg.explain(strict, phrase) for phrase in phrases(strict, "lost")[:40]]
    assert losers
    for loser in losers:
        too_weak = "an entry needs more than 12" in loser.verdict
        assert too_weak == (loser.contest.decided_by == "own") == (loser.node["score"] <= 12)
        assert not (too_weak and "lost to" in loser.verdict)


def test_no_verdict_on_a_frequent_loser_blames_a_slight_rival():
    lattice = lg.example()
    losers = [lg.explain(lattice, phrase) for phrase in most_frequent(lattice, "lost", 40)]
    assert sum(bool(one.named) for one in losers) > 3
    assert not [fault for one in losers for fault in faults(one)]
    for one in losers:
        marked = [n["id"] for n in one.neighbourhood.neighbours.to_pylist() if n["rival"]]
        assert set(marked) == {rival["id"] for rival in one.named}


def test_the_uses_that_many_phrases_touch_are_counted_once_each(either):
    for phrase in ("in the", "keep * under wrap", "nick of"):
        node = either[phrase]
        words = set(phrase.split()) - {"*"}
        others = [other for other in either if words & set(other.split())][::3]
        found = uses_touched(either.corpus, node, pa.array(others))
        plainly = np.array([touched(either.corpus, phrase, other) for other in others])
        assert found.each.tolist() == plainly.sum(1).tolist()
        assert found.jointly(np.arange(len(others))) == (plainly.any(0).sum(), True)
        assert plainly.sum() > plainly.any(0).sum() > 0


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """“a few” has 230 uses, of which 30 winners each have 5, and “a few more” has 30."""
    nouns = [f"thing{letter}{other}" for letter in "abcde" for other in "abcdef"]
    sentences = [f"a/DT few/JJ {noun}/NN" for noun in nouns] * 5
    sentences += ["a/DT few/JJ more/JJR"] * 30 + ["a/DT few/JJ"] * 50
    path = tmp_path_factory.mktemp("crowded") / "few.vrt"
    path.write_text(vertical(sentences))
    return lg.build(path, model="paper"), nouns


def contested(lattice, winners, score=5.0):
    """The lattice in which only “a few”, which is out, and some pinned winners compete."""
    names = lattice.nodes["phrase"].to_pylist()
    columns = {
        "status": ["lost" if name in ("a few", *winners) else "weak" for name in names],
        "score": [score if name == "a few" else 1000.0 for name in names],
    }
    nodes = lattice.nodes
    for name, values in columns.items():
        nodes = nodes.set_column(nodes.column_names.index(name), name, pa.array(values))
    edges = lattice.subsumes
    edges = edges.set_column(edges.column_names.index("clear"), "clear", [np.ones(len(edges))])
    pins = dict.fromkeys(winners, True)
    return decide(replace(lattice, nodes=nodes, subsumes=edges, pins=pins))


def test_many_slight_rivals_are_blamed_together_with_their_joint_share(crowded):
    lattice, nouns = crowded
    lattice = contested(lattice, [f"a few {noun}" for noun in nouns])
    loser = lg.explain(lattice, "a few")
    assert loser.verdict == (
        "“a few” is not in the lexicon: it lost to 30 entries together, which claim its words in "
        "65% of its uses (150 of 230)."
    )
    assert (loser.named, loser.contest.decided_by) == ((), "covering")
    assert "at most about 65%" in lg.explain(replace(lattice, corpus=None), "a few").verdict


def test_the_chief_rival_is_named_alone_only_if_it_outweighs_the_rest(crowded):
    lattice, nouns = crowded
    more = "the longer “a few more”, which accounts for 13% of its uses (30 of 230)"
    for others, words in ((2, "it lost to"), (30, "(180 of 230). Chief among them is")):
        winners = ["a few more", *(f"a few {noun}" for noun in nouns[:others])]
        assert f"{words} {more}" in lg.explain(contested(lattice, winners), "a few").verdict


def test_one_slight_rival_is_not_named_even_if_it_tipped_the_balance(crowded):
    lattice, nouns = crowded
    loser = lg.explain(contested(lattice, [f"a few {nouns[0]}"], score=4.1), "a few")
    assert "Its score, 4.1, is too little above the 4 that an entry needs" in loser.verdict
    assert "2% of its uses (5 of 230)" in loser.verdict
    assert not loser.named


def test_a_strong_loser_to_slight_rivals_is_told_that_it_would_weaken_them():
    rivals = [f"few thing{letter}" for letter in "abcdef"]
    lattice = lattice_of(
        [f"a/DT few/JJ {one[4:]}/NN" for one in rivals] * 5 + ["a/DT few/JJ"] * 170
    )
    ids = {phrase: lattice.find(phrase) for phrase in ("a few", *rivals)}
    edges = [
        {"source": ids[source], "target": ids[target], "shared": 5, "overlap": overlap}
        for rival in rivals
        for source, target, overlap in (("a few", rival, 0.025), (rival, "a few", 0.9))
    ]
    edges.sort(key=lambda edge: (edge["source"], edge["target"]))
    lattice = replace(lattice, overlaps=pa.Table.from_pylist(edges, lattice.overlaps.schema))
    said = lg.explain(contested(lattice, rivals, score=50), "a few").verdict
    assert "6 entries together, which claim its words in 15% of its uses" in said
    assert "it would weaken its rivals by more than it gains" in said


def test_a_phrase_that_is_left_out_is_pointed_to_its_nearest_entry(crowded):
    lattice = contested(crowded[0], ["a few"])
    said = lg.explain(lattice, "a few more").verdict
    assert said.endswith("The nearest entry is “a few”, with 230 uses.")
    assert "nearest entry" not in lg.explain(lattice, "a few thingaa").verdict


def test_a_rare_wording_is_said_to_be_counted_with_the_others():
    forms = ["comes/VBZ/come"] * 12 + ["come/VB"] * 6 + ["came/VBD/come"] * 2
    lattice = lattice_of([f"{form} across/IN" for form in forms])
    assert lg.explain(lattice, "Came across").verdict.startswith(
        "“Came across” is counted with its other forms, under “come across”, and is the wording "
        "of 10% of the uses (2 of 20). What follows is about them all. “come across” "
    )
    for typed in ("comes across", "come across"):
        assert lg.explain(lattice, typed).verdict.startswith("“come across” ")


def test_a_rival_is_named_by_its_citation_form():
    forms = ["comes/VBZ/come"] * 12 + ["come/VB"] * 8
    lattice = lattice_of([f"{form} up/RP with/IN" for form in forms])
    explanation = lg.explain(lattice, "up with")
    assert "the longer “come up with”, which accounts for all of its 20" in explanation.verdict
    assert explanation.quoted == {"come up with": "come up with"}


def test_a_frame_is_not_cited_as_the_phrase_that_it_gives_way_to():
    lattice = lattice_of(["under/IN the/DT hood/NN"] * 40 + ["under/IN a/DT hood/NN"])
    explanation = lg.explain(lattice, "under * hood")
    assert explanation.citation == "under the hood"
    assert explanation.verdict.startswith(
        "“under * hood” never competed: it gives way to the longer “under the hood”"
    )


def test_no_verdict_calls_a_phrase_explained_or_gives_a_share_of_none_as_its_reason():
    lattice = lg.example()
    losers = lattice.nodes.filter(pc.equal(lattice.nodes["status"], "lost"))
    strongest = losers.sort_by([("score", "descending")])["phrase"][:30].to_pylist()
    said = " ".join(lg.explain(lattice, phrase).verdict for phrase in strongest)
    assert "its counts add too little to those of that phrase" in said
    assert not re.search("explains|(for|only) none", said)


def test_a_winner_by_a_false_cover_is_not_called_a_usual_setting():
    uses = ["just/RB trying/VBG/try to/TO"] * 9 + [f"just/RB n{n}/NN to/TO" for n in "abcdefghij"]
    lattice = lattice_of(uses)
    node, part = lattice["just try to"] | {"score": 3.0, "selected": True}, lattice["just * to"]
    about = (part[name] for name in ("id", "phrase", "display", "count"))
    helped = CostChange(*about, "shorter", False, 1.0, Parts(0, 1, 0, 0))
    said = verdict(lattice, node, MarginBreakdown(1.0, (), (helped,)), [], ()).text
    assert "by an accident of counting" in said
    assert "usual setting" not in said


def test_a_winner_is_told_of_the_longer_winner_that_nearly_rules_it_out(crowded):
    lattice = contested(crowded[0], ["a few more"], score=1e9)
    assert "also won" not in lg.explain(lattice, "a few").verdict
    strict = replace(lattice, settings=replace(lattice.settings, hard_cover=0.1))
    winner = lg.explain(strict, "a few")
    assert "“a few more”, which also won, accounts for 13% of its uses (30 of" in winner.verdict
    assert "a few more" in [node["phrase"] for node in winner.named]


def test_a_winner_is_given_the_reason_that_its_peers_lack(default):
    node = default["red tape"]
    level = pa.array(np.full(len(default), 9.0))
    nodes = default.nodes.set_column(
        default.nodes.column_names.index("frequency"), "frequency", level
    )
    terms = (
        ScoreTerm("min_lpr", 0.0, Reason("it is tied"), of_lpr=True),
        ScoreTerm("frequency", 9.0, Reason("it is frequent")),
        ScoreTerm("adjustment", 3.0, Reason("it is odd")),
    )
    contest = lg.explain(default, "red tape").contest
    said = verdict(replace(default, nodes=nodes), node, contest, [], terms).text
    assert "It stands out because it is odd, and it is frequent." in said


def test_a_gapped_phrase_is_not_said_to_be_only_its_outer_words(planting):
    owned = [f"_ on/IN {owner}/PRP$ behalf/NN ,/, _" for owner in ("my", "her", "our")]
    lattice = planting(
        owned * 4, ["_ at/IN stake/NN ,/, _"] * 12, ["_ on/IN a/DT _"] * 80, background=False
    )
    gapped, bare = (
        next(term.reason for term in lg.explain(lattice, phrase).terms if term.name == "shape")
        for phrase in ("on * behalf", "at stake")
    )
    assert "tagged as a preposition or particle and a noun" in bare
    assert "run from a preposition or particle to a noun" in gapped


def test_an_explanation_gives_confidence_kind_and_family():
    lattice = lg.example()
    row = int(np.flatnonzero(lattice.family_heads != np.arange(lattice.size))[0])
    variant, entry = lattice.lexicon.take([row, lattice.family_heads[row]]).to_pylist()
    explanation = lg.explain(lattice, variant["phrase"])
    values = explanation.to_dict()
    assert values["family"][0] == entry["phrase"]
    assert variant["phrase"] in values["family"][1:]
    assert f"Family: “{entry['display']}”, with" in str(explanation)
    assert f"Confidence: {variant['confidence']:.2f}" in str(explanation)
    assert lg.explain(lattice, "make sure").to_dict()["kind"] == "verb phrase"
    assert lg.explain(lattice, "sure make").to_dict()["kind"] is None


def test_verdicts_are_well_formed_sentences(either):
    for phrase in phrases(either, "won", "lost")[:30] + phrases(either, "weak", step=30):
        said = lg.explain(either, phrase).verdict
        assert said.endswith(".")
        assert not re.search(r"\) \(|  |\.\.|None", said), said


def test_a_copy_without_its_corpus_explains_the_same_terms(default):
    whole = lg.explain(default, "keep * under wrap")
    bare = lg.explain(replace(default, corpus=None), "keep * under wrap")
    assert [(t.name, t.bits) for t in bare.terms] == [(t.name, t.bits) for t in whole.terms]
    assert "is in the lexicon" in bare.verdict


def test_an_explanation_is_plain_json(default):
    values = json.loads(json.dumps(lg.explain(default, "red tape").to_dict()))
    assert values["terms"][0]["name"] == "min_lpr"
    assert values["contest"]["decided_by"] == "own"


def test_a_pin_is_given_as_the_reason(either):
    pinned = lg.optimize(either, pins={"red tape": False})
    said = lg.explain(pinned, "red tape").verdict
    assert "because it is pinned" in said
    assert "Without the pin it would win" in said


@pytest.mark.parametrize(
    ("typed", "reason"),
    [("red wine", "does not have the word “wine”"), ("tape", "single word"), ("tape red", "never")],
)
def test_what_is_no_candidate_is_told_why(default, typed, reason):
    explanation = lg.explain(default, typed)
    assert explanation.status == "no_candidate"
    assert reason in explanation.verdict


def test_a_wording_drops_only_the_capital_that_a_sentence_gave_it(planting):
    lattice = planting(
        ["Fair/JJ enough/RB ./.", "New/NNP York/NNP _", "I/PRP see/VBP ./."] * 6,
        ["_ fair/JJ _", "_ new/JJ _", "_ I/PRP _"],
    )
    displays = [lattice[phrase]["display"] for phrase in ("fair enough", "new york", "i see")]
    assert displays == ["fair enough", "New York", "I see"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("by and lrage", "by and large"), ("red-tape", "red tape"), ("redtape", "red tape")],
)
def test_a_misspelled_entry_is_suggested(default, typed, meant):
    explanation = lg.explain(default, typed)
    assert f"You may mean “{meant}”" in explanation.verdict
    assert explanation.nearest[0]["display"] == meant


@pytest.mark.parametrize("typed", ["red wine", "by or large", "tape"])
def test_another_phrase_is_not_taken_for_a_misspelling(default, typed):
    assert "You may mean" not in lg.explain(default, typed).verdict


def test_a_phrase_across_punctuation_is_given_no_false_count(default):
    assert lg.explain(default, "large, the").count is None


def test_a_count_is_never_passed_off_as_that_of_more_words(default):
    assert "“tape” is a single word" in lg.explain(default, "* tape").verdict


def test_a_weak_phrases_verdict_gives_only_what_speaks_against_it(default):
    node = default[phrases(default, "weak")[0]]
    tied = Reason("it is tied", opposing="the whole phrase is only 1.2 times as likely")
    shape = Reason("it is mixed", opposing="it holds a name and a pronoun", compound=True)
    terms = (ScoreTerm("cohesion", 0.3, tied, of_lpr=True), ScoreTerm("shape", -4, shape))
    said = verdict(default, node, None, [], terms).text
    assert "a name and a pronoun. Besides, the whole phrase is only 1.2 times" in said


def test_a_cover_that_holds_none_of_a_phrases_uses_is_not_said_to_account_for_them():
    uses = ["just/RB trying/VBG/try to/TO"] * 9 + [f"just/RB n{n}/NN to/TO" for n in "abcdefghij"]
    verdict = lg.explain(lattice_of(uses), "just * to").verdict
    assert "on their counts alone (9 to its 10)" in verdict
    assert "holds none of its 10 uses" in verdict
