"""Writing sessions to packages, and tables to Parquet files."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from ...catalog.health import warn_of_faults
from ...catalog.query import Names, column, require_source, rows, strings
from ...dsh.log.limits import NO_LIMITS
from ...errors import BadInput, NotFound
from ...notices import notice
from ...scan.scope import LOGS
from ..context import Call, PathName, service
from ..results import Rows
from .outputs import require_safe_output

_SESSIONS = f"""
    select sessions.*, home, array(select tag from tags where tags.session_key = sessions.session_key) as tags
    from sessions join sources using (source)
    where if($every, state = 'present' and source = $source,
        session_key in (select member_key from _family where list_contains({strings("keys")}, head_key)))
    order by root_key, depth, session_key
"""
_UNLISTED = "select path from problems where source = $source and kind = 'unlisted' and hides_sessions"
_OBJECTS = "from attachments join sources using (source) where not $every or source = $source order by attachment_id"


class Exported(Rows):
    left_out: list[str]  # the directories, sessions and attachments of a whole home that could not be packed


@service
def export(
    call: Call,
    output: PathName,
    keys: Sequence[str] = (),
    *,
    whole_keys: bool = False,
    every: bool = False,
    source: str = "local",
) -> Exported:
    """The named sessions, or `every` one of a home, with their subagents and attachments. One row for each package."""
    from ...transfer.export import export as write_packages

    if isinstance(keys, str):
        raise BadInput(notice("package.keys_not_a_list", keys=repr(keys)))
    if keys and every:
        raise BadInput(notice("package.keys_or_all"))
    require_safe_output(call, Path(output))
    with call.reading(LOGS) as connection:
        require_source(connection, source)
        known = Names(connection, ["present", "trashed"])
        resolved = [known.resolve(key, whole_keys) for key in keys]
        sessions = rows(connection, _SESSIONS, every=every, source=source, keys=resolved)
        unlisted = column(connection, _UNLISTED, source=source) if every else []
        objects = rows(connection, _OBJECTS, every=every, source=source)
    if not sessions:
        raise NotFound(notice("package.no_sessions"))
    written = write_packages(sessions, objects, Path(output), every, call.job)
    return Exported(["file", "sessions", "attachments", "bytes"], written.packages, [*unlisted, *written.left_out])


@service
def parquet(call: Call, folder: PathName, *, scheduler: str | None = None, no_limits: bool = False) -> Rows:
    """Write the tables as Parquet files, incrementally: here, or on the Dask cluster at `scheduler`."""
    from ...sync.store.outputs import check_output
    from ...sync.update.catalog import Catalog
    from ...transfer.parquet import CATALOG, Lake

    catalog, settings = call.catalog, call.catalog.settings()
    check_output(folder, catalog.home, catalog.path)
    if no_limits:
        settings = msgspec.structs.replace(settings, limits=NO_LIMITS)
    if call.auto_sync and catalog.path.exists():
        with call.reading(LOGS, warn=False):  # only a sync notices a log that has gone, and remembers its calls
            pass
    summary = Lake(Path(folder).absolute(), call.job, catalog.path).update(catalog.home, settings, scheduler)
    with Catalog(catalog.home, Path(folder, CATALOG)).read("current") as connection:
        warn_of_faults(connection, call.job)
    return Rows(list(summary), [summary])
