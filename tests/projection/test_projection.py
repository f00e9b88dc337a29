import json

import pytest

from ..builder import T0, Log, frame, text


def test_blocks_come_in_order_with_their_text_whole(dsh, home):
    long_text = "会话\u2028" * 50_000
    log = Log("s").start_turn().emit("system/message", {"message": {"content": [text("Be brief")]}})
    home.add(log.say("Two", text("parts")).answer(long_text, reasoning="Hm").tool("out").say(" \n").end_turn())
    assert dsh.sql("select position, kind, text, is_human, turn from blocks order by position") == [
        (0, "system", "Be brief", False, None),
        (1, "user", "Two\nparts", True, 1),
        (2, "reasoning", "Hm", False, 1),
        (3, "assistant", long_text, False, 1),
        (4, "tool", None, False, 1),
    ]


def test_lone_surrogates_and_a_header_sharing_its_frame_are_fine(dsh, home):
    log = Log("s").turn("half \ud83d whole 🐳 literal \\ud83d")
    home.add(log, data=frame(log.data(plain=True)))
    assert dsh.value("select text from blocks where is_human") == "half \ufffd whole 🐳 literal \\ud83d"
    assert dsh.value("select log_status from sessions") == "ok"


@pytest.mark.parametrize("version", [0, 3, 4])
def test_tool_outcomes(dsh, home, version):
    log = Log("s", version=version).start_turn()
    log.tool("fine").tool("oops\n[exit code: 2]").tool("[killed by signal: SIGKILL]")
    log.tool("no file", "read", '{"path": 1,}', is_error=True, error={"code": "ENOENT"})
    log.tool("lost", is_error=True, error={"code": "TOOL_OUTCOME_UNKNOWN"}).call("open")
    home.add(log)
    assert dsh.sql("select status, exit_code, error_code, args is null, result from tool_calls order by seq") == [
        ("ok", 0, None, False, "fine"),
        ("ok", 2, None, False, "oops\n[exit code: 2]"),
        ("ok", None, None, False, "[killed by signal: SIGKILL]"),
        ("error", None, "ENOENT", True, "no file"),
        ("unfinished", None, "TOOL_OUTCOME_UNKNOWN", False, "lost"),
        ("unfinished", None, None, False, None),
    ]


def test_a_pruned_result_does_not_replace_or_repeat_the_original(dsh, home):
    log = Log("s").start_turn().call("c").result("c", "the whole output")
    home.add(log.result("c", "the…", op={"op": "replace", "start": 3, "end": 3}))
    assert dsh.column("select result from tool_calls") == ["the whole output"]


def test_results_find_their_calls_out_of_order_and_despite_reused_ids(dsh, home):
    log = Log("s").start_turn().call("a", "abandoned").start_step().call("a", "first").call("b", "second")
    home.add(log.result("b", "2").result("a", "1"))
    assert dsh.sql("select name, result from tool_calls order by seq") == [
        ("abandoned", None),
        ("first", "1"),
        ("second", "2"),
    ]


@pytest.mark.parametrize("event", ["tool/ptc-dispatch", "tool/code-dispatch"])
def test_nested_calls_share_the_outer_calls_block(dsh, home, event):
    ids = {"rootCallId": "r", "parentCallId": "r", "subCallId": "r:1", "name": "read_image", "arguments": {"n": 1}}
    log = Log("s").start_turn().say("Look").call("r", "run_code").emit(f"{event}-start", ids)
    home.add(log.emit(event, ids | {"content": [text("seen"), home.image(b"png")]}).result("r", "done"))
    calls = "select call_id, parent_call_id, block_position, turn, args ->> 'n', result from tool_calls order by seq"
    assert dsh.sql(calls) == [("r", None, 1, 1, None, "done"), ("r:1", "r", 1, 1, "1", "seen")]
    assert dsh.column("select block_position from attachment_refs") == [1]


def test_an_automatic_title_never_replaces_the_users(dsh, home):
    home.add(Log("auto").title("First").title(" Second \n title ", "provider"))
    home.add(Log("long").title("🐳" * 101))
    home.add(Log("named").title("Mine", "user").title("Generated", "provider"))
    home.add(Log("none"))
    assert dsh.sql("select title, title_source from sessions order by session_key") == [
        ("Second title", "provider"),
        ("🐳" * 100, "fallback"),
        ("Mine", "user"),
        (None, None),
    ]
    assert dsh.value("select count(*) from titles") == 5


