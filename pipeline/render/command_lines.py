"""Commands that a person can paste into a shell."""

import re
import shlex
import sys
from collections.abc import Iterable
from decimal import Decimal

from ..units import DAY
from .words import counted

_AGE_UNITS = ((DAY, "d"), (3_600, "h"), (60, "min"), (1, "s"))
_EXPANDS_IN_DOUBLE_QUOTES = re.compile('[$`"“”„]|%.*%')


def command_line(words: Iterable[str], windows: bool = sys.platform == "win32") -> str:
    return " ".join(map(_for_windows if windows else shlex.quote, words))


def _for_windows(word: str) -> str:
    """Double quotes suit cmd, PowerShell and Git Bash. Where one of them would expand something, PowerShell decides."""
    if re.fullmatch(r"[\w.-]+", word):
        return word
    if word.endswith("\\"):  # as in D:\, where it would escape the quote
        word += "."
    if _EXPANDS_IN_DOUBLE_QUOTES.search(word):
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"
    return f'"{word}"'


def _in_largest_unit(seconds: float) -> tuple[str, str]:
    size, unit = next((unit for unit in _AGE_UNITS if seconds % unit[0] == 0), _AGE_UNITS[-1])
    return f"{(Decimal(str(seconds)) / size).normalize():f}", unit


def age_option(seconds: float) -> str:
    """An age as an option takes it, exactly."""
    return "".join(_in_largest_unit(seconds))


def age_in_words(seconds: float) -> str:
    amount, unit = _in_largest_unit(seconds)
    count = 1 if amount == "1" else 2  # the amount itself may be a fraction
    return {
        "d": counted("{amount} day", "{amount} days", count, amount=amount),
        "h": counted("{amount} hour", "{amount} hours", count, amount=amount),
        "min": counted("{amount} minute", "{amount} minutes", count, amount=amount),
        "s": counted("{amount} second", "{amount} seconds", count, amount=amount),
    }[unit]
