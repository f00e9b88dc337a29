"""What a release stored opens whole. `record.py` wrote the files, and says what is in them."""

import json
import shutil
from hashlib import sha256

import dshdb
import duckdb
import msgspec
import pytest
from msgspec import structs

from ..builder import Home, Log
from ..client import Client
from .release import files, read_json, session_files
from .surface import lost, plain

pytestmark = pytest.mark.thorough

CALL = 6_300  # tokens in each recorded call
TOTAL = 16 * CALL  # of both homes, with the trashed and the purged; a log past the catalog's limit is left out


def assert_same_rows(now, then):
    """New keys are allowed."""
    assert len(now) == len(then)
    assert lost(dict(enumerate(then)), dict(enumerate(now))) == []


def assert_same_usage(now, then, orphans_workspace):
    """Apart from two corrections that the changelog names."""
    then = [dict(row) for row in then]
    # The laptop's torn log has long been at rest, so it counts as incomplete.
    added = [new["incomplete_sessions"] - old.pop("incomplete_sessions") for new, old in zip(now, then, strict=True)]
    assert [count for count in added if count] == [1]
    for row in then:
        if row.get("session_key") == "stray-sub":
            row["workspace"] = orphans_workspace
    assert_same_rows(now, then)


def tokens(dsh):
    return sum(row["total_tokens"] or 0 for row in dsh.json("usage"))


def index(home):
    """The sessions of each workspace directory, and the pinned and the archived ones."""
    document = read_json(home / "storages" / "workspace.json")
    listed = {row["path"]: row["sessionIds"] for row in document["tables"]["workspaces"].values()}
    return listed | {flag: document["global"][f"{flag}SessionIds"] for flag in ("pinned", "archived")}


def assert_as_before(release, home, *session_ids):
    for session_id in session_ids:
        assert session_files(home, session_id) == release.original(session_id) != {}


def assert_users_objects(dsh):
    assert dsh.sql("from my_reviews order by 1") == [("session-kept", "很好", 5), ("session-old", None, 2)]
    assert dsh.sql("from my_titles order by 1") == [("The kept one", 5), ("The old one", 2)]
    assert dsh.column("from my_best(3)") == ["session-kept"]


# The catalog


@pytest.mark.parametrize("options", [[], ["--rebuild"]], ids=["sync", "rebuild"])
def test_catalog_keeps_settings_and_the_users_objects(release, options):
    dsh = release.dsh
    dsh.run("sync", *options, status=3)
    status = dsh.json("status")
    assert lost({"compressed": 5 * 2**20, "text": 7 * 2**20, "frames": 40}, status["limits"]) == []
    assert [(row["session_key"], row["log_status"]) for row in status["incomplete"]] == [
        ("laptop:session-long", "over_limit")
    ]
    assert dsh.sql("select home, is_writable, is_reachable from sources where source = 'laptop'") == [
        (str(release.path / "laptop"), False, True)
    ]
    assert_users_objects(dsh)
    assert tokens(dsh) == TOTAL


def test_catalog_opens_without_being_relocated(untouched):
    assert_users_objects(untouched.dsh)
    assert untouched.dsh.sql("select is_reachable from sources where source = 'laptop'") == [(False,)]


def test_users_objects_survive_the_rewrite_after_a_purge(release):
    release.dsh.change("trash", "purge", "session-trashed")
    assert_users_objects(release.dsh)
    assert "constraint" in release.dsh.error("sql", "--write", "insert into my_reviews from my_reviews").lower()


# Prices


def test_prices_give_the_same_costs(release):
    for by in ("day", "session", "model"):
        usage = release.dsh.json("usage", "--by", by, "--prices", release.path / "prices.toml", "--tz", "UTC")
        assert_same_usage(usage, release.answers[f"usage by {by}"], orphans_workspace="app")
    # A call of flash costs 0.00195, and 7 of its 15 fall in the hours that cost double.
    assert {row["model"]: row["costs"] for row in usage if row["model"]} == {
        "flash": {"USD": pytest.approx(22 * 0.00195)},
        "pro": {"CNY": pytest.approx(0.0195)},
    }


# The journal


