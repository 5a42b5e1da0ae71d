import csv
import math
from dataclasses import replace

import numpy as np
import pytest

import lattice_graph as lg
from lattice_graph.corpus import subcorpora
from tests.lexicon.texts import genre_text, lattice_of, nouns, two_genres
from tests.support import run, vertical


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return two_genres(tmp_path_factory.mktemp("genres"))


@pytest.fixture(scope="module")
def compared(whole):
    return lg.compare_parts(whole, "genre=news")


def rows(comparison):
    return {row["phrase"]: row for row in comparison.table.to_pylist()}


def test_a_phrase_of_one_part_is_key_to_it(compared):
    row = rows(compared)["hot potato"]
    assert (row["count_a"], row["count_b"], row["documents_b"]) == (30, 1, 1)
    assert (row["key_in"], row["won_in"], row["reason"]) == ("a", "a", "too rare to be a candidate")
    a, b = compared.a.lattice.origin.tokens, compared.b.lattice.origin.tokens
    expected = 2 * (30 * math.log(30 / (31 * a / (a + b))) + math.log(1 / (31 * b / (a + b))))
    assert row["log_likelihood"] == pytest.approx(expected)
    assert row["log_ratio"] == pytest.approx(math.log2(30 * b / a))
    assert "hot potato" in compared.key("a")["phrase"].to_pylist()


@pytest.mark.parametrize("with_corpus", [True, False])
@pytest.mark.parametrize(
    ("uses", "key_in"), [([30, 0, 0, 0], None), ([8, 8, 7, 7], "a"), ([30], "a")]
)
def test_a_phrase_is_not_key_for_the_sake_of_one_document_of_many(uses, key_in, with_corpus):
    filler = [nouns(f"x{a} y{a * 7 % 50}") for a in b"abcdefgh"] * 10
    ours = lattice_of(*(filler + ["hot/JJ potato/NN"] * times for times in uses))
    ours = lg.optimize(ours, pins={"hot potato": True})
    compared = lg.compare(
        ours if with_corpus else replace(ours, corpus=None), lattice_of(*[filler] * 4)
    )
    assert rows(compared)["hot potato"]["log_likelihood"] > 15.13
    assert rows(compared)["hot potato"]["key_in"] == key_in


def test_a_phrase_that_both_use_alike_is_key_to_neither(compared):
    row = rows(compared)["keep * under wrap"]
    assert (row["key_in"], row["won_in"], row["reason"]) == (None, "both", None)


def test_a_phrase_that_won_on_one_side_has_the_other_sides_reason(compared):
    row = rows(compared)["wild goose"]
    assert (row["won_in"], row["reason"]) == ("a", "part of a longer phrase")
    assert "wild goose chase" in compared.why("wild goose")[1]
    assert rows(compared)["wild goose chase"]["reason"] == "does not occur"


def test_swapping_the_sides_mirrors_the_result(compared):
    mirror = rows(lg.compare(compared.b.lattice, compared.a.lattice))
    for phrase, row in rows(compared).items():
        assert mirror[phrase]["log_ratio"] == pytest.approx(-row["log_ratio"])
        assert mirror[phrase]["key_in"] == {"a": "b", "b": "a", None: None}[row["key_in"]]


def test_without_a_corpus_a_rare_phrase_is_not_taken_to_be_absent(compared):
    bare = rows(lg.compare(compared.a.lattice, replace(compared.b.lattice, corpus=None)))
    assert bare["hot potato"]["count_b"] is None
    for phrase, row in rows(compared).items():
        assert bare[phrase]["log_likelihood"] <= row["log_likelihood"] + 1e-9


def test_a_part_gives_the_lattice_that_its_documents_would_alone(compared, tmp_path):
    (path := tmp_path / "news.vrt").write_text(genre_text("news"), "utf-8")
    assert lg.build(path, model="paper").nodes == compared.a.lattice.nodes


@pytest.mark.parametrize(
    ("condition", "count"),
    [
        ("Genre = NEWS", 23), ("genre=news,blog", 46), ("genre!=news", 23), ("year<2000", 23),
        ("year>=1999", 46), ("genre=news & document=d1*", 11), ({"genre": ["blog"]}, 23),
    ],
)  # fmt: skip
def test_documents_are_chosen_by_their_metadata(whole, condition, count):
    assert np.sum(subcorpora.chosen(lg.load(whole).corpus, condition)) == count


