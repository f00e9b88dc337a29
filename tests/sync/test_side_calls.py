"""The calls of side chats, from the plugin's file to the bill."""

import json
import shutil

import duckdb
import pytest
from dshdb.catalog.confinement import Opened, confine
from dshdb.job import Job
from dshdb.journal.places import SIDE_CALLS
from dshdb.scan import snapshot
from dshdb.sync.update import shortcut

from ..builder import T0, Log, line

USAGE = {"inputTokens": 7, "outputTokens": 5, "cacheReadTokens": 30, "reasoningTokens": 2}
SIDE = "select conversation, workspace, total_tokens from calls where purpose = 'side' order by all"


def record(call_id, **fields):
    facts = {"version": 1, "id": call_id, "time": T0 + 60_000, "sessionId": "s", "createdAt": T0}
    return line(facts | {"provider": "deepseek", "model": "deepseek-v4-pro"} | fields)


def finished(call_id, **fields):
    return record(call_id, **fields) + record(call_id, usage=USAGE, **fields)


def append(home, content):
    with open(home / SIDE_CALLS, "ab") as file:
        file.write(content)


def bill(dsh):
    (row,) = dsh.json("usage", "--by", "month")
    return row["calls"], row["unmetered_calls"], row["total_tokens"]


@pytest.fixture
def log(home):
    home.add(log := Log("s").turn())
    home.write(SIDE_CALLS, finished("a"))
    return log


def test_a_call_counts_with_its_price_and_one_without_usage_is_unmetered(dsh, home, log):
    append(home, record("stopped"))
    assert bill(dsh) == (3, 1, 120 + 42)
    facts = "conversation, is_subagent, input_tokens, cache_write_tokens, reasoning_tokens, cost > 0"
    assert dsh.sql(f"select {facts} from calls where purpose = 'side' order by total_tokens nulls last") == [
        ("s", False, 7, 0, 2, True),
        ("s", False, None, None, None, None),
    ]


def test_it_follows_its_conversation_to_the_trash_and_outlasts_a_purge(dsh, home, log):
    dsh.change("delete", "s")
    ((key, workspace, tokens),) = dsh.sql(SIDE)
    assert (key.partition(":")[0], workspace, tokens) == ("trash", "/srv/app", 42)
    dsh.change("trash", "purge", key)
    assert dsh.sql(SIDE) == [("purged:s", "/srv/app", 42)]
    assert bill(dsh) == (2, 0, 162)


def test_it_outlasts_a_removal_by_another_tool_and_a_rebuild(dsh, home, log, new_client):
    dsh.run("sync")
    shutil.rmtree(home.folder(log))
    for arguments in ((), ("--rebuild",)):
        dsh.run("sync", *arguments)
        assert dsh.sql(SIDE) == [("removed:s", "/srv/app", 42)]
    assert new_client(home).sql(SIDE) == [("removed:s", None, 42)]


def test_a_copied_home_repeats_no_call_and_parquet_agrees(dsh, home, log, tmp_path):
    append(home, record("under way"))
    copy = shutil.copytree(home, tmp_path / "copy")
    append(home, record("under way", usage={"inputTokens": 1}))
    append(copy, finished("only there"))
    dsh.run("sources", "add", "copy", copy)
    expected = [("copy:s", "/srv/app", 42), ("s", "/srv/app", 1), ("s", "/srv/app", 42)]
    assert dsh.sql(SIDE) == expected
    dsh.run("parquet", tmp_path / "lake")
    with duckdb.connect(tmp_path / "lake/catalog.duckdb", read_only=True) as lake:
        assert lake.execute(SIDE).fetchall() == expected


def test_a_subagents_call_is_its_conversations_and_a_namesake_gets_none(dsh, home, log):
    home.add(log.subagent("helper").turn())
    home.write(SIDE_CALLS, finished("a", sessionId="helper", createdAt=None) + finished("b", createdAt=T0 - 1))
    assert dsh.sql(SIDE) == [("removed:s", None, 42), ("s", "/srv/app", 42)]


def test_a_torn_or_newer_record_costs_only_itself_and_is_said(dsh, home, log):
    damaged = record("torn")[:30] + b"\n\xff\0\0\n" + record("negative", usage={"inputTokens": -1})
    append(home, damaged + line({"version": 2, "id": 1}) + finished("b", later="field") + b'{"vers')
    result = dsh.run("usage", "--by", "month", "--format", "json")
    assert json.loads(result.stdout)[0]["total_tokens"] == 120 + 2 * 42
    said = " ".join(result.stderr.split())
    assert "4 damaged records of side chats, the first on line 3" in said
    assert "1 record of side chats that only a newer dshdb can read" in said
    assert dsh.column("select distinct problem from findings") == ["bad_side_calls"]


def test_a_file_that_an_editor_saved_reads_the_same(dsh, home, log):
    home.write(SIDE_CALLS, b"\xef\xbb\xbf" + record("a", usage=USAGE).replace(b"\n", b"\r\n\r\n"))
    assert bill(dsh) == (2, 0, 162)
    assert dsh.column("from findings") == []


def test_a_file_that_cannot_be_read_is_said(dsh, home):
    home.add(Log("s").turn())
    (home / SIDE_CALLS).mkdir(parents=True)
    assert "usage leaves out the side chats" in " ".join(dsh.run("usage").stderr.split())


def test_a_snapshot_notices_the_first_record_and_each_append(dsh, home, monkeypatch):
    monkeypatch.setattr(shortcut, "_WORTHWHILE_PATHS", 1)
    monkeypatch.setattr(snapshot, "_SAME_TICK_NS", 0)
    home.add(Log("s").turn())
    home.write("dshdb/lock")
    for number in range(3):
        assert bill(dsh) == (1 + number, 0, 120 + 42 * number)
        assert dsh.db.with_name(f"{dsh.db.name}.snapshot").exists()
        append(home, finished(str(number)))


@pytest.mark.parametrize(("workspaces", "expected"), [((), ["hidden", "s"]), (("/srv/app",), ["s"])])
def test_a_model_sees_the_calls_of_the_workspaces_that_are_open_to_it(dsh, home, log, workspaces, expected):
    home.add(Log("hidden", "/srv/hidden").turn())
    append(home, finished("b", sessionId="hidden"))
    with dsh.connect() as connection:
        confine(connection, Opened(workspaces), Job())
        seen = connection.execute("select session_id from calls where purpose = 'side' and cost > 0 order by 1")
        assert [session_id for (session_id,) in seen.fetchall()] == expected
