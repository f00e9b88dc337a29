"""Whether a host may be running on a home. There is no pid file, so every sign counts."""

import re
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from . import layout
from .locks import is_held

_PROGRAM = re.compile(
    r"dsh(?:[-_ ](?:desktop|web|cli|acp|jsonrpc)[\w-]*)?(?:\.\w+)?|deepseek[-_ ]harness.*", re.IGNORECASE
)
_PACKAGE = re.compile(r"@deepseek-ai[/+]dsh|/deepseek-harness/", re.IGNORECASE)
_INTERPRETER = re.compile(
    r"(?:node|nodejs|bun|deno|tsx|electron|npx|python[\d.]*|(?:ba|da|z)?sh)(?:\.exe)?", re.IGNORECASE
)


def _base_name(argument: str) -> str:
    return re.split(r"[/\\]", argument)[-1]


def is_host_command(arguments: list[str]) -> bool:
    """The process name says nothing (it is `MainThread`), so go by the command line."""
    if not arguments:
        return False
    program = _base_name(arguments[0])
    if not _INTERPRETER.fullmatch(program):
        return bool(_PROGRAM.fullmatch(program) or _PROGRAM.fullmatch(_base_name(arguments[0].split(" -")[0])))
    is_javascript = not program.lower().startswith("python") and not program.endswith("sh")
    scripts = [argument.replace("\\", "/") for argument in arguments[1:] if not argument.startswith("-")]
    if is_javascript and any(_PACKAGE.search(script) for script in scripts):
        return True
    return any(_PROGRAM.fullmatch(_base_name(script)) for script in scripts[:1])


def _watches(pid: int, home: Path) -> bool:
    """Hosts from 0.1.2 on keep an inotify watch on their home, however it was configured."""
    mark = f" ino:{home.stat().st_ino:x} "
    for info in Path(f"/proc/{pid}/fdinfo").iterdir():
        with suppress(FileNotFoundError):
            if any(line.startswith("inotify") and mark in line for line in info.read_text().splitlines()):
                return True
    return False


def _may_use(process: psutil.Process, home: Path) -> bool:
    try:
        environment = process.environ()
        named = environment.get("DSH_HOME", "").strip()
        if not named and sys.platform != "linux":
            return True  # its home may come from a setting that cannot be seen from here
        user = environment.get("HOME") or str(Path.home())
        theirs = Path(process.cwd(), re.sub(r"^~", lambda _: user, named or "~/.dsh"))
        session_root = Path(process.cwd(), environment.get("DSH_SESSION_ROOT", ".sessions"))
        if theirs.resolve() == home.resolve() or session_root.resolve() == (home / layout.SESSIONS).resolve():
            return True
        return sys.platform == "linux" and _watches(process.pid, home)
    except (psutil.NoSuchProcess, FileNotFoundError):
        return False
    except (psutil.AccessDenied, OSError):
        return True


def running_host(home: Path) -> str | None:
    """The sign of a running host, if there is one. Ask only while holding no session lock yourself."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if is_host_command(process.cmdline()) and _may_use(process, home):
                return f"process {process.pid}"
    for folder in home.glob(f"{layout.SESSIONS}/*/*"):
        if is_held(folder):
            return f"{layout.unescape_id(folder.name)} is open"
    return None
