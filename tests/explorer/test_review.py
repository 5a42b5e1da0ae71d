import csv
import re
from contextlib import contextmanager

import pytest
from filelock import FileLock, Timeout
from playwright.sync_api import expect

import lattice_graph as lg
from lattice_graph.lattice.folder.transaction import JUDGEMENTS
from lattice_graph.lexicon.judgements import Judgement, judge, read_judgements
from tests.explorer.driving import (
    PATIENCE,
    STREAMLIT,
    choose,
    click,
    downloaded,
    enter,
    go,
    serving,
)
from tests.explorer.tabs import reconnect


def saved(page):
    expect(page.locator(".saved")).to_have_text("Saved")


def test_judgements_by_keyboard_survive_two_tabs_and_a_rebuild(visit, folder, lattice, corpus_file):
    first, second, third, fourth, fifth = lattice.lexicon["phrase"][:5].to_pylist()
    page, other = visit("review", folder), visit("review", folder)
    page.bring_to_front()
    expect(page.locator("tr.current")).to_be_visible()
    page.keyboard.type("ara")  # faster than the page can run
    page.keyboard.type("zck")
    page.keyboard.type("n<b>a note</b>\neNew name\njxjxm")
    saved(page)
    assert read_judgements(folder) == {
        first: Judgement("accepted"),
        second: Judgement("rejected"),
        third: Judgement(name="New name", note="<b>a note</b>"),
        fifth: Judgement(merged_into=fourth),
    }

    expect(page.get_by_role("dialog")).to_have_count(0)  # C is also one of Streamlit's own keys
    page.keyboard.type("mno such entry\n")
    expect(page.locator(".problem")).to_contain_text("nothing was merged")
    expect(page.locator("tr.current [name=merged_into]")).to_have_value(fourth)

    other.bring_to_front()
    other.locator("tbody tr").nth(2).locator(".accept").click()
    saved(other)
    assert read_judgements(folder)[third] == Judgement("accepted", "New name", "", "<b>a note</b>")
    expect(other.locator("tbody tr").nth(1)).to_have_attribute("data-judgement", "rejected")
    click(other, "Add a phrase")
    other.get_by_label("A phrase that lost").fill("Under wraps")
    other.get_by_label("A phrase that lost").press("Enter")
    expect(other.get_by_text("3 accepted and 1 rejected")).to_be_visible()
    other.close()

    lg.build(corpus_file, folder, model="paper", min_count=6)
    page.reload()
    expect(page.locator(f'tr[data-phrase="{second}"] .judgement')).to_have_text("rejected")
    click(page, "Download")
    with downloaded(page, "TSV").open(encoding="utf-8") as file:
        exported = {row["phrase"]: row["judgement"] for row in csv.DictReader(file, delimiter="\t")}
    assert (exported[second], exported["under wrap"]) == ("rejected", "accepted")

    page.keyboard.press("Escape")
    click(page, "All at once")
    click(page, "Accept the rest")
    page.get_by_role("button", name="Yes, accept").click()
    expect(page.locator("tr[data-judgement='']")).to_have_count(0)
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Apply them as pins").click()
    click(page, "Save in this lattice")
    expect(page.get_by_text("Saved. The lexicon now has")).to_be_visible()
    pinned = lg.load(folder)
    assert pinned["under wrap"]["selected"] and not pinned[second]["selected"]


def test_a_narrow_row_cuts_the_context_of_an_example_and_not_its_phrase(visit, folder):
    page = visit("review", folder)
    example = page.locator("tr[data-phrase]:not(.current) .example").first
    expect(example.locator("mark")).to_be_visible()
    assert example.evaluate("""line => {
        const mark = line.querySelector("mark");
        line.querySelector("bdi").append("many words before ".repeat(30));
        const [inner, outer] = [mark, line].map(one => one.getBoundingClientRect());
        return inner.right <= outer.right + 1 && mark.scrollWidth <= mark.clientWidth;
    }""")


