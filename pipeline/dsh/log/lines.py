"""Regroups streamed text into whole lines."""

from .limits import MIB

MAX_LINE = 64 * MIB


class LineJoiner:
    """Only \\n ends a line: JSON strings may hold any other separator."""

    def __init__(self) -> None:
        self._fragment: list[bytes] = []
        self._fragment_size = 0
        self.dropped_long_line = False

    @property
    def has_fragment(self) -> bool:
        return self._fragment_size > 0

    def feed(self, text: bytes) -> bytes:
        """The lines that `text` completes. One past MAX_LINE is dropped, to bound memory."""
        end = text.rfind(b"\n") + 1
        lines = text[:end]
        if end and self._fragment_size:
            first = text.index(b"\n") + 1
            self._hold(text[:first])
            lines = b"".join([*self._fragment, text[first:end]])
            self._fragment, self._fragment_size = [], 0
        self._hold(text[end:])
        return lines

    def _hold(self, text: bytes) -> None:
        self._fragment_size += len(text)
        if self._fragment_size > MAX_LINE:
            self._fragment, self.dropped_long_line = [], True
        elif text:
            self._fragment.append(text)
