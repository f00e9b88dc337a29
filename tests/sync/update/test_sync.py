"""An incremental sync always equals a rebuild."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import dshdb
import pytest
from dshdb.catalog import definitions
from dshdb.dsh.log.limits import NO_LIMITS
from dshdb.projection.rows import Rows, json_key
from dshdb.scan.inventory import Task
from dshdb.sync.ingest.batches import Batch, ingest
from dshdb.sync.store import database
from dshdb.sync.update import sync
from hypothesis import given, settings
from hypothesis import strategies as st

from ...builder import Home, Log, digest_of, frame
from ...client import Client
from ...platforms import is_private, needs_change_times


def busy_log(version, is_fork=False):
    log = Log("source" if is_fork else "s", version=version).turn("会话 🐳").title("First")
    log = log.fork("s") if is_fork else log
    log.start_turn().say(f"See {digest_of(b'png')}").fail({"inputTokens": 3}).answer("Looking", reasoning="Hm")
    return log.call("a").call("b").result("b", "two").result("a", "one").end_turn().title("Second").turn()


def assert_equals_rebuild(client, new_client):
    assert client.tables() == new_client(client.home).tables()


@pytest.mark.slow
@settings(max_examples=15)
@given(st.sampled_from([0, 2, 4]), st.booleans(), st.booleans(), st.data())
def test_a_log_cut_anywhere_and_then_completed(new_client, version, is_fork, plain, data):
    client, log = new_client(), busy_log(version, is_fork)
    whole = log.data(plain)
    for cut in sorted(data.draw(st.lists(st.integers(0, len(whole)), min_size=1, max_size=2))):
        client.home.add(log, plain=plain, data=whole[:cut])
        client.connect().close()
    client.home.add(log, plain=plain)
    assert_equals_rebuild(client, new_client)


@pytest.mark.slow
@pytest.mark.parametrize(("version", "is_fork", "plain"), [(0, True, True), (4, False, False), (4, True, False)])
def test_resuming_after_any_byte_gives_the_same_rows(tmp_path, version, is_fork, plain):
    """The same property without DuckDB, which is quick enough for hundreds of cuts."""
    home, log = Home(tmp_path / "home"), busy_log(version, is_fork)
    whole, provisional = log.data(plain), json_key("events", "is_provisional")

    def read(data, checkpoint=None):
        path = home.add(log, plain=plain, data=data).relative_to(home.path).as_posix()
        task = Task("local", str(home.path), path, "token", len(data), "s", "s", checkpoint=checkpoint)
        (result,) = ingest(Batch([task], NO_LIMITS, str(tmp_path / "spool")))
        rows = {name: Path(file.path).read_bytes().splitlines() for name, file in result.spooled.items()}
        return {name: list(map(json.loads, lines)) for name, lines in rows.items()}, result.begun[0].is_resumed

    (expected, _), resumptions = read(whole), 0
    for cut in range(0, len(whole), 13 if plain else 5):
        first, _ = read(whole[:cut])
        rest, is_resumed = read(whole, first["_files"][0].get("checkpoint"))
        for table in Rows.__struct_fields__ if is_resumed else ():
            if settled := [row for row in first.get(table, []) if not row.get(provisional)]:
                rest[table] = settled + rest.get(table, [])
        assert rest == expected, cut
        resumptions += is_resumed
    assert resumptions > 100


def test_repair_a_new_generation_and_removal(dsh, home, new_client):
    log = Log("s", version=3).turn("One")
    kept = log.data()
    home.add(Log("other").turn())
    for step in (
        lambda: home.add(log, data=log.turn("Lost").data()[:-9]),
        lambda: home.add(log, data=kept + frame(b"".join(Log("s").turn("Written after repair " * 40).texts()[1:]))),
        lambda: home.add(Log("s").turn("Migrated")),
        lambda: (home.folder(log) / "session.v4.jsonl.zstd").unlink(),
        lambda: shutil.rmtree(home.folder(log)),
    ):
        step()
        assert_equals_rebuild(dsh, new_client)
    assert dsh.column("select distinct session_key from events") == ["other"]


@needs_change_times
def test_a_rewrite_that_keeps_size_and_time_is_noticed(dsh, home):
    path = home.add(Log("s").turn("aaaa"), plain=True)
    status = path.stat()
    dsh.run("sync")
    home.add(Log("s").turn("bbbb"), plain=True)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert dsh.value("select text from blocks where is_human") == "bbbb"


def test_only_changed_logs_are_read_and_an_idle_sync_writes_nothing(dsh, home, monkeypatch):
    home.add(Log("quiet").turn())
    home.add(log := Log("live").turn())
    dsh.run("sync")
    read, batched = [], sync.batched
    monkeypatch.setattr(sync, "batched", lambda tasks, *rest: read.extend(tasks) or batched(tasks, *rest))
    written = dsh.db.stat().st_mtime_ns
    dsh.run("sync")
    assert (read, dsh.db.stat().st_mtime_ns) == ([], written)
    home.add(log.turn())
    dsh.run("sync")
    assert [(task.session_key, bool(task.checkpoint)) for task in read] == [("live", True)]


def test_worker_processes_give_the_same_rows(dsh, home, new_client, monkeypatch):
    for number in range(12):
        home.add(Log(f"s{number}").turn(f"Question {number}"))
    alone = dsh.tables()
    monkeypatch.setattr(sync, "_LARGEST_BATCH", 1)
    assert new_client(home).tables() == alone


# Commits after every small batch, and waits to be killed at the given call of one of the sync's steps.
STALLING = """
import itertools, time
from dshdb.sync.update import sync

