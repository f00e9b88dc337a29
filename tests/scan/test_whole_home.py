"""A verdict searches the whole home, and refuses where it cannot. Other commands do not pay for that."""

import gzip
import os
import shutil

import duckdb
import pytest
from dshdb.dsh import layout
from dshdb.journal import places
from dshdb.scan.search import Finds

from ..builder import Home, Log, digest_of
from ..client import Client
from ..faults import failing, too_long
from ..platforms import needs_byte_names, needs_links
from .packers import tar

pytestmark = pytest.mark.thorough

ORPHANS = ("orphans", "attachments", "--grace", 0)
USED, ORPHAN = b"used", b"orphan"
ONLY_THE_ORPHAN = [f"sha256:{digest_of(ORPHAN)}"]
SEVEN_ZIP = b"7z\xbc\xaf\x27\x1c"


@pytest.fixture
def away(home):
    """A session that shows an image, and that is not in the home yet. Its subagent is."""
    home.image(ORPHAN)
    log = Log("away").turn("Look", home.image(USED))
    home.add(log.subagent("child").turn(), days_old=9)
    home.cache("away")
    return log


@pytest.fixture
def searched(monkeypatch):
    """The names of the files that have been searched."""
    names, search = [], Finds.search

    def noting(self, path, *limits):
        names.append(os.path.basename(path))
        search(self, path, *limits)

    monkeypatch.setattr(Finds, "search", noting)
    return names


def assert_known(dsh):
    assert dsh.ids(*ORPHANS) == ONLY_THE_ORPHAN
    assert dsh.ids("orphans", "subagents") == dsh.ids("orphans", "residue") == []


PLACES = {
    "another plugin's trash": lambda log: ("dsh-delete-session-trash/1/session.v4.jsonl.zstd", log.data()),
    "a repair tool's copy": lambda log: ("sessions/--srv-app--/x/session.v4.jsonl.zstd.corrupt", log.data()),
    "a file with any name": lambda log: ("我的备份 (1)", log.data()),
    "an archive": lambda log: ("sessions-archive/old.tgz", gzip.compress(tar({"a/log": log.data()}))),
    "what a killed purge left": lambda log: ("dshdb/doomed/0123/0-x/session.v4.jsonl.zstd", log.data()),
}


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
def test_a_session_anywhere_keeps_its_image_its_subagent_and_its_cache(dsh, home, away, place):
    path = home.write(*place(away))
    assert_known(dsh)
    path.unlink()
    assert len(dsh.ids(*ORPHANS)) == 2
    assert dsh.ids("orphans", "subagents") == ["child"]
    assert f"cache:{layout.CACHES}/away.json" in dsh.ids("orphans", "residue")


def test_doctor_names_what_a_killed_purge_left_if_the_journal_is_lost(dsh, home, away):
    home.write(*PLACES["what a killed purge left"](away))
    assert [(row["problem"], row["subject"]) for row in dsh.json("doctor", status=1)] == [
        ("abandoned", "dshdb/doomed/0123")
    ]


def test_what_keeps_nothing_alive_is_never_opened(dsh, home, away, searched):
    home.add(away)
    left_out = [".env", ".credentials.yaml", "profiles/a/.env", "llm-deepseek/files.json", "x/node_modules/a/b.js"]
    for path in left_out:
        home.write(path, digest_of(ORPHAN).encode())
    home.upload(SEVEN_ZIP + digest_of(ORPHAN).encode())
    assert dsh.ids(*ORPHANS) == ONLY_THE_ORPHAN
    assert searched == ["away.json"]


def test_a_catalog_in_the_home_keeps_nothing_alive(home, away):
    home.add(away)
    client = Client(home, home / "catalog.duckdb")
    assert client.ids(*ORPHANS) == client.ids(*ORPHANS) == ONLY_THE_ORPHAN


def test_only_verdicts_search_and_only_what_changed(dsh, home, away, searched):
    home.write("plugin/kept.bin", away.data())
    home.write("plugin/notes.txt", b"one")
    for command in (("list",), ("usage",), ("retention",), ("du",), ("sql", "from sessions"), ("pin", "child", "-y")):
        dsh.run(*command)
    assert searched == []
    assert dsh.ids(*ORPHANS) == ONLY_THE_ORPHAN
    searched.clear()
    home.write("plugin/notes.txt", b"two, and longer")
    home.add(Log("new"))
    dsh.run("list")
    assert dsh.ids(*ORPHANS) == dsh.ids(*ORPHANS) == ONLY_THE_ORPHAN
    assert searched == ["notes.txt"]


