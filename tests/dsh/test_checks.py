"""The check of one log names each kind of damage, and nothing in a sound log."""

import io
import json

import pytest
from dshdb.dsh.log.checks import check_log
from hypothesis import given, settings
from hypothesis import strategies as st

from .. import damage
from ..builder import Log, frame, line
from ..damage import FORMATS, begun, sound_log

FOUND_AS = {
    "two_writers": {"misnumbered"},
    "closers_then_tail": {"misnumbered"},
    "block_twice": {"misnumbered"},
    "plugin_event": {"unknown_event"},
    "call_never_started": {"unanswered_call"},
    "one_frame": {"shared_header_frame"},
    "flipped_byte": {"bad_frame"},
    "lost_answer": {"bad_frame"},
    "lost_retry": {"bad_frame"},
    "missing_image": set(),  # that is not in the log
    "several_in_a_fork": {"unanswered_call", "unknown_event", "lone_surrogate", "zero_tail"},
}


def kinds_in(data, is_zstd=True):
    return {fault.kind for fault in check_log(io.BytesIO(data), is_zstd)}


@pytest.mark.parametrize("name", damage.KINDS)
def test_each_kind_of_damage_is_named_as_what_it_is(home, name):
    for version in damage.KINDS[name].formats:
        assert kinds_in(damage.add_damaged(home, name, version).read_bytes()) == FOUND_AS.get(name, {name})


@pytest.mark.parametrize("version", range(5))
def test_a_sound_log_has_no_fault(version):
    log = sound_log("s", version).start_turn().say("Again").fail().answer("Done").end_turn()
    for each in (log, log.fork("f"), log.subagent("c").turn(), begun("open", version).ask("Hm").reply("Wait", "a")):
        assert kinds_in(each.data()) == kinds_in(each.data(plain=True), is_zstd=False) == set()


@pytest.mark.parametrize("version", FORMATS)
def test_a_newer_hosts_event_is_a_note(version):
    log = sound_log("s", version).emit("workspace-root/change", {"cwd": "/p"}).emit("later/still", {})
    assert [fault.is_note for fault in check_log(io.BytesIO(log.data()), True)] == [True]


def test_a_chat_apps_message_is_no_fault():
    assert kinds_in(Log("s").turn().say("Hi", source="im").data()) == set()
    assert kinds_in(Log("s", version=0).turn().say("Hi", source="im").data()) == {"newer_host"}


def replacing(first, last, cited):
    def edit(log):
        span = {"op": "replace", "startSeq": first, "endSeq": last}
        message = {"id": "m", "role": "user", "content": [], "source": {"kind": "notes"}}
        return log.emit("user/message", message, surfaceOp=span, sourceEventSeqs=cited)

    return edit


# After one turn, the surface is the system message 2, the prompt 3 and the answer 4.
EDITS = [
    (replacing(3, 4, [[3, 4]]), set()),
    (replacing(3, 4, [3]), {"bad_reference"}),
    (replacing(2, 4, [[2, 4]]), {"bad_reference"}),
    (replacing(3, 5, [[3, 5]]), {"bad_reference"}),
    (lambda log: log.emit("turn/start", {"turn": 3}), {"out_of_order"}),
    (lambda log: log.emit("step/start", {"turn": 1, "step": 2}), {"out_of_order"}),
    (lambda log: log.emit("command/done", {"commandId": "c", "kind": "success"}), {"out_of_order"}),
    (lambda log: log.emit("compaction/end", {"compactionId": "c", "turn": None}), {"out_of_order"}),
    (lambda log: log.emit("compaction/start", {"compactionId": "c", "turn": None}).turn(), {"out_of_order"}),
    (lambda log: log.start_turn().result("never-asked", "ok"), {"out_of_order"}),
    (lambda log: log.start_turn().call("c").result("c", "").start_step().call("c"), {"repeated_call_id"}),
    (lambda log: log.emit("plan/mode", {}, colour="red"), {"extra_member"}),
    (lambda log: log.emit("user/message", {"id": "m"}, surfaceOp="append"), {"bad_event"}),
    (lambda log: log.raw(b"not JSON\n").turn(), {"bad_line"}),
    (lambda log: log.emit("plugin/note", {"half": "\ud83d"}, ignorable=True), set()),
]


@pytest.mark.parametrize(("edit", "expected"), EDITS)
def test_the_hosts_other_rules(edit, expected):
    assert kinds_in(edit(Log("s").turn()).data()) == expected


def test_the_earliest_hosts_loose_messages_are_sound():
    log = Log("s", version=0).start_turn()
    log.emit("user/message", {"content": [], "source": {"kind": "user"}}, surfaceOp="append")
    answer = {**log.at, "content": [], "provenance": {"provider": "p", "model": "m"}}
    assert kinds_in(log.emit("assistant/message", answer, surfaceOp="append").end_turn().data()) == set()


def test_a_cut_log_ends_early_and_a_wrong_header_is_named():
    assert kinds_in(sound_log("s").data()[:-9]) == {"ends_early"}
    assert kinds_in(Log("s", colour="red").data()) == kinds_in(frame(b"no header\n")) == {"bad_header"}


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(FORMATS), st.data(), st.sampled_from([None, -1, "", [], [[]], {}, 1.5, True]))
def test_no_odd_value_stops_the_check(version, data, odd):
    header, *events = map(json.loads, sound_log("s", version).data(plain=True).splitlines())
    target = data.draw(st.sampled_from([each for each in damage.objects_in(events) if each]))
    target[data.draw(st.sampled_from(sorted(target)))] = odd
    faults = check_log(io.BytesIO(b"".join(map(line, [header, *events]))), is_zstd=False)
    assert all(str(fault.why) for fault in faults)
