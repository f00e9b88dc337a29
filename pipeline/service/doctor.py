"""Finding faults in a home."""

from ..catalog.query import rows
from ..dsh import paths
from ..dsh.folder import file_hash
from ..scan.scope import EVERYTHING
from .context import Call, service
from .results import Row, Rows, query

_STORED = "select source, home, path, attachment_id from attachments join sources using (source) order by all"
_REMEDY = "Restore the object from a backup, or remove it and attach the original again."


@service
def doctor(call: Call) -> Rows:
    """Each fault with its remedy: the view `findings`, and every attachment that fails its hash."""
    with call.reading(EVERYTHING, warn=False) as connection:
        findings, stored = query(connection, "from findings order by all"), rows(connection, _STORED)
    for done, attachment in enumerate(stored, 1):
        call.job.stop_if_cancelled()
        if detail := _fault_of(attachment):
            fault = {"problem": "corrupt_attachment", "subject": attachment["attachment_id"], "detail": detail}
            findings.rows.append({"source": attachment["source"], **fault, "remedy": _REMEDY})
        call.job.report("Checking attachments", done, len(stored))
    return findings


def _fault_of(attachment: Row) -> str | None:
    try:
        digest = file_hash(paths.on_disk(attachment["home"], attachment["path"]))
    except OSError as error:
        return f"{attachment['path']} cannot be read: {error.strerror}"
    return None if attachment["attachment_id"] == f"sha256:{digest}" else f"{attachment['path']} fails its hash"
