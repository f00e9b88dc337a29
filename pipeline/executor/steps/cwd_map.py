"""Moves a logged working directory as `--map-cwd` asks. A path's own style decides, not the system dshdb runs on."""

import re
from collections.abc import Iterable


def _is_windows_style(path: str) -> bool:
    return bool(re.match(r"[A-Za-z]:|\\", path))


def _names_below(old: str, cwd: str) -> list[str] | None:
    """The names that lead from `old` down to `cwd`, or None if `cwd` lies elsewhere."""
    is_windows = _is_windows_style(cwd)
    if is_windows:
        old, cwd = old.replace("\\", "/"), cwd.replace("\\", "/")
    wanted, names = old.rstrip("/").split("/"), cwd.rstrip("/").split("/")
    start, rest = "/".join(names[: len(wanted)]), names[len(wanted) :]
    is_match = start.lower() == "/".join(wanted).lower() if is_windows else start == "/".join(wanted)
    return rest if is_match else None


def _joined(new: str, names: list[str]) -> str:
    separator = "\\" if _is_windows_style(new) else "/"
    stem = new.replace("/", separator).rstrip(separator)
    is_root = re.fullmatch(r"(?:[A-Za-z]:)?", stem)  # `D:` alone would mean the current directory of that drive
    return stem + separator if is_root and not names else separator.join([stem, *names])


def mapping_for(cwd: str | None, mappings: Iterable[tuple[str, str]]) -> tuple[str, str] | None:
    """The longest OLD that holds `cwd` wins."""
    holding = [pair for pair in mappings if cwd and _names_below(pair[0], cwd) is not None]
    return max(holding, key=lambda pair: len(pair[0].rstrip("/\\")), default=None)


def mapped_cwd(cwd: str | None, mappings: Iterable[tuple[str, str]]) -> str | None:
    if cwd and (pair := mapping_for(cwd, mappings)):
        return _joined(pair[1], _names_below(pair[0], cwd) or [])
    return cwd
