"""A slip on the command line or in a policy selects no more than was meant."""

import pytest
from dshdb import BadInput
from dshdb.policy.parsing import parse_policy
from dshdb.units import parse_age, parse_size_with_unit

from ..builder import Log

PRUNE = ("prune", "--keep", "0", "--older-than", "0", "--yes")


def test_an_option_is_never_taken_for_something_else(dsh, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    home.add(Log("s").turn(), days_old=90)
    for arguments, cause in {
        (*PRUNE, "--output", "--dry-run"): "--output needs a value",
        (*PRUNE, "--output", "--dryrun"): "--output needs a value",
        (*PRUNE, "-yo", "--dry-run"): "-yo needs a value",
        (*PRUNE, "--vouch", "--backup"): "--vouch needs a value",
        (*PRUNE, "--ignore-schedule", "--keep=5"): "--ignore-schedule needs a value",
        (*PRUNE, "--grace", "30d", "--grace", "0"): "more than once",
        (*PRUNE, "--min-size", "100"): "has no unit",
        ("--output", "--no-sync", *PRUNE): "--output needs a value",
        ("trash", "--output", "--help", "empty", "--yes"): "--output needs a value",
        ("delete", "s", "--yes", "\u2014dry-run"): "another kind of dash",
        ("delete", "--yes", "--", "s", "--dry-run"): "stands after --",
        ("clean", "--yes", "--policy", "a.toml", "--policy", "b.toml"): "more than once",
    }.items():
        assert cause in dsh.error(*arguments, status=2)
    assert home.present() == {"s"}


def test_a_value_that_looks_like_an_option_can_still_be_given(dsh, home):
    home.add(Log("s").turn().title("What --dry-run does"))
    assert dsh.ids("list", "--match=--dry-run") == ["s"]


def test_match_takes_an_id_only_by_its_start(dsh, home):
    home.add(Log("session-7e62-2024").turn().title("Cooking"))
    home.add(Log("session-95bb-2024", version=99))  # its id stands in for its title
    for text in ("session", "session-", "2024", "e62", "-"):
        assert dsh.ids("list", "--match", text) == [], text
    for text in ("7E6", "session-7e62", "session-7e62-2024"):
        assert dsh.ids("list", "--match", text) == ["session-7e62-2024"], text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("max_size = 2048", "has no unit"),
        ("max_size = 5_000_000_000", "has no unit"),
        ("max_size = 2.5", "has no unit"),
        ("max_size = 0", "leave the key out"),
        ("max_size = '1.500MB'", "ambiguous"),
        ("older_than = '1.000d'", "ambiguous"),
        ("older_than = -1", "not an age"),
        ("older_than = false", "not an age"),
        ("empty_trash_after = 0", "leave the key out for never"),
        ("keep = 1\noptional = true", "belongs below"),
        ("[[workspace]]\nmatch = 'a'\noptional = true", "sets nothing"),
    ],
)
def test_a_policy_value_that_may_mean_something_milder_is_refused(line, cause):
    with pytest.raises(BadInput, match=cause):
        parse_policy(line.encode(), "p")


def test_the_plain_spellings_stay():
    assert [parse_size_with_unit(text) for text in ("0", "2048B", "1.5 GB", "0.125K")] == [0, 2048, 1_500_000_000, 128]
    assert parse_age("30") == parse_age("30d")
