"""Joining a result to its call costs the same however many calls are open."""

import sys

import msgspec
import pytest
from dshdb.dsh.log.events import Step
from dshdb.projection.rows import ToolCallRow
from dshdb.projection.tools import OpenCalls


def call(seq, call_id, step=1):
    return ToolCallRow("s", None, seq, 1, step, call_id, "bash", None, False, None)


def lines_run(action):
    """How many lines of Python the action runs."""
    count = 0

    def trace(*_):
        nonlocal count
        count += 1
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        action()
    finally:
        sys.settrace(earlier)
    return count


@pytest.mark.parametrize(
    ("make_call", "make_result", "is_answered"),
    [
        pytest.param(lambda n: call(n, f"c{n}"), lambda n: (None, Step(1, 1), [n]), True, id="results without an id"),
        pytest.param(lambda n: call(n, f"c{n}"), lambda n: (None, Step(1, 1)), False, id="results that name nothing"),
        pytest.param(lambda n: call(n, "c", step=n), lambda n: ("c", Step(1, n)), True, id="one id in every step"),
        pytest.param(lambda n: call(n, "c"), lambda n: ("c", Step(2, 1)), False, id="results of another turn"),
    ],
)
def test_ten_times_the_calls_take_ten_times_the_work(make_call, make_result, is_answered):
    def join(count):
        calls = OpenCalls()
        for number in range(count):
            calls.add(make_call(number))
        for number in reversed(range(count)):
            assert calls.take(*make_result(number)) == (make_call(number) if is_answered else None)

    assert lines_run(lambda: join(1000)) < 11 * lines_run(lambda: join(100))


def test_calls_that_share_an_id_are_answered_in_order_after_a_checkpoint():
    calls = OpenCalls()
    for seq in (1, 2, 3):
        calls.add(call(seq, "c"))
    assert calls.take(None, Step(), [2]).seq == 2

    resumed = msgspec.json.decode(msgspec.json.encode(calls), type=OpenCalls)
    resumed.add(call(4, "c"))
    assert resumed.latest("c").seq == 4
    assert resumed.take(None, Step(), [2]) is None
    assert [resumed.take("c", Step(1, 1)).seq for _ in range(3)] == [1, 3, 4]
    assert (resumed.all(), resumed.latest("c")) == ([], None)
