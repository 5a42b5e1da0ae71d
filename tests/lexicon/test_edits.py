import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import lattice_graph as lg
from lattice_graph.lexicon import edits
from lattice_graph.lexicon.judgements import Judgement, judge, read_judgements

ACCEPT, REJECT, CLEAR = ({"judgement": one} for one in ("accepted", "rejected", ""))
PHRASES = st.sampled_from(["red tape", "under wrap", "keep * under wrap"])
PARTS = st.sampled_from([ACCEPT, REJECT, CLEAR, {"note": "x"}]) | st.fixed_dictionaries(
    {"merged_into": PHRASES}
)


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(PHRASES, PARTS), max_size=6))
def test_variants_stay_under_entries_and_undo_retraces_every_state(folder, made):
    lattice, states = lg.load(folder), []
    for phrase, parts in made:
        before = read_judgements(folder)
        try:
            edits.edit(lattice, {phrase: parts}, "tab")
        except lg.LatticeGraphError:
            assert read_judgements(folder) == before
            continue
        states.append(before)
        now = read_judgements(folder)
        for entry in {one.merged_into for one in now.values()} - {""}:
            own = now.get(entry, Judgement())
            assert not own.merged_into and own.judgement != "rejected"
            assert own.judgement == "accepted" or lattice[entry]["selected"]
    for state in reversed(states):
        edits.undo(folder, ["tab"])
        assert read_judgements(folder) == state
    assert edits.undo(folder, ["tab"]) is None


def test_undo_spares_what_another_said_since_even_if_they_agreed(folder):
    lattice = lg.load(folder)
    edits.judge_rest(lattice, ["a b", "c d", "e f"], "rejected", "one")
    edits.edit(lattice, {"a b": REJECT}, "two")
    judge(folder, {"c d": ACCEPT})
    assert edits.undo(folder, ["one"]) == ({"e f": REJECT}, 2)
    assert read_judgements(folder) == {"a b": Judgement("rejected"), "c d": Judgement("accepted")}


def test_an_edit_or_an_undoing_that_arrives_twice_is_made_once(folder):
    lattice = lg.load(folder)
    edits.edit(lattice, {"a b": ACCEPT}, "one", "first")
    edits.edit(lattice, {"c d": ACCEPT}, "one", "second")
    for _ in range(2):
        edits.undo(folder, ["one"], "third")
        edits.edit(lattice, {"c d": ACCEPT}, "one", "second")
    assert list(read_judgements(folder)) == ["a b"]


def test_added_phrases_are_marked_in_new_text_under_the_name_typed(folder, tmp_path):
    for typed in ("lose one's temper", "spill the beans"):
        edits.add_phrase(lg.load(folder), typed, "tab")
    for typed in ("beans", "yes, please", "a * b * c"):
        with pytest.raises(lg.LatticeGraphError):
            edits.add_phrase(lg.load(folder), typed, "tab")
    (text := tmp_path / "new.txt").write_text("She lost her temper. Then he spilled the beans.")
    marked = lg.annotate(folder, text).phrases["entry"].to_pylist()
    assert marked == ["lose one's temper", "spill the beans"]
    assert lg.entries(folder)["display"][-2:].to_pylist() == marked


def test_what_holds_punctuation_cannot_be_accepted(folder):
    with pytest.raises(lg.LatticeGraphError, match="cannot hold punctuation"):
        edits.edit(lg.load(folder), {"red , tape": ACCEPT}, "tab")
    assert not read_judgements(folder)
