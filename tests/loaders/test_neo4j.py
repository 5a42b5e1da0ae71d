import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

import networkx as nx
import pytest

import lattice_graph as lg
import loaders
from lattice_graph.api.saving import optimize_folder
from lattice_graph.cli import load, optimize, query
from lattice_graph.lexicon.judgements import judge, read_judgements
from lattice_graph.progress import Listener, listening
from loaders.words import word_graph
from tests.lexicon.test_decisions import apply_judgements
from tests.loaders.server import variables
from tests.loaders.support import WRAPS, assert_same, covered_losers
from tests.support import run

EVERYTHING = "MATCH (n) RETURN count(n), sum(COUNT { (n)-->() })"


class Interrupting(Listener):
    """Presses Ctrl-C once, as a stage starts."""

    def __init__(self, step):
        self.steps = [step]

    @contextmanager
    def stage(self, title, total):
        if self.steps and title.startswith(self.steps[0]):
            self.steps.pop()
            raise KeyboardInterrupt
        yield lambda steps: None


@pytest.fixture
def cypher(server):
    """Unguarded Cypher, as someone would type it into Neo4j Browser."""
    with server.session() as session:
        yield lambda query, **parameters: session.run(query, parameters).values()


@pytest.fixture
def part(lattice):
    return loaders.competing_part(lattice)


@pytest.mark.parametrize("name", ["planted", "imported"])
def test_a_round_trip_changes_nothing(server, lattice, name):
    assert_same(loaders.from_neo4j(name, server), lattice)


def test_odd_text_and_a_boundary_survive_the_trip(server):
    graph = nx.DiGraph([("a\x1fb c 'd\\", "č 語", {"cover": 1e-300})])
    graph.add_nodes_from(graph, score=5, display="", min_lpr=float("inf"))
    graph.add_node("frozen one", score=1 / 3, frozen=True)
    odd = loaders.from_networkx(graph)
    loaders.to_neo4j(odd, "it's `odd`", server)
    assert_same(loaders.from_neo4j("it's `odd`", server), odd)


def test_phrases_are_found_by_index(neo4j):
    (plan,) = neo4j.query("EXPLAIN MATCH (n:Ngram {phrase: 'red tape'}) RETURN n").rows
    assert "NodeIndexSeek" in plan[0]


def test_loading_twice_gives_the_same_graph_and_dropping_leaves_nothing(server, part, cypher):
    empty = cypher(EVERYTHING)
    with ThreadPoolExecutor(2) as pool:  # even at the same moment
        list(pool.map(lambda _: loaders.to_neo4j(part, "twice", server), range(2)))
    assert_same(loaders.from_neo4j("twice", server), part)
    assert (
        cypher(EVERYTHING)[0][0] == empty[0][0] + len(part.nodes) + len(word_graph(part).words) + 1
    )
    loaders.drop_from_neo4j("twice", server)
    assert cypher(EVERYTHING) == empty


@pytest.mark.parametrize("step", ["Loading OVERLAPS", "Switching"])
def test_an_interrupted_load_leaves_the_earlier_one(server, lattice, part, cypher, step):
    loaders.to_neo4j(part, "interrupted", server)
    clean = cypher(EVERYTHING)
    with listening(Interrupting(step)), pytest.raises(KeyboardInterrupt):
        loaders.to_neo4j(lattice, "interrupted", server)
    assert_same(loaders.from_neo4j("interrupted", server), part)
    assert cypher("MATCH (n:Ngram {lattice: 'interrupted'}) RETURN count(n)") == [[len(part.nodes)]]
    loaders.to_neo4j(part, "interrupted", server)
    assert cypher(EVERYTHING) == clean


def test_an_interrupted_first_load_leaves_no_phrases_in_sight(server, part, cypher):
    empty = cypher(EVERYTHING)
    with listening(Interrupting("Loading OVERLAPS")), pytest.raises(KeyboardInterrupt):
        loaders.to_neo4j(part, "unfinished", server)
    assert cypher("MATCH (n:Ngram {lattice: 'unfinished'}) RETURN count(n)") == [[0]]
    loaders.drop_from_neo4j("unfinished", server)
    assert cypher(EVERYTHING) == empty


