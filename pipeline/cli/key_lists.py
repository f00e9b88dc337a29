"""Reads a list of keys: one on each line, or a column of the CSV, JSON or JSON lines that dshdb writes."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..errors import BadInput
from ..notices import notice
from ..render.terminal.formats import FORMULA_STARTS, ID_COLUMNS

_Row = list[tuple[str, object]]  # columns and values; a header can hold a name twice
_SEPARATORS = ",;\t"  # a spreadsheet saves with the one of its country
_HEADER_WITHIN = 10  # lines, since people put a title above it
_RULE = re.compile(r"─[─\s]*")
_LAID_OUT = re.compile(r"\S {2,}\S|^  \w+( #\d+)?( \w+ \S+)?: ")  # aligned columns, or a search hit
_JSON_KEY = re.compile(r'"(session_)?key" ?:')
_FOR_PEOPLE = notice("option.list_for_people")
_NO_KEYS = notice("option.list_without_keys")


@dataclass(frozen=True)
class KeyList:
    keys: tuple[str, ...]
    kept: frozenset[str] = frozenset()  # those of the keys that the list itself gives a reason to keep


def parse_key_list(text: str) -> KeyList:
    if text.lstrip().startswith(("[", "{")):
        return _of_rows(_json_rows(text))
    lines = io.StringIO(text.lstrip("\r\n"), newline="").readlines()
    if len(lines) > 1 and _RULE.fullmatch(lines[1]):
        raise BadInput(_FOR_PEOPLE)
    for number, line in enumerate(lines[:_HEADER_WITHIN]):
        for separator in _SEPARATORS:
            cells = line.split(separator)
            if _is_header(cells) and (number == 0 or len(cells) > 1):
                return _of_rows(_csv_rows(lines[number:], separator))
    return _of_lines([line.rstrip("\r\n") for line in lines if line.strip()])


def _plain(column: str) -> str:
    """`Session Key` is still `session_key`."""
    return re.sub(r"[\W_]", "", column).lower()


_KEY_COLUMNS = [_plain(column) for column in ID_COLUMNS]


def _is_header(cells: list[str]) -> bool:
    return any(_plain(cell) in _KEY_COLUMNS for cell in cells)


def _of_lines(lines: list[str]) -> KeyList:
    if any(map(_JSON_KEY.search, lines)):
        raise BadInput(notice("option.list_before_json", start=repr(lines[0][:40])))
    if any(_RULE.fullmatch(line) or _LAID_OUT.search(line) for line in lines):
        raise BadInput(_FOR_PEOPLE)
    has_columns = any(sum(mark in line.strip() for line in lines) * 2 > len(lines) for mark in _SEPARATORS)
    if has_columns or (lines and _plain(lines[0]) in ("title", "workspace", "workspacekey")):
        raise BadInput(_NO_KEYS)
    return KeyList(tuple(lines))


def _of_rows(rows: Iterable[_Row]) -> KeyList:
    keys, kept = [], set()
    for row in rows:
        values = [value for wanted in _KEY_COLUMNS for column, value in row if column == wanted]
        if not values or not isinstance(key := values[0], str | None):
            raise BadInput(_NO_KEYS)
        if key and key.strip():
            keys.append(key)
            if any(column == "keepreason" and str(value or "").strip() for column, value in row):
                kept.add(key)
    return KeyList(tuple(keys), frozenset(kept))


def _csv_rows(lines: list[str], separator: str) -> Iterator[_Row]:
    csv.field_size_limit(2**31 - 1)  # a query's result can hold whole messages
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    header: list[str] = []
    try:
        for cells in reader:
            names = [_plain(cell) for cell in cells]
            if not header or names[0:1] == ["sessionkey"] or names == header:  # two lists may have been joined
                header = names
            elif any(cell.strip() for cell in cells):
                # With a cell too many or too few, a keep_reason could pass for empty, or other text for a key.
                if len(cells) < len(header) or any(cell.strip() for cell in cells[len(header) :]):
                    detail = notice("option.list_cell_count", cells=len(cells), columns=len(header))
                    raise BadInput(notice("option.list_bad_csv", row=str(reader.line_num), detail=detail))
                yield [(name, _without_apostrophe(cell)) for name, cell in zip(header, cells, strict=False)]
    except csv.Error as error:
        raise BadInput(notice("option.list_bad_csv", row=str(reader.line_num), detail=error)) from None


def _without_apostrophe(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].lstrip().startswith(FORMULA_STARTS) else cell


def _json_rows(text: str) -> Iterator[_Row]:
    for value in _json_values(text):
        listed = value.get("items") if isinstance(value, dict) else value  # as `orphans` wraps its rows
        for item in listed if isinstance(listed, list) else [value]:
            yield [(_plain(name), cell) for name, cell in item.items()] if isinstance(item, dict) else [("key", item)]


def _json_values(text: str) -> Iterator[object]:
    """One value, or one after another as in JSON lines."""
    decoder, visible, at = json.JSONDecoder(), re.compile(r"\S"), 0
    try:
        while start := visible.search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            yield value
    except ValueError as error:
        raise BadInput(notice("option.list_bad_json", detail=error)) from None
