"""`doctor` predicts the host: each log that it names is one that the real host fails on."""

from importlib.util import find_spec
from pathlib import Path

import pytest

from ..builder import Log, frame, png
from ..dsh.test_checks import EDITS
from ..namespaces import needs_namespaces
from .real_host import can_continue, readable

needs_host = pytest.mark.skipif(not find_spec("deepseek_harness"), reason="needs the `host` extra")


def new(name):
    return Log(name, str(Path.home())).turn()


def add_faulty_logs(home):
    """Returns the problem of each."""
    repeated, skipping = new("repeated"), new("skipping")
    home.add(repeated, data=repeated.data() + frame(repeated.texts()[-1]))
    skipping.seq += 1
    home.add(skipping.turn())
    home.add(new("unknown").emit("plugin/note", {}))
    home.add(new("ignorable").emit("plugin/note", {}, ignorable=True))
    home.add(new("sound"))
    return {"repeated": "misnumbered", "skipping": "misnumbered", "unknown": "unknown_event"}


def add_recompressed_log(home):
    log = new("one-frame")
    home.add(log, data=frame(log.data(plain=True)))


def add_mislabelled_picture(home):
    picture = home.image(png("red"), mediaType="image/jpeg")
    home.add(Log("mislabelled", str(Path.home())).turn("Look", picture))


def test_each_fault_is_named_with_a_remedy(dsh, home):
    expected = add_faulty_logs(home) | {"one-frame": "shared_header_frame"}
    add_recompressed_log(home)
    add_mislabelled_picture(home)
    expected["mislabelled"] = "wrong_media_type"
    found = dsh.json("doctor", status=1)
    assert {row["subject"]: row["problem"] for row in found} == expected
    assert all(row["remedy"] for row in found)


def test_a_missing_working_directory_is_only_a_warning(dsh, home):
    home.add(Log("a", "/no/such/place").turn())
    said = dsh.run("doctor").stderr
    assert "/no/such/place does not exist" in said
    assert "`dshdb move OLD NEW`" in said


@pytest.mark.slow
@needs_host
@needs_namespaces
class TestAgainstTheHost:
    def test_it_shows_only_the_logs_that_doctor_passes(self, home):
        add_faulty_logs(home)
        add_recompressed_log(home)
        assert readable(home) == {"sound", "ignorable"}

    def test_it_agrees_on_order_references_and_shapes(self, home):
        for number, (edit, _) in enumerate(EDITS):
            home.add(edit(new(f"edit-{number}")))
        opening = [number for number, (_, kinds) in enumerate(EDITS) if kinds <= {"repeated_call_id"}]
        assert readable(home) == {f"edit-{number}" for number in opening}

    def test_it_cannot_go_on_from_a_mislabelled_picture_or_in_a_missing_directory(self, home):
        add_mislabelled_picture(home)
        home.add(Log("homeless", "/no/such/place").turn())
        home.add(new("sound"))
        assert [name for name in ("mislabelled", "homeless", "sound") if can_continue(home, name)] == ["sound"]
