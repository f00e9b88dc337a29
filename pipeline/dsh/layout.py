"""Names and places inside a home."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from ..errors import BadInput, NotFound
from ..notices import Notice, notice
from . import disk, paths
from .usual_homes import usual_homes

SESSIONS = "sessions"
SEGMENTS = "sessions/.segments"
TRASH = "session-trash"
BACKUPS = "deleted-sessions"
SHELVES = (BACKUPS, "sessions-trash", "sessions-archive")
STORE = "attachments/v1"
INDEX = "storages/workspace.json"
CACHES = "storages/session_projcache/sessions"
LEGACY_CACHE = "storages/session_projcache.json"
FEEDBACK = "storages/message_feedback.json"
SCHEDULES = "storages/schedule.json"
TRASH_MANIFEST = "storages/xrn1997_session_delete_trash/entries"
SIDE_CHATS = "quote-ask"
PROFILES = "profiles"
UPLOAD_CACHE = "llm-deepseek"
DEPENDENCIES = "node_modules"
# What the host and the known plugins write. A link here is followed, since they follow it too.
HOST_DIRECTORIES = (SESSIONS, TRASH, *SHELVES, "storages", "cache", "attachments", PROFILES)

LOCK = "session.lock"
ARCHIVE = ".dsh-conversation.gz"
ARCHIVE_SIDECAR = ".dsh-conversation.json"

OBJECT_FOLDERS = {"image": ("objects",), "file": ("file-objects", "files")}
PROJECT = re.compile(r"--[\w.~-]+--|_no-cwd", re.ASCII)
DIGEST = re.compile(r"[0-9a-f]{64}")
TRASH_ENTRY = re.compile(r"(?P<stamp>\d{8}T\d{6}Z)-(?P<folder>[\w.~-]+)", re.ASCII)
TRASH_STAMP = "%Y%m%dT%H%M%S%z"

_LOG_NAME = re.compile(r"session(?:\.v([1-9][0-9]{0,8}))?\.jsonl(\.zstd)?")
_UNSAFE = re.compile(r"[^A-Za-z0-9._-]")
_ESCAPES = re.compile(r"(?:~[0-9A-F]{4})+")
_DESKTOP_FILES = frozenset({".ds_store", "thumbs.db", "ehthumbs.db", "desktop.ini", ".directory", ".localized"})


class NoHome(NotFound):
    def for_terminal(self) -> Notice:
        """It names the other homes on this machine. The error's own notice does not, since a server passes that on."""
        if others := "".join(f"\n  {place}" for place in usual_homes()):
            return notice("home.missing_among_others", path=self.notice.params["path"], others=others)
        return self.notice


def resolve_home(home: str | os.PathLike[str] | None = None) -> Path:
    """The given home, else $DSH_HOME, else ~/.dsh. Links stay unresolved, as in the host."""
    if home is not None and not os.fspath(home).strip():  # as when a script's variable was never set
        raise BadInput(notice("home.empty_path"))
    chosen = paths.for_people(home or os.environ.get("DSH_HOME", "").strip() or "~/.dsh")
    return Path(os.path.abspath(os.path.expanduser(re.sub(r"^~\\", "~/", chosen))))


def require_home(home: Path) -> None:
    if not home.is_dir():
        raise NoHome(notice("home.missing", path=home))


def _escape_units(text: str) -> str:
    def units(match: re.Match[str]) -> str:
        return "~" + match[0].encode("utf-16-be", "surrogatepass").hex("~", 2).upper()

    return _UNSAFE.sub(units, text)


def escape_id(session_id: str) -> str:
    """A session's directory name. It is always one harmless path segment."""
    if not session_id:
        raise BadInput(notice("home.empty_session_id"))
    return "~002E" * len(session_id) if session_id in (".", "..") else _escape_units(session_id)


def unescape_id(folder: str) -> str:
    return _ESCAPES.sub(lambda run: bytes.fromhex(run[0].replace("~", "")).decode("utf-16-be", "replace"), folder)


def project_key(cwd: str | None) -> str:
    """The name of the project directory that holds the sessions started in `cwd`."""
    if cwd is None:
        return "_no-cwd"
    slug = _escape_units(re.sub(r"[/\\:]+", "-", cwd)).lstrip("-") or "root"
    return f"--{slug[:251]}--"


def log_version(name: str) -> int | None:
    """The format that a log's file name declares; None for any other file."""
    match = _LOG_NAME.fullmatch(name)
    return int(match[1] or 0) if match else None


def is_zstd(name: str) -> bool:
    return name.endswith(".zstd")


def newest_log(names: Iterable[str]) -> str | None:
    """The generation that the host reads: the highest format, whatever the file times."""
    logs = [(version, name) for name in names if (version := log_version(name)) is not None]
    return max(logs)[1] if logs else None


def holds_session(names: Iterable[str]) -> bool:
    return any(name == ARCHIVE or log_version(name) is not None for name in names)


def is_temporary(name: str) -> bool:
    return name.endswith(".tmp") or ".tmp-" in name


def is_secret(name: str) -> bool:
    """The host's credentials, which dshdb never opens."""
    return name.lower().startswith(".credentials") or name.lower() == ".env"


def is_desktop_litter(name: str) -> bool:
    return name.lower() in _DESKTOP_FILES or name.startswith("._")


def object_path(folder: str, digest: str) -> str:
    return f"{STORE}/{folder}/{digest[:2]}/{digest}"


def is_store_linked(home: Path) -> bool:
    folders = [f"{STORE}/{folder}" for folders in OBJECT_FOLDERS.values() for folder in folders]
    return any(disk.is_link(home / path) for path in ("attachments", STORE, *folders))
