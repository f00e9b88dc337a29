"""One long-lived process serves many readers while logs grow, and still lets others have the file."""

import gc
import os
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import dshdb
import pytest

from ..builder import Log, frame

pytestmark = pytest.mark.thorough


def calls(client):
    result = client.sql("select count(*) from model_calls")
    return result.rows[0][0], result.warnings


def append_turn(path, log):
    with open(path, "ab") as file:
        written = len(log.texts())
        file.write(b"".join(map(frame, log.turn().texts()[written:])))


@contextmanager
def busy_readers(client, check):
    stop = threading.Event()

    def read():
        while not stop.is_set():
            check(client)

    with ThreadPoolExecutor(4) as threads:
        readers = [threads.submit(read) for _ in range(4)]
        try:
            yield
        finally:
            stop.set()
    for reader in readers:
        reader.result()


def test_each_thread_sees_all_that_was_logged_before_it_asked(dsh, home):
    path, client, logged = home.add(log := Log("s").turn()), dshdb.Client(home, dsh.db), [1]

    def check(client):
        at_least = logged[0]
        seen, warnings = calls(client)
        assert (seen >= at_least, warnings) == (True, [])  # a warning would tell of a temporary copy

    with busy_readers(client, check):
        for _ in range(6):
            append_turn(path, log)
            logged[0] += 1
            check(client)
    assert calls(client) == (7, [])


def test_a_command_and_a_notebook_still_get_the_file(dsh, home):
    home.add(Log("s").turn())
    client = dshdb.Client(home, dsh.db)
    with busy_readers(client, calls):
        command = dsh.spawn("sql", "--write", "create table notes as select 42 as answer")
        assert (command.communicate()[1], command.returncode) == ("", 0)
    subprocess.run([sys.executable, "-c", "import duckdb, sys; duckdb.connect(sys.argv[1])", dsh.db], check=True)
    assert client.sql("from notes").rows == [[42]]


def test_the_temporary_copy_is_left_once_the_file_is_free(dsh, home):
    path, client = home.add(log := Log("s").turn()), dshdb.Client(home, dsh.db)
    with dsh.connect():
        append_turn(path, log)
        seen, (warning,) = calls(client)
        assert (seen, "temporary copy" in warning) == (2, True)
    assert calls(client) == (2, [])
    gc.collect()
    assert not list(dsh.db.parent.glob("*.copy-*"))


def test_a_connection_to_a_copy_keeps_its_directory(dsh, home):
    path = home.add(log := Log("s").turn())
    with dsh.connect():
        append_turn(path, log)
        with dsh.connect() as second:
            gc.collect()
            (spill,) = second.execute("select current_setting('temp_directory')").fetchone()
            assert ".copy-" in spill
            assert os.path.isdir(os.path.dirname(spill))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
def test_the_files_are_private_without_touching_the_process_umask(home, tmp_path, monkeypatch):
    home.add(Log("s").turn())
    monkeypatch.setattr(os, "umask", lambda _: pytest.fail("other threads share the umask"))
    (folder := tmp_path / "shared").mkdir()
    client, modes = dshdb.Client(home, folder / "c.duckdb"), {}

    def look(*_):
        modes.update((path.name, stat.S_IMODE(path.stat().st_mode) & 0o077) for path in folder.iterdir())

    client.sql("create table notes as select 1", write=True, consume=look)
    assert (folder / "c.duckdb").exists()
    assert {"c.duckdb", "c.duckdb.wal", "c.duckdb.settings", "c.duckdb.spool"} <= modes.keys()
    assert set(modes.values()) == {0}
