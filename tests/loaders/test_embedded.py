import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import lattice_graph as lg
import loaders
from loaders.cypher.dialect import _FOR_EMBEDDED, EMBEDDED
from loaders.embedded.engine import database_path
from loaders.tables import edge_tables
from tests.loaders.support import ENDS, WRAPS, assert_costs_follow_from_edges, covered_losers
from tests.support import run

SELECTED = "MATCH (n:Ngram {phrase: 'red tape'}) RETURN n.selected"


def test_it_holds_every_node_and_edge_with_every_attribute(embedded, lattice):
    columns = ", ".join(f"n.{name} AS {name}" for name in lattice.nodes.column_names)
    found = embedded.query(f"MATCH (n:Ngram) RETURN {columns} ORDER BY id")
    assert list(found) == lattice.nodes.to_pylist()
    for kind, edges in edge_tables(lattice).items():
        columns = ", ".join(f"r.{name} AS {name}" for name in edges.column_names[2:])
        found = embedded.query(
            f"MATCH (a)-[r:{kind}]->(b) RETURN a.id AS source, b.id AS target, {columns} "
            "ORDER BY source, target"
        )
        assert len(edges) and list(found) == edges.sort_by(ENDS).to_pylist()


def test_the_database_follows_the_folder_and_is_never_kept_in_it(folder, lattice):
    files = sorted(folder.rglob("*"))
    with loaders.Embedded(folder) as engine:
        assert not database_path(folder, engine.name).exists()
        assert engine.query(SELECTED).rows == [(True,)]
        assert database_path(folder, engine.name).exists() and sorted(folder.rglob("*")) == files
        outdated = database_path(folder, engine.name)
        changed = lg.optimize(lattice, C=3, clearing=False, pins={"red tape": False})
        lg.save(changed, folder)
        assert engine.query(SELECTED).rows == [(False,)]
        assert not outdated.exists()
        assert_costs_follow_from_edges(engine, changed)


def test_a_damaged_database_is_rebuilt_and_an_orphan_removed(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy.lattice")
    with loaders.Embedded(copy) as engine:
        engine.query(SELECTED)
    orphan, damaged = database_path(copy, "copy"), database_path(folder, "planted")
    shutil.rmtree(copy)
    damaged.parent.mkdir()
    damaged.write_bytes(b"not a database" * 1000)
    with loaders.Embedded(folder) as engine:
        assert engine.query(SELECTED).rows == [(True,)]
    assert not orphan.exists()


def test_costs_follow_from_edges_under_the_default_model_too(scored):
    with loaders.Embedded(scored) as engine:
        assert_costs_follow_from_edges(engine, lg.load(scored))


def test_threads_can_share_an_engine(embedded):
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda x: embedded.query("RETURN $x", {"x": x}).rows, range(20))
    assert list(answers) == [[(x,)] for x in range(20)]


def test_the_recipes_find_what_was_planted(embedded, lattice):
    longer, shorter = covered_losers(lattice)[0]
    assert longer in [row["winner"] for row in embedded.ask("who-beat", phrase=shorter)]
    assert "keep it under wrap" in [
        row["phrase"] for row in embedded.ask("gap-fillers", phrase=WRAPS)
    ]
    assert WRAPS in [row["phrase"] for row in embedded.ask("frames", word="Keep")]
    assert len(loaders.COOKBOOK) >= 15


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("MATCH ()-[r]->() RETURN type(r)", "On the embedded engine, write label(r)."),
        ("RETURN toString(1)", "to_string(x)"),
        ("RETURN reduce(a = 0, x IN [1] | a + x)", "list_reduce"),
        ("RETURN [x IN [1, 2] | x + 1]", "list_transform"),
        ("RETURN 1 AS order", "`order`"),
        ("RETURN round(1.5)", "round(x, 0)"),
        ("MATCH (n:Ngram) RETURN size((n)<--())", "COUNT { MATCH"),
        ("MATCH (n:Ngram) RETURN COUNT { (n)<--() }", "COUNT { MATCH"),
        ("MATCH (n:Ngram) RETURN [(n)-->(m) | m.phrase]", "collect()"),
        ("MATCH (n:Ngram) RETURN n {.phrase}", "{phrase: n.phrase}"),
        ("MATCH (n:Ngram WHERE n.count > 5) RETURN n", "after the whole pattern"),
        ("MATCH (n) WHERE n:Ngram RETURN n", "label(n)"),
        ("MATCH (n:Ngram) WITH n ORDER BY n.count RETURN n", "SKIP 0"),
        ("MATCH (n:Ngram) RETURN n.phrase + n.count", "+(STRING,INT64).\nTo join a number"),
        ("MATCH (n:Phrase) RETURN n", "The labels are Ngram"),
        ("MATCH (n:Ngram)", "ends with RETURN"),
        ("MATCH (n:Ngram) RETURN count(n) GROUP BY n.status", "no GROUP BY"),
        ("CALL db.labels()", "show_tables()"),
        ("MATCH (n:Ngram) RETURN n.cuont", "no property “cuont”.\nNgram has: "),
        ("MATCH (n:Ngram)-[r:OVERLAPS]->() RETURN r.cover", "overlap, shared"),
        ("MATCH (n) RETURN n.cuont", "\nWord has: "),
        ("WITH 'é' AS e\nMATCH (n:Ngram RETURN n", "line 2, column 16: Syntax error at “RETURN”"),
        ("MATCH (n:Ngram) RETURN (1", "Syntax error at the end"),
    ],
)
def test_neo4js_spelling_gets_the_one_that_works_here(embedded, query, advice):
    with pytest.raises(lg.LatticeGraphError) as caught:
        embedded.query(query)
    assert advice in str(caught.value)


