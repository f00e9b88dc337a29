"""The list of results: its marks, its selection and its keyboard."""

import pytest

from ..builder import Log
from .window import expect

pytestmark = pytest.mark.slow


def test_enter_waits_for_the_results_and_only_whole_matches_are_selected(home, open_window):
    home.add(Log("whole").turn("retry the payment").title("Whole"), days_old=9)
    home.add(Log("partial").turn("a payment").title("Partial"), days_old=5)
    home.add(Log("newest").turn().title("Newest"), days_old=1)
    home.add(Log("gone").subagent("orphan").turn().title("Orphan"))
    window = open_window("/conversations")
    page = window.page
    expect(window.titles).to_have_count(3)
    expect(window.button("Show orphaned subagents (1)")).to_be_visible()

    page.keyboard.press("Control+k")
    page.keyboard.insert_text("payment retry")
    page.keyboard.press("Enter")
    expect(window.titles).to_have_text(["Whole", "Partial"])
    expect(window.titles.first).to_be_focused()
    expect(page.get_by_text("Every word", exact=True)).to_have_count(1)

    page.keyboard.press("Enter")
    page.wait_for_url("**/read/whole?*")
    page.go_back()
    expect(window.titles.first).to_be_focused()
    window.button("Select all 1 with every word").click()
    expect(page.locator(".entry.selected")).to_have_count(1)
    expect(page.locator(".entry.selected")).to_contain_text("Whole")
