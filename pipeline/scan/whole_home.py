"""Lists every file that a verdict has to search: all of the home, and each session root that lies outside it.

Plugins keep sessions where they please, and repair and sync tools leave renamed copies. So this goes by no list of
places to search, only by a short list of what to leave out.
"""

import os
import stat
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..dsh import disk, layout, paths, profiles
from ..journal import places
from ..notices import notice
from .inventory import Survey

_KEEPS_NOTHING_ALIVE = (
    layout.STORE,
    layout.UPLOAD_CACHE,
    places.JOURNAL,
    places.RESERVE,
    places.SIDE_CALLS,
    *(f"{places.ASIDE}/{folder}" for folders in layout.OBJECT_FOLDERS.values() for folder in folders),
)
_NAMES_BEHIND_A_LINK = 2000  # a link may lead to a whole disk, so only this many are looked at


class _Place(NamedTuple):
    path: str  # relative to the home, or absolute outside it
    real: str  # with every link resolved, so that nothing is searched twice
    depth: int = 0
    follows_links: bool = False
    owner: str | None = None  # the key of the session that it belongs to


def survey_whole_home(survey: Survey, catalog: Path | None) -> None:
    walk = _Walk(survey, catalog)
    walk.run(_Place("", walk.home))
    with survey.guarding(layout.PROFILES):
        for configuration in profiles.configuration_files(survey.home):
            _walk_configured_roots(survey, walk, configuration)
    with survey.guarding("."):
        for root in profiles.other_programs_roots(survey.home):
            walk.run(_Place(root, paths.real(root), follows_links=True))


def _walk_configured_roots(survey: Survey, walk: "_Walk", configuration: str) -> None:
    with survey.guarding(configuration):
        try:
            roots = profiles.configured_roots(survey.home, configuration)
        except profiles.UnresolvedRoot as unresolved:
            survey.gap(configuration, unresolved.notice)
            return
        for root in roots:
            if disk.exists(root):
                walk.run(_Place(root, paths.real(root), follows_links=True))
            elif not paths.is_within(paths.real(root), walk.home):
                survey.gap(root, notice("scan.no_root", configuration=configuration))


class _Walk:
    def __init__(self, survey: Survey, catalog: Path | None) -> None:
        self._survey = survey
        self.home = paths.real(survey.home)
        self._left_out = {paths.real(survey.absolute(path)) for path in _KEEPS_NOTHING_ALIVE}
        self._catalog = paths.real(catalog) if catalog else None
        self._visited: set[str] = set()
        self._waiting: deque[_Place] = deque()

    def run(self, top: _Place) -> None:
        self._waiting.append(top)
        while self._waiting:
            folder = self._waiting.pop()
            if folder.real not in self._visited:
                self._visited.add(folder.real)
                self._list(folder)

    def _list(self, folder: _Place) -> None:
        if folder.depth > disk.MAX_DEPTH:
            self._survey.gap(folder.path, notice("scan.too_deep", depth=disk.MAX_DEPTH))
            return
        names = self._survey.names(folder.path or ".", report=False)
        if not folder.path:  # the last is listed first, so a session is met under its own path, and with its key
            names.sort(key=lambda name: (name == layout.SESSIONS, name in layout.HOST_DIRECTORIES))
        for name in names:
            path = f"{folder.path}/{name}" if folder.path else name
            follows_links = folder.follows_links or path in layout.HOST_DIRECTORIES
            if path.startswith(f"{layout.PROFILES}/") and folder.depth > 1:  # a plugin's code, linked in by its author
                follows_links = False
            owner = self._survey.owners.get(path, folder.owner)
            real = os.path.join(folder.real, os.path.normcase(name))
            if not self._is_left_out(real):
                with self._survey.guarding(path, report=False):
                    self._examine(_Place(path, real, folder.depth + 1, follows_links, owner))

    def _is_left_out(self, real: str) -> bool:
        name = os.path.basename(real)
        if name == layout.DEPENDENCIES or layout.is_secret(name) or real in self._left_out:
            return True
        # A catalog kept in the home mentions every digest, and so do its log and its working files.
        return self._catalog is not None and (real == self._catalog or real.startswith(f"{self._catalog}."))

    def _examine(self, place: _Place) -> None:
        absolute = self._survey.absolute(place.path)
        status = disk.status_of(absolute)
        if status and disk.is_link_status(status):
            place = place._replace(real=paths.real(absolute))
            if self._is_left_out(place.real):
                return
            if not (place.follows_links or self._leads_out_to_sessions(place)):
                self._note_link(place)
                return
            status = disk.status_of(absolute, follow_link=True)
        if status and stat.S_ISDIR(status.st_mode):
            self._waiting.append(place)
        elif status and stat.S_ISREG(status.st_mode):
            self._survey.search(place.path, status, place.owner)

    def _leads_out_to_sessions(self, link: _Place) -> bool:
        """Whether a log is near the top of what a link leads to, as in an archive that was moved to another disk."""
        if paths.is_within(link.real, self.home):
            return False
        waiting, looked_at = deque([link.real]), 0
        while waiting and looked_at < _NAMES_BEHIND_A_LINK:
            path, looked_at = waiting.popleft(), looked_at + 1
            name = os.path.basename(path)
            if layout.holds_session([name]):
                return True
            with suppress(disk.Unknown):  # the link is then named, like any other that was not searched
                status = disk.status_of(path)
                if status and disk.is_real_directory(status) and name != layout.DEPENDENCIES:
                    waiting.extend(os.path.join(path, below) for below in disk.names_in(path))
        return False

    def _note_link(self, link: _Place) -> None:
        """What a link inside the home leads to is searched under its own name."""
        if not paths.is_within(link.real, self.home):
            self._survey.add("_unfollowed_links", path=paths.printable(link.path), target=paths.printable(link.real))
