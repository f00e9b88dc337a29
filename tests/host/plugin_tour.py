"""Uses the plugin as a person would, inside the network namespace that `test_plugin.py` starts this script in.

    plugin_tour.py HOME DB everything   from the install to the removal
    plugin_tour.py HOME DB broken       with dshdb gone, on a host whose plugin API is another

It fails with a traceback at the first step that goes wrong. With $TOUR_PICTURES, it saves screenshots there.
"""

import json
import os
import re
import stat
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import driver
import psutil
from dshdb.dsh.host.locks import is_held
from host_window import chromium, running_host, wait_for, window
from playwright.sync_api import expect

HOME, DB = Path(sys.argv[1]), sys.argv[2]
LINK, PATCH, PLUGIN = HOME / "dshdb/host-link.json", HOME / "cordis.patch.yml", HOME / "dshdb/plugin"
PAST_ANSWER = "The warehouse is called Quokka Yard."
QUESTION = "What did we call the warehouse?"
START_JOB = "Watch the folder."
TAKE_LONG, MAY_ANSWER = "Think it over.", threading.Event()
BLOG = Path.home() / "blog"
JOB = {
    "description": "Watch the folder",
    "command": "until [ -e stop ]; do touch beat; sleep 0.2; done",
    "run_in_background": True,
}


def call_of(name, arguments):
    block = {"type": "tool_use", "id": f"call_{name}", "name": name, "input": {}}
    delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    return [
        driver.ANSWER[0],
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 20}},
        {"type": "message_stop"},
    ]


class ToolUsingModel(driver.Model):
    def answer(self, request):
        if TAKE_LONG in json.dumps(request["messages"]):
            MAY_ANSWER.wait()
        calls = {QUESTION: call_of("mcp__dshdb__search", {"text": "warehouse"}), START_JOB: call_of("bash", JOB)}
        for prompt, call in calls.items():
            if request.get("tools") and prompt in json.dumps(request["messages"]) and not tool_results([request]):
                return call
        return driver.ANSWER


def tool_results(requests):
    contents = [message["content"] for request in requests for message in request["messages"]]
    blocks = [block for content in contents if isinstance(content, list) for block in content]
    return [json.dumps(block) for block in blocks if block["type"] == "tool_result"]


def dshdb(*arguments, status=0):
    command = [sys.executable, "-m", "dshdb", "--home", HOME, "--db", DB, *arguments, "--yes"]
    ended = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert ended.returncode == status, ended.stdout
    return ended.stdout


def refusal_of(*arguments):
    return " ".join(dshdb(*arguments, status=1).split())


def picture(page, name):
    if folder := os.environ.get("TOUR_PICTURES"):
        page.screenshot(path=Path(folder, f"{name}.png"), animations="disabled")


def post(url, body, **headers):
    """The status and the text of the answer, to a caller that has no cookie."""
    request = urllib.request.Request(url, json.dumps(body).encode(), {"content-type": "application/json", **headers})
    try:
        with urllib.request.urlopen(request) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def index():
    return json.loads((HOME / "storages/workspace.json").read_bytes())


def workspace_id(folder_name):
    workspaces = index()["tables"]["workspaces"]
    return next(key for key, workspace in workspaces.items() if Path(workspace["path"]).name == folder_name)


def members(folder_name):
    return index()["tables"]["workspaces"][workspace_id(folder_name)]["sessionIds"]


def folders_of(name):
    return list(HOME.glob(f"sessions/*/session-{name}"))


def is_open(name):
    return any(map(is_held, folders_of(name)))


def open_workspace(page, folder_name):
    heading = page.locator(f'[data-row-key="workspace:{workspace_id(folder_name)}"]')
    if heading.get_attribute("aria-expanded") == "false":
        heading.click()


def show(page, name):
    row(page, name).click()
    expect(page.get_by_text(f"About the {name}.").last).to_be_visible()
    wait_for(lambda: is_open(name))


def row(page, name):
    return page.locator(f'[data-row-key="session:session-{name}"]')


def button(page, name, **options):
    return page.get_by_role("button", name=name, exact=True, **options)


def composer(page):
    return page.locator('[contenteditable="true"]')


def send(page, words):
    composer(page).fill(words)
    composer(page).press("Enter")


def choose_trash(page, name, label="Move to trash"):
    row(page, name).hover()
    row(page, name).get_by_role("button").first.click()
    page.get_by_role("menuitem", name=label).click()
    return page.get_by_role("dialog", name=label)


def open_history(page, label="History"):
    button(page.get_by_role("navigation"), label).click()
    frame = page.locator("iframe").element_handle().content_frame()
    frame.wait_for_url(re.compile("^http"))
    return frame


