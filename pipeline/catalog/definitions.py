"""The files in `queries/`, parsed: tables, views and macros with their comments."""

import functools
import hashlib
import re
from graphlib import TopologicalSorter
from importlib import resources

from msgspec import Struct

# Raise this when the same files should give other rows: catalogs then rebuild themselves.
PROJECTION_VERSION = 1

_TABLE = re.compile(r"-- (.*)\n(create table (\w+) \(\n((?:.+\n)+?)\);)")
_COLUMN = re.compile(r" +(\w+) (\S+?)((?: .*?)??),? -- (.*)")
_COLUMN_COMMENT = re.compile(r"(\w+): (.*)")


class Column(Struct, frozen=True):
    name: str
    type: str
    options: str
    comment: str

    @property
    def formula(self) -> str | None:
        """The expression behind a generated column."""
        return self.options.removeprefix(" as ") if self.options.startswith(" as ") else None


class Table(Struct, frozen=True):
    name: str
    comment: str
    sql: str
    columns: list[Column]


class Query(Struct, frozen=True):
    name: str
    kind: str
    comment: str
    sql: str
    column_comments: dict[str, str]

    @property
    def signature(self) -> str:
        words = self.sql.removeprefix("create macro ").partition(" as table")[0].split()
        return " ".join(words).replace("( ", "(").replace(" )", ")")


@functools.cache
def _files() -> dict[str, str]:
    folder = resources.files(f"{__name__.partition('.')[0]}.queries")
    files = sorted((file for file in folder.iterdir() if file.name.endswith(".sql")), key=lambda file: file.name)
    return {file.name.removesuffix(".sql"): file.read_text("utf-8") for file in files}


@functools.cache
def version() -> str:
    return hashlib.sha256(repr((PROJECTION_VERSION, _files())).encode()).hexdigest()[:16]


@functools.cache
def tables() -> dict[str, Table]:
    return {
        name: Table(name, comment, sql, [Column(*column) for column in _COLUMN.findall(body)])
        for comment, sql, name, body in _TABLE.findall(_files()["schema"])
    }


@functools.cache
def queries() -> list[Query]:
    """Views and macros, each after those it uses."""
    parsed: dict[str, Query] = {}
    for name, text in _files().items():
        if name != "schema":
            head, _, body = text.partition("\ncreate ")
            lines = [line.removeprefix("-- ") for line in head.splitlines()]
            columns = {
                match[1]: match[2] for line in lines if (match := _COLUMN_COMMENT.match(line)) and line[0].islower()
            }
            comment = " ".join(line for line in lines if line.partition(":")[0] not in columns)
            parsed[name] = Query(name, body.split()[0], comment, f"create {body}", columns)
    uses = {
        name: sorted(set(re.findall(r"(?:from|join) (\w+)", query.sql)) & parsed.keys())
        for name, query in parsed.items()
    }
    return [parsed[name] for name in TopologicalSorter(uses).static_order()]
