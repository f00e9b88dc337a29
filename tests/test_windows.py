"""What only Windows does: long paths, files that others hold open, and errors in the user's language."""

import builtins
import ctypes
import errno
import io
import locale
import os
import sys
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import duckdb
import pytest
from dshdb.dsh import disk, layout, paths
from dshdb.dsh.host.locks import is_held
from dshdb.sync.store import database

from .builder import Home, Log
from .client import Client, host_running
from .dsh.test_lock_spellings import semaphore_of
from .executor.scenes import CHILD, OWN, after_rename, family, flagged, trashed
from .sync.store.test_sharing import COUNT, notebook

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows, or Wine")

PREFIX = "\\\\?\\"
LONG_CWD = "C:\\Users\\me\\" + "项目" * 150  # each of these characters takes five in the project directory's name


# Long paths


@contextmanager
def path_limit():
    """Wine takes a path of any length. Here, as on Windows, a long one is not found unless it has the prefix."""
    refused = []

    def limited(real, limit):
        def call(*arguments, **options):
            for path in arguments[:2]:
                is_plain = isinstance(path, str | os.PathLike) and not os.fspath(path).startswith(PREFIX)
                if is_plain and len(os.path.abspath(path)) >= limit:
                    refused.append(f"{real.__name__}: {path}")
                    raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
            return real(*arguments, **options)

        return call

    calls = {
        builtins: "open",
        io: "open",
        os: "open stat lstat listdir scandir mkdir rename replace link unlink remove rmdir utime chmod",
        os.path: "isdir isfile exists lexists _getfinalpathname",  # the last does the work of realpath
    }
    with pytest.MonkeyPatch.context() as patch:
        for module, names in calls.items():
            for name in names.split():
                patch.setattr(module, name, limited(getattr(module, name), 248 if name == "mkdir" else 260))
        yield
    assert refused == []  # even where dshdb caught the error and went on


@on_windows
def test_the_imitated_limit_refuses_only_a_long_path_without_the_prefix(tmp_path):
    path = tmp_path / ("x" * 255)
    paths.on_disk(path).touch()
    with pytest.raises(AssertionError, match="stat: "), path_limit():
        seen = paths.on_disk(path).exists(), path.exists()
    assert seen == (True, False)


@on_windows
def test_a_session_with_a_long_path_goes_through_every_change(dsh, new_client, tmp_path):
    home, other = Home(paths.on_disk(dsh.home)), new_client()
    log = Log("s", LONG_CWD).turn("Look", home.image(b"an image")).turn().turn()
    home.add(log, days_old=9)
    home.add(log.subagent("child").turn(), days_old=9)
    assert len(str(dsh.home.folder(log))) > 300
    before = home.files(layout.SESSIONS)

    with path_limit():
        assert dsh.value("select count(*) from model_calls") == 4
        assert dsh.json("gc", "residue", "--yes") == []
        dsh.run("export", "s", "--output", tmp_path / "s.dsh.gz")
        assert other.change("import", tmp_path / "s.dsh.gz") == {"s": "done"}
        assert Home(paths.on_disk(other.home)).files(layout.SESSIONS) == before

        assert dsh.change("delete", "s", "--backup") == {"s": "done"}
        assert home.present() == set()
        (key,) = dsh.column("select session_key from sessions where state = 'trashed' and session_id = 's'")
        assert dsh.change("trash", "restore", key) == {key: "done"}
        assert home.files(layout.SESSIONS) == before

        assert dsh.change("compress", "s")["s"] == "done"
        assert dsh.value("select count(*) from model_calls") == 4

        dsh.change("delete", "s")
        assert set(dsh.change("trash", "purge", "s").values()) == {"done"}
        assert (home.present(), trashed(home)) == (set(), set())