def open_reader(page, name):
    frame = open_history(page)
    expect(frame.get_by_role("navigation").first).to_be_visible()  # by now the window has signed in
    frame.goto(re.sub(r"(:\d+)/[^?]*", rf"\1/read/session-{name}", frame.url, count=1))
    return frame


def servers_of(host):
    return [child for child in psutil.Process(host.process.pid).children() if "serve" in child.cmdline()]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def strangers_get_nothing(host, browser):
    """Before DSH's page is open, since its line for the cost starts the server."""
    wait_for(LINK.exists)
    link = json.loads(LINK.read_bytes())
    assert (link["version"], link["pid"], stat.S_IMODE(LINK.stat().st_mode)) == (1, host.process.pid, 0o600)
    pin = {"method": "pin", "sessionId": "session-kept"}
    assert post(link["url"], pin)[0] == post(link["url"], pin, authorization="Bearer wrong")[0] == 401
    unknown = post(link["url"], pin | {"sessionId": "nobody"}, authorization=f"Bearer {link['secret']}")
    assert (unknown[0], json.loads(unknown[1])["error"]["code"]) == (200, "session/not-found")

    logged_in = browser.new_context().request
    assert logged_in.get(host.login_url).ok
    own = {"origin": host.address, "x-dshdb-plugin": "1"}
    for route in ("window", "call", "changes"):
        url = f"{host.address}/api/dshdb/{route}"
        assert post(url, {}, **own) == (401, "unauthorized")
        # These two have the host's login.
        assert logged_in.post(url, data={}, headers=own | {"origin": "http://127.0.0.1:1"}).status == 403
        assert logged_in.post(url, data={}, headers={"origin": host.address}).status == 403
    query = {"method": "POST", "path": "/sql", "body": {"sql": "select 1"}}
    assert logged_in.post(f"{host.address}/api/dshdb/call", data=query, headers=own).status == 404
    assert servers_of(host) == []


def trash_undo_and_resume(page):
    dialog = choose_trash(page, "trashed")
    expect(dialog).to_contain_text("Subagents that move with it: 1")
    button(dialog, "Move to trash").click()
    expect(row(page, "trashed")).to_have_count(0)
    button(page, "Undo").click()
    row(page, "trashed").click()
    expect(page.get_by_text("Count the boxes.").last).to_be_visible()
    send(page, "And the crates?")
    expect(page.get_by_text("Understood.").last).to_be_visible()
    sent = [json.dumps(request["messages"]) for request in driver.Model.asked]
    assert any("Count the boxes." in messages and "And the crates?" in messages for messages in sent)


def trash_what_is_on_screen(page):
    dialog = choose_trash(page, "trashed")
    expect(dialog).to_contain_text("will close it first")
    assert is_open("trashed")
    picture(page, "release")
    button(dialog, "Move to trash").click()
    expect(row(page, "trashed")).to_have_count(0)
    expect(page.get_by_text("And the crates?")).to_have_count(0)
    assert not folders_of("trashed")
    button(page, "Undo").click()
    row(page, "trashed").click()
    expect(page.get_by_text("And the crates?").last).to_be_visible()
    send(page, "And the barrels?")
    wait_for(lambda: re.search("Count the boxes.*And the barrels", json.dumps(driver.Model.asked[-1]["messages"])))


def release_from_the_command_line(page):
    show(page, "draft")
    assert "--release" in refusal_of("delete", "session-draft")
    assert is_open("draft")
    dshdb("delete", "session-draft", "--release")
    expect(row(page, "draft")).to_have_count(0)
    expect(page.get_by_text("About the draft.")).to_have_count(0)
    expect(composer(page)).to_be_visible()


def release_from_history(page):
    """History stays open, with its Undo, though the conversation behind it is closed."""
    show(page, "post")
    frame = open_reader(page, "post")
    button(frame, "Move to trash").click()
    expect(frame.get_by_role("dialog")).to_contain_text("DSH first closes")
    frame.get_by_role("dialog").locator("button.primary").click()
    expect(row(page, "post")).to_have_count(0)
    expect(button(frame.get_by_role("dialog"), "Undo")).to_be_visible()


def job_is_running():
    (BLOG / "beat").unlink(missing_ok=True)
    return wait_for((BLOG / "beat").exists)


