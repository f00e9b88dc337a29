"""One directory can have many paths: through a link, a mapped or substituted drive, a short name or a share."""

import os
import re
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import psutil

from .. import layout, paths


def is_same_folder(one: Path, other: Path) -> bool:
    """By identity, or by resolved path if one does not exist yet. Raises OSError if it cannot be told."""
    try:
        return one.samefile(other)
    except (FileNotFoundError, NotADirectoryError):
        return _resolved(one) == _resolved(other)


def _resolved(path: Path) -> Path:
    return Path(paths.for_people(os.path.realpath(paths.for_disk(path))))


def home_of(process: psutil.Process) -> Path:
    """The home that this process uses if it is a host, spelt as the host spells it."""
    environment = process.environ()
    named = environment.get("DSH_HOME", "").strip() or "~/.dsh"
    if re.match(r"~(?:$|[/\\])", named):
        user = environment.get("USERPROFILE" if os.name == "nt" else "HOME")
        named = os.path.join(user or os.path.expanduser(f"~{process.username()}"), named[2:])
    return Path(os.path.normpath(named if os.path.isabs(named) else os.path.join(process.cwd(), named)))


@lru_cache(maxsize=1)
def _homes_named_by(pids: frozenset[int], _second: int) -> list[Path]:
    """Every process is asked, as a host may have any name.

    That is too slow to do for each session, so the answer is kept until the processes or the second change.
    """
    homes = []
    for pid in pids:
        with suppress(psutil.Error, OSError):  # every system hides many processes
            process = psutil.Process(pid)
            if process.environ().get("DSH_HOME", "").strip():
                homes.append(home_of(process))
    return homes


def _known_homes() -> set[Path]:
    homes = {layout.resolve_home(), layout.resolve_home("~/.dsh")}
    if application_data := os.environ.get("APPDATA"):
        homes.add(Path(application_data, "dsh-desktop", "harness"))
    return homes.union(_homes_named_by(frozenset(psutil.pids()), int(time.monotonic())))


def _may_be_same(one: Path, other: Path) -> bool:
    try:
        return is_same_folder(one, other)
    except OSError:
        return True


def spellings(folder: Path) -> set[Path]:
    """Every path by which a host is known to reach a session root, or a directory in one. It need not exist."""
    folder = Path(paths.for_people(folder)).absolute()
    found = {folder}
    for ancestor in (folder, *folder.parents):
        rest = folder.relative_to(ancestor)
        found.add(_resolved(ancestor) / rest)
        if ancestor.name.lower() == layout.SESSIONS:
            roots = (home / layout.SESSIONS for home in _known_homes())
            found.update(root / rest for root in roots if _may_be_same(root, ancestor))
    return found