def test_a_switch_too_large_for_one_step_is_finished_before_an_interruption_is_obeyed(
    server, part, monkeypatch
):
    monkeypatch.setattr("loaders.neo4j.loading._HEAP_PER_NODE", 1 << 20)
    dearer = lg.optimize(part, C=40)
    loaders.to_neo4j(part, "large", server)
    with listening(Interrupting("Showing")), pytest.raises(KeyboardInterrupt):
        loaders.to_neo4j(dearer, "large", server)
    assert_same(loaders.from_neo4j("large", server), dearer)


def test_two_lattices_are_compared_in_one_query(server, neo4j, part):
    dearer = lg.optimize(part, C=40)
    loaders.to_neo4j(dearer, "dearer", server)
    found = neo4j.query(
        "MATCH (a:Ngram {lattice: $lattice}), (b:Ngram {lattice: 'dearer', phrase: a.phrase}) "
        "WHERE a.selected <> b.selected RETURN a.phrase"
    )
    flipped = lg.flips(part, dearer)["phrase"].to_pylist()
    assert flipped and sorted(row[0] for row in found.rows) == sorted(flipped)


@pytest.mark.parametrize(
    "addition",
    [
        "CREATE (:Ngram {lattice: $name, phrase: 'mine'})",
        "CREATE (:Lattice {name: $name})",
        "MATCH (n:Ngram {lattice: $name, phrase: 'red tape'}) CREATE (:Note)-[:ABOUT]->(n)",
        "MATCH (n:Ngram {lattice: $name, phrase: 'red tape'}) SET n.note = 'mine'",
        "MATCH (n:Ngram {lattice: $name, phrase: 'red tape'}) SET n:Idiom",
    ],
)
def test_what_others_added_is_never_lost(server, part, cypher, addition):
    loaders.to_neo4j(part, addition, server)
    cypher(addition, name=addition)
    before = cypher(EVERYTHING)
    with pytest.raises(lg.LatticeGraphError, match="did not put there"):
        loaders.to_neo4j(part, addition, server)
    with pytest.raises(lg.LatticeGraphError, match="did not put there"):
        loaders.drop_from_neo4j(addition, server)
    assert cypher(EVERYTHING) == before


@pytest.mark.parametrize(
    "edit",
    [
        "MATCH (n)-[r]-() SET r.cover = 0, r.clear = 1, r.overlap = 0",
        "MATCH (n)-[r]-() DELETE r",
        "SET n.pinned = true",
    ],
)
def test_decisions_follow_an_edit_and_are_written_back(server, lattice, cypher, edit):
    _, loser = covered_losers(lattice)[0]
    node = "MATCH (n:Ngram {lattice: 'edited', phrase: $phrase})"
    loaders.to_neo4j(lattice, "edited", server)
    cypher(f"{node} {edit}", phrase=loser)
    expected = lg.optimize(loaders.from_neo4j("edited", server), C=3.9)
    loaders.optimize_neo4j("edited", server, C=3.9)
    assert cypher(f"{node} RETURN n.status, n.selected", phrase=loser) == [["won", True]]
    assert_same(loaders.from_neo4j("edited", server), expected)


def test_the_command_decides_an_edited_lattice_and_saves_it_with_its_corpus(
    server, scored, cypher, tmp_path
):
    original = lg.load(scored)
    loaders.to_neo4j(original, "scored", server)
    cypher("MATCH (n:Ngram {lattice: 'scored', phrase: 'red tape'}) SET n.pinned = false")
    done = run("optimize", scored, "--neo4j", "-o", tmp_path / "new", env=variables(server))
    assert "“red tape”" in done.stdout
    saved = lg.load(tmp_path / "new")
    assert_same(saved, lg.optimize(original, pins={"red tape": False}))
    assert_same(loaders.from_neo4j("scored", server), saved)
    assert saved.corpus is not None and lg.load(scored).pins == {}


def test_pins_made_in_neo4j_and_in_the_folder_meet(server, folder, cypher, tmp_path):
    judge(folder, {"red tape": {"judgement": "rejected"}, "thank you": {"note": "a formula"}})
    apply_judgements(folder)
    loaders.to_neo4j(lg.load(folder), "pins", server)
    cypher("MATCH (n:Ngram {lattice: 'pins', phrase: 'by and large'}) SET n.pinned = false")
    review = judge(folder, {"red tape": {"judgement": ""}})
    optimize_folder(folder, pins={"under wrap": True})
    both = {"by and large": False, "under wrap": True}
    for output in (None, tmp_path / "copy", folder):
        loaders.optimize_neo4j("pins", server, source=folder, output=output)
        assert loaders.from_neo4j("pins", server).pins == both
        assert not output or (lg.load(output).pins, read_judgements(output)) == (both, review)
    optimize_folder(folder, pins=dict.fromkeys(both))
    judge(folder, {"red tape": {"judgement": "accepted"}})
    loaders.optimize_neo4j("pins", server, source=folder)
    assert_same(loaders.from_neo4j("pins", server), lg.load(folder))


