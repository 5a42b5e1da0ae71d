"""The user's cache of what can be made again: how entries are named, kept and dropped.

An entry is named after all that it depends on, so an outdated one is never found.
"""

import hashlib
import os
import pickle
import shutil
import uuid
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import numpy as np
from platformdirs import user_cache_path

VARIABLE = "LATTICE_GRAPH_CACHE"
Result = TypeVar("Result")
_RECALLED = 500 << 20


def cache_folder(kind: str) -> Path:
    """Where the entries of one kind are kept. It may not exist yet."""
    return Path(os.environ.get(VARIABLE) or user_cache_path("lattice-graph"), kind)


def digest(*parts: object) -> str:
    """A name for these values: arrays by their content, and all else by its `repr`.

    >>> digest("a", 1) == digest("a", 1) != digest("a", 11)
    True
    """
    hashed = hashlib.sha256()
    for part in parts:
        is_array = isinstance(part, np.ndarray)
        content = np.ascontiguousarray(part).data if is_array else ascii(part).encode()
        hashed.update(hashlib.sha256(content).digest())
    return hashed.hexdigest()[:32]


@cache
def code_version(*patterns: str) -> str:
    """A digest of the library's source, or of those of its files that match a pattern."""
    package = Path(__file__).parents[1]
    files = (package.glob(pattern) for pattern in patterns or ("**/*.py", "**/*.toml"))
    return digest(*(path.read_bytes() for found in files for path in sorted(found)))


@dataclass(frozen=True)
class Cache:
    """Entries of one kind, each a file or a folder. Those unused for longest make way.

    They may hold the user's text, so only the user may read them. A fault here is never an error.
    """

    folder: Path
    suffix: str
    room: int
    size: Callable[[os.stat_result], int] = lambda status: 1

    def find(self, name: str) -> Path | None:
        """An entry, which now counts as used."""
        with suppress(OSError):
            os.utime(path := self.folder / f"{name}{self.suffix}")
            return path
        return None

    def keep(self, name: str, write: Callable[[Path], object]) -> None:
        """Add the entry that `write` makes at the path that it is given, whole or not at all."""
        draft, path = (self.folder / f"{stem}{self.suffix}" for stem in (uuid.uuid4().hex, name))
        try:
            with suppress(OSError):
                self.folder.mkdir(0o700, parents=True, exist_ok=True)
                write(draft)
                draft.chmod(0o700 if draft.is_dir() else 0o600)
                _remove(path)
                draft.rename(path)
        finally:
            _remove(draft)

    def load(self, name: str) -> bytes | None:
        """What was stored under a name, unless it is gone or damaged."""
        with suppress(OSError, zlib.error):
            return zlib.decompress(path.read_bytes()) if (path := self.find(name)) else None
        return None

    def store(self, name: str, content: bytes) -> None:
        self.keep(name, lambda draft: draft.write_bytes(zlib.compress(content, 1)))

    def trim(self, spare: int = 0) -> None:
        """Drop entries until the rest fit, with `spare` room left over."""
        room = self.room - spare
        with suppress(OSError):  # another process is doing the same
            dated = [(path.stat(), path) for path in self.folder.glob(f"*{self.suffix}")]
            for status, path in sorted(dated, key=lambda entry: -entry[0].st_mtime_ns):
                if (room := room - self.size(status)) < 0:
                    _remove(path)


def recalled(compute: Callable[[], Result], *inputs: object) -> Result:
    """A plain value or array that questions need, from an earlier run with these inputs if any."""
    kept = Cache(cache_folder("vocabularies"), ".pickle", _RECALLED, lambda file: file.st_size)
    if known := kept.load(name := digest(*inputs, np.__version__)):
        return cast(Result, pickle.loads(known))
    kept.store(name, pickle.dumps(result := compute()))
    kept.trim()
    return result


def _remove(path: Path) -> None:
    with suppress(OSError):
        (shutil.rmtree if path.is_dir() else os.remove)(path)
