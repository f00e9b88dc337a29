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
from ..requests import Flag


def propose(connection: DuckDBPyConnection, request: Flag) -> list[Proposal]:
    sessions = Sessions(connection)
    # A pin also keeps a session in the trash from being purged, so it can be lifted there.
    pinned_in_trash = [row for row in sessions.by_key.values() if row["state"] == "trashed" and row["is_pinned"]]
    names = Names(connection, ["present", "missing"])
    for row in pinned_in_trash if request.verb == "unpin" else ():
        names.add(row["session_key"], key_prefix(row["source"]) + row["session_id"])
    keys, proposals = sessions.resolve(request, names)
    for key in keys:
        session = sessions.by_key[key]
        item = sessions.item_without_files(key)
        if verdict := _verdict(session, request.verb):
            proposals.append(Proposal(msgspec.structs.replace(item, outcome=verdict[0], reason=verdict[1])))
        else:
            proposals.append(Proposal(item, partial(_flag, session, request), _check_no_host))
    return proposals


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


def _flag(session: Row, request: Flag, batch: HomeBatch) -> None:
    _check_no_host(batch)
    if not request.verb.startswith("un") and not batch.guards.is_present(session["session_id"]):
        raise Blocked("it is no longer in sessions/")
    edit = IndexEdit(request.verb, session["session_id"], batch.guards.index().place(session["session_id"]))
    batch.operations.perform(new_op(), request.verb, session["session_key"], edits=[edit])
