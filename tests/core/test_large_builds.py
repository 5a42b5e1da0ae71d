"""What large corpora need: resuming, a memory budget and far positions."""

import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import lattice_graph as lg
from lattice_graph.corpus.corpus import per_corpus_on_disk
from lattice_graph.lattice.building import remodel
from lattice_graph.lattice.folder.store import rewriting
from lattice_graph.progress import listening
from lattice_graph.runtime import memory
from lattice_graph.runtime.kernels import Groups
from lattice_graph.runtime.storage import create_array
from lattice_graph.settings import Settings
from lattice_graph.statistics.matcher import Queries, find_matches, pattern_trie
from lattice_graph.statistics.ngrams import Ngrams
from lattice_graph.statistics.spans import WIDTH_BITS, Stream
from tests.support import (
    Watcher,
    environment,
    not_on_windows,
    planted_text,
    run,
    same_lattice,
    with_links,
)


def interrupt():
    raise KeyboardInterrupt


def interrupted_build(text, folder):
    with listening(Watcher("Counting overlaps", interrupt)), pytest.raises(KeyboardInterrupt):
        lg.build(text, folder)


def test_an_interrupted_build_goes_on_from_its_last_stage(text, whole, tmp_path):
    interrupted_build(text, tmp_path)
    with pytest.raises(lg.LatticeGraphError, match="has not finished"):
        lg.load(tmp_path)
    with listening(watcher := Watcher()):
        lg.build(text, tmp_path, threads=1)
    assert "Counting overlaps" in watcher.stages
    assert not {"Reading tokens", "Counting word contexts"} & set(watcher.stages)
    assert same_lattice(lg.load(tmp_path), whole)
    assert os.name == "nt" or not (tmp_path / ".work").exists()  # Windows keeps a mapped file


def test_a_mistyped_command_does_not_cost_the_finished_stages(text, whole, tmp_path):
    interrupted_build(text, tmp_path)
    for corpus, options in ((text.with_name("typo.vrt"), {}), (text, {"tagset": "pen"})):
        with pytest.raises(lg.LatticeGraphError):
            lg.build(corpus, tmp_path, **options)
    with listening(watcher := Watcher()):
        assert same_lattice(lg.build(text, tmp_path), whole)
    assert not {"Reading tokens", "Counting word contexts"} & set(watcher.stages)


def test_new_settings_keep_only_the_corpus(text, tmp_path):
    interrupted_build(text, tmp_path)
    with listening(watcher := Watcher()):
        resumed = lg.build(text, tmp_path, min_count=9)
    assert "Reading tokens" not in watcher.stages
    assert same_lattice(resumed, lg.build(text, min_count=9))


