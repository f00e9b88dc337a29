"""The views tell one story: of tool calls, of prompts, and of where an orphaned subagent belongs."""

from ..builder import T0, Log
from ..mcp.calling import tools_of


def test_a_history_that_only_forks_hold_counts_once_in_every_view(dsh, home):
    gone = Log("session-gone").start_turn().say("List it").answer("Looking").tool("a.txt").end_turn()
    home.add(gone.fork("session-one").turn("One"))
    home.add(gone.fork("session-two").turn("Two"))
    assert dsh.sql("select (select count(*) from tool_uses), (select count(*) from shell_commands)") == [(1, 1)]
    assert dsh.sql("select name, calls from tool_stats") == [("bash", 1)]
    assert dsh.column("select text from messages where role = 'human' order by 1") == ["List it", "One", "Two"]
    assert dsh.sql("select prompt, total_tokens from exchanges order by 1") == [
        ("List it", 120),
        ("One", 120),
        ("Two", 120),
    ]


def test_the_wait_for_approval_is_not_the_tools_time_even_across_two_syncs(dsh, home):
    log = Log("session-a").start_turn().say("Install it").call("c")
    home.add(log.emit("approval/asked", {"id": "ask", "callId": "c"}).flush())
    assert dsh.sql("select approval_wait_ms from tool_uses") == [(None,)]
    asked_at = log.time
    log.time += 45_000
    log.emit("approval/decided", {"id": "ask", "outcome": "allowed-once"})
    waited = log.time - asked_at
    home.add(log.result("c", "done").end_turn())
    (whole,) = dsh.column("select epoch_ms(finished_at) - epoch_ms(started_at) from tool_calls")
    for view in ("tool_uses", "shell_commands"):
        assert dsh.sql(f"select duration_ms, approval_wait_ms from {view}") == [(whole - waited, waited)]
    assert dsh.sql("select median_ms, approval_wait_ms from tool_stats") == [(whole - waited, waited)]


def test_what_came_through_a_chat_app_is_a_persons_prompt(dsh, home):
    home.add(Log("session-a").start_turn().say("Ship it", source="im").answer("Shipped").end_turn())
    assert dsh.sql("select prompt, is_human from exchanges") == [("Ship it", True)]
    assert dsh.column("select role from messages order by position") == ["human", "assistant"]


def with_an_orphan(home):
    """The orphan is the newest, and a person typed into it, so it would take the first rank if it could."""
    home.add(Log("session-a", "D:\\Shop").turn(), days_old=90)
    orphan = Log("session-gone", "d:/shop/", at=T0 + 1000_000).subagent("stray").start_turn()
    typed = {"content": [{"type": "text", "text": "Keep this"}], "source": {"kind": "user", "rpcId": "1"}}
    home.add(orphan.emit("user/message", typed).answer("Kept").end_turn(), days_old=90)
    home.index(shop=["session-a"])


def test_an_orphan_is_in_its_projects_workspace(dsh, home):
    with_an_orphan(home)
    assert dsh.sql("select count(distinct workspace), count(distinct workspace_key) from sessions") == [(1, 1)]
    assert dsh.sql("select session_id, is_subagent from calls order by 1") == [("session-a", False), ("stray", True)]
    (title,) = dsh.column("select distinct workspace from sessions")
    assert dsh.column(f"select count(*) from find_groups(in_workspace := '{title}')") == [2]


def test_a_workspaces_name_lets_no_rule_and_no_model_take_its_orphans(dsh, home):
    with_an_orphan(home)
    (title,) = dsh.column("select distinct workspace from sessions")
    assert dsh.column("select rank from retention_all(keep := 1, days := 0)") == [1, 1]
    pruned = dsh.json("retention", "--keep", "0", "--older-than", "0d", "--workspace", title)
    assert [row["session_key"] for row in pruned] == ["session-a"]
    policy = f'{{"workspaces": [{{"match": "{title}", "keep": 0, "older_than": 0}}]}}'
    assert "stray" not in dsh.column(f"select session_key from _policy_matches('{policy}') where priority > 0")
    seen = tools_of(dsh, title)("sql", sql="select session_key from sessions").quoted
    assert "session-a" in str(seen)
    assert "stray" not in str(seen)
