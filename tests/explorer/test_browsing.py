"""A linguist's path through the explorer, in Chromium."""

import csv
import re
from xml.etree import ElementTree

from playwright.sync_api import expect

import lattice_graph as lg
from lattice_graph.lexicon.judgements import read_judgements
from tests.explorer.driving import click, downloaded, enter, go
from tests.lexicon.test_families import MIND
from tests.lexicon.texts import lattice_with

WRAPS = "keep * under wrap"


def test_a_search_leads_to_a_verdict_and_a_neighbour_and_back(visit, built, lattice):
    page = visit("", built)
    expect(page.locator(".figures")).to_contain_text(f"{lattice.size}phrases in the lexicon")
    go(page, "Lexicon")
    page.get_by_label("Search", exact=True).press_sequentially("KEPT it under wraps")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("cell", name=WRAPS, exact=True).click()

    expect(page.locator(".verdict")).to_have_text(lg.explain(lattice, WRAPS).verdict)
    expect(page.get_by_text("40 lines: one for each occurrence.")).to_be_visible()
    expect(page.get_by_text("weakest link")).to_have_count(1)
    expect(page.get_by_text("for winning ▸")).to_be_visible()
    expect(
        page.locator("section", has_text="In the gap").get_by_text("it", exact=True)
    ).to_be_visible()
    page.get_by_role("radio", name="Right").click()
    lines = downloaded(page, "All lines").read_text("utf-8").splitlines()
    assert len(lines) == 1 + 40
    with page.expect_download() as download:
        click(page, "Graph as SVG")
    assert download.value.suggested_filename.endswith("-_-under-wraps.svg")
    picture = ElementTree.parse(download.value.path()).getroot()
    assert "under wraps" in picture.itertext() and b"var(" not in ElementTree.tostring(picture)

    page.locator("a.node", has_text="(under wrap)").click()
    expect(page.locator(".verdict")).to_contain_text("95% of its uses (40 of 42)")
    address = page.url
    page.go_back()
    expect(page.locator("h1")).to_have_text("keep something under wraps")
    expect(page.get_by_role("radio", name="Right")).to_be_checked()
    page.go_back()
    expect(page.get_by_role("radio", name="Corpus order")).to_be_checked()
    page.go_back()
    expect(page.get_by_label("Search", exact=True)).to_have_value("KEPT it under wraps")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.goto(address)
    expect(page.locator("h1")).to_have_text("under wraps")

    for typed, answer in {
        "zzz qqq": "not a candidate",
        "a * b * c": "one gap",
        "?!": "no words",
    }.items():
        enter(page, "Look up a phrase", typed)
        expect(page.locator(".verdict, .problem")).to_contain_text(answer)

    go(page, "Word")
    enter(page, "Look up a word", "Kept")
    expect(page.locator("h1")).to_have_text("keep")
    page.locator("summary .kin").first.click()
    page.locator("details[open] > .entry:not(summary) a").first.click()
    expect(page.locator(".verdict")).to_contain_text(re.compile("kep|keep"))


def test_the_lexicon_is_filtered_sorted_and_downloaded_in_full(visit, built, lattice):
    page = visit(
        "lexicon", built, show="All candidates", gap="With a gap", count_from=6, families=0
    )
    wanted = [node for node in lattice.nodes.to_pylist() if node["gapped"] and node["count"] >= 6]
    wanted.sort(key=lambda node: -node["score"])
    expect(page.get_by_text(f"{len(wanted)} phrases")).to_be_visible()
    page.get_by_role("link", name="Score").click()
    lemmas = page.locator("tbody td:nth-child(2)")
    expect(lemmas).to_have_text([node["phrase"] for node in wanted[:25]])
    click(page, "Page 2")
    expect(lemmas).to_have_text([node["phrase"] for node in wanted[25:50]])
    click(page, "Download")
    with downloaded(page, "TSV").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert [row["phrase"] for row in rows] == [node["phrase"] for node in wanted]


