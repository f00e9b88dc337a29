"""Makes plans, and applies them item by item."""

import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import msgspec
from duckdb import DuckDBPyConnection

from ..catalog.gaps import vouched_locations, warn_of_unfollowed_links
from ..catalog.health import require_journals, warn_of_faults
from ..catalog.query import Row, column, rows, source_home
from ..catalog.retention import file_time_note
from ..catalog.settings import LOCAL, Source
from ..dsh import layout, paths
from ..dsh.workspace import Index
from ..errors import DshdbError, describe
from ..journal import places
from ..journal.state import read_journal
from ..scan.scope import EVERYTHING, LOGS, WHOLE_LOGS, Scope
from ..sync import database
from ..sync.catalog import Catalog
from . import after_batch, requests
from .actions import collect_attachments, compress, decompress, delete, flag, importing, purge, residue, restore
from .batch import HomeBatch, Proposal, batch_for_looking, locked_batch, require_log_backend
from .plans import AlreadyDone, Blocked, Interrupted, Item, Plan, Result
from .requests import AnyRequest

log = logging.getLogger("dshdb")

_PROPOSERS: dict[type, Callable[[DuckDBPyConnection, Any], list[Proposal]]] = {
    requests.Delete: delete.propose_named,
    requests.Prune: delete.propose_old,
    requests.CollectSubagents: delete.propose_orphans,
    requests.Restore: restore.propose,
    requests.Purge: purge.propose_named,
    requests.EmptyTrash: purge.propose_all,
    requests.CollectAttachments: collect_attachments.propose,
    requests.CollectResidue: residue.propose,
    requests.Flag: flag.propose,
    requests.Compress: compress.propose,
    requests.Decompress: decompress.propose,
    requests.Import: importing.propose,
}
_FREES_SPACE = (requests.Purge, requests.EmptyTrash)


def _scope(request: AnyRequest) -> Scope:
    """How much must have been read before the request can be judged."""
    match request:
        case requests.Delete() | requests.Prune():
            return EVERYTHING if request.disposal.permanent else WHOLE_LOGS
        case requests.Decompress():
            return WHOLE_LOGS
        case requests.Restore() | requests.Flag() | requests.Compress() | requests.Import():
            return LOGS
    return EVERYTHING


def _open_for(catalog: Catalog, request: AnyRequest) -> DuckDBPyConnection:
    connection = catalog.open(_scope(request), for_decisions=True)
    if database.read_state(connection, catalog.path).progress.is_parquet:
        connection.close()
        raise DshdbError(f"{catalog.path} only describes Parquet files, so no change can be planned from it.")
    return connection


