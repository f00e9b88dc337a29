"""What is in `sessions/` at this moment, without listing all of it again for every item."""

import os
import stat
import time
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...dsh import disk, layout
from ...dsh.log.header import folder_header
from ...journal import places
from ...notices import conversation, notice
from ..plans import Blocked

_TRUST_SECONDS = 2  # a directory's time can miss a change made in the same tick as ours
_SETTLED_SECONDS = 3_600


def has_log(folder: Path) -> bool:
    return layout.holds_session(disk.names_in(folder))


def _state(status: os.stat_result | None) -> tuple[int, int]:
    """A directory's time, and its link count, which most filesystems raise with each subdirectory."""
    return (status.st_mtime_ns, status.st_nlink) if status else (0, 0)


@dataclass
class _Project:
    state: tuple[int, int]
    folders: set[str]

    def named(self, session_id: str) -> set[str]:
        """Usually one name fits an id. A sync tool's copy, or an id that is not valid text, is spelt another way."""
        return ({layout.escape_id(session_id)} | self._odd_names.get(session_id, set())) & self.folders

    @cached_property
    def _odd_names(self) -> dict[str, set[str]]:
        names = defaultdict(set)
        for name in filter(_is_oddly_spelt, self.folders):
            names[layout.unescape_id(name)].add(name)
        return names


def _is_oddly_spelt(name: str) -> bool:
    return layout.escape_id(layout.unescape_id(name)) != name


class Listing:
    def __init__(self, home: Path) -> None:
        self._root = home / layout.SESSIONS
        self._projects: dict[str, _Project] = {}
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
        if ".segments" in (names := disk.names_in(self._root)):
            raise Blocked(notice("guard.sqlite"))
        projects = {}
        for name in names:
            try:
                if project := self._list(name):
                    projects[name] = project
            except disk.Unknown:
                if layout.PROJECT.fullmatch(name):  # unlike `lost+found`, it may hold a member of any group
                    raise
        self._projects = projects

    def _list(self, name: str) -> _Project | None:
        status = disk.status_of(self._root / name, follow_link=True)
        if not status or not stat.S_ISDIR(status.st_mode) or f"{layout.SESSIONS}/{name}/" == places.BESIDE_SESSIONS:
            return None
        if name in self._projects and self._projects[name].state == _state(status):
            return self._projects[name]
        folders = set(disk.names_in(self._root / name))
        if self._known is not None:
            self._unread |= {(name, folder) for folder in folders} - self._known
        return _Project(_state(status), folders)

    def moved(self, path: str, is_there: bool) -> None:
        """Take note of our own rename, unless the host may have changed the directory at the same moment."""
        _, name, folder = path.split("/")
        if project := self._projects.get(name):
            (project.folders.add if is_there else project.folders.discard)(folder)
            state = _state(disk.status_of(self._root / name, follow_link=True))
            is_only_change = state[1] == project.state[1] + (1 if is_there else -1)
            project.state = state if is_only_change and not _is_oddly_spelt(folder) else (0, 0)

    def folders(self, session_id: str) -> list[Path]:
        """The directories that hold a log under this id, in any project."""
        found = (self._root / name / folder for name, p in self._projects.items() for folder in p.named(session_id))
        return sorted(filter(has_log, found))

    def locate(self, session_id: str) -> Path:
        folders = self.folders(session_id)
        if len(folders) != 1:
            raise Blocked(
                notice(
                    "guard.duplicated" if folders else "guard.not_in_sessions", conversation=conversation(session_id)
                )
            )
        if disk.is_link(folders[0]) or disk.is_link(folders[0].parent):
            raise Blocked(notice("guard.behind_link", path=folders[0]))
        return folders[0]

    def has_new_subagent(self, session_ids: Collection[str]) -> bool:
        for name in list(self._unread):
            folder = self._root.joinpath(*name)
            header, status = folder_header(folder), disk.status_of(folder)
            if header is None and status and time.time() - status.st_mtime < _SETTLED_SECONDS:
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
        # The disk is asked as well, since it may take two names that differ in letter case for one.
        by_name = (self._root / project / layout.escape_id(session_id) for project in self._projects)
        for folder in (*self.folders(session_id), *filter(os.path.isdir, by_name)):
            if has_log(folder):
                raise Blocked(notice("guard.id_taken", id=session_id, path=f"{layout.SESSIONS}/{folder.parent.name}"))
        self.check_encoding(log_names)

    def check_encoding(self, log_names: Collection[str]) -> None:
        """A home that already mixes plain and zstd logs gets no worse for one more."""
        arriving, in_use = _encodings(log_names), set()
        for name, project in self._projects.items():
            for folder in project.folders:
                with suppress(disk.Unknown):
                    in_use |= _encodings(disk.names_in(self._root / name / folder))
                if arriving <= in_use:
                    return
        if in_use:
            raise Blocked(notice("guard.other_encoding", encoding=notice(f"guard.encoding_{in_use.pop()}")))


def _encodings(names: Collection[str]) -> set[str]:
    return {"zstd" if layout.is_zstd(name) else "plain" for name in names if layout.log_version(name) is not None}
