"""Lets the threads of one process take turns on a catalog file: many readers, or one that syncs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar, NamedTuple
from weakref import WeakValueDictionary

from ...scan.scope import Scope
from .attached import Attached
from .temporary_copy import TemporaryCopy

_READERS_WAIT_SECONDS = 1.5


class FinishedSync(NamedTuple):
    started_at: float
    home: Path
    scope: Scope


class NumbersCopy(NamedTuple):
    copy: TemporaryCopy
    gate: "Gate"


class Gate:
    """DuckDB shares one open file between all of a process's connections, so there is one gate for each path."""

    _by_path: ClassVar["WeakValueDictionary[Path, Gate]"] = WeakValueDictionary()
    _registering = threading.Lock()

    def __init__(self, path: Path) -> None:
        self.path = path
        self._changed = threading.Condition()
        self._readers, self._quick_readers, self._is_closed = 0, 0, False
        self.attached = Attached(path)
        self.last_sync: FinishedSync | None = None
        self.copy: TemporaryCopy | None = None  # in use for as long as the file itself cannot be written
        self.numbers: NumbersCopy | None = None  # in use while the file gets its text

    @classmethod
    def of(cls, path: Path) -> "Gate":
        with cls._registering:
            return cls._by_path.setdefault(path, Gate(path))

    @contextmanager
    def reading(self, has_closed_it: bool = False) -> Iterator[None]:
        """The thread that has just synced enters before it opens the gate, so that no other sync can come between."""
        with self._changed:
            self._changed.wait_for(lambda: has_closed_it or not self._is_closed)
            self._readers += 1
            self._changed.wait_for(lambda: not self._quick_readers)
        try:
            yield
        finally:
            with self._changed:
                self._readers -= 1
                self._changed.notify_all()

    @contextmanager
    def reading_quickly(self) -> Iterator[bool]:
        """Whether the thread may use `attached`, which it may not while the file is open in the ordinary way.

        Closing either of the two would drop the lock that the process has on the file for both.
        """
        with self._changed:
            self._changed.wait_for(lambda: not self._is_closed)
            may_attach = not self._readers
            self._quick_readers += may_attach
        try:
            yield may_attach
        finally:
            with self._changed:
                self._quick_readers -= may_attach
                self._changed.notify_all()

    @contextmanager
    def closed(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: not self._is_closed)
            self._is_closed = True
        try:
            with self._changed:
                self._changed.wait_for(lambda: not self._quick_readers)
            yield
        finally:
            with self._changed:
                self._is_closed = False
                self._changed.notify_all()

    def wait_for_readers(self) -> None:
        """With the gate closed. A reader that takes longer is treated like another program that holds the file."""
        with self._changed:
            self._changed.wait_for(lambda: not self._readers, _READERS_WAIT_SECONDS)
