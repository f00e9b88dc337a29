"""Compressing keeps the text; decompressing overwrites nothing."""

import io

import pytest
import zstandard
from dshdb.dsh import layout
from dshdb.dsh.log.reframe import dense_frames

from ...builder import Log, frame
from ...client import held_open

MIB = 1 << 20


def chatty(name, turns=20):
    log = Log(name)
    for number in range(turns):
        log.turn(f"Question {number} 问")
    return log


def frames_of(data):
    """Each frame's text, provided that it has a checksum."""
    while data:
        assert zstandard.get_frame_parameters(data).has_checksum
        decoder = zstandard.ZstdDecompressor().decompressobj()
        yield decoder.decompress(data)
        data = decoder.unused_data


def test_the_text_the_time_and_the_rows_stay(dsh, home):
    path = home.add(log := chatty("s"), days_old=50)
    modified, before = path.stat().st_mtime_ns, dsh.tables()
    (result,) = dsh.json("compress", "s", "--yes")
    header, *events = log.texts()
    assert list(frames_of(path.read_bytes())) == [header, b"".join(events)]
    assert (result["bytes"], path.stat().st_mtime_ns) == (len(log.data()) - path.stat().st_size, modified)
    assert {**dsh.tables(), "sessions": 0, "history": 0} == {**before, "sessions": 0, "history": 0}
    assert dsh.change("compress", "s") == {"s": "already_done"}
    with open(path, "ab") as file:
        file.write(frame(b"".join(log.turn("Later").texts()[-2:])))
    assert dsh.value("select count(*) from turns") == 21


def test_frames_hold_whole_lines_up_to_eight_mebibytes():
    text = b"header\n" + (b"x" * 999 + b"\n") * 18_000
    texts = list(frames_of(b"".join(dense_frames(iter(io.BytesIO(text).read1, b"")))))
    assert (b"".join(texts), texts[0], len(texts)) == (text, b"header\n", 4)
    assert all(part.endswith(b"\n") and len(part) <= 8 * MIB for part in texts)


def test_what_cannot_gain_is_skipped(dsh, home, monkeypatch):
    home.add(Log("torn"), data=chatty("torn").data()[:-5])
    home.add(Log("damaged"), data=chatty("damaged").data() + frame(b"{not json\n"))
    home.add(bare := chatty("bare"))
    monkeypatch.setattr("dshdb.executor.actions.compress.dense_frames", lambda _: [bare.data()])
    before = home.files()
    outcomes = dsh.change("compress", "torn", "damaged", "bare", status=3)
    assert outcomes == {"torn": "blocked", "damaged": "blocked", "bare": "already_done"}
    assert home.files() == before


def test_a_plain_home_stays_plain(dsh, home):
    home.add(chatty("s"), plain=True)
    assert "plain" in dsh.blocked("compress", "s")


def test_a_copy_with_other_text_never_replaces_the_log(dsh, home, monkeypatch):
    path = home.add(log := chatty("s"))
    monkeypatch.setattr("dshdb.executor.actions.compress.dense_frames", lambda _: map(frame, log.texts()[:2]))
    assert dsh.change("compress", "s", status=1) == {"s": "failed"}
    assert path.read_bytes() == log.data()


def test_the_age_rule_leaves_new_pinned_and_busy_sessions(dsh, home):
    logs = {name: chatty(name) for name in ("old", "new", "pinned", "busy")}
    paths = {name: home.add(log, days_old=1 if name == "new" else 40) for name, log in logs.items()}
    home.index(pinned=["pinned"], app=logs)
    with held_open(home, logs["busy"]):
        assert dsh.change("compress", "--older-than", "30d", status=3) == {"old": "done", "busy": "blocked"}
    assert [name for name, path in paths.items() if path.read_bytes() != logs[name].data()] == ["old"]


def test_a_session_that_the_plugin_compressed_is_read_and_unpacked(dsh, home):
    home.add_packed(log := chatty("session-p", turns=2).title("Packed"))
    question = "select title, log_status, (select sum(total_tokens) from model_calls) from sessions"
    assert dsh.sql(question) == [("Packed", "ok", 240)]
    assert dsh.change("decompress", "--all") == {"session-p": "done"}
    assert home.files() == {f"sessions/--srv-app--/session-p/{log.name()}": log.data()}
    assert dsh.sql(question) == [("Packed", "ok", 240)]
    assert dsh.change("decompress", "session-p") == {"session-p": "already_done"}


@pytest.mark.parametrize("is_same", [True, False])
def test_decompress_overwrites_nothing(dsh, home, is_same):
    home.add_packed(log := chatty("session-p", turns=2))
    path = home.add(log if is_same else log.turn("Written since"))
    dsh.run("decompress", "session-p", "--yes", status=0 if is_same else 1)
    assert (path.read_bytes(), (path.parent / layout.ARCHIVE).exists()) == (log.data(), not is_same)


def test_recorded_logs_shrink_and_read_the_same(recorded):
    before = recorded.tables()
    results = recorded.json("compress", "--older-than", 0, "--yes")
    assert all(row["bytes"] > 0 for row in results if row["outcome"] == "done")
    assert bool(results) == any(name.endswith(".zstd") for name in recorded.home.files("sessions"))
    assert {**recorded.tables(), "sessions": 0, "history": 0} == {**before, "sessions": 0, "history": 0}
