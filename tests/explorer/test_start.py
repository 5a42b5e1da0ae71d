import re

import psutil
from playwright.sync_api import expect

import lattice_graph as lg
from explorer.server import launch
from tests.explorer.driving import EXPLORE, STREAMLIT, choose, click, enter, go, serving, settle
from tests.explorer.tabs import cut_off, new_tab
from tests.support import planted_text, run, vertical

AWKWARD = ["<script>alert(1)</script>", "**x**", "$x$", ":red[x]", "<img/src=x>", ":a:", "[a](b)"]


def test_uploaded_text_is_built_and_then_shown_as_typed(visit, tmp_path):
    words = [*AWKWARD[:4], "čađa", "猫の手"]
    escaped = [w.replace("<", "&lt;") for w in (*words, ",", *AWKWARD[4:])]
    sentence = "<s>\n" + "".join(f"{word}\tNN\t{word}\n" for word in escaped) + "</s>\n"
    text = f'{planted_text()}<doc id="**d** $y$">\n{sentence * 9}</doc>\n'
    (tmp_path / "mine.vrt").write_text(text, "utf-8")
    (tmp_path / "empty.txt").touch()

    page = visit()
    enter(page, "Lattice folder", str(tmp_path / "**none**"))
    expect(page.locator(".problem")).to_contain_text("**none**: there is no such folder.")
    page.locator("input[type=file]").set_input_files(
        [tmp_path / "mine.vrt", tmp_path / "empty.txt"]
    )
    expect(page.locator(".change")).to_contain_text(["empty.txt", "mine.vrt"])
    page.get_by_label("Keep it in the folder").fill(str(tmp_path / "$my$ __own__.lattice"))
    page.get_by_text("More settings").click()
    choose(page, "Model", "paper")
    expect(page).to_have_url(re.compile("model=paper"))
    for least in ("2.5", "0"):
        enter(page, "Minimum count", least)
        expect(page.locator(".problem")).to_contain_text(f"“{least}” is no minimum count")
    page.get_by_label("Minimum count").fill("6")
    page.reload()  # what was typed is typed again, and must count
    expect(page.get_by_label("Minimum count")).to_have_value("6")
    click(page, "Build")
    expect(page.locator("h1")).to_have_text("Overview")
    expect(page.locator(".done")).to_contain_text("empty.txt")
    page.reload()
    expect(page.locator(".lead")).to_contain_text("$my$ __own__.lattice")

    phrase = " ".join(words)
    own = lg.load(tmp_path / "$my$ __own__.lattice")
    assert own[phrase]["selected"] and own.settings.min_count == 6
    go(page, "Review")
    expect(page.get_by_role("link", name=phrase)).to_be_visible()
    go(page, "Lexicon")
    enter(page, "Search", "ČAĐA")
    page.get_by_role("link", name=phrase).click()
    expect(page.locator("h1")).to_have_text(phrase)
    expect(page.locator(".verdict")).to_contain_text(f"“{phrase}”")
    expect(page.locator(".concordance tr").first).to_contain_text(" ".join(AWKWARD[4:]))
    expect(page.locator(".concordance .source").first).to_have_text("**d** $y$")
    expect(page.locator(".content script, .content img, .katex")).to_have_count(0)
    page.get_by_role("link", name="What if it had lost?").click()
    expect(page.locator(".change")).to_contain_text(phrase)


def test_long_names_without_a_space_fit_a_narrow_window(visit, tmp_path):
    word, name = "donaudampfschiff" * 4, "Interviews_2026_" * 7
    text = (
        f'{planted_text()}<doc id="{name}">\n'
        + f"<s>\n{word}\tNN\t{word}\nahoy\tUH\tahoy\n</s>\n" * 9
    )
    (source := tmp_path / f"{name}.vrt").write_text(text + "</doc>\n")
    lg.build(source, folder := tmp_path / f"{name}.lattice")
    phrase = f"{word} ahoy"
    pages = {
        "": {}, "lexicon": {"search": word}, "word": {"w": word}, "phrase": {"q": phrase},
        "concordance": {"q": phrase}, "review": {"find": word}, "start": {},
        "annotate": {},
    }  # fmt: skip
    cut = {}
    for view, parameters in pages.items():
        with visit(view, folder, **parameters) as page:
            if view in ("start", "annotate"):
                page.locator("input[type=file]").set_input_files(source)
                expect(page.locator(".change")).to_contain_text(name)
            expect(page.get_by_text(word if parameters else name).first).to_be_visible()
            cut[view] = cut_off(page)
    assert cut == {view: [] for view in pages}


def test_no_page_fails_on_an_empty_lexicon_or_a_damaged_folder(visit, tmp_path):
    (tmp_path / "few.vrt").write_text(vertical(["ha/UH ha/UH"] * 5))
    folder = tmp_path / "few.lattice"
    lg.build(tmp_path / "few.vrt", folder, C=1e9)
    page = visit("", folder)
    expect(page.locator(".figures")).to_contain_text("0phrases in the lexicon")
    for title in ("Lexicon", "Word", "Phrase", "What if", "Cypher", "Review"):
        go(page, title)
        expect(page.locator(".problem, [data-testid=stException]")).to_have_count(0)
    (folder / "judgements.json").write_text("{")
    page.reload()
    expect(page.locator(".problem")).to_contain_text("judgements.json, line 1")
    (folder / "manifest.json").write_text("{")
    page.reload()
    expect(page.locator(".problem")).to_contain_text("manifest.json")


def listening(server):
    sockets = psutil.Process(server.pid).net_connections()
    return {one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN}


def test_both_ways_of_starting_listen_on_loopback_only(server, built, context, tmp_path):
    assert listening(server) == {"127.0.0.1"}
    with serving(*EXPLORE, built, cwd=tmp_path) as explorer:
        assert listening(explorer) == {"127.0.0.1"}
        with new_tab(context) as page:
            page.goto(explorer.address("phrase", q="red tape"))
            expect(page.locator(".verdict")).to_contain_text("“red tape” is in the lexicon")


def test_another_address_and_host_name_must_be_asked_for(monkeypatch):
    commands = []
    monkeypatch.setattr(launch.cli, "main", lambda command, prog_name: commands.append(command))
    launch.launch(None, port=None, address=None, hosts=(), browser=True)
    launch.launch(None, port=None, address="0.0.0.0", hosts=["lab"], browser=True)
    assert commands[0] == ["run", str(launch.APP)]
    assert {"--server.address=0.0.0.0", "--server.allowedHosts=lab"} < set(commands[1])


def test_explore_refuses_what_is_not_a_lattice(tmp_path):
    done = run("explore", tmp_path)
    assert done.returncode == 1 and "not a lattice folder" in done.stderr


def test_a_page_whose_server_has_stopped_says_how_to_start_it(context, tmp_path):
    page = context.new_page()
    with serving(*STREAMLIT, cwd=tmp_path, env={"LATTICE_GRAPH_CACHE": str(tmp_path)}) as server:
        page.goto(server.address())
        settle(page)
    dialog = page.get_by_role("dialog")
    expect(dialog).to_be_visible()
    said = dialog.aria_snapshot()
    page.close()
    assert "lattice-graph explore" in said and "Streamlit" not in said
