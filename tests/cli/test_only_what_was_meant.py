"""A slip of the hand, or a variable that was never set, takes nothing that was not meant."""

import shutil

import dshdb
import pytest
from dshdb.dsh import layout
from dshdb.journal import places

from ..builder import Home, Log

pytestmark = pytest.mark.thorough


@pytest.fixture
def runs(home):
    home.add(Log("run-1").turn().title("Cooking"))
    home.add(Log("run-10").turn().title("Going home"))


@pytest.mark.parametrize("removal", [("delete", "run-1"), ("delete", "run-1", "--permanent")])
def test_a_key_that_dshdb_removed_is_no_prefix_even_for_a_new_catalog(dsh, home, new_client, runs, removal):
    dsh.change(*removal)
    for client in (dsh, new_client(home)):
        for command in (removal, ("archive", "run-1"), ("compress", "run-1")):
            assert "run-10" not in client.run_any(*command, "--yes").stdout
    assert home.present() == {"run-10"}


def test_a_key_that_another_tool_removed_is_no_prefix_even_after_a_rebuild(dsh, home, runs):
    dsh.run("list")
    shutil.rmtree(home.folder(Log("run-1")))
    dsh.run("sync", "--rebuild")
    assert dsh.change("delete", "run-1", status=1) == {"run-1": "failed"}
    assert dsh.change("delete", "run") == {"run-10": "done"}


def test_a_present_key_is_no_prefix_of_a_trash_entry(dsh, home, runs):
    dsh.change("delete", "run-10")
    assert dsh.change("trash", "purge", "run-1", status=1) == {"run-1": "failed"}
    assert len(dsh.ids("trash", "list")) == 1


@pytest.mark.parametrize("empty", ["", "  "])
def test_an_empty_option_never_means_the_default(dsh, home, runs, monkeypatch, empty):
    monkeypatch.setenv("DSH_HOME", str(home.path))
    prune = ("prune", "--keep", 0, "--older-than", 0, "--yes")
    for option in ("--home", "--db"):
        assert "empty" in dsh.error(*prune, option, empty, status=2)
    for option in ("--match", "--source"):
        dsh.error(*prune, option, empty)
    assert dsh.change(*prune[:-1], "--workspace", empty) == {}
    assert "empty" in dsh.error("sources", "add", empty, status=2)
    for arguments in ({"home": empty}, {"db": empty}):
        with pytest.raises(dshdb.DshdbError, match="empty"):
            dshdb.connect(**arguments)
    assert home.present() == {"run-1", "run-10"}


def test_match_looks_at_the_conversation_and_not_at_its_home(dsh, runs):
    assert dsh.ids("list", "--match", "home") == ["run-10"]
    assert dsh.ids("list", "--match", "local") == []


@pytest.mark.parametrize("target", [layout.INDEX, "settings.yaml", "sessions/--srv-app--/new.jsonl", places.JOURNAL])
def test_no_output_lands_on_a_homes_own_files(dsh, home, runs, tmp_path, target):
    dsh.run("sources", "add", (other := Home(tmp_path / "other")).path)
    for owner in (home, other):
        owner.add(Log("s"))
        owner.index(app=["s"])
        owner.write("settings.yaml", b"theme: dark")
        (owner / places.OWN).mkdir()
        before, path = owner.files(), owner / target
        for command in (
            ("report", path),
            ("list", "-o", path),
            ("export", "run-1", "-o", path),
            ("delete", "run-1", "--save-plan", path),
        ):
            assert "Choose another" in dsh.error(*command)
        assert (owner.files(), owner.files(places.OWN)) == (before, {})
    before = home.files()
    assert "Choose another" in dsh.error("sync", "--rebuild", "--db", home / target)
    assert "Choose another" in dsh.error("parquet", home / "sessions/lake")
    with pytest.raises(dshdb.DshdbError, match="Choose another"):
        dsh.plan(dshdb.requests.Prune()).save(home / target)
    assert home.files() == before


def test_an_output_in_dshdbs_own_directory_can_be_written_again(dsh, home, runs):
    (home / places.OWN).mkdir()
    for _ in range(2):
        dsh.run("list", "--format", "ids", "-o", home / "dshdb/keys.txt")
    assert sorted((home / "dshdb/keys.txt").read_text().split()) == ["run-1", "run-10"]
