"""Turns a request into a plan, by asking the catalog. Nothing changes here."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from duckdb import DuckDBPyConnection

from ..catalog.filter_names import explain_misses, with_directories
from ..catalog.gaps import warn_of_unfollowed_links
from ..catalog.health import require_journals, warn_of_faults
from ..catalog.policy import warnings_about
from ..catalog.query import Names, Row, rows, source_home
from ..catalog.retention import file_time_note
from ..catalog.settings import LOCAL
from ..dsh.workspace import Index
from ..errors import BadInput, DshdbError, Refused
from ..job import Job
from ..journal.state import JournalState
from ..journal.tags import read_tags
from ..sync import database
from ..sync.catalog import Catalog
from . import requests
from .actions import PROPOSERS, clean, delete, scope_for, undo, when_closed
from .batch import Proposal, require_log_backend
from .cwd_warnings import warn_of_mappings
from .groups import blocked
from .plans import Item, Plan
from .requests import AnyRequest


def make_plan(catalog: Catalog, request: AnyRequest) -> Plan:
    request, job = _validated(request), catalog.job
    with reading_for(catalog, request) as connection:
        require_journals(connection)
        if not isinstance(request, requests.Import | requests.Flag | requests.Tag):
            warn_of_faults(connection, job)
        request = _spelt_out(connection, request)
        items = [proposal.item for proposal in propose(connection, request)]
        _remark_on(connection, request, items, job)
    return Plan(home=str(catalog.home), request=request, items=items)


def _spelt_out(connection: DuckDBPyConnection, request: AnyRequest) -> AnyRequest:
    """A plan must mean the same when it is applied later, or from another directory."""
    if isinstance(request, requests.Undo):
        return requests.Undo(undo.find_run(connection, request.run))
    if isinstance(request, requests.Prune):
        return msgspec.structs.replace(request, filters=with_directories(connection, request.filters))
    return request


def _remark_on(connection: DuckDBPyConnection, request: AnyRequest, items: list[Item], job: Job) -> None:
    match request:
        case requests.CollectAttachments() | requests.CollectSubagents() | requests.CollectResidue():
            warn_of_unfollowed_links(connection, request.source, job)
        case requests.Prune():
            if note := file_time_note(delete.judge_age(connection, request)):
                job.remark(note)
            explain_misses(connection, request.filters, job, is_empty=not items)
        case requests.Import() if request.map_cwd:
            warn_of_mappings(request, items, job)
        case requests.Tag() if request.verb == "tag" and len(request.tag) > 3:
            if len(named := Names(connection).matches(request.tag)) == 1:
                job.warn(f"The tag {request.tag} also names the session {named[0]}. The tag's name comes first.")
        case requests.Rename() | requests.RemovePlugin():
            waiting = when_closed.waiting_keys(connection)
            for key in sorted(
                waiting & {item.key for item in items} if isinstance(request, requests.Rename) else waiting
            ):
                job.warn(f"{key} still goes to the trash once the host closes it. Cancel that delete to keep it.")
        case requests.Clean():
            if request.policy.collect_orphans:
                warn_of_unfollowed_links(connection, LOCAL, job)
            for warning in warnings_about(connection, request.policy, clean.judge(connection, request)):
                job.warn(warning)


def _validated(request: AnyRequest) -> AnyRequest:
    """Nothing checks the fields of a request that was made in Python, until it is converted like one from a file."""
    try:
        request = msgspec.convert(msgspec.to_builtins(request), AnyRequest)
    except (msgspec.ValidationError, TypeError) as error:
        raise BadInput(f"bad request: {error}") from None
    if isinstance(request, requests.Import):  # the plan may be applied from another directory
        request = msgspec.structs.replace(request, files=tuple(str(Path(file).absolute()) for file in request.files))
    return request


@contextmanager
def reading_for(catalog: Catalog, request: AnyRequest) -> Iterator[DuckDBPyConnection]:
    with catalog.reading(scope_for(request), for_decisions=True) as connection:
        if database.read_state(connection, catalog.path).progress.is_parquet:
            raise Refused(f"{catalog.path} only describes Parquet files, so no change can be planned from it.")
        yield connection


def propose(connection: DuckDBPyConnection, request: AnyRequest) -> list[Proposal]:
    """A home that must not be changed refuses a request that is all its own, and otherwise blocks its own items."""
    asked = getattr(request, "source", LOCAL)
    home = source_home(connection, asked)
    proposals = PROPOSERS[type(request)](connection, request)
    if all(proposal.item.source == asked for proposal in proposals):
        _require_changeable(home)
    involved = {proposal.item.source for proposal in proposals if proposal.perform}
    refusals = {row["source"]: _refusal(row) for row in rows(connection, "from sources") if row["source"] in involved}
    return [
        blocked(proposal.item, why) if proposal.perform and (why := refusals[proposal.item.source]) else proposal
        for proposal in proposals
    ]


def _refusal(source: Row) -> str | None:
    try:
        _require_changeable(Path(source["home"]))
    except DshdbError as error:
        return str(error)
    return None if source["is_writable"] else f"the source {source['source']} is read-only; add it with --writable"


def _require_changeable(home: Path) -> None:
    require_log_backend(home)
    Index.read(home)
    read_tags(home, JournalState())
