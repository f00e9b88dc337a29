"""One row of `_prices`."""

import re
from datetime import date

from msgspec import Struct

from ...notices import notice
from ...units import BadValue

RATES = ("input", "output", "cache_read", "cache_write")
EVERY_DAY = (1, 2, 3, 4, 5, 6, 7)
DAY_MINUTES = 1440


def currency_code(typed: str) -> str:
    """Two spellings of one currency would never be added up."""
    if not re.fullmatch("[A-Z]{3}", code := typed.strip().upper()):
        raise BadValue(notice("prices.bad_currency", text=repr(typed)))
    return code


class Rule(Struct, kw_only=True):
    origin: str
    detail: str
    priority: int = 0
    model: str | None = None
    provider: str | None = None
    currency: str | None = None
    timezone: str = "UTC"
    valid_from: date = date.min
    valid_through: date = date.max
    weekdays: tuple[int, ...] = EVERY_DAY
    except_days: tuple[date, ...] = ()
    from_minute: int = 0
    until_minute: int = DAY_MINUTES
    least_input: int = 0
    most_input: int = 2**63 - 1
    # Decimal numbers as text, so that no digit is lost on the way.
    input: str | None = None
    output: str | None = None
    cache_read: str | None = None
    cache_write: str | None = None
    request: str | None = None  # for a million calls
