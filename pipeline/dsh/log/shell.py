"""How the host's shell tools report an exit status: only as a marker in the output."""

import re

SHELL_TOOLS = frozenset({"bash", "pwsh"})

# The text is still JSON-escaped. Further markers, a line of advice or a spill notice may follow the exit status.
_ADVICE = rb"(?:(?:\\n){1,2}(?:[^\\]|\\[^n])*| [^\\]*)"
_END = rb'(?:(?:\\n)+\(Omitted .*)?(?:\\n)*"\Z'
_EXITED = re.compile(rb"\[exit code: (-?\d{1,10})\](?:\\n\[[^\]]*\])*" + _END)
_SHELL_ENDED = re.compile(
    rb"\[(?:Command finished with exit code|shell exited: code) (-?\d{1,10})\]" + _ADVICE + b"?" + _END
)
_NO_STATUS = re.compile(
    rb"\[(?:(?:shell )?killed by signal|shell exited|exit code: null|(?:Command )?timed out|still running|stopped: )"
    rb"[^\]]*\](?:\\n\[[^\]]*\])*" + _ADVICE + b"?" + _END
)
_BACKGROUND = re.compile(rb'(?i)"started background ')


def exit_code(json_text: memoryview) -> int | None:
    """0 when there is no marker; None when the command was killed or is still running."""
    end = bytes(json_text[-1000:])
    if b"]" in end:
        if exited := _EXITED.search(end) or _SHELL_ENDED.search(end):
            return int(exited[1])
        if _NO_STATUS.search(end):
            return None
    return None if _BACKGROUND.match(json_text) else 0
