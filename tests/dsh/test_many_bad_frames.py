"""A file that is full of bad frames is read in time proportional to its size."""

import io

import pytest
from dshdb.dsh.log.frames import MAGIC, LogStream
from dshdb.dsh.log.limits import NO_LIMITS, Limits, OverLimit

from ..builder import frame

GOOD = frame(b"good\n")
# Its first block swallows the header of the next such frame, so a row of them reads as one frame without an end.
ENDLESS = MAGIC + b"\x04\x00" + (6 << 3).to_bytes(3, "little")
BAD_CHECKSUM = GOOD[:-1] + bytes([GOOD[-1] ^ 1])


class CountingFile(io.BytesIO):
    reads = bytes_read = 0

    def read(self, size):
        self.reads += 1
        self.bytes_read += size
        return super().read(size)


def read(data, limits=NO_LIMITS):
    file = CountingFile(data)
    stream = LogStream(file, True, limits)
    return b"".join(stream.text()), stream, file


@pytest.mark.parametrize(
    "piece", [ENDLESS, MAGIC, BAD_CHECKSUM + GOOD, b"junk" + GOOD], ids=["endless", "magic", "checksum", "junk"]
)
def test_ten_times_the_damage_takes_ten_times_the_reading(piece):
    small, large = (read(GOOD + piece * count)[2] for count in (300, 3000))
    assert large.reads < 12 * small.reads
    assert large.bytes_read < 12 * small.bytes_read


@pytest.mark.parametrize(
    "damage", [ENDLESS, MAGIC, BAD_CHECKSUM, b"junk"], ids=["endless", "magic", "checksum", "junk"]
)
@pytest.mark.parametrize("repeats", [1, 15, 16, 17])
def test_every_good_frame_among_the_bad_is_read_once(damage, repeats):
    lines = [b"line-%d" % number for number in range(50)]
    text, stream, _ = read((damage * repeats).join(frame(line + b"\n") for line in lines))
    assert text.split() == lines
    assert stream.position.frames == 50
    assert str(stream.damage).startswith(f"bad frame at byte {len(frame(lines[0] + b' '))}:")


def test_a_line_that_damage_cut_does_not_spoil_the_next():
    text, _, _ = read((frame(b"cut") + b"junk") * 40)
    assert text.split() == [b"cut"] * 40


@pytest.mark.parametrize("limits", [Limits(frames=99), Limits(text=499)], ids=["frames", "text"])
def test_the_limits_hold_in_a_badly_damaged_file(limits):
    with pytest.raises(OverLimit):
        read((b"junk" + GOOD) * 100, limits)