def test_relations_and_the_index(dsh, home):
    root = Log("root").turn()
    child = root.subagent("child", "Review").turn("Brief")
    for log in (root, child, child.subagent("leaf"), root.fork("fork"), Log("loose/一", cwd="/srv/other")):
        home.add(log)
    home.index(pinned=["root"], archived=["fork"], app=["root", "fork", "gone"])
    found = "select session_key, state, kind, parent_key, root_key, depth, label, workspace, is_pinned, is_archived"
    assert dsh.sql(f"{found} from sessions order by 1") == [
        ("child", "present", "subagent", "root", "root", 1, "Review", "/srv/app", False, False),
        ("fork", "present", "fork", "root", "fork", 0, None, "app", False, True),
        ("gone", "missing", "root", None, "gone", None, None, "app", False, False),
        ("leaf", "present", "subagent", "child", "root", 2, None, "/srv/app", False, False),
        ("loose/一", "present", "root", None, "loose/一", 0, None, "/srv/other", False, False),
        ("root", "present", "root", None, "root", 0, None, "app", True, False),
    ]
    assert dsh.sql("select kind, is_human from blocks where text = 'Brief'") == [("user", False)]


def test_subagents_that_name_each_other_do_not_hang_the_sync(dsh, home):
    home.add(Log("a", parentSession="b", origin="subagent"))
    home.add(Log("b", parentSession="a", origin="subagent"))
    assert sorted(dsh.ids("list")) == ["a", "b"]


def test_turns_end_with_a_reason_or_stay_open(dsh, home):
    home.add(Log("s").turn().start_turn().end_turn("error", error={"code": "AUTH"}).start_turn())
    assert dsh.sql("select turn, end_reason, error_code, ended_at is null from turns order by turn") == [
        (1, "completed", None, False),
        (2, "error", "AUTH", False),
        (3, None, None, True),
    ]
    assert dsh.value("select epoch_ms(started_at) from turns where turn = 1") == T0 + 10


def test_attachment_parts_inside_and_outside_blocks(dsh, home):
    image, upload = home.image(b"png", mediaType="image/png", width=3, height=2), home.upload(b"a,b")
    home.add(Log("s").turn("Look", image).emit("agent/inbox/spliced", {"inserted": [{"content": [upload]}]}))
    assert dsh.sql("select block_position, kind, name, media_type, bytes, width from attachment_refs order by seq") == [
        (0, "image", None, "image/png", 3, 3),
        (None, "file", "table.csv", None, 3, None),
    ]
    assert dsh.sql("select kind, bytes from attachments order by kind") == [("file", 3), ("image", 3)]


def test_events_hold_no_payload_twice_and_no_tool_schemas(dsh, home):
    config = {"provider": "deepseek", "model": "pro"}
    log = Log("s").emit("request/header", {"header": {"config": config, "tools": [{"name": "bash"}]}})
    home.add(log.emit("request/context", config | {"contextWindow": 1000}).start_turn().say("Hello").fail())
    data = dict(dsh.sql("select type, data from events"))
    assert json.loads(data["request/header"]) == {"header": {"config": config}}
    assert data["user/message"] is None
    assert dsh.sql("select model, context_window from model_calls") == [("pro", 1000)]


def test_a_lock_file_changes_neither_age_nor_revision(dsh, home):
    log = home.add(Log("s"), days_old=40)
    before = dsh.sql("select modified_at, revision from sessions")
    (log.parent / "session.lock").touch()
    assert dsh.sql("select modified_at, revision from sessions") == before


RESET = "\nThe shell was reset; the next call starts afresh."


def test_every_spelling_of_an_exit_status(dsh, home):
    codes = {
        "no rule\n[Command finished with exit code 2]": 2,
        "[Command finished with exit code 0]": 0,
        "bye\n[shell exited: code 7]" + RESET: 7,
        "[timed out after 10ms]\n[exit code: 124]": 124,
        "[shell exited]" + RESET: None,
        "[shell killed by signal: SIGKILL]" + RESET: None,
        "Partial output:\n[Command timed out or OOM]" + RESET: None,
        "building\n[still running after 60000ms; moved to background job j1]\nRead more with job_output.": None,
        "[exit code: null]": None,
        "A log that quotes [exit code: 3]\nand goes on": 0,
        "[shell exited: code 1]\nwas in the file,\nwhich goes on": 0,
    }
    log = Log("s").start_turn()
    for output in codes:
        log.tool(output)
    home.add(log)
    assert dict(dsh.sql("select result, exit_code from tool_calls")) == codes
