"""Replaces the catalog file with a copy of its live rows. Deleted text survives in free pages otherwise."""

import os
import sys
from collections import defaultdict
from collections.abc import Callable
from graphlib import TopologicalSorter
from pathlib import Path

from duckdb import DuckDBPyConnection

from ...catalog.query import identifier, quoted
from ...dsh import disk
from . import database

_Table = tuple[str, str]  # its schema and its name
_Key = list[tuple[str, str]]  # each column of a foreign key, with the column it refers to

_SCHEMAS = """
    select schema_name from system.main.duckdb_schemas()
    where database_name = 'catalog' order by schema_name <> 'main'
"""
_COLUMNS = """
    select schema_name, table_name, list(column_name order by column_index)
    from duckdb_columns()
    semi join duckdb_tables() using (database_name, schema_name, table_name)
    where database_name = 'catalog' and not is_generated
    group by all
"""
_FOREIGN_KEYS = """
    select distinct schema_name, table_name, referenced_table, constraint_column_names, referenced_column_names
    from duckdb_constraints()
    where database_name = 'catalog' and constraint_type = 'FOREIGN KEY'
"""


def rewrite(connection: DuckDBPyConnection, path: Path, spool: Path, before_swap: Callable[[Path], None]) -> None:
    """The connection has the file attached as `catalog`. `before_swap` may write to the copy."""
    fresh = spool / "rewritten.duckdb"
    connection.execute("checkpoint catalog; set preserve_insertion_order = true")
    database.create(connection, fresh, "fresh")
    # A table is copied before the macros that its defaults and checks call, so those are looked up in the original.
    _search_schemas_of(connection, "catalog")
    connection.execute("copy from database catalog to fresh (schema)")
    _search_schemas_of(connection, "fresh")
    _copy_rows(connection)
    connection.execute("checkpoint fresh")
    before_swap(fresh)
    connection.execute("use memory; detach fresh")
    if sys.platform == "win32":  # an open file cannot be replaced there
        connection.execute("detach catalog")
    disk.despite_scanners(lambda: os.replace(fresh, path))


def _search_schemas_of(connection: DuckDBPyConnection, name: str) -> None:
    """DuckDB's own functions come first, so that no macro of the user's stands in for one."""
    schemas = [f"{name}.{identifier(schema)}" for (schema,) in connection.execute(_SCHEMAS).fetchall()]
    connection.execute(f"set search_path = {quoted(','.join(['system.main', *schemas]))}")


def _copy_rows(connection: DuckDBPyConnection) -> None:
    """DuckDB's own copy fails on a user's table that refers to itself, so the order is worked out here."""
    columns = {(schema, name): names for schema, name, names in connection.execute(_COLUMNS).fetchall()}
    by_folded_name = {(schema, name.lower()): (schema, name) for schema, name in columns}
    referred_to: dict[_Table, set[_Table]] = {table: set() for table in columns}
    own_keys: defaultdict[_Table, list[_Key]] = defaultdict(list)
    for schema, name, target, key_columns, target_columns in connection.execute(_FOREIGN_KEYS).fetchall():
        if target.lower() == name.lower():
            own_keys[schema, name].append(list(zip(key_columns, target_columns, strict=True)))
        elif other := by_folded_name.get((schema, target.lower())):
            referred_to[schema, name].add(other)
    for table in TopologicalSorter(referred_to).static_order():
        place, listed = ".".join(map(identifier, table)), ", ".join(map(identifier, columns[table]))
        insert = f"insert into fresh.{place} ({listed}) select {listed} from catalog.{place} as child"
        if table in own_keys:
            _copy_parents_first(connection, place, insert, own_keys[table])
        else:
            connection.execute(insert)


def _copy_parents_first(connection: DuckDBPyConnection, place: str, insert: str, keys: list[_Key]) -> None:
    """Each round copies the rows whose parents are already there."""
    conditions = []
    for key in keys:
        has_no_parent = " or ".join(f"child.{identifier(own)} is null" for own, _ in key)
        is_parent = " and ".join(f"parent.{identifier(other)} = child.{identifier(own)}" for own, other in key)
        conditions.append(f"({has_no_parent} or exists (from fresh.{place} as parent where {is_parent}))")
    connection.execute(f"create or replace temp table _waiting as select rowid as id from catalog.{place}")
    is_waiting = "child.rowid in (select id from _waiting)"
    ready = f"select child.rowid as id from catalog.{place} as child where {' and '.join([is_waiting, *conditions])}"
    while connection.execute(f"create or replace temp table _ready as {ready}").fetchall() != [(0,)]:
        connection.execute(f"{insert} where child.rowid in (select id from _ready)")
        connection.execute("delete from _waiting where id in (select id from _ready)")
    # Rows in a cycle cannot be inserted. This then fails, rather than leave them out.
    connection.execute(f"{insert} where {is_waiting}")
