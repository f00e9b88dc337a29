"""Bringing the catalog up to date, and saying what it holds."""

from collections.abc import Mapping

import msgspec
from msgspec import Struct

from ...catalog.query import column, rows
from ...catalog.settings import Settings
from ...catalog.stored_notices import with_notices
from ...dsh.log.limits import NO_LIMITS, Limits
from ...errors import BadInput
from ...notices import notice
from ...scan.scope import LOGS, WHOLE_HOME
from ..context import Call, service
from ..results import Answer, Row

LOG_COLUMNS = ("session_key", "log_status", "log_error", "path")
_COUNTS = """
    select count(*) filter (state = 'present') as sessions, count(*) filter (state = 'trashed') as trashed,
        count(*) filter (state = 'missing') as missing, count(*) filter (log_status = 'torn') as torn,
        coalesce(sum(bytes), 0) as bytes
    from sessions
"""
_NOT_OK = (
    f"select {', '.join(LOG_COLUMNS)}, log_error_notice from sessions where log_status <> 'ok' order by session_key"
)
_UNLISTED = "from problems where kind in ('unreachable', 'unlisted') and hides_sessions"
_ATTACHMENTS = "select count(*) as attachments, coalesce(sum(bytes), 0) as attachment_bytes from attachments"
_SOURCES = "select * exclude (store) from sources order by source <> 'local', source"


class Counts(Struct):
    sessions: int
    trashed: int
    missing: int
    torn: int
    bytes: int


class Synced(Answer):
    counts: Counts
    incomplete: list[Row]  # the logs that could not be read whole
    is_partial: bool  # there are such logs, or part of a home could not be listed


class Status(Answer):
    home: str
    db: str
    db_bytes: int
    has_text: bool  # if not, the first command that needs the text of conversations loads it
    limits: Limits
    counts: Counts
    attachments: int
    attachment_bytes: int
    sources: list[Row]
    incomplete: list[Row]
    torn: list[Row]


@service
def sync(
    call: Call, *, rebuild: bool = False, reset_limits: bool = False, limits: Mapping[str, int | None] | None = None
) -> Synced:
    """`limits` changes some of `compressed`, `text` and `frames`, for good. None lifts one."""
    if unknown := (limits or {}).keys() - set(NO_LIMITS.__struct_fields__):
        raise BadInput(notice("log.no_such_limit", name=repr(min(unknown))))
    if any(value is not None and (type(value) is not int or value < 0) for value in (limits or {}).values()):
        raise BadInput(notice("log.bad_limit"))

    def with_limits(settings: Settings) -> Settings:
        base = Limits() if reset_limits else settings.limits
        return msgspec.structs.replace(settings, limits=msgspec.structs.replace(base, **(limits or {})))

    if rebuild or reset_limits or limits:
        call.catalog.reconfigure(with_limits, rebuild, WHOLE_HOME.with_text())
    call.auto_sync = True
    with call.reading(WHOLE_HOME.with_text()) as connection:
        incomplete = [row for row in with_notices(rows(connection, _NOT_OK)) if row["log_status"] != "torn"]
        return Synced(
            Counts(**rows(connection, _COUNTS)[0]), incomplete, bool(incomplete or column(connection, _UNLISTED))
        )


@service
def status(call: Call) -> Status:
    """What the catalog holds, and what it could not read."""
    from ...sync.store.database import read_state

    with call.reading(LOGS) as connection:
        not_ok, sources = with_notices(rows(connection, _NOT_OK)), rows(connection, _SOURCES)
        state = read_state(connection, call.catalog.path)
        return Status(
            home=sources[0]["home"],
            db=str(call.catalog.path),
            db_bytes=call.catalog.path.stat().st_size,
            has_text=state.progress.has_text,
            limits=state.settings.limits,
            counts=Counts(**rows(connection, _COUNTS)[0]),
            **rows(connection, _ATTACHMENTS)[0],
            sources=sources,
            incomplete=[row for row in not_ok if row["log_status"] != "torn"],
            torn=[row for row in not_ok if row["log_status"] == "torn"],
        )
