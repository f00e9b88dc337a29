"""Tells the user what the catalog could not read."""

import os
from typing import TYPE_CHECKING

from ..errors import Refused
from ..job import Job
from ..units import plural
from .query import rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def warn_of_faults(connection: "DuckDBPyConnection", job: Job, session_key: str | None = None) -> None:
    """Warn once of everything that can make an answer incomplete: for the whole catalog, or for one session."""
    counts = dict(
        connection.execute(
            "select if(is_incomplete, log_status, 'whole'), count(*) from sessions "
            "where $key is null or session_key = $key group by all order by all",
            {"key": session_key},
        ).fetchall()
    )
    problems = connection.execute(
        "select kind, home, path, detail from problems join sources using (source) "
        "where hides_sessions or kind in ('bad_index', 'bad_tags') order by all"
    ).fetchall()
    for kind, home, path, detail in problems[:5]:
        if kind == "no_sessions":
            job.warn(f"{home} holds no sessions: it has no sessions/ directory. Is --home right?")
        else:
            place = os.path.join(home, path)
            job.warn(detail if place in detail else f"{place}: {detail}. See `dshdb doctor`.")
    if not counts and not problems:
        job.warn("The home holds no sessions yet.")
    counts.pop("whole", None)
    if total := sum(counts.values()):
        kinds = ", ".join(f"{count} {status}" for status, count in counts.items())
        remedy = " `dshdb sync --no-limits` reads those over the limits." if "over_limit" in counts else ""
        verb = "is" if total == 1 else "are"
        job.warn(
            f"{plural(total, 'log')} {verb} incomplete ({kinds}), so this answer may be too; "
            f"see `dshdb status`.{remedy}"
        )


def require_journals(connection: "DuckDBPyConnection") -> None:
    """For answers that come partly from the journal."""
    for problem in rows(connection, "select detail from problems where kind = 'bad_journal'"):
        raise Refused(problem["detail"])
