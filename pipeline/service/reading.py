"""Reading one conversation, and fetching an attachment."""

import hashlib

from ..catalog.health import warn_of_faults
from ..catalog.query import Names, rows
from ..dsh import paths
from ..errors import Ambiguous, NotFound, Refused
from .context import Call, service
from .results import Answer, Row, Rows, columns_of

_STORED = """
    select distinct on (attachment_id) attachment_id, home, path
    from attachments join sources using (source)
    where starts_with(attachment_id, $wanted)
    order by source <> 'local'
"""


class Transcript(Rows):
    """Each row is one block of the conversation."""

    summary: Row
    older_cursor: int | None  # give this as `before` for the page before


class Attachment(Answer):
    attachment_id: str
    content: bytes


@service
def read(call: Call, key: str, *, before: int | None = None, blocks: int | None = 30) -> Transcript:
    """The last `blocks` blocks before a position, with long texts clipped. With None, all of them, unclipped."""
    with call.reading(warn=False) as connection:
        key = Names(connection).resolve(key)
        warn_of_faults(connection, call.job, key)
        (summary,) = rows(connection, "from detail_summary($key)", key=key)
        if blocks is None:
            page = rows(connection, "from transcript($key, before := $before)", key=key, before=before)
        else:
            page = rows(connection, "from detail($key, before := $before, n := $n)", key=key, before=before, n=blocks)
        columns = [name for name in columns_of(connection) if name != "older_cursor"]
    cursors = [block.pop("older_cursor", None) or 0 for block in page]
    return Transcript(columns, page, summary, max(cursors, default=0) or None)


@service
def attachment(call: Call, attachment_id: str) -> Attachment:
    """By its digest or an unambiguous prefix, with or without `sha256:`."""
    wanted = "sha256:" + attachment_id.strip().lower().removeprefix("sha256:")
    with call.reading(warn=False) as connection:
        found = rows(connection, _STORED, wanted=wanted)
    if not found:
        raise NotFound(f"no such attachment: {attachment_id!r}.")
    if len(found) > 1:
        raise Ambiguous(f"{attachment_id!r} is ambiguous: it matches {len(found)} attachments.")
    path = paths.on_disk(found[0]["home"], found[0]["path"])
    content = path.read_bytes()
    if f"sha256:{hashlib.sha256(content).hexdigest()}" != found[0]["attachment_id"]:
        raise Refused(f"{paths.for_people(path)} fails its hash. See `dshdb doctor`.")
    return Attachment(found[0]["attachment_id"], content)
