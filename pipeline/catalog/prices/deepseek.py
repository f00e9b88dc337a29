"""DeepSeek's calendar of peak hours, which the list of prices cannot express."""

import functools
from datetime import UTC, date, datetime, time
from decimal import Decimal

from msgspec.structs import replace

from .rule import RATES, Rule

# These hours fall on the same day in Beijing as in UTC.
_PEAK_HOURS = ((1, 4), (6, 10))
PEAK_STARTS = tuple(time(start, tzinfo=UTC) for start, _ in _PEAK_HOURS)
_ON_ALL_DAYS = date(2026, 8, 17), date(2026, 8, 22)
_ON_WORKING_DAYS_FROM = date(2026, 8, 23)


def peak_rules(off_peak: Rule) -> list[Rule]:
    """Twice the off-peak price, during the peak hours of the days on which that price is in force."""
    rates = {name: rate and format(2 * Decimal(rate), "f") for name in RATES for rate in [getattr(off_peak, name)]}
    peak, (first, last) = replace(off_peak, priority=off_peak.priority + 1, **rates), _ON_ALL_DAYS
    on_all_days = replace(peak, valid_from=max(first, peak.valid_from), valid_through=last)
    on_working_days = replace(
        peak, valid_from=max(_ON_WORKING_DAYS_FROM, peak.valid_from), weekdays=(1, 2, 3, 4, 5), except_days=_holidays()
    )
    return [
        replace(days, from_minute=start * 60, until_minute=end * 60)
        for days in (on_all_days, on_working_days)
        if days.valid_from <= days.valid_through
        for start, end in _PEAK_HOURS
    ]


@functools.cache
def _holidays() -> tuple[date, ...]:
    from holidays import country_holidays

    years = range(_ON_WORKING_DAYS_FROM.year, datetime.now(UTC).year + 2)
    return tuple(sorted(country_holidays("CN", years=years)))
