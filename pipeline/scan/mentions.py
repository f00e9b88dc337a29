"""Finds digests and spill directories in bytes, whether or not they are valid JSON."""

import re

import stringzilla
from msgspec import Struct

_HEX = bytes(byte in b"0123456789abcdefABCDEF" for byte in range(256))
_RUN = re.compile(rb"[0-9a-fA-F]{64,}")
_REFERENCE = re.compile(rb'"attachmentId"\s*:\s*"sha256:\Z')
_SPILL = re.compile(rb"dsh-spill-[\w-]{1,64}[/\\]+(session-[0-9a-f]{12})")
_SPILL_PARENT = re.compile(rb"(?:(?<![\w.])/|[A-Za-z]:\\)[^\s\"'`()<>]*\Z")
_OUTPUT = re.compile(rb"(dsh-subprocess-\w{1,32})[/\\]+(dsh-subprocess-[\w-]{1,200}\.log)")
_STRIDE = 8
_DIGEST = b"\1" * 64  # as _HEX translates one
_SAMPLED_DIGEST = _DIGEST[::_STRIDE]
_PIECE = 1024
_OVERLAP = 512


class Mentions(Struct):
    """What has been found so far.

    A run of more than 64 hex digits is kept whole, in overlapping pieces: a digest may hide
    anywhere in it, as after %2F. True marks a digest that is the id of an attachment part.
    """

    digests: dict[str, bool] = {}
    spills: set[tuple[str, str]] = set()
    outputs: set[str] = set()
    carry: bytes = b""

    def feed(self, text: bytes) -> None:
        if self.carry:
            text, self.carry = self.carry + text, b""
        if text.endswith(b"\n"):
            self._search(text)
        elif cut := text.rfind(b",", -_OVERLAP) + 1:
            self._search(text[:cut])
            self.carry = text[cut:]
        else:
            self._search(text)
            self.carry = text[-_OVERLAP:]

    def finish(self) -> None:
        self._search(self.carry)
        self.carry = b""

    def _search(self, text: bytes) -> None:
        self._find_digests(text)
        self._find_temporary_files(text)

    def _find_digests(self, text: bytes) -> None:
        # Any 64 bytes in a row hold 8 samples in a row, so the slow pattern runs only near those.
        samples = stringzilla.translate(text[::_STRIDE], _HEX) + b"\0"
        end = 0
        while (start := stringzilla.find(samples, _SAMPLED_DIGEST, end)) >= 0:
            end = samples.index(0, start)
            near = max(0, start - 1) * _STRIDE, end * _STRIDE
            if _DIGEST not in text[near[0] : near[1]].translate(_HEX):  # mostly it is a list of small numbers
                continue
            for run in _RUN.finditer(text, *near):
                is_reference = bool(_REFERENCE.search(text, max(0, run.start() - 40), run.start()))
                digits = run[0].decode().lower()
                for at in range(0, len(digits) - 63, _PIECE - 63):
                    piece = digits[at : at + _PIECE]
                    self.digests[piece] = is_reference or self.digests.get(piece, False)

    def _find_temporary_files(self, text: bytes) -> None:
        at = -1
        while (at := stringzilla.find(text, b"dsh-s", at + 1)) >= 0:  # five times as fast as bytes.find
            if spill := _SPILL.match(text, at):
                parent = _SPILL_PARENT.search(text, max(0, at - 300), at)
                root = parent[0].decode(errors="replace").replace("\\\\", "\\") if parent else ""
                self.spills.add((root, spill[1].decode()))
            elif output := _OUTPUT.match(text, at):
                self.outputs.add(f"{output[1].decode()}/{output[2].decode()}")
