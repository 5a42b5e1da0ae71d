"""The lattice folder: a manifest, Parquet tables and the corpus. It holds data only, never code."""

import json
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from functools import cache, partial
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.corpus.corpus import Corpus
from lattice_graph.errors import InputError, LatticeGraphError
from lattice_graph.languages.language import Language
from lattice_graph.lattice.folder.files import (
    ARRAYS,
    FILES,
    QUICK,
    StoredTable,
    check_arrays,
    check_once,
    damaged,
    read_array,
    state_of,
    write_file,
)
from lattice_graph.lattice.folder.manifest import (
    FORMAT,
    VERSION,
    Folder,
    Manifest,
    is_lattice,
    read_manifest,
    seal,
)
from lattice_graph.lattice.folder.transaction import (
    CORPUS,
    MANIFEST,
    WORK,
    draft_of,
    drafts_in,
    is_vacant,
    locked,
    open_file,
)
from lattice_graph.lattice.folder.unpacked import Unpacked, corpus_name
from lattice_graph.lattice.lattice import Lattice, Origin
from lattice_graph.lattice.ranking import confidence
from lattice_graph.lattice.schema import node_schema
from lattice_graph.lattice.search.passes import Pass
from lattice_graph.models.catalogue import from_record, implied_record, record_of
from lattice_graph.progress import notice
from lattice_graph.runtime.parallel import in_threads, run_here
from lattice_graph.runtime.storage import move_over
from lattice_graph.settings import Settings

__all__ = ["Folder", "is_lattice", "load", "read_manifest", "rewriting"]

_MISFITS = (ArithmeticError, LookupError, TypeError, ValueError, AttributeError, re.error)
_AS_READ = {"keep_copies": True, "keep_lemmas": True}
"""What holds of a lattice from before there were these settings."""
_States = Mapping[str, tuple[int, ...]]


def load(folder: Folder) -> Lattice:
    """The lattice in a folder. It stays usable even if the folder is then rebuilt.

    Args:
        folder: What `build` or `save` wrote, in this version or an earlier one.

    Examples:
        >>> lg.save(lg.example(), "addresses.lattice")
        >>> "make sure" in lg.load("addresses.lattice")
        True
    """
    folder = Path(folder).expanduser()
    try:
        with _open_files(folder) as (manifest, files, states):
            if manifest.get("seal") != (None if manifest["version"] == 1 else seal(manifest)):
                raise damaged(folder, f"{MANIFEST} is not as it was written")
            unpacked = Unpacked(manifest, states)
            parts = _read(folder, manifest, files, states, unpacked)
        lattice = _assemble(folder, manifest, parts, states)
        return lattice.with_graph(partial(unpacked.graph, lattice)) if unpacked.pays else lattice
    except _MISFITS as error:
        raise damaged(folder, f"its files do not fit together ({error})") from None


def as_lattice(lattice: Lattice | Folder) -> Lattice:
    """The lattice itself, or the one in a folder: whatever takes the one takes the other."""
    return lattice if isinstance(lattice, Lattice) else load(lattice)


@contextmanager
def rewriting(folder: Folder) -> Iterator[Callable[..., None]]:
    """Claim a folder before long work, and yield `write(lattice)`, which fills it.

    `write(lattice, decisions_only=True)` is for a lattice that was loaded inside the block.
    """
    folder = Path(folder).expanduser()
    if folder.is_file() or not (is_vacant(folder) or is_lattice(folder)):
        raise InputError(
            folder, "this holds something other than a lattice. Name a new or empty folder."
        )
    written: dict[str, Lattice] = {}

    def write(lattice: Lattice, decisions_only: bool = False) -> None:
        if lattice.slots is None and is_lattice(folder):
            _refuse_to_impoverish(folder, lattice)
        _write(folder, revision := uuid.uuid4().hex, lattice, decisions_only)
        written[revision] = lattice

    with locked(folder):
        _tidy(folder)
        try:
            yield write
            if not written:
                return
            revision, lattice = written.popitem()
            move_over(draft_of(folder, MANIFEST, revision), folder / MANIFEST)
        finally:
            _tidy(folder)
        _finish(folder, revision, lattice)


