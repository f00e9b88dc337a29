"""Ways in which token counters go wrong. A step uses 100 input and 20 output tokens."""

import copy

import pytest

from ..builder import STEP, Log, line, text

FORMATS = pytest.mark.parametrize("version", range(5))
TOTALS = "select session_key, sum(total_tokens) from model_calls group by 1 order by 1"


def test_usage_logged_on_both_the_stream_and_the_message_counts_once(dsh, home):
    for version in range(5):
        home.add(Log(f"v{version}", version=version).turn())
    assert dsh.sql(TOTALS) == [(f"v{version}", 120) for version in range(5)]


def test_reasoning_is_part_of_the_output_and_the_cache_is_not_part_of_the_input(dsh, home):
    home.add(Log("s").turn(usage=STEP | {"reasoningTokens": 8, "cacheReadTokens": 30}))
    assert dsh.sql("select columns('_tokens$') from model_calls") == [(100, 20, 30, 0, 8, 150)]


def test_a_compaction_summary_is_a_call_but_not_a_turn(dsh, home):
    usage = {"inputTokens": 50, "outputTokens": 5}
    home.add(Log("s").turn().emit("compaction/summary", {"summary": [text("So far")], "usage": usage, "model": "pro"}))
    assert dsh.sql("select purpose, model, total_tokens from model_calls order by seq") == [
        ("chat", "flash", 120),
        ("compaction", "pro", 55),
    ]
    assert dsh.value("select count(*) from turns") == 1
    assert dsh.column("select text from blocks where kind = 'compaction'") == ["So far"]


@FORMATS
def test_a_fork_counts_only_its_own_steps(dsh, home, version):
    parent = Log("a", version=version).turn("One")
    fork = parent.fork("b").turn("Two")
    for log in (parent, fork, fork.fork("c").turn("Three")):
        home.add(log)
    assert dsh.sql(TOTALS) == [("a", 120), ("b", 120), ("c", 120)]
    assert dsh.sql("select text, is_inherited from blocks where session_key = 'c' and is_human order by position") == [
        ("One", True),
        ("Two", True),
        ("Three", False),
    ]


@FORMATS
def test_the_marker_of_an_ordinary_resume_is_not_a_forks_cut(dsh, home, version):
    parent = Log("a", version=version).turn().emit("session/end-seed", {}).turn()
    home.add(parent)
    home.add(parent.fork("b").emit("session/end-seed", {}).turn().emit("session/end-seed", {}).turn())
    assert dsh.sql(TOTALS) == [("a", 240), ("b", 240)]


def test_a_fork_without_its_marker_counts_nothing_and_says_so(dsh, home):
    home.add(Log("b", parentSession="a", isSeeded=True).turn())
    assert dsh.sql(TOTALS) == []
    assert dsh.value("select log_status from sessions") == "damaged"


def test_injected_context_at_the_cut_is_the_forks_own_and_no_prompt(dsh, home):
    home.add(Log("a", version=0).turn().fork("b").say("The date is today", source="runtime-context"))
    last = "select kind, source_kind, is_human, is_inherited from blocks order by position desc limit 1"
    assert dsh.sql(last) == [("injection", "runtime-context", False, False)]


@FORMATS
def test_a_failed_attempt_is_a_call_of_its_own(dsh, home, version):
    log = Log("s", version=version).start_turn().say("Hello")
    home.add(log.fail({"inputTokens": 10, "outputTokens": 4}).answer("Hi").end_turn())
    assert dsh.sql("select purpose, total_tokens, error_code from model_calls order by seq") == [
        ("attempt", 14, "SERVER"),
        ("chat", 120, None),
    ]


def test_searches_and_titles_are_unmetered_calls(dsh, home):
    log = Log("s").turn().turn()
    for _ in range(30):
        log.emit("web/deepseek-search-llm-request", {"body": {"model": "flash"}})
    home.add(log)
    (row,) = dsh.json("usage", "--by", "model")
    assert (row["calls"], row["unmetered_calls"], row["total_tokens"]) == (32, 30, 240)
    home.add(log.emit("session/title-llm-request", {"route": {"model": "flash"}}))
    assert dsh.sql("select total_tokens from model_calls where purpose = 'title'") == [(None,)]