def _propose(connection: DuckDBPyConnection, request: AnyRequest) -> list[Proposal]:
    """A home that must not be changed refuses a request that is all its own, and otherwise blocks its own items."""
    asked = getattr(request, "source", LOCAL)
    home = source_home(connection, asked)
    proposals = _PROPOSERS[type(request)](connection, request)
    if all(proposal.item.source == asked for proposal in proposals):
        _require_changeable(home)
    involved = {proposal.item.source for proposal in proposals if proposal.perform}
    refusals = {row["source"]: _refusal(row) for row in rows(connection, "from sources") if row["source"] in involved}
    return [
        Proposal(msgspec.structs.replace(proposal.item, outcome="blocked", reason=why))
        if proposal.perform and (why := refusals[proposal.item.source])
        else proposal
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


def make_plan(catalog: Catalog, request: AnyRequest) -> Plan:
    try:  # a request made in Python has not been validated yet
        request = msgspec.convert(msgspec.to_builtins(request), AnyRequest)
    except (msgspec.ValidationError, TypeError) as error:
        raise DshdbError(f"bad request: {error}") from None
    if isinstance(request, requests.Import):
        request = msgspec.structs.replace(request, files=tuple(str(Path(file).absolute()) for file in request.files))
    with _open_for(catalog, request) as connection:
        require_journals(connection)
        if not isinstance(request, requests.Import | requests.Flag):
            warn_of_faults(connection)
        items = [proposal.item for proposal in _propose(connection, request)]
        if isinstance(request, requests.CollectAttachments | requests.CollectSubagents | requests.CollectResidue):
            warn_of_unfollowed_links(connection, request.source)
        if isinstance(request, requests.Prune) and (note := file_time_note(delete.judge_age(connection, request))):
            log.info("%s", note)
    return Plan(home=str(catalog.home), request=request, items=items)


def preview(catalog: Catalog, plan: Plan) -> Plan:
    """The plan, with the outcome filled in for each item that could not be carried out right now."""
    _require_own_plan(catalog, plan)
    open_items = [item for item in plan.items if not item.outcome]
    if not open_items:
        return plan
    homes = _writable_homes(catalog, only_local=all(item.source == LOCAL for item in open_items))
    batches = {source: batch_for_looking(catalog, source, home) for source, home in homes.items()}
    fresh, existing = _check_again(catalog, plan.request, open_items, batches)
    items = []
    for item in plan.items:
        proposal = fresh.get(item.key)
        result = None if item.outcome else _outdated(item, proposal, item.key in existing)
        if not (item.outcome or result) and proposal and proposal.check:
            result = _attempt(item, proposal.check, batches[item.source])
        if result and result.outcome != "done":
            item = msgspec.structs.replace(item, outcome=result.outcome, reason=result.reason)
        items.append(item)
    return msgspec.structs.replace(plan, items=items)


def _require_own_plan(catalog: Catalog, plan: Plan) -> None:
    if not paths.is_same(plan.home, catalog.home):
        raise DshdbError(f"the plan was made for the home {plan.home}, not {catalog.home}. Give that one with --home.")


def _writable_homes(catalog: Catalog, only_local: bool = False) -> dict[str, Path]:
    layout.require_home(catalog.home)
    sources = (Source(LOCAL, str(catalog.home), is_writable=True), *(() if only_local else catalog.settings().sources))
    return {source.name: Path(source.home) for source in sources if source.is_writable and Path(source.home).is_dir()}


def recover(catalog: Catalog, only_if_interrupted: bool = False) -> list[Result]:
    results = []
    for source, home in _writable_homes(catalog).items():
        if (home / places.OWN).exists() and (not only_if_interrupted or read_journal(home).unfinished):
            with locked_batch(catalog, source, home) as batch:
                results += _recover(batch)
                pending = len(batch.journal.state.pending_edits)
                results += after_batch.finish_batch(batch)
                if pending and not batch.journal.state.pending_edits:
                    results.append(Result(layout.INDEX, "done", "the pending edits were written"))
    return results


def _recover(batch: HomeBatch) -> list[Result]:
    if batch.journal.state.unfinished:
        batch.journal.spend_reserve()
    results = batch.operations.recover()
    batch.operations.clear_scratch()
    return results


def apply_plan(catalog: Catalog, plan: Plan) -> list[Result]:
    _require_own_plan(catalog, plan)
    items = list({item.key: item for item in plan.items}.values())
    results = {item.key: Result(item.key, item.outcome, item.reason) for item in items if item.outcome}
    open_items = [item for item in items if not item.outcome]
    wanted = {item.source for item in open_items}
    with ExitStack() as held, _deferring_interrupts() as is_interrupted:
        batches = {
            source: held.enter_context(locked_batch(catalog, source, home))
            for source, home in _writable_homes(catalog, only_local=wanted <= {LOCAL}).items()
            if source in wanted or (source == LOCAL and not wanted and (home / places.JOURNAL).exists())
        }
        for batch in batches.values():
            for result in _recover(batch):
                log.warning("%s: %s.", result.key, result.reason)
        fresh, existing = _check_again(catalog, plan.request, open_items, batches) if open_items else ({}, set())
        for batch in batches.values() if open_items and isinstance(plan.request, _FREES_SPACE) else ():
            batch.journal.spend_reserve()
        for item in open_items:
            if is_interrupted():
                results[item.key] = Result(item.key, "blocked", "interrupted before it was started")
            else:
                results[item.key] = _apply_item(item, fresh.get(item.key), item.key in existing, batches)
        for batch in batches.values():
            try:
                results |= {r.key: r for r in after_batch.finish_batch(batch) if _is_reported(r, results)}
            except (OSError, DshdbError, Blocked) as error:
                why = (
                    f"{describe(error) if isinstance(error, OSError) else str(error).rstrip('.')}. "
                    "Then run `dshdb recover`"
                )
                results[f"{batch.source}:cleanup"] = Result(f"{batch.source}:cleanup", "failed", why)
                results |= {key: Result(key, "failed", why) for key in batch.to_unlink & results.keys()}
        ordered = [results.pop(item.key) for item in items] + list(results.values())
        if is_interrupted():
            raise Interrupted(ordered)
    return ordered


def _is_reported(result: Result, results: dict[str, Result]) -> bool:
    """Attachments that the plan did not name are mentioned, but get no row unless something went wrong."""
    if result.key in results or result.outcome == "failed":
        return True
    log.info("The attachment %s: %s.", result.key, result.reason or "removed")
    return False


def _check_again(
    catalog: Catalog, request: AnyRequest, items: list[Item], batches: dict[str, HomeBatch]
) -> tuple[dict[str, Proposal], set[str]]:
    """Ask the same question again, now that no other executor can change the answer."""
    if isinstance(request, requests.Keyed) and request.keys:
        request = msgspec.structs.replace(request, keys=tuple(item.key for item in items), whole_keys=True)
    if isinstance(request, requests.Import):  # what arrived meanwhile stops its own item only
        request = msgspec.structs.replace(request, skip_existing=True)
    with _open_for(catalog, request) as connection:
        fresh = {proposal.item.key: proposal for proposal in _propose(connection, request)}
        existing = (
            "select session_key from sessions where state <> 'missing' union all select attachment_id from attachments"
        )
        for source, batch in batches.items():
            present = "select path from sessions where state = 'present' and source = $source"
            batch.guards.listing.expect(column(connection, present, source=source))
            batch.vouched = vouched_locations(connection, source, requests.vouched_paths(request))
        return fresh, set(column(connection, existing))


def _outdated(item: Item, fresh: Proposal | None, still_exists: bool) -> Result | None:
    """The item's result, unless asking again has proposed exactly the same."""
    if fresh is None:
        if still_exists:
            return Result(item.key, "blocked", "the rule that chose it no longer does")
        return Result(item.key, "already_done", "it is no longer there")
    if fresh.perform is None:
        return Result(item.key, fresh.item.outcome or "blocked", fresh.item.reason)
    if fresh.item.source != item.source or fresh.item.revisions != item.revisions:
        what = "it" if fresh.item.revisions.keys() == item.revisions.keys() else "its group"
        return Result(item.key, "blocked", f"{what} changed since the plan was made")
    return None


def _attempt(item: Item, step: Callable[[HomeBatch], object], batch: HomeBatch) -> Result:
    try:
        batch.guards.refresh()
        freed = step(batch)
        return Result(item.key, "done", None, freed if isinstance(freed, int) else item.bytes)
    except AlreadyDone as done:
        return Result(item.key, "already_done", str(done))
    except (Blocked, DshdbError) as blocked:
        return Result(item.key, "blocked", str(blocked))
    except OSError as error:
        return Result(item.key, "failed", describe(error))


def _apply_item(item: Item, fresh: Proposal | None, still_exists: bool, batches: dict[str, HomeBatch]) -> Result:
    if result := _outdated(item, fresh, still_exists):
        return result
    assert fresh and fresh.perform
    batch = batches[item.source]
    begun = len(batch.journal.state.intents)
    result = _attempt(fresh.item, fresh.perform, batch)
    return _after_failure(batch, begun, fresh.item, result) if result.outcome in ("blocked", "failed") else result


def _after_failure(batch: HomeBatch, begun: int, item: Item, failure: Result) -> Result:
    """Settle whatever the item left open, and report what really became of it."""
    state = batch.journal.state
    batch.operations.recover()
    own = list(state.intents)[begun:]
    if any(op in state.unfinished for op in own):
        return Result(item.key, "failed", f"{failure.reason}. Then run `dshdb recover`")
    if own and state.outcomes[own[-1]] == "done" and state.intents[own[-1]].key == item.key:
        return Result(item.key, "done", None, item.bytes)
    return failure


@contextmanager
def _deferring_interrupts() -> Iterator[Callable[[], bool]]:
    """The first Ctrl-C lets the current item finish. A second one stops at once, as a crash would."""
    interrupted = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield interrupted.is_set
        return

    def note(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    previous = signal.signal(signal.SIGINT, note)
    try:
        yield interrupted.is_set
    finally:
        signal.signal(signal.SIGINT, previous)
