"""A copy of the home, added as a source, shows each conversation once and widens no removal."""

import dshdb
import pytest
from dshdb import Filters, requests

from ..builder import Home, Log


@pytest.fixture
def client(dsh, home, tmp_path):
    copy = Home(tmp_path / "copy")
    said = {
        "same": (["plum"], ["plum"]),
        "here": (["plum", "more"], ["plum"]),
        "there": (["plum"], ["plum", "more"]),
        "both": (["plum", "left"], ["plum", "right"]),
    }
    for name, sides in said.items():
        for place, prompts in zip((home, copy), sides, strict=True):
            log = Log(name)
            for prompt in prompts:
                log.turn(prompt)
            place.add(log, days_old=90)
    client = dshdb.Client(home, dsh.db)
    client.add_source(copy, "copy", writable=True)
    return client


def keys(answer):
    return sorted(row["session_key"] for row in answer.rows)


def test_the_copy_that_went_furthest_is_shown_and_both_if_both_went_on(client):
    shown = ["both", "copy:both", "copy:there", "here", "same"]
    assert keys(client.conversations()) == keys(client.search("plum")) == shown
    assert keys(client.search("plum", ranked=True)) == shown
    assert keys(client.search("right")) == ["copy:both"]


def test_a_filter_by_source_shows_all_of_that_home(client):
    assert keys(client.conversations(Filters(in_source="local"))) == ["both", "here", "same", "there"]
    assert len(client.search("plum", filters=Filters(in_source="copy")).rows) == 4


def test_a_delete_takes_only_the_copy_that_it_names(dsh, client):
    assert [result.key for result in dsh.do(requests.Delete(("same",)))] == ["same"]
    assert "copy:same" in keys(client.conversations())
