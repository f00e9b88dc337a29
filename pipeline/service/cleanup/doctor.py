"""Finding faults in a home."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ...catalog.prices.stored import fault_of_own_file
from ...catalog.query import column, rows
from ...catalog.stored_notices import with_notices
from ...dsh import disk, profiles
from ...notices import Notice, conversation, notice
from ...scan.scope import EVERYTHING, WHOLE_HOME
from ..context import Call, service
from ..results import Row, Rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_DIRECTORIES = "from _working_directories()"
_FINDINGS = """
    select * exclude (is_orphan), root_key is not null and _can_be_repaired(problem) as can_be_repaired
    from _findings() order by source, problem, is_orphan, subject, detail
"""
_UNCHECKED = "select count(*) from _checkable_files() where not is_checked"
_OF_NEWER_HOSTS = """
    select session_key, title, why_notice from _current_checks() as checks join sessions using (session_key)
    where checks.kind = 'newer_host' order by session_key
"""
_PUT_OFF = "select 1 from scan_gaps where is_deferred limit 1"
_COLUMNS = ["source", "problem", "subject", "detail", "remedy"]
_OF_NO_SESSION = {"title": None, "root_key": None, "root_title": None, "can_be_repaired": False}


class Findings(Rows):
    unchecked: int  # logs and attachments


@service
def doctor(call: Call) -> Findings:
    """Each fault with its remedy. It reads every log and attachment that has changed since it was last checked."""
    with call.reading(WHOLE_HOME, warn=False, checking="all") as connection:
        if not (call.auto_sync and column(connection, _PUT_OFF)):
            return _examine(call, connection)
    with call.reading(EVERYTHING, warn=False, checking="all") as connection:  # slower, as it always lists the home
        return _examine(call, connection)


def _examine(call: Call, connection: "DuckDBPyConnection") -> Findings:
    for note in _notes(connection):
        call.job.warn(note)
    if unchecked := unchecked_files(connection):
        call.job.warn(notice("finding.unchecked", count=unchecked))
    return Findings(list(_COLUMNS), findings_in(connection, call.catalog.home), unchecked)


def _notes(connection: "DuckDBPyConnection") -> Iterator[Notice]:
    """What is worth knowing, and no fault of the home's."""
    if bad_prices := fault_of_own_file():
        yield notice("finding.bad_prices", fault=bad_prices)
    for row in rows(connection, _DIRECTORIES):
        if not os.path.isdir(row["cwd"]):
            yield notice("finding.no_directory", path=row["cwd"], count=row["conversations"])
    if newer := with_notices(rows(connection, _OF_NEWER_HOSTS)):
        named = conversation(newer[0]["session_key"], newer[0]["title"])
        yield notice("finding.newer_host", count=len(newer), conversation=named, why=newer[0]["why_notice"])


def unchecked_files(connection: "DuckDBPyConnection") -> int:
    return int(column(connection, _UNCHECKED)[0])


def findings_in(connection: "DuckDBPyConnection", home: Path) -> list[Row]:
    """The view `findings` and the home's patch files, with a `notice` for each detail and a `remedy_notice`."""
    return list(map(_with_remedy, [*_bad_patch_files(home), *with_notices(rows(connection, _FINDINGS))]))


def without_file(detail: Notice) -> Notice:
    fault = detail.params.get("fault")
    return fault if detail.code == "finding.in_file" and isinstance(fault, Notice) else detail


def _with_remedy(finding: Row) -> Row:
    remedy = notice(f"finding.remedy_{finding['problem']}")
    return finding | {"remedy": str(remedy), "remedy_notice": remedy}


def _bad_patch_files(home: Path) -> Iterator[Row]:
    try:
        names = [name for name in profiles.configuration_files(home) if name.endswith("cordis.patch.yml")]
        contents = {name: disk.content_of(home / name) for name in names}
    except (OSError, disk.Unknown):  # the search of the home reports what cannot be read
        return
    for name, content in contents.items():
        from ...dsh.patch_file import why_the_host_cannot_start  # here, since it loads the YAML parser

        if content is not None and (why := why_the_host_cannot_start(content)):
            detail = notice("host.patch_unsafe", file=name, why=why)
            found = {"source": "local", "problem": "bad_patch_file", "subject": name}
            yield found | {"detail": str(detail), "notice": detail} | _OF_NO_SESSION
