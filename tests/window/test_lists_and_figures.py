"""Lists that shrink, selections that last, and figures that say what they are."""

import pytest

from ..builder import Log
from .test_changing import add
from .window import expect

pytestmark = pytest.mark.slow


def test_an_emptied_page_leads_back_and_the_trash_keeps_its_selection(dsh, home, open_window):
    logs = add(home, *(f"N{number}" for number in range(53)))
    dsh.change("delete", *(f"session-n{number}" for number in range(2, len(logs))))
    window = open_window("/trash")
    window.button("Select all 51").click()
    window.button("Next").click()
    row = window.page.get_by_role("listitem")
    expect(row).to_have_count(1)
    row.get_by_role("button", name="Restore").click()
    window.finish()
    expect(row).to_have_count(50)
    expect(window.field("Selection")).to_contain_text("50 selected")

    window.page.goto(window.page.url.replace("/trash", "/conversations?offset=50"))
    expect(window.titles).to_have_count(3)


def test_a_number_is_rounded_only_where_that_shows(open_window):
    page = open_window(locale="zh-CN").page
    written = "import('/static/core/format.js').then(format => [1426, 14260].map(n => format.shortNumber(n)))"
    expect(page.locator("h1")).to_have_text("概览")
    assert page.evaluate(written) == ["1,426", "1.43万"]


def test_the_overview_tells_an_empty_home_from_an_unreadable_one(home, open_window):
    window = open_window()
    page, unread = window.page, window.page.get_by_text("Some logs could not be read")
    expect(page.locator(".tiles")).to_contain_text("No model calls")
    expect(unread).to_have_count(0)
    home.write("sessions/--work--/session-a/session.v3.jsonl.zstd", b"garbage" * 20)
    expect(unread).to_be_visible()
    expect(page.get_by_text("No model calls")).to_have_count(0)


def test_the_sql_editor_leaves_an_alias_alone_and_back_keeps_the_ticks(home, open_window):
    home.add(Log("session-a").turn())
    window = open_window("/sql")
    page, keyboard = window.page, window.page.keyboard
    window.button("Schema").click()
    expect(page.get_by_text("session_groups", exact=True).first).to_be_visible()
    page.locator(".CodeMirror").click()
    keyboard.press("Control+a")
    keyboard.type("select 1 as total")
    expect(page.get_by_role("option").first).to_contain_text("total_")
    keyboard.type("\nfrom sessions s order by s.")
    expect(page.get_by_role("option").first).to_contain_text("session_key")
    keyboard.press("Tab")
    typed = page.locator(".CodeMirror").evaluate("element => element.CodeMirror.getValue()")
    assert typed.split() == ["select", "1", "as", "total", "from", "sessions", "s", "order", "by", "s.session_key"]

    keyboard.press("Control+a")
    keyboard.insert_text("select session_key from sessions")
    window.button("Run").click()
    window.field("Select session-a").check()
    window.link("session-a").click()
    page.go_back()
    expect(window.field("Select session-a")).to_be_checked()


def test_an_hourly_chart_names_the_hours(open_window):
    window = open_window("/sql")
    hours = "select timestamp '2026-01-02 03:00' + to_hours(range) as hour, 1 as calls from range(2)"
    window.page.locator(".CodeMirror").click()
    window.page.keyboard.press("Control+a")
    window.page.keyboard.insert_text(hours)
    window.button("Run").click()
    window.button("Chart").click()
    expect(window.page.get_by_text("01-02 03:00", exact=True)).to_be_visible()


def test_the_history_offers_no_undo_of_what_is_undone_or_purged(dsh, home, open_window):
    add(home, "Purged", "Undone", "Trashed")
    dsh.change("delete", "session-purged")
    dsh.change("trash", "empty")
    dsh.change("delete", "session-undone")
    dsh.change("undo")
    dsh.change("delete", "session-trashed")
    offers = open_window("/history").page.locator(".runs > li > :last-child")
    expect(offers).to_have_text(["Undo", "Undo", "Undone", "Cannot be undone", "Cannot be undone"])
