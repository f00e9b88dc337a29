"""Removes what is in the trash for good."""

import os
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from ...catalog.query import Names, Row, as_json, column, rows, source_home, strings
from ...dsh import disk, layout
from ...dsh.folder import Folder
from ...dsh.journal import Purged, PurgedCall, Sweep
from ...dsh.workspace import IndexEdit
from ..attachments import by_id
from ..groups import Sessions
from ..guards import locked
from ..operations import doomed, new_op
from ..plans import Blocked, Item
from ..requests import Collecting, EmptyTrash, Purge
from ..workbench import Proposal, Workbench

_CHOSEN = f"session_key in (select unnest({strings('keys')}))"
_CALLS = f"""
    select session_key, epoch_ms(time), {", ".join(PurgedCall.__struct_fields__[1:])}
    from model_calls where {_CHOSEN} order by session_key, seq
"""
_DIGESTS = f"""
    select distinct session_key, digest from digest_mentions
    where {_CHOSEN} and 'sha256:' || digest in (select attachment_id from attachments) order by all
"""
_OLD_ENOUGH = "source = $source and ($before is null or epoch_ms({}) < $before)"


class Remains:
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

    def of(self, key: str) -> dict[str, Any]:
        members, collecting = self._sessions.group(key), self._collecting
        head = self._sessions.by_key[members[0]["root_key"]]
        group = (head["session_id"], head["workspace_key"], head["workspace"])
        digests = sorted({digest for member in members for digest in self._digests[member["session_key"]]})
        return {
            "purged": [
                Purged(m["session_id"], m["created_ms"], *group, self._calls[m["session_key"]]) for m in members
            ],
            "edits": [IndexEdit("purge", member["session_id"]) for member in members],
            "sweep": Sweep(digests, collecting.grace, collecting.files, collecting.linked_store),
        }


def trash_folder(work: Workbench, session: Row) -> Path:
    """A trashed session's directory, provided it is what the plan saw."""
    entry: str = session["path"].removeprefix(f"{layout.TRASH}/")
    path = work.home / layout.TRASH / entry
    if not layout.TRASH_ENTRY.fullmatch(entry) or disk.is_link(path) or not path.is_dir():
        raise Blocked(f"{entry} is no longer in the trash")
    if Folder(path).revision() != session["revision"]:
        raise Blocked(f"{entry} changed since the plan was made")
    return path


def propose_named(connection: DuckDBPyConnection, request: Purge) -> list[Proposal]:
    sessions = Sessions(connection)
    keys, failures = sessions.resolve(request, Names(connection, ["trashed"], "trash entry"))
    return failures + _propose_groups(sessions, sessions.outermost(keys), request.collecting)


def propose_all(connection: DuckDBPyConnection, request: EmptyTrash) -> list[Proposal]:
    before = None if request.older_than is None else (time.time() - request.older_than) * 1000
    options = {"source": request.source, "before": before}
    groups = (
        "select session_key from session_groups where state = 'trashed' "
        f"and {_OLD_ENOUGH.format('trashed_at')} order by bytes, 1"
    )
    proposals = _propose_groups(Sessions(connection), column(connection, groups, **options), request.collecting)
    for key, objects in by_id(
        rows(connection, f"from set_aside where {_OLD_ENOUGH.format('changed_at')}", **options)
    ).items():
        item = Item(
            key=key, source=request.source, title="attachment set aside", bytes=sum(row["bytes"] for row in objects)
        )
        proposals.append(Proposal(item, partial(_mark_for_unlinking, key)))
    for path in sorted((source_home(connection, request.source) / layout.ASIDE_RESIDUE).glob("*")):
        if path.is_dir() and not disk.is_link(path) and (before is None or os.stat(path).st_mtime * 1000 < before):
            item = Item(
                key=f"residue:{path.name}", source=request.source, title="residue set aside", bytes=Folder(path).size()
            )
            proposals.append(Proposal(item, partial(_purge_residue, item, path.name)))
    return proposals


def _propose_groups(sessions: Sessions, keys: list[str], collecting: Collecting) -> list[Proposal]:
    remains = Remains(sessions, keys, collecting)
    return [
        Proposal(sessions.item(key), partial(_purge, sessions.item(key), sessions.group(key), remains)) for key in keys
    ]


def _purge(item: Item, members: list[Row], remains: Remains, work: Workbench) -> None:
    paths, op = [trash_folder(work, member) for member in members], new_op()
    with locked(path for path in paths if (path / layout.LOCK).exists()):
        moves = doomed(op, map(work.relative, paths))
        work.operations.perform(op, "purge", item.key, bytes=item.bytes, moves=moves, **remains.of(item.key))


def _mark_for_unlinking(key: str, work: Workbench) -> None:
    work.to_unlink.add(key)


def _purge_residue(item: Item, name: str, work: Workbench) -> None:
    op = new_op()
    work.operations.perform(
        op, "unlink", item.key, bytes=item.bytes, moves=doomed(op, [f"{layout.ASIDE_RESIDUE}/{name}"])
    )
