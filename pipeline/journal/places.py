"""Where dshdb keeps its own things in a home. Paths are relative to the home, with forward slashes."""

import hashlib

from ..dsh import layout

OWN = "dshdb"
JOURNAL = "dshdb/journal.jsonl"
POLICY = "dshdb/policy.toml"
TAGS = "dshdb/tags.json"
SIDE_CALLS = "dshdb/side-calls.jsonl"
ASIDE = "dshdb/aside"
ASIDE_RESIDUE = "dshdb/aside/residue"
ORIGINALS = "dshdb/originals"
DOOMED = "dshdb/doomed"
SCRATCH = "dshdb/scratch"
EXECUTOR_LOCK = "dshdb/lock"
RESERVE = "dshdb/reserve"
# Where `sessions/` is on another disk than the home, a session cannot be renamed into the home's trash. The trash
# and dshdb's working directories then lie below this prefix, which is too deep for the host to take for a session.
BESIDE_SESSIONS = "sessions/.dshdb/"


def trash_name(session_id: str) -> str:
    """What follows the stamp in a trash entry's name. Together they must fit the 255 bytes of a file name."""
    name = layout.escape_id(session_id)
    return name if len(name) <= 238 else f"{name[:200]}.{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def is_session_path(path: str) -> bool:
    return path.startswith(f"{layout.SESSIONS}/") and path.count("/") == 2 and not path.startswith(BESIDE_SESSIONS)


def both_places(path: str) -> tuple[str, str]:
    """One of dshdb's own directories in the home, and its twin on the disk of the sessions."""
    return path, BESIDE_SESSIONS + path


def is_below(path: str, folder: str) -> bool:
    """Whether a path lies in one of dshdb's own directories, in either place."""
    return path.removeprefix(BESIDE_SESSIONS).startswith(f"{folder}/")


def originals_folder(session_id: str) -> str:
    return f"{ORIGINALS}/{trash_name(session_id)}"


def original_path(session_id: str, op: str) -> str:
    """Where a log is kept as it was before this operation replaced it."""
    return f"{originals_folder(session_id)}/{layout.escape_id(op)}"


def aside_path(folder: str, digest: str) -> str:
    return f"{ASIDE}/{folder}/{digest}"
