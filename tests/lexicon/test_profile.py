import math
from dataclasses import replace

import pytest

import lattice_graph as lg
from lattice_graph.lexicon.judgements import Judgement
from lattice_graph.lookup.matches import count_phrases
from lattice_graph.lookup.suggestions import nearest_candidates
from lattice_graph.usage.profile import with_details
from tests.lexicon.texts import lattice_of, lattice_with, nouns


def test_bulk_counts_are_the_lattices_own(lattice):
    counts, documents = count_phrases(lattice.corpus, lattice.nodes["phrase"])
    assert counts.tolist() == lattice.nodes["count"].to_pylist()
    assert documents.tolist() == lattice.nodes["documents"].to_pylist()


def test_one_phrase_and_a_whole_table_get_the_same_profile(lattice):
    for row in with_details(lattice, lattice.nodes).to_pylist()[::40]:
        one = lg.profile(lattice, row["phrase"], variants=5, examples=2)
        for name in ("citation", "log_dice", "fixedness"):
            assert row[name] == getattr(one, name)
        assert row["evenness"] == one.evenness
        assert [tuple(filler.values()) for filler in row["fillers"]] == one.fillers
        assert row["examples"] == [vars(example) for example in one.examples]


def test_with_little_effort_common_phrases_are_cited_from_a_sample_if_it_is_large_enough():
    lattice = lattice_of(["made/VBD/make sure/JJ"] * 1200, ["make/VB sure/JJ"] * 800)
    node = lattice.nodes.slice(lattice.find("make sure"), 1)
    for effort, citation in ((2000, "make sure"), (1500, "make sure"), (150, "made sure")):
        [row] = with_details(lattice, node, ["citation", "examples"], effort=effort).to_pylist()
        assert (row["citation"], row["examples"][0]["match"]) == (citation, "made sure")


def test_examples_have_the_usual_tags_though_others_are_of_a_better_length():
    usual = [f"{name}/NP shows/VBZ/show up/RP" for name in ("Al", "Bo", "Cy")]
    other = [f"{nouns(' '.join(filler * 11))} show/NN up/RP" for filler in "ab"]
    found = lg.profile(lattice_of(other + usual), "show up", examples=3).examples
    assert [one.match for one in found] == ["shows up"] * 3


def test_the_measures_follow_their_definitions():
    first = ["Red/JJ tape/NN", "red/JJ tape/NN", "red/JJ tape/NN", "red/JJ tapes/NNS/tape"]
    lattice = lattice_of(first, [nouns("red a b c d e f g")] * 3)
    found = lg.profile(lattice, "red tapes")
    assert found.wordings == [("red tape", 3), ("red tapes", 1)]
    assert (found.fixedness, found.per_million) == (0.75, 4e6 / 32)
    assert found.evenness == 1 - (abs(1 - 8 / 32) + abs(0 - 24 / 32)) / 2
    assert found.log_dice == pytest.approx(14 + math.log2(2 * 4 / (7 + 4)))
    assert found.spread.to_pylist() == [
        {"number": 0, "document": "d0", "count": 4, "per_million": 5e5}
    ]
    absent = lg.profile(lattice, "tape red")
    assert (absent.count, absent.evenness, absent.examples) == (0, None, [])


@pytest.mark.parametrize(
    ("frame", "fillers", "citation"),
    [
        ("{make} up/RP {} mind/NN", ["my/PRP$", "her/PRP$"], "make up one's mind"),
        ("{make} {} up/RP", ["it/PRP", "a/DT story/NN"], "make something up"),
        ("{make} {} happy/JJ", ["me/PRP", "him/PRP"], "make someone happy"),
        ("{make} {} very/RB best/NN", ["his/PRP$", "their/PRP$"], "make one's very best"),
        ("{make} a/DT {} of/IN", ["mess/NN", "fool/NN"], "make a … of"),
    ],
)
def test_a_citation_form_names_the_gap_by_its_fillers(frame, fillers, citation):
    verbs = ["made/VBD/make", "made/VBD/make", "makes/VBZ/make"]
    lattice = lattice_of([frame.format(one, make=verb) for one in fillers for verb in verbs])
    phrase = " ".join(word.split("/")[0] for word in frame.format("*", make="make").split())
    assert lg.profile(lattice, phrase).citation == citation


