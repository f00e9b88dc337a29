"""Carries out a plan: take the homes' locks, ask the same question again, run each item that still holds, finish up."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace

import msgspec

from ..catalog.gaps import vouched_locations
from ..catalog.query import column
from ..catalog.settings import LOCAL
from ..dsh import paths
from ..errors import DshdbError, Refused, describe
from ..journal import places
from ..journal.records import WISHING
from ..journal.runs import new_run
from ..notices import notice
from ..stages import Stage
from ..sync.update.catalog import Catalog
from . import labels, requests
from .actions import ACTIONS
from .actions.undo import can_be_undone
from .finishing import space
from .finishing.after_batch import finish_batch
from .finishing.recovery import recover_operations
from .finishing.waiting_deletes import settle_wishes
from .planning import propose, reading_for
from .plans import AlreadyDone, Blocked, Item, Pending, Plan, Result, about, cause
from .requests import AnyRequest
from .steps.batch import HomeBatch, Proposal, batch_for_looking, locked_batch, writable_homes
from .steps.titles import Titles

_EXISTING = "select session_key from sessions where state <> 'missing' union all select attachment_id from attachments"


@dataclass(frozen=True)
class _SecondAnswer:
    """What the plan's request comes to now."""

    proposals: dict[str, Proposal]
    existing_keys: set[str]
    titles: Titles

    def objection_to(self, item: Item) -> Result | None:
        """The item's result, unless exactly the same has been proposed again."""
        fresh = self.proposals.get(item.key)
        if fresh is None and item.key in self.existing_keys:
            return Result.of(item.key, "blocked", notice("change.no_longer_chosen"))
        if fresh is None:
            return Result.of(item.key, "already_done", notice("change.not_there"))
        if fresh.perform is None:
            return Result.of(item.key, fresh.item.outcome or "blocked", fresh.item.notice)
        if fresh.item.step != item.step:
            return Result.of(item.key, "blocked", notice("change.no_longer_chosen"))
        if fresh.item.source != item.source or fresh.item.revisions != item.revisions:
            has_other_members = (fresh.item.revisions.keys() ^ item.revisions.keys()) - {item.key}
            return Result.of(
                item.key, "blocked", notice("change.group_changed" if has_other_members else "change.changed")
            )
        if item.effect not in (None, fresh.item.effect):
            return Result.of(
                item.key,
                "blocked",
                notice(
                    "change.other_effect",
                    now=labels.effect(fresh.item.effect or ""),
                    planned=labels.effect(item.effect or ""),
                ),
            )
        return None


@dataclass(frozen=True)
class Run:
    results: list[Result]
    name: str | None  # as in the history; None if nothing was changed
    can_be_undone: bool  # at least in part
    freed_bytes: int
    trash_bytes: int  # what the trash holds now, in the homes that the plan was about
    reserved_bytes: int


def apply_plan(catalog: Catalog, plan: Plan, run: str | None = None) -> Run:
    """If the job is cancelled, the current item is finished, and each later one is reported as blocked."""
    _require_own_plan(catalog, plan)
    items = list({item.key: item for item in plan.items}.values())
    # Keyed in the plan's order. An item that is still open gets its real result below.
    results = {item.key: Result.of(item.key, item.outcome or "blocked", item.notice) for item in items}
    open_items = [item for item in items if not item.outcome]
    with ExitStack() as locks:
        batches = _lock_homes(catalog, {item.source for item in open_items}, run or new_run(), locks)
        if open_items:
            results |= {result.key: result for result in _apply_items(catalog, plan.request, open_items, batches)}
        for batch in batches.values():
            results |= {result.key: result for result in _finish(batch, set(results))}
        summed_up = _summed_up(list(results.values()), list(batches.values()), catalog)
        for batch in batches.values() if not catalog.job.is_cancelled else ():
            _settle_wishes(batch)
        return _with_titles(summed_up, list(batches.values()))


def _with_titles(run: Run, batches: list[HomeBatch]) -> Run:
    for batch in batches:
        batch.titles.in_warnings(batch.catalog.job)
        run = replace(run, results=list(map(batch.titles.in_result, run.results)))
    return run


def _settle_wishes(batch: HomeBatch) -> None:
    """They are no part of the plan, so they are only mentioned, and cannot make it fail."""
    try:
        for result in settle_wishes(batch):
            batch.catalog.job.remark(about(result))
    except (OSError, DshdbError, Blocked) as error:
        batch.warn(notice("trash.waiting_unknown", cause=error))


def _summed_up(results: list[Result], batches: list[HomeBatch], catalog: Catalog) -> Run:
    done = [intent for batch in batches for intent in batch.operations.done_in_this_run()]
    freed = sum(map(space.bytes_freed_by, done)) + sum(batch.swept_bytes for batch in batches)
    homes = [batch.home for batch in batches] or [paths.on_disk(catalog.home)]
    trash, reserved = sum(map(space.trash_size, homes)), sum(batch.journal.newly_reserved() for batch in batches)
    return Run(results, done[0].run if done else None, can_be_undone(done), freed, trash, reserved)