def wait_for_a_background_job(page):
    show(page, "build")
    send(page, START_JOB)
    expect(page.get_by_text("Understood.").last).to_be_visible()
    assert job_is_running()
    assert "with a background job" in refusal_of("delete", "session-build", "--release")
    dialog = choose_trash(page, "build")
    expect(dialog).to_contain_text("“The build” is still at work in DSH, with a background job")
    picture(page, "busy")
    button(dialog, "Move to trash when that ends").click()
    expect(row(page, "build").get_by_role("img", name="Waiting to move to the trash")).to_be_visible()
    expect(dialog).to_have_count(0)
    picture(page, "waiting")
    button(page, "Cancel the move to trash").click()
    expect(page.get_by_text("The conversation stays.")).to_be_visible()
    expect(page.get_by_text("Waiting to move to the trash")).to_have_count(0)
    assert job_is_running()

    button(choose_trash(page, "build"), "Move to trash when that ends").click()
    expect(page.get_by_text("Waiting to move to the trash")).to_be_visible()
    assert job_is_running()
    (BLOG / "stop").touch()
    expect(row(page, "build")).to_have_count(0)
    wait_for(lambda: not folders_of("build"))


def wait_for_a_turn_and_a_queued_message(page):
    def model_has_seen(words):
        return any(words in json.dumps(request["messages"]) for request in driver.Model.asked)

    show(page, "essay")
    send(page, TAKE_LONG)
    wait_for(lambda: model_has_seen(TAKE_LONG))
    send(page, "Then shorten it.")
    wait_for(lambda: "queued" in dshdb("delete", "session-essay", "--release", "--dry-run"))
    dialog = choose_trash(page, "essay")
    expect(dialog).to_contain_text("with a running turn, a queued message")
    button(dialog, "Move to trash when that ends").click()
    expect(page.get_by_text("Waiting to move to the trash")).to_be_visible()
    MAY_ANSWER.set()
    wait_for(lambda: not folders_of("essay"))
    assert model_has_seen("Then shorten it.")


def quote_and_open(page):
    composer(page).fill("My own words.")
    frame = open_reader(page, "kept")
    page.evaluate("postMessage({ source: 'dshdb', type: 'quote', text: 'Not from the frame.' }, '*')")
    frame.get_by_text(PAST_ANSWER).last.select_text()
    button(frame, "Quote in DSH").click()
    expect(composer(page)).to_contain_text(
        re.compile(rf"^My own words\.\s*> {PAST_ANSWER}.*“Naming”.*session-kept", re.S)
    )
    button(open_reader(page, "kept"), "Open in DSH").click()
    expect(row(page, "kept")).to_have_attribute("aria-selected", "true")


def model_searches(page):
    row(page, "trashed").click()
    expect(page.get_by_text("And the crates?").last).to_be_visible()
    send(page, QUESTION)
    assert "Quokka Yard" in wait_for(lambda: tool_results(driver.Model.asked))[0]


def restore_from_the_command_line(page):
    """They went to the trash before this host started, so the host has never seen them in their two workspaces."""
    expect(row(page, "kept")).to_be_visible()
    expect(row(page, "restored")).to_have_count(0)
    dshdb("trash", "restore", "session-restored", "session-draft")
    expect(row(page, "restored")).to_be_visible()
    wait_for(lambda: "session-restored" in members("商店 shop") and "session-draft" in members("blog"))
    open_workspace(page, "blog")
    expect(row(page, "draft")).to_be_visible()
    expect(page.get_by_text("未分组")).to_have_count(0)


def write_while_the_host_reads_headers(host):
    """Each pin of an unknown session makes it read them all."""
    link, before = json.loads(LINK.read_bytes()), members("商店 shop")
    pin = partial(post, link["url"], {"method": "pin", "sessionId": "nobody"}, authorization=f"Bearer {link['secret']}")
    with ThreadPoolExecutor(1) as beside:
        pins = beside.submit(lambda: [pin() for _ in range(40)])
        while not pins.done():
            for title in ("shop", "商店 shop"):
                host.app.ask("workspace/rename", request={"workspaceId": workspace_id("商店 shop"), "title": title})
    assert members("商店 shop") == before, (members("商店 shop"), before)


def restore_to_a_workspace_that_was_added_again(host):
    host.app.ask("workspace/delete", request={"workspaceId": workspace_id("blog")})
    host.app.ask("workspace/create", request={"path": str(BLOG)})
    dshdb("trash", "restore", "session-post")
    wait_for(lambda: "session-post" in members("blog"))


def wait_for_the_host_to_stop(page):
    row(page, "restored").click()
    expect(page.get_by_text("Hello", exact=True).last).to_be_visible()
    dialog = choose_trash(page, "restored", "移到回收站")
    expect(dialog).to_contain_text("将先关闭它")
    picture(page, "release-zh")
    button(dialog, "取消").click()
    dshdb("delete", "session-restored", "--when-closed")
    expect(row(page, "restored").get_by_role("img", name="正等待移到回收站")).to_be_visible()
    picture(page, "waiting-zh")
    expect(button(open_history(page, "历史"), "取消删除")).to_be_visible()
    picture(page, "overview-zh")


