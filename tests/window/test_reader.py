"""Reading the long conversation of the lived-in home without getting lost."""

import json
import re

import pytest

from ..builder import Log
from ..lived_in import LONG
from .window import DESKTOP, PHONE, expect

pytestmark = pytest.mark.slow

# The text of the current match, if the user can see it: nothing covers the point at its middle.
SEEN_MATCH = """() => {
  const [range] = CSS.highlights.get("current") ?? [];
  if (!range) return false;
  const { x, y, width, height } = range.getClientRects()[0] ?? {};
  const there = width && document.elementFromPoint(x + width / 2, y + height / 2);
  return there?.contains(range.startContainer) && range.toString();
}"""
TOP_BLOCK = """() => {
  const edge = document.querySelector(".reader-head").getBoundingClientRect().bottom;
  return [...document.querySelectorAll(".block")].find((each) => each.getBoundingClientRect().bottom > edge + 1).id;
}"""


def seen_match(window):
    window.settle()
    return window.page.wait_for_function(SEEN_MATCH).json_value()


def show_turn(window, words):
    window.page.locator(".outline").get_by_role("button", name=words).click()
    prompt = window.page.locator(".prompt", has_text=words)
    expect(prompt).to_be_in_viewport()
    return prompt


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_keyboard_opens_a_hit_on_screen_and_steps_through_the_matches(lived_in_home, open_window, viewport):
    window = open_window("/conversations", viewport=viewport)
    page = window.page
    window.settle()
    page.keyboard.press("Control+k")
    page.keyboard.insert_text("雾笛")
    expect(window.titles).to_have_text(["调整灯塔的关卡"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".sought")).to_be_visible()
    assert seen_match(window) == "雾笛"
    assert page.locator(".sought").bounding_box()["y"] < -1000  # the word is at the end of a long answer

    tally = page.locator(".reader-find [role=status]")
    page.keyboard.press("Control+f")
    # In full-width capitals. The words are in folded results, of which most are not loaded.
    page.keyboard.insert_text("\uff11 \uff26AILED，passed")
    expect(tally).to_have_text("1 of 5")
    for key, place in [("Enter", 2), ("Shift+Enter", 1), ("Shift+Enter", 5), ("Enter", 1)]:
        page.keyboard.press(key)
        expect(tally).to_have_text(f"{place} of 5")
        expect(page.locator(".sought .unfolded")).to_contain_text("1 failed")
        assert seen_match(window) in ("1", "failed", "passed")
    assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]


def test_a_hit_with_only_some_terms_is_shown_beyond_where_its_text_is_clipped(home, open_window):
    answer = "Nothing to see in this paragraph.\n\n" * 600 + "发票**总额**差了一分钱"
    home.add(Log("session-a").turn(reply=answer).turn("发票"))
    window = open_window("/read/session-a?at=1&q=为什么发票总额不对")
    assert seen_match(window).startswith("发票")
    expect(window.page.locator(".reader-find [role=status]")).to_have_text("1 of 1")


def test_the_place_holds_through_switches_back_and_tab(lived_in_home, open_window):
    window = open_window(f"/read/{LONG}")
    page = window.page
    prompt = show_turn(window, "第 17 关改成")
    expect(page.locator(".reply", has_text="第 17 关怎样加难度").locator(".chosen")).to_have_text(
        [re.compile("提速"), re.compile("别超过每秒 60 格")]
    )
    top = prompt.bounding_box()["y"]

    def assert_is_in_place():
        expect(prompt).to_be_in_viewport()
        assert prompt.bounding_box()["y"] == pytest.approx(top, abs=3)

    window.field("Messages only").check()
    expect(page.locator(".step")).to_have_count(0)
    expect(page.get_by_text("别超过每秒 60 格")).to_be_in_viewport()
    assert_is_in_place()
    window.field("Messages only").uncheck()
    expect(page.locator(".step").first).to_be_attached()
    assert_is_in_place()

    page.get_by_text("14 changed files").click()
    page.locator(".changed-files").get_by_role("link", name="03.json").click()
    expect(page.locator(".reader")).to_have_count(0)
    page.go_back()
    assert_is_in_place()

    page.keyboard.press("Tab")
    expect(page.locator(".step summary:focus")).to_be_in_viewport()
    assert_is_in_place()
    window.button("Save as a page").focus()  # the last stop before the text
    page.keyboard.press("Tab")
    expect(page.locator(".transcript :focus")).to_be_in_viewport()
    assert_is_in_place()

    page.locator(".top button", has_text="中文").click()
    expect(page.get_by_text("改动了 14 个文件")).to_be_visible()
    assert_is_in_place()

    # A step is not among the messages, so the next message takes its place.
    page.mouse.move(300, 400)
    page.mouse.wheel(0, 100)
    page.wait_for_function(f"() => ({TOP_BLOCK})() !== '{prompt.get_attribute('id')}'")
    page.locator(".reader-head .check input").check()
    expect(page.locator(".step")).to_have_count(0)
    expect(page.get_by_text("别超过每秒 60 格")).to_be_in_viewport()


def test_endings_subagents_and_pictures_are_shown_as_what_they_are(lived_in_home, open_window):
    window = open_window(f"/read/{LONG}")
    page = window.page
    expect(page.locator(".outline .badge")).to_have_text(["Cancelled", "Failed", "Cut off", "Cut off", "Cancelled"])
    show_turn(window, "第 13 关改成")
    expect(page.get_by_text("This turn failed: QUOTA: Insufficient balance")).to_be_in_viewport()

    window.button("Go to the start").click()
    page.locator(".picture").click()
    expect(window.dialog.get_by_role("img")).to_have_js_property("naturalWidth", 1920)
    assert window.dialog.get_by_role("img").bounding_box()["width"] > 1100
    page.keyboard.press("Escape")

    window.link("Subagent: 清点关卡").click()
    expect(page.locator(".prompt .who b")).to_have_text("Brief from the agent that started it")
    window.link("Go to where this subagent was started").click()
    expect(page.locator(".sought .delegation")).to_be_in_viewport()


def test_a_phone_shows_the_files_name_and_closes_the_details(home, open_window):
    path = "/srv/app/" + "a-long-folder/" * 9 + "cart.py"
    home.add(Log("session-a").start_turn().say("Look").tool("1: x", "read", json.dumps({"file_path": path})).end_turn())
    window = open_window("/read/session-a", viewport=PHONE)
    page = window.page
    expect(page.get_by_text("cart.py")).to_be_in_viewport(ratio=1)
    for close in (window.button("Close the details").click, lambda: page.mouse.click(5, 500)):
        window.button("Details").click()
        expect(page.locator(".facts")).to_be_visible()
        close()
        expect(page.locator(".facts")).to_be_hidden()


def test_every_appended_result_reaches_its_call(home, open_window):
    home.add(log := Log("session-a").start_turn().say("Run them all"))
    page = open_window("/read/session-a").page
    expect(page.locator(".prompt")).to_be_visible()
    for number in range(25):
        log.call(f"c{number}")
    home.add(log)
    expect(page.get_by_text("No result")).to_have_count(25)
    for number in range(25):
        log.result(f"c{number}", "done")
    home.add(log)
    expect(page.get_by_text("No result")).to_have_count(0)
    expect(page.locator(".step")).to_have_count(25)
