"""`repair` as an action: what it chooses, what it says, and what `undo` and a purge do afterwards."""

import json

import dshdb
import pytest
from dshdb import requests
from dshdb.dsh import layout
from dshdb.journal import places

from ...builder import Log, png
from ...client import held_open, host_running
from ...damage import add_damaged, begun, damaged_logs, sound_log, with_flipped_byte

KEY = "unanswered_call-v4"


@pytest.fixture
def log(home):
    return add_damaged(home, "unanswered_call")


def test_every_kind_is_mended_with_its_tokens_and_comes_back_byte_for_byte(dsh, home):
    kinds = damaged_logs(home)
    home.add(sound_log("sound"))
    tokens = "select session_key, sum(input_tokens), sum(output_tokens) from model_calls group by all order by all"
    files, counted = home.files(), dsh.sql(tokens)
    assert dsh.change("repair", "--all") == dict.fromkeys(kinds, "done")
    assert dsh.sql(tokens) == counted
    assert dsh.json("doctor") == []  # the damaged originals are no finding, and block no clean-up
    assert dsh.change("undo") == dict.fromkeys(kinds, "done")
    assert home.files() == files


def test_the_plan_says_what_changes_and_what_was_already_lost(dsh, home):
    add_damaged(home, "lost_answer")
    before = home.files()
    (item,) = dsh.plan(requests.Repair(every=True)).items
    assert "stand in for 1 lost answer" in item.reason
    assert "already lost: " in item.reason
    assert "1 event with any words and token counts" in item.reason
    assert home.files() == before


def test_a_key_covers_its_subagents_and_no_other_log(dsh, home, log):
    home.add(parent := Log("parent").turn())
    home.add(parent.subagent("child").turn().emit("notes/saved", {}))
    assert dsh.change("repair", "parent") == {"child": "done"}


def test_a_sound_log_and_a_newer_hosts_are_never_rewritten(dsh, home):
    home.add(sound_log("sound"))
    home.add(begun("newer").first_turn(last_output=None).emit("workspace-root/change", {"cwd": "/p"}))
    before = home.files()
    assert dsh.change("repair", "sound", "newer") == {"sound": "already_done", "newer": "already_done"}
    assert dsh.plan(requests.Repair(every=True)).items == []
    assert home.files() == before


def test_a_fork_that_lost_part_of_its_copied_history_is_left_with_the_reason(dsh, home):
    fork = sound_log("a").fork("fork").ask("More").reply("Yes").end_turn()
    path = home.add(fork, data=(data := with_flipped_byte(fork, 4)))
    assert "history that this fork copied is lost" in dsh.blocked("repair", "--all")
    assert path.read_bytes() == data


def test_an_image_that_was_only_set_aside_stays_in_the_log(dsh, home):
    home.add(Log("a").turn("Look", image := home.image(png("red"))))
    digest = image["attachment"]["attachmentId"].removeprefix("sha256:")
    home.write(places.aside_path("objects", digest), png("red"))
    (home / layout.object_path("objects", digest)).unlink()
    assert dsh.change("repair", "a") == {"a": "already_done"}


def test_a_plain_log_stays_plain(dsh, home):
    path = home.add(begun("a").first_turn(last_output=None), plain=True)
    assert dsh.change("repair", "a") == {"a": "done"}
    assert b"TOOL_OUTCOME_UNKNOWN" in path.read_bytes()


def test_a_log_that_a_host_holds_is_blocked(dsh, home, log):
    with held_open(home, Log(KEY)):
        assert "in use" in dsh.blocked("repair", KEY)


def test_the_hosts_cache_keeps_only_the_title(dsh, home, log):
    cache = home.cache(KEY, title={"seq": 9, "val": "A title"}, tokenUsage={"seq": 9, "val": 1})
    dsh.change("repair", KEY)
    assert json.loads(cache.read_bytes())["record"]["rows"] == {"title": {"seq": 9, "val": "A title"}}


def test_new_numbers_wait_until_a_host_with_a_cache_has_stopped(dsh, home, log):
    home.cache(KEY, tokenUsage={"seq": 9, "val": 1})
    with host_running(home):
        assert "new numbers" in dsh.blocked("repair", KEY)


@pytest.mark.parametrize("went_on", ["in the same log", "in a newer format"])
def test_undo_is_blocked_once_the_conversation_has_gone_on(dsh, home, went_on):
    path = add_damaged(home, "plugin_event", 3)
    dsh.change("repair", "--all")
    home.add(sound_log(path.parent.name, 3 if went_on == "in the same log" else 4))
    before = home.files()
    assert "changed since" in dsh.blocked("undo")
    assert home.files() == before


def test_an_undo_can_be_undone_and_done_again(dsh, log):
    client, damaged = dshdb.Client(dsh.home, dsh.db), log.read_bytes()
    repair = client.apply(dsh.plan(requests.Repair((KEY,)))).run
    repaired = log.read_bytes()
    undo = client.apply(dsh.plan(requests.Undo(repair))).run
    dsh.do(requests.Undo(undo))
    assert log.read_bytes() == repaired
    dsh.do(requests.Undo(repair))
    assert log.read_bytes() == damaged


def test_the_original_is_counted_and_goes_with_a_purge(dsh, home, log):
    home.add(sound_log("bystander"))
    damaged = log.read_bytes()
    dsh.change("repair", KEY)
    assert [row["bytes"] for row in dsh.json("du") if row["name"] == "original logs"] == [len(damaged)]
    dsh.change("delete", KEY)
    assert list(home.files(places.ORIGINALS).values()) == [damaged]
    dsh.change("trash", "empty")
    assert home.files(places.ORIGINALS) == {}
