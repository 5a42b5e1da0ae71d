"""Loading a lattice over Bolt, or as files for `neo4j-admin`, the quickest way to fill a database.

A replacement is written out of sight, then swapped in at once.
"""

import gzip
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import neo4j
import numpy as np
import pyarrow as pa
from neo4j.exceptions import Neo4jError
from pyarrow import csv

from lattice_graph.errors import LatticeGraphError
from lattice_graph.lattice.folder.store import Folder, as_lattice
from lattice_graph.lattice.lattice import Lattice
from lattice_graph.output.files import output
from lattice_graph.progress import notice, stage
from lattice_graph.runtime.arrays import with_columns
from loaders.neo4j.batches import EACH_NODE, Statement, for_each, in_batches, pack
from loaders.neo4j.names import Named, Original, descriptions, find_graph, is_name, name_for
from loaders.neo4j.ownership import RELATIONSHIPS, SHOWN, Writer, refuse_foreign_data, writing
from loaders.neo4j.pins import unsaved_pins, with_graph_pins
from loaders.neo4j.server import OURS, Server, asking
from loaders.schema import folder_of, name_of
from loaders.tables import (
    description,
    measured_nodes,
    stored_edges,
    with_ends,
    with_lattice_name,
    without_empty_columns,
)
from loaders.words import HAS_WORD, word_graph

INDEXES = (
    "CREATE INDEX lattice_graph_phrase IF NOT EXISTS FOR (n:Ngram) ON (n.phrase)",
    "CREATE INDEX lattice_graph_lexicon IF NOT EXISTS FOR (n:Ngram) ON (n.lattice, n.selected)",
    "CREATE INDEX lattice_graph_word IF NOT EXISTS FOR (n:Word) ON (n.lattice, n.lemma)",
)

_SHOW = f"""{EACH_NODE}
FOREACH (_ IN CASE WHEN n.lemma IS NULL THEN [1] END | SET n:Ngram)
FOREACH (_ IN CASE WHEN n.lemma IS NOT NULL THEN [1] END | SET n:Word)"""
_HIDE = f"{EACH_NODE} REMOVE n:Ngram:Word"
_UNLIST = f"MATCH (l:{OURS}:Lattice {{name: $name}}) DELETE l"
_LIST = f"CREATE (l:{OURS}:Lattice) SET l = $properties"
_MEMORY_SETTINGS = """
SHOW SETTINGS YIELD name, value WHERE name =~ '.*memory.transaction.*max' RETURN value
"""
_HEAP_PER_NODE = 2_500
"""Bytes to relabel a node. The server counts about 1,300, and committing takes more."""
INDEX_FILE = "neo4j-indexes.cypher"
_COMMAND = ("database", "import", "full", "neo4j", "--id-type=integer", "--multiline-fields=true")
_TYPES = {"string": "string", "bool": "boolean", "double": "double"}


def to_neo4j(
    lattice: Lattice | Folder, name: str | None = None, server: Server | None = None
) -> str:
    """Load a lattice, and return its name in Neo4j.

    An earlier copy of it stays usable until this one replaces it, and the pins made there are kept.
    Edits to its scores, edges and settings are not: `optimize_neo4j` can save them first.
    Another lattice is never replaced, and nor is a whole by its part.

    Args:
        lattice: A lattice or its folder.
        name: By default its folder's, less `.lattice`.
        server: By default, the one at `NEO4J_URI`.

    >>> to_neo4j("my.lattice")  # doctest: +SKIP
    'my'
    """
    lattice, server, given = as_lattice(lattice), server or Server(), name
    with server.session() as session:
        name = name_for(asking(session), lattice, given)
    with writing(server, name) as writer:
        if name_for(asking(writer.session), lattice, given) != name:
            raise LatticeGraphError(f"Another command has just changed {name!r}. Try again.")
        listed = descriptions(ask := asking(writer.session)).get(name)
        # Most checks read every lattice's nodes, and a new name needs none of those.
        is_new = not (listed or _node_ids(writer, "true"))
        refuse_foreign_data(writer.session, name, is_new, lattice.model)
        if not is_new:
            _sweep(writer)
        properties = listing(lattice, name)
        try:
            if listed:
                notice(
                    f"Replacing {name!r} in Neo4j. Pins made there are kept, but edits to its "
                    "scores, edges and settings are lost once this load ends. To keep them, stop "
                    "it with Ctrl-C and run `lattice-graph optimize DIR --neo4j -o NEW`."
                )
                _replace(writer, with_graph_pins(ask, listed, lattice), properties)
            else:
                _add(writer, lattice, properties)
        except Neo4jError:
            _sweep(writer)
            raise
    return name


