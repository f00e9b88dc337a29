"""Reads a batch of files into a spool. Worker processes and cluster workers both run this."""

import errno
import sys

from msgspec import Struct

from ..dsh.log.limits import Limits, OverLimit
from ..dsh.plugins.package import BadPackage
from ..scan.inventory import Task
from .file_rows import FileRows
from .log_reading import read_log
from .spool import Spool, Spooled


class Batch(Struct):
    tasks: list[Task]
    limits: Limits
    spool_prefix: str


class Ingested(Struct):
    spooled: dict[str, Spooled]
    resumed: list[str]  # sessions whose earlier rows still hold, apart from the provisional ones
    must_retry: bool


def ingest(batch: Batch) -> Ingested:
    spool, resumed, must_retry = Spool(batch.spool_prefix), [], False
    for task in batch.tasks:
        rows = FileRows(task, spool)
        _read(task, batch.limits, rows)
        rows.finish()
        must_retry |= not rows.facts["token"]
        if rows.is_resumed and task.session_key:
            resumed.append(task.session_key)
    return Ingested(spool.close(), resumed, must_retry)


def _read(task: Task, limits: Limits, rows: FileRows) -> None:
    try:
        if task.gap:
            rows.gap(task.gap.why, hides_sessions=True, can_be_vouched_for=task.gap.can_be_vouched_for)
        elif task.session_id:
            read_log(task, limits, rows)
        else:
            rows.search(limits)
    except OverLimit as limit:
        rows.abandon("over_limit", str(limit), is_deferred=True)
    except BadPackage as error:
        rows.abandon("unreadable", str(error))
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):  # the spool's disk is full, which is not the file's fault
            raise
        rows.abandon("unreadable", f"it cannot be read: {error.strerror or error}")
        # A change of permissions changes the token. On Windows, this error can also mean that the file is in use.
        if not isinstance(error, PermissionError) or sys.platform == "win32":
            rows.facts["token"] = ""  # the fault may pass by itself, so the next sync tries again
