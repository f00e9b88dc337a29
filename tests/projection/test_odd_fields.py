"""One odd field costs only that field."""

import copy
import json

import pytest
from dshdb.dsh.log.decode import decode_events
from dshdb.projection.fold import Projector, State
from msgspec import Raw, structs

from ..builder import Log, frame, line, png, text

pytestmark = pytest.mark.thorough

# JSON can say these, but Python cannot write them.
UNWRITABLE = {"<1e999>": "1e999", "<huge>": "9" * 5_000, "<deep>": "[" * 1_200 + "]" * 1_200}
ODD_VALUES = [-400, 1.5, 10**15, 10**30, *UNWRITABLE, None, True, "words", {"an": "object"}, ["a list"]]
# Fields that later events refer to, or carry on from. Each may change these columns of other rows, and no others.
SHARED = {"turn", "step", "started_at", "provider", "model", "position", "block_position"}


def busy_events(home, version):
    log = Log("s", version=version).request_header().start_turn().say("Look", home.image(png("red")))
    log.fail({"inputTokens": 3}).answer("Looking", reasoning="Hm").tool("out\n[exit code: 1]", meta={"path": "a"})
    log.end_turn().title("Title").emit("compaction/summary", {"summary": [text("So far")], "usage": {"inputTokens": 9}})
    return [json.loads(event) for batch in log.turn("Again").batches for event in batch]


def places(value, above=()):
    inside = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in inside:
        yield (*above, key)
        yield from places(item, (*above, key))


def changed(event, place, odd):
    holder = event = copy.deepcopy(event)
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = odd
    return event


def as_lines(events):
    lines = b"".join(map(line, events))
    for name, value in UNWRITABLE.items():
        lines = lines.replace(f'"{name}"'.encode(), value.encode())
    return lines


def project(events):
    projector = Projector(State.start("s", is_subagent=False, cut=0))
    projector.feed(decode_events(as_lines(events), projector.report))
    projector.finish()
    rows = [
        {"table": table} | {name: bytes(v) if isinstance(v, Raw) else v for name, v in structs.asdict(row).items()}
        for table, found in structs.asdict(projector.rows).items()
        for row in found
    ]
    return rows, projector.state


def is_made_from(row, event):
    """A few rows join several events: a turn's start and end, a call and its result, a stream and its message."""
    joins = {"turns": "turn/", "tool_calls": "tool/", "model_calls": "assistant/"}
    is_joined = row["table"] in joins and event["type"].startswith(joins[row["table"]])
    is_own_event = row["table"] == "events" and row["position"] == event["seq"]
    # A result whose call cannot be found is kept in `events` instead.
    is_its_result = event["type"] == "tool/call" and row.get("type") == "tool/result"
    is_same_turn = is_joined and row["turn"] == event["data"]["turn"]
    return row.get("seq") == event["seq"] or is_own_event or is_its_result or is_same_turn


def without_shared(row):
    return {name: value for name, value in row.items() if name not in SHARED}


@pytest.mark.parametrize("version", [0, 4])
def test_whichever_field_is_odd_every_other_row_stays(home, version):
    events = busy_events(home, version)
    (expected, _), tried = project(events), 0
    for number, event in enumerate(events):
        others = [without_shared(row) for row in expected if not is_made_from(row, event)]
        for place in set(places(event)) - {("type",), ("data",)}:  # without these, nothing of the event is left
            for odd in ODD_VALUES:
                rows, state = project([*events[:number], changed(event, place, odd), *events[number + 1 :]])
                found = list(map(without_shared, rows))
                assert state.damage is None, (event["type"], place, odd)
                assert [row for row in others if row not in found] == [], (event["type"], place, odd)
                tried += 1
    assert tried > 2_000


@pytest.mark.parametrize("odd", ODD_VALUES, ids=str)
def test_whichever_field_is_odd_the_catalog_loads_it(dsh, home, odd):
    events, count = busy_events(home, 4), 0
    for number, event in enumerate(events[:-5]):
        for place in set(places(event)) - {("type",), ("data",)}:
            log, count = Log(f"s{count}"), count + 1
            odd_events = [*events[:number], changed(event, place, odd), *events[number + 1 :]]
            home.add(log, data=log.data() + frame(as_lines(odd_events)))
    assert dsh.sql("select log_status, count(*) from sessions group by 1") == [("ok", count)]
    last_turn = "select count(*) from model_calls where turn = 2 and total_tokens = 120 and seq >= ?"
    assert dsh.value(last_turn, len(events) - 5) == count
    assert dsh.value("select count(*) from blocks where text = 'Again'") == count


def test_an_odd_value_beside_an_attachment_costs_only_itself(dsh, home):
    picture, header = home.image(png("red")), {"config": {"provider": "p", "model": "m"}, "odd": "<odd>"}
    values = ["9" * 5_000, *("[" * depth + "]" * depth for depth in (*range(880, 1_010, 3), 20_000))]
    for number, odd in enumerate(values):
        log = Log(f"s{number}").turn().emit("plugin:x", {"odd": "<odd>", "shot": picture}, ignorable=True)
        log.emit("request/header", {"header": header}).start_turn().say("Go").answer("Yes")
        log.tool("out", arguments={"odd": "<odd>"}, meta={"odd": "<odd>", "shot": picture}).end_turn()
        home.add(log, data=b"".join(frame(text.replace(b'"<odd>"', odd.encode())) for text in log.texts()))
    assert dsh.sql("select log_status, count(*) from sessions group by 1") == [("ok", len(values))]
    assert dsh.value("select count(*) from attachment_refs") == 2 * len(values)
    assert dsh.value("select sum(total_tokens) from calls") == 240 * len(values)


def test_negative_counts_are_zero_fractions_are_rounded_and_huge_ones_are_left_out(dsh, home):
    usage = {"inputTokens": -400, "outputTokens": 19.6, "cacheReadTokens": "5000", "cacheWriteTokens": 10**15}
    home.add(Log("s").turn(usage=usage).title("Mine"))
    assert dsh.sql("select columns('_tokens$') from model_calls") == [(0, 20, 5000, 0, 0, 5020)]
    assert dsh.sql("select log_status, title from sessions") == [("ok", "Mine")]
    assert dsh.column("select text from blocks where kind = 'assistant'") == ["Hi"]


def test_a_schedule_with_an_odd_field_still_protects_its_session(dsh, home):
    home.add(Log("s").turn().emit("schedule/change", {"operation": "create", "schedule": "daily"}))
    assert dsh.sql("select log_status, has_logged_schedule from sessions") == [("ok", True)]
