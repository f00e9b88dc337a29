"""A copy in memory that takes the catalog's place, and holds only what a model's query may see.

Masking all the text of a large home would take minutes, so the copy starts without any. A query that touches a text
which is not there fails with an error that names the session. That text is then masked and added, and the query runs
again. So unmasked text is never within a query's reach, and no answer silently lacks a text.
"""

import re
import sys
from collections.abc import Callable

import duckdb
import msgspec
from duckdb import DuckDBPyConnection
from msgspec import Struct

from ...catalog import definitions, schema
from ...catalog.confinement import Opened, allowed_rows
from ...catalog.query import as_json, column, identifier, quoted, strings
from ...errors import BadInput
from ...job import Job
from ...masking.giveaways import SecretSources, of_sessions, streamed
from ...masking.masker import Masker
from ...notices import notice

MOST_MASKED_BYTES = 96 << 20  # about ten seconds
_MASKED_AT_ONCE = 8 << 20  # so little that it is not worth finding out which part is needed
_MOST_UNNAMED = 4  # conversations that are tried one by one, before it is all or nothing
_TEXTS = {"blocks": ("text",), "tool_calls": ("arguments", "result", "meta"), "events": ("data",)}
# These views are guarded after their joins, so that a condition on the conversation comes first.
_VIEWS = {"messages": ("blocks", ("text",)), "tool_uses": ("tool_calls", ("args", "result"))}
# What else can hold words of a conversation. It is short, and is masked at once.
_TITLES = {
    "sessions": ("title", "label", "log_error"),
    "_files": ("title", "label", "log_error"),
    "_checks": ("why",),
    "titles": ("title",),
    "attachment_refs": ("name",),
}
_NEVER_COPIED = {
    "sessions": ("log_error_notice",),
    "_files": ("checkpoint", "log_error_notice"),
    "_checks": ("why_notice",),
}
# A prompt's hash would confirm a guess at what is masked in it. Queries only compare hashes, so numbers serve as well.
_HASHES_AS_NUMBERS = "select * replace (dense_rank() over (order by text_hash)::varchar as text_hash) from ({rows})"
_LACKING = re.compile(r"text of (blocks|tool_calls|events) is lacking for <(.*)>", re.DOTALL)
_MAY_SHOW_TITLES = re.compile(
    r"title|label|attachment|log_error|columns|(?<!\()\*|^\W*(?!select|with)\w", re.IGNORECASE
)
_OWN_COLUMNS = """
    select column_name, data_type from duckdb_columns()
    join duckdb_tables() using (database_name, schema_name, table_name)
    where database_name = 'catalog' and schema_name = 'main' and lower(table_name) = $name order by column_index
"""


class Extract(Struct, frozen=True):
    reached: list[str]  # the names that the query may read; other tables stay empty
    opened: Opened
    redact: bool
    sql: str = ""  # only a hint of what to prepare


