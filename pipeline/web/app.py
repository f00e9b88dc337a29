"""Puts the routes and the window's files behind the guard."""

import logging
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from ..notices import notice
from ..render.html.pages import shipped
from . import openapi
from .authenticators import Authenticator
from .guard import Guard
from .labels import merged_labels
from .problems import Rejected, failure
from .routes import budgets, changing, cleaning, files, home, listing, querying, reading, secrets, why
from .routing import PREFIX, Endpoint

_ROUTES = (home, why, budgets, listing, reading, files, changing, cleaning, secrets, querying)
ENDPOINTS = [endpoint for part in _ROUTES for endpoint in part.routes]
_SCREENS = ("/", "/conversations", "/read/{key:path}", "/files", "/cleanup", "/trash", "/history", "/sql")
# Windows takes these from its registry, where other programs set them to anything.
_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def application(authenticator: Authenticator, names: Collection[str] = (), embedders: Collection[str] = ()) -> ASGIApp:
    by_path = defaultdict(list)
    for endpoint in ENDPOINTS:
        by_path[endpoint.path].append(endpoint)
    routes = [
        Route(f"{PREFIX}/openapi.json", _describe),
        *(_route(path, endpoints) for path, endpoints in by_path.items()),
        *(Route(path, _window) for path in _SCREENS),
        Route("/static/{name:path}", _static),
    ]
    app = Starlette(routes=routes, exception_handlers={HTTPException: _no_route, Exception: _fault})
    app.router.redirect_slashes = False
    return Guard(app, authenticator, names, embedders)


def _route(path: str, endpoints: list[Endpoint]) -> Route:
    by_method = {endpoint.method: endpoint for endpoint in endpoints}

    async def handle(request: Request) -> Response:
        return await by_method["GET" if request.method == "HEAD" else request.method].handle(request)

    return Route(PREFIX + path, handle, methods=list(by_method))


async def _describe(_: Request) -> Response:
    return Response(msgspec.json.encode(openapi.document(ENDPOINTS)), media_type="application/json")


@cache
def _files() -> dict[str, bytes]:
    """By name, so that no request is ever turned into a path."""

    def below(folder: Traversable, prefix: str) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        for entry in folder.iterdir():
            found |= (
                below(entry, f"{prefix}{entry.name}/") if entry.is_dir() else {prefix + entry.name: entry.read_bytes()}
            )
        return found

    found = below(resources.files(__package__) / "static", "")
    return found | merged_labels(found) | {"code.css": shipped("code.css").encode()}


async def _window(request: Request) -> Response:
    if getattr(request.state, "has_wrong_token", False):  # the page says so, and asks for another
        return Response(_files()["index.html"], 401, {"www-authenticate": "Bearer"}, "text/html")
    return Response(_files()["index.html"], media_type="text/html")


async def _static(request: Request) -> Response:
    if (name := request.path_params["name"]) not in _files():
        raise HTTPException(404)
    return Response(_files()[name], media_type=_MEDIA_TYPES.get(name.rpartition(".")[2], "text/plain"))


async def _no_route(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException) and error.status_code == 405:
        return failure(
            Rejected("wrong_method", notice("server.wrong_method", method=request.method)), dict(error.headers or {})
        )
    return failure(Rejected("not_found", notice("server.no_route", listing=f"{PREFIX}/openapi.json")))


async def _fault(request: Request, error: Exception) -> Response:
    logging.getLogger("dshdb").error("%s %s failed: %r", request.method, request.url.path, error)
    return failure(Rejected("failed", notice("server.fault")))
