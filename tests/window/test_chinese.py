"""A Chinese user goes through every screen and dialog, with the usual mishaps, and meets no English."""

import re
import shutil
from pprint import pformat

import pytest

from .. import lived_in
from ..builder import Log, png
from ..client import held_open
from ..lived_in.lighthouse import CWD
from .window import expect

pytestmark = pytest.mark.slow

# What a conversation holds, SQL, and the policy as TOML.
_VERBATIM = (
    ".prose, .step summary, .outline, .changed-files a, .hit, .CodeMirror, .grid, textarea, .library code, kbd, "
    "noscript, [lang=en]"
)
_SHOWN = """verbatim => {
    const copy = (document.querySelector("dialog[open]") ?? document.body).cloneNode(true);
    const labels = [...copy.querySelectorAll(
        ".hit-kind, :is(.step, .outline) .badge, .step summary b:not([translate=no])")];
    for (const element of copy.querySelectorAll(verbatim)) element.remove();
    const texts = [document.title, ...labels.map((label) => label.textContent)];
    const walker = document.createTreeWalker(copy, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) texts.push(walker.currentNode.data);
    for (const item of copy.querySelectorAll(".items .clip")) item.removeAttribute("title"); // its key, for pointing at
    for (const name of ["aria-label", "placeholder", "alt", "title"])
        for (const element of copy.querySelectorAll(`[${name}]`)) texts.push(element.getAttribute(name));
    return texts;
}"""
_NAMES = re.compile(
    r"`[^`]+`|“dshdb [^”]+”|\b(dshdb|DSH|DeepSeek|SQL|CSV|TOML|ID|[Tt]oken|Ctrl|Enter|Tab|shell)\b"
    r"|\b(local|gzip|SELECT|\d*[KMG]i?B|[0-9a-f]{8})\b|\b(keep|older_than)\b(?! =)"
    r"|\[\[workspace]]|optional = true"
    r"|^\w+ = \S+$"  # a line of the policy
    r"|DuckDB 的说明是：(?s:.*)",  # what DuckDB says about a query is quoted as it is
    re.ASCII | re.MULTILINE,
)
_FILE_TO_REPAIR_OR_EDIT = re.compile(r"[\w/.-]*\b(sessions|dshdb)/[\w/.-]+", re.ASCII)
_USERS_TEXT = """
    select distinct unnest([title, label, workspace, cwd]) as text from sessions
    union select model from model_calls union select tag from tags union select name from attachment_refs
    union select provider from model_calls union select '工具：' || name from tool_calls
"""
TYPED = ["soon", "photos.zip", "nowhere"]


def add_mishaps(dsh):
    home = dsh.home
    broken = Log("session-broken").turn().title("坏掉的日志").turn()
    home.add(broken, data=broken.data() + b"\x28\xb5\x2f\xfd" + b"\xff" * 40 + broken.data())
    home.add(Log("session-stale").turn().title("别处删掉的"), days_old=1)
    home.image(png("green"))


