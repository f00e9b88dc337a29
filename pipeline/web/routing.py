"""Turns a typed function into a route. The same types check the request, shape the answer and fill the OpenAPI page."""

import asyncio
import inspect
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar, get_type_hints
from urllib.parse import quote

import anyio
import msgspec
from msgspec import Struct
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from ..errors import BadInput, DshdbError
from ..notices import Notice, notice
from ..service.context import typed_errors
from ..units import format_size
from .problems import Rejected, failure
from .user_state import UserState
from .wording import as_json

PREFIX = "/api/v1"
MOST_JSON_BYTES, MOST_UPLOAD_BYTES = 4 << 20, 64 << 20
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

# Few at a time, so that a sync never waits long for the readers. Slow work has its own, and leaves these free.
_quick, _slow = anyio.CapacityLimiter(4), anyio.CapacityLimiter(4)


class Asked(Struct, kw_only=True, forbid_unknown_fields=True):
    """A query string or a body. A misspelt filter is refused, since ignoring it would select too much."""


class Answered(Struct, kw_only=True):
    notices: list[Notice] = []  # why the answer may be incomplete
    warnings: list[str] = []  # the same, in English

    def __post_init__(self) -> None:
        self.warnings = list(map(str, self.notices))


class File(NamedTuple):
    content: bytes
    media_type: str
    name: str | None = None  # with one, it is a download


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str
    function: Callable[..., Any]
    changes: bool  # it is refused by a read-only server
    is_slow: bool
    needs_catalog: bool  # it waits for the first sync
    types: dict[str, Any]

    @property
    def path_names(self) -> list[str]:
        return re.findall(r"\{(\w+)", self.path)

    async def handle(self, request: Request) -> Response:
        user: UserState = request.state.user
        try:
            if self.changes and user.is_read_only:
                raise Rejected("forbidden", notice("server.read_only"))
            arguments = dict(request.path_params)
            if "query" in self.types:
                arguments["query"] = _query(request, self.types["query"])
            if "body" in self.types:
                arguments["body"] = await _body(request, self.types["body"])
            if self.needs_catalog:
                await user.wait_until(lambda state: state.is_ready)
            if inspect.iscoroutinefunction(self.function):
                return _response(await self.function(user, **arguments))
            limiter = _slow if self.is_slow else _quick
            work = partial(anyio.to_thread.run_sync, self._call, user, arguments, limiter=limiter)
            if "cancel" not in self.types:
                return await work()
            arguments["cancel"] = cancel = threading.Event()
            watchers = [asyncio.create_task(end) for end in (_disconnect(request), user.closing())]
            for watcher in watchers:
                watcher.add_done_callback(lambda _: cancel.set())
            try:
                return await work()
            finally:
                for watcher in watchers:
                    watcher.cancel()
        except DshdbError as error:
            return failure(error)

    def _call(self, user: UserState, arguments: dict[str, Any]) -> Response:
        with typed_errors():
            return _response(self.function(user, **arguments))


async def _disconnect(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


class Routes(list[Endpoint]):
    def add(
        self, method: str, path: str, *, changes: bool = False, is_slow: bool = False, needs_catalog: bool = True
    ) -> Callable[[F], F]:
        """The function takes the user's state, the path's parameters, and a `query` or a `body` if it names them.

        If it names `cancel`, that event is set once the client has given up, or the server is stopping.
        """

        def register(function: F) -> F:
            types = get_type_hints(function, include_extras=True)
            self.append(Endpoint(method, path, function, changes, is_slow, needs_catalog, types))
            return function

        return register


def shaped(value: object, shape: type[T]) -> T:
    """A service's rows and results, with only the fields that the API promises."""
    return msgspec.convert(value, shape, from_attributes=True)


def _query(request: Request, shape: Any) -> Any:
    lists = {field.name for field in msgspec.structs.fields(shape) if field.default_factory is list}
    given: dict[str, object] = {}
    for name in request.query_params:
        values = request.query_params.getlist(name)
        if name not in lists and len(values) > 1:
            raise BadInput(notice("server.repeated_parameter", name=name))
        given[name] = values if name in lists else values[0]
    try:
        return msgspec.convert(given, shape, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(notice("server.bad_query", detail=error)) from None


async def _body(request: Request, shape: Any) -> Any:
    # No page of another site can send either type without asking first, and this server never agrees.
    wanted, limit = (
        ("application/octet-stream", MOST_UPLOAD_BYTES) if shape is bytes else ("application/json", MOST_JSON_BYTES)
    )
    too_large = Rejected("too_large", notice("server.body_too_large", limit=format_size(limit)))
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    content = bytearray()
    try:
        async for chunk in request.stream():
            content += chunk
            if len(content) > limit:
                raise too_large
    except ClientDisconnect:
        raise BadInput(notice("server.body_cut_off")) from None
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if content and media_type != wanted:
        raise Rejected("wrong_media_type", notice("server.wrong_media_type", wanted=wanted))
    try:
        return (
            bytes(content) if shape is bytes else msgspec.json.decode(content.decode("utf-8-sig") or "{}", type=shape)
        )
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadInput(notice("server.bad_body", detail=error)) from None


def _response(answer: object) -> Response:
    if not isinstance(answer, File):
        return Response(as_json(answer), media_type="application/json")
    # Whatever the file holds, it cannot run, even if somebody opens its address.
    headers = {"content-security-policy": "default-src 'none'; sandbox; frame-ancestors 'none'"}
    if answer.name:
        headers["content-disposition"] = f"attachment; filename*=UTF-8''{quote(answer.name, safe='')}"
    return Response(answer.content, headers=headers, media_type=answer.media_type)
