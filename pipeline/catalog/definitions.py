"""The files in `queries/`, parsed: tables, views and macros with their comments."""

import functools
import hashlib
import re
from graphlib import TopologicalSorter
from importlib import resources

from msgspec import Struct

# Raise this when the same files should give other rows: catalogs then rebuild themselves.
PROJECTION_VERSION = 5

_TOPICS = ("browsing", "usage", "decisions", "internal")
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
    kind: str  # `view`, `macro` for a table macro, or `function` for a macro that gives one value
    comment: str
    sql: str
    column_comments: dict[str, str]
    topic: str = ""

    def reads(self) -> set[str]:
        """The names that it selects from, and the private functions that it calls."""
        return {*re.findall(r"(?:from|join) (\w+)", self.sql), *re.findall(r"\b(_\w+)\(", self.sql)} - {self.name}

    @property
    def signature(self) -> str:
        words = self.sql.removeprefix("create macro ").partition(" as table")[0].split()
        return " ".join(words).replace("( ", "(").replace(" )", ")")


@functools.cache
def _files() -> dict[str, str]:
    """The text of each SQL file, by its path below `queries/` without the ending."""
    top = resources.files(f"{__name__.partition('.')[0]}.queries")
    texts = {"schema": top.joinpath("schema.sql").read_text("utf-8")}
    for topic in _TOPICS:
        for file in sorted(top.joinpath(topic).iterdir(), key=lambda file: file.name):
            if file.name.endswith(".sql"):
                texts[f"{topic}/{file.name.removesuffix('.sql')}"] = file.read_text("utf-8")
    return texts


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
    parsed = [_parse_query(path, text) for path, text in _files().items() if path != "schema"]
    by_name = {query.name: query for query in parsed}
    uses = {query.name: sorted(query.reads() & by_name.keys()) for query in parsed}
    return [by_name[name] for name in TopologicalSorter(uses).static_order()]


def _parse_query(path: str, text: str) -> Query:
    """The leading comment describes the query, except for lines like `column: Meaning.`, which describe a column."""
    topic, _, name = path.partition("/")
    head, _, body = text.partition("\ncreate ")
    description, column_comments = [], {}
    for line in head.splitlines():
        sentence = line.removeprefix("-- ")
        if (match := _COLUMN_COMMENT.match(sentence)) and sentence[0].islower():
            column_comments[match[1]] = match[2]
        else:
            description.append(sentence)
    kind = "view" if body.startswith("view") else "macro" if " as table" in body else "function"
    return Query(name, kind, " ".join(description), f"create {body}", column_comments, topic)
