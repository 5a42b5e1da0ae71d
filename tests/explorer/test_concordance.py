from playwright.sync_api import expect

from tests.explorer.driving import downloaded, enter


def test_a_query_leads_to_lines_a_frequency_list_and_the_lattice(visit, built):
    page = visit("concordance", built, how="CQL", q="[lemma='keep'] []* 'wraps'")
    expect(page.get_by_role("alert")).to_contain_text("unbounded repetition")
    enter(page, "Words or query", "'red' [class='NOUN']")
    expect(page.get_by_text("25 lines.")).to_be_visible()
    page.get_by_label("Random sample of").fill("4")
    page.keyboard.press("Enter")
    expect(page.locator("table.concordance mark")).to_have_text(["red tape"] * 4)
    expect(page.get_by_text("25 lines. 4 are sampled.")).to_be_visible()
    expect(page.get_by_role("heading", name="Concordance")).to_have_count(1)
    page.get_by_text("Frequency list").click()
    page.get_by_role("link", name="red tape").click()
    expect(page.get_by_text("is in the lexicon")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("row").last).to_contain_text("won")
    page = visit("concordance", built, q="[lemma='keep']")
    expect(page.get_by_role("alert")).to_contain_text("use the choice “CQL”")


def test_a_download_counts_though_the_change_before_it_renames_its_button(visit, built):
    page = visit("concordance", built, q="red tape")
    page.get_by_label("Random sample of").fill("4")
    lines = downloaded(page, "All lines").read_text(encoding="utf-8").splitlines()
    assert len(lines) == 1 + 4
