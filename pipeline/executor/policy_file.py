"""Writes a home's first policy."""

import os
from pathlib import Path

from ..dsh import layout, paths
from ..errors import Refused
from ..journal import places
from . import fs


def write_first_policy(home: Path, text: str) -> None:
    layout.require_home(home)
    path = paths.on_disk(home, places.POLICY)
    if os.path.lexists(path):
        raise Refused(f"{path} already exists, and is never replaced. Edit it, or move it away first.")
    fs.replace_content(path, text.encode())
