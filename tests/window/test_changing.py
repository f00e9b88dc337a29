"""Plans, runs and results, from each screen that starts them."""

import gzip
import json
import threading
from functools import partial

import pytest
from dshdb.executor import applying
from dshdb.service.cleanup import orphans
from dshdb.service.live import runs

from ..builder import T0, Log, package, packed_session, png
from ..client import held_open
from .window import expect

pytestmark = pytest.mark.slow


def add(home, *titles):
    """Conversations that were last used long ago, the first of them last."""
    logs = [
        Log(f"session-{title.lower()}", at=T0 - 10**11 - number * 1000).turn().title(title)
        for number, title in enumerate(titles)
    ]
    for log in logs:
        home.add(log, days_old=400)
    return logs


def test_a_delete_shows_its_plan_its_result_and_can_be_undone(home, open_window):
    add(home, "Goes", "Skipped", "Pinned")
    home.index(pinned=["session-pinned"])
    before = home.files("sessions")
    window = open_window("/conversations")
    window.field("Select this page").check()
    window.button("Move to trash").click()
    expect(window.dialog.get_by_role("listitem").filter(has_text="Blocked")).to_contain_text(
        "is pinned (unpin it first)"
    )
    window.field("Include Skipped").uncheck()
    assert home.files("sessions") == before

    window.apply("Blocked: 1 · Done: 1")
    assert home.present() == {"session-skipped", "session-pinned"}
    expect(window.titles).to_have_text(["Skipped", "Pinned"])
    window.button("Undo").click()
    window.finish()
    expect(window.titles).to_have_count(3)
    assert home.files("sessions") == before


def test_a_conversation_in_use_can_go_when_closed_and_be_taken_back(home, open_window, closing):
    (log,) = add(home, "Open")
    closing.enter_context(held_open(home, log))
    window = open_window("/conversations")
    window.field("Select Open").check()
    window.button("Move to trash").click()
    expect(window.dialog).to_contain_text("a running host holds its lock (close DSH, and try again)")
    window.button("Move to trash when closed").click()
    window.finish("Waiting until closed: 1")
    badge = window.page.get_by_text("Goes to the trash when closed")
    expect(badge).to_be_visible()

    window.button("Take it back").click()
    window.finish()
    expect(badge).to_have_count(0)
    assert home.present() == {"session-open"}


def test_a_run_can_be_cancelled(home, open_window, monkeypatch):
    add(home, "First", "Second")
    started, cancelled, perform, start = threading.Event(), [], applying._perform, runs.Runs.start

    def start_and_note(*arguments):
        run = start(*arguments)
        cancelled.append(run.cancel)
        started.set()
        return run

    def perform_once_cancelled(*arguments):
        started.wait()
        cancelled[0].wait()
        return perform(*arguments)

    monkeypatch.setattr(runs.Runs, "start", start_and_note)
    monkeypatch.setattr(applying, "_perform", perform_once_cancelled)
    window = open_window("/conversations")
    window.field("Select this page").check()
    window.button("Move to trash").click()
    window.button("Apply to 2 items").click()
    expect(window.dialog.get_by_role("progressbar")).to_be_visible()
    window.button("Cancel").click()
    expect(window.dialog).to_contain_text("interrupted before it was started")
    assert home.present() != set()


def test_the_trash_is_read_restored_and_purged_and_the_history_offers_undo(dsh, home, open_window):
    add(home, "Back", "Gone")
    dsh.change("delete", "session-back", "session-gone")
    window = open_window("/trash")
    page = window.page
    window.link("Back").click()
    expect(page.locator(".prompt")).to_contain_text("Hello")
    window.button("Restore").click()
    window.finish()
    assert home.present() == {"session-back"}

    expect(window.link("Back")).to_have_count(0)
    window.button("Delete for good").click()
    expect(window.dialog.get_by_role("alert")).to_contain_text("This cannot be undone.")
    expect(window.button("Apply to 1 item, for good")).to_be_disabled()
    window.field("I understand that this cannot be undone").check()
    window.finish()
    expect(page.get_by_text("The trash is empty.")).to_be_visible()

    window.link("History").click()
    restoring = page.get_by_role("listitem").filter(has_text="Restore")
    expect(restoring).to_contain_text("Back")
    restoring.get_by_role("button", name="Undo").click()
    expect(window.dialog.get_by_role("listitem")).to_contain_text("Back")
    expect(window.button("Apply to 1 item")).to_be_focused()