@pytest.mark.parametrize(
    ("conditions", "cause"),
    [
        (["topic=x"], "no field “topic”. They have: .*genre"),
        (["genre=poem"], "“genre” is news, blog"),
        (["news"], "Write it like genre=news"),
        (["year<old"], "neither a number nor a date"),
        (["genre=*"], "none is left"),
        (["genre=news", "year<2030"], "must not overlap"),
    ],
)
def test_a_bad_choice_says_what_could_be_chosen(whole, conditions, cause):
    with pytest.raises(lg.LatticeGraphError, match=cause):
        lg.compare_parts(whole, *conditions)


def test_the_command_reports_and_writes_every_phrase(whole, compared, tmp_path):
    done = run("compare", whole, "--part", "genre=news", "-o", tmp_path / "c.csv", "--limit", 99)
    assert done.stdout == compared.report(99) + "\n"
    assert "hot potato" in done.stdout.split("Key to genre=news")[1].split("Key to the rest")[0]
    written = csv.DictReader((tmp_path / "c.csv").read_text("utf-8-sig").splitlines())
    assert [row["phrase"] for row in written] == list(rows(compared))
    assert "Name two lattices" in run("compare", whole).stderr
    assert "Build a lattice from each" in run("compare", tmp_path, tmp_path / "c.csv").stderr


def pupils(**columns):
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return lg.read_corpus([lg.Text([[("Hello", "UH", "hello")]], metadata=row) for row in rows])


def test_marks_may_have_a_decimal_comma_and_other_values_are_reported(caplog):
    corpus = pupils(mark=["7,5", "10", "6", "7.25", "absent"])
    assert subcorpora.chosen(corpus, "mark>7,3").tolist() == [True, True, False, False, False]
    assert "such as “absent”" in caplog.text
    with pytest.raises(lg.LatticeGraphError, match=r"“1,250” may be 1250 or 1\.250"):
        subcorpora.chosen(pupils(words=["1,250"]), "words>500")


def test_values_that_differ_only_in_case_are_one_group():
    corpus = pupils(level=["b1", "B1", "B1", "C1"])
    for condition in ("level=B1", {"level": ["b1"]}):
        assert subcorpora.chosen(corpus, condition).tolist() == [True, True, True, False]
    groups = lg.annotate(["red tape"], corpus).shares_by("level").to_pylist()
    assert [(one["group"], one["texts"]) for one in groups] == [("B1", 3), ("C1", 1)]


def test_groups_come_in_the_order_of_their_grades():
    marked = lg.annotate(["red tape"], pupils(level=["2.5", "B1", "10", "2"]))
    assert marked.shares_by("level")["group"].to_pylist() == ["2", "2.5", "10", "B1"]


def test_a_date_counts_as_its_year_but_a_range_is_no_bound():
    corpus = pupils(born=["1999-12-31", "2004"])
    assert subcorpora.chosen(corpus, "born<2000").tolist() == [True, False]
    with pytest.raises(lg.LatticeGraphError, match="neither a number nor a date"):
        subcorpora.chosen(corpus, "born>5-12")


def test_a_phrase_is_not_key_for_the_way_that_its_tagger_gives_lemmas(tmp_path):
    def built(tagset, times):
        filler = [f"x{n}/{noun[tagset]} y{n}/{noun[tagset]}" for n in "abcdefgh"] * 30
        sentences = [sentence for sentence, n in times.items() for _ in range(n)]
        (tmp_path / "text.vrt").write_text(vertical(sentences + filler))
        corpus = lg.read_corpus(tmp_path / "text.vrt", tagset=tagset)
        return lg.build(corpus, model="paper")

    noun = {"penn": "NN", "claws5": "NN1"}
    a = built("claws5", {"for/PRP me/PNP/i": 40, "hot/AJ0 potato/NN1": 40, "lots/NN2 of/PRF": 20})
    b = built("penn", {"for/IN me/PRP": 50, "lots/NNS/lot of/IN": 25, "lot/NN of/IN": 5})
    a = lg.optimize(a, pins=dict.fromkeys(["for i", "hot potato", "lots of"], True))
    b = lg.optimize(b, pins={"for me": True, "lot of": False})
    for sides, compared in {"ab": lg.compare(a, b), "ba": lg.compare(b, a)}.items():
        ours, theirs = sides
        found = {
            row["display"]: (
                row[f"count_{ours}"],
                row[f"count_{theirs}"],
                row["key_in"],
                row["reason"],
            )
            for row in compared.table.to_pylist()
            if not row["display"].startswith("x")
        }
        assert found == {
            "for me": (40, 50, None, None),
            "lots of": (20, 30, None, "pinned out"),
            "hot potato": (40, 0, ours, "does not occur"),
        }
