"""A new catalog holds numbers until something needs its text, and never shows a part of that as the whole."""

import shutil
import threading

import dshdb
import duckdb
import pytest
from dshdb.catalog import definitions, text_need, text_tables
from dshdb.service.browse import conversations, search
from dshdb.service.context import Context
from dshdb.service.live.following import Follower
from dshdb.service.measure import overview
from dshdb.sync.update import sync

from ...builder import Log
from ...client import Client
from ...web.conftest import eventually

OF_TEXT = [
    "from blocks",
    "select count(*) from tool_calls",
    "select count(*) from events where type = 'turn/start'",
    "from sessions where session_key not in (select session_key from blocks where is_human)",
    "from messages",
    "from conversations",
    "from search('tangerine')",
]


@pytest.fixture
def dsh(home_with_text, tmp_path):
    return Client(home_with_text, tmp_path / "new.duckdb")


@pytest.fixture
def home_with_text(new_client):
    home = new_client().home
    log = Log("a").turn("tangerine").start_turn().say("Again").answer("Running")
    home.add(log.call("open", arguments='{"command": "echo clementine"}'))
    home.add(Log("b").turn())
    return home


def has_text(dsh):
    return dsh.json("--no-sync", "status")["has_text"]


def assert_other_clients_are_told_to_sync(dsh):
    with duckdb.connect(dsh.db, read_only=True) as connection:
        for query in OF_TEXT:
            with pytest.raises(duckdb.Error, match="Run `dshdb sync`"):
                connection.execute(query).fetchall()
        assert connection.execute("select count(*), sum(total_tokens) from calls").fetchall() == [(3, 360)]


def test_measuring_stores_nothing_that_was_said(dsh):
    dsh.run("usage")
    assert_other_clients_are_told_to_sync(dsh)
    with duckdb.connect(dsh.db, read_only=True) as connection:
        tables = connection.execute("select table_name from duckdb_tables()").fetchall()
        stored = str([connection.execute(f"from {name}").fetchall() for (name,) in tables])
    assert "flash" in stored and "tangerine" not in stored and "clementine" not in stored


@pytest.mark.parametrize("command", [("search", "tangerine"), ("sql", "from messages")])
def test_without_a_sync_there_is_an_error_and_no_empty_answer(dsh, command):
    dsh.run("usage")
    assert "Run `dshdb sync`, or leave out --no-sync." in dsh.error("--no-sync", *command)
    assert "还没有对话正文" in dsh.error("--no-sync", "--lang", "zh", *command)


def test_once_loaded_the_text_is_kept_by_every_sync_and_upgrade(dsh, monkeypatch):
    dsh.run("usage")
    assert dsh.ids("search", "tangerine") == ["a"]
    dsh.home.add(Log("c").turn("tangerine"))
    dsh.run("usage")
    assert sorted(dsh.ids("--no-sync", "search", "tangerine")) == ["a", "c"]
    monkeypatch.setattr(definitions, "version", lambda: "next release")
    dsh.run("usage")
    assert sorted(dsh.ids("--no-sync", "search", "tangerine")) == ["a", "c"]


def test_an_upgrade_or_a_lost_setting_leaves_a_catalog_of_numbers_in_order(dsh, monkeypatch):
    dsh.run("usage")
    monkeypatch.setattr(definitions, "version", lambda: "next release")
    assert "Warning" not in dsh.run("list").stderr
    assert_other_clients_are_told_to_sync(dsh)
    with duckdb.connect(dsh.db) as connection:
        connection.execute("drop table _dshdb")
    found = dsh.run("search", "tangerine", "--format", "ids")
    assert (found.stdout, found.stderr) == ("a\n", "")


@pytest.mark.parametrize(
    ("query", "is_of_numbers"),
    [
        ("select model, sum(cost) from calls group by 1", True),
        ("from usage('month'); from main.sessions", True),
        ("with big as (from retention(keep := 0)) select lower(title) from big, unnest([1])", True),
        ("select count(*) as events, 'blocks' from calls, notes -- not messages", True),
        ("from Messages", False),
        ("from _loading_blocks", False),
        ("from calls, search('x')", False),
        ('from sessions, "blocks"', False),
        ("from query_table('blo' || 'cks')", False),
        ("from information_schema.tables", False),
        ("from duckdb_views", False),
        ("show tables", False),
        ("pragma table_info('sessions')", False),
        ("from mine", False),
        ("select said(session_key) from sessions", False),
        ("selec 1", False),
    ],
)
def test_only_a_query_of_known_sources_goes_without_text(empty_catalog, tmp_path, query, is_of_numbers):
    with duckdb.connect(shutil.copy(empty_catalog, tmp_path)) as connection:
        connection.execute("create view mine as from blocks; create macro said(key) as (select min(text) from blocks)")
        connection.execute("create table notes (key varchar)")
        assert text_need.needs_only_numbers(connection, query) == is_of_numbers


