"""Every page's main task with no mouse: keys are the only input here."""

import re
import shutil
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

import lattice_graph as lg
from lattice_graph.evaluation.samples import read_sample
from lattice_graph.lexicon.judgements import Judgement, read_judgements
from lattice_graph.mining.review import Review
from tests.lexicon.texts import lattice_with, two_genres
from tests.mining.support import RELEASED

_HAS_FOCUS = "(control) => control.getRootNode().activeElement === control"
# As Streamlit does to a tab whose contents come late.
_DISABLE_FOR_A_MOMENT = """async (tab) => {
    tab.ariaDisabled = true;
    tab.removeAttribute("tabindex");
    tab.blur();
    await new Promise(requestAnimationFrame);
    Object.assign(tab, { ariaDisabled: null, tabIndex: 0 });
}"""


class Keys:
    """A user at the keyboard, who waits for the page before each move."""

    def __init__(self, page):
        self.page = page

    def control(self, role, name):
        return self.page.get_by_role(role, name=name, exact=True).first

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def is_on(self, role, name):
        expect(self.control(role, name)).to_be_focused()

    def press(self, *keys):
        for key in keys:
            expect(self.page.get_by_test_id("stMain")).to_be_visible()
            self.page.keyboard.press(key)

    def reach(self, role, name, key="Tab", within=30):
        expect(self.control(role, name)).to_be_attached()
        control = self.control(role, name).element_handle()
        for _ in range(within):
            if control.evaluate(_HAS_FOCUS):
                return
            self.page.keyboard.press(key)
        raise AssertionError(f"{within} presses of {key} do not reach {name}")

    def use(self, role, name):
        self.reach(role, name)
        self.press("Enter")

    def type(self, name, text, role="textbox", then="Enter"):
        self.reach(role, name)
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.type(text)
        self.page.keyboard.press(then)

    def go(self, title):
        self.reach("link", title, "Shift+Tab", within=60)
        self.press("Enter")
        expect(self.page).to_have_title(re.compile(f"{title} · "))
        expect(self.page.get_by_test_id("stMain")).to_be_focused()

    def pass_tabs(self, first, *others):
        self.reach("tab", first)
        for name in others:
            self.press("ArrowRight")
            expect(self.page).to_have_url(re.compile(f"={name.split()[0]}"))
            self.is_on("tab", name)

    def download(self, name):
        with self.page.expect_download() as download:
            self.use("button", name)
        self.is_on("button", name)
        return download.value.path().read_text("utf-8-sig")

    def upload(self, path):
        self.page.on("filechooser", lambda chooser: None)  # or the first may open unnoticed
        with self.page.expect_file_chooser() as chooser:
            self.use("button", "Upload")
        chooser.value.set_files(path)
        self.sees(path.name)


def test_a_lattice_is_built_and_explored(visit, corpus_file, tmp_path):
    folder = tmp_path / "keys.lattice"
    keys = Keys(page := visit("start"))
    keys.use("link", "Skip to main content")
    keys.upload(corpus_file)
    keys.is_on("button", "Upload")
    keys.type("Keep it in the folder", str(folder), then="Tab")
    keys.use("button", "Build")
    keys.use("link", "2 words")

    keys.type("Search", "tape")
    keys.use("button", "Ranges")
    keys.type("Margin to", "999", "spinbutton", then="Tab")  # the last field
    keys.sees("words from 2 · words to 2 · margin to 999")
    keys.is_on("checkbox", "One row for each family")
    keys.use("button", "Download")
    assert "red tape" in keys.download("TSV")
    keys.press("Tab")
    expect(page.get_by_role("dialog")).to_have_count(0)
    keys.use("link", "Count")
    keys.is_on("link", "Count ↓")
    keys.use("link", "red tape")
    keys.sees("is in the lexicon")
    page.go_back()
    keys.is_on("link", "red tape")

    keys.go("Word")
    keys.type("Look up a word", "tapes")
    keys.use("button", "Download")
    assert "red tape" in keys.download("CSV")
    keys.use("link", "red tape")
    keys.use("button", "Accept")
    keys.is_on("button", "Accepted")
    keys.go("Concordance")
    keys.type("Words or query", "red tap*")
    assert keys.download("All lines").count("\tred tape\t") == 25
    keys.go("Cypher")
    keys.type(re.compile("phrase$"), "red tape", then="Control+Enter")
    keys.sees("1 row")
    keys.go("What if")
    keys.type("Force a phrase", "red tape", then="Tab")
    keys.use("button", "Force out")
    keys.use("button", "Save in this lattice")
    keys.sees("Saved. The lexicon now has")
    assert not lg.load(folder)["red tape"]["selected"]


