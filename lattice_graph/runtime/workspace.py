"""A build's folder of work in progress: large arrays, and the results of finished stages.

A build that is killed leaves it behind, and the next one takes up the stages whose inputs are
unchanged. A cluster's workers read their tables from it.
"""

import json
import shutil
import uuid
import weakref
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from lattice_graph.progress import notice
from lattice_graph.runtime.cache import code_version, digest
from lattice_graph.runtime.interrupts import is_interrupted
from lattice_graph.runtime.memory import memory_budget
from lattice_graph.runtime.parallel import setting
from lattice_graph.runtime.storage import (
    create_array,
    make_durable,
    map_array,
    map_table,
    write_array,
    write_table,
)

Results = Mapping[str, Any]
"""What a stage made, by name: NumPy arrays, Arrow tables, and values that JSON can hold."""

_current: ContextVar["Workspace | None"] = ContextVar("workspace", default=None)


class Workspace:
    """A stage's record is named after a digest of the build's inputs and the stages before it.

    With `inputs` of None, nothing is recorded or taken up.
    """

    def __init__(self, folder: Path, inputs: object) -> None:
        self.folder, self._recording = folder.resolve(), inputs is not None
        self._digest = digest(code_version(), inputs)
        self.files: dict[int, Path] = {}  # by the `id` of a living array
        self._outdated = set(self.folder.iterdir())
        self._recorded: set[Path] = set()
        self._resumed = False
        self.inherited = any(path.suffix == ".json" for path in self._outdated)
        self.recorder = ThreadPoolExecutor(1)

    def depend_on(self, inputs: object) -> None:
        """Take up no later stage unless `inputs` were the same, judging by their `repr`."""
        self._digest = digest(self._digest, inputs)

    def new_array(self, size: int, dtype: DTypeLike) -> NDArray[Any]:
        path = self._new_path(".npy")
        array = self._remember(create_array(path, size, dtype), path)
        weakref.finalize(array, self._discard, path)
        return array

    def file_of(self, array: NDArray[Any]) -> Path:
        """A file with the content of an array that will not change any more."""
        if id(array) not in self.files:
            with (path := self._new_path(".npy")).open("wb") as file:
                write_array(file, array)
            self._remember(array, path)
        return self.files[id(array)]

    def stage(self, title: str, work: Callable[[], Results]) -> Results:
        self.depend_on(title)
        record = self.folder / f"{self._digest}.json"
        if (
            self._recording
            and record in self._outdated
            and (results := self._restore(record)) is not None
        ):
            notice(f"{title}: taken up from the interrupted build.")
            self._resumed = True
            return results
        if self._resumed or not (self.inherited and self._outdated):
            self._drop_outdated()
        else:  # The command may only be mistyped, so the earlier work stays until this succeeds.
            notice(
                "The input or lattice-graph has changed since the interrupted build, so this one "
                "starts afresh."
            )
        results = work()
        self._drop_outdated()
        if self._recording:
            self.recorder.submit(self._record, record, results)
        return results

    def _drop_outdated(self) -> None:
        while self._outdated:
            with suppress(OSError):  # on Windows, an earlier lattice may still map it
                self._outdated.pop().unlink()

    def _entry(self, value: Any) -> dict[str, Any]:
        if isinstance(value, np.ndarray):
            self._recorded.add(path := self.file_of(value))
            return {"file": path.name}
        if isinstance(value, pa.Table):
            write_table(path := self._new_path(".arrow"), value)
            return {"file": path.name}
        return {"value": value}

    def _record(self, record: Path, results: Results) -> None:
        """Only once its files are safe on disk. That takes a while, so the build does not wait."""
        entries = {name: self._entry(value) for name, value in results.items()}
        for entry in entries.values():
            if "file" in entry:
                make_durable(self.folder / entry["file"])
        record.write_text(json.dumps(entries), "utf-8")

    def _restore(self, record: Path) -> Results | None:
        results, files = {}, {record}
        try:
            for name, entry in json.loads(record.read_bytes()).items():
                if "value" in entry:
                    results[name] = entry["value"]
                    continue
                files.add(path := self.folder / Path(entry["file"]).name)
                if path.suffix == ".npy":
                    results[name] = self._remember(map_array(path), path)
                else:
                    results[name] = map_table(path)
        except (OSError, ValueError):  # cut short by the crash
            return None
        self._outdated -= files
        return results

    def _remember(self, array: NDArray[Any], path: Path) -> NDArray[Any]:
        self.files[id(array)] = path
        weakref.finalize(array, self.files.pop, id(array), None)
        return array

    def _discard(self, path: Path) -> None:
        if path not in self._recorded:
            with suppress(OSError):
                path.unlink()

    def _new_path(self, suffix: str) -> Path:
        return self.folder / f"{uuid.uuid4().hex}{suffix}"


@contextmanager
def working_in(folder: Path, inputs: object) -> Iterator[Workspace]:
    """Use a folder as the workspace. It stays only if running the block again might succeed."""
    folder.mkdir(exist_ok=True)
    workspace, keep = Workspace(folder, inputs), False
    try:
        with setting(_current, workspace):
            yield workspace
    except BaseException as error:
        # A mistake must not cost an earlier build's work, but a full disk needs the room back.
        keep = (
            is_interrupted()
            or isinstance(error, KeyboardInterrupt | MemoryError | ConnectionError)
            or (workspace.inherited and not isinstance(error, OSError))
        )
        raise
    finally:
        workspace.recorder.shutdown(cancel_futures=not keep)
        if not (keep and any(folder.glob("*.json"))):
            shutil.rmtree(folder, ignore_errors=True)


def new_array(size: int, dtype: DTypeLike) -> NDArray[Any]:
    """Zeros, for an array as long as the corpus. A large one lives in the workspace, on disk."""
    workspace = _current.get()
    if workspace is None or size * np.dtype(dtype).itemsize <= memory_budget() // 16:
        return np.zeros(size, dtype)
    return workspace.new_array(size, dtype)


def resumable(title: str, work: Callable[[], Results]) -> Results:
    """The results of `work`, or those that an interrupted build left. They must not be changed."""
    workspace = _current.get()
    return work() if workspace is None else workspace.stage(title, work)


def scratch_folder() -> Path | None:
    """Where large temporary files belong: the system's own folder for them may be in memory."""
    workspace = _current.get()
    return workspace.folder if workspace else None


def known_file(array: NDArray[Any]) -> Path | None:
    """The file in the workspace that already holds an array, if one does."""
    workspace = _current.get()
    return workspace.files.get(id(array)) if workspace else None
