"""Reading one conversation, and fetching an attachment."""

import hashlib
import io
from bisect import bisect_right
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
    where session_key = $key and (not $dialogue or position in (from _dialogue_positions($key)))
    order by position
"""
# A turn's ending follows its last block, or the last one before it if the turn has none.
_ENDINGS = """
    select ending.*, (
        select max(position) from blocks where session_key = $key and blocks.turn <= ending.turn
    ) as position
    from _turn_endings($key) as ending
    order by turn
"""
_EXISTS = "select 1 from sessions where session_key = $key and state <> 'missing'"
_STARTED_AT = "select position from _delegations($parent) where session_key = $key and is_start"
_ATTACHMENT_NAME = "select name from attachment_refs where attachment_id = $wanted and name <> '' order by name limit 1"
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
    # Each of these has the `position` of the block that it follows.
    endings: list[Row] = field(default_factory=list)  # the turns that did not complete
    delegations: list[Row] = field(default_factory=list)  # the subagents that a block started or addressed


class OneBlock(Answer):
    block: Row
    is_clipped: bool


class Attachment(Answer):
    attachment_id: str
    content: bytes
    name: str | None = None  # as it was attached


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
        key = resolve(connection, key)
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
        _add_endings_and_links(connection, page, dialogue)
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


def resolve(connection: "DuckDBPyConnection", name: str) -> str:
    names = Names(connection)
    if name != "last" or names.matches(name, whole=True):
        return names.resolve(name)
    for key in column(connection, "from _last_conversation()"):
        return str(key)
    raise NotFound(notice("reading.no_last"))


def _add_endings_and_links(connection: "DuckDBPyConnection", page: Transcript, dialogue: bool) -> None:
    summary, shown = page.summary, {block["position"] for block in page.rows}
    key = summary["session_key"]
    if endings := rows(connection, _ENDINGS, key=key):
        positions = column(connection, _POSITIONS, key=key, dialogue=dialogue)
        for ending in endings if positions else []:
            ending["position"] = positions[max(0, bisect_right(positions, ending["position"] or 0) - 1)]
        page.endings = [ending for ending in endings if ending["position"] in shown]
    if summary["subagents_total"]:
        page.delegations = [
            row for row in rows(connection, "from _delegations($key)", key=key) if row["position"] in shown
        ]
    is_helper = summary["kind"] == "subagent"
    started_at = column(connection, _STARTED_AT, parent=summary["parent_key"], key=key) if is_helper else []
    summary["parent_position"] = next(iter(started_at), None)
    summary["has_parent"] = bool(summary["parent_key"] and column(connection, _EXISTS, key=summary["parent_key"]))


def _costs(connection: "DuckDBPyConnection", key: str) -> Row:
    """Only for a whole conversation, since pricing would make a page of a large home a third slower."""
    found = rows(connection, "from _session_costs($key) where is_total", key=key)
    return {
        "costs": {row["currency"]: row["cost"] for row in found if row["currency"]},
        "unpriced_calls": next((row["unpriced_calls"] for row in found if not row["currency"]), 0),
        "is_cost_partial": any(not row["currency"] or row["cost"] is None for row in found),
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
    page.endings, page.delegations = masker.value(page.endings), masker.value(page.delegations)
    page.summary, page.masked = masker.value(page.summary), masker.masked


@service
def attachment(call: Call, attachment_id: str) -> Attachment:
    """By its digest or an unambiguous prefix, with or without `sha256:`."""
    wanted = "sha256:" + attachment_id.strip().lower().removeprefix("sha256:")
    with call.reading(warn=False) as connection:
        found = rows(connection, _STORED, wanted=wanted)
        names = column(connection, _ATTACHMENT_NAME, wanted=found[0]["attachment_id"]) if found else []
    if not found:
        raise NotFound(notice("reading.no_attachment", name=attachment_id))
    if len(found) > 1:
        raise Ambiguous(notice("reading.ambiguous_attachment", name=attachment_id, count=len(found)))
    return Attachment(found[0]["attachment_id"], _verified(found[0]), next(iter(names), None))


def _verified(place: Row) -> bytes:
    path = paths.on_disk(place["home"], place["path"])
    content = path.read_bytes()
    if f"sha256:{hashlib.sha256(content).hexdigest()}" != place["attachment_id"]:
        raise Refused(notice("reading.damaged_attachment", path=path))
    return content
