"""Writes and lists the backups under `deleted-sessions/`."""

import uuid
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from duckdb import DuckDBPyConnection

from ...catalog.query import Row, rows
from ...dsh import layout
from ...dsh.folder import Folder
from ...dsh.paths import for_people, printable
from ...dsh.plugins.backups import BACKUP_MANIFEST, BackupManifest
from ...dsh.workspace import Place
from ...journal import places
from ...journal.records import Move
from ..disk import fs
from ..disk.copies import copy_verified
from .batch import HomeBatch

_BACKUPS = "from shelved_sessions join sources using (source) where backup_key is not null order by backup_key, path"


def backups_by_key(connection: DuckDBPyConnection) -> dict[str, list[Row]]:
    backups = defaultdict(list)
    for row in rows(connection, _BACKUPS):
        backups[row["backup_key"]].append(row)
    return dict(backups)


def write_backup(
    batch: HomeBatch,
    op: str,
    folders: list[Folder],
    sources: dict[str, str],
    index_places: dict[str, Place],
    tags: dict[str, list[str]],
) -> Move:
    """In dsh-chat-prune's layout, with the subagents beside their parent."""
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    built, head = batch.home / places.SCRATCH / op, Path(folders[0].path)
    for folder in folders:
        copy_verified(folder, built / Path(folder.path).name)
    stamp = f"{now.replace(':', '-').replace('.', '-')}-{uuid.uuid4()}"
    manifest = BackupManifest(
        session_id=next(iter(index_places)),
        deleted_at=now,
        original_path=for_people(head),
        workspace_slug=head.parent.name,
        files=sorted({printable(name).partition("/")[0] for name in folders[0].files if ".tmp-" not in name}),
        restore_hint=f"dshdb trash restore backup:{stamp}",
        places=index_places,
        folders=sources,
        tags=tags,
    )
    fs.write_new(built / BACKUP_MANIFEST, [msgspec.json.format(msgspec.json.encode(manifest), indent=2), b"\n"])
    fs.sync_directory(built)
    return Move(f"{places.SCRATCH}/{op}", f"{layout.BACKUPS}/{stamp}")
