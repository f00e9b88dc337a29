"""Listing changed files, one file's changes, and the text around one change."""

import os
from typing import TYPE_CHECKING, Literal

import msgspec

from ....catalog.filter_names import explain_misses
from ....catalog.filters import FILTERED_GROUPS, Filters
from ....catalog.query import rows
from ....errors import Ambiguous, NotFound, Refused
from ....masking.giveaways import SecretSources
from ....masking.masker import Masker
from ....notices import Notice, notice
from ...context import Call, PathName, service
from ...results import Answer, Row, Rows, columns_of, query
from ..conversations import NO_FILTERS, understood
from .differences import difference, line_counts
from .evidence import evidence_of
from .replay import Change, Version, replay

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Side = Literal["before", "after"]

_PASSING = f"conversation in (select session_key from {FILTERED_GROUPS})"
_FILES = f"""
    with chosen_changes as (
        from file_changes
        where ($key is null and {_PASSING} or $key in (conversation, session_key))
            and contains(lower(replace(path, '\\', '/')), lower(replace($containing, '\\', '/')))
    )
    from _changed_files('chosen_changes')
"""
_PATHS = """
    select distinct path, _directory_key(path) in (_directory_key($typed), _directory_key($here)) as is_exact
    from file_changes
    where is_exact or ends_with(lower(replace(path, '\\', '/')), '/' || lower(replace($typed, '\\', '/')))
    order by path
"""
_CHANGES = f"select * exclude (path), {_PASSING} as passes from file_changes where path = $path order by number"
_MOST_NAMED, _LONGEST_PROMPT = 5, 200


class FileHistory(Rows):
    """Each row is a change, oldest first."""

    path: str


class FileChange(Answer):
    path: str
    change: Row  # as in the file's history
    diff: list[str]
    before: str | None  # the whole text, if the logs support it
    after: str | None
    before_notice: Notice | None  # otherwise, why not
    after_notice: Notice | None

    def text(self, side: Side) -> str:
        """The whole text, which is refused unless the logs support it."""
        text, why_not = (self.before, self.before_notice) if side == "before" else (self.after, self.after_notice)
        if why_not:
            raise Refused(why_not)
        return text or ""


@service
def files(
    call: Call, filters: Filters = NO_FILTERS, *, containing: str = "", key: str | None = None, redact: bool = False
) -> Rows:
    """The files that conversations changed, last changed first. With a whole `key`, those of that session."""
    with call.reading() as connection:
        filters = understood(call, connection, filters)
        found = query(connection, _FILES, containing=containing, key=key, **filters.parameters())
        if filters != NO_FILTERS:
            explain_misses(connection, filters, call.job, is_empty=not found.rows)
    return Rows(found.columns, Masker(hides_homes=False).value(found.rows)) if redact else found


@service
def file_history(call: Call, path: PathName, filters: Filters = NO_FILTERS, *, redact: bool = False) -> FileHistory:
    """`path` is a file's whole path, its end, or relative to here. Filters leave the changes' numbers as they are."""
    history, _, passing = _history(call, path, filters, redact)
    history.rows = [row for row in history.rows if row["number"] in passing]
    return history


@service
def file_change(call: Call, path: PathName, number: int, *, redact: bool = False) -> FileChange:
    """One change as a difference, with the whole text before and after it where that is known."""
    history, changes, _ = _history(call, path, NO_FILTERS, redact)
    if not 1 <= number <= len(changes):
        raise NotFound(notice("files.no_change", path=history.path, number=str(number), count=len(changes)))
    change = changes[number - 1]
    return FileChange(
        history.path,
        history.rows[number - 1],
        difference(change),
        change.before.text,
        change.after.text,
        _why_not(change.before, notice("files.before", number=str(number))),
        _why_not(change.after, notice("files.after", number=str(number))),
    )


def _why_not(version: Version, moment: Notice) -> Notice | None:
    return notice(f"files.unknown_{version.why_unknown}", moment=moment) if version.text is None else None


def _history(call: Call, typed: PathName, filters: Filters, redact: bool) -> tuple[FileHistory, list[Change], set[int]]:
    """All the changes as rows, the same as replayed, and the numbers of those that pass the filters."""
    with call.reading() as connection:
        path = _resolve(connection, os.fspath(typed))
        found = rows(connection, _CHANGES, path=path, **understood(call, connection, filters).parameters())
        columns = [*columns_of(connection)[:-1], "lines_added", "lines_removed"]
        evidence = rows(connection, "from _file_evidence($path)", path=path)
        for row in evidence:
            row["args"], row["meta"] = (_decoded(row[name]) for name in ("args", "meta"))
        if redact:  # before anything is cut or compared
            (sources := SecretSources(connection, call.job)).learn({row["session_key"] for row in evidence})
            path, found, evidence = sources.masker.value([path, found, evidence])
    changes = replay(map(evidence_of, evidence))
    passing = {row["number"] for row in found if row.pop("passes")}
    for row, change in zip(found, changes, strict=True):
        call.job.stop_if_cancelled()
        row["lines_added"], row["lines_removed"] = line_counts(change)
        row["prompt"] = row["prompt"] and " ".join(row["prompt"].split())[:_LONGEST_PROMPT]
    return FileHistory(columns, found, path), changes, passing


def _decoded(json: str | None) -> object:
    try:
        return msgspec.json.decode(json or "null")
    except (msgspec.DecodeError, RecursionError):
        return None


def _resolve(connection: "DuckDBPyConnection", typed: str) -> str:
    found = rows(connection, _PATHS, typed=typed.strip(), here=os.path.abspath(os.path.expanduser(typed)))
    paths = [row["path"] for row in found if row["is_exact"]] or [row["path"] for row in found]
    if not paths:
        raise NotFound(notice("files.no_such_file", path=typed))
    if len(paths) > 1:
        raise Ambiguous(notice("files.ambiguous", path=typed, count=len(paths), paths=paths[:_MOST_NAMED]))
    return str(paths[0])
