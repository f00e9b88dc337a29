"""Finding and reading conversations."""

import json
import re

import pytest

from ..builder import DAY, T0, Log, png
from .window import expect

pytestmark = pytest.mark.slow


def long_log(turns):
    log = Log("session-long")
    for number in range(turns):
        log.start_turn().say(f"Question {number}.").answer(f"Answer {number}.", reasoning=f"Thought {number}.")
        log.end_turn()
    return log


def test_the_overview_leads_from_a_figure_to_its_conversations(home, open_window):
    home.add(Log("session-a", model="deepseek-v4-flash").turn().title("Priced"))
    home.add(Log("session-b", "/srv/lab", at=T0 + 40 * DAY * 1000, model="homemade").turn().title("Unpriced"))
    home.add(Log("session-c"), data=b"not a log")
    window = open_window()
    page = window.page
    expect(page.locator(".tile").first).to_contain_text("≥ 3")
    expect(page.locator(".problems")).to_contain_text("session-c")
    expect(page.get_by_role("link", name="homemade")).to_contain_text("unknown")

    page.get_by_role("link", name="homemade").click()
    expect(window.titles).to_have_text(["Unpriced"])
    page.go_back()
    page.locator("a.column").first.click()
    expect(window.titles).to_have_text(["Priced"])
    page.go_back()
    window.button("Tokens").click()
    expect(page.get_by_role("link", name="homemade")).to_contain_text("120")


def test_the_keyboard_alone_searches_opens_a_hit_and_goes_back(home, open_window):
    log = long_log(40).turn("怎么支持人民币结算", reply="Like this.")
    for number in range(40):
        log.turn(f"Later {number}.")
    home.add(log.title("Payments"))
    home.add(Log("session-other").turn().title("Other"))
    window = open_window("/trash")
    page = window.page
    window.settle()

    page.keyboard.press("Control+k")
    expect(window.field("Search conversations")).to_be_focused()
    page.keyboard.insert_text("人民币")
    expect(page.locator("mark")).to_have_text(["人民币"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".sought")).to_contain_text("人民币")
    expect(page.locator(".sought")).to_be_in_viewport()

    window.button("Go to the start").press("Enter")
    expect(page.locator(".transcript").get_by_text("Question 0.")).to_be_in_viewport()
    # Scrolling brings the rest, with no block left out or shown twice.
    while page.locator(".transcript").get_by_text("Later 39.").count() == 0:
        page.evaluate("() => (scrollTo(0, document.body.scrollHeight), new Promise(requestAnimationFrame))")
    expect(page.locator(".prompt")).to_have_count(81)

    page.go_back()
    expect(window.field("Search conversations")).to_have_value("人民币")
    expect(window.titles).to_have_text(["Payments"])


def test_the_list_filters_sorts_and_selects_across_pages(home, open_window):
    for number in range(52):
        home.add(Log(f"session-{number}", at=T0 + number * 1000).turn().title(f"App {number:02}"))
    home.add(Log("session-lab", "/srv/lab", at=T0 - 5 * DAY * 1000).turn().title("Lab"))
    window = open_window("/conversations")
    expect(window.titles.first).to_have_text("App 51")
    window.field("Select App 51").check()
    window.field("Select App 49").click(modifiers=["Shift"])
    window.button("Next").click()
    expect(window.titles).to_have_text(["App 01", "App 00", "Lab"])
    window.field("Select Lab").check()
    expect(window.field("Selection")).to_contain_text("4 selected")
    window.button("Select all 53").click()
    expect(window.field("Selection")).to_contain_text("53 selected")

    window.field("Order").select_option("oldest")
    expect(window.titles.first).to_have_text("Lab")
    window.field("Workspace").select_option(label="/srv/lab")
    expect(window.titles).to_have_text(["Lab"])
    window.field("Last used since").fill("2026-09-20")
    expect(window.page.get_by_text("No conversation matches.")).to_be_visible()
    window.button("Clear the filters").click()
    expect(window.titles).to_have_count(50)


