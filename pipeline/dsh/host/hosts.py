"""Whether a host may be running on a home. There is no pid file, so every sign counts."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from ...errors import describe
from ...notices import Notice, conversation, notice
from .. import disk, layout
from . import accounts, runtimes
from .host_commands import is_host_command, is_host_program, is_window_helper
from .locks import lock_probe
from .spellings import home_of, is_same_folder
from .watches import Watches


def _host_uses(host: psutil.Process, home: Path) -> bool:
    environment = host.environ()
    if sys.platform != "linux" and not environment.get("DSH_HOME", "").strip():
        return accounts.could_write(host, home)  # its home may come from a setting that cannot be seen from here
    if is_same_folder(home_of(host), home):
        return True
    if is_same_folder(Path(host.cwd(), environment.get("DSH_SESSION_ROOT", ".sessions")), home / layout.SESSIONS):
        return True
    return Watches.of(host.pid).include(home)


def _watches_as_a_host_does(process: psutil.Process, home: Path) -> bool:
    """Hosts from 0.1.2 on watch the home itself. Editors and sync clients watch the directories in it as well."""
    watches = Watches.of(process.pid)
    watches_the_tree = watches.include(home / layout.SESSIONS) and watches.include((home / layout.INDEX).parent)
    return watches.include(home) and not watches_the_tree


def _name(process: psutil.Process) -> str | Notice:
    """Node calls itself `MainThread`, so the program on the command line is tried first."""
    with suppress(psutil.Error, OSError, IndexError):
        return os.path.basename(process.cmdline()[0])
    with suppress(psutil.Error, OSError):
        return process.name()
    return notice("host.some_program")


def _has_ended(process: psutil.Process) -> bool:
    try:
        return process.status() in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)
    except psutil.NoSuchProcess:
        return True
    except (psutil.Error, OSError):
        return False


def _sign_from(process: psutil.Process, home: Path) -> Notice | None:
    is_javascript, is_host = runtimes.runs_javascript(process), False
    try:
        arguments = process.cmdline()
        if is_window_helper(arguments):
            return None
        is_host = is_host_command(arguments, is_javascript) or (is_javascript and runtimes.carries_host(process))
        is_here = _host_uses(process, home) if is_host else is_javascript and _watches_as_a_host_does(process, home)
        return notice("host.process", name=_name(process), pid=str(process.pid)) if is_here else None
    except (psutil.Error, OSError) as error:
        if is_host or is_host_program(str(_name(process))):
            may_be_here = accounts.could_write(process, home)
        else:
            # Every system denies access to many processes, so that alone is no sign. An unexplained failure is one.
            is_suspect = is_javascript or isinstance(error, OSError)
            may_be_here = is_suspect and accounts.runs_as_owner(process, home)
        if may_be_here and not _has_ended(process):
            return notice("host.maybe_process", name=_name(process), pid=str(process.pid))
        return None


def _open_session(root: Path) -> Notice | None:
    is_locked = lock_probe(root)
    for project in filter(layout.PROJECT.fullmatch, disk.names_in(root)):
        for name in disk.names_in(root / project):
            if is_locked(os.path.join(project, name)):
                return notice("host.session_open", conversation=conversation(layout.unescape_id(name)))
    return None


def is_certain(sign: Notice) -> bool:
    """False if a host only cannot be ruled out."""
    return not sign.code.startswith("host.maybe_")


def running_host(home: Path) -> Notice | None:
    """The sign of a running host, or the reason why one cannot be ruled out. It reads well after "a host is running".

    Ask only while holding no session lock yourself.
    """
    try:
        for process in psutil.process_iter():
            if sign := _sign_from(process, home):
                return sign
    except (psutil.Error, OSError) as error:
        return notice("host.maybe_unlisted", detail=error)
    try:
        return _open_session(home / layout.SESSIONS)
    except OSError as error:
        return notice("host.maybe_locked", cause=describe(error))
    except disk.Unknown as unknown:
        return notice("host.maybe_locked", cause=notice("scan.path_and_why", path=unknown.path, why=unknown.why))
