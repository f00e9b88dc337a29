"""Removes for good what is in the trash, and what was set aside."""

from functools import partial

import msgspec
from duckdb import DuckDBPyConnection

from ...catalog.query import Row, rows
from ...dsh import disk
from ...journal import places
from ...notices import notice
from ...scan.scope import EVERYTHING
from ...units import DAY
from .. import labels
from ..disk.operations import new_op
from ..plans import Item
from ..requests import Collecting, EmptyTrash
from ..steps.action import Action, Reverse, always, titled
from ..steps.batch import HomeBatch, Proposal
from ..steps.groups import Sessions, with_facts
from ..steps.undoing import cannot_come_back
from .purge import propose_groups


def _propose(connection: DuckDBPyConnection, request: EmptyTrash) -> list[Proposal]:
    days = None if request.older_than is None else request.older_than / DAY
    due = rows(
        connection, "from _trash_to_empty(in_source := $source, days := $days)", source=request.source, days=days
    )
    return propose_due(Sessions(connection), due, request.source, request.collecting)


def propose_due(sessions: Sessions, due: list[Row], source: str, collecting: Collecting) -> list[Proposal]:
    """`due` are rows of `_trash_to_empty`."""
    conversations = [row["key"] for row in due if row["kind"] == "conversation"]
    proposals = propose_groups(sessions, conversations, collecting)
    for row in due:
        item = Item(key=row["key"], source=source, bytes=row["bytes"])
        item = item.of_kind(row["kind"], notice("collect.set_aside_title", kind=labels.kind(row["kind"])))
        if row["kind"] == "attachment":
            proposals.append(Proposal(item, partial(_mark_for_unlinking, row["key"])))
        elif row["kind"] == "residue":
            item = msgspec.structs.replace(item, key=f"residue:{row['key']}")
            proposals.append(Proposal(item, partial(_purge_residue, item, row["key"])))
    return [with_facts(proposal, effect="destructive") for proposal in proposals]


def _mark_for_unlinking(key: str, batch: HomeBatch) -> None:
    batch.to_unlink.add(key)


def _purge_residue(item: Item, name: str, batch: HomeBatch) -> None:
    op, folders = new_op(), places.both_places(f"{places.ASIDE_RESIDUE}/{name}")
    moves = batch.mover.doomed(op, [folder for folder in folders if disk.exists(batch.home / folder)])
    batch.operations.perform(op, "unlink", item.key, bytes=item.bytes, moves=moves)


ACTION = Action(
    request=EmptyTrash,
    title=titled("plan.destroy"),
    scope=always(EVERYTHING),
    propose=_propose,
    effect=always("destructive"),
    reverses={"unlink": Reverse(cannot_come_back, always("destructive"))},
    vouched=lambda request: request.collecting.vouch,
    frees_space=True,
)
