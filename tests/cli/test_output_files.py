"""The format follows the output file's ending."""

import json
from pathlib import Path

from dshdb.cli.app import App

from ..builder import Log


def test_endings():
    expected = {"a.CSV": "csv", "a.json": "json", "a.jsonl": "jsonl", "a.NDJSON": "jsonl"}
    expected |= dict.fromkeys(("a.html", "a.md", "a.txt", "csv"), "table")
    assert {name: App(output=Path(name)).format for name in expected} == expected


def test_a_given_format_wins_and_a_package_or_plan_sets_none(dsh, home, tmp_path):
    home.add(Log("s").turn())
    dsh.run("list", "-o", path := tmp_path / "list.json")
    assert json.loads(path.read_bytes())[0]["session_key"] == "s"
    dsh.run("--format", "table", "list", "-o", path)
    assert "─" in path.read_text("utf-8")
    assert "─" in dsh.run("export", "s", "-o", tmp_path / "package.json").stdout
    assert "─" in dsh.run("delete", "s", "--save-plan", tmp_path / "plan.json").stdout
