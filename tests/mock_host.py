"""A stand-in for a running host, in a process of its own: its API, and the route of dshdb's plugin.

Run as a script, it serves $DSH_HOME until its standard input ends. Files in the directory that it is given record
what it was sent, and tell it how to misbehave.
"""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager, nullcontext
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

TOKEN, SECRET, COOKIE = "token-5f2c81d7", "secret-90be44a1", "dsh-auth-x=granted"


class MockHost:
    def __init__(self, home, folder, process, pid, port):
        self._process = process
        self.home, self.folder, self.pid, self.port = Path(home), folder, pid, port
        self.url = f"http://127.0.0.1:{port}/?token={TOKEN}"

    def install_plugin(self, **changes):
        link = {"version": 1, "pid": self.pid, "url": f"http://127.0.0.1:{self.port}/link", "secret": SECRET}
        (self.home / "dshdb").mkdir(exist_ok=True)
        (self.home / "dshdb/host-link.json").write_text(json.dumps(link | changes))

    def open(self, session_id):
        """It holds the session's lock, as after a look at it, until it is asked to release it."""
        self._process.stdin.write(f"{session_id}\n".encode())
        self._process.stdin.flush()
        assert self._process.stdout.readline().strip() == b"open"

    def behave(self, how):
        (self.folder / "behaviour").write_text(how)

    def requests(self):
        return (self.folder / "requests").read_text().splitlines()


@contextmanager
def mock_host(home, folder):
    folder.mkdir()
    for name in ("requests", "behaviour"):
        (folder / name).touch()
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": os.environ | {"DSH_HOME": os.fspath(home)}}
    with subprocess.Popen([sys.executable, "-P", __file__, folder], **options) as process:
        host = MockHost(home, folder, process, *json.loads(process.stdout.readline()))
        with _owning_its_port(host):
            yield host


def _owning_its_port(host):
    """Unlike Windows, Wine 8 does not say which process a socket belongs to."""
    from unittest import mock  # here, so that the script starts quickly

    import psutil

    everyones = psutil.net_connections("tcp") if sys.platform == "win32" else []
    if unowned := [each for each in everyones if each.laddr.port == host.port and not each.pid]:
        return mock.patch.object(psutil.Process, "net_connections", lambda self, _: unowned * (self.pid == host.pid))
    return nullcontext()


def _flag(home, verb, session_id):
    path = home / "storages/workspace.json"
    index = json.loads(path.read_bytes())
    pinned, archived = index["global"]["pinnedSessionIds"], index["global"]["archivedSessionIds"]
    for ids in {"unpin": [pinned], "archive": [pinned], "unarchive": [archived]}.get(verb, []):
        ids[:] = [other for other in ids if other != session_id]
    {"pin": pinned, "archive": archived}.get(verb, []).append(session_id)
    path.write_text(json.dumps(index))


def _rename(home, session_id, title):
    """Only in a plain log."""
    (log,) = home.glob(f"sessions/*/{session_id}/*.jsonl")
    last = json.loads(log.read_bytes().splitlines()[-1])
    data = {"title": title.encode()[:80].decode(errors="ignore"), "messageSeqs": [], "source": {"kind": "user"}}
    event = {"type": "session/title", "seq": last["seq"] + 1, "time": last["time"] + 1, "data": data}
    with log.open("ab") as file:
        file.write(json.dumps(event).encode() + b"\n")


_locks = {}


def _holding(home, verb, session_id, behaviour):
    """A behaviour such as "busy job" names its activities, and "busy later" shows none until the release."""
    if session_id not in _locks or behaviour == "no handle":
        return {"canRelease": False}
    activities = behaviour.split()[1:] if behaviour.startswith("busy") else []
    if activities == ["later"]:
        activities = ["job"] if verb == "release" else []
    if verb == "release" and not activities:
        _locks.pop(session_id).release()
    return {"canRelease": True, "activities": activities, "queuedPrompts": activities.count("message")}


def _open(home, session_id):
    from dshdb.dsh.host.locks import SessionLock

    (folder,) = home.glob(f"sessions/*/{session_id}")
    _locks[session_id] = SessionLock(folder)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._begin()
        cookie = {"Set-Cookie": f"{COOKIE}; HttpOnly"} if f"token={TOKEN}&" in self.path else {}
        self._send(302 if cookie else 401, {}, Location="/followed", **cookie)

    def do_POST(self):
        behaviour, home = self._begin(), Path(os.environ["DSH_HOME"])
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_plugin = self.path == "/link"
        if self.headers["Authorization" if is_plugin else "Cookie"] != (f"Bearer {SECRET}" if is_plugin else COOKIE):
            return self._send(401, {})
        verb = body["method"].rpartition("/")[2].removesuffix("Session")
        request = body if is_plugin else body["payload"]["args"]["request"]
        outcome = {"ok": True, "value": {"home": str(home)}}
        if verb in ("holding", "release"):
            outcome["value"] |= _holding(home, verb, request["sessionIds"][0], behaviour)
        elif verb != "hello":
            if behaviour == "refuse":
                message = f"not for {SECRET if is_plugin else TOKEN}"
                outcome = {"ok": False, "error": {"code": "workspace/session-active", "message": message}}
            elif behaviour == "redirect":
                return self._send(307, {}, Location="/followed")
            elif behaviour != "pretend" and verb == "rename":
                _rename(home, request["sessionId"], request["title"])
            elif behaviour != "pretend":
                _flag(home, verb, request["sessionId"])
            if behaviour == "hang up":
                return None
        return self._send(200, outcome if is_plugin else {"result": outcome})

    def _begin(self):
        with Path(sys.argv[1], "requests").open("a") as file:
            file.write(self.path.partition("?")[0] + "\n")
        return Path(sys.argv[1], "behaviour").read_text()

    def _send(self, status, body, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", 0), _Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(json.dumps([os.getpid(), server.server_port]), flush=True)
    for line in sys.stdin:
        _open(Path(os.environ["DSH_HOME"]), line.strip())
        print("open", flush=True)
