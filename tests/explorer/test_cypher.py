import time
from urllib.parse import parse_qs, urlencode

import psutil
import pytest
from playwright.sync_api import expect

from loaders import to_neo4j
from loaders.cypher.dialect import EMBEDDED
from loaders.schema import name_of
from tests.explorer.driving import EXPLORE, choose, enter, serving
from tests.explorer.tabs import new_tab
from tests.loaders import server as neo4j
from tests.support import require

RUNAWAY = (
    "MATCH (a:Ngram), (b:Ngram), (c:Ngram), (d:Ngram), (e:Ngram) "
    "WHERE a.count * b.count * c.count + d.count = e.count - 1000000 RETURN count(*)"
)


def run(page, cypher):
    page.get_by_label("Query", exact=True).fill(cypher)
    page.get_by_label("Query", exact=True).press("Control+Enter")


def run_away(context, address):
    """A bare tab, as ours would wait for the answer."""
    page = context.new_page()
    page.goto(f"{address}&{urlencode({'query-look-up': RUNAWAY, 'run': 1})}")
    expect(page.get_by_role("main").get_by_role("button", name="Stop")).to_be_visible()
    return page


def stop(page):
    page.get_by_role("main").get_by_role("button", name="Stop").click()
    expect(page.get_by_text("You stopped the query.")).to_be_visible()
    page.close()


def until(holds):
    """Sooner than the query's time limit would bring it about."""
    deadline = time.monotonic() + 15
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_questions_about_a_phrase_are_drawn_and_a_runaway_holds_up_no_one(
    visit, context, server, built, tmp_path
):
    pytest.importorskip(EMBEDDED)
    page = visit("phrase", built, q="under wraps")
    page.get_by_role("link", name="Ask the graph about this").click()
    expect(page.locator("a.node", has_text="(under wrap)")).to_be_visible()
    expect(page.locator("path.cover > title").first).to_contain_text("under wraps")

    choose(page, "Start from", "Which winners stand against")
    expect(page.get_by_role("textbox", name="phrase")).to_have_value("under wrap")
    enter(page, "phrase", "red tape", exact=False)
    expect(page.get_by_text("It won, so nobody beat it.")).to_be_visible()

    other = run_away(context, server.address("cypher", lattice=built))
    run(page, "MATCH (n:Ngram {phrase: 'red tape'}) RETURN 0.0004 AS `<i>n</i>`, '**x**' AS phrase")
    expect(page.locator("th, td")).to_have_text(["<i>n</i>", "phrase", "0.0004", "**x**"])
    workers = psutil.Process(server.pid).children()
    stop(other)
    until(lambda: not all(worker.is_running() for worker in workers))

    run(page, "MATCH (n:Ngram {phrase: 'keep * under wrap'}) RETURN n.display")
    expect(page.locator("a.node")).to_contain_text("(keep * under wrap)")
    both = "MATCH (n:Ngram {phrase: 'keep * under wrap'}), (m:Ngram {phrase: 'under wrap'})"
    run(page, f"{both} RETURN n.phrase, n.display, m.display")
    expect(page.locator("td a")).to_have_count(3)
    links = page.locator("td a").evaluate_all("all => all.map((a) => new URL(a.href).search)")
    opened = [parse_qs(link[1:])["q"][0] for link in links]
    assert opened == ["keep * under wrap", "keep * under wrap", "under wrap"]
    run(page, f"COPY (MATCH (n:Ngram) RETURN n.phrase) TO '{tmp_path / 'out.csv'}'")
    expect(page.locator(".problem")).to_contain_text("COPY")
    assert not list(tmp_path.iterdir())


def test_neo4j_answers_are_drawn_too_and_stop_ends_its_transaction(
    context, built, lattice, tmp_path
):
    require(neo4j.available(), "Java and Neo4j (python -m tests.loaders.server)")
    with neo4j.running(tmp_path) as database:
        to_neo4j(lattice, name_of(built), database)
        login = neo4j.variables(database)
        with serving(*EXPLORE, built, env=login) as explorer, new_tab(context) as page:
            page.goto(explorer.address("cypher", recipe="neighbourhood"))
            page.get_by_role("radio", name="Neo4j").click()
            enter(page, "phrase", "kept * under wraps", exact=False)
            expect(page.locator("a.node", has_text="(under wrap)")).to_be_visible()

            def runaways():
                with database.session() as session:
                    queries = session.run("SHOW TRANSACTIONS YIELD currentQuery").value()
                return sum("(e:Ngram)" in query for query in queries)

            other = run_away(context, explorer.address("cypher", engine="Neo4j"))
            until(runaways)
            # The embedded engine has no list comprehensions.
            run(page, "MATCH (n:Ngram {phrase: 'red tape'}) RETURN [k IN [2] | k * n.count][0]")
            expect(page.locator("td")).to_have_text(["50"])
            assert runaways() == 1
            stop(other)
            until(lambda: not runaways())
