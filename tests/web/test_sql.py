"""SQL from the window reads the catalog and nothing else, and is stopped at its limits."""

import pytest
from dshdb import BadInput
from dshdb.service.context import Context
from dshdb.service.sql.isolated_sql import Limits, isolated_sql

from ..builder import Log
from ..conftest import ROOT


def test_rows_downloads_and_saved_queries(serve, home):
    home.add(Log("s").turn().title("=1+1"))
    api = serve()
    found = api.tell("sql", sql="select title, $n as n, 'nan'::double as n from sessions;", parameters={"n": 7})
    assert (found["columns"], found["rows"]) == (["title", "n", "n_1"], [["=1+1", 7, None]])
    assert api.post("sql/csv", json={"sql": "select title from sessions"}).content == b"\xef\xbb\xbftitle\r\n'=1+1\r\n"
    assert "nowhere" in api.tell("sql", 400, sql="from nowhere")["message"]
    assert api.ask("schema")["items"][0]["name"] == "calls"
    queries = api.tell("queries", name=" 我的 ", sql="from calls")
    assert queries["saved"] == serve().ask("queries")["saved"] == [{"name": "我的", "sql": "from calls"}]
    assert len(queries["cookbook"]) == (ROOT / "queries/cookbook.md").read_text("utf-8").count("```sql")
    assert api.tell("queries", name="我的", sql=None)["saved"] == []


@pytest.mark.thorough
def test_it_reaches_no_file_extension_or_setting(dsh, home, tmp_path):
    context, private, written = Context(home, dsh.db), tmp_path / "private.csv", tmp_path / "written.csv"
    private.write_text("a\nthe private word")
    for sql in (
        f"from read_text('{private}')",
        f"from '{private}'",
        f"from glob('{tmp_path}/*')",
        f"from read_blob('{dsh.db}')",
        f"copy (select 1) to '{written}'",
        f"explain analyze copy (select 1) to '{written}'",
        f"from enable_logging(storage = 'file', storage_path = '{written}')",
        f"attach '{written}'",
        "load httpfs",
        "set enable_external_access = true",
        "explain analyze delete from sessions",
        "select 1; select 2",
    ):
        with pytest.raises(BadInput) as refusal:
            isolated_sql(context, sql)
        assert "the private word" not in str(refusal.value)
    assert not written.exists()


@pytest.mark.thorough
def test_it_is_stopped_at_its_limits(dsh, home):
    context = Context(home, dsh.db)
    with pytest.raises(BadInput, match=r"limit of 0\.2 seconds"):
        isolated_sql(context, "select sum(hash(range)) from range(1e15::bigint)", limits=Limits(seconds=0.2))
    for sql in ("select list(range) from range(1e9::bigint)", "select repeat('x', 2000000000)"):
        with pytest.raises(BadInput, match="memory"):
            isolated_sql(context, sql, limits=Limits(seconds=100, memory_bytes=400 << 20))
    for limits, count in ((Limits(rows=5), 5), (Limits(result_bytes=9), 3)):
        found = isolated_sql(context, "from range(1e15::bigint)", limits=limits)
        assert (len(found.rows), found.is_truncated) == (count, True)


def test_times_and_intervals_are_as_on_the_command_line(serve, dsh):
    sql = """
        select interval '90 minutes' as took, interval '-2 days' as ago, timestamp '2026-08-03 10:00:05.25' as plain,
            timestamptz '2026-08-03 02:00:00+00' as zoned, null::interval as unknown, 2 ^ 0.5 as root
    """
    api = serve()
    (row,) = api.tell("sql", sql=sql, tz="Asia/Shanghai", times_as_text=True)["rows"]
    assert row[:5] == ["1:30:00", "-2 days, 0:00:00", "2026-08-03 10:00:05.250000", "2026-08-03 10:00:00+08:00", None]
    downloaded = api.post("sql/csv", json={"sql": sql, "tz": "Asia/Shanghai"}).content.decode("utf-8-sig")
    assert (
        downloaded.splitlines() == dsh.run("--tz", "Asia/Shanghai", "sql", sql, "--format", "csv").stdout.splitlines()
    )
    assert api.tell("sql", sql=sql)["rows"][0][0] == "PT5400S"
