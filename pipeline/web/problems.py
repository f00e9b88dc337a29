"""Errors as the API gives them."""

from typing import Literal

from msgspec import Struct
from starlette.responses import Response

from ..errors import Ambiguous, BadInput, Busy, Cancelled, DshdbError, NotFound, Refused
from ..notices import Notice
from .wording import as_json

Kind = Literal[
    "bad_input", "unauthorized", "forbidden", "not_found", "wrong_method", "ambiguous", "busy", "refused", "cancelled",
    "too_large", "wrong_media_type", "failed",
]  # fmt: skip

STATUSES: dict[Kind, int] = {
    "bad_input": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "wrong_method": 405,
    "ambiguous": 409,
    "busy": 409,
    "refused": 409,
    "cancelled": 409,
    "too_large": 413,
    "wrong_media_type": 415,
    "failed": 500,
}
_KINDS: dict[type[DshdbError], Kind] = {
    BadInput: "bad_input",
    NotFound: "not_found",
    Ambiguous: "ambiguous",
    Busy: "busy",
    Refused: "refused",
    Cancelled: "cancelled",
}


class Problem(Struct):
    type: Kind
    message: str
    notice: Notice


class Failure(Struct):
    error: Problem


class Rejected(DshdbError):
    """A fault of the request itself, which no service gets to see."""

    def __init__(self, kind: Kind, said: Notice) -> None:
        super().__init__(said)
        self.kind = kind


def problem_of(error: DshdbError) -> Problem:
    kind: Kind = next((kind for cause, kind in _KINDS.items() if isinstance(error, cause)), "failed")
    return Problem(error.kind if isinstance(error, Rejected) else kind, str(error), error.notice)


def failure(error: DshdbError, headers: dict[str, str] | None = None) -> Response:
    problem = problem_of(error)
    headers = (headers or {}) | ({"connection": "close"} if problem.type == "too_large" else {})
    return Response(as_json(Failure(problem)), STATUSES[problem.type], headers, "application/json")
