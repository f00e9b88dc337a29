"""Plans and their results, for people."""

from collections.abc import Iterator, Sequence
from datetime import tzinfo

import msgspec

from ...service.cleanup.changes import Applied, Effect, Item, Plan, Result, Step, requests
from ...units import format_size, plural
from .formats import Table, render

_COLUMNS = (
    *("key", "title", "subagents", "bytes", "outcome", "reason"),
    *("workspace", "last_active_at", "step", "is_reversible", "keep_reason", "effect"),
)
_SHOWN = ("key", "title", "workspace", "last_active_at", "subagents", "bytes", "effect", "outcome", "reason")
STEPS: dict[Step, str] = {
    "purge": "Remove from the trash for good",
    "trash": "Move to the trash",
    "compress": "Compress",
    "set_aside": "Set orphans aside",
    "remove": "Remove residue for good",
}
EFFECTS: dict[Effect | None, str] = {
    "reversible": "This can be undone.",
    "lossless": "This cannot be undone, but nothing is lost.",
    "destructive": "This cannot be undone.",
}
_WITH_THE_SIZE = {"compress": " saved", "purge": ", and any caches and attachments that only they used"}
_MOST_LISTED = 10  # of the steps that touch no conversation's text


def amount(items: Sequence[Item | Result]) -> str:
    size = sum(item.bytes for item in items)
    return plural(len(items), "item") + (f" ({format_size(size)})" if size else "")


def question(plan: Plan) -> str:
    """Whatever the request, it names what is destroyed."""
    doable = [item for item in plan.items if not item.outcome]
    words, destroyed = _request_in_words(plan, amount(doable)), [i for i in doable if i.effect == "destructive"]
    return f"{words}, deleting {amount(destroyed)} PERMANENTLY" if destroyed and "PERMANENTLY" not in words else words


def _request_in_words(plan: Plan, what: str) -> str:
    match request := plan.request:
        case requests.Delete(when_closed=True):
            backup = ", after a backup" if request.disposal.backup else ""
            return f"Move {what} to the trash, now or once the host closes it{backup}"
        case requests.CancelDelete():
            return f"Take back the waiting delete of {what}"
        case requests.Delete() | requests.Prune() | requests.CollectSubagents():
            words = f"Delete {what} PERMANENTLY" if request.disposal.permanent else f"Move {what} to the trash"
            return words + (", after a backup" if request.disposal.backup else "")
        case requests.CollectAttachments() | requests.CollectResidue():
            return f"Delete {what} PERMANENTLY" if request.permanent else f"Set {what} aside until `trash empty`"
        case requests.Purge() | requests.EmptyTrash():
            return f"Delete {what} PERMANENTLY"
        case requests.Flag():
            return f"{request.verb.capitalize()} {what}"
        case requests.Rename():
            return f"Rename {what} to {request.title!r}"
        case requests.Tag():
            return f"Tag {what} as {request.tag}" if request.verb == "tag" else f"Take the tag {request.tag} off {what}"
        case requests.Clean():
            return f"Clean up {what}"
        case requests.InstallPlugin():
            reads = any(item.key == "mcp" and not item.outcome for item in plan.items)
            return f"Install {what} in DSH" + (", letting the model read past conversations" if reads else "")
        case requests.RemovePlugin():
            return f"Take {what} out of DSH"
        case requests.Undo():
            return f"Undo {what} of the run {request.run}"
        case _:
            return f"{type(request).__name__} {what}"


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
        items = sorted((item for item in plan.items if item.step == step), key=lambda item: not item.outcome)
        listed = items if step in ("purge", "trash") else items[:_MOST_LISTED]
        if listed:
            yield f"{heading}:\n"
            yield from render(plan_table(listed, zone), "table", fit)
            yield f"… and {len(items) - len(listed):,} more.\n\n" if len(items) > len(listed) else "\n"
        if doable := [item for item in items if not item.outcome]:
            at_a_glance.append(f"{heading}: {amount(doable)}. {EFFECTS.get(doable[0].effect, '')}\n")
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
            yield f"{heading}: done for {amount(done)}{_WITH_THE_SIZE.get(step, '')}.\n"


def space_line(applied: Applied) -> str:
    line = f"Freed {format_size(applied.freed_bytes)}. The trash holds {format_size(applied.trash_bytes)}"
    line += ", until `dshdb trash empty`." if applied.trash_bytes else "."
    if applied.reserved_bytes:
        return f"dshdb has put {format_size(applied.reserved_bytes)} by, so that it works on a full disk.\n{line}"
    return line
