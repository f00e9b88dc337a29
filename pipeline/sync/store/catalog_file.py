"""Shares the catalog's file with other threads and programs.

DuckDB allows one writer or many readers. So a connection is kept only for one piece of work, and the file is free
in between. If another program keeps holding it, the work goes to a temporary copy, until the file is free again.
"""

import os
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from ...dsh import layout
from ...errors import Busy, DshdbError
from ...job import Job
from ...notices import notice
from . import database, side_files, spare_settings
from .database import Corrupt, InUse
from .gate import Gate
from .temporary_copy import TemporaryCopy, remove_abandoned_copies, spare_disks


@dataclass(frozen=True)
class CatalogFile:
    """A method that takes `held` leaves in it both the connection and the thread's place among the readers."""

    path: Path
    home: Path
    gate: Gate
    job: Job

    def is_at_rest(self) -> bool:
        """New readers wait for a writer, or a busy server would never leave another dshdb a moment to get in."""
        return self.path.exists() and not os.path.exists(side_files.SPOOL.beside(self.path))

    def open_as_stored(self, held: ExitStack) -> DuckDBPyConnection:
        with suppress(InUse), ExitStack() as attempt:
            attempt.enter_context(self.gate.reading())
            connection = attempt.enter_context(database.connect(self.path))
            held.push(attempt.pop_all())
            return connection
        with self.alone():
            held.enter_context(self.gate.reading(has_closed_it=True))
            return held.enter_context(self._open_or_copy())

    def open_last_synced(self, held: ExitStack) -> DuckDBPyConnection | None:
        """None if there is no file yet, or another program has it. Attaching is quicker, and so is tried first."""
        with suppress(InUse), ExitStack() as attempt:
            may_attach = attempt.enter_context(self.gate.reading_quickly())
            if may_attach and not self.gate.copy and self.is_at_rest():
                connection = attempt.enter_context(self.gate.attached.reading())
                held.push(attempt.pop_all())
                return connection
        with suppress(InUse), ExitStack() as attempt:
            attempt.enter_context(self.gate.reading())
            if self.is_at_rest():
                copy = self.gate.copy
                connection = attempt.enter_context(self._open_copy(copy) if copy else database.connect(self.path))
                held.push(attempt.pop_all())
                return connection
        return None

    def open_just_synced(self) -> DuckDBPyConnection:
        """For a thread that has its place at the gate already."""
        return self._open_copy(self.gate.copy) if self.gate.copy else self._open_or_copy()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """No other thread starts to read, and no other dshdb writes."""
        from .writer_lock import writer_lock  # slow to load, and most commands only read

        if not self.path.exists():
            layout.require_home(self.home)
        database.require_duckdb_file(self.path)
        with self.gate.closed(), writer_lock(self.path, self.job):
            remove_abandoned_copies(self.path)
            yield

    @contextmanager
    def alone_on_the_real_file(self) -> Iterator[None]:
        """For what a temporary copy would forget."""
        with self.alone():
            self.gate.wait_for_readers()
            self.gate.copy = self.gate.last_sync = None
            try:
                yield
            except InUse:
                raise self._busy() from None

    def write_file_or_copy(self, write: Callable[[Path, bool], None]) -> None:
        """Neither a busy file nor a full disk may stop reading, or the `trash empty` that frees space.

        Call this while `alone`. `write` gets the file, and whether to wait a little should it be in use.
        """
        self.gate.wait_for_readers()
        copy_in_use, earlier_copy, disks_left = None, self.gate.copy, spare_disks()
        while True:
            try:
                write(copy_in_use.file if copy_in_use else self.path, earlier_copy is None)
                self.gate.copy = copy_in_use
                return
            except InUse:
                copy_in_use = earlier_copy or TemporaryCopy(self.path, self.path.parent, notice("catalog.is_open"))
            except Corrupt:
                if not (copy_in_use and copy_in_use.file.exists()):
                    raise
                database.remove_files(copy_in_use.file)  # it was copied in the middle of a write
            except (OSError, duckdb.Error) as error:
                if not database.is_disk_full(error):
                    raise
                copy_in_use = earlier_copy or self._copy_to_spare(disks_left)
            earlier_copy = None

    def move_aside(self) -> None:
        aside = Path(f"{self.path}.corrupt-{time.strftime('%Y%m%dT%H%M%S')}")
        while aside.exists():
            aside = Path(f"{aside}_")
        for kind in (side_files.CATALOG, side_files.LOG):
            with suppress(FileNotFoundError):
                os.rename(kind.beside(self.path), kind.beside(aside))
        self.job.warn(notice("catalog.moved_aside", path=aside))
        self.job.warn(notice("catalog.rescue_tables"))
        if spare_settings.read(self.path) is None:
            self.job.warn(notice("catalog.settings_lost"))

    def _open_or_copy(self) -> DuckDBPyConnection:
        with suppress(InUse):
            return database.patiently(lambda: database.connect(self.path))
        copy = TemporaryCopy(self.path, self.path.parent, notice("catalog.is_being_written"))
        if not copy.file.exists():
            raise self._busy()
        return self._open_copy(copy)

    def _open_copy(self, copy: TemporaryCopy) -> DuckDBPyConnection:
        self.job.warn(notice("catalog.works_on_copy", path=self.path, why=copy.why))
        connection = database.connect(copy.file)
        weakref.finalize(connection, id, copy)  # keeps the directory, to which a large query spills
        return connection

    def _copy_to_spare(self, folders: list[Path]) -> TemporaryCopy:
        while folders:
            with suppress(OSError):
                return TemporaryCopy(self.path, folders.pop(), notice("catalog.is_on_full_disk"))
        raise DshdbError(notice("catalog.no_room", path=self.path))

    def _busy(self) -> Busy:
        return Busy(notice("catalog.busy", path=self.path))
