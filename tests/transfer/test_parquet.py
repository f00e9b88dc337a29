"""Parquet output holds the catalog's rows, whether written here or on a cluster."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack

import duckdb
import pytest
from dshdb.transfer import parquet

from ..builder import Log
from ..client import Client
from ..executor.scenes import family

pytestmark = pytest.mark.thorough


@pytest.fixture
def lake(home, tmp_path):
    family(home)
    home.image(b"orphan")
    for number in range(20):
        home.add(Log(f"s{number}").start_turn().say("Run it").tool("ok").answer("Done").end_turn(), days_old=number)
    home.add(Log("broken"), data=Log("broken").turn().data()[:-7])
    return Client(home, tmp_path / "lake" / parquet.CATALOG)


def test_rows_and_answers_equal_the_catalogs(dsh, lake):
    dsh.change("delete", "s0")
    dsh.run("parquet", lake.db.parent)
    assert lake.tables() == dsh.tables()
    for question in (
        ("list",),
        ("show", "session-a"),
        ("search", "tangerine"),
        ("usage", "--by", "session"),
        ("retention", "--keep", 1, "--older-than", 5),
        ("orphans", "attachments", "--grace", 0),
        ("du",),
    ):
        assert lake.json(*question) == dsh.json(*question)
    with duckdb.connect() as plain:
        total = plain.execute(f"select sum(total_tokens) from '{lake.db.parent}/model_calls/*.parquet'").fetchall()
    assert total == [(24 * 120,)]
    assert "only describes Parquet" in lake.error("delete", "s1", "--yes")


def test_only_changed_shards_are_written_and_a_failed_run_changes_nothing(dsh, home, lake, monkeypatch):
    def written():
        return dsh.json("parquet", lake.db.parent)[0]["written"]

    assert (written(), written()) == (8, 0)
    before = lake.tables()
    shutil.rmtree(home.folder(Log("s3")))
    with monkeypatch.context() as patch:
        patch.setattr(parquet, "derive_sessions", lambda _: os.stat("the disk fails"))
        dsh.error("parquet", lake.db.parent)
    assert lake.tables() == before
    assert written() == 1
    assert lake.tables() == dsh.tables()


def test_a_directory_with_other_files_is_refused(dsh, home):
    assert "already holds other files" in dsh.error("parquet", home.path)


@pytest.mark.slow
def test_a_cluster_gives_the_same_rows_when_a_worker_is_killed(dsh, lake, tmp_path):
    distributed = pytest.importorskip("distributed")
    connection_file = tmp_path / "scheduler.json"

    with ExitStack() as running:

        def start(*arguments):
            local = ("--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", connection_file)
            command = [sys.executable, "-m", "dask", *arguments, *local, "--dashboard-address", "127.0.0.1:0"]
            process = running.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path))
            running.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        victim, _ = (start("worker", "--no-nanny", "--nthreads", "1", "--name", name) for name in ("victim", "other"))
        cluster = running.enter_context(distributed.Client(scheduler_file=str(connection_file), timeout=60))
        cluster.wait_for_workers(2, timeout=60)
        with dsh.spawn("parquet", lake.db.parent, "--scheduler", cluster.scheduler.address) as command:
            while not list(lake.db.parent.glob("_staging-*/*/part-*")):
                assert command.poll() is None, command.stderr.read()
                time.sleep(0.005)
            assert all(cluster.processing().values())
            victim.kill()
            assert command.wait(timeout=120) == 0, command.stderr.read()
    assert lake.tables() == dsh.tables()