def test_a_list_learns_only_when_asked_and_changes_no_decision(visit, folder, lattice):
    def listed():
        return page.locator("tr[data-phrase]").evaluate_all(
            "rows => rows.map(r => r.dataset.phrase)"
        )

    page = visit("review", folder)
    choose(page, "List", re.compile("^Like my choices"))
    expect(page.locator(".lesson")).to_contain_text("Accept and reject some")
    usual = listed()
    assert usual == lattice.lexicon["phrase"][:25].to_pylist()
    for row, verb in ((0, "reject"), (1, "reject"), (4, "accept")):
        page.locator(f"button.{verb}").nth(row).click()
    expect(page.get_by_text("1 accepted and 2 rejected")).to_be_visible()
    assert listed() == usual

    click(page, "Learn again")
    expect(page.locator(".lesson")).to_contain_text("Ordered by 3 judgements. For a phrase: ")
    expect(page.locator(".evidence").first).to_contain_text("Moved ")
    assert listed() == lg.likeness(folder).phrases["phrase"][:25].to_pylist()
    assert lg.load(folder).lexicon.equals(lattice.lexicon)


def test_an_added_phrase_is_found_under_its_word_and_a_merge_needs_an_entry(visit, folder):
    wraps, added = "keep * under wrap", "wrap * in tape"
    judge(folder, {"red tape": {"judgement": "rejected"}})
    page = visit("review", folder, find="wraps")
    expect(page.locator("tr.current")).to_have_attribute("data-phrase", wraps)
    page.keyboard.type("mred tape\n")
    expect(page.locator(".problem")).to_contain_text("You rejected “red tape”")
    page.keyboard.type("munder wraps\n")
    expect(page.get_by_text("1 accepted and 1 rejected")).to_be_visible()
    assert read_judgements(folder)["under wrap"] == Judgement("accepted")

    click(page, "Add a phrase")
    enter(page, "A phrase that lost", "wrap sth in tape", exact=False)
    expect(page.get_by_text("2 accepted and 1 rejected")).to_be_visible()
    page = visit("review", folder, find="wraps", list="My judgements")
    expect(page.locator(f'tr[data-phrase="{added}"]')).to_be_visible()
    expect(page.locator('tr[data-phrase="red tape"]')).to_have_count(0)
    expect(page.get_by_role("link", name="wrap sth in tape")).to_be_visible()
    expect(visit("word", folder, w="wraps").get_by_text("wrap sth in tape")).to_be_visible()


def test_keys_act_only_on_the_row_in_view_and_lose_no_edit(visit, folder, lattice):
    first, second, third = lattice.lexicon["phrase"][:3].to_pylist()
    judge(folder, {phrase: {"judgement": "accepted"} for phrase in (third, second, first)})
    page = visit("review", folder, list="My judgements")
    expect(page.locator("tr.current")).to_have_attribute("data-phrase", first)
    page.keyboard.type("jeName\nnNote\nemore")
    page.keyboard.press("Escape")
    saved(page)
    expect(page.locator("tr.current")).to_have_attribute("data-phrase", second)
    expect(page.locator("tbody tr").nth(1).locator("[name=name]")).to_have_value("Name")
    for _ in range(3):
        page.keyboard.down("r")  # held
    page.keyboard.up("r")
    saved(page)
    assert read_judgements(folder)[third] == Judgement("accepted")
    page.keyboard.type("cra")  # two keys too many for the page
    expect(page.get_by_text("this page’s last row")).to_be_visible()
    saved(page)
    expected = {first: Judgement("accepted"), second: Judgement("rejected", "Name", note="Note")}
    assert read_judgements(folder) == expected
    expect(page.locator("tbody tr")).to_have_count(3)

    page.locator("tbody tr").nth(2).locator(".reject").dblclick()
    saved(page)
    click(page, "Add a phrase")
    page.keyboard.type("red herring\n")
    expect(page.locator("tbody tr")).to_have_count(4)
    expected |= {third: Judgement("rejected"), "red herring": Judgement("accepted")}
    assert read_judgements(folder) == expected

    page.keyboard.press("Escape")
    expect(page.get_by_label("A phrase that lost")).to_be_hidden()
    page.keyboard.type("nhalf a not")
    page.reload()
    saved(page)
    assert read_judgements(folder)["red herring"].note == "half a not"
    page.locator("tr.current a").click()
    click(page, "Reject")
    expect(page.get_by_role("button", name="Rejected")).to_be_visible()
    judge(folder, {"by and large": {"judgement": "accepted"}})
    page.go_back()
    expect(page.locator("tbody tr").first).to_have_attribute("data-phrase", "by and large")
    expect(page.locator("tr.current")).to_have_attribute("data-phrase", "red herring")
    page.keyboard.type("z")
    expect(page.locator('tr[data-phrase="red herring"] .judgement')).to_have_text("accepted")


