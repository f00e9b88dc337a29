"""Tool output that is too long for a log, which the host writes to the system's temporary directory."""

import glob
import hashlib
import os
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

from . import disk

_OUTPUT_NAME = re.compile(r"dsh-subprocess-\w+/dsh-subprocess-[\w-]+\.log", re.ASCII)


def folder_name(session_id: str) -> str:
    return f"session-{hashlib.sha256(session_id.encode()).hexdigest()[:12]}"


def spill_folders(other_roots: Iterable[str] = ()) -> list[str]:
    """Every session's spill directory, whichever home it belongs to."""
    roots = {os.path.realpath(root) for root in (_temporary_directory(), *other_roots) if root}
    return sorted(path for root in roots for path in glob.glob(f"{glob.escape(root)}/dsh-spill-*/session-*"))


def own_spill_folders(session_id: str) -> list[Path]:
    """From the id alone. A path that a log names is searched, but never removed."""
    folders = (Path(path) for path in spill_folders() if os.path.basename(path) == folder_name(session_id))
    return [folder for folder in folders if not disk.is_link(folder.parent)]


def own_output_file(name: str) -> Path | None:
    """A command's full output, provided that it lies in this user's temporary directory."""
    path = Path(_temporary_directory(), name)
    return path if _OUTPUT_NAME.fullmatch(name) and not disk.is_link(path.parent) and path.is_file() else None


def _temporary_directory() -> str:
    try:
        return tempfile.gettempdir()
    except FileNotFoundError:  # it probes by writing, which a full disk defeats
        return os.environ.get("TMPDIR", "/tmp")
