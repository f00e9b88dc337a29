"""What a process is made of, which renaming it does not change."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from .host_commands import is_javascript_program

_NODE_THREADS = frozenset({"V8Worker", "libuv-worker", "DelayedTaskSche"})
_NODE_LIBRARY = re.compile(r"/libnode\.so|\.node(?: \(deleted\))?$", re.MULTILINE)
_HOST_LIBRARY = re.compile(r"@deepseek-ai[/+].*\.node\b")


def _loaded_files(process: psutil.Process) -> str:
    """One file to a line. Only Linux shows them cheaply."""
    return Path(f"/proc/{process.pid}/maps").read_text(errors="replace") if sys.platform == "linux" else ""


def _electron_apps(process: psutil.Process) -> list[Path]:
    """Electron keeps its app beside its executable, or one level up on macOS."""
    executable = process.exe()
    if not executable:
        return []
    folder = Path(executable).parent
    places = (folder / "resources", folder.parent / "Resources")
    apps = (place / name for place in places for name in ("app", "app.asar", "app.asar.unpacked"))
    return [app for app in apps if os.path.exists(app)]


def _has_javascript_name(process: psutil.Process) -> bool:
    return is_javascript_program(process.name()) or is_javascript_program(process.exe())


def _has_node_threads(process: psutil.Process) -> bool:
    if sys.platform == "linux":
        for thread in Path(f"/proc/{process.pid}/task").iterdir():
            with suppress(FileNotFoundError, ProcessLookupError):  # the thread has ended
                if (thread / "comm").read_text(errors="replace").strip() in _NODE_THREADS:
                    return True
    return False


def _has_node_library(process: psutil.Process) -> bool:
    return bool(_NODE_LIBRARY.search(_loaded_files(process)))


def runs_javascript(process: psutil.Process) -> bool:
    """Any one clue is enough. Names of processes and threads can be read even where the rest is hidden."""
    for clue in (_has_javascript_name, _electron_apps, _has_node_threads, _has_node_library):
        with suppress(psutil.Error, OSError):
            if clue(process):
                return True
    return False


def carries_host(process: psutil.Process) -> bool:
    """It has loaded the host's native code, or it is an Electron app that comes with the host's packages."""
    if _HOST_LIBRARY.search(_loaded_files(process)):
        return True
    return any((app / "node_modules/@deepseek-ai").is_dir() for app in _electron_apps(process))
