"""The empty catalog that every catalog's schema is copied from.

Building it takes longer than reading a small home, so the package holds one that is built. Its name is the version
of the SQL that made it. If the SQL has changed since, no file has the right name, and the template is built anew.
"""

from pathlib import Path

import zstandard
from duckdb import DuckDBPyConnection

from ...catalog import definitions, schema, text_tables
from . import database

NAME = "template"
BUILT_FOLDER = Path(__file__).with_name("built_template")


def built_file() -> Path:
    return BUILT_FOLDER / f"{definitions.version()}.duckdb.zst"


def attach(connection: DuckDBPyConnection, spool: Path) -> None:
    """Read-only, since a transaction can write to only one database."""
    connection.execute(f"detach database if exists {NAME}")
    database.remove_files(file := spool / "template.duckdb")
    if built_file().exists():
        file.write_bytes(zstandard.decompress(built_file().read_bytes()))
    else:
        build(file)
    database.attach_to_read(connection, file, NAME)


def build(file: Path) -> None:
    with database.empty() as connection:
        database.create(connection, file, NAME)
        connection.begin()
        schema.create(connection)
        text_tables.hide(connection, NAME)
        connection.commit()
