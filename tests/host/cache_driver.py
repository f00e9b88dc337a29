"""Gives the real host each reason to miss its cache, inside the network namespace that `test_cache_misses.py` makes.

    cache_driver.py HOME

The mock model caches as a provider does: it reads what a request shares with the start of the last one.
"""

import json
import os
import sys
import uuid
from pathlib import Path

import driver
from host_window import running_host, wait_for

UNCACHED_MODEL = "deepseek-v4-pro"
NOTES = "A line of notes. " * 1_500
# The host's clock runs ahead by the milliseconds in this file, so that nobody waits for a pause.
AHEAD = Path.home() / "ahead"
CLOCK = f"""
const [now, fs] = [Date.now, require('node:fs')]
Date.now = () => now() + Number(fs.readFileSync({json.dumps(str(AHEAD))}, 'utf8'))
"""


class CachingModel(driver.Model):
    last = ""

    def answer(self, request):
        if not request.get("tools") or "x-deepseek-harness-compact" in self.headers:
            return driver.ANSWER
        sent = json.dumps([request.get("system"), request["tools"], request["messages"]])
        shared = len(os.path.commonprefix([sent, CachingModel.last]))  # noqa: RUF071 (these are texts, not paths)
        cached = 0 if request["model"] == UNCACHED_MODEL else shared // 4
        CachingModel.last = sent
        usage = {"input_tokens": len(sent) // 4 - cached, "cache_read_input_tokens": cached}
        return [{"type": "message_start", "message": {"usage": usage}}, *driver.ANSWER[1:]]


def provoke(app):
    session = app.ask("session/create", request={"cwd": os.getcwd()})["sessionId"]

    def is_idle():
        return not any(listed["running"] for listed in app.sessions())

    def say(words, forget=False):
        if forget:
            CachingModel.last = ""
        mark = str(uuid.uuid4())
        content = [{"type": "text", "text": f"{mark} {words}"}]
        app.ask(
            "session/prompt", request={"requestId": mark, "sessionId": session, "mode": "queue", "content": content}
        )
        wait_for(lambda: mark in CachingModel.last and is_idle())

    def choose(model):
        app.ask("session/selectModel", request={"sessionId": session, "provider": "deepseek-official", "model": model})

    def command(line):
        app.ask("commands/execute", agentId=session, line=line, submittedAttachments=[])
        wait_for(is_idle)

    choose("deepseek-flash")
    say(NOTES)
    say(NOTES)
    say("For no reason.", forget=True)
    AHEAD.with_suffix(".new").write_text("600000")
    AHEAD.with_suffix(".new").replace(AHEAD)
    say("After a pause.", forget=True)
    command("/plan")
    say("With another prompt.", forget=True)
    command("/compact")
    say("After a compaction.", forget=True)
    choose(UNCACHED_MODEL)
    say("To another model.")
    say("And again.")


if __name__ == "__main__":
    AHEAD.write_text("0")
    driver.start_model(CachingModel)
    with running_host(Path(sys.argv[1]), preload=CLOCK) as host:
        provoke(host.app)
