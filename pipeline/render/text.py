"""Keeps conversation text from acting on a terminal, and lays it out."""

import re
import shutil
from collections.abc import Collection, Iterator, Sequence

_UNSAFE = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff"
_IN_TEXT = re.compile(f"[{_UNSAFE}]")
_IN_LINE = re.compile(f"[\\t\\n{_UNSAFE}]")
_GAP = 2
_NARROWEST = 12


def _spell_out(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode()


def inert(text: str) -> str:
    """Control characters spelt out. Lines and tabs stay."""
    return _IN_TEXT.sub(_spell_out, text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return _IN_LINE.sub(_spell_out, text)


def inert_json(json: str) -> str:
    """The same value, with the control characters that JSON allows written as escapes too."""
    return _IN_TEXT.sub(lambda match: f"\\u{ord(match[0]):04x}", json)


def table_lines(
    rows: Sequence[Sequence[str]], numeric: Collection[int], whole: Collection[int], fit: bool
) -> Iterator[str]:
    """Aligned columns, the first row being the header. `fit` shortens all but the `whole` ones to the terminal.

    rich.table would do this too, but takes longer to lay out a page than the query takes to run.
    """
    from rich.cells import cell_len, set_cell_size

    lengths = [[len(cell) if cell.isascii() else cell_len(cell) for cell in row] for row in rows]
    widths = [max(column) for column in zip(*lengths, strict=True)]
    flexible = [at for at in range(len(widths)) if at not in numeric and at not in whole]
    if fit and flexible:
        room = shutil.get_terminal_size().columns
        widths = [min(width, room) if at in flexible else width for at, width in enumerate(widths)]
        while (
            sum(widths) + _GAP * (len(widths) - 1) > room
            and widths[widest := max(flexible, key=widths.__getitem__)] > _NARROWEST
        ):
            widths[widest] -= 1
    widths = [width if fit or at in numeric or at in whole else min(width, 80) for at, width in enumerate(widths)]
    for number, (row, sizes) in enumerate(zip(rows, lengths, strict=True)):
        cells = []
        for at, (cell, size, width) in enumerate(zip(row, sizes, widths, strict=True)):
            if fit and size > width:
                cells.append(set_cell_size(cell, width - 1) + "…")
            else:
                cells.append(" " * (width - size) + cell if at in numeric else cell + " " * (width - size))
        yield (" " * _GAP).join(cells).rstrip() + "\n"
        if number == 0:
            yield (" " * _GAP).join("─" * width for width in widths) + "\n"
