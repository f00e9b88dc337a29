"""A home that has been lived in: the example home, and a Windows project with what real homes have and fixtures lack.

Its text is invented, and was written by a language model.
"""

import os

from ..manual import example_home
from .lighthouse import LONG, SCREENSHOT_SIZE, STRAY_WITH_PROMPTS, WORKSPACE, lighthouse_logs

__all__ = ["LONG", "SCREENSHOT_SIZE", "STRAY_WITH_PROMPTS", "WORKSPACE", "write"]


def write(path):
    home = example_home.write(path)
    logs = lighthouse_logs(home)
    for log in logs:
        os.utime(home.add(log), (log.time / 1000,) * 2)
    index = home.read_index()
    workspaces = index["tables"]["workspaces"]
    listed = [log.id for log in logs if "origin" not in log.header]
    workspaces["w-lighthouse"] = workspaces["w-shop"] | {"path": logs[0].cwd, "title": WORKSPACE, "sessionIds": listed}
    index["global"]["workspaceIds"].append("w-lighthouse")
    home.write("storages/workspace.json", index)
    return home