def preview(catalog: Catalog, plan: Plan) -> Plan:
    """The plan, with the outcome filled in for each item that could not be carried out right now."""
    _require_own_plan(catalog, plan)
    open_items = [item for item in plan.items if not item.outcome]
    if not open_items:
        return plan
    homes = writable_homes(catalog, only_local=all(item.source == LOCAL for item in open_items))
    batches = {source: batch_for_looking(catalog, source, home) for source, home in homes.items()}
    answer = _ask_again(catalog, plan.request, open_items, batches)

    def foreseen(item: Item) -> Item:
        if item.effect is None and item.key in answer.proposals:  # an earlier release saved the plan
            item = msgspec.structs.replace(item, effect=answer.proposals[item.key].item.effect)
        result = answer.objection_to(item)
        if result is None and (check := answer.proposals[item.key].check):
            result = _attempt(item, check, batches[item.source])
        if result is None or result.outcome == "done":
            return item
        return answer.titles.in_item(item.saying(result.notice, outcome=result.outcome))

    return msgspec.structs.replace(plan, items=[item if item.outcome else foreseen(item) for item in plan.items])


def _require_own_plan(catalog: Catalog, plan: Plan) -> None:
    if not paths.is_same(plan.home, catalog.home):
        raise Refused(notice("plan.other_home", planned=plan.home, home=catalog.home))


def _lock_homes(catalog: Catalog, sources: set[str], run: str, locks: ExitStack) -> dict[str, HomeBatch]:
    """A plan with nothing to do still writes the index edits that wait in the local home's journal."""
    if not sources and (catalog.home / places.JOURNAL).exists():
        sources = {LOCAL}
    batches = {}
    for source, home in writable_homes(catalog, only_local=sources <= {LOCAL}).items():
        if source in sources:
            batches[source] = locks.enter_context(locked_batch(catalog, source, home))
            batches[source].operations.run = run
            for result in recover_operations(batches[source]):
                catalog.job.warn(about(result))
    return batches


def _ask_again(
    catalog: Catalog, request: AnyRequest, items: list[Item], batches: dict[str, HomeBatch]
) -> _SecondAnswer:
    if isinstance(request, requests.Keyed) and request.keys:
        request = msgspec.structs.replace(request, keys=tuple(item.key for item in items), whole_keys=True)
    action = ACTIONS[type(request)]
    request = action.asked_again(request)
    with reading_for(catalog.for_job(catalog.job.to_the_end()), request) as connection:
        proposals = {proposal.item.key: proposal for proposal in propose(connection, request)}
        for source, batch in batches.items():
            batch.expect_sessions_of(connection)
            batch.vouched = vouched_locations(connection, source, action.vouched(request))
        return _SecondAnswer(proposals, set(column(connection, _EXISTING)), Titles().read(connection))


def _apply_items(
    catalog: Catalog, request: AnyRequest, items: list[Item], batches: dict[str, HomeBatch]
) -> list[Result]:
    answer, results = _ask_again(catalog, request, items, batches), []
    if ACTIONS[type(request)].frees_space or any(item.step == "purge" for item in items):
        # Purging must work on a full disk.
        for batch in batches.values():
            batch.journal.spend_reserve()
    for done, item in enumerate(items, 1):
        if catalog.job.is_cancelled:
            results.append(Result.of(item.key, "blocked", notice("change.not_started")))
        else:
            results.append(answer.objection_to(item) or _perform(answer.proposals[item.key], batches[item.source]))
        catalog.job.report(Stage(notice("change.stage")), done, len(items))
    return results


def _attempt(item: Item, step: Callable[[HomeBatch], object], batch: HomeBatch) -> Result:
    try:
        batch.guards.refresh()
        returned = step(batch)
    except (Blocked, DshdbError) as blocked:
        return Result.of(item.key, "blocked", blocked.notice)
    except OSError as error:
        return Result.of(item.key, "failed", describe(error))
    if isinstance(returned, AlreadyDone):
        return Result.of(item.key, "already_done", returned.notice)
    if isinstance(returned, Pending):
        return Result.of(item.key, "pending", returned.notice)
    return Result.of(item.key, "done", None, returned if isinstance(returned, int) else item.bytes)


def _perform(proposal: Proposal, batch: HomeBatch) -> Result:
    """After a failure, what the item left open is recovered, and the result says what really became of it."""
    assert proposal.perform
    item, journal = proposal.item, batch.journal.state
    earlier_operations = len(journal.intents)
    with batch.operations.with_effect(item.effect):
        result = _attempt(item, proposal.perform, batch)
    if result.outcome in ("done", "already_done", "pending"):
        return result
    batch.operations.recover()
    own = list(journal.intents.values())[earlier_operations:]
    if any(intent.op in journal.unfinished for intent in own):
        return Result.of(item.key, "failed", notice("change.then_recover", cause=result.notice))
    if own and (own[-1].key == item.key or own[-1].undoes) and journal.outcomes[own[-1].op] == "done":
        return Result.of(item.key, "pending" if own[-1].action == WISHING else "done", None, item.bytes)
    return result


def _finish(batch: HomeBatch, planned_keys: set[str]) -> list[Result]:
    """An attachment that the plan did not name is mentioned, but gets no row unless something went wrong."""
    try:
        results = finish_batch(batch)
    except (OSError, DshdbError, Blocked) as error:
        failed_keys = (f"{batch.source}:cleanup", *batch.to_unlink & planned_keys)
        return [Result.of(key, "failed", notice("change.then_recover", cause=cause(error))) for key in failed_keys]
    reported = []
    for result in results:
        if result.key in planned_keys or result.outcome == "failed":
            reported.append(result)
        else:
            batch.catalog.job.remark(
                notice("collect.about", key=result.key, reason=result.notice or notice("collect.removed"))
            )
    return reported