def test_a_gap_is_named_by_the_usual_tags_and_not_by_those_of_a_stray_use():
    tags = ["NN", "VB", "VB", "VB"]
    uses = [f"chalk/{tag} {one} up/RP" for one in ("it/PRP", "that/DT") for tag in tags]
    assert lg.profile(lattice_of(uses), "chalk * up").citation == "chalk something up"


def test_a_verb_that_never_varies_is_cited_as_it_stands():
    lattice = lattice_of(["given/VBN/give that/IN"] * 2)
    assert lg.profile(lattice, "give that").citation == "given that"


def test_a_noun_is_cited_in_the_singular_unless_a_preposition_governs_it():
    endings = ["wraps/NNS/wrap", "wraps/NNS/wrap", "wrap/NN"]
    lattice = lattice_of([f"{one} {end}" for one in ("under/IN", "gift/NN") for end in endings])
    assert lg.profile(lattice, "under wrap").citation == "under wraps"
    assert lg.profile(lattice, "gift wrap").citation == "gift wrap"


def test_a_citation_keeps_a_capital_only_if_the_word_has_it_inside_sentences():
    lattice = lattice_of(["Thank/VBP you/PRP", "I/PRP thank/VBP them/PRP"] * 2)
    assert lg.profile(lattice, "thank you").citation == "thank you"
    assert lg.profile(lattice, "i thank").citation == "I thank"


def test_a_usual_wording_loses_its_opening_capital_unless_it_is_a_title():
    sentences = ["Hollow/JJ Man/NN", "Hollow/JJ log/NN", "a/DT man/NN is/VBZ/be hollow/JJ"]
    lattice = lg.build([[tuple(w.split("/"))[:2] for w in s.split()] for s in sentences * 5])
    shown = [lattice[f"hollow {noun}"]["display"] for noun in ("man", "log")]
    assert shown == ["Hollow Man", "hollow log"]


def test_an_explanation_gives_the_citation_form(lattice):
    explanation = lg.explain(lattice, "keep * under wrap")
    assert "Cited as: keep something under wraps" in str(explanation)
    assert explanation.to_dict()["citation"] == "keep something under wraps"


def test_examples_are_whole_distinct_and_from_different_documents():
    usual, other = (nouns(f"one two three four {word} red tape five six") for word in ("a", "b"))
    long = nouns("x " * 50 + "red tape")
    lattice = lattice_of([usual, f"{usual} !/.", other], [long])
    found = lg.profile(lattice, "red tape").examples
    assert [example.document for example in found] == ["d0", "d1", "d0"]
    assert str(found[0]) == "one two three four a [red tape] five six!"
    assert str(found[1]) == "… " + "x " * 30 + "[red tape]"


def test_a_damaged_corpus_is_refused_before_it_is_matched(lattice):
    for name, place, value in (("tokens", 9, -4), ("tokens", -1, 1), ("gaps", -2, 1)):
        array = getattr(lattice.corpus, name).copy()
        array[place] = value
        with pytest.raises(lg.LatticeGraphError, match="damaged"):
            count_phrases(replace(lattice.corpus, **{name: array}), lattice.lexicon["phrase"])


@pytest.mark.parametrize("with_corpus", [True, False])
def test_a_headword_folds_its_family_under_the_winner(lattice, with_corpus):
    lattice = lattice if with_corpus else replace(lattice, corpus=None)
    word = lg.headword(lattice, "Wraps")
    assert (word.lemma, word.count) == ("wrap", 42 if with_corpus else None)
    [family] = next(p for p in word.patterns if p.name == "verb + wrap").families
    assert family.head["phrase"] == "keep * under wrap"
    assert "keep the * under wrap" in [node["phrase"] for node in family.others]


