"""Browser tabs in which every action and assertion waits for the app to finish drawing.

Streamlit redraws a page piece by piece, some time after a click. A test that looked meanwhile
would see half of each page, and pass or fail with the machine's load.
"""

from contextlib import suppress

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.explorer.driving import settle

_QUIET = """() => new Promise((done) => {
    let timer;
    const wait = () => {
        clearTimeout(timer);
        timer = setTimeout(() => done(watcher.disconnect()), 50);
    };
    const watcher = new MutationObserver(wait);
    watcher.observe(document.body, { childList: true, subtree: true });
    wait();
})"""


_CUT_OFF = """() => [...document.querySelectorAll("[data-testid=stMain] *")]
    .flatMap((one) => [...(one.shadowRoot?.querySelectorAll(
        ".content, .scroll, .stage, th, table:not(.concordance) td") ?? [])])
    .concat(document.querySelector("[data-testid=stMain]"))
    .filter((one) => one.scrollWidth > one.clientWidth + 1)
    .map((one) => one.textContent.slice(0, 60))"""


class _Runs:
    """Follows the app's messages: the page itself shows nothing between a request and its run."""

    def __init__(self):
        self.requests = self.started = self.answered = 0

    def follow(self, socket):
        socket.on("framesent", self._sent)
        socket.on("framereceived", self._received)

    def _sent(self, frame):
        self.requests += BackMsg.FromString(frame).HasField("rerun_script")

    def _received(self, frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session"):
            self.started = self.requests
        elif (
            message.HasField("script_finished")
            and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
        ):
            self.answered = self.started


def cut_off(page, width=800):
    """The start of whatever does not fit its place in a window so narrow."""
    from playwright.sync_api import TimeoutError

    page.set_viewport_size({"width": width, "height": 900})
    with suppress(TimeoutError):  # tables take a moment to adapt
        page.wait_for_function(f"!({_CUT_OFF})().length", timeout=5000)
    return page.evaluate(_CUT_OFF)


def reconnect(page):
    """Wait for a server that was started again. A notice of its absence would take the keys."""
    page.wait_for_function(
        """() => document.querySelector("[data-test-connection-state=CONNECTED]")
            && !document.querySelector("[role=dialog]")"""
    )


def new_tab(context):
    """Only locators wait. Before a bare key press, assert what the page should be showing."""
    page, runs = context.new_page(), _Runs()

    def finish_drawing():
        while True:
            answered = runs.answered
            settle(page)
            page.evaluate(_QUIET)
            if answered == runs.requests:
                return

    page.on("websocket", runs.follow)
    # It is called only while this is visible, which `html` and `body` are not: they have no height.
    page.add_locator_handler(page.get_by_test_id("stApp"), finish_drawing, no_wait_after=True)
    return page
