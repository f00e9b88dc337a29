"""Removes what is in the trash for good."""

from functools import partial
from pathlib import Path

from duckdb import DuckDBPyConnection

from ...catalog.query import Names, Row
from ...dsh import disk, layout
from ...dsh.folder import Folder
from ...journal import places
from ...notices import conversation, notice
from ...scan.scope import EVERYTHING
from ..disk.operations import new_op
from ..guards.checks import locked
from ..plans import Blocked, Item
from ..requests import Collecting, Purge
from ..steps.action import Action, Reverse, always, titled
from ..steps.batch import HomeBatch, Proposal
from ..steps.groups import Sessions, blocked
from ..steps.purge_records import PurgeRecords
from ..steps.undoing import cannot_come_back


def trash_folder(batch: HomeBatch, session: Row) -> Path:
    """A trashed session's directory, provided it is what the plan saw."""
    trash, _, entry = session["path"].rpartition("/")
    path = batch.mover.path(session["path"])
    is_entry = trash in places.both_places(layout.TRASH) and layout.TRASH_ENTRY.fullmatch(entry)
    if not is_entry or disk.is_link(path) or not path.is_dir():
        raise Blocked(notice("trash.left", conversation=conversation(session["session_key"])))
    if Folder(path).revision() != session["revision"]:
        raise Blocked(notice("guard.changed", conversation=conversation(session["session_key"])))
    return path


def _propose(connection: DuckDBPyConnection, request: Purge) -> list[Proposal]:
    sessions = Sessions(connection)
    keys, failures = sessions.resolve(request, Names(connection, ["trashed"], notice("trash.entry")))
    return failures + propose_groups(sessions, sessions.outermost(keys), request.collecting)


def propose_groups(sessions: Sessions, keys: list[str], collecting: Collecting) -> list[Proposal]:
    records, proposals = PurgeRecords(sessions, keys, collecting), []
    for key in keys:
        item = sessions.item(key)
        if protection := sessions.protection_of(key):
            proposals.append(blocked(item, notice("purge.protected", protection=protection)))
        else:
            proposals.append(Proposal(item, partial(_purge, item, sessions.group(key), records)))
    return proposals


def _purge(item: Item, members: list[Row], records: PurgeRecords, batch: HomeBatch) -> None:
    paths, op = [trash_folder(batch, member) for member in members], new_op()

    def check_unprotected() -> None:
        """If a present session has the same id, the pin is that one's."""
        ids = [member["session_id"] for member in members]
        batch.guards.check_unprotected([session_id for session_id in ids if not batch.guards.is_present(session_id)])

    with locked(path for path in paths if (path / layout.LOCK).exists()):
        moves = batch.mover.doomed(op, map(batch.relative, paths))
        facts = records.of(item.key)
        batch.operations.perform(op, "purge", item.key, check_unprotected, bytes=item.bytes, moves=moves, **facts)


ACTION = Action(
    request=Purge,
    title=titled("plan.destroy"),
    scope=always(EVERYTHING),
    propose=_propose,
    effect=always("destructive"),
    reverses={"purge": Reverse(cannot_come_back, always("destructive"))},
    vouched=lambda request: request.collecting.vouch,
    frees_space=True,
)
