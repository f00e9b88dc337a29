"""Warns of an import's directory mappings that will not do what was meant."""

import io
import os
from collections.abc import Iterable
from pathlib import Path

from ...dsh import layout
from ...dsh.log.working_directory import read_whereabouts
from ...dsh.plugins import package
from ...job import Job
from ...notices import Notice, conversation, notice
from ..plans import Item
from ..requests import Import
from .cwd_map import mapped_cwd, mapping_for

_MOST_NAMED = 5


def warn_of_mappings(request: Import, items: list[Item], job: Job) -> None:
    imported = {session_id for item in items for session_id in item.revisions}
    directories, targets, overridden = set(), set(), []
    for path in dict.fromkeys(request.files):
        for session in package.read_package(Path(path)).all_sessions():
            if not (cwd := package.checked_header(session).cwd):
                continue
            directories.add(cwd)
            if session.id in imported and (target := mapped_cwd(cwd, request.map_cwd)) and target != cwd:
                targets.add(target)
                for logged in _logged_directories(session) - {target}:
                    overridden.append(
                        notice(
                            "importing.session_in",
                            conversation=conversation(session.id, session.title),
                            directory=logged,
                        )
                    )
    used = {mapping_for(cwd, request.map_cwd) for cwd in directories}
    for old, new in request.map_cwd:
        if (old, new) not in used:
            job.warn(notice("importing.unused_mapping", old=old, new=new, directories=some_of(directories)))
    if absent := [target for target in targets if not os.path.isdir(target)]:
        job.warn(notice("importing.absent_directories", directories=some_of(absent)))
    if overridden:
        job.warn(notice("importing.overridden", sessions=some_of(overridden)))


def _logged_directories(session: package.PackedSession) -> set[str]:
    log = session.newest_log()
    return read_whereabouts(io.BytesIO(log.data()), layout.is_zstd(log.path)).directories()


def some_of(names: Iterable[str | Notice]) -> Notice:
    ordered = sorted(names, key=str)
    if len(ordered) > _MOST_NAMED:
        return notice("importing.some_and_more", names=ordered[:_MOST_NAMED], more=len(ordered) - _MOST_NAMED)
    return notice("importing.some", names=ordered) if ordered else notice("importing.none")
