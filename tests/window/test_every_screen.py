"""What holds on every screen: it is accessible, fits a phone, and runs nothing from a conversation."""

import json

import pytest

from ..builder import Log
from .window import DESKTOP, PHONE, expect

pytestmark = pytest.mark.slow

HOSTILE = '<img src="/probe" onerror="window.ran=1"><script>window.ran=1</script>'


def tour(window):
    """Stops at each screen of the lived-in home."""
    page = window.page

    def follow(selector):
        page.locator(selector).first.click()

    expect(page.locator(".column").first).to_be_visible()
    yield "overview"
    follow("nav [href='/conversations']")
    page.locator("#search").fill("three packs")
    expect(page.locator(".hit").first).to_contain_text("packs")
    follow(".entry input")
    yield "conversations"
    follow(".selection-bar .danger")
    expect(window.dialog.get_by_role("listitem")).to_be_visible()
    yield "plan"
    page.keyboard.press("Escape")
    follow(".hit")
    follow(".step summary:has(b:text-is('edit'))")
    expect(page.locator(".difference")).to_be_visible()
    yield "reader"
    follow("nav [href='/conversations']")
    page.locator("#search").fill("雾笛")
    expect(window.titles).to_have_text(["调整灯塔的关卡"])
    follow(".hit")
    expect(page.locator(".sought")).to_be_visible()
    yield "a long answer"
    follow("nav [href='/files']")
    expect(page.locator(".changed-file").first).to_be_visible()
    yield "files"
    follow(".changed-file a")
    expect(page.locator("main input[type=search]")).to_have_count(0)
    yield "a file's history"
    follow("nav [href='/cleanup']")
    follow(".switch button:last-child")
    expect(page.locator(".items")).to_be_visible()
    yield "cleanup"
    follow("nav [href='/trash']")
    yield "trash"
    follow("[href='/history']")
    yield "history"
    follow("nav [href='/sql']")
    follow(".choice")
    expect(page.locator("tbody tr")).to_have_count(10)
    expect(page.locator(".CodeMirror")).to_be_visible()
    yield "sql"


def test_every_screen_is_accessible_in_both_themes_and_fits_a_phone_in_chinese(lived_in_home, open_window):
    """One tour serves for both looks, since a second would take as long again."""
    window = open_window(color_scheme="dark", locale="zh-CN", viewport=PHONE)
    page = window.page

    def switch_to(theme, language, viewport):
        page.emulate_media(color_scheme=theme)
        page.set_viewport_size(viewport)
        page.locator(".top button", has_text=language).dispatch_event("click")  # a dialog may cover it
        expect(page.locator("html")).to_have_attribute("data-theme", theme)

    expect(page.locator("h1")).to_have_text("概览")
    for screen in tour(window):
        window.settle()
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], screen
        assert window.serious_findings(runOnly=["color-contrast", "scrollable-region-focusable"]) == [], screen
        switch_to("light", "English", DESKTOP)
        assert window.serious_findings() == [], screen
        switch_to("dark", "中文", PHONE)

    # A choice outranks the system's setting, for code too, and is kept.
    window.button("切换到浅色主题").click()
    window.button("English").click()
    page.goto(page.url.partition("/sql")[0] + "/history")
    expect(window.button("Switch to the dark theme")).to_be_visible()
    assert page.evaluate("getComputedStyle(document.body).getPropertyValue('--added')") == "#dcf5e3"


def test_hostile_text_and_attachments_stay_inert(dsh, home, open_window):
    svg = home.image(b'<svg xmlns="http://www.w3.org/2000/svg" onload="window.ran=1"/>', mediaType="image/svg+xml")
    links = "[bad](javascript:window.ran=1) ![picture](/probe) [good](https://example.invalid/)"
    log = Log("session-a", model=HOSTILE).start_turn().say(HOSTILE, svg, home.upload(HOSTILE.encode(), "page.html"))
    log.answer(f"{HOSTILE}\n\n{links}", reasoning=HOSTILE).tool(HOSTILE, HOSTILE, json.dumps({HOSTILE: HOSTILE}))
    home.add(log.end_turn().title(HOSTILE))
    tag = '<img src="/probe" onerror="window.ran=1">'
    dsh.change("tag", tag, "session-a")
    window = open_window()
    page = window.page

    def shows_as_text(selector, text=HOSTILE):
        expect(page.locator(selector).first).to_contain_text(text)
        expect(page.locator("body script, [onerror], [src='/probe'], [href^='javascript']")).to_have_count(0)

    shows_as_text(".usage .ranking")
    window.visit("Conversations")
    shows_as_text(".tag", tag)
    window.field("Search conversations").fill("onerror")
    shows_as_text(".hit")
    window.titles.click()
    shows_as_text(".reply")
    page.locator(".step summary").last.click()
    shows_as_text(".step .unfolded .code")
    expect(window.link("good")).to_have_attribute("target", "_blank")
    expect(page.locator(".file")).to_have_count(2)
    for link in page.locator(".file").all():
        with page.expect_download() as started:
            link.click()
        assert b"window.ran" in started.value.path().read_bytes()
    window.button("Move to trash").click()
    shows_as_text("dialog .items")
    page.keyboard.press("Escape")

    window.visit("SQL")
    window.button("Run").click()
    shows_as_text("tbody")
    window.button("Chart").click()
    shows_as_text(".ranking")
    assert page.evaluate("window.ran") is None
    assert [url for url in window.requests if url.endswith("/probe")] == []
