import csv
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

import lattice_graph as lg
from lattice_graph.cli.main import app
from lattice_graph.evaluation import methods
from lattice_graph.evaluation.methods import Methods
from lattice_graph.evaluation.results import evaluate, outcomes, results_table
from tests.evaluation.support import lattice_of, source
from tests.support import run

RATED = (
    "2\t\tred tape\n2\t\tkeep * under wrap\n2\t\tin the nick of time\n2\t\tkick the bucket\n"
    "0\t\tnick of\n0\t\tof the\n0\t\tkeep * under\n"
)
RIVALS = ["count", "pmi", "minlpr", "localmaxs", "dpseg", "lprseg"]


@pytest.fixture
def rated(tmp_path):
    (tmp_path / "rated.txt").write_text(RATED, "utf-8")
    return tmp_path / "rated.txt"


@pytest.fixture(scope="module")
def default(corpus_file):
    return lg.build(corpus_file)


def command(*arguments):
    return CliRunner().invoke(app, ["evaluate", *map(str, arguments)], catch_exceptions=False)


def by_method(report):
    return {row["method"]: row for row in report.table.to_pylist()}


def test_evaluate_reports_each_shape_over_candidates_and_over_all_items(lattice, rated):
    rows = {(r["over"], r["shape"]): r for r in evaluate(lattice, rated).table.to_pylist()}
    assert len(rows) == 6
    assert rows["candidates here", "all"]["f"] == 1
    assert rows["all items", "all"]["recall"] == 3 / 4
    assert rows["all items", "contiguous"]["recall"] == 2 / 3
    assert rows["all items", "gapped"]["items"] == 2


def test_a_list_gets_its_recall_and_its_phrases_by_outcome(lattice):
    listed = "red tape\nin the nick of time\nunder wraps\nkick the bucket\n"
    report = evaluate(lattice, source(listed))
    assert report.title.endswith("3 are candidates here. The lexicon has 2 of them.")
    assert report.header[2:] == ("Listed", "Found", "Recall")
    assert "Found: red tape, in the nick of time.\n\nMissed: under wrap (" in str(report)
    assert "Unmatched: kick the bucket." in report.markdown()
    assert report.table["precision"][0].as_py() == 2 / lattice.size


def test_two_lattices_are_compared_only_on_the_same_candidates(lattice, rated):
    worse = lg.optimize(lattice, pins={"red tape": False})
    assert evaluate(lattice, rated, against=worse).table["lead"][0].as_py() == pytest.approx(0.2)
    with pytest.raises(lg.LatticeGraphError, match="different candidates"):
        evaluate(lattice, rated, against=lattice_of(["red/JJ tape/NN"] * 2))


def test_the_table_of_a_default_lattice_has_the_paper_every_term_and_every_rival(
    default, lattice, rated
):
    runs = Methods(default)
    rows = by_method(report := results_table(runs, rated))
    assert report.rows[0][0] == "Default model"
    ablations = [f"no-{name}" for name in ("clearing", "overlap", *lg.DEFAULT_MODEL.term_names)]
    assert {"lattice", "paper", "paper-no-clearing", "paper-no-overlap", *ablations, *RIVALS} <= {
        *rows
    }
    assert runs["paper"].selected.tolist() == lattice.nodes["selected"].to_pylist()
    assert {rows[name]["entries"] for name in RIVALS[:3]} == {lattice.size}
    assert rows["paper"]["lead"] == pytest.approx(rows["lattice"]["f"] - rows["paper"]["f"])
    assert rows["localmaxs"]["f_gapped"] is None
    for switch in ("clearing", "overlap"):
        plain = lg.optimize(lattice, **{switch: False}).nodes["selected"]
        assert runs[f"paper-no-{switch}"].selected.tolist() == plain.to_pylist()


@pytest.mark.parametrize(
    ("price", "cut", "whole"), [(1.01, "same-size", "lattice"), (50, "paper-same-size", "paper")]
)
def test_the_larger_model_is_also_shown_cut_to_its_highest_margins(
    lattice, rated, price, cut, whole
):
    other = lg.optimize(lattice, C=price)
    runs = Methods(other)
    rows = by_method(results_table(runs, rated, methods=["models"]))
    assert set(rows) == {"lattice", "paper", cut}
    assert rows[cut]["entries"] == min(other.size, lattice.size)
    kept, (winners, margins) = runs[cut].selected, runs[whole]
    assert margins[kept].min() >= margins[winners & ~kept].max()


