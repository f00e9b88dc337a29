"""A file is searched by its content, however it is packed, or else it is named. Memory and work are bounded."""

import gzip
import itertools
import tracemalloc
import zipfile

import pytest
from dshdb.dsh.log.limits import MIB
from dshdb.scan import search, streams, unpack
from dshdb.scan.search import Finds
from dshdb.scan.streams import Unsearchable
from hypothesis import given, settings
from hypothesis import strategies as st

from ..builder import Log, digest_of, frame
from .packers import PACKERS, tar, zipped

DIGEST = digest_of(b"picture")
TEXT = b"".join(Log("会话-1").turn(f"see {DIGEST} " * 3).texts())


@pytest.fixture
def searched(tmp_path):
    def run(content, name="anything.bin"):
        (tmp_path / name).write_bytes(content)
        (finds := Finds()).search(str(tmp_path / name))
        return finds

    return run


@pytest.mark.parametrize("depth", range(4))
def test_any_nesting_gives_up_its_digests_and_headers(searched, depth):
    for layers in itertools.product(PACKERS, repeat=depth):
        content = TEXT
        for layer in layers:
            content = PACKERS[layer](content)
        finds = searched(content)
        assert DIGEST in finds.mentions.digests, layers
        assert "会话-1" in finds.session_ids, layers


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-8-sig", "gbk"])
def test_a_log_that_was_saved_again_in_another_encoding(searched, encoding):
    text = b"".join(Log("s-1").turn(f"看 {DIGEST}").texts()).decode().replace("\n", "\r\n")
    finds = searched(text.encode(encoding), "export.txt")
    assert (DIGEST in finds.mentions.digests, finds.session_ids) == (True, {"s-1"})


@pytest.mark.parametrize("offset", range(-150, 20, 13))
def test_nothing_is_lost_between_two_reads(searched, offset):
    finds = searched(b" " * (MIB + offset) + b'{"id": "late", "type": "session"} ' + DIGEST.encode())
    assert (list(finds.mentions.digests), finds.session_ids) == ([DIGEST], {"late"})


@settings(max_examples=150)
@given(st.sampled_from(["zstd", "gzip", "xz", "bzip2", "tar", "zip", "package"]), st.data())
def test_a_damaged_file_is_refused_or_still_gives_its_digest(searched, packer, data):
    """Plain text has no checksum, so a tar holds a compressed log here, as it does in life."""
    content = bytearray(PACKERS[packer](frame(TEXT)))
    content[data.draw(st.integers(0, len(content.rstrip(b"\0")) - 1))] ^= data.draw(st.integers(1, 255))
    ending = {"gzip": "gz", "bzip2": "bz2", "package": "gz"}.get(packer, packer)
    try:
        finds = searched(bytes(content), f"backup.{ending}")
    except Unsearchable:
        return
    is_torn = packer in ("zstd", "tar") and not finds.session_ids  # a frame that claims more bytes than are left
    assert DIGEST in finds.mentions.digests or is_torn


def encrypted_zip():
    content = bytearray(zipped({"log": TEXT}))
    content[content.index(b"PK\x01\x02") + 8] |= 1
    return bytes(content)


def nested(layers):
    return gzip.compress(nested(layers - 1)) if layers else TEXT


REFUSED = {
    "cut gzip": (gzip.compress(TEXT)[:-9], "cannot be unpacked"),
    "cut tar": (tar({"log": TEXT})[:700], "cannot be unpacked"),
    "cut zip": (zipped({"log": TEXT})[:-9], "cannot be unpacked"),
    "tar with a bad second header": (tar({"a": b"x"})[:1024] + b"?" * 512 + tar({"log": TEXT}), "damaged tar"),
    "encrypted zip": (encrypted_zip(), "encrypted"),
    "zip of bzip2": (zipped({"log": TEXT}, zipfile.ZIP_BZIP2), "another method"),
    "7z in a tar": (tar({"old/a.7z": b"7z\xbc\xaf\x27\x1c"}), "in old/a.7z"),
    "a newer log in a zip": (zipped({"s/log": Log("s", version=5).data()}), "format 5"),
    "too many layers": (nested(unpack.MAX_LAYERS + 1), "layers deep"),
}


@pytest.mark.parametrize(("content", "why"), REFUSED.values(), ids=REFUSED)
def test_what_cannot_be_searched_says_why(searched, content, why):
    with pytest.raises(Unsearchable, match=why):
        searched(content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("session.v4.jsonl.zstd.sha256", b"abc  session.v4.jsonl.zstd\n"),
        ("._backup.zip", b"\0\5\x16\7"),
        ("empty.tar", bytes(10240)),
        ("unpacked.jsonl.zstd", TEXT),
        ("torn.bak", Log("s").turn().data()[:-5]),
        ("photo.jpg", b"\xff\xd8" + b"\x28\xb5\x2f\xfd" + bytes(range(256))),
    ],
)
def test_a_file_that_can_be_searched_is_no_reason_to_refuse(searched, name, content):
    assert searched(content + b"", name).mentions.digests.keys() <= {DIGEST}


def test_credentials_in_an_archive_are_not_searched(searched):
    hidden = {"home/.env": TEXT, "home/.credentials.yaml": TEXT, "home/node_modules/a/b.7z": b"7z\xbc\xaf"}
    assert searched(tar(hidden)).mentions.digests == searched(zipped(hidden)).mentions.digests == {}


@pytest.mark.parametrize("packer", ["zstd", "gzip", "zip"])
def test_a_bomb_is_stopped_in_little_memory(searched, monkeypatch, packer):
    monkeypatch.setattr(unpack, "ALWAYS_ALLOWED_BYTES", 32 * MIB)
    bomb = PACKERS[packer](b"\n" * (64 * MIB))
    tracemalloc.start()
    try:
        with pytest.raises(Unsearchable, match="unpacks to more than 32 MiB"):
            searched(bomb, "even-a-temporary-file.tmp")
        assert tracemalloc.get_traced_memory()[1] < 16 * MIB
    finally:
        tracemalloc.stop()


def test_the_other_bounds(searched, monkeypatch):
    monkeypatch.setattr(search, "MAX_FINDS", 100)
    with pytest.raises(Unsearchable, match="more than 100 digests"):
        searched("\n".join(digest_of(b"%d" % number) for number in range(200)).encode() + b"\n")
    monkeypatch.setattr(streams, "MAX_INDEX_BYTES", 100_000)
    for archive in (zipped({f"{number:099}": b"" for number in range(999)}), tar({"n" * 200_000: b""})):
        with pytest.raises(Unsearchable, match="index is larger"):
            searched(archive)
    monkeypatch.setattr(unpack, "MAX_BYTES", 10)
    with pytest.raises(Unsearchable, match="larger than"):
        searched(b"x" * 11)
