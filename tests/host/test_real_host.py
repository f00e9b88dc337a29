"""What the real host makes of a home that dshdb changed."""

from importlib.util import find_spec

import pytest

from ..builder import png
from ..namespaces import needs_namespaces
from .real_host import holding, look, talk, turn

pytestmark = [
    pytest.mark.slow,
    needs_namespaces,
    pytest.mark.skipif(not find_spec("deepseek_harness"), reason="needs the `host` extra"),
]
SENT_IMAGE = '"type": "image"'


def test_delete_purge_gc_and_restore(dsh, home):
    colours = {"session-kept": "red", "session-back": "green", "session-purged": "blue"}
    with holding(home, *(turn(name, f"This is {name}", png(c), is_new=True) for name, c in colours.items())):
        assert "in use" in dsh.blocked("delete", "session-back")
        assert "host is running" in dsh.blocked("pin", "session-kept")
    assert dsh.sql("select count(*), sum(total_tokens) from model_calls where purpose = 'chat'") == [(3, 360)]
    assert look(home)["sessions"] == sorted(colours)

    home.image(png("black"))
    with holding(home, turn("session-kept", "Still here")):
        assert set(dsh.change("delete", "session-back", "session-purged").values()) == {"done"}
    dsh.change("trash", "purge", "session-purged", "--grace", 0)
    assert len(dsh.change("gc", "attachments", "--grace", 0, "--permanent")) == 1
    dsh.change("gc", "residue", "--permanent")
    assert dsh.value("select count(*) from attachments") == 2
    assert look(home)["sessions"] == ["session-kept"]

    dsh.change("trash", "restore", "session-back")
    (sent,) = talk(home, turn("session-back", "And again"))
    assert "This is session-back" in sent
    assert SENT_IMAGE in sent
    assert dsh.json("doctor") == []


def test_compress_import_pin_and_archive(dsh, home, tmp_path):
    talk(
        home,
        turn("session-dense", "Before compressing", is_new=True),
        turn("session-sent", "A picture", png("red"), True),
    )
    dsh.run("export", "session-sent", "--output", tmp_path / "package.gz")
    dsh.change("delete", "session-sent", "--permanent", "--grace", 0)
    assert home.files("attachments/v1/objects") == {}
    assert dsh.change("import", tmp_path / "package.gz") == {"session-sent": "done"}
    assert dsh.change("compress", "session-dense") == {"session-dense": "done"}

    dense, imported = talk(home, turn("session-dense", "After"), turn("session-sent", "What was in it?"))
    assert "Before compressing" in dense
    assert SENT_IMAGE in imported
    assert dsh.sql("select log_status, count(*) from turns join sessions using (session_key) group by 1") == [("ok", 4)]

    dsh.change("pin", "session-dense")
    dsh.change("archive", "session-sent")
    assert look(home) == {
        "sessions": ["session-dense", "session-sent"],
        "pinned": ["session-dense"],
        "archived": ["session-sent"],
    }
