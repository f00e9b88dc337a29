"""The user's prices file, turned into the rules that `priced_calls` applies."""

import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from ... import user_files
from ...errors import BadInput, describe
from ...notices import Notice, notice
from ...units import BadValue, parse_time, parse_zone
from .budgets import Budget, budget_of
from .rule import DAY_MINUTES, RATES, Rule, currency_code

_Parsed = TypeVar("_Parsed")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_HOURS = re.compile(r"\s*(\d{1,2})(?::([0-5]\d))?\s*-\s*(\d{1,2})(?::([0-5]\d))?\s*")


class _Price(Struct, forbid_unknown_fields=True):
    model: str
    currency: str
    provider: str | None = None
    input: Decimal | None = None
    output: Decimal | None = None
    cache_read: Decimal | None = None
    cache_write: Decimal | None = None
    valid_from: Any = date.min
    valid_through: Any = date.max
    timezone: str | None = None
    hours: list[str] | str = []
    weekdays: list[str] | str = []


def read_rules(path: Path) -> list[Rule]:
    rules = _read(path, "price", _rules)
    return [Rule(origin="file", detail=str(path), priority=priority, **rule) for priority, rule in enumerate(rules)]


def read_budgets(path: Path) -> list[Budget]:
    return _read(path, "budget", _budgets)


def _read(path: Path, kind: str, parse: Callable[[list[dict[str, Any]]], _Parsed]) -> _Parsed:
    """Only the entries of one kind are checked, so that a mistyped budget does not take the prices away."""
    import tomllib  # here, since most people have no such file

    try:
        text = user_files.read_text(path, notice("prices.file", path=path))
        document = _lower_keys(tomllib.loads(text, parse_float=Decimal))
        entries = {name: _entries(document, name) for name in ("price", "budget")}
        if document:
            raise BadValue(notice("prices.only_entries"))
        return parse(entries[kind])
    except (OSError, ValueError) as error:
        why = describe(error) if isinstance(error, OSError) else _reason(error)
        raise BadInput(notice("prices.bad_file", path=path, why=why)) from None


def _reason(error: Exception) -> Notice:
    """The libraries that parse and check the file speak only English."""
    return error.notice if isinstance(error, BadValue) else notice("prices.malformed", detail=str(error).rstrip("."))


def _lower_keys(table: dict[str, Any]) -> dict[str, Any]:
    lowered = {key.strip().lower(): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise BadValue(notice("prices.key_twice"))
    return lowered


def _entries(document: dict[str, Any], name: str) -> list[dict[str, Any]]:
    entries = document.pop(name, [])
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise BadValue(notice("prices.only_entries"))
    return entries


def _budgets(entries: list[dict[str, Any]]) -> list[Budget]:
    budgets = []
    for number, entry in enumerate(entries, 1):
        try:
            budgets.append(budget_of(_lower_keys(entry)))
        except (msgspec.ValidationError, ValueError) as error:
            raise BadValue(notice("budget.in_entry", number=number, why=_reason(error))) from None
    return budgets


def _rules(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    rules = []
    for number, entry in enumerate(entries, 1):
        try:
            rules += _entry_rules(msgspec.convert(_lower_keys(entry), _Price))
        except (msgspec.ValidationError, ValueError) as error:
            raise BadValue(notice("prices.in_entry", number=number, why=_reason(error))) from None
    # Peak entries beat all-day ones, then a named provider, then the later start. Ties go to the later entry.
    rules.sort(key=lambda rule: (rule.pop("is_peak"), rule["provider"] is not None, rule["valid_from"]))
    return rules


def _entry_rules(price: _Price) -> list[dict[str, Any]]:
    rates = {name: getattr(price, name) for name in RATES}
    if not all(rate is None or (rate.is_finite() and 0 <= rate < 10**9) for rate in rates.values()):
        raise BadValue(notice("prices.out_of_range"))
    if all(rate is None for rate in rates.values()):
        raise BadValue(notice("prices.no_rate", rates=RATES))
    model, currency = price.model.strip().lower(), currency_code(price.currency)
    if not model:
        raise BadValue(notice("prices.no_model"))
    first, last = _day(price.valid_from), _day(price.valid_through)
    if first > last:
        raise BadValue(notice("prices.dates_reversed"))
    is_peak = bool(price.hours or price.weekdays)
    if is_peak and not price.timezone:
        raise BadValue(notice("prices.no_timezone"))
    common = {
        "model": model,
        "provider": price.provider and price.provider.strip().lower(),
        "currency": currency,
        "timezone": parse_zone(price.timezone or "UTC").key,
        "weekdays": [_weekday(name) for name in _listed(price.weekdays) or _WEEKDAYS],
        "valid_from": first,
        "valid_through": last,
        "is_peak": is_peak,
        **{name: rate if rate is None else format(rate, "f") for name, rate in rates.items()},
    }
    spans = [span for text in _listed(price.hours) or ["0-24"] for span in _minutes(text)]
    return [{**common, "from_minute": start, "until_minute": end} for start, end in spans]


def _listed(value: list[str] | str) -> list[str]:
    return value.split(",") if isinstance(value, str) else value


def _day(value: object) -> date:
    if type(value) is date:
        return value
    moment = parse_time(str(value))
    if moment.time() != moment.min.time():
        raise BadValue(notice("prices.not_a_day", value=value))
    return moment.date()


def _weekday(name: str) -> int:
    typed = name.strip().lower()
    for number, weekday in enumerate(_WEEKDAYS, 1):
        if len(typed) >= 3 and weekday.startswith(typed):
            return number
    raise BadValue(notice("prices.bad_weekday", name=repr(name)))


def _minutes(text: str) -> list[tuple[int, int]]:
    """A range past midnight is two."""
    if match := _HOURS.fullmatch(text):
        start, end = (int(hour) * 60 + int(minute or 0) for hour, minute in (match.group(1, 2), match.group(3, 4)))
        if start != end and max(start, end) <= DAY_MINUTES:
            return [(start, end)] if start < end else [(start, DAY_MINUTES), (0, end)]
    raise BadValue(notice("prices.bad_hours", text=repr(text)))
