"""A lattice folder's manifest, which can be read without loading any table or kernel."""

import json
import os
import zlib
from pathlib import Path
from typing import Any

from lattice_graph.errors import InputError, advice
from lattice_graph.lattice.folder.transaction import JUDGEMENTS, MANIFEST, WORK, open_file

FORMAT = "lattice-graph"
VERSION = 2
"""Format 1 has no `seal`, `identity` or `revisions`, and `checksums` of small arrays only."""

Folder = str | os.PathLike[str]
Manifest = dict[str, Any]


def read_manifest(folder: Folder) -> Manifest:
    """A lattice's manifest. Its `revision` is new after every write."""
    folder = Path(folder)
    try:
        manifest = _parse(folder)
    except (FileNotFoundError, NotADirectoryError):
        manifest = None
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(folder / MANIFEST, f"it cannot be read ({error}).") from None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        if not folder.exists():
            raise InputError(folder, "there is no such folder.")
        if (folder / WORK).is_dir():
            raise InputError(
                folder, "its build has not finished. If it was interrupted, run it again to go on."
            )
        if folder.name and is_lattice(folder.parent):
            raise InputError(
                folder, f"this is part of a lattice. Name its folder, {folder.parent}."
            )
        raise InputError(
            folder,
            "this is not a lattice folder."
            + advice(
                " If it is a corpus, build a lattice from it first, with {}.", "build", folder
            ),
        )
    if manifest.get("version") not in range(1, VERSION + 1):
        raise InputError(
            folder,
            f"this lattice is in format {manifest.get('version')}, and this lattice-graph reads "
            f"up to format {VERSION}. Upgrade lattice-graph to open it.",
        )
    return manifest


def _parse(folder: Path) -> Any:
    with open_file(folder, MANIFEST) as file:
        return json.load(file)


def seal(manifest: Manifest) -> int:
    """The checksum that a manifest holds of the rest of itself."""
    return zlib.crc32(json.dumps({**manifest, "seal": None}, sort_keys=True).encode())


def is_lattice(folder: Folder) -> bool:
    """Whether a folder holds a lattice. One in a newer format is an error, not a blank to fill."""
    try:
        manifest = _parse(Path(folder))
    except (OSError, ValueError, RecursionError):
        return False
    return (
        isinstance(manifest, dict)
        and manifest.get("format") == FORMAT
        and bool(read_manifest(folder))
    )


def holds_lattice(folder: Path) -> bool:
    """Whether a folder looks like a lattice, even one that is damaged or in a newer format."""
    signs = ("nodes.parquet", "slots.parquet", JUDGEMENTS)
    return (folder / MANIFEST).is_file() and (
        any((folder / name).exists() for name in signs) or is_lattice(folder)
    )