def install_into_a_running_host(page):
    """What was restored without the plugin is placed, and what the host opened without it cannot be closed."""
    row(page, "kept").click()
    wait_for(lambda: is_open("kept"))
    dshdb("trash", "restore", "session-restored")
    assert "session-restored" not in members("商店 shop")
    dshdb("plugin", "install")
    wait_for(lambda: "session-restored" in members("商店 shop"))
    page.reload()
    expect(button(page, "History")).to_be_visible()
    button(choose_trash(page, "kept"), "Move to trash when closed").click()
    expect(page.get_by_text("It will move to the trash once DSH is done with it.")).to_be_visible()
    button(page, "Undo").click()
    expect(page.get_by_text("The conversation stays.")).to_be_visible()


def history_in_chinese_and_dark(page):
    frame = open_history(page, "历史")
    expect(frame.locator("html")).to_have_attribute("lang", re.compile("^zh"))
    frame.get_by_role("navigation").get_by_role("link", name="会话").click()
    expect(frame.get_by_text("Naming").first).to_be_visible()
    expect(frame.locator("html")).to_have_attribute("data-theme", "dark")
    page.emulate_media(color_scheme="light")
    expect(frame.locator("html")).to_have_attribute("data-theme", "light")


def everything(browser):
    original = PATCH.read_bytes()
    dshdb("plugin", "install", "--all-workspaces")
    with running_host(HOME) as host, ExitStack() as later:
        strangers_get_nothing(host, browser)
        page = later.enter_context(window(browser, host.login_url))
        open_workspace(page, "商店 shop")
        trash_undo_and_resume(page)
        trash_what_is_on_screen(page)
        quote_and_open(page)
        model_searches(page)
        open_workspace(page, "blog")
        release_from_the_command_line(page)
        release_from_history(page)
        wait_for_a_background_job(page)
        wait_for_a_turn_and_a_queued_message(page)
        dshdb("pin", "session-kept")
        dshdb("delete", "session-restored")
        expect(row(page, "restored")).to_have_count(0)
        (server,) = servers_of(host)
        assert "DEEPSEEK_API_KEY" in psutil.Process(host.process.pid).environ()
        assert "DEEPSEEK_API_KEY" not in server.environ()
        host.process.kill()
        wait_for(lambda: has_ended(server))

    chinese_and_dark = {"locale": "zh-CN", "color_scheme": "dark"}
    with running_host(HOME) as host:
        with window(browser, host.login_url.replace("127.0.0.1", "localhost"), **chinese_and_dark) as page:
            open_workspace(page, "商店 shop")
            restore_from_the_command_line(page)
            expect(button(row(page, "kept"), "取消置顶", include_hidden=True)).to_have_count(1)
            write_while_the_host_reads_headers(host)
            restore_to_a_workspace_that_was_added_again(host)
            dshdb("unpin", "session-kept")
            wait_for_the_host_to_stop(page)
            history_in_chinese_and_dark(page)
        (server,) = servers_of(host)
    wait_for(lambda: has_ended(server))
    assert not LINK.exists()
    assert not folders_of("restored")

    dshdb("plugin", "remove")
    assert PATCH.read_bytes() == original
    with running_host(HOME) as host, window(browser, host.login_url) as page:
        open_workspace(page, "商店 shop")
        expect(row(page, "kept")).to_be_visible()
        expect(row(page, "restored")).to_have_count(0)
        expect(button(page, "History")).to_have_count(0)
        assert not LINK.exists()
        install_into_a_running_host(page)


def broken(browser):
    dshdb("plugin", "install", "--all-workspaces")
    PATCH.write_text(PATCH.read_text().replace(sys.executable, str(HOME / "no-python")))
    # Another API, as the plugin would meet it: a service, a method and a component are not where they were.
    for name, old, new in (
        ("link.js", "ctx.effect(", "ctx.gone("),
        ("client.refresh.js", "['sessions']", "['gone']"),
        ("client.quote.js", "ctx.slots.inject(", "ctx.slots.gone("),
        ("client.notices.js", "notice.use()", "ctx.locale.gone()"),
        ("client.trash.js", "dsh-client-ui-primitives", "gone"),
    ):
        code = (PLUGIN / name).read_text()
        assert old in code
        (PLUGIN / name).write_text(code.replace(old, new))
    with running_host(HOME) as host, window(browser, host.login_url) as page:
        button(page, "History").click()
        expect(page.get_by_role("alert")).to_contain_text("dshdb did not start")
        open_workspace(page, "商店 shop")
        row(page, "kept").click()
        send(page, "Are you there?")
        expect(page.get_by_text("Understood.").last).to_be_visible()


if __name__ == "__main__":
    driver.start_model(ToolUsingModel)
    with chromium() as browser:
        {"everything": everything, "broken": broken}[sys.argv[3]](browser)
