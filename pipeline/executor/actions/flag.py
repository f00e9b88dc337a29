"""Pins and archives, and the reverse: through the host if it can be reached, and otherwise in its index."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import msgspec
from duckdb import DuckDBPyConnection

from ...catalog.query import Names, Row
from ...catalog.settings import key_prefix
from ...dsh.host.links import HostLink
from ...dsh.workspace import Index, IndexEdit
from ...journal.host_edits import is_shown
from ...journal.records import Intent
from ...notices import Notice, notice
from ...scan.scope import LOGS
from .. import labels
from ..disk.operations import new_op
from ..plans import Blocked, Outcome, amount
from ..requests import Flag, FlagVerb
from ..steps.action import Action, Reverse, always
from ..steps.batch import HomeBatch, Proposal
from ..steps.groups import Sessions, blocked
from ..steps.through_host import ask_and_verify
from ..steps.undoing import Undoing

_OPPOSITES: dict[str, FlagVerb] = {"pin": "unpin", "unpin": "pin", "archive": "unarchive", "unarchive": "archive"}
_LOSES_ITS_PIN = notice("mark.loses_pin")


def _propose(connection: DuckDBPyConnection, request: Flag) -> list[Proposal]:
    sessions = Sessions(connection)
    # A pin also keeps a session in the trash from being purged, so it can be lifted there.
    pinned_in_trash = [row for row in sessions.by_key.values() if row["state"] == "trashed" and row["is_pinned"]]
    names = Names(connection, ["present", "missing"])
    for row in pinned_in_trash if request.verb == "unpin" else ():
        names.add(row["session_key"], key_prefix(row["source"]) + row["session_id"])
    keys, failures = sessions.resolve(request, names)
    return failures + [_propose_verbs(sessions, key, request.verb) for key in keys]


def _propose_verbs(sessions: Sessions, key: str, verb: FlagVerb, *then: FlagVerb) -> Proposal:
    session, item = sessions.by_key[key], sessions.item_without_files(key)
    if verdict := _verdict(session, verb):
        return Proposal(item.saying(verdict[1], outcome=verdict[0]))
    if session["state"] != "present":  # only a session that is there can be pinned or archived again
        item = msgspec.structs.replace(item, effect="lossless")
    if verb == "archive" and session["is_pinned"]:
        # With a revision, a plan that was made before the pin, and so does not say this, no longer holds.
        item = item.saying(_LOSES_ITS_PIN, revisions={key: "pinned"})
    return Proposal(item, partial(_flag, session, (verb, *then)), _check_way)


def _verdict(session: Row, verb: str) -> tuple[Outcome, Notice] | None:
    flag, is_wanted = "pinned" if verb.endswith("pin") else "archived", not verb.startswith("un")
    if is_wanted and session["state"] == "missing":
        return "blocked", notice("mark.no_directory")
    if session[f"is_{flag}"] == is_wanted:
        return "already_done", notice(f"mark.already_{flag}" if is_wanted else f"mark.not_{flag}")
    if verb == "pin" and session["is_archived"]:
        return "blocked", notice("mark.archived")
    return None


def _check_way(batch: HomeBatch) -> None:
    if batch.host_link is None and batch.guards.host:
        raise Blocked(notice("mark.host_would_overwrite", sign=batch.guards.host))


def _flag(session: Row, verbs: tuple[FlagVerb, ...], batch: HomeBatch) -> None:
    _check_way(batch)
    if not verbs[0].startswith("un") and not batch.guards.is_present(session["session_id"]):
        raise Blocked(notice("guard.left_sessions"))
    place = batch.guards.index().place(session["session_id"])
    edits = [IndexEdit(verb, session["session_id"], place) for verb in verbs]
    if link := batch.host_link:
        ask = partial(_ask_host, link, batch.home, session["session_id"], verbs)
        batch.operations.perform(new_op(), verbs[0], session["session_key"], ask, host_edits=edits)
    else:
        batch.operations.perform(new_op(), verbs[0], session["session_key"], edits=edits)


def _ask_host(link: HostLink, home: Path, session_id: str, verbs: tuple[FlagVerb, ...]) -> None:
    def is_in_index(verb: FlagVerb) -> bool:
        return is_shown(Index.read(home), IndexEdit(verb, session_id))

    for verb in verbs:
        ask_and_verify(partial(link.ask, verb, session_id), partial(is_in_index, verb))


def _reverse(undoing: Undoing, intent: Intent) -> Iterator[Proposal]:
    edits = intent.edits or intent.host_edits
    edit, verb = edits[0], _OPPOSITES[intent.action]
    if (session := undoing.find(edit.session_id, "present")) is None:
        yield blocked(undoing.item(edit.session_id), notice("guard.left_sessions"))
    elif verb == "archive" and session["is_pinned"] and len(edits) == 1:
        yield blocked(undoing.item(edit.session_id), notice("undo.pinned_since"))
    else:
        verbs: list[FlagVerb] = [verb, "pin"] if verb == "unarchive" and edit.place.pinned is not None else [verb]
        proposal = _propose_verbs(undoing.sessions, session["session_key"], *verbs)
        yield undoing.about(
            edit.session_id, proposal, notice("undo.unarchive_and_pin") if len(verbs) > 1 else labels.operation(verb)
        )


ACTION = Action(
    request=Flag,
    title=lambda request, items: notice(f"plan.flag_{request.verb}", what=amount(items)),
    scope=always(LOGS),
    propose=_propose,
    effect=always("reversible"),
    reverses=dict.fromkeys(_OPPOSITES, Reverse(_reverse, always("reversible"))),
    warns_of_faults=False,
)
