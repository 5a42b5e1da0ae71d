"""A very large lattice's tables and graph, kept unpacked in the user's cache.

Decoding and linking ten million edges takes seconds, and mapping them takes none. The copy is
never in the lattice folder, which may come from anyone: kernels trust the graph.
"""

import json
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from lattice_graph.lattice.folder.files import check_once, state_of
from lattice_graph.lattice.folder.manifest import Manifest
from lattice_graph.lattice.folder.transaction import CORPUS
from lattice_graph.lattice.lattice import Lattice
from lattice_graph.lattice.search.cost import LINK, NODE, Rules
from lattice_graph.lattice.search.graph import Graph
from lattice_graph.progress import stage
from lattice_graph.runtime.cache import Cache, cache_folder, code_version, digest
from lattice_graph.runtime.parallel import in_threads
from lattice_graph.runtime.storage import map_array, map_table, write_array, write_table

LARGE = 150 << 20
"""The bytes of nodes and edges, or of a corpus, as stored, above which a copy pays."""
_GRAPH: dict[str, Any] = {"nodes": NODE, "starts": np.int64, "links": LINK, "ids": np.int64}
_TABLES = ("nodes", "subsumes", "overlaps")
_CHECKSUMS = "checksums.json"


def corpus_name(manifest: Manifest, states: Mapping[str, tuple[int, ...]]) -> str:
    """A stored corpus's `cache_name`, which saving new decisions does not change."""
    own = {name: state for name, state in states.items() if name.startswith(CORPUS)}
    if sum(state[0] for state in own.values()) <= LARGE:
        return ""
    checksums = [manifest["checksums"].get(name) for name in own]
    return digest(own, checksums, manifest["language_data"], manifest["tagset"], code_version())


class Unpacked:
    """One lattice's copy, for its folder just as it now is. A damaged copy counts as none."""

    def __init__(self, manifest: Manifest, states: Mapping[str, tuple[int, ...]]) -> None:
        self.pays = sum(states.get(f"{name}.parquet", [0])[0] for name in _TABLES) > LARGE
        self._cache = Cache(cache_folder("unpacked"), "", 2)
        self._name = digest(manifest, states, code_version()) if self.pays else ""
        self._files = self._read() if self.pays else {}

    def table(self, name: str) -> pa.Table | None:
        return self._files.get(f"{name}.arrow")

    def graph(self, lattice: Lattice) -> Graph:
        """The lattice's graph, from the copy. If there is none yet, it is made."""
        if not self._files:
            self.keep(lattice)
            return lattice.graph
        nodes, starts, links, ids = (
            self._files[f"{name}.npy"].view(kind) for name, kind in _GRAPH.items()
        )
        return Graph(nodes, starts, links, ids, Rules.of(lattice.settings))

    def keep(self, lattice: Lattice) -> None:
        """Make the copy, in place of the oldest. With no room for it, do without."""

        def write(draft: Path) -> None:
            draft.mkdir()
            for name in _TABLES:
                write_table(draft / f"{name}.arrow", getattr(lattice, name).combine_chunks())
            if lattice.corpus is not None:
                write_table(draft / "types.arrow", lattice.corpus.types.combine_chunks())
            for name, kind in _GRAPH.items():
                with (draft / f"{name}.npy").open("wb") as file:
                    write_array(file, np.asarray(getattr(lattice.graph, name), kind).view(np.uint8))
            (draft / _CHECKSUMS).write_text(json.dumps(_checksums(list(draft.iterdir()))))

        with stage("Unpacking, for quicker answers"):
            self._cache.trim(spare=1)
            self._cache.keep(self._name, write)
            self._read()  # so that the next question need not wait for the check

    def _read(self) -> dict[str, Any]:
        def check() -> None:
            if _checksums(paths) != expected:
                raise ValueError("the copy is damaged")

        if folder := self._cache.find(self._name):
            with suppress(OSError, ValueError, TypeError):
                expected = json.loads((folder / _CHECKSUMS).read_bytes())
                paths = [folder / name for name in expected]
                check_once([state_of(path.stat()) for path in paths], expected, check)
                return {p.name: (map_array if p.suffix == ".npy" else map_table)(p) for p in paths}
        return {}


def _checksums(paths: list[Path]) -> dict[str, int]:
    return dict(
        in_threads(
            lambda path: (path.name, zlib.crc32(pa.memory_map(str(path)).read_buffer())), paths
        )
    )
