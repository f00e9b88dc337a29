"""One plan for all the steps of a policy."""

import time

import dshdb
import pytest
from dshdb import requests
from dshdb.dsh import layout
from dshdb.journal import places

from ...builder import DAY, Log, digest_of
from ...client import held_open
from ..scenes import CHILD, GROUP, family, listed, trashed

ORPHAN = f"sha256:{digest_of(b'orphan')}"
EVERY_STEP = b"""
keep = 1
older_than = "30d"
compress_after = "14d"
empty_trash_after = "7d"
collect_orphans = true
"""


@pytest.fixture
def lived_in(home, monkeypatch):
    """Something for every step."""
    family(home)
    home.add(Log("session-b", at=1_790_000_001_000).turn().turn().turn().turn(), days_old=89)
    home.add(Log("lost", "/srv/other").subagent("stray").turn(), days_old=2)
    home.write(f"{layout.TRASH}/20260101T000000Z-old/session.v4.jsonl.zstd", Log("old").turn().data())
    home.write(f"{layout.TRASH}/29990101T000000Z-new/session.v4.jsonl.zstd", Log("new").turn().data())
    home.cache("old")
    home.cache("session-gone")
    home.index(app=["session-a", "session-b", "session-gone"])
    home.image(b"orphan")
    # A file's status-change time cannot be set, so the grace period is lifted instead.
    monkeypatch.setattr("dshdb.executor.actions.clean.Collecting", lambda vouch: requests.Collecting(0, vouch=vouch))
    return home


def size_of(home):
    return sum(map(len, (home.files() | home.files(places.ASIDE)).values()))


def test_every_step_in_one_plan(dsh, lived_in):
    home, client = lived_in, dshdb.Client(dsh.home, dsh.db)
    home.write(places.POLICY, EVERY_STEP)
    steps = {row["key"]: (row["step"], row["is_reversible"]) for row in dsh.json("clean", "--dry-run")}
    assert steps == {
        "trash:20260101T000000Z-old": ("purge", False),
        "session-a": ("trash", True),
        "stray": ("trash", True),
        "session-b": ("compress", False),
        ORPHAN: ("set_aside", True),
        f"cache:{layout.CACHES}/session-gone.json": ("set_aside", True),
        "index_id:session-gone": ("remove", False),
    }
    before = size_of(home) - len(home.files()[layout.INDEX])
    applied = client.apply(client.plan(requests.Clean(client.policy().policy)))
    assert {result.key: result.outcome for result in applied.results} == dict.fromkeys(steps, "done")
    assert (home.present(), trashed(home), listed(home)) == ({"session-b"}, GROUP | {"stray", "new"}, ["session-b"])
    assert applied.freed_bytes == before - (size_of(home) - len(home.files()[layout.INDEX])) > 0
    assert applied.trash_bytes == sum(map(len, (home.files(layout.TRASH) | home.files(places.ASIDE)).values()))
    assert dsh.column("select distinct run from history") == [applied.run]


def test_see_protect_clean_and_undo(dsh, lived_in, monkeypatch):
    home = lived_in
    for number in range(10):
        home.add(Log(f"newer-{number}", at=int((time.time() - DAY) * 1000)).turn())
    home.index(app=sorted(home.present() - {CHILD, "stray"} | {"session-gone"}))
    before = home.files()
    assert "This can be undone" in (plan := dsh.run("clean", "--dry-run").stdout)
    assert "session-b" in plan
    assert "cannot be undone" not in plan
    dsh.change("tag", "keep", "session-b")
    assert "does not take --yes" in dsh.error("clean", "--yes")
    assert "policy --init" in dsh.error("clean")
    assert home.files() == before
    monkeypatch.setattr("dshdb.cli.commands.changes.is_terminal", lambda _: True)
    assert dsh.run("clean", stdin="y\n").stderr.splitlines()[-1].startswith("Freed 0 B. The trash holds ")
    assert trashed(home) == GROUP | {"stray", "old", "new"}
    assert not home.has_image(b"orphan")
    dsh.run("undo", stdin="y\n")
    assert home.files() == before


