"""The benchmark's figures mean something only if its homes and comparisons are what they claim to be."""

import json
from collections import Counter
from statistics import median

import click
import pytest

from . import real_shape
from .__main__ import generated_home
from .corpus import frames_of, logs_of
from .first_answers import compared_tokens


def events_of(home):
    return [json.loads(row) for log in logs_of(home) for _, rows in frames_of(log) for row in rows.splitlines()]


def test_the_real_shape_has_the_proportions_of_a_real_home(tmp_path):
    home = real_shape.generate(tmp_path / "real", sessions=10)
    logs = [list(frames_of(log)) for log in logs_of(home)]
    compressed, plain = ([len(frame[side]) for log in logs for frame in log] for side in (0, 1))
    events = events_of(home)
    kinds = Counter(event["type"] for event in events)
    runs = [event["data"] for event in events if event["type"].endswith("-chunks")]
    members = [len(run.get("texts") or run["args"]) for run in runs]

    assert len(logs) == 10
    assert max(map(len, logs)) > 10 * median(map(len, logs))
    assert median(compressed) == pytest.approx(242, rel=0.2)
    assert sum(plain) / len(plain) == pytest.approx(1_375, rel=0.25)
    assert sum(plain) / sum(compressed) == pytest.approx(2.75, rel=0.15)
    assert (len(runs) + kinds["assistant/chunk"]) / len(events) == pytest.approx(0.81, abs=0.04)
    assert kinds["tool/result"] / kinds["assistant/message"] == pytest.approx(1.2, rel=0.2)
    assert median(members) == pytest.approx(13, abs=2)
    assert [len(run["dt"]) + 1 for run in runs] == members


def test_the_real_shape_is_sound_and_each_copy_counts(dsh):
    real_shape.generate(dsh.home, sessions=3, times=2)
    answers = [event for event in events_of(dsh.home) if event["type"] == "assistant/message"]
    assert len({answer["data"]["message"]["id"] for answer in answers}) == len(answers)
    assert len({answer["time"] for answer in answers}) == len(answers)

    usage = dsh.run("usage", "--format", "json")
    assert sum(day["calls"] for day in json.loads(usage.stdout)) == len(answers)
    assert "Warning" not in usage.stderr
    assert dsh.json("doctor") == []


def test_a_kept_home_is_used_again_only_with_the_same_options(tmp_path):
    (log,) = logs_of(generated_home(tmp_path, "real", sessions=1))
    log.write_bytes(b"kept")
    assert [each.read_bytes() for each in logs_of(generated_home(tmp_path, "real", sessions=1))] == [b"kept"]
    with pytest.raises(click.UsageError, match="other options"):
        generated_home(tmp_path, "real", sessions=2)


def test_a_difference_from_tokscale_is_given_by_kind():
    ours = {"input": 5_000, "output": 20}
    assert compared_tokens(ours, ours) == ("Tokens", "5,000 input, 20 output", "the same as tokscale")
    assert compared_tokens(ours, ours | {"input": 3_500})[2] == "tokscale differs: -1,500 input"