def test_pins_made_in_neo4j_outlive_loading_again(server, folder, corpus_file, cypher, caplog):
    def reloaded(lattice):
        loaders.to_neo4j(lattice, "again", server)
        return loaders.from_neo4j("again", server)

    optimize_folder(folder, pins={"under wrap": True, "thank you": False})
    reloaded(lg.optimize(folder, pins={"red tape": False}))
    pin = "MATCH (n:Ngram {lattice: 'again', phrase: $phrase}) SET n.pinned = $pin"
    cypher(pin, phrase="by and large", pin=False)
    cypher(pin, phrase="under wrap", pin=None)
    optimize_folder(folder, pins={"thank you": None})
    made = {"by and large": False, "under wrap": None}
    for _ in range(2):
        assert_same(reloaded(folder), lg.optimize(folder, pins=made))
    assert "keeps 2 pins set or freed in Neo4j (“by and large”, “under wrap”)" in caplog.text
    assert lg.load(folder).pins == {"under wrap": True}
    cypher("MATCH (n:Ngram {lattice: 'again', phrase: 'red tape'}) SET n.score = 0.5")
    caplog.clear()
    with listening(Interrupting("Loading phrases")), pytest.raises(KeyboardInterrupt):
        reloaded(folder)
    assert "edits to its scores, edges and settings are lost once this load ends" in caplog.text
    assert loaders.from_neo4j("again", server)["red tape"]["score"] == 0.5
    lg.build(corpus_file, folder, model="paper", max_length=3)
    assert reloaded(folder).pins == {"by and large": False}
    lg.build(corpus_file, folder, model="paper", max_length=2)
    assert reloaded(folder).pins == {} and "cannot take 1 pin" in caplog.text


def test_a_misspelt_property_gets_a_warning(neo4j, caplog):
    neo4j.query("MATCH (n:Ngram) RETURN n.cuont LIMIT 1")
    assert "cuont" in caplog.text


def test_the_embedded_engines_spelling_gets_neo4js(neo4j):
    with pytest.raises(lg.LatticeGraphError, match=r"On Neo4j, write type\(r\)"):
        neo4j.query("MATCH ()-[r]->() RETURN label(r)")


def test_the_commands_load_and_query_without_showing_the_password(server, built, lattice):
    environment = variables(server)
    loaded = run("load", built, "--competing", "--name", "typed", env=environment)
    asked = run(
        "query", built, "look-up", "-p", f"phrase={WRAPS}", "--neo4j", "--name", "typed",
        env=environment,
    )  # fmt: skip
    assert "'typed'" in loaded.stdout and f"\t{lattice[WRAPS]['count']}\t" in asked.stdout
    assert server.password not in f"{loaded.stdout}{loaded.stderr}{asked.stderr}{server!r}"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"password": "not-the-password"}, "refused the user name or password"),
        ({"password": None}, "needs a password"),
        ({"database": "elsewhere"}, "no database called 'elsewhere'"),
        ({}, "no lattice called 'missing'. It has: .*planted"),
    ],
)
def test_a_failure_to_connect_names_its_cause(server, change, cause):
    with pytest.raises(lg.LatticeGraphError, match=cause) as caught:
        loaders.Neo4j("missing", server=replace(server, **change)).query("RETURN 1")
    assert "not-the-password" not in str(caught.value)


def test_a_server_that_is_down_is_named(part):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        uri = f"bolt://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(lg.LatticeGraphError, match=f"cannot be reached at {uri}"):
            loaders.to_neo4j(part, "any", loaders.Server(uri))


def test_a_password_in_the_address_is_refused_and_not_shown():
    with pytest.raises(lg.LatticeGraphError, match="NEO4J_PASSWORD") as caught:
        loaders.Server("bolt://neo4j:hunter22@127.0.0.1:1")
    assert "hunter22" not in str(caught.value)


