"""An exception that would not protect what it was written for stops the clean-up."""

import shutil

import dshdb
import pytest
from dshdb import requests
from dshdb.journal import places
from dshdb.policy.slips import slips_in

from ..builder import DAY, T0, Log, text

DIRECTORIES = ["/work/thesis", "/work/thesis/ch1", "/work/app", "C:\\Users\\李\\论文", "C:\\Users\\李\\论文\\ch1"]
FIT_NOTHING = [
    *("/work/thesys*", "/Work/Thesis*", "work/thesis*", "./thesis*", "~/thesis*", "$HOME/thesis*", "thesis*"),
    *("/work//thesis*", "/thesis*", "/work/thesis.*", "/work/thesis%", "/work/[Tt]hesis*", "^/work/thesis"),
    *('"/work/thesis*"', "file:///work/thesis*", "/work/thesis*, /work/app*", "/work/thesis\uff0a", "/work/thesis *"),
    *("D:\\Users\\李\\论文*", "C:\\\\Users\\\\李\\\\论文*", "/c/Users/李/论文*", "/mnt/c/Users/李/论文*"),
    *("%USERPROFILE%\\论文*", "C\uff1a\\Users\\李\\论文*", "Users\\李\\论文*", "C:Users\\李\\论文*"),
]
TOO_NARROW = [
    *("/work/thesis", "/work/thesis/", "/work/thesis/*", "/work/thesis/**", "/work/thesis/*.*", "/work/thesis?*"),
    *(
        "*/thesis",
        "*thesis",
        "/work",
        "C:\\Users\\李\\论文",
        "c:/users/李/论文/*",
        "C:\\Users\\李\\论文\\",
        "*\\论文\\*",
    ),
]
RIGHT = [
    "\\work\\thesis*",
    "/work/thesis*",
    "*thesis*",
    "/work/*",
    "/work/app",
    "/work/app/",
    "c:/USERS/李/论文*",
    "*\\论文*",
]


def keeping(match, **rules):
    return requests.WorkspaceRules(match=match, **{"keep": 100_000} | rules)


@pytest.fixture
def slips(dsh, home):
    for number, directory in enumerate(DIRECTORIES):
        home.add(Log(f"s{number}", directory).turn(), days_old=90)
    with dsh.connect() as connection:
        yield lambda *rules, **general: " ".join(
            map(str, slips_in(connection, requests.Policy(**general, workspaces=rules)))
        )


@pytest.mark.thorough
def test_the_ways_to_misspell_a_path(slips):
    for matches, fault in ((FIT_NOTHING, "fits no conversation"), (TOO_NARROW, "leaves out")):
        said = slips(*(keeping(match) for match in matches), keep=0) if matches is FIT_NOTHING else None
        for match in matches:
            assert f"'{match}' {fault}" in (said or slips(keeping(match), keep=0))
    assert [match for match in RIGHT if slips(keeping(match), keep=0)] == []
    assert slips(*(keeping(match, optional=True) for match in FIT_NOTHING + TOO_NARROW), keep=0) == ""
    assert "Did you mean '/work/thesis*'?" in slips(keeping("/Work/Thesys*"), keep=0)


@pytest.mark.thorough
def test_only_an_exception_that_protects_more_is_checked(slips):
    general = {"keep": 5, "older_than": 30 * DAY, "max_size": 9000, "compress_after": DAY, "empty_trash_after": DAY}
    for key, value in general.items():
        assert slips(requests.WorkspaceRules(match="/typo", **{key: value + 1}), **general), key
        assert not slips(requests.WorkspaceRules(match="/typo", **{key: value - 1}), **general), key
    assert slips(keeping("/typo"), max_size=1)
    assert slips(keeping("/typo"), collect_orphans=True)
    assert slips(keeping("/work/thesys*"), keeping("/work/*", keep=0))
    assert not slips(keeping("/scratch/*", keep=3), keeping("/tmp/*", keep=0))


@pytest.mark.thorough
def test_other_rules_may_hide_it_or_complete_it(slips):
    assert "'/work/*' stands above" in slips(keeping("/work/*", keep=0), keeping("/work/thesis*"), keep=0)
    assert "leaves out" in slips(keeping("/work/thesis"), keeping("/work/*", keep=1), keep=1)
    assert not slips(keeping("/work/thesis"), keeping("/work/thesis/*"), keep=0)
    assert not slips(keeping("/work/thesis/ch1", keep=0), keeping("/work/thesis*"), keep=0)