def _refuse_to_impoverish(folder: Path, lattice: Lattice) -> None:
    """A part, or a graph without its counts, must not replace a lattice that is whole."""
    manifest = read_manifest(folder)
    is_its_part = lattice.identity.startswith(f"{manifest.get('identity')}:")
    if is_its_part or "slots.parquet" in manifest["files"]:
        raise InputError(
            folder,
            "this holds a whole lattice, and what would replace it is only a part, or lacks its "
            "counts. Name a new folder.",
        )


@contextmanager
def _open_files(folder: Path) -> Iterator[tuple[Manifest, dict[str, BinaryIO], _States]]:
    while True:
        manifest, files = read_manifest(folder), {}
        with ExitStack() as stack:
            for name in FILES:
                revision = manifest.get("revisions", {}).get(name)
                try:
                    files[name] = stack.enter_context(open_file(folder, name, revision))
                except (FileNotFoundError, NotADirectoryError):
                    continue
                except OSError as error:
                    raise InputError(
                        folder / name, f"it cannot be read ({error.strerror})."
                    ) from None
            if read_manifest(folder) == manifest:  # otherwise a writer got in between
                states = {name: state_of(os.fstat(file.fileno())) for name, file in files.items()}
                yield manifest, files, states
                return


def _tidy(folder: Path) -> None:
    """Give committed drafts their plain names and remove what is outdated, as far as we may."""
    manifest = read_manifest(folder) if (folder / MANIFEST).exists() else {}
    outdated = set(drafts_in(folder))
    with suppress(*_MISFITS):  # a lattice with a damaged manifest may be rebuilt
        for name in FILES:
            if revision := manifest.get("revisions", {}).get(name):
                outdated.discard(draft := draft_of(folder, name, revision))
                with suppress(OSError):
                    draft.replace(folder / name)
            elif manifest.get("seal") == seal(manifest):
                outdated.add(folder / name)
        for path in outdated:
            with suppress(OSError):
                path.unlink()
    with suppress(OSError):
        (folder / CORPUS).rmdir()  # if it is empty


def _finish(folder: Path, revision: str, lattice: Lattice) -> None:
    """Say what another program kept us from tidying, and spare the first question its wait."""
    for name in ("nodes", "slots", "subsumes", "overlaps"):
        if (draft := draft_of(folder, f"{name}.parquet", revision)).exists():
            notice(f"{name}.parquet is open in another program, so the new one is {draft.name}.")
    with _open_files(folder) as (manifest, _, states):
        if manifest["revisions"].get(f"{CORPUS}/tokens.npy") == revision:
            _check_corpus(manifest, states, lambda: None)
        if lattice.has_graph and (unpacked := Unpacked(manifest, states)).pays:
            unpacked.keep(lattice)
    if not any(name.startswith(CORPUS) for name in manifest["files"]):
        shutil.rmtree(folder / WORK, ignore_errors=True)
        if any((*folder.glob(f"{CORPUS}/*.npy"), *folder.glob(f"{WORK}/*"))):
            raise InputError(
                folder,
                "it was saved, but the text of its earlier corpus is in use and could not be "
                "removed. To share the lattice, save it in a new folder.",
            )


def _check_corpus(manifest: Manifest, states: _States, check: Callable[[], None]) -> None:
    expected = [manifest["checksums"].get(name) for name in ARRAYS]
    check_once([states[name] for name in ARRAYS], expected, check)


def _write(folder: Path, revision: str, lattice: Lattice, decisions_only: bool) -> None:
    parts: dict[str, Any] = {"nodes": lattice.nodes}
    earlier = read_manifest(folder) if decisions_only else {}
    if earlier.get("version") != VERSION:
        earlier = {}
        parts |= {name: getattr(lattice, name) for name in ("slots", "subsumes", "overlaps")}
        if lattice.corpus is not None:
            parts |= lattice.corpus.parts()
            (folder / CORPUS).mkdir(exist_ok=True)
    names = [name for name in FILES if parts.get(Path(name).stem) is not None]
    drafts = {name: draft_of(folder, name, revision) for name in names}

    def write(name: str) -> int:
        like = folder / (name if (folder / name).exists() else MANIFEST)
        return write_file(drafts[name], like, parts[Path(name).stem])

    checksums = dict(zip(names, run_here("Writing the lattice", write, names), strict=True))
    sizes = {name: draft.stat().st_size for name, draft in drafts.items()}
    origin = lattice.origin
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "revision": revision,
        "identity": lattice.identity,
        "settings": asdict(lattice.settings),
        "model": record_of(lattice.model),
        "language": origin.language.code,
        "tagset": origin.tagset.name,
        "tokens": origin.tokens,
        "documents": origin.documents,
        "pins": dict(lattice.pins),
        "judgement_pins": sorted(lattice.judgement_pins),
        "passes": [one._asdict() for one in lattice.passes],
        "files": earlier.get("files", {}) | sizes,
        "checksums": earlier.get("checksums", {}) | checksums,
        "revisions": earlier.get("revisions", {}) | dict.fromkeys(names, revision),
        "language_data": origin.language.data,
    }
    manifest["seal"] = seal(json.loads(json.dumps(manifest)))
    text = json.dumps(manifest, indent=1, ensure_ascii=False)
    write_file(draft_of(folder, MANIFEST, revision), folder / MANIFEST, text.encode())


