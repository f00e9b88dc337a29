"""The files that conversations changed."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from ...notices import Notice
from ...service.browse.conversations import Filters
from ...service.browse.files import history
from ..routing import Answered, Asked, Routes, shaped
from ..typed_input import Limit, Offset, Text, next_offset
from ..user_state import UserState

routes = Routes()
_Path = Annotated[str, Meta(min_length=1, max_length=4_000, description="As `files` gives it. No file is opened.")]


class FilesQuery(Asked):
    q: Annotated[str, Meta(max_length=500, description="Part of the path.")] = ""
    workspace: Text | None = None
    key: Annotated[str, Meta(max_length=1_000, description="Only those of this conversation or subagent.")] | None = (
        None
    )
    offset: Offset = 0
    limit: Limit = 50


class ChangedFile(Struct):
    path: str
    changes: int
    conversations: int
    workspace: str | None
    last_at: datetime | None


class ChangedFiles(Answered):
    items: list[ChangedFile]
    total: int
    next_offset: int | None


@routes.add("GET", "/files")
def files(user: UserState, query: FilesQuery) -> ChangedFiles:
    """The files that were changed, last changed first."""
    found = history.files(user.context, Filters(in_workspace=query.workspace), containing=query.q, key=query.key)
    items = shaped(found.rows[query.offset : query.offset + query.limit], list[ChangedFile])
    total = len(found.rows)
    return ChangedFiles(items, total, next_offset(query.offset, len(items), total), notices=found.notices)


class HistoryQuery(Asked):
    path: _Path


class Change(Struct):
    number: int
    time: datetime | None
    operation: Literal["write", "edit", "delete"]
    conversation: str
    title: str | None
    prompt: str | None
    session_key: str
    position: int | None
    state: str
    lines_added: int
    lines_removed: int | None


class FileHistory(Answered):
    path: str
    items: list[Change]


@routes.add("GET", "/files/history")
def file_history(user: UserState, query: HistoryQuery) -> FileHistory:
    """One file's changes, oldest first."""
    found = history.file_history(user.context, query.path)
    return FileHistory(found.path, shaped(found.rows, list[Change]), notices=found.notices)


class ChangeQuery(HistoryQuery):
    number: Annotated[int, Meta(ge=1, le=2**31)]


class FileChange(Answered):
    diff: list[str]
    before: str | None
    after: str | None
    before_notice: Notice | None
    after_notice: Notice | None


@routes.add("GET", "/files/change")
def file_change(user: UserState, query: ChangeQuery) -> FileChange:
    """One change as a difference, with the whole text before and after it, or why that is not known."""
    return shaped(history.file_change(user.context, query.path, query.number), FileChange)
