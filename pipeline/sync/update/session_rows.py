"""Fills the table `sessions` from the listing and from what the logs said."""

from duckdb import DuckDBPyConnection

from ...catalog import shipped
from ...catalog.query import as_json, strings

# The columns that can change when a log grows.
_FROM_THE_LOG = (
    *("bytes", "modified_at", "revision"),
    *("label", "title", "title_source", "last_event_at", "last_active_at", "has_logged_schedule"),
    *("log_status", "log_error", "log_error_notice", "is_incomplete"),
)


def derive_sessions(connection: DuckDBPyConnection) -> None:
    shipped.use(connection, ["_bare_id", "_directory_key", "_key_prefix", "_own_session_rows", "_session_rows"])
    connection.execute(
        "delete from sessions; insert into sessions by name select * from _session_rows order by session_key;"
        "insert into _seen_keys select session_key from sessions anti join _seen_keys using (session_key)"
    )


def update_sessions(connection: DuckDBPyConnection, keys: list[str]) -> None:
    """For sessions whose header is as it was, so that their place in a group is too."""
    shipped.use(connection, ["_bare_id", "_key_prefix", "_own_session_rows"])
    changes = ", ".join(f"{name} = own.{name}" for name in _FROM_THE_LOG)
    own = f"(from _own_session_rows where session_key in (select unnest({strings('keys')}))) as own"
    connection.execute(
        f"update sessions set {changes} from {own} where own.session_key = sessions.session_key",
        {"keys": as_json(keys)},
    )
