import pytest
from dshdb.units import format_size

from ..builder import STEP, Log


@pytest.fixture(autouse=True)
def sessions(home):
    """Each event takes 10 ms. The fork's copies must show nowhere. The helper's one answer has no token counts."""
    log = Log("s").emit("request/context", {"provider": "deepseek", "model": "flash"}).start_turn().say("Fix it")
    log.fail({"inputTokens": 10}, "RATE_LIMIT").answer("Trying", STEP | {"cacheReadTokens": 330})
    log.tool("1 failed\n[exit code: 1]", arguments='{"command": "pytest"}')
    log.tool("", "edit", '{"file_path": "a.py"}', meta={"path": "/srv/app/a.py"})
    log.tool("", "read", '{"file_path": "b.py"}', is_error=True).start_step().answer("Fixed", None).end_turn()
    for each in (log, log.fork("fork"), log.subagent("helper").start_turn().say("Brief").call("open")):
        home.add(each)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (
            "select day::varchar, calls, unmetered_calls, total_tokens, cache_hit_rate from usage_daily",
            [("2026-09-21", 4, 2, 460, 0.75)],
        ),
        (
            "select session_key, subagents, prompts, tool_calls, model_calls, total_tokens from conversations",
            [("fork", 0, 0, 0, 0, None), ("s", 1, 1, 4, 4, 460)],
        ),
        (
            "select name, calls, errors, unfinished, nonzero_exits, error_rate, median_ms from tool_stats",
            [("bash", 2, 0, 1, 1, 0, 10), ("edit", 1, 0, 0, 0, 0, 10), ("read", 1, 1, 0, 0, 1, 10)],
        ),
        (
            "select session_key, command, exit_code, duration_ms from shell_commands",
            [("helper", "ls", None, None), ("s", "pytest", 1, 10)],
        ),
        (
            "select operation, file_path, status from file_activity",
            [("edit", "/srv/app/a.py", "ok"), ("read", "b.py", "error")],
        ),
        (
            "select model, calls, median_first_token_ms, median_duration_ms, output_tokens_per_second "
            "from model_latency",
            [("flash", 3, 5, 10, 4000)],
        ),
        ("select model, error_code, calls, total_tokens from model_errors", [("flash", "RATE_LIMIT", 1, 10)]),
        (
            "select session_key, prompt, answer, is_human, tool_calls, total_tokens, end_reason from exchanges",
            [("helper", "Brief", None, False, 1, None, None), ("s", "Fix it", "Fixed", True, 3, 460, "completed")],
        ),
    ],
    ids=lambda value: value.split()[-1] if isinstance(value, str) else "",
)
def test_view(dsh, query, expected):
    assert dsh.sql(f"{query} order by all") == expected


def test_du_counts_every_byte_once(dsh, home):
    old = home.add(Log("s", version=0).turn())
    cache = home.cache("s")
    home.upload(b"12345")
    home.write("session-trash/20260101T000000Z-t/session.v4.jsonl.zstd", trashed := Log("t").data())
    assert {row["category"]: row["bytes"] for row in dsh.json("du")} == {
        "sessions": sum(path.stat().st_size for path in home.path.glob("sessions/*/*/session.v4.*")),
        "old generations": old.stat().st_size,
        "attachments": 5,
        "caches": cache.stat().st_size,
        "trash": len(trashed),
    }


def test_du_shows_the_catalog_apart_from_the_home(dsh):
    size = sum(row["bytes"] for row in dsh.json("du"))
    result = dsh.run("du")
    catalog = format_size(sum(path.stat().st_size for path in dsh.db.parent.glob(f"{dsh.db.name}*")))
    assert result.stdout.splitlines()[-1].split()[0] == "catalog" and result.stdout.endswith(f"{catalog}\n")
    assert result.stderr == f"{format_size(size)} in all, and {catalog} for dshdb's catalog.\n"
