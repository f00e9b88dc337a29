import io
import random
import tracemalloc

import pytest
import zstandard
from dshdb.dsh.log import lines
from dshdb.dsh.log.frames import MAGIC, LogStream
from dshdb.dsh.log.limits import MIB, NO_LIMITS, Limits, OverLimit
from hypothesis import given
from hypothesis import strategies as st

from ..builder import frame

TEXTS = [b"first line\n", b"second line\nand a third\n", b"the last " * 20 + b"\n"]
FRAMES = [frame(text) for text in TEXTS]
LOG = b"".join(FRAMES)


def read(data, limits=NO_LIMITS, is_zstd=True):
    stream = LogStream(io.BytesIO(data), is_zstd, limits)
    return b"".join(stream.text()), stream


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def test_the_magic_number_inside_a_block_starts_no_frame():
    texts = [noise(100) + FRAMES[0] + MAGIC + noise(100, 1), b"after\n"]
    assert frame(texts[0]).count(MAGIC) == 3
    text, stream = read(b"".join(map(frame, texts)))
    assert (text, stream.position.frames, stream.damage, stream.is_torn) == (b"".join(texts), 2, None, False)


@given(
    st.lists(
        st.tuples(st.sampled_from([0, 1, 900, 70_000, 600_000, 1_100_000]), *[st.booleans()] * 3),
        max_size=5,
    )
)
def test_frames_of_any_size_and_header_layout_are_read(shapes):
    texts = [noise(size) if is_noise else b"a" * size for size, is_noise, _, _ in shapes]
    data = b"".join(
        zstandard.ZstdCompressor(level=1, write_checksum=checksum, write_content_size=sized).compress(text)
        for text, (_, _, checksum, sized) in zip(texts, shapes, strict=True)
    )
    text, stream = read(data)
    assert (text, stream.position.frames, stream.damage, stream.is_torn) == (b"".join(texts), len(texts), None, False)


@pytest.mark.parametrize("zeros", [0, 5, 5000])
def test_a_log_cut_at_any_byte_is_torn_and_keeps_its_whole_frames(zeros):
    ends = {len(b"".join(FRAMES[:count])): count for count in range(len(FRAMES) + 1)}
    for cut in range(len(LOG) + 1):
        text, stream = read(LOG[:cut] + bytes(zeros))
        whole = max(count for end, count in ends.items() if end <= cut)
        assert text.startswith(b"".join(TEXTS[:whole])) and b"".join(TEXTS).startswith(text)
        assert (stream.damage, stream.is_torn) == (None, bool(zeros) or cut not in ends), cut


def test_whole_blocks_of_a_torn_frame_are_recovered():
    long_text = noise(400_000)
    text, stream = read(FRAMES[0] + frame(long_text)[:-50_000])
    assert text.startswith(TEXTS[0] + long_text[:262_144]) and stream.is_torn and not stream.damage


def test_no_flipped_bit_changes_the_text_unnoticed():
    for at in range(len(LOG)):
        for bit in range(8):
            text, stream = read(LOG[:at] + bytes([LOG[at] ^ 1 << bit]) + LOG[at + 1 :])
            assert text == b"".join(TEXTS) or stream.damage or stream.is_torn, (at, bit)


def test_a_bad_checksum_drops_that_frame_alone():
    spoilt = FRAMES[1][:-1] + bytes([FRAMES[1][-1] ^ 1])
    text, stream = read(FRAMES[0] + spoilt + FRAMES[2])
    assert text == TEXTS[0] + b"\n" + TEXTS[2]
    assert f"byte {len(FRAMES[0])}" in str(stream.damage) and "checksum" in str(stream.damage)


def test_the_default_limits():
    assert Limits() == Limits(1024 * MIB, 8192 * MIB, 5_000_000)


@pytest.mark.parametrize(("name", "size"), [("compressed", len(LOG)), ("text", len(b"".join(TEXTS))), ("frames", 3)])
def test_a_log_exactly_at_a_limit_is_within_it(name, size):
    assert read(LOG, Limits(**{name: size}))[0] == b"".join(TEXTS)
    with pytest.raises(OverLimit, match=name):
        read(LOG, Limits(**{name: size - 1}))


def test_a_plain_log_has_only_the_text_limit():
    assert read(b"a\nb\n", Limits(1, 4, 1), is_zstd=False)[0] == b"a\nb\n"
    with pytest.raises(OverLimit):
        read(b"a\nb\n", Limits(text=3), is_zstd=False)


def test_a_bomb_is_refused_before_much_of_it_is_handed_out():
    handed_out = 0
    with pytest.raises(OverLimit, match="268,435,456 bytes of text"):
        for text in LogStream(io.BytesIO(frame(b"\n" * MIB) * 257), True, Limits()).text():
            handed_out += len(text)
    assert handed_out <= 2 * MIB


@pytest.mark.parametrize(("megabytes", "limits"), [(256, Limits()), (257, Limits(text=1024 * MIB))])
def test_text_that_packs_well_is_no_bomb_within_its_cap(megabytes, limits):
    stream = LogStream(io.BytesIO(frame(b"\n" * MIB) * megabytes), True, limits)
    assert sum(map(len, stream.text())) == megabytes * MIB


def test_reading_stops_as_soon_as_a_limit_is_passed():
    file = io.BytesIO(FRAMES[0] * 115_358)
    with pytest.raises(OverLimit, match="20,000 frames"):
        list(LogStream(file, True, Limits(frames=20_000)).text())
    assert file.tell() < 25_000 * len(FRAMES[0])


def huge_frame():
    encoder = zstandard.ZstdCompressor(level=1, write_checksum=True).compressobj()
    return b"".join([*(encoder.compress(bytes(MIB)) for _ in range(256)), encoder.flush()])


@pytest.mark.parametrize(
    ("make", "size"), [(lambda: FRAMES[0] * 300_000, 300_000 * len(TEXTS[0])), (huge_frame, 256 * MIB)]
)
def test_memory_does_not_grow_with_the_frames_or_their_size(make, size):
    file = io.BytesIO(make())
    tracemalloc.start()
    try:
        assert sum(map(len, LogStream(file, True, NO_LIMITS).text())) == size
        assert tracemalloc.get_traced_memory()[1] < 4 * MIB
    finally:
        tracemalloc.stop()


def test_a_position_holds_only_while_the_bytes_before_it_do():
    position = read(FRAMES[0] + FRAMES[1])[1].position
    grown = LogStream(io.BytesIO(LOG), True, NO_LIMITS)
    assert grown.resume(position) and b"".join(grown.text()) == TEXTS[2]
    for repaired in (FRAMES[0], FRAMES[0] + FRAMES[2] + FRAMES[1]):
        assert not LogStream(io.BytesIO(repaired), True, NO_LIMITS).resume(position)


@given(st.lists(st.text("ab\n\r\u2028", max_size=8).map(str.encode)))
def test_only_newlines_end_lines_wherever_the_pieces_end(pieces):
    joined, whole = list(map(lines.LineJoiner().feed, pieces)), b"".join(pieces)
    assert b"".join(joined) == whole[: whole.rfind(b"\n") + 1]
    assert all(part.endswith(b"\n") for part in joined if part)


def test_an_endless_line_is_dropped_and_the_next_is_kept(monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE", 10)
    joiner = lines.LineJoiner()
    assert b"".join(map(joiner.feed, [b"x" * 8, b"x" * 8, b"x\nnext\n"])) == b"next\n"
    assert joiner.dropped_long_line