def test_a_headword_says_how_many_families_it_leaves_out(lattice):
    whole, short = (lg.headword(lattice, "the", families=n).patterns for n in (1000, 1))
    assert [len(pattern.families) for pattern in whole] == [1 + pattern.more for pattern in short]
    assert max(pattern.more for pattern in short) > 0
    assert lg.headword(lattice, "zzz").patterns == []


def test_nearest_candidates_keep_what_sets_the_phrase_apart(lattice):
    near = [node["phrase"] for node in nearest_candidates(lattice, "keep the secret under wrap")]
    assert near[0] == "keep * under wrap"
    assert "keep the" not in near
    near = [node["phrase"] for node in nearest_candidates(lattice, "nick time")]
    assert "in the nick of time" in near
    assert nearest_candidates(lattice, "of the zebra") == []


def test_a_folder_serves_as_well_as_its_lattice(built, lattice):
    assert lg.profile(built, "Red tape").count == lattice["red tape"]["count"]
    assert lg.headword(str(built), "tape") == lg.headword(lattice, "tape")


def test_an_inner_word_is_cited_in_its_usual_form():
    lattice = lattice_of(["all/DT sorts/NNS/sort of/IN"] * 3 + ["all/DT sort/NN of/IN"])
    assert lg.profile(lattice, "all sort of").citation == "all sorts of"


@pytest.mark.parametrize("with_corpus", [True, False])
def test_a_headword_shows_what_the_user_added_and_follows_merges(lattice, with_corpus):
    said = {"wrap up": Judgement("accepted"), "keep * under wrap": Judgement(merged_into="wrap up")}
    lattice = lattice if with_corpus else replace(lattice, corpus=None)
    entry = lg.headword(lattice, "wrap", families=0, judgements=said)
    [family] = [family for pattern in entry.patterns for family in pattern.families]
    assert (family.head["phrase"], family.others[0]["phrase"]) == ("wrap up", "keep * under wrap")


