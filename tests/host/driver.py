"""Runs the real host, inside the network namespace that `real_host.py` starts this script in.

    driver.py HOME talk SCRIPT   one turn in each session of a JSON list; they stay open until standard input ends
    driver.py HOME look          what the web app would list

Either prints one line of JSON.
"""

import json
import os
import socket
import subprocess
import sys
import threading
import urllib.request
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
        self.asked.append(json.loads(body))
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        return self.wfile.write("".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in ANSWER).encode())

    def log_message(self, *_):
        pass


def talk(home, script):
    waits = dict.fromkeys(("initialize_timeout_seconds", "request_timeout_seconds", "shutdown_timeout_seconds"), 120)
    options = {"dsh_bin": str(bundled_runtime_path()), "cwd": os.getcwd(), "model": "deepseek-flash", **waits}
    with DeepSeekHarness(dsh_home=home, **options) as host:
        turns = []
        for step in json.loads(script):
            session = (host.start_session if step["is_new"] else host.resume_session)(step["id"])
            ends = [
                event["data"]["reason"] for event in session.run(step["parts"]).events if event["type"] == "turn/end"
            ]
            sent = next(request["messages"] for request in reversed(Model.asked) if request.get("tools"))
            turns.append({"ends": [end["kind"] for end in ends], "sent": json.dumps(sent)})
        print(json.dumps(turns), flush=True)
        sys.stdin.read()


def look(home):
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
            login = said["dsh web: "].split()[0]
            browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
            browser.open(login).close()
            call = {"type": "client-request", "rpcId": "1", "method": "session/list"}
            body = json.dumps(call | {"payload": {"args": {"_request": {}}}}).encode()
            url = f"{login.partition('/?')[0]}/api/session/list"
            with browser.open(urllib.request.Request(url, body, {"content-type": "application/json"})) as response:
                items = json.load(response)["result"]["value"]["items"]
        finally:
            host.terminate()
    print(json.dumps({"sessions": sorted(item["sessionId"] for item in items), **json.loads(said["flags "])}))


if __name__ == "__main__":
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "the host must not reach a network"
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ["DEEPSEEK_BASE_URL"] = f"http://127.0.0.1:{server.server_port}"
    {"talk": talk, "look": look}[sys.argv[2]](sys.argv[1], *sys.argv[3:])
