"""One batch of changes to one home, with everything that its actions work with."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from duckdb import DuckDBPyConnection
from filelock import FileLock, Timeout

from ...catalog.query import column
from ...catalog.settings import LOCAL, Source
from ...dsh import layout, paths
from ...dsh.host.links import HostLink, Plugin, by_plugin
from ...errors import Busy, Refused
from ...journal import places
from ...notices import Notice, notice
from ...sync.update.catalog import Catalog
from ..disk import fs
from ..disk.journal import Journal
from ..disk.moves import Mover
from ..disk.operations import Operations
from ..guards.checks import Guards
from ..plans import AlreadyDone, Item, Pending
from .through_host import find_link
from .titles import Titles

_WAIT_SECONDS = 10
_PRESENT = "select path from sessions where state = 'present' and source = $source"


@dataclass
class HomeBatch:
    catalog: Catalog
    source: str
    home: Path
    journal: Journal
    guards: Guards
    mover: Mover
    operations: Operations
    vouched: list[str] = field(default_factory=list)  # locations that the request vouches for
    # Attachments by id, which one search of the home after the batch decides on.
    newly_aside: set[str] = field(default_factory=set)
    to_unlink: set[str] = field(default_factory=set)
    swept_bytes: int = 0  # of the caches and spill files that went with purged sessions
    titles: Titles = field(default_factory=Titles)

    @cached_property
    def host_link(self) -> HostLink | None:
        return find_link(self.catalog, self.source, self.home)

    @cached_property
    def plugin(self) -> Plugin | None:
        return by_plugin(self.home)

    def expect_sessions_of(self, connection: DuckDBPyConnection) -> None:
        """The guards then know which directories have appeared since the catalog was asked."""
        self.guards.listing.expect(column(connection, _PRESENT, source=self.source))
        self.titles.read(connection)

    def warn(self, message: Notice) -> None:
        self.catalog.job.warn(self.titles.in_notice(message))

    def relative(self, path: Path) -> str:
        return path.relative_to(self.home).as_posix()


@dataclass(frozen=True)
class Proposal:
    """An item, and how to carry it out. `perform` may return the bytes it really freed, AlreadyDone or Pending.

    `check` raises Blocked if `perform` would do so right now. It changes nothing, and is for dry runs.
    """

    item: Item
    perform: Callable[[HomeBatch], int | AlreadyDone | Pending | None] | None = None
    check: Callable[[HomeBatch], object] | None = None


def require_log_backend(home: Path) -> None:
    if os.path.lexists(segments := home / layout.SEGMENTS):
        raise Refused(notice("change.sqlite", path=segments))


def writable_homes(catalog: Catalog, only_local: bool = False) -> dict[str, Path]:
    layout.require_home(catalog.home)
    sources = (Source(LOCAL, str(catalog.home), is_writable=True), *(() if only_local else catalog.settings().sources))
    return {source.name: Path(source.home) for source in sources if source.is_writable and Path(source.home).is_dir()}


def batch_for_looking(catalog: Catalog, source: str, home: Path) -> HomeBatch:
    """Only for looking: another dshdb may be changing the home."""
    home = paths.on_disk(home)
    journal = Journal(home)
    guards = Guards(home, journal.state)
    mover = Mover(home, guards.listing)
    catalog = catalog.for_job(catalog.job.to_the_end())  # a batch stops only between two items
    return HomeBatch(catalog, source, home, journal, guards, mover, Operations(home, journal, guards, mover))


@contextmanager
def locked_batch(catalog: Catalog, source: str, home: Path) -> Iterator[HomeBatch]:
    require_log_backend(home)
    fs.make_directories(paths.on_disk(home, places.OWN))
    _allow_many_locks()
    lock = FileLock(paths.on_disk(home, places.EXECUTOR_LOCK), timeout=_WAIT_SECONDS, mode=0o600)
    try:
        lock.acquire()
    except Timeout:
        raise Busy(notice("change.busy", home=home)) from None
    try:
        with suppress(FileNotFoundError):
            fs.inherit_owner(Path(lock.lock_file))
        batch = batch_for_looking(catalog, source, home)
        try:
            yield batch
        finally:
            batch.journal.close()
    finally:
        lock.release()


def _allow_many_locks() -> None:
    """A group can have hundreds of subagents, each needing a descriptor."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 10_240 if hard < 0 else min(hard, 65_536)), hard))
