"""The catalog as commands see it: synced on opening, and shared politely with other processes."""

import glob
import hashlib
import logging
import os
import shutil
import tempfile
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb
from duckdb import DuckDBPyConnection

from ..catalog import definitions, older_parquet, shipped
from ..catalog.settings import CatalogState, Settings
from ..dsh import layout, paths
from ..errors import DshdbError, describe
from ..journal import outputs
from ..scan.inventory import Inventory
from ..scan.scope import LOGS, Scope
from ..scan.survey import take_inventory
from . import database, spare_settings
from .database import Busy, Corrupt
from .freshness import is_up_to_date
from .seal import seal

if TYPE_CHECKING:
    from .update import Update

log = logging.getLogger("dshdb")

PathName = str | os.PathLike[str] | None
_SYNC_WAIT_SECONDS = 600


def default_path(home: Path) -> Path:
    import platformdirs

    name = hashlib.sha256(os.fsencode(os.path.normcase(home.resolve()))).hexdigest()[:16]
    return platformdirs.user_data_path("dshdb", appauthor=False) / f"home-{name}.duckdb"


class Catalog:
    def __init__(self, home: PathName = None, db: PathName = None) -> None:
        self.home = layout.resolve_home(home)
        if db is not None and not os.fspath(db).strip():
            raise DshdbError("the catalog's path is empty. Name a file, or leave it out to use the default.")
        chosen = db or os.environ.get("DSHDB_DB", "").strip()
        self.path = Path(chosen).expanduser().resolve() if chosen else default_path(self.home)
        if "?" in str(self.path).removeprefix("\\\\?\\"):
            raise DshdbError(f"DuckDB cannot write to {self.path}, because of the '?'. Choose another path with --db.")
        has_catalog_files = any(os.path.exists(f"{self.path}{ending}") for ending in (".settings", ".lock"))
        if not (self.path.exists() and (self.path.suffix == ".duckdb" or has_catalog_files)):
            outputs.check_output(self.path, self.home)
        self.on_progress: Callable[[int, int], None] | None = None
        self._file = self.path  # a temporary copy, once the real one proves busy

    def open(self, scope: Scope = LOGS, for_decisions: bool = False) -> DuckDBPyConnection:
        """Sync, and return a read-only connection.

        `for_decisions` makes sure that nothing a user put in the catalog has a say in the answers.
        """
        connection = self._open_synced(scope, check_seal=for_decisions)
        if for_decisions:
            shipped.prefer_built_in_functions(connection)
            shipped.use_for_decisions(connection)
        return connection

    def _open_synced(self, scope: Scope, check_seal: bool) -> DuckDBPyConnection:
        known = None
        with suppress(Busy), ExitStack() as cleanup:
            if self._file.exists():
                connection = cleanup.enter_context(database.connect(self._file))
                state = database.read_state(connection, self.path)
                if state.progress.is_parquet:
                    older_parquet.bring_up_to_date(connection, state.progress)
                else:
                    known = state, take_inventory(self.home, state, scope, self.path)
                if known is None or _is_current(connection, *known, check_seal):
                    cleanup.pop_all()
                    return connection
        from .update import Update  # not needed, and so not loaded, when there is nothing to do

        with self._turn():
            self._update_or_copy(
                Update(self.home, self.path, self.on_progress, self._spare_settings(), known, scope=scope)
            )
            return self._connect()

    def open_unsynced(self) -> DuckDBPyConnection:
        if not self._file.exists():
            raise DshdbError(f"there is no catalog at {self.path} yet. Run `dshdb sync`, or leave out --no-sync.")
        try:
            connection = database.connect(self._file)
        except Busy:
            with self._turn():
                connection = self._connect()
        progress = database.read_state(connection, self.path).progress
        if progress.is_parquet:
            older_parquet.bring_up_to_date(connection, progress)
        elif progress.version != definitions.version():
            connection.close()
            raise DshdbError(f"the catalog {self.path} was not built by this version of dshdb. Run `dshdb sync`.")
        return connection

    def open_for_writing(self) -> DuckDBPyConnection:
        with self._turn(), self._needing_the_real_file():
            return database.patiently(lambda: database.connect(self.path, read_only=False))

    def reconfigure(self, change: Callable[[Settings], Settings], rebuild: bool = False) -> None:
        """Change the settings and sync."""
        from .update import Update

        update = Update(self.home, self.path, self.on_progress, self._spare_settings(), change=change, rebuild=rebuild)
        with self._turn(), self._needing_the_real_file():
            try:
                update.run(self.path)
            except (Corrupt, duckdb.Error) as error:
                if not rebuild or isinstance(error, duckdb.InterruptException) or database.is_disk_full(error):
                    raise
                aside = f"{self.path}.corrupt-{time.strftime('%Y%m%dT%H%M%S')}"
                for suffix in ("", ".wal"):
                    with suppress(FileNotFoundError):
                        os.rename(f"{self.path}{suffix}", f"{aside}{suffix}")
                log.warning("The catalog could not be repaired. It is now %s, with any tables of your own.", aside)
                if spare_settings.read(self.path) is None:
                    log.warning("Its limits and sources are lost. Set them again.")
                update.run(self.path)

    def settings(self) -> Settings:
        if not self._file.exists():
            return Settings()
        with self._turn(), self._connect() as connection:
            state = database.read_state(connection, self.path)
        return state.settings if state.objects else self._spare_settings()

    def check_output(self, output: str | os.PathLike[str]) -> None:
        """Refuse a path for a report, plan, package or result that would replace the catalog or a home's own file."""
        if paths.real(output) in (paths.real(f"{self.path}{ending}") for ending in ("", ".wal", ".settings")):
            raise DshdbError(f"{output} is the catalog itself. Choose another file.")
        for home in (self.home, *(Path(source.home) for source in self._spare_settings().sources)):
            outputs.check_output(output, home)

    def forget_purged_text(self) -> None:
        """Sync the file itself, never a temporary copy. Raises if it may still hold a purged session's text."""
        from .update import Update

        self._file = self.path
        with self._turn(), self._needing_the_real_file():
            Update(self.home, self.path, self.on_progress, self._spare_settings(), scope=LOGS, must_compact=True).run(
                self.path
            )
        for older in self.path.parent.glob(f"{glob.escape(self.path.name)}.corrupt-*"):
            log.warning("%s, a catalog that was set aside as corrupt, may still hold the purged text.", older)

    def _spare_settings(self) -> Settings:
        """Whoever deletes the catalog starts afresh, so the spare copy counts only beside a catalog."""
        return (self.path.exists() and spare_settings.read(self.path)) or Settings()

    def _connect(self) -> DuckDBPyConnection:
        try:
            return database.patiently(lambda: database.connect(self._file))
        except Busy:
            self._switch_to_copy(self.path.parent, "is open for writing in another program")
            with self._needing_the_real_file():
                if not self._file.exists():
                    raise
                return database.connect(self._file)

    @contextmanager
    def _needing_the_real_file(self) -> Iterator[None]:
        """For what a temporary copy would forget."""
        try:
            yield
        except Busy:
            raise DshdbError(
                f"the catalog {self.path} is open in another program. Close it there and try again."
            ) from None

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """dshdb commands queue here, so none of them copies a catalog that another is writing."""
        from filelock import FileLock, Timeout

        if not self._file.exists():
            layout.require_home(self.home)
        with ExitStack() as held:
            try:
                self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                lock = FileLock(f"{self._file}.lock", mode=0o600)
                try:
                    held.enter_context(lock.acquire(timeout=2))
                except Timeout:
                    log.warning("Waiting for another dshdb to finish its sync.")
                    held.enter_context(lock.acquire(timeout=_SYNC_WAIT_SECONDS))
            except Timeout:
                raise DshdbError(f"another dshdb is still syncing {self.path}. Try again when it is done.") from None
            except OSError as error:
                if not database.is_disk_full(error):
                    raise DshdbError(
                        f"cannot write the catalog ({describe(error)}). Choose another with --db."
                    ) from None
            self._remove_abandoned_copies()
            with database.private_files():
                yield

    def _update_or_copy(self, update: "Update") -> None:
        """A busy or full disk must stop neither reading nor the `trash empty` that frees space."""
        spare_disks = [Path("/dev/shm"), Path(os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp")]
        while True:
            try:
                return update.run(self._file)
            except Busy:
                self._switch_to_copy(self.path.parent, "is open in another program")
            except Corrupt:
                if self._file == self.path or not self._file.exists():
                    raise
                database.remove_files(self._file)  # copied in the middle of a write
            except (OSError, duckdb.Error) as error:
                if not database.is_disk_full(error):
                    raise
                self._switch_to_spare(spare_disks)

    def _switch_to_spare(self, folders: list[Path]) -> None:
        while folders:
            with suppress(OSError):
                return self._switch_to_copy(folders.pop(), "is on a full disk")
        raise DshdbError(f"no room to update {self.path}. Free some space, or use --db on another disk.")

    def _switch_to_copy(self, parent: Path, why: str) -> None:
        folder = Path(tempfile.mkdtemp(prefix=f"{self.path.name}.copy-{os.getpid()}-", dir=parent))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        if self._file == self.path:
            log.warning("The catalog %s %s, so this command works on a temporary copy.", self.path, why)
        else:
            shutil.rmtree(self._file.parent, ignore_errors=True)
        self._file = folder / self.path.name
        database.copy_files(self.path, self._file)
        if self.path.exists() and not self._file.exists() and spare_settings.read(self.path) is None:
            # Without the sources and limits, a new catalog would give other answers than the real one.
            self._file = self.path
            raise DshdbError(f"the catalog {self.path} {why}, and cannot be copied. Put that right and try again.")

    def _remove_abandoned_copies(self) -> None:
        for copy in self.path.parent.glob(f"{glob.escape(self.path.name)}.copy-*-*"):
            import psutil

            pid = copy.name.rpartition(".copy-")[2].partition("-")[0]
            if pid.isdigit() and not psutil.pid_exists(int(pid)):
                shutil.rmtree(copy, ignore_errors=True)


def _is_current(connection: DuckDBPyConnection, state: CatalogState, inventory: Inventory, check_seal: bool) -> bool:
    progress = state.progress
    if progress.version != definitions.version() or progress.purges != inventory.purges:
        return False
    if check_seal:
        shipped.prefer_built_in_functions(connection)
        if seal(connection) != progress.seal:
            return False
    return is_up_to_date(connection, progress, inventory)