def test_the_reader_shows_the_work_the_cost_and_the_relatives(home, open_window):
    edit = json.dumps({"file_path": "cart.py", "old_string": "tax = 1", "new_string": "tax = 2"})
    log = Log("session-a", model="deepseek-v4-flash").start_turn().say("Fix it", home.image(png("red"), name="a.png"))
    log.answer("**Done**\n\n```python\nimport os\n```", reasoning="Rounding, surely.")
    log.tool("Edited.", "edit", edit).end_turn().title("Tax")
    home.add(log)
    home.add(log.subagent("session-helper").turn("Check it").title("Checker"))
    home.add(log.fork("session-fork").turn("Another way").title("Second try"))
    window = open_window("/read/session-a")
    page = window.page
    expect(page.locator(".reply strong")).to_have_text("Done")
    expect(page.locator(".reply .code .kn")).to_have_text("import")
    expect(page.locator(".turn-cost")).to_have_text(re.compile(r"Turn 1 · 1 call · 120 tokens · cost \$0\.0+[1-9]"))
    page.locator("summary", has_text="cart.py").click()
    expect(page.locator(".difference ins")).to_have_text("+ tax = 2")

    window.button("Enlarge a.png").click()
    expect(window.dialog.get_by_role("img")).to_have_js_property("naturalWidth", 16)
    page.keyboard.press("Escape")
    expect(window.button("Enlarge a.png")).to_be_focused()
    assert "Rounding, surely." in window.download("Save as a page").read_text("utf-8")

    window.link("Checker").click()
    window.link("The conversation that started it").click()
    window.link("Second try").click()
    expect(page.get_by_text("The fork begins here")).to_be_visible()
    window.field("Messages only").check()
    expect(page.locator(".step")).to_have_count(0)
    expect(page.locator(".prompt")).to_have_count(2)


def test_the_reader_follows_a_live_log_and_keeps_the_readers_place(home, open_window):
    home.add(log := long_log(15))
    window = open_window("/read/session-long")
    page = window.page
    expect(page.locator(".transcript").get_by_text("Answer 14.")).to_be_in_viewport()
    home.add(log.turn("First addition"))
    expect(page.locator(".transcript").get_by_text("First addition")).to_be_in_viewport()

    page.locator("summary", has_text="Thought 10.").click()
    thought = page.locator(".unfolded").get_by_text("Thought 10.")
    thought.select_text()
    top = thought.bounding_box()["y"]
    for number in range(15):  # more than one refresh asks for
        log.turn(f"Addition {number}.")
    home.add(log)
    expect(page.locator(".prompt")).to_have_count(31)
    assert thought.bounding_box()["y"] == pytest.approx(top, abs=1)
    assert page.evaluate("getSelection().toString().trim()") == "Thought 10."

    window.button("New messages").click()
    expect(page.locator(".transcript").get_by_text("Addition 14.")).to_be_in_viewport()


def test_the_first_sync_an_empty_home_and_a_missing_conversation_are_explained(home, open_window):
    window = open_window("/conversations", is_read_only=True)
    page = window.page
    expect(page.get_by_text("There are no conversations yet.")).to_be_visible()
    home.add(Log("session-a").turn().title("Arrived"))
    window.field("Select Arrived").check()
    expect(page.get_by_text("started with --read-only, so nothing can be changed")).to_be_visible()
    expect(window.field("Selection").get_by_role("button")).to_have_text(["", "Export"])

    # A small home is read too quickly to see it happen.
    stage = {"code": "log.stage_reading", "text": {"en": "Reading logs"}}
    syncing = {"generation": 0, "is_ready": False, "stage_notice": stage, "done": 1, "total": 4}
    page.route("**/api/v1/status*", lambda route: route.fulfill(json=syncing))
    window.refusals.add(404)
    page.goto(page.url.replace("/conversations", "/read/nothing"))
    expect(page.get_by_text("Reading logs · 25%")).to_be_visible()
    syncing.update(is_ready=True, stage_notice=None)
    expect(page.get_by_role("alert")).to_contain_text("That was not found.")
