"""How quickly the explorer answers, timed inside Chromium, and how much memory its server needs.

Each time runs from the click or the last key until the answer is on the page and the page has
finished its run. The first page is timed from the browser's request, made as soon as a new server
accepts connections. The words searched for suit an English corpus. Nothing is written.
"""

import argparse
import statistics
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.measure import print_table
from tests.explorer.driving import CHROMIUM, EXPLORE, LAPTOP, STREAMLIT, enter, go, serving

PHRASES = ["kept * in mind", "at the end of the day", "on the other hand", "take * for granted"]
HUBS = ["of the", "you know", "a lot of", "in the"]
WORDS = ["took", "mind", "the", "be"]
READING = 8
"""Seconds spent on the first page, during which the server warms up."""

_WATCH = """
window.lastInput = 0;
for (const kind of ["click", "input", "keydown"])
    addEventListener(kind, () => { window.lastInput = performance.now(); }, true);
window.shown = (selector) => [...document.querySelectorAll("[data-testid=stMain] *")]
    .flatMap((one) => [...(one.shadowRoot?.querySelectorAll(selector) ?? [])])
    .map((one) => one.textContent).join();
"""
_ANSWERED = """([selector, before]) =>
    document.querySelector("[data-test-script-state=notRunning]")
    && ![before, ""].includes(shown(selector)) && (performance.now() - lastInput) / 1000"""


class Stopwatch:
    """Seconds in the browser and on the server's processors, by kind of action."""

    def __init__(self, page: Page, server: psutil.Process) -> None:
        self.page, self.server = page, server
        self.times: dict[str, list[tuple[float, float]]] = defaultdict(list)

    def time(self, kind: str, action: Callable[[], object], selector: str) -> None:
        """Time an action that changes the text of what `selector` finds."""
        before = self.page.evaluate("(selector) => shown(selector)", selector)
        used = sum(self.server.cpu_times()[:2])
        action()
        seconds = self.page.wait_for_function(_ANSWERED, arg=[selector, before]).json_value()
        self.times[kind].append((seconds, sum(self.server.cpu_times()[:2]) - used))


def browse(watch: Stopwatch) -> None:
    page = watch.page
    go(page, "Lexicon")
    box = page.get_by_label("Search", exact=True)
    for kind in ("Search the lexicon", "Search all candidates"):
        for text in [*WORDS, "in * of"]:
            watch.time(kind, partial(box.fill, text), "tbody")
        if kind == "Search the lexicon":
            page.get_by_role("combobox", name="Outcome").click()
            watch.time("Filter", page.get_by_role("option", name="All candidates").click, "b")
    watch.time("Open a row", page.locator("tbody a").first.click, ".verdict")
    for kind, phrases in (("Look up a phrase", PHRASES), ("Look up a hub", HUBS)):
        for phrase in phrases:
            watch.time(kind, partial(enter, page, "Look up a phrase", phrase), ".verdict")
            if page.locator("a.node").count():
                watch.time("Click a neighbour", page.locator("a.node").first.click, ".verdict")
    for phrase in [*PHRASES[:2], *HUBS[1:3]]:
        watch.time("Look up a phrase", partial(enter, page, "Look up a phrase", phrase), ".verdict")
        watch.time("What if", page.get_by_role("link", name="What if it had").click, ".figures")
        page.go_back()
        page.locator(".verdict").wait_for()
        page.wait_for_function(_ANSWERED, arg=[".verdict", ""])
    go(page, "Word")
    for word in WORDS:
        watch.time("Look up a word", partial(enter, page, "Look up a word", word), ".patterns")
    watch.time("Open Review", partial(follow, page, "Review"), ".sheet")
    for word in WORDS:
        watch.time("Search in Review", partial(box.fill, word), ".sheet")
    go(page, "Concordance")
    for text in [*PHRASES[2:], *HUBS[:2], "the", "run* out"]:
        watch.time("Concordance", partial(enter, page, "Words or query", text), ".concordance")
    watch.time("Overview again", partial(follow, page, "Overview"), ".figures")


def follow(page: Page, title: str) -> None:
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()


def hurry(watch: Stopwatch) -> None:
    """Click while the server is still warming up and recording its search."""
    go(page := watch.page, "Phrase")
    for phrase in PHRASES:
        action = partial(enter, page, "Look up a phrase", phrase)
        watch.time("Look up a phrase, during the warm-up", action, ".verdict")
    link = page.get_by_role("link", name="What if it had")
    watch.time("What if, during the warm-up", link.click, ".figures")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lattice", type=Path)
    parser.add_argument("--streamlit", action="store_true", help="start it with `streamlit run`")
    parser.add_argument("--price", type=float, help="end with a whole new search at this C")
    parser.add_argument("--hurry", action="store_true", help="click at once, as it warms up")
    arguments = parser.parse_args()
    command = (*STREAMLIT, "--") if arguments.streamlit else EXPLORE
    memory = [(0, 0)]

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(viewport=LAPTOP)
        page.set_default_timeout(90_000)
        page.add_init_script(_WATCH)
        page.goto("about:blank")
        with serving(*command, arguments.lattice.resolve()) as server:
            process, done = psutil.Process(server.pid), threading.Event()

            def sample() -> None:
                while not done.wait(0.02):
                    used = process.memory_info()
                    memory.append((used.rss, used.rss - getattr(used, "shared", 0)))

            threading.Thread(target=sample, daemon=True).start()
            watch = Stopwatch(page, process)
            watch.time("First page, new server", partial(page.goto, server.address()), ".figures")
            if arguments.hurry:
                hurry(watch)
            time.sleep(READING)
            while process.cpu_percent(0.3) > 5:  # a busy machine takes longer
                pass
            browse(watch)
            if arguments.price:
                for _ in range(2):  # the menu leads to the page as it was left, and then afresh
                    go(page, "What if")
                (price := page.get_by_label("C, the price")).fill(str(arguments.price))
                watch.time("What if, with a new C", partial(price.press, "Enter"), ".figures")
            done.set()

    rows = []
    for kind, times in watch.times.items():
        seconds, used = zip(*times, strict=True)
        figures = statistics.median(seconds), max(seconds), statistics.median(used), max(used)
        rows.append((kind, len(times), *(f"{figure:.2f} s" for figure in figures)))
    print_table(("Action", "Times", "Median", "Slowest", "Server CPU, median", "Most"), rows)
    resident, own = (max(sizes) / 2**30 for sizes in zip(*memory, strict=True))
    print(f"The server's peak memory: {resident:.2f} GiB, or {own:.2f} without mapped files")


if __name__ == "__main__":
    main()
