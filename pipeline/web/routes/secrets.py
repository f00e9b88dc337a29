"""The keys and passwords in the history."""

from datetime import datetime

from msgspec import Struct

from ...notices import Notice
from ...service.cleanup import secrets_in_history
from ..routing import Answered, Asked, Routes, shaped
from ..user_state import UserState

routes = Routes()


class SecretsQuery(Asked):
    all: bool = False


class Held(Struct):
    number: int
    kind: str
    kind_notice: Notice
    value: str
    first_seen_at: datetime | None
    providers: list[str]
    session_key: str
    title: str | None
    state: str
    found_in: str
    position: int | None


class Secrets(Answered):
    items: list[Held]
    by_shape_only: int


@routes.add("GET", "/secrets")
def secrets(user: UserState, query: SecretsQuery) -> Secrets:
    """One item for each secret, masked, and each conversation that holds it. `all` adds what only looks random."""
    found = secrets_in_history.secrets(user.context, all=query.all)
    return Secrets(shaped(found.rows, list[Held]), found.by_shape_only, notices=found.notices)
