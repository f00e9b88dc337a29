"""Conversation text stays text, in every format."""

import csv
import io
import json
import re

import pytest

from ..builder import Log

pytestmark = pytest.mark.thorough

HOSTILE = "=cmd() <script>x</script> \x1b]0;t\x07\x9b31m [bold red]'\"; drop table sessions; -- \u202e ``` 字"
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")


@pytest.fixture
def hostile(home):
    log = Log(HOSTILE[:40], f"/{HOSTILE}", model=HOSTILE).start_turn().say(HOSTILE, home.image(b"png", name=HOSTILE))
    log.answer(HOSTILE, reasoning=HOSTILE).tool(HOSTILE, HOSTILE, HOSTILE).end_turn().title(HOSTILE)
    for each in (log, log.subagent("helper", HOSTILE), Log("gone").subagent("orphan", HOSTILE)):
        home.add(each, days_old=90)
    home.add(Log("\x1b[2Jbroken"), data=b"garbage")
    return log.id


def test_no_command_prints_a_control_character(dsh, hostile):
    for *arguments, status in [
        ("list", 0),
        ("show", hostile, 0),
        ("show", hostile, "--all", 0),
        ("show", hostile, "--expand", 0),
        ("search", "cmd", "--tools", 0),
        ("usage", "--by", "model", 0),
        ("sql", "from blocks", 0),
        ("retention", "--keep", 0, 0),
        ("orphans", "subagents", 0),
        ("delete", hostile, "--dry-run", 0),
        ("du", 0),
        ("status", 0),
        ("sync", 3),
        ("doctor", 1),
        ("show", "\x1b[2Jnothing", 1),
    ]:
        for format_name in ("table", "json", "csv"):
            output = dsh.run(*arguments, "--format", format_name, status=status).output
            assert output and not CONTROL.search(output), (arguments, format_name)


def test_markup_is_shown_as_typed_and_json_is_exact(dsh, hostile):
    assert "[bold red]'\"; drop table sessions" in dsh.run("list").stdout
    assert dsh.json("show", hostile)["blocks"][0]["text"] == HOSTILE


def test_markdown_fences_cannot_be_closed_by_the_text(dsh, hostile):
    outside = re.sub(r"(?ms)^````text\n.*?\n````$", "", dsh.run("show", hostile, "--all").stdout)
    assert "<script>" not in outside and "```" not in outside and "&lt;script&gt;" in outside


def test_csv_opens_in_a_spreadsheet_without_running_anything(dsh, tmp_path):
    query = """select '=cmd()' a, ' @x' b, '-1+2' c, -1 d, '字,"' || chr(10) e, null f"""
    dsh.run("sql", query, "--format", "csv", "--output", tmp_path / "out.csv")
    data = (tmp_path / "out.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbfa,b")
    assert list(csv.reader(io.StringIO(data.decode())))[1] == ["'=cmd()", "' @x", "'-1+2", "-1", '字,"\n', ""]


def test_every_format_of_sql(dsh):
    query = "select 'k' as session_key, 2 ** 1 as n, [1] as list, '{\"a\": 1}'::json as j, null as n"
    row = {"session_key": "k", "n": 2, "list": [1], "j": {"a": 1}, "n_1": None}
    assert dsh.json("sql", query) == [row]
    assert json.loads(dsh.run("sql", query, "--format", "JSONL").stdout) == row
    assert dsh.ids("sql", query) == ["k"]
    assert dsh.run("sql", query).stdout.splitlines()[2].split() == ["k", "2.0", "[1]", '{"a":1}', "NULL"]
    assert dsh.json("sql", "from sessions") == []


def test_times_follow_the_zone(dsh, home):
    home.add(Log("s"))
    assert dsh.json("sql", "select created_at from sessions", "--tz", "Asia/Shanghai") == [
        {"created_at": "2026-09-21T22:13:20+08:00"}
    ]


def test_output_is_utf8_whatever_the_locale(dsh, home, monkeypatch):
    home.add(Log("s").title("会话"))
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert "会话" in dsh.spawn("list").communicate()[0]


def test_a_closed_pipe_is_no_error(dsh, home):
    home.add(Log("s"))
    with dsh.spawn("sql", "from range(200000)", "--format", "csv") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)
