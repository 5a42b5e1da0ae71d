"""A page's state, which is its address: so Back, a reload, a new tab and a restart all keep it.

Each field (see `components/fields.py`) shows a parameter. Before a page runs, `follow` turns all
that the user changed into one new address, which is one step in the browser's history.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

Parameters = dict[str, list[str]]
T = TypeVar("T")


class DrawnWidget(NamedTuple):
    """A widget as it was last drawn."""

    widget_key: str
    shown: object
    write: Callable[[Any], list[str]]
    """From the widget's value to the parameter's."""
    follows: bool = False
    """Whether a change to a field that was drawn before this one resets it."""
    leads: bool = True
    """Whether a change to this one resets those that follow."""
    label: str = ""


@dataclass
class _Place:
    page: str
    parameters: Parameters
    fields: dict[str, DrawnWidget] = field(default_factory=dict)
    has_moved: bool = False
    """Whether the latest run changed the address."""


def follow(page: str) -> None:
    """Bring the state up to date with the browser's history, or else with the fields."""
    place, run = st.session_state.get("place"), get_script_run_ctx()
    is_from_history = bool(run and run.is_history_navigation)
    if place is None or place.page != page or is_from_history:
        given = {name: st.query_params.get_all(name) for name in st.query_params}
        # The fields are still in view, and one may be used before this run has drawn it again.
        fields = dict(place.fields) if place and place.page == page else {}
        st.session_state["place"] = _Place(page, given, fields)
        if is_from_history and place and place.has_moved:
            st.query_params.from_dict(given)  # our last change may have arrived after the click
        elif place and not (is_from_history or given):  # the menu, before frame.js could aim it
            go(lattice=place.parameters.get("lattice"))
        return
    # The browser's address is not read here: it may not yet have heard of our last change.
    changes, reset, place.has_moved = {}, False, False
    for name, one in place.fields.items():
        value = st.session_state.get(one.widget_key, one.shown)
        if value != one.shown:
            changes[name] = one.write(value)
            place.fields[name] = one._replace(shown=value)
            reset |= one.leads
        elif reset and one.follows:
            changes[name] = []
    go(**changes)


def register(name: str, one: DrawnWidget) -> None:
    fields = st.session_state["place"].fields
    fields.pop(name, None)
    fields[name] = one


def label_of(name: str) -> str | None:
    """That of the page's field for this parameter, if it has one."""
    one = st.session_state["place"].fields.get(name)
    return one.label if one else None


def parameters(**changes: object) -> Parameters:
    """The address's parameters, as they would be with these changes. None or "" removes one."""
    merged = st.session_state["place"].parameters | changes
    listed = {name: one if isinstance(one, list) else [one] for name, one in merged.items()}
    texts = {name: [str(v) for v in one if v is not None] for name, one in listed.items()}
    return {name: one for name, one in texts.items() if one and changes.get(name) != ""}


def get(name: str, default: str = "") -> str:
    return (get_all(name) or [default])[-1]


def get_all(name: str) -> list[str]:
    return list(st.session_state["place"].parameters.get(name, ()))


def go(**changes: object) -> None:
    """Change the address. Fields that are already drawn show it after `st.rerun()`."""
    place = st.session_state["place"]
    if (changed := parameters(**changes)) != place.parameters:
        place.parameters, place.has_moved = changed, True
        st.query_params.from_dict(changed)


def trigger(key: str, name: str) -> dict[str, Any]:
    """What a component sent, for its callback. That is called even if the page was then left."""
    st.session_state.setdefault(key, {})  # dropped with the page, and triggers are shown within it
    return st.session_state[key].get(name) or {}


def result(name: str, question: object, answer: Callable[[], T]) -> T:
    """A slow answer, kept for as long as this tab asks the same question under that name."""
    results = st.session_state.setdefault("results", {})
    if name not in results or results[name][0] != question:
        results.pop(name, None)  # so that two are never in memory at once
        results[name] = question, answer()
    return results[name][1]


def forget(name: str) -> None:
    st.session_state.get("results", {}).pop(name, None)
