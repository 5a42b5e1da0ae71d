"""A page is found as it was left, and speaks its own words, in Chromium."""

import csv
import os
import re
from contextlib import contextmanager
from functools import partial

import pytest
from playwright.sync_api import expect

import lattice_graph as lg
from explorer.server import builds
from lattice_graph.lexicon.judgements import judge, read_judgements
from tests.explorer.driving import LAPTOP, STREAMLIT, choose, click, downloaded, enter, go, serving
from tests.explorer.tabs import new_tab, reconnect

LONG = "They cut red tape and kept it under wraps. " * 20  # too long for an address


def upload(page, **files):
    given = [
        {"name": name.replace("_", "."), "mimeType": "text/plain", "buffer": content}
        for name, content in files.items()
    ]
    page.locator("input[type=file]").set_input_files(given)


def test_back_a_reload_a_second_tab_and_a_restart_all_keep_the_place(context, folder, tmp_path):
    page, cache = new_tab(context), {"LATTICE_GRAPH_CACHE": str(tmp_path / "cache")}
    title, current_page = page.locator("h1"), page.locator("[aria-current=page][aria-label^=Page]")
    with serving(*STREAMLIT, cwd=tmp_path, env=cache) as server:
        page.goto(server.address("phrase", lattice=folder))
        enter(page, "Look up a phrase", "red tape")
        expect(title).to_have_text("red tape")
        enter(page, "Look up a phrase", "under wraps")
        expect(page).to_have_title("under wraps · Phrase · planted.lattice")
        page.go_back()
        expect(title).to_have_text("red tape")

        go(page, "What if")
        (price := page.get_by_label("C, the price")).fill("9")
        price.press("Enter")
        enter(page, "Force a phrase", "kept * under wraps")
        expect(page.locator(".change")).to_contain_text("“kept * under wraps” forced out")
        expect(page.get_by_text("You forced it.")).to_be_visible()  # the last outcome is gone
        flips = page.locator(".figures").text_content()
        with downloaded(page, "Every flip").open(encoding="utf-8-sig") as file:
            rows = {row["phrase"]: row for row in csv.DictReader(file, delimiter="\t")}
        assert [rows["keep * under wrap"][c] for c in ("change", "why")] == [
            "leaves", "You forced it.",
        ]  # fmt: skip
        page.locator("tbody a").first.click()
        expect(page.locator(".verdict")).to_be_visible()
        page.go_back()
        expect(page.locator(".figures")).to_have_text(flips)

        go(page, "Evaluate")
        upload(page, rated_txt=b"2\t\tred tape\n0\t\tof the\n")
        expect(page.get_by_text("2 rated items").first).to_be_visible()

        go(page, "Annotate")
        page.get_by_role("textbox", name="Text").fill(LONG)
        click(page, "Mark phrases")
        expect(page.locator(".marked mark", has_text="red tape")).to_have_count(20)
        judge(folder, {"red tape": {"judgement": "rejected"}})

        go(page, "Review")
        choose(page, "List", "Not in the lexicon")
        expect(page.locator("tr.current .chip")).to_be_visible()
        expect(current_page).to_have_text("1")
        expect(page.get_by_role("combobox", name="List")).not_to_be_focused()
        page.keyboard.press("ArrowRight")
        expect(current_page).to_have_text("2")
        expect(page.locator("tr.current")).to_be_visible()
        page.keyboard.type("jj")
        row = page.locator("tr.current").get_attribute("data-phrase")
        page.keyboard.press("Enter")
        expect(page.locator(".verdict")).to_be_visible()
        page.go_back()
        expect(page.locator("tr.current")).to_have_attribute("data-phrase", row)

    page.wait_for_function("document.querySelector('[role=dialog]')")
    with serving(*STREAMLIT, cwd=tmp_path, env=cache, port=server.port):
        reconnect(page)
        page.keyboard.press("a")
        expect(page.locator(".saved")).to_have_text("Saved")
        assert read_judgements(folder)[row].judgement == "accepted"
        expect(current_page).to_have_text("2")
        page.get_by_label("Search", exact=True).press_sequentially("the", delay=300)
        expect(page).to_have_url(re.compile("^(?!.*page=).*find=the"))
        page.go_back()  # over all that was typed
        expect(current_page).to_have_text("2")

        go(page, "Annotate")
        expect(page.get_by_role("textbox", name="Text")).to_have_value(LONG)
        expect(page.locator(".marked mark", has_text="wraps")).to_have_count(20)
        expect(page.locator(".marked mark", has_text="red tape")).to_have_count(0)
        go(page, "Evaluate")
        expect(page.get_by_text("2 rated items").first).to_be_visible()
        go(page, "What if")
        page.reload()
        expect(price).to_have_value("9")
        with new_tab(context) as second:
            second.goto(page.url)
            expect(second.locator(".figures")).to_have_text(flips)
        page.close()


