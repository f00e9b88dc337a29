"""One bad log never stops the others, and none is left out in silence."""

import msgspec
import pytest
from dshdb.catalog.settings import Settings
from dshdb.dsh.log.limits import NO_LIMITS, Limits

from ..builder import Log, frame, line
from ..platforms import needs_links

LOG = Log("bad").turn("Before").title("A title")
MORE = b"".join(Log("bad").turn("After").texts()[1:])

CASES = {
    "cut in a frame": (LOG.data() + frame(MORE)[:30], "torn", 120),
    "ends in zeros": (LOG.data() + bytes(4096), "torn", 120),
    "bad frame": (LOG.data() + b"garbage" * 9 + frame(MORE), "damaged", 240),
    "bad line": (LOG.data() + frame(b"{not json\n" + MORE), "damaged", 240),
    "bad UTF-8": (LOG.data() + frame(MORE.replace(b"After", b"\xff")), "damaged", 240),
    "bad shape": (LOG.data() + frame(line({"type": "assistant/message", "seq": 9, "data": 7})), "damaged", 120),
    "deep nesting": (LOG.data() + frame(b'{"type":"x","data":' + b"[" * 50_000 + b"\n"), "damaged", 120),
    "another id": (Log("other").turn().data(), "damaged", 120),
    "another format": (Log("bad", version=3).turn().data(), "damaged", 120),
    "bomb": (LOG.data() + frame(b"x\n" * (1 << 20)) * 257, "over_limit", None),
    "empty": (b"", "unreadable", None),
    "not zstd": (b"plain words\n", "unreadable", None),
    "no header": (frame(MORE), "unreadable", None),
}


@pytest.mark.parametrize(("data", "status", "tokens"), CASES.values(), ids=CASES)
def test_status_rows_and_warning(dsh, home, data, status, tokens):
    home.add(Log("good").turn())
    home.add(LOG, data=data)
    before, is_incomplete = home.files(), status != "torn"
    synced = dsh.run("sync", status=3 if is_incomplete else 0)
    ((found, title, error),) = dsh.sql("select log_status, title, log_error from sessions where session_key = 'bad'")
    assert (found, title, bool(error)) == (status, "bad" if is_incomplete else "A title", is_incomplete)
    totals = dict(dsh.sql("select session_key, sum(total_tokens) from model_calls group by 1"))
    assert (totals["good"], totals.get("bad")) == (120, tokens)
    assert synced.stderr.count(f"1 log is incomplete (1 {status})") == is_incomplete
    assert "--srv-app--/bad" in dsh.run("status").stdout
    assert home.files() == before


def test_a_newer_format_is_named_and_hides_the_older_generation(dsh, home):
    home.add(Log("s").turn())
    home.add(Log("s", version=99).turn())
    assert "format 99 is newer" in dsh.run("sync", status=3).stdout
    assert dsh.sql("select log_status, format_version, cwd from sessions") == [("unsupported", 99, "/srv/app")]
    assert dsh.sql("from model_calls") == []


@needs_links
def test_a_log_that_cannot_be_opened_is_named(dsh, home):
    home.add(Log("good").turn())
    path = home.add(Log("bad"))
    path.unlink()
    path.symlink_to("nowhere")
    assert "bad: unreadable: it cannot be read" in dsh.run("sync", status=3).stdout
    assert dsh.value("select sum(total_tokens) from model_calls") == 120


def test_a_plain_log_is_read_up_to_its_last_whole_line(dsh, home):
    home.add(LOG, plain=True, data=LOG.data(plain=True) + MORE[:20])
    assert dsh.sql("select log_status, title from sessions") == [("torn", "A title")]


def test_limits_are_remembered_until_reset(dsh, home):
    home.add(LOG)
    assert "--no-limits" in dsh.run("sync", "--max-frames", 2, "--max-text", "1.5 GB", status=3).stderr
    dsh.run("sync", "--rebuild", status=3)
    assert dsh.json("status")["limits"] == {"compressed": 1 << 30, "text": 1_500_000_000, "frames": 2}
    assert dsh.sql("select log_status, cwd, (select count(*) from events) from sessions") == [
        ("over_limit", "/srv/app", 0)
    ]
    dsh.run("sync", "--no-limits")
    assert "Limits       none" in dsh.run("status").stdout
    assert dsh.value("select sum(total_tokens) from model_calls") == 120
    dsh.run("sync", "--default-limits")
    assert dsh.json("status")["limits"]["frames"] == 5_000_000


def test_a_log_of_115358_frames_is_read_unless_the_user_caps_it(dsh, home):
    home.add(LOG, data=LOG.data() + frame(line({"type": "tick", "seq": 9, "data": {}})) * 115_358)
    assert dsh.value("select count(*) from events where type = 'tick'") == 115_358
    earlier_defaults = ("--max-compressed", "32MiB", "--max-text", "64MiB", "--max-frames", 20_000)
    dsh.run("sync", *earlier_defaults, status=3)
    assert "20,000 frames" in dsh.run("sync", status=3).stdout


@pytest.mark.parametrize(
    ("stored", "caps"),
    [
        ({"compressed": 32 << 20, "text": 64 << 20, "frames": 20_000}, Limits()),
        ({"compressed": 32 << 20, "text": 1 << 30, "frames": 20_000}, Limits(text=1 << 30)),
        ({"compressed": None, "text": None, "frames": None}, NO_LIMITS),
    ],
)
def test_of_the_limits_that_a_release_stored_only_the_users_own_are_caps(stored, caps):
    settings = msgspec.convert({"limits": stored}, Settings)
    assert settings == Settings(limits=caps)
    assert msgspec.json.decode(msgspec.json.encode(settings), type=Settings) == settings