def test_a_package_is_imported_and_exported(open_window, tmp_path):
    file = tmp_path / "one.dsh.gz"
    file.write_bytes(package(packed_session(Log("session-traveller").turn().title("Traveller"))))
    window = open_window("/conversations")
    with window.page.expect_file_chooser() as opened:
        window.button("Import").click()
    opened.value.set_files(file)
    window.finish()
    window.field("Select Traveller").check()
    exported = json.loads(gzip.decompress(window.download("Export").read_bytes()))
    assert [session["id"] for session in exported["sessions"]] == ["session-traveller"]


def test_editing_the_policy_changes_the_candidates_and_one_can_be_spared(home, open_window, monkeypatch):
    add(home, "Newest", "Spared", "Oldest")
    home.image(png("blue"))
    # A test cannot make a file's change time old, so the listing does without its grace period.
    monkeypatch.setattr(orphans, "orphan_attachments", partial(orphans.orphan_attachments, grace=0))
    window = open_window("/cleanup")
    page = window.page
    expect(page.get_by_text("No conversation would go to the trash.")).to_be_visible()
    page.locator(".gallery").scroll_into_view_if_needed()
    expect(page.locator(".gallery img")).to_have_js_property("naturalWidth", 16)

    window.field("Compress logs after").fill("9000d")
    window.field("Keep the newest in each workspace").fill("1")
    expect(page.locator(".steps")).to_contain_text("2 items")
    spared = page.get_by_role("listitem").filter(has=window.link("Spared"))
    expect(spared).to_contain_text("Unused for too long")
    spared.get_by_role("button", name="Spare").click()
    window.finish()
    window.button("Would stay").click()
    expect(spared).to_contain_text("Tagged “keep”")

    window.button("Save the policy").click()
    window.finish()
    saved = (home / "dshdb/policy.toml").read_text("utf-8")
    assert "\nkeep = 1 " in saved and '\ncompress_after = "9000d"     # shrink the logs' in saved
    window.button("Review and clean up").click()
    window.finish()
    assert home.present() == {"session-newest", "session-spared"}


def test_sql_completes_runs_draws_saves_and_selects(home, open_window):
    add(home, "One", "Two")
    window = open_window("/sql")
    page = window.page
    page.locator(".CodeMirror").click()
    page.keyboard.press("Control+a")
    page.keyboard.type("from session_gr")
    page.keyboard.press("Control+Space")
    expect(page.get_by_role("option").first).to_contain_text("session_groups")
    page.keyboard.press("Enter")
    page.keyboard.type(" select session_key, title, 9007199254740993 as n order by 2")
    page.keyboard.press("Control+Enter")
    expect(page.locator("tbody tr")).to_contain_text(["One9007199254740993", "Two"])
    assert "session-one,One," in window.download("Download CSV").read_text("utf-8-sig")
    window.button("Chart").click()
    expect(page.locator(".ranking li")).to_contain_text(["One", "Two"])

    window.button("Save the query").click()
    window.field("Name").fill("Mine")
    page.keyboard.press("Enter")
    expect(window.button("Mine")).to_be_visible()
    window.button("Select 2 conversations").click()
    window.button("Tag").click()
    window.field("Name of the tag").fill("found")
    page.keyboard.press("Enter")
    window.finish("Done: 2")
    assert (home / "dshdb/tags.json").read_text("utf-8").count('"found"') == 2

    window.refusals.add(400)
    page.locator(".CodeMirror").click()
    page.keyboard.press("Control+a")
    page.keyboard.type("select 1 +")
    window.button("Run").click()
    expect(page.get_by_role("alert")).to_contain_text("syntax error")
    page.go_back()
    expect(page.locator("tbody tr")).to_have_count(2)