def test_the_menu_and_back_return_to_work_that_was_not_submitted(visit, built):
    page = visit("phrase", built, q="red tape")
    enter(page, "Look up a phrase", "under wraps")
    expect(page.locator("h1")).to_have_text("under wraps")
    page.go_back()
    expect(page.locator("h1")).to_have_text("red tape")

    go(page, "Cypher")
    (query := page.get_by_role("textbox", name="Query")).fill("RETURN 6 * 7 AS answer")
    go(page, "Annotate")
    (text := page.get_by_role("textbox", name="Text")).fill(LONG)
    (menu := page.get_by_test_id("stSidebarNav")).get_by_role("link", name="Start").click()
    (name := page.get_by_label("Keep it in the folder")).fill("thesis.lattice")
    page.get_by_role("combobox", name="Language").fill("German")
    page.get_by_role("option", name="German", exact=True).click()
    upload(page, a_txt=b"Fine.")
    expect(page.locator(".change")).to_contain_text("a.txt")
    page.get_by_text("More settings").click()
    (least := page.get_by_label("Minimum count")).fill("8")
    page.get_by_role("heading", name="lattice-graph").click()

    go(page, "Annotate")
    expect(text).to_have_value(LONG)
    page.reload()
    expect(text).to_have_value(LONG)
    click(page, "Mark phrases")
    expect(page.locator(".marked mark", has_text="red tape")).to_have_count(20)
    go(page, "Cypher")
    expect(query).to_have_value("RETURN 6 * 7 AS answer")
    menu.get_by_role("link", name="Start").click()
    expect(name).to_have_value("thesis.lattice")
    expect(page.locator(".change")).to_contain_text("a.txt")
    expect(least).to_have_value("8")
    expect(page).to_have_url(re.compile("language=de"))
    page.go_back()
    expect(query).to_have_value("RETURN 6 * 7 AS answer")
    page.get_by_role("link", name="Phrase", exact=True).click()
    expect(page.locator("h1")).to_have_text("red tape")


def test_the_files_that_are_shown_are_those_that_are_used(visit, built):
    page = visit("annotate", built)
    shown, used = page.locator(".change"), page.locator("table", has_text="Share").locator("tbody")
    upload(page, one_txt=b"Red tape.", two_txt=b"Under wraps.")
    expect(shown).to_have_count(2)
    click(page, "Mark phrases")
    expect(used.locator("tr")).to_contain_text(["one", "two"])

    slow = []
    page.route("**/upload_file/**", lambda route: slow.append(route), times=1)
    with page.expect_request("**/upload_file/**"):
        upload(page, zero_txt=b"By and large.")
    expect(page.get_by_role("button", name="Cancel upload of zero.txt")).to_be_visible()
    expect(page.get_by_role("button", name="Add files")).to_be_hidden()  # they would be lost
    click(page, "Mark phrases")  # before the file has arrived
    slow[0].continue_()
    expect(used.locator("tr")).to_contain_text(["one", "two", "zero"])
    page.get_by_role("link", name="remove two.txt").click()
    expect(shown).to_contain_text(["one.txt", "zero.txt"])
    expect(used.locator("tr")).to_have_text([re.compile("^one"), re.compile("^zero")])


@contextmanager
def held_up(page, folder, control):
    """Click `control`, and stop the run that follows where it reads the judgements."""
    if not hasattr(os, "mkfifo"):
        pytest.skip("A pipe is what holds the page up.")
    judge(folder, {"red tape": {"judgement": "accepted"}})
    stored = (pipe := folder / "judgements.json").rename(folder / "aside.json")
    os.mkfifo(pipe)
    control.click()
    with pipe.open("wb") as file:
        stored.replace(pipe)
        yield
        page.wait_for_timeout(300)  # for a click to arrive
        file.write(pipe.read_bytes())


