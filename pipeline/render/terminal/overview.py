"""The one screen that `dshdb` alone prints."""

import shutil
import textwrap
from collections.abc import Iterator

from ...service.measure.overview import NextStep, Overview
from ...units import format_size, plural
from ..text import one_line
from .plans import STEPS

_LABEL_WIDTH = 16
_MOST_PROBLEMS = 3
_NEXT: dict[NextStep, tuple[str, str]] = {
    "recover": ("recover", "ends the change that was interrupted"),
    "doctor": ("doctor", "gives a remedy for each problem"),
    "policy": ("policy", "checks the policy, once you have corrected it"),
    "clean": ("clean", "shows what could go, and asks"),
    "empty_trash": ("trash empty", "shows what the trash holds, and asks"),
    "list": ("list", "shows your conversations"),
}


def overview_lines(overview: Overview, program: str) -> Iterator[str]:
    """`program` is how to call dshdb on this home."""
    width = max(60, shutil.get_terminal_size().columns) - _LABEL_WIDTH
    for label, values in _sections(overview, program):
        # Paths and commands stay on one line, so that they can be copied.
        is_prose = label not in ("Home", "Homes found", "Next")
        lines = [
            line
            for value in map(one_line, values)
            for line in (
                textwrap.wrap(value, width, break_long_words=False, break_on_hyphens=False) if is_prose else [value]
            )
        ]
        for number, line in enumerate(lines):
            yield f"{'' if number else label:<{_LABEL_WIDTH}}{line}\n"


def _sections(overview: Overview, program: str) -> Iterator[tuple[str, list[str]]]:
    at_least = "at least " if overview.is_partial else ""
    yield "Home", [overview.home]
    yield (
        "Homes found",
        [*overview.homes_elsewhere, "Choose one with --home DIR or $DSH_HOME."] if overview.homes_elsewhere else [],
    )
    yield "Not counted", [f"the sources {', '.join(overview.other_homes)}"] if overview.other_homes else []
    counts = f"{overview.conversations:,}, with {plural(overview.subagents, 'subagent')}"
    yield "Conversations", [f"{at_least}{counts}; {overview.trashed:,} in the trash"]
    in_all = (
        f"{format_size(sum(overview.disk.values()))}, and {format_size(overview.catalog_bytes)} for dshdb's catalog"
    )
    yield "Disk", [in_all, *(f"{format_size(size):>10}  {kind}" for kind, size in overview.disk.items())]
    yield "This month", [_month(overview, at_least)]
    yield "Could go", list(_could_go(overview))
    yield "Host", [f"running ({overview.host})" if overview.host else "not running"]
    yield "Problems", _problems(overview)
    command, effect = _NEXT[overview.next_step]
    yield "Next", [f"{program} {command}", f"{effect}; `dshdb --help` lists every command"]


def _could_go(overview: Overview) -> Iterator[str]:
    rule = "your policy" if overview.has_policy else "the starter policy"
    if overview.steps is None:
        yield "unknown; see the problems"
    elif not overview.steps:
        yield f"nothing, by {rule}"
    else:
        yield f"by {rule}:"
    for total in overview.steps or ():
        amount = f"{plural(total.count, 'item')} ({format_size(total.bytes)})"
        if total.blocked:
            amount = f"at least {amount}" if total.count else "unknown; `dshdb clean --dry-run` says why"
        yield f"{STEPS[total.step]}: {amount}"
    if not any(total.step == "set_aside" for total in overview.steps or ()):
        if overview.orphans is None:
            yield "unknown for orphaned attachments; see the problems"
        elif overview.orphans.count:
            size, count = format_size(overview.orphans.bytes), plural(overview.orphans.count, "orphaned attachment")
            yield f"{size} in {count}, by `dshdb gc attachments`"
    yield f"{format_size(overview.disk.get('trash', 0))} in the trash"


def _month(overview: Overview, at_least: str) -> str:
    if (month := overview.month) is None:
        return "unknown; see the problems"
    if not month.calls:
        return "no model call that could be read" if at_least else "no model calls"
    cost = " + ".join(f"{currency} {cost:,.{2 if cost >= 1 else 4}f}" for currency, cost in month.costs.items())
    unpriced = f", without {plural(month.unpriced_calls, 'call')} of unknown price" if month.unpriced_calls else ""
    spent = f"{cost}{unpriced}" if cost else "cost unknown"
    return f"{at_least}{plural(month.total_tokens, 'token')} in {plural(month.calls, 'call')}; {spent}"


def _problems(overview: Overview) -> list[str]:
    lines = [f"{row['problem']}: {row['subject']}" for row in overview.problems[:_MOST_PROBLEMS]]
    if more := len(overview.problems) - len(lines):
        lines.append(f"and {more:,} more")
    lines += [" ".join(overview.policy_error.split())] if overview.policy_error else []
    if not lines and overview.orphans is None:
        lines = ["a file is too large to search on the way; `dshdb orphans attachments` does"]
    return lines or ["none"]
