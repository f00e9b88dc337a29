"""A conversation is as old as the last work in it, whatever has happened to its files since."""

import time

import pytest

from ..builder import DAY, T0, Log, frame

MUCH_LATER = 50 * DAY * 1000


def last_active(dsh):
    return dict(dsh.sql("select session_key, epoch_ms(last_active_at) from sessions"))


def used(log, days_ago):
    return log.as_of(time.time() - days_ago * DAY)


@pytest.fixture
def copied(home):
    """As a copy leaves it: every file is new, and the oldest conversation was copied last."""
    for order, (name, days_ago) in enumerate([("yesterday", 1), ("older", 100), ("oldest", 200)]):
        home.add(used(Log(name).turn(), days_ago), days_old=0.01 - order / 1000)


def test_a_copied_home_is_ranked_listed_and_filtered_by_activity(dsh, copied):
    assert dsh.ids("retention", "--keep", 1, "--older-than", 0) == ["oldest", "older"]
    assert dsh.ids("list") == ["yesterday", "older", "oldest"]
    assert dsh.ids("list", "--older-than", "150d") == ["oldest"]
    assert dsh.ids("list", "--since", time.strftime("%Y-%m-%d", time.gmtime(time.time() - 9 * DAY))) == ["yesterday"]


def test_new_files_keep_a_conversation_unless_told_otherwise(dsh, home, copied):
    for command in (("retention", "--format", "ids"), ("prune", "--yes")):
        result = dsh.run(*command, "--keep", 0)
        assert result.stdout == ""
        assert "File times alone keep 2 conversations" in result.stderr
    assert list(dsh.change("prune", "--keep", 0, "--age-by", "activity")) == ["oldest", "older"]
    assert home.present() == {"yesterday"}


def test_opening_renaming_and_forking_are_no_activity(dsh, home):
    log = Log("crashed").start_turn().say("Hello")
    worked_until = log.time
    log.time += MUCH_LATER
    log.end_turn("interrupted").emit("session/end-seed", {}).title("Renamed", "user").say("Context", source="plugin")
    home.add(log)
    log.time += MUCH_LATER
    home.add(log.fork("fork"))
    home.add(Log("unused").title("Nothing yet"))
    assert last_active(dsh) == {"crashed": worked_until, "fork": log.time, "unused": T0}
    home.add(log.turn())
    assert last_active(dsh)["crashed"] == log.time


def test_work_in_a_subagent_keeps_its_conversation(dsh, home):
    home.add(parent := used(Log("parent").turn(), 90), days_old=90)
    home.add(used(parent.subagent("child").turn(), 1), days_old=90)
    assert dsh.sql("select keep_reason from retention_all(0)") == [("age",)]


def test_a_log_past_the_limits_is_read_for_its_age(dsh, home):
    for name, days_ago in (("fresh", 1), ("stale", 90)):
        home.add(used(Log(name).turn().turn(), days_ago), days_old=90)
    dsh.run("sync", "--max-frames", 2, status=3)
    assert dsh.column("select keep_reason from retention_all(0)") == ["age_unknown"] * 2
    assert dsh.ids("retention", "--keep", 0) == ["stale"]
    assert dsh.value("select count(*) from blocks") == 0


def test_damage_may_hide_later_work_so_the_file_time_still_counts(dsh, home):
    log = used(Log("damaged").turn(), 90)
    home.add(log, data=log.data() + b"garbage" * 9 + frame(b"\n"))
    assert dsh.ids("retention", "--keep", 0, "--age-by", "activity") == []


def test_a_pinned_session_without_a_header_protects_its_whole_project(dsh, home):
    home.add(Log("garbled"), data=b"garbage", days_old=90)
    home.add(Log("neighbour").turn(), days_old=90)
    home.add(Log("stranger", "/srv/site").turn(), days_old=90)
    home.index(pinned=["garbled"])
    assert dsh.ids("retention", "--keep", 0) == ["stranger"]
    assert "garbled is pinned, and may belong to it" in dsh.blocked("delete", "neighbour")