def test_sql_never_gives_a_verdict_from_a_search_that_is_out_of_date(dsh, home, away):
    dsh.run("sql", "--write", "create view mine as from orphan_attachments(0); create macro ours() as table from mine")
    for number, query in enumerate(("from orphan_attachments(0)", "from MINE", "from ours()")):
        home.write("plugin/kept.bin", away.data())
        assert dsh.ids("sql", query) == ONLY_THE_ORPHAN
        (home / "plugin/kept.bin").unlink()
        dsh.run("sync")
        home.add(Log(f"new-{number}"))
    dsh.run("list")
    with duckdb.connect(dsh.db, read_only=True) as bare, pytest.raises(duckdb.Error, match="dshdb sync"):
        bare.execute("from orphan_attachments(0)").fetchall()


@pytest.mark.parametrize("query", ["select how_many() as n", "select count(*) as n from range(1), ours()"])
def test_a_users_macro_gets_a_current_verdict_wherever_it_is_called(dsh, home, away, query):
    macros = """
        create macro ours() as table from orphan_attachments(0);
        create macro how_many() as (select count(*) from orphan_attachments(0)), (times) as 0 * times
    """
    home.write("plugin/kept.bin", away.data())
    dsh.run("sql", "--write", macros)
    assert dsh.json("sql", query) == [{"n": 1}]
    home.write("plugin/notes.txt", digest_of(ORPHAN).encode())
    assert dsh.json("sql", query) == [{"n": 0}]


def test_a_large_file_waits_for_a_verdict(dsh, home, away):
    home.write("plugin/large.bin", away.data() + bytes(50_000))
    dsh.run("sync", "--max-compressed", "10KiB")
    assert dsh.sql("select path, is_deferred from scan_gaps") == [("plugin/large.bin", True)]
    assert_known(dsh)


ROW = "- id: session-persistence-jsonl\n  config:\n    root: {}\n"


@pytest.mark.parametrize("configuration", ["cordis.patch.yml", "profiles/sdk/cordis.patch.yml"])
@pytest.mark.parametrize(
    "row",
    [
        ROW,
        "\ufeff# mine\r\n- id: other\r\n  config: !!js process.exit()\r\n\r\n" + ROW.replace("\n", "\r\n"),
        "- insert:\n    - name: '@deepseek-ai/dsh-session-persistence-jsonl'\n      config: {{root: {}}}\n",
    ],
    ids=["plain", "as saved on Windows", "inserted"],
)
def test_a_profiles_own_session_root_is_searched(dsh, home, away, tmp_path, configuration, row):
    Home(tmp_path / "别处").add(away)
    home.write(configuration, row.format(f"'{tmp_path / '别处' / 'sessions'}'").encode())
    assert_known(dsh)
    shutil.rmtree(tmp_path / "别处")
    assert "no such directory" in dsh.error(*ORPHANS)


@pytest.mark.parametrize("root", ["./sessions", "!!js process.env.ROOT", "[unclosed"])
def test_a_root_that_cannot_be_resolved_cancels_the_verdict(dsh, home, away, root):
    home.write("cordis.patch.yml", ROW.format(root).encode())
    assert "cordis.patch.yml" in dsh.error(*ORPHANS)


def test_the_hosts_default_root_needs_no_resolving(dsh, home, away):
    home.add(away)
    home.write("cordis.patch.yml", ROW.format("!!js dshHomePath('sessions')").encode())
    assert_known(dsh)


def test_the_roots_of_other_programs_count_for_the_default_home(dsh, home, away, tmp_path, monkeypatch):
    Home(tmp_path / "user/.dsh-tui").add(away)
    assert len(dsh.ids(*ORPHANS)) == 2
    monkeypatch.setenv("DSH_HOME", str(home.path))
    assert_known(dsh)


@needs_links
def test_links_are_followed_for_the_host_and_otherwise_named(dsh, home, away, tmp_path):
    Home(tmp_path / "outside").write("notes.bin", away.data())
    (home / "my-link").symlink_to(tmp_path / "outside")
    (home / "loop").symlink_to(home.path)
    (home / "sessions/secret").symlink_to(home.write(".env", digest_of(ORPHAN).encode()))
    report = dsh.json(*ORPHANS)
    assert (report["count"], [link["path"] for link in report["unfollowed_links"]]) == (2, ["my-link"])
    assert "my-link" in dsh.run("gc", "attachments", "--dry-run").stderr
    (home / "my-link").rename(home / "sessions-archive")
    assert_known(dsh)
    shutil.rmtree(tmp_path / "outside")
    assert "sessions-archive: it is a link to something that is not there" in dsh.error(*ORPHANS)


