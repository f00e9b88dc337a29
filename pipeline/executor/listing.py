"""What is in `sessions/` at this moment, without listing all of it again for every item."""

import os
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from ..dsh import disk, layout
from ..dsh.header import folder_header
from .plans import Blocked

_TRUST_SECONDS = 2  # a directory's time can miss a change made in the same tick as ours
_SETTLED_SECONDS = 3_600


def has_log(folder: Path) -> bool:
    try:
        return layout.holds_session(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return False


def _state(directory: str | Path) -> tuple[int, int]:
    """Its time, and its link count, which most filesystems raise with each subdirectory."""
    status = os.stat(directory)
    return status.st_mtime_ns, status.st_nlink


class Listing:
    def __init__(self, home: Path) -> None:
        self._root = home / layout.SESSIONS
        self._projects: dict[str, tuple[tuple[int, int], set[str]]] = {}
        self._listed_at = 0.0
        self._known: set[tuple[str, str]] | None = None
        self._unread: set[tuple[str, str]] = set()
        self._new_parents: set[str] = set()

    def expect(self, paths: Collection[str]) -> None:
        """The session directories that the plan was checked against. Any other is new."""
        self._known = {(project, folder) for _, project, folder in (path.split("/") for path in paths)}
        self._listed_at = 0

    def refresh(self) -> None:
        if time.monotonic() - self._listed_at > _TRUST_SECONDS:
            self._projects, self._listed_at = {}, time.monotonic()
        current = {}
        with suppress(FileNotFoundError), os.scandir(self._root) as entries:
            current = {entry.name: _state(entry.path) for entry in entries if entry.is_dir()}
        if ".segments" in current:
            raise Blocked(
                "the host keeps this home's sessions in SQLite (sessions/.segments), which dshdb cannot change"
            )
        self._projects = {name: listed for name, listed in self._projects.items() if current.get(name) == listed[0]}
        for name in current.keys() - self._projects.keys():
            folders = set(os.listdir(self._root / name))
            self._projects[name] = current[name], folders
            if self._known is not None:
                self._unread |= {(name, folder) for folder in folders} - self._known

    def moved(self, path: str, is_there: bool) -> None:
        """Take note of our own rename, unless the host may have changed the directory at the same moment."""
        _, project, folder = path.split("/")
        if project in self._projects:
            (_, links), folders = self._projects[project]
            (folders.add if is_there else folders.discard)(folder)
            state = _state(self._root / project)
            is_only_change = state[1] == links + (1 if is_there else -1)
            self._projects[project] = state if is_only_change else (0, 0), folders

    def folders(self, session_id: str) -> list[Path]:
        """The directories that hold a log under this id, in any project."""
        name = layout.escape_id(session_id)
        found = (self._root / project / name for project, (_, folders) in self._projects.items() if name in folders)
        return sorted(filter(has_log, found))

    def locate(self, session_id: str) -> Path:
        folders = self.folders(session_id)
        if len(folders) != 1:
            why = "is in several project directories; see `dshdb doctor`" if folders else "is no longer in sessions/"
            raise Blocked(f"{session_id} {why}")
        if disk.is_link(folders[0]) or disk.is_link(folders[0].parent):
            raise Blocked(f"{folders[0]} is behind a link")
        return folders[0]

    def has_new_subagent(self, session_ids: Collection[str]) -> bool:
        for name in list(self._unread):
            folder = self._root.joinpath(*name)
            with suppress(FileNotFoundError, NotADirectoryError):
                header = folder_header(folder)
                if header is None and time.time() - folder.stat().st_mtime < _SETTLED_SECONDS:
                    continue  # its log may be about to appear
                if header and header.is_subagent and header.parent_session:
                    self._new_parents.add(header.parent_session)
            self._unread.discard(name)
            if self._known is not None:
                self._known.add(name)
        return not self._new_parents.isdisjoint(session_ids)

    def check_vacant(self, session_id: str, log_names: Collection[str]) -> None:
        """A second directory with this id, or a log in the other encoding, breaks the host's whole list."""
        self.refresh()
        name = layout.escape_id(session_id)
        for project in self._projects:
            if has_log(self._root / project / name):
                raise Blocked(f"a session with the id {session_id} already exists, in {layout.SESSIONS}/{project}")
        self.check_encoding(log_names)

    def check_encoding(self, log_names: Collection[str]) -> None:
        encodings = {layout.is_zstd(name) for name in log_names if layout.log_version(name) is not None}
        for project, (_, folders) in self._projects.items():
            for folder in folders:
                with suppress(OSError):
                    if theirs := layout.newest_log(os.listdir(self._root / project / folder)):
                        if encodings - {layout.is_zstd(theirs)}:
                            used = "zstd" if layout.is_zstd(theirs) else "plain"
                            raise Blocked(f"its encoding differs from the home's, whose logs are {used}")
                        return
