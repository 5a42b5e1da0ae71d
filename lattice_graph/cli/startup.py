"""What lets a command that asks one question answer sooner."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import lattice_graph as lg


def load_for_a_question(folder: Path) -> lg.Lattice:
    """Open a lattice, and meanwhile start Numba, which takes about as long."""
    import pyarrow as pa
    from numba.core.registry import cpu_target

    # Arrow and Numba each import a large library only to see whether it is there.
    with _hidden("pandas"):
        pa.array([])
    with _hidden("scipy.linalg"), ThreadPoolExecutor(1) as reader:
        lattice = reader.submit(lg.load, folder)
        cpu_target.target_context.refresh()
        return lattice.result()


@contextmanager
def _hidden(module: str) -> Iterator[None]:
    """For a while, this thread cannot import a module that is not yet loaded."""
    thread = threading.current_thread()

    class Finder:
        def find_spec(self, name: str, *_: object, **__: object) -> None:
            if name == module and threading.current_thread() is thread:
                raise ModuleNotFoundError(name=name)

    sys.meta_path.insert(0, finder := Finder())
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
