"""Finding a pasted key, and moving its conversation to the trash."""

import pytest

from ..builder import Log
from .window import expect

pytestmark = pytest.mark.slow


def test_from_looking_to_the_trash(home, open_window):
    home.add(Log("pasted").turn("use sk-" + "7d1e9a4c2b8f4e6a9c3d5b7f1a0e2c48").title("Deploying"))
    window = open_window("/cleanup")
    window.button("Look for them").click()
    card = window.page.locator("section.card", has_text="Keys and passwords")
    expect(card).to_contain_text("sk-7…2c48")
    card.get_by_role("button", name="Move to trash").click()
    window.finish()
    assert home.present() == set()
