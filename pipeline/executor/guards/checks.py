"""The checks made at the last moment, against the disk and not the catalog."""

import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Generic, TypeVar

from ...catalog.query import Row
from ...dsh import disk, layout, paths, storages
from ...dsh.folder import Folder, change_token
from ...dsh.host.hosts import running_host
from ...dsh.host.locks import Held, SessionLock, is_held
from ...dsh.log.header import FIRST_LOCKING_FORMAT
from ...dsh.workspace import Index
from ...journal import places
from ...journal.state import JournalState
from ...journal.tags import KEEP, find_tag, read_tags
from ...notices import Notice, conversation, notice
from ..plans import Blocked, InUse
from .listing import Listing

T = TypeVar("T")

QUIET_SECONDS = 3_600

# On Windows a lock belongs to a path, and stays there when the directory moves. So whoever moves a directory back
# already holds the lock, and must not mistake it for a host's.
_locked_paths: ContextVar[frozenset[Path]] = ContextVar("locked_paths", default=frozenset())


class _Watched(Generic[T]):
    """A value read from a file, read again whenever the file changes."""

    def __init__(self, path: Path, read: Callable[[], T]) -> None:
        self._path, self._read = path, read
        self._cached: tuple[str | None, T] | None = None

    def get(self) -> T:
        status = disk.status_of(self._path, follow_link=True)
        token = change_token(status) if status else None
        if self._cached is None or self._cached[0] != token:
            self._cached = token, self._read()
        return self._cached[1]


@contextmanager
def locked(folders: Iterable[Path]) -> Iterator[None]:
    """Hold the host's own write lock on each session."""
    with ExitStack() as held:
        wanted = [folder for folder in dict.fromkeys(folders) if folder not in _locked_paths.get()]
        for folder in wanted:
            try:
                held.callback(SessionLock(folder).release)
            except Held:
                raise _in_use(folder) from None
        if sys.platform == "win32":
            held.callback(_locked_paths.reset, _locked_paths.set(_locked_paths.get().union(wanted)))
        yield


def check_unlocked(folders: Iterable[Path]) -> None:
    """For a dry run, which must not even create a lock file."""
    for folder in filter(is_held, folders):
        raise _in_use(folder)


def _in_use(folder: Path) -> InUse:
    return InUse(notice("change.in_use", conversation=conversation(paths.printable(layout.unescape_id(folder.name)))))


class Guards:
    def __init__(self, home: Path, journal: JournalState) -> None:
        self._home = home
        self.listing = Listing(home)
        self.host: Notice | None = None
        self._host_expires = 0.0
        self._schedules = _Watched(home / layout.SCHEDULES, lambda: storages.scheduled_ids(home))
        self._tags = _Watched(home / places.TAGS, lambda: read_tags(home, journal))
        self._index = _Watched(
            home / layout.INDEX, lambda: Index.read(home).edited(journal.pending_edits, self.is_present)
        )

    def is_present(self, session_id: str) -> bool:
        return bool(self.listing.folders(session_id))

    def index(self) -> Index:
        """As it is on disk now, with the pending edits made."""
        return self._index.get()

    def refresh(self, afresh: bool = False) -> None:
        """Before each item, while no session lock is held."""
        self.listing.refresh()
        if afresh or time.monotonic() > self._host_expires:
            started = time.monotonic()
            self.host = running_host(Path(paths.for_people(self._home)))
            self._host_expires = time.monotonic() + max(1, 20 * (time.monotonic() - started))

    def check_no_host(self, what: Notice) -> None:
        if self.host:
            raise Blocked(notice("guard.host_running", sign=self.host, what=what))

    def check_unprotected(self, session_ids: Collection[str]) -> None:
        index, tags = self.index(), self._tags.get()
        for session_id in session_ids:
            if index.place(session_id).pinned is not None:
                raise Blocked(notice("guard.pinned", conversation=conversation(session_id)))
            if find_tag(tags.get(session_id, ()), KEEP):
                raise Blocked(notice("guard.tagged", conversation=conversation(session_id)))

    def check_idle(self, session: Row, path: Path, ignores_logged_schedule: bool = False) -> Folder:
        """With its lock held: unchanged since the plan, and nothing is about to write to it."""
        folder, session_id = Folder(path), session["session_id"]
        if folder.revision() != session["revision"]:
            raise Blocked(notice("guard.changed", conversation=conversation(session_id)))
        if session_id in self._schedules.get():
            raise Blocked(notice("guard.schedule", conversation=conversation(session_id)))
        if session["has_logged_schedule"] is not False and not ignores_logged_schedule:
            code = "guard.logged_schedule" if session["has_logged_schedule"] else "guard.unknown_schedule"
            raise Blocked(notice(code, conversation=conversation(session_id), key=session["session_key"]))
        is_recent = time.time() - (folder.modified_ms() or float("inf")) / 1000 < QUIET_SECONDS
        if self.host and is_recent and (session["format_version"] or 0) < FIRST_LOCKING_FORMAT:
            raise Blocked(notice("guard.no_lock", conversation=conversation(session_id)))
        return folder
