"""What the homes hold right now, from directory listings alone: the rows to show and the files to read."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ..catalog.settings import Source, key_prefix
from ..dsh import disk
from ..dsh.folder import change_token
from ..dsh.limits import Limits

TABLES = (
    *("_folders", "attachments", "set_aside", "sources", "problems", "shelved_sessions"),
    *("purged_calls", "history", "_leftovers", "_other_disk_use"),
)
FILES = "_files"


class Task(Struct, omit_defaults=True):
    """One file to read. With a `session_id` it is projected; otherwise only searched, or a known `gap`."""

    source: str
    home: str
    path: str
    token: str
    size: int = 0
    session_key: str | None = None
    session_id: str | None = None
    gap: str | None = None
    checkpoint: str | None = None
    is_search_only: bool = False  # on demand, past the limits


class Inventory:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.rows: dict[str, list[dict[str, Any]]] = {table: [] for table in TABLES}
        self.tasks: dict[tuple[str, str], Task] = {}
        self.keys: set[str] = set()
        self.purges = 0

    def lines(self, table: str) -> bytes:
        return msgspec.json.Encoder().encode_lines(self.rows[table])

    def fingerprints(self) -> dict[str, str]:
        contents = {table: self.lines(table) for table in TABLES}
        contents[FILES] = msgspec.json.encode([(*name, task.token) for name, task in self.tasks.items()])
        return {table: hashlib.sha256(content).hexdigest()[:16] for table, content in contents.items()}


class Survey:
    """Collects one home's part of the inventory. Paths are relative to the home, with forward slashes."""

    def __init__(self, inventory: Inventory, source: Source) -> None:
        self.inventory, self.source, self.home = inventory, source, Path(source.home)
        self.disk_use: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.session_keys: dict[str, str | None] = {}
        self._limits = ":".join(map(str, msgspec.structs.astuple(inventory.limits)))

    def absolute(self, path: str) -> str:
        return os.path.join(self.source.home, path)

    def add(self, table: str, **row: Any) -> None:
        self.inventory.rows[table].append({"source": self.source.name, **row})

    def new_key(self, wanted: str, place: str) -> str:
        """Two directories can claim one id. Each still gets a key of its own."""
        key = key_prefix(self.source.name) + wanted
        while key in self.inventory.keys:
            key += f"@{place}"
        self.inventory.keys.add(key)
        return key

    def read(self, path: str, status: os.stat_result, key: str | None = None, session_id: str | None = None) -> None:
        if status.st_size or session_id:
            token = f"{change_token(status)}:{self._limits}:{key}:{session_id}"
            self._queue(Task(self.source.name, self.source.home, path, token, status.st_size, key, session_id))

    def gap(self, path: str, why: str) -> None:
        path = printable(path)
        self._queue(Task(self.source.name, self.source.home, path, why, gap=why))

    def _queue(self, task: Task) -> None:
        self.inventory.tasks[task.source, task.path] = task

    def problem(self, kind: str, path: str, detail: str, hides_sessions: bool = False) -> None:
        self.add("problems", kind=kind, path=printable(path), detail=detail, hides_sessions=hides_sessions)
        if hides_sessions:
            self.gap(path, detail)

    def leftover(self, kind: str, path: str, size: int, mtime_ns: int, **facts: Any) -> None:
        self.add("_leftovers", kind=kind, path=path, bytes=size, modified_at=mtime_ns // 1_000_000, **facts)

    def count(self, category: str, size: int) -> None:
        totals = self.disk_use[category]
        totals["bytes"] += size
        totals["files"] += 1

    @contextmanager
    def guarding(self, path: str, hides_sessions: bool = False) -> Iterator[None]:
        """What vanished holds no references; what cannot be read might."""
        try:
            yield
        except disk.Unknown as unknown:
            self.problem("unlisted", path, unknown.why, hides_sessions)
            self.gap(path, unknown.why)
        except OSError as error:
            if isinstance(error, FileNotFoundError) and not disk.is_link(self.absolute(path)):
                return
            why = f"it cannot be read: {error.strerror}"
            self.problem("unlisted", path, why, hides_sessions)
            self.gap(path, why)

    def entries(self, path: str, hides_sessions: bool = False) -> list[os.DirEntry[str]]:
        found = []
        with self.guarding(path, hides_sessions), os.scandir(self.absolute(path)) as entries:
            for entry in entries:
                if printable(entry.name) == entry.name:
                    found.append(entry)
                else:
                    self.problem("unlisted", f"{path}/{entry.name}", "its name is not valid UTF-8", hides_sessions)
                    self.gap(f"{path}/{entry.name}", "its name is not valid UTF-8")
        return sorted(found, key=lambda entry: entry.name)

    def tree(self, path: str, seen: set[str] | None = None) -> Iterator[tuple[str, os.stat_result]]:
        """Every file below a directory, with links followed, each directory once."""
        seen = seen if seen is not None else set()
        if (real := os.path.realpath(self.absolute(path))) in seen:
            return
        seen.add(real)
        for entry in self.entries(path):
            below = f"{path}/{entry.name}"
            with self.guarding(below):
                if entry.is_dir():
                    yield from self.tree(below, seen)
                elif entry.is_file():
                    yield below, entry.stat()


def printable(name: str) -> str:
    """A file name with any undecodable byte spelt out."""
    return name if name.isascii() else name.encode(errors="backslashreplace").decode()