def test_journal_gives_the_same_history_and_takes_more(release):
    history = release.answers["history"]
    assert_same_rows(release.dsh.json("history", "--tz", "UTC"), history)
    release.dsh.change("delete", "session-old")
    *earlier, last = release.dsh.json("history", "--tz", "UTC")
    assert_same_rows(earlier, history)
    assert (last["action"], last["key"], last["outcome"]) == ("delete", "session-old", "done")


def test_journal_alone_knows_the_purged_tokens(untouched):
    dsh = Client(untouched.home, untouched.path / "new.duckdb")
    columns = "input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, reasoning_tokens, total_tokens"
    assert dsh.sql(f"select model, {columns} from purged_calls order by 1") == [
        (model, 1000, 200, 5000, 100, 50, CALL) for model in ("flash", "flash", "pro")
    ]


def test_pending_index_edit_is_written(release):
    pending, before = "select pending_edits from sources where source = 'local'", index(release.home)
    assert release.dsh.value(pending) == 1
    release.dsh.run("recover")
    before["/srv/app"].remove("session-pending")
    assert index(release.home) == before
    assert release.dsh.value(pending) == 0


def test_attachment_set_aside_returns_once_a_log_refers_to_it(release):
    (attachment_id,) = release.dsh.column("select attachment_id from set_aside")
    Home(release.home).add(
        Log("session-new").turn("Look", {"type": "image", "attachment": {"attachmentId": attachment_id}})
    )
    release.dsh.run("recover")
    digest = attachment_id.removeprefix("sha256:")
    assert sha256(files(release.home / "attachments")[f"v1/objects/{digest[:2]}/{digest}"]).hexdigest() == digest
    assert release.dsh.sql("from set_aside") == []


# The trash and backups


def test_trash_and_backups_are_listed(release):
    assert_same_rows(release.dsh.json("trash", "list", "--tz", "UTC"), release.answers["trash"])
    assert_same_rows(release.dsh.json("trash", "list", "--backups"), release.answers["backups"])


def test_trash_restores_byte_for_byte(release):
    outcomes = release.dsh.change("trash", "restore", "session-trashed", "session-pending")
    assert list(outcomes.values()) == ["done", "done"]
    assert_as_before(release, release.home, "session-trashed", "trashed-sub", "session-pending")
    restored = index(release.home)
    assert restored["/srv/gone"] == ["session-trashed"]
    assert "session-pending" in restored["/srv/app"]
    assert "session-trashed" in restored["archived"]
    assert release.dsh.json("trash", "list") == []


def test_backup_restores_byte_for_byte(release):
    (backup,) = release.answers["backups"]
    assert release.dsh.change("trash", "restore", backup["key"]) == {backup["key"]: "done"}
    assert_as_before(release, release.home, "session-backed", "backed-sub")
    assert "session-backed" in index(release.home)["/srv/app"]
    assert "session-backed" in index(release.home)["archived"]
    assert tokens(release.dsh) == TOTAL  # the journal has these calls too


def test_trash_empties_with_all_that_was_set_aside(release):
    outcomes = release.dsh.change("trash", "empty")
    assert outcomes == {item["key"]: "done" for item in release.answers["plans"]["empty"]["items"]}
    assert files(release.home / "session-trash") == files(release.home / "dshdb" / "aside") == {}
    assert tokens(release.dsh) == TOTAL


# Plans


def test_plans_load_with_every_field(untouched):
    for name, then in untouched.answers["plans"].items():
        plan = dshdb.Plan.load(untouched.path / "plans" / f"{name}.json")
        assert type(plan.request) is getattr(dshdb.requests, then["class"])
        assert lost(then["request"], plain(plan.request), name) == []
        # A release prints null for what its plan does not store.
        stored = [{key: value for key, value in item.items() if value is not None} for item in then["items"]]
        assert_same_rows([msgspec.to_builtins(structs.asdict(item)) for item in plan.items], stored)


