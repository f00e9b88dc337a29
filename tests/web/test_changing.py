"""Plans and runs over HTTP."""

import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from dshdb.dsh import layout
from dshdb.journal import places

from ..builder import Log
from ..client import held_open
from ..executor.scenes import GROUP, after_rename, family, trashed
from .conftest import Api, eventually, outcomes


def test_a_plan_changes_nothing_and_is_carried_out_once(serve, dsh, home):
    family(home)
    before, api = home.files(), serve()
    with held_open(home, Log("session-b")):
        plan = api.tell("plans", action="delete", keys=["session-a", "session-b", "session-"])
    assert outcomes(plan) == {"session-": "failed", "session-a": None, "session-b": "blocked"}
    assert home.files() == before
    with ThreadPoolExecutor(3) as threads:
        runs = list(threads.map(lambda _: api.tell(f"plans/{plan['id']}/apply"), range(3)))
    run = api.finish(runs[0])
    assert {each["id"] for each in runs} == {run["id"]}
    assert outcomes(run)["session-a"] == "done"
    assert (api.listed(), trashed(home)) == (["session-b"], GROUP)
    assert [(row["run"], row["key"]) for row in dsh.json("history")] == [(run["id"], "session-a")]
    assert api.ask("trash")["total_bytes"] == run["trash_bytes"] > 0
    assert api.do("undo", run=run["id"]) == {"session-a": "done"}
    assert outcomes(api.tell(f"plans/{plan['id']}/apply")) == outcomes(run)
    assert home.files() == before
    assert [row["actions"] for row in api.ask("runs")["items"]] == [["restore"], ["delete"]]


def test_the_history_has_the_titles_of_what_is_still_there(serve, dsh, home):
    for name in ("Back", "Gone", "Trashed"):
        home.add(Log(f"session-{name.lower()}").turn().title(name))
    dsh.change("delete", "session-back", "session-trashed")
    dsh.change("trash", "restore", "session-back")
    dsh.change("delete", "session-gone", "--permanent")
    api = serve()
    runs = api.ask("runs")["items"]
    assert [(run["first_title"], run["can_be_undone"]) for run in runs] == [
        (None, False),
        ("Back", True),
        ("Back", True),
    ]
    assert [item["title"] for item in api.ask(f"runs/{runs[-1]['run']}")["items"]] == ["Back", "Trashed"]


@pytest.mark.thorough
def test_cancelling_finishes_the_current_item_and_skipping_leaves_one_out(serve, home, monkeypatch):
    for name in "abc":
        home.add(Log(name).turn())
    api, has_begun, may_go_on = serve(), threading.Event(), threading.Event()
    monkeypatch.setattr("dshdb.web.routes.changing._QUICK_RUN_SECONDS", 0)
    after_rename(monkeypatch, layout.TRASH, lambda: (has_begun.set(), may_go_on.wait()))
    plan = api.tell("plans", action="delete", keys=["a", "b", "c"])
    api.tell(f"plans/{plan['id']}/apply", 404, skip=["z"])
    run = api.tell(f"plans/{plan['id']}/apply", skip=["a"])
    has_begun.wait()
    try:
        assert outcomes(api.tell(f"runs/{run['id']}/cancel")) == {"b": None, "c": None}
    finally:
        may_go_on.set()
    run = api.finish(run)
    assert (run["state"], outcomes(run)) == ("cancelled", {"b": "done", "c": "blocked"})


@pytest.mark.thorough
def test_a_policy_is_tried_saved_and_taken_back(serve, home):
    family(home)
    api = serve()
    assert api.ask("policy")["is_starter"]
    preview = api.tell("policy/preview", policy="keep = 1")
    assert [(item["session_key"], item["take_reason"]) for item in preview["items"]] == [("session-a", "age")]
    assert "'kep'" in api.tell("plans", 400, action="save-policy", policy="kep = 1")["message"]
    assert api.do("save-policy", policy="keep = 1") == {places.POLICY: "done"}
    assert api.do("save-policy", policy="keep = 0", replaces="keep = 9") == {places.POLICY: "blocked"}
    stale = api.tell("plans", action="save-policy", policy="keep = 2", replaces="keep = 1")
    assert outcomes(stale) == {places.POLICY: None}
    home.write(places.POLICY, b"keep = 1 # by hand")
    assert outcomes(api.finish(api.tell(f"plans/{stale['id']}/apply"))) == api.do("undo") == {places.POLICY: "blocked"}
    home.write(places.POLICY, b"keep = 1")
    assert outcomes(api.tell("plans", action="clean")) == {"session-a": None}
    api.do("undo")
    assert not (home / places.POLICY).exists()
    home.write(places.POLICY, as_notepad_saved_it := "keep = 5 # 保留".encode("gbk"))
    assert api.do("save-policy", policy="keep = 1") == {places.POLICY: "blocked"}
    assert (home / places.POLICY).read_bytes() == as_notepad_saved_it


