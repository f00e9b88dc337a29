"""A home in format 0 with the proportions of a real one. Only its statistics are real; the text is made up.

Such a home is mostly tiny frames, each with a packed run of the tokens that the model streamed, and a few of its
logs hold most of them. Chinese makes up over a quarter of its bytes.
"""

import json
import math
import random
import re
from itertools import pairwise

from ..builder import DAY, T0, Home, Log, frame, line, text
from .corpus import STDLIB, standard_library

SESSIONS = 98

# Each distribution is a few points of: a share of all cases, and the value that this share stays under.
_FRAMES_PER_LOG = ((0, 4), (0.1, 6), (0.25, 30), (0.5, 65), (0.75, 145), (0.9, 550), (0.92, 1_150), (1, 9_000))
_TOKENS_PER_RUN = ((0, 3), (0.1, 6), (0.25, 11), (0.5, 13), (0.75, 28), (0.9, 51), (0.99, 136), (1, 700))
_RUNS_PER_CALL = ((0, 1), (0.5, 3), (0.9, 12), (1, 70))
_RUNS_PER_PASSAGE = ((0, 1), (0.5, 10), (0.9, 50), (1, 170))
_OUTPUT_CHARACTERS = ((0, 30), (0.5, 700), (0.9, 10_000), (1, 47_000))

_TOKEN = re.compile(r"[一-鿿]{1,2}| ?[A-Za-z]{1,6}|\s{1,4}|[^\w\s]{1,2}|.")
_TIME = re.compile(rb'("(?:time|time0|createdAt)":)(\d+)')
_ID_MARK = "-4000-8000-"  # in the middle of every id, so that one replacement gives a copy ids of its own
_WORKSPACES = ("json", "email", "http", "logging")  # folders that exist, or `doctor` would warn of them


def _value_at(distribution, share):
    for (low_share, low), (high_share, high) in pairwise(distribution):
        if share <= high_share:
            return round(low * math.pow(high / low, (share - low_share) / (high_share - low_share)))
    raise ValueError(f"{share} is no share")


def _chinese(chance, code):
    """Made-up words and some English ones. A few are common and most are rare, so it compresses like a language."""
    characters = [chr(0x4E00 + 13 * number) for number in range(500)]
    words = ["".join(chance.choices(characters, k=chance.choice((2, 2, 2, 4)))) for _ in range(800)]
    words[::6] = chance.choices(re.findall(r" [a-z]{3,9}", code), k=len(words[::6]))
    words = ["，", "。", *words]
    return "".join(chance.choices(words, [1 / (rank + 3) for rank in range(len(words))], k=200_000))


