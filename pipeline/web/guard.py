"""What every request passes first: its host, its origin and its secret. Every answer gets the same strict headers."""

import re
from collections.abc import Collection
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..errors import DshdbError
from ..notices import notice
from .authenticators import Authenticator
from .problems import Rejected, failure
from .tickets import Tickets

LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
_HOST = re.compile(r"(\[[0-9a-f:.]+\]|[\w.-]+)(?::\d{1,5})?", re.ASCII)
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; connect-src 'self'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors {}"
)
_HEADERS = {
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "x-dns-prefetch-control": "off",
}


class Guard:
    def __init__(
        self, app: ASGIApp, authenticator: Authenticator, names: Collection[str], embedders: Collection[str]
    ) -> None:
        self._app, self._authenticator, self._names = (
            app,
            authenticator,
            {name.lower() for name in (*LOOPBACK_NAMES, *names)},
        )
        self._tickets = Tickets()
        self._headers = _HEADERS | {"content-security-policy": _POLICY.format(" ".join(embedders) or "'none'")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            answer = self._admit(Request(scope)) or self._app
        except DshdbError as error:
            answer = failure(error)
        await answer(scope, receive, send_with_headers)

    def _admit(self, request: Request) -> Response | None:
        """An answer, unless the request may go on to its route."""
        is_api = request.scope["path"].startswith("/api/")
        self._check_where_from(request, is_api)
        scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
        secret = credentials.strip() if scheme.lower() == "bearer" else ""
        if request.scope["path"] == "/sign-in" and request.method in ("POST", "DELETE"):
            return self._use_ticket(request, secret)
        if not is_api:
            return self._admit_to_window(request)
        if user := self._authenticator.user_for(secret):
            request.state.user = user
            return None
        return _unauthorized(secret)

    def _check_where_from(self, request: Request, is_api: bool) -> None:
        """The host check stops a site that points its own name here, and the origin check one that just calls."""
        host = request.headers.get("host", "").lower()
        if not ((parts := _HOST.fullmatch(host)) and parts[1] in self._names):
            raise Rejected("forbidden", notice("server.wrong_host"))
        is_own_origin = request.headers.get("origin", f"http://{host}").lower() in (f"http://{host}", f"https://{host}")
        is_own_site = request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        if not is_own_origin or (is_api and not is_own_site):
            raise Rejected("forbidden", notice("server.wrong_origin"))

    def _use_ticket(self, request: Request, ticket: str) -> Response:
        if request.method == "DELETE":
            self._tickets.spend(ticket)
            return JSONResponse({})
        secret = self._tickets.secret_for(ticket)
        return JSONResponse({"secret": secret}) if secret else _unauthorized(ticket)

    def _admit_to_window(self, request: Request) -> Response | None:
        """The window's own files hold nothing of a user's, and a browser cannot send a header for them."""
        token = request.query_params.get("token", "").strip()
        if request.method != "GET" or not token:
            return None
        if not self._authenticator.user_for(token):
            request.state.has_wrong_token = True
            return None
        # One slash only, or the browser would take the path for another host.
        path = "/" + quote(request.scope["path"].lstrip("/\\"))
        address = request.url.remove_query_params("token").include_query_params(ticket=self._tickets.issue(token))
        return RedirectResponse(f"{path}?{address.query}", 303)


def _unauthorized(secret: str) -> Response:
    said = notice("server.wrong_secret") if secret else notice("server.no_secret")
    return failure(Rejected("unauthorized", said), {"www-authenticate": "Bearer"})
