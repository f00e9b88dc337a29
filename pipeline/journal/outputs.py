"""Keeps the files that dshdb writes for people (reports, plans, packages, the catalog) off a home's own files."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..dsh import layout, paths
from ..errors import Refused
from ..notices import notice
from . import places

_OWN_DIRECTORIES = (*layout.HOST_DIRECTORIES, layout.SIDE_CHATS, layout.UPLOAD_CACHE)
_OWN_PATHS = (
    places.JOURNAL,
    places.SIDE_CALLS,
    places.ASIDE,
    places.DOOMED,
    places.SCRATCH,
    places.RESERVE,
    places.EXECUTOR_LOCK,
    places.TAGS,
    places.POLICY,
    f"{places.OWN}/host-link.json",
    f"{places.OWN}/plugin",
)
# The host reads these from the top of a home if they exist: as its settings, or as text for the model.
_READ_BY_THE_HOST = re.compile(
    r"(cordis|settings|\.credentials|\.env).*|(agents|claude).*\.md|skills|profiles|sessions|storages|attachments",
    re.IGNORECASE,
)
_SIGNS_OF_A_HOME = (layout.INDEX, places.JOURNAL, places.POLICY, f"{layout.STORE}/objects", ".credentials.yaml")


def check_output(output: str | os.PathLike[str], *homes: Path) -> None:
    """Guards these homes, the default one, and any other that the output turns out to lie in."""
    target = Path(paths.real(output))
    for home in dict.fromkeys((*homes, layout.resolve_home(), *_homes_around(output))):
        _check_in_home(output, str(target), home)
    # A profile can keep its sessions outside the home.
    is_in_project = layout.PROJECT.fullmatch(target.parent.parent.name)
    if layout.holds_session([target.name]) and (is_in_project or layout.is_zstd(target.name)):
        raise Refused(notice("journal.output_is_log", path=output))


def _check_in_home(output: str | os.PathLike[str], target: str, home: Path) -> None:
    """A new file may lie loose in the home, but only one in dshdb's directory may be written over."""
    for place in (*_OWN_DIRECTORIES, *_OWN_PATHS):
        if paths.is_within(target, paths.real(home / place)):
            raise Refused(notice("journal.output_in_home", path=output, place=home / place))
    is_in_home = paths.is_within(target, paths.real(home)) and not paths.is_within(
        target, paths.real(home / places.OWN)
    )
    if is_in_home and _READ_BY_THE_HOST.fullmatch(top := os.path.relpath(target, paths.real(home)).split(os.sep)[0]):
        raise Refused(notice("journal.output_read_by_host", path=output, name=top))
    if is_in_home and os.path.isfile(paths.for_disk(target)):
        raise Refused(notice("journal.output_is_homes", path=output, home=home))


def _homes_around(output: str | os.PathLike[str]) -> Iterator[Path]:
    """A link may lead into a home, or out of one, so both spellings are looked at."""
    for folder in {*Path(os.path.abspath(output)).parents, *Path(paths.real(output)).parents}:
        if folder.name == ".dsh" or _has_projects(folder) or any(os.path.exists(folder / s) for s in _SIGNS_OF_A_HOME):
            yield folder


def _has_projects(folder: Path) -> bool:
    with suppress(OSError):
        return any(map(layout.PROJECT.fullmatch, os.listdir(folder / layout.SESSIONS)))
    return False