class _Writer:
    def __init__(self, seed):
        self.random, self.code = random.Random(seed), standard_library()
        self.prose = _chinese(self.random, self.code[:500_000])
        self.prose_tokens = _TOKEN.findall(self.prose)
        # Escaped, because they go inside a string of a tool's arguments.
        self.code_tokens = [json.dumps(token)[1:-1] for token in _TOKEN.findall(self.code[:400_000])]
        self.gaps = self.random.choices((0, 1, 2, 17, 24, 31, 46), (50, 20, 4, 7, 7, 6, 6), k=20_000)

    def draw(self, distribution):
        return _value_at(distribution, self.random.random())

    def some(self, source, length):
        # Unlike `randrange`, this takes one draw whatever the source, so another Python's library gives the same shape.
        start = int(self.random.random() * (len(source) - length))
        return source[start : start + length]

    def new_id(self):
        digits = self.random.randbytes(12).hex()
        return f"{digits[:8]}-{digits[8:12]}{_ID_MARK}{digits[12:]}"

    def message(self, role, content, **source):
        return {"role": role, "content": content, "source": source, "id": self.new_id()}

    def chunk(self, log, kind, **fields):
        log.emit("assistant/chunk", {**log.at, "chunk": {"type": kind, **fields}})

    def packed_run(self, log, kind, tokens, facts):
        """One line stands for an event per token: `dt` has the milliseconds between them."""
        gaps, member = self.some(self.gaps, len(tokens) - 1), "args" if kind == "tool-call" else "texts"
        data = {**log.at, **facts, "dt": gaps, member: tokens}
        log.raw(line({"type": f"{kind}-chunks", "seq0": log.seq, "time0": log.time + 10, "data": data}))
        log.seq, log.time = log.seq + len(tokens), log.time + 10 + sum(gaps)

    def block(self, log, kind, index):
        """Streams one block of an answer, and returns it whole."""
        is_call = kind == "tool-call"
        runs = [self.draw(_TOKENS_PER_RUN) for _ in range(self.draw(_RUNS_PER_CALL if is_call else _RUNS_PER_PASSAGE))]
        runs += [1] * round(len(runs) * self.random.uniform(0, 0.42 if is_call else 0.23))  # tokens that came alone
        self.random.shuffle(runs)
        if is_call:
            facts = {"id": self.new_id(), "name": self.random.choice(("bash", "read", "edit"))}
            tokens = ['{"input":', '"', *self.some(self.code_tokens, sum(runs) - 3), '"}']
        else:
            facts, tokens = {}, self.some(self.prose_tokens, sum(runs))
        self.chunk(log, "block-start", index=index, blockType=kind)
        at = 0
        for length in runs:
            if (at or index) and length > 1:
                log.flush()
            if length > 1:
                self.packed_run(log, kind, tokens[at : at + length], {"index": index, **facts})
            else:
                piece = {"argumentsDelta" if is_call else "text": tokens[at]}
                self.chunk(log, f"{kind}-delta", index=index, **facts, **piece)
            at += length
        return {"type": kind, **facts, "arguments" if is_call else "text": "".join(tokens)}

    def answer(self, log, kinds):
        first_seq = log.seq
        blocks = [self.block(log, kind, index) for index, kind in enumerate(kinds)]
        for index, block in enumerate(blocks):
            self.chunk(log, "block-end", index=index, block=block)
        usage = {
            "inputTokens": self.random.randrange(50, 5_000),
            "outputTokens": log.seq - first_seq,
            "cacheReadTokens": 64 * self.random.randrange(2_000),
        }
        reason, route = "tool-calls" if "tool-call" in kinds else "stop", {"provider": log.provider, "model": log.model}
        replay = {"version": 1, **route, "responseId": self.new_id(), "stopReason": reason}
        replay["blocks"] = [{"type": kind} for kind in kinds]
        self.chunk(log, "usage", usage=usage)
        self.chunk(log, "finish", reason={"kind": reason}, replayState=replay)
        data = {**log.at, "message": self.message("assistant", blocks, kind="model", **route, replayState=replay)}
        cited = list(range(first_seq, log.seq))
        log.emit("assistant/message", data | {"usage": usage}, sourceEventSeqs=cited, surfaceOp="append")
        return blocks

    def tool(self, log, call):
        cited = [log.seq]
        log.emit("tool/call", {**log.at, "callId": call["id"], "name": call["name"], "arguments": call["arguments"]})
        source = self.prose if self.random.random() < 0.35 else self.code
        output = self.some(source, self.draw(_OUTPUT_CHARACTERS) // 2) * 2  # real output is about this repetitive
        result = {"type": "tool-result", "toolCallId": call["id"], "content": [text(output)], "isError": False}
        data = {**log.at, "message": self.message("user", [result], kind="tool", callId=call["id"])}
        if call["name"] == "read":  # the host logs a file a second time, line by line
            data["meta"] = {"lines": [{"number": at, "text": row} for at, row in enumerate(output.splitlines(), 1)]}
        log.flush().emit("tool/result", data, sourceEventSeqs=cited, surfaceOp="append")

    def prompt(self, log):
        words = self.some(self.prose, self.random.randrange(20, 1_400))
        prompt = self.message("user", [text(words)], kind="user")
        inbox = {"target": "next-turn", "start": 0}
        log.emit("agent/inbox/spliced", inbox | {"inserted": [prompt]}).flush().start_turn()
        log.emit("agent/inbox/spliced", inbox | {"inserted": [], "removedCount": 1})
        cited = [log.seq]
        log.emit("user/message", prompt, surfaceOp="append")
        if self.random.random() < 0.7:
            log.say(self.some(self.code, 2_500), source="plugin")
        if log.turns == 1:
            log.emit("session/title", {"title": words[:20], "messageSeqs": cited, "source": {"kind": "fallback"}})
        if log.turns == 1 or self.random.random() < 0.1:
            tools = [
                {"name": f"tool{at}", "description": self.some(self.code, 900), "parameters": {}} for at in range(20)
            ]
            config = {"provider": log.provider, "model": log.model}
            header = {"config": config, "system": self.some(self.code, 7_500), "tools": tools}
            log.emit("request/header", {"header": header, "reason": "initial" if log.turns == 1 else "resume"})
        log.flush()

    def turn(self, log, frames):
        """Steps with tools, until one has only words or the log has its frames."""
        self.prompt(log)
        while len(log.batches) < frames:
            is_last = self.random.random() < 0.14
            kinds = ["reasoning"] if self.random.random() < 0.32 else []
            kinds += ["text"] if is_last or self.random.random() < 0.2 else []
            kinds += [] if is_last else ["tool-call"] * self.random.choice((1, 1, 1, 1, 1, 2, 3))
            for block in self.answer(log, kinds):
                if block["type"] == "tool-call":
                    self.tool(log, block)
            if is_last or len(log.batches) >= frames:
                break
            log.flush().start_step().flush()
        log.end_turn()

    def logs(self, sessions):
        """The longest ninth are conversations, and the others their subagents."""
        conversations = []
        for number in range(sessions):
            if number <= sessions // 9:
                workspace, model = STDLIB / self.random.choice(_WORKSPACES), ("flash", "pro")[number % 2]
                started = T0 - number * DAY * 1000
                log = Log(f"session-{self.new_id()}", str(workspace), 0, started, f"deepseek-v4-{model}")
                conversations.append(log)
            else:
                log = self.random.choice(conversations).subagent(self.new_id(), "helper")
                log.time += self.random.randrange(3_600_000)
            log.provider = "deepseek-official"
            frames = _value_at(_FRAMES_PER_LOG, 1 - (number + 0.5) / sessions)
            while len(log.batches) < frames:
                self.turn(log, frames)
            yield log


def _add_copy(home, log, copy):
    """A copy has ids and times of its own, or a reader might count its calls only once."""
    mark, shift = f"-4000-{0x8000 + copy:x}-", copy * (DAY + 1) * 1000
    texts = (each.replace(_ID_MARK.encode(), mark.encode()) for each in log.texts())
    moved = (_TIME.sub(lambda found: b"%s%d" % (found[1], int(found[2]) - shift), each) for each in texts)
    place = Log(log.id.replace(_ID_MARK, mark), log.cwd, log.version)
    home.add(place, days_old=1 + copy, data=b"".join(map(frame, moved)))


def generate(path, sessions=SESSIONS, times=1, seed=1):
    """98 sessions are about 43,000 frames and 59 MB of text, 21 MB compressed. Each is written `times` over."""
    home = Home(path)
    for log in _Writer(seed).logs(sessions):
        for copy in range(times):
            _add_copy(home, log, copy)
    return home