def _read(
    folder: Path,
    manifest: Manifest,
    files: Mapping[str, BinaryIO],
    states: _States,
    unpacked: Unpacked,
) -> dict[str, Any]:
    """Each file's content, by the stem of its name. The corpus may have been left out whole."""
    shipped = any(name.startswith(CORPUS) for name in files)
    names = [name for name in manifest["files"] if shipped or not name.startswith(CORPUS)]

    def read(name: str) -> Any:
        if name not in files:
            raise damaged(folder, f"{name} is missing")
        if states[name][0] != manifest["files"][name]:
            raise damaged(folder, f"{name} is not the size it was written with")
        if name in ARRAYS:
            return read_array(folder, name, files[name])
        if (table := unpacked.table(Path(name).stem)) is not None:
            return table
        stored = StoredTable(folder, name, files[name], manifest["checksums"].get(name))
        return stored if name == "slots.parquet" else stored.unpack()

    parts = {Path(n).stem: part for n, part in zip(names, in_threads(read, names), strict=True)}
    pa.default_memory_pool().release_unused()
    return parts


def _assemble(
    folder: Path, manifest: Manifest, parts: Mapping[str, Any], states: _States
) -> Lattice:
    language = Language(manifest["language"], manifest["language_data"])
    tagset = language.tagset(manifest["tagset"])
    language.check_kinds()
    for name in ("tokens", "documents"):
        if not (isinstance(manifest[name], int) and 0 <= manifest[name] < 2**63):
            raise damaged(folder, f"its number of {name} is not a count")
    nodes, settings = parts["nodes"], Settings(**_AS_READ | manifest["settings"])
    try:
        model = from_record(manifest.get("model") or implied_record(settings.model))
        schema = node_schema(model)
    except LatticeGraphError:
        raise damaged(folder, "a term of its model has no fit name") from None
    if "confidence" not in nodes.column_names:
        place = schema.get_field_index("confidence")
        nodes = nodes.add_column(place, "confidence", confidence(nodes, model, manifest["tokens"]))
    if not nodes.select(schema.names).schema.equals(schema):
        raise damaged(folder, "a term of its model is not a column of numbers")
    for name in ("subsumes", "overlaps"):
        for end in ("source", "target"):
            low, high = pc.min_max(parts[name][end]).as_py().values()
            if parts[name][end].null_count or (
                low is not None and not 0 <= low <= high < len(nodes)
            ):
                raise damaged(folder, f"{name}.parquet has an edge to a node that does not exist")
    corpus = None
    if "types" in parts:

        def check() -> None:
            check_arrays(folder, Corpus.from_parts(parts, language, tagset), manifest["checksums"])

        verify = cache(partial(_check_corpus, manifest, states, check))
        if sum(states[name][0] for name in ARRAYS) <= QUICK:
            verify()
        corpus = Corpus.from_parts(parts, language, tagset, verify, corpus_name(manifest, states))
    return Lattice(
        nodes=nodes,
        subsumes=parts["subsumes"],
        overlaps=parts["overlaps"],
        settings=settings,
        origin=Origin(
            language,
            tagset,
            manifest["tokens"],
            manifest["documents"],
            manifest.get("identity", ""),
        ),
        pins=dict(manifest["pins"]),
        judgement_pins=frozenset(manifest.get("judgement_pins", ())),
        passes=tuple(Pass(**one) for one in manifest["passes"]),
        slots=parts.get("slots"),
        corpus=corpus,
        folder=folder.resolve(),
        model=model,
    )
