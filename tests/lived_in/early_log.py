"""Logs as an early host wrote them on Windows: format 0, with streamed chunks, and the tools' own details."""

import json
import ntpath

from ..builder import Log, line

_PIECE, _RUN = 4, 40  # characters in a streamed piece, and pieces in a packed row
_SYSTEM_PROMPT_TOKENS = 8_000


class EarlyLog(Log):
    provider = "deepseek-official"

    def __init__(self, session_id, cwd, version=0, at=0, model="deepseek-v4-flash", **header):
        super().__init__(session_id, cwd, version, at, model, **header)
        self.files = {}  # what each file of the project holds now
        self._cached, self._new = 0, _SYSTEM_PROMPT_TOKENS

    def prompt(self, words, *parts, minutes_later=2):
        self.time += minutes_later * 60_000
        if minutes_later > 60:  # the provider's cache has expired
            self._cached, self._new = 0, self._cached + self._new
        self._new += len(words)
        self.start_turn().say(words, *parts)
        return self.request_header() if self.turns == 1 else self

    def reply(self, words, reasoning=None):
        usage = {"inputTokens": self._new, "outputTokens": 30 + len(words), "cacheReadTokens": self._cached}
        self._cached, self._new = sum(usage.values()), 0
        self.time += 1_500 + 10 * len(words)
        pieces = [words[at : at + _PIECE] for at in range(0, len(words), _PIECE)]
        for start in range(0, len(pieces), _RUN):
            run = pieces[start : start + _RUN]
            data = {**self.at, "index": 0, "dt": [1] * (len(run) - 1), "texts": run}
            self.raw(line({"type": "text-chunks", "seq0": self.seq, "time0": self.time, "data": data})).flush()
            self.seq += len(run)
        return self.answer(words, usage, reasoning)

    def use(self, tool, arguments, output, saying="", thinking=None, approval_seconds=0, **result):
        call_id = f"call_{self.seq}"
        self.reply(saying, thinking).call(call_id, tool, json.dumps(arguments, ensure_ascii=False))
        if approval_seconds:
            self.emit("approval/asked", {"id": f"ask-{call_id}", "toolName": tool, "callId": call_id, "reason": "写入"})
            self.time += approval_seconds * 1000
            self.emit("approval/decided", {"id": f"ask-{call_id}", "outcome": "allowed-once"})
        self.time += 400
        self._new += len(output) // 2
        return self.result(call_id, output, **result).start_step()

    def shell(self, command, output, **more):
        return self.use("pwsh", {"command": command, "description": "运行命令"}, output, **more)

    def write(self, name, content, **more):
        path, self.files[name] = ntpath.join(self.cwd, name), content
        return self.use("write", {"file_path": path, "content": content}, f"Wrote {path}", meta={"diffs": []}, **more)

    def read(self, name, **more):
        path, lines = ntpath.join(self.cwd, name), list(enumerate(self.files[name].splitlines(), 1))
        numbered = [{"number": number, "text": text} for number, text in lines]
        meta = {"path": path, "offset": 1, "lines": numbered, "totalLines": len(lines)}
        output = "\n".join(f"{number}: {text}" for number, text in lines)
        return self.use("read", {"file_path": path}, output, meta=meta, **more)

    def edit(self, name, old, new, **more):
        """Models spell one file in several ways, so this names it relative to the project, with forward slashes."""
        path, self.files[name] = name.replace("\\", "/"), self.files[name].replace(old, new, 1)
        arguments = {"file_path": path, "old_string": old, "new_string": new}
        meta = {"diffs": [{"path": path, "oldText": old, "newText": new}]}
        return self.use("edit", arguments, f"Edited {path}", meta=meta, **more)

    def ask(self, question, options, chosen, typed=None):
        choices = [{"label": label, "description": meaning} for label, meaning in options.items()]
        answer = {"id": "q1", "selected": [chosen]} | ({"custom": typed} if typed else {})
        arguments = {"questions": [{"id": "q1", "header": "请选择", "question": question, "options": choices}]}
        return self.use("ask_user_question", arguments, json.dumps({"answers": [answer]}, ensure_ascii=False))

    def helper(self, session_id, label, brief, report):
        """A subagent's log. Early hosts wrote version 2 of its descriptor."""
        facts = {"parentSession": self.id, "origin": "subagent", "delegationDepth": 1}
        child = EarlyLog(session_id, self.cwd, at=self.time, **facts)
        child.emit("subagent/descriptor", {"version": 2, "mode": "one-shot", "provider": "spawn", "label": label})
        child.prompt(brief, minutes_later=0).shell("Get-ChildItem levels", "01.json\n02.json").reply(report).end_turn()
        self.use("subagent", {"description": label, "prompt": brief}, report)
        return child

    def plugin_event(self):
        """No host knows its type, and the plugin did not mark it as one to skip."""
        return self.emit("notes/review-request", {"prompt": "回顾这一轮", "maxTokens": 500}).flush()
