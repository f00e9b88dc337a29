"""Starts `driver.py` with loopback only, telemetry off, and none of this process's environment."""

import base64
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from ..namespaces import LOOPBACK_ONLY


def turn(session_id, words, image=None, is_new=False):
    parts = [{"type": "text", "text": words}]
    if image:
        parts.append({"type": "image", "mimeType": "image/png", "data": base64.b64encode(image).decode()})
    return {"id": session_id, "parts": parts, "is_new": is_new}


def isolated(script, *arguments):
    """The arguments of `Popen` for one of this folder's scripts."""
    (project := Path.home() / "project").mkdir(exist_ok=True)
    environment = {name: os.environ[name] for name in ("HOME", "TMPDIR", "TOUR_PICTURES") if name in os.environ} | {
        "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
        "LANG": "C.UTF-8",
        "DSH_TELEMETRY_DISABLED": "1",
        "DEEPSEEK_API_KEY": "dummy",
    }
    command = [*LOOPBACK_ONLY, sys.executable, Path(__file__).with_name(script), *arguments]
    return {"args": command, "env": environment, "cwd": project}


@contextmanager
def _driving(home, *arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(**isolated("driver.py", home, *arguments), **pipes) as driver:
        yield json.loads(driver.stdout.readline())
    assert driver.returncode == 0


@contextmanager
def holding(home, *turns):
    """Completes the turns, and keeps their sessions open. Yields the conversation that each sent to the model."""
    with _driving(home, "talk", json.dumps(turns)) as results:
        assert [result["ends"] for result in results] == [["completed"]] * len(turns)
        yield [result["sent"] for result in results]


def talk(home, *turns):
    with holding(home, *turns) as sent:
        return sent


def look(home):
    with _driving(home, "look") as seen:
        return seen


def read(home):
    """The events of every listed session, by id. Fails if the host cannot show one of them."""
    with _driving(home, "read") as seen:
        assert not seen["refusals"], json.dumps(seen["refusals"], indent=2)
        return seen["histories"]


def readable(home):
    """The ids of the sessions that the host lists and can show."""
    with _driving(home, "read") as seen:
        return set(seen["histories"])


def endings(home, *session_ids):
    """How one more turn ends in each of these sessions."""
    with _driving(home, "talk", json.dumps([turn(session_id, "And now?") for session_id in session_ids])) as results:
        return [result["ends"] for result in results]


def can_continue(home, session_id):
    return endings(home, session_id) == [["completed"]]
