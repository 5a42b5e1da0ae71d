"""Each term of the default model, on phrases that differ in the one thing that it measures."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lattice_graph as lg
from lattice_graph.languages.language import load_language
from lattice_graph.languages.tagset import Tagset
from lattice_graph.lattice.building import build_lattice, remodel
from lattice_graph.lattice.schema import NODES
from lattice_graph.models import weights
from lattice_graph.models.cues import CUES
from lattice_graph.models.model import Pool
from lattice_graph.models.shapes import Outlines, never_in_gaps
from lattice_graph.models.status import Status
from lattice_graph.settings import Settings
from lattice_graph.statistics.habits import CLASS_BIT
from lattice_graph.statistics.ngrams import Ngrams, unspell
from lattice_graph.statistics.subsumption import Below
from lattice_graph.statistics.surroundings import BLOCK_BITS, WORD_SAMPLE, count_meetings
from tests.support import same_lattice


def spread(sentence, times=20):
    """One use in each of so many documents."""
    return [[sentence]] * times


def cues_of(lattice, term, phrase):
    """What a term measures of one phrase, before it is weighed."""
    measured = {}

    def measure(found):
        row = found.phrases.index(phrase)
        measured.update(CUES[term](found)(slice(row, row + 1)))
        return found.min_lpr * 0

    model = lg.PAPER_MODEL.plus(lg.Term("probe", measure))
    build_lattice(lattice.corpus, lattice.settings, model=model)
    return {name: values.item() for name, values in measured.items()}


def reasons_of(lattice, phrase):
    return {term.name: term.reason for term in lg.explain(lattice, phrase).terms}


def test_the_planted_phrases_win_whole(either):
    for phrase in ("keep * under wrap", "in the nick of time", "red tape"):
        assert either[phrase]["selected"], phrase
    assert either["under wrap"]["status"] == either["nick of"]["status"] == "hard_covered"


@pytest.mark.parametrize("model", ["default", "paper"])
def test_one_word_repeated_gives_finite_scores(planting, model):
    sentences = ["no/UH no/UH no/UH no/UH no/UH way/NN", "ha/UH ha/UH"] * 5
    lattice = planting(sentences, background=False, model=model)
    assert "no no no" in lattice
    assert np.isfinite(np.log2(lattice.nodes["score"].to_numpy())).all()
    assert math.isfinite(lattice.cost)
    for phrase in lattice.nodes["phrase"].to_pylist():
        assert "nan" not in str(lg.explain(lattice, phrase)).split()


def test_a_score_is_min_lpr_times_its_terms(default):
    bits = sum(default.nodes[name].to_numpy() for name in default.model.term_names)
    expected = default.nodes["min_lpr"].to_numpy() * 2**bits
    assert default.nodes["score"].to_numpy() == pytest.approx(expected)


def test_the_papers_model_has_no_terms(lattice):
    assert lattice.nodes.column_names == NODES.names


def test_cohesion_is_the_mean_of_the_damped_ratios(default):
    for phrase in ("red tape", "keep * under wrap", "in the nick of time"):
        node = default[phrase]
        first = int(default.word_starts[node["id"]])
        slots = [default.slot(first + word) for word in range(node["length"])]
        expected = [one["word_slots"] * one["tag_fills"] / one["tag_slots"] for one in slots]
        mean = np.mean([math.log2((node["count"] + 0.5) / (one + 0.5)) for one in expected])
        assert cues_of(default, "cohesion", phrase)["all words"] == pytest.approx(mean)


def test_attraction_falls_when_the_words_also_occur_apart(planting):
    together = spread("_ tall/JJ order/NN _")
    apart = [["_ tall/JJ _ _ order/NN _"] * 100]
    before, after = planting(*together), planting(*together, *apart)
    before, after = (cues_of(one, "attraction", "tall order") for one in (before, after))
    # Each word is six times as frequent, and so is each slot.
    assert before["over chance"] - after["over chance"] == pytest.approx(math.log2(36), abs=0.15)
    assert after["share of rarest word"] == pytest.approx(-math.log2(6))


def test_exclusivity_falls_when_the_words_also_meet_in_other_ways(planting):
    together, filler = spread("_ tall/JJ order/NN _"), [["_ _ _ _"] * 80]
    near = planting(*together, ["_ tall/JJ _ _ order/NN _"] * 60)
    far = planting(*together, *filler, ["_ tall/JJ _"] * 60, *filler, ["_ order/NN _"] * 60)
    assert near["tall order"]["exclusivity"] < far["tall order"]["exclusivity"]
    assert cues_of(near, "exclusivity", "tall order") == {"share of meetings": -2}
    assert "about 25% of the times that its words are near" in str(lg.explain(near, "tall order"))


def test_a_reason_gives_what_was_counted_and_not_what_rounded_bits_suggest(planting):
    lattice = planting(*spread("_ tall/JJ order/NN _"), ["_ tall/JJ _ _ order/NN _"] * 3)
    terms = {term.name: term for term in lg.explain(lattice, "tall order").terms}
    assert terms["exclusivity"].why.figures == {"meetings": 23}
    assert "about 87% of the times" in terms["exclusivity"].reason


def test_meetings_are_those_of_a_plain_count(default):
    corpus = default.corpus
    words = unspell(default.nodes["phrase"], corpus.lemmas.names)
    expected = []
    for lemmas in np.split(words.symbols, words.starts[1:-1]):
        uses = sorted(map(corpus.index.of, dict.fromkeys(lemmas.tolist())), key=len)
        seen = min(len(uses[0]), WORD_SAMPLE)
        sample = uses[0][np.arange(seen) * len(uses[0]) // seen]
        met = np.isin(sample >> BLOCK_BITS, uses[:2][-1] >> BLOCK_BITS)
        expected.append(met.mean() * len(uses[0]))
    assert count_meetings(corpus, words) == pytest.approx(expected)
    alone = [count_meetings(corpus, words.part(slice(n, n + 1))) for n in range(len(expected))]
    assert np.array_equal(np.concatenate(alone), count_meetings(corpus, words))


def test_cloze_asks_how_easy_each_outer_word_is_to_guess(planting):
    together = spread("_ tall/JJ order/NN _")
    alone, rivalled = planting(*together), planting(*together, ["_ tall/JJ _"] * 60)
    assert alone["tall order"]["cloze"] > rivalled["tall order"]["cloze"]
    assert cues_of(rivalled, "cloze", "tall order") == {"harder end": -2, "easier end": 0}
    assert "“tall” (it fills 100% of “_ order”)" in reasons_of(rivalled, "tall order")["cloze"]


def test_frequency_grows_with_the_count_until_a_phrase_is_everywhere(planting):
    uses = {"rare": 5, "usual": 30, "common": 1100, "constant": 2200}
    lattice = planting(*([f"_ {word}/JJ {word}ness/NN _"] * n for word, n in uses.items()))
    rare, usual, common, constant = (lattice[f"{w} {w}ness"]["frequency"] for w in uses)
    assert rare < usual > common == constant
    assert weights.ubiquity(np.array([6400, 12800, 10**6]), 10**8).tolist() == [0, 1, 3]
    assert not weights.ubiquity(np.array([10**6]), 0).any()


def test_a_verb_that_is_never_plain_is_a_poor_start_for_a_preposition(planting):
    lattice = planting(
        *spread("_ aided/VBN/aid by/IN a/DT _", 30), *spread("_ abide/VB by/IN a/DT _", 30)
    )
    assert lattice["aid by"]["ends"] < lattice["abide by"]["ends"]
    assert cues_of(lattice, "ends", "aid by")["first is inflected"] == 1


def covered(counts, scores):
    """Which are hard covered, of phrases that each stand directly above the next."""
    size = len(counts)
    direct = Below(np.minimum(np.arange(size + 1), size - 1), np.arange(1, size))
    words = Ngrams(np.arange(size + 1), np.arange(size), np.zeros(size, int))
    pool = Pool(None, Settings(), words, None, np.array(counts), direct)
    statuses = lg.DEFAULT_MODEL.who_competes(pool, np.array(scores, float)).statuses
    return (statuses == Status.HARD_COVERED).tolist()


@pytest.mark.parametrize(
    ("counts", "scores", "is_covered"),
    [
        ((940, 1000), (1000, 15), True),
        ((940, 1000), (1000, 16), False),
        ((960, 1000), (1000, 16), True),
        ((40, 44), (1000, 16), True),
        ((40, 45), (1000, 16), False),
    ],
)
def test_a_sure_phrase_needs_few_uses_of_its_own_to_escape_a_cover(counts, scores, is_covered):
    assert covered(counts, scores) == [False, is_covered]


@pytest.mark.parametrize(
    ("scores", "is_covered"), [((25, 100), True), ((24, 100), False), ((8, 20), False)]
)
def test_a_phrase_with_no_uses_of_its_own_gives_way_to_a_slightly_weaker_one(scores, is_covered):
    assert covered((20, 20), scores) == [False, is_covered]


def test_a_word_that_cannot_fill_a_gap_covers_no_gapped_phrase(planting):
    lattice = planting(
        *spread("_ ,/, by/IN and/CC large/JJ ,/, _", 60),
        *spread("_ by/IN the/DT large/JJ _", 3),
        *spread("_ by/IN a/DT large/JJ _", 3),
    )
    assert lattice["by and large"]["selected"]
    rows = [np.array([lattice[phrase]["id"]]) for phrase in ("by and large", "by * large")]
    words, tags = (
        unspell(lattice.nodes[name], layer.names)
        for name, layer in (("phrase", lattice.corpus.lemmas), ("tags", lattice.corpus.tags))
    )
    pool = Pool(lattice.corpus, None, words, tags, None, None)
    assert lg.PAPER_MODEL.holds(pool, *rows) and not lg.DEFAULT_MODEL.holds(pool, *rows)
    assert lattice["by * large"]["status"] != "hard_covered"
    assert cues_of(lattice, "independence", "by * large")["held"] == 0


def test_what_cannot_fill_a_gap_depends_on_the_language(default):
    japanese = Tagset.from_data("unidic", load_language("ja").data)
    assert never_in_gaps(default.corpus.tagset) & CLASS_BIT["ADP"]
    assert not never_in_gaps(japanese) & CLASS_BIT["ADP"]


def test_a_gap_that_pronouns_fill_is_a_truer_slot_than_one_that_one_noun_does(planting):
    nouns = ("care", "note", "stock")
    lattice = planting(
        *(one for w in ("I", "you", "we") for one in spread(f"_ rid/VB {w}/PRP of/IN _", 30)),
        *(one for noun in nouns for one in spread(f"_ take/VB {noun}/NN of/IN _", 30)),
    )
    slot, frame = lattice["rid * of"], lattice["take * of"]
    assert slot["gap"] + slot["independence"] > frame["gap"] + frame["independence"] + 1
    assert cues_of(lattice, "gap", "take * of")["noun fillers"] == 1


def test_a_curve_is_straight_between_its_points_and_blends_rare_with_frequent(monkeypatch):
    curves = {
        "size": {"at": [0, 2, 4], "rare": [-1, 0, 4], "frequent": [1, 1, 2]},
        "flag": {"at": [0, 1], "rare": [0, 10], "frequent": [0, 20]},
    }
    curves["size"] |= {"first adposition": [0, 100, 200], "last noun": [1000] * 3}
    monkeypatch.setitem(weights.WEIGHTS, "trial", {"term": curves})
    cues = {"size": np.array([-5, 3, 9, 3]), "flag": np.arange(4) == 3, "unused": np.ones(4)}
    blend = weights.frequency_blend(np.array([5, 8, 500, 32]))

    def weighed(first, last):
        masks = (np.full(4, CLASS_BIT[name]) for name in (first, last, "X"))
        return weights.weigh("trial", "term", cues, Outlines(*masks, None).sorts, blend).tolist()

    assert weighed("VERB", "ADP") == [-1, 2, 2, 16.75]
    assert weighed("ADP", "PROPN") == [999, 1152, 1202, 1166.75]


@pytest.mark.parametrize("profile", ["prepositional", "postpositional", "induced"])
def test_every_stored_curve_belongs_to_a_cue(default, profile):
    for term in CUES:
        assert set(weights.WEIGHTS[profile][term]) <= {"base", *cues_of(default, term, "red tape")}


@pytest.mark.parametrize("profile", ["prepositional", "postpositional", "induced"])
@pytest.mark.parametrize("term", ["cohesion", "attraction", "exclusivity", "cloze", "boundaries"])
def test_more_evidence_never_gives_fewer_bits_whatever_the_word_classes(profile, term):
    """The reasons rely on it. Heights are rounded, and slight corrections are left out."""
    for name, (_, heights) in weights.curves_of(profile, term).items():
        assert name == "cut" or np.diff(heights, axis=1).min() > -0.15, name


def test_a_phrase_from_one_document_or_one_passage_pays_for_it(planting):
    varied, pasted = "_ _ {}/JJ {}/NN _ _", "we/PRP saw/VBD a/DT {}/JJ {}/NN by/IN a/DT door/NN"
    lattice = planting(
        *spread(varied.format("tall", "order")),
        [varied.format("local", "hero")] * 20,
        *spread(pasted.format("stock", "footer")),
    )
    assert lattice["tall order"]["dispersion"] == 0
    assert lattice["local hero"]["dispersion"] < -1
    assert lattice["stock footer"]["dispersion"] < -2
    assert "bunched in 1 document" in str(lg.explain(lattice, "local hero"))
    assert "19 of its 20 uses only repeat" in str(lg.explain(lattice, "stock footer"))


def test_a_corpus_of_one_document_is_not_bunched(planting):
    lattice = planting(["_ _ tall/JJ order/NN _ _"] * 20, background=False)
    assert lattice["tall order"]["dispersion"] == 0


def test_boundaries_favour_what_ends_at_punctuation_and_most_what_stands_alone(planting):
    lattice = planting(
        *spread("_ tall/JJ order/NN _"),
        *spread("_ fine/JJ print/NN ,/, _"),
        *spread("_ ,/, good/JJ grief/NN ,/, _"),
    )
    inside, closing, alone = (
        lattice[phrase]["boundaries"] for phrase in ("tall order", "fine print", "good grief")
    )
    assert inside < 0 < closing < alone
    assert "follows none of its 20 uses" in reasons_of(lattice, "tall order")["boundaries"]


def test_independence_falls_with_the_share_of_one_longer_phrase(planting):
    lattice = planting(*spread("_ tall/JJ order/NN _"), *spread("_ very/RB tall/JJ order/NN _"))
    assert cues_of(lattice, "independence", "tall order") == {"held": 0.5, "held, with a gap": 0}
    assert lattice["tall order"]["independence"] < 0


def test_independence_names_the_phrase_that_counted(planting):
    lattice = planting(
        *spread("_ tall/JJ order/NN and/CC _", 5),
        *spread("_ very/RB tall/JJ order/NN and/CC _", 50),
    )
    terms = {term.name: term for term in lg.explain(lattice, "tall order").terms}
    assert terms["independence"].why.figures == {"longer": "very tall order", "its_count": 50}


def test_an_article_does_not_count_against_a_noun_phrase(planting):
    lattice = planting(*spread("_ the/DT tip/NN of/IN iceberg/NN _"))
    assert lattice["tip of iceberg"]["independence"] > -0.3
    assert lattice["tip of"]["independence"] < -1


def test_shape_goes_by_word_class(planting):
    lattice = planting(
        *spread("_ give/VB up/RP _"),
        *spread("_ Ann/NNP Lee/NNP _"),
        *spread("_ edge/NN and/CC _"),
    )
    shapes = [lattice[phrase]["shape"] for phrase in ("give up", "ann lee", "edge and", "red tape")]
    verb, name, fragment, compound = shapes
    assert verb > 3 and max(name, fragment) < min(compound, -1)
    assert "as a verb and a preposition or particle" in reasons_of(lattice, "give up")["shape"]


def test_a_run_of_function_words_is_a_poor_shape(planting):
    lattice = planting(*spread("_ might/MD be/VB _"), *spread("_ if/IN you/PRP _"))
    assert lattice["if you"]["shape"] < -1
    assert lattice["might be"]["shape"] < lattice["red tape"]["shape"]


def test_a_frame_does_not_give_way_to_a_pronoun_that_fills_it(planting):
    lattice = planting(
        *spread("_ bear/VB that/DT in/IN mind/NN _", 30),
        *spread("_ bear/VB the/DT _ in/IN mind/NN _", 10),
    )
    assert lattice["bear * in mind"]["selected"]
    assert lattice["bear * in mind"]["independence"] > -0.5
    assert lattice["bear that in mind"]["shape"] < lattice["bear * in mind"]["shape"]


def test_a_word_that_never_follows_punctuation_is_a_poor_start(planting):
    lattice = planting(
        *spread("_ amid/IN doubt/NN _", 100), *spread("despite/IN fear/NN _", 100)
    )  # fmt: skip
    assert lattice["amid doubt"]["ends"] < 0
    assert "“amid” seldom follows punctuation" in reasons_of(lattice, "amid doubt")["ends"]


def test_a_share_of_all_a_words_forms_says_so(planting):
    lattice = planting(
        *spread("_ frowned/VBN/frown upon/IN _", 30), *spread("_ frown/VB _ upon/IN _ upon/IN", 10)
    )  # fmt: skip
    reasons = reasons_of(lattice, "frown upon")
    assert "75% of the uses of “frowned” in any form" in reasons["attraction"]
    assert "(in any form, it fills" in reasons["cloze"]


def test_a_contraction_is_no_phrase(planting):
    lattice = planting(*spread("_ do/VB n't/RB _ ,/, I/PRP see/VB _", 60))
    (contraction,) = (n for n in lattice.nodes.to_pylist() if n["display"] == "don't")
    assert contraction["status"] == "weak"
    assert reasons_of(lattice, contraction["phrase"])["ends"] == "it is written as one word"


def test_the_words_around_a_phrase_tell_a_unit_from_a_piece(planting):
    lattice = planting(
        *spread("_ be/VB in/IN place/NN ,/, _"), *spread("_ quite/RB tall/JJ _ ,/, _")
    )
    assert lattice["in place"]["context"] > 0 > lattice["quite tall"]["context"]
    assert "such as “be”, precedes all of its 20" in reasons_of(lattice, "in place")["context"]
    assert cues_of(lattice, "context", "quite tall")["noun after"] == pytest.approx(20 / 24)


def test_capitals_mark_a_name_unless_all_nouns_have_them(planting):
    english = planting(*spread("_ Tall/JJ Order/NN _"))
    assert english["tall order"]["capitals"] < english["red tape"]["capitals"] == 0
    german = planting(["er/PRP in/IN Frage/NN stellt/VB"] * 20, background=False)
    assert german["in frage"]["capitals"] == 0


def test_a_bare_noun_counts_only_where_nouns_seldom_go_bare(planting):
    bare, shape = spread("_ at/IN stake/NN ,/, _"), "NOUN second of two"
    articles = planting(*bare, ["_ on/IN a/DT _"] * 80, background=False)
    none = planting(*bare, ["_ on/IN _ _"] * 80, background=False)
    assert cues_of(articles, "shape", "at stake")[shape]
    assert not cues_of(none, "shape", "at stake")[shape]


def test_word_order_is_read_off_the_corpus(planting, default):
    postposed = planting(["_ _ ga/IN ,/, tall/JJ order/NN wo/IN _"] * 20, background=False)
    assert (postposed.settings.head_final, default.settings.head_final) == (True, False)
    assert "a noun and a postposition" in reasons_of(postposed, "order wo")["shape"]
    assert postposed["tall order"]["shape"] != default["red tape"]["shape"]


def test_with_postpositions_a_pattern_should_not_break_off_at_its_verb(planting):
    lattice = planting(*spread("_ kamo/IN shire/VB nai/MD _"), head_final=True)
    assert lattice["kamo shire nai"]["selected"] and not lattice["kamo shire"]["selected"]


def test_a_gap_costs_less_in_a_verb_that_also_occurs_whole(planting, default):
    split = spread("_ take/VB the/DT _ away/RB _")
    alone, both = planting(*split), planting(*split, *spread("_ take/VB away/RB _"))
    assert alone["take * away"]["gap"] < both["take * away"]["gap"] < 0
    assert "also occur unbroken" in str(lg.explain(both, "take * away"))
    assert both["take away"]["gap"] == default["keep * under wrap"]["gap"] == 0


def test_a_formula_with_a_pronoun_wins_only_by_default(default, lattice):
    assert default["thank you"]["selected"]
    assert lattice["thank you"]["status"] == "pronoun"


def test_many_rare_extensions_do_not_outvote_their_core(planting):
    extensions = [f"_ a/DT few/JJ {letter}{letter}x/NN ,/, _" for letter in "bcdfghjklmnpqrst"]
    lattice = planting(*(one for text in extensions for one in spread(text, 8)))
    covers = lattice.above(lattice["a few"]["id"])["cover"].to_numpy()
    assert len(covers) >= 16 and covers.sum() < 0.1


def test_a_fragment_does_not_hard_cover_its_core(planting):
    documents = spread("_ at/IN day/NN end/NN the/DT _") + spread("_ at/IN day/NN end/NN ./.", 6)
    default, paper = planting(*documents), planting(*documents, model="paper")
    assert paper["at day end"]["status"] == "hard_covered"
    assert default["at day end"]["selected"]
    assert not default["at day end the"]["selected"]


@pytest.mark.parametrize(
    ("model", "apart", "linked"),
    [("default", 45, True), ("default", 46, False), ("paper", 46, True)],
)
def test_an_overlap_needs_a_tenth_of_the_rarer_phrases_uses(planting, model, apart, linked):
    lattice = planting(
        *spread("_ tall/JJ order/NN form/NN _", 5),
        *spread("_ tall/JJ order/NN ,/, _ _ order/NN form/NN _", apart),
        model=model,
    )
    ends = lattice.overlaps.select(["source", "target"]).to_pylist()
    edge = {"source": lattice["tall order"]["id"], "target": lattice["order form"]["id"]}
    assert (edge in ends) == linked


@given(st.lists(st.tuples(st.integers(5, 12), st.integers(1, 9)), min_size=1, max_size=7))
def test_hard_covering_needs_an_unbroken_chain_to_a_phrase_that_scores_as_well(ladder):
    """Each node stands directly above the next."""
    counts, scores = np.array(ladder).T
    for node, is_covered in enumerate(covered(counts, scores)):
        top = node
        while top and 3 * counts[top - 1] > 2 * counts[top]:
            top -= 1
        assert is_covered == any(scores[top:node] >= max(scores[node], 2))


@pytest.mark.parametrize("changes", [{"model": "paper"}, {"without": ("gap", "shape")}, {}])
def test_remodelling_gives_what_a_build_would(default, corpus_file, changes):
    changed = remodel(default, replace(default.settings, **changes))
    assert same_lattice(changed, lg.build(corpus_file, **changes))


def test_remodelling_the_papers_lattice_recounts(default, lattice):
    assert same_lattice(remodel(lattice, Settings()), default)


def test_terms_and_settings_survive_a_folder(corpus_file, tmp_path):
    built = lg.build(corpus_file, tmp_path / "x", without=["gap"])
    loaded = lg.load(tmp_path / "x")
    assert same_lattice(loaded, built)
    assert loaded.settings == built.settings
    assert "gap" not in [term.name for term in lg.explain(loaded, "keep * under wrap").terms]


def test_an_unknown_term_is_refused(default):
    with pytest.raises(lg.LatticeGraphError, match=r"no term 'gaps'.*cohesion"):
        lg.build(default.corpus, without=("gaps",))
