from dshdb.dsh import layout

from ..builder import Log, digest_of


def test_a_sound_home_has_no_findings(dsh, home):
    home.add(Log("s").turn("Look", home.image(b"png"), home.upload(b"csv")))
    assert dsh.run("doctor").stdout == "No problems found.\n"


def test_each_fault_is_found_with_a_remedy(dsh, home):
    home.add(Log("refs").turn("Look", home.image(b"lost"), home.image(b"rotten")))
    (home / layout.object_path("objects", digest_of(b"lost"))).unlink()
    home.write(layout.object_path("objects", digest_of(b"rotten")), b"changed")
    home.add(Log("future", version=99))
    home.add(Log("plain"), plain=True)
    home.add(Log("twice", "/a"))
    home.add(Log("twice", "/b"))
    home.add(Log("renamed.deleted"), data=Log("renamed").data())
    home.write("sessions/.trash/moved/session.v4.jsonl.zstd", Log("moved").data())
    home.write("sessions/--srv-app--/old.jsonl.zstd", Log("old").data())
    home.index(app=["refs"], site=["refs"])
    findings = dsh.json("doctor", status=1)
    assert sorted((row["problem"], row["subject"]) for row in findings) == [
        ("bad_index", "storages/workspace.json"),
        ("corrupt_attachment", f"sha256:{digest_of(b'rotten')}"),
        ("damaged", "renamed.deleted"),
        ("duplicate_id", "twice"),
        ("misplaced", "moved"),
        ("missing_attachment", "refs"),
        ("mixed_encodings", "sessions"),
        ("stray_log", "sessions/--srv-app--/old.jsonl.zstd"),
        ("unsupported", "future"),
    ]
    assert all(row["remedy"] for row in findings)