def walk(window, dsh):
    """Yields the name of each stop."""
    page, dialog, button = window.page, window.dialog, window.button
    window.refusals |= {400, 404, 409}

    def open_path(path):
        page.goto(re.match(r"http://[^/]+", page.url)[0] + path)

    def select(title):
        page.get_by_label(f"选择 {title}", exact=True).check()

    def plan(name):
        button(name).last.click()
        expect(dialog.locator(".dialog-foot, [role=alert]").first).to_be_visible()

    def apply():
        if (understood := dialog.get_by_label("我知道此操作无法撤销")).count():
            understood.check()
        dialog.get_by_role("button", name="项执行").click()
        expect(button("完成")).to_be_visible()

    def close():
        page.keyboard.press("Escape")
        expect(dialog).to_have_count(0)

    def failure():
        expect(page.get_by_role("alert").first).to_be_visible()

    expect(page.locator(".problems")).to_be_visible()
    yield "overview"

    window.visit("会话")
    select("打包发布")
    yield "conversations"
    plan("置顶")
    yield "plan"
    apply()
    yield "result"
    close()
    for name in ("置顶", "移到回收站"):
        select("打包发布")
        plan(name)
        expect(dialog.locator(".reason")).to_be_visible()
        yield f"{name} what is pinned"
        close()
    button("加标签").click()
    yield "tag"
    dialog.get_by_label("标签名称").fill("甲,乙 丙\u200b")
    plan("查看计划")
    yield "a bad tag"
    close()
    plan("取消置顶")
    apply()
    close()

    with held_open(dsh.home, Log(lived_in.LONG, CWD)):
        select("调整灯塔的关卡")
        plan("移到回收站")
        expect(button("关闭后移到回收站")).to_be_visible()
        yield "in use"
        plan("关闭后移到回收站")
        apply()
        yield "waiting"
        close()
        plan("取消删除")
        apply()
        close()

    select("打包发布")
    package = window.download("导出")
    select("别处删掉的")
    dsh.change("delete", "session-stale")
    plan("归档")
    expect(dialog).to_contain_text("别处删掉的")
    expect(dialog).to_contain_text("对 1 项执行")
    yield "a stale selection"
    close()
    button("取消选择").click()

    for name, content in (("photos.zip", b"no package"), ("灯塔.dsh.gz", package.read_bytes())):
        page.locator("[type=file]").set_input_files({"name": name, "mimeType": "application/gzip", "buffer": content})
        expect(dialog).to_contain_text(name if name in TYPED else "打包发布")
        yield f"importing {name}"
        close()

    for query in ("workspace=nowhere", "tag=nowhere", "since=soon", "min_size=soon", "source=nowhere"):
        open_path(f"/conversations?{query}")
        expect(page.locator(".notice").first).to_be_visible()
        yield f"filtering by {query}"
    open_path("/conversations?q=雾笛")
    expect(page.locator(".hit").first).to_be_visible()
    yield "search"
    page.locator(".hit").first.click()
    expect(page.locator(".sought")).to_be_visible()
    yield "reader"
    button("跳到开头").click()
    page.locator(".picture").first.click()
    yield "picture"
    close()
    open_path("/read/nowhere")
    failure()
    yield "no such conversation"

    window.visit("清理")
    older_than = page.get_by_label("其余的闲置多久后移到回收站")
    older_than.fill("soon")
    failure()
    yield "a bad age"
    older_than.fill("1d")
    page.get_by_label("每个工作区保留最新的几个").fill("1")
    page.get_by_label("多久后压缩日志").fill("1d")
    expect(page.locator(".workbench .items")).to_be_visible()
    yield "cleanup"
    button("将会保留").click()
    yield "what stays"
    plan("保存策略")
    yield "saving the policy"
    apply()
    close()
    plan("查看计划并清理")
    yield "cleaning"
    apply()
    yield "cleaned"
    plan("撤销")
    expect(dialog).to_contain_text("项执行")
    yield "undoing"
    close()

    shutil.rmtree(dsh.home.folder(Log("session-broken")))  # it blocks the verdict on pictures
    # A test cannot make a file's change time old, and the window has no way around the grace period.
    dsh.change("gc", "attachments", "--grace", "0s")
    open_path("/history")
    page.locator(".runs button").first.click()
    expect(dialog.locator(".picture").first).to_be_visible()
    yield "putting pictures back"
    close()

    window.visit("回收站")
    yield "trash"
    plan("恢复")
    yield "restoring"
    close()
    plan("彻底删除")
    yield "purging"
    close()
    plan("清空回收站")
    yield "emptying the trash"
    apply()
    yield "emptied"
    close()
    window.link("操作记录").click()
    window.settle()
    for run in page.locator(".runs summary").all():
        run.click()
    yield "history"

    window.visit("SQL")
    page.locator(".choice").first.click()
    expect(page.locator("tbody tr").first).to_be_visible()
    yield "sql"
    button("保存查询").click()
    yield "saving a query"
    dialog.get_by_label("名称").fill("我的查询")
    button("保存").click()
    button("删除查询 我的查询").click()
    yield "removing a query"
    close()
    button("表结构").click()
    yield "schema"
    for statement in ("delete from sessions", "from nowhere", "select nowhere from sessions", "select from from"):
        open_path(f"/sql#{statement}")
        failure()
        yield statement

    button("退出登录").click()
    page.get_by_label("密钥或地址").fill("nowhere")
    window.refusals.add(401)
    button("登录").click()
    failure()
    yield "a wrong secret"


def english_in(texts, users_text):
    found = []
    for text in texts:
        rest = _FILE_TO_REPAIR_OR_EDIT.sub(" ", text)
        for own in users_text:
            rest = rest.replace(own, " ")
        if re.search("[A-Za-z]{2}", _NAMES.sub(" ", rest)):
            found.append(text)
    return found


def test_no_screen_or_dialog_has_english_but_names_and_the_users_own_text(dsh, lived_in_home, open_window):
    add_mishaps(dsh)
    own = [row["text"] for row in dsh.json("sql", _USERS_TEXT) if row["text"]]
    own = sorted([*own, *TYPED, str(lived_in_home.path)], key=len, reverse=True)
    window, found = open_window(locale="zh-CN"), {}
    for stop in walk(window, dsh):
        window.settle()
        if english := english_in(window.page.evaluate(_SHOWN, _VERBATIM), own):
            found[stop] = english
    assert not found, pformat(found, width=200)


def test_the_check_sees_english_beside_the_users_text():
    assert english_in(["已恢复 Fix the cart", "restore Fix the cart", "共 3 KiB"], ["Fix the cart"]) == [
        "restore Fix the cart"
    ]