@on_windows
def test_a_home_with_the_prefix_is_the_same_home(dsh, home):
    home.add(Log("s").turn())
    dsh.run("sync")
    prefixed = Client(f"{PREFIX}{home.path}", dsh.db)
    listing = prefixed.run("list", "--format", "ids")
    assert (listing.stdout, listing.stderr) == ("s\n", "")
    assert prefixed.column("select home from sources") == [str(home.path)]
    with semaphore_of(home.folder(Log("s"))):
        assert "in use" in prefixed.blocked("delete", "s")
    assert prefixed.change("delete", "s") == {"s": "done"}
    assert trashed(home) == {"s"}


@on_windows
def test_a_message_shows_no_prefix(dsh, home, tmp_path):
    home.add(Log("s").turn("Look", home.image(b"an image")))
    (stored,) = (home / layout.STORE).glob("objects/*/*")
    stored.write_bytes(b"damaged")
    message = dsh.error("export", "s", "--output", tmp_path / "s.dsh.gz")
    assert str(stored) in message and PREFIX not in message


# Errors in another language

IN_USE, DISK_FULL = "另一个程序正在使用此文件，进程无法访问。", "磁盘空间不足。"


def duckdb_error(words, is_decoded):
    """DuckDB passes on the system's words in the system's code page, which Python may fail to decode."""
    message = f"IO Error: {words}"
    if is_decoded:
        return duckdb.IOException(message)
    return UnicodeDecodeError("utf-8", message.encode("cp936"), 10, 11, "invalid start byte")


@on_windows
@pytest.mark.parametrize("is_decoded", [True, False])
def test_a_busy_catalog_is_recognised_in_any_language(dsh, monkeypatch, is_decoded):
    def refuse(*_):
        raise duckdb_error(IN_USE, is_decoded)

    monkeypatch.setattr(duckdb, "connect", refuse)
    with notebook(dsh.db, read_only=False), pytest.raises(database.InUse):
        database.connect(dsh.db)


@on_windows
@pytest.mark.parametrize("is_decoded", [True, False])
def test_a_full_disk_is_recognised_in_any_language(monkeypatch, is_decoded):
    monkeypatch.setattr(ctypes, "FormatError", {39: "磁盘已满。", 112: DISK_FULL}.get)
    monkeypatch.setattr(locale, "getencoding", lambda: "cp936")
    assert database.is_disk_full(duckdb_error(DISK_FULL, is_decoded))
    assert not database.is_disk_full(duckdb_error(IN_USE, is_decoded))
    assert not database.is_disk_full(duckdb_error("Unknown error", is_decoded))


@on_windows
@pytest.mark.parametrize(("code", "is_full"), [(39, True), (112, True), (32, False)])
def test_a_full_disk_is_recognised_by_its_code(code, is_full):
    assert database.is_disk_full(ctypes.WinError(code, "any words")) == is_full


@on_windows
def test_a_catalog_that_cannot_be_copied_gives_the_whole_answer_or_none(dsh, home, tmp_path):
    home.add(Log("s").turn())
    (laptop := Home(tmp_path / "laptop")).add(Log("t").turn())
    dsh.run("sources", "add", "laptop", laptop.path)
    with notebook(dsh.db, read_only=False):
        assert dsh.run(*COUNT).stdout == "2\n"
        assert "open in another program" in dsh.error(*COUNT, "--no-sync")
        os.remove(f"{dsh.db}.settings")  # now only the catalog knows of the laptop
        command = dsh.spawn(*COUNT)  # this process may still hold the copy that it made above
        answer, said = command.communicate()
        assert (command.returncode, answer, "cannot be copied" in said) == (1, "", True)


# Virus scanners


@contextmanager
def scanner_holding(path, lets_go, shares_reading=False):
    """Holds a file open. If it `lets_go`, it does so when dshdb first pauses, so no test depends on timing."""
    import _winapi

    pauses = []
    with ExitStack() as held, pytest.MonkeyPatch.context() as patch:
        handle = _winapi.CreateFile(str(path), _winapi.GENERIC_READ, shares_reading, 0, _winapi.OPEN_EXISTING, 0, 0)
        held.callback(_winapi.CloseHandle, handle)

        def pause(seconds):
            pauses.append(seconds)
            if lets_go:
                held.close()

        patch.setattr(disk, "time", SimpleNamespace(sleep=pause))
        yield
    assert pauses, "dshdb never waited for the file"


