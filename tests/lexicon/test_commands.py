"""What the commands put on a screen."""

import csv

import pytest

from lattice_graph.cli.main import COMMANDS
from tests.lexicon.texts import nouns
from tests.release.manual import Example, Reader
from tests.support import ROOT, run, vertical


def on_screen(arguments):
    return Reader(ROOT).run(Example(0, "sh", f"lattice-graph {arguments}"))


def test_help_lists_every_command_with_its_whole_sentence():
    listed = on_screen("--help").partition("Commands:")[2]
    assert "..." not in listed
    assert all(f"\n  {name} " in listed for name in COMMANDS)
    assert on_screen("--version").startswith("lattice-graph ")


@pytest.mark.parametrize(
    ("options", "expected"),
    [("", "keep something under"), ("--headword kept --details", "keep + noun"),
     ("--all", "-o tab")],
)  # fmt: skip
def test_a_screen_gets_a_short_table_and_not_the_whole_export(built, options, expected):
    shown = on_screen(f"export '{built}' {options}")
    assert expected in shown
    assert "\t" not in shown and len(shown.splitlines()) < 60


def test_a_recipe_takes_an_inflected_word_and_writes_a_file(built, tmp_path):
    done = run("query", built, "frames", "-p", "word=kept", "-o", tmp_path / "frames.csv")
    rows = list(csv.DictReader((tmp_path / "frames.csv").read_text("utf-8-sig").splitlines()))
    assert "keep * under wrap" in [row["phrase"] for row in rows]
    assert f"Wrote {len(rows)} row" in done.stderr


def test_annotate_gives_each_groups_share_without_printing_the_texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = ["red tape", "red tape x y", "x y z w v u", "x y"]
    (tmp_path / "essays.vrt").write_text(vertical(*([nouns(text)] for text in texts)))
    (tmp_path / "list.txt").write_text("red tape")
    assert "add --by half." in on_screen("annotate list.txt essays.vrt --tagset penn")
    shown = on_screen("annotate list.txt essays.vrt --tagset penn --by Half")
    assert [line.split() for line in shown.splitlines()[:3]] == [
        ["texts", "words", "share", "lowest", "median", "highest"],
        ["a", "2", "8", "25.0%", "0.0%", "50.0%", "100.0%"],
        ["b", "2", "6", "33.3%", "0.0%", "25.0%", "50.0%"],
    ]
    assert "red_tape" not in shown + on_screen("annotate list.txt essays.vrt --shares s.csv")