@pytest.mark.thorough
def test_a_package_goes_out_and_comes_back(serve, home):
    family(home)
    before, api = home.files(layout.SESSIONS), serve()
    package = api.post("exports", json={"keys": ["session-a"]}).content
    assert api.do("delete", keys=["session-a"], permanent=True) == {"session-a": "done"}

    def upload(content):
        return api.post("uploads", content=content, headers={"content-type": "application/octet-stream"}).json()["id"]

    assert "gzip" in api.tell("plans", 400, action="import", uploads=[upload(b"no package")])["message"]
    assert api.do("import", uploads=[upload(package)]) == {"session-a": "done"}
    assert home.files(layout.SESSIONS) == before


@pytest.mark.thorough
def test_what_a_killed_server_was_sent_does_not_outlast_a_purge(dsh, home, tmp_path):
    home.add(Log("s").turn())

    def uploads():
        return [path.read_bytes() for path in tmp_path.rglob("upload-*")]

    with dsh.spawn("serve", "--port", 0, "--no-browser", stderr=subprocess.DEVNULL) as server:
        try:
            api = Api(*server.stdout.readline().split()[-1].split("/?token="))
            api.post("uploads", content=b"a package", headers={"content-type": "application/octet-stream"})
        finally:
            server.kill()
    del server  # on Windows, a process is there for as long as anyone holds its handle
    assert uploads() == [b"a package"]
    dsh.change("delete", "s", "--permanent")
    assert uploads() == []


@pytest.mark.slow
def test_killing_the_server_during_a_clean_up_loses_nothing_beside_a_second_one(dsh, home):
    for number in range(300):
        home.add(Log(f"s{number}").turn(), days_old=90)
    before = home.files(layout.SESSIONS)
    servers = [dsh.spawn("serve", "--port", 0, "--no-browser", stderr=subprocess.DEVNULL) for _ in range(2)]
    try:
        first, second = (Api(*server.stdout.readline().split()[-1].split("/?token=")) for server in servers)
        plans = [api.tell("plans", action="clean", policy="keep = 0") for api in (first, second)]
        with ThreadPoolExecutor(1) as thread:
            thread.submit(first.post, f"plans/{plans[0]['id']}/apply", json={})
            while len(trashed(home)) < 3:
                pass
            servers[0].kill()
        assert 0 < len(trashed(home)) < 300
        assert set(outcomes(second.finish(second.tell(f"plans/{plans[1]['id']}/apply"))).values()) == {
            "done",
            "already_done",
        }
        for _ in second.ask("runs")["items"]:
            second.do("undo")
        assert home.files(layout.SESSIONS) == before
        eventually(lambda: second.ask("conversations")["total"] == 300)
        servers[1].send_signal(signal.SIGTERM)
        assert servers[1].wait() == 0
    finally:
        for server in servers:
            server.kill()
            server.communicate()


@pytest.mark.thorough
def test_the_server_carries_out_a_delete_once_the_lock_is_free(serve, home):
    parent, api = family(home), serve()
    with held_open(home, parent):
        assert api.do("delete", keys=["session-a"], when_closed=True) == {"session-a": "pending"}
        assert [item["is_delete_pending"] for item in api.ask("conversations", sort="largest")["items"]] == [
            True,
            False,
        ]
        assert api.ask("conversations/session-a")["session"]["is_delete_pending"]
    eventually(lambda: api.listed() == ["session-b"])
    assert trashed(home) == GROUP
