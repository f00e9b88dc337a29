"""What --since and --until take."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from dshdb.units import parse_moment

from ..builder import Log

NOW = datetime(2027, 1, 1, 0, 30, tzinfo=ZoneInfo("Asia/Shanghai"))  # a Friday, and still 2026 in UTC


@pytest.mark.parametrize(
    ("spellings", "moment"),
    [
        (["today", " Today ", "今天", "this month", "今年", "2027", "2027年"], datetime(2027, 1, 1)),
        (["yesterday", "昨天", "2026-12-31", "20261231", "2026年12月31日"], datetime(2026, 12, 31)),
        (["2026-12", "2026/12", "2026.12", "2026年12月", "\uff12026年12月", "上个月"], datetime(2026, 12, 1)),
        (["this week", "本周"], datetime(2026, 12, 28)),
        (["30d", "30", "30 days ago", "last 30 days", "30天", "30天前", "最近30天", "1个月"], NOW - timedelta(30)),
        (["2026-12-31T10:00Z"], datetime(2026, 12, 31, 10, tzinfo=UTC)),
    ],
)
def test_spellings(spellings, moment):
    assert {parse_moment(spelling, NOW) for spelling in spellings} == {moment}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a date"),
        ("202612", "not a date"),
        ("2026-13", "not a year or a month"),
        ("12月", "not an age"),
        ("3m", "ambiguous"),
        ("99999999y", "hundred years"),
    ],
)
def test_what_is_unclear_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_moment(text, NOW)


def test_today_is_in_the_zone_wherever_that_is_given(dsh, home):
    """At any hour, one of these two zones has another date than the system."""
    for zone in ("Etc/GMT-14", "Etc/GMT+12"):
        midnight = datetime.now(ZoneInfo(zone)).replace(hour=0, minute=0, second=0).timestamp()
        home.add(Log("before").as_of(midnight - 60))
        home.add(Log("after").as_of(midnight + 60))
        assert dsh.ids("list", "--since", "today", "--tz", zone) == ["after"]
