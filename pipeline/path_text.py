"""Paths as people should see them."""

import os

# Windows fails on a path of 260 characters unless it has one of these prefixes.
LONG, LONG_SHARE = "\\\\?\\", "\\\\?\\UNC\\"


def for_people(text: str | os.PathLike[str]) -> str:
    """A path, or a message that holds some, without the prefix for long paths."""
    return os.fspath(text).replace(LONG_SHARE, "\\\\").replace(LONG, "")


def printable(name: str) -> str:
    """A file name with any undecodable byte spelt out."""
    return name if name.isascii() else name.encode(errors="backslashreplace").decode()
