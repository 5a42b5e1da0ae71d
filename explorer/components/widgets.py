"""What the pages share: progress, paged tables and downloads."""

import io
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, TypeVar

import pyarrow as pa
import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

import lattice_graph as lg
from explorer.components import fields, markup, messages
from explorer.components.markup import plain, tag
from explorer.server import state
from explorer.server.open_lattices import OpenLattice
from lattice_graph.lexicon.judgements import read_judgements
from lattice_graph.progress import Listener, listening

T = TypeVar("T")

PAGE_SIZE = 50
_REFRESH = 0.2  # seconds
_QUICKLY_DESCRIBED = 100_000


@contextmanager
def guarded() -> Iterator[None]:
    """Show an error as a sentence. It also works as a decorator."""
    try:
        yield
    except Exception as error:
        markup.show(messages.problem(error))


def heading(title: str, lead: str) -> None:
    """A page's title, and a line on what it is for."""
    markup.show(tag("h1", title), tag("p.lead", lead))


class _Progress(Listener):
    def __init__(self) -> None:
        self._bar, self._place = st.empty(), st.container()
        self.notices: list[str] = []

    @contextmanager
    def stage(self, title: str, total: int | None) -> Iterator[Callable[[int], None]]:
        done, due = 0, 0.0

        def advance(steps: int) -> None:
            nonlocal done, due
            done += steps
            if time.monotonic() < due:
                return
            due = time.monotonic() + _REFRESH
            if total:
                self._bar.progress(min(done / total, 1.0), plain(title))
            else:
                self._bar.caption(plain(f"{title}: {done:,} so far"))

        self._bar.progress(0, plain(title))
        yield advance

    def notice(self, message: str) -> None:
        self.notices.append(message)
        with self._place:
            markup.show(messages.notice(message))

    def close(self) -> None:
        self._bar.empty()


@contextmanager
def progress() -> Iterator[_Progress]:
    """Show the library's stages as a bar, and its notices."""
    listener = _Progress()
    try:
        with listening(listener):
            yield listener
    finally:
        listener.close()


def slow_result(name: str, question: object, answer: Callable[[], T]) -> T:
    """A `state.result` with `progress`. Its notices are shown for as long as it is."""
    with progress() as shown:
        result, notices = state.result(name, question, lambda: (answer(), shown.notices))
        for message in notices[len(shown.notices) :]:
            shown.notice(message)
    return result


def table(
    rows: pa.Table,
    columns: Mapping[str, str] | None = None,
    *,
    key: str,
    size: int = PAGE_SIZE,
    dress: Callable[[dict[str, Any]], Mapping[str, Any]] = dict,
) -> None:
    """A table of any size, at the page that `key` names. `dress` may change each row shown."""
    if not len(rows):
        markup.show(tag("p.muted", "There are none."))
        return
    place = st.container()
    page = list(map(dress, rows.slice(fields.pager(len(rows), key, size), size).to_pylist()))
    with place:
        markup.show(markup.table(page, columns or {name: name for name in rows.column_names}))


def download(label: str, file_name: str, write: Callable[[BinaryIO], object]) -> None:
    """A button for a file that `write` makes only when it is clicked, outside the page's run."""

    key, failures = f"download-{file_name}", st.session_state.setdefault("failures", {})

    def contents() -> bytes:
        file = io.BytesIO()
        try:
            write(file)
        except Exception as error:
            failures[key] = error  # controls.js sees that it failed, and asks for another run
            raise
        return file.getvalue()

    st.download_button(
        label, contents, file_name, key=key, on_click="ignore", icon=":material/download:"
    )
    if key in failures:
        markup.show(messages.problem(failures.pop(key)))


def download_table(label: str, file_name: str, rows: Callable[[], pa.Table]) -> None:
    """A button for every row of a table, in the format that its name ends in."""
    from lattice_graph.output.files import write_table

    format = PurePosixPath(file_name).suffix[1:]
    download(label, file_name, lambda file: write_table(rows(), file, format))


def export_menu(
    opened: OpenLattice, size: int, nodes: Callable[[], pa.Table] | None = None, headword: str = ""
) -> None:
    """Downloads of `size` nodes, or else of the lexicon, with the judgements as at the click."""
    from lattice_graph.output.tables import SHEET_ROWS

    def write(format: str, file: BinaryIO) -> None:
        lg.export(
            opened.lattice, file, format=format, nodes=nodes() if nodes else None, details=details,
            headwords=headword, judgements=read_judgements(opened.folder),
        )  # fmt: skip

    with st.popover("Download", icon=":material/download:"):
        details = st.checkbox(
            "With citation forms, wordings and examples", size <= _QUICKLY_DESCRIBED
        )
        with st.container(horizontal=True):
            for format in ["xlsx"] * (size <= SHEET_ROWS) + ["csv", "tsv"]:
                name = f"{headword or 'lexicon'}.{format}"
                download(format.upper(), name, partial(write, format))


def halves() -> list[DeltaGenerator]:
    """Two columns for wide tables, which stand one above the other on a narrow screen."""
    with st.container(key="halves"):
        return list(st.columns(2, gap="large"))


def lattice_links(
    title: str, folders: Sequence[Path], href: Callable[[Path], str]
) -> Markup | None:
    links = [
        tag("a.phrase", _telling_end(folder, folders), href=href(folder), title=folder)
        for folder in folders
    ]
    return tag("p.muted.small", title) + tag("div.cloud", *links) if links else None


def _telling_end(folder: Path, among: Sequence[Path]) -> Path:
    """A folder's name, after as many of its parents as tell it from the others.

    >>> among = [Path("a/x/demo"), Path("b/x/demo"), Path("b/news")]
    >>> [_telling_end(folder, among).as_posix() for folder in among]
    ['a/x/demo', 'b/x/demo', 'news']
    """
    others = [other.parts for other in among if other != folder]
    for size in range(1, len(folder.parts)):
        if all(other[-size:] != folder.parts[-size:] for other in others):
            return Path(*folder.parts[-size:])
    return folder


def sampler(lattice: lg.Lattice) -> Markup:
    """Links to some telling winners."""
    from lattice_graph.api.demo import samples

    nodes = samples(lattice, 16)
    return tag("div.cloud", *(markup.phrase_link(n["phrase"], n["display"]) for n in nodes))
