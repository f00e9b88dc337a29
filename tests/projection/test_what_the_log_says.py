"""Facts that the host logs in passing: who typed, which model answered, and what the model no longer sees."""

import json

from ..builder import Log, line, png, text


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
