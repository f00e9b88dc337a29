"""A dry run shows what would be blocked right now, and changes nothing."""

import pytest
from dshdb.dsh import layout

from ..builder import Log
from ..client import held_open
from .scenes import CHILD, family


def outcomes(dsh, *command):
    return {row["key"]: (row["outcome"], row["reason"]) for row in dsh.json(*command, "--dry-run")}


@pytest.mark.parametrize(
    ("command", "why"),
    [
        (("delete", "session-a"), "in use"),
        (("compress", CHILD), "in use"),
        (("pin", "session-a"), "host is running"),
        (("gc", "attachments", "--grace", 0, "--files"), "host is running"),
        (("gc", "residue"), "host is running"),
        (("trash", "restore", "twin"), "already exists"),
    ],
)
def test_it_shows_what_the_real_run_then_does(dsh, home, command, why):
    family(home)
    home.upload(b"never sent")
    home.index(app=["session-a", "dangling"])
    home.write(f"{layout.TRASH}/20260101T000000Z-twin/session.v4.jsonl.zstd", home.add(Log("twin")).read_bytes())
    with held_open(home, Log(CHILD)):
        before = sorted(home.path.rglob("*"))
        ((outcome, reason),) = outcomes(dsh, *command).values()
        assert sorted(home.path.rglob("*")) == before
        assert (outcome, why in reason) == ("blocked", True)
        assert dsh.blocked(*command) == reason


def test_a_saved_plan_keeps_what_is_blocked_only_for_now(dsh, home, tmp_path):
    family(home)
    with held_open(home, Log(CHILD)):
        dsh.run("delete", "session-a", "session-b", "--save-plan", plan := tmp_path / "plan.json")
    home.add(Log("session-b").turn("Continued"))
    assert [outcome for outcome, _ in outcomes(dsh, "apply", plan).values()] == [None, "blocked"]
    assert dsh.change("apply", plan, status=3) == {"session-a": "done", "session-b": "blocked"}