@pytest.mark.parametrize("spelling", sorted(set(_FOR_EMBEDDED.values())))
def test_each_suggested_spelling_works(embedded, spelling):
    if (EMBEDDED, spelling) == ("kuzu", "random()"):
        pytest.skip("Kuzu has no random numbers")
    start = "MATCH (a:Ngram {phrase: $phrase})-[r:SUBSUMES]->(n:Ngram) "
    if spelling.startswith("(a)"):
        query = f"{start} MATCH {spelling} RETURN b"
    else:
        values = "'a b' AS text, [1, 2] AS list, 'true' AS word, 1.0 AS x"
        spelling = spelling.replace(" or ", ", ").replace("to_bool(x)", "to_bool(word)")
        query = f"{start} WITH *, {values} RETURN {spelling}"
    assert len(embedded.query(query, {"phrase": WRAPS}))


def test_a_spelling_with_another_meaning_here_gets_a_warning(embedded, caplog):
    assert embedded.query("UNWIND [1] AS x RETURN log(100), [5, 6][1]").rows == [(2.0, 5)]
    assert "base 10" in caplog.text and "lists start at 1" in caplog.text


def test_the_command_prints_tsv_without_loading_the_optimiser(built, embedded, lattice):
    embedded.query("RETURN 1")
    query = "MATCH (n:Ngram {phrase: $p}) WHERE n.count > $least RETURN n.count AS count, '=1' AS f"
    done = run(
        "query", built, "-", "-p", f"p={WRAPS}", "-p", "least=5",
        input=f"\ufeff{query};\r\n", env={"PYTHONPROFILEIMPORTTIME": "1"},
    )  # fmt: skip
    assert done.stdout == f"count\tf\n{lattice[WRAPS]['count']}\t'=1\n"
    assert "lattice_graph.runtime.kernels" not in done.stderr


def test_a_recipe_takes_a_phrase_as_it_is_written(built):
    done = run("query", built, "gap-fillers", "-p", "phrase=Kept * under wraps")
    assert "keep it under wrap\t" in done.stdout


def test_a_recipe_with_no_answer_says_what_became_of_the_phrase(built):
    done = run("query", built, "Who_beat", "-p", "phrase=red tape")
    assert done.returncode == 0 and "“red tape”. It won, so nobody beat it." in done.stderr
    assert "No rows. No decision was forced." in run("query", built, "pins").stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["who-bet"], "There is no recipe 'who-bet'"),
        (["who-beat"], "needs a value for $phrase"),
        (["safest", "-p", "limit=ten"], "limit must be a whole number"),
        (["RETURN $x", "-p", "x"], "NAME=VALUE"),
        (["RETURN 1", "--timeout", "0"], "time limit must be above 0"),
    ],
)
def test_a_wrong_command_names_the_cause(built, arguments, cause):
    done = run("query", built, *arguments)
    assert done.returncode == 1 and cause in done.stderr


@pytest.mark.skipif(EMBEDDED == "kuzu", reason="Kuzu refuses such a query")
def test_columns_with_one_name_are_all_kept_and_shown_as_text(embedded):
    result = embedded.query("RETURN 1 AS `<a>`, '<b>' AS `<a>`")
    assert list(result) == result.to_pandas().to_dict("records") == [{"<a>": 1, "<a>_2": "<b>"}]
    assert (
        "<th>&lt;a&gt;_2</th></tr></thead><tbody><tr><td>1</td><td>&lt;b&gt;</td>"
        in result._repr_html_()
    )


def test_a_lattice_in_memory_answers_with_its_own_decisions(lattice):
    with loaders.Embedded(lg.optimize(lattice, pins={"red tape": False})) as engine:
        assert engine.query(SELECTED).rows == [(False,)]


def test_where_there_is_no_engine_a_query_says_what_to_do(built, monkeypatch):
    monkeypatch.setitem(sys.modules, EMBEDDED, None)
    with pytest.raises(
        lg.LatticeGraphError, match=r"not installed(.|\n)*Python 3\.13, or ask a Neo4j"
    ):
        loaders.Embedded(built)