def test_undo_spares_other_tabs_and_outlives_a_reload(visit, folder, lattice):
    first, second, third = lattice.lexicon["phrase"][:3].to_pylist()
    page, other = visit("review", folder), visit("review", folder)
    expect(page.locator("tr.current")).to_be_visible()
    page.keyboard.type("a")
    saved(page)
    expect(other.locator("tr.current")).to_be_visible()
    other.keyboard.type("rxjxm")
    saved(other)
    page.keyboard.type("z")
    expect(page.get_by_text("Kept the later changes to 1 phrase")).to_be_visible()
    earlier = {first: Judgement("rejected"), third: Judgement(merged_into=second)}
    assert read_judgements(folder) == earlier

    other.keyboard.type("kr")
    expect(other.get_by_text("no longer merged into it")).to_be_visible()
    assert third not in read_judgements(folder)
    other.keyboard.type("z")
    saved(other)
    assert read_judgements(folder) == earlier

    def reject_the_rest():
        click(page, "All at once")
        click(page, "Reject the rest")
        sure = page.get_by_role("button", name=f"Yes, reject {len(lattice.lexicon) - 3} phrases")
        expect(sure).to_be_visible()
        assert read_judgements(folder) == earlier
        sure.click()
        expect(page.get_by_text(f"{len(lattice.lexicon) - 2} rejected so far")).to_be_visible()

    reject_the_rest()
    page.reload()
    expect(page.locator("tr.current")).to_be_visible()
    page.keyboard.type("z")
    expect(page.get_by_text("and 1 rejected so far")).to_be_visible()
    reject_the_rest()
    other.reload()
    click(other, "All at once")
    last = f"The last of these rejected {len(lattice.lexicon) - 3} phrases."
    expect(other.get_by_text(last)).to_be_visible()
    click(other, "Undo the last of these")
    expect(other.get_by_text("and 1 rejected so far")).to_be_visible()
    assert read_judgements(folder) == earlier


def test_edits_made_across_a_restart_of_the_server_are_saved(context, folder, lattice, tmp_path):
    first, second, _ = lattice.lexicon["phrase"][:3].to_pylist()
    page = context.new_page()
    with serving(*STREAMLIT, cwd=tmp_path) as server:
        page.goto(server.address("review", lattice=folder))
        expect(page.locator("tr.current")).to_be_visible()
        page.keyboard.type("a")
        saved(page)
    with serving(*STREAMLIT, cwd=tmp_path, port=server.port):
        reconnect(page)
        page.keyboard.type("r")
        saved(page)
        assert read_judgements(folder) == {
            first: Judgement("accepted"),
            second: Judgement("rejected"),
        }
        page.keyboard.type("zz")
        saved(page)
        assert read_judgements(folder) == {}
    page.keyboard.type("kkeUnheard\n")  # while there is no server
    expect(page.locator(".saved")).to_have_text("Saving…")
    with serving(*STREAMLIT, cwd=tmp_path, port=server.port):
        saved(page)
        assert read_judgements(folder) == {first: Judgement(name="Unheard")}
        page.close()


def test_keys_wait_for_a_turned_page_and_an_undoing_says_what_it_undid(visit, folder):
    page = visit("review", folder, list="Not in the lexicon")
    expect(page.locator("tr.current")).to_be_visible()
    name = page.locator("tr.current a.phrase").inner_text()
    page.keyboard.type("r")
    saved(page)
    # In one go, so that the page cannot arrive in between.
    page.evaluate("""() => [..."lanA car", "Enter"].forEach((key) =>
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })))""")
    expect(page.get_by_text("1 accepted and 1 rejected")).to_be_visible()
    expect(page).to_have_url(re.compile("page=2"))
    saved(page)
    top, next_one = (page.locator("tbody tr").nth(n).get_attribute("data-phrase") for n in (0, 1))
    judged = read_judgements(folder)
    assert (judged[top], judged[next_one]) == (Judgement("accepted"), Judgement(note="A car"))
    for deed in ("wrote a note on “", "accepted “", f"rejected “{name}”."):
        page.keyboard.type("z")
        expect(page.locator(".remarks")).to_contain_text(f"Undid: {deed}")

    page.keyboard.type("mno such entry\n")
    expect(page.locator(".saved")).to_have_text("Not saved")
    click(page, "Add a phrase")
    enter(page, "A phrase that lost", "red herring", exact=False)
    saved(page)


