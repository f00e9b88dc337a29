"""The journal is never taken for empty."""

import zlib

import pytest
from dshdb.journal import places
from dshdb.journal.records import Start, encode_record

from ..executor.scenes import GROUP, family, trashed


@pytest.fixture
def journal(dsh, home):
    family(home)
    dsh.change("delete", "session-a")
    return home / places.JOURNAL


def test_history_lists_each_operation(dsh, journal):
    dsh.change("trash", "restore", "session-a")
    dsh.change("pin", "session-b")
    assert [(row["action"], row["outcome"]) for row in dsh.json("history")] == [
        (action, "done") for action in ("delete", "restore", "pin")
    ]
    assert [row["key"] for row in dsh.json("history", "--limit", 1)] == ["session-b"]


def test_half_a_last_record_is_an_intent_never_begun(dsh, home, journal):
    whole = journal.read_bytes()
    journal.write_bytes(whole + whole.splitlines()[1][:40])
    assert dsh.change("delete", "session-b") == {"session-b": "done"}
    assert [row["key"] for row in dsh.json("history")] == ["session-a", "session-b"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data.replace(b"session-a", b"session-b", 1),
        lambda data: data.partition(b"\n")[2],
        lambda data: data + b"\0\0\0\n",
    ],
)
def test_other_damage_is_an_error_with_a_way_out(dsh, home, journal, damage):
    journal.write_bytes(damage(journal.read_bytes()))
    for command in (("history",), ("usage",), ("recover",), ("trash", "empty", "--yes")):
        assert "rename it to start a new one" in dsh.error(*command)
    assert "journal" in dsh.run("list").stderr
    assert trashed(home) == GROUP
    journal.rename(journal.with_name("damaged.jsonl"))
    dsh.change("trash", "restore", "session-a")
    assert home.present() >= GROUP


def test_a_journal_from_a_newer_release_is_left_alone(dsh, journal):
    journal.write_bytes(encode_record(Start(2)))
    assert "Upgrade dshdb" in dsh.error("delete", "session-b", "--yes")
    assert journal.read_bytes() == encode_record(Start(2))


@pytest.mark.parametrize("record", [b'{"type":"later"}', b'{"type":"swept","later":1}'])
def test_a_record_from_a_newer_release_is_not_called_damage(dsh, journal, record):
    journal.write_bytes(journal.read_bytes() + b'{"crc":%d,"record":%s}\n' % (zlib.crc32(record), record))
    message = dsh.error("delete", "session-b", "--yes")
    assert "Upgrade dshdb" in message
    assert "rename" not in message
