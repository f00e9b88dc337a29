"""What `dshdb` alone says about a home."""

import time

import pytest
from click.testing import CliRunner
from dshdb.cli.main import cli
from dshdb.dsh import layout
from dshdb.journal import places

from ...builder import Home, Log
from ...client import host_running
from ...executor.scenes import family


def test_the_figures_are_those_of_the_other_commands(dsh, home):
    family(home)
    usage = {"inputTokens": 1000, "outputTokens": 234}
    home.add(Log("today", at=int(time.time() * 1000), model="deepseek-v4-flash").turn(usage=usage))
    home.index(app=["session-a", "session-b", "today"])
    home.write(places.POLICY, b"keep = 2")
    found = dsh.json()
    assert (found["conversations"], found["subagents"], found["host"], found["problems"]) == (3, 1, None, [])
    assert sum(found["disk"].values()) == sum(row["bytes"] for row in dsh.json("du"))
    assert found["month"]["total_tokens"] == 1234
    assert found["month"]["costs"] == {
        "USD": pytest.approx(dsh.value("select cost from calls order by time desc limit 1"))
    }
    assert found["to_trash"] == {"count": 1, "bytes": dsh.json("clean", "--dry-run")[0]["bytes"]}
    with host_running(home):
        screen = dsh.run().stdout.splitlines()
    assert len(screen) < 24
    assert [line for line in screen if line.startswith("Host")] == ["Host            running (session-open is open)"]
    assert screen[-2].endswith(" clean")


@pytest.mark.parametrize(
    ("path", "unknown", "next_step"),
    [
        (layout.INDEX, ["to_trash"], "doctor"),
        (places.JOURNAL, ["month", "to_trash", "orphans"], "doctor"),
        (places.POLICY, ["to_trash"], "policy"),
        ("cut-short.zip", ["orphans"], "doctor"),
    ],
)
@pytest.mark.thorough
def test_what_cannot_be_known_is_not_zero(dsh, home, path, unknown, next_step):
    family(home)
    home.write(path, b"PK\x03\x04 garbage\n" if path.endswith("zip") else b"garbage\n")
    found = dsh.json()
    assert [name for name in ("month", "to_trash", "orphans") if found[name] is None] == unknown
    assert found["next_step"] == next_step
    assert dsh.run().stdout.count("unknown") >= len(unknown)


def test_without_a_home_it_names_those_in_the_usual_places(tmp_path, monkeypatch):
    monkeypatch.setenv("APPDATA", str(tmp_path / "Roaming"))
    monkeypatch.setattr("dshdb.dsh.usual_homes._WINDOWS_DRIVES", str(tmp_path / "mnt/?"))
    homes = [Home(tmp_path / "Roaming/dsh-desktop/harness").path, Home(tmp_path / "mnt/c/Users/李/.dsh").path]
    result = CliRunner().invoke(cli, [])
    assert result.exit_code == 1
    assert all(str(path) in result.stderr for path in (tmp_path / "user" / ".dsh", *homes))
    (tmp_path / "user/.dsh").mkdir()
    assert all(str(path) in CliRunner().invoke(cli, []).stdout for path in homes)


def test_the_trash_says_what_else_would_be_destroyed(dsh, home):
    home.add(Log("s").turn())
    home.image(b"orphan")
    dsh.change("gc", "attachments", "--grace", "0")
    assert "1 attachment, 6 B" in dsh.run("trash", "list").stderr
