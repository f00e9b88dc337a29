"""Logs with each kind of damage that users have reported, made from sound ones of the builder."""

import copy
import json
from dataclasses import dataclass

from dshdb.dsh import layout

from .builder import STEP, SYSTEM_PLUGIN, Log, digest_of, frame, line, png, text

FORMATS = (0, 3, 4)
WORDS = ("First question", "Let me look", "first output", "First answer", "Second question", "Second answer")


class StreamedLog(Log):
    """Logs answers whose stream adds up to them, which the host checks before it continues an older format."""

    provider = "deepseek-official"

    def ask(self, words, *parts):
        """Starts a turn as the host does, with the prompt passing through its queue."""
        prompt = self._message("user", [text(words), *parts], {"kind": "user"})
        self.emit("agent/inbox/spliced", {"target": "next-turn", "start": 0, "inserted": [prompt]})
        self.turns, self.steps = self.turns + 1, 0
        self.emit("turn/start", {"turn": self.turns})
        self.emit("agent/inbox/spliced", {"target": "next-turn", "start": 0, "removedCount": 1, "inserted": []})
        self.flush().start_step()
        if self.turns == 1 and self.version >= 3:
            source = {"kind": "system-prompt"} if self.version >= 4 else SYSTEM_PLUGIN
            self.emit("system/message", {**self.at, "message": self._message("system", [], source)}, surfaceOp="append")
        if self._first_prompt_seq is None:
            self._first_prompt_seq = self.seq
        self.emit("user/message", prompt, surfaceOp="append")
        return self.flush() if self._has_request_header else self.request_header().flush()

    def reply(self, words, *call_ids):
        calls = [{"type": "tool-call", "id": name, "name": "bash", "arguments": "{}"} for name in call_ids]
        chunks = []
        for index, block in enumerate([text(words), *calls]):
            if index:
                delta = {"type": "tool-call-delta", "id": block["id"], "name": "bash", "argumentsDelta": "{}"}
            else:
                delta = {"type": "text-delta", "text": words}
            start, end = {"type": "block-start", "blockType": block["type"]}, {"type": "block-end", "block": block}
            chunks += [chunk | {"index": index} for chunk in (start, delta, end)]
        finish = {"type": "finish", "reason": {"kind": "tool-calls" if calls else "stop"}}
        return self._log_answer(
            [text(words), *calls], [*chunks, {"type": "usage", "usage": STEP}, finish], {"usage": STEP}
        )

    def run(self, call_id, output):
        self.emit("tool/call", {**self.at, "callId": call_id, "name": "bash", "arguments": "{}"}).flush()
        if output is not None:
            self.result(call_id, output)
            self.batches[-2][-1] = line(json.loads(self.batches[-2][-1]) | {"sourceEventSeqs": [self.seq - 2]})
        return self

    def first_turn(self, *parts, call_ids=("call-a", "call-b"), last_output="second output"):
        self.ask("First question", *parts).reply("Let me look", *call_ids)
        self.run(call_ids[0], "first output").run(call_ids[1], last_output)
        return self.start_step().reply("First answer").end_turn()

    def second_turn(self):
        return self.ask("Second question").title("A title").reply("Second answer").end_turn()

    def edit(self, change):
        """Calls `change` with every object in every event."""
        for batch in self.batches:
            events = list(map(json.loads, batch))
            for each in list(objects_in(events)):
                change(each)
            batch[:] = map(line, events)
        return self

    def place_of(self, words):
        """The last batch that holds these words."""
        return max(place for place, batch in enumerate(self.batches) if words.encode() in b"".join(batch))


