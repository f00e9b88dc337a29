"""What the real host makes of a home that came from another system and was moved."""

import json
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest
from dshdb import requests

from ..builder import Log
from ..namespaces import needs_namespaces
from .real_host import isolated

pytestmark = [
    pytest.mark.slow,
    needs_namespaces,
    pytest.mark.skipif(not find_spec("deepseek_harness"), reason="needs the `host` extra"),
]


def test_the_host_lists_moved_conversations_in_their_workspace_and_works_in_the_new_folder(dsh, home):
    (docs := Path.home().resolve() / "renamed" / "docs").mkdir(parents=True)
    new, top = docs.parent, Log("session-top", r"C:\Work\app").turn()
    below = Log("session-below", "/srv/app").turn().emit("working-directory/change", {"cwd": "/srv/app/docs"}).turn()
    for log in (top, top.subagent("child").turn(), below):
        home.add(log)
    home.index(pinned=["session-top"], app=["session-below", "session-top"])
    for old in ("/srv/app", "c:/work/app"):
        assert [result.outcome for result in dsh.do(requests.Move(old, str(new)))] == ["done"]

    printed = subprocess.check_output(**isolated("pwd_driver.py", home, "session-top", "session-below"))
    assert json.loads(printed) == {
        "workspaces": [{"id": "w-app", "path": str(new), "sessionIds": ["session-below", "session-top"]}],
        "pinned": ["session-top"],
        "listed": ["child", "session-below", "session-top"],
        "pwd": {"session-top": str(new), "session-below": str(docs)},
    }
