"""How much of one log is read: in one pass, and in all."""

from msgspec import Struct

from ...notices import NoticeError

MIB = 1 << 20
GIB = 1 << 30

PASS_COMPRESSED, PASS_TEXT, PASS_FRAMES = 32 * MIB, 64 * MIB, 20_000

_DEFAULT_TEXT = 8 * GIB
_BOMB_TEXT, _BOMB_RATIO = 256 * MIB, 1_000


class Limits(Struct, frozen=True):
    """Caps on a whole log, far above any real one. None lifts a cap. A log exactly at a cap is within it."""

    compressed: int | None = GIB
    text: int | None = _DEFAULT_TEXT
    frames: int | None = 5_000_000

    def text_in(self, file_size: int) -> int | None:
        """The cap on the text of a file of this size. Unless the user has set one, it is low for a zstd bomb."""
        if self.text == _DEFAULT_TEXT:
            return min(_DEFAULT_TEXT, max(_BOMB_TEXT, _BOMB_RATIO * file_size))
        return self.text


NO_LIMITS = Limits(None, None, None)


class OverLimit(NoticeError):
    """A log passed one of its caps."""
