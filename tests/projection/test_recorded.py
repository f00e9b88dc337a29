"""Checks against homes that real hosts wrote, and against other projects' test logs."""

import json
import re

import pytest
from dshdb.dsh.log.header import read_header

from ..builder import Log
from ..conftest import REFERENCE

PUBLIC = REFERENCE / "public-logs"
BUCKETS = ("input", "output", "cache_read", "cache_write", "reasoning")
needs_public_logs = pytest.mark.skipif(not PUBLIC.is_dir(), reason="no reference logs")


def expectations(client):
    return json.loads((client.home.path.parent / "expected.json").read_bytes())


def test_every_session_agrees_with_what_the_script_did(recorded):
    before, expected = recorded.home.files(), expectations(recorded)["sessions"]
    with recorded.connect() as connection:

        def ask(query, key):
            return connection.execute(query.format(own="session_key = ?"), [key]).fetchall()

        assert {key for (key,) in connection.execute("select session_key from sessions").fetchall()} == set(expected)
        for key, session in expected.items():
            (row,) = ask(
                "select parent_id, kind, cwd, is_pinned, is_archived, title, title_source from sessions where {own}",
                key,
            )
            kind, flags = session.get("relation", "root").partition("_")[0], ("pinned", "archived")
            assert row[:5] == (session["parent"], kind, session["cwd"], *(bool(session.get(name)) for name in flags))
            if title := session.get("title"):
                assert row[5:] == (title.get("text", row[5]), title["source"])

            logged = [session["usage"].get(purpose, {}) for purpose in ("chat", "compaction")]
            sums = ", ".join(f"coalesce(sum({name}_tokens), 0)" for name in BUCKETS)
            assert ask(f"select {sums} from model_calls where {{own}}", key) == [
                tuple(sum(usage.get(name, 0) for usage in logged) for name in BUCKETS)
            ]

            prompts = ask(
                "select text from blocks where {own} and kind = 'user' and not is_inherited order by position", key
            )
            # The host adds a paragraph of its own to the brief of a subagent that runs in the background.
            assert [text.partition("\nYour parent agent id is ")[0] for (text,) in prompts] == session["prompts"]

            outcomes = "select if(exit_code <> 0, 'nonzero-exit', status), count(*) from tool_calls"
            assert dict(ask(f"{outcomes} where {{own}} and not is_inherited group by 1", key)) == session["tool_calls"]
    assert recorded.home.files() == before


def test_only_unsent_uploads_are_orphans(recorded):
    unsent = [f"sha256:{upload['sent_sha256']}" for upload in expectations(recorded)["unsent_uploads"]]
    assert recorded.ids("orphans", "attachments", "--grace", 0) == []
    assert recorded.ids("orphans", "attachments", "--grace", 0, "--files") == unsent
    assert recorded.ids("orphans", "subagents") == []
    assert recorded.json("doctor") == []


@needs_public_logs
def test_public_logs_load_with_their_stated_totals(dsh, home):
    names = {}
    for number, path in enumerate(sorted(PUBLIC.rglob("*.jsonl"))):
        first, *events = re.sub(r"\{\{\w+\}\}", "filled", path.read_text("utf-8")).rstrip("\n").split("\n")
        header = json.loads(first) | {"id": f"s{number}"}
        log = Log(header["id"], header.get("cwd"), header["version"])
        home.add(log, plain=True, data="\n".join([json.dumps(header), *events, ""]).encode())
        names[f"{path.parent.name}/{path.stem}"] = header["id"]
    assert dsh.column("select distinct log_status from sessions") == ["ok"]
    sums = ", ".join(f"sum({name}_tokens)" for name in BUCKETS[:4])
    totals = {row[0]: row[1:] for row in dsh.sql(f"select session_key, count(*), {sums} from model_calls group by 1")}
    assert totals[names["dsh/v1"]][1:] == totals[names["dsh/v2"]][1:] == (100, 20, 30, 5)
    assert totals[names["dsh/v3-retry"]] == totals[names["dsh/v4-retry"]] == (2, 110, 24, 33, 7)
    chats = "select count(*) from model_calls where session_key = ? and purpose = 'chat'"
    assert dsh.value(chats, names["dsh/bash-tool-turn"]) == 2
    assert dsh.column("select name from tool_calls where session_key = ?", names["dsh/bash-tool-turn"]) == ["bash"]
    by_model = f"select model, {sums} from model_calls where session_key = ? group by 1 order by 1"
    assert dsh.sql(by_model, names["dsh/session"]) == [
        ("demo-model", 10, 100, 200, 50),
        ("demo-reasoner", 6, 82, 400, 0),
    ]


@needs_public_logs
def test_public_compressed_logs_load(dsh, home):
    for path in PUBLIC.rglob("*.jsonl.zstd"):
        with path.open("rb") as file:
            header = read_header(file, True)
        home.add(Log(header.id, header.cwd, header.version), data=path.read_bytes())
    assert dsh.column("select log_status from sessions") == ["ok", "ok"]
