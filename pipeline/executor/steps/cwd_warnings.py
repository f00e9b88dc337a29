"""Warns of an import's directory mappings that will not do what was meant."""

import io
import os
from collections.abc import Iterable
from pathlib import Path

from ...dsh import layout
from ...dsh.log.working_directory import last_logged_cwd
from ...dsh.plugins import package
from ...job import Job
from ..plans import Item
from ..requests import Import
from .cwd_map import mapped_cwd, mapping_for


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
                if (logged := _logged_cwd(session)) and logged != target:
                    overridden.append(f"{session.id} in {logged}")
    used = {mapping_for(cwd, request.map_cwd) for cwd in directories}
    for old, new in request.map_cwd:
        if (old, new) not in used:
            job.warn(f"the mapping {old}={new} moves no session. The packages' directories are: {_some(directories)}.")
    if absent := [target for target in targets if not os.path.isdir(target)]:
        job.warn(f"sessions are mapped to where this computer has no directory: {_some(absent)}.")
    if overridden:
        job.warn(
            "some sessions changed their working directory later, and the host will go on there despite the mapping: "
            f"{_some(overridden)}."
        )


def _logged_cwd(session: package.PackedSession) -> str | None:
    name = layout.newest_log(file.path for file in session.files)
    log = next((file for file in session.files if file.path == name), None)
    return last_logged_cwd(io.BytesIO(log.data()), layout.is_zstd(log.path)) if log else None


def _some(names: Iterable[str]) -> str:
    ordered = sorted(names)
    return (", ".join(ordered[:5]) or "none") + (f" and {len(ordered) - 5:,} more" if len(ordered) > 5 else "")
