"""dshdb processes queue here before they write a catalog, so that none of them copies one that another is writing."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from ...dsh.disk import PRIVATE_DIRECTORY
from ...errors import Busy, DshdbError, describe
from ...job import Job
from ...notices import notice
from .database import is_disk_full
from .side_files import LOCK

_SILENT_SECONDS, _WAIT_SECONDS = 2, 600


@contextmanager
def writer_lock(catalog: Path, job: Job) -> Iterator[None]:
    with ExitStack() as held:
        try:
            catalog.parent.mkdir(mode=PRIVATE_DIRECTORY, parents=True, exist_ok=True)
            lock = FileLock(LOCK.beside(catalog), mode=0o600)
            _acquire(lock, catalog, job)
            held.callback(lock.release)
        except OSError as error:
            if not is_disk_full(error):  # then the work goes to a copy elsewhere, which needs no lock
                raise DshdbError(notice("catalog.cannot_write", cause=describe(error))) from None
        yield


def _acquire(lock: BaseFileLock, catalog: Path, job: Job) -> None:
    started = time.monotonic()
    while (waited := time.monotonic() - started) < _WAIT_SECONDS:
        with suppress(Timeout):
            lock.acquire(timeout=0.25, poll_interval=0.01)
            return
        job.stop_if_cancelled()
        if waited > _SILENT_SECONDS:
            job.warn(notice("catalog.waiting"))
    raise Busy(notice("catalog.still_syncing", path=catalog))
