"""The one owner of the catalog file: it syncs on opening, and shares the file with other threads and programs.

DuckDB allows one writer or many readers. So a connection is kept only for one piece of work, and the file is free
in between. If another program keeps holding it, the sync goes to a temporary copy, until the file is free again.
"""

import copy
import os
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import duckdb
from duckdb import DuckDBPyConnection

from ...catalog import definitions, older_parquet, shipped
from ...catalog.settings import Settings
from ...dsh import layout
from ...errors import Busy, DshdbError, NotFound, Refused
from ...job import Job
from ...scan.scope import LOGS, Scope
from ...scan.survey import take_inventory
from ..store import database, side_files, spare_settings
from ..store.database import Corrupt, InUse
from ..store.gate import FinishedSync, Gate
from ..store.location import PathName, catalog_path, default_catalogs, is_default
from ..store.temporary_copy import TemporaryCopy, remove_abandoned_copies, spare_disks
from .freshness import Listed, is_current
from .shortcut import SnapshotCheck, check_snapshot, keep_snapshot_of

if TYPE_CHECKING:
    from ...dsh.host.links import HostUrl
    from .writing_pass import Update

_NO_FAULT_OF_THE_FILE = (duckdb.InterruptException, duckdb.OutOfMemoryException)

# stored: as the file is. last_synced: for a program that syncs whenever the home changes. current: synced now.
# verified: synced from a full listing, and nothing that a user put in the catalog has a say. Decisions use this.
Freshness = Literal["stored", "last_synced", "current", "verified"]


