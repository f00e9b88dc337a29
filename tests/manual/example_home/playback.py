"""Turns the steps of a written conversation into a log, with plausible times and token counts.

A step is one of these:

    user        A prompt, which starts a turn. It may have a `picture`, and a time `at` which it was sent, in UTC.
    bash        A command, with `why` and its `output`.
    read        A file, with its `output` or an `error`.
    read_image  A file, with its `picture`.
    write       A file, with its `content`.
    edit        A file, with the `old` and the `new` text.
    subagent    A subagent's label, with its own `steps`.
    say         The answer, which ends the turn. Beside a tool, it is what the model says before it uses the tool.
    retry       A model call that fails with this code.
    stop        The user stops the turn.

A step with a tool or an answer may also have the model's reasoning, as `think`. A `picture` is the name of a
function in pictures.py.
"""

import json
import posixpath
import random
import uuid
from datetime import UTC

from ...builder import Log
from . import pictures

TOOLS = ("bash", "read", "read_image", "write", "edit", "subagent")
SYSTEM_PROMPT_TOKENS = 9_000
PICTURE_TOKENS = 800


def milliseconds(moment):
    return int(moment.replace(tzinfo=UTC).timestamp() * 1000)


def id_for(name):
    """The same name always gives the same id, so adding a conversation leaves the others as they are."""
    return str(uuid.UUID(int=random.Random(name).getrandbits(128), version=4))


def tokens_in(words):
    return len(words.encode()) // 3


class ExampleLog(Log):
    provider = "deepseek-official"
    cached_tokens = 0  # what the model has seen before
    new_tokens = SYSTEM_PROMPT_TOKENS  # what its next call adds

    def request_header(self):
        """The tools' definitions are as long as the tokens that every call begins with."""
        filler = "x" * (3 * SYSTEM_PROMPT_TOKENS // len(TOOLS))
        tools = [{"name": name, "description": filler, "parameters": {"type": "object"}} for name in TOOLS]
        header = {"config": {"provider": self.provider, "model": self.model}, "tools": tools}
        return self.emit("request/header", {"header": header, "reason": "initial"})


class Player:
    """Plays steps into one log. The logs of subagents go straight into the home."""

    def __init__(self, home, log, title=None):
        self._home, self._log, self._title = home, log, title
        self._random = random.Random(log.id)

    def play(self, steps):
        for step in steps:
            if "user" in step:
                self._prompt(step)
            elif "retry" in step:
                self._wait(0.3, 2)
                self._log.fail(code=step["retry"])
            elif "stop" in step:
                self._wait(1, 4)
                self._log.end_turn("aborted", reason={"kind": "user"})
            elif tool := next((name for name in TOOLS if name in step), None):
                self._use(tool, step)
            else:
                self._answer(step).end_turn()
        return self._log

    def _wait(self, shortest_seconds, longest_seconds):
        self._log.time += round(self._random.uniform(shortest_seconds, longest_seconds) * 1000)

    def _pictures(self, step):
        if "picture" not in step:
            return []
        self._log.new_tokens += PICTURE_TOKENS
        name = posixpath.basename(step.get("read_image", "screenshot.png"))
        return [self._home.image(getattr(pictures, step["picture"])(), name=name)]

    def _prompt(self, step):
        log = self._log
        if "at" in step:  # after a long pause, the provider's cache is empty
            log.time = milliseconds(step["at"])
            log.cached_tokens, log.new_tokens = 0, log.cached_tokens + log.new_tokens
        elif log.turns:
            self._wait(40, 400)
        log.new_tokens += tokens_in(step["user"])
        log.start_turn().say(step["user"], *self._pictures(step))
        if log.turns == 1:
            log.request_header()
            log.emit("request/context", {"provider": log.provider, "model": log.model, "contextWindow": 1_000_000})
            if self._title:
                log.title(self._title, "provider")

    def _answer(self, step, arguments=""):
        log, words, reasoning = self._log, step.get("say", "").strip(), step.get("think", "")
        output_tokens = tokens_in(reasoning + words + arguments) + self._random.randrange(20, 60)
        usage = {"inputTokens": log.new_tokens, "outputTokens": output_tokens, "cacheReadTokens": log.cached_tokens}
        log.cached_tokens, log.new_tokens = sum(usage.values()), 0

        self._wait(0.4, 1.5)
        first_chunk = {"type": "text-delta", "index": 0, "text": words[:8] or " "}
        stream = [{"type": "chunk", "time": log.time, "chunk": first_chunk}]
        tokens_per_second = 40 if log.model == "deepseek-v4-pro" else 90
        self._wait(output_tokens / tokens_per_second, 1.3 * output_tokens / tokens_per_second)
        return log.answer(words, usage, reasoning, stream=stream)

    def _use(self, tool, step):
        log, call_id = self._log, f"call_{self._log.seq}"
        arguments = json.dumps(self._arguments(tool, step), ensure_ascii=False)
        self._answer(step, arguments).call(call_id, tool, arguments)
        self._wait(*((0.2, 4) if tool == "bash" else (0.01, 0.08)))
        output = self._delegate(step) if tool == "subagent" else self._output(tool, step)
        log.new_tokens += tokens_in(output) + 30
        log.result(call_id, output, *self._pictures(step), is_error="error" in step).start_step()

    def _arguments(self, tool, step):
        if tool == "bash":
            return {"command": step["bash"], "description": step["why"]}
        if tool == "subagent":
            return {"description": step["subagent"], "prompt": step["steps"][0]["user"]}
        arguments = {"file_path": posixpath.join(self._log.cwd, step[tool])}
        if tool == "write":
            arguments["content"] = step["content"]
        if tool == "edit":
            arguments |= {"old_string": step["old"], "new_string": step["new"]}
        return arguments

    def _output(self, tool, step):
        if "error" in step:
            return step["error"]
        if tool == "bash":
            return step["output"].rstrip()
        if tool == "read":
            return "\n".join(f"{number}: {text}" for number, text in enumerate(step["output"].splitlines(), 1))
        verb = {"write": "Wrote", "edit": "Edited", "read_image": "Opened"}[tool]
        return f"{verb} {step[tool]}."

    def _delegate(self, step):
        """Runs a subagent, and returns its last answer."""
        log, label = self._log, step["subagent"]
        child = log.subagent(id_for(label), label)
        entry = {"version": 0, "childId": child.id, "childCreatedAt": log.time, "mode": "one-shot", "label": label}
        log.emit("subagent/catalog", entry)
        self._home.add(Player(self._home, child).play(step["steps"]))
        log.time = child.time
        return step["steps"][-1]["say"].strip()
