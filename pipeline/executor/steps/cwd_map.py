"""Moves a logged working directory to another folder. A path's own style decides, not the system dshdb runs on."""

import re
from collections.abc import Iterable


def is_windows_style(path: str) -> bool:
    return bool(re.match(r"[A-Za-z]:|\\", path))


def _names(path: str, is_windows: bool) -> list[str]:
    """The first is the drive, or empty. Doubled and closing separators count for nothing."""
    if is_windows:
        path = path.replace("\\", "/").removeprefix("//?/UNC").removeprefix("//?/")
    first, *rest = path.split("/")
    return [first, *filter(None, rest)]


def place_of(path: str) -> str:
    """The same text for every spelling of one directory."""
    return "\\".join(_names(path, True)).lower() if is_windows_style(path) else "/".join(_names(path, False))


def _names_below(old: str, cwd: str) -> list[str] | None:
    """The names that lead from `old` down to `cwd`, or None if `cwd` lies elsewhere."""
    is_windows = is_windows_style(cwd)
    wanted, names = _names(old, is_windows), _names(cwd, is_windows)
    start, rest = "/".join(names[: len(wanted)]), names[len(wanted) :]
    is_match = start.lower() == "/".join(wanted).lower() if is_windows else start == "/".join(wanted)
    return rest if is_match else None


def is_within(cwd: str, folder: str) -> bool:
    return _names_below(folder, cwd) is not None


def _joined(new: str, names: list[str]) -> str:
    separator = "\\" if is_windows_style(new) else "/"
    stem = new.replace("/", separator).rstrip(separator)
    is_root = re.fullmatch(r"(?:[A-Za-z]:)?", stem)  # `D:` alone would mean the current directory of that drive
    return stem + separator if is_root and not names else separator.join([stem, *names])


def mapping_for(cwd: str | None, mappings: Iterable[tuple[str, str]]) -> tuple[str, str] | None:
    """The longest OLD that holds `cwd` wins."""
    holding = [pair for pair in mappings if cwd and is_within(cwd, pair[0])]
    return max(holding, key=lambda pair: len(pair[0].rstrip("/\\")), default=None)


def mapped_cwd(cwd: str | None, mappings: Iterable[tuple[str, str]]) -> str | None:
    if cwd and (pair := mapping_for(cwd, mappings)):
        return _joined(pair[1], _names_below(pair[0], cwd) or [])
    return cwd
