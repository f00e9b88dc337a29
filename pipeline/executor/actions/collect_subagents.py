"""Deletes the subagents whose parent exists nowhere."""

from duckdb import DuckDBPyConnection

from ...catalog.gaps import orphaned_subagents, vouched_locations, warn_of_unfollowed_links
from ...job import Job
from ...scan.scope import EVERYTHING
from ..plans import Item
from ..requests import CollectSubagents
from ..steps.action import Action, always
from ..steps.batch import Proposal
from ..steps.deleter import Deleter, effect_of, remark_on, title_of
from ..steps.groups import Sessions


def _propose(connection: DuckDBPyConnection, request: CollectSubagents) -> list[Proposal]:
    vouched = vouched_locations(connection, request.source, request.disposal.collecting.vouch)
    keys = orphaned_subagents(connection, request.source, vouched)
    return list(map(Deleter(Sessions(connection), request.disposal, keys).propose, keys))


def _remarks(connection: DuckDBPyConnection, request: CollectSubagents, items: list[Item], job: Job) -> None:
    remark_on(request.disposal, items, job)
    warn_of_unfollowed_links(connection, request.source, job)


ACTION = Action(
    request=CollectSubagents,
    title=lambda request, items: title_of(request.disposal, items),
    scope=always(EVERYTHING),
    propose=_propose,
    effect=lambda request: effect_of(request.disposal),
    remarks=_remarks,
    vouched=lambda request: request.disposal.collecting.vouch,
)
