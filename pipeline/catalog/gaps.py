"""What the search of a home left out, and the user's word that a path which it could not read holds nothing."""

import os
from collections.abc import Iterable
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

from ..dsh import paths
from ..errors import BadInput, Refused
from ..job import Job
from ..notices import Notice, notice
from .query import Names, Row, column, require_source, rows, source_home, strings
from .stored_notices import with_notices

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

VOUCHED = f"vouched := {strings('vouched')}"
_NAMED_AT_MOST = 20


def location_of(name: str, home: Path) -> str:
    """A relative path is taken from the home, as messages give it, unless only the working directory has it."""
    if not name.strip():
        raise BadInput(notice("scan.empty_vouch"))
    in_home = os.path.join(home, os.path.expanduser(name))
    is_only_here = os.path.lexists(name) and not os.path.lexists(in_home)
    return paths.location(name if is_only_here else in_home)


def vouched_locations(connection: "DuckDBPyConnection", source: str, names: Iterable[str]) -> list[str]:
    return [location_of(name, source_home(connection, source)) for name in names]


def require_every_mention(connection: "DuckDBPyConnection", source: str, vouched: list[str]) -> None:
    """The same refusal as `orphan_attachments`, with every file named."""
    require_source(connection, source)
    query = f"from _blocking_gaps(in_source := $source, {VOUCHED}) order by home, path"
    _refuse(notice("scan.hidden_references"), rows(connection, query, source=source, vouched=vouched))


def require_every_session(connection: "DuckDBPyConnection", source: str, vouched: list[str]) -> None:
    require_source(connection, source)
    query = f"from _open_gaps({VOUCHED}) where source = $source and hides_sessions order by path"
    _refuse(notice("scan.hidden_sessions"), rows(connection, query, source=source, vouched=vouched))


def _refuse(heading: Notice, gaps: list[Row]) -> None:
    if not gaps:
        return
    lines = [
        notice(
            "scan.path_and_why", path=os.path.normpath(os.path.join(gap["home"], gap["path"])), why=gap["why_notice"]
        )
        for gap in with_notices(gaps[:_NAMED_AT_MOST])
    ]
    if len(gaps) > _NAMED_AT_MOST:
        lines.append(notice("scan.more_gaps", count=len(gaps) - _NAMED_AT_MOST))
    listed = reduce(lambda above, line: notice("scan.with_line", above=above, line=line), lines, heading)
    can_be_vouched_for = any(gap["location"] for gap in gaps)
    raise Refused(notice("scan.gaps_to_repair_or_vouch" if can_be_vouched_for else "scan.gaps_to_repair", gaps=listed))


def warn_of_unfollowed_links(connection: "DuckDBPyConnection", source: str, job: Job) -> list[Row]:
    query = "select path, target from _unfollowed_links where source = $source order by path"
    links = rows(connection, query, source=source)
    for link in links[:_NAMED_AT_MOST]:
        job.warn(notice("scan.unfollowed_link", path=link["path"], target=link["target"]))
    if len(links) > _NAMED_AT_MOST:
        job.warn(notice("scan.more_unfollowed_links", count=len(links) - _NAMED_AT_MOST))
    return links


def resolve_holders(connection: "DuckDBPyConnection", source: str, names: Iterable[str]) -> list[str]:
    """A holder is a session, or a file that belongs to none."""
    if not (names := list(names)):
        return []
    home = source_home(connection, source)
    paths_of_files = column(connection, "select distinct path from digest_mentions where session_key is null")
    files = {paths.location(os.path.join(home, path)): path for path in paths_of_files}
    sessions, holders = Names(connection), []
    for name in names:
        file = files.get(location_of(name, home)) if name.strip() and name not in sessions.keys else None
        holders.append(file or sessions.resolve(name))
    return holders


def orphaned_subagents(connection: "DuckDBPyConnection", source: str, vouched: list[str]) -> list[str]:
    """Their keys, provided that every place that could hold a parent was searched."""
    require_every_session(connection, source, vouched)
    return column(connection, f"from orphan_subagents(in_source := $source, {VOUCHED})", source=source, vouched=vouched)
