"""Deleting what a host holds, by having its plugin close it."""

import time

import dshdb
import pytest
from dshdb import requests
from dshdb.dsh.host.locks import is_held
from dshdb.executor.disk.operations import Operations
from dshdb.journal.records import PendingDelete

from ...builder import Log
from ...client import held_open
from ...mock_host import mock_host
from ..scenes import trashed

RELEASE = requests.Delete(("session-a",), release=True)
WHEN_IDLE = requests.Delete(("session-a",), release=True, when_closed=True)


@pytest.fixture
def log(home):
    home.add(log := Log("session-a").turn())
    home.index(app=["session-a"])
    return log


@pytest.fixture
def host(home, log, tmp_path):
    with mock_host(home, tmp_path / "host") as host:
        host.install_plugin()
        host.open("session-a")
        yield host


def overview_of(dsh):
    return dshdb.Client(home=dsh.home, db=dsh.db).overview()


def test_only_release_closes_it(dsh, home, log, host):
    assert "With --release" in dsh.run("delete", "session-a", "--yes", status=1).stderr
    assert "first closing in DSH" in dsh.run("delete", "session-a", "--release", "--dry-run").stderr
    dsh.run("prune", "--keep", 0, "--older-than", "0d", "--yes", status=1)
    assert is_held(home.folder(log))
    assert dsh.change("delete", "session-a", "--release") == {"session-a": "done"}
    assert trashed(home) == {"session-a"}
    assert dsh.change("undo") == {"session-a": "done"}


@pytest.mark.parametrize(("answer", "gone"), [("y", {"session-a"}), ("n", set())])
def test_a_person_is_asked_with_a_plan_that_says_so(dsh, home, log, host, monkeypatch, answer, gone):
    questions = []
    monkeypatch.setattr("dshdb.cli.commands.changes.ask", lambda text, _: questions.append(text) or answer == "y")
    dsh.run("delete", "session-a", status=0 if gone else 1)
    assert "first closing in DSH" in questions[0]
    assert (trashed(home), is_held(home.folder(log))) == (gone, not gone)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("behaviour", "reason"),
    [
        ("busy turn message", "with a running turn, a queued message"),
        ("busy subagent schedule something-new", "with a running subagent, an active schedule, some other task"),
        ("busy later", "with a background job"),
        ("no handle", "is in use"),
    ],
)
def test_a_refusal_says_why(dsh, home, log, host, behaviour, reason):
    host.behave(behaviour)
    (result,) = dsh.apply(dsh.plan(RELEASE))
    assert (result.outcome, is_held(home.folder(log))) == ("blocked", True)
    assert reason in result.reason


@pytest.mark.thorough
@pytest.mark.parametrize("since", ["pinned", "tagged", "continued", "new subagent"])
def test_nothing_is_closed_for_a_delete_that_is_blocked_anyway(dsh, home, log, host, since):
    plan = dsh.plan(RELEASE)
    if since == "pinned":
        home.index(pinned=["session-a"], app=["session-a"])
    elif since == "tagged":
        dsh.do(requests.Tag(("session-a",), tag="keep"))
    else:
        home.add(log.turn("More") if since == "continued" else log.subagent("helper").turn())
    assert [result.outcome for result in dsh.apply(plan)] == ["blocked"]
    assert is_held(home.folder(log))


@pytest.mark.thorough
def test_a_conversation_is_not_closed_for_its_subagent(dsh, home, log, host):
    home.add(log.subagent("helper").turn())
    dsh.run("delete", "helper", "--release", "--yes", status=1)
    assert is_held(home.folder(log))


@pytest.mark.thorough
@pytest.mark.parametrize(("new_prompts", "gone"), [(0, {"session-a"}), (1, set())])
def test_it_waits_for_the_work_and_the_queue_to_end(dsh, home, log, host, new_prompts, gone):
    host.behave("busy turn message")
    home.add(log.start_turn().say("Work"))
    plan = dsh.plan(WHEN_IDLE)
    home.add(log.answer("Working"))
    assert [result.outcome for result in dsh.apply(plan)] == ["pending"]
    assert dsh.recover() == []
    assert [row["session_key"] for row in overview_of(dsh).waiting_deletes] == ["session-a"]
    for _ in range(1 + new_prompts):
        home.add(log.end_turn().start_turn().say("Next"))
    host.behave("")
    dsh.recover()
    assert (trashed(home), is_held(home.folder(log))) == (gone, not gone)


def test_a_turn_that_was_running_does_not_continue_it(dsh, home, log):
    home.add(log.start_turn().say("Work"))
    with held_open(home, log):
        assert dsh.change("delete", "session-a", "--when-closed") == {"session-a": "pending"}
        home.add(log.subagent("helper").turn("A brief").as_of(time.time()))
        home.add(log.answer("Done").end_turn())
    dsh.recover()
    assert trashed(home) == {"session-a", "helper"}


@pytest.mark.thorough
def test_removing_the_plugin_says_what_becomes_of_a_waiting_delete(dsh, home, log):
    dsh.run("plugin", "install", "--yes")
    with held_open(home, log):
        dsh.change("delete", "session-a", "--when-closed")
        assert "Run `dshdb recover` then" in dsh.run("plugin", "remove", "--yes").stderr


@pytest.mark.thorough
@pytest.mark.parametrize(("is_continued", "gone"), [(False, {"session-a"}), (True, set())])
def test_a_delete_that_an_earlier_release_noted_goes_by_activity(dsh, home, log, monkeypatch, is_continued, gone):
    earlier = PendingDelete("session-a", dsh.value("select epoch_ms(last_active_at) from sessions"))
    perform = Operations.perform
    with held_open(home, log), monkeypatch.context() as patch:
        patch.setattr(Operations, "perform", lambda *given, wish: perform(*given, wish=earlier))
        assert dsh.change("delete", "session-a", "--when-closed") == {"session-a": "pending"}
    if is_continued:
        home.add(log.turn("More"))
    dsh.recover()
    assert trashed(home) == gone


def test_the_overview_tells_blank_conversations_apart(dsh, home, log):
    home.add(Log("session-blank"))
    overview = overview_of(dsh)
    assert (overview.conversations, overview.blank) == (2, 1)
