"""`calls`, `messages` and `tool_uses` need no filter, whatever was forked, copied, trashed or removed."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
import zstandard

from ..builder import T0, Home, Log
from ..client import Client

TURN = 120  # tokens


def tokens(dsh):
    return dsh.value("select sum(total_tokens) from calls")


def prompts(dsh):
    return sorted(dsh.column("select text from messages where role = 'human'"))


def remove(log_file):
    shutil.rmtree(log_file.parent)


def test_a_copy_that_went_on_adds_only_what_is_new(dsh, home, tmp_path):
    log = Log("a").start_turn().say("one").answer("Running").tool("[exit code: 2]").end_turn()
    home.add(log)
    home.add(log.fork("fork").turn("two"))
    laptop = Home(tmp_path / "laptop")
    log.time += 1000
    laptop.add(log.turn("three"))
    dsh.run("sources", "add", "laptop", laptop.path)
    assert (prompts(dsh), tokens(dsh)) == (["one", "three", "two"], 3 * TURN)
    assert dsh.sql("select conversation, name, outcome, duration_ms from tool_uses") == [("a", "bash", "failed", 10)]


def test_a_brief_is_not_human_and_a_subagent_belongs_to_its_conversation(dsh, home):
    parent = Log("a").turn("asked")
    home.add(parent)
    home.add(parent.subagent("helper").turn("brief"))
    said = dsh.sql("select conversation, role, text from messages where role <> 'assistant' order by text")
    assert said == [("a", "human", "asked"), ("a", "agent", "brief")]
    summary = dsh.json("show", "a")
    assert (summary["total_tokens"], summary["tokens_with_subagents"]) == (TURN, 2 * TURN)


def test_forks_of_an_unknown_source_answer_for_its_history_once(dsh, home):
    source = Log("source").turn("zebra")
    files = [home.add(source.fork(name).turn(name)) for name in ("left", "right")]
    assert (prompts(dsh), tokens(dsh)) == (["left", "right", "zebra"], 3 * TURN)
    assert [hit["session_key"] for hit in dsh.json("search", "zebra")] == ["left"]
    for file in files:
        remove(file)
        assert tokens(dsh) == 3 * TURN
    home.add(source)
    assert tokens(dsh) == 3 * TURN


def test_a_fork_of_a_missing_fork_leaves_the_first_source_its_own(dsh, home):
    first = Log("first").turn("one")
    home.add(first)
    home.add(first.fork("middle").turn("two").fork("last").turn("three"))
    assert (prompts(dsh), tokens(dsh)) == (["one", "three", "two"], 3 * TURN)


def test_the_text_of_a_purged_source_is_found_in_its_fork_and_billed_once(dsh, home):
    source = Log("source").turn("zebra")
    home.add(source)
    home.add(source.fork("fork").turn("two"))
    dsh.change("delete", "source")
    assert dsh.ids("search", "zebra") == ["fork"]
    assert (prompts(dsh), tokens(dsh)) == (["two", "zebra"], 2 * TURN)
    dsh.change("trash", "empty")
    assert (prompts(dsh), tokens(dsh)) == (["two", "zebra"], 2 * TURN)
    assert dsh.json("forget", "--dry-run") == []


def test_usage_outlives_another_tools_delete_until_it_is_forgotten(dsh, home):
    home.add(Log("kept").turn())
    gone = home.add(Log("gone", at=T0 + 5000).turn("a secret").turn())
    dsh.run("sync")
    remove(gone)
    dsh.run("sync", "--rebuild")
    assert dsh.sql("select conversation, workspace, count(*) from calls group by all order by 1") == [
        ("kept", "/srv/app", 1),
        ("removed:gone", "/srv/app", 2),
    ]
    assert prompts(dsh) == ["Hello"]
    assert "nothing is remembered" in dsh.error("forget", "kept", "--yes")
    assert "no terminal" in dsh.error("forget")
    assert [row["calls"] for row in dsh.json("forget", "removed:gone", "--yes")] == [2]
    dsh.run("sync", "--rebuild")
    assert tokens(dsh) == TURN


def test_an_older_copy_that_comes_back_and_goes_again_changes_nothing(dsh, home):
    log = Log("a").turn()
    older, file = log.data(), home.add(log.turn("later"))
    for _ in range(2):
        assert tokens(dsh) == 2 * TURN
        remove(file)
        assert tokens(dsh) == 2 * TURN
        home.add(log, data=older)


@pytest.mark.slow
def test_what_is_remembered_survives_a_corrupt_catalog_and_reaches_parquet(dsh, home, tmp_path):
    home.add(Log("kept").turn())
    gone = home.add(Log("gone", at=T0 + 5000, model="deepseek-flash").turn())
    dsh.run("sync")
    remove(gone)
    dsh.run("sync")
    Path(dsh.db).write_bytes(b"not a catalog" * 1000)
    dsh.run("sync", "--rebuild")
    dsh.run("parquet", tmp_path / "lake")
    totals = "select sum(total_tokens), sum(cost) > 0 from calls"
    assert dsh.sql(totals) == Client(home, tmp_path / "lake/catalog.duckdb").sql(totals) == [(2 * TURN, True)]


@pytest.mark.slow
def test_parquet_keeps_the_usage_of_a_log_that_went_since_the_last_sync(dsh, home, tmp_path):
    home.add(Log("kept").turn())
    gone = home.add(Log("gone", at=T0 + 5000).turn())
    dsh.run("sync")
    remove(gone)
    dsh.run("parquet", tmp_path / "lake")
    assert tokens(Client(home, tmp_path / "lake/catalog.duckdb")) == 2 * TURN


def test_forget_lists_a_conversation_once_for_each_home_that_lost_it(dsh, home, tmp_path):
    laptop, log = Home(tmp_path / "laptop"), Log("gone").turn()
    files = [home.add(log), laptop.add(log)]
    dsh.run("sources", "add", "laptop", laptop.path)
    for file in files:
        remove(file)
    listed = dsh.json("forget", "--dry-run")
    assert [(row["source"], row["total_tokens"]) for row in listed] == [("laptop", TURN), ("local", TURN)]
    dsh.run("sources", "remove", "laptop")
    sources = [row["source"] for row in dsh.json("forget", "--dry-run")]
    assert "local" in sources
    sources.remove("local")
    (former,) = sources
    assert laptop.path.samefile(former)


def test_what_is_remembered_belongs_to_its_home(dsh, home, tmp_path):
    home.add(Log("here").turn())
    laptop = Home(tmp_path / "laptop")
    gone = laptop.add(Log("there", at=T0 + 5000).turn())
    dsh.run("sources", "add", "laptop", laptop.path)
    remove(gone)
    dsh.run("sources", "remove", "laptop")
    assert tokens(dsh) == TURN
    dsh.run("sources", "add", "renamed", laptop.path)
    assert sorted(dsh.column("select source from calls")) == ["local", "renamed"]


def test_spellings_of_a_windows_directory_are_one_workspace(dsh, home):
    for number, cwd in enumerate(["C:\\Work\\App", "c:/work/app/", "/srv/App2", "/srv/app3"]):
        home.add(Log(str(number), cwd).turn())
    assert sorted(row["calls"] for row in dsh.json("usage", "--by", "workspace")) == [1, 1, 2]


def test_a_posix_rule_in_tz_is_followed_or_named(dsh, home, monkeypatch):
    home.add(Log("a", at=1_787_680_800_000).turn())  # 2026-08-25 18:00 UTC
    monkeypatch.setenv("TZ", "CST-8")
    assert [row["day"] for row in dsh.json("usage")] == ["2026-08-26"]
    monkeypatch.setenv("TZ", "IST-5:30")
    assert "not the name of a time zone" in dsh.run("usage").stderr


def own_events(home):
    """Read with zstandard and json alone. A fork's copy of an event is the same line, and so counts once."""
    newest = {}
    for file in sorted(home.path.glob("sessions/*/*/session*.jsonl*"), key=lambda file: (len(file.name), file.name)):
        newest[file.parent] = file
    lines = set()
    for file in newest.values():
        with (zstandard.open if file.suffix == ".zstd" else open)(file, "rb") as log:
            lines.update(log.read().splitlines()[1:])
    return [json.loads(line) for line in lines]


def test_the_views_equal_an_independent_count_of_a_recorded_home(recorded):
    events = own_events(recorded.home)
    tools = Counter(event["data"]["name"] for event in events if event["type"] == "tool/call")
    nested = Counter(event["data"]["name"] for event in events if event["type"].endswith("-dispatch-start"))
    assert dict(recorded.sql("select name, count(*) from tool_uses group by 1")) == tools + nested
    assert dict(recorded.sql("select name, calls from tool_stats")) == tools + nested
    said = [event["data"] for event in events if event["type"] == "user/message"]
    typed_or_briefed = sum(message["source"]["kind"] == "user" for message in said)
    assert recorded.value("select count(*) from messages where role in ('human', 'agent')") == typed_or_briefed
    assert len(prompts(recorded)) == recorded.value("select sum(prompts) from conversations")
    assert tokens(recorded) == recorded.value("select sum(total_tokens) from usage_daily")
    assert tokens(recorded) == recorded.value("select sum(total_tokens) from conversations")
