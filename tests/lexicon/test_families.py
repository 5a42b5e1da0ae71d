import csv

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lattice_graph as lg
from lattice_graph.languages.language import load_language
from lattice_graph.lattice.families import family_heads
from lattice_graph.lattice.kinds import Words, kinds
from lattice_graph.lexicon.families import fold_families
from lattice_graph.lexicon.judgements import Judgement
from lattice_graph.runtime.arrays import with_columns
from tests.lexicon.texts import lattice_with
from tests.support import run

MIND = {
    "come/VB to/IN mind/NN": 30,
    "that/WDT comes/VBZ/come to/IN mind/NN": 6,
    "came/VBD/come to/IN my/PRP$ mind/NN": 4,
    "keep/VB in/IN mind/NN": 12,
    "give/VB up/RP": 9,
}


def nodes_of(phrases):
    """Winners, best first, each written `wording = tags` or `wording = tags = lemmas`."""
    rows = []
    for place, text in enumerate(phrases):
        display, tags, *lemmas = text.split(" = ")
        rows.append(
            {"phrase": lemmas[0] if lemmas else display.lower(), "display": display, "tags": tags}
            | {"confidence": 0.95 - place / 200, "count": 1000 // 3**place + 5, "documents": 5}
        )
    return pa.Table.from_pylist(rows)


def heads_of(phrases, tagset="penn"):
    nodes = nodes_of(phrases)
    heads = family_heads(nodes, Words.of(nodes, load_language("en"), tagset))
    return nodes["display"].take(heads).to_pylist()


@pytest.fixture(scope="module")
def minds():
    return lattice_with(MIND)


@pytest.mark.parametrize(
    ("phrase", "penn", "claws5", "universal", "kind"),
    [
        ("give up", "VV RP", "VV AVP", "VERB ADP", "phrasal verb"),
        ("take * away", "VV * RB", "VV * AV0", "VERB * ADV", "phrasal verb"),
        ("depend on", "VV IN", "VV PRP", "VERB ADP", "prepositional verb"),
        ("make sense", "VV NN", "VV NN", "VERB NOUN", "verb phrase"),
        ("red tape", "JJ NN", "AJ NN", "ADJ NOUN", "compound"),
        ("by hand", "IN NN", "PRP NN", "ADP NOUN", "prepositional phrase"),
        ("on top of", "IN NN IN", "PRP NN PRF", "ADP NOUN ADP", "complex preposition"),
        ("even though", "RB IN", "AV0 CJS", "ADV SCONJ", "connective"),
        ("thank you", "VV PP", "VV PNP", "VERB PRON", "formula"),
        ("from * angle", "IN * NN", "PRP * NN", "ADP * NOUN", "frame"),
        ("Supreme Court", "NP NP", "AJ NN", "PROPN PROPN", "name"),
        ("trial and error", "NN CC NN", "NN CJC NN", "NOUN CCONJ NOUN", "binomial"),
        ("aware of", "JJ IN", "AJ PRF", "ADJ ADP", "adjective phrase"),
        ("well written", "RB VV", "AV0 VV", "ADV VERB", "adjective phrase"),
        ("worth a look", "JJ DT NN", "PRP AT0 NN", "ADJ DET NOUN", "adjective phrase"),
        ("mixed feelings", "VV NN", "VV NN", "VERB NOUN", "compound"),
        ("splitting hairs", "VV NN", "VV NN", "VERB NOUN", "verb phrase"),
        ("bring about", "VV IN", "VV PRP", "VERB ADP", "phrasal verb"),
        ("year after year", "NN IN NN", "NN PRP NN", "NOUN ADP NOUN", "adverbial"),
        ("say hello", "VV UH", "VV ITJ", "VERB INTJ", "verb phrase"),
        ("reinforce * of", "VV * IN", "VV * PRF", "VERB * ADP", "other"),
        ("day off", "NN RP", "NN AVP", "NOUN ADP", "compound"),
        ("such that", "JJ IN", "DT0 CJT", "ADJ SCONJ", "connective"),
        ("going to", "VV TO", "VV TO0", "VERB PART", "verb phrase"),
        ("ability to", "NN TO", "NN TO0", "NOUN PART", "noun phrase"),
        ("access to", "NN IN", "NN PRP", "NOUN ADP", "noun with preposition"),
        ("of the", "IN DT", "PRF AT0", "ADP DET", "other"),
    ],
)
def test_a_kind_is_the_same_under_any_tagset(phrase, penn, claws5, universal, kind):
    for tagset, tags in {"penn": penn, "claws5": claws5, "universal": universal}.items():
        nodes = nodes_of([f"{phrase} = {tags}"])
        found = kinds(nodes, load_language("en"), tagset, nodes)
        assert found.to_pylist() == [kind]


@pytest.mark.parametrize(
    ("phrase", "evidence", "without", "kind"),
    [
        ("plug in = VV IN", "plug it in = VV PP RP", "prepositional verb", "phrasal verb"),
        ("write in = VV IN", "write it in = VV PP IN", "prepositional verb", "prepositional verb"),
        ("fit in = VV IN", "fit in with = VV IN IN", "prepositional verb", "phrasal verb"),
        ("gloss over = VV RP", "gloss over it = VV IN PP", "phrasal verb", "prepositional verb"),
        ("listen to = VV TO", "listen to the = VV TO DT", "verb phrase", "prepositional verb"),
        ("accuse * of = VV * IN", "accuse of = VV IN", "other", "prepositional verb"),
        ("remind * of = VV * IN", "remind i of = VV PP IN", "other", "prepositional verb"),
        ("key to = NN TO", "key to the = NN TO DT", "noun phrase", "noun with preposition"),
        ("take on = VV RP", "take on it = NN IN PP", "phrasal verb", "phrasal verb"),
        ("copy of = VV IN", "a copy of = DT NN IN", "prepositional verb", "noun with preposition"),
        ("moving target = VV NN", "a moving target = DT VV NN", "verb phrase", "compound"),
    ],
)  # fmt: skip
def test_other_candidates_settle_a_kind_that_tags_leave_in_doubt(phrase, evidence, without, kind):
    nodes = nodes_of([phrase])
    for candidates, expected in ((nodes, without), (nodes_of([phrase, evidence]), kind)):
        found = kinds(nodes, load_language("en"), "penn", candidates.sort_by("phrase"))
        assert found.to_pylist() == [expected]


@pytest.mark.parametrize(
    "family",
    [
        [
            "come to mind = VV IN NN", "come to * mind = VV IN * NN",
            "come to my mind = VV IN PP$ NN", "first thing that come to mind = JJ NN WDT VV IN NN",
        ],
        ["throw * hand up = VV * NN RP", "throw up your hand = VV RP PP$ NN"],
        ["wrap * head around = VV * NN IN", "wrap your head around = VV PP$ NN RB"],
        ["turn into = VV IN", "turn * into = VV * IN"],
        ["of course = IN NN", "and of course = CC IN NN"],
        ["run out = VV RP", "run out of = VV RP IN"],
        ["a lot = DT NN", "a lot of = DT NN IN"],
        ["in addition = IN NN", "in addition to = IN NN IN"],
        ["on par with = IN NN IN", "on a par with = IN DT NN IN"],
        ["fan of = NN IN", "a huge fan of = DT JJ NN IN"],
        ["data center = NN NN", "in a data center = IN DT NN NN"],
        ["to some extent = IN DT NN", "to a certain extent = IN DT JJ NN"],
        ["might as well = MD RB RB", "you might as well = PP MD RB RB", "may as well = MD RB RB"],
        ["rely on = VV IN", "rely upon = VV IN"],
        ["pay attention = VV NN", "pay attention to = VV NN IN", "pay close attention = VV JJ NN"],
    ],
)  # fmt: skip
def test_variants_are_one_family_under_the_best(family):
    assert set(heads_of(family)) == {family[0].split(" = ")[0]}


@pytest.mark.parametrize(
    "phrases",
    [
        ["get * hand on = VV * NN IN", "get out of hand = VV IN IN NN"],
        ["in mind = IN NN", "keep in mind = VV IN NN", "in my mind = IN PP$ NN"],
        ["in a way = IN DT NN", "in the way = IN DT NN"],
        ["come up = VV RP", "come up with = VV RP IN"],
        ["in place = IN NN", "in place of = IN NN IN"],
        ["go off = VV RP", "off you go = RP PP VV"],
        ["as well = RB RB", "as well as = RB RB IN"],
        ["as well = RB RB", "might as well = MD RB RB"],
        ["take place = VV NN", "take the place of = VV DT NN IN"],
        ["make * mistake = VV * NN", "make no mistake = VV DT NN"],
        ["hands down = VV RP = hand down", "hand * down = VV * RP"],
        ["have an idea = VH DT NN", "have no idea = VH DT NN"],
        ["so much = RB RB", "not so much = RB RB RB"],
        ["begin with = VV IN", "to begin with = TO VV IN"],
        ["go back = VV RB", "go back and forth = VV RB CC RB"],
        ["come to = VV IN", "when it come to = WRB PP VV IN"],
        ["the same = DT JJ", "all the same = PDT DT JJ"],
        ["high school = JJ NN", "high school student = JJ NN NN"],
    ],
)
def test_other_expressions_with_the_same_words_stay_apart(phrases):
    assert len(set(heads_of(phrases))) == len(phrases)


def test_a_rare_wording_of_an_idiom_does_not_put_it_under_the_small_phrase_inside_it():
    sure = ["in mind = IN NN", "keep in mind = VV IN NN", "make up = VV RP", "deal with = VV IN"]
    rare = ["keep this in mind = VV DT IN NN", "make up * mind = VV RP * NN"]
    nodes = nodes_of([*sure, *rare, "deal with stuff = VV IN NN"])
    nodes = nodes.drop_columns(["count", "confidence"])
    nodes = nodes.append_column("count", [[900, 200, 900, 900, 5, 5, 5]])
    nodes = nodes.append_column("confidence", [[0.9, 0.8, 0.9, 0.9] + [0.3] * 3])
    heads = family_heads(nodes, Words.of(nodes, load_language("en"), "penn"))
    assert heads.tolist() == [0, 1, 2, 3, 1, 5, 3]


@pytest.mark.parametrize(
    "rows",
    [  # wording and tags, count, confidence, the row of its head
        [
            ("in the nick of = IN DT NN IN", 21, 0.9, 1),
            ("in the nick of time = IN DT NN IN NN", 20, 0.6, 1),
        ],
        [("no idea = DT NN", 100, 0.9, 0), ("have no idea = VH DT NN", 60, 0.8, 0)],
        [("watch out for = VV RP IN", 30, 0.9, 1), ("watch out = VV RP", 100, 0.8, 1)],
        [("in good hands = IN JJ NN", 10, 0.7, 0), ("be in good hands = VB IN JJ NN", 8, 0.2, 0)],
        [("thank * kindly = VV * RB", 100, 0.9, 1), ("thank you kindly = VV PP RB", 99, 0.6, 1)],
        [("as * said = IN * VV", 99, 0.9, 1), ("as you said = IN PP VV", 63, 0.8, 1)],
        [("tell * why = VV * WRB", 99, 0.9, 0), ("tell me why = VV PP WRB", 63, 0.8, 0)],
        [("on * way = IN * NN", 99, 0.9, 0), ("on his way = IN PP$ NN", 63, 0.8, 0)],
        [("rely on = VV IN", 99, 0.8, 0), ("rely upon = VV IN", 90, 0.85, 0)],
        [("play * role = VV * NN", 99, 0.8, 1), ("play a role = VV DT NN", 55, 0.7, 1)],
        [("make * choice = VV * NN", 99, 0.8, 0), ("make a choice = VV DT NN", 20, 0.7, 0)],
        [("in a * manner = IN DT * NN", 90, 0.6, 0), ("in a calm manner = IN DT JJ NN", 9, 0.3, 0)],
        [("run * script = VV * NN", 90, 0.6, 0), ("run * shell script = VV * NN NN", 9, 0.4, 0)],
        [("not for anyone = RB IN NN", 30, 0.9, 0), ("for anyone = IN NN", 100, 0.4, 1)],
        [("from now on = IN RB RP", 30, 0.9, 0), ("from now = IN RB", 100, 0.4, 1)],
        [("i wonder if = PP VV IN", 30, 0.9, 0), ("wonder if = VV IN", 100, 0.4, 0)],
        [("half an hour = PDT DT NN", 10, 0.9, 0), ("an hour = DT NN", 100, 0.2, 1)],
        [("thank you = VV PP", 900, 0.9, 0), ("thank you so much = VV PP RB RB", 90, 0.8, 0)],
        [("to my point = IN PP$ NN", 30, 0.9, 0), ("get to * point = VV IN * NN", 90, 0.4, 1)],
        [("take a step back = VV DT NN RB", 50, 0.9, 0), ("take * step = VV * NN", 200, 0.8, 1)],
        [("speak for itself = VV IN PP", 40, 0.9, 0), ("speak for = VV IN", 100, 0.6, 1)],
        [("no pun intended = DT NN VV", 60, 0.9, 0), ("pun intended = NN VV", 100, 0.8, 0)],
        [("on top of that = IN NN IN DT", 40, 0.9, 0), ("on top of = IN NN IN", 100, 0.6, 1)],
        [("my gosh = PP$ NN", 685, 0.99, 1), ("oh my gosh = UH PP$ NN", 295, 0.9, 1)],
        [("look forward = VV RB", 13, 0.97, 1), ("look forward to = VV RB IN", 9, 0.9, 1)],
        [("take on = VV IN", 900, 0.8, 0), ("your take on = PP$ NN IN", 80, 0.1, 1)],
        [("credit card = NN NN", 300, 0.9, 0), ("credit card fraud = NN NN NN", 5, 0.1, 1)],
        [
            ("learn from = VV IN", 900, 0.9, 0), ("learn from failure = VV IN NN", 8, 0.3, 0),
            ("from failure = IN NN", 9, 0.1, 2),
        ],
    ],
)  # fmt: skip
def test_counts_and_confidence_tell_a_variant_and_the_dictionary_form(rows):
    phrases, counts, confidence, heads = map(list, zip(*rows, strict=True))
    nodes = with_columns(nodes_of(phrases), count=pa.array(counts), confidence=pa.array(confidence))
    assert family_heads(nodes, Words.of(nodes, load_language("en"), "penn")).tolist() == heads


def test_infinitival_to_is_no_preposition_whatever_else_follows_the_words():
    nodes = nodes_of(["going to = VV TO0 = go to", "go to the = VV PRP AT0"])
    assert kinds(nodes, load_language("en"), "claws5", nodes)[0].as_py() == "verb phrase"


def test_a_noun_that_was_tagged_as_a_verb_is_classed_as_a_noun():
    nodes, english = nodes_of(["hands down = VV RP = hand down"]), load_language("en")
    words = Words.of(nodes, english, "penn")
    assert words.classes[words.symbols[0]].as_py() == "NOUN"
    assert kinds(nodes, english, "penn", nodes).to_pylist() == ["adverbial"]


def test_with_no_word_classes_a_gap_still_makes_a_variant():
    assert heads_of(["tomar parte = a b", "tomar * parte = a * b"]) == ["tomar parte"] * 2


WORDS = {"up": "RP", "a": "DT", "my": "PP$", "go": "VV", "'s": "POS", "it": "PP", "x": "?"}


@given(st.lists(st.lists(st.sampled_from(list(WORDS)), min_size=2, max_size=12), min_size=1))
def test_every_head_heads_its_own_family(phrases):
    tagged = {" ".join(words): " ".join(map(WORDS.get, words)) for words in phrases}
    heads = dict(zip(tagged, heads_of(map(" = ".join, tagged.items())), strict=True))
    assert all(heads[head] == head for head in heads.values())


def families(lattice, **judgements):
    said = {phrase.replace("_", " "): one for phrase, one in judgements.items()}
    rows = lg.entries(lattice, families=True, judgements=said).to_pylist()
    return {row["phrase"]: len(row["variants"]) for row in rows}


def test_families_follow_decisions_and_judgements(minds):
    rest = {"keep in mind": 0, "give up": 0}
    assert families(minds) == {"come to mind": 2} | rest
    assert sum(families(lg.optimize(minds, pins={"come to mind": False})).values()) == 1
    merged = families(minds, come_to_mind=Judgement(merged_into="keep in mind"))
    assert merged == rest | {"keep in mind": 3}
    named = families(minds, come_to_my_mind=Judgement(name="come to one's mind"))
    assert named == {"come to mind": 1, "come to my mind": 0} | rest
    assert families(minds, own_words=Judgement("accepted"))["own words"] == 0


def test_a_rejection_keeps_its_row_and_brings_back_no_variant_unasked(minds):
    no, yes, rest = Judgement("rejected"), Judgement("accepted"), {"keep in mind": 0, "give up": 0}
    assert families(minds, come_to_mind=no) == {"come to mind": 2} | rest
    apart = {"come to mind": 1, "come to my mind": 0} | rest
    assert families(minds, come_to_my_mind=no) == apart
    heir = {"come to mind": 0, "come to my mind": 1} | rest
    assert families(minds, come_to_mind=no, come_to_my_mind=yes) == heir


def test_no_filter_puts_a_variant_in_its_entrys_place(minds):
    rows = lg.entries(minds, min_length=4)["id"].to_numpy()
    assert len(rows) == 2
    assert not len(lg.entries(minds, min_length=4, families=True))
    assert not len(fold_families(minds, rows, {}, by_words=False))
    assert fold_families(minds, rows, {}, by_words=True).tolist() == [rows[0]]


def test_an_export_is_filtered_and_sorted(minds, tmp_path):
    lg.save(minds, folder := tmp_path / "minds.lattice")

    def exported(*options):
        lines = run("export", folder, *options).stdout.splitlines()
        return [row["phrase"] for row in csv.DictReader(lines, dialect="excel-tab")]

    assert exported("--kind", "Phrasal-verbs") == ["give up"]
    assert exported("--families", "--min-length", "3", "--sort", "count") == [
        "come to mind", "keep in mind",
    ]  # fmt: skip
    rare = lg.entries(minds, max_count=9, sort="phrase")["phrase"].to_pylist()
    assert rare == ["come to my mind", "give up", "that come to mind"]
    assert not len(lg.entries(minds, min_documents=2, families=True, details=True))


@pytest.mark.parametrize(
    ("selection", "cause"),
    [
        ({"kind": "idiom"}, "Use one of: phrasal verb"),
        ({"min_confidence": 80}, "from 0 to 1"),
        ({"min_count": 9, "max_count": 3}, "above the maximum"),
        ({"sort": "colour"}, "Use: best"),
    ],
)
def test_a_selection_that_makes_no_sense_is_refused(minds, selection, cause):
    with pytest.raises(lg.LatticeGraphError, match=cause):
        lg.entries(minds, **selection)
