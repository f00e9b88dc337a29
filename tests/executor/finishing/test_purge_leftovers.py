"""Purged means gone, or the result says what is left."""

import shutil
import tempfile
from pathlib import Path

import pytest

from ...builder import Home, Log
from ..scenes import spilled

pytestmark = pytest.mark.thorough

PURGE = ("delete", "s", "--permanent", "--yes")


def long_output(folder=None):
    path = Path(folder or tempfile.gettempdir(), "dsh-subprocess-Ab3xYz", "dsh-subprocess-77-1-0a1b2c-stdout.log")
    path.parent.mkdir(parents=True)
    path.write_text("megabytes")
    return path


def citing(name, path):
    return Log(name).start_turn().tool(f"…\n[output truncated; full output: {path}]").end_turn()


def test_a_commands_full_output_goes_with_the_last_session_that_cites_it(dsh, home):
    output = long_output()
    home.add(log := citing("s", output))
    home.add(log.fork("fork"))
    assert output.name in dsh.run(*PURGE).stderr
    assert output.exists()
    dsh.change("delete", "fork", "--permanent")
    assert not output.exists()


def test_a_log_cannot_point_a_purge_at_another_directory(dsh, home, tmp_path):
    home.add(citing("s", output := long_output(tmp_path / "elsewhere")))
    dsh.run(*PURGE)
    assert output.exists()


@pytest.mark.parametrize("original", ["user/.dsh", "named by DSH_HOME", "a source"])
def test_a_purge_in_a_copy_leaves_the_originals_temporary_files(dsh, home, tmp_path, monkeypatch, original):
    output, spill = long_output(), spilled("s")
    home.add(citing("s", output))
    shutil.copytree(home.path, tmp_path / original)
    if original == "a source":
        dsh.run("sources", "add", tmp_path / original)
    elif "DSH_HOME" in original:
        monkeypatch.setenv("DSH_HOME", str(tmp_path / original))
    assert "stay" in dsh.run(*PURGE).stderr
    dsh.change("gc", "residue")
    assert (output.exists(), spill.exists(), Home(tmp_path / original).present()) == (True, True, {"s"})


def test_a_copy_anywhere_in_the_home_is_named(dsh, home):
    home.write("sync-tool/versions/42", home.add(Log("s").turn()).read_bytes())
    assert "versions" in dsh.run(*PURGE).stderr


def test_a_log_past_the_limits_keeps_its_tokens(dsh, home):
    home.add(Log("s").turn().turn())
    dsh.run("sync", "--max-frames", 2, status=3)
    dsh.run(*PURGE)
    assert dsh.value("select sum(total_tokens) from counted_calls") == 240


def test_a_purge_that_cannot_clear_the_catalog_says_so(dsh, home):
    home.add(Log("s").turn("tangerine"))
    with dsh.connect():
        assert dsh.change(*PURGE[:-1], status=3) == {"s": "done", "catalog": "failed"}
    assert dsh.json("--no-sync", "sql", "select text from blocks where is_human") == [{"text": "tangerine"}]
    dsh.run("sync")
    assert b"tangerine" not in dsh.db.read_bytes()
