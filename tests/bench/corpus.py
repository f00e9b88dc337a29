"""Homes to measure on. Prose and code come from this Python's standard library."""

import json
import random
import re
import sysconfig
import uuid
from itertools import count, cycle
from pathlib import Path

import zstandard
from dshdb.dsh import layout

from ..builder import DAY, T0, Home, Log, frame, line, text

MIB = 1 << 20
STDLIB = Path(sysconfig.get_path("stdlib"))
_SEQ = re.compile(rb'^(\{"type":"[^"]+","seq":)\d+', re.MULTILINE)


def standard_library():
    return "".join(path.read_text("utf-8", "replace") for path in sorted(STDLIB.glob("*.py")))


def _record(log, kind, **fields):
    return {"type": "chunk", "time": log.time, "chunk": {"type": kind, **fields}}


class _Writer:
    def __init__(self, home, seed):
        self.home, self.random, self.prose = home, random.Random(seed), standard_library()

    def words(self, mean):
        start = self.random.randrange(len(self.prose) - 60_000)
        return self.prose[start : start + min(60_000, 10 + int(self.random.expovariate(1 / mean)))]

    def step(self, log):
        """Like the host, this logs each piece of an answer three times: in the message, as deltas, and whole."""
        thought, said = self.words(900), self.words(300)
        arguments = json.dumps({"command": self.words(250)})
        usage = {name: self.random.randrange(2_000) for name in ("inputTokens", "outputTokens", "cacheReadTokens")}
        stream = []
        for kind, whole in (("reasoning", thought), ("text", said), ("tool-call", arguments)):
            deltas = [whole[at : at + 5] for at in range(0, len(whole), 5)]
            gaps = [self.random.randrange(30) for _ in deltas[1:]]
            stream.append(_record(log, "block-start", blockType=kind))
            stream.append({"type": f"{kind}-chunks", "time0": log.time, "dt": gaps, "texts": deltas})
            stream.append(_record(log, "block-end", block=text(whole)))
        stream += [_record(log, "usage", usage=usage), _record(log, "finish", reason={"kind": "stop"})]
        log.answer(said, usage, thought, stream=stream).tool(self.words(4_000), "bash", arguments).start_step()

    def session(self, log):
        for _ in range(1 + int(self.random.expovariate(1 / 9))):
            images = [self.home.image(self.random.randbytes(2_000))] if self.random.random() < 0.1 else []
            log.start_turn().say(self.words(300), *images).say(self.words(1_000), source="runtime-context")
            for _ in range(self.random.randint(1, 28)):
                self.step(log)
            log.end_turn()
        return log.title(self.words(40))


def generate(path, sessions=500, times=1, seed=1):
    """About 2 MB of text and 400 frames a session, most of them subagents."""
    home = Home(path)
    writer, parent = _Writer(home, seed), None
    for number in range(sessions * times):
        name = str(uuid.UUID(int=writer.random.getrandbits(128)))
        if number % 5:
            log = parent.subagent(name, "helper")
        else:
            log = parent = Log(f"session-{name}", f"/srv/project-{number % 7}", at=T0 - number * DAY * 200)
        home.add(writer.session(log), days_old=number / 5)
    return home


def small_sessions(path, sessions):
    """Short conversations in 20 workspaces, all listed in the index."""
    home, workspaces = Home(path), {f"p{number}": [] for number in range(20)}
    for number, (name, ids) in zip(range(sessions), cycle(workspaces.items())):
        ids.append(f"session-{number:08}")
        home.add(Log(ids[-1], f"/srv/{name}").turn(f"Question {number}").title(f"Title {number}"), days_old=60)
    home.index(**workspaces)
    return home


def streamed_log(path, frames):
    """One long conversation in format 0, where each piece of a streamed answer has a frame of its own."""
    home, log = Home(path), Log("session-streamed", version=0)
    writer = _Writer(home, seed=1)
    while len(log.batches) < frames:
        log.start_turn().say(writer.words(300))
        for _ in range(10):
            pieces = [writer.words(100) for _ in range(25)]
            for piece in pieces:
                log.emit("assistant/chunk", {**log.at, "chunk": {"type": "text-delta", "text": piece}}).flush()
            log.answer("".join(pieces)).tool(writer.words(4_000)).start_step()
        log.end_turn()
    home.add(log)
    return home


def logs_of(home):
    folders = sorted(Path(home).glob("sessions/*/*/"))
    names = (layout.newest_log(path.name for path in folder.iterdir()) for folder in folders)
    return [folder / name for folder, name in zip(folders, names, strict=True) if name and layout.is_zstd(name)]


def frames_of(log):
    """Each frame's bytes and text."""
    data, at = memoryview(log.read_bytes()), 0
    while at < len(data):
        decoder, end, decoded = zstandard.ZstdDecompressor().decompressobj(), at, b""
        while not decoder.eof and end < len(data):
            decoded += decoder.decompress(data[end : end + 8192])
            end = min(len(data), end + 8192)
        if not decoder.eof:
            return
        end -= len(decoder.unused_data)
        yield data[at:end], decoded
        at = end


def multiplied(source, path, times):
    """Every session of a home `times` over, under new ids."""
    home = Home(path)
    for log in logs_of(source):
        first, header_line = next(frames_of(log))
        header, body = json.loads(header_line), log.read_bytes()[len(first) :]
        for copy in range(times):
            ids = {key: f"{header[key]}-{copy}" for key in ("id", "parentSession") if key in header}
            folder = Path("sessions", log.parent.parent.name, layout.escape_id(ids["id"]))
            home.write(folder / log.name, frame(line(header | ids)) + body)
    return home


def long_log(source, home, compressed, text_bytes=float("inf"), frames=float("inf")):
    """Adds one session made of the frames of another home's logs, up to the first of three sizes."""
    logs = logs_of(source)
    session = Log("session-long", version=layout.log_version(logs[0].name))
    path, totals, seqs = home.add(session), (0, 0, 0), count()
    with open(path, "ab") as file:
        for log in cycle(log for log in logs if log.name == session.name()):
            for _, decoded in list(frames_of(log))[1:]:
                # A log whose numbers start again is one that the host would refuse, and dshdb reads it twice.
                data = frame(_SEQ.sub(lambda start: start[1] + b"%d" % next(seqs), decoded))
                totals = totals[0] + len(data), totals[1] + len(decoded), totals[2] + 1
                if totals[0] > compressed or totals[1] > text_bytes or totals[2] > frames:
                    return path
                file.write(data)
    return path


def append_turn(path, number, prompt=None):
    turn = Log("any")
    *_, (_, last_lines) = frames_of(path)
    turn.turns, turn.seq = 1_000_000 + number, json.loads(last_lines.splitlines()[-1])["seq"] + 1
    with open(path, "ab") as file:
        file.write(
            b"".join(map(frame, turn.turn(prompt or f"Question {number}", reply="An answer. " * 200).texts()[1:]))
        )
