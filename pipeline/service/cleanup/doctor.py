"""Finding faults in a home."""

import os

from ...catalog.query import rows
from ...dsh import paths
from ...dsh.folder import file_hash
from ...dsh.pictures import picture_type
from ...scan.scope import EVERYTHING
from ...units import plural
from ..context import Call, service
from ..results import Row, Rows, query

_STORED = """
    select source, home, path, attachment_id, (
        select list(distinct ref.media_type) from attachment_refs as ref join sessions using (session_key)
        where ref.attachment_id = stored.attachment_id and sessions.source = stored.source and state = 'present'
            and ref.kind = 'image' and stored.kind = 'image' and ref.media_type is not null
    ) as media_types
    from attachments as stored join sources using (source)
    order by source, path
"""
_DIRECTORIES = """
    select cwd, count(*) as conversations from sessions
    where source = 'local' and state = 'present' and kind <> 'subagent' and cwd is not null
    group by cwd order by cwd
"""
_REMEDIES = {
    "corrupt_attachment": "Restore the object from a backup, or remove it and attach the original again.",
    "wrong_media_type": "The next turn of a session that shows it fails. Continue from a fork made before the picture.",
}


@service
def doctor(call: Call) -> Rows:
    """Each fault with its remedy: the view `findings`, and every attachment that is not what the logs say."""
    with call.reading(EVERYTHING, warn=False) as connection:
        findings, stored = query(connection, "from findings order by all"), rows(connection, _STORED)
        directories = rows(connection, _DIRECTORIES)
        for row in rows(connection, "select detail from _prices where origin = 'bad file'"):
            call.job.warn(f"No call has a cost, because of a {row['detail']}")
    for done, attachment in enumerate(stored, 1):
        call.job.stop_if_cancelled()
        if fault := _fault_of(attachment):
            problem, detail = fault
            found = {"problem": problem, "subject": attachment["attachment_id"], "detail": detail}
            findings.rows.append({"source": attachment["source"], **found, "remedy": _REMEDIES[problem]})
        call.job.report("Checking attachments", done, len(stored))
    for row in directories:
        if not os.path.isdir(row["cwd"]):  # no fault of the home's, so only a warning
            call.job.warn(
                f"{row['cwd']} does not exist. Create it before you continue its "
                f"{plural(row['conversations'], 'conversation')}, or move them with `export` and `import --map-cwd`."
            )
    return findings


def _fault_of(attachment: Row) -> tuple[str, str] | None:
    name, file = attachment["path"], paths.on_disk(attachment["home"], attachment["path"])
    try:
        digest = file_hash(file)
    except OSError as error:
        return "corrupt_attachment", f"{name} cannot be read: {error.strerror}"
    if attachment["attachment_id"] != f"sha256:{digest}":
        return "corrupt_attachment", f"{name} fails its hash"
    logged = set(attachment["media_types"] or ())
    if logged and (actual := picture_type(file)) and logged != {actual}:
        return "wrong_media_type", f"{name} is {actual}, but a log calls it {min(logged - {actual})}"
    return None
