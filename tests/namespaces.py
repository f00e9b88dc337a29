"""Linux namespaces give tests a network with nothing but loopback, and disks of their own."""

import shutil
import subprocess

import pytest

LOOPBACK_ONLY = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]

needs_namespaces = pytest.mark.skipif(
    not shutil.which("unshare") or subprocess.run([*LOOPBACK_ONLY, "true"], capture_output=True).returncode != 0,
    reason="needs Linux user namespaces and iproute2",
)
