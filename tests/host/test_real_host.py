"""What the real host makes of a home that dshdb changed."""

import shutil
import tempfile
from importlib.util import find_spec

import pytest
from dshdb.dsh import layout
from dshdb.journal import places

from ..builder import png
from ..namespaces import needs_namespaces
from ..platforms import needs_second_disk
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


def test_a_session_resumes_with_its_image_after_a_stay_in_another_plugins_trash(dsh, home):
    talk(home, turn("session-away", "A picture", png("red"), True), turn("session-here", "Words", is_new=True))
    (folder,) = home.path.glob("sessions/*/session-away")
    (binned := home / "dsh-delete-session-trash").mkdir()
    folder.rename(binned / "1")
    dsh.change("gc", "residue", "--permanent")
    shutil.rmtree(home / layout.CACHES)  # so that only the log itself can keep the image
    home.image(png("black"))
    assert len(dsh.change("gc", "attachments", "--grace", 0, "--permanent")) == 1
    (binned / "1").rename(folder)
    (sent,) = talk(home, turn("session-away", "What was in it?"))
    assert SENT_IMAGE in sent


@needs_second_disk
def test_the_host_starts_with_a_trash_beside_sessions_on_another_disk(dsh, home):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as disk:
        (home / "sessions").rmdir()
        (home / "sessions").symlink_to(disk)
        talk(home, turn("session-gone", "Goes", is_new=True), turn("session-kept", "Stays", is_new=True))
        dsh.change("delete", "session-gone")
        assert home.files(places.BESIDE_SESSIONS)
        assert look(home)["sessions"] == ["session-kept"]
        talk(home, turn("session-new", "Starts", is_new=True))
        dsh.change("trash", "restore", "session-gone")
        assert "Goes" in talk(home, turn("session-gone", "Back"))[0]
