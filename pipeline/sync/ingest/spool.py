"""Rows on their way into DuckDB, as one JSON-lines file per table."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec import Struct


class Spooled(Struct):
    path: str
    size: int
    longest_row: int


class Spool:
    def __init__(self, prefix: str) -> None:
        self._prefix, self._part = prefix, 0
        self._files: dict[str, BinaryIO] = {}
        self._longest: dict[str, int] = {}
        self._encode = msgspec.json.Encoder().encode_lines

    def write(self, table: str, rows: Sequence[object]) -> None:
        if not rows:
            return
        if table not in self._files:
            self._files[table] = Path(f"{self._prefix}-{self._part}-{table}.jsonl").open("wb", 1 << 18)  # noqa: SIM115
        lines = self._encode(rows)
        self._longest[table] = max(self._longest.get(table, 0), len(lines))  # an upper bound is enough
        self._files[table].write(lines)

    def mark(self) -> dict[str, int]:
        return {table: file.tell() for table, file in self._files.items()}

    def roll_back(self, mark: dict[str, int]) -> None:
        for table, file in self._files.items():
            file.seek(mark.get(table, 0))
            file.truncate()

    def close(self) -> dict[str, Spooled]:
        """Gives up the rows so far. Any later ones go into new files."""
        spooled = {table: Spooled(file.name, file.tell(), self._longest[table]) for table, file in self._files.items()}
        for file in self._files.values():
            file.close()
        self._files, self._longest, self._part = {}, {}, self._part + 1
        return {table: file for table, file in spooled.items() if file.size}
