from pathlib import Path

from playwright.sync_api import expect

import lattice_graph as lg
from tests.explorer.driving import choose
from tests.lexicon.texts import two_genres


def test_a_linguist_compares_two_genres_and_then_two_lattices(visit, built, tmp_path):
    page = visit("compare", two_genres(tmp_path))
    choose(page, "Part A", "news")
    page.keyboard.press("Escape")
    button = page.get_by_role("button", name="Compare", exact=True)
    button.click()
    expect(page.get_by_text("Key to A: genre=news")).to_be_visible()
    expect(page.locator("table").first).to_contain_text("hot potato")
    expect(page.locator("table").last).to_contain_text("wild goose chase")

    page.get_by_text("Won on one side only").click()
    row = page.get_by_role("row").filter(has=page.get_by_text("wild goose", exact=True))
    expect(row).to_contain_text("part of a longer phrase")
    page.get_by_role("textbox", name="Why did").fill("wild goose")
    page.keyboard.press("Enter")
    expect(page.locator("p", has_text="In the rest:")).to_contain_text("wild goose chase")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download every phrase").click()
    assert "hot potato,hot potato,30,1," in Path(download.value.path()).read_text("utf-8-sig")

    page.get_by_text("This lattice and another").click()
    page.get_by_role("textbox", name="The other lattice").fill(str(built))
    page.keyboard.press("Enter")
    expect(page.get_by_text("Won only in B: planted.lattice")).to_be_visible()
    page.reload()
    page.locator("table").last.get_by_role("link").first.click()
    expect(page.locator(".verdict")).to_contain_text("is in the lexicon")
    page.go_back()
    expect(page.get_by_text("Won only in B: planted.lattice")).to_be_visible()


def test_a_notice_stays_for_as_long_as_its_comparison(visit, built, folder):
    lg.save(lg.optimize(folder, C=7), folder)
    page = visit("compare", built, kind="This lattice and another", other=folder)
    page.get_by_text("Won on one side only").click()
    expect(page.get_by_role("heading", name="Won only in A")).to_be_visible()
    expect(page.get_by_text("The two differ in settings (C)")).to_have_count(1)
