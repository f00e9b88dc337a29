"""Other compressors put frames that hold no text among those that do."""

import io

import pytest
import xxhash
from dshdb.dsh.log.frames import LogStream
from dshdb.dsh.log.limits import NO_LIMITS

from ..builder import frame

FIRST, SECOND = frame(b"first\n"), frame(b"second\n")


def skippable(content, variant=0):
    return (0x184D2A50 + variant).to_bytes(4, "little") + len(content).to_bytes(4, "little") + content


def read(data, **options):
    stream = LogStream(io.BytesIO(data), True, NO_LIMITS, **options)
    return b"".join(stream.text()), stream


@pytest.mark.parametrize("variant", [0, 15])
@pytest.mark.parametrize(
    "content",
    [b"", b"note", bytes(9), frame(b"hidden\n"), b"x" * 600_000],
    ids=["empty", "text", "zeros", "frame", "big"],
)
def test_they_are_passed_over_wherever_they_stand(content, variant):
    skipped = skippable(content, variant)
    data = skipped + FIRST + skipped + skipped + SECOND + skipped
    text, stream = read(data, allow_skippable=True)
    assert (text, stream.damage, stream.is_torn) == (b"first\nsecond\n", None, False)
    assert (stream.position.frames, stream.position.digest) == (2, xxhash.xxh3_128_hexdigest(data))


def test_they_are_damage_unless_allowed():
    text, stream = read(FIRST + skippable(b"note") + SECOND)
    assert (text.split(), str(stream.damage)) == (
        [b"first", b"second"],
        f"bad frame at byte {len(FIRST)}: not a zstd frame",
    )


def test_one_that_is_longer_than_the_file_is_damage_and_hides_nothing():
    text, stream = read(FIRST + skippable(b"x" * 1000)[:20] + SECOND, allow_skippable=True)
    assert (text.split(), str(stream.damage)) == (
        [b"first", b"second"],
        f"bad frame at byte {len(FIRST)}: not a zstd frame",
    )
