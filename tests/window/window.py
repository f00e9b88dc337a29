"""Drives the window as a user does, by the names of its controls. Importing it skips a module without Playwright."""

import pytest

playwright = pytest.importorskip("playwright.sync_api")
axe = pytest.importorskip("axe_playwright_python.sync_playwright")

# Only a failing test waits this long, so it can be generous to a loaded machine.
PATIENCE_MILLISECONDS = 90_000
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}

expect = playwright.expect
expect.set_options(timeout=PATIENCE_MILLISECONDS)


def new_page(browser, **options):
    # Without a graphics card, drawing a spinner takes the time that the server needs.
    usual = {"locale": "en-US", "timezone_id": "UTC", "viewport": DESKTOP, "reduced_motion": "reduce"}
    page = browser.new_page(**usual | options)
    page.set_default_timeout(PATIENCE_MILLISECONDS)
    return page


class Window:
    """One test's use of a page, which it leaves blank for the next."""

    def __init__(self, page, origins):
        self.page, self.dialog, self.titles = page, page.get_by_role("dialog"), page.locator(".entry-name > a.clip")
        self.errors, self.requests = [], []
        self.refusals = set()  # the HTTP statuses that the test provokes, which the browser logs as errors
        self._own = tuple(f"{scheme}{origin}/" for origin in origins for scheme in ("", "blob:"))
        self._listeners = {
            "console": lambda message: message.type == "error" and self.errors.append(message.text),
            "pageerror": lambda error: self.errors.append(str(error)),
            "request": lambda request: self.requests.append(request.url),
        }

    def __enter__(self):
        for event, listener in self._listeners.items():
            self.page.on(event, listener)
        return self

    def __exit__(self, *_):
        for event, listener in self._listeners.items():
            self.page.remove_listener(event, listener)
        self.page.goto("about:blank")
        self.page.unroute_all(behavior="ignoreErrors")
        assert [error for error in self.errors if not any(f"status of {n}" in error for n in self.refusals)] == []
        assert [url for url in self.requests if not url.startswith(self._own)] == []

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def visit(self, tab):
        self.page.get_by_role("navigation").get_by_role("link", name=tab).click()

    def apply(self, result="Done: 1"):
        """Agrees to the plan on screen, and waits for its result."""
        self.dialog.get_by_role("button", name="Apply to").click()
        expect(self.dialog).to_contain_text(result)

    def finish(self, result="Done: 1"):
        self.apply(result)
        self.button("Done").click()

    def download(self, name):
        with self.page.expect_download() as started:
            self.button(name).click()
        return started.value.path()

    def settle(self):
        expect(self.page.locator("main h1").first).to_be_visible()
        expect(self.page.locator(".loading, progress, [aria-busy=true]")).to_have_count(0)

    def serious_findings(self, **options):
        if self.page.evaluate("window.axe === undefined"):
            self.page.evaluate(axe.Axe().axe_script)
        found = self.page.evaluate("options => axe.run(options)", {"resultTypes": ["violations"], **options})
        return [
            (violation["id"], node["html"][:200])
            for violation in found["violations"]
            for node in violation["nodes"]
            if violation["impact"] in ("serious", "critical")
        ]
