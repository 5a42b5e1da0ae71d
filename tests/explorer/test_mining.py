import shutil

from playwright.sync_api import expect

from lattice_graph.mining.coverage import ALL, Coverage
from lattice_graph.mining.grammars import LinkTarget, TdlTarget
from lattice_graph.mining.outcomes import Outcomes, read_outcomes
from lattice_graph.mining.reference import open_reference
from lattice_graph.mining.review import Review, write_review
from tests.explorer.driving import downloaded
from tests.mining.support import RELEASED, delphin_grammar, english, link_grammar, planted


def test_a_grammar_writer_reviews_rejects_accepts_and_downloads(visit, tmp_path):
    profile, lexicon, counts = delphin_grammar(tmp_path)
    items = profile / "item"
    items.write_text(items.read_text().replace("hoc cat", "hoc <b>cat</b>"))
    target = TdlTarget(lexicon, [profile])
    review = write_review(
        read_outcomes(profile), open_reference(counts), target, tmp_path / "review"
    )
    review.record_coverage([Coverage(ALL, 40, 30, 39, 0)], review.accepted())

    page = visit("mining", review=tmp_path)
    expect(page.get_by_role("alert")).to_contain_text("not a review folder")
    page.get_by_label("Review folder").fill(str(review.folder))
    page.keyboard.press("Enter")
    expect(page.locator(".current")).to_contain_text("ad hoc like ")
    expect(page.get_by_text("<b>cat</b>").first).to_be_attached()
    page.get_by_text("Write only those that I accepted").click()
    expect(page.locator(".figures")).to_contain_text("0to be written")
    page.get_by_role("button", name="Accept ad hoc").click()
    expect(page.locator(".figures")).to_contain_text("1to be written")
    assert "ad_hoc_mwe1 := aj_le" in downloaded(page, "Download those to be written").read_text()

    page.get_by_role("link", name="ad hoc").click()
    expect(page.get_by_text("It passed validation.")).to_be_visible()
    expect(page.get_by_text("0 if its words keep to one order")).to_be_visible()
    page.get_by_role("tab", name="Coverage").click()
    expect(page.get_by_role("cell", name="22.5")).to_be_visible()


def test_entries_are_judged_by_keyboard_beside_their_linkages_in_a_new_or_a_released_review(
    visit, tmp_path
):
    shutil.copytree(RELEASED, tmp_path / "review")
    review = Review(tmp_path / "review")
    first, second, *_ = review.ranked
    page = visit("mining", review=review.folder)
    expect(page.locator("tr[data-phrase]")).to_have_count(len(review.contents["entries"]))
    expect(page.locator(".current")).to_contain_text("Repairs 12 of 12 sentences. Recommended.")
    expect(page.locator(".judgement")).to_contain_text(["rejected"])
    stored = review.decisions()
    for key in "raz":
        page.keyboard.press(key)
    expect(page.locator(".saved")).to_have_text("Saved")
    assert review.decisions() == stored | {first.key: False} and second.key not in stored

    parser, sentences = link_grammar(), english(0, 12)
    outcomes = Outcomes.of((text, "N" if "large," in text else "P") for text in sentences)
    (tmp_path / "counts").write_text("by and\t90\nby and large\t90\n")
    target = LinkTarget(parser, tmp_path / "store")
    write_review(outcomes, open_reference(tmp_path / "counts"), target, review.folder)
    page.keyboard.press("k")
    page.reload()
    expect(page.locator(".current .linkage").first).to_contain_text("‖By and large,")
    expect(page.locator(".current .judgement")).to_have_text("rejected")
    expect(page.locator(".current li:visible")).to_have_count(4)


def test_a_review_with_no_suspects_has_no_rows_and_downloads_its_headings(visit, tmp_path):
    profile, lexicon, counts = delphin_grammar(tmp_path)
    parsed, target = planted(parsed=["the cat"]), TdlTarget(lexicon, [profile])
    review = write_review(parsed, open_reference(counts), target, tmp_path / "review")
    page = visit(
        "mining",
        review=review.folder,
    )
    expect(page.get_by_text("No entry was proposed.")).to_be_visible()
    page.get_by_role("tab", name="Suspects").click()
    assert downloaded(page, "Download the suspects").read_text("utf-8-sig").startswith("suspect\t")
    expect(page.locator("tbody tr")).to_have_count(0)
