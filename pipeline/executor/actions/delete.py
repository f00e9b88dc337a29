"""Deletes the sessions that the user names."""

from collections.abc import Iterator
from functools import partial

from duckdb import DuckDBPyConnection

from ...catalog.query import Row
from ...catalog.settings import key_prefix
from ...dsh import layout
from ...dsh.workspace import IndexEdit
from ...errors import BadInput
from ...journal.records import WISHING, Intent
from ...notices import Notice, notice
from ...scan.scope import EVERYTHING, WHOLE_LOGS, Scope
from ..disk.operations import new_op
from ..plans import Item
from ..requests import Delete, Disposal
from ..steps import releasing, waiting
from ..steps.action import Action, Reverse, always
from ..steps.batch import HomeBatch, Proposal
from ..steps.deleter import Deleter, effect_of, remark_on, title_of
from ..steps.groups import Sessions, already_done, blocked, decided
from ..steps.undoing import GONE, Undoing, cannot_come_back
from . import residue, restore

_ONLY_AN_ID = notice("trash.only_an_id")


def scope_of(disposal: Disposal) -> Scope:
    return EVERYTHING if disposal.permanent else WHOLE_LOGS


def _propose(connection: DuckDBPyConnection, request: Delete) -> list[Proposal]:
    if request.when_closed and (request.disposal.permanent or request.disposal.ignore_schedules):
        raise BadInput(notice("trash.bad_waiting"))
    sessions = Sessions(connection)
    keys, proposals = sessions.resolve(request)
    deleter = Deleter(sessions, request.disposal, keys)
    for key in sessions.outermost(keys):
        session = sessions.by_key[key]
        if session["state"] == "present":
            proposal = deleter.propose(key)
            if request.when_closed:
                proposal = waiting.now_or_later(proposal, sessions, deleter, request.release)
            elif request.release:
                proposal = releasing.with_release(proposal, deleter)
            proposals.append(proposal)
        elif session["state"] == "missing":
            item = sessions.item(key).saying(_ONLY_AN_ID, effect="destructive")
            protection = sessions.protection_of(key)
            proposals.append(blocked(item, protection) if protection else Proposal(item, partial(_forget, session)))
        elif request.disposal.permanent:
            proposals.append(decided(key, "blocked", notice("trash.in_trash_not_purged")))
        else:
            proposals.append(decided(key, "already_done", notice("trash.in_trash")))
    return proposals


def _title(request: Delete, items: list[Item]) -> Notice:
    if request.when_closed:
        return title_of(
            request.disposal, items, "release.plan_when_idle" if request.release else "plan.trash_when_closed"
        )
    title = title_of(request.disposal, items)
    return notice("release.plan", title=title) if request.release else title


def _forget(session: Row, batch: HomeBatch) -> None:
    batch.guards.check_unprotected([session["session_id"]])
    batch.operations.perform(
        new_op(), "delete", session["session_key"], edits=[IndexEdit("forget", session["session_id"])]
    )


def _reverse(undoing: Undoing, intent: Intent) -> Iterator[Proposal]:
    if not intent.moves:
        yield from cannot_come_back(undoing, intent)
        return
    for move in residue.moves_aside(intent):  # a side chat's directory goes along with its session
        yield residue.propose_putting_back(undoing, f"side_chat:{move.source}", move, 0)
    head, *subagents = (edit.session_id for edit in intent.edits)
    prefix, folders = key_prefix(undoing.source), (move.target.partition("/") for move in intent.moves)
    backup = next((f"{prefix}backup:{name}" for folder, _, name in folders if folder == layout.BACKUPS), "")
    entry = undoing.sessions.by_key.get(f"{prefix}trash:{intent.trashed[0].entry}") if intent.trashed else None
    if entry is None and undoing.find(head, "present"):
        yield already_done(undoing.item(head), notice("undo.back"))
    elif entry := entry or undoing.find(head, "trashed"):
        yield undoing.about(
            head, restore.propose_trashed(undoing.sessions, entry["session_key"]), notice("undo.restore")
        )
        for subagent in subagents:
            if not (undoing.find(subagent, "trashed") or undoing.find(subagent, "present")):
                yield blocked(undoing.item(subagent), GONE)
    elif backup in undoing.backups:
        yield undoing.about(
            head, restore.propose_backup(backup, undoing.backups[backup]), notice("undo.restore_backup")
        )
    else:
        yield blocked(undoing.item(head), GONE)


def _reverse_waiting(undoing: Undoing, intent: Intent) -> Iterator[Proposal]:
    assert intent.wish
    session_id, sessions = intent.wish.session_id, undoing.sessions
    if (session := undoing.find(session_id, "present")) is None:
        yield already_done(undoing.item(session_id), notice("trash.nothing_waits"))
        return
    proposal = waiting.propose_taking_back(sessions, session["session_key"], waiting.keys(sessions.connection))
    yield undoing.about(session_id, proposal, notice("undo.cancel_delete"))


ACTION = Action(
    request=Delete,
    title=_title,
    scope=lambda request: scope_of(request.disposal),
    propose=_propose,
    remarks=lambda _, request, items, job: remark_on(request.disposal, items, job),
    effect=lambda request: effect_of(request.disposal),
    reverses={
        "delete": Reverse(_reverse, residue.effect_of_removal),
        WISHING: Reverse(_reverse_waiting, always("reversible")),
    },
    vouched=lambda request: request.disposal.collecting.vouch,
)