def test_an_interrupted_step_without_usage_has_null_tokens(dsh, home):
    home.add(Log("s").turn(usage=None, interrupted=True))
    assert dsh.sql("select columns('_tokens$'), finish_reason from model_calls") == [(*[None] * 6, "interrupted")]


def test_an_append_after_packed_chunk_rows_is_counted(dsh, home):
    log = Log("s", version=0).start_turn().say("Hello")
    run = {
        "type": "text-chunks",
        "seq0": log.seq,
        "time0": log.time,
        "data": {**log.at, "dt": [1, 1], "texts": ["a", "b", "c"]},
    }
    log.raw(line(run)).seq += 3
    home.add(log.answer("abc").end_turn())
    assert dsh.sql(TOTALS) == [("s", 120)]
    home.add(log.turn())
    assert dsh.sql(TOTALS) == [("s", 240)]
    assert dsh.value("select count(*) from events where type like '%chunk%'") == 0


def test_only_the_highest_generation_counts_and_totals_do_not_overflow(dsh, home):
    usage = {"inputTokens": 8_499_999_980, "outputTokens": 20}
    home.add(Log("s", version=3).turn(usage=usage).turn(usage=usage), days_old=9)
    home.add(Log("s", version=0).turn(usage=usage))
    assert dsh.value("select count(*) from turns") == 2
    assert [row["total_tokens"] for row in dsh.json("usage")] == [17_000_000_000]


def test_an_unknown_event_is_kept_and_the_rest_is_read(dsh, home):
    home.add(Log("s").emit("plugin/novelty", {"n": 1}, novelField=True).turn())
    assert dsh.sql("select type, data ->> 'n' from events where position = 0") == [("plugin/novelty", "1")]
    assert dsh.sql(TOTALS) == [("s", 120)]
    assert dsh.value("select log_status from sessions") == "ok"


def test_a_repeated_seq_keeps_every_event(dsh, home):
    log = Log("s")
    for log.seq in (579, 580, 580, 581):
        log.say("Again")
    home.add(log)
    assert dsh.column("select seq from events order by position") == [579, 580, 580, 581]
    assert dsh.value("select count(*) from blocks") == 4


@FORMATS
def test_a_turn_written_twice_counts_once_even_when_it_comes_as_an_append(dsh, home, version):
    log = Log("s", version=version).turn("One")
    first_turn = len(log.texts())
    home.add(log.start_turn().say("Two").tool("done").answer("Ok").end_turn())
    counts = "select (select count(*) from blocks), (select count(*) from tool_calls), (select count(*) from turns)"
    before = dsh.sql(counts)
    for again in log.texts()[first_turn:]:
        log.raw(again).flush()
    home.add(log)
    assert (dsh.sql(TOTALS), dsh.sql(counts)) == ([("s", 240)], before)
    assert dsh.sql("select is_repeat from events where type = 'turn/start' order by position")[-1] == (True,)
    home.add(log.turn("Three"))
    assert dsh.sql(TOTALS) == [("s", 360)]


@FORMATS
def test_a_side_chat_seeded_without_a_marker_counts_only_its_own_turns(dsh, home, version):
    parent = Log("parent", version=version).turn().emit("session/end-seed", {}).turn()
    side = copy.deepcopy(parent)
    side.id, side.time = "side", parent.time + 500
    side.header |= {"id": "side", "parentSession": "parent", "origin": "subagent", "createdAt": side.time}
    home.add(parent)
    home.add(side)
    dsh.run("sync")
    home.add(side.emit("session/end-seed", {}).turn("Aside"))
    assert dsh.sql(TOTALS) == [("parent", 240), ("side", 120)]


def test_a_resumed_subagent_keeps_its_first_turn(dsh, home):
    home.add(Log("parent").subagent("child").turn().emit("session/end-seed", {}).turn())
    assert dsh.sql(TOTALS) == [("child", 240)]
