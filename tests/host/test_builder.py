"""The real host accepts what the builder writes, so the other tests run on logs that could be real."""

import json
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
import zstandard

from ..builder import DAY, T0, Home, Log, png
from ..conftest import ROOT
from ..namespaces import needs_namespaces
from .real_host import read, talk, turn

pytestmark = [
    pytest.mark.slow,
    needs_namespaces,
    pytest.mark.skipif(not find_spec("deepseek_harness"), reason="needs the `host` extra"),
]


def events_in(log_file):
    with zstandard.open(log_file, "rb") as file:
        _header, *events = map(json.loads, file.read().splitlines())
    return events


def message_ids(events):
    kinds = ("user/message", "assistant/message", "tool/result")
    return [event["data"].get("message", event["data"])["id"] for event in events if event["type"] in kinds]


def assert_host_reads_everything(home):
    """The host may add events, such as the end of a turn that was left open, but only after those in the file."""
    written = {path.parent.name: events_in(path) for path in home.path.glob("sessions/*/*/session.v4.jsonl.zstd")}
    histories = read(home)
    assert set(histories) == set(written) == home.present()
    for session_id, events in written.items():
        assert histories[session_id][: len(events)] == events, session_id


def logs_using_every_method(home, version):
    def new(name):
        return Log(f"{name}-v{version}", str(Path.home()), version)

    injected = "runtime-context" if version >= 4 else "plugin"
    chat = new("chat").turn("Hello 你好", reasoning="Hm").title("First").title("Second", "provider")
    chat.start_turn().say("Look", home.image(png("red"))).say("It is Monday.", source=injected)
    chat.answer("A red square", usage=None).end_turn().title("Third", "user")

    tools = new("tools").start_turn().say("Run them").answer("Both at once")
    tools.call("a").call("b").result("b", "two", home.image(png("blue"))).result("a", "one")
    tools.start_step().tool("No such file", "read", '{"file_path": "a.py"}', is_error=True)
    tools.start_step().answer("Done").end_turn()

    retries = new("retries").start_turn().say("Try").fail().fail({"inputTokens": 3, "outputTokens": 0}, "RATE_LIMIT")
    retries.answer("At last").end_turn().start_turn().say("Again").fail().end_turn("aborted", reason={"kind": "user"})

    logs = [
        chat,
        tools,
        retries,
        chat.fork(f"fork-v{version}").turn("Another way"),
        chat.subagent(f"labelled-v{version}", "Count the squares").turn(),
        chat.subagent(f"unlabelled-v{version}").turn(),
        new("moved").turn().as_of(T0 / 1000 - DAY),
        new("unfinished").start_turn().say("Wait").answer("Waiting").call("open"),
    ]
    if version >= 2:  # earlier hosts had no uploads
        logs.append(new("upload").turn("Sum it", home.upload(f"format,{version}\n".encode())))
    return logs


def test_the_example_home(tmp_path):
    assert_host_reads_everything(Home(shutil.copytree(ROOT / "fixtures/home", tmp_path / "example")))


def test_every_builder_method_in_the_newest_format(home):
    for log in logs_using_every_method(home, 4):
        home.add(log)
    assert_host_reads_everything(home)


@pytest.mark.parametrize("version", [0, 3])
def test_every_builder_method_in_an_older_format(home, version):
    """The host converts these as it reads them, and renumbers the events, so only the messages are compared."""
    written = {log.id: events_in(home.add(log)) for log in logs_using_every_method(home, version)}
    histories = read(home)
    assert set(histories) == set(written)
    for session_id, events in written.items():
        expected = message_ids(events)
        assert message_ids(histories[session_id])[: len(expected)] == expected, session_id


def test_a_session_with_a_picture_can_be_continued(home):
    log = Log("session-picture", str(Path.home())).start_turn().say("What is this?", home.image(png("red")))
    home.add(log.answer("Let me see").tool("a.txt").start_step().answer("A red square").end_turn())
    (sent,) = talk(home, turn(log.id, "Are you sure?"))
    for earlier in ("What is this?", '"type": "image"', "a.txt", "A red square"):
        assert earlier in sent
    assert_host_reads_everything(home)
