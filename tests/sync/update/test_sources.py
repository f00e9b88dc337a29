import shutil

import pytest

from ...builder import Home, Log
from ...platforms import needs_links


@pytest.fixture
def laptop(tmp_path):
    return Home(tmp_path / "laptop")


def test_keys_and_retention_are_per_source(dsh, home, laptop):
    for each in (home, laptop):
        each.add(Log("new"), days_old=40)
        each.add(Log("old"), days_old=50)
    dsh.run("sources", "add", laptop.path, "--writable")
    assert sorted(dsh.ids("retention", "--keep", 1)) == ["laptop:old", "old"]
    assert dsh.change("prune", "--keep", 1, "--source", "laptop") == {"laptop:old": "done"}
    assert (home.present(), laptop.present()) == ({"new", "old"}, {"new"})
    assert list(dsh.change("trash", "restore", "laptop:old").values()) == ["done"]
    dsh.run("sources", "remove", "laptop")
    assert (sorted(dsh.ids("list")), laptop.present()) == (["new", "old"], {"new", "old"})


def test_a_source_is_read_only_by_default(dsh, home, laptop):
    laptop.add(Log("s"), days_old=90)
    dsh.run("sources", "add", "work", laptop.path)
    assert "read-only" in dsh.blocked("delete", "work:s")
    assert dsh.column("select keep_reason from retention_all(keep := 0)") == ["read_only"]
    assert [path.name for path in laptop.path.iterdir()] == ["sessions"]


def test_an_unreachable_source_hides_nothing_else(dsh, home, laptop):
    home.add(Log("s"))
    home.image(b"orphan")
    dsh.run("sources", "add", laptop.path)
    shutil.rmtree(laptop.path)
    listed = dsh.run("list", "--format", "ids")
    assert listed.stdout == "s\n" and str(laptop.path) in listed.stderr
    assert [row["is_reachable"] for row in dsh.json("sources", "list")] == [True, False]
    assert dsh.json("orphans", "attachments", "--grace", 0)["count"] == 1


def test_a_copied_session_counts_once_even_after_the_copies_diverge(dsh, home, laptop):
    home.add(log := Log("s").turn())
    laptop.add(log.turn())
    dsh.run("sources", "add", laptop.path)
    assert [row["total_tokens"] for row in dsh.json("usage")] == [240]


@needs_links
def test_homes_that_share_a_store_keep_each_others_attachments(dsh, home, laptop):
    laptop.add(Log("s").turn("Look", home.image(b"png")))
    (laptop / "attachments").symlink_to(home / "attachments")
    dsh.run("sources", "add", laptop.path)
    assert dsh.ids("orphans", "attachments", "--grace", 0) == []


def test_bad_sources_are_refused(dsh, home, laptop, tmp_path):
    assert "no DSH home" in dsh.error("sources", "add", tmp_path / "nowhere")
    assert "cannot name a source" in dsh.error("sources", "add", "trash", laptop.path)
    assert "already" in dsh.error("sources", "add", "again", home.path)
    assert "no added source" in dsh.error("sources", "remove", "laptop")
    assert "no such source" in dsh.error("list", "--source", "laptop")
