"""Runs the real host, inside the network namespace that `real_host.py` starts this script in.

    driver.py HOME talk SCRIPT   one turn in each session of a JSON list; they stay open until standard input ends
    driver.py HOME look          what the web app would list
    driver.py HOME read          the history that the web app would show of each session, or why it shows none

Each prints one line of JSON.
"""

import json
import os
import re
import socket
import subprocess
import sys
import threading
import urllib.request
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from deepseek_harness import DeepSeekHarness
from deepseek_harness_runtime import bundled_runtime_path

ANSWER = [
    {"type": "message_start", "message": {"usage": {"input_tokens": 100}}},
    {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
    {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "Understood."}},
    {"type": "content_block_stop", "index": 0},
    {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 20}},
    {"type": "message_stop"},
]
FAR_TOO_MANY = 1_000_000
FLAGS_PLUGIN = """
export const inject = ['workspaceRegistry']
export function apply({ workspaceRegistry: registry }) {
  console.log('flags ' + JSON.stringify({ pinned: registry.pinnedSessionIds, archived: registry.archivedSessionIds }))
}
"""


class Model(BaseHTTPRequestHandler):
    """Always gives the same answer, and keeps what it was asked."""

    asked = []  # noqa: RUF012

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if not self.path.endswith("/messages"):
            return self.send_error(404)
        self.asked.append(request := json.loads(body))
        events = self.answer(request)
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        return self.wfile.write("".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode())

    def answer(self, request):
        return ANSWER

    def log_message(self, *_):
        pass


def talk(home, script):
    os.environ["NODE_OPTIONS"] = f"--require {json.dumps(str(Path(__file__).with_name('verify_in_main_thread.cjs')))}"
    waits = dict.fromkeys(("initialize_timeout_seconds", "request_timeout_seconds", "shutdown_timeout_seconds"), 120)
    options = {"dsh_bin": str(bundled_runtime_path()), "cwd": os.getcwd(), "model": "deepseek-flash", **waits}
    with DeepSeekHarness(dsh_home=home, **options) as host:
        turns = []
        for step in json.loads(script):
            session = (host.start_session if step["is_new"] else host.resume_session)(step["id"])
            ends = [
                event["data"]["reason"] for event in session.run(step["parts"]).events if event["type"] == "turn/end"
            ]
            sent = next((request["messages"] for request in reversed(Model.asked) if request.get("tools")), None)
            turns.append({"ends": [end["kind"] for end in ends], "sent": json.dumps(sent)})
        print(json.dumps(turns), flush=True)
        sys.stdin.read()


class Refused(Exception):
    """The host answered a request with an error."""


class WebApp:
    """Makes the requests that the host's own page makes."""

    def __init__(self, login_url, flags):
        self.flags = flags
        self._address = login_url.partition("/?")[0]
        self._browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
        self._browser.open(login_url).close()

    def ask(self, method, **arguments):
        call = {"type": "client-request", "rpcId": "1", "method": method, "payload": {"args": arguments}}
        headers = {"content-type": "application/json"}
        request = urllib.request.Request(f"{self._address}/api/{method}", json.dumps(call).encode(), headers)
        with self._browser.open(request) as response:
            result = json.load(response)["result"]
        if "error" in result:
            raise Refused(result["error"]["message"])
        return result["value"]

    def sessions(self):
        return self.ask("session/list", _request={})["items"]

    def history(self, session):
        """Every event of a listed session, oldest first."""
        session_id = session["sessionId"]
        address = {"kind": "session", "sessionId": session_id}
        if session.get("origin") == "subagent":
            family = {"parentSessionId": session["parentSessionId"], "childSessionId": session_id}
            address = {"kind": "subagent", "mode": "unknown", **family}
        request = {"address": address, "throughSeq": self._last_seq(address), "maxMessages": FAR_TOO_MANY}
        page = self.ask("session/page", request=request)
        assert not page["hasMore"]
        return [record["event"] for record in page["records"]]

    def _last_seq(self, address):
        """The web app learns this over a WebSocket. Over HTTP, the host tells it to whoever asks for too much."""
        try:
            self.ask("session/page", request={"address": address, "throughSeq": FAR_TOO_MANY})
        except Refused as error:
            if found := re.search(r"is past cursor (\d+)", str(error)):
                return int(found[1])
            raise


@contextmanager
def web_app(home):
    plugin, patch = Path.home() / "flags.mjs", Path.home() / "patch.yml"
    plugin.write_text(FLAGS_PLUGIN)
    patch.write_text(json.dumps([{"insert": [{"id": "flags", "name": str(plugin)}]}]))
    command = [bundled_runtime_path(), "--profile", "web", "--patch", patch, "--no-open", "--port", "0"]
    with subprocess.Popen(command, env=os.environ | {"DSH_HOME": home}, stdout=subprocess.PIPE, text=True) as host:
        try:
            said = {}
            while len(said) < 2:
                line = next(host.stdout)
                said |= {start: line.removeprefix(start) for start in ("dsh web: ", "flags ") if line.startswith(start)}
            yield WebApp(said["dsh web: "].split()[0], json.loads(said["flags "]))
        finally:
            host.terminate()


def look(home):
    with web_app(home) as app:
        seen = {"sessions": sorted(session["sessionId"] for session in app.sessions()), **app.flags}
    print(json.dumps(seen))


def read(home):
    histories, refusals = {}, {}
    with web_app(home) as app:
        for session in app.sessions():
            try:
                histories[session["sessionId"]] = app.history(session)
            except Refused as error:
                refusals[session["sessionId"]] = str(error)
    print(json.dumps({"histories": histories, "refusals": refusals}))


def start_model(model=Model):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "the host must not reach a network"
    server = ThreadingHTTPServer(("127.0.0.1", 0), model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ["DEEPSEEK_BASE_URL"] = f"http://127.0.0.1:{server.server_port}"


if __name__ == "__main__":
    start_model()
    {"talk": talk, "look": look, "read": read}[sys.argv[2]](sys.argv[1], *sys.argv[3:])
