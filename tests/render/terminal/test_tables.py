"""Tables fit the width, and lose nothing that is needed."""

import shutil
from datetime import datetime

import pytest
from dshdb.render.terminal.formats import Table, render
from dshdb.render.terminal.short_forms import short_keys, short_number, without_trash_stamps
from rich.cells import cell_len

from ...builder import Home
from ...conftest import ROOT

KEY = "session-7e62aa0a-1df9-4d78-9c65-39382b0537e6"
REASON = r"the host holds C:\Users\me\.dsh\sessions\--C--Users-me-app--\session.lock，" + "请先关闭它再试一次" * 5
ROW = {
    "key": KEY,
    "title": "为什么订单页面要四秒钟才能打开，以及应该怎么办",
    "workspace": r"C:\Users\me\Documents\projects\shop",
    "last_active_at": datetime(2025, 10, 5, 17, 22),
    "subagents": 12,
    "bytes": 123_456_789,
    "outcome": "blocked",
    "reason": REASON,
}


def table(*rows, fit=False):
    return "".join(render(Table.of(rows, list(ROW)), "table", fit))


@pytest.mark.parametrize("width", [50, 80, 120, 200])
def test_a_plan_fits_and_keeps_its_reasons(monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    text = table(ROW, ROW | {"key": "cache:" + "x" * 150, "reason": None})
    assert max(map(cell_len, text.splitlines())) <= width
    assert "".join(REASON.split()) in "".join(text.split())
    assert text.count("x") == 150 and "blocked" in text


def test_the_room_goes_to_the_title(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = table(ROW).splitlines()
    assert lines[2].split() == [
        "session-7e62aa0a",
        "为什么订单页面要四秒钟才能…",
        "…ojects\\shop",
        "2025-10-05",
        "blocked",
    ]
    assert lines[-1] == "Left out to fit: subagents, bytes."


def test_a_pipe_gets_everything_whole():
    assert all(text in table(ROW).splitlines()[2] for text in (KEY, ROW["title"], ROW["workspace"], REASON))


def test_a_key_is_shortened_only_if_it_still_tells_its_row_apart():
    assert short_keys([KEY, KEY, "run-10"]) == ["session-7e62aa0a", "session-7e62aa0a", "run-10"]
    for twin in (f"{KEY}@project", KEY.replace("1df9", "0000")):
        assert short_keys([KEY, twin]) == [KEY, twin]
    twice = [f"trash:2026010{day}T000000Z-session-7e62aa0a" for day in (1, 2)]
    assert (without_trash_stamps(twice), without_trash_stamps(twice[:1])) == (twice, ["session-7e62aa0a"])


def test_short_numbers():
    assert [short_number(n, False) for n in (9_999, 46_972, 999_999, 2 * 10**9)] == ["9,999", "47.0k", "1.0M", "2.0B"]
    assert [short_number(n, True) for n in (0, 5_534, 300 << 20)] == ["0B", "5.4K", "300M"]


def test_the_commands_fit_80_columns_with_keys_that_can_be_typed(new_client, tmp_path, monkeypatch):
    dsh = new_client(Home(shutil.copytree(ROOT / "fixtures/home", tmp_path / "home")))
    monkeypatch.setenv("COLUMNS", "80")
    keys = {}
    for command in ("list", "retention --all", "usage", "usage --by session", "prices", "trash list", "du"):
        lines = dsh.run(*command.split()).stdout.splitlines()
        assert max(map(cell_len, lines)) <= 80, command
        keys[command] = lines[2].split()[0]
    assert dsh.json("show", keys["list"])["title"] == "Warn me before a frost"
    assert list(dsh.change("trash", "restore", keys["trash list"]).values()) == ["done"]