def test_arrows_move_through_a_table_and_a_new_page_starts_at_its_top(visit, built):
    keys = Keys(page := visit("lexicon", built, show="All candidates", families=0))
    links = page.locator("tbody a.phrase")
    keys.use("link", "Skip to main content")
    keys.reach("link", links.first.inner_text())
    keys.press("ArrowDown", "ArrowDown", "ArrowUp")
    expect(links.nth(1)).to_be_focused()
    keys.press("ArrowRight")
    expect(page).to_have_url(re.compile("page=2"))
    expect(links.first).to_be_focused()
    keys.reach("button", "Previous page", within=60)
    keys.press("Enter")
    expect(page).not_to_have_url(re.compile("page=2"))
    expect(links.first).to_be_focused()
    expect(links.first).to_be_in_viewport()


def test_more_of_a_words_phrases_are_read_from_the_first_that_is_new(visit, tmp_path):
    kinds = ["red", "blue", "wide", "thin", "long", "old", "new", "wet", "dry", "hot", "soft"]
    lg.save(lattice_with({f"{kind}/JJ tape/NN": 6 for kind in kinds}), tmp_path / "tape.lattice")
    keys = Keys(page := visit("word", tmp_path / "tape.lattice", w="tape"))
    keys.use("link", "Skip to main content")
    keys.use("link", "3 more")
    expect(page.locator(".entry a.phrase")).to_have_count(11)
    expect(page.locator(".entry a.phrase").nth(8)).to_be_focused()


def test_phrases_are_reviewed_marked_rated_and_scored(visit, folder, lattice, tmp_path):
    second = lattice.lexicon.slice(1, 1).to_pylist()[0]
    keys = Keys(page := visit("review", folder))
    keys.use("link", "Skip to main content")
    keys.use("button", "Add a phrase")
    keys.type("A phrase that lost or never competed", "red herring")
    keys.sees("1 accepted")
    keys.press("Escape", "ArrowDown")
    keys.reach("link", second["display"], within=15)  # Tab passes the other rows by
    keys.press("r")
    keys.sees("1 rejected")
    assert read_judgements(folder)[second["phrase"]] == Judgement("rejected")

    keys.go("Annotate")
    keys.type("Text", "It was a red herring.", then="Tab")
    keys.use("button", "Mark phrases")
    assert "red herring" in keys.download("JSON Lines")

    keys.go("Judge")
    keys.type("Contiguous items", "1", "spinbutton", then="Tab")
    keys.type("Gapped items", "0", "spinbutton", then="Tab")
    keys.use("button", "Draw")
    keys.type("Your name", "A")
    expect(page.locator("button[data-key=f]")).to_be_enabled()
    keys.press("f")
    keys.sees("You have rated all")
    assert list(read_sample(folder).ratings["A"].values()) == [1]

    keys.go("Evaluate")
    assert keys.download("Download the test set")
    keys.reach("combobox", "Measure against", "Shift+Tab")
    keys.press("ArrowDown", "ArrowDown", "Enter")
    (tmp_path / "list.txt").write_text("red tape\nunder wraps\n")
    keys.upload(tmp_path / "list.txt")
    keys.pass_tabs("Found", "Missed")
    uploaded = parse_qs(urlsplit(page.url).query)["file"][0]
    keys.use("link", re.compile("^under wrap"))
    keys.sees("never competed")
    Keys(visit("evaluate", folder, file=uploaded)).sees("list.txt: 2 listed")  # not the sample


def test_parts_are_compared_and_mined_entries_judged(visit, tmp_path):
    review = Review(shutil.copytree(RELEASED, tmp_path / "review"))
    keys = Keys(page := visit("compare", two_genres(tmp_path)))
    keys.use("link", "Skip to main content")
    keys.type("Part A", "news", "combobox", then="ArrowDown")
    keys.press("Enter", "Escape")
    keys.use("button", "Compare")
    assert "hot potato" in keys.download("Download every phrase")

    keys.go("Mining")
    keys.type("Review folder", str(review.folder))
    expect(page.locator("tr.current")).to_be_visible()
    stored = review.decisions()
    keys.press("Escape", "r")
    expect(page.locator(".saved")).to_have_text("Saved")
    assert stored != review.decisions() == stored | {review.ranked[0].key: False}
    keys.pass_tabs("Entries", "Suspects", "Unknown words")
    keys.control("tab", "Unknown words").evaluate(_DISABLE_FOR_A_MOMENT)
    keys.is_on("tab", "Unknown words")
