"""The one screen that `dshdb` alone prints."""

import shutil
from collections.abc import Iterator

from ...service.measure.overview import NextStep, Overview
from ...units import format_size
from ..text import one_line, padded, width_of, wrapped
from ..words import N_, _, counted, listed, told
from .findings import kind_lines
from .labels import label
from .plans import STEPS, items

_LABEL_WIDTH = 16
_MOST_PROBLEMS = 3
_NEXT: dict[NextStep, tuple[str, str]] = {
    "recover": ("recover", N_("ends the change that was interrupted")),
    "doctor": ("doctor", N_("gives a remedy for each problem")),
    "policy": ("policy", N_("checks the policy, once you have corrected it")),
    "clean": ("clean", N_("shows what could go, and asks")),
    "empty_trash": ("trash empty", N_("shows what the trash holds, and asks")),
    "list": ("list", N_("shows your conversations")),
}


def overview_lines(overview: Overview, program: str) -> Iterator[str]:
    """`program` is how to call dshdb on this home."""
    width = max(60, shutil.get_terminal_size().columns) - _LABEL_WIDTH
    for heading, values in _sections(overview, program):
        # Paths and commands stay on one line, so that they can be copied.
        is_prose = heading not in (_("Home"), _("Homes found"), _("Next"))
        lines = [
            line
            for value in map(one_line, values)
            for line in (wrapped(value, width) if is_prose and width_of(value) > width else [value])
        ]
        for number, line in enumerate(lines):
            yield f"{padded('' if number else heading, _LABEL_WIDTH)}{line}\n"


def _sections(overview: Overview, program: str) -> Iterator[tuple[str, list[str]]]:
    yield _("Home"), [overview.home]
    if overview.homes_elsewhere:
        yield _("Homes found"), [*overview.homes_elsewhere, _("Choose one with --home DIR or $DSH_HOME.")]
    if overview.other_homes:
        yield _("Not counted"), [_("the sources {names}", names=listed(overview.other_homes))]
    counts = _(
        "{conversations:,}, with {subagents}; {trashed:,} in the trash",
        conversations=overview.conversations,
        subagents=counted("{count} subagent", "{count} subagents", overview.subagents),
        trashed=overview.trashed,
    )
    blank = [_("blank, and so not listed by DSH: {count:,}", count=overview.blank)] if overview.blank else []
    yield _("Conversations"), [_at_least(counts) if overview.is_partial else counts, *blank]
    if overview.waiting_deletes:
        waiting = [f"{row['session_key']}  {row['title'] or ''}".rstrip() for row in overview.waiting_deletes]
        how_to_keep = _("These go to the trash once DSH is done with them. `dshdb delete --cancel KEY` keeps one.")
        yield _("Waiting"), [*waiting, how_to_keep]
    home, catalog = format_size(sum(overview.disk.values())), format_size(overview.catalog_bytes)
    parts = [f"{format_size(size):>10}  {label('category', kind)}" for kind, size in overview.disk.items()]
    yield _("Disk"), [_("{home}, and {catalog} for dshdb's catalog", home=home, catalog=catalog), *parts]
    yield _("This month"), [_month(overview)]
    if overview.budgets:
        yield _("Budgets"), [told(row["notice"]) for row in overview.budgets]
    yield _("Could go"), list(_could_go(overview))
    sign = overview.host_notice
    yield _("Host"), [_("running ({sign})", sign=told(sign)) if sign else _("not running")]
    yield _("Problems"), _problems(overview)
    command, effect = _NEXT[overview.next_step]
    yield _("Next"), [f"{program} {command}", _("{effect}; `dshdb --help` lists every command", effect=_(effect))]


def _at_least(amount: str) -> str:
    return _("at least {amount}", amount=amount)


def _could_go(overview: Overview) -> Iterator[str]:
    rule = _("your policy") if overview.has_policy else _("the starter policy")
    if overview.steps is None:
        yield _("unknown; see the problems")
    elif not overview.steps:
        yield _("nothing, by {policy}", policy=rule)
    else:
        yield _("by {policy}:", policy=rule)
    for total in overview.steps or ():
        amount = _("{items} ({size})", items=items(total.count), size=format_size(total.bytes))
        if total.blocked:
            amount = _at_least(amount) if total.count else _("unknown; `dshdb clean --dry-run` says why")
        yield _("{name}: {value}", name=_(STEPS[total.step]), value=amount)
    if not any(total.step == "set_aside" for total in overview.steps or ()):
        if overview.orphans is None:
            yield _("unknown for orphaned attachments; see the problems")
        elif overview.orphans.count:
            yield counted(
                "{size} in {count} orphaned attachment, by `dshdb gc attachments`",
                "{size} in {count} orphaned attachments, by `dshdb gc attachments`",
                overview.orphans.count,
                size=format_size(overview.orphans.bytes),
            )
    yield _("{size} in the trash", size=format_size(overview.disk.get("trash", 0)))


def _month(overview: Overview) -> str:
    if (month := overview.month) is None:
        return _("unknown; see the problems")
    if not month.calls:
        return _("no model call that could be read") if overview.is_partial else _("no model calls")
    cost = " + ".join(f"{currency} {cost:,.{2 if cost >= 1 else 4}f}" for currency, cost in month.costs.items())
    if cost and month.unpriced_calls:
        cost = counted(
            "{cost}, without {count} call of unknown price",
            "{cost}, without {count} calls of unknown price",
            month.unpriced_calls,
            cost=cost,
        )
    spent = _(
        "{tokens} in {calls}; {cost}",
        tokens=counted("{count} token", "{count} tokens", month.total_tokens),
        calls=counted("{count} call", "{count} calls", month.calls),
        cost=cost or _("cost unknown"),
    )
    return _at_least(spent) if overview.is_partial else spent


def _problems(overview: Overview) -> list[str]:
    kinds = kind_lines(overview.problems)
    lines = kinds[:_MOST_PROBLEMS]
    if more := len(kinds) - len(lines):
        lines.append(_("and {count:,} more", count=more))
    if overview.policy_error_notice:
        lines.append(" ".join(told(overview.policy_error_notice).split()))
    if not lines and overview.orphans is None:
        lines = [_("a file is too large to search on the way; `dshdb orphans attachments` does")]
    if overview.unchecked:
        lines.append(
            counted(
                "{count} file has not been checked yet; `dshdb doctor` does that",
                "{count} files have not been checked yet; `dshdb doctor` does that",
                overview.unchecked,
            )
        )
    return lines or [_("none")]
