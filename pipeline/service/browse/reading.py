"""Reading one conversation, and fetching an attachment."""

import hashlib
import io
from typing import TYPE_CHECKING, Literal

from msgspec import Struct, field

from ...catalog.health import warn_of_faults
from ...catalog.query import Names, column, rows, strings
from ...catalog.stored_notices import with_notices
from ...dsh import paths
from ...dsh.pictures import picture_type
from ...errors import Ambiguous, BadInput, NotFound, Refused
from ...masking.giveaways import SecretSources
from ...masking.masker import Masked, Masker
from ...notices import conversation, notice
from ..context import Call, service
from ..results import Answer, Row, Rows, columns_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

TEXTS = {"text": "truncated", "arguments": "arguments_truncated", "result": "result_truncated"}

_STORED = """
    select distinct on (attachment_id) attachment_id, home, path
    from attachments join sources using (source)
    where starts_with(attachment_id, $wanted)
    order by source <> 'local'
"""
_PICTURES = f"""
    select attachment_id, home, path
    from (
        select source, attachment_id, path from attachments
        union all
        select source, attachment_id, null from set_aside
    )
    join sources using (source)
    where list_contains({strings("wanted")}, attachment_id)
    order by path is null, source <> 'local'
"""
_POSITIONS = """
    select position from blocks
    where session_key = $key and (not $dialogue or _is_dialogue(kind, is_human))
    order by position
"""
_WHOLE = "from transcript($key, before := $before, dialogue := $dialogue)"
_ONE = "from transcript($key, from_position := $position, before := $position::bigint + 1)"
_LONGEST_TEXT = 1_000_000
_PAGE = "from detail($key, before := $before, n := $n, dialogue := $dialogue)"


class Picture(Struct):
    state: Literal["stored", "set_aside", "missing", "damaged"]
    content: bytes | None = None


class Transcript(Rows):
    """Each row is one block of the conversation."""

    summary: Row
    older_cursor: int | None  # give this as `before` for the page before
    newer_cursor: int | None = None  # and this for the page after
    around: int | None = None
    is_dialogue: bool = False
    masked: Masked | None = None
    pictures: dict[str, Picture] = field(default_factory=dict)  # by attachment id, if they were asked for


class OneBlock(Answer):
    block: Row
    is_clipped: bool


class Attachment(Answer):
    attachment_id: str
    content: bytes


def picture_type_of(found: Attachment) -> str | None:
    return picture_type(io.BytesIO(found.content))


@service
def read(
    call: Call,
    key: str,
    *,
    before: int | None = None,
    blocks: int | None = 30,
    around: int | None = None,
    dialogue: bool = False,
    redact: bool = False,
    pictures: bool = False,
) -> Transcript:
    """The last `blocks` blocks before a position, with long texts clipped. With None, all of them, unclipped.

    The key `last` means the conversation that was used last. `around` puts that position in the middle of the page.
    `dialogue` leaves only what was asked and answered, and `redact` masks secrets and home directories.
    """
    if around is not None and before is not None:
        raise BadInput(notice("reading.around_or_before"))
    with call.reading(warn=False) as connection:
        key = _resolve(connection, key)
        warn_of_faults(connection, call.job, key)
        if blocks is None:
            found = rows(connection, _WHOLE, key=key, before=before, dialogue=dialogue)
            page = Transcript(columns_of(connection), found, {}, None)
        else:
            page = _page(connection, key, before, blocks, around, dialogue)
        summary = page.summary = with_notices(rows(connection, "from detail_summary($key)", key=key))[0]
        if around is not None and not 0 <= around < summary["block_count"]:
            named, count = conversation(key, summary["title"]), summary["block_count"]
            raise NotFound(notice("reading.past_the_end", conversation=named, position=str(around), count=count))
        if blocks is None:
            summary |= _costs(connection, key)
            if before is not None and before < summary["block_count"]:
                page.newer_cursor = summary["block_count"]
        page.around, page.is_dialogue = around, dialogue
        wanted = {part["attachment_id"] for row in page.rows for part in row["attachments"] if part["kind"] == "image"}
        places = rows(connection, _PICTURES, wanted=sorted(wanted)) if pictures and wanted else []
        is_whole = blocks is None and before is None and not dialogue
        everything = rows(connection, "from transcript($key)", key=key) if redact and not is_whole else page.rows
        if masker := Masker([summary["cwd"]]) if redact else None:
            SecretSources(connection, call.job, masker=masker).learn([key])
    if pictures:
        page.pictures = _pictures(call, wanted, places)
    if masker:
        _mask(call, masker, page, everything)
    return page


