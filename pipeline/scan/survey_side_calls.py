"""Lists the model calls that the plugin recorded for side chats."""

from ..dsh import disk
from ..dsh.log.events import Usage
from ..journal.places import SIDE_CALLS
from ..journal.side_calls import read_side_calls
from ..notices import notice
from .inventory import Survey

_PROBLEM = "bad_side_calls"


def survey_side_calls(survey: Survey) -> None:
    try:
        found = read_side_calls(survey.home)
    except disk.Unknown as unknown:
        survey.problem(_PROBLEM, SIDE_CALLS, notice("side.unreadable", why=unknown.why))
        return
    for call in found.calls:
        session = {"session_id": call.session_id, "created_at": call.created_at}
        route = {"provider": call.provider, "model": call.model}
        survey.add("_side_calls", call_id=call.id, time=call.time, **session, **route, **_tokens(call.usage))
    if lines := found.damaged_lines:
        survey.problem(_PROBLEM, SIDE_CALLS, notice("side.damaged", count=len(lines), first=str(lines[0])))
    if lines := found.newer_lines:
        survey.problem(_PROBLEM, SIDE_CALLS, notice("side.newer", count=len(lines)))


def _tokens(usage: Usage | None) -> dict[str, int]:
    """As for a logged call: none without usage, and otherwise 0 for each kind that is not reported."""
    if usage is None:
        return {}
    billed = {
        "input_tokens": usage.input_tokens or 0,
        "output_tokens": usage.output_tokens or 0,
        "cache_read_tokens": usage.cache_read_tokens or 0,
        "cache_write_tokens": usage.cache_write_tokens or 0,
    }
    return billed | {"reasoning_tokens": usage.reasoning_tokens or 0, "total_tokens": sum(billed.values())}