def drop_from_neo4j(name: Named, server: Server | None = None) -> str:
    """Remove a lattice, or what an interrupted load left of one, and return its name.

    Args:
        name: A name in Neo4j, or a lattice or its folder, which removes only its own graph.
        server: By default, the one at `NEO4J_URI`.

    >>> drop_from_neo4j("my.lattice")  # doctest: +SKIP
    'my'
    """
    wanted, server = name, server or Server()
    name = str(wanted) if is_name(wanted) else name_of(wanted)
    with server.session() as session:
        graph = descriptions(ask := asking(session)).get(name)
        if not is_name(wanted) and graph and not Original(ask, wanted).loaded(graph):
            name = find_graph(ask, wanted)["name"]
    with writing(server, name) as writer:
        if not _node_ids(writer, "true"):
            find_graph(asking(writer.session), name)
        refuse_foreign_data(writer.session, name)
        writer.session.run(_UNLIST, name=name).consume()
        _sweep(writer)
    return name


def neo4j_lattices(server: Server | None = None) -> list[dict[str, Any]]:
    """The name, settings and corpus size of each lattice that is loaded.

    Args:
        server: By default, the one at `NEO4J_URI`.

    >>> [lattice["name"] for lattice in neo4j_lattices()]  # doctest: +SKIP
    ['my']
    """
    with (server or Server()).session() as session:
        return list(descriptions(asking(session)).values())


def listing(lattice: Lattice, name: str) -> dict[str, Any]:
    """The `Lattice` node's properties. Files that are passed around do not name the folder."""
    folder = folder_of(lattice)
    place = {"folder": str(folder)} if folder else {}
    return description(lattice, name) | unsaved_pins(lattice) | place


def _add(writer: Writer, lattice: Lattice, properties: dict[str, Any]) -> None:
    """With no earlier lattice to keep apart from, the nodes need no second pass to label them."""
    try:
        _create_graph(writer, lattice, shown=True)
    except KeyboardInterrupt:
        with writer.connect() as fresh:
            ids = _node_ids(writer._replace(session=fresh), SHOWN)
        for_each(writer, "Hiding the unfinished lattice", ids, _HIDE)
        raise
    writer.session.run(_LIST, properties=properties).consume()


def _replace(writer: Writer, lattice: Lattice, properties: dict[str, Any]) -> None:
    _publish(writer, properties, _create_graph(writer, lattice, shown=False))
    _sweep(writer)


def _create_graph(writer: Writer, lattice: Lattice, shown: bool) -> list[int]:
    ids = _create_nodes(writer, "phrases", measured_nodes(lattice), OURS + ":Ngram" * shown)
    keys = pa.array(ids)
    for kind, edges in stored_edges(lattice).items():
        _create_edges(writer, kind, with_ends(edges, keys))
    words, edges = word_graph(lattice)
    word_ids = _create_nodes(writer, "words", words, OURS + ":Word" * shown)
    targets = pa.array(word_ids, pa.int64()).take(edges["target"])
    _create_edges(
        writer, HAS_WORD, with_columns(edges, source=keys.take(edges["source"]), target=targets)
    )
    # An index made last is filled in bulk, and has statistics for the planner at once.
    with stage("Indexing"):
        create_indexes(writer.session)
    return ids + word_ids


def create_indexes(session: neo4j.Session) -> None:
    for statement in (*INDEXES, "CALL db.awaitIndexes(3600)"):
        session.run(statement).consume()


def _create_nodes(writer: Writer, what: str, nodes: pa.Table, labels: str) -> list[int]:
    """Returns Neo4j's own id for each row, by which edges find their ends with no index."""

    def statement(part: slice) -> Statement:
        rows, values, parameters = pack(nodes[part])
        create = f"CREATE (n:{labels} {_properties(values | {'lattice': '$name'})})"
        return f"{rows} {create} RETURN collect(id(n))", parameters | {"name": writer.name}

    batches = in_batches(writer, f"Loading {what}", len(nodes), statement)
    return [one for batch in batches for one in batch]


def _create_edges(writer: Writer, kind: str, edges: pa.Table) -> None:
    def statement(part: slice) -> Statement:
        rows, values, parameters = pack(edges[part])
        return (
            f"{rows} MATCH (a:{OURS}) WHERE id(a) = {values.pop('source')} "
            f"MATCH (b:{OURS}) WHERE id(b) = {values.pop('target')} "
            f"CREATE (a)-[:{kind} {_properties(values)}]->(b)"
        ), parameters

    in_batches(writer, f"Loading {kind} edges", len(edges), statement)


def _properties(values: dict[str, str]) -> str:
    return "{" + ", ".join(f"`{name}`: {value}" for name, value in values.items()) + "}"


