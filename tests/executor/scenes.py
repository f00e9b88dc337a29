"""Small homes that the executor's tests start from."""

import os
import tempfile
import time
from pathlib import Path

from dshdb.dsh import layout, spill

from ..builder import DAY, T0, Log

CHILD = "0b9f3c52-7a41-4c1e-9d0a-5e6f7a8b9c0d"  # real subagents have a bare UUID
GROUP = {"session-a", CHILD}
OWN, SHARED = b"only session-a shows this", b"both sessions show this"
SECRET = "the launch code is tangerine"


def family(home, days_old=90):
    """`session-a` with a subagent and an older generation, and the bystander `session-b`."""
    shared = home.image(SHARED)
    parent = Log("session-a").turn(SECRET, home.image(OWN), shared).title(f"About {SECRET}")
    home.add(Log("session-a", version=3).turn(SECRET), days_old)
    home.add(parent, days_old)
    home.add(parent.subagent(CHILD).turn("Brief"), days_old)
    home.add(Log("session-b", at=T0 + 1000).turn("Bystander", shared), days_old - 1)
    home.index(app=["session-a", "session-b"])
    for session_id in ("session-a", CHILD, "session-b"):
        home.cache(session_id)
    return parent


def listed(home):
    return home.read_index()["tables"]["workspaces"]["w-app"]["sessionIds"]


def flagged(home, flag):
    return home.read_index()["global"][f"{flag}SessionIds"]


def trashed(home):
    return {entry.name.partition("-")[2] for entry in home.path.glob(f"{layout.TRASH}/*")}


def spilled(session_id, content="a long output"):
    path = Path(tempfile.gettempdir(), "dsh-spill-abc123", spill.folder_name(session_id), "output.txt")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    return path


def side_chat(home, name, session_id, ran_in=None, days_old=2, **marker):
    folder = home / layout.SIDE_CHATS / name
    (folder / "workspace").mkdir(parents=True)
    home.write(folder / "marker.json", {"sideChatId": name, "sessionId": session_id, **marker}, days_old)
    home.add(Log(session_id, ran_in or str(folder / "workspace")).turn())
    for path in (folder / "workspace", folder):
        os.utime(path, (time.time() - days_old * DAY,) * 2)
    return folder


def after_rename(monkeypatch, sign, interfere):
    """Lets the host act once, right after the executor's first rename to a path containing `sign`."""
    rename, waiting = os.rename, [interfere]

    def renaming(source, target):
        rename(source, target)
        if sign in Path(target).as_posix() and waiting:
            waiting.pop()()

    monkeypatch.setattr(os, "rename", renaming)
