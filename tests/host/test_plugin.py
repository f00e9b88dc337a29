"""The plugin and the MCP server on the real host, in a real browser. `plugin_tour.py` has the steps."""

import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest

from ..builder import Log
from ..namespaces import needs_namespaces
from .real_host import isolated

pytestmark = [
    pytest.mark.slow,
    needs_namespaces,
    pytest.mark.skipif(not find_spec("deepseek_harness"), reason="needs the `host` extra"),
    pytest.mark.skipif(not find_spec("playwright"), reason="needs the `window` extra"),
    pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium"),
]


@pytest.fixture(autouse=True)
def conversations(home):
    (shop := Path.home() / "商店 shop").mkdir()
    kept, trashed, restored = (Log(f"session-{name}", str(shop)) for name in ("kept", "trashed", "restored"))
    home.add(kept.turn("Pick a name.", reply="The warehouse is called Quokka Yard.").title("Naming", "user"))
    home.add(trashed.turn("Count the boxes."))
    home.add(trashed.subagent("counter").turn())
    home.add(restored.turn())
    (blog := Path.home() / "blog").mkdir()
    for name in ("draft", "post", "build", "essay"):
        home.add(Log(f"session-{name}", str(blog)).turn(f"About the {name}.").title(f"The {name}", "user"))


def take_tour(dsh, name):
    assert subprocess.run(**isolated("plugin_tour.py", dsh.home, dsh.db, name)).returncode == 0


def test_from_install_to_removal(dsh, home):
    home.write("cordis.patch.yml", "\ufeff# 我的设置\r\n- id: office-to-pdf\r\n  disabled: !!js 1 + 1 == 2".encode())
    take_tour(dsh, "everything")


def test_the_host_works_when_dshdb_is_gone_and_its_plugin_api_has_changed(dsh, home):
    home.write("cordis.patch.yml", b"# Nothing yet.\n[]\n")
    take_tour(dsh, "broken")
