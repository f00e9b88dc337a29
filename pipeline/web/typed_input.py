"""The types of parameters that several routes share, and reading times as people type them."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, TypeVar

from msgspec import Meta

from ..errors import BadInput
from ..notices import NoticeError
from ..service.context import Context, in_zone
from ..units import parse_moment, parse_zone
from .user_state import UserState

MOST_KEYS, MOST_IN_A_PAGE = 50_000, 1_000
T = TypeVar("T")

Text = Annotated[str, Meta(max_length=1_000)]
Keys = Annotated[list[Text], Meta(min_length=1, max_length=MOST_KEYS, description="Whole keys, never prefixes.")]
Offset = Annotated[int, Meta(ge=0, le=2**31)]
Limit = Annotated[int, Meta(ge=1, le=MOST_IN_A_PAGE)]
Moment = Annotated[str, Meta(max_length=100, description="Such as 2026-10-31, 2026-10, 30d or yesterday.")]
Zone = Annotated[
    str, Meta(max_length=100, description="For days and times, such as Asia/Shanghai. Default: the server's.")
]


def parsed(parse: Callable[[str], T], text: str | None) -> T | None:
    try:
        return None if text is None else parse(text)
    except NoticeError as error:
        raise BadInput(error.notice) from None


def moment(text: str | None, zone: str | None) -> datetime | None:
    return parsed(lambda typed: parse_moment(typed, datetime.now(parsed(parse_zone, zone))), text)


def context_in(user: UserState, zone: str | None) -> Context:
    return in_zone(user.context, parsed(parse_zone, zone))


def next_offset(offset: int, count: int, total: int) -> int | None:
    return offset + count if count and offset + count < total else None
