"""Tells the user what the catalog could not read, and what is wrong in a home."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING

from ..dsh.folder import file_hash
from ..errors import DshdbError
from ..units import plural
from .query import Row, rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

log = logging.getLogger("dshdb")


def warn_of_faults(connection: "DuckDBPyConnection", session_key: str | None = None) -> None:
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
        "where hides_sessions or kind = 'bad_index' order by all"
    ).fetchall()
    for kind, home, path, detail in problems[:5]:
        if kind == "no_sessions":
            log.warning("%s holds no sessions: it has no sessions/ directory. Is --home right?", home)
        else:
            place = os.path.join(home, path)
            log.warning("%s", detail if place in detail else f"{place}: {detail}. See `dshdb doctor`.")
    if not counts and not problems:
        log.warning("The home holds no sessions yet.")
    counts.pop("whole", None)
    if total := sum(counts.values()):
        kinds = ", ".join(f"{count} {status}" for status, count in counts.items())
        remedy = " `dshdb sync --no-limits` reads those over the limits." if "over_limit" in counts else ""
        verb = "is" if total == 1 else "are"
        log.warning(
            "%s %s incomplete (%s), so this answer may be too; see `dshdb status`.%s",
            plural(total, "log"),
            verb,
            kinds,
            remedy,
        )


def require_journals(connection: "DuckDBPyConnection") -> None:
    """For answers that come partly from the journal."""
    for problem in rows(connection, "select detail from problems where kind = 'bad_journal'"):
        raise DshdbError(problem["detail"])


def diagnose(connection: "DuckDBPyConnection") -> list[Row]:
    findings = rows(connection, "from findings order by all")
    for stored in rows(
        connection, "select source, home, path, attachment_id from attachments join sources using (source) order by all"
    ):
        try:
            digest = file_hash(Path(stored["home"], stored["path"]))
            detail = None if stored["attachment_id"] == f"sha256:{digest}" else f"{stored['path']} fails its hash"
        except OSError as error:
            detail = f"{stored['path']} cannot be read: {error.strerror}"
        if detail:
            remedy = "Restore the object from a backup, or remove it and attach the original again."
            fault = {"problem": "corrupt_attachment", "subject": stored["attachment_id"], "detail": detail}
            findings.append({"source": stored["source"], **fault, "remedy": remedy})
    return findings
