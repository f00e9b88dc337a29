"""With --workspace, nothing of another workspace can be reached."""

import re
import shutil

import duckdb
import pytest
from dshdb.catalog import definitions
from dshdb.catalog.reach import names_reached
from dshdb.errors import Refused
from dshdb.service.browse import recall
from dshdb.service.context import Opened
from dshdb.service.sql.extract import Copy, Extract
from dshdb.sync.store import database

from ..builder import Log, png
from .calling import tools_of

TABLES = list(definitions.tables())


@pytest.fixture
def two_workspaces(home):
    for name, colour in {"shop": "red", "hidden": "blue"}.items():
        log = Log(f"s-{name}", f"/srv/{name}", model=f"{name}-model")
        home.add(log.turn(f"Hello {name}", home.image(png(colour))).title(f"About {name}"))
        home.add(log.subagent(f"helper-{name}").turn("Hello"))
    home.add(Log("damaged-hidden", "/srv/hidden"), data=b"not a log")
    home.index(shop=["s-shop"], hidden=["s-hidden"])


def extracted(dsh, workspaces, reached):
    """With all the text that a query could ask for."""

    def attach(connection):
        database.attach_to_read(connection, dsh.db, "catalog")
        connection.execute("use catalog")

    connection = duckdb.connect()
    copy = Copy(connection, Extract(reached, Opened(workspaces), True), attach, duckdb.connect)
    for table in ("blocks", "tool_calls", "events"):
        try:
            connection.execute(f"from {table}").fetchall()
        except duckdb.Error as error:
            assert copy.add_text_for(error)
    return connection


@pytest.mark.usefixtures("two_workspaces")
def test_no_tool_shows_another_workspace(dsh, monkeypatch):
    call = tools_of(dsh, "shop")
    found, page = call("search", text="hello"), call("read", key="s-")
    assert [row["key"] for row in found.quoted] == [page.quoted[0]["key"]] == ["s-shop"]
    usage = call("usage", by=["workspace", "model"])
    assert usage.quoted[0]["total"]["calls"] == 2
    misspelt = call("search", text="hello", workspace="hiden")
    real_table = call("sql", sql="select title from catalog.main.sessions", fails=True)
    assert "hidden" not in "".join(answer.text for answer in (found, page, usage, misspelt, real_table))
    assert "no such session" in call("read", key="s-hidden", fails=True).text

    def fail(*_):
        raise Refused("cannot read /srv/hidden")

    monkeypatch.setattr(recall, "schema", fail)
    assert "hidden" not in call("schema", fails=True).text


@pytest.mark.slow
@pytest.mark.usefixtures("two_workspaces")
def test_no_table_keeps_a_trace_of_another_workspace(dsh, home):
    for name in ("shop", "hidden"):
        home.add(Log(f"purged-{name}", f"/srv/{name}").turn())
        home.add(Log(f"removed-{name}", f"/srv/{name}").turn())
    home.index(**{name: [f"{kind}-{name}" for kind in ("s", "purged", "removed")] for name in ("shop", "hidden")})
    dsh.change("tag", "hidden-tag", "s-hidden")
    dsh.change("delete", "purged-shop", "purged-hidden", "--permanent")
    for folder in home.path.glob("sessions/*/removed-*"):
        shutil.rmtree(folder)
    dsh.run("sql", "--write", "create table hidden_notes as select 1")
    with extracted(dsh, ("shop",), TABLES) as connection:
        tables = connection.execute(
            "select database_name || '.' || schema_name, table_name from duckdb_tables()"
        ).fetchall()
        assert "hidden" not in repr([connection.execute(f"from {db}.{name}").fetchall() for db, name in tables])
        assert "hidden_notes" not in repr(tables)
        assert connection.execute("select count(*), (select count(*) from attachments) from calls").fetchall() == [
            (4, 1)
        ]
    assert "hidden_notes" not in (listed := tools_of(dsh, "shop")("schema").notes)
    assert "messages (view)" in listed


@pytest.mark.usefixtures("two_workspaces")
def test_a_name_that_matches_nothing_shows_nothing(dsh):
    answer = tools_of(dsh, "nowhere", "")("search", text="hello")
    assert [list(line) for line in answer.quoted] == [["warning"]] * 2
    with extracted(dsh, ("nowhere", ""), TABLES) as connection:
        assert [name for name in TABLES if connection.execute(f"from {name}").fetchall()] == ["sources"]


@pytest.mark.slow
@pytest.mark.usefixtures("two_workspaces")
def test_a_view_reaches_every_table_that_it_needs(dsh):
    """A table that is not reached stays empty in the copy, which would make an answer silently wrong."""
    with dsh.connect() as connection:
        connection.execute("pragma disable_optimizer")
        for view in (query.name for query in definitions.queries() if query.kind == "view"):
            ((_, plan),) = connection.execute(f"explain (format json) from {view}").fetchall()
            needed = set(re.findall(r'"Table": ".*\b(\w+)\W*$', plan, re.MULTILINE))
            assert set() < needed <= names_reached(connection, f"from {view}"), view
        connection.execute("pragma enable_optimizer")
        reached, expected = names_reached(connection, "from calls"), connection.execute("from calls").fetchall()
    with extracted(dsh, (), sorted(reached)) as copy:
        assert sorted(copy.execute("from calls").fetchall(), key=repr) == sorted(expected, key=repr)
