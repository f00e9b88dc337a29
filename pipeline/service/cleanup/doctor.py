"""Finding faults in a home."""

import os
from typing import TYPE_CHECKING

from ...catalog.prices.stored import fault_of_own_file
from ...catalog.query import rows
from ...catalog.stored_notices import with_notices
from ...dsh import paths
from ...dsh.folder import file_hash
from ...dsh.pictures import picture_type
from ...errors import cause_of
from ...notices import Notice, notice
from ...scan.scope import EVERYTHING
from ...stages import Stage
from ..context import Call, service
from ..results import Row, Rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_STORED = "from _attachments_to_check()"
_DIRECTORIES = "from _working_directories()"
_FINDINGS = "from _findings() order by source, problem, subject, detail"
_COLUMNS = ["source", "problem", "subject", "detail", "remedy"]


def findings_in(connection: "DuckDBPyConnection") -> list[Row]:
    """The view `findings`, with a `notice` for each detail, a `remedy_notice`, and the `title` of a session."""
    return list(map(_with_remedy, with_notices(rows(connection, _FINDINGS))))


def _with_remedy(finding: Row) -> Row:
    remedy = notice(f"finding.remedy_{finding['problem']}")
    return finding | {"remedy": str(remedy), "remedy_notice": remedy}


@service
def doctor(call: Call) -> Rows:
    """Each fault with its remedy: the view `findings`, and every attachment that is not what the logs say."""
    with call.reading(EVERYTHING, warn=False) as connection:
        findings, stored = findings_in(connection), rows(connection, _STORED)
        directories = rows(connection, _DIRECTORIES)
    if bad_prices := fault_of_own_file():
        call.job.warn(notice("finding.bad_prices", fault=bad_prices))
    for done, attachment in enumerate(stored, 1):
        call.job.stop_if_cancelled()
        if fault := _fault_of(attachment):
            problem, detail = fault
            found = {"problem": problem, "subject": attachment["attachment_id"], "title": None}
            findings.append(
                _with_remedy({"source": attachment["source"], **found, "detail": str(detail), "notice": detail})
            )
        call.job.report(Stage(notice("finding.stage")), done, len(stored))
    for row in directories:
        if not os.path.isdir(row["cwd"]):  # no fault of the home's, so only a warning
            call.job.warn(notice("finding.no_directory", path=row["cwd"], count=row["conversations"]))
    return Rows(list(_COLUMNS), findings)


def _fault_of(attachment: Row) -> tuple[str, Notice] | None:
    name, file = attachment["path"], paths.on_disk(attachment["home"], attachment["path"])
    try:
        digest = file_hash(file)
    except OSError as error:
        return "corrupt_attachment", notice("finding.unreadable_attachment", path=name, cause=cause_of(error))
    if attachment["attachment_id"] != f"sha256:{digest}":
        return "corrupt_attachment", notice("finding.bad_hash", path=name)
    logged = set(attachment["media_types"] or ())
    if logged and (actual := picture_type(file)) and logged != {actual}:
        return "wrong_media_type", notice("finding.other_type", path=name, actual=actual, logged=min(logged - {actual}))
    return None
