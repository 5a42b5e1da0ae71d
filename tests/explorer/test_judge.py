import re

from playwright.sync_api import expect

from lattice_graph.evaluation.samples import draw_sample, rate, read_sample
from tests.explorer.driving import STREAMLIT, downloaded, serving
from tests.explorer.tabs import new_tab, reconnect


def test_a_judge_draws_a_sample_rates_it_blind_and_sees_the_agreement(visit, folder, lattice):
    page = visit("judge", folder)
    page.get_by_label("Contiguous items").fill("2")
    page.get_by_label("Gapped items").fill("1")
    page.get_by_role("button", name="Draw", exact=True).click()
    page.get_by_label("Your name").fill("<b>A</b>")
    page.get_by_label("Your name").press("Enter")

    def step(button, then):
        page.get_by_role("button").filter(has=page.get_by_text(button, exact=True)).click()
        expect(page.get_by_text(then)).to_be_visible()

    expect(page.get_by_text("Item 1 of 3")).to_be_visible()
    phrases = read_sample(folder).phrases
    expect(page.get_by_role("heading", name=lattice[phrases[0]]["display"])).to_be_visible()
    expect(page.locator("mark").first).to_be_visible()
    expect(page.locator("a.phrase")).to_have_count(0)
    formulaic = page.locator("button[data-key=f]")
    for _ in range(3):  # held, with no click since the name was typed
        page.keyboard.down("n")
        expect(page.get_by_text("Item 2 of 3")).to_be_visible()
        expect(formulaic).to_be_enabled()
    page.keyboard.up("n")
    step("Undo", "Item 1 of 3")
    formulaic.click()
    expect(page.get_by_text("Item 2 of 3")).to_be_visible()
    formulaic.hover()
    expect(formulaic).to_be_enabled()
    page.mouse.down(click_count=2)  # the second half of a slow double click
    page.mouse.up(click_count=2)
    step("Not formulaic", "Item 3 of 3")
    step("Formulaic", "You have rated all 3 items")
    assert read_sample(folder).ratings == {"<b>A</b>": dict(zip(phrases, [1, 0, 1], strict=True))}

    for phrase, rating in zip(phrases, [True, False, False], strict=True):
        rate(folder, "sample", "B", phrase, rating)
    rate(folder, "sample", "Bb", phrases[0], True)
    page.get_by_role("paragraph").get_by_role("link", name="Evaluate").last.click()
    expect(page.get_by_text("kappa is 0.33.")).to_be_visible()
    # A second table has this title too, once any visitor has run the other methods.
    expect(page.get_by_text("2 rated items, of which 2 are candidates here").first).to_be_visible()

    page.get_by_text("Bb has rated 1 of 3").click()
    expect(page.get_by_text("and B and Bb: 1.")).to_be_visible()
    page = visit("judge", folder)
    animations = page.context.new_cdp_session(page)
    animations.send("Animation.setPlaybackRate", {"playbackRate": 0})
    page.get_by_text("Draw a new sample").click()
    page.get_by_role("button", name="Draw", exact=True).hover()
    page.mouse.down()  # as early as can be, and let go when all has come to rest
    page.evaluate("document.querySelector('details').getAnimations().forEach((a) => a.finish())")
    page.mouse.up()
    animations.send("Animation.setPlaybackRate", {"playbackRate": 1})
    expect(page.get_by_role("combobox", name="Sample")).to_have_value("sample-2")
    page.get_by_role("button", name=re.compile("Go on as Bb.* 1 of 3 rated")).click()
    expect(page.get_by_text("Item 2 of 3 · Bb")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Item 2 of 3 · Bb")).to_be_visible()


def test_the_first_key_and_the_first_download_after_a_restart_count(context, folder, tmp_path):
    first = draw_sample(folder, contiguous=2, gapped=0).phrases[0]
    judge, lines = new_tab(context), new_tab(context)
    with serving(*STREAMLIT, cwd=tmp_path) as server:
        judge.goto(server.address("judge", lattice=folder, sample="sample", judge="A", rating=1))
        lines.goto(server.address("concordance", lattice=folder, q="red tape"))
        expect(judge.get_by_text("Item 1 of 2")).to_be_visible()
        before = downloaded(lines, "All lines").read_bytes()
    with serving(*STREAMLIT, cwd=tmp_path, port=server.port):
        reconnect(judge)
        expect(judge.locator("button[data-key=n]")).to_be_enabled()
        judge.keyboard.press("n")
        expect(judge.get_by_text("Item 2 of 2")).to_be_visible()
        assert read_sample(folder).ratings == {"A": {first: False}}
        reconnect(lines)
        assert downloaded(lines, "All lines").read_bytes() == before
        judge.close()
        lines.close()
