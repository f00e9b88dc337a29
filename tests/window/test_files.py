"""From the list of files to an earlier version, and on to the conversation that made it."""

import pytest

from .. import lived_in
from .window import PHONE, expect

pytestmark = pytest.mark.slow


def test_finding_a_version_on_a_phone(home, open_window):
    lived_in.write(home.path)
    window = open_window("/", viewport=PHONE)
    window.visit("Files")
    window.field("Find a file").fill("levels/03")
    expect(window.page.locator("li.changed-file")).to_have_count(1)
    window.link("03.json").click()
    changes = window.page.locator(".file-change")
    changes.nth(1).get_by_role("button").click()
    expect(changes.nth(1).locator("ins")).to_have_text('+  "speed": 13,')
    assert window.page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    window.button("After").click()
    assert '"speed": 13' in window.download("Download this version").read_text("utf-8")
    changes.first.get_by_role("button").click()
    window.button("Before").click()
    expect(changes.first).to_contain_text("is not known")
    changes.first.get_by_role("link").click()
    expect(window.page.locator("main h1").first).to_have_text("调整灯塔的关卡")
    window.page.go_back()
    expect(changes.first.get_by_role("button").first).to_have_attribute("aria-expanded", "true")
