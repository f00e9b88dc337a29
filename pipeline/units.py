"""Sizes, ages and dates as people type and read them."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

DAY = 86_400

_AMOUNT = re.compile(r"\s*(\d{1,15}(?:\.\d*)?|\.\d+)\s*([^\W\d]*)\s*")
_SIZES = {"": 1, "b": 1, "byte": 1, "bytes": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmgt", 1)
    for suffix, base in (("", 1024), ("ib", 1024), ("b", 1000))
}
_AGES = {
    spelling: seconds
    for spellings, seconds in (
        ("s sec secs second seconds 秒", 1),
        ("min mins minute minutes 分钟", 60),
        ("h hr hrs hour hours 小时 个小时", 3_600),
        ("d day days 天", DAY),
        ("w wk week weeks 周 星期 个星期", 7 * DAY),
        ("mo month months 个月", 30 * DAY),
        ("y yr year years 年", 365 * DAY),
    )
    for spelling in spellings.split()
} | {"": DAY}
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})日?(?:[ T]+(\d{1,2})(:.*))?", re.IGNORECASE)
_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:年|[-/.年](\d{1,2})(?:月份?)?)?")
# A bare number of four digits or more is a year or a date, and never a number of days.
_TIME_AGO = re.compile(r"(?:last |最近|过去|近)?(\d{1,3}|[\d.]+ ?[^\W\d]+?)(?: ago|以?前|以?内)?")


def parse_count(text: str, least: int, most: int) -> int:
    with suppress(ValueError):
        if least <= int(text) <= most:
            return int(text)
    raise ValueError(f"{text!r} is not a whole number from {least} to {most:,}.")


def parse_size(text: str) -> int:
    _require_plain_number(text)
    match = _AMOUNT.fullmatch(text.lower())
    if not match or match[2] not in _SIZES or Decimal(match[1]) * _SIZES[match[2]] >= 2**63:
        raise ValueError(f"{text!r} is not a size. Write it like 500KB, 64MiB or 1.5GB.")
    return int(Decimal(match[1]) * _SIZES[match[2]])


def parse_size_with_unit(text: str) -> int:
    """For a size that chooses conversations. 2048 is more often meant as megabytes than as bytes."""
    if (size := parse_size(text)) and not text.strip()[-1].isalpha():
        raise ValueError(f"{text!r} has no unit. Write it like {text.strip()}MiB, or {text.strip()}B for bytes.")
    return size


def _require_plain_number(text: str) -> None:
    if re.match(r"\s*[1-9]\d{0,2}\.\d{3}(?!\d)", text):
        raise ValueError(f"{text!r} is ambiguous, as the dot may separate thousands. Leave it out, or add a decimal.")


def parse_age(text: str) -> float:
    """Seconds. A bare number is days."""
    _require_plain_number(text)
    match = _AMOUNT.fullmatch(text.lower())
    if match and match[2] == "m":
        raise ValueError(f"{text!r} is an ambiguous age. Write {match[1]}min for minutes or {match[1]}mo for months.")
    if not match or match[2] not in _AGES:
        raise ValueError(f"{text!r} is not an age. Write it like 30d, 2w or 12h.")
    return float(Decimal(match[1]) * _AGES[match[2]])


def parse_time(text: str) -> datetime:
    """Year first, since 01/02/2026 is a different day in different countries."""
    iso = text.strip()
    if match := _YEAR_FIRST.fullmatch(iso):
        year, month, day, hour, rest = match.groups()
        iso = f"{year}-{month:0>2}-{day:0>2}" + (f"T{hour:0>2}{rest.upper()}" if hour else "")
    try:
        moment = datetime.fromisoformat(iso)
    except ValueError:
        raise ValueError(
            f"{text!r} is not a date. Write the year first, like 2026-10-31 or 2026-10-31 14:00."
        ) from None
    if not 1900 < moment.year < 9000:
        raise ValueError(f"{text!r} is not a date between the years 1900 and 9000.")
    return moment


def parse_moment(text: str, now: datetime) -> datetime:
    """A time, an age counted back from `now`, or the start of a day, month or year on the calendar of `now`."""
    typed = " ".join(unicodedata.normalize("NFKC", text).split())  # a Chinese keyboard may type wide digits
    if day := _named_day(typed.lower(), now.date()):
        return datetime(day.year, day.month, day.day)
    if period := _YEAR_OR_MONTH.fullmatch(typed):
        if not (1900 < int(period[1]) < 9000 and 1 <= int(period[2] or 1) <= 12):
            raise ValueError(f"{text!r} is not a year or a month. Write it like 2026 or 2026-10.")
        return datetime(int(period[1]), int(period[2] or 1), 1)
    if ago := _TIME_AGO.fullmatch(typed.lower()):
        if (age := parse_age(ago[1])) > 100 * 365 * DAY:
            raise ValueError(f"{text!r} is more than a hundred years ago.")
        return now.astimezone(UTC) - timedelta(seconds=age)
    try:
        return parse_time(typed)
    except ValueError as error:
        raise ValueError(f"{error} 2026-10, 30d and yesterday work too.") from None


def _named_day(name: str, today: date) -> date | None:
    monday, first = today - timedelta(today.weekday()), today.replace(day=1)
    days = {
        ("today", "今天", "今日"): today,
        ("yesterday", "昨天", "昨日"): today - timedelta(1),
        ("前天",): today - timedelta(2),
        ("this week", "本周", "这周"): monday,
        ("last week", "上周"): monday - timedelta(7),
        ("this month", "本月", "这个月"): first,
        ("last month", "上月", "上个月"): (first - timedelta(1)).replace(day=1),
        ("this year", "今年"): date(today.year, 1, 1),
        ("last year", "去年"): date(today.year - 1, 1, 1),
    }
    return next((day for names, day in days.items() if name in names), None)


def parse_zone(text: str) -> ZoneInfo:
    name = text.strip()
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name)
    for known in available_timezones():
        if known.lower() == name.lower():
            return ZoneInfo(known)
    raise ValueError(f"{text!r} is not a time zone. Use a name such as UTC or Asia/Shanghai.")


def zone_of_posix_rule(text: str) -> ZoneInfo | None:
    """$TZ may hold a rule such as CST-8 in place of a name, and DuckDB knows only names."""
    rule = re.fullmatch(r"(?:[A-Za-z]{3,}|<[^>]+>)([+-]?\d{1,2})(?::00)*(.*)", text.strip())
    if rule is None:
        return None
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(text.strip() if rule[2] else f"Etc/GMT{int(rule[1]):+}")  # both count hours to the west
    raise ValueError(f"TZ={text} is not the name of a time zone, so days may be wrong. Give one, like Asia/Shanghai.")


def format_size(size: float) -> str:
    for unit in ("B", "KiB", "MiB", "GiB"):
        if size < 1024:
            return f"{size:.0f} B" if unit == "B" else f"{size:.1f} {unit}"
        size /= 1024
    return f"{size:.1f} TiB"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
