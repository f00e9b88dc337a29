"""SQL for a model, where there is more text than can be masked. The limits are made small, in place of a large home."""

import duckdb
import pytest
from dshdb.catalog import definitions
from dshdb.errors import BadInput
from dshdb.service.context import Opened
from dshdb.service.sql import extract
from dshdb.sync.store import database

from ..builder import Log

PASSWORD = "Kx7mule42Q"


@pytest.fixture
def ask(dsh, home, monkeypatch):
    log = Log("a").start_turn().say(f"Try {PASSWORD}").tool(f"DB_PASSWORD={PASSWORD}").end_turn()
    home.add(log.title(f"Try {PASSWORD}"))
    home.add(log.subagent("helper").start_turn().say("Look").end_turn())
    home.add(Log("big").start_turn().say("lorem " * 2000).tool("ipsum " * 2000).end_turn())
    dsh.run("sync")
    monkeypatch.setattr(extract, "MOST_MASKED_BYTES", 5000)

    def attach(connection):
        database.attach_to_read(connection, dsh.db, "catalog")
        connection.execute("use catalog")

    wanted = extract.Extract(list(definitions.tables()), Opened(), redact=True)
    with duckdb.connect() as connection, duckdb.connect() as source:
        copy = extract.Copy(connection, wanted, attach, lambda: source)

        def run(sql):
            while True:
                try:
                    return connection.execute(sql).fetchall()
                except duckdb.Error as error:
                    if not copy.add_text_for(error):
                        raise

        yield run


def test_what_needs_no_text_or_names_its_conversation_is_answered(ask):
    assert ask("select count(*) from tool_uses") == [(2,)]
    assert ask("select sum(calls) from tool_stats") == [(2,)]
    assert ask("select lower(title) from sessions where session_key = 'a'") == [("try [redacted]",)]
    said = "select lower(text) from messages where role in ('human', 'agent') and {} order by 1"
    assert ask(said.format("conversation = 'a'")) == [("look",), ("try [redacted]",)]
    assert ask(said.format("session_key = 'a' and text like 'Try%'")) == [("try [redacted]",)]
    assert ask("select lower(result) from tool_uses where conversation = 'a'") == [("db_password=[redacted]",)]
    assert ask("select reverse(result) from tool_calls where session_key = 'a'") == [("]DETCADER[=DROWSSAP_BD",)]
    assert ask(f"select count(*) from blocks where session_key = 'a' and contains(text, '{PASSWORD}')") == [(0,)]


def test_what_needs_too_much_text_is_refused_and_never_answered_from_a_part(ask):
    for sql in (
        "select count(*) from messages where text like '%lorem%'",
        "select count(text) from blocks",
        "select count(*) from tool_uses where result is null",
        "select max(command) from shell_commands",
        "select max(args::varchar) from tool_calls",
        "from search('lorem')",
        "from transcript('big')",
    ):
        with pytest.raises(BadInput, match="more text than can be masked"):
            ask(sql)
