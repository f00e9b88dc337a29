"""One writing pass over a catalog file: rebuild if need be, sync, then keep the file compact."""

import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection

from ..catalog import definitions
from ..catalog.settings import Memory, Settings, remember
from ..dsh.limits import MIB
from ..errors import DshdbError
from ..scan.inventory import Inventory
from ..scan.survey import take_inventory
from . import database, spare_settings
from .seal import seal
from .sync import OnProgress, Sync

log = logging.getLogger("dshdb")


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
            memory = database.recall(connection, file)
            if memory.progress.is_parquet:
                raise DshdbError(f"{file} only describes Parquet files. Update them with `dshdb parquet`.")
            if not memory.objects:
                memory.settings = self.spare_settings
            purges = self._sync(connection, memory, file, spool)
            if is_new:
                memory.progress.purges = purges
            _tidy(connection, memory, purges, file, spool)

    def _sync(self, connection: DuckDBPyConnection, memory: Memory, file: Path, spool: Path) -> int:
        inventory = self.known[1] if self.known and self.known[0] == memory else None
        if self.change:
            memory.settings, memory.progress.fingerprints = self.change(memory.settings), {}
        spare_settings.write(file, memory.settings)
        inventory = inventory or take_inventory(self.home, memory)
        sync, progress = Sync(connection, memory, spool, self.on_progress), memory.progress
        if progress.home not in ("", str(self.home)):
            log.warning("The catalog held %s; it now holds %s.", progress.home, self.home)
        afresh = self.rebuild or progress.version != definitions.version() or seal(connection) != progress.seal
        progress.home, cited = str(self.home), progress.cited_spills
        while True:  # logs name spill directories, which must be searched in turn
            sync.follow(inventory, afresh)
            if self.search_all:
                sync.search_deferred(inventory)
            if cited == (cited := memory.progress.cited_spills):
                return inventory.purges
            inventory, afresh = take_inventory(self.home, memory), False


def _tidy(connection: DuckDBPyConnection, memory: Memory, purges: int, file: Path, spool: Path) -> None:
    """Rewrite the file after a purge, and whenever it has doubled, so that dead rows never pile up."""
    progress = memory.progress

    def note_compact(compact: Path) -> None:
        progress.purges, progress.compact_size = purges, compact.stat().st_size
        remember(connection, memory)

    has_doubled = 0 < 2 * progress.compact_size < file.stat().st_size - 8 * MIB
    if has_doubled or progress.purges != purges:
        database.rewrite(connection, file, spool, note_compact)
    elif not progress.compact_size:
        connection.execute("checkpoint")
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
