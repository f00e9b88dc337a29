"""Every command on the lived-in home: people read Chinese, and programs read what they would in English."""

import json
import re
import shlex
from itertools import cycle
from pprint import pformat

import msgspec
import pytest
from dshdb.notices import Notice
from dshdb.render.text import width_of

from .. import lived_in
from ..builder import Log
from ..client import held_open
from ..words import commands

pytestmark = pytest.mark.thorough

LONG = lived_in.LONG
READS = [
    *("list", "list --by-workspace", "list --status trashed", "search 灯塔 --tools", "search -w 灯塔", "du", "prices"),
    *("usage --by model --by month", "usage --by session", "retention --all --keep 0", "policy --explain", "doctor"),
    *("status", "sync", "history", "trash list", "trash list --backups", "sources list", "vouch list", "plugin status"),
    *("orphans attachments", "orphans subagents", "orphans residue --grace 0", "forget --dry-run", f"show {LONG}"),
    *("prune --keep 0 --dry-run", "clean --dry-run", f"delete {LONG} --permanent --dry-run"),
    *("files", "secrets", "budget", "why", "repair --all --dry-run", f"show {LONG} --outline", "search --ranked 灯塔"),
]
CHANGES = [
    *(f"{verb} {LONG} -y" for verb in ("pin", "delete", "unpin", "archive", "unarchive", "tag 旧", "untag 旧")),
    *(f"rename {LONG} 新 -y", f"compress {LONG} -y", "decompress --all -y", f"export {LONG} -o 包", "import 包 -y"),
    *(f"delete {LONG}", f"delete {LONG} --backup --save-plan 计划", "apply 计划 -y", f"trash restore {LONG} -y"),
    *("undo -y", f"trash purge {LONG} -y", "gc attachments -y", "gc subagents -y", "gc residue --grace 0 -y"),
    *("clean -y", "clean", "policy --init", "clean -y", "trash list", "trash empty -y", "recover", "history"),
    *("plugin install -y", "plugin status", "plugin remove -y", "report 报告", "parquet 表"),
    *("sources add 别处 无", "sources remove 别处", "vouch add 无", "vouch remove 无", "attachment 0000"),
    *("users add 甲 无 --users 用户", "users list --users 用户", "users remove 甲 --users 用户"),
    *("repair --all -y", "move /srv/无 /srv/新", "move 'D:\\Games' /srv/新 --dry-run", "import 包 --only 无 --update"),
    *("serve --no-sync", "mcp -o 无", "schema 无", "sql ''", "sql -f 无"),
]
SLIPS = [
    *("lst", "trash", "show", "show 无", "show 甲 乙", "list --sinse 1", "list --since", "list --since 某天"),
    *("list --sort 无", "list --limit 0", "list -o .", "list --workspace 无", "list --min-size 5", "search 没有这句话"),
    *("serve --port 无", "serve --port 99999", "users list", "list --no-sync=1", "delete -", "usage --prices 无"),
]
# What stays as it is: commands, options, variables, placeholders, quoted values, paths and names with digits.
VERBATIM = re.compile(
    r"`[^`]*`|'[^']*'|dshdb( [a-z]+)*|(?<!\w)--?[a-z][a-z-]*|\$?\b[A-Z_]{2,}\b"
    r"|[^\s`]*[/\\][\w/\\.%~-]*|[\w:.-]*[\d_.][\w:.-]*",
    re.ASCII,
)
NAMES = {"kib", "mib", "gib", "token", "local", "keep"}
NAMES |= {"python", "mcp", "plugin", "duckdb", "parquet", "windows", "deepseek"}
# Still English: the price list's edition, a parser's complaint, a project's directory, and a plan item's key.
QUOTED = re.compile(r"genai-prices \S+ \(.*?\)|Input data was truncated|--D-Games\S+|^orphaned attachments", re.M)


@pytest.fixture
def lived(dsh, home, tmp_path, monkeypatch):
    lived_in.write(home.path)
    monkeypatch.chdir(tmp_path)
    return dsh


def words_in(text):
    return set(re.findall("[a-z]{3,}", text.lower()))


