"""The window on a new catalog, while its text is still being loaded."""

import threading

import pytest
from dshdb.sync.update import sync

from ..builder import Log
from .window import expect

pytestmark = pytest.mark.slow


@pytest.fixture
def may_finish(monkeypatch):
    """Holds the loading of the text just before its end."""
    may_finish, commit = threading.Event(), sync.Sync._commit

    def held(self, *arguments):
        if self._keeps_text:
            may_finish.wait(120)
        commit(self, *arguments)

    monkeypatch.setattr(sync, "_LARGEST_BATCH", 1)  # only a sync of several batches reports its progress
    monkeypatch.setattr(sync.Sync, "_commit", held)
    yield may_finish
    may_finish.set()


def test_the_list_answers_and_what_waits_for_the_text_says_so(home, open_window, may_finish):
    home.add(Log("session-a").turn("tangerine").title("Fruit"))
    home.add(Log("session-b").turn().title("Other"))
    home.index(app=["session-a", "session-b"])
    window = open_window("/conversations")
    page = window.page
    expect(page.get_by_text("Reading, searching and changes wait for it.")).to_be_visible()
    window.field("Select Other").check()

    page.get_by_role("searchbox").fill("tangerine")
    expect(page.get_by_text("The search starts once the text is loaded.")).to_be_visible()
    expect(window.link("Other")).to_have_count(0)

    window.button("Pin").click()
    page.get_by_role("button", name="Apply to 1 item").click()
    expect(window.dialog).to_contain_text("Loading the text of conversations")

    may_finish.set()
    expect(window.dialog).to_contain_text("Done: 1")
    window.button("Done").click()
    expect(window.link("Fruit")).to_be_visible()
    expect(page.locator(".sync-note")).to_have_count(0)
