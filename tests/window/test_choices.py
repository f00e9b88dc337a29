"""What the user chose in a plan holds when the plan is made again."""

import pytest
from dshdb.dsh import layout
from dshdb.service.cleanup.changes import requests
from dshdb.web.routes import changing

from ..builder import png
from ..client import held_open
from .test_changing import add
from .window import expect

pytestmark = pytest.mark.slow


def plan_to_delete_all(open_window):
    window = open_window("/conversations")
    window.field("Select this page").check()
    window.button("Move to trash").click()
    return window


def test_unticked_stays_unticked_and_what_a_new_plan_adds_is_left_out(dsh, home, open_window):
    add(home, "Goes", "Unticked", "Pinned")
    home.index(pinned=["session-pinned"])
    window = plan_to_delete_all(open_window)
    window.field("Include Unticked").uncheck()
    window.button("Cancel").click()
    window.button("Move to trash").click()
    expect(window.field("Include Unticked")).not_to_be_checked()

    home.index()
    for option in ("Make a backup first", "Make a backup first", "Skip the trash and delete for good"):
        window.field(option).click()
        expect(window.dialog).to_contain_text("1 item was not in the plan that you saw before")
        expect(window.field("Include Unticked")).not_to_be_checked()
        expect(window.field("Include Pinned")).not_to_be_checked()
    window.field("I understand that this cannot be undone").check()
    window.finish()
    assert home.present() == {"session-unticked", "session-pinned"}


def test_trying_again_after_a_failure_keeps_the_choice(home, open_window):
    add(home, "Goes", "Unticked")
    window = plan_to_delete_all(open_window)
    window.field("Include Unticked").uncheck()
    window.refusals.add(409)
    busy = {"error": {"type": "busy", "message": "another change is under way."}}
    window.page.route("**/apply", lambda route: route.fulfill(status=409, json=busy), times=1)
    window.button("Apply to 1 item").click()
    window.button("Try again").click()
    window.finish()
    assert home.present() == {"session-unticked"}


def test_a_delete_that_waits_keeps_the_backup_and_the_choice(dsh, home, open_window):
    held, *_ = add(home, "Open", "Goes", "Unticked")
    with held_open(home, held):
        window = plan_to_delete_all(open_window)
        window.field("Include Unticked").uncheck()
        window.field("Make a backup first").click()
        window.button("Move to trash when closed").click()
        expect(window.field("Include Open")).to_be_checked()
        expect(window.field("Make a backup first")).to_be_checked()
        window.finish("Waiting until closed: 1 · Done: 1")
    expect(window.titles).to_have_text(["Unticked"])
    backups = " ".join(home.files(layout.BACKUPS))
    assert "session-open" in backups and "session-goes" in backups


def test_archiving_a_pinned_conversation_says_that_the_pin_goes(home, open_window):
    add(home, "Pinned")
    home.index(pinned=["session-pinned"])
    window = open_window("/conversations")
    window.field("Select Pinned").check()
    window.button("Archive").click()
    expect(window.dialog).to_contain_text("it loses its pin")


def test_an_orphan_picture_is_shown_in_its_plan(home, open_window, monkeypatch):
    add(home, "Any")
    home.image(png("blue"))
    # A test cannot make a file's change time old, so the plan does without its grace period.
    at_once = requests.CollectAttachments(collecting=requests.Collecting(grace=0))
    monkeypatch.setattr(changing, "request_for", lambda *_: at_once)
    window = plan_to_delete_all(open_window)
    expect(window.dialog.get_by_role("listitem")).to_contain_text("Picture")
    expect(window.dialog.locator("img[src^='blob:']")).to_have_js_property("naturalWidth", 16)