@on_windows
def test_a_sync_waits_for_a_log(dsh, home):
    with scanner_holding(home.add(Log("s").turn()), lets_go=True):
        assert dsh.sql("select log_status, total_tokens from sessions, model_calls") == [("ok", 120)]


@on_windows
def test_a_log_that_stays_held_is_not_remembered_as_unreadable(dsh, home):
    with scanner_holding(home.add(Log("s").turn()), lets_go=False):
        assert dsh.column("select log_status from sessions") == ["unreadable"]
    assert dsh.sql("select log_status, total_tokens from sessions, model_calls") == [("ok", 120)]


@on_windows
@pytest.mark.parametrize("command", ["compress s --yes", "delete s --backup --yes", "export s --output s.dsh.gz"])
def test_a_command_waits_for_a_log(dsh, home, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    path = home.add(Log("s").turn().turn().turn())
    dsh.run("sync")
    with scanner_holding(path, lets_go=True):
        dsh.run(*command.split())


@on_windows
@pytest.mark.parametrize("shares_reading", [False, True], ids=["to read it", "to replace it"])
def test_a_change_waits_for_the_index(dsh, home, shares_reading):
    home.add(Log("s"))
    with scanner_holding(home.index(app=["s"]), lets_go=True, shares_reading=shares_reading):
        assert dsh.change("pin", "s") == {"s": "done"}
    assert flagged(home, "pinned") == ["s"]


@on_windows
@pytest.mark.parametrize("shares_reading", [False, True], ids=["to read it", "to replace it"])
def test_an_index_that_stays_held_is_named_and_written_later(dsh, home, shares_reading):
    home.add(Log("s"))
    with scanner_holding(index := home.index(app=["s"]), lets_go=False, shares_reading=shares_reading):
        result = dsh.run_any("pin", "s", "--yes")
    assert result.exit_code != 0
    assert str(index) in result.output and PREFIX not in result.output
    assert flagged(home, "pinned") == []
    dsh.change("pin", "s")
    assert flagged(home, "pinned") == ["s"]
    assert os.listdir(index.parent) == [index.name]


# Locks and hard links


@on_windows
def test_nothing_is_restored_to_where_a_host_holds_the_lock(dsh, home):
    """The lock is a named semaphore, so a host can hold it while there is no directory."""
    home.add(log := Log("s").turn())
    dsh.change("delete", "s")
    with semaphore_of(home.folder(log)):
        assert "in use" in dsh.blocked("trash", "restore", "s")
    assert (home.present(), trashed(home)) == (set(), {"s"})
    dsh.change("trash", "restore", "s")
    assert home.present() == {"s"}


@on_windows
def test_a_host_can_open_no_member_until_the_whole_group_is_back(dsh, home, monkeypatch):
    family(home)
    dsh.change("delete", "session-a")
    folders, seen = [home.folder(Log(name)) for name in ("session-a", CHILD)], []
    after_rename(monkeypatch, "--srv-app--", lambda: seen.extend(map(is_held, folders)))
    dsh.change("trash", "restore", "session-a")
    assert seen == [True, True]


@on_windows
def test_no_image_leaves_the_store_while_a_host_runs(dsh, home):
    """Here nothing would show that the host has just attached it again."""
    family(home)
    with host_running(home):
        assert dsh.change("delete", "session-a", "--permanent", "--grace", 0) == {"session-a": "done"}
        assert "host is running" in dsh.blocked("gc", "attachments", "--grace", 0)
    assert home.has_image(OWN)
    dsh.change("gc", "attachments", "--grace", 0)
    assert not home.has_image(OWN)


def test_an_uploaded_file_counts_once(dsh, home):
    """It has two names, and a directory listing on Windows does not tell that they are one file."""
    home.add(Log("s").turn("Look", home.upload(bytes(1000)), home.upload(bytes(200))))
    assert [
        (row["category"], row["items"], row["bytes"]) for row in dsh.json("du") if row["category"] != "sessions"
    ] == [("attachments", 2, 1200)]
