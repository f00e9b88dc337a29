"""The reason that a policy gives for each conversation."""

import time

import pytest
from dshdb.policy.rules import Policy, WorkspaceRules, judge_policy, warnings_about

from ..builder import DAY, Log

# Each conversation's directory, and how many days ago it was used.
CONVERSATIONS = {
    "app-1": ("/srv/app", 1),
    "app-20": ("/srv/app", 20),
    "app-40": ("/srv/app", 40),
    "app-50": ("/srv/app", 50),
    "pinned": ("/srv/app", 60),
    "tagged": ("/srv/app", 70),
    "scratch-2": ("/scratch/a_b/c", 2),
    "scratch-5": ("/scratch/a_b/c", 5),
    "windows": ("C:\\Users\\李\\Temp\\x", 10),
}


@pytest.fixture
def catalog(dsh, home):
    for name, (cwd, days) in CONVERSATIONS.items():
        home.add(Log(name, cwd, at=int((time.time() - days * DAY) * 1000)).turn(), days_old=days)
    home.index(pinned=["pinned"], app=[name for name, (cwd, _) in CONVERSATIONS.items() if cwd == "/srv/app"])
    home.write("dshdb/tags.json", {"version": 1, "tags": {"tagged": ["keep"]}})
    with dsh.connect() as connection:
        yield connection


def taken(catalog, *workspaces, orphans=(), **rules):
    verdicts = judge_policy(catalog, Policy(**rules, workspaces=workspaces), list(orphans))
    assert sorted(row["session_key"] for row in verdicts) == sorted(CONVERSATIONS)
    assert all((row["take_reason"] is None) != (row["keep_reason"] is None) for row in verdicts)
    return {row["session_key"]: row["take_reason"] for row in verdicts if row["take_reason"]}


def test_age(catalog):
    assert taken(catalog, keep=1, older_than=10 * DAY) == dict.fromkeys(["app-20", "app-40", "app-50"], "age")
    assert taken(catalog, keep=1) == dict.fromkeys(["app-40", "app-50"], "age")
    assert taken(catalog, older_than=0) == {}  # ten stay in each workspace
    assert taken(catalog, compress_after=0) == {}
    assert taken(catalog, collect_orphans=True, orphans=["app-1", "pinned", "tagged"]) == {"app-1": "orphaned"}


def test_the_first_workspace_that_matches_overrides_the_keys_that_it_sets(catalog):
    scratch = WorkspaceRules(match="/scratch/*", keep=0, older_than=3 * DAY)
    assert taken(catalog, scratch) == {"scratch-5": "age"}
    assert taken(catalog, WorkspaceRules(match="*/c/", keep=2), scratch, keep=5, older_than=0) == {}
    assert set(taken(catalog, WorkspaceRules(match="APP", keep=3), keep=1, older_than=3 * DAY)) == {
        "app-50",
        "scratch-5",
    }
    for match in ("c:/users/李/temp/*", "C:\\USERS\\*", "C:\\Users\\李\\Temp\\x\\", "*\\Temp\\?"):
        assert taken(catalog, WorkspaceRules(match=match, keep=0, older_than=0)) == {"windows": "age"}, match
    for match in ("/scratch", "/Scratch/*", "/scratch/%", "/scratch/a__/c", "/scratch/[a]*", "it's"):
        policy = Policy(workspaces=(WorkspaceRules(match=match, keep=0, older_than=0),))
        assert taken(catalog, *policy.workspaces) == {}, match
        assert "applies to no conversation" in str(warnings_about(catalog, policy, [])[0])


def test_an_exceptions_longer_age_holds_against_the_general_size_but_not_its_own(catalog):
    elsewhere = {"scratch-2", "scratch-5", "windows"}
    patient = {"match": "/srv/app", "keep": 0, "older_than": 45 * DAY}
    assert set(taken(catalog, WorkspaceRules(**patient), max_size=0)) == elsewhere | {"app-50"}
    assert "app-1" in taken(catalog, WorkspaceRules(**patient, max_size=0), max_size=0)
    assert "app-1" in taken(catalog, WorkspaceRules(**patient), max_size=0, keep=0, older_than=50 * DAY)


def test_size(catalog):
    sizes = dict(catalog.execute("select session_key, bytes from sessions").fetchall())
    total = sum(sizes.values())
    assert taken(catalog, max_size=total) == {}
    assert taken(catalog, max_size=total - sizes["app-50"]) == {"app-50": "size"}
    assert taken(catalog, max_size=total - sizes["app-50"] - 1, keep=1, older_than=45 * DAY) == {
        "app-50": "age",
        "app-40": "size",
    }
    assert set(taken(catalog, max_size=0)) == CONVERSATIONS.keys() - {"pinned", "tagged"}
    assert set(taken(catalog, max_size=0, keep=2)) == {"app-40", "app-50"}
    own_limit = WorkspaceRules(match="/srv/app", max_size=total)
    assert set(taken(catalog, own_limit, max_size=sizes["scratch-2"])) == {"scratch-5", "windows"}
    policy = Policy(max_size=1, keep=2)
    (warning,) = warnings_about(catalog, policy, judge_policy(catalog, policy, []))
    assert "will still not fit" in str(warning)
