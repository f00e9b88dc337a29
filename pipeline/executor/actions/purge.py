"""Removes what is in the trash for good."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from duckdb import DuckDBPyConnection

from ...catalog.query import Names, Row, as_json, rows, strings
from ...dsh import disk, layout
from ...dsh.folder import Folder
from ...dsh.workspace import IndexEdit
from ...journal import places
from ...journal.records import Purged, PurgedCall, Sweep, TagEdit
from ...units import DAY
from ..batch import HomeBatch, Proposal
from ..groups import Sessions, blocked
from ..guards import locked
from ..operations import new_op
from ..plans import Blocked, Item
from ..requests import Collecting, EmptyTrash, Purge

_CHOSEN = f"session_key in (select unnest({strings('keys')}))"
_CALLS = f"""
    select session_key, epoch_ms(time), {", ".join(PurgedCall.__struct_fields__[1:])}
    from (from model_calls union all by name from _unloaded_calls) where {_CHOSEN} order by session_key, seq
"""
_DIGESTS = f"""
    select distinct session_key, digest from digest_mentions
    where {_CHOSEN} and 'sha256:' || digest in (select attachment_id from attachments) order by all
"""
_OUTPUTS = f"select distinct session_key, name from _output_mentions where {_CHOSEN} order by all"


class PurgeRecords:
    """What the journal keeps of purged sessions: their token counts, and which attachments to look at."""

    def __init__(self, sessions: Sessions, keys: list[str], collecting: Collecting) -> None:
        self._sessions, self._collecting = sessions, collecting
        chosen = {"keys": as_json([member["session_key"] for key in keys for member in sessions.group(key)])}
        self._calls: defaultdict[str, list[PurgedCall]] = defaultdict(list)
        self._digests: defaultdict[str, list[str]] = defaultdict(list)
        for key, *call in sessions.connection.execute(_CALLS, chosen).fetchall():
            self._calls[key].append(PurgedCall(*call))
        for key, digest in sessions.connection.execute(_DIGESTS, chosen).fetchall():
            self._digests[key].append(digest)
        self._outputs: defaultdict[str, list[str]] = defaultdict(list)
        for key, name in sessions.connection.execute(_OUTPUTS, chosen).fetchall():
            self._outputs[key].append(name)

    def of(self, key: str) -> dict[str, Any]:
        members, collecting = self._sessions.group(key), self._collecting
        head = self._sessions.by_key[members[0]["root_key"]]
        group = (head["session_id"], head["workspace_key"], head["workspace"])
        digests = sorted({digest for member in members for digest in self._digests[member["session_key"]]})
        outputs = sorted({name for member in members for name in self._outputs[member["session_key"]]})
        return {
            "purged": [
                Purged(m["logged_id"] or m["session_id"], m["created_ms"], *group, self._calls[m["session_key"]])
                for m in members
            ],
            "edits": [IndexEdit("purge", member["session_id"]) for member in members],
            "tags": [
                TagEdit("untag", member["session_id"], tag)
                for member in members
                if not self._sessions.namesakes(member["session_key"])
                for tag in self._sessions.tags[member["session_key"]]
            ],
            "sweep": Sweep(digests, collecting.grace, collecting.files, collecting.linked_store, outputs),
        }


def trash_folder(batch: HomeBatch, session: Row) -> Path:
    """A trashed session's directory, provided it is what the plan saw."""
    trash, _, entry = session["path"].rpartition("/")
    path = batch.mover.path(session["path"])
    is_entry = trash in places.both_places(layout.TRASH) and layout.TRASH_ENTRY.fullmatch(entry)
    if not is_entry or disk.is_link(path) or not path.is_dir():
        raise Blocked(f"{entry} is no longer in the trash")
    if Folder(path).revision() != session["revision"]:
        raise Blocked(f"{entry} changed since the plan was made")
    return path


def propose_named(connection: DuckDBPyConnection, request: Purge) -> list[Proposal]:
    sessions = Sessions(connection)
    keys, failures = sessions.resolve(request, Names(connection, ["trashed"], "trash entry"))
    return failures + _propose_groups(sessions, sessions.outermost(keys), request.collecting)


def propose_all(connection: DuckDBPyConnection, request: EmptyTrash) -> list[Proposal]:
    days = None if request.older_than is None else request.older_than / DAY
    due = rows(
        connection, "from _trash_to_empty(in_source := $source, days := $days)", source=request.source, days=days
    )
    return propose_due(Sessions(connection), due, request.source, request.collecting)


def propose_due(sessions: Sessions, due: list[Row], source: str, collecting: Collecting) -> list[Proposal]:
    """`due` are rows of `_trash_to_empty`."""
    conversations = [row["key"] for row in due if row["kind"] == "conversation"]
    proposals = _propose_groups(sessions, conversations, collecting)
    for row in due:
        item = Item(key=row["key"], source=source, title=f"{row['kind']} set aside", bytes=row["bytes"])
        if row["kind"] == "attachment":
            proposals.append(Proposal(item, partial(_mark_for_unlinking, row["key"])))
        elif row["kind"] == "residue":
            item = msgspec.structs.replace(item, key=f"residue:{row['key']}")
            proposals.append(Proposal(item, partial(_purge_residue, item, row["key"])))
    return proposals


def _propose_groups(sessions: Sessions, keys: list[str], collecting: Collecting) -> list[Proposal]:
    records, proposals = PurgeRecords(sessions, keys, collecting), []
    for key in keys:
        item = sessions.item(key)
        if protection := sessions.protection_of(key):
            proposals.append(blocked(item, f"{protection}; restore it, or run `dshdb unpin` or `dshdb untag keep`"))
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


def _mark_for_unlinking(key: str, batch: HomeBatch) -> None:
    batch.to_unlink.add(key)


def _purge_residue(item: Item, name: str, batch: HomeBatch) -> None:
    op, folders = new_op(), places.both_places(f"{places.ASIDE_RESIDUE}/{name}")
    moves = batch.mover.doomed(op, [folder for folder in folders if disk.exists(batch.home / folder)])
    batch.operations.perform(op, "unlink", item.key, bytes=item.bytes, moves=moves)
