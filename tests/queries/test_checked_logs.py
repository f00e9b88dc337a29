"""`doctor` and the overview check logs when asked, remember the answer, and say what they left out."""

import json
import shutil

import dshdb
import pytest
from dshdb.dsh.log import checks
from dshdb.sync.update import checks as running

from .. import lived_in
from ..builder import Home, Log
from ..conftest import ROOT
from ..damage import FORMATS, damaged_logs, sound_log


def refused(name, title="Jam"):
    return Log(name).turn().title(title).emit("notes/saved", {})


def test_doctor_names_every_damaged_log_and_no_sound_one(dsh, home):
    damaged = damaged_logs(home)
    for version in FORMATS:
        home.add(sound_log(f"sound-{version}", version))
    assert {row["subject"] for row in dsh.json("doctor", status=1)} == damaged.keys()
    assert set(dsh.column("select session_key from _logs_to_repair()")) == damaged.keys()


def test_a_log_is_checked_once_until_it_changes_and_never_by_a_sync(dsh, home, monkeypatch):
    checked, check_log = [], checks.check_log
    monkeypatch.setattr(checks, "check_log", lambda file, *rest: checked.append(1) or check_log(file, *rest))
    home.add(Log("still").turn())
    home.add(growing := Log("growing").turn())
    client = dshdb.Client(home.path, dsh.db)
    client.sync()
    assert checked == []
    assert (client.doctor().rows, client.doctor().rows, len(checked)) == ([], [], 2)
    home.add(growing.emit("notes/saved", {}))
    assert ([row["subject"] for row in client.doctor().rows], len(checked)) == (["growing"], 3)


def test_the_view_findings_waits_for_the_checks(dsh, home):
    home.add(refused("a"))
    assert dsh.json("sql", "select problem, subject from findings") == [{"problem": "unknown_event", "subject": "a"}]


def test_findings_of_one_kind_are_grouped_by_conversation_and_end_with_the_command(dsh, home):
    home.add(parent := Log("parent", version=0).turn().title("Bread"))
    for name in ("first", "second"):
        home.add(parent.subagent(name).emit("notes/saved", {}))
    home.add(refused("other"))
    lines = dsh.run_any("doctor").stdout.splitlines()
    assert lines[0] == "A log has an unknown event (3)"
    assert (lines[1], lines[3]) == ("  Bread (parent), in 2 subagents", "  Jam (other)")
    assert lines[5:] == ["  → DSH cannot open such a log. Run `dshdb repair --all`."]


def test_a_newer_hosts_event_is_a_note(dsh, home):
    home.add(Log("a").turn().emit("workspace-root/change", {"cwd": "/p"}))
    done = dsh.run("doctor", "--format", "json")
    assert (json.loads(done.stdout), "A newer DSH wrote 1 log" in done.stderr) == ([], True)


@pytest.mark.parametrize(("days_old", "problems"), [(None, []), (1, ["ends_early"])])
def test_a_log_that_ends_early_counts_once_it_is_at_rest(dsh, home, days_old, problems):
    log = Log("a").turn().turn()
    home.add(log, days_old, data=log.data()[:-9])
    client = dshdb.Client(home.path, dsh.db)
    assert [row["problem"] for row in client.doctor().rows] == problems
    assert client.overview().is_partial == bool(problems)
    assert ("incomplete" in dsh.run("usage").stderr) == bool(problems)


@pytest.mark.parametrize("name", ["cordis.patch.yml", "profiles/web/cordis.patch.yml"])
def test_a_patch_file_on_which_the_host_cannot_start(dsh, home, name):
    home.add(Log("a").turn())
    client = dshdb.Client(home.path, dsh.db)
    for content in (b"[]\n- id: a\n", b"# nothing\n", b"id: a\n", b"- id: a\n  id: b\n"):
        home.write(name, content)
        assert [(row["problem"], row["subject"]) for row in client.doctor().rows] == [("bad_patch_file", name)]
    for content in (b"\xef\xbb\xbf[]\r\n", "# 注释\n- id: a\n  config: !!js x\n".encode("gbk")):
        home.write(name, content)
        assert client.doctor().rows == []


def test_the_overview_checks_a_small_home_and_admits_to_a_large_one(dsh, home, monkeypatch):
    home.add(refused("a"))
    client = dshdb.Client(home.path, dsh.db)
    with monkeypatch.context() as patch:
        patch.setattr(running, "_QUICK_BYTES", 0)
        assert (client.overview().problems, client.overview().unchecked) == ([], 1)
        assert "1 file has not been checked yet" in dsh.run().stdout
    assert "A log has an unknown event: Jam (a)" in dsh.run().stdout


def test_the_reader_warns_before_and_after_doctor(dsh, home):
    home.add(refused("a"))
    assert "notes/saved" in dsh.run("show", "a").stderr
    dsh.run_any("doctor")
    assert "notes/saved" in dsh.run("show", "a").stderr


def test_the_example_home_is_sound(new_client, tmp_path):
    assert new_client(Home(shutil.copytree(ROOT / "fixtures/home", tmp_path / "example"))).json("doctor") == []


@pytest.mark.thorough
def test_the_lived_in_home_has_logs_that_the_host_refuses(dsh, home):
    lived_in.write(home.path)
    assert {row["problem"] for row in dsh.json("doctor", status=1)} == {"old_descriptor", "unknown_event"}


def test_the_list_marks_a_conversation_whose_subagent_has_a_fault(dsh, home):
    home.add(parent := Log("parent").turn())
    home.add(parent.subagent("child").emit("notes/saved", {}))
    home.add(Log("sound").turn())
    dsh.run_any("doctor")
    assert {row["session_key"]: row["flags"] for row in dsh.json("list")} == {"parent": "faulty", "sound": ""}
