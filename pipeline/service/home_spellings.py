"""Finds a user's home directory in a text, however a shell, a URL or JSON spells it."""

import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from .secret_rules import in_lower_case

_HOME = re.compile(r"/root(?=/|$)|.*?/(?:home|users|documents and settings)/(?!(?:shared|public)(?:/|$))[^/]+")
_DRIVE = re.compile(r"(?://\?/)?([a-z]):/|/(?:mnt/|cygdrive/)?([a-z])/(?=users/)")
_SLASH = r"(?:[\\/]{1,8}|%2f|%5c)"
_END = r"(?![a-z0-9_]|[.-][a-z0-9])"  # /home/ann is not in /home/anna


def home_shown_by(directory: str) -> str | None:
    """The home directory that a working directory lies in, if it is in a usual place."""
    match = _HOME.match(in_lower_case(directory).replace("\\", "/"))
    return match[0] if match else None


class Homes:
    def __init__(self, homes: Iterable[str]) -> None:
        self.paths = sorted({in_lower_case(home).replace("\\", "/").rstrip("/") for home in homes} - {""})
        self._rules = [(_spellings(path.rpartition("/")[2]), _pattern(path)) for path in self.paths if "/" in path]

    def find(self, text: str) -> Iterator[tuple[int, int]]:
        lower = in_lower_case(text)
        for names, pattern in self._rules:
            if any(map(lower.__contains__, names)):
                yield from (match.span() for match in pattern.finditer(lower))


def _spellings(name: str) -> list[str]:
    return list(
        dict.fromkeys((name, json.dumps(name)[1:-1], quote(name, errors="replace").lower(), name.replace(" ", "\\ ")))
    )


def _pattern(path: str) -> re.Pattern[str]:
    drive = _DRIVE.match(path)
    names = [name for name in path[drive.end() if drive else 0 :].split("/") if name]
    parts = ["(?:" + "|".join(map(re.escape, _spellings(name))) + ")" for name in names]
    start = r"(?:\\{0,8}/|\\{1,8}|%2f|%5c)"
    if drive:
        letter = drive[1] or drive[2]
        start = rf"(?:{letter}(?::|%3a){_SLASH}|(?:/mnt|/cygdrive)?/{letter}/|{start})"
    elif len(parts) == 1:  # /root is also the end of many other paths, and of an XML element
        start = r"(?:(?<![\w.<~)}\]*-])|(?<=\\[nt]))/"
    # The host names a project's folder after its directory, with dashes for the slashes.
    as_folder = "(?<=-)" + "-".join(parts) + "(?=-)" if len(parts) > 1 else rf"(?<=--){parts[0]}(?=-[\w.-]*-)"
    return re.compile(f"{start}{_SLASH.join(parts)}{_END}|{as_folder}", re.ASCII)
