"""Errors and notices in the page's own words: no traceback, no option, no temporary path."""

import logging

from markupsafe import Markup

from explorer.components.markup import tag
from explorer.server import state, uploads
from lattice_graph.errors import LatticeGraphError, Remedy, worded

_PAGES = {
    "build": "the Start page",
    "explain": "the Phrase page",
    "cql": "the choice “CQL” at the top of the Concordance page",
}
_IN_VIEW = ("language",)


def problem(error: Exception | str) -> Markup:
    message = error if isinstance(error, str) else _cause(error)
    return tag("p.problem", _in_words(message), role="alert")


def notice(message: str) -> Markup:
    return tag("p.done", _in_words(message), role="status")


def _cause(error: Exception) -> str:
    if isinstance(error, LatticeGraphError):
        return error.message
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'}: {error.strerror or error}."
    if isinstance(error, MemoryError):
        return "This machine ran out of memory."
    logging.getLogger("lattice_graph").error("The explorer failed.", exc_info=error)
    return (
        "Something went wrong in the explorer itself. Nothing was lost. The details are in the "
        "terminal from which it was started."
    )


def _in_words(message: str) -> str:
    """A remedy names the field whose key is its setting, and is left out if the page has none."""

    def name_of(remedy: Remedy) -> str | None:
        if label := state.label_of(remedy.name):
            return f"“{label}”" + " under More settings" * (remedy.name not in _IN_VIEW)
        return _PAGES.get(remedy.name)

    return uploads.as_uploaded(worded(message, name_of)).strip()
