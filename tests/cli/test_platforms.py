"""What Windows does differently must not change a command's answer or exit status."""

import subprocess

import pytest

from ..builder import Log


@pytest.mark.parametrize("rows", [1, 100_000])
def test_a_closed_pipe_ends_the_command_quietly(dsh, home, rows):
    home.add(Log("s"))
    with dsh.spawn("sql", f"from range({rows})", "--format", "csv") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


def test_a_pipe_gets_utf_8(dsh, home):
    home.add(Log("s"))
    with dsh.spawn("sql", "select '鲸' as whale", "--format", "csv") as process:
        assert process.communicate() == ("whale\n鲸\n", "")


@pytest.mark.parametrize("date", ["1901-01-01", "1968-02-29", "1970-01-01"])
def test_an_early_date_is_before_every_session(dsh, home, date):
    home.add(Log("s").turn())
    assert (dsh.ids("list", "--since", date), dsh.ids("list", "--until", date)) == (["s"], [])


def test_a_late_date_is_after_every_session(dsh, home):
    home.add(Log("s").turn())
    assert (dsh.ids("list", "--since", "8999-01-01"), dsh.ids("list", "--until", "8999-01-01")) == ([], ["s"])


def test_the_null_device_is_no_terminal_to_ask_on(dsh, home):
    home.add(Log("s"))
    with dsh.spawn("delete", "s", stdin=subprocess.DEVNULL) as process:
        _, errors = process.communicate()
    assert (process.returncode, home.present()) == (1, {"s"})
    assert "there is no terminal to ask on" in errors
    assert "[y/N]" not in errors
