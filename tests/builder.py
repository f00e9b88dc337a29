"""Builds logs and homes shaped like the host's, for the tests, the benchmark and the example home."""

import base64
import copy
import gzip
import hashlib
import io
import json
import os
import time
from pathlib import Path

import zstandard
from dshdb.dsh import layout
from PIL import Image

T0 = 1_790_000_000_000  # Monday 2026-09-21 14:13:20 UTC
DAY = 86_400
STEP = {"inputTokens": 100, "outputTokens": 20}
SYSTEM_PLUGIN = {"kind": "plugin", "plugin": "@deepseek-ai/dsh-system-prompt"}

frame = zstandard.ZstdCompressor(write_checksum=True, write_content_size=False).compress


def line(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace") + b"\n"


def text(words):
    return {"type": "text", "text": words}


def png(colour):
    Image.new("RGB", (16, 16), colour).save(file := io.BytesIO(), "png")
    return file.getvalue()


def picture_facts(data):
    """What the host logs about a picture. Nothing for the made-up bytes that many tests store."""
    try:
        with Image.open(io.BytesIO(data), formats=["PNG"]) as image:
            return {"mediaType": "image/png", "width": image.width, "height": image.height}
    except (OSError, Image.DecompressionBombError):
        return {}


def digest_of(data):
    return hashlib.sha256(data).hexdigest()


class Log:
    """One session's events. Every method that logs something returns the log, so calls can be chained.

    The real host accepts the log if the calls come in an order that it could have logged: messages and tools inside
    a turn, each tool's result before its step ends, and a prompt before a title. Nothing here enforces that, because
    tests need odd logs too.
    """

    provider = "deepseek"

    def __init__(self, session_id, cwd="/srv/app", version=4, at=T0, model="flash", **header):
        self.id, self.cwd, self.version, self.time, self.model = session_id, cwd, version, at, model
        self.header = {"type": "session", "version": version, "id": session_id, "createdAt": at, "delegationDepth": 0}
        self.header |= ({"cwd": cwd} if cwd else {}) | ({"isSeeded": False} if version >= 2 else {}) | header
        self.batches, self.seq, self.turns, self.steps = [[]], 0, 0, 0
        self._first_prompt_seq = None
        self._has_request_header = False
        self._retries = 0  # in this step
        self._answer_place = None  # the batch and the line of this step's answer

    @property
    def at(self):
        return {"turn": self.turns, "step": self.steps}

    def emit(self, kind, data, **envelope):
        self.time += 10
        self.seq += 1
        self._has_request_header |= kind == "request/header"
        return self.raw(line({"type": kind, "seq": self.seq - 1, "time": self.time, "data": data, **envelope}))

    def raw(self, data):
        self.batches[-1].append(data)
        return self

    def flush(self):
        self.batches.append([])
        return self

    def start_turn(self):
        self.turns, self.steps = self.turns + 1, 0
        self.emit("turn/start", {"turn": self.turns}).start_step()
        if self.turns == 1 and self.version >= 3:  # without this, the log is corrupt once the host continues it
            message = self._message("system", [], {"kind": "system-prompt"} if self.version >= 4 else SYSTEM_PLUGIN)
            self.emit("system/message", {**self.at, "message": message}, surfaceOp="append")
        return self

    def start_step(self):
        if self.steps:
            self.emit("step/end", self.at)
        self.steps += 1
        self._retries, self._answer_place = 0, None
        return self.emit("step/start", self.at)

    def end_turn(self, kind="completed", **reason):
        self.emit("step/end", self.at)
        return self.emit("turn/end", {"turn": self.turns, "reason": {"kind": kind, **reason}}).flush()

    def _message(self, role, content, source):
        return {"id": f"message-{self.seq}", "role": role, "content": content, "source": source}

    def say(self, words, *parts, source="user"):
        if source == "user" and self._first_prompt_seq is None:
            self._first_prompt_seq = self.seq
        origin = {"kind": source} | ({"plugin": "example"} if source == "plugin" else {})
        message = self._message("user", [text(words), *parts], origin)
        return self.emit("user/message", message, surfaceOp="append")

    def _stream(self, chunks):
        if self.version >= 2:
            return {"stream": [{"type": "chunk", "time": self.time + 5, "chunk": chunk} for chunk in chunks]}
        for chunk in chunks:
            self.emit("assistant/chunk", {**self.at, "chunk": chunk})
        return {}

    def answer(self, words, usage=STEP, reasoning=None, parts=(), **extra):
        content = [{"type": "reasoning", "text": reasoning}] if reasoning else []
        content += [text(words), *parts] if words else parts
        chunks = [{"type": "text-delta", "index": 0, "text": words[:8]}]
        chunks += [{"type": "usage", "usage": usage}, {"type": "finish", "reason": {"kind": "stop"}}] if usage else []
        return self._log_answer(content, chunks, ({"usage": usage} if usage else {}) | extra)

    def _log_answer(self, content, chunks, facts):
        first_chunk_seq = self.seq
        stream = {} if "stream" in facts else self._stream(chunks)
        cited = {"sourceEventSeqs": list(range(first_chunk_seq, self.seq))} if self.version < 2 else {}
        source = {"kind": "model", "provider": self.provider, "model": self.model}
        data = {**self.at, "message": self._message("assistant", content, source), **stream, **facts}
        self._answer_place = len(self.batches) - 1, len(self.batches[-1])
        return self.emit("assistant/message", data, surfaceOp="append", **cited).flush()

    def request_header(self):
        config = {"provider": self.provider, "model": self.model}
        reason = "change" if self._has_request_header else "initial"
        return self.emit("request/header", {"header": {"config": config}, "reason": reason})

    def fail(self, usage=None, code="SERVER"):
        """A model call that gives no message, and the start of its retry."""
        if not self._has_request_header:  # the host checks a retry's provider against it
            self.request_header()
        failure = {"message": "The request failed.", "code": code}
        finish = {"type": "finish", "reason": {"kind": "error", "failure": failure}}
        if stream := self._stream([*([{"type": "usage", "usage": usage}] if usage else []), finish]):
            self.emit("assistant/attempt", self.at | stream)
        self._retries += 1
        retry = {**self.at, "retryId": f"retry-{self.turns}-{self.steps}", "retry": self._retries}
        policy = {"provider": self.provider, "mode": "normal", "policyKey": "normal", "maxRetries": 5, "delayMs": 500}
        self.emit("llm/retry", {**retry, **policy, "failure": failure})
        return self.emit("llm/retry-started", retry).flush()

    def _ask_for(self, call):
        """The host accepts only calls that an answer asked for, so this adds the call to the step's answer."""
        if self._answer_place is None:
            self._log_answer([], [], {})
        batch, position = self._answer_place
        event = json.loads(self.batches[batch][position])
        event["data"]["message"]["content"].append(call)
        self.batches[batch][position] = line(event)

    def call(self, call_id, name="bash", arguments='{"command": "ls"}'):
        self._ask_for({"type": "tool-call", "id": call_id, "name": name, "arguments": arguments})
        return self.emit("tool/call", {**self.at, "callId": call_id, "name": name, "arguments": arguments}).flush()

    def result(self, call_id, output, *parts, is_error=False, op="append", **extra):
        outcome = {"toolCallId": call_id, "content": [text(output), *parts], "isError": is_error}
        source = {"kind": "tool", "callId": call_id}
        if self.version >= 4:
            message = self._message("tool", outcome["content"], source) | outcome
        else:
            message = self._message("user", [{"type": "tool-result", **outcome}], source)
        return self.emit("tool/result", {**self.at, "message": message, **extra}, surfaceOp=op).flush()

    def tool(self, output, name="bash", arguments='{"command": "ls"}', **extra):
        call_id = f"call_{self.seq}"
        return self.call(call_id, name, arguments).result(call_id, output, **extra)

    def turn(self, prompt="Hello", *parts, reply="Hi", **answer):
        return self.start_turn().say(prompt, *parts).answer(reply, **answer).end_turn()

    def title(self, title, source="fallback"):
        prompts = [] if source == "user" or self._first_prompt_seq is None else [self._first_prompt_seq]
        origin = {"kind": source} | ({"provider": "session-title-first-prompt-llm"} if source == "provider" else {})
        return self.emit("session/title", {"title": title, "messageSeqs": prompts, "source": origin}).flush()

    def subagent(self, session_id, label=None):
        depth = self.header["delegationDepth"] + 1
        facts = {"parentSession": self.id, "origin": "subagent", "delegationDepth": depth}
        child = type(self)(session_id, self.cwd, self.version, self.time, self.model, **facts)
        descriptor = {"version": 3, "mode": "one-shot", "provider": "spawn"} | ({"label": label} if label else {})
        return child.emit("subagent/descriptor", descriptor)

    def fork(self, session_id):
        fork = copy.deepcopy(self)
        fork.id = session_id
        fork.header |= {"id": session_id, "parentSession": self.id, "createdAt": self.time}
        fork.header |= {"isSeeded": True} if self.version >= 2 else {"seedLength": self.seq}
        return fork.emit("session/end-seed", {"inherited": True}).flush() if self.version >= 2 else fork

    def as_of(self, moment):
        """The same log, moved in time so that it ends at `moment`, in seconds."""
        shift, moved = round(moment * 1000) - self.time, copy.deepcopy(self)
        moved.header["createdAt"] += shift
        moved.time += shift
        for batch in moved.batches:
            batch[:] = [line(event | {"time": event["time"] + shift}) for event in map(json.loads, batch)]
        return moved

    def texts(self):
        return [line(self.header), *(b"".join(batch) for batch in self.batches if batch)]

    def data(self, plain=False):
        return b"".join(self.texts() if plain else map(frame, self.texts()))

    def name(self, plain=False):
        return f"session{f'.v{self.version}' if self.version else ''}.jsonl{'' if plain else '.zstd'}"


class Home:
    def __init__(self, path):
        self.path = Path(path)
        (self.path / "sessions").mkdir(parents=True, exist_ok=True)

    def __truediv__(self, relative):
        return self.path / relative

    def __fspath__(self):
        return str(self.path)

    def folder(self, log):
        return self.path / "sessions" / layout.project_key(log.cwd) / layout.escape_id(log.id)

    def write(self, relative, content=b"", days_old=None):
        path = self.path / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else line(content))
        if days_old is not None:
            os.utime(path, (time.time() - days_old * DAY,) * 2)
        return path

    def add(self, log, days_old=None, plain=False, data=None):
        """Writes the log, or `data` in its place, and returns the file."""
        return self.write(self.folder(log) / log.name(plain), log.data(plain) if data is None else data, days_old)

    def add_packed(self, log):
        """A session as dsh-chat-prune leaves it after compressing it."""
        self.write(self.folder(log) / layout.ARCHIVE_SIDECAR, {"title": log.id, "mtime": T0})
        return self.write(self.folder(log) / layout.ARCHIVE, package(packed_session(log)))

    def image(self, data, **facts):
        """Stores an object, and returns the message part that refers to it."""
        digest = digest_of(data)
        self.write(layout.object_path("objects", digest), data)
        facts = picture_facts(data) | facts
        return {"type": "image", "attachment": {"attachmentId": f"sha256:{digest}", "bytes": len(data), **facts}}

    def upload(self, data, name="table.csv"):
        digest = digest_of(data)
        stored = self.write(layout.object_path("file-objects", digest), data)
        named = self.path / layout.object_path("files", digest) / name
        named.parent.mkdir(parents=True, exist_ok=True)
        os.link(stored, named)
        return {"type": "file", "attachment": {"attachmentId": f"sha256:{digest}", "bytes": len(data), "name": name}}

    def has_image(self, data):
        return (self.path / layout.object_path("objects", digest_of(data))).exists()

    def index(self, pinned=(), archived=(), **workspaces):
        """Each keyword is a workspace at /srv/NAME, with its session ids."""
        stamps = dict.fromkeys(("createdAt", "updatedAt"), "2026-09-01T00:00:00.000Z")
        table = {
            f"w-{name}": {"path": f"/srv/{name}", "title": name, "sessionIds": list(ids), **stamps}
            for name, ids in workspaces.items()
        }
        flags = {"archivedSessionIds": list(archived), "pinnedSessionIds": list(pinned)}
        document = {
            "unit": {"name": "workspace", "version": 2},
            "global": {"initialized": True, "workspaceIds": list(table), **flags},
            "tables": {"workspaces": table},
        }
        return self.write(layout.INDEX, (json.dumps(document, indent=2, ensure_ascii=False) + "\n").encode())

    def read_index(self):
        return json.loads((self.path / layout.INDEX).read_bytes())

    def cache(self, session_id, cwd="/srv/app", **rows):
        record = {"identity": {"createdAt": T0, "cwd": cwd}, "rows": rows}
        return self.write(f"{layout.CACHES}/{session_id}.json", {"version": 7, "record": record})

    def files(self, top=""):
        """Every file's content by relative path, without locks and dshdb's own directory."""
        found = {path.relative_to(self.path).as_posix(): path for path in (self.path / top).rglob("*")}
        return {
            name: os.readlink(path).encode() if path.is_symlink() else path.read_bytes()
            for name, path in found.items()
            if (path.is_symlink() or path.is_file())
            and path.name != layout.LOCK
            and (top or not name.startswith("dshdb/"))
        }

    def present(self):
        return {layout.unescape_id(log.parent.name) for log in self.path.glob("sessions/*/*/session*.jsonl*")}


def packed_file(path, data):
    return {"path": path, "content": base64.b64encode(data).decode(), "mtime": T0, "sha256": digest_of(data)}


def packed_session(log, *files):
    events = [json.loads(event) for batch in log.batches for event in batch]
    return {
        "id": log.id,
        "workspace": "app",
        "title": log.id,
        "mtime": T0,
        "files": [packed_file(log.name(), log.data()), *files],
        "logical": {"header": log.header, "inheritedEventCount": 0, "events": events},
    }


def package(*sessions, **extra):
    return gzip.compress(line({"format": "dsh-chat-prune", "version": 1, "sessions": sessions, **extra}))
