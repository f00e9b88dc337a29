"""Deletes what the retention rule lets go."""

import msgspec
from duckdb import DuckDBPyConnection

from ...catalog.filter_names import explain_misses, with_directories
from ...catalog.query import Row
from ...catalog.retention import file_time_note, judge_retention
from ...job import Job
from ..plans import Item
from ..requests import Prune
from ..steps.action import Action
from ..steps.batch import Proposal
from ..steps.deleter import Deleter, effect_of, remark_on, title_of
from ..steps.groups import Sessions
from .delete import scope_of


def _judge(connection: DuckDBPyConnection, request: Prune) -> list[Row]:
    return judge_retention(connection, request.keep, request.older_than, request.age_by, request.filters)


def _propose(connection: DuckDBPyConnection, request: Prune) -> list[Proposal]:
    keys = [row["session_key"] for row in _judge(connection, request) if row["keep_reason"] is None]
    return list(map(Deleter(Sessions(connection), request.disposal, keys).propose, keys))


def _spell_out(connection: DuckDBPyConnection, request: Prune) -> Prune:
    return msgspec.structs.replace(request, filters=with_directories(connection, request.filters))


def _remarks(connection: DuckDBPyConnection, request: Prune, items: list[Item], job: Job) -> None:
    remark_on(request.disposal, items, job)
    if note := file_time_note(_judge(connection, request)):
        job.remark(note)
    explain_misses(connection, request.filters, job, is_empty=not items)


ACTION = Action(
    request=Prune,
    title=lambda request, items: title_of(request.disposal, items),
    scope=lambda request: scope_of(request.disposal),
    propose=_propose,
    effect=lambda request: effect_of(request.disposal),
    spell_out=_spell_out,
    remarks=_remarks,
    vouched=lambda request: request.disposal.collecting.vouch,
)
