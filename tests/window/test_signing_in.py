"""The secret stays in its tab, and a tab with its user."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from dshdb.service.homes import accounts
from dshdb.web.authenticators import SeveralUsers

from ..builder import Home, Log, png
from ..web.conftest import serving
from .window import PATIENCE_MILLISECONDS, Window, expect

pytestmark = pytest.mark.slow


class Shared:
    """A server for the users Ann and Bo, and one browser."""

    def __init__(self, browser, folder, closing):
        self.path, self.secrets = folder / "users.json", {}
        for name in ("ann", "bo"):
            home = Home(folder / name)
            home.add(Log("s").turn("Look", home.image(png("red")), home.upload(b"1,2", "数据.csv")).title(f"Of {name}"))
            self.secrets[name] = accounts.add_account(self.path, name, [home.path])
        self.origin = closing.enter_context(serving(SeveralUsers(self.path, False)))
        self.context = closing.enter_context(browser.new_context(locale="en-US", reduced_motion="reduce"))
        self.context.set_default_timeout(PATIENCE_MILLISECONDS)
        self._closing = closing

    def tab(self, address):
        window = self._closing.enter_context(Window(self.context.new_page(), [self.origin]))
        window.page.goto(self.origin + address)
        return window

    def tab_of(self, name):
        window = self.tab(f"/conversations?token={self.secrets[name]}")
        expect(window.titles).to_have_text([f"Of {name}"])
        return window


@pytest.fixture
def shared(browser, tmp_path, closing):
    return Shared(browser, tmp_path, closing)


@pytest.fixture
def neighbour(closing):
    """Another server on loopback, and the headers that it was sent."""
    heard = []

    class Listener(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(str(self.headers))
            self.send_response(200)
            self.send_header("content-type", "text/html")
            self.end_headers()

        def log_message(self, *_):
            pass

    server = closing.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Listener))
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    closing.callback(server.shutdown)
    return f"http://127.0.0.1:{server.server_port}", heard


def test_the_secret_reaches_no_other_port_and_no_history_while_files_still_load(shared, neighbour):
    window, secret = shared.tab_of("ann"), shared.secrets["ann"]
    page = window.page
    window.titles.click()
    page.reload()
    expect(page.locator(".picture img[src^='blob:']")).to_have_js_property("naturalWidth", 16)
    with page.expect_download() as started:
        page.locator(".file").click()
    assert started.value.path().read_bytes() == b"1,2"

    entries = shared.context.new_cdp_session(page).send("Page.getNavigationHistory")["entries"]
    assert [entry["url"].removeprefix(shared.origin) for entry in entries[1:]] == ["/conversations", "/read/s"]
    assert len([url for url in window.requests if secret in url]) == 1
    assert secret not in str(shared.context.storage_state())
    ticket = next(url for url in window.requests if "ticket=" in url).rpartition("=")[2]
    assert page.request.post(f"{shared.origin}/sign-in", headers={"authorization": f"Bearer {ticket}"}).status == 401
    address, heard = neighbour
    shared.context.new_page().goto(address)
    assert heard and "cookie" not in str(heard).lower()


def test_a_tab_and_the_tabs_that_it_opens_stay_with_their_user_until_sign_out(shared, tmp_path):
    ann, bo = shared.tab_of("ann"), shared.tab_of("bo")
    ann.page.reload()
    ann.field("Select Of ann").check()
    ann.button("Move to trash").click()
    expect(ann.dialog).to_contain_text("Of ann")
    ann.button("Cancel").click()
    with shared.context.expect_page() as opened:
        ann.titles.click(button="middle")
    expect(opened.value.locator("h1")).to_have_text("Of ann")

    ann.button("Sign out").click()
    for page in (ann.page, opened.value):
        expect(page.locator("h1")).to_have_text("Sign in")
        assert shared.secrets["ann"] not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    ann.page.go_back()
    bo.page.reload()
    expect(bo.titles).to_have_text(["Of bo"])
    expect(ann.page.get_by_text("Of ann")).to_have_count(0)


def test_a_wrong_or_old_secret_is_called_so_and_the_form_keeps_the_filter(shared, tmp_path):
    window = shared.tab("/conversations?q=look&token=old")
    window.refusals.add(401)
    page = window.page
    expect(page.get_by_role("alert")).to_contain_text("That secret is wrong")
    page.reload()
    for typed in ("错", f" dshdb serve: {shared.origin}/?token={shared.secrets['ann']} "):
        window.field("Secret or address").fill(typed)
        window.button("Sign in").click()
        expect(page.get_by_role("alert")).to_have_count(1 if typed == "错" else 0)
    expect(window.titles).to_have_text(["Of ann"])
    assert page.url == f"{shared.origin}/conversations?q=look"

    accounts.remove_account(shared.path, "ann")
    Home(tmp_path / "ann").add(Log("later").turn())
    expect(page.get_by_role("alert")).to_contain_text("no longer valid")
    expect(page.get_by_text("Of ann")).to_have_count(0)
    window.field("Secret or address").fill(shared.secrets["bo"])
    window.button("Sign in").click()
    expect(window.titles).to_have_text(["Of bo"])
    assert not list(tmp_path.glob("users.json.catalogs/ann-*"))


def test_a_reload_while_signing_in_still_signs_in(shared):
    window = shared.tab("/")
    window.page.route("**/api/v1/status", lambda route: None, times=1)  # it is never answered
    with window.page.expect_request("**/api/v1/status"):
        window.page.goto(f"{shared.origin}/conversations?token={shared.secrets['ann']}")
    window.page.reload()
    expect(window.titles).to_have_text(["Of ann"])
