import pytest

from ..builder import Log


@pytest.fixture(autouse=True)
def sessions(home):
    log = Log("s").start_turn().say("请解释会话日志的格式").say("injected needle", source="plugin")
    log.answer("x" * 100 + " Ärger at 50% (a.b) " + "y" * 100, reasoning="pondered").tool("printed").end_turn()
    for each in (log.title("Roadmap"), log.subagent("helper").turn("delegated"), log.fork("fork").title("Other")):
        home.add(each)


def test_what_is_searched(dsh):
    for words, kinds in {
        "会话日": ["user"],
        "äRGER": ["assistant"],
        "roadmap": ["title"],
        "(a.b)": ["assistant"],
        "a_b": [],
        "5.%": [],
        "5.% --regex": ["assistant"],
        "needle": [],
        "pondered": [],
        "pondered --reasoning": ["reasoning"],
        "printed": [],
        "printed --tools": ["tool"],
        "会话日 --inherited": ["user", "user"],
        "'--": [],
    }.items():
        assert [hit["kind"] for hit in dsh.json("search", *words.split())] == kinds, words


def test_hits_have_snippets_and_belong_to_their_conversation(dsh):
    (hit,) = dsh.json("search", "ärger")
    assert hit["snippet"].startswith("…xxx") and "Ärger at 50%" in hit["snippet"] and hit["snippet"].endswith("yyy…")
    assert dsh.run("search", "delegated").stdout == "s  Roadmap\n  user #0 in helper: delegated\n"


def test_a_bad_pattern_names_the_cause(dsh):
    assert "missing )" in dsh.error("search", "(", "--regex")
