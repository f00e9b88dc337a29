"""A checksum over the tables that deletions are decided from, so that edits by hand cannot cause one."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_DECISIVE = {
    "sessions": "*columns(*)",
    "_folders": "*columns(*)",
    "_files": "source, path, token, parent_id, is_subagent, header_id",
    "attachments": "*columns(*)",
    "set_aside": "*columns(*)",
    "digest_mentions": "*columns(*)",
    "spill_mentions": "*columns(*)",
    "scan_gaps": "*columns(*)",
    "problems": "*columns(*)",
    "sources": "*columns(*)",
    "shelved_sessions": "*columns(*)",
    "_leftovers": "*columns(*)",
    "model_calls": "session_key, total_tokens",
}
_SUMS = " union all ".join(f"select sum(hash({columns})) as part from {table}" for table, columns in _DECISIVE.items())


def seal(connection: "DuckDBPyConnection") -> str:
    import duckdb

    try:
        return str(connection.execute(f"select sum(part) from ({_SUMS})").fetchall()[0][0])
    except (duckdb.CatalogException, duckdb.BinderException):
        return "altered"
