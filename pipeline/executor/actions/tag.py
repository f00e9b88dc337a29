"""Puts tags on sessions, and takes them off. The host does not know of tags, so it may be running."""

from functools import partial

from duckdb import DuckDBPyConnection

from ...catalog.query import Row
from ...journal.records import TagEdit
from ...journal.tags import checked_tag, find_tag
from ..batch import HomeBatch, Proposal
from ..groups import Sessions, already_done, blocked
from ..operations import new_op
from ..requests import Tag


def propose(connection: DuckDBPyConnection, request: Tag) -> list[Proposal]:
    sessions, tag = Sessions(connection), checked_tag(request.tag)
    keys, failures = sessions.resolve(request)
    return failures + [
        propose_edit(sessions, key, TagEdit(request.verb, sessions.by_key[key]["session_id"], tag)) for key in keys
    ]


def propose_edit(sessions: Sessions, key: str, edit: TagEdit) -> Proposal:
    session, item = sessions.by_key[key], sessions.item_without_files(key)
    spelling = find_tag(sessions.tags[key], edit.tag)
    if edit.verb == "untag":
        if spelling is None:
            return already_done(item, f"it is not tagged {edit.tag}")
        return Proposal(item, partial(_edit, session, TagEdit("untag", edit.session_id, spelling)))
    if spelling:
        return already_done(item, f"it is already tagged {spelling}")
    if session["state"] == "trashed" and any(other["state"] == "present" for other in sessions.namesakes(key)):
        return blocked(item, "a session outside the trash has the same id, and tags go by id")
    return Proposal(item, partial(_edit, session, edit))


def _edit(session: Row, edit: TagEdit, batch: HomeBatch) -> None:
    batch.operations.perform(new_op(), edit.verb, session["session_key"], tags=[edit])
