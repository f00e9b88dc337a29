"""One writing pass over a catalog file: rebuild if need be, sync, then keep the file compact."""

import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from ..catalog import definitions, shipped
from ..catalog.settings import Memory, Settings, remember
from ..dsh.limits import MIB
from ..errors import DshdbError
from ..scan.inventory import Inventory
from ..scan.survey import take_inventory
from . import database, spare_settings
from .rewrite import rewrite
from .seal import seal
from .sync import OnProgress, Sync

log = logging.getLogger("dshdb")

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
    on_progress: OnProgress | None
    spare_settings: Settings  # used if the file has none of its own
    known: tuple[Memory, Inventory] | None = None  # saves listing the home twice
    change: Callable[[Settings], Settings] | None = None
    rebuild: bool = False
    search_all: bool = False

    def run(self, file: Path) -> None:
        is_new = not file.exists()
        with spool_beside(file) as spool, database.scratch(spool) as connection:
            if is_new:  # made aside, so that a kill cannot leave half a file under the real name
                database.attach(connection, spool / "new.duckdb", "new")
                connection.execute("use memory; detach new")
                database.remove_files(file)
                os.replace(spool / "new.duckdb", file)
            database.patiently(lambda: database.attach(connection, file, "catalog"))
            shipped.prefer_built_in_functions(connection)
            try:
                memory, purges = self._sync(connection, file, spool, self.rebuild)
            except _ALTERED_TABLES:
                with suppress(duckdb.TransactionException):  # a failed commit has ended its transaction already
                    connection.rollback()
                memory, purges = self._sync(connection, file, spool, rebuild=True)
            if is_new:
                memory.progress.purges = purges
            _keep_compact(connection, memory, purges, file, spool)

    def _sync(self, connection: DuckDBPyConnection, file: Path, spool: Path, rebuild: bool) -> tuple[Memory, int]:
        """Returns what the catalog now remembers, and how many sessions the homes have purged."""
        memory = database.recall(connection, file)
        if memory.progress.is_parquet:
            raise DshdbError(f"{file} only describes Parquet files. Update them with `dshdb parquet`.")
        if not memory.objects:
            memory.settings = self.spare_settings
        inventory = self.known[1] if self.known and self.known[0] == memory else None
        if self.change:
            memory.settings, memory.progress.fingerprints = self.change(memory.settings), {}
        spare_settings.write(file, memory.settings)
        inventory = inventory or take_inventory(self.home, memory)
        sync, progress = Sync(connection, memory, spool, self.on_progress), memory.progress
        if progress.home not in ("", str(self.home)):
            log.warning("The catalog held %s; it now holds %s.", progress.home, self.home)
        afresh = rebuild or progress.version != definitions.version() or seal(connection) != progress.seal
        progress.home = str(self.home)
        while True:  # logs name spill directories, which must be searched in turn
            cited_before = memory.progress.cited_spills
            sync.follow(inventory, afresh)
            if self.search_all:
                sync.search_deferred(inventory)
            if memory.progress.cited_spills == cited_before:
                return memory, inventory.purges
            inventory, afresh = take_inventory(self.home, memory), False


def _keep_compact(connection: DuckDBPyConnection, memory: Memory, purges: int, file: Path, spool: Path) -> None:
    """Rewrite the file after a purge, and whenever it has doubled, so that dead rows never pile up."""
    progress = memory.progress

    def note_compact(compact: Path) -> None:
        progress.purges, progress.compact_size = purges, compact.stat().st_size
        remember(connection, memory)

    has_doubled = 0 < 2 * progress.compact_size < file.stat().st_size - 8 * MIB
    if has_doubled or progress.purges != purges:
        try:
            rewrite(connection, file, spool, note_compact)
        except duckdb.InterruptException:
            raise
        except (OSError, duckdb.Error) as error:  # the rows are current all the same, and the next sync tries again
            log.warning("The catalog %s could not be rewritten: %s", file, str(error).splitlines()[0])
    elif not progress.compact_size:
        connection.execute("checkpoint catalog")
        note_compact(file)


@contextmanager
def spool_beside(file: Path) -> Iterator[Path]:
    """Emptied first: a killed sync leaves conversation text in it."""
    spool = Path(f"{file}.spool")
    shutil.rmtree(spool, ignore_errors=True)
    spool.mkdir(exist_ok=True)
    try:
        yield spool
    finally:
        shutil.rmtree(spool, ignore_errors=True)
