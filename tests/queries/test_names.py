"""What may be typed to name a session."""

import shutil

import dshdb
import pytest
from dshdb.catalog.query import Names

from ..builder import T0, Home, Log


def test_an_id_or_its_start_may_leave_out_session(dsh, home, tmp_path):
    for name in ("session-92a0eccf", "session-run-1", "session-run-10", "session-ab1", "ab2", "session-x", "x"):
        home.add(Log(name))
    home.add(Log("child", parentSession="92a0eccf", origin="subagent", delegationDepth=1))
    (other := Home(tmp_path / "other")).add(Log("session-77aa"))
    dshdb.Client(home, dsh.db).add_source(other, "laptop")
    with dsh.connect() as connection:
        names = Names(connection)
        assert names.matches("92a0") == names.matches("92a0eccf") == ["session-92a0eccf"]
        assert names.matches("run-1") == ["session-run-1"]
        assert names.matches("laptop:77") == ["laptop:session-77aa"]
        assert names.matches("x") == ["x"]
        assert names.matches("ab") == ["ab2", "session-ab1"]
        assert names.matches("92a0eccf", whole=True) == names.matches("92a0", whole=True) == []


def test_a_name_that_is_gone_never_means_another_session(dsh, home):
    gone = [Log("session-run-1"), Log("job")]
    for log in (*gone, Log("session-run-10"), Log("run-11"), Log("session-job")):
        home.add(log)
    dsh.connect().close()
    for log in gone:
        shutil.rmtree(home.folder(log))
    with dsh.connect() as connection:
        assert Names(connection).matches("run-1") == Names(connection).matches("job") == []


def test_last_is_the_conversation_used_last_unless_it_is_a_key(dsh, home):
    client = dshdb.Client(home, dsh.db)
    with pytest.raises(dshdb.NotFound, match="no last conversation"):
        client.read("last")
    home.add(Log("lastly").turn())
    home.add(used := Log("used", at=T0 + 60_000).turn(), days_old=9)
    home.add(used.subagent("child").turn())
    home.add(Log("only-opened", at=T0 + 120_000))
    assert client.read("last").summary["session_key"] == "used"
    home.add(Log("last"))
    assert client.read("last").summary["session_key"] == "last"
