"""Clean up follows the saved policy, and never acts on an older one."""

import pytest

from ..builder import Log
from .test_changing import add
from .window import expect

pytestmark = pytest.mark.slow

EXCEPTION = "[[workspace]]\nmatch = '/thesis'\nkeep = 1000\n"


@pytest.fixture
def save(home):
    add(home, "Old")
    home.add(Log("session-thesis", "/thesis", at=10**12).turn().title("Thesis"), days_old=400)
    home.write("dshdb/policy.toml", b"keep = 0\n")
    return lambda text: home.write("dshdb/policy.toml", text.encode())


def test_a_policy_saved_elsewhere_is_shown_and_edits_of_the_old_one_are_not_used(home, save, open_window):
    window = open_window("/cleanup")
    page, text = window.page, window.field("The policy as TOML")
    expect(window.link("Thesis")).to_be_visible()
    save("keep = 0 # second\n")
    expect(text).to_have_value("keep = 0 # second\n", timeout=30_000)

    window.field("Compress logs after").fill("9000d")
    page.reload()
    expect(text).to_have_value('compress_after = "9000d"\nkeep = 0 # second\n')
    save(f"keep = 0\n{EXCEPTION}")
    expect(page.get_by_role("alert")).to_contain_text("Another policy was saved while you edited this one.")
    expect(window.button("Review and clean up")).to_be_disabled()
    expect(window.button("Save the policy")).to_be_disabled()
    window.button("Discard the edits").click()
    expect(text).to_have_value(f"keep = 0\n{EXCEPTION}")
    expect(window.link("Thesis")).to_have_count(0)


def test_a_tab_that_has_not_heard_of_the_new_policy_cannot_act_on_the_old(home, save, open_window):
    window = open_window("/cleanup")
    window.refusals.add(409)
    expect(window.link("Thesis")).to_be_visible()
    old = {"text": "keep = 0\n", "path": "policy.toml", "is_starter": False}
    window.page.route("**/api/v1/policy", lambda route: route.fulfill(json=old))
    window.button("Review and clean up").click()
    expect(window.dialog).to_contain_text("Thesis")
    save(f"keep = 0\n{EXCEPTION}")
    window.button("Apply to 2 items").click()
    expect(window.dialog.get_by_role("alert")).to_contain_text("policy")
    expect(window.button("Make the plan again")).to_be_visible()
    window.page.keyboard.press("Escape")

    window.field("Compress logs after").fill("9000d")
    window.button("Review and clean up").click()
    expect(window.dialog).to_contain_text("somebody has saved another policy")
    window.button("Close").click()
    window.button("Discard the edits").click()
    window.button("Review and clean up").click()
    window.finish()
    assert home.present() == {"session-thesis"}


def test_a_mistyped_exception_stops_the_clean_up_until_it_is_optional(save, open_window):
    mistyped = f"keep = 0\n{EXCEPTION}".replace("thesis", "tehsis")
    save(mistyped)
    window = open_window("/cleanup")
    window.refusals.add(409)
    expect(window.page.get_by_role("alert")).to_contain_text("/tehsis")
    expect(window.button("Review and clean up")).to_be_disabled()
    window.field("The policy as TOML").fill(f"{mistyped}optional = true\n")
    expect(window.link("Thesis")).to_be_visible()
    expect(window.button("Review and clean up")).to_be_enabled()


def test_a_query_saved_in_another_tab_appears(open_window):
    window = open_window("/sql")
    window.button("Saved").click()
    expect(window.page.get_by_text("The queries that you save appear here.")).to_be_visible()
    window.page.evaluate(
        "import('/static/core/api.js').then(api => api.post('queries', {name: 'Mine', sql: 'select 1'}))"
    )
    expect(window.button("Mine")).to_be_visible(timeout=30_000)


def test_the_overview_and_clean_up_show_the_one_plan(dsh, save, open_window):
    dsh.change("delete", "session-old")
    window = open_window()
    tile = window.page.locator(".tile", has_text="Could be cleaned up")
    figure = tile.locator("b").inner_text()
    expect(window.page.locator(".cards")).to_contain_text("Move to the trash · 1")
    tile.click()
    expect(window.page.locator(".steps b")).to_have_text([figure])
    window.button("Review and clean up").click()
    expect(window.dialog.get_by_role("heading", level=3)).to_have_text([f"Move to the trash 1 item · {figure}"])
