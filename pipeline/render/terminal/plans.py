"""Plans and their results, for people."""

from collections.abc import Iterator, Sequence
from datetime import tzinfo

import msgspec

from ...service.cleanup import changes
from ...service.cleanup.changes import Applied, Effect, Item, Plan, Result, Step, requests
from ...units import format_size
from ..words import N_, _, counted, sentences, told
from .formats import Table, render

_COLUMNS = (
    *("key", "title", "subagents", "bytes", "outcome", "reason"),
    *("workspace", "last_active_at", "step", "is_reversible", "keep_reason", "effect"),
)
_SHOWN = ("key", "title", "workspace", "last_active_at", "subagents", "bytes", "effect", "outcome", "reason")
STEPS: dict[Step, str] = {
    "purge": N_("Remove from the trash for good"),
    "trash": N_("Move to the trash"),
    "compress": N_("Compress"),
    "set_aside": N_("Set orphans aside"),
    "remove": N_("Remove residue for good"),
}
EFFECTS: dict[Effect | None, str] = {
    "reversible": N_("This can be undone."),
    "lossless": N_("This cannot be undone, but nothing is lost."),
    "destructive": N_("This cannot be undone."),
}
_DONE: dict[Step, str] = {
    "compress": N_("{step}: done for {amount} saved."),
    "purge": N_("{step}: done for {amount}, and any caches and attachments that only they used."),
}
_MOST_LISTED = 10  # of the steps that touch no conversation's text


def items(count: int) -> str:
    return counted("{count} item", "{count} items", count)


def question(plan: Plan) -> str:
    return told(changes.plan_title(plan))


def plan_table(items: Sequence[Item], zone: tzinfo | None) -> Table:
    rows = [
        msgspec.structs.asdict(item)
        | {
            "last_active_at": item.last_active_at and _in_zone(item, zone),
            "is_reversible": item.is_reversible,
            "keep_reason": _keep_reason(item.step),
        }
        for item in items
    ]
    return Table.of(rows, _COLUMNS, [name for name in _SHOWN if name == "key" or any(row[name] for row in rows)])


def _keep_reason(step: Step | None) -> str | None:
    """A command that reads these rows as a list of keys then leaves the conversation out."""
    return "only compressed" if step == "compress" else None


def _in_zone(item: Item, zone: tzinfo | None) -> object:
    assert item.last_active_at
    try:
        return item.last_active_at.astimezone(zone)
    except (OSError, OverflowError):  # Windows knows local time only from 1970 to 3000
        return item.last_active_at


def plan_lines(plan: Plan, zone: tzinfo | None, fit: bool) -> Iterator[str]:
    """A clean-up has a table for each step, and ends with all the steps at a glance."""
    if not isinstance(plan.request, requests.Clean):
        yield from render(plan_table(plan.items, zone), "table", fit)
        return
    at_a_glance = []
    for step, heading in STEPS.items():
        taken = sorted((item for item in plan.items if item.step == step), key=lambda item: not item.outcome)
        shown = taken if step in ("purge", "trash") else taken[:_MOST_LISTED]
        if shown:
            yield _("{step}:", step=_(heading)) + "\n"
            yield from render(plan_table(shown, zone), "table", fit)
            if more := len(taken) - len(shown):
                yield _("… and {count:,} more.", count=more) + "\n"
            yield "\n"
        if doable := [item for item in taken if not item.outcome]:
            total = _("{step}: {amount}.", step=_(heading), amount=told(changes.amount(doable)))
            at_a_glance.append(sentences(total, _(EFFECTS.get(doable[0].effect, ""))) + "\n")
    yield from at_a_glance


def results_table(results: Sequence[Result]) -> Table:
    return Table.of([msgspec.structs.asdict(result) for result in results], Result.__struct_fields__)


def clean_results_table(plan: Plan, results: Sequence[Result]) -> Table:
    steps = {item.key: item.step for item in plan.items}
    rows = [
        msgspec.structs.asdict(result) | {"step": (step := steps.get(result.key)), "keep_reason": _keep_reason(step)}
        for result in results
    ]
    return Table.of(rows, (*Result.__struct_fields__, "step", "keep_reason"))


def clean_result_lines(plan: Plan, applied: Applied, fit: bool) -> Iterator[str]:
    """Only what was not done is listed, since the plan listed the rest."""
    if undone := [result for result in applied.results if result.outcome != "done"]:
        yield from render(results_table(undone), "table", fit)
    steps = {item.key: item.step for item in plan.items}
    for step, heading in STEPS.items():
        if done := [result for result in applied.results if result.outcome == "done" and steps.get(result.key) == step]:
            line = _DONE.get(step, N_("{step}: done for {amount}."))
            yield _(line, step=_(heading), amount=told(changes.amount(done))) + "\n"


def space_line(applied: Applied) -> str:
    sizes = {"freed": format_size(applied.freed_bytes), "trash": format_size(applied.trash_bytes)}
    if applied.trash_bytes:
        line = _("Freed {freed}. The trash holds {trash}, until `dshdb trash empty`.", **sizes)
    else:
        line = _("Freed {freed}. The trash holds {trash}.", **sizes)
    if applied.reserved_bytes:
        reserved = format_size(applied.reserved_bytes)
        return _("dshdb has put {size} by, so that it works on a full disk.", size=reserved) + f"\n{line}"
    return line
