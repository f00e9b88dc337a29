"""From Python, results carry their warnings, errors are typed, and long work can be followed and stopped."""

import threading
from datetime import datetime

import dshdb
import pytest
from dshdb import requests
from dshdb.sync.update import sync

from ..builder import Home, Log, digest_of
from ..faults import Killed, watching


@pytest.fixture
def client(dsh, home):
    home.add(Log("session-a").turn("tangerine", home.image(b"used")).title("Fruit"), days_old=90)
    home.add(Log("session-b").turn(), days_old=90)
    home.image(b"orphan")
    return dshdb.Client(home, dsh.db)


def test_python_gets_what_the_command_line_prints(dsh, client, tmp_path):
    page = client.conversations(limit=1, offset=1)
    assert ([row["session_key"] for row in page.rows], page.total) == (dsh.ids("list")[1:], 2)
    assert client.conversations(offset=9).total == 2
    assert client.usage("model").rows == dsh.json("usage", "--by", "model")
    assert client.read("session-a").summary["title"] == "Fruit"
    assert [hit["session_key"] for hit in client.search("TANGERINE").rows] == ["session-a"]
    assert client.sql("select $n::int + 1 as x, 2 as x", {"n": 1}) == client.sql("select 2 as x, 2 as x_1")
    assert client.attachment(digest_of(b"used")[:8]).content == b"used"
    assert client.orphan_attachments(grace=0).total_bytes == len(b"orphan")
    assert [row["session_key"] for row in client.retention(keep=0).candidates] == dsh.ids("retention", "--keep", 0)
    assert client.export(tmp_path / "a.gz", ["session-a"]).rows[0]["attachments"] == 1
    assert client.report(tmp_path / "report.html").totals["conversations"] == 2
    assert "What could go" in (tmp_path / "report.html").read_text("utf-8")
    assert client.sync(limits={"frames": 1}).is_partial
    assert client.status().limits.frames == 1


def test_a_date_without_a_zone_is_in_the_clients(dsh, home, client):
    evening = dshdb.Filters(since=datetime(2026, 9, 21, 20))
    assert dshdb.Client(home, dsh.db, tz="Asia/Shanghai").conversations(evening).total == 2
    assert dshdb.Client(home, dsh.db, tz="UTC").conversations(evening).total == 0


def test_each_result_carries_its_own_warnings(home, client):
    (no_price,) = client.usage().warnings
    assert "there is no price for flash" in no_price
    log = home.add(Log("garbled"), data=b"garbage")
    for result in (client.conversations(), client.plan(requests.Prune())):
        assert ["1 log is incomplete" in warning for warning in result.warnings] == [True]
    assert ["1 log is incomplete" in warning for warning in client.usage().warnings if warning != no_price] == [True]
    log.unlink()
    assert client.usage().warnings == [no_price]
    assert client.conversations().warnings == []


@pytest.mark.parametrize(
    ("error", "attempt"),
    [
        (dshdb.NotFound, lambda client: client.read("nobody")),
        (dshdb.NotFound, lambda client: client.usage(source="nowhere")),
        (dshdb.Ambiguous, lambda client: client.read("session-")),
        (dshdb.Refused, lambda client: client.sql("delete from sessions")),
        (dshdb.BadInput, lambda client: client.sql("selec 1")),
        (dshdb.BadInput, lambda client: client.conversations(sort="1; drop table sessions")),
        (dshdb.BadInput, lambda client: client.plan(requests.Prune(keep=-1))),
        (dshdb.BadInput, lambda client: client.retention(older_than="30d")),
        (dshdb.BadInput, lambda client: client.conversations(older_than="30d")),
        (dshdb.BadInput, lambda client: client.orphan_attachments(grace="1h")),
        (dshdb.BadInput, lambda client: client.residue(grace="1h")),
        (dshdb.BadInput, lambda client: client.export("out", "session-a")),
        (dshdb.BadInput, lambda client: client.sync(limits={"text": "1GiB"})),
        (dshdb.DshdbError, lambda client: client.plan(requests.Import(("no-such-file.gz",)))),
    ],
)
def test_errors_have_types_and_name_no_flag(client, error, attempt):
    with pytest.raises(error) as raised:
        attempt(client)
    assert "--" not in str(raised.value)


def test_a_catalog_that_a_notebook_holds_is_busy_for_a_change_of_settings(dsh, client, tmp_path):
    with dsh.connect(), pytest.raises(dshdb.Busy):
        client.add_source(Home(tmp_path / "laptop"))


def test_planning_recovers_first_only_when_asked(home, client):
    plan = client.plan(requests.Delete(("session-a",))).plan
    home.write("dshdb/reserve")
    (home / "session-trash").mkdir()

    def die_once_it_has_moved(*_):
        if "session-a" not in home.present():
            raise Killed

    with watching(die_once_it_has_moved), pytest.raises(Killed):
        client.apply(plan)
    assert [row["outcome"] for row in client.history().rows] == ["unfinished"]
    with pytest.raises(dshdb.Refused, match="interrupted"):
        client.plan(requests.CollectAttachments())
    assert "was undone" in client.plan(requests.CollectAttachments(), recover_first=True).warnings[0]


def cancelling_at_first_report(client):
    cancel, reports = threading.Event(), []
    return client.watched(lambda *report: (reports.append(report), cancel.set()), cancel), reports


def test_a_change_stops_between_two_items(home, client):
    watched, reports = cancelling_at_first_report(client)
    applied = watched.apply(client.plan(requests.Delete(("session-a", "session-b"))).plan)
    assert [result.outcome for result in applied.results] == ["done", "blocked"]
    assert (reports[0], home.present()) == (("Making changes", 1, 2), {"session-b"})


def test_a_cancelled_sync_loses_nothing(client, monkeypatch):
    monkeypatch.setattr(sync, "_LARGEST_BATCH", 1)
    watched, reports = cancelling_at_first_report(client)
    with pytest.raises(dshdb.Cancelled):
        watched.sync()
    assert [stage for stage, _, _ in reports] == ["Loading the text of conversations"]
    assert client.sync().counts.sessions == 2


def test_an_endless_query_can_be_cancelled(client):
    client.sync()
    threading.Timer(1, (cancel := threading.Event()).set).start()
    with pytest.raises(dshdb.Cancelled):
        client.watched(cancel=cancel).sql("select count(*) from range(10000000000000) where random() < 0")


def test_what_plan_returns_can_be_previewed_and_applied(client):
    planned = client.preview(client.plan(requests.Delete(("session-a",))))
    assert [result.outcome for result in client.apply(planned).results] == ["done"]
