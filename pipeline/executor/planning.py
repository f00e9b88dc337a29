"""Turns a request into a plan, by asking the catalog. Nothing changes here."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from duckdb import DuckDBPyConnection

from ..catalog.health import require_journals, warn_of_faults
from ..catalog.query import Row, rows, source_home
from ..catalog.settings import LOCAL
from ..dsh.workspace import Index
from ..errors import BadInput, DshdbError, Refused
from ..journal.state import JournalState
from ..journal.tags import read_tags
from ..notices import Notice, notice
from ..sync.store import database
from ..sync.update.catalog import Catalog
from .actions import ACTIONS
from .plans import Item, Plan, amount
from .requests import AnyRequest
from .steps.batch import Proposal, require_log_backend
from .steps.groups import blocked
from .steps.titles import Titles


def make_plan(catalog: Catalog, request: AnyRequest) -> Plan:
    request, job = _validated(request), catalog.job
    action = ACTIONS[type(request)]
    with reading_for(catalog, request) as connection:
        require_journals(connection)
        if action.warns_of_faults:
            warn_of_faults(connection, job)
        request = action.spell_out(connection, request)
        items = proposed_items(connection, request)
        action.remarks(connection, request, items, job)
        Titles().read(connection).in_warnings(job)
    return Plan(home=str(catalog.home), request=request, items=items)


def title_of(plan: Plan) -> Notice:
    """Whatever the request, it names what is destroyed."""
    doable = [item for item in plan.items if not item.outcome]
    title = ACTIONS[type(plan.request)].title(plan.request, doable)
    destroyed = [item for item in doable if item.effect == "destructive"]
    if destroyed and not _says_that_it_destroys(title):
        return notice("plan.with_destruction", title=title, what=amount(destroyed))
    return title


def _says_that_it_destroys(title: Notice) -> bool:
    inner = title.params.get("title")
    return title.code == "plan.destroy" or (isinstance(inner, Notice) and _says_that_it_destroys(inner))


def _validated(request: AnyRequest) -> AnyRequest:
    """Nothing checks the fields of a request that was made in Python, until it is converted like one from a file."""
    try:
        checked: AnyRequest = msgspec.convert(msgspec.to_builtins(request), AnyRequest)
    except (msgspec.ValidationError, TypeError) as error:
        raise BadInput(notice("plan.bad_request", detail=error)) from None
    return checked


@contextmanager
def reading_for(catalog: Catalog, request: AnyRequest) -> Iterator[DuckDBPyConnection]:
    action = ACTIONS[type(request)]
    with catalog.read(
        "verified", action.scope(request), "all" if action.checks_logs(request) else "none"
    ) as connection:
        if database.read_state(connection, catalog.path).progress.is_parquet:
            raise Refused(notice("plan.only_parquet", path=catalog.path))
        yield connection


def proposed_items(connection: DuckDBPyConnection, request: AnyRequest) -> list[Item]:
    proposals, titles = propose(connection, request), Titles().read(connection)
    return [titles.in_item(proposal.item) for proposal in proposals]


def propose(connection: DuckDBPyConnection, request: AnyRequest) -> list[Proposal]:
    """A home that must not be changed refuses a request that is all its own, and otherwise blocks its own items."""
    asked = getattr(request, "source", LOCAL)
    home = source_home(connection, asked)
    proposals = ACTIONS[type(request)].proposals(connection, request)
    if all(proposal.item.source == asked for proposal in proposals):
        _require_changeable(home)
    involved = {proposal.item.source for proposal in proposals if proposal.perform}
    refusals = {row["source"]: _refusal(row) for row in rows(connection, "from sources") if row["source"] in involved}
    return [
        blocked(proposal.item, why) if proposal.perform and (why := refusals[proposal.item.source]) else proposal
        for proposal in proposals
    ]


def _refusal(source: Row) -> Notice | None:
    try:
        _require_changeable(Path(source["home"]))
    except DshdbError as error:
        return error.notice
    return None if source["is_writable"] else notice("change.read_only", source=source["source"])


def _require_changeable(home: Path) -> None:
    require_log_backend(home)
    Index.read(home)
    read_tags(home, JournalState())
