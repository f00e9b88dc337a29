"""Oversized tool output, which the host writes to the system's temporary directory."""

import glob
import hashlib
import os
import tempfile
from collections.abc import Iterable


def folder_name(session_id: str) -> str:
    return f"session-{hashlib.sha256(session_id.encode()).hexdigest()[:12]}"


def spill_folders(other_roots: Iterable[str] = ()) -> list[str]:
    """Every session's spill directory, whichever home it belongs to."""
    roots = {os.path.realpath(root) for root in (_temporary_directory(), *other_roots) if root}
    return sorted(path for root in roots for path in glob.glob(f"{glob.escape(root)}/dsh-spill-*/session-*"))


def _temporary_directory() -> str:
    try:
        return tempfile.gettempdir()
    except FileNotFoundError:  # it probes by writing, which a full disk defeats
        return os.environ.get("TMPDIR", "/tmp")
