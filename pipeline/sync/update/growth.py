"""The commonest change, handled without listing the home: some logs have grown, and nothing else has happened."""

import os
import stat
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
from duckdb import DuckDBPyConnection

from ...catalog.query import rows, strings
from ...catalog.settings import CatalogState, Progress
from ...dsh import disk, paths
from ...dsh.folder import Folder
from ...scan.inventory import Task, limits_token, log_token
from ...scan.snapshot import stamp
from ...scan.survey_sessions import folder_facts
from .shortcut import SnapshotCheck, keep

_SESSIONS_IN = f"""
    select session_key, source, home, session_id, path, log_name, checkpoint
    from _folders
    join sources using (source)
    join (select session_key, checkpoint from _files where is_log) using (session_key)
    where path in (select unnest({strings("folders")}))
"""


class Growth(NamedTuple):
    tasks: list[Task]
    folders: dict[str, dict[str, Any]]  # the new facts of each session's directory, by its key
    checked: SnapshotCheck

    @property
    def state(self) -> CatalogState:
        """The state of the catalog that this was found for."""
        return self.checked.state

    def note_followed(self, catalog: Path, progress: Progress) -> None:
        """The snapshot describes the catalog again."""
        snapshot = self.checked.snapshot
        for at, new_stamp in self.checked.changed.items():
            snapshot.stamps[at] = new_stamp
        snapshot.fingerprints = {part: progress.fingerprints[part] for part in snapshot.fingerprints}
        keep(snapshot, catalog)


def find_growth(connection: DuckDBPyConnection, checked: SnapshotCheck) -> Growth | None:
    """None unless every changed path is a session's log, and still as the snapshot's check found it."""
    changed = {checked.snapshot.paths[at]: new_stamp for at, new_stamp in checked.changed.items()}
    folders = ["/".join(path.split(os.sep)[-4:-1]) for path in changed]
    growth, limits = Growth([], {}, checked), limits_token(checked.state.settings.limits)
    try:
        sessions = rows(connection, _SESSIONS_IN, folders=folders)
    except (duckdb.CatalogException, duckdb.BinderException):  # someone has altered the tables
        return None
    for row in sessions:
        key, log = row["session_key"], f"{row['path']}/{row['log_name']}"
        if (new_stamp := changed.pop(paths.for_disk(os.path.join(row["home"], log)), None)) is None:
            continue
        try:
            folder = Folder(os.path.join(row["home"], row["path"]))
        except disk.Unknown:
            return None
        status = folder.files.get(row["log_name"])
        if (
            not status
            or not stat.S_ISREG(status.st_mode)
            or stamp(status) != new_stamp
            or folder.log != row["log_name"]
        ):
            return None
        token = log_token(status, limits, key, row["session_id"])
        task = Task(row["source"], row["home"], log, token, status.st_size, key, row["session_id"])
        task.checkpoint = row["checkpoint"]
        growth.tasks.append(task)
        growth.folders[key] = folder_facts(folder)
    return None if changed else growth
