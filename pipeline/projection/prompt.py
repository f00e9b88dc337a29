"""Tells when the start of every request changes: the system prompt and the definitions of the tools."""

import zlib

from msgspec import Raw, Struct

_NO_TOOLS = (b"null", b"[]")


class Prompt(Struct):
    system_hash: int = 0
    system_length: int = 0
    tools_hash: int = 0
    tools_length: int = 0

    @property
    def hash(self) -> int:
        return self.system_hash << 31 ^ self.tools_hash

    @property
    def length(self) -> int:
        return self.system_length + self.tools_length

    def set_system(self, text: Raw) -> bool:
        """Returns whether it differs from the last."""
        before, self.system_hash, self.system_length = self.system_hash, zlib.crc32(text), len(text)
        return self.system_hash != before

    def set_tools(self, logged: Raw) -> bool:
        """Returns whether they differ from the last."""
        tools = b"" if bytes(logged) in _NO_TOOLS else logged
        before, self.tools_hash, self.tools_length = self.tools_hash, zlib.crc32(tools), len(tools)
        return self.tools_hash != before
