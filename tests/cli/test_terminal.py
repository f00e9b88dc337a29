"""What only happens on a real terminal."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from ..builder import Log

pty = pytest.importorskip("pty")
ADOPT = """
import fcntl, os, signal, sys, termios
fcntl.ioctl(2, termios.TIOCSCTTY, 0)
signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job inherits it as ignored
os.execv(sys.argv[1], sys.argv[1:])
"""


def on_terminal(dsh, *arguments, answer=None, piped=None, meanwhile=lambda: None, program=("-m", "dshdb")):
    ours, theirs = pty.openpty()
    command, shown = [sys.executable, "-c", ADOPT, *dsh.command(*arguments, program=program)], b""
    streams = {"stdin": subprocess.PIPE if piped else theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(command, start_new_session=True, env=os.environ | {"TERM": "xterm"}, **streams) as process:
        os.close(theirs)
        if piped:
            process.stdin.write(piped)
            process.stdin.close()
        with suppress(OSError):  # how Linux reports that the other end has closed
            while piece := os.read(ours, 4096):
                shown += piece
                if answer and b"[y/N]" in shown:
                    meanwhile()
                    time.sleep(0.3)  # Python misses a Ctrl-C that comes between its prompt and its read
                    os.write(ours, answer)
                    answer = None
    os.close(ours)
    return process.returncode, shown.decode()


@pytest.mark.parametrize(("answer", "status", "left"), [(b"y\n", 0, set()), (b"\n", 1, {"s"}), (b"\x03", 130, {"s"})])
def test_a_change_shows_its_plan_and_asks(dsh, home, answer, status, left):
    home.add(Log("s").title("My work"))
    found, shown = on_terminal(dsh, "delete", "s", answer=answer)
    assert (found, home.present()) == (status, left)
    assert "My work" in shown and "Move 1 item" in shown


def test_piped_keys_are_confirmed_on_the_terminal_without_holding_the_catalog(dsh, home):
    home.add(Log("s"))
    status, _ = on_terminal(
        dsh, "delete", "-", piped=b"s\n", answer=b"yes\n", meanwhile=lambda: dsh.run("sql", "--write", "select 1")
    )
    assert (status, home.present()) == (0, set())


def test_a_long_sync_shows_a_progress_bar(dsh, home):
    for number in range(800):
        home.add(Log(f"s{number}"))
    # Any wait counts as long here, so that the test does not depend on the machine's speed.
    impatient = "from dshdb.cli import main, progress; progress._QUIET_SECONDS = 0; main.main()"
    assert "Reading logs" in on_terminal(dsh, "usage", program=("-c", impatient))[1]
    assert "Loading the text" in on_terminal(dsh, "search", "word", program=("-c", impatient))[1]
