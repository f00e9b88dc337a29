"""The one way to read the catalog, which syncs it as far as the reader needs, and the few ways to change it."""

import copy
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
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
from ...notices import notice
from ...scan.scope import LOGS, WHOLE_HOME, Checking, Scope
from ..store import database, spare_settings
from ..store.catalog_file import CatalogFile
from ..store.database import Corrupt, InUse
from ..store.gate import FinishedSync, Gate, NumbersCopy
from ..store.location import PathName, catalog_path, default_catalogs, is_default
from ..store.temporary_copy import TemporaryCopy

if TYPE_CHECKING:
    from ...dsh.host.links import HostUrl
    from .changes import Changed
    from .moved_homes import FormerCatalog
    from .shortcut import Look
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
        self._to_merge: list[FormerCatalog] = []  # shared with every twin
        if is_default(self.path, self.home) and any(c.name != self.path.name for c in default_catalogs(self.home)):
            from .moved_homes import adopt_catalog

            self._to_merge = adopt_catalog(self.home, self.path)

    def for_job(self, job: Job) -> "Catalog":
        """The same catalog, reporting to `job`."""
        twin = copy.copy(self)
        twin.job = job
        return twin

    @contextmanager
    def read(
        self, freshness: Freshness, scope: Scope = LOGS, checking: Checking = "none"
    ) -> Iterator[DuckDBPyConnection]:
        """Lend a read-only connection, after whatever sync that freshness needs."""
        if (numbers := self._gate.numbers) and not scope.text:
            twin = copy.copy(self)
            twin._gate = numbers.gate
            with twin.read(freshness, scope, checking) as of_the_copy:
                yield of_the_copy
            return
        with ExitStack() as held:
            connection = None
            if freshness == "stored":
                connection = self._open_as_stored(held, scope)
            elif freshness == "last_synced":
                connection = self._open_last_synced(held, scope)
            if connection is None:
                connection = held.enter_context(self._sync_and_open(held, scope, freshness == "verified"))
            if checking != "none" and freshness != "stored":
                connection = self._with_checks(held, connection, scope, checking)
            if freshness == "verified":
                shipped.prefer_built_in_functions(connection)
                connection = shipped.for_decisions(connection)
            yield connection

    @contextmanager
    def numbers_on_a_copy(self) -> Iterator[None]:
        """Meanwhile, this program's readers that need no text use a copy. Loading the text holds none of them up."""
        with self._file.alone():
            self._gate.wait_for_readers()
            synced = self._gate.copy.file if self._gate.copy else self.path
            numbers = TemporaryCopy(synced, synced.parent, notice("catalog.is_being_written"))
        self._gate.numbers = NumbersCopy(numbers, Gate.of(numbers.file))
        try:
            yield
        finally:
            self._gate.numbers = None

    @contextmanager
    def lending_file(self) -> Iterator[Path]:
        """The file that was synced last, for another process to read. A sync waits for that, but not for long."""
        with self._gate.reading():
            temporary = self._gate.copy  # which stays on disk for as long as it is referred to
            yield temporary.file if temporary else self.path

    def connect(self, scope: Scope) -> DuckDBPyConnection:
        """Sync, and hand over a read-only connection. No later sync waits for it to be closed."""
        with ExitStack() as held:
            return self._sync_and_open(held, scope, is_verified=False)

    @contextmanager
    def writing(self) -> Iterator[DuckDBPyConnection]:
        """For the user's own SQL. The file is attached as for a sync, or DuckDB would pack all its rows anew."""
        with (
            self._file.alone_on_the_real_file(),
            database.spool_beside(self.path) as spool,
            database.scratch(spool) as connection,
        ):
            name = self.path.name.lstrip(".").partition(".")[0]  # what DuckDB itself calls it
            name = f"{name}_db" if name.lower() in ("main", "memory", "system", "temp") else name
            connection.execute("set preserve_insertion_order = true")
            database.patiently(lambda: database.attach(connection, self.path, name))
            database.keep_log_private(self.path)
            yield connection

    def reconfigure(
        self, change: Callable[[Settings], Settings], rebuild: bool = False, scope: Scope = WHOLE_HOME
    ) -> None:
        """Change the settings and sync. A rebuild moves a catalog that is past repair aside."""
        self.check_homes()
        update = self._update(change=change, rebuild=rebuild, scope=scope)
        with self._file.alone_on_the_real_file():
            try:
                update.run(self.path)
            except (Corrupt, duckdb.Error) as error:
                if not rebuild or isinstance(error, _NO_FAULT_OF_THE_FILE) or database.is_disk_full(error):
                    raise
                if not database.was_catalog(self.path):
                    raise
                self._file.move_aside()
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
                self.job.warn(notice("catalog.other_not_cleared", path=other.path))

    def _forget_in_own_files(self, reporting_to: Job | None = None) -> None:
        from .purged_copies import clear_side_files

        with self._file.alone_on_the_real_file():
            try:
                self._update(scope=LOGS, must_compact=True).run(self.path)
            finally:
                clear_side_files(self.path, reporting_to or self.job)

    def forget_remembered(self, root_ids: list[str]) -> None:
        with self._file.alone_on_the_real_file():
            self._update(scope=LOGS, forgotten=tuple(root_ids)).run(self.path)

    def has_text(self, connection: DuckDBPyConnection) -> bool:
        return database.read_state(connection, self.path).progress.has_text

    def settings(self) -> Settings:
        if not self.path.exists():
            return self._spare_settings()
        try:
            with ExitStack() as held:
                state = database.read_state(self._file.open_as_stored(held), self.path)
        except Busy:
            if (spare := spare_settings.read(self.path)) is None:
                raise
            return spare
        return state.settings if state.objects else self._spare_settings()

    @property
    def _file(self) -> CatalogFile:
        return CatalogFile(self._gate.path, self.home, self._gate, self.job)

    def _open_as_stored(self, held: ExitStack, scope: Scope) -> DuckDBPyConnection:
        if not self.path.exists():
            raise NotFound(notice("catalog.missing", path=self.path))
        connection = self._file.open_as_stored(held)
        progress = database.read_state(connection, self.path).progress
        if progress.is_parquet:
            older_parquet.bring_up_to_date(connection, progress)
        elif not progress.version and progress.text == "absent":  # its first sync was stopped
            raise NotFound(notice("catalog.missing", path=self.path))
        elif progress.version != definitions.version():
            raise Refused(notice("catalog.other_version", path=self.path))
        elif scope.text and not progress.has_text:
            raise Refused(notice("catalog.sql_no_text"))
        return connection

    def _open_last_synced(self, held: ExitStack, scope: Scope) -> DuckDBPyConnection | None:
        connection = self._file.open_last_synced(held)
        if connection and scope.text and not self.has_text(connection):
            held.close()
            return None
        return connection

    def _sync_and_open(self, held: ExitStack, scope: Scope, is_verified: bool) -> DuckDBPyConnection:
        """`held` gets this thread's place among the readers. The caller closes the connection."""
        self.check_homes()
        self._merge_former_catalogs()
        file, asked_at, changed = self._file, time.monotonic(), None
        # Mostly nothing has changed, and any number of threads can find that out side by side.
        if file.is_at_rest():
            with ExitStack() as attempt:
                attempt.enter_context(self._gate.reading())
                connection, changed = self._open_if_current(scope, is_verified, asked_at)
                if connection:
                    held.push(attempt.pop_all())
                    return connection
        with file.alone():
            connection = None
            # Whoever this thread waited for may have done the work.
            if changed is None or self._was_synced_since(asked_at, scope):
                connection, changed = self._open_if_current(scope, is_verified, asked_at)
            if connection is None:
                started_at = asked_at if changed else time.monotonic()
                file.write_file_or_copy(self._update(changed=changed, scope=scope).run)
                self._gate.last_sync = FinishedSync(started_at, self.home, scope)
                connection = file.open_just_synced()
            held.enter_context(self._gate.reading(has_closed_it=True))
            return connection

    def _with_checks(
        self, held: ExitStack, connection: DuckDBPyConnection, scope: Scope, checking: Checking
    ) -> DuckDBPyConnection:
        """The catalog is let go while the files are read, so that nobody else waits for that."""
        from .checks import due_checks, run_checks

        state = database.read_state(connection, self.path)
        if state.progress.is_parquet or not (due := due_checks(connection, checking)):
            return connection
        held.close()
        checks = tuple(run_checks(due, state.settings.limits, self.job))
        file = self._file
        with file.alone():
            started_at = time.monotonic()
            file.write_file_or_copy(self._update(scope=scope, checks=checks).run)
            self._gate.last_sync = FinishedSync(started_at, self.home, scope)
            connection = file.open_just_synced()
            held.enter_context(self._gate.reading(has_closed_it=True))
            return held.enter_context(connection)

    def _open_if_current(
        self, scope: Scope, is_verified: bool, asked_at: float
    ) -> tuple[DuckDBPyConnection | None, "Changed | None"]:
        """Either a connection, or what has changed. Neither, if the file cannot be asked."""
        if not self._file.is_at_rest():
            return None, None
        if not is_verified and self._was_synced_since(asked_at, scope):
            return self._file.open_just_synced(), None
        with suppress(InUse), ExitStack() as cleanup:
            with ThreadPoolExecutor(1) as beside:  # DuckDB takes a while to open a file, and lets Python run meanwhile
                look = beside.submit(self._look_ahead, scope, is_verified)
                connection = cleanup.enter_context(database.connect(self._file.path))
            from .changes import what_changed

            state = database.read_state(connection, self.path)
            if state.progress.is_parquet:
                older_parquet.bring_up_to_date(connection, state.progress)
            elif changed := what_changed(connection, self.path, self.home, state, scope, is_verified, look.result()):
                return None, changed
            cleanup.pop_all()
            return connection, None
        return None, None

    def _look_ahead(self, scope: Scope, is_verified: bool) -> "Look | None":
        from .changes import look_ahead  # loading it is part of what is done meanwhile

        return look_ahead(self.path, scope, is_verified)

    def _merge_former_catalogs(self) -> None:
        """If either file cannot be had now, the next command tries again."""
        for former in list(self._to_merge):
            try:
                with self._file.alone_on_the_real_file():
                    self._update(scope=LOGS, former=former).run(self.path)
            except (Busy, OSError, duckdb.IOException):
                self.job.warn(notice("catalog.not_merged_yet", path=former.path, home=former.home.path))
        self._to_merge.clear()

    def _was_synced_since(self, moment: float, scope: Scope) -> bool:
        """A sync that began after a thread asked has seen all that the thread must see, however the logs grow."""
        last = self._gate.last_sync
        return last is not None and last.started_at > moment and last.home == self.home and last.scope.covers(scope)

    def _update(self, **options: Any) -> "Update":
        from .writing_pass import Update  # not needed, and so not loaded, when there is nothing to do

        return Update(self.home, self.path, self.job, self._spare_settings(), **options)

    def _spare_settings(self) -> Settings:
        return spare_settings.read(self.path) or Settings()
