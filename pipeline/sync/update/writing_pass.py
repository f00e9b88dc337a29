"""One writing pass over a catalog file: rebuild if need be, sync, then keep the file compact."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from ...catalog import definitions, shipped
from ...catalog.settings import CatalogState, Settings, write_state
from ...dsh.log.limits import MIB
from ...errors import Refused, describe
from ...job import Job
from ...notices import notice
from ...scan.inventory import Inventory
from ...scan.scope import WHOLE_HOME, Scope
from ...scan.survey import take_inventory
from ..ingest.checking import Check
from ..store import database, remembered, spare_settings, spill
from ..store.rewrite import rewrite
from ..store.seal import seal
from . import merging, moved_homes, shortcut
from .changes import Changed, Listed
from .checks import store_checks
from .growth import Growth
from .sync import Sync

_RETRIES = 2

# What a sync runs into when someone has dropped one of dshdb's tables, changed its columns or added a constraint.
_ALTERED_TABLES = (
    duckdb.BinderException,
    duckdb.CatalogException,
    duckdb.ConstraintException,
    duckdb.ConversionException,
    duckdb.TransactionException,
)


@dataclass(frozen=True)
class Update:
    home: Path
    catalog: Path
    job: Job
    spare_settings: Settings  # used if the file has none of its own
    changed: Changed | None = None  # what the caller has already found out about the homes
    change: Callable[[Settings], Settings] | None = None
    rebuild: bool = False
    scope: Scope = WHOLE_HOME
    forgotten: tuple[str, ...] = ()  # the conversations whose remembered calls are to go
    former: moved_homes.FormerCatalog | None = None  # to take remembered calls and saved queries from
    checks: tuple[Check, ...] = ()  # to be remembered
    must_compact: bool = False  # a rewrite that is due and fails is then an error, not a warning

    def run(self, file: Path, is_patient: bool = True) -> None:
        """Raises InUse if another program holds the file, after a short wait if `is_patient`."""
        is_new = not file.exists()
        with database.spool_beside(file) as spool, database.scratch(spool) as connection:
            if is_new:  # made aside, so that a kill cannot leave half a file under the real name
                database.create(connection, spool / "new.duckdb", "new")
                connection.execute("use memory; detach new")
                database.remove_files(file)
                os.replace(spool / "new.duckdb", file)
            database.patiently(lambda: database.attach(connection, file, "catalog"), is_patient)
            shipped.prefer_built_in_functions(connection)
            try:
                state, purges = self._sync(connection, file, spool, self.rebuild, is_new)
            except _ALTERED_TABLES:
                with suppress(duckdb.TransactionException):  # a failed commit has ended its transaction already
                    connection.rollback()
                state, purges = self._sync(connection, file, spool, rebuild=True, is_new=is_new)
            if self.former:
                merging.merge(connection, self.former, self.home, file, spool, state, self.job)
            if self.forgotten:
                remembered.forget(connection, self.forgotten, file, state.progress)
            if self.checks:
                database.keep_log_private(file)
                store_checks(connection, list(self.checks))
            try:
                _keep_compact(connection, state, purges, file, spool)
            except (OSError, duckdb.Error) as error:
                if self.must_compact or isinstance(error, duckdb.InterruptException):
                    raise
                # The rows are current all the same, and the next sync tries again.
                detail = describe(error) if isinstance(error, OSError) else str(error).splitlines()[0]
                self.job.warn(notice("catalog.not_rewritten", path=file, detail=detail))

    def _sync(
        self, connection: DuckDBPyConnection, file: Path, spool: Path, rebuild: bool, is_new: bool
    ) -> tuple[CatalogState, int]:
        """Returns what the catalog now remembers, and how many sessions the homes have purged."""
        state = database.read_state(connection, file)
        if state.progress.is_parquet:
            raise Refused(notice("parquet.only_describes", path=file))
        if not state.objects:
            state.settings = self.spare_settings
        if self.change:
            state.settings = self.change(state.settings)
            state.progress.fingerprints = {}
        spare_settings.write(file, state.settings)
        spill.remove_leftovers(file)
        known_homes = moved_homes.known_before_sync(connection, file, self.catalog)
        # The caller's findings hold only if no other process has synced, or changed the settings, since.
        changed = self.changed if self.changed and self.changed.state == state else None
        sync, progress = Sync(connection, state, self.scope, file, spool, self.job), state.progress
        if progress.home not in ("", str(self.home)):
            self.job.warn(notice("catalog.other_home", before=progress.home, home=self.home))
        afresh = rebuild or progress.version != definitions.version() or seal(connection, progress) != progress.seal
        progress.home = str(self.home)
        # How large the first sync left the file is noted by the second, which has to write anyway.
        progress.compact_size = progress.compact_size or file.stat().st_size
        if isinstance(changed, Growth) and not afresh and self._follow_growth(sync, state, changed):
            return state, state.progress.purges
        inventory = changed.inventory if isinstance(changed, Listed) else self._take_inventory(state)
        if is_new:  # it has never held what was purged
            progress.purges = inventory.purges
        retries = _RETRIES
        while True:
            cited_before = state.progress.cited_spills
            is_complete = sync.follow(inventory, afresh)
            retries -= not is_complete
            if state.progress.cited_spills == cited_before and (is_complete or retries < 0):
                break
            # Logs name spill directories, which must be searched in turn. A file that vanished is no longer listed.
            listed_before, inventory, afresh = inventory, self._take_inventory(state), False
            if inventory.fingerprints() == listed_before.fingerprints():
                break
        moved_homes.follow(connection, known_homes, file, state)
        shortcut.keep_snapshot_of(inventory, self.catalog, self.home, state)
        return state, inventory.purges

    def _follow_growth(self, sync: Sync, state: CatalogState, growth: Growth) -> bool:
        """Returns whether that was all there was to do."""
        cited_before = state.progress.cited_spills
        if not sync.follow_growth(growth) or state.progress.cited_spills != cited_before:
            return False
        growth.note_followed(self.catalog, state.progress)
        return True

    def _take_inventory(self, state: CatalogState) -> Inventory:
        return take_inventory(self.home, state, self.scope, self.catalog)


def _keep_compact(connection: DuckDBPyConnection, state: CatalogState, purges: int, file: Path, spool: Path) -> None:
    """Rewrite the file after a purge, and whenever it has doubled, so that dead rows never pile up."""
    progress = state.progress

    def note_compact(compact: Path) -> None:
        progress.purges, progress.compact_size = purges, compact.stat().st_size
        database.keep_log_private(file)
        write_state(connection, state)

    has_doubled = 0 < 2 * progress.compact_size < file.stat().st_size - 8 * MIB
    if has_doubled or progress.purges != purges:
        rewrite(connection, file, spool, note_compact)
