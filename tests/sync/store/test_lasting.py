"""What cannot be rebuilt outlives a deleted catalog and a moved home, and a purge reaches dshdb's own copies."""

import os
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import dshdb
import duckdb
import platformdirs
import pytest
from dshdb.service.sql import saved_queries
from dshdb.sync.store import side_files
from dshdb.sync.store.location import default_path

from ...builder import T0, Home, Log
from ...client import Client

TURN = 120
ONLY_POSIX = pytest.mark.skipif(os.name == "nt", reason="needs links and modes")


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_data_path", lambda *_, **__: tmp_path / "data")
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


def by_default(home, empty_catalog=None):
    db = default_path(home.path)
    return Client(home, shutil.copy(empty_catalog, db) if empty_catalog else db)


def moved(home):
    return Home(home.path.rename(home.path.with_name(f"{home.path.name}-moved")))


def tokens(dsh):
    return dsh.value("select sum(total_tokens) from calls")


def holding(folder, text=b"tangerine"):
    return [path.name for path in folder.rglob("*") if path.is_file() and text in path.read_bytes()]


def lived_in(dsh):
    """With a remembered call, a setting, a saved query and a table of the user's."""
    dsh.home.add(Log("stays").turn())
    gone = dsh.home.add(Log("gone", at=T0 + 5000).turn())
    dsh.run("sync", "--max-frames", "777")
    shutil.rmtree(gone.parent)
    dsh.run("sql", "--write", "create table mine as select 7 as n")
    saved_queries.save_query(dshdb.Client(dsh.home, dsh.db), "q", "select 1")


def kept(dsh):
    saved = saved_queries.queries(dshdb.Client(dsh.home, dsh.db)).saved
    return [query.name for query in saved], tokens(dsh), dsh.json("status")["limits"]["frames"]


@pytest.mark.parametrize("is_default", [True, False])
@pytest.mark.parametrize("also", ["nothing", "the catalog is deleted", "an earlier release made it"])
def test_what_cannot_be_rebuilt_follows_a_moved_home(dsh, home, empty_catalog, is_default, also):
    dsh = by_default(home, empty_catalog) if is_default else dsh
    lived_in(dsh)
    if also != "nothing":
        (side_files.CATALOG if "deleted" in also else side_files.HOMES).beside(dsh.db).unlink()
    home = moved(home)
    before, dsh = home.files(), by_default(home) if is_default else Client(home, dsh.db)
    assert kept(dsh) == (["q"], 2 * TURN, 777)
    assert "deleted" in also or dsh.value("from mine") == 7
    assert home.files() == before


@ONLY_POSIX
def test_a_link_left_at_the_old_path_is_still_a_move(home, empty_catalog):
    lived_in(by_default(home, empty_catalog))
    home.path.symlink_to(moved(home).path)
    assert kept(by_default(home)) == (["q"], 2 * TURN, 777)


@pytest.mark.parametrize("has_own_table", [False, True])
def test_a_copy_takes_over_once_the_original_is_deleted_unless_that_would_lose_something(
    home, tmp_path, empty_catalog, has_own_table
):
    lived_in(by_default(home, empty_catalog))
    copy = by_default(Home(shutil.copytree(home.path, tmp_path / "copy")))
    copy.run("sql", "--write", "create table newer as select 8 as n" if has_own_table else "select 1")
    shutil.rmtree(home.path)
    if has_own_table:
        assert (copy.value("from newer"), default_path(home.path).exists()) == (8, True)
    else:
        assert (kept(copy), copy.value("from mine")) == ((["q"], 2 * TURN, 777), 7)


def test_neither_a_copy_nor_a_stranger_takes_a_homes_catalog(home, tmp_path, empty_catalog):
    lived_in(original := by_default(home, empty_catalog))
    copy = Home(shutil.copytree(home.path, tmp_path / "copy"))
    assert tokens(by_default(copy)) == TURN
    shutil.rmtree(home.path)
    (stranger := Home(tmp_path / "stranger")).add(Log("other").turn())
    assert (tokens(by_default(stranger)), original.db.exists()) == (TURN, True)


def test_remembered_calls_follow_a_source_that_is_added_again_elsewhere(dsh, tmp_path):
    (laptop := Home(tmp_path / "laptop")).add(Log("stays").turn())
    gone = laptop.add(Log("gone", at=T0 + 5000).turn())
    dsh.run("sources", "add", "laptop", laptop.path)
    shutil.rmtree(gone.parent)
    dsh.run("sources", "remove", "laptop")
    dsh.run("sources", "add", "laptop", moved(laptop).path)
    assert tokens(dsh) == 2 * TURN


