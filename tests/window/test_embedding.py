"""The window in a frame, with a bare page standing in for DSH."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ..builder import Log
from .window import Window, expect

pytestmark = pytest.mark.slow

HOST_PAGE = b"""<!doctype html><link rel="icon" href="data:,"><iframe width="1200" height="700"></iframe>
<script>heard = []; addEventListener("message", (event) => heard.push(event.data))</script>"""
TELL = "([message, origin]) => frames[0].postMessage(message, origin)"
HEARD = """count => new Promise(function look(resolve) {
    heard.length >= count ? resolve(heard) : setTimeout(look, 20, resolve)
})"""


class HostPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("content-type", "text/html")
        self.end_headers()
        self.wfile.write(HOST_PAGE)

    def log_message(self, *_):
        pass


@pytest.fixture
def host(closing):
    server = closing.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), HostPage))
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    closing.callback(server.shutdown)
    return f"http://127.0.0.1:{server.server_port}"


def test_in_a_frame_it_follows_the_host_and_opens_and_quotes_there(shared_page, dsh, home, host, closing):
    home.add(Log("session-a").turn("What is it?", reply="Forty-two.").title("The question"))
    server = closing.enter_context(dsh.spawn("serve", "--port", 0, "--no-browser", "--embed-in", host))
    closing.callback(server.terminate)
    url = server.stdout.readline().split()[-1]
    origin = url.partition("/?")[0]
    page = closing.enter_context(Window(shared_page, [origin, host])).page
    page.goto(host)
    framed = f"{url}&embed=1&theme=dark&lang=zh&parent={host}"
    page.locator("iframe").evaluate("(frame, url) => frame.src = url", framed)
    frame = page.frame_locator("iframe")
    root = frame.locator("html")
    frame.get_by_role("link", name="会话", exact=True).click()
    expect(root).to_have_attribute("data-theme", "dark")
    expect(frame.get_by_role("button", name="English")).to_have_count(0)

    # The first message does not come from the host, so the theme must stay.
    root.evaluate("() => postMessage({source: 'dsh', type: 'look', theme: 'light'}, '*')")
    page.evaluate(TELL, [{"source": "dsh", "type": "look", "lang": "en"}, origin])
    expect(frame.locator("h1")).to_have_text("Conversations")
    expect(root).to_have_attribute("data-theme", "dark")

    frame.get_by_role("link", name="The question").click()
    with page.expect_event("framenavigated"):
        root.evaluate("() => void setTimeout(() => location.reload())")
    frame.get_by_role("button", name="Open in DSH").click()
    frame.get_by_text("Forty-two.").select_text()
    frame.get_by_role("button", name="Quote in DSH").click()
    opened, quoted = page.evaluate(HEARD, 2)
    assert opened == {"source": "dshdb", "type": "open", "sessionId": "session-a"}
    assert quoted.pop("time").startswith("2026-09-21T14:13:20")
    position = dsh.value("select position from blocks where kind = 'assistant'")
    passage = {"text": "Forty-two.", "title": "The question", "sessionKey": "session-a", "position": position}
    assert quoted == {"source": "dshdb", "type": "quote", **passage}

    page.goto(f"{origin}/history")
    expect(page.get_by_role("button", name="Switch to the dark theme")).to_be_visible()
