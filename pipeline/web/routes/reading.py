"""Reading one conversation, and taking it or its attachments away."""

import base64
import io
import re
import tempfile
import zipfile
from datetime import datetime
from pathlib import Path, PureWindowsPath
from typing import Annotated

from msgspec import Meta, Struct

from ...errors import BadInput
from ...notices import Language, Notice, notice
from ...render.html import blocks, tool_calls
from ...render.html.conversation import conversation_page
from ...render.html.markup import code_html
from ...render.pictures import data_url
from ...render.terminal import calls
from ...render.terminal.transcript import speaker
from ...render.words import speaking
from ...service.browse import find_in, outline, reading, surroundings
from ...service.browse.endings import ending_notice
from ...service.homes import exporting
from ...service.results import Row
from ..problems import Rejected
from ..routing import Answered, Asked, File, Routes, shaped
from ..typed_input import Keys, Offset, Text, Zone, context_in
from ..user_state import UserState

routes = Routes()
_THUMBNAIL = 320
_LARGEST_EXPORT = 256 << 20


class TranscriptQuery(Asked):
    before: Annotated[int, Meta(ge=0, le=2**31, description="A cursor of another page. Default: the end.")] | None = (
        None
    )
    around: Offset | None = None
    limit: Annotated[int, Meta(ge=1, le=200)] = 30
    dialogue: Annotated[bool, Meta(description="Only what was asked and answered.")] = False
    html: Annotated[bool, Meta(description="Render the messages. Folded blocks are rendered one at a time.")] = False


class Attached(Struct):
    attachment_id: str
    kind: str | None
    name: str | None
    bytes: int | None
    width: int | None
    height: int | None


class Related(Struct):
    session_key: str
    title: str | None


class Block(Struct, kw_only=True):
    position: int
    kind: str
    time: datetime | None
    turn: int | None
    source_kind: str | None
    is_inherited: bool
    is_message: bool
    speaker: Annotated[str, Meta(description="`user`, `assistant`, `brief` or `question`.")] | None
    gist: str
    file: str | None
    text: str | None
    name: str | None
    status: str | None
    exit_code: int | None
    arguments: str | None
    result: str | None
    is_clipped: bool
    attachments: list[Attached]
    subagents: list[Related]
    endings: Annotated[list[Notice], Meta(description="Of turns that stopped here without completing.")]
    html: str | None = None


class Summary(Struct):
    session_key: str
    title: str | None
    state: str
    kind: str
    parent_key: str | None
    has_parent: bool
    parent_position: int | None
    workspace: str | None
    cwd: str | None
    created_at: datetime | None
    last_activity: datetime | None
    last_active_at: datetime | None
    turn_count: int
    block_count: int
    models: list[str]
    total_tokens: int | None
    tokens_with_subagents: int | None
    subagents: list[Related]
    subagents_total: int
    bytes: int
    log_status: str | None
    log_error: str | None


class Transcript(Answered):
    summary: Summary
    blocks: list[Block]
    older_cursor: int | None
    newer_cursor: int | None


def _block(page: reading.Transcript, row: Row, with_html: bool) -> Block:
    is_message = blocks.is_message(row)
    more = {
        "is_message": is_message,
        "gist": "" if is_message else blocks.gist(row),
        "speaker": speaker(row),
        "file": calls.file_of(row["arguments"]),
        "subagents": [helper for helper in page.delegations if helper["position"] == row["position"]],
        "endings": [ending_notice(ending) for ending in page.endings if ending["position"] == row["position"]],
        "is_clipped": any(row[flag] for flag in reading.TEXTS.values()),
        "html": str(blocks.text_html(row)) if with_html and is_message else None,
    }
    return shaped(row | more, Block)


@routes.add("GET", "/transcripts/{key:path}")
def transcript(user: UserState, key: str, query: TranscriptQuery) -> Transcript:
    """A page of a session's blocks, the last by default. A text is clipped at 16,000 characters."""
    page = reading.read(
        user.context, key, before=query.before, blocks=query.limit, around=query.around, dialogue=query.dialogue
    )
    return Transcript(
        summary=shaped(page.summary, Summary),
        blocks=[_block(page, row, query.html) for row in page.rows],
        older_cursor=page.older_cursor,
        newer_cursor=page.newer_cursor,
        notices=page.notices,
    )


class BlockQuery(Asked):
    position: Offset = 0


class RenderedBlock(Answered):
    html: str
    arguments_html: str
    result_html: str
    is_clipped: bool


@routes.add("GET", "/blocks/{key:path}")
def block(user: UserState, key: str, query: BlockQuery) -> RenderedBlock:
    """One block as inert HTML, with an edit as a difference. A text is clipped at a million characters."""
    found = reading.one_block(user.context, key, query.position)
    row = found.block
    return RenderedBlock(
        html=str(blocks.text_html(row)),
        arguments_html=str(tool_calls.arguments_html(row["name"], row["arguments"])) if row["arguments"] else "",
        result_html=str(code_html(row["result"])) if row["result"] else "",
        is_clipped=found.is_clipped,
    )


