"""Unknown is not unreferenced."""

import os
import tempfile
from pathlib import Path

import duckdb
import pytest
from dshdb.dsh import spill
from hypothesis import given, settings
from hypothesis import strategies as st

from ..builder import Log, digest_of, frame, package, packed_session
from ..platforms import needs_change_times

ORPHANS = ("orphans", "attachments", "--grace", 0)
FOLDER = "sessions/--srv-app--/s"


def saying(name, words, **header):
    return Log(name, **header).turn(words)


def log_in(folder):
    return lambda home, name, words: home.write(f"{folder}{name}/session.v4.jsonl.zstd", saying(name, words).data())


def older_generation(home, name, words):
    home.add(saying(name, words, version=0))
    home.add(Log(name))


def leftover(file_name, encode):
    return lambda home, name, words: (home.add(Log(name)).parent / file_name).write_bytes(encode(words.encode()))


def spilled(home, name, words):
    home.add(Log(name))
    folder = Path(tempfile.gettempdir(), "dsh-spill-abc123", spill.folder_name(name))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "output.txt").write_text(words)


HOLDERS = [
    lambda home, name, words: home.add(saying(name, words)),
    lambda home, name, words: home.add(Log(name), data=Log(name).data() + frame(b"{not json " + words.encode())),
    lambda home, name, words: home.add(Log(name), data=saying(name, words).data() + frame(b"torn\n")[:-6]),
    lambda home, name, words: home.add_packed(saying(name, words)),
    lambda home, name, words: home.write(f"storages/plugin/{name}.json", {"note": words}),
    lambda home, name, words: home.write(f"cache/{name}.json", {"note": words}),
    log_in("session-trash/20260101T000000Z-"),
    log_in("deleted-sessions/2026-01-01/"),
    log_in("sessions-trash/--srv-app--/"),
    log_in("sessions-archive/"),
    older_generation,
    leftover("session.v4.jsonl.zstd.1a2b.tmp", frame),
    leftover("session.v4.jsonl.zstd.3c4d.tmp", lambda words: frame(words) + b"half a frame"),
    leftover(".DS_Store", bytes),
    leftover(".dsh-note.json", bytes),
    leftover("notes.bin", bytes),
    leftover("session.v4.jsonl.zstd.corrupt-20260901", frame),
    log_in("a-plugin-nobody-knows/bin/"),
    log_in("dshdb/doomed/0123456789abcdef/0-"),
    spilled,
]


def test_a_digest_in_any_known_place_keeps_its_object(dsh, home):
    for number, hold in enumerate(HOLDERS):
        home.image(data := b"%d" % number)
        hold(home, f"session-{number}", f"see {digest_of(data)}")
    home.image(b"orphan")
    report = dsh.json(*ORPHANS)
    assert (report["count"], report["total_bytes"]) == (1, 6)
    assert [(item["attachment_id"], item["bytes"]) for item in report["items"]] == [
        (f"sha256:{digest_of(b'orphan')}", 6)
    ]


@pytest.mark.slow
@settings(max_examples=12)
@given(
    st.lists(st.tuples(st.none() | st.sampled_from(HOLDERS), *[st.text('0aF%/" 字', max_size=3)] * 2, st.booleans()))
)
def test_no_mentioned_digest_is_ever_an_orphan(new_client, objects):
    client, unmentioned = new_client(), []
    for number, (hold, before, after, is_upper) in enumerate(objects):
        client.home.image(data := f"{client.db}{number}".encode())
        if hold:
            hold(client.home, f"session-{number}", before + (str.upper if is_upper else str)(digest_of(data)) + after)
        else:
            unmentioned.append(f"sha256:{digest_of(data)}")
    assert sorted(client.column("from orphan_attachments(grace_hours := 0)")) == sorted(unmentioned)


GAPS = {
    "undecodable": (f"{FOLDER}/session.v4.jsonl.zstd", Log("s").data() + b"garbage" * 9 + frame(b"\n")),
    "undecodable older generation": (f"{FOLDER}/session.jsonl.zstd", b"garbage" * 9),
    "newer format": (f"{FOLDER}/session.v99.jsonl.zstd", Log("s", version=99).data()),
    "a kind of archive that is not read": ("anywhere/notes.bin", b"Rar!\x1a\x07"),
    "a log that a plugin encrypted": (f"{FOLDER}/extra/session.jsonl", bytes(range(256))),
    "a backup that lost its start": (f"{FOLDER}/session.v4.jsonl.zstd.bak", bytes(600) + Log("s").turn().data()[9:]),
    "a renamed log in a newer format": ("anywhere/log.bin", Log("s", version=99).data()),
    "broken archive": (f"{FOLDER}/.dsh-conversation.gz", package(packed_session(Log("s")))[:-20]),
    "zipped backup": ("deleted-sessions/old.zip", b"PK"),
    "sqlite backend": ("sessions/.segments/sessions.sqlite", b"SQLite"),
}