@pytest.mark.thorough
def test_what_this_run_trashes_it_does_not_purge(dsh, home):
    family(home)
    request = requests.Clean(requests.Policy(keep=0, empty_trash_after=0))
    dsh.do(request)
    assert trashed(home) == GROUP | {"session-b"}
    dsh.do(requests.Tag(("session-b",), tag="keep"))
    assert [result.outcome for result in dsh.do(request)] == ["done"]
    assert trashed(home) == {"session-b"}


@pytest.mark.thorough
def test_a_file_that_cannot_be_searched_stops_only_the_orphans(dsh, lived_in):
    lived_in.write("backup.zip", b"PK\x03\x04 cut short")
    lived_in.write(places.POLICY, b"keep = 1\ncollect_orphans = true")
    results = dsh.change("clean", status=3)
    assert results == {
        "session-a": "done",
        "orphaned attachments": "blocked",
        "orphaned subagents and residue": "blocked",
    }
    assert lived_in.has_image(b"orphan")
    assert dsh.change("clean", "--vouch", "backup.zip")[ORPHAN] == "done"


@pytest.mark.thorough
def test_a_saved_plan_is_checked_again(dsh, home, tmp_path):
    parent = family(home)
    home.add(Log("session-c").turn(), days_old=90)
    (policy := tmp_path / "policy.toml").write_text("keep = 0")
    dsh.run("clean", "--policy", policy, "--save-plan", tmp_path / "plan.json")
    dsh.do(requests.Tag(("session-b",), tag="keep"))
    with held_open(home, parent):
        results = dsh.change("apply", tmp_path / "plan.json", status=3)
    assert results == {"session-a": "blocked", "session-b": "blocked", "session-c": "done"}


@pytest.mark.thorough
def test_workspaces_have_their_own_ages_for_compressing_and_emptying(dsh, home):
    for name in ("fast", "slow"):
        home.add(Log(name, f"/srv/{name}").turn().turn().turn(), days_old=20)
        home.write(
            f"{layout.TRASH}/20260101T000000Z-x{name}/session.v4.jsonl.zstd", Log(f"x{name}", f"/srv/{name}").data()
        )
    slow = requests.WorkspaceRules(match="/srv/slow", compress_after=30 * DAY, empty_trash_after=9999 * DAY)
    plan = dsh.plan(requests.Clean(requests.Policy(compress_after=DAY, empty_trash_after=DAY, workspaces=(slow,))))
    assert [item.key for item in plan.items] == ["trash:20260101T000000Z-xfast", "fast"]


def test_a_bad_policy_changes_nothing(dsh, home, tmp_path):
    family(home)
    home.write(places.POLICY, b"keep = 0\nolder_then = '1d'")
    before = home.files()
    assert "'older_then'" in dsh.error("clean", "--yes")
    assert "no policy at" in dsh.error("clean", "--yes", "--policy", tmp_path / "absent.toml")
    assert "never replaced" in dsh.error("policy", "--init")
    with pytest.raises(dshdb.BadInput, match="empty"):
        dsh.plan(requests.Clean(requests.Policy()))
    assert home.files() == before


def test_the_starter_is_written_only_when_asked_for(dsh, home):
    home.write(f"{places.POLICY}.txt", b"keep = 1")
    shown = dsh.run("policy")
    assert "Rename it to policy.toml" in shown.stderr
    assert not (home / places.POLICY).exists()
    dsh.run("policy", "--init")
    assert (home / places.POLICY).read_text() == shown.stdout
    assert dsh.json("policy")["is_starter"] is False


@pytest.mark.thorough
def test_a_plan_piped_into_delete_leaves_out_what_is_only_compressed(dsh, lived_in):
    lived_in.write(places.POLICY, b"keep = 1\ncompress_after = '14d'")
    listed = dsh.run("clean", "--dry-run", "--format", "csv").stdout
    assert "session-b" in listed
    assert [row["key"] for row in dsh.json("delete", "-", "--dry-run", stdin=listed)] == ["session-a"]
    assert "only compressed" in dsh.error("clean", "--dry-run", "--format", "ids", status=2)
