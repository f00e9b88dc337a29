"""Beside each English sentence NAME, the catalog keeps its notice as JSON, in the column NAME_notice."""

from collections.abc import Iterable
from typing import Any

import msgspec

from ..notices import Notice, notice


def sentence_columns(name: str, said: Notice | None) -> dict[str, Any]:
    """Both columns, for a row that is about to be stored."""
    return {name: None if said is None else str(said), f"{name}_notice": said}


def stored_notice(value: str | None) -> Notice | None:
    return None if value is None else msgspec.json.decode(value, type=Notice)


def with_notices(rows: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """The rows of a query, with a Notice in place of the JSON in each such column."""
    return [
        {name: stored_notice(value) if name.rpartition("_")[2] == "notice" else value for name, value in row.items()}
        for row in rows
    ]


def log_status(status: str) -> Notice:
    """A value of `sessions.log_status`, as people read it."""
    return notice(f"log.status_{status}")
