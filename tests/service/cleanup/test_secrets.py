"""`secrets` says where each secret is, and never what it is."""

import pytest

from ...builder import Log

KEY, PASSWORD, RANDOM = "sk-" + "7d1e9a4c2b8f4e6a9c3d5b7f1a0e2c48", "Mule7stone42", "Zq8Lw3Xb9Rt2Nc7Vm4Hd6Jf1Gs5YpKa0"


@pytest.fixture(autouse=True)
def history(home):
    pasted = Log("pasted").turn(f"use {KEY}").title(f"use {KEY}"[:30])
    helper = pasted.subagent("helper").turn().start_turn().say("Look").tool(f"API_KEY={KEY}\nDB_PASSWORD={PASSWORD}")
    for log in (pasted, helper, pasted.fork("fork"), Log("alone").turn(f"try {PASSWORD}"), Log("shape").turn(RANDOM)):
        home.add(log)
    home.add(Log("clean").turn())


def test_each_secret_is_listed_once_for_each_conversation_that_holds_it(dsh):
    listed = [(row["kind"], row["value"], row["session_key"], row["providers"]) for row in dsh.json("secrets")]
    assert sorted(listed) == [
        ("named_password", "********", "alone", ["deepseek"]),
        ("named_password", "********", "pasted", ["deepseek"]),
        ("sk_key", "sk-7…2c48", "fork", ["deepseek"]),
        ("sk_key", "sk-7…2c48", "pasted", ["deepseek"]),
    ]


def test_a_match_by_shape_alone_feeds_no_delete_unasked(dsh):
    assert sorted(dsh.ids("secrets")) == ["alone", "fork", "pasted"]
    assert "1 more token only looks random" in dsh.run("secrets").stderr
    assert "shape" in dsh.ids("secrets", "--all")


@pytest.mark.parametrize("chosen", ["table", "json", "csv"])
def test_no_format_shows_one(dsh, chosen):
    shown = dsh.run("secrets", "--all", "--format", chosen).output
    assert "pasted" in shown
    assert [secret for secret in (KEY[4:14], PASSWORD, RANDOM[4:14]) if secret in shown] == []


def test_what_no_model_call_followed_was_sent_nowhere(dsh, home):
    home.add(Log("unsent").start_turn().say("PGPASSWORD=Other9horse1"))
    assert [row["providers"] for row in dsh.json("secrets") if row["session_key"] == "unsent"] == [[]]
