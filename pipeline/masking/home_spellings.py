"""Finds the home directory of any account in a text, however a shell, a URL or JSON spells it."""

import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from .findings import in_lower_case

_HOME = re.compile(r"/root(?=/|$)|.*?/(?:home|users|documents and settings)/(?!(?:shared|public)(?:/|$))[^/]+")
_DRIVE = re.compile(r"(?://\?/)?([a-z]):/|/(?:mnt/|cygdrive/)?([a-z])/(?=users/)")
_SLASH = r"(?:[\\/]{1,8}|%2f|%5c)"
_END = r"(?![a-z0-9_]|[.-][a-z0-9])"  # /home/ann is not in /home/anna

_LETTER = r"(?:[^\W\x00-\x7f]|\\u[0-9a-f]{4}|%[89a-f][0-9a-f])"  # of another script, also as JSON and URLs spell it
_ASCII_NAME = r"[a-z0-9_$~]++(?:[.@'-][a-z0-9_$~]++){0,8}"
_WORD = rf"(?:[a-z0-9_$~.@'-]|{_LETTER}){{1,40}}+"
# Only a slash after it shows where a name with a space, or of two scripts, ends.
_ACCOUNT = re.compile(
    rf"""(?:home|users|documents(?:\\?\ |%20)and(?:\\?\ |%20)settings)
    (?P<slash>/{{1,2}}|\\{{1,8}}/|\\{{1,8}}(?!u[0-9a-f]{{4}})|%2f|%5c)
    (?!(?:shared|public|default|all\ users|linuxbrew){_END}|\.|\$)
    (?:{_WORD}(?:(?:\\?\ |%20){_WORD}){{0,2}}(?=(?P=slash))|{_ASCII_NAME}|{_LETTER}{{1,20}}+)""",
    re.VERBOSE,
)
_TOP_OF_DISK = re.compile(
    rf"""(?:(?P<windows>(?<![a-z0-9])[a-z](?::|%3a|\$)|(?<=\\[nt])[a-z]:
        |(?:/mnt|/cygdrive|/host_mnt|(?<![a-z0-9_.]))/[a-z]){_SLASH}
    |(?:wsl(?:\$|\.localhost){_SLASH}[\w.-]{{1,40}}{_SLASH})
    |(?:(?<![a-z0-9_.~)}}\]*\\/-])|(?<=\\[nt])|(?<=file://)|(?<=\ -[il])|(?<=%[0-9a-f]{{2}}))
        (?:/var|/usr|/export|/data\d?|/mnt|/nfs|/system/volumes/data)?(?:\\{{0,8}}/|\\{{1,8}}|%2f|%5c))\Z""",
    re.VERBOSE | re.ASCII,
)
# The host names a project's folder after its directory, with dashes for the slashes.
_AS_FOLDER = re.compile(
    r"--(?:mnt-)?(?:[a-z]-{1,2})?((?:home|users)-(?!shared-|public-)[\w.~]{1,80}+)(?=-[\w.~-]{0,250}-)"
)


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
        yield from _accounts(text, lower)
        for names, pattern in self._rules:
            if any(map(lower.__contains__, names)):
                yield from (match.span() for match in pattern.finditer(lower))


def _accounts(text: str, lower: str) -> Iterator[tuple[int, int]]:
    """Homes in the usual places. `src/home/index.js` is none, and nor is a web route such as `/users/7`."""
    if "home" not in lower and "users" not in lower and "settings" not in lower:
        return
    for match in _ACCOUNT.finditer(lower):
        top = _TOP_OF_DISK.search(lower, max(0, match.start() - 64), match.start())
        if top and (top["windows"] or text.startswith(("home", "Users"), match.start())):
            yield top.start(), match.end()
    yield from (match.span(1) for match in _AS_FOLDER.finditer(lower))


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
