"""Finds blocks of private keys."""

import re
from collections.abc import Iterator

from .findings import Found

_KEY_EDGE = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
_KEY_LINE = re.compile(r"[A-Za-z0-9+/=]{20,}")
_LONGEST_KEY = 16_000
_BETWEEN_KEY_LINES = 24  # room for a line number, quotes or indentation


def private_keys(text: str) -> Iterator[Found]:
    """What lies between the two marks, or beside one of them if `head` or `tail` cut the other off."""
    edges = list(_KEY_EDGE.finditer(text))
    for before, edge, after in zip([None, *edges], edges, [*edges[1:], None], strict=False):
        if edge[1] == "BEGIN":
            end = min(after.start() if after else len(text), edge.end() + _LONGEST_KEY)
            lines = [line.span() for line in _KEY_LINE.finditer(text, edge.end(), end)]
            if not lines or lines[0][0] - edge.end() > 200:  # code that only names the mark
                continue
            if after and after[1] == "END" and after.start() == end:
                yield _key(edge.start(), after.end())
            else:
                yield _key(edge.start(), _adjacent(lines)[-1][1])
        elif not (before and before[1] == "BEGIN"):
            start = max(before.end() if before else 0, edge.start() - _LONGEST_KEY)
            lines = [line.span() for line in _KEY_LINE.finditer(text, start, edge.start())]
            if lines and edge.start() - lines[-1][1] <= 20 + 2 * _BETWEEN_KEY_LINES:
                yield _key(_adjacent(lines[::-1])[-1][0], edge.end())


def _adjacent(lines: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The first lines, up to the first wide gap. They may run forwards or backwards."""
    run = lines[:1]
    for start, end in lines[1:]:
        if max(start - run[-1][1], run[-1][0] - end) > _BETWEEN_KEY_LINES:
            break
        run.append((start, end))
    return run


def _key(start: int, end: int) -> Found:
    return Found(start, end, "private_key", "vendor")