@pytest.mark.parametrize(("path", "content"), GAPS.values(), ids=GAPS)
def test_what_cannot_be_searched_cancels_the_verdict(dsh, home, path, content):
    home.add(Log("s"))
    home.image(b"maybe")
    home.write(path, content)
    message = dsh.error(*ORPHANS, "--format", "json")
    assert os.path.normpath(path.removesuffix("/sessions.sqlite")) in message and "move them out" in message
    dsh.error("gc", "attachments", "--grace", 0, "--permanent", "--yes")
    assert home.has_image(b"maybe")


def test_no_query_can_turn_a_refusal_into_zero(dsh, home):
    (home / "sessions").rmdir()
    assert "sessions" in dsh.error(*ORPHANS)
    for query in ("select count(*) from {}", "select sum(bytes) from {} where bytes > 0", "select exists (from {})"):
        for macro in ("orphan_attachments()", "orphan_subagents()"):
            with pytest.raises(duckdb.Error, match="cannot tell"):
                dsh.sql(query.format(macro))


def test_a_log_past_the_limits_is_a_gap_until_searched_on_demand(dsh, home):
    home.add(Log("s").turn().turn("Look", home.image(b"kept")))
    home.image(b"orphan")
    dsh.run("sync", "--max-frames", 2, status=3)
    with pytest.raises(duckdb.Error, match="2 frames"):
        dsh.sql("from orphan_attachments()")
    assert dsh.ids(*ORPHANS) == [f"sha256:{digest_of(b'orphan')}"]
    assert dsh.value("select log_status from sessions") == "over_limit"


@needs_change_times
def test_the_grace_period_goes_by_the_later_of_two_times(dsh, home):
    home.image(b"image")
    os.utime(next(home.path.glob("attachments/v1/objects/*/*")), (1e9, 1e9))
    assert (dsh.json("orphans", "attachments")["count"], dsh.json(*ORPHANS)["count"]) == (0, 1)


def test_what_is_new_has_a_grace_period_and_files_need_a_flag(dsh, home):
    home.image(b"image")
    home.upload(b"upload")
    assert dsh.json("orphans", "attachments", "--files")["count"] == 0
    assert dsh.json(*ORPHANS)["total_bytes"] == len(b"image")
    assert dsh.json(*ORPHANS, "--files")["total_bytes"] == len(b"image" + b"upload")


def test_an_agents_du_output_is_reported_and_can_be_discounted(dsh, home):
    used, _ = home.image(b"used"), home.image(b"listed")
    home.add(Log("du").turn("Look", used).tool(f"4K {digest_of(b'listed')}\n4K {digest_of(b'used')}"))
    report, listed = dsh.json(*ORPHANS), f"sha256:{digest_of(b'listed')}"
    assert (report["count"], report["kept_by_text"]) == (0, [{"attachment_id": listed, "bytes": 6, "holders": ["du"]}])
    assert dsh.ids(*ORPHANS, "--ignore-mentions", "du") == [listed]


def test_a_subagent_is_an_orphan_only_if_its_parent_exists_nowhere(dsh, home):
    log_in("session-trash/20260101T000000Z-")(home, "trashed", "")
    log_in("deleted-sessions/2026-01-01/")(home, "backed-up", "")
    home.add_packed(Log("packed"))
    home.add(Log("unreadable"), data=b"garbage")
    for parent in ("trashed", "backed-up", "packed", "unreadable", "gone"):
        home.add(Log(parent).subagent(f"of-{parent}"))
    home.add(Log("gone").subagent("of-gone").subagent("leaf"))
    home.add(Log("gone").turn().fork("fork"))
    report = dsh.json("orphans", "subagents")
    size = dsh.value("select sum(bytes) from sessions where root_key = 'of-gone'")
    assert [item["session_key"] for item in report["items"]] == ["of-gone"]
    assert report["groups"] == [{"project_dir": "--srv-app--", "sessions": 2, "bytes": size}]
