"""Puts tags on sessions, and takes them off. The host does not know of tags, so it may be running."""

from collections.abc import Iterator
from functools import partial

from duckdb import DuckDBPyConnection

from ...catalog.query import Names, Row
from ...job import Job
from ...journal.records import Intent, TagEdit
from ...journal.tags import checked_tag, find_tag
from ...notices import conversation, notice
from ...scan.scope import LOGS
from ..disk.operations import new_op
from ..plans import Item, amount
from ..requests import Tag
from ..steps.action import Action, Reverse, always
from ..steps.batch import HomeBatch, Proposal
from ..steps.groups import Sessions, already_done, blocked
from ..steps.undoing import Undoing


def _propose(connection: DuckDBPyConnection, request: Tag) -> list[Proposal]:
    sessions, tag = Sessions(connection), checked_tag(request.tag)
    keys, failures = sessions.resolve(request)
    return failures + [
        _propose_edit(sessions, key, TagEdit(request.verb, sessions.by_key[key]["session_id"], tag)) for key in keys
    ]


def _propose_edit(sessions: Sessions, key: str, edit: TagEdit) -> Proposal:
    session, item = sessions.by_key[key], sessions.item_without_files(key)
    spelling = find_tag(sessions.tags[key], edit.tag)
    if edit.verb == "untag":
        if spelling is None:
            return already_done(item, notice("mark.not_tagged", tag=edit.tag))
        return Proposal(item, partial(_edit, session, TagEdit("untag", edit.session_id, spelling)))
    if spelling:
        return already_done(item, notice("mark.already_tagged", tag=spelling))
    if session["state"] == "trashed" and any(other["state"] == "present" for other in sessions.namesakes(key)):
        return blocked(item, notice("mark.shared_id"))
    return Proposal(item, partial(_edit, session, edit))


def _edit(session: Row, edit: TagEdit, batch: HomeBatch) -> None:
    batch.operations.perform(new_op(), edit.verb, session["session_key"], tags=[edit])


def _remarks(connection: DuckDBPyConnection, request: Tag, _: list[Item], job: Job) -> None:
    if request.verb == "tag" and len(request.tag) > 3 and len(named := Names(connection).matches(request.tag)) == 1:
        job.warn(notice("mark.tag_names_session", tag=request.tag, conversation=conversation(named[0])))


def _reverse(undoing: Undoing, intent: Intent) -> Iterator[Proposal]:
    edit = intent.tags[0]
    found = (undoing.find(edit.session_id, state) for state in ("present", "trashed", "missing"))
    if (session := next(filter(None, found), None)) is None:
        yield blocked(undoing.item(edit.session_id), notice("undo.no_session"))
        return
    opposite = TagEdit("untag" if edit.verb == "tag" else "tag", edit.session_id, edit.tag)
    proposal = _propose_edit(undoing.sessions, session["session_key"], opposite)
    yield undoing.about(
        edit.session_id, proposal, notice("undo.tag" if opposite.verb == "tag" else "undo.untag", tag=edit.tag)
    )


ACTION = Action(
    request=Tag,
    title=lambda request, items: notice(
        "plan.tag" if request.verb == "tag" else "plan.untag", what=amount(items), tag=request.tag
    ),
    scope=always(LOGS),
    propose=_propose,
    effect=always("reversible"),
    reverses=dict.fromkeys(("tag", "untag"), Reverse(_reverse, always("reversible"))),
    remarks=_remarks,
    warns_of_faults=False,
)
