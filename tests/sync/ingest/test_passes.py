"""A log that takes several passes gives the rows that one pass would."""

import threading

import dshdb
import pytest
from dshdb.dsh.log import frames

from ...builder import Log, frame, line

ANSWERS = 40


def long_log(version=4):
    log = Log("long", version=version)
    for turn in range(ANSWERS):
        log.start_turn().say(f"Question {turn}").answer("Looking").tool("out" * 20_000).end_turn()
    return log.title("A long one")


@pytest.fixture
def short_passes(monkeypatch):
    monkeypatch.setattr(frames, "PASS_TEXT", 300_000)


def twice_in_part(log):
    return log.data() + b"".join(map(frame, log.texts()[-5:]))


SHAPES = {
    "format 0": lambda: (log := long_log(0), log.data()),
    "one frame": lambda: (log := long_log(), frame(log.texts()[0]) + frame(b"".join(log.texts()[1:]))),
    "fork": lambda: (log := long_log().fork("fork").turn(), log.data()),
    "torn": lambda: (log := long_log(), log.data()[:-9]),
    "repeats at the end": lambda: (log := long_log(), twice_in_part(log)),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_size_of_a_pass_changes_no_row(dsh, home, new_client, request, shape):
    log, data = SHAPES[shape]()
    home.add(log, data=data)
    in_one_pass = dsh.tables()
    request.getfixturevalue("short_passes")
    assert new_client(home).tables() == in_one_pass


def test_a_log_that_grows_by_many_passes(dsh, home, new_client, short_passes):
    log = long_log()
    home.add(log, data=b"".join(map(frame, log.texts()[:7])))
    dsh.run("sync")
    home.add(log)
    assert dsh.value("select sum(total_tokens) from calls") == ANSWERS * 120
    assert dsh.tables() == new_client(home).tables()


def test_a_cap_that_a_late_pass_meets_takes_back_the_earlier_ones(dsh, home, short_passes):
    home.add(long_log(), data=long_log().data() + frame(line({"type": "tick", "data": {}})) * 20_000)
    dsh.run("sync", "--max-frames", 20_000, status=3)
    assert dsh.sql("select log_status, (select count(*) from blocks) from sessions") == [("over_limit", 0)]


def test_a_sync_can_be_followed_and_stopped_inside_one_log(dsh, home, short_passes):
    home.add(long_log())
    cancel, client = threading.Event(), dshdb.Client(home.path, dsh.db)
    with pytest.raises(dshdb.Cancelled):
        client.watched(on_progress=lambda *_: cancel.set(), cancel=cancel).sync()
    assert dsh.value("select sum(total_tokens) from calls") == ANSWERS * 120


@pytest.mark.thorough
def test_workers_hand_over_the_passes_of_several_long_logs(dsh, home):
    for name in "ab":
        log = Log(name).turn()
        for _ in range(45_000):
            log.emit("todo/write", {"todos": []}).flush()
        home.add(log.turn())
    assert dsh.sql("select session_id, sum(total_tokens) from calls group by 1 order by 1") == [("a", 240), ("b", 240)]
    assert dsh.value("select count(*) from events where type = 'todo/write'") == 90_000
