"""The manifest of a backup, as dsh-chat-prune writes it."""

import msgspec
from msgspec import Struct

from ..workspace import Place

BACKUP_MANIFEST = "restore.json"


class BackupManifest(Struct, rename="camel"):
    """dsh-chat-prune's restore.json, plus each member's place in the index, directory and tags."""

    session_id: str
    deleted_at: str = ""
    original_path: str = ""
    workspace_slug: str = ""
    files: list[str] = []
    restore_hint: str = ""
    places: dict[str, Place] = msgspec.field(name="dshdb", default={})
    folders: dict[str, str] = msgspec.field(name="dshdbFolders", default={})
    tags: dict[str, list[str]] = msgspec.field(name="dshdbTags", default={})
