"""Shortens the `stream` of each assistant message before it is parsed.

A stream repeats the whole answer twice, and is about 40% of a log. All that it adds to the message is when the first
token came, the usage, and why the model stopped: its first run of text, and its last two records.
"""

import re

import stringzilla

_MESSAGE = b'{"type":"assistant/message"'
_STREAM = b',"stream":['
_RECORD = b',{"type":"chunk","time":'
_UP_TO_FIRST_TOKEN = re.compile(
    rb'(?:\{"type":"chunk","time":\d+,"chunk":\{"type":"block-start",[^{}\n]*\}\},)*'
    rb'\{"type":"[a-z-]+-chunks","time0":\d+(?=,)'
).match
_USAGE_THEN_FINISH = re.compile(
    re.escape(_RECORD) + rb'\d+,"chunk":\{"type":"usage","usage":\{[^{}\n]*\}\}\}'
    + re.escape(_RECORD) + rb'\d+,"chunk":\{"type":"finish",'
).match  # fmt: skip


def without_stream_middles(lines: bytes) -> bytes:
    """A stream in any other shape stays whole. If a line only looked like a message, the result is not valid JSON."""
    whole, kept, copied_to, at = memoryview(lines), list[memoryview | bytes](), 0, 0
    while (stream := stringzilla.find(lines, _STREAM, at)) >= 0 and (at := lines.find(b"\n", stream)) >= 0:
        start = _UP_TO_FIRST_TOKEN(lines, stream + len(_STREAM))
        if start and lines.startswith(_MESSAGE, lines.rfind(b"\n", 0, stream) + 1):
            finish = lines.rfind(_RECORD, stream, at)
            usage = lines.rfind(_RECORD, stream, max(finish, 0))
            if usage > start.end() and _USAGE_THEN_FINISH(lines, usage):
                kept += (whole[copied_to : start.end()], b"}")
                copied_to = usage
    return b"".join([*kept, whole[copied_to:]]) if kept else lines
