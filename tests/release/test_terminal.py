"""Nothing in a user's text or file names commands the terminal."""

import os
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support import environment, run

pty = pytest.importorskip("pty", reason="Windows has no pseudo-terminals")

TITLE, CLEAR = "\x1b]0;title\x07", "\x9b2J"


def on_screen(*arguments, typed=b""):
    screen, line = pty.openpty()
    os.write(screen, typed)
    command = [sys.executable, "-m", "lattice_graph", *map(str, arguments)]
    shown = b""
    with subprocess.Popen(
        command, stdin=line, stdout=line, stderr=line, env=environment(TERM="xterm")
    ):
        os.close(line)
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(screen, 1 << 16):
                shown += chunk
    os.close(screen)
    return shown.decode()


def test_escapes_reach_a_pipe_as_data_and_never_the_screen(tmp_path):
    texts, lattice = tmp_path / "texts", tmp_path / "a.lattice"
    texts.mkdir()
    rows = f"red\tJJ\tred\ntape\tNN\ttape\n,\t,\t,\nx{TITLE}{CLEAR}\tNN\tx\n\n"
    (texts / f"name{TITLE}.vrt").write_text(rows * 3, "utf-8")
    (texts / f"skipped{TITLE}.png").write_text("?")
    (phrases := tmp_path / "phrases.txt").write_text("red tape\n")
    for arguments in (
        ["build", texts, "--min-count", "2", "-o", lattice],
        ["concordance", lattice, "red tape"],
        ["annotate", phrases, texts],
        ["build", tmp_path / f"missing{TITLE}", "-o", tmp_path / "b.lattice"],
    ):
        shown = on_screen(*arguments)
        assert "\ufffd]0;title\ufffd" in shown, shown
        assert "\x1b]" not in shown and "\x07" not in shown and "\x9b" not in shown
    piped = run("annotate", phrases, texts)
    assert f"x{TITLE}{CLEAR}" in piped.stdout
    assert "\x1b" not in piped.stderr


def test_the_bare_command_offers_the_explorer_only_at_a_terminal():
    assert "Open the explorer in your browser? [Y/n]" in on_screen(typed=b"n\n")
    piped = run(input="")
    assert piped.returncode == 2 and "concordance" in piped.stdout and "[Y/n]" not in piped.stdout


def test_a_status_is_in_words_on_a_screen_and_as_stored_in_a_pipe(built):
    listing = "concordance", built, "under wraps", "--frequencies"
    assert "part of a longer phrase" in on_screen(*listing)
    assert "hard_covered" in run(*listing).stdout