def test_pins_count_only_in_the_lattices_own_row(lattice, rated):
    report = results_table(lg.optimize(lattice, pins={"red tape": False}), rated)
    rows = by_method(report)
    assert [rows[name]["correct"] for name in ("lattice", "no-pins")] == [2, 3]
    assert rows["count"]["entries"] == lattice.size
    assert "with pins" in report.rows[0][0]


def test_a_copy_without_its_corpus_gets_the_rows_that_need_none(lattice, rated):
    report = results_table(replace(lattice, corpus=None), rated)
    assert list(by_method(report)) == ["lattice", "no-clearing", "no-overlap", "count", "minlpr"]
    assert "leaves its corpus out" in str(report)


def test_a_rival_is_run_once_for_a_corpus_and_again_if_its_entry_is_damaged(
    lattice, default, lexicon_cache, monkeypatch
):
    calls, real = [], methods.local_maxs

    def local_maxs(units):
        calls.append(units)
        return real(units)

    monkeypatch.setattr(methods, "local_maxs", local_maxs)
    first = Methods(lattice)["localmaxs"]
    np.testing.assert_array_equal(Methods(default)["localmaxs"], first)
    assert len(calls) == 1
    next(lexicon_cache.iterdir()).write_bytes(b"PAR1")
    np.testing.assert_array_equal(Methods(lattice)["localmaxs"], first)
    assert Methods(lattice_of(["red/JJ tape/NN"] * 2))["localmaxs"].selected.tolist() == [True]
    assert len(calls) == 3


def test_each_method_says_what_it_made_of_a_phrase(lattice):
    runs = Methods(lattice)
    phrase, found = outcomes(runs, "kept * under", RIVALS)
    own, local = found[0], found[4]
    assert (phrase, own.chosen, own.neighbours) == ("keep * under", False, ["keep * under wrap"])
    assert (local.method, local.detail) == ("LocalMaxs", "finds no gapped phrases")
    commonest = lattice.nodes.sort_by([("count", "descending")])["phrase"][0].as_py()
    assert outcomes(runs, commonest, ["count"])[1][1][:3] == ("Count ranking", True, "ranked 1")
    with pytest.raises(lg.LatticeGraphError, match="not a candidate"):
        outcomes(runs, "tape red")


def test_the_command_prints_text_markdown_and_tsv(built, rated):
    assert "7 rated items, of which 6 are candidates" in command(built, rated).stdout
    table = command(built, rated, "--methods", "pmi,LPRseg", "--format", "Markdown").stdout
    assert [line.split(" | ")[0] for line in table.splitlines()[4:7]] == [
        "| Paper's model", "| PMI ranking", "| LPRseg (reconstruction)",
    ]  # fmt: skip
    printed = command(built, rated, "--methods=count", "--shape=gapped", "--format=tsv").stdout
    rows = list(csv.DictReader(printed.splitlines(), delimiter="\t"))
    assert [(row["method"], row["items"]) for row in rows] == [("lattice", "2"), ("count", "2")]
    assert "glue" in command(built, "--phrase", "red tape", "--methods", "localmaxs").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--methods", "dice"], "no method 'dice'.*lprseg"),
        (["--rivals", "--shape", "round"], "no 'round' items"),
        (["--all-items"], "go with --rivals"),
        (["--phrase", "red tape"], "either"),
    ],
)
def test_options_that_do_not_fit_are_refused(built, rated, options, message):
    with pytest.raises(lg.LatticeGraphError, match=message):
        command(built, rated, *options)


def test_a_missing_file_ends_the_command_with_its_name(built):
    done = run("evaluate", built, "absent.txt")
    assert (done.returncode, done.stdout) == (1, "")
    assert "absent.txt: there is no such file" in done.stderr


def test_against_a_list_methods_are_compared_by_recall_alone(default):
    listed = source("red tape\nkeep * under wrap\nnick of\nof the\n")
    report = results_table(default, listed, methods=["count", "localmaxs"])
    assert report.header[1:5] == ("Entries", "Found", "Recall", "Recall contiguous")
    assert not {"precision", "f"} & set(report.table.column_names)
    own, *others = report.table.to_pylist()
    leads = [own["recall"] - row["recall"] for row in others]
    assert any(leads) and [row["lead"] for row in others] == pytest.approx(leads)
    assert "first row's recall" in str(report)
