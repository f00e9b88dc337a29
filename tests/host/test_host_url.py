"""The real host makes dshdb's changes, when it is given by its URL."""

import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from ..builder import Home, Log
from ..namespaces import LOOPBACK_ONLY, needs_namespaces

pytestmark = [
    pytest.mark.slow,
    needs_namespaces,
    pytest.mark.skipif(not find_spec("deepseek_harness"), reason="needs the `host` extra"),
]


def with_the_host_running(home, *commands):
    environment = {name: os.environ[name] for name in ("HOME", "TMPDIR")} | {
        "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
        "LANG": "C.UTF-8",
        "DSH_TELEMETRY_DISABLED": "1",
        "DEEPSEEK_API_KEY": "dummy",
        "DEEPSEEK_BASE_URL": "http://127.0.0.1:9",  # no turn is taken
    }
    lines = json.dumps([client.command(*arguments, program=())[1:] for client, *arguments in commands])
    driver = [*LOOPBACK_ONLY, sys.executable, Path(__file__).with_name("url_driver.py"), home, lines]
    return [json.loads(line) for line in subprocess.check_output(driver, env=environment, cwd=Path.home()).splitlines()]


def test_flags_and_titles_through_the_real_host(dsh, home, new_client, tmp_path):
    home.add(Log("session-a", str(Path.home())).turn().title("First title"))
    home.index()
    copy = new_client(Home(shutil.copytree(home, tmp_path / "copy")))
    changes = [(dsh, verb, "session-a") for verb in ("pin", "archive", "unarchive", "pin", "unpin")]
    renames = [(dsh, "rename", "session-a", "新的标题"), (dsh, "undo")]
    refused, *done = with_the_host_running(home, (copy, "pin", "session-a"), *changes, *renames)

    assert refused[0] == 1
    assert "does not serve this home" in refused[1]
    assert [output for status, output, _ in done if status != 0] == []
    counts = [(len(flags.get("pinnedSessionIds", [])), len(flags["archivedSessionIds"])) for *_, flags in done[:5]]
    assert counts == [(1, 0), (0, 1), (0, 0), (1, 0), (0, 0)]
    assert dsh.column("select title from titles order by seq") == ["First title", "新的标题", "First title"]
    assert dsh.value("select pending_edits from sources") == 0
