"""Why a bill is high."""

from msgspec import Struct

from ...service.measure import why as why_service
from ...service.measure.why import Finding, Part
from ..routing import Answered, Asked, Routes, shaped
from ..typed_input import Moment, Text, Zone, context_in, moment
from ..user_state import UserState

routes = Routes()


class WhyQuery(Asked):
    key: Text | None = None
    since: Moment | None = None
    until: Moment | None = None
    source: Text | None = None
    tz: Zone | None = None


class Why(Answered):
    conversation: str | None
    calls: int
    total_tokens: int
    costs: dict[str, float]
    unpriced_calls: int
    unmetered_calls: int
    is_partial: bool
    parts: list[Part]
    findings: list[Finding]


@routes.add("GET", "/why", is_slow=True)
def why(user: UserState, query: WhyQuery) -> Why:
    """What the tokens and the money went on, and where less could have been paid. `key` names one conversation."""
    since, until = moment(query.since, query.tz), moment(query.until, query.tz)
    return shaped(
        why_service.why(context_in(user, query.tz), query.key, since=since, until=until, source=query.source), Why
    )


class CallContext(Struct):
    turn: int | None
    position: int | None
    context_tokens: int
    cache_read_tokens: int
    resent_tokens: int | None
    cause: str | None
    follows_compaction: bool


class Contexts(Answered):
    items: list[CallContext]


@routes.add("GET", "/contexts/{key:path}", is_slow=True)
def contexts(user: UserState, key: str) -> Contexts:
    """The context of each chat call of one session, how much of it was cached, and the cause of each miss."""
    found = why_service.context_of_calls(user.context, key)
    return Contexts(shaped(found.rows, list[CallContext]), notices=found.notices)
