"""A plan is a claim, not an order."""

import json
import os
import signal

import pytest
from dshdb import DshdbError, Plan, requests
from dshdb.dsh import layout

from ..builder import Log
from ..platforms import needs_links
from .scenes import CHILD, GROUP, after_rename, family, trashed

pytestmark = pytest.mark.thorough


@pytest.fixture
def saved(dsh, home, tmp_path):
    """A saved plan to prune `session-a`."""
    family(home)
    dsh.run("prune", "--keep", 1, "--save-plan", tmp_path / "plan.json")
    return tmp_path / "plan.json"


def edit(path, change):
    plan = json.loads(path.read_bytes())
    change(plan)
    path.write_text(json.dumps(plan))


def test_a_saved_plan_runs_once(dsh, home, saved):
    saved.write_bytes(b"\xef\xbb\xbf" + saved.read_bytes().replace(b"\n", b"\r\n"))
    assert dsh.change("apply", saved) == {"session-a": "done"}
    assert dsh.change("apply", saved) == {"session-a": "already_done"}
    assert trashed(home) == GROUP


@pytest.mark.parametrize(
    ("meanwhile", "reason"),
    [
        (lambda home: home.add(Log("session-a").subagent(CHILD).turn().turn(), days_old=90), "it changed"),
        (lambda home: home.add(Log("session-a").subagent("late").turn(), days_old=90), "its group changed"),
        (lambda home: home.index(pinned=[CHILD], app=["session-a", "session-b"]), "no longer does"),
        (lambda home: (home.folder(Log("session-b")) / "session.v4.jsonl.zstd").unlink(), "no longer does"),
    ],
)
def test_a_stale_plan_is_blocked(dsh, home, saved, meanwhile, reason):
    meanwhile(home)
    assert reason in dsh.blocked("apply", saved)
    assert home.present() >= GROUP


def test_a_plan_never_grows(dsh, home, saved):
    home.add(Log("session-older").turn(), days_old=300)
    assert dsh.change("apply", saved) == {"session-a": "done"}


@pytest.mark.parametrize("action", ["prune", "delete", "purge"])
def test_an_edited_key_reaches_nothing(dsh, home, saved, action):
    keys = ["session-b", "../x", "../../storages", "/", "session-a/../session-b", "", "session-"]

    def change(plan):
        plan["items"] = [plan["items"][0] | {"key": key} for key in keys]
        if action != "prune":
            plan["request"] = {"action": action, "keys": keys}

    edit(saved, change)
    before = home.files()
    assert [result.outcome == "done" for result in dsh.apply(Plan.load(saved))] == [False] * len(keys)
    assert home.files() == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda plan: plan.update(version=2), "Upgrade dshdb"),
        (lambda plan: plan.update(home="/somewhere/else"), "made for the home"),
        (lambda plan: plan["items"][0].update(path="/etc"), "unknown field `path`"),
        (lambda plan: plan["request"].update(keep=-1), "keep"),
        (lambda plan: plan["request"].update(action="shred"), "not a valid plan"),
    ],
)
def test_a_bad_plan_names_the_cause(dsh, home, saved, change, message):
    edit(saved, change)
    assert message in dsh.error("apply", saved, "--yes")
    assert home.present() >= GROUP


def test_a_bad_request_from_python_is_refused(dsh):
    with pytest.raises(DshdbError, match="bad request"):
        dsh.plan(requests.Prune(older_than=-1))
    with pytest.raises(DshdbError, match="bad request"):
        dsh.plan(requests.Delete("session-a"))


def test_an_edited_catalog_misleads_no_change(dsh, home):
    family(home)
    dsh.run("sql", "--write", "update sessions set path = 'storages', root_key = 'session-a'")
    assert dsh.change("delete", "session-a", "--permanent") == {"session-a": "done"}
    assert (home.present(), (home / layout.INDEX).exists()) == ({"session-b"}, True)


def test_an_id_that_looks_like_a_path_is_one_directory(dsh, home):
    family(home)
    home.add(Log("../session-b").turn())
    home.add(Log("..").turn())
    assert set(dsh.change("delete", "../session-b", "..", "--permanent").values()) == {"done"}
    assert home.present() == GROUP | {"session-b"}
    assert len(home.files(layout.CACHES)) == 3


@pytest.mark.parametrize("options", [(), ("--backup",)])
@needs_links
def test_links_in_a_session_are_never_followed(dsh, home, tmp_path, options):
    parent = family(home)
    (precious := tmp_path / "precious").mkdir()
    (precious / "thesis.txt").write_text("years of work")
    (home.folder(parent) / "folder").symlink_to(precious)
    (home.folder(parent) / "file").symlink_to(precious / "thesis.txt")
    assert dsh.change("delete", "session-a", "--permanent", *options) == {"session-a": "done"}
    assert (precious / "thesis.txt").read_text() == "years of work"


@needs_links
def test_a_session_that_is_a_link_is_blocked(dsh, home, tmp_path):
    folder = home.add(Log("s").turn()).parent
    folder.rename(tmp_path / "real")
    folder.symlink_to(tmp_path / "real")
    assert set(dsh.change("delete", "s", "--permanent", status=1).values()) <= {"blocked", "failed"}
    assert os.listdir(tmp_path / "real") == ["session.v4.jsonl.zstd"]


def test_ctrl_c_stops_after_the_current_group(dsh, home, monkeypatch):
    family(home)
    after_rename(monkeypatch, layout.TRASH, lambda: signal.raise_signal(signal.SIGINT))
    assert dsh.change("delete", "session-a", "session-b", status=130) == {"session-a": "done", "session-b": "blocked"}
    assert (trashed(home), home.present()) == (GROUP, {"session-b"})
