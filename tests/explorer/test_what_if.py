"""Pins in the explorer, in Chromium."""

import re

from playwright.sync_api import expect

import lattice_graph as lg
from lattice_graph.lexicon.judgements import judge
from tests.explorer.driving import click


def test_the_price_that_is_shown_is_the_one_that_is_saved(visit, folder):
    page = visit("what_if", folder, C=6)
    (price := page.get_by_label("C, the price")).fill("8")
    price.press("Tab")
    expect(page).to_have_url(re.compile("C=8"))
    page.go_back()
    expect(price).to_have_value("6")
    save = page.get_by_role("button", name="Save in this lattice").element_handle()
    price.fill("7")
    price.press("Enter")
    page.wait_for_url(re.compile("C=7"))
    save.evaluate("button => button.click()")  # with no wait for the outcome
    expect(page.get_by_text("Saved. The lexicon now has")).to_be_visible()
    expect(price).to_have_value("7")
    assert lg.load(folder).settings.C == 7


def test_a_comma_or_a_point_is_decimal_unless_it_parts_thousands(visit, built):
    page = visit("what_if", built)
    (price := page.get_by_label("C, the price")).clear()
    price.press_sequentially("4,5\n")
    expect(page).to_have_url(re.compile(r"C=4\.5$"))
    price.clear()
    page.keyboard.insert_text("2,5")  # as if pasted
    price.press("Enter")
    expect(page).to_have_url(re.compile(r"C=2\.5$"))

    page = visit("concordance", built)
    page.get_by_label("Random sample of").press_sequentially("1,000\n")
    expect(page).to_have_url(re.compile("sample=1000$"))

    page = visit("lexicon", built)
    click(page, "Ranges")
    field = page.get_by_label("Score from")
    for typed, meant in {"1,000": 1000, "4,5": 4.5, "2.000.000": 2000000, "0.125": 0.125}.items():
        field.clear()
        field.press_sequentially(f"{typed}\n")
        expect(page).to_have_url(re.compile(f"score_from={meant}$"))


def test_applied_judgements_are_all_listed_and_their_pins_follow_them(visit, folder, lattice):
    lg.save(lg.optimize(folder, pins={"red tape": True}), folder)
    rejected = [phrase for phrase in lattice if phrase != "red tape"][:30]
    judge(folder, {phrase: {"judgement": "rejected"} for phrase in [*rejected, "red tape"]})
    page = visit("what_if", folder, apply=1)
    expect(page.locator(".figures")).to_be_visible()

    judge(folder, {"thank you": {"judgement": "rejected"}})  # in another tab, unseen in this one
    click(page, "Save in this lattice")
    expect(page.get_by_text("so nothing was saved")).to_be_visible()
    assert lg.load(folder).pins == {"red tape": True}
    click(page, "Save in this lattice")
    expect(page.get_by_text("pinned out by your judgement")).to_have_count(31)
    expect(page.get_by_text("pinned in by hand, against your judgement")).to_have_count(1)

    judge(folder, {phrase: {"judgement": ""} for phrase in [*rejected[1:], "red tape"]})
    page.reload()
    expect(page.get_by_text("is pinned")).to_have_count(3)
    page.get_by_role("link", name="Free them all").click()
    expect(page.get_by_text("Every pin freed")).to_be_visible()
    click(page, "Save in this lattice")
    expect(page.get_by_text("Saved. The lexicon now has")).to_be_visible()
    assert lg.load(folder).nodes == lattice.nodes
