"""How the host's shell tools report an exit status: only as a marker in the output."""

import re

SHELL_TOOLS = frozenset({"bash", "pwsh"})

# The text is still JSON-escaped. A spill notice or further markers may follow the exit status.
_LAST = rb'(?:\\n\[[^\]]*\])*(?:(?:\\n)+\(Omitted .*)?(?:\\n)*"\Z'
_EXITED = re.compile(rb"\[exit code: (-?\d{1,10})\]" + _LAST)
_NO_STATUS = re.compile(rb"\[(?:killed by signal|timed out|still running|stopped)[^\]]*\]" + _LAST)
_BACKGROUND = re.compile(rb'(?i)"started background ')


def exit_code(json_text: memoryview) -> int | None:
    """0 when there is no marker; None when the command was killed or is still running."""
    end = bytes(json_text[-1000:])
    if exited := _EXITED.search(end):
        return int(exited[1])
    return None if _NO_STATUS.search(end) or _BACKGROUND.match(json_text) else 0
