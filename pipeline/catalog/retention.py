"""Runs the retention rule with the user's filters."""

from typing import TYPE_CHECKING

from ..errors import BadInput
from ..notices import Notice, notice
from ..units import DAY
from .filter_names import require_sources
from .filters import FILTERED_AS_LISTED, AgeBy, Filters
from .query import Row, rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_FILTERED = f"""
    select * from retention_all(keep := $keep, days := $days, age_by := $age_by)
    where session_key in (select session_key from {FILTERED_AS_LISTED})
    order by last_active_at, modified_at, session_key
"""


def judge_retention(
    connection: "DuckDBPyConnection", keep: int, older_than: float, age_by: AgeBy, filters: Filters
) -> list[Row]:
    """Every group that passes the filters, each with its `keep_reason`."""
    if filters.matching is not None and not filters.matching.strip():
        raise BadInput(notice("filter.empty_text"))
    require_sources(connection, filters)
    return rows(connection, _FILTERED, keep=keep, days=older_than / DAY, age_by=age_by, **filters.parameters())


def file_time_note(judged: list[Row]) -> Notice | None:
    if count := sum(row["keep_reason"] == "file_time" for row in judged):
        return notice("filter.kept_by_file_time", count=count)
    return None
