"""The one screen that explains a bill."""

import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping

from ...service.measure.why import Finding, Part, Why
from ..text import one_line, width_of, wrapped
from ..words import _, counted, listed, told
from .layout import Column, cut, table_lines

_MOST_PARTS = 7
_LONGEST_NAME = 40


def why_lines(bill: Why) -> Iterator[str]:
    if not bill.calls:
        yield (_("No model calls could be read.") if bill.is_partial else _("No model calls were made.")) + "\n"
        return
    width = max(60, shutil.get_terminal_size().columns)
    amount = _money(bill.costs) if bill.costs else _("no price")
    total = _("at least {amount}", amount=amount) if bill.is_partial and bill.costs else amount
    calls = counted("{count} model call", "{count} model calls", bill.calls)
    yield (
        _("Total: {cost}, for {tokens:,} tokens in {calls}", cost=total, tokens=bill.total_tokens, calls=calls) + "\n\n"
    )
    yield from _parts_table(bill.parts)
    yield "\n"
    if not bill.findings:
        yield (
            _("Nothing to save was found: no cache miss, long output or peak price comes to a hundredth of this.")
            + "\n"
        )
        return
    yield _("Where less could have been paid (these may overlap):") + "\n"
    for number, finding in enumerate(bill.findings, 1):
        lines = [line for text in _sentences(finding) for line in _fitted(one_line(text), width - 3)]
        for place, line in enumerate(lines):
            yield f"{'   ' if place else f'{number}. '}{line}\n"


def _fitted(text: str, width: int) -> list[str]:
    return wrapped(text, width) if width_of(text) > width else [text]


def _money(costs: Mapping[str, float]) -> str:
    """One call costs a fraction of a cent, which must not look free."""
    return " + ".join(f"{currency} {cost:,.{2 if cost >= 1 else 4}f}" for currency, cost in sorted(costs.items()))


def _parts_table(parts: list[Part]) -> Iterator[str]:
    shown = parts if len(parts) <= _MOST_PARTS + 1 else parts[:_MOST_PARTS]
    rows = [(cut(one_line(told(part.label_notice)), _LONGEST_NAME), [part]) for part in shown]
    if rest := parts[len(shown) :]:
        rows.append((_("{count} smaller parts", count=len(rest)), rest))
    columns = [
        Column("part", _("Where it went (estimated)"), [label for label, _own in rows]),
        Column("tokens", _("Tokens"), [f"{sum(part.tokens for part in own):,}" for _label, own in rows], True),
        Column("cost", _("Cost"), [_money(_costs_of(own)) or "-" for _label, own in rows], True),
        Column("share", _("Share"), [_share_of(own, parts) for _label, own in rows], True),
    ]
    for column in columns:
        column.width = column.full_width
    return table_lines(columns)


def _share_of(own: list[Part], every: list[Part]) -> str:
    """A part without a price has an unknown share of the cost, and not none."""
    return "-" if _costs_of(every) and not _costs_of(own) else f"{sum(part.share for part in own):.0%}"


def _costs_of(parts: list[Part]) -> Mapping[str, float]:
    costs: dict[str, float] = defaultdict(float)
    for part in parts:
        for currency, cost in part.costs.items():
            costs[currency] += cost
    return costs


def _sentences(finding: Finding) -> Iterator[str]:
    is_priced = finding.currency is not None and finding.cost is not None
    amount = _money({finding.currency or "": finding.cost or 0}) if is_priced else _("(no price)")
    yield f"{amount}  {told(finding.notice)}"
    yield told(finding.remedy_notice)
    if finding.session_key:
        turn = [] if finding.turn is None else [_("turn {turn}", turn=finding.turn)]
        title = [cut(finding.title, _LONGEST_NAME)] if finding.title else []
        yield f"→ {listed([*title, *turn, finding.session_key])}"
