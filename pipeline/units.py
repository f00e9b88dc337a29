"""Sizes, ages and dates as people type and read them."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from .notices import NoticeError, notice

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
        ("s sec secs second seconds 秒 秒钟", 1),
        ("min mins minute minutes 分钟", 60),
        ("h hr hrs hour hours 小时 个小时 钟头 个钟头", 3_600),
        ("d day days 天", DAY),
        ("w wk week weeks 周 星期 个星期 礼拜 个礼拜", 7 * DAY),
        ("mo month months 个月", 30 * DAY),
        ("y yr year years 年", 365 * DAY),
    )
    for spelling in spellings.split()
} | {"": DAY}
_YEAR_FIRST = re.compile(
    r"(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})[日号]?(?:(?:[ Tt]+|(?<=[日号]))(\d{1,2})(:.*))?", re.IGNORECASE
)
_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:年|[-/.年](\d{1,2})(?:月份?)?)?")
# A bare number of four digits or more is a year or a date, and never a number of days.
_TIME_AGO = re.compile(r"(?:last |最近|过去|近)?(\d{1,3}|[\d.]+ ?[^\W\d]+?)(?: ago|[以之]?[前内])?")
_WITHOUT_YEAR = re.compile(r"(今年|去年|前年)?(\d{1,2})月(?:份|(\d{1,2})[日号]?( ?\d{1,2}:.*)?)?")
_YEARS_BACK = {"今年": 0, "去年": 1, "前年": 2}
_WEEKDAY = re.compile(r"(上{0,2}|本|这)个?(?:周|星期|礼拜)([1-6日天])")
_CHINESE_DIGITS = str.maketrans("〇零一二两三四五六七八九", "001223456789")
_CHINESE_NUMBER = re.compile(r"(?<!\d)(?=\d?十|\d百)(?:(\d)百0?)?(?:(\d?)(十))?(\d?)(?![\d十百])")


class BadValue(NoticeError, ValueError):
    """What was typed is not a value of the kind that was asked for."""


def parse_count(text: str, least: int, most: int) -> int:
    with suppress(ValueError):
        if least <= int(text) <= most:
            return int(text)
    raise BadValue(notice("value.not_a_count", text=repr(text), least=least, most=most))


def parse_size(text: str) -> int:
    _require_plain_number(text)
    match = _AMOUNT.fullmatch(text.lower())
    if not match or match[2] not in _SIZES or Decimal(match[1]) * _SIZES[match[2]] >= 2**63:
        raise BadValue(notice("value.not_a_size", text=repr(text)))
    return int(Decimal(match[1]) * _SIZES[match[2]])


def parse_size_with_unit(text: str) -> int:
    """For a size that chooses conversations. 2048 is more often meant as megabytes than as bytes."""
    if (size := parse_size(text)) and not text.strip()[-1].isalpha():
        raise BadValue(notice("value.size_without_unit", text=repr(text), number=text.strip()))
    return size


def _require_plain_number(text: str) -> None:
    if re.match(r"\s*[1-9]\d{0,2}\.\d{3}(?!\d)", text):
        raise BadValue(notice("value.ambiguous_dot", text=repr(text)))


def parse_age(text: str) -> float:
    """Seconds. A bare number is days."""
    _require_plain_number(text)
    match = _AMOUNT.fullmatch(_with_digits(text.lower()))
    if match and match[2] == "m":
        raise BadValue(notice("value.ambiguous_age", text=repr(text), number=match[1]))
    if not match or match[2] not in _AGES:
        raise BadValue(notice("value.not_an_age", text=repr(text)))
    return float(Decimal(match[1]) * _AGES[match[2]])


def _with_digits(text: str) -> str:
    """Chinese numbers below a thousand as digits: 二十三天 is 23天, 半年 is 0.5年, and 一个半月 is 1.5个月."""

    def number(match: re.Match[str]) -> str:
        hundreds, tens, ten, units = match.groups()
        if hundreds and units and not ten and "百0" not in match[0]:  # 一百五 is 150
            return f"{hundreds}{units}0"
        return str(int(hundreds or 0) * 100 + (int(tens or 1) * 10 if ten else 0) + int(units or 0))

    if re.search(
        "几|[一二两三四五六七八九]{2}(?![〇零一二三四五六七八九]*年.*月)", text
    ):  # 两三天 is two or three days
        return text
    text = _CHINESE_NUMBER.sub(number, text.translate(_CHINESE_DIGITS))
    text = re.sub(r"(\d+)个半", r"\1.5个", text)
    text = re.sub(r"(\d+)([年天])半", r"\1.5\2", text)
    return re.sub(
        "半(?:个?(?=月)|(?=[个年天小]))", lambda half: "0.5个" if half.string[half.end()] == "月" else "0.5", text
    )


def parse_time(text: str) -> datetime:
    """Year first, since 01/02/2026 is a different day in different countries."""
    iso = text.strip()
    if match := _YEAR_FIRST.fullmatch(iso):
        year, month, day, hour, rest = match.groups()
        iso = f"{year}-{month:0>2}-{day:0>2}" + (f"T{hour:0>2}{rest.upper()}" if hour else "")
    try:
        moment = datetime.fromisoformat(iso)
    except ValueError:
        raise BadValue(notice("value.not_a_date", text=repr(text))) from None
    if not 1900 < moment.year < 9000:
        raise BadValue(notice("value.year_out_of_range", text=repr(text)))
    return moment


def parse_moment(text: str, now: datetime) -> datetime:
    """A time, an age counted back from `now`, or the start of a day, month or year on the calendar of `now`."""
    typed = " ".join(unicodedata.normalize("NFKC", text).split())  # a Chinese keyboard may type wide digits
    if not typed.isascii():
        typed = _with_digits(re.sub(r" (?=[\u4e00-\u9fff])|(?<=[\u4e00-\u9fff]) ", "", typed))
    if day := _named_day(typed.lower(), now.date()):
        return datetime(day.year, day.month, day.day)
    if (parts := _WITHOUT_YEAR.fullmatch(typed)) and not re.fullmatch(r"\d+月", typed):  # 3月 may be three months
        return _latest_such_day(text, parts, now.date())
    if period := _YEAR_OR_MONTH.fullmatch(typed):
        if not (1900 < int(period[1]) < 9000 and 1 <= int(period[2] or 1) <= 12):
            raise BadValue(notice("value.not_a_month", text=repr(text)))
        return datetime(int(period[1]), int(period[2] or 1), 1)
    if ago := _TIME_AGO.fullmatch(typed.lower()):
        if (age := parse_age(ago[1])) > 100 * 365 * DAY:
            raise BadValue(notice("value.too_long_ago", text=repr(text)))
        return now.astimezone(UTC) - timedelta(seconds=age)
    try:
        return parse_time(typed if typed.isascii() or _YEAR_FIRST.fullmatch(typed) else text)
    except BadValue as error:
        raise BadValue(notice("value.not_a_moment", cause=error)) from None


def _latest_such_day(text: str, parts: re.Match[str], today: date) -> datetime:
    """A history has no future, so in March 8月20日 is last year's."""
    named_year, month, day, time = parts.groups()
    is_still_to_come = (int(month), int(day or 1)) > (today.month, today.day)
    year = today.year - _YEARS_BACK.get(named_year, is_still_to_come)
    try:
        return parse_time(f"{year}-{month}-{day or 1} {time or ''}")
    except BadValue:
        raise BadValue(notice("value.no_such_day", text=repr(text))) from None


