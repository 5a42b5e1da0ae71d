"""The Judge page: rating a sample blind, with no score, decision or other rating in view."""

from pathlib import Path

import streamlit as st
from markupsafe import Markup

from explorer.components import markup, widgets
from explorer.components.markup import asset, tag
from explorer.server import session, state
from lattice_graph.evaluation import samples

_GUIDE = (
    "Accept a phrase that speakers seem to store and recall whole: an idiom, a set phrase, a "
    "term, a verb with its particle or preposition, or the usual way to say something.",
    "Reject a free combination, a fragment, and the name of someone or something little known.",
    "Reject a phrase that only reminds you of one, having a word too many or too few.",
    "A * is a gap. Accept it only where the phrase has an open slot. Ignore inflection.",
)
_KEYS = {"f": ("Formulaic", True), "n": ("Not formulaic", False), "u": ("Undo", None)}

_rating_card = st.components.v2.component(
    "rating", css=asset("content.css", "keys.css"), js=asset("content.js", "keys.js", "rating.js")
)


def show() -> None:
    widgets.heading("Judge", "Rate a random sample of candidates, blind, to make a test set.")
    folder, _, lattice = session.current()
    lattice.require_corpus()
    if names := samples.sample_names(folder):
        if state.get("rating") and state.get("judge") and state.get("sample") in names:
            _rate(state.get("sample"), state.get("judge"))
            return
        _sign_in(folder, names)
    with st.expander("Draw a new sample", expanded=not names):
        _draw(folder, names)


def _sign_in(folder: Path, names: list[str]) -> None:
    """A step of its own: a field that stayed on the page would swallow the rating keys."""
    with st.form("judge"):
        markup.show(tag("p", "Give your name to start."))
        left, right = st.columns(2)
        judge = left.text_input("Your name", state.get("judge"), max_chars=60).strip()
        chosen = names.index(state.get("sample")) if state.get("sample") in names else 0
        name = right.selectbox("Sample", names, chosen)
        if st.form_submit_button("Start rating", type="primary") and judge:
            state.go(sample=name, judge=judge, rating=1)
            st.rerun()
    for name in names:
        with widgets.guarded():
            sample = samples.read_sample(folder, name)
            for judge, rated in sample.progress.items():
                label = f"Go on as {judge}: {rated:,} of {len(sample.phrases):,} rated in {name}"
                if st.button(markup.plain(label), key=repr((name, judge))):
                    state.go(sample=name, judge=judge, rating=1)
                    st.rerun()


def _draw(folder: Path, names: list[str]) -> None:
    with st.form("draw", border=False):
        first, second, third = st.columns(3)
        name = first.text_input(
            "Name", f"sample-{len(names) + 1}" if names else samples.DEFAULT_NAME
        )
        contiguous = second.number_input("Contiguous items", 0, 100_000, samples.DEFAULT_SIZE)
        gapped = third.number_input("Gapped items", 0, 100_000, samples.DEFAULT_SIZE)
        if st.form_submit_button("Draw"):
            samples.draw_sample(
                folder, name.strip(), contiguous=contiguous, gapped=gapped, seed=len(names)
            )
            state.go(sample=name.strip())
            st.rerun()


def _rate(name: str, judge: str) -> None:
    folder, _, lattice = session.current()
    sample = samples.read_sample(folder, name)
    done = sample.ratings.get(judge := sample.judge_called(judge), {})
    phrase = next((one for one in sample.phrases if one not in done), None)

    def button(key: str) -> Markup:
        # It names its item, so that a press on a stale page cannot rate another.
        item = next(reversed(done), None) if key == "u" else phrase
        label = tag("span", _KEYS[key][0]), tag("kbd", key)
        return tag("button", *label, data_key=key, data_phrase=item, disabled=item is None)

    @widgets.guarded()
    def save() -> None:
        if pressed := state.trigger("rating", "rated"):
            samples.rate(folder, name, judge, pressed["phrase"], _KEYS[pressed["key"]][1])

    if phrase is None:
        link = tag("a", "Evaluate", href=markup.address("evaluate"))
        card = tag(
            "p", f"You have rated all {len(sample.phrases):,} items. The ", link,
            " page has the judges' agreement and the results.",
        )  # fmt: skip
    else:
        display, examples = samples.blind_item(lattice, phrase)
        place = f"Item {len(done) + 1:,} of {len(sample.phrases):,} · {judge} · {name}"
        lines = (tag("li", one.left, tag("mark", one.match), one.right) for one in examples)
        card = tag(
            "div.card",
            tag("p.muted.small", place),
            tag("h2.phrase", display),
            tag("ul.examples", *lines),
        )
    html = tag("div.keys", *map(button, _KEYS)) + card
    data = {"html": str(html), "language": lattice.origin.language.code}
    _rating_card(data=data, key="rating", on_rated_change=save)
    markup.show(
        tag("h2", "What counts as formulaic"),
        tag("ul.muted.small", *(tag("li", line) for line in _GUIDE)),
    )
    markup.show(tag("a.button", "Change judge or sample", href=markup.here(rating=None)))
