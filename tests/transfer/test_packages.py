"""Export and import leave nothing behind, and a bad package writes nothing."""

import gzip
import json
import os
import random
import tracemalloc

import pytest
from dshdb.dsh.plugins import package as limits
from dshdb.journal import places

from ..builder import Log, package, packed_file, packed_session
from ..executor.scenes import CHILD, GROUP, OWN, SHARED, family, flagged, listed

MIB = 1 << 20


@pytest.fixture
def output(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out" / "pack.dsh.gz"


def contents(home):
    return home.files("sessions") | home.files("attachments/v1")


def test_every_recorded_home_comes_back_byte_for_byte(recorded, new_client, output):
    recorded.run("export", "--all", "--output", output)
    target = new_client()
    assert set(target.change("import", output).values()) == {"done"}
    assert contents(target.home) == contents(recorded.home)
    flags = "select session_key, is_pinned, is_archived, modified_at::varchar from sessions order by 1"
    assert target.sql(flags) == recorded.sql(flags)


def test_a_key_takes_its_subagents_and_attachments_along(dsh, home, new_client, output):
    family(home)
    home.image(b"unrelated")
    home.index(pinned=["session-a"], app=["session-a"])
    dsh.run("export", "session-a", "--output", output)
    document = json.loads(gzip.decompress(output.read_bytes()))
    assert (list(document), document["version"]) == (["format", "version", "sessions", "dshdb"], 1)
    (session,) = document["sessions"]
    assert (session["id"], session["logical"]["header"]["id"]) == ("session-a", "session-a")
    assert [extra["id"] for extra in document["dshdb"]["sessions"]] == [CHILD]

    target = new_client()
    target.home.index(app=[])
    assert target.change("import", output) == {"session-a": "done"}
    assert (target.home.present(), listed(target.home)) == (GROUP, [CHILD, "session-a"])
    assert flagged(target.home, "pinned") == ["session-a"]
    assert set(target.home.files("attachments").values()) == {OWN, SHARED}
    assert "already exists" in dsh.error("export", "session-b", "--output", output)


def test_a_large_export_splits_and_an_oversized_session_is_refused(dsh, home, new_client, output, monkeypatch):
    for number in range(5):
        home.add(Log(f"session-{number}").turn("Look", home.image(random.Random(number).randbytes(20_000))))
    monkeypatch.setattr(limits, "MAX_COMPRESSED", 60_000)
    written = dsh.json("export", "--all", "--output", output)
    assert [os.path.basename(row["file"]) for row in written] == ["pack.dsh.gz", "pack-2.dsh.gz", "pack-3.dsh.gz"]
    target = new_client()
    target.change("import", *output.parent.iterdir())
    assert contents(target.home) == contents(home)

    home.add(Log("session-9").turn("Look", home.image(random.Random(9).randbytes(70_000))))
    assert "session-9: it is too large" in dsh.error("export", "session-9", "--output", output.with_name("again.gz"))
    assert len(os.listdir(output.parent)) == 3
    said = dsh.run("export", "--all", "--output", output.with_name("again.gz"), status=3).stderr
    assert ("session-9 is left out" in said, len(os.listdir(output.parent))) == (True, 6)


@pytest.mark.parametrize("plain", [False, True])
def test_mapping_the_directory_moves_the_header_and_nothing_else(dsh, home, new_client, output, plain):
    for name, cwd in {"in": "/srv/app", "below": "/srv/app/web", "beside": "/srv/apple"}.items():
        home.add(Log(name, cwd).turn("In /srv/app"), plain=plain)
    dsh.run("export", "--all", "--output", output)
    target = new_client()
    target.change("import", output, "--map-cwd", "/srv/app=/家/app")
    for name, cwd in {"in": "/家/app", "below": "/家/app/web", "beside": "/srv/apple"}.items():
        moved = Log(name, cwd).turn("In /srv/app")
        assert (target.home.folder(moved) / moved.name(plain)).read_bytes().endswith(moved.data(plain)[-300:])
        assert target.value("select cwd from sessions where session_key = ? and log_status = 'ok'", name) == cwd
    assert target.json("doctor") == []


GOOD, OTHER = Log("session-good").turn(), Log("session-other").turn()


def with_files(*paths):
    return package(packed_session(GOOD), packed_session(OTHER, *(packed_file(path, b"x") for path in paths)))


def with_attachment(name):
    return package(dshdb={"attachments": [{**packed_file("", b"x"), "kind": "file", "names": [name]}]})


BAD_PACKAGES = {
    "parent": (with_files("../x"), "leaves its directory"),
    "absolute": (with_files("/etc/x"), "absolute"),
    "backslash": (with_files("..\\x"), "forbidden character"),
    "device": (with_files("a/NUL.txt"), "reserved"),
    "lock": (with_files("session.lock"), "reserved"),
    "case": (with_files("a.txt", "A.TXT"), "case is ignored"),
    "file and directory": (with_files("a", "a/b"), "both a file and a directory"),
    "two encodings": (with_files("session.jsonl"), "both encodings"),
    "hash": (package(packed_session(GOOD, packed_file("a", b"x") | {"sha256": "0" * 64})), "hash"),
    "id": (package(packed_session(GOOD) | {"id": "../x"}), "not a valid session id"),
    "same id": (package(packed_session(GOOD), packed_session(Log("session-GOOD"))), "same id"),
    "header": (package(packed_session(GOOD) | {"files": packed_session(OTHER)["files"]}), "session-other"),
    "existing": (package(packed_session(GOOD), packed_session(Log("session-a", "/elsewhere"))), "--skip-existing"),
    "newer": (package(packed_session(Log("session-new", version=99))), "99"),
    "upload name": (with_attachment("../../x"), "not a plain file name"),
    "version": (package(packed_session(GOOD), version=2), "version 1"),
    "cut": (package(packed_session(GOOD))[:-9], "gzip"),
}


@pytest.mark.parametrize("name", BAD_PACKAGES)
def test_a_bad_package_writes_nothing(dsh, home, output, name):
    home.add(Log("session-a").turn())
    data, message = BAD_PACKAGES[name]
    output.write_bytes(data)
    before = sorted(home.path.rglob("*"))
    assert message in dsh.error("import", output, "--yes")
    assert sorted(home.path.rglob("*")) == before


def test_packages_past_the_limits_are_refused_in_bounded_memory(dsh, home, output):
    bomb = output.with_name("bomb.gz")
    bomb.write_bytes(gzip.compress(bytes(MIB)) * 2_000)
    with open(output, "wb") as file:
        file.truncate(64 * MIB + 1)
    dsh.run("sync")
    tracemalloc.start()
    try:
        assert "larger than 64 MiB" in dsh.error("import", output, "--yes")
        assert "more than 256 MiB" in dsh.error("import", bomb, "--yes")
        assert tracemalloc.get_traced_memory()[1] < 16 * MIB
    finally:
        tracemalloc.stop()
    assert not (home / places.OWN).exists()


def test_skipping_what_exists(dsh, home, output):
    path = home.add(mine := Log("session-other").turn("Mine"))
    output.write_bytes(with_files("notes/a.txt"))
    assert dsh.change("import", output, "--skip-existing") == {"session-other": "already_done", "session-good": "done"}
    assert path.read_bytes() == mine.data()


def test_another_encoding_is_refused(dsh, home, output):
    home.add(Log("s").turn(), plain=True)
    output.write_bytes(with_files())
    assert "encoding" in dsh.error("import", output, "--yes")
