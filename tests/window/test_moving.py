"""Following a renamed project folder, and bringing a conversation up to date, in the window."""

import pytest

from ..builder import Log, package, packed_session
from .window import expect

pytestmark = pytest.mark.slow


def test_a_project_is_moved_and_then_brought_up_to_date(home, open_window, tmp_path):
    home.add(log := Log("session-a").turn().title("Traveller"))
    window = open_window("/conversations")
    window.button("Move a project").click()
    expect(window.dialog.locator("option")).to_have_attribute("value", "/srv/app")
    window.field("The folder's old path").fill("/srv/app")
    window.field("Its new path").fill(r"D:\shop")
    window.button("Show the plan").click()
    expect(window.dialog).to_contain_text(r"1 conversation will continue in D:\shop")
    window.finish()
    moved = home.folder(Log("session-a", r"D:\shop")) / log.name()
    size = moved.stat().st_size

    (file := tmp_path / "one.dsh.gz").write_bytes(package(packed_session(log.turn("later"))))
    with window.page.expect_file_chooser() as opened:
        window.button("Import").click()
    opened.value.set_files(file)
    expect(window.dialog).to_contain_text("the package is newer")
    window.field("Bring conversations up to date").check()
    window.dialog.get_by_role("listitem").get_by_role("checkbox").check()  # what a plan gains starts unticked
    window.finish()
    assert moved.stat().st_size > size
