"""What makes the host refuse a log that dshdb can read. `dshdb doctor` reports these."""

from contextlib import suppress
from typing import BinaryIO

import zstandard

_LONGEST_HEADER = 1 << 16

# The event types that DSH 0.2.1rc2 knows in this format. It refuses any other, unless the event is `ignorable`.
FORMAT_OF_KNOWN_TYPES = 4
_KNOWN_TYPES = """
    agent-preset/selected agent/inbox/spliced approval/asked approval/decided approval/policy assistant/attempt
    assistant/message command/done command/run compaction/end compaction/prune compaction/start compaction/summary
    deliverables/presented developer/message feedback/message-delete feedback/message-put feedback/record
    goal/change hook/invoked hook/result image/offload job/registered job/settled llm/retry llm/retry-started
    model/selection permission/preset plan/mode request/context request/header sandbox/mode schedule/change
    session-log-deepseek/delivery-accepted session/end-seed session/title session/title-llm-request step/end
    step/start subagent/catalog subagent/descriptor subagent/model-selection-policy system/message team/member
    team/message/delivered team/message/queued team/task todo/write tool-workflow/agent-end
    tool-workflow/agent-start tool-workflow/run-end tool-workflow/run-start tool/call tool/ptc-dispatch
    tool/ptc-dispatch-start tool/result turn/end turn/start user/message web/deepseek-search-llm-request
    working-directory/change workspace/changes
"""
KNOWN_TYPES = frozenset(_KNOWN_TYPES.split())


def header_shares_its_frame(file: BinaryIO) -> bool:
    """As after decompressing a log and compressing it again with `zstd`."""
    file.seek(0)
    with suppress(zstandard.ZstdError), zstandard.ZstdDecompressor().stream_reader(file, 4096, closefd=False) as reader:
        return b"\n" in reader.read(_LONGEST_HEADER)[:-1]  # one read never passes the end of a frame
    return False
