"""Puts a copy in memory in the catalog's place, which holds only what a query from outside may see."""

from collections.abc import Iterator

import msgspec
from duckdb import DuckDBPyConnection
from msgspec import Struct

from ..catalog import definitions, schema
from ..catalog.confinement import allowed_rows
from ..catalog.definitions import Column
from ..catalog.query import as_json, column, identifier, strings
from ..job import Job
from .masking import Masker
from .secret_sources import learn_openings

MOST_MASKED_BYTES = 8 << 20  # more would take several seconds at every query
# The columns that can hold what was said in a conversation.
_SAID = {
    "sessions": ("title", "label", "log_error"),
    "_files": ("title", "label", "log_error", "host_fault", "checkpoint"),
    "titles": ("title",),
    "blocks": ("text",),
    "tool_calls": ("arguments", "result", "meta"),
    "events": ("data",),
    "attachment_refs": ("name",),
}
_TALK = {"blocks", "tool_calls"}


class Extract(Struct, frozen=True):
    reached: list[str]  # the names that the query may read; other tables stay empty
    workspaces: tuple[str, ...] | None
    redact: bool


def replace_catalog(connection: DuckDBPyConnection, extract: Extract, masker: Masker | None) -> None:
    """The database `catalog` must be in use. It stays so only if nothing is confined, and nothing can be masked."""
    if extract.workspaces is None:
        sources = {name: f"select * from catalog.main.{name}" for name in definitions.tables()}
    else:
        sources = allowed_rows(connection, extract.workspaces, Job())
    tables = sorted(name for name in sources if name in extract.reached)
    if masker and {"sessions", "titles", "_files"} & {*tables}:
        learn_openings(connection, masker, sources["blocks"])
    # A password in an answer may be given away only by a tool's output, so both are read if there is room.
    with_context = sorted({*tables, *_TALK}) if _TALK & {*tables} else tables
    if masker and _can_be_masked(connection, sources, with_context):
        tables = with_context
    elif masker and (with_context == tables or not _can_be_masked(connection, sources, tables)):
        masker = None
    if extract.workspaces is None and masker is None:
        return
    schema.create(connection.execute("use memory"))
    for table in tables:
        names = ", ".join(identifier(field.name) for field in _stored(table))
        connection.execute(f"insert into memory.main.{table} select {names} from ({sources[table]})")
    connection.execute("detach catalog")
    if masker:
        _mask(connection, _said_in(tables), masker)


def _stored(table: str) -> Iterator[Column]:
    return (field for field in definitions.tables()[table].columns if not field.formula)


def _said_in(tables: list[str]) -> list[tuple[str, Column]]:
    return [(table, field) for table in tables for field in _stored(table) if field.name in _SAID.get(table, ())]


def _can_be_masked(connection: DuckDBPyConnection, sources: dict[str, str], tables: list[str]) -> bool:
    """The text is counted only as far as the limit, since all of a large home would take long."""
    room = MOST_MASKED_BYTES
    for table, field in _said_in(tables):
        connection.execute(f"select coalesce(strlen({field.name}::varchar), 0) from ({sources[table]})")
        while batch := connection.fetchmany(2048):
            if (room := room - sum(length for (length,) in batch)) < 0:
                return False
    return True


def _mask(connection: DuckDBPyConnection, said: list[tuple[str, Column]], masker: Masker) -> None:
    texts = [
        column(connection, f"select distinct {field.name}::varchar from {table} where {field.name} is not null")
        for table, field in said
    ]
    for text in (text for some in texts for text in some):
        masker.learn(text)
    for (table, field), some in zip(said, texts, strict=True):
        changed = {text: masked for text in some if (masked := _masked(masker, field, text)) != text}
        if changed:
            pairs = f"select unnest({strings('olds')}) as old_text, unnest({strings('news')}) as new_text"
            update = f"update {table} set {field.name} = new_text from ({pairs}) where {field.name}::varchar = old_text"
            connection.execute(update, {"olds": as_json([*changed]), "news": as_json([*changed.values()])})


def _masked(masker: Masker, field: Column, text: str) -> str:
    return masked_json(masker, text) if field.type == "json" else masker.text(text, may_be_cut=field.name == "title")


def masked_json(masker: Masker, json: str) -> str:
    """Masked as text, since a key can give its value away. If that breaks it, as with a number, it becomes a string."""
    if (masked := masker.text(json)) != json:
        try:
            msgspec.json.decode(masked, type=msgspec.Raw)
        except (msgspec.DecodeError, RecursionError):
            return as_json(masked)
    return masked
