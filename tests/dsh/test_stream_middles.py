"""Skipping the middle of a message's stream changes no row."""

import msgspec
from dshdb.dsh.log import decode
from dshdb.dsh.log.streams import without_stream_middles
from dshdb.projection.fold import Projector, State
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ..builder import Log


def chunk(time, kind, **facts):
    return {"type": "chunk", "time": time, "chunk": {"type": kind, **facts}}


START, RUN = chunk(1, "block-start", index=0), {"type": "text-chunks", "time0": 2, "texts": ["a"]}
USAGE, FINISH = chunk(8, "usage", usage={"inputTokens": 7}), chunk(9, "finish", reason={"kind": "stop"})
USUAL = [START, RUN, chunk(3, "block-end", block={"text": ',"stream":[\n'}), USAGE, FINISH]
RECORDS = [
    *USUAL,
    chunk(4, "text-delta", text="b"),
    chunk(5, "usage", usage={"inputTokens": 1, "outputTokens": 2}),
    chunk(6, "finish", reason={"kind": "error", "failure": {"code": "SERVER"}}),
    chunk(7, "block-end", block={"type": "x", "stream": [START, RUN, RUN, USAGE, FINISH]}),
]


def rows_of(lines):
    projector = Projector(State.start("s", False, 0))
    projector.feed(decode.decode_events(lines, projector.report))
    return msgspec.json.encode([projector.take_rows(), projector.state.damage])


@settings(max_examples=300)
@given(st.lists(st.sampled_from(RECORDS), max_size=4), st.lists(st.sampled_from(RECORDS), max_size=2), st.booleans())
@example([], [], False)
def test_the_rows_are_the_same_for_any_stream(monkeypatch, middle, end, is_nested_too):
    parts = [{"type": "tool-call", "arguments": {"a": 1, "stream": USUAL}}] if is_nested_too else []
    log = Log("s").start_turn().answer("Hi", usage=None, parts=parts, stream=[START, RUN, *middle, USAGE, FINISH, *end])
    lines = b"".join(log.emit("plugin/note", {"a": 1, "stream": USUAL}).texts()[1:])
    shortened = rows_of(lines)
    with monkeypatch.context() as patch:
        patch.setattr(decode, "without_stream_middles", lambda whole: whole)
        assert rows_of(lines) == shortened


def test_the_usual_stream_does_lose_its_middle():
    lines = b"".join(Log("s").answer("Hi", stream=USUAL).texts()[1:])
    kept = msgspec.json.decode(without_stream_middles(lines))["data"]["stream"]
    assert kept == [START, {"type": "text-chunks", "time0": 2}, USAGE, FINISH]
