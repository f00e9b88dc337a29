"""Rewriting one damaged log: references follow, nothing readable is lost, and what is uncertain is refused."""

import io
import json
import random

import pytest
import zstandard
from dshdb.dsh.log.checks import check_log
from dshdb.dsh.log.repairs import CannotRepair, Rewriting, verify
from hypothesis import given, settings
from hypothesis import strategies as st

from ..builder import frame, line, text
from ..damage import FORMATS, begun, objects_in, other_host, sound_log, with_flipped_byte, with_own_ids


def repaired(data):
    """The header and the events."""
    original = io.BytesIO(data)
    result = b"".join(Rewriting(original, True).content())
    verify(original, io.BytesIO(result), True)
    with zstandard.open(io.BytesIO(result), "rb") as file:
        return list(map(json.loads, file.read().splitlines()))


def of_type(events, kind):
    return [event for event in events if event["type"] == kind]


def compacted(log):
    """Replaces the second turn's two messages with a summary."""
    events = [json.loads(event) for batch in log.batches for event in batch]
    hidden = [of_type(events, kind)[-1]["seq"] for kind in ("user/message", "assistant/message")]
    span, owner = {"start": hidden[0], "end": hidden[1]}, {"compactionId": "c"}
    summary = {"summary": [text("In short")], "provider": "p", "model": "m", "shadowedTokenCount": 9}
    log.emit("compaction/start", owner | {"turn": None})
    log.emit("compaction/summary", owner | summary | {"shadowedRange": span, "shadowedSeqs": hidden})
    message = {
        "id": "s",
        "role": "user",
        "content": [text("In short")],
        "source": {"kind": "compact-checkpoint"} | owner,
    }
    replacing = {"op": "replace", "startSeq": hidden[0], "endSeq": hidden[1]}
    log.emit("user/message", message, surfaceOp=replacing, sourceEventSeqs=hidden)
    return log.emit("compaction/end", owner | {"turn": None}).flush()


def test_references_follow_their_events():
    _, *events = repaired(compacted(begun("a").first_turn(last_output=None).second_turn()).data())
    (summary,) = of_type(events, "compaction/summary")
    hidden = [events[seq]["data"] for seq in summary["data"]["shadowedSeqs"]]
    assert [data.get("message", data)["content"] for data in hidden] == [
        [text("Second question")],
        [text("Second answer")],
    ]
    for result in of_type(events, "tool/result"):
        (seq,) = result["sourceEventSeqs"]
        assert events[seq]["data"]["callId"] == result["data"]["message"]["toolCallId"]


def test_a_format_0_fork_still_begins_at_its_own_first_event():
    fork = begun("a", 0).first_turn(last_output=None).fork("fork").second_turn()
    header, *events = repaired(fork.data())
    assert header["seedLength"] == fork.header["seedLength"] + 1
    assert events[header["seedLength"] - 1]["type"] == "turn/end"


@pytest.mark.parametrize("version", FORMATS)
def test_a_plugins_event_is_mended_without_moving_any_other(version):
    log = begun("a", version).first_turn().emit("notes/saved", {}).second_turn()
    before = [json.loads(event) for batch in log.batches for event in batch]
    changed = [old["type"] for old, new in zip(before, repaired(log.data())[1:], strict=True) if old != new]
    assert changed == ["notes/saved"]


def test_closers_that_come_after_the_live_turn_are_dropped_too():
    log = begun("a").ask("First question").reply("First answer")
    closers = other_host(log).end_turn("interrupted")
    log.end_turn().batches += closers.batches
    assert [end["data"]["reason"]["kind"] for end in of_type(repaired(log.data()), "turn/end")] == ["completed"]


def test_two_hosts_that_take_turns_keep_all_their_turns():
    log = begun("a").first_turn()
    other = with_own_ids(other_host(log).ask("Other question").reply("Other answer").end_turn())
    log.second_turn().batches += [*other.batches, []]
    events = repaired(log.ask("Third question").reply("Third answer").end_turn().data())
    prompts = [event["data"]["content"][0]["text"].split()[0] for event in of_type(events, "user/message")]
    assert prompts == ["First", "Second", "Other", "Third"]