@needs_links
def test_a_link_to_a_folder_of_sessions_is_followed(dsh, home, away, tmp_path):
    Home(tmp_path / "outside").add(away)
    (home / "my-link").symlink_to(tmp_path / "outside")
    assert dsh.json(*ORPHANS)["unfollowed_links"] == []
    assert_known(dsh)


@needs_byte_names
def test_a_name_that_is_not_utf8_is_searched_and_a_pipe_is_not_opened(dsh, home, away):
    home.write(os.fsdecode("备份/会话".encode("gbk")), away.data())
    os.mkfifo(home / "pipe")
    assert_known(dsh)


@pytest.mark.parametrize("fault", [failing, too_long])
@pytest.mark.parametrize("depth", [0, 1, 2], ids=["file", "directory", "project"])
@pytest.mark.parametrize("top", ["sessions", "a-plugin"])
def test_what_is_listed_but_cannot_be_examined_is_not_absent(dsh, home, away, fault, depth, top):
    log = home.write(f"{top}/--long--/away/{away.name()}", away.data())
    before = home.files()
    with fault([log, *log.parents][depth]):
        assert "--long--" in dsh.error(*ORPHANS)
        for kind in ("attachments", "subagents", "residue"):
            dsh.run_any("gc", kind, "--grace", 0, "--permanent", "--yes")
    assert home.files() == before
    assert_known(dsh)


def test_sessions_without_logs_cancel_every_verdict_while_the_index_lists_some(dsh, home):
    home.image(USED)
    home.index(app=["a"])
    for kind in ("attachments", "subagents", "residue"):
        assert "is its disk mounted" in dsh.error("orphans", kind)
    assert dsh.change("gc", "residue", "--vouch", "sessions") == {"index_id:a": "done"}


def test_vouching_once(dsh, home, away, monkeypatch):
    home.add(away)
    first, _ = home.write("downloads/a.7z", SEVEN_ZIP), home.write("downloads/b.7z", SEVEN_ZIP)
    for kind in ("attachments", "subagents", "residue"):
        message = dsh.error("orphans", kind, "--vouch", "downloads", "--vouch", first)
        assert ("a.7z" in message, "b.7z" in message, "--vouch" in message) == (False, True, True)
    monkeypatch.chdir(first.parent)
    vouch = ("--vouch", "a.7z", "--vouch", "downloads/b.7z")
    assert dsh.change("gc", "attachments", "--grace", 0, "--permanent", *vouch) == {ONLY_THE_ORPHAN[0]: "done"}
    assert (home.has_image(USED), home.has_image(ORPHAN), home.files(places.ASIDE)) == (True, False, {})
    dsh.error(*ORPHANS)


def test_vouching_in_the_settings(dsh, home, away):
    home.add(away)
    home.write("a.7z", SEVEN_ZIP)
    assert len(dsh.json("vouch", "add", "a.7z")) == 1
    dsh.run("sync", "--rebuild")
    assert dsh.column("from orphan_attachments(0)") == dsh.ids(*ORPHANS) == ONLY_THE_ORPHAN
    assert dsh.json("doctor") == []
    assert "not vouched" in dsh.error("vouch", "remove", "b.7z")
    assert dsh.json("vouch", "remove", home / "a.7z") == dsh.json("vouch", "list") == []
    dsh.error(*ORPHANS)


def test_nobody_can_vouch_for_the_sqlite_store_or_a_broken_journal(dsh, home, away):
    home.write(f"{layout.SEGMENTS}/a.sqlite", b"SQLite")
    home.write(places.JOURNAL, b"broken\n")
    message = dsh.error(*ORPHANS, "--vouch", layout.SEGMENTS, "--vouch", places.JOURNAL)
    assert ".segments" in message and "journal" in message


def test_a_file_that_only_mentions_digests_is_named_and_can_be_discounted(dsh, home, away):
    home.write("notes/du.txt", f"{digest_of(ORPHAN)} {digest_of(USED)}".encode())
    home.write("plugin/kept.bin", away.data())
    assert "notes/du.txt" in dsh.run(*ORPHANS).stderr
    discounted = ("--ignore-mentions", "notes/du.txt", "--ignore-mentions", "plugin/kept.bin")
    assert dsh.ids(*ORPHANS, *discounted) == ONLY_THE_ORPHAN
