"""Making Ctrl-C stop a command promptly and quietly, whatever it is doing.

Python raises `KeyboardInterrupt` wherever the main thread happens to be. In a finaliser or a
callback from C it is printed and forgotten, an import may turn it into another error, and other
threads never hear of it. So it is held back where it does harm, and raised until it is heeded.
"""

import _thread
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

_STATUS = 130
_FRAGILE = ("importlib._bootstrap", "llvmlite.")
"""An exception inside these leaves native code half set up."""
_REMINDER = 0.02  # seconds
_PATIENCE = 2  # seconds of tidying up, after which another Ctrl-C cuts it short


class _CtrlC:
    since: float | None = None
    is_reminder = is_over = False

    def hear(self, number: int, frame: FrameType | None) -> None:
        is_reminder, self.is_reminder = self.is_reminder, False
        if self.since is None:
            self.since = time.monotonic()
            sys.unraisablehook = lambda _: None
            threading.excepthook = lambda _: None
            _thread.start_new_thread(self._remind, ())  # `threading` takes locks that we may hold
        insists = not is_reminder and time.monotonic() > self.since + _PATIENCE
        if self.is_over:
            if insists:
                os._exit(_STATUS)
        elif insists or not (_is_fragile(frame) or _is_tidying_up()):
            raise KeyboardInterrupt

    def _remind(self) -> None:
        while True:
            time.sleep(_REMINDER)
            if self.is_over:
                return
            self.is_reminder = True
            if sys.platform == "win32":
                signal.raise_signal(signal.SIGINT)
            else:  # only a signal to that very thread ends its wait for a lock
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


_ctrl_c = _CtrlC()


def run_interruptibly(command: Callable[[], object], farewell: str) -> None:
    """Run a program's one command. After Ctrl-C, however that ends, say farewell and exit."""
    try:
        try:
            if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # not under nohup
                signal.signal(signal.SIGINT, _ctrl_c.hear)
            command()
        finally:
            _ctrl_c.is_over = True
    except BaseException:
        if not is_interrupted():
            raise
    if is_interrupted():
        gc.collect()  # a generator that was left half way may still be showing its progress
        print(farewell, file=sys.stderr)
        sys.exit(_STATUS)


def is_interrupted() -> bool:
    """Whether Ctrl-C is ending the program, which any thread may ask."""
    return _ctrl_c.since is not None


@contextmanager
def sheltering_children() -> Iterator[None]:
    """Processes that this thread starts inside the block never hear Ctrl-C, except on Windows."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # now, as starting it would lift the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [])
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _is_fragile(frame: FrameType | None) -> bool:
    while frame and not str(frame.f_globals.get("__name__")).startswith(_FRAGILE):
        frame = frame.f_back
    return frame is not None


def _is_tidying_up() -> bool:
    """Whether the main thread is dealing with an interrupt, or with an error that one led to."""
    error = sys.exception()
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None
