"""DuckDB 1.2 opens the catalog, and every table, view and macro answers as it does for dshdb."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from dshdb.catalog import definitions

from ..builder import Home, Log, digest_of, png
from ..conftest import ROOT

OLD_DUCKDB = os.environ.get("DSHDB_TEST_OLD_DUCKDB")
pytestmark = pytest.mark.skipif(not OLD_DUCKDB, reason="needs $DSHDB_TEST_OLD_DUCKDB")
CLIENT = """
import duckdb, json, sys
connection = duckdb.connect(sys.argv[1], read_only=True)
connection.execute("set enable_progress_bar = false")
answers = {name: connection.execute(f"select to_json(t) from {name} as t").fetchall() for name in sys.argv[2:]}
print(json.dumps([duckdb.__version__, {name: sorted(row for (row,) in rows) for name, rows in answers.items()}]))
"""
KEY = "'session-2217bead-dbc4-46cb-8e81-973e0becd7b0'"
POLICY = """policy := '{"max_size": 9000, "compress_after": 0, "workspaces": [{"match": "*shop", "keep": 1}]}'"""
ARGUMENTS = {
    "_searched_texts": "['title', 'user', 'tool'], false, false",
    "_changed_files": "'file_changes'",
    "_file_evidence": "'/srv/shop/shop/cart.py'",
    "_logged_texts": "['title', 'user', 'tool'], false, false",
    "_ranking": "['the', 'retry'], ['user', 'tool'], false, false, null, null, 3",
    "_ranking_with_hits": "['retry'], ['user'], false, false, null, null",
    "_search_terms": "['retries', '整理笔记']",
    "search_ranked": "'Why do payments retry? 整理笔记'",
    "_session_costs": KEY,
    "_workspace_totals": "'session_groups'",
    "attachment_verdicts": "grace_hours := 0",
    "compressible": "days := 0",
    "detail": KEY,
    "detail_summary": KEY,
    "find_groups": "in_workspace := ['/srv/shop/', 'blog'], status := 'active'",
    "orphan_attachments": "grace_hours := 0, files := true",
    "outline": KEY,
    "_dialogue_positions": KEY,
    "policy_verdicts": POLICY,
    "_policy_compressions": POLICY,
    "retention": "keep := 1, days := 0",
    "search": "'the'",
    "search_words": "['THE', 'retry']",
    "transcript": KEY,
    "usage": "grain := 'model'",
}
# The example home has no fork whose source is gone, so this one answers with no rows.
ALL_ARGUMENTS = ARGUMENTS | {
    "_usage_rows": "'day', null, null, null, []",
    "_turn_endings": KEY,
    "_delegations": KEY,
    "_found_in": f"{KEY}, 'the', false",
    "_budget_spending": "'month'",
    "_adopted_blocks": "true",
    **dict.fromkeys(("_context_steps", "_context_stretches"), "null, null"),
    **dict.fromkeys(("_stepped_calls", "_call_misses"), "null, null, null, null"),
    "_context_chart": KEY,
}
# Only `why` calls these, on tables of its own connection.
OVER_TEMPORARY_TABLES = ("_carried_blocks", "_bill_parts", "_bill_findings")


def ask(db, relations, **environment):
    command = [sys.executable, "-c", CLIENT, db, *relations]
    return json.loads(subprocess.check_output(command, env=os.environ | environment))


def test_an_old_client_gets_the_same_answers(new_client, tmp_path):
    dsh = new_client(Home(shutil.copytree(ROOT / "fixtures/home", tmp_path / "home")))
    dsh.run("sync")
    relations = [*definitions.tables()] + [
        f"{query.name}({ALL_ARGUMENTS.get(query.name, '')})" if query.kind == "macro" else query.name
        for query in definitions.queries()
        if query.kind != "function" and query.name not in OVER_TEMPORARY_TABLES
    ]
    version, answers = ask(dsh.db, relations, PYTHONPATH=OLD_DUCKDB)
    assert version.startswith("1.2.")
    assert answers == ask(dsh.db, relations)[1]
    assert all(answers[f"{name}({arguments})"] for name, arguments in ARGUMENTS.items())


def test_an_old_client_reads_what_the_logs_say(dsh, home):
    log = Log("s").start_turn().say("Fix 结账", home.image(png("red")))
    log.answer("Testing", {"inputTokens": 700, "outputTokens": 30, "cacheReadTokens": 4_000})
    log.tool("1 failed\n[exit code: 3]", arguments='{"command": "pytest"}').end_turn().title("Checkout")
    home.add(log)
    home.add(log.subagent("helper").turn(usage={"inputTokens": 5, "outputTokens": 1}))
    home.image(png("blue"))
    dsh.run("sync")
    expected = {
        "conversations": {"session_key": "s", "title": "Checkout", "subagents": 1, "total_tokens": 4_736},
        "usage(grain := 'model')": {"input_tokens": 705, "output_tokens": 31, "cache_read_tokens": 4_000},
        "usage_daily": {"day": "2026-09-21", "calls": 2},
        "shell_commands": {"command": "pytest", "exit_code": 3},
        "search('结账')": {"session_key": "s"},
        "orphan_attachments(grace_hours := 0)": {"attachment_id": f"sha256:{digest_of(png('blue'))}"},
    }
    version, answers = ask(dsh.db, expected, PYTHONPATH=OLD_DUCKDB)
    assert version.startswith("1.2.")
    for relation, values in expected.items():
        (row,) = map(json.loads, answers[relation])
        assert {column: row[column] for column in values} == values, relation


def test_an_old_client_gets_the_numbers_and_is_told_that_the_text_is_not_loaded(dsh, home, capfd):
    home.add(Log("s").turn())
    dsh.run("usage")
    (call,) = ask(dsh.db, ["calls"], PYTHONPATH=OLD_DUCKDB)[1]["calls"]
    assert json.loads(call)["total_tokens"] == 120
    for relation in ("(select count(*) from blocks where kind = 'user')", "tool_uses"):
        with pytest.raises(subprocess.CalledProcessError):
            ask(dsh.db, [relation], PYTHONPATH=OLD_DUCKDB)
        assert "Run `dshdb sync`" in capfd.readouterr().err