class Copy:
    """Fills `connection`. The catalog stays attached only to a second one, which runs no SQL from outside."""

    def __init__(
        self,
        connection: DuckDBPyConnection,
        extract: Extract,
        attach: Callable[[DuckDBPyConnection], None],
        connect: Callable[[], DuckDBPyConnection],
    ) -> None:
        self._connection, self._extract = connection, extract
        self._room, self._unnamed = MOST_MASKED_BYTES if extract.redact else sys.maxsize, 0
        self._filled: dict[str, set[str]] = {table: set() for table in _TEXTS}
        attach(connection)
        self._copy_tables()
        attach(source := connect())
        self._source, self._rows = source, allowed_rows(source, extract.opened, Job())
        self._sources = SecretSources(source, Job(), self._rows)
        self.masker = self._sources.masker if extract.redact else None
        if self.masker:
            self._mask_titles()
        for name in {name.lower() for name in extract.opened.tables} & set(extract.reached):
            self._copy_own_table(name)

    def _copy_tables(self) -> None:
        connection = self._connection
        allowed = allowed_rows(connection, self._extract.opened, Job())
        schema.create(connection.execute("use memory"))
        connection.execute("create schema _unguarded; create table _filled (name varchar, session_key varchar)")
        for name, table in definitions.tables().items():
            left_out = (*_TEXTS.get(name, ()), *_NEVER_COPIED.get(name, ()))
            names = [
                identifier(field.name) for field in table.columns if not field.formula and field.name not in left_out
            ]
            target, rows = name, allowed[name]
            if name == "_prompts":
                rows = _HASHES_AS_NUMBERS.format(rows=rows)
            if name in _TEXTS:
                target, rows, names = f"_unguarded.{name}", _numbered(rows), [*names, "_row"]
                connection.execute(table.sql.replace(f"{name} (", f"{target} (_row bigint,", 1))
                connection.execute(f"drop table {name}")
                formulas = [field.name for field in table.columns if field.formula]
                self._guard(name, name, (*_TEXTS[name], *formulas), "exclude (_row)")
            if name in self._extract.reached:
                connection.execute(f"insert into {target} by name select {', '.join(names)} from ({rows})")
        for view, (table_name, columns) in _VIEWS.items():
            self._create_unguarded(f"_counted_{table_name}", reading=table_name)
            self._create_unguarded(view, reading=f"_counted_{table_name}")
            self._guard(view, table_name, columns)
        connection.execute("detach catalog")

    def _create_unguarded(self, view: str, reading: str) -> None:
        (sql,) = (query.sql for query in definitions.queries() if query.name == view)
        sql = sql.replace("create view ", "create view _unguarded.", 1)
        self._connection.execute(re.sub(rf"\bfrom {reading}\b", f"from _unguarded.{reading}", sql))

    def _guard(self, view: str, table: str, columns: tuple[str, ...], exclusion: str = "") -> None:
        is_filled = f"session_key in (select session_key from _filled where name = '{table}')"
        failure = f"error('text of {table} is lacking for <' || session_key || '>')"
        guarded = ", ".join(f"case when {is_filled} then {name} else {failure} end as {name}" for name in columns)
        self._connection.execute(
            f"create or replace view main.{view} as select * {exclusion} replace ({guarded}) from _unguarded.{view}"
        )

    def _mask_titles(self) -> None:
        places = [(table, name) for table in _TITLES if table in self._extract.reached for name in _TITLES[table]]
        found = {
            (table, name): self._connection.execute(
                f"select rowid, coalesce(session_key, ''), {name} from {table} where {name} is not null"
            ).fetchall()
            for table, name in places
        }
        titles = [(key, text) for rows in found.values() for _, key, text in rows]
        masked = self._sources.titles(titles, reads_texts=bool(_MAY_SHOW_TITLES.search(self._extract.sql)))
        for (table, name), rows in found.items():
            self._update(
                table, "rowid", name, {row: masked[key, text] for row, key, text in rows if masked[key, text] != text}
            )

    def add_text_for(self, error: duckdb.Error) -> bool:
        """Tells whether the query failed for lack of a text, and can now run again."""
        lacking = _LACKING.search(str(error))
        if not lacking or lacking[2] not in self._sources.sessions - self._filled[lacking[1]]:
            return False
        table, key = lacking.groups()
        everything = self._sources.sessions - self._filled[table]
        attempts = [] if self._filled[table] else [(everything, min(self._room, _MASKED_AT_ONCE))]
        named = self._sources.conversations_of(re.findall(r"'([^']*)'", self._extract.sql)) & everything
        if key in named:
            attempts.append((named, self._room))
        elif self._unnamed < _MOST_UNNAMED:
            self._unnamed += 1
            attempts.append((self._sources.conversations_of([key]) & everything, self._room))
        else:
            attempts.append((everything, self._room))
        for keys, most in attempts:
            if (size := self._bytes_to_fill(table, keys, most)) <= most:
                self._room -= size
                self._fill(table, keys)
                return True
        raise BadInput(notice("sql.too_much_text"))

    def _bytes_to_fill(self, table: str, keys: set[str], most: int) -> int:
        length, total = " + ".join(f"coalesce(strlen({name}::varchar), 0)" for name in _TEXTS[table]), 0
        for (size,) in streamed(self._source, f"select {length} {of_sessions(self._rows[table], keys)}"):
            if (total := total + int(size)) > most:
                return total
        return max(total, self._sources.bytes_to_learn(keys, most)) if self.masker else total

    def _fill(self, table: str, keys: set[str]) -> None:
        if self.masker:  # a password in an answer may be given away only by a tool's output
            self._sources.learn(keys)
        for field in (field for field in definitions.tables()[table].columns if field.name in _TEXTS[table]):
            rows = f"{of_sessions(_numbered(self._rows[table]), keys)} and {field.name} is not null"
            texts = dict(self._source.execute(f"select _row, {field.name}::varchar {rows}").fetchall())
            masked = self._masked(list(texts.values()), is_json=field.type == "json")
            self._update(f"_unguarded.{table}", "_row", field.name, dict(zip(texts, masked, strict=True)))
        self._filled[table] |= keys
        added = f"select '{table}', unnest({strings('keys')})"
        self._connection.execute(f"insert into _filled {added}", {"keys": as_json(sorted(keys))})

    def _masked(self, texts: list[str], is_json: bool) -> list[str]:
        if not (masker := self.masker):
            return texts
        for text in texts:
            masker.learn(text)
        return [masked_json(masker, text) if is_json else masker.text(text) for text in texts]

    def _update(self, table: str, key: str, name: str, texts: dict[int, str]) -> None:
        if texts:
            pairs = f"select unnest(from_json($rows, '[\"bigint\"]')) as place, unnest({strings('texts')}) as new_text"
            update = f"update {table} set {name} = new_text from ({pairs}) where {table}.{key} = place"
            self._connection.execute(update, {"rows": as_json([*texts]), "texts": as_json([*texts.values()])})

    def _copy_own_table(self, name: str) -> None:
        """Row by row as JSON, since a column's name can give its value away. A view could reach anything."""
        columns = self._source.execute(_OWN_COLUMNS, {"name": name}).fetchall()
        if not columns or name in schema.shipped_objects() or name.startswith("_dshdb"):
            return
        as_text = ", ".join(f"{quoted(field)}, {identifier(field)}::varchar" for field, _ in columns)
        rows = f"select json_object({as_text})::varchar as line from catalog.main.{identifier(name)}"
        (size,) = column(self._source, f"select coalesce(sum(strlen(line)), 0) from ({rows})")
        if size > self._room:
            raise BadInput(notice("sql.table_too_large", name=name))
        self._room -= size
        lines = self._masked(column(self._source, rows), is_json=True)
        shape = quoted(as_json({field: "varchar" for field, _ in columns}))
        typed = ", ".join(
            f"try_cast(line.{identifier(field)} as {kind}) as {identifier(field)}" for field, kind in columns
        )
        parsed = f"select from_json(unnest({strings('lines')}), {shape}) as line"
        self._connection.execute(
            f"create table {identifier(name)} as select {typed} from ({parsed})", {"lines": as_json(lines)}
        )


def _numbered(rows_of_table: str) -> str:
    return rows_of_table.replace("select *", "select *, rowid as _row", 1)


def masked_json(masker: Masker, json: str, by_shape: bool = True) -> str:
    """Masked as text, since a key can give its value away. If that breaks it, as with a number, it becomes a string."""
    if (masked := masker.text(json, by_shape=by_shape)) != json:
        try:
            msgspec.json.decode(masked, type=msgspec.Raw)
        except (msgspec.DecodeError, RecursionError):
            return as_json(masked)
    return masked