@pytest.mark.parametrize(
    ("times", "phrase", "citation"),
    [
        ({"took/VBD/take it/PRP and/CC ran/VBD/run": 4, "take/VB it/PRP and/CC run/VB": 3},
         "take it and run", "take it and run"),
        ({"took/VBD/take it/PRP and/CC ran/VBD/run": 4,
          "takes/VBZ/take it/PRP and/CC runs/VBZ/run": 3}, "take it and run", "took it and ran"),
        ({"hands/VBZ/hand down/RP": 6, "hand/VB down/RP": 2, "two/CD hands/NNS/hand": 9},
         "hand down", "hands down"),
        ({"wash/VB my/PRP$ hands/NNS/hand": 3, "wash/VB my/PRP$ hand/NN": 2},
         "wash my hand", "wash my hands"),
        ({"steps/NNS/step be/VB taken/VBN/take": 5, "steps/NNS/step were/VBD/be taken/VBN/take": 2},
         "step be take", "steps were taken"),
        ({"was/VBD/be aware/JJ of/IN": 3, "is/VBZ/be aware/JJ of/IN": 2},
         "be aware of", "be aware of"),
        ({"springs/VBZ/spring to/IN mind/NN": 6, "spring/VB to/IN mind/NN": 1,
          "hot/JJ springs/NNS/spring": 9}, "spring to mind", "spring to mind"),
        ({"used/VBD/use to/TO": 30, "used/VBN/use to/TO": 15, "use/VB to/TO": 7,
          "using/VBG/use to/TO": 2}, "use to", "used to"),
        ({"rooted/VBN/root in/IN": 6, "roots/NNS/root in/IN": 3, "root/VB in/IN": 1},
         "root in", "rooted in"),
        ({"has/VBZ/have decided/VBN/decide on/IN": 6, "decides/VBZ/decide on/IN": 3},
         "decide on", "decide on"),
        ({"toned/VBN/tone down/RP": 7, "tone/VB down/RP": 1, "tones/VBZ/tone down/RP": 1},
         "tone down", "tone down"),
        ({"slimmed/VBD/slimme down/RP": 7, "slimming/VBG/slimme down/RP": 4,
          "./. " * 999 + "./.": 100}, "slimme down", "slimmed down"),
        ({"been/VBN/be laid/VBN/lay off/RP": 3, "was/VBD/be laid/VBN/lay off/RP": 2},
         "be lay off", "be laid off"),
        ({"does/VBZ/do that/DT help/VB": 3, "did/VBD/do that/DT help/VB": 2},
         "do that help", "does that help"),
        ({"is/VBZ/be n't/RB/not quite/RB": 3}, "not quite", "not quite"),
        ({"Thank/VBP you/PRP very/RB much/RB": 20, "thank/VBP them/PRP very/RB much/RB": 1},
         "thank * very much", "thank you very much"),
        ({"take/VB it/PRP easy/JJ": 6}, "take * easy", "take it easy"),
        ({"allow/VB him/PRP to/TO": 2, "allow/VB viewers/NNS/viewer to/TO": 5},
         "allow * to", "allow someone to"),
        ({"obtain/VB consent/NN of/IN": 2, "obtain/VB control/NN of/IN": 2},
         "obtain * of", "obtain … of"),
        ({"break/VB Ann/NNP 's/POS heart/NN": 2, "break/VB Bo/NNP 's/POS heart/NN": 2},
         "break * 's heart", "break someone's heart"),
        ({"so/IN we/PRP 're/VBP/be clear/JJ": 2, "so/IN you/PRP 're/VBP/be clear/JJ": 2},
         "so * be clear", "so we're clear"),
        ({"change/VB their/PRP$ minds/NNS/mind": 5, "change/VB my/PRP$ mind/NN": 2},
         "change * mind", "change one's mind"),
        ({"wash/VB my/PRP$ hands/NNS/hand": 5, "wash/VB his/PRP$ hand/NN": 2},
         "wash * hand", "wash one's hands"),
        ({"change/VB our/PRP$ minds/NNS/mind": 3, "change/VB their/PRP$ minds/NNS/mind": 2},
         "change * mind", "change our minds"),
        ({"of/IN its/PRP$ own/DT": 3, "of/IN my/PRP$ own/DT": 2}, "of * own", "of one's own"),
        ({"take/VB its/PRP$ toll/NN": 4, "take/VB their/PRP$ toll/NN": 2},
         "take * toll", "take its toll"),
        ({"lend/VB itself/PRP to/IN": 4, "lend/VB themselves/PRP to/IN": 3},
         "lend * to", "lend itself to"),
        ({"it/PRP got/VBD/get on/IN my/PRP$ nerves/NNS/nerve": 4,
          "they/PRP get/VBP on/IN your/PRP$ nerves/NNS/nerve": 2},
         "get on * nerve", "get on someone's nerves"),
        ({"I/PRP lost/VBD/lose my/PRP$ way/NN": 4, "they/PRP lose/VBP their/PRP$ way/NN": 2},
         "lose * way", "lose one's way"),
        ({"hard/JJ to/TO reach/VB my/PRP$ goal/NN": 4, "reach/VB your/PRP$ goal/NN": 2},
         "reach * goal", "reach one's goal"),
        ({"blow/VB everybody/NN 's/POS mind/NN": 3},
         "blow everybody * mind", "blow everybody's mind"),
        ({"blow/VB people/NNS 's/POS minds/NNS/mind": 3, "blow/VB Bo/NNP 's/POS mind/NN": 2},
         "blow * 's mind", "blow someone's mind"),
        ({"hang/VB their/PRP$ heads/NNS/head in/IN shame/NN": 5,
          "hang/VB his/PRP$ head/NN in/IN shame/NN": 2},
         "hang * head in shame", "hang one's head in shame"),
        ({"invite/VB them/PRP over/RP": 5, "invite/VB him/PRP over/RP": 4},
         "invite * over", "invite someone over"),
        ({"pay/VB homage/NN to/IN": 20, "pay/VB tribute/NN to/IN": 20, "pay/VB me/PRP to/TO": 3},
         "pay * to", "pay … to"),
        ({"make/VB a/DT lot/NN of/IN": 5, "make/VB a/DT whole/JJ lot/NN of/IN": 3},
         "make * lot of", "make a lot of"),
        ({"going/VBG/go to/TO": 12, "go/VB to/IN": 5, "went/VBD/go to/IN": 3}, "go to", "going to"),
        ({"Oh/UH yeah/UH": 3}, "oh yeah", "oh yeah"),
        ({"Hollow/JJ Man/NN": 3, "a/DT man/NN is/VBZ/be hollow/JJ": 3}, "hollow man", "Hollow Man"),
        ({"THE/DT END/NN": 3, "the/DT film/NN": 3}, "the end", "THE END"),
        ({"I/PRP mean/VBP": 3, "so/RB i/PRP go/VBP": 3}, "i mean", "I mean"),
        ({"railroad/NN companies/NNS/company": 4, "the/DT Railroad/NN Company/NN": 3},
         "railroad company", "railroad companies"),
    ],
)  # fmt: skip
def test_a_citation_is_attested_or_properly_inflected(times, phrase, citation):
    lattice = lattice_of([sentence for sentence, n in times.items() for _ in range(n)])
    assert lg.profile(lattice, phrase).citation == citation


