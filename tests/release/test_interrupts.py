"""Ctrl-C at the moments when Python would lose it, or be slow to act on it."""

import subprocess
import sys

import pytest

import lattice_graph as lg
from tests.support import environment, not_on_windows

pytestmark = not_on_windows("there are no POSIX signals")

FAREWELL = "Interrupted. Nothing was damaged."
_PROGRAM = """
import os, runpy, signal, sys, time
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would not hear it

def ctrl_c(*_):
    os.killpg(0, signal.SIGINT)
    time.sleep(0.1)

def before(owner, name, act):
    then = getattr(owner, name)
    def once(*arguments, **options):
        setattr(owner, name, then)
        act()
        return then(*arguments, **options)
    setattr(owner, name, once)

{trap}
runpy.run_module("lattice_graph", run_name="__main__")
"""


def interrupted(trap, *arguments, **variables):
    """What a command prints in all, when `trap` presses Ctrl-C for it and its children."""
    done = subprocess.run(
        [sys.executable, "-c", _PROGRAM.format(trap=trap), *map(str, arguments)],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False,
        env=environment(**variables), start_new_session=True,
    )  # fmt: skip
    assert done.returncode == 130 and "Traceback" not in done.stdout, done.stdout
    assert done.stdout.splitlines()[-1].startswith(FAREWELL)
    return done.stdout


_IN_COMMAND = """
import lattice_graph as lg
def export(*arguments, **options):
    {}
    time.sleep(30)
    print("It went on.")
lg.export = export
"""
_MOMENTS = {
    "as it starts": """
class Finder:
    def find_spec(name, *_):
        if name == "typer":
            ctrl_c()
sys.meta_path.insert(0, Finder)
import lattice_graph as lg
lg.export = lambda *arguments, **options: time.sleep(30)
""",
    "in a finaliser": _IN_COMMAND.format('type("Thing", (), {"__del__": ctrl_c})()'),
    "where it becomes another error": _IN_COMMAND.format(
        'type("Owner", (), {"field": type("Field", (), {"__set_name__": ctrl_c})()})'
    ),
    "where it is swallowed": _IN_COMMAND.format("try: ctrl_c()\n    except BaseException: pass"),
}


@pytest.mark.parametrize("moment", _MOMENTS)
def test_a_command_stops_without_a_traceback(moment):
    assert interrupted(_MOMENTS[moment], "export", "any.lattice") == FAREWELL + "\n"


def test_a_second_press_lets_the_tidying_up_finish():
    twice = _IN_COMMAND.format('try: ctrl_c()\n    finally: ctrl_c(); print("Tidy.", flush=True)')
    assert interrupted(twice, "export", "any.lattice") == f"Tidy.\n{FAREWELL}\n"


def test_a_build_stops_when_llvm_is_calling_back_and_keeps_its_stages(corpus_file, folder, lattice):
    trap = f"""
from pathlib import Path
from numba.core.codegen import JITCodeLibrary
fetch = JITCodeLibrary._object_getbuffer_hook
def hook(module):
    if any(Path({str(folder)!r}).glob(".work/*.json")):
        JITCodeLibrary.has_struck = getattr(JITCodeLibrary, "has_struck", False) or not ctrl_c()
    return fetch(module)
JITCodeLibrary._object_getbuffer_hook = staticmethod(hook)
import lattice_graph.runtime.workspace as workspace
stage = workspace.Workspace.stage
def recorded(self, *arguments):
    self.recorder.submit(int).result()
    return stage(self, *arguments)
workspace.Workspace.stage = recorded
"""
    interrupted(trap, "build", corpus_file, "-o", folder)
    assert lg.load(folder).nodes.equals(lattice.nodes) and any(folder.glob(".work/*.json"))


def test_threads_give_up_compiling(tmp_path):
    trap = """
import lattice_graph as lg, numpy as np
from lattice_graph.runtime import kernels, parallel
from numba.core.untyped_passes import IRProcessing
before(IRProcessing, "run_pass", ctrl_c)
def export(*arguments, **options):
    list(parallel.in_threads(lambda size: kernels.sort_small(np.zeros(size), size), [1, 2]))
lg.export = export
"""
    cache = {"XDG_CACHE_HOME": str(tmp_path), "HOME": str(tmp_path)}
    interrupted(trap, "export", "any.lattice", **cache)
    assert any(tmp_path.rglob("*sort_small*")) and not any(tmp_path.rglob("*.nbc"))
