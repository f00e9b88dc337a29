"""A picture of real size, and a query that runs too long."""

import pytest
from dshdb.service.sql import isolated_sql

from .. import lived_in
from .window import DESKTOP, PHONE, expect

pytestmark = pytest.mark.slow


def test_an_enlarged_screenshot_fills_the_window(lived_in_home, open_window):
    window = open_window(f"/read/{lived_in.LONG}?at=0")
    window.page.locator(".picture").first.click()
    picture = window.dialog.get_by_role("img", name="屏幕截图")
    expect(picture).to_have_js_property("naturalWidth", lived_in.SCREENSHOT_SIZE[0])
    for viewport in (PHONE, DESKTOP):
        window.page.set_viewport_size(viewport)
        box = picture.bounding_box()
        assert 0.9 * viewport["width"] < box["width"] <= viewport["width"]
        assert box["y"] + box["height"] <= viewport["height"]
        assert box["width"] / box["height"] == pytest.approx(16 / 9, rel=0.01)


def test_a_query_that_runs_too_long_is_said_to_be_stopped(open_window, monkeypatch):
    brief = isolated_sql.Limits(seconds=0.2)
    monkeypatch.setattr(isolated_sql, "Limits", lambda: brief)
    window = open_window("/sql")
    window.refusals.add(400)
    window.settle()
    window.page.goto(window.page.url + "#select sum(range) from range(1000000000000)")
    expect(window.page.get_by_role("alert")).to_contain_text("The query was stopped.")
