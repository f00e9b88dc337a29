"""Some operations rename nothing: they replace a file, or ask the host. Only the home can say if one took place."""

import json
from pathlib import Path
from typing import cast

from ...dsh import disk, patch_file, paths
from ...dsh.patch_file import Row
from ...dsh.workspace import Index
from ...errors import Refused
from ...host_plugin import plugin_rows
from ...journal import places
from ...journal.host_edits import is_shown
from ...journal.records import Intent


def has_taken_place(home: Path, intent: Intent) -> bool:
    if intent.host_edits:
        return is_shown(Index.read(home), intent.host_edits[-1])
    if intent.action == "compress" or intent.rewrites:  # the new log waits in scratch until it replaces the old
        return not any(disk.exists(home / scratch / intent.op) for scratch in places.both_places(places.SCRATCH))
    if intent.policies:
        return policy_text(home) == intent.policies[1]
    if intent.host_rows:
        part, before, after = plugin_change(intent)
        try:
            is_in_force = plugin_rows.installed_rows(patch_content(home)).get(part) == after
        except Refused:  # the user has broken the file since, which must not hold up every other change
            return False
        return is_in_force and (before != after or has_files_for(home, part, after))
    return False


def policy_text(home: Path) -> str | None:
    content = disk.content_of(home / places.POLICY)
    return None if content is None else content.decode(errors="replace")


def plugin_change(intent: Intent) -> tuple[plugin_rows.Part, Row | None, Row | None]:
    """The part, with its row in the host's configuration before and after."""
    assert intent.host_rows
    before, after = (json.loads(text) if text else None for text in intent.host_rows)
    return cast(plugin_rows.Part, intent.key), before, after


def patch_content(home: Path) -> bytes | None:
    return disk.content_of(paths.on_disk(home, patch_file.NAME))


def has_files_for(home: Path, part: plugin_rows.Part, row: Row | None) -> bool:
    return part != "plugin" or plugin_rows.copied_files(home) == (plugin_rows.shipped_files() if row else {})
