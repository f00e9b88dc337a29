"""Pins and archives, and the reverse."""

from functools import partial

import msgspec
from duckdb import DuckDBPyConnection

from ...catalog.query import Names, Row
from ...catalog.settings import key_prefix
from ...dsh.workspace import IndexEdit
from ..batch import HomeBatch, Proposal
from ..groups import Sessions
from ..operations import new_op
from ..plans import Blocked, Outcome
from ..requests import Flag, FlagVerb


def propose(connection: DuckDBPyConnection, request: Flag) -> list[Proposal]:
    sessions = Sessions(connection)
    # A pin also keeps a session in the trash from being purged, so it can be lifted there.
    pinned_in_trash = [row for row in sessions.by_key.values() if row["state"] == "trashed" and row["is_pinned"]]
    names = Names(connection, ["present", "missing"])
    for row in pinned_in_trash if request.verb == "unpin" else ():
        names.add(row["session_key"], key_prefix(row["source"]) + row["session_id"])
    keys, failures = sessions.resolve(request, names)
    return failures + [propose_verbs(sessions, key, request.verb) for key in keys]


def propose_verbs(sessions: Sessions, key: str, verb: FlagVerb, *then: FlagVerb) -> Proposal:
    session, item = sessions.by_key[key], sessions.item_without_files(key)
    if verdict := _verdict(session, verb):
        return Proposal(msgspec.structs.replace(item, outcome=verdict[0], reason=verdict[1]))
    return Proposal(item, partial(_flag, session, (verb, *then)), _check_no_host)


def _verdict(session: Row, verb: str) -> tuple[Outcome, str] | None:
    flag, is_wanted = "pinned" if verb.endswith("pin") else "archived", not verb.startswith("un")
    if is_wanted and session["state"] == "missing":
        return "blocked", "it has no directory"
    if session[f"is_{flag}"] == is_wanted:
        return "already_done", f"it is {'already' if is_wanted else 'not'} {flag}"
    if verb == "pin" and session["is_archived"]:
        return "blocked", "an archived session cannot be pinned; unarchive it first"
    return None


def _check_no_host(batch: HomeBatch) -> None:
    batch.guards.check_no_host("workspace.json is edited")


def _flag(session: Row, verbs: tuple[FlagVerb, ...], batch: HomeBatch) -> None:
    _check_no_host(batch)
    if not verbs[0].startswith("un") and not batch.guards.is_present(session["session_id"]):
        raise Blocked("it is no longer in sessions/")
    place = batch.guards.index().place(session["session_id"])
    edits = [IndexEdit(verb, session["session_id"], place) for verb in verbs]
    batch.operations.perform(new_op(), verbs[0], session["session_key"], edits=edits)
