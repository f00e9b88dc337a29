"""Importing a conversation that the home already has, and taking one conversation from a package."""

import pytest
from dshdb import NotFound, requests

from ...builder import Log, png
from ...client import held_open

PROMPTS = "select session_key, text from blocks where is_human order by all"


@pytest.fixture
def laptop(new_client):
    return new_client()


@pytest.fixture
def bring(dsh, laptop, tmp_path):
    """Imports all that the laptop has, and gives each item's outcome, or the reason for it."""

    def run(**options):
        (path := tmp_path / "laptop.gz").unlink(missing_ok=True)
        laptop.run("export", "--all", "--output", path)
        results = dsh.do(requests.Import((str(path),), **options))
        return {result.key: result.notice.code if result.notice else result.outcome for result in results}

    return run


def test_an_update_brings_turns_subagents_and_attachments_and_keeps_the_directory(dsh, home, laptop, bring):
    home.add(Log("a").turn("one").emit("session/end-seed", {}))  # it was only opened here
    home.index(app=["a"])
    home.cache("a", title={"val": "Mine"}, tokenUsage={"val": 1})
    log = Log("a", r"C:\app").turn("one").turn("two", laptop.home.image(png("red")))
    laptop.home.add(log)
    laptop.home.add(log.subagent("child").turn("three"))
    before = home.files("sessions") | home.files("storages")

    assert bring(skip_existing=True, only=("a",))["a"] == "importing.newer"
    dsh.do(requests.Undo())
    dsh.change("trash", "empty")
    assert bring(update=True) == {"a": "done"}
    assert dsh.sql("select session_key, cwd from sessions order by 1") == [("a", "/srv/app"), ("child", "/srv/app")]
    assert ("a", "two") in dsh.sql(PROMPTS)
    assert home.has_image(png("red"))
    assert bring(update=True) == {"a": "importing.up_to_date"}

    assert [result.outcome for result in dsh.do(requests.Undo())] == ["done"]
    assert home.files("sessions") | home.files("storages") == before


@pytest.mark.parametrize("option", ["update", "skip_existing"])
def test_where_both_went_on_nothing_changes(home, laptop, bring, option):
    home.add(Log("a").turn("one").turn("here"))
    laptop.home.add(Log("a").turn("one").turn("there"))
    before = home.files()
    assert bring(**{option: True}) == {"a": "importing.diverged"}
    assert home.files() == before


def test_an_older_package_changes_nothing(home, laptop, bring):
    home.add(Log("a").turn("one").turn("two"))
    laptop.home.add(Log("a").turn("one"))
    before = home.files()
    assert bring(update=True) == {"a": "importing.up_to_date"}
    assert home.files() == before


@pytest.mark.parametrize(("prompts_here", "expected"), [(1, "done"), (2, "importing.diverged")])
def test_a_log_that_was_migrated_elsewhere(dsh, home, laptop, bring, prompts_here, expected):
    old = Log("a", version=3).turn("one")
    laptop.home.add(old)
    laptop.home.add(Log("a").turn("one").turn("there"))
    home.add(old if prompts_here == 1 else old.turn("here"))
    assert bring(update=True) == {"a": expected}
    assert dsh.sql(PROMPTS) == sorted([("a", "one"), ("a", "there" if expected == "done" else "here")])


def test_neither_a_damaged_log_nor_an_open_one_is_replaced(home, laptop, bring):
    damaged = Log("damaged").turn()
    home.add(damaged, data=damaged.data() + b"not a frame, but perhaps words")
    home.add(held := Log("held").turn())
    laptop.home.add(Log("damaged").turn().turn())
    laptop.home.add(Log("held").turn().turn())
    with held_open(home, held):
        assert bring(update=True) == {"damaged": "importing.not_comparable", "held": "change.in_use"}


def test_only_one_conversation_comes_with_what_it_needs(home, laptop, bring):
    wanted = Log("session-abc").turn("one", laptop.home.image(png("red")))
    for log in (wanted, wanted.subagent("child").turn(), Log("other").turn("two", laptop.home.image(png("blue")))):
        laptop.home.add(log)
    with pytest.raises(NotFound, match="session-abc"):
        bring(only=("abd",))
    assert bring(only=("ab",)) == {"session-abc": "done"}
    assert home.present() == {"session-abc", "child"}
    assert (home.has_image(png("red")), home.has_image(png("blue"))) == (True, False)