def test_no_decision_needs_text():
    decisions = [query.name for query in definitions.queries() if query.topic == "decisions"]
    assert "retention" in decisions and not any(text_need.names_text(f"from {name}") for name in decisions)


def test_a_users_macro_over_the_text_gets_it(dsh):
    dsh.run("usage")
    with duckdb.connect(dsh.db) as connection:
        connection.execute("create macro said() as (select max(text) from blocks)")
    assert dsh.json("sql", "select said() as it") == [{"it": "tangerine"}]


def test_a_load_that_is_stopped_leaves_the_numbers_whole(dsh, monkeypatch):
    dsh.run("usage")
    monkeypatch.setattr(sync, "_LARGEST_BATCH", 1)
    monkeypatch.setattr(sync, "_COMMIT_SECONDS", -1)
    cancel = threading.Event()
    client = dshdb.Client(dsh.home, dsh.db).watched(lambda _, done, total: done == total and cancel.set(), cancel)
    with pytest.raises(dshdb.Cancelled):
        client.search("tangerine")
    assert_other_clients_are_told_to_sync(dsh)
    dsh.run("usage")
    assert not has_text(dsh)


def test_a_first_sync_that_is_stopped_hides_its_text_and_any_command_goes_on_with_it(dsh, new_client, monkeypatch):
    monkeypatch.setattr(sync, "_LARGEST_BATCH", 1)
    monkeypatch.setattr(sync, "_COMMIT_SECONDS", -1)
    cancel = threading.Event()
    with pytest.raises(dshdb.Cancelled):
        dshdb.Client(dsh.home, dsh.db).watched(lambda *_: cancel.set(), cancel).sync()
    with duckdb.connect(dsh.db, read_only=True) as connection:
        assert connection.execute("select distinct session_key from _loading_blocks").fetchall() == [("a",)]
        with pytest.raises(duckdb.Error, match="Run `dshdb sync`"):
            connection.execute("from blocks").fetchall()
    dsh.run("usage")
    assert has_text(dsh) and dsh.tables() == new_client(dsh.home).tables()


def test_a_first_command_that_is_stopped_at_once_leaves_no_catalog_to_read(dsh, monkeypatch):
    monkeypatch.setattr(sync, "_LARGEST_BATCH", 1)
    cancel = threading.Event()
    with pytest.raises(dshdb.Cancelled):
        dshdb.Client(dsh.home, dsh.db).watched(lambda *_: cancel.set(), cancel).usage()
    assert "there is no catalog at" in dsh.error("--no-sync", "usage").lower()


def test_a_log_that_leaves_while_the_text_is_loaded_stays_on_the_bill(dsh, monkeypatch):
    before, batched = dsh.json("usage"), sync.batched

    def after_the_listing(*arguments):
        shutil.rmtree(dsh.home.folder(Log("a")), ignore_errors=True)
        return batched(*arguments)

    monkeypatch.setattr(sync, "batched", after_the_listing)
    assert dsh.ids("search", "Hello") == ["b"]
    assert dsh.json("usage") == before


def test_a_home_that_moves_while_the_text_is_loaded_leaves_the_catalog_as_it_was(dsh, monkeypatch, tmp_path):
    before, batched = dsh.json("list"), sync.batched

    def after_the_listing(*arguments):
        dsh.home.path.rename(tmp_path / "moved")
        return batched(*arguments)

    monkeypatch.setattr(sync, "batched", after_the_listing)
    assert "no DSH home at" in dsh.error("search", "tangerine")
    (tmp_path / "moved").rename(dsh.home.path)
    assert_other_clients_are_told_to_sync(dsh)
    assert dsh.json("--no-sync", "list") == before


def test_a_followed_catalog_answers_from_its_numbers_while_the_text_is_loaded(dsh, monkeypatch):
    is_loading, may_go_on, show = threading.Event(), threading.Event(), text_tables.show

    def slowly(*arguments):
        is_loading.set()
        may_go_on.wait()
        show(*arguments)

    monkeypatch.setattr(text_tables, "show", slowly)
    (follower := Follower(Context(dsh.home, dsh.db))).start()
    try:
        is_loading.wait()
        assert follower.state.is_ready and conversations.conversations(follower.context()).total == 2
        dsh.home.add(Log("c").turn("tangerine"))
        found = overview.overview(follower.context())
        assert (found.conversations, found.warnings) == (3, [])
        may_go_on.set()
        eventually(lambda: len(search.search(follower.context(), "tangerine").rows) == 2)
    finally:
        may_go_on.set()
        follower.stop()
    assert has_text(dsh) and not list(dsh.db.parent.glob("*.copy-*"))