def english_in(dsh, lines):
    """The lines with English words, each with a command that prints it. The user's texts are taken out first."""
    titles = dsh.column("select distinct unnest([title, label, workspace, cwd]) from sessions")
    names = dsh.column("select name from tool_calls union select model from calls union select provider from calls")
    own = sorted(filter(None, {*titles, *names}), key=len, reverse=True)
    found = {}
    for line in lines:
        printed = dsh.run_any("--lang", "zh", *shlex.split(line)).output
        if line.startswith(("show", "search")):
            printed = re.sub(r"(?m)^(    |  [▸←] ).*|(?<=: ).*|(?<=上下文 · )\S+", "", printed)
        if line == "trash":
            printed = re.sub(r"(?m)^  [a-z]+ ", "", printed)  # the names of its commands
        if line in ("policy --init", "budget"):
            printed = re.sub(r"(?m)^ *(# )?(\w+ = \S+|\[\[\w+\]\])", "", printed)  # its settings
        if not line:
            printed = re.sub("下一步.*", "", printed)  # a command to copy
        printed = VERBATIM.sub(" ", re.sub("|".join(map(re.escape, own)), "0", QUOTED.sub("", printed)))
        found |= {" ".join(each.split()): line for each in printed.splitlines() if words_in(each) - NAMES}
    return found


def test_every_command_is_tried():
    tried = [shlex.split(line) for line in (*READS, *CHANGES, *SLIPS)]
    assert [path for path, _ in commands() if not any(tuple(words[: len(path)]) == path for words in tried)] == []


def test_no_command_speaks_english(lived):
    found = english_in(lived, ["", *READS, *SLIPS, *CHANGES])
    assert not found, pformat(found, width=200)


def test_no_mishap_is_told_in_english(lived, home):
    busy = Log("session-1", "/srv/1")
    home.add(busy)
    home.add(Log("session-2", "/srv/1")).write_bytes(b"this is no log")
    torn = home.add(Log("session-3", "/srv/1"))
    torn.write_bytes(torn.read_bytes() + b"\x28\xb5\x2f\xfd")
    with held_open(home, busy):
        found = english_in(lived, ["", *READS, "show session-2", "delete session-1 -y", "gc attachments -y"])
    home.write("dshdb/policy.toml", b"keep = -1")
    home.write("storages/workspace.json", b"{")
    found |= english_in(lived, ["", "doctor", "list", "clean -y", f"pin {LONG} -y"])
    assert not found, pformat(found, width=200)


def test_what_programs_read_never_changes_with_the_language(lived):
    lines = [f"{line} --format {name}" for line, name in zip(READS, cycle(("json", "csv")), strict=False)]
    lines += [
        "list --format jsonl",
        "list --format ids",
        "show 无",
        "sql 'select title, kind, true as bytes from sessions order by all'",
    ]
    for line in lines:
        english, chinese = (lived.run_any(*shlex.split(line), "--lang", name) for name in ("en", "zh"))
        assert (chinese.exit_code, chinese.stdout) == (english.exit_code, english.stdout), line


def test_json_has_the_code_beside_the_english_and_csv_has_not(lived):
    lived.change("pin", LONG)
    (row,) = json.loads(lived.run("delete", LONG, "-y", "--format", "json", "--lang", "zh", status=1).stdout)
    assert "pinned" in row["reason"]
    assert str(msgspec.convert(row["notice"], Notice)) == row["reason"]
    assert "notice" not in lived.run("delete", LONG, "-y", "--format", "csv", status=1).stdout


@pytest.mark.parametrize("columns", [80, 120])
def test_chinese_columns_line_up(lived, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    lines = lived.run("list", "--by-workspace", "--lang", "zh").stdout.splitlines()
    assert "工作区" in lines[0]
    assert len({width_of(re.sub(r"最近使用|\d{4}-\d\d.*|─+$", "", line)) for line in lines}) == 1
    for line in ("list", "usage", "retention --all"):
        assert max(map(width_of, lived.run(*line.split(), "--lang", "zh").stdout.splitlines())) <= columns


def test_the_pages_follow_the_language(lived, tmp_path):
    lived.run("report", "report.html", "--lang", "zh")
    lived.run("show", LONG, "-o", "page.html", "--lang", "zh")
    for name in ("report.html", "page.html"):
        page = (tmp_path / name).read_text("utf-8")
        labels = re.findall(r'<(?:h2|th|dt)(?: class="n")?>([^<]*)</(?:h2|th|dt)>', page.partition("<article")[0])
        assert '<html lang="zh-Hans">' in page
        assert len(labels) > 3
        assert words_in(" ".join(labels)) <= NAMES