def two_hosts_in_one_turn():
    log = begun("a").ask("First question")
    other = with_own_ids(other_host(log).reply("Other answer").end_turn())
    log.reply("First answer").end_turn().batches += other.batches
    return log.data()


def results_that_fit_either_call():
    log = begun("a").ask("Go").reply("Both", "same", "same").run("same", None).run("same", None)
    return log.result("same", "one").result("same", "two").end_turn().data()


def compaction_of_a_lost_answer():
    log = compacted(sound_log("a"))
    return with_flipped_byte(log, log.place_of("Second answer") + 1)


@pytest.mark.parametrize(
    ("damaged", "reason"),
    [
        (two_hosts_in_one_turn, "interleaved"),
        (results_that_fit_either_call, "calls"),
        (compaction_of_a_lost_answer, "reference"),
        (lambda: with_flipped_byte(sound_log("a"), 0), "header"),
        (lambda: sound_log("a").emit("turn/end", {"turn": 7, "reason": {"kind": "completed"}}).data(), "still_refused"),
    ],
)
def test_what_is_not_certain_is_refused(damaged, reason):
    with pytest.raises(CannotRepair) as refused:
        repaired(damaged())
    assert refused.value.notice.code == f"repair.cannot_{reason}"


def test_text_from_a_long_damaged_frame_is_not_trusted():
    log = begun("a").first_turn(last_output=random.Random(1).randbytes(700_000).hex())
    data = bytearray(frame(line(log.header)) + frame(b"".join(log.texts()[1:])))
    data[-1] ^= 0xFF
    with pytest.raises(CannotRepair, match="no telling which of its text"):
        repaired(bytes(data))


def test_a_result_without_a_message_of_the_original_is_rejected():
    with pytest.raises(CannotRepair, match="would lack a message"):
        verify(io.BytesIO(sound_log("a").data()), io.BytesIO(begun("a").first_turn().data()), True)


def words_in(events):
    messages = [event for event in events if event["type"] in ("user/message", "assistant/message", "tool/result")]
    return {each["text"] for each in objects_in(messages) if each.get("type") == "text"}


DAMAGE = st.tuples(st.sampled_from(["flip", "repeat", "drop", "drop a line", "swap"]), st.integers(0, 999))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(FORMATS), st.lists(DAMAGE, min_size=1, max_size=3))
def test_random_damage_is_refused_or_every_readable_message_is_kept(version, damages):
    log = sound_log("a", version)
    frames = [(batch, True) for batch in log.batches if batch]  # each with whether it can be read
    for how, number in damages:
        batch, _ = frames[place := number % len(frames)]
        if how == "swap":
            frames[place], frames[place - 1] = frames[place - 1], frames[place]
        else:
            in_its_place = {
                "flip": [(batch, False)],
                "repeat": [frames[place]] * 2,
                "drop": [],
                "drop a line": [(batch[:-1], True)],
            }
            frames[place : place + 1] = in_its_place[how]
    stored = [frame(b"".join(batch)) for batch, _ in frames]
    stored = [
        data if is_whole else data[:-1] + bytes([data[-1] ^ 1])
        for data, (_, is_whole) in zip(stored, frames, strict=True)
    ]
    try:
        header, *events = repaired(frame(line(log.header)) + b"".join(stored))
    except CannotRepair:
        return
    readable = [json.loads(event) for batch, is_whole in frames if is_whole for event in batch]
    assert words_in(events) >= words_in(readable)
    spoken = words_in([event for event in events if event["type"] != "tool/result"])
    assert spoken <= words_in([json.loads(event) for batch in log.batches for event in batch])
    assert check_log(io.BytesIO(frame(line(header)) + frame(b"".join(map(line, events)))), True) == []
