"""A conversation's outline, its own find, and turns, questions, edits and subagents shown as what they are."""

import json

import pytest
from dshdb.service.browse import reading
from dshdb.service.browse.find_in import find_in
from dshdb.service.browse.outline import outline
from dshdb.service.context import Context

from ...builder import Log

KEY = "sk-" + "a1B2c3D4e5" * 4
QUESTION = {"questions": [{"id": "q", "question": "Round how?", "options": [{"label": "Up"}, {"label": "<Even>"}]}]}
ANSWER = {"answers": [{"id": "q", "selected": ["<Even>"], "custom": "Per line"}]}
EDIT = {"file_path": "cart.py", "old_string": "tax = 1", "new_string": "tax = 2"}


@pytest.fixture
def context(dsh, home):
    log = Log("session-a", model="deepseek-v4-flash").start_turn().say("Fix the\ntax").answer("Looking")
    log.tool(json.dumps(ANSWER), "ask_user_question", json.dumps(QUESTION))
    log.tool("Edited", "edit", json.dumps(EDIT)).tool(
        "none", "grep", json.dumps({"path": "D:\\shop", "pattern": "vat"})
    )
    log.end_turn("aborted", reason={"kind": "user"})
    log.start_turn().say("x" * 180 + f" {KEY}").fail()
    log.end_turn("error", error={"code": "AUTH", "message": f"bad key {KEY}"})
    log.start_turn().end_turn("max-tokens")
    home.add(log)
    return Context(dsh.home, dsh.db)


def test_the_outline_has_each_turn_and_masks_before_it_cuts(dsh, context):
    first, second = outline(context, "last").rows
    assert (first["prompt"], first["answer"], first["files"]) == ("Fix the tax", "Looking", ["/srv/app/cart.py"])
    assert (first["end_reason"], first["end_cause"], second["error_code"]) == ("aborted", "user", "AUTH")
    assert KEY[:12] in second["prompt"]
    assert KEY[:12] not in str(outline(context, "a", redact=True).rows)
    shown = dsh.run("show", "a", "--outline").stdout
    assert "! The user cancelled this turn." in shown
    assert "1 × /srv/app/cart.py" in shown


@pytest.mark.parametrize("form", ["terminal", "a.md", "a.html"])
def test_every_form_shows_questions_edits_and_endings(dsh, context, tmp_path, form):
    def shown(*options):
        if form == "terminal":
            return dsh.run("show", "a", "--redact", *options).stdout
        dsh.run("show", "a", "--redact", "--output", tmp_path / form, *options)
        return (tmp_path / form).read_text("utf-8")

    whole, dialogue = shown(), shown("--dialogue")
    assert "- tax = 1" in whole
    assert "+ tax = 2" in whole
    for text in (whole, dialogue):
        assert ("✓ &lt;Even&gt;" if form == "a.html" else "[x] <Even>") in text
        said = ["Round how?", "Per line", "The user cancelled", "This turn failed: AUTH: bad key", "output limit"]
        assert sorted(said, key=text.index) == said
        assert KEY not in text
    assert "tax = 2" not in dialogue


def test_find_reads_tool_calls_as_a_person_does(context):
    assert find_in(context, "a", "TAX").positions == [0, 3]
    assert find_in(context, "a", "TAX", dialogue=True).positions == [0]
    assert find_in(context, "a", "d:\\shop，vat").positions == [4]
    assert find_in(context, "a", "tax elsewhere").positions == []
    assert find_in(context, "a", "tax elsewhere", hit=3).positions == [0, 3]


def test_subagents_started_together_are_linked_to_their_own_calls(dsh, home, tmp_path):
    log = Log("session-a", model="deepseek-v4-flash").start_turn().say("Split it").answer("Yes").fail()
    for name in ("left", "right"):
        log.call(name, "subagent", json.dumps({"description": "Check", "prompt": f"Check the {name}"}))
    for name in ("right", "left"):
        home.add(log.subagent(name, "Check").turn(f"Check the {name}"))
    log.result("left", "Fine").result("right", "Fine").tool("Sent", "send_message", '{"subagent_id": "left"}')
    home.add(log.answer("").end_turn())
    context = Context(dsh.home, dsh.db)
    links = [(row["position"], row["session_key"]) for row in reading.read(context, "a").delegations]
    assert links == [(2, "left"), (3, "right"), (4, "left")]
    assert reading.read(context, "right").summary["parent_position"] == 3
    assert "#0 brief" in dsh.run("show", "right").stdout

    dsh.run("show", "a", "--output", tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert [
        words for words in ("1 answer,", "at least USD", "Its 2 subagents are not included") if words not in page
    ] == []


def test_an_attachment_has_the_name_that_it_was_attached_under(dsh, home):
    upload = home.upload(b"a,b", "订单.csv")
    home.add(Log("session-a").turn("Read this", upload))
    found = reading.attachment(Context(dsh.home, dsh.db), upload["attachment"]["attachmentId"])
    assert found.name == "订单.csv"