@pytest.fixture
def namesakes(server, built, scored, tmp_path, monkeypatch):
    """Two lattices and a copy of the first, in folders with one name. The first is loaded."""
    for variable, value in variables(server).items():
        monkeypatch.setenv(variable, value)
    folders = [
        shutil.copytree(source, tmp_path / str(number) / "my.lattice")
        for number, source in enumerate([built, scored, built])
    ]
    load.load(folders[0])
    yield folders
    for graph in loaders.neo4j_lattices():
        if graph["name"].startswith("my"):
            loaders.drop_from_neo4j(graph["name"])


def as_released(cypher):
    cypher("MATCH (l:Lattice {name: 'my'}) REMOVE l.identity, l.folder, l.folder_pins, l.scoring")


def revision(folder):
    return (folder / "manifest.json").read_text("utf-8")


@pytest.mark.parametrize("released", [False, True])
def test_a_folder_never_meets_the_graph_of_its_namesake(namesakes, cypher, released):
    first, other, copy = namesakes
    if released:
        as_released(cypher)
    for folder in [other] if released else [other, copy]:
        before = revision(folder)
        for command in (
            lambda folder: optimize.optimize(folder, neo4j=True, output=folder),
            lambda folder: query.query(folder, "RETURN 1", neo4j=True),
            lambda folder: load.load(folder, drop=True),
            load.load,
        ):
            with pytest.raises(lg.LatticeGraphError, match="'my' in Neo4j is another lattice"):
                command(folder)
        assert revision(folder) == before
    with pytest.raises(lg.LatticeGraphError, match="holds a whole lattice"):
        optimize.optimize(other, neo4j=True, name="my", output=other)
    with pytest.raises(lg.LatticeGraphError, match="another lattice"):
        load.load(other, name="my")

    load.load(other, name="my other")
    with loaders.Neo4j(other) as engine:
        assert engine.query("RETURN $lattice").rows == [("my other",)]
    moved = first.parent.rename(first.parent.with_name("moved")) / first.name
    cypher("MATCH (n:Ngram {lattice: 'my', phrase: 'red tape'}) SET n.pinned = false")
    optimize.optimize(moved, neo4j=True, output=moved)
    saved = lg.load(moved)
    assert saved.pins == {"red tape": False} and saved.corpus and saved.slots is not None
    load.load(moved)


def test_a_rebuilt_folder_replaces_its_graph_but_is_not_answered_from_it(namesakes):
    first, other, _ = namesakes
    with loaders.Neo4j(first) as engine:
        assert len(engine.query("RETURN 1"))
        lg.save(other, first)
        with pytest.raises(lg.LatticeGraphError, match="an earlier build"):
            engine.query("RETURN 1")
        load.load(first)
        assert len(engine.query("RETURN 1"))


@pytest.mark.parametrize("released", [False, True])
def test_a_part_never_replaces_the_whole(namesakes, cypher, lattice, tmp_path, released):
    folder, file = namesakes[0], tmp_path / "part.graphml"
    if released:
        as_released(cypher)
    cypher("MATCH (n:Ngram {lattice: 'my', phrase: 'red tape'}) SET n.pinned = false")
    before = revision(folder)
    load.load(folder, graphml=tmp_path / "whole.graphml")
    for name, part in (("competing", {"competing": True}), (WRAPS, {"around": WRAPS})):
        load.load(folder, **part)
        load.load(folder, **part, graphml=file)
        with pytest.raises(lg.LatticeGraphError, match="whole lattice"):
            load.load(folder, **part, name="my")
        with pytest.raises(lg.LatticeGraphError, match="whole lattice"):
            optimize.optimize(folder, neo4j=True, name=f"my: {name}", output=folder)
        with pytest.raises(lg.LatticeGraphError, match="whole lattice"):
            loaders.to_neo4j(loaders.read_graphml(file), "my")
        with pytest.raises(lg.LatticeGraphError, match="whole lattice"):
            lg.save(loaders.read_graphml(file), folder)
        with pytest.raises(lg.LatticeGraphError, match="whole lattice"):
            optimize.optimize(file, output=tmp_path / "whole.graphml")
    whole = loaders.from_neo4j(folder)
    assert (len(whole.nodes), whole.pins) == (len(lattice.nodes), {"red tape": False})
    assert revision(folder) == before