def test_the_run_stops_unless_the_exception_is_optional(dsh, home):
    home.add(Log("s", "/work/thesis").turn(), days_old=90)
    home.write(places.POLICY, policy := b"keep = 0\n[[workspace]]\nmatch = '/work/thesys*'\nkeep = 99\n")
    assert "optional = true" in dsh.error("clean", "--yes")
    assert "fits no conversation" in dsh.json()["policy_error"]
    home.write(places.POLICY, policy + b"optional = true")
    assert dsh.change("clean") == {"s": "done"}


@pytest.mark.thorough
@pytest.mark.parametrize("fate", ["trashed", "purged", "remembered"])
def test_a_conversation_that_is_gone_still_fits(dsh, home, fate):
    home.add(log := Log("s").turn())
    home.add(Log("other", "/other").turn())
    home.index(app=["s"])
    dsh.run("sync")
    if fate == "remembered":
        shutil.rmtree(home.folder(log))
    else:
        dsh.do(requests.Delete(("s",), disposal=requests.Disposal(permanent=fate == "purged")))
    for match in ("/srv/app*", "app"):
        assert dsh.plan(requests.Clean(requests.Policy(keep=5, workspaces=(keeping(match),)))).items == []


@pytest.mark.parametrize("match", ["/srv/app*", "app"])
def test_an_exception_protects_the_projects_orphans(dsh, home, match):
    home.add(Log("s").turn(), days_old=90)
    home.add(Log("lost").subagent("here").turn(), days_old=90)
    home.add(Log("lost", "/other").subagent("elsewhere").turn(), days_old=90)
    home.index(app=["s"])
    plan = dsh.plan(requests.Clean(requests.Policy(keep=10, collect_orphans=True, workspaces=(keeping(match),))))
    assert [item.key for item in plan.items] == ["elsewhere"]


def test_an_orphan_with_the_only_copy_of_a_prompt_is_a_conversation(dsh, home):
    def spoken_to(log, words):
        log.turn("Brief").start_turn()
        message = {"role": "user", "content": [text(words)], "source": {"kind": "user", "rpcId": "typed"}}
        return log.emit("user/message", message, surfaceOp="append").answer("Hi").end_turn()

    home.add(Log("lost").subagent("briefed").turn("Brief"))
    home.add(spoken_to(Log("lost").subagent("spoken-to"), "Only here"))
    home.add(spoken_to(Log("lost").subagent("copied"), "Also elsewhere"))
    home.add(spoken_to(Log("s").subagent("twin"), "Also elsewhere"))
    seeded = Log("lost").turn("Typed to the parent").fork("seeded")
    seeded.header |= {"origin": "subagent", "delegationDepth": 1}
    home.add(seeded)
    home.add(Log("s").turn())
    assert sorted(item.key for item in dsh.plan(requests.CollectSubagents()).items) == ["briefed", "copied"]


def test_orphans_push_no_conversation_out_of_the_newest(dsh, home):
    home.add(Log("older", at=T0 - 60_000).turn(), days_old=90)
    home.add(Log("lost").subagent("stray").turn(), days_old=90)
    plan = dsh.plan(requests.Clean(requests.Policy(keep=1, collect_orphans=True)))
    assert [item.key for item in plan.items] == ["stray"]


def test_age_by_activity_applies_to_compressing(dsh, home):
    home.add(Log("copied").turn().turn().turn(), days_old=0)
    planned = dshdb.Client(home, dsh.db).plan(requests.Clean(requests.Policy(compress_after=DAY)))
    assert planned.plan.items == []
    assert "File times alone keep 1 log" in planned.warnings[0]
    plan = dsh.plan(requests.Clean(requests.Policy(compress_after=DAY, age_by="activity")))
    assert [(item.key, item.step) for item in plan.items] == [("copied", "compress")]


def test_the_starter_does_not_stand_in_for_a_misnamed_policy(dsh, home):
    home.add(Log("s").turn())
    home.write(f"{places.POLICY}.txt", b"keep = 1000")
    assert "Rename it to policy.toml" in dsh.error("clean", "--dry-run")
