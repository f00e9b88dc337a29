"""Tells the user what the catalog could not read."""

import os
from typing import TYPE_CHECKING

from ..errors import Refused
from ..job import Job
from ..notices import notice
from .log_warnings import warn_of_findings
from .query import rows
from .stored_notices import log_status, stored_notice, with_notices

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def warn_of_faults(connection: "DuckDBPyConnection", job: Job, session_key: str | None = None) -> None:
    """Warn once of everything that can make an answer incomplete: for the whole catalog, or for one session."""
    counts = dict(
        connection.execute(
            "select if(is_incomplete or (log_status = 'torn' and _is_at_rest(modified_at)), log_status, 'whole'), "
            "count(*) from sessions "
            "where $key is null or session_key = $key group by all order by all",
            {"key": session_key},
        ).fetchall()
    )
    problems = connection.execute(
        "select kind, home, path, detail_notice from problems join sources using (source) "
        "where hides_sessions or kind in ('bad_index', 'bad_tags', 'bad_side_calls') order by kind, home, path, detail"
    ).fetchall()
    for kind, home, path, detail in problems[:5]:
        if kind == "no_sessions":
            job.warn(notice("home.no_sessions_directory", path=home))
        elif why := stored_notice(detail):
            place = os.path.join(home, path)
            names_the_place = place in str(why)
            job.warn(why if names_the_place else notice("home.problem", path=place, why=why))
    if not counts and not problems:
        job.warn(notice("home.empty"))
    counts.pop("whole", None)
    if total := sum(counts.values()):
        kinds = [notice("log.counted", count=count, status=log_status(status)) for status, count in counts.items()]
        code = "log.incomplete_over_limit" if "over_limit" in counts else "log.incomplete"
        job.warn(notice(code, count=total, kinds=kinds))
    if session_key is not None:
        warn_of_findings(connection, job, session_key)


def require_journals(connection: "DuckDBPyConnection") -> None:
    """For answers that come partly from the journal."""
    for problem in with_notices(rows(connection, "select detail_notice from problems where kind = 'bad_journal'")):
        raise Refused(problem["detail_notice"])
