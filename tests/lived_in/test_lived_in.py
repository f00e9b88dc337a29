"""The lived-in home has what it is there for."""

import pytest

from . import LONG, STRAY_WITH_PROMPTS, write

pytestmark = pytest.mark.thorough


def test_it_has_the_shapes_of_a_real_home(dsh, home):
    write(home.path)
    assert dsh.column("select distinct log_status from sessions where state = 'present'") == ["ok"]
    ((blocks, lines),) = dsh.sql(
        "select count(*), max(len(split(text, chr(10)))) from blocks where session_key = ?", LONG
    )
    assert (blocks > 400, lines > 150) == (True, True)
    endings = {"completed", "aborted", "error", "max-tokens", "interrupted"}
    assert set(dsh.column("select end_reason from turns where session_key = ?", LONG)) == endings
    assert dsh.value("select count(*) from tool_calls where session_key = ? and name = 'edit'", LONG) == 92
    assert dsh.value("select count(*) from tool_calls where name = 'ask_user_question'") == 4
    assert dsh.value("select max(width) from attachment_refs") == 1920
    assert dsh.value("select count(*) from blocks where session_key = ? and is_human", STRAY_WITH_PROMPTS) == 1
    assert len(dsh.ids("orphans", "subagents")) >= 5
