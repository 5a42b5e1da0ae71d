"""Compiling kernels with Numba, and keeping the machine code in the user's cache folder."""

import hashlib
import sys
import tempfile
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import is_jitted
from platformdirs import user_cache_path

from lattice_graph.progress import compiling
from lattice_graph.runtime.interrupts import is_interrupted


def compiled(function: Callable[..., Any], inline: bool = False) -> Any:
    options = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
    options["forceinline"] = inline
    others = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.Locator"
    try:
        kernel = numba.njit(cache=_cache_folder() is not None, **options)(function)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = others
    if is_jitted(kernel):  # it is not under NUMBA_DISABLE_JIT
        kernel.compile = partial(_compile, function, kernel.compile)
    return kernel


def _compile(function: Callable[..., Any], compile: Callable[[Any], Any], signature: Any) -> Any:
    """Compile once for all constants and sizes of integer, and in one process at a time.

    Two processes that save to Numba's cache together can mix up its entries.
    """
    plain = map(numba.types.unliteral, signature)
    signature = tuple(numba.int64 if kind == numba.int32 else kind for kind in plain)
    name, folder = f"{function.__module__}.{function.__name__}.lock", _cache_folder()
    with global_compiler_lock, FileLock(folder / name) if folder else nullcontext():
        return compile(signature)


class _Reporter(event.Listener):  # type: ignore[misc]
    def on_start(self, happened: Any) -> None:
        if happened.data["dispatcher"].py_func.__module__.startswith("lattice_graph."):
            compiling()

    def on_end(self, happened: Any) -> None:
        pass


class _Brake(event.Listener):  # type: ignore[misc]
    """Only the main thread hears Ctrl-C, and it would wait for another to finish compiling."""

    def on_start(self, happened: Any) -> None:
        if is_interrupted():
            raise KeyboardInterrupt

    def on_end(self, happened: Any) -> None:
        pass


event.register("numba:compile", _Reporter())
event.register("numba:run_pass", _Brake())


class Locator:
    """Tells Numba where a kernel is cached: in a folder named after all the code that it holds.

    Numba's own locators watch one source file, so after an upgrade a kernel would go on running
    the old version of any kernel that it calls in another.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._py_file = function, function.__code__.co_filename
        self._stamp = _fingerprint(function.__module__)

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "Locator":
        return cls(function)

    def get_cache_path(self) -> str:
        return f"{_cache_folder()}/{self._stamp}"

    def ensure_cache_path(self) -> None:
        Path(self.get_cache_path()).mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> str:
        return self._stamp

    def get_disambiguator(self) -> str:
        return str(self._function.__code__.co_firstlineno)


@cache
def _cache_folder() -> Path | None:
    """None where nothing can be written, and kernels are compiled afresh in each run."""
    folder = user_cache_path("lattice-graph") / "kernels" / numba.__version__
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


@cache
def _fingerprint(module: str) -> str:
    """A digest of a module's source, and of the kernels and constants that it imports."""
    namespace = vars(sys.modules[module])
    digest = hashlib.sha256(module.encode() + Path(namespace["__file__"]).read_bytes())
    for name, value in namespace.items():
        if is_jitted(value) and value.__module__ != module:
            digest.update(_fingerprint(value.__module__).encode())
        elif name.isupper() and isinstance(value, int | float):
            digest.update(repr(value).encode())
    return digest.hexdigest()[:20]
