"""The lattices that the server holds in memory, and getting them ready ahead of time."""

from __future__ import annotations

import gc
import os
import threading
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import lattice_graph as lg
from lattice_graph.corpus.subcorpora import groupings
from lattice_graph.lattice.decisions import record
from lattice_graph.lattice.folder.manifest import is_lattice, read_manifest
from lattice_graph.lattice.folder.transaction import CORPUS
from lattice_graph.runtime.cache import cache_folder, digest
from lattice_graph.usage.profile import as_cited

_ROOM = 2  # the open lattice, and one to compare it with
_RECENT, _PAGE = 8, 25


class OpenLattice(NamedTuple):
    """A lattice as its folder now holds it. `revision` keys whatever is made from it."""

    folder: Path
    revision: str
    lattice: lg.Lattice


_held: dict[Path, OpenLattice] = {}
_cold: list[OpenLattice] = []
_lock = threading.Lock()


def revision_of(folder: Path) -> str:
    """New after every write. A copy has its own, as it may lack the corpus or get it back."""
    has_corpus = any(folder.glob(f"{CORPUS}/*"))
    return digest(str(folder), read_manifest(folder).get("revision"), has_corpus)


def fetch(folder: Path) -> OpenLattice:
    """A folder's lattice, read again only if it has been rewritten."""
    revision = revision_of(folder)
    with _lock:
        if folder not in _held or _held[folder].revision != revision:
            _held.pop(folder, None)
            for oldest in list(_held)[: 1 - _ROOM]:
                del _held[oldest]
            _cold.clear()
            tidy()
            _held[folder] = OpenLattice(folder, revision, lg.load(folder))
            _cold.append(_held[folder])
            remember(folder)
        _held[folder] = _held.pop(folder)
        return _held[folder]


def remember(folder: Path) -> None:
    with suppress(OSError):
        cache_folder("opened").mkdir(mode=0o700, parents=True, exist_ok=True)
        (cache_folder("opened") / digest(str(folder))).write_bytes(os.fsencode(folder))


def recent() -> list[Path]:
    """The lattices that were opened or built here lately and still exist, the latest first."""
    notes = sorted(cache_folder("opened").glob("*"), key=lambda note: -note.stat().st_mtime)
    folders = (Path(os.fsdecode(note.read_bytes())) for note in notes)
    return list(islice(filter(is_lattice, folders), _RECENT))


def preload(folder: Path) -> None:
    """Read a lattice while the server and the browser start."""

    def read() -> None:
        with suppress(lg.LatticeGraphError):  # the first page will say what is wrong
            _ = fetch(folder).lattice.family_heads  # for the first page's phrases

    threading.Thread(target=read, daemon=True).start()


def warm() -> None:
    """While the user reads the first page, do what the first click on a phrase would wait for."""
    with _lock:
        while _cold:
            threading.Thread(target=_rehearse, args=[_cold.pop().lattice], daemon=True).start()


def tidy() -> None:
    """Give back the memory of a closed lattice or a large piece of work."""
    import pyarrow as pa

    gc.collect()
    pa.default_memory_pool().release_unused()


def _rehearse(lattice: lg.Lattice) -> None:
    with suppress(lg.LatticeGraphError):
        for phrase in lattice.lexicon["phrase"][-1:].to_pylist():
            lg.explain(lattice, phrase)
            edges = {name: getattr(lattice, name)[:0] for name in ("subsumes", "overlaps")}
            record(tiny := replace(lattice, nodes=lattice.lexicon[:1], **edges))
            lg.optimize(tiny)  # loads the search and its replay
            lg.headword(lattice, phrase.split(" ")[0], families=1)
            if lattice.corpus is not None:
                as_cited(lattice, lattice.lexicon[:_PAGE])
                lg.profile(lattice, phrase)
                lg.concordance(lattice, phrase, sort="right", limit=1)
                groupings(lattice.corpus)
        record(lattice)
    tidy()
