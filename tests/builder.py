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

frame = zstandard.ZstdCompressor(write_checksum=True, write_content_size=False).compress


def line(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace") + b"\n"


def text(words):
    return {"type": "text", "text": words}


def png(colour):
    Image.new("RGB", (16, 16), colour).save(file := io.BytesIO(), "png")
    return file.getvalue()


def digest_of(data):
    return hashlib.sha256(data).hexdigest()


class Log:
    """One session's events. Every method that logs something returns the log, so calls can be chained."""

    def __init__(self, session_id, cwd="/srv/app", version=4, at=T0, model="flash", **header):
        self.id, self.cwd, self.version, self.time, self.model = session_id, cwd, version, at, model
        self.header = {"type": "session", "version": version, "id": session_id, "createdAt": at, "delegationDepth": 0}
        self.header |= ({"cwd": cwd} if cwd else {}) | ({"isSeeded": False} if version >= 2 else {}) | header
        self.batches, self.seq, self.turns, self.steps = [[]], 0, 0, 0

    @property
    def at(self):
        return {"turn": self.turns, "step": self.steps}

    def emit(self, kind, data, **envelope):
        self.time += 10
        self.seq += 1
        return self.raw(line({"type": kind, "seq": self.seq - 1, "time": self.time, "data": data, **envelope}))

    def raw(self, data):
        self.batches[-1].append(data)
        return self

    def flush(self):
        self.batches.append([])
        return self

    def start_turn(self):
        self.turns, self.steps = self.turns + 1, 0
        return self.emit("turn/start", {"turn": self.turns}).start_step()

    def start_step(self):
        if self.steps:
            self.emit("step/end", self.at)
        self.steps += 1
        return self.emit("step/start", self.at)

    def end_turn(self, kind="completed", **reason):
        self.emit("step/end", self.at)
        return self.emit("turn/end", {"turn": self.turns, "reason": {"kind": kind, **reason}}).flush()

    def say(self, words, *parts, source="user"):
        message = {"role": "user", "content": [text(words), *parts], "source": {"kind": source}}
        return self.emit("user/message", message, surfaceOp="append")

    def _stream(self, chunks):
        if self.version >= 2:
            return {"stream": [{"type": "chunk", "time": self.time + 5, "chunk": chunk} for chunk in chunks]}
        for chunk in chunks:
            self.emit("assistant/chunk", {**self.at, "chunk": chunk})
        return {}

    def answer(self, words, usage=STEP, reasoning=None, parts=(), **extra):
        content = [*([{"type": "reasoning", "text": reasoning}] if reasoning else []), text(words), *parts]
        chunks = [{"type": "text-delta", "index": 0, "text": words[:8]}]
        chunks += [{"type": "usage", "usage": usage}, {"type": "finish", "reason": {"kind": "stop"}}] if usage else []
        source = {"kind": "model", "provider": "deepseek", "model": self.model}
        data = {**self.at, "message": {"role": "assistant", "content": content, "source": source}}
        data |= ({"usage": usage} if usage else {}) | (extra if "stream" in extra else self._stream(chunks) | extra)
        return self.emit("assistant/message", data, surfaceOp="append").flush()

    def fail(self, usage=None, code="SERVER"):
        """A model call that gives no message, and the start of its retry."""
        finish = {"type": "finish", "reason": {"kind": "error", "failure": {"code": code}}}
        if stream := self._stream([*([{"type": "usage", "usage": usage}] if usage else []), finish]):
            self.emit("assistant/attempt", self.at | stream)
        return self.emit("llm/retry-started", {**self.at, "retry": 1}).flush()

    def call(self, call_id, name="bash", arguments='{"command": "ls"}'):
        return self.emit("tool/call", {**self.at, "callId": call_id, "name": name, "arguments": arguments}).flush()

    def result(self, call_id, output, *parts, is_error=False, op="append", **extra):
        outcome = {"toolCallId": call_id, "content": [text(output), *parts], "isError": is_error}
        message = outcome if self.version >= 4 else {"content": [{"type": "tool-result", **outcome}]}
        data = {**self.at, "message": {**message, "source": {"kind": "tool", "callId": call_id}}, **extra}
        return self.emit("tool/result", data, surfaceOp=op).flush()

    def tool(self, output, name="bash", arguments='{"command": "ls"}', **extra):
        call_id = f"call_{self.seq}"
        return self.call(call_id, name, arguments).result(call_id, output, **extra)

    def turn(self, prompt="Hello", *parts, reply="Hi", **answer):
        return self.start_turn().say(prompt, *parts).answer(reply, **answer).end_turn()

    def title(self, title, source="fallback"):
        return self.emit("session/title", {"title": title, "messageSeqs": [0], "source": {"kind": source}}).flush()

    def subagent(self, session_id, label=None):
        depth = self.header["delegationDepth"] + 1
        facts = {"parentSession": self.id, "origin": "subagent", "delegationDepth": depth}
        child = Log(session_id, self.cwd, self.version, self.time, self.model, **facts)
        return child.emit("subagent/descriptor", {"mode": "one-shot", "label": label}) if label else child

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
