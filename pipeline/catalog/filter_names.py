"""Finds what the names in filters refer to, and says why filters match nothing."""

import os
from collections.abc import Iterable, Iterator
from functools import reduce
from typing import TYPE_CHECKING, Any, get_args

from msgspec.structs import asdict, replace

from ..errors import NotFound
from ..job import Job
from ..notices import Notice, notice
from .filters import FILTERED_GROUPS, Filters, Status, each
from .query import column, rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

ANY_STATUS: tuple[Status, ...] = get_args(Status)
_WORKSPACES = "select distinct workspace, cwd from sessions where session_key = root_key order by all"


def require_sources(connection: "DuckDBPyConnection", filters: Filters) -> None:
    for source in each(filters.in_source):
        if source not in (known := column(connection, "select source from sources order by source")):
            if nearest := _nearest(source, known):
                raise NotFound(notice("source.misspelt", name=repr(source), nearest=nearest, known=known))
            raise NotFound(notice("source.unknown", name=repr(source), known=known))


def with_directories(connection: "DuckDBPyConnection", filters: Filters) -> Filters:
    """Workspaces given as `.`, `~/app` or a relative path are spelt out, so that they mean the same from anywhere."""
    if filters.in_workspace is None:
        return filters
    names = tuple(_spelt_out(connection, name) for name in each(filters.in_workspace))
    return replace(filters, in_workspace=names[0] if isinstance(filters.in_workspace, str) else names)


def _spelt_out(connection: "DuckDBPyConnection", name: str) -> str:
    """One name never means two things: a title comes before a directory of that name."""
    typed = name.strip().strip('"')  # Windows reads the end of "C:\my app\" as a quotation mark
    if not typed or _exists(connection, in_workspace=name):  # an empty path would be the current directory
        return name
    path = os.path.abspath(os.path.expanduser(typed))
    spellings = [typed, path, os.path.realpath(path) if os.path.isdir(path) else typed.rstrip("/\\")]
    unknown = path if typed.startswith((".", "~")) else name
    return next((one for one in spellings if one and _exists(connection, in_workspace=one)), unknown)


def explain_misses(connection: "DuckDBPyConnection", filters: Filters, job: Job, is_empty: bool) -> None:
    """Names each workspace and tag that does not exist. If all do and nothing was found, says what is in the way."""
    unknown = [*_unknown_workspaces(connection, filters), *_unknown_tags(connection, filters)]
    for message in unknown:
        job.warn(message)
    if is_empty and not unknown and filters != Filters() and not _count(connection, filters):
        job.remark(reduce(_with_way_out, _ways_out(connection, filters), notice("filter.nothing_passes")))


def _with_way_out(said: Notice, way_out: Notice) -> Notice:
    return notice("filter.nothing_passes_but", said=said, way_out=way_out)


def _count(connection: "DuckDBPyConnection", filters: Filters) -> int:
    return int(column(connection, f"select count(*) from {FILTERED_GROUPS}", **filters.parameters())[0])


def _exists(connection: "DuckDBPyConnection", **named: Any) -> bool:
    return _count(connection, Filters(status=ANY_STATUS, **named)) > 0


def _unknown_workspaces(connection: "DuckDBPyConnection", filters: Filters) -> Iterator[Notice]:
    for name in each(filters.in_workspace):
        if not _exists(connection, in_workspace=name):
            known = rows(connection, _WORKSPACES)
            titles, directories = ([row[field] for row in known if row[field]] for field in ("workspace", "cwd"))
            nearest = _nearest_directory(name, directories) or _nearest(name, titles + directories)
            yield notice("filter.no_such_workspace", name=name, advice=_advice(nearest, titles))


def _unknown_tags(connection: "DuckDBPyConnection", filters: Filters) -> Iterator[Notice]:
    for name in each(filters.tagged):
        if not _exists(connection, tagged=name):
            known = column(connection, "select min(tag) from tags group by lower(tag) order by lower(tag)")
            yield notice("filter.no_such_tag", name=name, advice=_advice(_nearest(name, known), known))


def _advice(nearest: str | None, known: list[str]) -> Notice:
    if nearest:
        return notice("filter.did_you_mean", nearest=nearest)
    names = list(dict.fromkeys(known))
    if len(names) > 8:
        return notice("filter.known_and_more", names=names[:8], more=len(names) - 8)
    return notice("filter.known", names=names) if names else notice("filter.none_known")


def _nearest(name: str, known: Iterable[str]) -> str | None:
    """A likely slip of the hand, or else the shortest name that holds what was typed."""
    from difflib import get_close_matches

    typed, by_lower_case = name.strip().lower(), {one.lower(): one for one in known}
    holding = sorted((one for one in by_lower_case if typed and typed in one), key=len)
    found = get_close_matches(typed, by_lower_case, n=1) or holding
    return by_lower_case[found[0]] if found else None


def _nearest_directory(name: str, directories: list[str]) -> str | None:
    """The innermost workspace that the path lies in, or else one whose directory has that name."""

    def parts(path: str) -> list[str]:
        return path.lower().replace("\\", "/").rstrip("/").split("/")

    wanted = parts(name)
    above = [one for one in directories if wanted[: len(parts(one))] == parts(one)]
    namesakes = [one for one in directories if parts(one)[-1] == wanted[-1]]
    return max(above, key=len) if above else next(iter(namesakes), None)


def _ways_out(connection: "DuckDBPyConnection", filters: Filters) -> Iterator[Notice]:
    if filters.since and filters.until and filters.since >= filters.until:
        yield notice("filter.empty_dates")
        return
    if filters.status is None and (count := _count(connection, replace(filters, status="trashed"))):
        yield notice("filter.trash_would", count=count)
    for field, value in asdict(filters).items():
        if value is not None and (count := _count(connection, replace(filters, **{field: None}))):
            yield notice(f"filter.without_{field}", count=count)