def objects_in(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        yield from objects_in(inner)


def begun(session_id, version=4, cwd="/srv/app"):
    return StreamedLog(session_id, cwd, version, model="deepseek-flash").emit("sandbox/mode", {"mode": "read-only"})


def sound_log(session_id, version=4, cwd="/srv/app"):
    return begun(session_id, version, cwd).first_turn().second_turn()


@dataclass
class Kind:
    damage: object  # takes a log that has just begun and the home; returns the log, or the bytes of its file
    formats: tuple
    opens: bool  # the host shows it all the same
    words: tuple  # what the model must be sent after the repair


KINDS = {}


def kind(formats=FORMATS, opens=False, words=WORDS):
    def register(damage):
        KINDS[damage.__name__] = Kind(damage, formats, opens, words)
        return damage

    return register


def other_host(log):
    """One that has read the log as far as it goes now. What it writes is in its own batches."""
    other = copy.deepcopy(log)
    other.batches, other.time = [[]], log.time + 60_000
    return other


def with_own_ids(other):
    return other.edit(
        lambda each: each.update(id=f"other-{each['id']}") if each.get("id", "")[:8] == "message-" else None
    )


@kind(words=(*WORDS, "Other question", "Other answer"))
def two_writers(log, home):
    other = other_host(log.first_turn()).ask("Other question").reply("Other answer").end_turn()
    log.second_turn().batches += with_own_ids(other).batches
    return log


@kind(words=(*WORDS, "Other question", "Other answer"))
def closers_then_tail(log, home):
    other = other_host(log.ask("First question").reply("Let me look", "call-a").run("call-a", None))
    error = {"name": "ToolOutcomeUnknownError", "code": "TOOL_OUTCOME_UNKNOWN"}
    made_up = f"interrupted-tool-result-call-a-{other.seq}"
    other.result("call-a", "Interrupted.", is_error=True, error=error)
    other.edit(lambda each: each.update(id=made_up) if "role" in each else None)
    other.end_turn("interrupted").emit("session/end-seed", {}).ask("Other question").reply("Other answer").end_turn()
    log.batches += with_own_ids(other).batches
    return log.result("call-a", "first output").start_step().reply("First answer").end_turn().second_turn()


@kind()
def block_twice(log, home):
    place = log.first_turn().second_turn().place_of("Let me look")
    log.batches.insert(place, log.batches[place])
    return log


@kind()
def plugin_event(log, home):
    return log.first_turn().emit("notes/saved", {"note": "kept"}).second_turn()


@kind(formats=(0, 4), words=(*WORDS, "Two notes"))
def source_kind(log, home):
    log.first_turn().ask("Second question").say("Two notes", source="plugin" if log.version else "notes-catalog")
    return log.reply("Second answer").end_turn()


@kind(formats=(0,))
def extra_member(log, home):
    return log.emit("permission/preset", {"preset": "default", "origin": "default"}).first_turn().second_turn()


@kind(formats=(0,))
def old_descriptor(log, home):
    log.emit("subagent/descriptor", {"version": 2, "mode": "one-shot", "provider": "spawn"})
    return log.first_turn().second_turn()


@kind()
def no_message_id(log, home):
    log.first_turn().second_turn()
    return log.edit(lambda each: each.pop("id") if each.get("content") == [text("First question")] else None)


@kind()
def empty_call_id(log, home):
    def empty(each):
        if each.get("type") != "tool-call-delta":
            each.update({name: "" for name in ("id", "callId", "toolCallId") if each.get(name) == "call-a"})

    return log.first_turn().second_turn().edit(empty)


@kind()
def repeated_call_id(log, home):
    return log.first_turn(call_ids=("call-a", "call-a")).second_turn()


@kind()
def unanswered_call(log, home):
    return log.first_turn(last_output=None).second_turn()


@kind()
def call_never_started(log, home):
    log.ask("First question").reply("Let me look", "call-a", "call-b").run("call-a", "first output")
    return log.start_step().reply("First answer").end_turn().second_turn()


@kind()
def one_frame(log, home):
    return frame(log.first_turn().second_turn().data(plain=True))


@kind()
def zero_tail(log, home):
    return log.first_turn().second_turn().data() + bytes(300)


def with_flipped_byte(log, place):
    frames = [bytearray(frame(batch)) for batch in log.texts()]
    frames[place][len(frames[place]) // 2] ^= 0xFF
    return b"".join(frames)


@kind()
def flipped_byte(log, home):
    """The frame with the first prompt is lost, but its copy in the queue is not."""
    return with_flipped_byte(log.first_turn().second_turn(), 2)


@kind(words=tuple(words for words in WORDS if words != "Let me look"))
def lost_answer(log, home):
    return with_flipped_byte(log.first_turn().second_turn(), 3)


@kind()
def lost_retry(log, home):
    log.first_turn().ask("Second question").fail().fail().reply("Second answer").end_turn()
    return with_flipped_byte(log, log.place_of('"retry":1') + 1)


@kind(opens=True)
def lone_surrogate(log, home):
    return log.first_turn(last_output="half an emoji \ud83d").second_turn()


@kind(opens=True)
def missing_image(log, home):
    image = home.image(png("teal"))
    (home / layout.object_path("objects", digest_of(png("teal")))).unlink()
    return log.first_turn(image).second_turn()


@kind(words=(*WORDS, "Fork question"))
def several_in_a_fork(log, home):
    log.first_turn(last_output=None).emit("notes/saved", {}).second_turn()
    fork = log.fork(log.id)
    fork.header["parentSession"] = "gone"
    return fork.ask("Fork question").reply("Fork answer", "call-c").run("call-c", "\udc00").end_turn().data() + bytes(9)


def add_damaged(home, name, version=4, cwd="/srv/app"):
    """Returns the file. The session's id is `NAME-vVERSION`."""
    log = begun(f"{name}-v{version}", version, cwd)
    damaged = KINDS[name].damage(log, home)
    return home.add(log, days_old=1, data=damaged if isinstance(damaged, bytes) else damaged.data())


def damaged_logs(home, cwd="/srv/app"):
    """Adds every kind in each of its formats. Returns the name of the kind by session id."""
    cases = [(name, version) for name, each in KINDS.items() for version in each.formats]
    return {add_damaged(home, name, version, cwd).parent.name: name for name, version in cases}
