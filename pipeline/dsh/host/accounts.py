"""Whether the account that runs a process owns a home, or could write to it. What cannot be told counts as yes."""

import os
import re
import stat
import sys
from pathlib import Path

import psutil

from .. import layout

if sys.platform == "win32":

    def runs_as_owner(process: psutil.Process, home: Path) -> bool:
        """The home is taken to belong to whoever runs dshdb."""
        try:
            return process.username() == psutil.Process().username()
        except psutil.AccessDenied:
            return False  # Windows shows every account its own processes
        except (psutil.Error, OSError):
            return True

    def could_write(process: psutil.Process, home: Path) -> bool:
        return True  # access lists are not read, and an administrator can write anywhere

else:

    def runs_as_owner(process: psutil.Process, home: Path) -> bool:
        try:
            return home.stat().st_uid in process.uids()
        except psutil.AccessDenied:
            return False  # only the processes of other accounts hide even that
        except (psutil.Error, OSError):
            return True

    def _may_have_group_rights(process: psutil.Process, folder: Path) -> bool:
        may_have = True  # only Linux shows all the groups of a process
        if sys.platform == "linux" and "system.posix_acl_access" not in os.listxattr(folder):
            status = Path(f"/proc/{process.pid}/status").read_text(errors="replace")
            groups = " ".join(re.findall(r"^(?:Gid|Groups):(.*)", status, re.MULTILINE)).split()
            may_have = str(folder.stat().st_gid) in groups
        return may_have

    def _could_write_in(process: psutil.Process, folder: Path) -> bool:
        status, users = folder.stat(), process.uids()
        if 0 in users or status.st_uid in users or status.st_mode & stat.S_IWOTH:
            return True
        return bool(status.st_mode & stat.S_IWGRP) and _may_have_group_rights(process, folder)

    def could_write(process: psutil.Process, home: Path) -> bool:
        folders = (home, home / layout.SESSIONS, (home / layout.INDEX).parent)
        try:
            return any(_could_write_in(process, folder) for folder in folders if folder.exists())
        except (psutil.Error, OSError):
            return True
