"""Lays out columns of text as aligned lines.

rich.table would do this too, but takes longer to lay out a page than the query takes to run.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

from ..text import width_of, wrapped

GAP = 2
_REMARK_START = "  → "


@dataclass
class Column:
    name: str
    header: str
    cells: list[str]
    is_numeric: bool = False
    overflow: Literal["cut", "cut_start", "wrap", "spill"] = "spill"  # what becomes of a cell that is too wide
    width: int = 0

    def __post_init__(self) -> None:
        self.set_cells(self.cells)

    def set_cells(self, cells: list[str]) -> None:
        """They are measured once, since fitting asks often and a plan can have many thousands of rows."""
        self.cells, self._widest_cell = cells, max(map(width_of, cells), default=0)

    @property
    def full_width(self) -> int:
        return max(width_of(self.header), self._widest_cell)


def cut(text: str, width: int) -> str:
    if width_of(text) <= width:
        return text
    from rich.cells import set_cell_size  # here, since a table of numbers has nothing to cut

    return set_cell_size(text, width - 1).rstrip() + "…"


def chopped(text: str, width: int) -> list[str]:
    """Wrapped, and broken within a word where it must be, as long paths need."""
    from rich.cells import chop_cells

    return [piece for line in wrapped(text, width) for piece in chop_cells(line, max(width, 2))]


def _cell_lines(column: Column, cell: str) -> list[str]:
    if column.overflow == "spill" or width_of(cell) <= column.width:
        return [cell]
    if column.overflow == "wrap":
        return chopped(cell, column.width)
    if column.overflow == "cut_start" and ("/" in cell or "\\" in cell):  # the end of a path tells more
        return [cut(cell[::-1], column.width)[::-1]]
    return [cut(cell, column.width)]


def _row_lines(columns: Sequence[Column], cells: Sequence[str]) -> Iterator[str]:
    for pieces in zip_longest(*map(_cell_lines, columns, cells), fillvalue=""):
        padded = []
        for column, piece in zip(columns, pieces, strict=True):
            padding = " " * (column.width - width_of(piece))
            padded.append(padding + piece if column.is_numeric else piece + padding)
        yield (" " * GAP).join(padded).rstrip() + "\n"


def table_lines(columns: Sequence[Column], remarks: Sequence[str] = (), room: int = 0) -> Iterator[str]:
    """Each row's remark goes below it, wrapped to `room`."""
    yield from _row_lines(columns, [column.header for column in columns])
    yield (" " * GAP).join("─" * column.width for column in columns) + "\n"
    for cells, remark in zip_longest(zip(*(column.cells for column in columns), strict=True), remarks):
        yield from _row_lines(columns, cells)
        for number, line in enumerate(chopped(remark or "", room - len(_REMARK_START))):
            yield f"{' ' * len(_REMARK_START) if number else _REMARK_START}{line}\n"
