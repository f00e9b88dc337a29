"""What every service is given, and what every service does around its own work."""

import copy
import functools
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Self, TypeVar
from zoneinfo import ZoneInfo

from ..catalog import shipped
from ..catalog.confinement import Opened as Opened
from ..catalog.confinement import confine
from ..catalog.health import warn_of_faults
from ..errors import BadInput, DshdbError, describe
from ..job import Job, OnProgress
from ..notices import notice
from ..scan.scope import LOGS, TEXT, Checking, Scope
from ..units import BadValue, parse_zone, zone_of_posix_rule
from .duckdb_errors import from_duckdb
from .results import Answer

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from ..sync.update.catalog import Freshness

PathName = str | os.PathLike[str]
P = ParamSpec("P")
A = TypeVar("A", bound=Answer)

# Any client can run our macros, so what they pass to error() is English, with its code at the end.


class Context:
    """A home, its catalog, and how to answer. Any number of threads can share one."""

    def __init__(
        self,
        home: PathName | None = None,
        db: PathName | None = None,
        *,
        auto_sync: bool = True,
        tz: ZoneInfo | str | None = None,
        host_url: str | None = None,
    ) -> None:
        from ..sync.update.catalog import Catalog  # here, so that a front end can show its help without loading DuckDB

        with typed_errors():
            self._catalog = Catalog(home, db)
        if host_url is not None:
            from ..dsh.host.links import HostUrl

            self._catalog.host_url = HostUrl(host_url)
        try:
            self._zone = parse_zone(tz) if isinstance(tz, str) else tz
        except BadValue as error:
            raise BadInput(error.notice) from None
        self._auto_sync, self._job = auto_sync, Job()
        self._is_followed = False
        self._opened: Opened | None = None

    def watched(self, on_progress: OnProgress | None = None, cancel: threading.Event | None = None) -> Self:
        """The same, but long work reports to `on_progress`, and stops once `cancel` is set."""
        twin = copy.copy(self)
        twin._job = Job(on_progress, cancel)
        return twin


def followed(context: Context) -> Context:
    """For a caller that syncs whenever the home changes: plain reads trust the last sync. Decisions never do."""
    twin = copy.copy(context)
    twin._is_followed = True
    return twin


def guarded(context: Context, check_homes: Callable[[], None]) -> Context:
    twin = copy.copy(context)
    twin._catalog = copy.copy(context._catalog)
    twin._catalog.check_homes = check_homes
    return twin


def confined(context: Context, opened: Opened) -> Context:
    """For a reader that may see only what was opened. Its own SQL must go through `isolated_sql`."""
    twin = copy.copy(context)
    twin._opened = opened
    return twin


def in_zone(context: Context, zone: ZoneInfo | None) -> Context:
    twin = copy.copy(context)
    twin._zone = zone or context._zone
    return twin


class Call:
    """One call of a service, with warnings of its own."""

    def __init__(self, context: Context) -> None:
        self.job = Job(context._job.on_progress, context._job.cancel)
        self.opened = context._opened
        # The warnings of a sync are about every workspace and home.
        self.catalog = context._catalog.for_job(self.job if self.opened is None else replace(self.job, notices=[]))
        self.auto_sync, self.zone = context._auto_sync, context._zone
        self._is_followed = context._is_followed

    @contextmanager
    def reading(
        self, scope: Scope = TEXT, warn: bool = True, for_decisions: bool = False, checking: Checking = "none"
    ) -> Iterator["DuckDBPyConnection"]:
        """A read-only connection to the catalog. `warn` reports whatever may make the answer incomplete.

        It has the text, unless the caller asks for a scope without it because it needs only numbers.
        """
        self.job.stop_if_cancelled()
        with self.catalog.read(self._freshness(scope, for_decisions), scope, checking) as connection:
            shipped.prefer_built_in_functions(connection)
            if for_decisions and not self.auto_sync:
                connection = shipped.for_decisions(connection)
            has_sessions = self.opened is None or confine(connection, self.opened, self.job)
            if warn and has_sessions:
                warn_of_faults(connection, self.job)
            with self.using(connection):
                yield connection

    @contextmanager
    def second_for_decisions(self, connection: "DuckDBPyConnection") -> Iterator["DuckDBPyConnection"]:
        """Another connection to the catalog that is open, for a second thread. It is never confined."""
        assert self.opened is None
        with connection.cursor() as second:
            shipped.prefer_built_in_functions(second)
            with self.using(second):
                yield shipped.for_decisions(second)

    def _freshness(self, scope: Scope, for_decisions: bool) -> "Freshness":
        if not self.auto_sync:
            return "stored"
        if for_decisions:
            return "verified"
        return "last_synced" if self._is_followed and scope in (LOGS, TEXT) else "current"

    @contextmanager
    def using(self, connection: "DuckDBPyConnection") -> Iterator[None]:
        """Sets the connection's time zone, and interrupts its query if the job is cancelled."""
        if zone := self.zone or self._zone_of_posix_rule():
            connection.execute("set TimeZone = ?", [zone.key])
        is_over = threading.Event()

        def watch() -> None:
            while not is_over.wait(0.05):
                if self.job.is_cancelled:
                    connection.interrupt()

        watcher = threading.Thread(target=watch, daemon=True)
        if self.job.cancel:
            watcher.start()
        try:
            yield
        finally:
            is_over.set()
            if self.job.cancel:
                watcher.join()

    def _zone_of_posix_rule(self) -> ZoneInfo | None:
        try:
            return zone_of_posix_rule(os.environ.get("TZ", ""))
        except BadValue as error:
            self.job.warn(error.notice)
            return None

    def in_zone(self, moment: datetime | None) -> datetime | None:
        """A time that names no zone is in the chosen one, or else in the system's."""
        if moment is None or moment.tzinfo:
            return moment
        if self.zone:
            return moment.replace(tzinfo=self.zone)
        try:
            return moment.astimezone()
        except (OSError, OverflowError):
            # Windows knows local time only from 1970 to 3000, so take the offset from a leap year just inside.
            nearby = moment.replace(year=1972 if moment.year < 1972 else 2996)
            return moment.replace(tzinfo=nearby.astimezone().tzinfo)


def service(function: Callable[Concatenate[Call, P], A]) -> Callable[Concatenate[Context, P], A]:
    """The function gets a `Call`. Its result carries the call's warnings, and it raises only dshdb's own errors."""

    @functools.wraps(function)
    def run(context: Context, /, *arguments: P.args, **options: P.kwargs) -> A:
        call = Call(context)
        with typed_errors():
            answer = function(call, *arguments, **options)
        answer.notices, answer.warnings = call.job.notices, list(map(str, call.job.notices))
        return answer

    return run


def require_seconds(**ages: object) -> None:
    """The command line takes `30d`, so that is what people first try in Python."""
    for name, age in ages.items():
        if not isinstance(age, int | float | None):
            raise BadInput(notice("filter.not_seconds", name=name, value=repr(age)))


@contextmanager
def typed_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DshdbError(describe(error)) from error
    except UnicodeError as error:
        raise BadInput(notice("file.name_not_utf8", detail=error)) from error
    except RecursionError:
        raise BadInput(notice("file.nested_too_deeply")) from None
    except Exception as error:
        if typed := from_duckdb(error):
            raise typed from error
        raise
