"""The manual is true: its examples run, its links lead somewhere, and its generated parts are current."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import dshdb
import pytest
from dshdb import requests
from dshdb.policy.parsing import parse_policy

from ..builder import Home
from ..client import Client
from ..conftest import ROOT
from ..platforms import needs_bash
from . import example_home, reference

PAGES = {path.name: path for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text("utf-8"), re.MULTILINE | re.DOTALL)


def pages_with(language):
    return [page for page in PAGES if blocks(page, language)]


@pytest.fixture
def example(tmp_path, monkeypatch):
    """The example home as the default one, and this Python's `dshdb` on the path."""
    home = Home(shutil.copytree(ROOT / "fixtures/home", tmp_path / "home", copy_function=shutil.copy))
    monkeypatch.setenv("DSH_HOME", str(home.path))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)
    return Client(home, Path(os.environ["DSHDB_DB"]))


def test_the_generated_pages_are_current(dsh):
    assert PAGES["commands.md"].read_text("utf-8") == reference.commands()
    assert PAGES["schema.md"].read_text("utf-8") == reference.schema(dsh)
    assert PAGES["cookbook.md"].read_bytes() == (ROOT / "queries/cookbook.md").read_bytes()


def test_the_example_home_is_current_and_sound(example, new_client, tmp_path):
    fresh = new_client(example_home.write(tmp_path / "fresh"))
    for query in ("from model_calls order by all", "select session_key, text from blocks order by all"):
        assert example.json("sql", query) == fresh.json("sql", query)
    assert example.json("doctor") == []
    assert example.json("orphans", "attachments", "--grace", 0)["count"] == len(example_home.NEVER_SENT)


@pytest.mark.slow
@pytest.mark.parametrize("page", pages_with("sh"))
@needs_bash
def test_shell_examples(example, page):
    script = "".join(blocks(page, "sh"))
    finished = subprocess.run(["bash", "-exo", "pipefail", "-c", script], capture_output=True, encoding="utf-8")
    assert finished.returncode == 0, finished.stderr[-2_000:]


@pytest.mark.parametrize("page", ["README.md", "README.zh.md"])
def test_the_first_command(example, page, monkeypatch):
    monkeypatch.chdir(ROOT)
    command = blocks(page, "bash")[0].removeprefix("pip install .; ")
    assert "deepseek-flash" in subprocess.check_output(command, shell=True, encoding="utf-8")


@pytest.mark.thorough
def test_the_readmes_clean_and_undo_do_something_in_a_fresh_clone(example):
    before = example.home.present()
    assert blocks("README.md", "bash")[2].splitlines()[1] == "dshdb tag keep 7e62"
    assert list(example.change("tag", "keep", "7e62").values()) == ["done"]
    assert len(example.ids("clean", "--dry-run")) == 2
    example.do(requests.Clean(dshdb.Client().policy().policy))
    assert len(before - example.home.present()) == 2
    example.change("undo")
    assert example.home.present() == before


def test_every_cookbook_query_returns_rows(example):
    with example.connect() as connection:
        for query in blocks("cookbook.md", "sql"):
            assert any(None not in row for row in connection.execute(query).fetchall()), query


def test_the_query_to_add_and_the_prices_file(example, tmp_path):
    example.run("sql", "--write", *blocks("architecture.md", "sql"))
    assert sorted(example.column("from workspace_sizes")) == sorted(example_home.PROJECTS)
    (prices := tmp_path / "prices.toml").write_text("".join(blocks("costs.md", "toml")))
    assert [row["per"] for row in example.json("budget", "--prices", prices)] == ["month", "day"]
    origins = {(row["model"], row["origin"]) for row in example.json("prices", "--prices", prices)}
    assert origins == {("deepseek-flash", "file"), ("deepseek-v4-flash", "list"), ("deepseek-v4-pro", "list")}


def test_the_policy():
    policy = parse_policy(blocks("cleaning.md", "toml")[0].encode(), "in the manual")
    assert [rules.match for rules in policy.workspaces] == ["/scratch/*", "C:\\Users\\me\\thesis*"]


def test_python_examples(example, capsys):
    before = example.home.present()
    for code in blocks("python.md", "python"):
        exec(code, {})
    assert "bash" in capsys.readouterr().out
    assert {row["action"] for row in example.json("history")} == {"delete", "restore"}
    assert example.home.present() == before
    table_of_requests = PAGES["python.md"].read_text("utf-8").partition("| Request |")[2].partition("\n\n")[0]
    documented = re.findall(r"^\| `([A-Z]\w+)\((.*?)\)`", table_of_requests, re.MULTILINE)
    assert documented
    for name, fields in documented:
        assert ", ".join(getattr(requests, name).__struct_fields__) == fields


def test_links_and_paths_lead_somewhere():
    for page in PAGES.values():
        text = page.read_text("utf-8")
        for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
            path = page.parent / target if target else page
            assert path.exists(), (page, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
                assert anchor in [heading.strip("`").lower().replace(" ", "-") for heading in headings], (page, anchor)
        for path in re.findall(r"`((?:pipeline|queries|tests|fixtures)/[\w./]*)`", text):
            assert (ROOT / path).exists(), (page, path)


def test_shell_completion(example):
    asking = {"_DSHDB_COMPLETE": "bash_complete", "COMP_WORDS": "dshdb trash re", "COMP_CWORD": "2"}
    assert subprocess.check_output(["dshdb"], env=os.environ | asking, text=True) == "plain,restore\n"