sync._COMMIT_SECONDS, sync._LARGEST_BATCH = -1, 50_000
step, calls = {step}, itertools.count(1)

def stalling(*arguments):
    step(*arguments)
    if next(calls) == {call}:
        print("stalled", flush=True)
        time.sleep(60)

{step} = stalling
import dshdb.__main__
"""


@pytest.mark.slow
def test_a_killed_sync_leaves_whole_sessions(home, tmp_path):
    for number in range(60):
        home.add(Log(f"s{number}").turn(reply="word " * 20_000).turn())
    client = Client(home, tmp_path / "killed.duckdb")
    counts = "select count(*), (select count(*) from model_calls), (select count(*) from blocks) from sessions"
    seen = []
    for step, call in (("sync.Sync._load_listing", 1), ("sync.Loader.add", 4), ("sync.write_state", 3)):
        command = [sys.executable, "-c", STALLING.format(step=step, call=call), *client.command("sync")[3:]]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            said = process.stdout.readline()
            process.kill()
        assert said.strip() == b"stalled" and Path(f"{client.db}.spool").exists()
        if client.db.exists():
            with database.connect(client.db) as connection:
                if connection.execute("from duckdb_tables() where table_name = 'sessions'").fetchall():
                    so_far = counts.replace("from blocks", "from _loading_blocks")  # hidden until it is whole
                    sessions, calls, blocks = connection.execute(so_far).fetchone()
                    assert (calls, blocks) == (2 * sessions, 4 * sessions)
                    seen.append(sessions)
    assert len(seen) == 2 and 0 < seen[0] < seen[1] < 60
    assert client.sql(counts) == [(60, 120, 240)]
    assert not Path(f"{client.db}.spool").exists()


def test_the_users_tables_survive_rebuilds_and_upgrades(dsh, home, monkeypatch):
    home.add(Log("s").turn())
    dsh.run("sql", "--write", "create table notes as select 's' as key; create view mine as from notes, sessions")
    dsh.run("sync", "--rebuild", "--max-frames", 500)
    monkeypatch.setattr(definitions, "version", lambda: "next release")
    assert dsh.sql("select key, session_key from mine") == [("s", "s")]
    assert dsh.json("status")["limits"]["frames"] == 500


def test_a_users_table_is_renamed_when_a_release_takes_its_name(dsh, home, monkeypatch):
    views = {
        '"plain as it is"': "select forecast.answer from Forecast",
        "a_view_of_a_view": 'select answer from main.forecast join "plain as it is" using (answer)',
        "with_its_own_forecast": "with forecast as (select 42 as answer) from forecast",
        "broken": "from forecast, dropped",
    }
    statements = [
        "create table forecast as select 42 as answer; create table dropped (x int)",
        *(f"create view {name} as {query}" for name, query in views.items()),
        "drop table dropped; comment on view a_view_of_a_view is 'Mine.'",
    ]
    dsh.run("sql", "--write", "; ".join(statements))
    shipped = [
        *definitions.queries(),
        definitions.Query("forecast", "view", "New.", "create view forecast as from turns", {}),
    ]
    monkeypatch.setattr(definitions, "queries", lambda: shipped)
    monkeypatch.setattr(definitions, "version", lambda: "next release")
    said = dsh.run("sync").stderr
    assert "forecast_user" in said
    assert "Your view broken could not be made again" in said
    assert [dsh.sql(f"from {name}") for name in views if name != "broken"] == [[(42,)]] * 3
    assert dsh.value("select comment from duckdb_views() where view_name = 'a_view_of_a_view'") == "Mine."
    assert dsh.value("select answer from forecast_user") == 42


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has its data directory elsewhere")
def test_the_defaults_need_no_set_up(tmp_path, monkeypatch):
    monkeypatch.delenv("DSHDB_DB")
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path / "user/.local/share"))  # for platformdirs
    Home(tmp_path / "user/.dsh").add(Log("s").turn())
    with dshdb.connect() as connection:
        assert connection.sql("select model, sum(total_tokens) from model_calls group by 1").fetchall() == [
            ("flash", 120)
        ]
        with pytest.raises(Exception, match="read-only"):
            connection.execute("delete from sessions")
    (catalog,) = (tmp_path / "user/.local/share/dshdb").glob("*.duckdb")
    assert is_private(catalog)


def test_a_missing_home_says_where_it_looked(tmp_path):
    message = Client(tmp_path / "nowhere", tmp_path / "c.duckdb").error("list")
    assert all(part in message for part in (str(tmp_path / "nowhere"), "--home", "DSH_HOME", r"dsh-desktop\harness"))
    assert not list(tmp_path.glob("c.duckdb*"))


def test_an_empty_home_says_so(dsh, home):
    assert "no sessions yet" in dsh.run("list").stderr
    (home / "sessions").rmdir()
    assert "Is --home right?" in dsh.run("list").stderr


def test_a_corrupt_catalog_is_named_and_a_rebuild_moves_it_aside(dsh, home):
    home.add(Log("s").turn())
    dsh.run("sync")
    dsh.db.write_bytes(b"not a database" * 1000)
    assert f"{dsh.db} is corrupt" in dsh.error("list")
    dsh.run("sync", "--rebuild")
    assert dsh.ids("list") == ["s"]
    assert [path.read_bytes()[:5] for path in dsh.db.parent.glob("*.corrupt-*")] == [b"not a"]


@pytest.mark.parametrize("content", [b"{", b"[]", b'{"unit": {"name": "workspace", "version": 3}}'])
def test_a_malformed_index_hides_pins_but_no_session(dsh, home, content):
    home.add(Log("s").turn(), days_old=90)
    home.write("storages/workspace.json", content)
    assert "workspace.json" in dsh.run("list").stderr
    assert dsh.sql("select session_key, is_pinned from sessions") == [("s", None)]
    assert dsh.column("select keep_reason from retention_all(keep := 0)") == ["pins_unknown"]
    assert "workspace.json" in dsh.error("delete", "s", "--yes")


def test_paths_with_quotes_and_pattern_characters(tmp_path):
    folder = tmp_path / ("it's [a] 家 =1" if sys.platform == "win32" else "it's [a] 家 *=1")  # Windows forbids *
    client = Client(Home(folder / "home"), folder / "c.duckdb")
    client.home.add(Log("s").turn())
    assert client.value("select sum(total_tokens) from model_calls") == 120
    assert "because of the '?'" in Client(client.home, folder / "why?.duckdb").error("sync")


@pytest.mark.parametrize(("cores", "threads"), [(2, 2), (64, 4)])
def test_loading_uses_no_more_threads_than_fit_its_memory(dsh, home, monkeypatch, cores, threads):
    home.add(Log("s").turn())
    scratch, commit, used = database.scratch, sync.Sync._commit, []

    def noting_threads(self, *arguments):
        used.extend(self._connection.execute("select current_setting('threads')").fetchone())
        commit(self, *arguments)

    monkeypatch.setattr(database, "scratch", lambda spool: scratch(spool).execute(f"set threads = {cores}"))
    monkeypatch.setattr(sync.Sync, "_commit", noting_threads)
    dsh.run("sync")
    assert used == [threads]