def _named_day(name: str, today: date) -> date | None:
    monday, first = today - timedelta(today.weekday()), today.replace(day=1)
    if weekday := _WEEKDAY.fullmatch(name):
        day = monday + timedelta(int(weekday[2]) - 1 if weekday[2].isdigit() else 6)
        return day - timedelta(weeks=weekday[1].count("上") if weekday[1] else day > today)
    name = re.sub("个?(?:星期|礼拜)", "周", name)
    last_month = (first - timedelta(1)).replace(day=1)
    days = {
        ("today", "今天", "今日"): today,
        ("yesterday", "昨天", "昨日"): today - timedelta(1),
        ("前天",): today - timedelta(2),
        ("大前天",): today - timedelta(3),
        ("this week", "本周", "这周", "这1周"): monday,
        ("last week", "上周", "上1周"): monday - timedelta(7),
        ("上上周",): monday - timedelta(14),
        ("this month", "本月", "这月", "这个月"): first,
        ("last month", "上月", "上个月"): last_month,
        ("上上月", "上上个月"): (last_month - timedelta(1)).replace(day=1),
        ("this year", "今年"): date(today.year, 1, 1),
        ("last year", "去年"): date(today.year - 1, 1, 1),
        ("前年",): date(today.year - 2, 1, 1),
    }
    return next((day for names, day in days.items() if name in names), None)


def parse_zone(text: str) -> ZoneInfo:
    name = text.strip()
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name)
    for known in available_timezones():
        if known.lower() == name.lower():
            return ZoneInfo(known)
    raise BadValue(notice("value.not_a_zone", text=repr(text)))


def zone_of_posix_rule(text: str) -> ZoneInfo | None:
    """$TZ may hold a rule such as CST-8 in place of a name, and DuckDB knows only names."""
    rule = re.fullmatch(r"(?:[A-Za-z]{3,}|<[^>]+>)([+-]?\d{1,2})(?::00)*(.*)", text.strip())
    if rule is None:
        return None
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(text.strip() if rule[2] else f"Etc/GMT{int(rule[1]):+}")  # both count hours to the west
    raise BadValue(notice("value.zone_rule", rule=text))


def format_size(size: float) -> str:
    for unit in ("B", "KiB", "MiB", "GiB"):
        if size < 1024:
            return f"{size:.0f} B" if unit == "B" else f"{size:.1f} {unit}"
        size /= 1024
    return f"{size:.1f} TiB"
