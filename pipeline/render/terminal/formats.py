"""Rows as a table, JSON, JSON lines, CSV or ids."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from itertools import chain, repeat
from typing import Any

import msgspec

from ...units import format_size
from ..text import inert, inert_json, line_width, one_line
from ..words import _, listed, told
from .labels import label

FORMATS = ("table", "json", "jsonl", "csv", "ids")
ID_COLUMNS = ("session_key", "key", "attachment_id")
_UNCUT_COLUMNS = (*ID_COLUMNS, "found_in", "time", "day")
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")  # noqa: RUF001

_encode = msgspec.json.Encoder(decimal_format="number", enc_hook=str).encode


@dataclass
class Table:
    """`shown` picks the columns for people, who also get sizes, counts and identifiers in readable form.

    `notices` has the codes of each row's sentences. JSON adds them, and people read them in place of the English.
    """

    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]
    shown: Sequence[str] | None = None
    notices: Sequence[dict[str, Any]] = ()

    @classmethod
    def of(cls, rows: Sequence[dict[str, Any]], columns: Sequence[str], shown: Sequence[str] | None = None) -> "Table":
        columns = [name for name in columns if not _is_notice(name)]
        coded = [name for name in rows[0] if _is_notice(name)] if rows else []
        notices = [{name: row.get(name) for name in coded} for row in rows] if coded else []
        return cls(columns, [[row[column] for column in columns] for row in rows], shown or columns, notices)


def _is_notice(column: str) -> bool:
    return column.rpartition("_")[2] == "notice"


def to_json(value: object, indent: int = 0) -> str:
    try:
        json = _encode(value)
    except TypeError:  # a map whose keys JSON cannot have
        json = _encode(_with_text_keys(value))
    return inert_json((msgspec.json.format(json, indent=indent) if indent else json).decode())


def _with_text_keys(value: object) -> object:
    if isinstance(value, dict):
        return {_plain(key): _with_text_keys(item) for key, item in value.items()}
    return [_with_text_keys(item) for item in value] if isinstance(value, list | tuple) else value


def _plain(value: object) -> str:
    if isinstance(value, msgspec.Raw):
        return bytes(value).decode()
    if isinstance(value, bool | list | tuple | dict):
        return to_json(value)
    if isinstance(value, bytes):
        return value.hex()
    return "" if value is None else str(value)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def readable(column: str, value: object) -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    if isinstance(value, bool):
        return _("yes") if value else ""
    if isinstance(value, int):
        return format_size(value) if column.endswith("bytes") else f"{value:,}"
    if isinstance(value, float):
        return f"{value:.0%}" if column == "cache_hit_rate" else f"{value:,.4f}"
    if column == "costs" and isinstance(value, dict):
        return " + ".join(f"{currency} {readable('', cost)}" for currency, cost in value.items())
    if isinstance(value, str):
        return label(column, value)
    return listed(map(_plain, value)) if isinstance(value, list) else _plain(value)


def _cells_for_people(table: Table, name: str, values: list[Any]) -> Iterator[str]:
    coded = "notice" if name == "reason" else f"{name}_notice"
    for value, notices in zip(values, table.notices or repeat({}), strict=False):
        yield one_line(told(notices[coded]) if notices.get(coded) else readable(name, value))


def _csv_cell(value: object) -> str:
    text = _plain(value)
    if _is_number(value) or isinstance(value, date | time):
        return text
    # A spreadsheet would run such a cell. The apostrophe marks it as text.
    return inert(f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) or text.startswith("\t") else text)


def _csv(table: Table) -> Iterator[str]:
    line = io.StringIO()
    writer = csv.writer(line)
    for row in chain([table.columns], table.rows):
        writer.writerow(map(_csv_cell, row))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def _aligned(table: Table, room: int | None) -> Iterator[str]:
    from . import fitting, layout  # here, so that the other formats do not wait for rich

    rows, columns, values = list(table.rows), [], {}
    for at in map(table.columns.index, table.shown) if table.shown else range(len(table.columns)):
        name = table.columns[at]
        values[name] = [row[at] for row in rows]
        if table.shown:
            cells = list(_cells_for_people(table, name, values[name]))
        else:
            cells = ["NULL" if value is None else one_line(_plain(value)) for value in values[name]]
        heading = label("heading", name) if table.shown else one_line(name)
        column = layout.Column(name, heading, cells, is_numeric=any(map(_is_number, values[name])))
        column.width = column.full_width
        if not (column.is_numeric or name in _UNCUT_COLUMNS or name.endswith("_at")):
            if room:
                column.overflow = "cut"
            else:
                column.width = min(column.width, 80)  # or one long text would pad every other row
        columns.append(column)
    if room and table.shown:
        return fitting.fitted_lines(columns, values, (*ID_COLUMNS, "parent_id"), room)
    if room:
        fitting.squeeze(columns, room)
    return layout.table_lines(columns)


def render(table: Table, format_name: str, fit: bool = False) -> Iterator[str]:
    """`fit` says that the table goes to a terminal."""
    objects = (
        to_json(dict(zip(table.columns, row, strict=True)) | notices)
        for row, notices in zip(table.rows, table.notices or repeat({}), strict=False)
    )
    if format_name == "jsonl":
        yield from (f"{line}\n" for line in objects)
    elif format_name == "json":
        yield "["
        yield from (f"{',' if number else ''}\n{line}" for number, line in enumerate(objects))
        yield "\n]\n"
    elif format_name == "csv":
        yield from _csv(table)
    elif format_name == "ids":
        at = next((table.columns.index(name) for name in ID_COLUMNS if name in table.columns), 0)
        yield from dict.fromkeys(f"{one_line(_plain(row[at]))}\n" for row in table.rows if row[at] is not None)
    else:
        yield from _aligned(table, line_width(fit))
