"""The trash, other homes and the user's own tables are closed to a model, unless they were opened."""

import pytest

from ..builder import Home, Log
from .calling import tools_of

EVERYTHING = """
    select text from blocks union all select title from sessions union all select title from _files
    union all select title from titles union all select title from calls union all select source from sources
"""


def all_answers(call):
    asked = [call("search", text="about"), call("usage", by=["session"]), call("sql", sql=EVERYTHING)]
    return "".join(answer.text for answer in asked)


def test_the_trash_is_closed_but_its_calls_still_count(dsh, home):
    home.add(log := Log("a").turn("About tangerine").title("About tangerine"))
    home.add(log.subagent("helper").turn("About tangerine"))
    home.add(Log("b").turn("About pears"))
    total = tools_of(dsh)("usage").quoted[0]
    dsh.change("delete", "a")
    (key,) = dsh.column("select session_key from conversations where state = 'trashed'")
    closed, opened = tools_of(dsh), tools_of(dsh, trash=True)
    assert "tangerine" not in all_answers(closed) + closed("read", key=key, fails=True).text
    assert closed("usage").quoted[0] == opened("usage").quoted[0] == total
    assert "tangerine" in opened("read", key=key).text
    assert [row["key"] for row in opened("search", text="tangerine").quoted] == [key]


def test_another_home_is_closed_even_in_a_workspace_of_the_same_name(dsh, home, tmp_path):
    home.add(Log("mine", "/shop").turn("About pears"))
    (other := Home(tmp_path / "laptop")).add(Log("theirs", "/shop").turn("About tangerine"))
    other.add(Log("damaged", "/shop"), data=b"not a log")
    dsh.run("sources", "add", "laptop", other.path)
    for call in (tools_of(dsh), tools_of(dsh, "/shop")):
        answers = all_answers(call)
        assert "pears" in answers
        assert [word for word in ("tangerine", "laptop", "theirs", "incomplete (") if word in answers] == []
    assert "tangerine" in tools_of(dsh, sources=("laptop",))("search", text="about").text


@pytest.mark.slow
def test_only_a_named_table_of_the_users_is_opened_and_it_is_masked(dsh, home):
    home.add(Log("a").turn())
    tables = "create table Notes as select 7 as n, 'Kx7mule42Q' as password; create table diary as select 1"
    dsh.run("sql", "--write", f"{tables}; create view everything as from blocks")
    assert "Notes" not in tools_of(dsh)("sql", sql="from notes", fails=True).text
    call = tools_of(dsh, tables=("notes", "everything"))
    assert call("sql", sql="select n + 1, lower(password) from notes").quoted[1] == [8, "[redacted]"]
    assert "does not exist" in call("sql", sql="from diary", fails=True).text
    assert "does not exist" in call("sql", sql="from everything", fails=True).text
    listed = call("schema").notes
    assert ("Notes (table)" in listed, "diary" in listed) == (True, False)


def test_the_hash_of_a_prompt_cannot_confirm_a_guess_at_its_secret(dsh, home):
    home.add(Log("a").turn("password: hunter22").turn("password: hunter22").turn("Other"))
    found = tools_of(dsh)("sql", sql="select text_hash, count(*) as n from _prompts group by 1 order by n").text
    hashes = dsh.column("select text_hash from _prompts")
    assert len(set(hashes)) == 2 and not any(text_hash in found for text_hash in hashes)
