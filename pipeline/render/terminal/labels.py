"""Column names and stored identifiers, for people.

English shows them as they are, since they are then the names that SQL and the options use.
"""

from collections.abc import Callable

from ...notices import Notice
from ...service.cleanup import labels
from ...service.results import Row
from ..words import language, listed, pgettext, told

# The identifiers that the .po files translate, by their context there.
IDENTIFIERS = {
    "heading": (
        *("session_key", "key", "attachment_id", "parent_id", "session_ids", "workspace_key", "run", "title", "name"),
        *("workspace", "workspaces", "project_dir", "source", "home", "homes", "path", "file", "part", "python"),
        *("last_active_at", "trashed_at", "changed_at", "first_at", "last_at", "time", "day", "week", "month"),
        *("conversations", "sessions", "subagents", "attachments", "items", "bytes", "shards", "written"),
        *("flags", "tags", "kind", "category", "state", "is_writable", "is_reachable"),
        *("action", "effect", "outcome", "reason", "keep_reason", "verdict"),
        *("model", "provider", "calls", "unmetered_calls", "unpriced_calls", "incomplete_sessions"),
        *("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "reasoning_tokens"),
        *("total_tokens", "cache_hit_rate", "cost", "costs", "currency", "origin"),
        *("input", "output", "cache_read", "cache_write"),
        *("number", "operation", "changes", "lines_added", "lines_removed", "prompt"),
    ),
    "flags": ("pinned", "archived", "trashed", "missing", "fork", "subagent", "delete pending", "faulty"),
    "log_status": ("ok", "torn", "damaged", "over_limit", "unsupported", "unreadable"),
    "category": ("sessions", "old generations", "attachments", "caches", "trash", "backups", "other", "catalog"),
    "disk_part": (
        *("images", "files", "sessions", "attachments", "attachments in the making", "resized images"),
        *("projections", "cache", "storages"),
    ),
    "origin": ("list", "file"),
    "operation": ("write", "edit", "delete"),
    "block": (
        *("user", "assistant", "reasoning", "tool", "system", "injection", "compaction"),
        *("title", "tool_call", "tool_result"),
    ),
    "block_status": ("ok", "error", "unfinished"),
    "attachment": ("image", "file"),
    "schema": ("table", "view", "macro"),
}
# The window shows these too, so they are notices.
_NOTICES: dict[str, Callable[[str], Notice]] = {
    "action": labels.operation,
    "effect": labels.effect,
    "keep_reason": labels.keep_reason,
    "kind": labels.kind,
    "outcome": labels.outcome,
    "part": labels.kind,
    "problem": labels.problem,
    "state": labels.plugin_state,
}


def label(context: str, identifier: str) -> str:
    """`context` is the name of a column, or a key of IDENTIFIERS. What has no label stays as it is."""
    if language() == "en":
        return identifier
    if context == "flags":
        return listed(pgettext(context, flag) for flag in identifier.split(", "))
    if context in _NOTICES:
        return told(_NOTICES[context](identifier))
    return pgettext(context, identifier) if context in IDENTIFIERS else identifier


def disk_part(row: Row) -> str | None:
    """The name in a row of `disk_usage`. That of sessions is a workspace's, which the user chose."""
    return row["name"] and (row["name"] if row["category"] == "sessions" else label("disk_part", row["name"]))
