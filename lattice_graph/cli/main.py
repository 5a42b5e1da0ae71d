"""The `lattice-graph` command, and how it ends when something goes wrong."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from lattice_graph.cli.explore import explore
from lattice_graph.cli.terminal import Guarded, Terminal, in_words
from lattice_graph.errors import LatticeGraphError
from lattice_graph.progress import listening

app = typer.Typer(
    help="Find a corpus's formulaic sequences, and see why each phrase won.",
    invoke_without_command=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

# Each is a module here, with a function or a group of commands of the same name.
COMMANDS = (
    "demo", "build", "explore", "explain", "concordance", "export", "optimize", "annotate",
    "compare", "query", "load", "sample", "evaluate", "mine",
)  # fmt: skip
for name in COMMANDS:
    command = getattr(import_module(f"lattice_graph.cli.{name}"), name)
    if isinstance(command, typer.Typer):
        app.add_typer(command, name=name)
    else:
        # Typer would cut the sentence off at the edge of the screen.
        app.command(short_help=command.__doc__.partition(". ")[0].rstrip(".") + ".")(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import distributions

        installed = [one.version for one in distributions(name="lattice-graph")]
        print("lattice-graph", installed[0] if installed else "(not installed)")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    if context.invoked_subcommand is not None:
        return
    print(context.get_help())
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise typer.Exit(2)
    if typer.confirm("\nOpen the explorer in your browser?", default=True):
        explore()


def main() -> None:
    # Numba makes many lasting objects. Sweeping them as they load, and again at exit, is wasted.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    sys.stdout, sys.stderr = Guarded(sys.stdout), Guarded(sys.stderr)
    try:
        with listening(Terminal()):
            try:
                app(prog_name="lattice-graph")
            finally:
                sys.stdout.flush()
    except LatticeGraphError as error:
        sys.exit(f"Error: {in_words(error.message)}")
    except MemoryError:
        sys.exit("Error: this machine ran out of memory. A higher --min-count needs less.")
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit would flush again
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(
            1 if isinstance(error, BrokenPipeError) else f"Error: {place}{error.strerror or error}."
        )
