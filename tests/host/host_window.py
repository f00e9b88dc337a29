"""The real host's web app in a real browser. For scripts that run inside the namespace."""

import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from deepseek_harness_runtime import bundled_runtime_path
from driver import WebApp
from playwright.sync_api import expect, sync_playwright

PATIENCE = 90
# The wheel of 0.2.1rc2 holds this package only inside another, and its window has no workspaces without it.
FIND_PICKER = """
const picker = '@deepseek-ai/dsh-host-directory-picker'
const holder = `file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${picker}-browse`
const found = { url: `${holder}/node_modules/${picker}/lib/index.js`, format: 'module', shortCircuit: true }
const resolve = (name, context, next) => (name === picker ? found : next(name, context))
require('node:module').registerHooks({ resolve })
"""
# With loopback only, the browser calls itself offline, and the app then does not connect.
SEEM_ONLINE = "Object.defineProperty(Navigator.prototype, 'onLine', { get: () => true })"


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.05)
    return found


class Host:
    def __init__(self, process, login_url):
        self.process, self.login_url = process, login_url
        self.address = login_url.partition("/?")[0]
        self.app = WebApp(login_url, flags=None)


@contextmanager
def running_host(home, preload=""):
    """`preload` is JavaScript that runs in the host before it starts."""
    hook, output = Path.home() / "find-picker.cjs", Path.home() / "host-output.txt"
    hook.write_text(FIND_PICKER + preload)
    environment = os.environ | {"DSH_HOME": str(home), "NODE_OPTIONS": f'--require "{hook}"'}
    command = [bundled_runtime_path(), "--profile", "web", "--no-open", "--port", "0"]
    with output.open("w") as file, subprocess.Popen(command, env=environment, stdout=file, stderr=file) as process:

        def login_url():
            assert process.poll() is None, "the host did not start"
            return re.search(r"^dsh web: (\S+)\s", output.read_text(), re.MULTILINE)

        try:
            yield Host(process, wait_for(login_url)[1])
        finally:
            process.terminate()
            print(output.read_text())  # which pytest shows if the test fails


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE * 1_000)
    # Chromium puts a socket in its temporary directory, whose path must therefore be short.
    options = {"executable_path": shutil.which("chromium"), "env": os.environ | {"TMPDIR": "/tmp"}}
    with sync_playwright() as playwright, playwright.chromium.launch(**options) as browser:
        yield browser


@contextmanager
def window(browser, url, **options):
    with browser.new_context(**{"locale": "en-US", "reduced_motion": "reduce"} | options) as context:
        context.set_default_timeout(PATIENCE * 1_000)
        context.add_init_script(SEEM_ONLINE)
        page = context.new_page()
        page.on("pageerror", lambda error: print("page error:", error))
        page.on("console", lambda message: message.type in ("warning", "error") and print("console:", message.text))
        # The host greets a new home with a notice.
        page.add_locator_handler(
            page.get_by_role("button", name=re.compile("^(Continue|继续)$")), lambda it: it.click()
        )
        page.goto(url)
        # It starts by adding a blank conversation. A host that looks up an unknown id meanwhile can ungroup another.
        expect(page.locator('[role="treeitem"][aria-selected="true"]')).to_be_visible()
        yield page
