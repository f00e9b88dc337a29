"""What the homes hold right now, from directory listings alone: the rows to show and the files to read."""

import hashlib
import os
import stat
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ..catalog.query import as_json
from ..catalog.settings import Source, key_prefix
from ..catalog.stored_notices import sentence_columns
from ..dsh import disk, paths
from ..dsh.folder import change_token
from ..dsh.log.limits import Limits
from ..dsh.paths import printable
from ..notices import Notice, notice
from .scope import SIDE_FILE_TABLES, Scope

TABLES = (
    *("_folders", "attachments", "set_aside", "sources", "problems", "shelved_sessions"),
    *("purged_calls", "history", "_aside_residue", "_vouched", "_former_keys", "tags", "_wishes", "_side_calls"),
)
WHOLE_HOME_TABLES = ("_unfollowed_links",)
FILES = "_files"
SEARCHES = "searches"


class Gap(Struct, frozen=True):
    """Why the listing could not tell what a path holds."""

    why: Notice
    can_be_vouched_for: bool = True


class Task(Struct, omit_defaults=True):
    """One file to read. With a `session_id` it is projected; otherwise only searched, or a known `gap`."""

    source: str
    home: str
    path: str
    token: str
    size: int = 0
    session_key: str | None = None
    session_id: str | None = None
    gap: Gap | None = None
    checkpoint: str | None = None
    past_limits: bool = False
    raw_path: bytes | None = None  # for a name that is not UTF-8, which `path` only spells out

    def file(self) -> str:
        return paths.for_disk(os.path.join(self.home, os.fsdecode(self.raw_path) if self.raw_path else self.path))


class Inventory:
    def __init__(self, limits: Limits, scope: Scope) -> None:
        self.limits, self.scope = limits, scope
        tables = [
            *TABLES,
            *(SIDE_FILE_TABLES if scope.side_files else ()),
            *(WHOLE_HOME_TABLES if scope.whole_home else ()),
        ]
        self.rows: dict[str, list[dict[str, Any]]] = {table: [] for table in tables}
        self.tasks: dict[tuple[str, str], Task] = {}
        self.keys: set[str] = set()
        self.purges = 0
        self.seen, self.listed_at_ns = disk.Seen(), time.time_ns()
        self._fingerprints: dict[str, str] = {}

    def fingerprints(self) -> dict[str, str]:
        """One for each table, one for the logs, and one for the other files if they were listed."""
        if not self._fingerprints:
            self._fingerprints = self._take_fingerprints()
        return self._fingerprints

    def _take_fingerprints(self) -> dict[str, str]:
        contents = {table: msgspec.json.encode(rows) for table, rows in self.rows.items()}
        tasks = self.tasks.values()
        contents[FILES] = msgspec.json.encode([(t.source, t.path, t.token) for t in tasks if t.session_id])
        if self.scope.whole_home:
            contents[SEARCHES] = msgspec.json.encode([(t.source, t.path, t.token) for t in tasks if not t.session_id])
        return {part: hashlib.sha256(content).hexdigest()[:16] for part, content in contents.items()}


def limits_token(limits: Limits) -> str:
    return f"{limits.compressed}:{limits.text}:{limits.frames}"


def log_token(status: os.stat_result, limits: str, key: str, session_id: str) -> str:
    """Changes whenever the log must be read again."""
    return f"{change_token(status)}:{limits}:{key}:{session_id}"