def test_the_keys_act_on_the_row_that_was_left_or_undone(visit, folder, lattice):
    phrases = lattice.lexicon["phrase"][:4].to_pylist()
    page = visit("review", folder)
    current = page.locator("tr.current")
    expect(current).to_be_visible()
    page.keyboard.type("jaaazzr")
    saved(page)
    expected = {phrases[1]: Judgement("accepted"), phrases[2]: Judgement("rejected")}
    assert read_judgements(folder) == expected
    page.reload()
    expect(current).to_have_attribute("data-phrase", phrases[3])
    go(page, "Lexicon")
    go(page, "Review")
    expect(current).to_have_attribute("data-phrase", phrases[3])
    choose(page, "List", re.compile("^Like my choices"))
    expect(page.locator(".evidence").first).to_be_visible()
    expect(page.locator("tbody tr").first).to_contain_class("current")


def test_enter_opens_the_row_after_coming_by_the_menu(visit, built):
    page = visit("lexicon", built)
    go(page, "Review")
    expect(page.locator("tr.current")).to_be_visible()
    page.keyboard.type("j\n")
    expect(page).to_have_url(re.compile("/phrase"))


@contextmanager
def a_slow_save(page, folder, keys):
    """Press keys, and keep the server in the middle of saving them until the block ends."""
    (folder / ".undo").mkdir(exist_ok=True)
    with FileLock(folder / f".{JUDGEMENTS}.lock"):
        page.keyboard.type(keys)
        with pytest.raises(Timeout):  # the server has this lock, and waits for ours
            for _ in range(PATIENCE * 50):
                with FileLock(folder / ".undo" / ".lock", timeout=0):
                    pass
                page.wait_for_timeout(20)
        yield
        page.wait_for_timeout(300)  # for the block's requests to arrive


def test_what_is_typed_during_a_save_loses_no_remark_and_no_judgement(visit, folder, lattice):
    first, second, third, fourth, fifth = lattice.lexicon["phrase"][:5].to_pylist()
    judge(folder, {fifth: {"merged_into": first}})
    page = visit("review", folder)
    expect(page.locator("tr.current")).to_be_visible()
    with a_slow_save(page, folder, "r"):
        page.keyboard.type("a")
    expect(page.get_by_text("no longer merged into it")).to_be_visible()

    page.evaluate("() => { const now = Date.now(); Date.now = () => now }")  # no time to read
    page.keyboard.type("mno such entry\n")
    expect(page.locator(".saved")).to_have_text("Not saved")
    page.keyboard.type("c")
    saved(page)
    expect(page.locator(".problem")).to_contain_text("nothing was merged")

    with a_slow_save(page, folder, "ka"):
        page.keyboard.type("r\n", delay=100)
    expect(page).to_have_url(re.compile("/phrase"))
    expect(page.get_by_role("button", name=re.compile("Reject$"))).to_be_visible()
    judged = {phrase: one.judgement for phrase, one in read_judgements(folder).items()}
    assert judged == {first: "rejected", second: "accepted", third: "accepted", fourth: "rejected"}
    page.go_back()
    saved(page)
    page.keyboard.type("z")
    expect(page.get_by_text("2 accepted and 1 rejected")).to_be_visible()


_HOLD_THE_SHEET = """window.Blob = class extends Blob {
    constructor(parts, options) {
        const wait = "await new Promise((done) => (window.release = done));";
        super(String(parts).includes("class Sheet") ? [wait, ...parts] : parts, options);
    }
}"""


def test_keys_work_after_two_drawings_at_once(context, server, folder):
    page = context.new_page()
    page.add_init_script(_HOLD_THE_SHEET)
    page.goto(server.address("review", lattice=folder))
    page.wait_for_function("() => window.release")
    enter(page, "Search", "wraps")
    expect(page.get_by_text("1 phrase", exact=True)).to_be_visible()
    expect(page.locator("[data-test-script-state=notRunning]")).to_be_visible()
    page.evaluate("() => { document.activeElement.blur(); release() }")
    expect(page.locator("tr.current")).to_have_attribute("data-phrase", "keep * under wrap")
    page.keyboard.type("a")
    saved(page)
    assert read_judgements(folder) == {"keep * under wrap": Judgement("accepted")}
    page.close()
