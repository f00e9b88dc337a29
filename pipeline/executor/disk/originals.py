"""What goes with replacing a log: the kept original, and the host's cache of what the old log said."""

from pathlib import Path

from ...dsh import disk, layout, storages
from ...journal import places
from ...journal.records import Intent
from . import fs
from .moves import is_behind_link, remove_unlinked


def finish_rewrites(home: Path, intent: Intent) -> None:
    """Safe to repeat."""
    for rewrite in intent.rewrites:
        _forget_projections(home, rewrite.session_id)
        if intent.undoes:  # that original is the log again
            remove_unlinked(home, places.original_path(rewrite.session_id, intent.undoes))


def abandon_rewrites(home: Path, intent: Intent) -> None:
    for rewrite in intent.rewrites:
        remove_unlinked(home, places.original_path(rewrite.session_id, intent.op))


def _forget_projections(home: Path, session_id: str) -> None:
    """The host does not notice a rewrite, and would add later events to totals that it cached by their numbers."""
    name = f"{session_id}.json"
    if not storages.CACHE_NAME.fullmatch(name) or is_behind_link(home, f"{layout.CACHES}/{name}"):
        return
    path = home / layout.CACHES / name
    if not disk.is_link(path) and (content := storages.cache_with_title_only(path)):
        fs.replace_content(path, content)