class Catalog:
    """Any number of threads can use one catalog, or several for the same file."""

    def __init__(self, home: PathName = None, db: PathName = None) -> None:
        self.home = layout.resolve_home(home)
        self.path = catalog_path(self.home, db)
        self.job = Job()
        self.check_homes: Callable[[], None] = lambda: None  # may refuse, before anything in them is read
        self.host_url: HostUrl | None = None  # of a running host, which can then be asked for changes
        self._gate = Gate.of(self.path)
        if is_default(self.path, self.home) and any(c.name != self.path.name for c in default_catalogs(self.home)):
            from .moved_homes import adopt_catalog

            adopt_catalog(self.home, self.path)

    def for_job(self, job: Job) -> "Catalog":
        """The same catalog, reporting to `job`."""
        twin = copy.copy(self)
        twin.job = job
        return twin

    @contextmanager
    def read(self, freshness: Freshness, scope: Scope = LOGS) -> Iterator[DuckDBPyConnection]:
        """Lend a read-only connection, after whatever sync that freshness needs."""
        if freshness == "stored":
            with self._reading_as_stored() as connection:
                yield connection
        elif freshness == "last_synced":
            with ExitStack() as held:
                yield self._attach(held) or held.enter_context(self._connect_as_last_synced(held))
        else:
            is_verified = freshness == "verified"
            with ExitStack() as held, self._connect_synced(held, scope, is_verified) as connection:
                if is_verified:
                    shipped.prefer_built_in_functions(connection)
                yield shipped.for_decisions(connection) if is_verified else connection

    @contextmanager
    def lending_file(self) -> Iterator[Path]:
        """The file that was synced last, for another process to read. A sync waits for that, but not for long."""
        with self._gate.reading():
            temporary = self._gate.copy  # which stays on disk for as long as it is referred to
            yield temporary.file if temporary else self.path

    def _attach(self, held: ExitStack) -> DuckDBPyConnection | None:
        with suppress(InUse), ExitStack() as attempt:
            may_attach = attempt.enter_context(self._gate.reading_quickly())
            if may_attach and not self._gate.copy and self.path.exists() and not self._is_being_written():
                connection = attempt.enter_context(self._gate.attached.reading())
                held.push(attempt.pop_all())
                return connection
        return None

    def _connect_as_last_synced(self, held: ExitStack) -> DuckDBPyConnection:
        with suppress(InUse), ExitStack() as attempt:
            attempt.enter_context(self._gate.reading())
            if self.path.exists() and not self._is_being_written():
                temporary = self._gate.copy
                connection = self._connect_to_copy(temporary) if temporary else database.connect(self.path)
                held.push(attempt.pop_all())
                return connection
        return self._connect_synced(held, LOGS, for_decisions=False)

    def connect(self, scope: Scope) -> DuckDBPyConnection:
        """Sync, and hand over a read-only connection. No later sync waits for it to be closed."""
        with ExitStack() as held:
            return self._connect_synced(held, scope, for_decisions=False)

    @contextmanager
    def _reading_as_stored(self) -> Iterator[DuckDBPyConnection]:
        if not self.path.exists():
            raise NotFound(f"there is no catalog at {self.path} yet.", "sync")
        with ExitStack() as held, self._connect_unsynced(held) as connection:
            progress = database.read_state(connection, self.path).progress
            if progress.is_parquet:
                older_parquet.bring_up_to_date(connection, progress)
            elif progress.version != definitions.version():
                raise Refused(f"the catalog {self.path} was not built by this version of dshdb.", "sync")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[DuckDBPyConnection]:
        """For the user's own SQL. The file is attached as for a sync, or DuckDB would pack all its rows anew."""
        with (
            self._alone_on_the_real_file(),
            database.spool_beside(self.path) as spool,
            database.scratch(spool) as connection,
        ):
            name = self.path.name.lstrip(".").partition(".")[0]  # what DuckDB itself calls it
            name = f"{name}_db" if name.lower() in ("main", "memory", "system", "temp") else name
            connection.execute("set preserve_insertion_order = true")
            database.patiently(lambda: database.attach(connection, self.path, name))
            database.keep_log_private(self.path)
            yield connection

    def reconfigure(self, change: Callable[[Settings], Settings], rebuild: bool = False) -> None:
        """Change the settings and sync. A rebuild moves a catalog that is past repair aside."""
        self.check_homes()
        update = self._update(change=change, rebuild=rebuild)
        with self._alone_on_the_real_file():
            try:
                update.run(self.path)
            except (Corrupt, duckdb.Error) as error:
                if not rebuild or isinstance(error, _NO_FAULT_OF_THE_FILE) or database.is_disk_full(error):
                    raise
                if not database.was_catalog(self.path):
                    raise
                self._move_aside()
                update.run(self.path)

    def forget_purged_text(self) -> None:
        """Sync the file itself, and clear the copies that dshdb made. Raises if the file may still hold the text."""
        from . import purged_copies

        self._forget_in_own_files()
        for other in purged_copies.other_catalogs(self.home, self.path):
            try:
                if other.home:
                    Catalog(other.home, other.path).for_job(Job())._forget_in_own_files(self.job)
                else:
                    purged_copies.clear_former_catalog(other.path, self.job)
            except (OSError, InUse, DshdbError, duckdb.Error):
                self.job.warn(f"The catalog {other.path} could not be written, and may still hold the purged text.")

    def _forget_in_own_files(self, reporting_to: Job | None = None) -> None:
        from .purged_copies import clear_side_files

        with self._alone_on_the_real_file():
            try:
                self._update(scope=LOGS, must_compact=True).run(self.path)
            finally:
                clear_side_files(self.path, reporting_to or self.job)

    def forget_remembered(self, root_ids: list[str]) -> None:
        with self._alone_on_the_real_file():
            self._update(scope=LOGS, forgotten=tuple(root_ids)).run(self.path)

    def settings(self) -> Settings:
        if not self.path.exists():
            return self._spare_settings()
        try:
            with ExitStack() as held, self._connect_unsynced(held) as connection:
                state = database.read_state(connection, self.path)
        except Busy:
            if (spare := spare_settings.read(self.path)) is None:
                raise
            return spare
        return state.settings if state.objects else self._spare_settings()

    def _connect_synced(self, held: ExitStack, scope: Scope, for_decisions: bool) -> DuckDBPyConnection:
        """`held` gets this thread's place among the readers."""
        self.check_homes()
        asked_at, listed = time.monotonic(), None
        if not self._is_being_written():
            with ExitStack() as attempt:
                attempt.enter_context(self._gate.reading())
                connection, listed = self._connect_if_current(scope, for_decisions, asked_at)
                if connection:
                    held.push(attempt.pop_all())
                    return connection
        with self._alone():
            connection = None
            if listed is None or self._was_synced_since(
                asked_at, scope
            ):  # whoever we waited for may have done the work
                connection, listed = self._connect_if_current(scope, for_decisions, asked_at)
            if connection is None:
                started_at = asked_at if listed else time.monotonic()
                self._gate.wait_for_readers()
                self._sync_file_or_copy(self._update(listed=listed, scope=scope))
                self._gate.last_sync = FinishedSync(started_at, self.home, scope)
                connection = self._connect_to_file_in_use()
            held.enter_context(self._gate.reading(has_closed_it=True))
            return connection

    def _connect_if_current(
        self, scope: Scope, for_decisions: bool, asked_at: float
    ) -> tuple[DuckDBPyConnection | None, Listed | SnapshotCheck | None]:
        """Either a connection, or whatever listing of the homes it took to find out that a sync is due."""
        if not self.path.exists() or self._is_being_written():
            return None, None
        if not for_decisions and self._was_synced_since(asked_at, scope):
            return self._connect_to_file_in_use(), None
        with suppress(InUse), ExitStack() as cleanup:
            connection = cleanup.enter_context(database.connect(self.path))
            state = database.read_state(connection, self.path)
            if state.progress.is_parquet:
                older_parquet.bring_up_to_date(connection, state.progress)
            elif not for_decisions and (checked := check_snapshot(self.path, self.home, state, scope)):
                if checked.changed:
                    return None, checked
            else:
                listed = Listed(state, take_inventory(self.home, state, scope, self.path))
                if not is_current(connection, listed, for_decisions):
                    return None, listed
                if not for_decisions:
                    keep_snapshot_of(listed.inventory, self.path, self.home, state)
            cleanup.pop_all()
            return connection, None
        return None, None

    def _was_synced_since(self, moment: float, scope: Scope) -> bool:
        """A sync that began after a thread asked has seen all that the thread must see, however the logs grow."""
        last = self._gate.last_sync
        return last is not None and last.started_at > moment and last.home == self.home and last.scope.covers(scope)

    def _is_being_written(self) -> bool:
        """New readers then wait, or a busy server would never leave another dshdb a moment to get in."""
        return os.path.exists(side_files.SPOOL.beside(self.path))

    def _sync_file_or_copy(self, update: "Update") -> None:
        """Neither a busy file nor a full disk may stop reading, or the `trash empty` that frees space."""
        gate, disks_left = self._gate, spare_disks()
        copy_in_use, earlier_copy = None, gate.copy
        while True:
            try:
                update.run(copy_in_use.file if copy_in_use else self.path, is_patient=earlier_copy is None)
                gate.copy = copy_in_use
                return
            except InUse:
                copy_in_use = earlier_copy or TemporaryCopy(self.path, self.path.parent, "is open in another program")
            except Corrupt:
                if not (copy_in_use and copy_in_use.file.exists()):
                    raise
                database.remove_files(copy_in_use.file)  # it was copied in the middle of a write
            except (OSError, duckdb.Error) as error:
                if not database.is_disk_full(error):
                    raise
                copy_in_use = earlier_copy or self._copy_to_spare(disks_left)
            earlier_copy = None

    def _copy_to_spare(self, folders: list[Path]) -> TemporaryCopy:
        while folders:
            with suppress(OSError):
                return TemporaryCopy(self.path, folders.pop(), "is on a full disk")
        raise DshdbError(f"no room to update {self.path}. Free some space.", "db")

    def _connect_to_file_in_use(self) -> DuckDBPyConnection:
        return self._connect_to_copy(self._gate.copy) if self._gate.copy else self._connect_or_copy()

    def _connect_to_copy(self, temporary: TemporaryCopy) -> DuckDBPyConnection:
        self.job.warn(f"The catalog {self.path} {temporary.why}, so this command works on a temporary copy.")
        connection = database.connect(temporary.file)
        weakref.finalize(connection, id, temporary)  # keeps the directory, to which a large query spills
        return connection

    def _connect_or_copy(self) -> DuckDBPyConnection:
        with suppress(InUse):
            return database.patiently(lambda: database.connect(self.path))
        temporary = TemporaryCopy(self.path, self.path.parent, "is open for writing in another program")
        if not temporary.file.exists():
            raise self._busy()
        return self._connect_to_copy(temporary)

    def _connect_unsynced(self, held: ExitStack) -> DuckDBPyConnection:
        with suppress(InUse), ExitStack() as attempt:
            attempt.enter_context(self._gate.reading())
            connection = database.connect(self.path)
            held.push(attempt.pop_all())
            return connection
        with self._alone():
            held.enter_context(self._gate.reading(has_closed_it=True))
            return self._connect_or_copy()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """No other thread starts to read, and no other dshdb writes."""
        from ..store.writer_lock import writer_lock

        if not self.path.exists():
            layout.require_home(self.home)
        database.require_duckdb_file(self.path)
        with self._gate.closed(), writer_lock(self.path, self.job):
            remove_abandoned_copies(self.path)
            yield

    @contextmanager
    def _alone_on_the_real_file(self) -> Iterator[None]:
        """For what a temporary copy would forget."""
        with self._alone():
            self._gate.wait_for_readers()
            self._gate.copy = self._gate.last_sync = None
            try:
                yield
            except InUse:
                raise self._busy() from None

    def _busy(self) -> Busy:
        return Busy(f"the catalog {self.path} is open in another program. Close it there and try again.")

    def _update(self, **options: Any) -> "Update":
        from .writing_pass import Update  # not needed, and so not loaded, when there is nothing to do

        return Update(self.home, self.path, self.job, self._spare_settings(), **options)

    def _spare_settings(self) -> Settings:
        return spare_settings.read(self.path) or Settings()

    def _move_aside(self) -> None:
        aside = Path(f"{self.path}.corrupt-{time.strftime('%Y%m%dT%H%M%S')}")
        while aside.exists():
            aside = Path(f"{aside}_")
        for kind in (side_files.CATALOG, side_files.LOG):
            with suppress(FileNotFoundError):
                os.rename(kind.beside(self.path), kind.beside(aside))
        self.job.warn(f"The catalog could not be repaired. It is now {aside}, with any tables of your own.")
        self.job.warn("Rescue them before the next purge, which removes that file if DuckDB cannot open it.")
        if spare_settings.read(self.path) is None:
            self.job.warn("Its limits and sources are lost. Set them again.")
