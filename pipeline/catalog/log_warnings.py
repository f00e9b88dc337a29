"""Tells the reader of one conversation what `doctor` would say about its log."""

import functools
from typing import TYPE_CHECKING

from ..dsh import disk, layout, paths
from ..dsh.log.limits import MIB, Limits, OverLimit
from ..job import Job
from ..notices import Notice, notice
from .query import rows
from .stored_notices import with_notices

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# A log that was not checked yet is checked on the spot, if that takes only a moment.
_MOST_BYTES, _MOST_BYTES_WHILE_WRITTEN = 4 * MIB, MIB // 4
_LOG = """
    select home, path, stamp, bytes, is_checked, _is_at_rest(modified_at) as is_at_rest
    from _checkable_files() where session_key = $key
"""
_REMEMBERED = "select kind, why_notice from _checks where session_key = $key and stamp = $stamp and kind is not null"
# No fault, or one that the warning of an incomplete log covers.
_NOT_SHOWN = {"newer_host", "ends_early", "bad_frame", "bad_line"}


def warn_of_findings(connection: "DuckDBPyConnection", job: Job, session_key: str) -> None:
    for log in rows(connection, _LOG, key=session_key):
        faults = {}
        if log["is_checked"]:
            remembered = with_notices(rows(connection, _REMEMBERED, key=session_key, stamp=log["stamp"]))
            faults = {row["kind"]: row["why_notice"] for row in remembered}
        elif log["bytes"] <= (_MOST_BYTES if log["is_at_rest"] else _MOST_BYTES_WHILE_WRITTEN):
            faults = _faults_in(log["home"], log["path"], log["stamp"])
        for kind in sorted(faults.keys() - _NOT_SHOWN):
            job.warn(notice("finding.in_conversation", problem=notice(f"finding.problem_{kind}"), fault=faults[kind]))


@functools.lru_cache(maxsize=32)
def _faults_in(home: str, path: str, stamp: str) -> dict[str, Notice]:
    """`stamp` is there for the cache, which spares a reader that turns the pages."""
    from ..dsh.log.checks import check_log

    file = paths.on_disk(home, path)
    try:
        with disk.open_to_read(file) as log:
            return {fault.kind: fault.why for fault in check_log(log, layout.is_zstd(file.name), Limits())}
    except (OSError, OverLimit):
        return {}
