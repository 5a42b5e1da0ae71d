"""The worker's side of the embedded engine."""

import locale
import os
import pathlib
import re
import shutil
import sys
from decimal import Decimal
from functools import partial
from importlib import import_module
from typing import Any

from lattice_graph.errors import LatticeGraphError
from loaders.cypher.dialect import EMBEDDED
from loaders.cypher.engine import Limits
from loaders.cypher.results import Node, Path, Relationship, Result, distinct_names
from loaders.cypher.tokens import refusal

_MAX_SIZE = 1 << 38
"""Ladybug reserves this much address space. Its own 8 TB is more than some systems allow."""


class DamagedDatabase(LatticeGraphError):
    """The cached database cannot be opened, and should be built again."""


class Rejected(LatticeGraphError):
    """The engine could not make sense of a query."""


def open_database(path: pathlib.Path, **options: Any) -> Any:
    """A Ladybug database. On Windows this changes the locale, so it is for workers alone."""
    if sys.platform == "win32":
        locale.setlocale(locale.LC_CTYPE, ".UTF-8")  # or an accent in any path crashes Ladybug
        _lend_openssl(path.parent)
    try:
        return import_module(EMBEDDED).Database(path, max_db_size=_MAX_SIZE, **options)
    except RuntimeError as error:
        if "shared library" not in str(error):
            raise
        raise LatticeGraphError(
            "The embedded Cypher engine needs OpenSSL 3. On Windows it comes with Python 3.11.5 "
            "and later, and on Linux with the system. Update that, or ask a Neo4j server instead."
        ) from None


def connect(database: Any, threads: int = 0) -> Any:
    return import_module(EMBEDDED).Connection(database, threads)


if sys.platform == "win32":

    def _lend_openssl(folder: pathlib.Path) -> None:
        """Ladybug asks for OpenSSL by other names than python.org's Python has it under."""
        import _ssl

        for own in pathlib.Path(_ssl.__file__).parent.glob("lib*-3.dll"):
            if not (copy := folder / f"{own.stem}-x64.dll").exists():
                shutil.copyfile(own, draft := copy.with_suffix(".part"))
                draft.replace(copy)
        os.add_dll_directory(str(folder))


class EmbeddedSession:
    def __init__(self, path: pathlib.Path, limits: Limits) -> None:
        try:
            database = open_database(path, read_only=True, buffer_pool_size=limits.memory << 19)
            self._connect = partial(connect, database)
            with self._connect() as connection:
                connection.execute("MATCH (l:Lattice) RETURN l.name")
        except (OSError, RuntimeError, IndexError, MemoryError) as error:
            raise DamagedDatabase(f"Could not open the query database {path}: {error}") from None

    def __call__(self, query: str, parameters: dict[str, Any], max_rows: int | None) -> Result:
        # On several threads, the branches of a UNION come back in any order.
        threads = 1 if "UNION" in query.upper() else os.cpu_count() or 1
        try:
            # A connection keeps each query's plan, even one that its parameters have spoilt.
            with self._connect(threads) as connection:
                answer: Any = connection.execute(query, parameters)
                rows = answer.get_all() if max_rows is None else answer.get_n(max_rows)
                return Result(
                    distinct_names(answer.get_column_names()),
                    [tuple(map(_value, row)) for row in rows],
                    answer.has_next(),
                )
        except (RuntimeError, ValueError, TypeError, IndexError, OverflowError) as error:
            if lacking := re.search(r"Cannot find property (.+) for (.+)\.", str(error)):
                raise self._no_property(query, *lacking.groups()) from None
            raise _explained(str(error).strip(), query) from None

    def _no_property(self, query: str, name: str, variable: str) -> Rejected:
        """With the properties of the variable's label or, if the query gives none, of each."""
        lines = [f"{variable} has no property “{name}”."]
        given = re.findall(rf"[(\[]\s*`?{re.escape(variable)}`?\s*:\s*`?(\w+)", query)
        with self._connect() as connection:
            labels = sorted(connection.execute("CALL show_tables() RETURN name").get_all())
            for (label,) in [one for one in labels if one[0] in given] or labels:
                rows = connection.execute(f"CALL table_info('{label}') RETURN name").get_all()
                lines.append(f"{label} has: {', '.join(sorted(row[0] for row in rows)) or 'none'}.")
        return Rejected("\n".join(lines))


def _explained(message: str, query: str) -> Exception:
    if "buffer pool is full" in message or "bad_alloc" in message:
        return MemoryError()
    if at := re.match(r"(?s)Parser exception: \w+ input .*\(line: (\d+), offset: (\d+)\)", message):
        start = sum(len(line) + 1 for line in query.split("\n")[: int(at[1]) - 1]) + int(at[2])
        where = f"“{word[0]}”" if (word := re.match(r"\w+|\S", query[start:])) else "the end"
        cause = f"Syntax error at {where}. Is a bracket, a comma or a word missing before it?"
        return Rejected(str(refusal(query, start, cause)))
    if message.startswith("Parser exception"):
        place = r": expected rule \w+| expecting \{.*?\}(?= \(line)"
        message = re.sub(place, "", message.removeprefix("Parser exception: "))
        return Rejected(f"Syntax error in the query. {message}")
    cause = re.sub(r"(?s)^\w+ exception: | Supported inputs are\n.*", "", message)
    kind = Rejected if message.startswith(("Binder", "Catalog")) else LatticeGraphError
    return kind(f"The query failed: {cause}")


def _value(value: Any) -> Any:
    if isinstance(value, Decimal):  # a sum of integers
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, list):
        return list(map(_value, value))
    if not isinstance(value, dict):
        return value
    if "_nodes" in value or "_label" in value:  # as Kuzu spells them
        value = {key.upper() if key[0] == "_" else key: item for key, item in value.items()}
    if "_NODES" in value and "_RELS" in value:
        nodes, edges = _value(value["_NODES"]), _value(value["_RELS"])
        # A variable-length relationship comes without its two ends. In Neo4j it is a list.
        return Path(nodes, edges) if len(nodes) > len(edges) else edges
    if "_LABEL" not in value or "_ID" not in value:
        return {key: _value(item) for key, item in value.items()}
    if value["_ID"] is None:  # from an OPTIONAL MATCH
        return None
    properties = {key: one for key, one in value.items() if one is not None and key[0] != "_"}
    key = _key(value["_ID"])
    if "_SRC" in value:
        return Relationship(
            key, _key(value["_SRC"]), _key(value["_DST"]), value["_LABEL"], properties
        )
    return Node(key, value["_LABEL"], properties)


def _key(identity: dict[str, int]) -> str:
    return f"{identity['table']}:{identity['offset']}"
