"""The template that the package holds is what today's SQL and code would build."""

import duckdb
import zstandard
from dshdb.catalog import definitions
from dshdb.sync.store import template

from ...builder import Log
from ...client import Client


def words_of(sql):
    """DuckDB writes the items of an `exclude` or a `replace` in an order that differs from one system to another."""
    return f"list_sort(regexp_extract_all({sql}, '\\w+|\\S'))"


CONTENTS = (
    "select table_name, sql, comment, estimated_size from duckdb_tables()",
    f"select view_name, {words_of('sql')}, comment from duckdb_views() where not internal",
    "select table_name, column_index, column_name, data_type, comment from duckdb_columns() where not internal",
    f"select function_name, parameters, {words_of('macro_definition')}, comment "
    "from duckdb_functions() where not internal",
)


def contents(file):
    with duckdb.connect(file, read_only=True) as connection:
        return [connection.execute(f"{query} order by all").fetchall() for query in CONTENTS]


def test_the_packages_template_is_current(tmp_path):
    assert list(template.BUILT_FOLDER.iterdir()) == [template.built_file()], "run `python -m tests.template`"
    (shipped := tmp_path / "shipped.duckdb").write_bytes(zstandard.decompress(template.built_file().read_bytes()))
    template.build(fresh := tmp_path / "fresh.duckdb")
    assert contents(shipped) == contents(fresh), "run `python -m tests.template`"


def test_changed_sql_never_gets_the_old_template(home, tmp_path, monkeypatch):
    home.add(Log("s").turn())
    added = definitions.Query("answer", "function", "The answer.", "create macro answer() as 42;", {})
    queries = [*definitions.queries(), added]
    monkeypatch.setattr(definitions, "queries", lambda: queries)
    monkeypatch.setattr(definitions, "version", lambda: "with-an-answer")
    assert Client(home, tmp_path / "new.duckdb").sql("select answer(), count(*) from messages") == [(42, 2)]
