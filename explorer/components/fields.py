"""Fields whose values live in the address, each under its `key`.

In a form, uploads and choices go there at once, and `assets/drafts.js` keeps unsubmitted text.
A default is left out of the address, and a value that makes no sense there gives the default.
With `follows`, a field goes back to its default when one that was drawn before it is changed.
Other keywords go to the Streamlit widget.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, Literal, TypeVar

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator
from streamlit.elements.lib.form_utils import FormData, is_in_form

from explorer.components import markup
from explorer.components.markup import tag
from explorer.server import state, uploads

T = TypeVar("T")
Widget = Callable[..., Any]

_LONGEST, _KEPT = 500, "kept:"  # a longer text is kept with the uploads
_NAMED = 8


def text(
    label: str, key: str, default: str = "", *, widget: Widget = st.text_input, **more: Any
) -> str:
    """A line of text, or with `widget=st.text_area` a passage."""

    def write(typed: str) -> list[str]:
        if len(typed) > _LONGEST or typed.startswith(_KEPT):
            return [_KEPT + uploads.keep([("text", typed.encode())])]
        return [typed]

    value = state.get(key, default)
    if value.startswith(_KEPT):
        kept = uploads.find(value.removeprefix(_KEPT))
        value = kept[0].read_bytes().decode(errors="replace") if kept else default
    _draw(widget, [label], key, value, default, write, **more)
    return value


def search(label: str, key: str, placeholder: str, live: bool = False) -> str:
    """A search box. What is typed into a `live` one at a stretch is one step in the history."""
    return text(
        label, key, placeholder=placeholder, icon=":material/search:", autocomplete="off",
        label_visibility="collapsed", live=live and "100ms",
    )  # fmt: skip


def choice(
    label: str,
    key: str,
    options: Iterable[T],
    default: T | None = None,
    *,
    widget: Widget = st.selectbox,
    **more: Any,
) -> T:
    """One of `options`, by default the first. Radio buttons and segmented controls work too."""
    named: dict[str, Any] = {str(option): option for option in options}
    usual: Any = next(iter(named.values()), None) if default is None else default
    given = state.get(key)
    value = named.get(given, given if given and more.get("accept_new_options") else usual)
    with _at_once():
        _draw(widget, [label, list(named.values())], key, value, usual, **more)
    return value


def segments(label: str, key: str, options: Iterable[T], **more: Any) -> T:
    """A `choice` as a row of buttons, with the label only for screen readers."""
    more |= {"required": True, "label_visibility": "collapsed"}
    return choice(label, key, options, widget=st.segmented_control, **more)


def choices(
    label: str, key: str, options: Iterable[T], *, widget: Widget = st.multiselect, **more: Any
) -> list[T]:
    """Any of `options`, by default none."""
    named = {str(option): option for option in options}
    value = [named[one] for one in dict.fromkeys(state.get_all(key)) if one in named]
    _draw(widget, [label, list(named.values())], key, value, [], list, **more)
    return value


def number(label: str, key: str, default: float | None = None, **more: Any) -> Any:
    """A number, or None if it is empty and has no default. It is whole if `step` is an `int`."""
    value = read_number(key, type(more.setdefault("step", 1)), default, more.get("min_value"))
    _draw(
        st.number_input, [label], key, value, default,
        lambda typed: [] if typed is None else [f"{typed:.15g}"], value=None, **more,
    )  # fmt: skip
    return value


def switch(
    label: str, key: str, default: bool = False, *, widget: Widget = st.checkbox, **more: Any
) -> bool:
    """On or off."""
    value = {"0": False, "1": True}.get(state.get(key), default)
    with _at_once("content"):
        _draw(widget, [label], key, value, default, lambda on: [str(int(on))], **more)
    return value


def pager(total: int, key: str, size: int) -> int:
    """Page buttons if they are needed, and the first row of the page. It `follows`.

    Call it right after making the container for the rows: the arrow keys look for it there.
    """
    if total <= size:
        return 0
    pages = math.ceil(total / size)
    page = min(read_number(key, int, 1, 1), pages)
    _draw(st.pagination, [pages], key, page, 1, follows=True, leads=False)
    return size * (page - 1)


def popover(label: str, **more: Any) -> DeltaGenerator | None:
    """The inside of a panel for fields, if it is open. A closed one would lose their values."""
    inside = st.popover(label, key=f"popover-{label}", on_change="rerun", **more)
    return inside if getattr(inside, "open", False) else None


def tabs(key: str, labels: list[str]) -> Sequence[DeltaGenerator]:
    shown = state.get(key) if state.get(key) in labels else labels[0]
    return _draw(st.tabs, [labels], key, shown, labels[0], leads=False, on_change="rerun")


def expander(label: str, key: str) -> DeltaGenerator | None:
    """The inside of an expander, if it is open."""
    is_open = bool(state.get(key))
    inside = _draw(st.expander, [label], key, is_open, False, leads=False, on_change="rerun")
    return inside if is_open else None


def button(label: str, key: str, *, widget: Widget = st.button, **more: Any) -> bool:
    """Whether it has been pressed since the fields before it last changed.

    Each press forgets `state.result(key, ...)`. As an address can press it, it must only read.
    """

    def press(pressed: bool) -> list[str]:
        state.forget(key)
        return ["1"]

    state.register(key, state.DrawnWidget(f"field-{key}", False, press, follows=True))
    widget(label, key=f"field-{key}", **more)
    return bool(state.get(key))


def files(label: str, key: str, **more: Any) -> list[Path]:
    """Uploads, as files under their own names. Where several are accepted, new ones are added.

    The parameter is the name under which they are kept, and then those that were removed.
    """
    kept, *removed = state.get_all(key) or [""]
    found = uploads.find(kept)
    paths = [path for path in found if path.name not in removed]

    def keep(given: Any) -> list[str]:
        earlier, new = (paths, given) if isinstance(given, list) else ([], [given])
        contents = [(path.name, path.read_bytes()) for path in earlier]
        contents += [(file.name, file.getvalue()) for file in new]
        return [uploads.keep(list(dict.fromkeys(contents)))]

    def listed(path: Path) -> Markup:
        href = markup.here(**{key: [kept, *removed, path.name] if paths[1:] else None})
        remove = tag("a", "remove", href=href, aria_label=f"remove {path.name}")
        return tag("span.change", path.name, " ", remove)

    # An uploader cannot be filled, so each is used once, and we show what is kept.
    used = st.session_state.setdefault("uploaders", {}).get(key, 0)
    if st.session_state.get(f"field-{key}-{used}"):
        used = st.session_state["uploaders"][key] = used + 1
    empty: object = [] if more.get("accept_multiple_files") else None
    state.register(key, state.DrawnWidget(f"field-{key}-{used}", empty, keep))
    with _at_once():
        st.file_uploader(label, key=f"field-{key}-{used}", **more)
        if paths:
            rest = f" and {len(paths) - _NAMED:,} more" if paths[_NAMED:] else None
            clear = tag("a", "remove all", href=markup.here(**{key: None})) if paths[1:] else None
            markup.show(markup.join(map(listed, paths[:_NAMED]), " "), rest, " ", clear)
        elif kept and not found:
            markup.show(tag("p.muted", f"Upload it again: files are kept for {uploads.DAYS} days."))
    return paths


def read_number(
    key: str, kind: type = float, default: float | None = None, least: float | None = None
) -> Any:
    """The value of a `number`, whether or not it is drawn."""
    try:
        value = kind(state.get(key))
    except ValueError:
        return default
    return value if abs(value) < 2**53 and (least is None or value >= least) else default


def _at_once(width: Literal["stretch", "content"] = "stretch") -> AbstractContextManager[object]:
    """A place whose widgets do not wait for the form around it to be submitted."""
    if not is_in_form(st._main):
        return nullcontext()
    place = st.container(width=width)
    place._form_data = FormData("")  # Streamlit has no public way to say so
    return place


def _draw(
    widget: Widget,
    arguments: list[Any],
    key: str,
    shown: object,
    default: object,
    write: Callable[[Any], list[str]] = lambda value: [str(value)],
    /,
    follows: bool = False,
    leads: bool = True,
    **more: Any,
) -> Any:
    def parameter(value: Any) -> list[str]:
        return [] if value in (default, None) else write(value)

    own = f"field-{key}"
    if st.session_state.get(own, ...) != shown:  # setting it anew would undo what is being typed
        st.session_state[own] = shown
    state.register(key, state.DrawnWidget(own, shown, parameter, follows, leads, str(arguments[0])))
    return widget(*arguments, key=own, **more)
