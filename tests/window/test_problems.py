"""Faults show in the overview, the list and the reader, and can be repaired from there."""

import pytest
from dshdb.sync.update import checks

from ..damage import add_damaged
from .window import expect

pytestmark = pytest.mark.slow


def test_a_fault_is_checked_for_shown_everywhere_and_repaired(home, open_window, monkeypatch):
    monkeypatch.setattr(checks, "_QUICK_BYTES", 0)
    add_damaged(home, "plugin_event")
    window = open_window()
    page = window.page
    expect(page.get_by_text("1 file has not been checked yet.")).to_be_visible()
    expect(page.get_by_text("No problem was found.")).to_have_count(0)

    window.button("Check now").click()
    expect(page.locator(".problems")).to_contain_text("A log has an unknown event")
    expect(window.button("Repair all")).to_be_visible()
    window.visit("Conversations")
    expect(page.locator(".entry")).to_contain_text("Has a problem")
    window.titles.click()
    expect(page.locator(".reader-notices")).to_contain_text("notes/saved")

    window.button("Repair").click()
    window.finish()
    expect(page.get_by_text("Has a problem")).to_have_count(0)
