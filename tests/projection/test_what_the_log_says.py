"""Facts that the host logs in passing: who typed, which model answered, and what the model no longer sees."""

import json

import pytest

from ..builder import Log, line, png, text
from ..client import Client


def said(log, words, source, op="append"):
    return log.emit("user/message", {"content": [text(words)], "source": source}, surfaceOp=op).flush()


def test_the_model_that_served_a_call(dsh, home):
    log = Log("s", model="alias").turn().start_turn().answer("Hi")
    answer = json.loads(log.batches[-2][-1])
    answer["data"]["message"]["source"]["replayState"] = {"response": {"responseModel": "real-7"}}
    log.batches[-2][-1] = line(answer)
    home.add(log)
    assert dsh.sql("select model, served_model from model_calls order by seq") == [("alias", None), ("alias", "real-7")]


def test_a_person_can_type_to_a_subagent_and_answer_a_question(dsh, home):
    parent = said(Log("parent").turn("A prompt"), "An answer", {"kind": "user-question-reply"})
    home.add(parent.say("Context", source="plugin"))
    home.add(said(parent.subagent("helper").turn("A brief"), "A nudge", {"kind": "user", "rpcId": "7"}))
    assert dsh.column("select text from blocks where is_human order by text") == ["A nudge", "A prompt", "An answer"]


def test_pictures_are_shown_in_the_order_of_their_message(dsh, home):
    colours = ["red", "green", "blue", "black", "white"]
    home.add(Log("s").turn("Look", *(home.image(png(colour), name=colour) for colour in colours)))
    assert [part["name"] for part in dsh.json("show", "s")["blocks"][0]["attachments"]] == colours


SHOWN = "select text from blocks where not is_replaced order by position"


def replace(log, words, first, last):
    names = ("startSeq", "endSeq") if log.version >= 3 else ("start", "end")
    return said(log, words, {"kind": "plugin"}, {"op": "replace", **dict(zip(names, (first, last), strict=True))})


@pytest.mark.parametrize("version", [0, 4])
def test_a_summary_stands_in_the_place_of_what_it_replaced(dsh, home, version):
    log = Log("s", version=version).say("a").say("b").say("c").flush()
    home.add(log)
    assert dsh.column(SHOWN) == ["a", "b", "c"]
    home.add(replace(log, "a and b", 0, 1).say("d").say("e").flush())
    assert dsh.column(SHOWN) == ["c", "a and b", "d", "e"]
    home.add(replace(log, "c and d", 2, 4))
    assert dsh.column(SHOWN) == ["a and b", "e", "c and d"]
    home.add(replace(log, "a to d", 3, 6))
    assert dsh.column(SHOWN) == ["e", "a to d"]


def test_a_pruned_result_hides_no_block_and_parquet_agrees(dsh, home, tmp_path):
    log = Log("s").start_turn().say("Kept").answer("Running").call("c").result("c", "Long")
    result_seq = log.seq - 1
    log.result("c", "Short", op={"op": "replace", "startSeq": result_seq, "endSeq": result_seq}).say("Withdrawn")
    home.add(replace(log, "Rewound", log.seq - 1, log.seq - 1))
    assert dsh.column(SHOWN) == ["Kept", "Running", None, "Rewound"]
    dsh.run("parquet", tmp_path / "lake")
    assert Client(home, tmp_path / "lake" / "catalog.duckdb").column(SHOWN) == dsh.column(SHOWN)
