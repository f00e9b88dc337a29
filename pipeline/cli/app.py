"""What every command gets: the shared options, the catalog, and a place to print."""

import codecs
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

import click

from ..errors import DshdbError
from ..render.formats import Table, render, to_json
from ..render.text import inert
from ..scan.scope import LOGS, Scope

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from ..sync.catalog import Catalog


@dataclass
class App:
    home: str | None = None
    db: str | None = None
    no_sync: bool = False
    tz: ZoneInfo | None = None
    format: str = "table"
    output: Path | None = None

    @cached_property
    def catalog(self) -> "Catalog":
        from ..sync.catalog import Catalog  # here, so that --help needs no DuckDB

        catalog = Catalog(self.home, self.db)
        if sys.stderr.isatty():
            catalog.on_progress = click.get_current_context().with_resource(_progress_bar())
        return catalog

    @cached_property
    def _printed(self) -> IO[bytes]:
        return tempfile.SpooledTemporaryFile(max_size=32 << 20)

    @contextmanager
    def connection(
        self, scope: Scope = LOGS, warn: bool = True, for_decisions: bool = False
    ) -> Iterator["DuckDBPyConnection"]:
        from ..catalog import shipped
        from ..catalog.health import warn_of_faults

        catalog = self.catalog
        with catalog.open_unsynced() if self.no_sync else catalog.open(scope, for_decisions) as connection:
            shipped.prefer_built_in_functions(connection)
            if self.no_sync and for_decisions:
                shipped.use_for_decisions(connection)
            self.set_zone(connection)
            if warn:
                warn_of_faults(connection)
            yield connection

    def set_zone(self, connection: "DuckDBPyConnection") -> None:
        if self.tz:
            connection.execute("set TimeZone = ?", [self.tz.key])

    def in_zone(self, moment: datetime | None) -> datetime | None:
        if moment is None or moment.tzinfo:
            return moment
        if self.tz:
            return moment.replace(tzinfo=self.tz)
        try:
            return moment.astimezone()
        except (OSError, OverflowError):
            # Windows knows local time only from 1970 to 3000, so take the offset from a leap year just inside.
            nearby = moment.replace(year=1972 if moment.year < 1972 else 2996)
            return moment.replace(tzinfo=nearby.astimezone().tzinfo)

    @property
    def is_on_terminal(self) -> bool:
        return self.output is None and sys.stdout.isatty()

    def note(self, message: str) -> None:
        """A remark for people, kept out of the results."""
        click.get_current_context().meta.setdefault("notes", []).append(message)

    def write_bytes(self, data: bytes) -> None:
        self._printed.write(data)

    def write(self, pieces: Iterable[str]) -> None:
        for piece in pieces:
            self._printed.write(piece.encode())

    def show(self, table: Table) -> None:
        if self.format == "csv" and self._is_going_to_file():
            self.write_bytes(codecs.BOM_UTF8)  # or Excel guesses another encoding
        self.write(render(table, self.format, self.is_on_terminal))

    def show_query(
        self, connection: "DuckDBPyConnection", sql: str, shown: Sequence[str] | None = None, **parameters: Any
    ) -> list[dict[str, Any]]:
        from ..catalog.query import rows

        found = rows(connection, sql, **parameters)
        self.show(Table.of(found, [column[0] for column in connection.description], shown))
        return found

    def show_object(self, value: object, otherwise: Table | Iterable[str]) -> None:
        """An answer that is one object in JSON."""
        if self.format == "json":
            self.write([to_json(value, indent=2), "\n"])
        elif isinstance(otherwise, Table):
            self.show(otherwise)
        else:
            self.write(map(inert, otherwise))

    def _is_going_to_file(self) -> bool:
        try:
            return self.output is not None or (
                stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode) and sys.stdout.tell() == 0
            )
        except (OSError, ValueError):
            return False

    def check_output(self, path: Path | None) -> None:
        """Before any work is done, since a change cannot be taken back for want of a place to report it."""
        if path and not path.absolute().parent.is_dir():
            raise DshdbError(f"cannot write {path}: its directory does not exist.")
        if path:
            self.catalog.check_output(path)

    def flush(self) -> None:
        """Print only now, with the catalog closed: a pager may keep us waiting."""
        if "_printed" in self.__dict__:
            with self.__dict__.pop("_printed") as printed, click.open_file(self.output or "-", "wb") as target:
                printed.seek(0)
                shutil.copyfileobj(printed, target)
                target.flush()
        for message in click.get_current_context().meta.pop("notes", []):
            say(message)


def say(message: str) -> None:
    click.echo(inert(message), err=True)


@contextmanager
def _progress_bar() -> Iterator[Any]:
    bars: list[Any] = []

    def advance(done: int, total: int) -> None:
        from rich.console import Console
        from rich.progress import Progress

        if not bars:
            bars.append(Progress(console=Console(stderr=True), transient=True, redirect_stdout=False))
            bars[0].start()
            bars[0].add_task("Reading logs")
        bars[0].update(bars[0].task_ids[0], completed=done, total=total)
        if done >= total:
            bars.pop().stop()

    try:
        yield advance
    finally:
        for bar in bars:
            bar.stop()