def sqlite_file(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("create table notes (n)")


def duckdb_file(path):
    with duckdb.connect(path) as connection:
        connection.execute("create table notes as select 1")


@pytest.mark.parametrize(
    ("name", "make"),
    [("notes.csv", lambda path: path.write_text("a\n1\n")), ("a.db", sqlite_file), ("mine.duckdb", duckdb_file)],
)
def test_a_file_that_never_was_a_catalog_is_left_alone(home, tmp_path, name, make):
    make(file := tmp_path / name)
    before = file.read_bytes()
    for command in (["list"], ["sync", "--rebuild"], ["--no-sync", "list"], ["sql", "--write", "select 1"]):
        message = Client(home, file).error(*command)
        assert "leaves it alone" in message and "corrupt" not in message and "extension" not in message
    assert file.read_bytes() == before


def test_a_purge_keeps_tables_that_call_the_users_macros(dsh, home):
    home.add(Log("a").turn("tangerine"))
    macros = "create macro twice(n) as 2 * n; create macro again(n) as twice(n)"
    macros += "; create schema s; create macro s.f(n) as n; create table s.t (x int check (s.f(x) > 0))"
    table = "create table mine (x int default again(2) check (twice(x) > 0), y as (twice(x)))"
    dsh.run("sql", "--write", f"{macros}; {table}; insert into mine values (1)")
    dsh.change("delete", "a", "--permanent")
    dsh.run("sql", "--write", "insert into mine default values")
    assert (dsh.sql("from mine"), b"tangerine" in dsh.db.read_bytes()) == ([(1, 2), (4, 8)], False)


def test_a_purge_reaches_every_copy_beside_the_catalog(dsh, home, tmp_path):
    home.add(Log("a").turn("tangerine"))
    dsh.run("sql", "--write", "create table mine as select 7 as n")
    content = dsh.db.read_bytes()
    copies = {
        f"{dsh.db}.corrupt-1": content,
        f"{dsh.db}.corrupt-2": bytes(12288) + content[12288:],
        f"{dsh.db}.corrupt-3": b"never a catalog",
        f"{dsh.db}.tmp/duckdb_temp_storage_S32K-0.tmp": b"tangerine",
        f"{dsh.db}.copy-{os.getpid()}-x/upload-1": b"tangerine",
        f"{tmp_path}/temp/{dsh.db.name}.copy-999999999-x/{dsh.db.name}": content,
    }
    for name, held in copies.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(held)
    dsh.change("delete", "a", "--permanent")
    assert holding(tmp_path) == []
    assert Path(f"{dsh.db}.corrupt-3").read_bytes() == b"never a catalog"
    with duckdb.connect(f"{dsh.db}.corrupt-1") as set_aside:
        assert set_aside.execute("from mine").fetchall() == [(7,)]


def test_a_purge_reaches_the_default_catalogs_of_the_home_and_of_its_former_path(dsh, home, data, empty_catalog):
    home.add(Log("a").turn("tangerine"))
    (former := by_default(home, empty_catalog)).run("sql", "--write", "create table mine as select 7 as n")
    original, home = home, Home(shutil.copytree(home.path, f"{home.path}-copy"))
    by_default(home, empty_catalog).run("sql", "--write", "create table newer (n int)")
    shutil.rmtree(original.path)
    assert len(holding(data)) == 2
    Client(home, dsh.db).change("delete", "a", "--permanent")
    assert holding(data) == []
    with duckdb.connect(former.db) as connection:
        assert connection.execute("from mine").fetchall() == [(7,)]


def test_a_purge_names_the_forks_that_keep_the_text(dsh, home):
    fork = (source := Log("source").turn()).fork("first").turn()
    for log in (source, fork, fork.fork("second").turn(), Log("other").turn()):
        home.add(log)
    said = dsh.run("delete", "source", "--permanent", "--yes").stderr
    assert [name for name in ("first", "second", "other") if f"The fork {name} stays" in said] == ["first", "second"]


@ONLY_POSIX
def test_queries_spill_into_a_private_directory_that_goes_with_the_last_connection(dsh):
    dsh.db.parent.chmod(0o755)
    first, second = dsh.connect(), dsh.connect()
    ((spill,),) = first.execute("select current_setting('temp_directory')").fetchall()
    del first
    assert stat.S_IMODE(os.stat(spill).st_mode) == 0o700
    del second
    assert not os.path.exists(spill)


def test_the_table_names_every_file_beside_a_catalog(dsh):
    lived_in(dsh)
    assert {path for _, path in side_files.files_of(dsh.db)} == set(dsh.db.parent.glob(f"{dsh.db.name}*"))


def test_two_catalogs_that_both_hold_something_are_merged_once(home, tmp_path, empty_catalog):
    original = by_default(home, empty_catalog)
    lived_in(original)
    copy = by_default(Home(shutil.copytree(home.path, tmp_path / "copy")), empty_catalog)
    only_in_the_copy = copy.home.add(Log("also gone", at=T0 + 9000).turn())
    copy.run("sync")
    shutil.rmtree(only_in_the_copy.parent)
    saved_queries.save_query(dshdb.Client(copy.home, copy.db), "q", "select 2")
    shutil.rmtree(home.path)

    (said,) = dshdb.Client(copy.home, copy.db).status().notices
    assert (said.code, said.params["path"]) == ("catalog.merged", str(original.db))
    assert kept(copy)[:2] == (["q", "q (2)"], 3 * TURN)
    with duckdb.connect(original.db, read_only=True) as former:
        assert former.execute("from mine").fetchall() == [(7,)]

    client = dshdb.Client(copy.home, copy.db)
    client.forget("gone")
    assert dshdb.Client(copy.home, copy.db).status().notices == []
    assert tokens(copy) == 2 * TURN


def test_remembered_calls_that_cannot_be_read_are_kept_and_named(dsh, home):
    home.add(Log("s").turn())
    dsh.db.unlink(missing_ok=True)
    side_files.REMEMBERED.beside(dsh.db).write_bytes(b"PAR1 cut short")
    (said,) = dshdb.Client(dsh.home, dsh.db).status().notices
    (set_aside,) = side_files.UNREAD_REMEMBERED.found_beside(dsh.db)
    assert (said.code, said.params["kept"]) == ("catalog.remembered_set_aside", str(set_aside))
    assert set_aside.read_bytes() == b"PAR1 cut short"
