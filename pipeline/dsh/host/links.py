"""The two ways to ask a running host for a change: dshdb's plugin, and the API behind the URL that the host prints."""

import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Protocol, TypeVar
from urllib.parse import parse_qs, urlencode, urlsplit

import msgspec
import psutil
from msgspec import Struct

from ...errors import BadInput, Refused
from ...notices import notice
from .. import disk, paths
from ..log.text import decode_json
from .loopback import Address, Response, Unreachable
from .spellings import home_of

T = TypeVar("T")
Change = Literal["pin", "unpin", "archive", "unarchive", "rename"]

LINK_FILE = "dshdb/host-link.json"
_LONGEST_REASON = 300


class HostLink(Protocol):
    def ask(self, change: Change, session_id: str, title: str | None = None) -> None:
        """Raises Refused if the host says no, and Unreachable if it says nothing."""


class Holding(Struct, frozen=True, rename="camel"):
    """What the host says of a conversation and its subagents."""

    can_release: bool = False  # it has them open, and the plugin has the means to close them
    activities: tuple[str, ...] = ()  # what they are still at, such as `turn` or `job`
    queued_prompts: int = 0

    @property
    def is_idle(self) -> bool:
        return self.can_release and not self.activities


class _Failure(Struct):
    code: str = ""
    message: str = ""


class _Outcome(Struct):
    ok: bool
    value: Any = None
    error: _Failure | None = None

    def accepted(self, secret: str) -> Any:
        if self.ok:
            return self.value
        failure = self.error or _Failure()
        reason = f"{failure.message} ({failure.code})".replace(secret, "…")
        raise Refused(notice("host.refused", reason=reason[:_LONGEST_REASON]))


class _Envelope(Struct):
    result: _Outcome


class _LinkFile(Struct):
    version: Literal[1]
    pid: int
    url: str
    secret: str


def _decoded(response: Response, kind: type[T]) -> T:
    if response.status == 200:
        with suppress(msgspec.DecodeError, RecursionError):
            return decode_json(response.body, kind)
    raise Unreachable(notice("host.odd_answer", status=response.status))


def _about(session_id: str, title: str | None) -> dict[str, str]:
    return {"sessionId": session_id} | ({} if title is None else {"title": title})


class Plugin:
    def __init__(self, link: _LinkFile) -> None:
        self._link, self._address = link, Address.of(link.url)

    def ask(self, change: Change, session_id: str, title: str | None = None) -> None:
        self._call({"method": change, **_about(session_id, title)})

    def holding(self, session_ids: list[str]) -> Holding:
        """This only looks. A plugin that cannot tell, as one from an earlier release, can release nothing."""
        try:
            return self._holding("holding", session_ids)
        except Refused:
            return Holding()

    def release(self, session_ids: list[str]) -> Holding:
        """The host closes them if the answer `is_idle`."""
        return self._holding("release", session_ids)

    def _holding(self, method: str, session_ids: list[str]) -> Holding:
        try:
            return msgspec.convert(self._call({"method": method, "sessionIds": session_ids}), Holding)
        except msgspec.ValidationError:
            raise Unreachable(notice("host.odd_answer", status=200)) from None

    def serves(self, home: Path) -> bool:
        """A copy of a home has its link file too."""
        value = self._call({"method": "hello"})
        return isinstance(value, dict) and isinstance(value.get("home"), str) and paths.is_same(value["home"], home)

    def _is_listening(self) -> bool:
        """The file outlives a host that was killed, and by then another program may have its number or its port."""
        try:
            return self._address.is_served_by(psutil.Process(self._link.pid))
        except psutil.Error:
            return False

    def _call(self, body: dict[str, Any]) -> Any:
        if not self._is_listening():
            raise Unreachable(notice("host.stopped"))
        headers = {"Authorization": f"Bearer {self._link.secret}"}
        target = urlsplit(self._link.url)._replace(scheme="", netloc="").geturl()
        response = self._address.request(target, headers, msgspec.json.encode(body))
        return _decoded(response, _Outcome).accepted(self._link.secret)


def by_plugin(home: Path) -> Plugin | None:
    """None unless the plugin answers from a host on this very home."""
    with suppress(disk.Unknown, OSError, ValueError, OverflowError, msgspec.DecodeError, BadInput, Refused):
        plugin = Plugin(msgspec.json.decode(disk.content_of(home / LINK_FILE) or b"", type=_LinkFile))
        if plugin.serves(home):
            return plugin
    return None


class HostUrl:
    """The URL that `dsh web` prints. It is no dataclass, so that its token is in no repr."""

    def __init__(self, url: str) -> None:
        words = url.strip().removeprefix("dsh web:").split()
        self.address = Address.of(words[0] if words else "")
        self.token = parse_qs(urlsplit(words[0]).query).get("token", [""])[0]
        if not self.token:
            raise BadInput(notice("host.no_token"))


class OtherHome(Refused):
    """The host at the URL does not serve this home, or it cannot be told."""


class _WebApi:
    def __init__(self, url: HostUrl) -> None:
        self._url = url
        login = url.address.request(f"/connect?{urlencode({'token': url.token, 'interactions': 'none'})}", {})
        if not login.cookies:
            raise Refused(notice("host.wrong_token"))
        self._cookies = login.cookies

    def ask(self, change: Change, session_id: str, title: str | None = None) -> None:
        method = "session/rename" if change == "rename" else f"workspace/{change}Session"
        payload = {"args": {"request": _about(session_id, title)}}
        body = {"type": "client-request", "rpcId": str(uuid.uuid4()), "method": method, "payload": payload}
        response = self._url.address.request(f"/api/{method}", {"Cookie": self._cookies}, msgspec.json.encode(body))
        _decoded(response, _Envelope).result.accepted(self._url.token)


def by_url(url: HostUrl, home: Path) -> HostLink:
    """The API does not name its home, and a copy has the same sessions. So the process behind the port is examined."""
    port = str(url.address.port)
    process = next(filter(url.address.is_served_by, psutil.process_iter()), None)
    if process is None:
        raise Unreachable(notice("host.nobody_listens", port=port))
    try:
        served = home_of(process)
    except (psutil.Error, OSError):
        raise OtherHome(notice("host.unknown_home", port=port)) from None
    if not paths.is_same(served, home):
        raise OtherHome(notice("host.other_home", port=port, home=served))
    return _WebApi(url)
