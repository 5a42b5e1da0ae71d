"""Where a command's table goes: to a screen, a pipe or a file."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from lattice_graph.cli.terminal import harmless
from lattice_graph.errors import LatticeGraphError
from lattice_graph.progress import notice
from lattice_graph.wording import counted

if TYPE_CHECKING:
    import pyarrow as pa


def on_screen(output: Path | None) -> bool:
    return output is None and sys.stdout.isatty()


def destination(output: Path | None, format: str | None = None) -> Path | BinaryIO:
    """The file that was named, or standard output if it can take the format."""
    if output is not None and str(output) != "-":
        return output
    if sys.stdout.isatty() and (kind := (format or "").lower()) in ("xlsx", "parquet"):
        raise LatticeGraphError(f"{kind} cannot be shown on a screen. Add -o phrases.{kind}.")
    return sys.stdout.buffer


def write(table: "pa.Table", output: Path | None) -> None:
    from lattice_graph.output.files import write_table

    write_table(table, target := destination(output))
    confirm(len(table), target)


def confirm(rows: int, target: Path | BinaryIO) -> None:
    if isinstance(target, Path):
        notice(f"Wrote {counted(rows, 'row')} to {target}.")


def show(table: "pa.Table", limit: int, *, as_stored: bool = False) -> None:
    """The first rows, lined up to be read. A `status` is put into words, unless `as_stored`."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from lattice_graph.output.tables import flatten_lists

    top, shown = flatten_lists(table[:limit]), Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for field in top.schema:
        is_text = str(field.type) in ("string", "bool")
        shown.add_column(
            Text(_cell(field.name)), justify="left" if is_text else "right", overflow="fold"
        )
    columns = [column.to_pylist() for column in top.columns]
    if not as_stored and "status" in top.column_names:
        from lattice_graph.explanation.report import STATUS_WORDS

        at = top.column_names.index("status")
        columns[at] = [STATUS_WORDS.get(status, status) for status in columns[at]]
    for row in zip(*columns, strict=True):
        shown.add_row(*(Text(_cell(value)) for value in row))
    Console(color_system=None).print(shown)  # styles are escapes, which the stream refuses
    rest = f", of which {limit} are shown. For the whole table, add -o table.xlsx"
    print(f"{counted(len(table), 'row')}{rest * (len(table) > limit)}.")


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 0.01 else f"{value:.3f}"
    text = json.dumps(value) if isinstance(value, bool) else "" if value is None else str(value)
    return harmless(" ".join(text.splitlines()).replace("\t", " "))
