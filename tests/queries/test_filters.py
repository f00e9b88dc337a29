"""Filters take what people type, and say why they match nothing."""

import shutil
from datetime import datetime

import dshdb
import duckdb
import pytest
from dshdb import Filters

from ..builder import Home, Log
from ..client import Client


@pytest.fixture(scope="module")
def shared(tmp_path_factory, empty_catalog):
    """No test here changes the home."""
    top = tmp_path_factory.mktemp("filters").resolve()
    (top / "code/alpha/src").mkdir(parents=True)
    dsh, alpha = Client(Home(top / "home"), shutil.copy(empty_catalog, top / "a.duckdb")), str(top / "code/alpha")
    logs = [Log("a", alpha), Log("a", alpha).subagent("helper"), Log("b", "/srv/beta"), Log("w", r"C:\Users\Me\应用")]
    for log in logs:
        dsh.home.add(log.turn(), days_old=90)
    dsh.home.index(archived=["b"], beta=["b"])
    dsh.run("sync")
    with duckdb.connect(shutil.copy(dsh.db, top / "tagged.duckdb")) as connection:
        connection.execute(
            "insert into tags (session_key, tag) values ('helper', 'Work'), ('a', 'work'), ('b', '草稿')"
        )
    return top, dsh, dshdb.Client(dsh.home, top / "tagged.duckdb", auto_sync=False)


def keys(found):
    return "".join(sorted(row["session_key"] for row in found.rows))


def test_workspaces_as_people_type_them(shared, monkeypatch):
    top, _, client = shared
    monkeypatch.chdir(top / "code/alpha")
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(top))
    for name, expected in {
        ".": "a",
        "../alpha/": "a",
        "~/code/alpha": "a",
        "/srv/beta/": "b",
        "Beta/": "b",
        "c:/users/me/应用/": "w",
        'C:\\Users\\Me\\应用"': "w",
        (".", "beta"): "ab",
        ("", " "): "",
        (): "",
    }.items():
        assert keys(client.conversations(Filters(in_workspace=name))) == expected, name


def test_tags_belong_to_the_whole_conversation_in_any_letter_case(shared):
    top, dsh, client = shared
    assert keys(client.retention(0, 0, Filters(tagged="WORK"))) == "a"
    assert keys(client.conversations(Filters(tagged=""))) == ""
    tagged, arguments = Client(dsh.home, top / "tagged.duckdb"), ("list", "--no-sync", "--tag", "work", "--tag", "草稿")
    assert {row["session_key"]: row["tags"] for row in tagged.json(*arguments)} == {"a": ["Work"], "b": ["草稿"]}
    assert "草稿" in tagged.run(*arguments).stdout
    assert "tags" not in dsh.run("list").stdout.splitlines()[0]


def test_a_filter_that_matches_nothing_names_the_nearest(shared, monkeypatch):
    top, _, client = shared
    monkeypatch.chdir(top / "code/alpha/src")
    for filters, advice in {
        Filters(in_workspace=("beta", "btea")): "no workspace matches 'btea'. Did you mean 'beta'?",
        Filters(in_workspace="."): f"Did you mean '{top / 'code/alpha'}'?",
        Filters(in_workspace="应用"): r"Did you mean 'C:\Users\Me\应用'?",
        Filters(tagged="wrok"): "Did you mean 'Work'?",
        Filters(tagged="zzz"): "The catalog has: Work, 草稿.",
        Filters(in_workspace="beta", status="active"): "Without the workspace, 2 would. Without the status, 1 would.",
        Filters(since=datetime(2026, 1, 1), until=datetime(2026, 1, 1)): "range of dates is empty",
    }.items():
        (warning,) = client.conversations(filters).warnings
        assert advice in warning
    with pytest.raises(dshdb.NotFound, match="Did you mean 'local'"):
        client.retention(filters=Filters(in_source=("local", "locl")))


def test_prune_takes_either_value_and_its_plan_holds_no_relative_path(shared, monkeypatch, tmp_path):
    top, dsh, _ = shared
    monkeypatch.chdir(top / "code")
    names = ("--workspace", "alpha", "--workspace", "beta", "--workspace", "btea")
    statuses = ("--status", "active", "--status", "archived")
    result = dsh.run("prune", "--keep", 0, "--keep", 0, *names, *statuses, "--save-plan", tmp_path / "plan.json")
    assert "Did you mean 'beta'?" in result.stderr
    plan = dshdb.Plan.load(tmp_path / "plan.json")
    assert sorted(item.key for item in plan.items) == ["a", "b"]
    assert plan.request.filters.in_workspace == (str(top / "code/alpha"), "beta", "btea")
    assert dsh.json("prune", "--keep", 0, "--tag", "", "--dry-run") == []


@pytest.mark.parametrize("option", ["--match", "--since", "--until", "--min-size", "--keep", "--older-than"])
def test_two_values_for_a_single_valued_filter_are_refused(shared, option):
    unit = "B" if option == "--min-size" else ""
    assert "more than once" in shared[1].error("prune", option, f"1{unit}", option, f"2{unit}", "--yes", status=2)
