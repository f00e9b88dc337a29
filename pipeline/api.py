"""The public functions."""

from duckdb import DuckDBPyConnection

from .catalog.health import warn_of_faults
from .executor import run
from .executor.plans import Plan, Result
from .executor.requests import AnyRequest
from .scan.scope import WHOLE_HOME
from .sync.catalog import Catalog, PathName


def connect(home: PathName = None, db: PathName = None) -> DuckDBPyConnection:
    """Sync the catalog and return a read-only DuckDB connection to it."""
    connection = Catalog(home, db).open(WHOLE_HOME)
    warn_of_faults(connection)
    return connection


def plan(request: AnyRequest, home: PathName = None, db: PathName = None) -> Plan:
    """What `request` would do. Nothing changes."""
    return run.make_plan(Catalog(home, db), request)


def apply(plan: Plan, db: PathName = None) -> list[Result]:
    """Carry out a plan in the home it was made for, checking each item again."""
    return run.apply_plan(Catalog(plan.home, db), plan)


def recover(home: PathName = None, db: PathName = None) -> list[Result]:
    """Finish or undo whatever an interrupted change left open."""
    return run.recover(Catalog(home, db))