def test_a_click_counts_while_a_link_is_still_being_followed(visit, folder):
    page = visit("lexicon", folder, show="All candidates", families=0)
    second = page.get_by_role("button", name="Page 2", exact=True).element_handle()
    expect(page.locator("tbody tr")).to_have_count(25)
    with held_up(page, folder, page.get_by_role("link", name="Count")):
        second.evaluate("button => button.click()")
    expect(page).to_have_url(re.compile("sort=-count.*page=2"))


def test_a_download_waits_for_the_change_before_it(visit, folder):
    page = visit("phrase", folder, q="red tape")
    in_corpus_order = downloaded(page, "All lines").read_bytes()
    button = page.get_by_role("button", name="All lines").element_handle()
    right = page.get_by_role("radio", name="Right")
    with page.expect_download() as early, held_up(page, folder, right):
        page.wait_for_function("document.querySelector('[data-test-script-state=running]')")
        button.evaluate("button => button.click()")
    assert early.value.path().read_bytes() == downloaded(page, "All lines").read_bytes()
    assert early.value.path().read_bytes() != in_corpus_order


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="A pipe is what holds the build up.")
def test_a_build_outlives_its_page_and_its_faults_are_told_in_the_pages_words(
    visit, corpus_file, tmp_path
):
    page, mine = visit("start", folder=None), tmp_path / "mine.lattice"
    upload(page, a_txt="Un café.".encode("cp1252"), b_txt=b"Fine.", c_png=b"\x89PNG\0")
    expect(page.locator(".change")).to_have_count(3)
    page.set_viewport_size({"width": 1366, "height": 400})  # so that the top is scrolled away
    page.get_by_label("Keep it in the folder").fill(str(mine))
    page.get_by_text("More settings").click()
    click(page, "Build")
    faults = page.get_by_role("alert")
    expect(faults).to_have_text(re.compile(r"^a\.txt, line 1.*“Encoding” under More.*\nc\.png: "))
    assert not re.search(r"--|`|/", faults.text_content())
    expect(faults).to_be_in_viewport()
    page.set_viewport_size(LAPTOP)

    page.get_by_role("link", name="remove all").click()
    os.mkfifo(pipe := tmp_path / "slow.vrt")
    page.get_by_label("Or a file or folder").fill(str(pipe))
    page.get_by_role("button", name=re.compile("Build$")).dblclick()
    expect(page.get_by_role("button", name="Stop")).to_have_count(1)
    page.reload()
    expect(page.get_by_role("button", name="Stop")).to_have_count(1)
    pipe.write_bytes(corpus_file.read_bytes())
    expect(page.locator("h1")).to_have_text("Overview")
    page.go_back()
    expect(page.get_by_text("mine.lattice is built.")).to_be_visible()
    expect(page.locator(".cloud a").first).to_have_text("mine.lattice")

    page.locator(".cloud a").first.click()
    go(page, "Lexicon")
    page.get_by_role("button", name="Download").first.click()
    (mine / "judgements.json").write_text("{")
    click(page, "CSV")
    expect(page.get_by_role("alert").first).to_contain_text("judgements.json, line 1")


def test_a_build_that_is_stopped_leaves_no_lattice_and_can_be_started_again(corpus_file, tmp_path):
    folder = tmp_path / "mine.lattice"
    work = partial(lg.build, corpus_file, folder, model="paper")
    stopped, again = builds.Build(folder), builds.Build(folder)
    stopped.stop()
    stopped.run(work)
    assert "stopped" in str(stopped.error) and not (folder / "manifest.json").exists()
    again.run(work)
    assert again.error is None and "red tape" in lg.load(folder)


def test_the_menu_keeps_the_lattice_before_its_script_has_loaded(visit, built):
    page = visit("word", built)
    page.add_init_script("window.frame = {}")  # so that it never listens
    page.reload()
    go(page, "Review")
    expect(page).to_have_url(re.compile(r"/review\?lattice="))


def test_a_page_is_in_its_place_from_its_first_line(visit, built):
    page = visit("judge", built)
    page.add_init_script("""window.margins = new Set();
        addEventListener("rendered", () => margins.add(getComputedStyle(
            document.querySelector("[data-testid=stMainBlockContainer]")).paddingTop));""")
    page.route(
        "**/Html.*.js", lambda route: None
    )  # Streamlit's way to add a style, when it is late
    page.reload()
    page.get_by_role("heading", name="Judge").wait_for()
    go(page, "Word")
    assert page.evaluate("[...margins]") == ["30px"]
