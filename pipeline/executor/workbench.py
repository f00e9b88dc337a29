"""One home, held by one executor."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from ..dsh import layout
from ..errors import DshdbError
from ..sync.catalog import Catalog
from . import fs
from .guards import Guards
from .journal import Journal
from .operations import Operations
from .plans import Item

_WAIT_SECONDS = 10


@dataclass
class Workbench:
    catalog: Catalog
    source: str
    home: Path
    journal: Journal
    guards: Guards
    operations: Operations
    # Attachments by id, to be settled by one rescan after the batch.
    newly_aside: set[str] = field(default_factory=set)
    to_unlink: set[str] = field(default_factory=set)

    def relative(self, path: Path) -> str:
        return path.relative_to(self.home).as_posix()


@dataclass(frozen=True)
class Proposal:
    """An item, and how to carry it out. `perform` may return the bytes it really freed."""

    item: Item
    perform: Callable[[Workbench], int | None] | None = None


def require_log_backend(home: Path) -> None:
    if (segments := home / layout.SEGMENTS).exists():
        raise DshdbError(
            f"{segments} exists: the host keeps sessions in SQLite, so dshdb changes nothing in this home."
        )


@contextmanager
def workbench(catalog: Catalog, source: str, home: Path) -> Iterator[Workbench]:
    require_log_backend(home)
    fs.make_directories(home / layout.OWN)
    _allow_many_locks()
    lock = FileLock(home / layout.OWN / "lock", timeout=_WAIT_SECONDS, mode=0o600)
    try:
        lock.acquire()
    except Timeout:
        raise DshdbError(f"another dshdb is changing {home}. Try again when it is done.") from None
    try:
        with suppress(FileNotFoundError):
            fs.inherit_owner(Path(lock.lock_file))
        journal = Journal(home)
        guards = Guards(home, journal.state)
        try:
            yield Workbench(catalog, source, home, journal, guards, Operations(home, journal, guards))
        finally:
            journal.close()
    finally:
        lock.release()


def _allow_many_locks() -> None:
    """A group can have hundreds of subagents, each needing a descriptor."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 10_240 if hard < 0 else min(hard, 65_536)), hard))