@not_on_windows("a file has no second date of change")
def test_a_changed_input_is_noticed_even_with_the_same_size_and_date(tmp_path):
    (texts := tmp_path / "texts").mkdir()
    (path := texts / "a.vrt").write_text(planted_text())
    interrupted_build(texts, tmp_path / "out")
    before = path.stat()
    path.write_text(planted_text().replace("tape", "wine"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with listening(watcher := Watcher()):
        assert "red wine" in lg.build(texts, tmp_path / "out")
    assert any("has changed" in notice for notice in watcher.notices)


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_a_killed_build_leaves_the_old_lattice_and_can_be_finished(
    text, whole, folder, lattice, name
):
    command = [sys.executable, "-m", "lattice_graph", "build", text, "-o", folder]
    hear = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job would not
    options = {"stderr": subprocess.PIPE, "text": True, "env": environment(), "preexec_fn": hear}
    with subprocess.Popen(command, **options) as build:
        while not list(folder.glob(".work/*.json")):
            assert build.poll() is None
            time.sleep(0.002)
        build.send_signal(getattr(signal, name))
        said = build.stderr.read()
    assert build.returncode and "Traceback" not in said
    assert ("Interrupted" in said) == (name == "SIGINT")
    assert same_lattice(lg.load(folder), lattice)
    assert run("build", text, "-o", folder).returncode == 0
    assert same_lattice(lg.load(folder), whole)


def test_a_tight_budget_puts_the_corpus_on_disk_and_changes_nothing(
    text, whole, tmp_path, monkeypatch
):
    monkeypatch.setattr(memory, "_LEAST", 0)
    built = lg.build(text, tmp_path, memory="200K")
    assert isinstance(built.corpus.tokens.base, np.memmap)
    assert same_lattice(built, whole)


def test_positions_past_two_to_the_31st_are_found(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "posix_fallocate", raising=False)  # sparse files take no room
    far = 2**31 + 7
    tokens = create_array(tmp_path / "tokens.npy", far + 9, np.int32)
    gaps = create_array(tmp_path / "gaps.npy", far + 9, np.uint8)
    tokens[[5, 6, far, far + 1]] = [1, 2, 1, 2]
    ngram = Ngrams(np.array([0, 2]), np.array([1, 2], np.int32), np.zeros(1, np.int32))
    trie = pattern_trie(ngram, Queries(*np.array([[0], [-1], [0], [0]])))
    anchors = Groups(np.array([0, 2]), np.array([5, far], np.uint32))
    spans, _ = find_matches(trie, Stream(tokens, gaps, np.arange(3, dtype=np.int32)), anchors)
    assert (spans >> WIDTH_BITS).tolist() == [5, far]


def test_a_phrase_of_very_common_words_is_explained_from_a_sample(whole, monkeypatch):
    phrase = "keep * under wrap"
    covered = remodel(whole, Settings(model="paper"))  # where counts alone decide a hard cover
    exact, first = lg.profile(whole, phrase), lg.concordance(whole, phrase).lines[5:15]
    for name, value in {"_AFFORDABLE": 8, "_ENOUGH": 300, "_ANCHORS": 16}.items():
        monkeypatch.setattr(f"lattice_graph.statistics.occurrences.{name}", value)
    sampled = lg.profile(whole, phrase)
    assert (sampled.count, sampled.sampled, exact.sampled) == (800, 300 / 800, 1)
    assert sum(wording.times for wording in sampled.wordings) == pytest.approx(300, rel=0.2)
    assert "about 9" in lg.explain(covered, "under wraps").verdict
    page = lg.concordance(whole, phrase, offset=5, limit=10)
    assert (page.total, page.lines) == (800, first)


def test_more_candidates_than_memory_holds_are_refused_at_once(corpus_file, monkeypatch):
    monkeypatch.setattr("lattice_graph.statistics.candidates.machine_memory", lambda: 100_000)
    with pytest.raises(lg.LatticeGraphError, match="Or raise `min_count=`"):
        lg.build(corpus_file)


def test_a_build_leaves_its_graph_ready_for_the_first_question(corpus_file, tmp_path, monkeypatch):
    monkeypatch.setattr("lattice_graph.lattice.folder.unpacked.LARGE", 0)
    monkeypatch.setenv("LATTICE_GRAPH_CACHE", str(tmp_path / "cache"))
    built = lg.build(corpus_file, tmp_path / "out")
    with monkeypatch.context() as patch:
        patch.delattr("lattice_graph.lattice.lattice.competition_graph")
        answers = {str(lg.explain(one, "red tape")) for one in (built, lg.load(tmp_path / "out"))}
    monkeypatch.setenv("LATTICE_GRAPH_CACHE", str(tmp_path / "empty"))
    assert answers == {str(lg.explain(lg.load(tmp_path / "out"), "red tape"))}


def test_a_large_lattice_is_unpacked_once_and_never_stale(folder, lattice, tmp_path, monkeypatch):
    monkeypatch.setattr("lattice_graph.lattice.folder.unpacked.LARGE", 0)
    monkeypatch.setenv("LATTICE_GRAPH_CACHE", str(tmp_path / "cache"))
    for unpacks in (True, False):
        with listening(watcher := Watcher()):
            opened = lg.load(folder)
            assert str(lg.explain(opened, "red tape")) == str(lg.explain(lattice, "red tape"))
        assert bool(watcher.stages) == unpacks
    for price in (5, 6, 7):
        lg.save(lg.optimize(lg.load(folder), C=price), folder)
        expected = lg.optimize(lattice, C=price)
        with listening(watcher := Watcher()):
            assert lg.load(folder).cost == expected.cost
        assert not watcher.stages  # saving has unpacked it
        assert same_lattice(lg.load(folder), expected)
    kept = len(list((tmp_path / "cache" / "unpacked").iterdir()))
    assert kept == 2 or os.name == "nt"  # which keeps one that is still mapped


def test_a_large_corpus_is_surveyed_once_and_never_stale(corpus_file, tmp_path, monkeypatch):
    monkeypatch.setattr("lattice_graph.lattice.folder.unpacked.LARGE", 0)
    monkeypatch.setenv("LATTICE_GRAPH_CACHE", str(tmp_path / "cache"))
    folder, surveys = tmp_path / "out", []

    def size(corpus):
        surveys.append(len(corpus))
        return len(corpus)

    survey, first = per_corpus_on_disk(size), len(lg.build(corpus_file, folder).corpus)
    assert survey(lg.load(folder).corpus) == first
    with rewriting(folder) as write:
        write(lg.optimize(folder, C=5), decisions_only=True)
    assert (survey(lg.load(folder).corpus), surveys) == (first, [first])
    for path in (tmp_path / "cache" / "vocabularies").iterdir():
        path.write_bytes(path.read_bytes()[:-1])
    assert (survey(lg.load(folder).corpus), surveys) == (first, [first, first])
    (tmp_path / "b.vrt").write_text("red\tJJ\tred\ntape\tNN\ttape\n" * 9, encoding="utf-8")
    second = len(lg.build([corpus_file, tmp_path / "b.vrt"], folder).corpus)
    assert survey(lg.load(folder).corpus) == second != first


def test_a_large_lexicons_families_are_kept_and_never_stale(tmp_path, monkeypatch):
    lattices = [lg.example(), lg.optimize(lg.example(), C=8)]
    expected = [lattice.family_heads.tolist() for lattice in lattices]
    monkeypatch.setattr("lattice_graph.lattice.lattice._MANY_WINNERS", 0)
    monkeypatch.setenv("LATTICE_GRAPH_CACHE", str(tmp_path))
    for _ in range(2):
        assert [replace(lattice).family_heads.tolist() for lattice in lattices] == expected
        monkeypatch.setattr("lattice_graph.lattice.lattice.family_heads", None)


def test_a_question_imports_neither_pandas_nor_linear_algebra(corpus_file, tmp_path):
    lg.build(corpus_file, tmp_path / "out")
    command = [sys.executable, "-X", "importtime", "-m", "lattice_graph", "explain"]
    command += [tmp_path / "out", "red tape"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert " numba.core" in done.stderr
    assert " pandas.core" not in done.stderr and " scipy.linalg._" not in done.stderr


@with_links
def test_an_unreadable_input_is_not_blamed_on_the_output(tmp_path):
    (texts := tmp_path / "texts").mkdir()
    (texts / "loop").symlink_to("loop")
    with pytest.raises(lg.InputError, match="loop: it cannot be read"):
        lg.build(texts, tmp_path / "out")