class Turn(Struct):
    turn: int
    position: int
    time: datetime | None
    prompt: str | None
    answer: str | None
    is_human: bool
    is_inherited: bool
    tool_calls: int
    files: list[str]
    end_reason: str | None
    ending: Notice | None


class ChangedFile(Struct):
    path: str
    changes: int


class Outline(Answered):
    turns: list[Turn]
    files: list[ChangedFile]


@routes.add("GET", "/outlines/{key:path}")
def outline_of(user: UserState, key: str) -> Outline:
    """A session's turns, and the files that it and its subagents changed."""
    found = outline.outline(user.context, key)
    turns = [row | {"ending": ending_notice(row)} for row in found.rows]
    return shaped({"turns": turns, "files": found.files, "notices": found.notices}, Outline)


class FindQuery(Asked):
    q: Text = ""
    dialogue: bool = False
    hit: Annotated[Offset, Meta(description="A hit of a ranked search, which may hold only some terms.")] | None = None


class Found(Answered):
    positions: list[int]
    terms: list[str]


@routes.add("GET", "/matches/{key:path}")
def matches(user: UserState, key: str, query: FindQuery) -> Found:
    """The blocks of a session that hold every word of `q`, and the terms to mark in them."""
    return shaped(find_in.find_in(user.context, key, query.q, dialogue=query.dialogue, hit=query.hit), Found)


class Session(Struct):
    session_key: str
    session_id: str
    source: str
    root_key: str
    state: str
    is_pinned: bool | None
    is_archived: bool | None
    is_writable: bool
    is_delete_pending: bool
    is_faulty: bool
    can_be_repaired: bool


class TurnCost(Struct):
    turn: int | None
    currency: str | None
    calls: int
    total_tokens: int | None
    cost: float | None


class Surroundings(Answered):
    session: Session
    tags: list[str]
    forks: list[Related]
    turns: list[TurnCost]


@routes.add("GET", "/conversations/{key:path}")
def conversation(user: UserState, key: str) -> Surroundings:
    """A session's state, tags and forks, and the cost of each turn. Calls without a price have no currency."""
    return shaped(surroundings.surroundings(user.context, key), Surroundings)


class SharingQuery(Asked):
    redact: bool = False
    dialogue: bool = False
    tz: Zone | None = None
    lang: Language = "en"


@routes.add("GET", "/pages/{key:path}", is_slow=True)
def page_to_share(user: UserState, key: str, query: SharingQuery) -> File:
    """The whole conversation as one offline page, to download."""
    context = context_in(user, query.tz)
    page = reading.read(context, key, blocks=None, dialogue=query.dialogue, redact=query.redact, pictures=True)
    name = re.sub(r"\W+", "-", page.summary["title"] or "").strip("-")[:60] or "conversation"
    with speaking(query.lang):
        return File(conversation_page(page).encode(), "text/html", f"{name}.html")


class AttachmentQuery(Asked):
    thumbnail: bool = False


@routes.add("GET", "/attachments/{id}", is_slow=True)
def attachment(user: UserState, id: str, query: AttachmentQuery) -> File:
    """A PNG, JPEG, GIF or WebP picture to show. Anything else, whatever a log calls it, is only a download."""
    found = reading.attachment(user.context, id)
    if query.thumbnail:
        if (drawn := data_url(found.content, _THUMBNAIL)) is None:
            raise BadInput(notice("server.no_picture"))
        return File(base64.b64decode(drawn.partition(",")[2]), "image/webp")
    if media_type := reading.picture_type_of(found):
        return File(found.content, media_type)
    name = PureWindowsPath(found.name or "").name or found.attachment_id.removeprefix("sha256:")[:16]
    return File(found.content, "application/octet-stream", name)


class Export(Asked):
    keys: Keys


@routes.add("POST", "/exports", is_slow=True)
def export(user: UserState, body: Export) -> File:
    """A package of these conversations, or a zip file of several packages if they need more, up to 256 MiB."""
    with tempfile.TemporaryDirectory(dir=user.folder) as folder:
        first = Path(folder, "conversations.dsh.gz")
        written = exporting.export(user.follower.strict_context(), first, body.keys, whole_keys=True)
        if len(written.rows) == 1:
            return File(first.read_bytes(), "application/gzip", first.name)
        if written.total_bytes > _LARGEST_EXPORT:
            raise Rejected("too_large", notice("server.export_too_large"))
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for row in written.rows:
                archive.write(row["file"], Path(row["file"]).name)
    return File(packed.getvalue(), "application/zip", "conversations.zip")
