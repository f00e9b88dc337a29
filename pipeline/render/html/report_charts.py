"""The report's tokens over time, as bars that each say which days they cover."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from ...service.results import Row
from ..words import N_, _

BUCKETS = {
    "cache_read_tokens": N_("Cache read"),
    "cache_write_tokens": N_("Cache write"),
    "input_tokens": N_("Input"),
    "output_tokens": N_("Output"),
}
_COUNTS = (*BUCKETS, "total_tokens")
_MAX_BARS = 120
_RECENT_DAYS = 60


class _Period(NamedTuple):
    title: str
    longest: int  # in days
    start_of: Callable[[date], date]
    label: Callable[[date], str]


_DAY = _Period(N_("Tokens per day"), 1, lambda day: day, str)
_PERIODS = (
    _DAY,
    _Period(
        N_("Tokens per week"), 7, lambda day: day - timedelta(day.weekday()), lambda day: _("Week of {day}", day=day)
    ),
    _Period(N_("Tokens per month"), 31, lambda day: day.replace(day=1), lambda day: str(day)[:7]),
    _Period(N_("Tokens per year"), 366, lambda day: day.replace(month=1, day=1), lambda day: str(day.year)),
)


class Chart(NamedTuple):
    title: str
    bars: list[Row]


def charts(days: list[Row]) -> list[Chart]:
    """The whole history in the shortest period that fits. If that is not the day, the last days follow."""
    days = [day for day in days if day["total_tokens"]]
    if not days:
        return []
    first, last = days[0]["day"], days[-1]["day"]
    period = next((each for each in _PERIODS if (last - first).days < each.longest * _MAX_BARS), _PERIODS[-1])
    whole = Chart(_(period.title), _bars(days, first, period))
    if period is _DAY:
        return [whole]
    recent = _bars(days, last - timedelta(_RECENT_DAYS - 1), _DAY)
    return [whole, Chart(_("Tokens per day, in the {days} days up to {last}", days=_RECENT_DAYS, last=last), recent)]


def _bars(days: list[Row], first: date, period: _Period) -> list[Row]:
    """Every period gets a bar, so that quiet ones show as gaps."""
    bars: dict[date, Row] = {}
    start, last = period.start_of(first), period.start_of(days[-1]["day"])
    while True:
        bars[start] = {"label": period.label(start), **dict.fromkeys(_COUNTS, 0)}
        if start >= last:
            break
        start = period.start_of(start + timedelta(period.longest))
    for day in days:
        if bar := bars.get(period.start_of(day["day"])):
            for name in _COUNTS:
                bar[name] += day[name] or 0
    return list(bars.values())


def by_month(days: list[Row]) -> dict[str, list[Row]]:
    """The days with calls, newest first."""
    months: dict[str, list[Row]] = {}
    for day in reversed(days):
        if day["calls"]:
            months.setdefault(str(day["day"])[:7], []).append(day)
    return months