def _publish(writer: Writer, properties: dict[str, Any], ids: list[int]) -> None:
    """Make the new nodes the lattice: in one transaction, if the server has the memory."""
    name, session, _ = writer
    earlier = _node_ids(writer, SHOWN)
    if (len(earlier) + len(ids)) * _HEAP_PER_NODE < _transaction_memory(writer):
        with stage("Switching to the new lattice"), session.begin_transaction() as transaction:
            transaction.run(_HIDE, ids=earlier).consume()
            transaction.run(_SHOW, ids=ids).consume()
            transaction.run(_UNLIST, name=name).consume()
            transaction.run(_LIST, properties=properties).consume()
        return

    def switch() -> None:
        # While a lattice is not listed, our commands refuse it rather than answer from half of it.
        with writer.connect() as fresh:
            fresh.run(_UNLIST, name=name).consume()
            for_each(writer, "Hiding the earlier lattice", earlier, _HIDE)
            for_each(writer, "Showing the new lattice", ids, _SHOW)
            fresh.run(_LIST, properties=properties).consume()

    notice(f"Neo4j's heap is too small to switch in one step, so {name!r} is offline meanwhile.")
    try:
        switch()
    except KeyboardInterrupt:
        notice("Finishing the switch first, so that the lattice is usable.")
        switch()
        raise


def _transaction_memory(writer: Writer) -> float:
    """How many bytes the server lets a transaction use. If it will not say, a cautious guess."""
    limits = []
    with suppress(Neo4jError):
        for value in writer.session.run(_MEMORY_SETTINGS).value():
            if size := re.fullmatch(r"([\d.]+)([KMGT])iB", value or ""):
                limits.append(float(size[1]) * 1024 ** "BKMGT".index(size[2]))
    return min(limits, default=1 << 29)


def _sweep(writer: Writer) -> None:
    """Delete the nodes that belong to no finished load, but never another's relationship."""
    ids = _node_ids(writer, f"NOT {SHOWN}" if _is_listed(writer) else "true")
    kinds = "|".join(RELATIONSHIPS)
    edges = f"{EACH_NODE} MATCH (n)-[r:{kinds}]->(:{OURS}) DELETE r"
    for_each(writer, "Removing earlier edges", ids, edges, sessions=1)  # more would deadlock
    nodes = f"{_HIDE} WITH n WHERE NOT EXISTS {{ (n)--() }} DELETE n"
    for_each(writer, "Removing earlier phrases", ids, nodes)


def _is_listed(writer: Writer) -> bool:
    return writer.name in descriptions(asking(writer.session))


def _node_ids(writer: Writer, condition: str) -> list[int]:
    query = f"MATCH (n:{OURS} {{lattice: $name}}) WHERE {condition} RETURN collect(id(n))"
    return writer.session.run(query, name=writer.name).value()[0]


def write_import_files(lattice: Lattice | Folder, name: str, folder: Folder) -> list[str]:
    """Write CSV files and `INDEX_FILE`, and return the arguments that `neo4j-admin` needs.

    Args:
        lattice: A lattice or its folder.
        name: What it is to be called in Neo4j.
        folder: Where to write the files.

    >>> write_import_files(lg.example(), "addresses", "files")[:2]
    ['database', 'import']
    """
    lattice, folder = as_lattice(lattice), Path(folder).absolute()
    if "," in str(folder):
        raise LatticeGraphError(f"neo4j-admin cannot read from {folder}: the path holds a comma.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LatticeGraphError(f"Could not make the folder {folder}: {error.strerror}.") from None
    arguments = [*_COMMAND]

    def write(option: str, kind: str, table: pa.Table) -> None:
        path = folder / f"neo4j-{kind.rpartition(':')[2].lower()}.csv.gz"
        table = without_empty_columns(table)
        table = table.rename_columns(list(map(_header, table.schema)))
        with (
            stage(f"Writing {path.name}"),
            output(path) as file,
            gzip.GzipFile("", "wb", 1, file, mtime=0) as packed,
        ):
            csv.write_csv(table, packed)
        arguments.append(f"--{option}={kind}={path}")

    nodes = with_lattice_name(measured_nodes(lattice), name)
    write("nodes", f"{OURS}:Ngram", nodes.append_column(":ID", [np.arange(len(nodes))]))
    about = listing(lattice, name) | {":ID": len(nodes)}
    write("nodes", f"{OURS}:Lattice", pa.Table.from_pylist([about]))
    words, has_word = word_graph(lattice)
    word_ids = len(nodes) + 1 + np.arange(len(words))
    if len(words):
        write(
            "nodes", f"{OURS}:Word", with_lattice_name(words, name).append_column(":ID", [word_ids])
        )
    has_word = with_columns(has_word, target=pa.array(word_ids).take(has_word["target"]))
    for kind, edges in (stored_edges(lattice) | {HAS_WORD: has_word}).items():
        if len(edges):
            ends = {"source": ":START_ID", "target": ":END_ID"}
            write("relationships", kind, edges.rename_columns(ends))
    with output(folder / INDEX_FILE) as file:
        file.write("".join(f"{statement};\n" for statement in INDEXES).encode())
    return arguments


def _header(field: pa.Field) -> str:
    if field.name.startswith(":"):
        return field.name
    return f"{field.name}:{_TYPES.get(str(field.type), 'long')}"
