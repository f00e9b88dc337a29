"""Fits a table to a width. It gives up what matters least first, and gives the room to the title."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from ..text import width_of
from ..words import _, listed
from .labels import label
from .layout import GAP, Column, chopped, table_lines
from .short_forms import HEADERS, short_dates, short_keys, short_number, without_trash_stamps

# The least width that is still useful, and the width that is worth shortening other columns for.
_TEXT_WIDTHS = {
    "title": (22, 60),
    "prompt": (22, 60),
    "model": (22, 40),
    "name": (22, 60),
    "workspace": (12, 24),
    "project_dir": (12, 24),
    "provider": (12, 24),
    "flags": (8, 24),
    "tags": (10, 24),
    "session_ids": (16, 44),
}
_NARROWEST = 8
# In the order in which they are left out.
_MINOR = (
    *("subagents", "parent_id", "provider", "reasoning_tokens", "cache_write_tokens", "cache_hit_rate"),
    *("unmetered_calls", "incomplete_sessions", "cache_read_tokens", "output_tokens", "input_tokens", "calls"),
    *("flags", "trashed_at", "first_at", "changed_at", "project_dir", "bytes", "workspace", "last_active_at"),
)


class _Fitting:
    def __init__(
        self, columns: list[Column], values: Mapping[str, Sequence[Any]], keys: Sequence[str], room: int
    ) -> None:
        self._columns, self._values, self._keys, self._room = columns, values, keys, room
        self._remarks: list[str] = []
        self._left_out: list[str] = []

    def lines(self) -> Iterator[str]:
        shortenings = (self._shorten_keys, self._shorten_headers, self._move_reasons_below, self._shorten_figures)
        for shorten in (self._drop_empty, *shortenings):
            if self._spare(self._wanted) < 0:
                shorten()
        if self._spare(self._least) < 0:
            self._shorten_keys(without_trash_stamps)
        if self._spare(self._least) < 0:
            self._shorten_figures(may_lose_year=True)
        for name in _MINOR:
            if self._spare(self._least) < 0:
                self._leave_out(name)
        self._share_out()
        yield from table_lines(self._columns, self._remarks, self._room)
        if self._left_out:
            remark = _("Left out to fit: {columns}.", columns=listed(label("heading", name) for name in self._left_out))
            yield from (f"{line}\n" for line in chopped(remark, self._room))

    def _wanted(self, column: Column) -> int:
        return min(column.full_width, _TEXT_WIDTHS[column.name][1] if column.name in _TEXT_WIDTHS else self._room)

    def _least(self, column: Column) -> int:
        least = _TEXT_WIDTHS[column.name][0] if column.name in _TEXT_WIDTHS else self._room // 2
        return min(column.full_width, max(least, width_of(column.header)))

    def _spare(self, width: Callable[[Column], int]) -> int:
        return self._room - sum(map(width, self._columns)) - GAP * (len(self._columns) - 1)

    def _drop_empty(self) -> None:
        self._columns = [column for column in self._columns if any(column.cells)] or self._columns

    def _shorten_keys(self, shorten: Callable[[Sequence[str]], list[str]] = short_keys) -> None:
        for column in self._columns:
            if column.name in self._keys:
                column.set_cells(shorten(column.cells))

    def _shorten_headers(self) -> None:
        for column in self._columns:
            column.header = HEADERS.get(column.header, column.header)  # a translated one is short already

    def _move_reasons_below(self) -> None:
        """A reason is a sentence, and none of it may be lost."""
        for column in self._columns[1:]:
            if column.name == "reason":
                self._remarks = column.cells
                self._columns.remove(column)

    def _shorten_figures(self, may_lose_year: bool = False) -> None:
        for column in self._columns:
            values = self._values[column.name]
            if all(isinstance(value, datetime | None) for value in values):
                column.set_cells(short_dates(values, may_lose_year))
            elif all(value is None or type(value) is int for value in values):
                is_size = column.name.endswith("bytes")
                column.set_cells(["" if value is None else short_number(value, is_size) for value in values])

    def _leave_out(self, name: str) -> None:
        for column in self._columns[1:]:  # the first says what a row is about
            if column.name == name:
                self._columns.remove(column)
                if any(self._values[name]):
                    self._left_out.append(name)

    def _share_out(self) -> None:
        for column in self._columns:
            column.width = self._least(column)
            column.overflow = "wrap" if column.name not in _TEXT_WIDTHS else "cut"
            if column.name in ("workspace", "project_dir", "name"):
                column.overflow = "cut_start"
        # What may not be cut is served first, then the title, then the other texts.
        served = sorted(self._columns, key=lambda column: (column.overflow != "wrap", column.name != "title"))
        for goal in (self._wanted, lambda column: column.full_width):
            for column in served:
                column.width += max(0, min(goal(column) - column.width, self._spare(lambda each: each.width)))
        for column in reversed(served):
            lacking = -self._spare(lambda each: each.width)
            column.width -= max(0, min(lacking, column.width - _NARROWEST))


def fitted_lines(
    columns: list[Column], values: Mapping[str, Sequence[Any]], keys: Sequence[str], room: int
) -> Iterator[str]:
    """`values` are what each column's cells were written from, and `keys` names the columns that hold keys."""
    return _Fitting(columns, values, keys, room).lines()


def squeeze(columns: list[Column], room: int) -> None:
    """For a query's result, where no column is known to be minor: the widest of those that may be cut gives way."""
    flexible = [column for column in columns if column.overflow == "cut"]
    for column in flexible:
        column.width = min(column.width, room)
    while flexible and sum(column.width for column in columns) + GAP * (len(columns) - 1) > room:
        if (widest := max(flexible, key=lambda column: column.width)).width <= 12:
            break
        widest.width -= 1
