"""Residue goes; what cannot be proved is reported and kept."""

from dshdb.dsh import layout
from dshdb.journal import places

from ...builder import Log
from ...client import held_open, host_running
from ..scenes import family, listed, side_chat, spilled, trashed


def verdicts(dsh):
    found = dsh.sql("select kind, coalesce(parse_filename(path), session_id), keep_reason from residue()")
    return {(kind, name): reason for kind, name, reason in found}


def test_each_kind_is_found_set_aside_and_emptied(dsh, home):
    parent = family(home)
    home.add(Log("session-trashed").turn())
    home.cache("session-trashed")
    dsh.change("delete", "session-trashed")
    clean = home.files()
    home.cache("gone")
    home.write(f"{layout.CACHES}/gone.json.bak-1", b"{}")
    home.write(f"sessions/--srv-app--/locked/{layout.LOCK}")
    (home / "sessions/--srv-empty--").mkdir()
    home.write(home.folder(parent) / "stale.tmp", b"x", days_old=2)
    recent = home.write(home.folder(parent) / "recent.tmp", b"x")
    home.index(app=["session-a", "dangling", "session-b"])
    assert verdicts(dsh) == {
        ("cache", "gone.json"): None,
        ("cache", "gone.json.bak-1"): None,
        ("empty_session", "locked"): None,
        ("empty_project", "--srv-empty--"): None,
        ("temporary", "stale.tmp"): None,
        ("temporary", "recent.tmp"): "recent",
        ("index_id", "dangling"): None,
    }
    assert list(dsh.change("gc", "residue").values()) == ["done"] * 6
    assert (verdicts(dsh), listed(home)) == ({("temporary", "recent.tmp"): "recent"}, ["session-a", "session-b"])
    recent.unlink()
    assert home.files().keys() == clean.keys()
    assert len(home.files(places.ASIDE)) == 3
    dsh.change("trash", "empty")
    assert home.files(places.ASIDE) == {}


def test_a_session_that_a_host_is_creating_is_no_residue(dsh, home):
    home.add(Log("s").turn())
    home.write(home.folder(Log("new")) / layout.LOCK)
    with held_open(home, Log("new")):
        assert "creating its session" in dsh.blocked("gc", "residue", "--permanent")


def test_entries_of_the_old_single_file_cache(dsh, home):
    home.add(Log("s").turn())
    store = home.write(layout.LEGACY_CACHE, {"tables": {"sessions": {"s": {}, "gone": {}}}})
    assert dsh.change("gc", "residue") == {"store_entry:gone": "done"}
    assert (b'"s"' in store.read_bytes(), b"gone" in store.read_bytes()) == (True, False)


def test_only_spill_files_of_sessions_that_this_home_purged(dsh, home):
    home.add(Log("s").turn())
    dsh.change("delete", "s", "--permanent")
    late, foreign = spilled("s"), spilled("of another home")
    dsh.change("gc", "residue")
    assert (late.exists(), foreign.exists()) == (False, True)


def test_a_side_chat_goes_only_with_proof_that_it_owns_its_session(dsh, home):
    abandoned = side_chat(home, "sc-abandoned", "session-side")
    side_chat(home, "sc-claiming", "session-real", ran_in="/srv/app")
    side_chat(home, "sc-prepared", "session-soon", days_old=0, status="prepared")
    home.write(f"{layout.SIDE_CHATS}/my-notes/todo.txt", b"mine", days_old=9)
    assert verdicts(dsh) == {
        ("side_chat", "sc-abandoned"): None,
        ("side_chat", "sc-claiming"): "unproven",
        ("side_chat", "sc-prepared"): "recent",
        ("side_chat", "my-notes"): "unproven",
    }
    assert "unproven" in dsh.run("orphans", "residue").stdout
    with host_running(home):
        assert "host is running" in dsh.blocked("gc", "residue")
    assert dsh.change("gc", "residue") == {"side_chat:quote-ask/sc-abandoned": "done"}
    assert (abandoned.exists(), trashed(home)) == (False, {"session-side"})
