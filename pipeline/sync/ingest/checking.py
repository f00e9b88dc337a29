"""Checks one log or attachment. That takes too long for every sync, so it waits until someone asks."""

import os
from pathlib import Path

from msgspec import Struct

from ...dsh import disk, layout
from ...dsh.folder import file_hash
from ...dsh.log.limits import Limits, OverLimit
from ...dsh.pictures import picture_type
from ...errors import cause_of
from ...notices import Notice, notice
from ...scan.inventory import Task


class Check(Struct):
    """A row of `_checks`."""

    source: str
    path: str
    session_key: str | None
    stamp: str
    kind: str | None = None
    why: str | None = None
    why_notice: Notice | None = None
    media_type: str | None = None


def check_file(task: Task, limits: Limits) -> list[Check]:
    """No row, if a log cannot be read just now. It then still counts as unchecked."""
    from ...dsh.log.checks import check_log  # here, so that a sync need not load the rules

    file, place = Path(task.file()), (task.source, task.path, task.session_key, task.token)
    if task.session_key is None:
        if why := _fault_of_attachment(file, task.path):
            return [Check(*place, "corrupt_attachment", str(why), why)]
        return [Check(*place, media_type=picture_type(file))]
    if not os.path.isfile(file):  # opening a pipe would wait for ever
        return []
    try:
        with disk.open_to_read(file) as log:
            faults = check_log(log, layout.is_zstd(file.name), limits)
    except (OSError, OverLimit):
        return []
    return [Check(*place, fault.kind, str(fault.why), fault.why) for fault in faults] or [Check(*place)]


def _fault_of_attachment(file: Path, name: str) -> Notice | None:
    try:
        digest = file_hash(file)
    except OSError as error:
        return notice("finding.unreadable_attachment", path=name, cause=cause_of(error))
    return None if digest in name.split("/") else notice("finding.bad_hash", path=name)
