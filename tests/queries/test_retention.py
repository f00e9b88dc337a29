import os
from datetime import UTC, datetime

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ..builder import DAY, Log

NOW = datetime(2026, 6, 1, tzinfo=UTC)
REASONS = "select session_key, keep_reason from retention_all(keep := ?, days := ?, as_of := ?)"


def add(home, log, days, **options):
    moment = NOW.timestamp() - days * DAY
    os.utime(home.add(log.as_of(moment), **options), (moment, moment))
    return log


def reasons(dsh, keep, days):
    return dict(dsh.sql(REASONS, keep, days, NOW))


def test_the_newest_of_each_workspace_stay_and_the_cutoff_is_strict(dsh, home):
    for name, cwd, days in [("a", "/x", 1), ("b", "/x", 30), ("c", "/x", 30.0001), ("lone", "/y", 400)]:
        add(home, Log(name, cwd), days)
    assert reasons(dsh, 1, 30) == {"a": "recent", "b": "age", "c": None, "lone": "recent"}


def test_ties_go_by_id_and_a_pin_takes_a_place_among_the_newest(dsh, home):
    for name in ("c", "B", "a"):
        add(home, Log(name), 50)
    home.index(pinned=["a"], archived=["c"])
    assert reasons(dsh, 2, 30) == {"a": "pinned", "B": "recent", "c": None}


def test_a_group_is_as_new_and_as_pinned_as_any_member_but_a_fork_is_no_member(dsh, home):
    fresh, guarded, forked = (add(home, Log(name).turn(), 90) for name in ("fresh", "guarded", "forked"))
    add(home, fresh.subagent("young"), 1)
    add(home, guarded.subagent("pinned"), 90)
    add(home, forked.fork("fork"), 1)
    home.index(pinned=["pinned"])
    assert reasons(dsh, 0, 30) == {"fresh": "age", "guarded": "pinned", "forked": None, "fork": "age"}


def test_what_is_not_understood_stays(dsh, home):
    add(home, Log("future", version=99), 90)
    add(home, Log("garbled"), 90, data=b"garbage")
    os.utime(home.add(Log("undated")), (0, 0))
    home.index(app=["gone"])
    assert reasons(dsh, 0, 30) == {
        "future": "unreadable",
        "garbled": "unreadable",
        "undated": "age_unknown",
        "gone": "missing",
    }


def test_groups_are_ranked_before_any_filter_and_bytes_cover_the_group(dsh, home):
    add(home, Log("newest"), 40)
    old = add(home, Log("old").title("Match"), 50)
    add(home, old.subagent("helper"), 50)
    (row,) = dsh.json("retention", "--keep", 1, "--match", "match")
    size = sum(len(data) for path, data in home.files("sessions").items() if "newest" not in path)
    assert (row["session_key"], row["bytes"]) == ("old", size)
    assert [row["keep_reason"] for row in dsh.json("retention", "--keep", 1, "--all")] == [None, "recent"]
    assert "kept sessions" in dsh.error("retention", "--all", "--format", "ids", status=2)


@pytest.mark.parametrize("arguments", ["keep := -1", "days := null"])
def test_a_senseless_rule_is_an_error(dsh, home, arguments):
    add(home, Log("s"), 90)
    with pytest.raises(duckdb.Error, match="zero or more"):
        dsh.sql(f"from retention({arguments})")


@pytest.mark.slow
@settings(max_examples=12)
@given(st.lists(st.tuples(st.sampled_from("xy"), st.sampled_from([1, 30, 31, 60]), st.integers(0, 5)), max_size=12))
def test_kept_and_candidate_rows_partition_the_groups(new_client, specs):
    client, groups, pins, head = new_client(), {}, [], None
    for number, (cwd, days, role) in enumerate(specs):
        name, is_member = f"s{number:02}", head and role < 2
        log = add(client.home, head.subagent(name) if is_member else (head := Log(name, f"/{cwd}")), days)
        groups.setdefault(head.id, []).append((days, log))
        pins += [name] * (role in (0, 5))
    client.home.index(pinned=pins)
    ages = {key: min(days for days, _ in members) for key, members in groups.items()}
    with client.connect() as connection:
        for keep, days in [(0, 0), (1, 30), (3, 30)]:
            expected = set()
            for cwd in ("/x", "/y"):
                ranked = sorted((key for key in groups if groups[key][0][1].cwd == cwd), key=ages.get)
                expected |= {k for k in ranked[keep:] if ages[k] > days and not any(m.id in pins for _, m in groups[k])}
            every = connection.execute(REASONS, [keep, days, NOW]).fetchall()
            chosen = connection.execute("from retention(keep := ?, days := ?, as_of := ?)", [keep, days, NOW])
            assert sorted(key for key, _ in every) == sorted(groups)
            assert {row[0] for row in chosen.fetchall()} == {key for key, why in every if why is None} == expected
