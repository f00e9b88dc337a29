"""The policy, tags, runs, users and the rest of what `record_desk.py` stored open whole, in a home that has moved."""

import json

import dshdb
import pytest
from dshdb.service.context import Context
from dshdb.service.homes import accounts
from dshdb.service.sql import saved_queries

from ..client import Client
from .record_desk import OTHER_PLUGIN, POLICY
from .release import RECORDED_AT, RELEASED, Release, session_files
from .surface import lost

pytestmark = pytest.mark.thorough


@pytest.fixture(params=sorted(path.name for path in RELEASED.iterdir() if path.name != "b89a611"))
def stored(request, tmp_path):
    return Release(RELEASED / request.param, tmp_path / "release")


@pytest.fixture
def desk(stored):
    return Client(stored.path / "desk", stored.path / "desk.duckdb")


def assert_same_rows(now, then):
    assert len(now) == len(then)
    assert lost(dict(enumerate(then)), dict(enumerate(now))) == []


def relocate(stored, path):
    here = json.dumps(str(stored.path / "desk"))
    path.write_text(path.read_text("utf-8").replace(json.dumps(f"{RECORDED_AT}/desk"), here), "utf-8")
    return path


def test_the_policy_and_tags_still_protect(desk):
    assert dshdb.Client(desk.home, desk.db).policy().text == POLICY
    reasons = {row["session_key"]: row["keep_reason"] for row in desk.json("policy", "--explain")}
    assert (reasons["session-tagged"], reasons["session-thesis"]) == ("tagged", "recent")
    assert desk.ids("list", "--tag", "论文") == ["session-thesis"]


@pytest.mark.parametrize("is_deleted", [False, True], ids=["with the catalog", "without it"])
def test_remembered_calls_saved_queries_and_settings(stored, desk, is_deleted):
    if is_deleted:
        desk.db.unlink()
    assert_same_rows(desk.json("usage", "--by", "model"), stored.answers["desk"]["usage"])
    saved = saved_queries.queries(Context(desk.home, desk.db)).saved
    assert [(query.name, query.sql) for query in saved] == [("我的查询", "select 42 as answer")]
    assert [row["path"].rpartition("/")[2] for row in desk.json("vouch", "list")] == ["fonts.7z"]


def test_the_stored_default_limits_are_no_cap(desk):
    assert desk.json("status")["limits"] == {"compressed": 1 << 30, "text": 8 << 30, "frames": 5_000_000}


def test_a_run_is_undone_whole_and_the_waiting_delete_is_carried_out(stored, desk):
    history = stored.answers["desk"]["history"]
    assert_same_rows(desk.json("history", "--tz", "UTC"), history)
    assert set(desk.change("undo", history[-1]["run"]).values()) == {"done"}
    for name in ("session-cleaned", "session-spare"):
        assert session_files(desk.home, name) == session_files(stored.path / "desk-original", name) != {}
    desk.run("recover")
    assert session_files(desk.home, "session-waiting") == {}
    assert [key for key in desk.ids("trash", "list") if "session-waiting" in key]


def test_the_plugins_rows_keep_their_workspaces_and_come_out_cleanly(desk):
    desk.run("plugin", "install", "--yes")
    assert {row["part"]: row["workspaces"] for row in desk.json("plugin", "status")}["mcp"] == ["app"]
    desk.run("plugin", "remove", "--yes")
    assert (desk.home / "cordis.patch.yml").read_text("utf-8") == OTHER_PLUGIN


def test_a_users_secret_still_fits(stored):
    (account,) = accounts.read_accounts(relocate(stored, stored.path / "users.json"))
    assert (account.name, account.accepts(stored.answers["desk"]["secret"])) == ("mei", True)


def test_plans_load_and_apply(stored, desk):
    for name, items in stored.answers["desk"]["plans"].items():
        plan = dshdb.Plan.load(relocate(stored, stored.path / "desk-plans" / f"{name}.json"))
        assert [item.key for item in plan.items] == [item["key"] for item in items]
    assert desk.change("apply", stored.path / "desk-plans" / "tag.json") == {"session-thesis": "done"}
    assert desk.ids("list", "--tag", "draft") == ["session-thesis"]
