"""Gives a catalog the empty tables of the current schema. The user's objects and the remembered calls stay."""

from contextlib import suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from ...catalog import definitions, schema, shipped, users_views
from ...catalog.settings import CatalogState, Progress, write_state
from ...job import Job
from ...scan.inventory import Inventory
from ..store import database, remembered, template


def prepare(connection: DuckDBPyConnection, inventory: Inventory, file: Path, spool: Path, job: Job) -> None:
    """Before the transaction, which an error would end: the catalog may be new, or altered."""
    remembered.carry_out(connection, set(inventory.tasks), file, job)
    connection.execute("create or replace temp table _old_keys (session_key varchar)")
    for table in ("_seen_keys", "sessions"):
        with suppress(duckdb.CatalogException, duckdb.BinderException):
            connection.execute(f"insert into _old_keys select session_key from {table}")
    template.attach(connection, spool)
    # Otherwise the commit would write everything to the log, and closing the file would write it all again.
    connection.execute("set checkpoint_threshold = '0B'")


def replace_schema(connection: DuckDBPyConnection, state: CatalogState, job: Job) -> None:
    new_names = schema.replace(connection, template.NAME, "catalog", state.objects, job)
    connection.execute("insert into _seen_keys select distinct session_key from _old_keys")
    remembered.carry_in(connection)
    state.objects = schema.shipped_objects(is_text_hidden=True)
    # The purge count stays, since freed pages still hold old text.
    before = state.progress
    state.progress = Progress(
        definitions.version(), before.home, new_names=before.new_names | new_names, purges=before.purges, text="absent"
    )


def finish(connection: DuckDBPyConnection, state: CatalogState, file: Path, job: Job) -> None:
    """After the commit. If an object of the user's had to make way, their views follow it."""
    connection.execute("reset checkpoint_threshold")
    if not state.progress.new_names:
        return
    database.keep_log_private(file)
    users_views.follow_renames(connection, "catalog", state.progress.new_names, set(state.objects), job)
    shipped.prefer_built_in_functions(connection)
    state.progress.new_names = {}
    write_state(connection, state)