@pytest.mark.parametrize(
    ("language", "rows", "citation"),
    [
        ("es", ["iba VERB ir/a ADP a", "iba VERB ir/a ADP a", "voy VERB ir/a ADP a"], "ir a"),
        ("fr", ["agit VERB agir/d' ADP de"] * 2 + ["agir VERB agir/d' ADP de"], "agir de"),
        ("es", ["se PRON se/atrevió VERB atrever/a ADP a",
                "me PRON yo/atrevo VERB atrever/a ADP a"], "atreverse a"),
        ("es", ["tienes PRON tener/razón NOUN razón"] * 3 + ["tener PRON tener/razón NOUN razón"],
         "tener razón"),
        ("es", ["ganas NOUN gana/de ADP de"] * 5 + ["gana NOUN gana/de ADP de"], "ganas de"),
        ("fr", [f"s' PRON soi/{verb} VERB agir/de ADP de" for verb in ("agit", "agissait")],
         "s'agir de"),
        ("de", [f"{verb} VERB äußern/sich PRON sich/über ADP über"
                for verb in ("äußert", "äußerte")], "sich äußern über"),
        ("de", ["sagte VERB sagen/er PRON er"] * 2 + ["sagt VERB sagen/er PRON er"], "sagte er"),
        ("fr", ["né VERB naître/le DET le"] * 2 + ["née VERB naître/le DET le"], "né le"),
        ("fr", ["loin ADV loin/d' ADP de/eux PRON eux/ici ADV ici"] * 2, "loin de … ici"),
    ],
)  # fmt: skip
def test_a_citation_in_another_language_has_an_infinitive_and_whole_words(
    language, rows, citation, tmp_path
):
    text = "\n\n".join(row.replace(" ", "\t").replace("/", "\n") for row in rows)
    (path := tmp_path / "text.vrt").write_text(text + "\n", "utf-8")
    lattice = lg.build(path, language=language, tagset="universal", model="paper", min_count=2)
    assert citation in with_details(lattice, lattice.nodes, ["citation"])["citation"].to_pylist()


def test_a_headword_is_split_by_class_and_a_form_that_is_a_lemma_is_reached():
    lattice = lattice_with(
        {"found/VBD/find out/RP": 9, "found/VB a/DT firm/NN": 3, "rare/JJ find/NN": 2}
        | {"do/VBP n't/RB/not": 2}
    )
    assert [one.word_class for one in lg.headword(lattice, "find").patterns] == ["verb", "noun"]
    found = lg.headword(lattice, "Found")
    assert (found.lemma, found.other_lemmas, found.winners) == ("found", ["find"], 1)
    with pytest.raises(lg.LatticeGraphError, match=r"more than one word \(do not\)"):
        lg.headword(lattice, "don’t")