def test_the_lexicon_lists_entries_and_opens_their_variants(visit, tmp_path):
    lg.save(minds := lattice_with(MIND), folder := tmp_path / "minds.lattice")
    best, entries = minds.lexicon["phrase"].to_pylist(), {"keep in mind", "come to mind", "give up"}
    page = visit("lexicon", folder)
    lemmas = page.locator("tbody td:nth-child(2)")
    expect(lemmas).to_have_text([phrase for phrase in best if phrase in entries])
    page.get_by_role("link", name="+2").click()
    expect(lemmas).to_have_text([phrase for phrase in best if "come" in phrase])
    page = visit("lexicon", folder, search="that come")
    expect(page.get_by_role("link", name="its entry")).to_have_count(1)
    page = visit("review", folder, families=1)
    expect(page.locator(".variants")).to_have_text([re.compile("Variants: .*came to my mind")])
    page = visit("lexicon", folder, kind="phrasal verb")
    expect(page.locator("tbody td:nth-child(2)")).to_have_text(["give up"])
    page = visit("lexicon", folder, tags="V*")
    page.get_by_role("link", name="V* ...").click()
    expect(page.locator("tbody tr")).to_have_count(3)
    page = visit("word", folder, w="came to")
    expect(page.get_by_text("This counts as several words: come + to.")).to_be_visible()
    page = visit("word", folder, w="give up")
    expect(page.get_by_text(f"{minds['give up']['count']}× in the corpus, as")).to_be_visible()


def test_a_what_if_changes_nothing_until_it_is_saved(visit, folder, lattice):
    stored = (folder / "manifest.json").read_bytes()
    page = visit("phrase", folder, q="red tape")
    click(page, "Reject")
    expect(page.get_by_role("button", name="Rejected")).to_be_visible()
    assert read_judgements(folder)["red tape"].judgement == "rejected"
    page.get_by_role("link", name="What if it had lost?").click()
    expect(page.locator("tr", has_text="You forced it.")).to_contain_text("leavesred tape")
    page.get_by_role("link", name="undo").click()
    expect(page.locator(".figures")).to_have_count(0)

    page.get_by_label("C, the price").fill("40")
    page.get_by_text("Overlap", exact=True).click()
    size = lg.optimize(lattice, C=40, overlap=False).size
    assert size != lattice.size
    expect(page.locator(".figures")).to_contain_text(f"{size}phrases, from {lattice.size}")
    page.get_by_label("Force a phrase").fill("Under wraps")
    click(page, "Force in")
    expect(page.locator(".figures")).to_contain_text(f"{size + 1}phrases")
    assert (folder / "manifest.json").read_bytes() == stored

    click(page, "Save in this lattice")
    expect(page.get_by_text(f"Saved. The lexicon now has {size + 1} phrases.")).to_be_visible()
    saved = lg.load(folder)
    assert (saved.settings.C, saved.settings.overlap) == (40, False)
    assert saved.pins == {"under wrap": True}
    go(page, "Overview")
    expect(page.locator("section", has_text="Outcomes")).to_contain_text(f"won{size + 1}")
    expect(page.get_by_text("pass 1")).to_be_visible()


def test_a_copy_without_its_corpus_still_explains_and_is_not_taken_for_its_original(
    visit, built, folder, tmp_path
):
    aside = (folder / "corpus").rename(tmp_path / "aside")
    page = visit("phrase", folder, q=WRAPS)
    expect(page.locator(".verdict")).to_contain_text("is in the lexicon")
    expect(page.get_by_text("leaves its corpus out")).to_be_visible()
    go(page, "Review")
    expect(page.get_by_role("button", name="Accept red tape")).to_be_visible()
    expect(page.locator(".example mark")).to_have_count(0)
    with visit("word", folder, w="tape") as word:
        expect(word.locator(".entry.head").first).to_contain_text("per million")
        expect(word.locator(".entry.head").first).not_to_contain_text("logDice")
    with visit("word", built, w="tape") as word:
        expect(word.locator(".entry.head").first).to_contain_text("logDice")
    with visit("review", built) as original:
        expect(original.locator(".example mark").first).to_be_visible()
    aside.rename(folder / "corpus")
    page.reload()
    expect(page.locator(".example mark").first).to_be_visible()
