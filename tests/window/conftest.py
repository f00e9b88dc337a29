"""Chromium on a real server. Every test fails on a console error, or on a request to any other host."""

import shutil
from contextlib import ExitStack

import pytest
from dshdb.service.context import Context
from dshdb.web.authenticators import OneUser

from .. import lived_in
from ..web.conftest import serving

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-gpu",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        launched = driver.chromium.launch(executable_path=program, args=QUIET)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def shared_page(browser):
    """A new page costs more than most tests do. Each server has a port of its own, and so storage of its own."""
    from .window import new_page

    return new_page(browser)


@pytest.fixture(scope="session")
def lived_in_original(tmp_path_factory):
    return lived_in.write(tmp_path_factory.mktemp("lived-in") / "home")


@pytest.fixture
def lived_in_home(lived_in_original, home):
    """Fills the test's home with a copy, which takes far less time than writing it."""
    shutil.copytree(lived_in_original, home, dirs_exist_ok=True)
    return home


@pytest.fixture
def closing():
    """What is entered last closes first, so a page is gone before its server is."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def open_window(browser, shared_page, dsh, closing):
    """Starts a server on the test's home, once that has been filled, and opens one of its screens."""
    from .window import Window, new_page

    def start(path="/", is_read_only=False, **browser_options):
        authenticator = OneUser(Context(dsh.home, dsh.db), is_read_only)
        origin = closing.enter_context(serving(authenticator))
        page = closing.enter_context(new_page(browser, **browser_options)) if browser_options else shared_page
        window = closing.enter_context(Window(page, [origin]))
        window.page.goto(f"{origin}{path}{'&' if '?' in path else '?'}token={authenticator.token}")
        return window

    return start
