from pathlib import Path

from playwright.sync_api import expect

import lattice_graph as lg
from lattice_graph.lexicon.judgements import judge
from tests.formats.samples import SAVED
from tests.lexicon.test_indices import USUAL
from tests.lexicon.texts import lattice_with

CONLLU = "# sent_id = 7\n" + "".join(
    f"{number}\t{word}\t{word}\tNOUN\tNN\t_\t0\troot\t_\t_\n"
    for number, word in enumerate(["blue", "tape", "red", "tape"], 1)
)


def test_a_teacher_marks_a_text_and_downloads_it(visit, folder):
    judge(folder, {"red tape": {"judgement": "rejected"}, "blue tape": {"judgement": "accepted"}})
    page = visit("annotate", folder)
    button = page.get_by_role("button", name="Mark phrases")
    button.click()
    expect(page.get_by_role("alert")).to_have_text("Type a text or choose a file first.")

    text = page.get_by_role("textbox", name="Text")
    text.fill("They kept the merger under wraps. A $plain$ <i>line")
    button.click()
    expect(page.locator(".marked mark")).to_have_text(["kept", "under wraps"])
    expect(page.locator(".marked")).to_contain_text("A $plain$ <i>line")
    expect(page.get_by_text("30.0%")).to_be_visible()
    expect(page.get_by_role("link", name="kept * under wraps")).to_be_visible()

    page.locator("input[type=file]").set_input_files(SAVED / "report.docx")
    expect(page.get_by_text("report.docx")).to_be_visible()
    button.click()
    expect(page.locator(".marked")).to_contain_text("by and large, in the first place")

    file = {"name": "essay.conllu", "mimeType": "text/plain", "buffer": CONLLU.encode()}
    page.get_by_role("link", name="remove report.docx").click()
    expect(page.locator(".change")).to_have_count(0)
    page.locator("input[type=file]").set_input_files(file)
    expect(button).to_be_enabled()
    expect(page.get_by_text("essay.conllu")).to_be_visible()
    button.click()
    expect(page.locator(".marked mark")).to_have_text(["blue tape"])
    expect(page.get_by_text("The typed text is left out")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="CUPT").click()
    cupt = Path(download.value.path()).read_text("utf-8")
    assert "# sent_id = 7\n# source_sent_id = " in cupt
    assert "\n1\tblue\tblue\tNOUN\tNN\t_\t0\troot\t_\t_\t1:FS\n" in cupt


def test_a_teacher_sees_near_misses_and_the_indices_of_each_level(visit, tmp_path):
    lg.save(lattice_with(USUAL), tmp_path / "usual.lattice")
    rows = "level,text\nA2,It depends of.\nB2,On the other hand.\nB2,From scratch.\n"
    file = {"name": "essays.csv", "mimeType": "text/csv", "buffer": rows.encode()}
    page = visit("annotate", tmp_path / "usual.lattice")
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("essays.csv")).to_be_visible()
    page.get_by_role("button", name="Mark phrases").click()
    expect(page.locator(".marked u")).to_have_text(["depends", "of"])
    expect(page.locator("table", has_text="Usual")).to_contain_text("depends on")
    unattested = page.locator(".indices > div", has_text="Unattested pairs")
    expect(unattested.locator("span")).to_have_text(["A2", "100.0%", "B2", "0.0%"])
