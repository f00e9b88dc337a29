"""The overview, the report, `clean` and the window's preview give one answer to what could go."""

import dshdb
import msgspec
import pytest
from dshdb.journal import places

from ..builder import Log
from ..executor.scenes import family

POLICY = """
keep = 0
compress_after = "1d"
collect_orphans = true

[[workspace]]
match = '/thesis*'
keep = 100000
"""


@pytest.mark.parametrize(
    ("policy", "counts"), [(None, {"trash": 2, "set_aside": 1}), (POLICY, {"trash": 3, "compress": 1, "set_aside": 1})]
)
def test_all_four_show_the_same_plan(dsh, home, serve, tmp_path, policy, counts):
    family(home)
    home.add(Log("lost", "/thesis").subagent("stray").turn().tool("a").tool("b"), days_old=9)
    home.add(Log("lost", "/other").subagent("other").turn(), days_old=9)
    home.cache("session-gone")
    if policy:
        home.write(places.POLICY, policy.encode())
    plan = dsh.json("clean", "--dry-run")
    meant = [(step, count, sum(row["bytes"] for row in plan if row["step"] == step)) for step, count in counts.items()]
    assert len(plan) == sum(counts.values())
    report, api = dshdb.Client(home, dsh.db).report(tmp_path / "first.html"), serve()
    preview = api.tell("policy/preview", policy=api.ask("policy")["text"])
    for steps in (
        dsh.json()["steps"],
        api.ask("overview")["steps"],
        msgspec.to_builtins(report.by_policy.steps),
        preview["steps"],
    ):
        assert [(total["step"], total["count"], total["bytes"]) for total in steps] == meant
    going = {row["key"] for row in plan if row["step"] == "trash"}
    assert (
        {row["session_key"] for row in report.candidates} == {row["session_key"] for row in preview["items"]} == going
    )
    dsh.run("report", path := tmp_path / "report.html")
    assert " clean</code>" in (page := path.read_text("utf-8"))
    assert " prune " not in page
