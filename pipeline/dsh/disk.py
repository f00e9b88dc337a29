"""Looks at the disk and gives one of three answers: what is there, that nothing is there, or `Unknown`.

"Not found" from the operating system does not prove that a file is absent. Windows says it of a path that is too
long, and every system says it of a link to a disk that is not mounted. So a file counts as absent only if its
directory does not list it. Whatever leads to a removal looks at the disk through this module.
"""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from io import BufferedReader
from pathlib import Path
from typing import TypeVar

from ..errors import Refused, cause_of
from ..notices import Notice, notice
from . import paths

T = TypeVar("T")

MAX_DEPTH = 100
# On Windows, 0o700 from an elevated shell shuts out the user's own programs. Other modes inherit the parent's rights.
PRIVATE_DIRECTORY = 0o777 if sys.platform == "win32" else 0o700
_SCANNER_PAUSES = (0.02, 0.05, 0.1, 0.25, 0.5, 1.0) if sys.platform == "win32" else ()


class Unknown(Refused):
    """A path could not be examined. This is no OSError, so code that handles a missing file cannot catch it."""

    def __init__(self, path: str | Path, why: Notice) -> None:
        self.path, self.why = paths.for_people(path), why
        if seen := _seen.get():
            seen.is_complete = False
        super().__init__(notice("scan.unknown", path=self.path, why=why))


def unreadable(error: OSError) -> Notice:
    return notice("scan.unreadable", cause=cause_of(error))


@dataclass
class Seen:
    """Every answer that the disk gave during one listing, by path. None stands for a path that is absent."""

    statuses: dict[str, os.stat_result | None] = field(default_factory=dict)
    followed: dict[str, os.stat_result | None] = field(default_factory=dict)  # the same, with links followed
    names: dict[str, list[str]] = field(default_factory=dict)
    is_complete: bool = True  # nothing was Unknown


_seen: ContextVar[Seen | None] = ContextVar("seen", default=None)


@contextmanager
def noting_answers() -> Iterator[Seen]:
    """Within this, the disk is asked about each path only once, and the answers are kept."""
    token = _seen.set(seen := Seen())
    try:
        yield seen
    finally:
        _seen.reset(token)


def despite_scanners(attempt: Callable[[], T]) -> T:
    """On Windows, a virus scanner or indexer holds a new file for a moment, and nobody else may touch it."""
    for pause in _SCANNER_PAUSES:
        try:
            return attempt()
        except PermissionError:
            time.sleep(pause)
    return attempt()


def open_to_read(path: str | Path) -> BufferedReader:
    """Opens a file of a home, however long its path, and even if a scanner holds it for a moment."""
    return despite_scanners(lambda: open(paths.for_disk(path), "rb"))


def _examine(path: str | Path, look: Callable[[str], T]) -> T | None:
    """What `look` returns, or None if the path is proved to be absent."""
    spelt = paths.for_disk(path)
    for _ in range(2):  # a file can appear between the failure and the listing
        try:
            return look(spelt)
        except (FileNotFoundError, NotADirectoryError):
            if not _is_listed(spelt):
                return None
        except OSError as error:
            raise Unknown(path, unreadable(error)) from None
    if is_link(spelt):
        raise Unknown(path, notice("scan.broken_link"))
    raise Unknown(path, notice("scan.only_listed"))


def _is_listed(path: str) -> bool:
    parent, name = os.path.split(path)
    return bool(name) and name in (_examine(parent or os.curdir, _list) or [])


def _list(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except NotADirectoryError:
        return []


def names_in(folder: str | Path) -> list[str]:
    """A directory's entries in order. There are none if it is absent, or is a file."""
    if (seen := _seen.get()) is None:
        return sorted(_examine(folder, _list) or [])
    if (path := os.fspath(folder)) not in seen.names:
        if not (path in seen.statuses and (status := seen.statuses[path]) and is_real_directory(status)):
            status_of(path, follow_link=True)  # first, so that a change during the listing shows in a later status
        seen.names[path] = sorted(_examine(path, _list) or [])
    return list(seen.names[path])


def status_of(path: str | Path, follow_link: bool = False) -> os.stat_result | None:
    look = os.stat if follow_link else os.lstat
    if (seen := _seen.get()) is None:
        return _examine(path, look)
    statuses, path = seen.followed if follow_link else seen.statuses, os.fspath(path)
    if path not in statuses:
        statuses[path] = _examine(path, look)
    return statuses[path]


def exists(path: str | Path) -> bool:
    return status_of(path) is not None


def content_of(path: str | Path) -> bytes | None:
    if _seen.get():
        status_of(path, follow_link=True)
    return _examine(path, lambda spelt: despite_scanners(Path(spelt).read_bytes))


def is_link(path: str | Path) -> bool:
    """True for a symbolic link, and for a junction on Windows."""
    try:
        return is_link_status(os.lstat(paths.for_disk(path)))
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise Unknown(path, unreadable(error)) from None


def is_link_status(status: os.stat_result) -> bool:
    if sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return True
    return stat.S_ISLNK(status.st_mode)


def is_real_directory(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode) and not is_link_status(status)


def files_below(folder: str | Path, prefix: str = "") -> Iterator[tuple[str, os.stat_result]]:
    """Everything but directories, by relative path. Links are listed, never followed."""
    for name in names_in(f"{folder}/{prefix}".removesuffix("/")):
        status = status_of(f"{folder}/{prefix}{name}")
        if status is None:
            continue
        if not is_real_directory(status):
            yield prefix + name, status
        elif prefix.count("/") < MAX_DEPTH:
            yield from files_below(folder, f"{prefix}{name}/")
        else:
            raise Unknown(folder, notice("scan.nested_too_deep", depth=MAX_DEPTH))
