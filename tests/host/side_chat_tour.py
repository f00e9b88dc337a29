"""Uses the side chat as a person would, inside the network namespace that `test_side_chat.py` starts this script in.

    side_chat_tour.py HOME DB PICTURES

It fails with a traceback at the first step that goes wrong, and leaves screenshots in the folder PICTURES.
"""

import json
import re
import sys
import threading
from pathlib import Path

import driver
from host_window import PATIENCE, chromium, running_host, wait_for, window
from playwright.sync_api import expect
from plugin_tour import HOME, button, call_of, composer, dshdb, open_history, open_reader, post, row

PICTURES = Path(sys.argv[3])
PASSAGE = "Make the import idempotent, so that a retry is safe."
UNOPENED_PASSAGE = "Shelf 20 holds the lamps."
EXPLANATION = """**Idempotent** means that running it twice leaves the same result as running it once.

- A retry after a timeout adds no second order.
- Each row needs a stable key.

```sql
insert into orders values (...)
on conflict (id) do nothing;
```"""
MARKUP = '<img src="{0}/tag.png" onerror="window.ran = true"> <b>bold</b> ![chart]({0}/chart.png)\n\n`vec![1]`'


def saying(words):
    delta = {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": words}}
    return [*driver.ANSWER[:2], delta, *driver.ANSWER[3:]]


class SideModel(driver.Model):
    """Answers according to the last question."""

    is_overloaded = False
    was_hung_up_on = threading.Event()

    def do_POST(self):
        if not self.is_overloaded:
            super().do_POST()
            if "Go on for ever." in last_question(self.asked[-1]):
                self.connection.settimeout(PATIENCE)
                self.rfile.read(1)  # which ends when the host closes the connection
                self.was_hung_up_on.set()
            return
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(429)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(b'{"error": {"type": "rate_limit_error", "message": "Slow down."}}')

    def answer(self, request):
        question = last_question(request)
        if "Go on for ever." in question:
            return saying("Once upon a time")[:3]
        if "Look it up." in question:
            return call_of("bash", {"command": "ls"})
        if "Show markup." in question:
            return saying(MARKUP.format(f"http://127.0.0.1:{self.server.server_port}"))
        return saying(EXPLANATION if "side question" in question else "Use the order number as the key.")


def last_question(request):
    return json.dumps(request["messages"][-1])


def last_sent():
    return json.dumps(driver.Model.asked[-1]["messages"])


def logs():
    return {path: path.read_bytes() for path in HOME.glob("sessions/**/*") if path.is_file()}


def open_side_chat(page, label="Ask", title="Side chat"):
    page.locator("[data-chat-flow]").get_by_text(PASSAGE).last.select_text()
    button(page.get_by_role("toolbar"), label).click()
    return page.get_by_role("complementary", name=title)


def ask(panel, question):
    """Returns the new turn."""
    count = panel.get_by_role("article").count()
    panel.get_by_role("textbox").fill(question)
    panel.get_by_role("textbox").press("Enter")
    return panel.get_by_role("article").nth(count)


def answered(turn):
    expect(turn).to_have_attribute("aria-busy", "false")
    return turn


def strangers_get_nothing(host, page):
    url, own = f"{host.address}/api/dshdb/side", {"origin": host.address, "x-dshdb-plugin": "1"}
    asked = {"sessionId": "session-import", "passage": "A", "question": "B", "earlier": []}
    assert post(url, asked, **own) == (401, "unauthorized")
    # These have the host's login.
    assert page.request.post(url, data=asked, headers=own | {"origin": "http://127.0.0.1:1"}).status == 403
    assert page.request.post(url, data=asked, headers={"origin": host.address}).status == 403
    assert page.request.post(url, data=asked | {"question": 1}, headers=own).status == 400
    assert driver.Model.asked == []


def two_questions(page, panel):
    first = answered(ask(panel, "What does idempotent mean?"))
    expect(first.locator("strong")).to_have_text("Idempotent")
    expect(first).to_contain_text("deepseek-v4-pro · with the conversation")
    assert f"> {PASSAGE}" in last_question(driver.Model.asked[-1])
    assert "Why did the orders double?" in last_sent()
    assert driver.Model.asked[-1]["model"] == "deepseek-v4-pro"

    panel.get_by_label("Include the conversation").uncheck()
    second = answered(ask(panel, "Which key should I use?"))
    expect(second).to_contain_text("the passage alone")
    assert all(words in last_sent() for words in (PASSAGE, "running it twice", "Which key"))
    assert "Why did the orders double?" not in last_sent()
    page.screenshot(path=PICTURES / "english-light.png")

    button(second, "Copy").click()
    expect(button(second, "Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "Use the order number as the key."
    composer(page).fill("My own words.")
    button(second, "Add to the message").click()
    expect(composer(page)).to_contain_text(re.compile(r"^My own words\.\s*> Use the order number as the key\.\s*$"))


def failure_and_retry(page, panel):
    SideModel.is_overloaded = True
    turn = ask(panel, "And in a batch?")
    expect(turn.get_by_role("alert")).to_contain_text("Slow down.")
    page.screenshot(path=PICTURES / "failure.png")
    SideModel.is_overloaded = False
    button(turn, "Retry").click()
    expect(answered(turn)).to_contain_text("Use the order number")
    expect(turn.get_by_role("alert")).to_have_count(0)
    assert last_sent().count("And in a batch?") == 1


def markup_stays_text(page, panel):
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    turn = answered(ask(panel, "Show markup."))
    expect(turn).to_contain_text('onerror="window.ran = true"> <b>bold</b>')
    expect(turn.locator("img, b")).to_have_count(0)
    assert turn.locator("code").text_content() == "vec![1]"
    assert page.evaluate("window.ran") is None
    assert not [url for url in fetched if url.endswith(("tag.png", "chart.png"))]


def no_tool_runs(panel):
    before = len(driver.Model.asked)
    expect(ask(panel, "Look it up.").get_by_role("alert")).to_contain_text("a side chat runs none")
    assert len(driver.Model.asked) == before + 1


def stop_and_close(page, panel):
    turn = ask(panel, "Go on for ever.")
    expect(turn).to_contain_text("Once upon a time")
    button(panel, "Stop").click()
    expect(turn.get_by_role("status")).to_have_text("Stopped.")
    wait_for(SideModel.was_hung_up_on.is_set)
    button(panel, "Close").click()
    expect(open_side_chat(page).get_by_role("log")).not_to_contain_text("Once upon a time")
    button(panel, "Close").click()


def quote_from_the_conversation(page):
    page.locator("[data-chat-flow]").get_by_text(PASSAGE).last.select_text()
    expect(page.get_by_role("toolbar", name="Selected text")).to_be_visible()
    page.screenshot(path=PICTURES / "selection.png")
    button(page.get_by_role("toolbar"), "Quote").click()
    expect(composer(page)).to_contain_text(f"> {PASSAGE}")


def ask_and_quote_in_history(page):
    """The host has not opened this conversation, and must not do so now."""
    frame = open_reader(page, "shelves")
    frame.get_by_text(UNOPENED_PASSAGE).last.select_text()
    button(frame, "Ask").click()
    panel = page.get_by_role("complementary", name="Side chat")
    expect(answered(ask(panel, ""))).to_contain_text("deepseek-v4-pro · with the conversation")
    assert all(words in last_sent() for words in (f"> {UNOPENED_PASSAGE}", "What is on shelf 3?", "What does this"))
    page.screenshot(path=PICTURES / "history.png")
    button(panel, "Close").click()

    place = frame.evaluate("history.state?.place?.position")
    frame.get_by_text("Shelf 12 holds the lamps.").last.scroll_into_view_if_needed()
    frame.get_by_text("Shelf 12 holds the lamps.").last.select_text()
    expect(frame.get_by_text("Shelf 39 holds the lamps.")).not_to_be_in_viewport()
    # The reader notes its place a moment after it has scrolled, sooner than a person could click.
    wait_for(lambda: frame.evaluate("history.state?.place?.position") != place)
    button(frame, "Quote in DSH").click()
    expect(composer(page)).to_contain_text("> Shelf 12 holds the lamps.")
    expect(open_history(page).get_by_text("Shelf 12 holds the lamps.").last).to_be_in_viewport()


def in_chinese_and_dark(page):
    row(page, "import").click()
    panel = open_side_chat(page, "提问", "侧边对话")
    expect(answered(ask(panel, "幂等是什么意思？"))).to_contain_text("附带整个会话")
    page.screenshot(path=PICTURES / "chinese-dark.png")


def cost_and_budget(page):
    expect(page.locator("[data-dshdb=cost]")).to_have_text("$2.00", timeout=30_000)
    expect(page.locator("[data-dshdb=budget]")).to_contain_text("USD 2.00 of USD 2.20 is spent")
    expect(composer(page)).to_be_editable()


def tour(browser):
    dshdb("plugin", "install")
    with running_host(HOME) as host:
        options = {"permissions": ["clipboard-read", "clipboard-write"], "viewport": {"width": 1440, "height": 800}}
        with window(browser, host.login_url, **options) as page:
            strangers_get_nothing(host, page)
            row(page, "import").click()
            cost_and_budget(page)
            panel = open_side_chat(page)
            before = logs()
            two_questions(page, panel)
            failure_and_retry(page, panel)
            markup_stays_text(page, panel)
            no_tool_runs(panel)
            stop_and_close(page, panel)
            quote_from_the_conversation(page)
            ask_and_quote_in_history(page)
            assert logs() == before
        with window(browser, host.login_url, locale="zh-CN", color_scheme="dark") as page:
            in_chinese_and_dark(page)


if __name__ == "__main__":
    driver.start_model(SideModel)
    with chromium() as browser:
        tour(browser)
