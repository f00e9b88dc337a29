"""Shorter ways to write a table's keys, headers, numbers and dates."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime

HEADERS = {
    "session_key": "key",
    "last_active_at": "active",
    "trashed_at": "trashed",
    "changed_at": "changed",
    "first_at": "first",
    "subagents": "subs",
    "lines_added": "added",
    "lines_removed": "removed",
    "keep_reason": "kept",
    "currency": "cur",
    "input_tokens": "input",
    "output_tokens": "output",
    "cache_read_tokens": "cached",
    "cache_write_tokens": "written",
    "reasoning_tokens": "reasoning",
    "total_tokens": "total",
    "cache_hit_rate": "hit",
    "unmetered_calls": "unmetered",
    "incomplete_sessions": "incomplete",
    "unpriced_calls": "unpriced",
}
_TRASH_STAMP = re.compile(r"^trash:\d{8}T\d{6}Z-(?=session-[0-9a-f]{8}$)")
_RANDOM_END = re.compile(r"(.*\b[0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(sha256:[0-9a-f]{12})[0-9a-f]{52}")


def short_keys(keys: Sequence[str]) -> list[str]:
    """Prefixes that can be typed as they are. Only a random ending goes: another could be all that tells two apart."""
    prefixes = {key: match[1] or match[2] for key in keys if (match := _RANDOM_END.fullmatch(key))}
    lengths = set(map(len, prefixes.values()))
    starts = Counter(key[:length] for key in set(keys) for length in lengths if len(key) >= length)
    return [prefixes[key] if key in prefixes and starts[prefixes[key]] == 1 else key for key in keys]


def without_trash_stamps(keys: Sequence[str]) -> list[str]:
    """A session's id names its trash entry too, unless it has several."""
    ids = {key: _TRASH_STAMP.sub("", key) for key in keys}
    uses = Counter(ids.values())
    return [ids[key] if uses[ids[key]] == 1 else key for key in keys]


def short_number(number: int, is_size: bool) -> str:
    """Sizes count in 1,024s, as `ls -h` does, and as a size that is typed like 5K does."""
    base, units = (1024, "KMGT") if is_size else (1000, "kMBT")
    if number < (base if is_size else 10_000):
        return f"{number}B" if is_size else f"{number:,}"
    power = next((power for power in (1, 2, 3) if number / base**power < 999.5), 4)
    amount = number / base**power
    return f"{amount:.{1 if amount < 99.95 else 0}f}{units[power - 1]}"


def short_dates(moments: Sequence[datetime | None], may_lose_year: bool) -> list[str]:
    """Without the time of day. The year goes only if every date is in this one."""
    is_this_year = all(moment.year == date.today().year for moment in moments if moment)
    pattern = "%m-%d" if may_lose_year and is_this_year else "%Y-%m-%d"
    return [moment.strftime(pattern) if moment else "" for moment in moments]
