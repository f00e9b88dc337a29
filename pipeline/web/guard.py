"""What every request passes first: its host, its origin and its secret. Every answer gets the same strict headers."""

import re
from collections.abc import Collection
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..errors import DshdbError
from .doors import Door
from .problems import Rejected, failure

LOOPBACK_NAMES = ("127.0.0.1", "localhost", "[::1]")
_HOST = re.compile(r"(\[[0-9a-f:.]+\]|[\w.-]+)(?::\d{1,5})?", re.ASCII)
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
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
_SIGN_IN = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark"><title>dshdb</title>
<main><h1>dshdb</h1>
<p>Open the whole address that <code>dshdb serve</code> printed, or enter your secret.</p>
<p lang="zh-Hans">请打开 <code>dshdb serve</code> 输出的完整地址，或输入你的密钥。</p>
<form><label>Secret / <span lang="zh-Hans">密钥</span> <input name="token" type="password" required autofocus></label>
<button>Open / <span lang="zh-Hans">打开</span></button></form></main></html>
"""


class Guard:
    def __init__(self, app: ASGIApp, door: Door, port: int, names: Collection[str], embedders: Collection[str]) -> None:
        self._app, self._door, self._names = app, door, {name.lower() for name in (*LOOPBACK_NAMES, *names)}
        self._cookie = f"dshdb-{port}"  # a browser sends a cookie to every port of a host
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
        if not is_api and request.method == "GET" and (token := request.query_params.get("token")) is not None:
            return self._sign_in(request, token.strip())
        scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
        secret = credentials.strip() if scheme.lower() == "bearer" else request.cookies.get(self._cookie, "")
        if desk := self._door.desk_for(secret):
            request.state.desk = desk
            return None
        return _unauthorized(is_api)

    def _check_where_from(self, request: Request, is_api: bool) -> None:
        """The host check stops a site that points its own name here, and the origin check one that just calls."""
        host = request.headers.get("host", "").lower()
        if not ((parts := _HOST.fullmatch(host)) and parts[1] in self._names):
            raise Rejected("forbidden", "this server does not answer to that host name.")
        is_own_origin = request.headers.get("origin", f"http://{host}").lower() in (f"http://{host}", f"https://{host}")
        is_own_site = request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        if not is_own_origin or (is_api and not is_own_site):
            raise Rejected("forbidden", "this server answers only its own window.")

    def _sign_in(self, request: Request, token: str) -> Response:
        """The secret moves into a cookie, and out of the address bar."""
        if not self._door.desk_for(token):
            return _unauthorized(is_api=False)
        # One slash only, or the browser would take the path for another host.
        path, rest = "/" + quote(request.scope["path"].lstrip("/\\")), request.url.remove_query_params("token").query
        response = RedirectResponse(f"{path}?{rest}" if rest else path, 303)
        response.set_cookie(self._cookie, token, httponly=True, samesite="lax", secure=request.url.scheme == "https")
        return response


def _unauthorized(is_api: bool) -> Response:
    challenge = {"www-authenticate": "Bearer"}
    if is_api:
        return failure(Rejected("unauthorized", "give the secret, as `Authorization: Bearer SECRET`."), challenge)
    return HTMLResponse(_SIGN_IN, 401, challenge)