@service
def one_block(call: Call, key: str, position: int) -> OneBlock:
    """With far more of its text than a page has."""
    with call.reading(warn=False) as connection:
        found = rows(connection, _ONE, key=Names(connection).resolve(key), position=position)
    if not found:
        raise NotFound(notice("reading.no_block", conversation=conversation(key), position=str(position)))
    too_long = [name for name in TEXTS if len(found[0][name] or "") > _LONGEST_TEXT]
    return OneBlock(found[0] | {name: found[0][name][:_LONGEST_TEXT] for name in too_long}, bool(too_long))


def _resolve(connection: "DuckDBPyConnection", name: str) -> str:
    names = Names(connection)
    if name != "last" or names.matches(name, whole=True):
        return names.resolve(name)
    for key in column(connection, "from _last_conversation()"):
        return str(key)
    raise NotFound(notice("reading.no_last"))


def _costs(connection: "DuckDBPyConnection", key: str) -> Row:
    """Only for a whole conversation, since pricing would make a page of a large home a third slower."""
    found = rows(connection, "from _session_costs($key) where is_total", key=key)
    return {
        "costs": {row["currency"]: row["cost"] for row in found if row["currency"]},
        "unpriced_calls": next((row["unpriced_calls"] for row in found if not row["currency"]), 0),
    }


def _page(
    connection: "DuckDBPyConnection", key: str, before: int | None, blocks: int, around: int | None, dialogue: bool
) -> Transcript:
    is_last_page = before is None and around is None
    positions = [] if is_last_page else column(connection, _POSITIONS, key=key, dialogue=dialogue)
    if around is not None:
        end = max(blocks, sum(position <= around for position in positions) + (blocks - 1) // 2)
        before = positions[end] if end < len(positions) else None
    found = rows(connection, _PAGE, key=key, before=before, n=blocks, dialogue=dialogue)
    if around is not None and found and (found[0]["older_cursor"] or 0) > around:
        before = around + 1  # the blocks after it were so long that they filled the page
        found = rows(connection, _PAGE, key=key, before=before, n=blocks, dialogue=dialogue)
    columns = [name for name in columns_of(connection) if name != "older_cursor"]
    older = max((block.pop("older_cursor") or 0 for block in found), default=0) or None
    later = [position for position in positions if before is not None and position >= before]
    return Transcript(columns, found, {}, older, later[:blocks][-1] + 1 if later else None)


def _pictures(call: Call, wanted: set[str], places: list[Row]) -> dict[str, Picture]:
    pictures = {attachment_id: Picture("missing") for attachment_id in wanted}
    for place in places:
        call.job.stop_if_cancelled()
        attachment_id = place["attachment_id"]
        if pictures[attachment_id].content is not None:
            continue
        if place["path"] is None:
            pictures[attachment_id] = Picture("set_aside")
            continue
        try:
            pictures[attachment_id] = Picture("stored", _verified(place))
        except FileNotFoundError:
            continue
        except (OSError, Refused):
            pictures[attachment_id] = Picture("damaged")
    if lacking := sum(picture.content is None for picture in pictures.values()):
        call.job.warn(notice("reading.pictures_lacking", count=lacking))
    return pictures


def _mask(call: Call, masker: Masker, page: Transcript, everything: list[Row]) -> None:
    """Each text is masked whole, since a page may hold only a part of a secret."""
    whole = {block["position"]: block for block in everything}
    for block in page.rows:
        call.job.stop_if_cancelled()
        texts = {
            name: masker.text(whole[block["position"]][name], limit=len(block[name])) for name in TEXTS if block[name]
        }
        block.update(masker.value({name: value for name, value in block.items() if name not in texts}), **texts)
    page.summary, page.masked = masker.value(page.summary), masker.masked


@service
def attachment(call: Call, attachment_id: str) -> Attachment:
    """By its digest or an unambiguous prefix, with or without `sha256:`."""
    wanted = "sha256:" + attachment_id.strip().lower().removeprefix("sha256:")
    with call.reading(warn=False) as connection:
        found = rows(connection, _STORED, wanted=wanted)
    if not found:
        raise NotFound(notice("reading.no_attachment", name=attachment_id))
    if len(found) > 1:
        raise Ambiguous(notice("reading.ambiguous_attachment", name=attachment_id, count=len(found)))
    return Attachment(found[0]["attachment_id"], _verified(found[0]))


def _verified(place: Row) -> bytes:
    path = paths.on_disk(place["home"], place["path"])
    content = path.read_bytes()
    if f"sha256:{hashlib.sha256(content).hexdigest()}" != place["attachment_id"]:
        raise Refused(notice("reading.damaged_attachment", path=path))
    return content
