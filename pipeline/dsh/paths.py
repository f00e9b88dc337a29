"""Spellings of a path. Windows fails on a path of 260 characters unless it has a special prefix."""

import os
import sys
from pathlib import Path

from ..path_text import LONG, LONG_SHARE
from ..path_text import for_people as for_people
from ..path_text import printable as printable


def for_disk(path: str | os.PathLike[str]) -> str:
    """The spelling to hand to the operating system, which works at any length."""
    text = os.fspath(path)
    if sys.platform == "win32":
        text = text.replace("/", "\\")
        if not text.startswith(LONG):
            text = os.path.abspath(text)
            text = LONG_SHARE + text[2:] if text.startswith("\\\\") else LONG + text
    return text


def on_disk(*parts: str | os.PathLike[str]) -> Path:
    """The parts joined, as a path that works at any length, and so does every path built from it."""
    return Path(for_disk(os.path.join(*parts)))


def real(path: str | os.PathLike[str]) -> str:
    """One spelling for every name of a file: links are resolved, and on Windows letter case is folded."""
    return os.path.normcase(for_people(os.path.realpath(for_disk(path))))


def location(path: str | os.PathLike[str]) -> str:
    """As `real`, but a link stands for itself. This is how a path that the user vouches for is remembered."""
    folder, name = os.path.split(os.path.abspath(for_people(path)))
    return printable(os.path.join(real(folder), os.path.normcase(name)))


def is_within(path: str, folder: str) -> bool:
    """Whether the path is the folder or lies below it. Both must be spelt alike, as `real` does."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def is_same(first: str | os.PathLike[str], second: str | os.PathLike[str]) -> bool:
    try:
        return os.path.samefile(first, second)
    except OSError:
        return real(first) == real(second)
