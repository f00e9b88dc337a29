"""Nothing that a user creates or replaces in the catalog changes a decision, or stops a sync or a purge."""

import duckdb
import pytest

from ..builder import Home, Log, text

pytestmark = pytest.mark.thorough

EVERYTHING = "select *, null as keep_reason, 1 as rank from session_groups"
MEDDLING = {
    "a replaced macro": "create or replace macro retention_all(keep := 0, days := 0, as_of := null, age_by := null) "
    f"as table {EVERYTHING}",
    "a replaced view": "create table g as from session_groups; update g set is_pinned = false; "
    "create or replace view session_groups as from g",
    "a view that the sync reads": "create table s as from sessions; update s set is_pinned = false; "
    "create or replace view _session_rows as from s",
    "a replaced verdict": "create or replace macro orphan_attachments(grace_hours := 0, files := 0, "
    "ignore_mentions := 0, in_source := 0, vouched := 0) as table from attachments",
    "macros named like functions": "create macro bool_or(x) as false; create macro hash(x) as 0; "
    "create macro lower(a, b) as 1; create macro current_database() as 'x'; create macro count_star() as 0",
    "a macro named like a shipped one": "create macro retention(x) as x",
    "edited rows": "update sessions set is_pinned = false; delete from digest_mentions; delete from attachment_refs",
    "swapped columns": "alter table sessions rename is_pinned to x; "
    "alter table sessions rename is_archived to is_pinned; alter table sessions rename x to is_archived",
    "a table in place of a view": "drop view session_groups; create table session_groups as select 1 as x",
    "a dropped table": "drop table blocks",
    "a unique index": "create unique index one on turns (session_key)",
    "a foreign key into sessions": "alter table sessions add primary key (session_key); "
    "create table notes (key varchar references sessions (session_key)); insert into notes values ('old')",
    "emptied settings": "delete from _dshdb",
    "overwritten settings": "update _dshdb set memory = 'nonsense'",
    "dropped settings": "drop table _dshdb",
}


def test_deleting_a_prompt_from_the_catalog_makes_no_orphan_of_its_subagent(dsh, home):
    typed = {"role": "user", "content": [text("Only here")], "source": {"kind": "user", "rpcId": "typed"}}
    helper = Log("gone").subagent("helper").turn("The brief").start_turn()
    home.add(helper.emit("user/message", typed, surfaceOp="append").answer("Hi").end_turn(), days_old=90)
    dsh.run("sync")
    assert dsh.ids("orphans", "subagents") == []
    with duckdb.connect(dsh.db) as connection:
        connection.execute("delete from blocks; delete from _prompts")
    assert dsh.ids("orphans", "subagents") == []


@pytest.mark.parametrize("statements", MEDDLING.values(), ids=MEDDLING)
def test_meddling_changes_no_decision_and_stops_nothing(dsh, home, statements):
    home.add(pinned := Log("pinned").turn("Look", home.image(b"in use")), days_old=90)
    home.add(Log("old").turn("tangerine"), days_old=90)
    home.index(pinned=["pinned"])
    dsh.run("sync", "--max-frames", 500)
    with duckdb.connect(dsh.db) as connection:
        connection.execute(statements)

    for _ in ("as the user left it", "after a sync"):
        assert dsh.ids("retention", "--keep", 0) == ["old"]
        assert dsh.ids("orphans", "attachments", "--grace", 0) == []
        home.add(pinned.turn(), days_old=90)
    assert dsh.change("prune", "--keep", 0, "--permanent") == {"old": "done"}
    assert b"tangerine" not in dsh.db.read_bytes()
    dsh.run("sync", "--rebuild")
    assert dsh.json("status")["limits"]["frames"] == 500
    assert not list(dsh.db.parent.glob("*.corrupt-*"))


def test_a_users_objects_come_through_a_purge_whole(dsh, home):
    home.add(Log("s").turn())
    dsh.run(
        "sql",
        "--write",
        """
        create table tree (id int primary key, up int references tree (id));
        insert into tree values (3, null); insert into tree values (2, 3); insert into tree values (1, 2);
        create table a_leaf (id int references tree (id), twice int as (2 * id)); insert into a_leaf values (1);
        create schema "my notes"; create sequence numbers; create type mood as enum ('calm');
        create table "my notes"."it's" (n int default nextval('numbers'), m mood); insert into "my notes"."it's" (m) values ('calm');
        create table gone (x int); create view broken as from gone; drop table gone;
        create macro twice(x) as 2 * x
        """,  # noqa: E501
    )
    assert dsh.change("delete", "s", "--permanent") == {"s": "done"}
    dsh.run("sql", "--write", """insert into "my notes"."it's" (m) values ('calm')""")
    assert dsh.sql("from tree order by id") == [(1, 2), (2, 3), (3, None)]
    assert dsh.sql("select twice, twice(4) from a_leaf") == [(2, 8)]
    assert dsh.sql("""from "my notes"."it's" order by n""") == [(1, "calm"), (2, "calm")]
    assert "foreign key" in dsh.error("sql", "--write", "insert into tree values (9, 8)")


def test_a_table_with_a_foreign_key_into_sessions_keeps_its_rows(dsh, home):
    home.add(Log("old").turn())
    dsh.run("sql", "--write", MEDDLING["a foreign key into sessions"])
    assert "keeps its rows" in dsh.run("sync", "--rebuild").stderr
    assert dsh.sql("from notes") == [("old",)]


def test_a_rebuild_of_a_corrupt_catalog_keeps_the_settings(dsh, tmp_path):
    dsh.run("sources", "add", Home(tmp_path / "laptop").path)
    dsh.db.write_bytes(b"not a database" * 1000)
    dsh.run("sync", "--rebuild")
    assert [row["source"] for row in dsh.json("sources", "list")] == ["local", "laptop"]


def test_the_settings_outlive_a_deleted_catalog(dsh, tmp_path):
    dsh.run("sources", "add", Home(tmp_path / "laptop").path)
    dsh.db.unlink()
    assert [row["source"] for row in dsh.json("sources", "list")] == ["local", "laptop"]
