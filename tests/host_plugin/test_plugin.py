"""Installing and removing the plugin and the MCP server."""

import subprocess
import sys

import dshdb
import pytest
import yaml
from dshdb import requests
from dshdb.dsh import profiles
from dshdb.host_plugin import plugin_rows
from dshdb.journal import places

from ..builder import Log, png
from ..platforms import needs_links

PATCH = "cordis.patch.yml"
MINE = b"# mine\r\n- id: model\r\n  config: {key: sk-not-for-the-journal}"
BOTH_DONE = {"plugin": "done", "mcp": "done"}


def configs(home):
    patches = yaml.safe_load((home / PATCH).read_bytes())
    return {row["id"]: row["config"] for patch in patches for row in patch.get("insert", ())}


def states(dsh):
    return [row["state"] for row in dsh.json("plugin", "status")]


def test_install_twice_and_remove(dsh, home):
    home.write(PATCH, MINE)
    shown = dsh.run("plugin", "install", "--all-workspaces", "--dry-run").stdout
    assert "the model will be able to read past conversations" in shown
    assert home.files() == {PATCH: MINE}
    assert dsh.change("plugin", "install", "--all-workspaces") == BOTH_DONE
    assert (home / plugin_rows.FOLDER / "index.js").is_file()
    assert states(dsh) == ["installed", "installed"]

    installed = home.files(), home.files(places.OWN)
    assert set(dsh.change("plugin", "install").values()) == {"already_done"}
    assert (home.files(), home.files(places.OWN)) == installed
    assert b"sk-not" not in (home / places.JOURNAL).read_bytes()

    assert dsh.change("plugin", "remove") == BOTH_DONE
    assert home.files() == {PATCH: MINE}
    assert not (home / plugin_rows.FOLDER).exists()
    assert states(dsh) == ["absent", "absent"]


def test_the_model_gets_nothing_unasked_and_a_new_install_keeps_the_choice(dsh, home):
    assert dsh.change("plugin", "install") == {"plugin": "done"}
    dsh.do(requests.InstallPlugin(workspaces=("shop",)))
    confined = configs(home)
    for again in (requests.InstallPlugin(), requests.InstallPlugin("mcp"), requests.InstallPlugin("plugin")):
        dsh.do(again)
        assert configs(home)["dshdb-mcp"] == confined["dshdb-mcp"]
    dsh.do(requests.InstallPlugin(all_workspaces=True))
    assert configs(home)["dshdb-mcp"]["args"][-1] == "mcp"
    dsh.do(requests.RemovePlugin("mcp"))
    dsh.do(requests.InstallPlugin())
    assert list(configs(home)) == ["dshdb-plugin"]


@pytest.mark.parametrize(("answer", "state"), [(True, "installed"), (False, "absent")])
def test_only_the_first_install_at_a_terminal_asks_about_the_model(dsh, monkeypatch, answer, state):
    asked = []
    monkeypatch.setattr("dshdb.cli.commands.plugin.is_terminal", lambda _: True)
    monkeypatch.setattr("dshdb.cli.commands.plugin.ask", lambda question: asked.append(question) or answer)
    monkeypatch.setattr("dshdb.cli.commands.changes.ask", lambda *_: True)
    dsh.run("plugin", "install")
    dsh.run("plugin", "install")
    assert (len(asked), states(dsh)) == (1, ["installed", state])


def test_one_part_alone_and_undo(dsh, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dsh.change("plugin", "install", "--only", "mcp", "--workspace", "商店", "--workspace", ".")
    confined = configs(home)
    (config,) = confined.values()
    assert (config["serverName"], config["command"]) == ("dshdb", sys.executable)
    assert config["args"] == [
        *("-m", "dshdb", "--home", str(home.path), "--db", str(dsh.db)),
        *("mcp", "--workspace", "商店", "--workspace", str(tmp_path)),
    ]
    assert not (home / plugin_rows.FOLDER).exists()

    dsh.do(requests.RemovePlugin())
    dsh.do(requests.Undo())
    assert configs(home) == confined
    dsh.do(requests.Undo())
    assert home.files() == {}


def test_an_undo_leaves_a_later_set_up_alone(dsh, home):
    client = dshdb.Client(home, dsh.db)
    run = client.apply(client.plan(client.plugin_request(only="mcp").request)).run
    dsh.do(requests.InstallPlugin("mcp", ("shop",)))
    assert dsh.blocked("undo", run) == "it has been changed since"
    assert client.plugin_status().rows[1]["workspaces"] == ["shop"]


def test_installing_again_repairs(dsh, home, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(sys, "executable", str(home / "gone"))
        dsh.do(requests.InstallPlugin("mcp"))
    dsh.do(requests.InstallPlugin("plugin"))
    home.write(f"{plugin_rows.FOLDER}/index.js", b"// an older one")
    assert states(dsh) == ["outdated", "broken"]
    assert dsh.change("plugin", "install") == BOTH_DONE
    assert states(dsh) == ["installed", "installed"]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"id: a\n", "is not a list of rows"),
        (b"- insert: [{id: mine, config: {serverName: dshdb}}]\n", "outside dshdb's marks"),
    ],
)
def test_a_refusal_changes_nothing(dsh, home, content, reason):
    home.write(PATCH, content)
    assert reason in dsh.blocked("plugin", "install", "--only", "mcp")
    assert home.files() == {PATCH: content}


@needs_links
def test_a_linked_file_is_left_alone(dsh, home, tmp_path):
    (shared := tmp_path / "shared.yml").write_bytes(MINE)
    (home / PATCH).symlink_to(shared)
    assert "is a link" in dsh.blocked("plugin", "install", "--only", "plugin")
    assert shared.read_bytes() == MINE


def test_workspaces_that_would_confine_nothing_are_refused(dsh):
    assert "only the MCP server" in dsh.error("plugin", "install", "--only", "plugin", "--workspace", "a", "--yes")
    assert "name is empty" in dsh.error("plugin", "install", "--workspace", "", "--yes")
    assert "not both" in dsh.error("plugin", "install", "--workspace", "a", "--all-workspaces", "--yes")


def test_the_search_for_orphans_is_content(dsh, home):
    home.add(Log("s").turn())
    home.image(png("red"))
    home.write(PATCH, b"[{id: session-persistence-jsonl, config: {root: !!js dshHomePath('sessions')}}]")
    dsh.do(requests.InstallPlugin())
    assert profiles.configured_roots(home.path, PATCH) == [str(home / "sessions")]
    assert dsh.json("orphans", "attachments", "--grace", 0)["count"] == 1


def test_no_code_of_the_hosts_working_directory_runs(tmp_path, monkeypatch):
    (tmp_path / "click.py").write_text("raise SystemExit('a file of the project ran')")
    config = plugin_rows.plugin_row(None)["config"]
    for name, value in config["env"].items():
        monkeypatch.setenv(name, value)
    assert b"dshdb" in subprocess.check_output([config["command"], *config["args"], "--version"], cwd=tmp_path)
