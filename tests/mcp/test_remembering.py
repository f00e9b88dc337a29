"""What a model needs to remember well, and that none of it shows what is closed or masked."""

import json

from ..builder import Log
from .calling import tools_of

PASSWORD = "Vq8heron31Tz"


def test_the_latest_hit_is_shown_and_the_asking_conversation_comes_last(dsh, home):
    log = Log("past")
    for number in range(6):
        log.turn(f"rounding rule, draft {number}")
    home.add(log.turn("in the end, no rounding"))
    asking = Log("asking").start_turn().say("rounding rule? rounding rule!")
    home.add(asking.call("c", "mcp__history__search", json.dumps({"text": "rounding rule"})))
    call = tools_of(dsh)
    past, present = call("search", text="rounding rule").quoted
    assert (past["key"], present["is_this_conversation"]) == ("past", True)
    assert max(past["hits"], key=lambda hit: hit["position"])["text"] == "in the end, no rounding"
    assert all(hit["time"] for hit in past["hits"])
    (only,) = call("search", text="rounding rule", within="past").quoted
    assert len(only["hits"]) == 7
    assert call("read", key="last").quoted[0]["key"] == call("recent").quoted[0]["key"]


def test_no_tool_shows_a_secret_or_a_closed_workspace(dsh, home):
    for key, folder, content in (("open", "/shop", f"DB_PASSWORD={PASSWORD}\n"), ("closed", "/diary", "tangerine\n")):
        written = json.dumps({"file_path": "/shop/.settings", "content": content})
        prompt = f"Keep {content.split('=')[-1]}"
        home.add(Log(key, folder).start_turn().say(prompt).tool("ok", "write", written).end_turn().title(prompt))
    call = tools_of(dsh, "/shop")
    assert [row["path"] for row in call("files").quoted] == ["/shop/.settings"]
    for answer in (
        call("recent"),
        call("outline", key="open"),
        call("search", text="keep settings", tools=True),
        call("files", path=".settings"),
        call("files", path=".settings", number=1),
    ):
        assert "[REDACTED]" in answer.text
        assert [text for text in (PASSWORD[:6], "tangerine", '"closed"') if text in answer.text] == []
    assert call("search", text=PASSWORD[:7], tools=True).text == call("search", text="Zk8wyvr", tools=True).text
