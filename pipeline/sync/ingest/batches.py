"""Reads a batch of files into a spool. Worker processes and cluster workers both run this."""

import errno
import sys
from collections.abc import Iterator

from msgspec import Struct

from ...dsh import disk
from ...dsh.log.limits import Limits, OverLimit
from ...dsh.plugins.package import BadPackage
from ...scan.inventory import Task
from .checking import Check, check_file
from .file_rows import FileRows
from .log_reading import read_log
from .spool import Spool, Spooled


class Batch(Struct):
    tasks: list[Task]
    limits: Limits
    spool_prefix: str
    in_parts: bool = False  # hand the rows over after each pass over a long log, and not only at the end
    keeps_text: bool = True
    only_checks: bool = False  # check the files, and give no rows


class Begun(Struct):
    """A log that is read from its start or its checkpoint. What earlier parts gave of it does not hold."""

    source: str
    path: str
    session_key: str
    is_resumed: bool  # the rows of earlier syncs still hold, apart from the provisional ones
    has_failed: bool  # for a reason that may pass, or because it has just left the home


class Ingested(Struct):
    """The rows of a batch, or a part of them."""

    spooled: dict[str, Spooled]
    begun: list[Begun]
    bytes_read: int  # of the batch so far
    is_last: bool
    must_retry: bool = False
    checks: list[Check] = []


def ingest(batch: Batch) -> Iterator[Ingested]:
    if batch.only_checks:
        checks = [check for task in batch.tasks for check in check_file(task, batch.limits)]
        yield Ingested({}, [], sum(task.size for task in batch.tasks), is_last=True, checks=checks)
        return
    spool, bytes_read, must_retry = Spool(batch.spool_prefix), 0, False
    begun: list[Begun] = []
    for task in batch.tasks:
        rows = FileRows(task, spool)
        for offset in _read(task, batch, rows):
            if batch.in_parts:
                yield Ingested(spool.close(), begun + _begun(task, rows), bytes_read + offset, is_last=False)
                rows.note_handed_over()
                begun = []
        rows.finish()
        begun += _begun(task, rows)
        bytes_read += task.size
        must_retry |= rows.must_retry
    yield Ingested(spool.close(), begun, bytes_read, is_last=True, must_retry=must_retry)


def _begun(task: Task, rows: FileRows) -> list[Begun]:
    if task.session_id and task.session_key and rows.are_first:
        return [Begun(task.source, task.path, task.session_key, rows.is_resumed, rows.must_retry)]
    return []


def _read(task: Task, batch: Batch, rows: FileRows) -> Iterator[int]:
    try:
        if task.gap:
            rows.gap(task.gap.why, hides_sessions=True, can_be_vouched_for=task.gap.can_be_vouched_for)
        elif task.session_id:
            yield from read_log(task, batch.limits, rows, batch.keeps_text)
        else:
            rows.search(batch.limits)
    except OverLimit as limit:
        rows.abandon("over_limit", limit.notice, is_deferred=True)
    except BadPackage as error:
        rows.abandon("unreadable", error.notice)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):  # the spool's disk is full, which is not the file's fault
            raise
        rows.abandon("unreadable", disk.unreadable(error))
        # A change of permissions changes the token. On Windows, this error can also mean that the file is in use.
        if not isinstance(error, PermissionError) or sys.platform == "win32":
            rows.facts["token"] = ""  # the fault may pass by itself, so the next sync tries again
