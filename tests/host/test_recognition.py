"""The real host is recognised with no session open, and without its name."""

from importlib.util import find_spec

import pytest
from dshdb.dsh.host import hosts, runtimes

from ..builder import Home, Log
from ..namespaces import needs_namespaces
from .real_host import holding

pytestmark = [
    pytest.mark.slow,
    needs_namespaces,
    pytest.mark.skipif(not find_spec("deepseek_harness"), reason="needs the `host` extra"),
]


def test_its_watch_on_the_home_is_enough(dsh, home, tmp_path, monkeypatch):
    home.add(Log("s").turn())
    other = Home(tmp_path / "other")
    with holding(home):
        sign = str(hosts.running_host(home.path))
        assert sign.startswith("deepseek-harness-sdk-runtime")
        assert hosts.running_host(other.path) is None

        monkeypatch.setattr(hosts, "is_host_command", lambda *_: False)
        monkeypatch.setattr(runtimes, "carries_host", lambda _: False)
        assert f"a host is running ({sign})" in dsh.blocked("pin", "s")
        assert hosts.running_host(other.path) is None
    assert hosts.running_host(home.path) is None
