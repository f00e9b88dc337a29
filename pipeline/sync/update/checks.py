"""Runs the checks that are due on the worker processes, and keeps what they find until the file changes."""

from pathlib import Path

import msgspec
from duckdb import DuckDBPyConnection

from ...catalog.query import as_json, rows
from ...dsh.log.limits import MIB, Limits
from ...job import Job
from ...notices import notice
from ...scan.inventory import Task
from ...scan.scope import Checking
from ...stages import Stage
from ..ingest.checking import Check

_QUICK_BYTES = 32 * MIB  # a second or two
_QUICK_BYTES_WHILE_WRITTEN = MIB  # such a log is checked again after every turn
_HASHING_IS_FASTER = 20
_UNCHECKED = """
    select source, home, path, stamp, bytes, session_key,
        not _is_at_rest(modified_at) and (source, path) in (select (source, path) from _checks) as is_growing
    from _checkable_files() where not is_checked order by bytes desc
"""
_ROW = dict.fromkeys(Check.__struct_fields__, "varchar") | {"why_notice": "json"}
_REPLACE = (
    "delete from _checks using {found} where found.source = _checks.source and found.path = _checks.path",
    "insert into _checks by name from {found}",
)
_FOUND = f"(select unnest(from_json($rows, '{as_json([_ROW])}'), max_depth := 2)) as found"


def due_checks(connection: DuckDBPyConnection, checking: Checking) -> list[Task]:
    files = rows(connection, _UNCHECKED)
    if checking == "quick":
        files = [file for file in files if not file["is_growing"] or file["bytes"] <= _QUICK_BYTES_WHILE_WRITTEN]
    tasks = [
        Task(file["source"], file["home"], file["path"], file["stamp"], file["bytes"], file["session_key"])
        for file in files
    ]
    work = sum(task.size if task.session_key else task.size // _HASHING_IS_FASTER for task in tasks)
    return tasks if checking == "all" or work <= _QUICK_BYTES else []


def run_checks(tasks: list[Task], limits: Limits, job: Job) -> list[Check]:
    from ..ingest.workers import ingesting  # not needed, and so not loaded, when nothing is due
    from .sync import batched

    batches = [msgspec.structs.replace(batch, only_checks=True) for batch in batched(tasks, limits, Path())]
    found, done, total = [], 0, sum(task.size for task in tasks)
    with ingesting(batches) as parts:
        for part in parts:
            found += part.checks
            done += part.bytes_read
            if len(batches) > 1:
                job.report(Stage(notice("finding.stage")), done, total)
            job.stop_if_cancelled()
    return found


def store_checks(connection: DuckDBPyConnection, found: list[Check]) -> None:
    """What was found in a file that has changed since is harmless, because its stamp no longer fits."""
    connection.begin()
    for statement in _REPLACE:
        connection.execute(statement.format(found=_FOUND), {"rows": as_json(found)})
    forget_checks_of_lost_files(connection)
    connection.commit()


def forget_checks_of_lost_files(connection: DuckDBPyConnection) -> None:
    listed = "select (source, path) from _files union all select (source, path) from attachments"
    connection.execute(f"delete from _checks where (source, path) not in ({listed})")
