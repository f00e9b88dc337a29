"""From the overview to the turn that cost most."""

import pytest

from ..builder import DAY, T0, Log
from .window import expect

pytestmark = pytest.mark.slow


def test_a_month_leads_to_its_findings_its_costs_and_the_turn_that_missed_the_cache(dsh, home, open_window):
    log = Log("session-dear", model="deepseek-v4-pro")
    for turn in range(1, 41):
        cached = 0 if turn in (1, 30) else (turn - 1) * 10_000
        usage = {"inputTokens": turn * 10_000 - cached, "cacheReadTokens": cached, "outputTokens": 10}
        log.turn(f"Question {turn}.", usage=usage)
    home.add(log.title("Dear"))
    home.add(Log("session-cheap", at=T0 + DAY * 1000, model="deepseek-v4-pro").turn().title("Cheap"))
    home.add(Log("session-later", at=T0 + 40 * DAY * 1000, model="deepseek-v4-pro").turn().title("Later"))
    home.add(Log("session-gone", "/srv/gone", model="deepseek-v4-pro").turn())
    dsh.change("delete", "session-gone")
    dsh.change("trash", "empty")
    window = open_window()
    page = window.page
    expect(page.get_by_role("link", name="/srv/app")).to_be_visible()
    expect(page.locator(".ranking li > div", has_text="/srv/gone")).to_be_visible()

    window.field("Month").select_option("2026-10")
    expect(page.locator(".why")).to_contain_text("Nothing to save")
    window.field("Month").select_option("2026-09")
    expect(window.field("Last day")).to_have_value("2026-09-30")
    expect(page.locator("a.column, span.column")).to_have_count(30)
    expect(page.locator(".why")).to_contain_text("missed its cache in 1 of 39 calls")

    page.locator(".totals").click()
    expect(window.titles).to_have_text(["Dear", "Cheap"])
    expect(page.locator(".entry .cost").first).to_contain_text("$")
    page.go_back()
    window.link("Dear · Turn 30").click()
    expect(page.locator(".transcript").get_by_text("Question 30.")).to_be_in_viewport()
    expect(page.locator(".context-chart .missed")).to_have_count(1)
    page.locator(".context-chart button").nth(4).click()
    expect(page.locator(".transcript").get_by_text("Question 5.")).to_be_in_viewport()