def test_plans_that_need_no_file_revision_apply(release):
    for name in ("pin", "gc-residue"):
        (item,) = release.answers["plans"][name]["items"]
        assert release.dsh.change("apply", release.path / "plans" / f"{name}.json") == {item["key"]: "done"}
    assert "session-old" in index(release.home)["pinned"]
    assert files(release.home / "storages" / "session_projcache") == {}


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "prune",
        "delete",
        "restore",
        "purge",
        "empty",
        "gc-attachments",
        "gc-subagents",
        "compress",
        "decompress",
        "import",
    ],
)
def test_plan_is_blocked_only_because_its_files_are_copies(release, name):
    """A revision holds a file's inode and change time, which no copy keeps. So the request is then planned again."""
    dsh, path = release.dsh, release.path / "plans" / f"{name}.json"
    plan = dshdb.Plan.load(path)
    assert any(item.outcome is None for item in plan.items), "the stored plan has nothing left to do"
    blocked = []
    for item, result in zip(plan.items, dsh.apply(plan), strict=True):
        assert result.key == item.key
        if item.outcome:
            assert (result.outcome, result.reason) == (item.outcome, item.reason)
        elif result.outcome != "done":
            assert result.outcome == "blocked"
            assert "changed since the plan was made" in result.reason
            blocked.append(item.key)

    # With nothing but new revisions, the stored file goes through.
    dsh.plan(plan.request).save(fresh := release.path / "fresh.json")
    revisions = {item["key"]: item["revisions"] for item in read_json(fresh)["items"] if "revisions" in item}
    stored = read_json(path)
    stored["items"] = [
        item | {"revisions": revisions[item["key"]]} for item in stored["items"] if item["key"] in blocked
    ]
    path.write_text(json.dumps(stored), "utf-8")
    assert dsh.change("apply", path) == dict.fromkeys(blocked, "done")


# Packages


def test_package_imports_byte_for_byte(untouched):
    (home := untouched.path / "other").mkdir()
    dsh = Client(home, untouched.path / "other.duckdb")
    assert set(dsh.change("import", untouched.path / "package.dsh.gz").values()) == {"done"}
    assert_as_before(untouched, home, "session-kept", "kept-sub", "session-archived")
    attachments = files(home / "attachments")
    assert len(attachments) == 3  # a picture, and an upload under its digest and under its name
    assert attachments.items() <= files(untouched.path / "original" / "attachments").items()
    assert tokens(dsh) == 3 * CALL


def test_package_brings_pins_and_archive_state(untouched):
    home = Home(untouched.path / "other")
    home.index(app=[])
    Client(home, untouched.path / "other.duckdb").change("import", untouched.path / "package.dsh.gz")
    imported = index(home.path)
    assert (imported["pinned"], imported["archived"]) == (["session-kept"], ["session-archived"])
    assert {"session-archived", "session-kept"} <= set(imported["/srv/app"])


# Parquet


def test_parquet_folder_is_read_as_it_is(release):
    release.relocate_parquet()
    for home in (release.home, release.path / "laptop"):  # so that the answers can only come from the folder
        shutil.rmtree(home / "sessions")
    lake = Client(release.home, release.path / "lake" / "catalog.duckdb")
    for table, count in release.answers["parquet"].items():
        assert lake.value(f"select count(*) from {table}") == count
    usage = lake.json("usage", "--by", "session", "--prices", release.path / "prices.toml")
    assert_same_usage(usage, release.answers["usage by session"], orphans_workspace="/srv/app")  # as it was written
    assert "Hello from kept" in [block["text"] for block in lake.json("show", "session-kept")["blocks"]]
    assert [hit["session_key"] for hit in lake.json("search", "hello from old")] == ["session-old"]
    assert "session-old" in lake.ids("list")
    assert lake.ids("retention", "--keep", "1", "--workspace", "old") == ["session-old"]


def test_parquet_folder_is_updated_in_place(release):
    folder = release.path / "lake"
    Home(release.home).add(Log("session-new").turn(usage={"inputTokens": 7, "outputTokens": 4}))
    release.dsh.run("parquet", folder)
    lake = Client(release.home, folder / "catalog.duckdb")
    assert tokens(lake) == TOTAL + 11
    with duckdb.connect() as connection:
        for table in release.answers["parquet"]:  # no row is lost, and no old file doubles one
            stored = connection.execute("select count(*) from read_parquet(?)", [str(folder / table / "*.parquet")])
            assert stored.fetchone() == (release.dsh.value(f"select count(*) from {table}"),), table


def test_a_releases_catalog_keeps_its_text_whichever_command_upgrades_it(release):
    release.dsh.run("usage")
    assert release.dsh.json("--no-sync", "sql", "select count(*) > 0 as has_any from messages") == [{"has_any": True}]
