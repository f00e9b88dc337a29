"""DuckDB allows one writer or many readers. Nobody should have to know."""

import subprocess
import sys
from contextlib import contextmanager

import pytest

from ...builder import Log
from ...client import Client

pytestmark = pytest.mark.thorough

COUNT = ("sql", "select count(*) from model_calls", "--format", "ids")


@contextmanager
def notebook(db, read_only):
    script = f"import duckdb; c = duckdb.connect({str(db)!r}, read_only={read_only}); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield
        process.communicate(b"\n")


@pytest.mark.parametrize("read_only", [True, False])
def test_a_notebook_holding_the_catalog_stops_neither_reads_nor_changes(dsh, home, read_only):
    home.add(log := Log("s").turn())
    dsh.run("sync")
    with notebook(dsh.db, read_only):
        home.add(log.turn())
        result = dsh.run(*COUNT)
        assert result.stdout == "2\n" and "temporary copy" in result.stderr
        assert dsh.change("delete", "s") == {"s": "done"}
    assert dsh.column("select state from sessions") == ["trashed"]


def test_a_second_connection_in_one_process_sees_fresh_data(dsh, home):
    home.add(log := Log("s").turn())
    with dsh.connect() as first:
        home.add(log.turn())
        assert dsh.value("select count(*) from model_calls") == 2
        assert first.sql("select count(*) from model_calls").fetchall() == [(1,)]


def test_several_commands_can_build_one_catalog_at_once(home, tmp_path):
    home.add(Log("s").turn())
    client = Client(home, tmp_path / "new.duckdb")
    processes = [client.spawn(*COUNT) for _ in range(3)]
    assert [(process.communicate()[0], process.returncode) for process in processes] == [("1\n", 0)] * 3
    assert not list(tmp_path.glob("*.copy-*"))


def test_retention_pipes_into_delete(dsh, home):
    for age in (1, 40, 50):
        home.add(Log(f"s{age}").turn(), days_old=age)
    with dsh.spawn("retention", "--keep", 1, "--older-than", "30d", "--format", "ids") as listing:
        deleting = dsh.spawn("delete", "-", "--yes", stdin=listing.stdout)
        assert deleting.communicate()[0].count("done") == 2 and deleting.returncode == 0
    assert home.present() == {"s1"}


def test_no_sync_reads_the_catalog_as_it_is_and_plans_nothing(dsh, home):
    home.add(log := Log("s").turn())
    dsh.run("sync")
    home.add(log.turn())
    assert dsh.run(*COUNT, "--no-sync").stdout == "1\n"
    assert "stale" in dsh.error("delete", "s", "--yes", "--no-sync", status=2)