class Survey:
    """Collects one home's part of the inventory. Paths are relative to the home, with forward slashes."""

    def __init__(self, inventory: Inventory, source: Source) -> None:
        self.inventory, self.source, self.home = inventory, source, Path(source.home)
        self.disk_use: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.session_keys: dict[str, str | None] = {}
        self.owners: dict[str, str] = {}  # the key of the session that a directory or file belongs to, by path
        self._limits = limits_token(inventory.limits)

    def absolute(self, path: str) -> str:
        return os.path.join(self.source.home, path)

    def add(self, table: str, **row: Any) -> None:
        if table in self.inventory.rows:
            self.inventory.rows[table].append({"source": self.source.name, **row})

    def new_key(self, wanted: str, place: str) -> str:
        """Two directories can claim one id. Each still gets a key of its own."""
        key = key_prefix(self.source.name) + wanted
        while key in self.inventory.keys:
            key += f"@{place}"
        self.inventory.keys.add(key)
        return key

    def project(self, path: str, status: os.stat_result, key: str, session_id: str) -> None:
        token = log_token(status, self._limits, key, session_id)
        task = Task(self.source.name, self.source.home, path, token, status.st_size, key, session_id)
        self.inventory.tasks[task.source, path] = task

    def search(self, path: str, status: os.stat_result, key: str | None, past_limits: bool = False) -> None:
        if status.st_size:
            token = f"{change_token(status)}:{self._limits}:{key}"
            self._queue_search(path, token=token, size=status.st_size, session_key=key, past_limits=past_limits)

    def gap(self, path: str, why: Notice, can_be_vouched_for: bool = True) -> None:
        self._queue_search(path, token=as_json(why), gap=Gap(why, can_be_vouched_for))

    def _queue_search(self, path: str, **facts: Any) -> None:
        name = (self.source.name, printable(path))
        earlier = self.inventory.tasks.get(name)
        # A file can be readable and still be a gap, as a profile is whose session root cannot be resolved.
        is_new = earlier is None or ("gap" in facts and not (earlier.gap or earlier.session_id))
        if self.inventory.scope.whole_home and is_new:
            raw_path = None if name[1] == path else os.fsencode(path)
            self.inventory.tasks[name] = Task(self.source.name, self.source.home, name[1], raw_path=raw_path, **facts)

    def problem(self, kind: str, path: str, detail: Notice, hides_sessions: bool = False) -> None:
        said = sentence_columns("detail", detail)
        self.add("problems", kind=kind, path=printable(path), hides_sessions=hides_sessions, **said)

    def blind_spot(self, kind: str, path: str, detail: Notice, can_be_vouched_for: bool = True) -> None:
        """A problem because of which sessions may exist that the catalog does not know of."""
        self.inventory.seen.is_complete = False
        self.problem(kind, path, detail, hides_sessions=True)
        self.gap(path, detail, can_be_vouched_for)

    def leftover(self, kind: str, path: str, size: int, mtime_ns: int, **facts: Any) -> None:
        self.add("_leftovers", kind=kind, path=path, bytes=size, modified_at=mtime_ns // 1_000_000, **facts)

    def count(self, category: str, size: int) -> None:
        totals = self.disk_use[category]
        totals["bytes"] += size
        totals["files"] += 1

    @contextmanager
    def guarding(self, path: str, hides_sessions: bool = False, report: bool = True) -> Iterator[None]:
        """A path that cannot be examined may refer to anything, so it blocks every verdict."""
        try:
            yield
        except disk.Unknown as unknown:
            self.gap(path, unknown.why)
            if report:
                self.problem("unlisted", path, unknown.why, hides_sessions)

    def names(self, path: str, hides_sessions: bool = False, report: bool = True) -> list[str]:
        with self.guarding(path, hides_sessions, report):
            return disk.names_in(self.absolute(path))
        return []

    def entries(self, path: str, hides_sessions: bool = False) -> Iterator[tuple[str, os.stat_result]]:
        """Each name in a directory with its own status. One that is not UTF-8 is searched, but gets no row."""
        for name in self.names(path, hides_sessions):
            if printable(name) != name:
                self.problem("unlisted", f"{path}/{name}", notice("scan.name_not_utf8"))
            elif status := self.status(f"{path}/{name}", hides_sessions):
                yield name, status

    def status(self, path: str, hides_sessions: bool = False, follow_link: bool = False) -> os.stat_result | None:
        try:
            return disk.status_of(self.absolute(path), follow_link)
        except disk.Unknown as unknown:
            self.gap(path, unknown.why)
            self.problem("unlisted", path, unknown.why, hides_sessions)
            return None

    def followed(self, path: str, status: os.stat_result, hides_sessions: bool = False) -> os.stat_result | None:
        """The status of what a link leads to. Anything else has its own."""
        return self.status(path, hides_sessions, follow_link=True) if disk.is_link_status(status) else status

    def tree(self, path: str, seen: set[str] | None = None) -> Iterator[tuple[str, os.stat_result]]:
        """Every file below a directory, with links followed, each directory once."""
        seen = seen if seen is not None else set()
        if (real := paths.real(self.absolute(path))) in seen or path.count("/") > disk.MAX_DEPTH:
            return
        seen.add(real)
        for name, own_status in self.entries(path):
            status = self.followed(below := f"{path}/{name}", own_status)
            if status and stat.S_ISDIR(status.st_mode):
                yield from self.tree(below, seen)
            elif status and stat.S_ISREG(status.st_mode):
                yield below, status
