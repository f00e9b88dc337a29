"""HTTP with a program on this machine. URLs hold secrets here, so no message ever repeats one."""

import ipaddress
from typing import NamedTuple
from urllib.parse import urlsplit

import psutil

from ...errors import BadInput, Refused
from ...notices import notice

_WAIT_SECONDS = 20
_LONGEST_ANSWER = 4 << 20


class Unreachable(Refused):
    """Nothing answers there, or not as expected."""


class Response(NamedTuple):
    status: int
    cookies: str
    body: bytes


class Address(NamedTuple):
    ip: str
    port: int

    @classmethod
    def of(cls, url: str) -> "Address":
        try:
            parts = urlsplit(url)
            # A name is never looked up, since it could lead anywhere.
            ip = ipaddress.ip_address("127.0.0.1" if parts.hostname == "localhost" else parts.hostname or "")
            if parts.scheme == "http" and ip.is_loopback and "@" not in parts.netloc:
                return cls(str(ip), parts.port or 80)
        except ValueError:
            pass
        raise BadInput(notice("host.not_local"))

    def is_served_by(self, process: psutil.Process) -> bool:
        """False too if the process has ended, or cannot be examined."""
        try:
            listening = [each.laddr for each in process.net_connections("tcp") if each.status == psutil.CONN_LISTEN]
        except (psutil.Error, OSError):
            return False
        return any((ip, self.port) in listening for ip in (self.ip, "0.0.0.0", "::"))

    def request(self, target: str, headers: dict[str, str], json: bytes | None = None) -> Response:
        """A POST if there is a body. Unlike urllib, http.client uses no proxy and follows no redirect."""
        import http.client  # here, since it would slow down the start of every command

        connection = http.client.HTTPConnection(self.ip, self.port, timeout=_WAIT_SECONDS)
        try:
            if json is None:
                connection.request("GET", target, headers=headers)
            else:
                connection.request("POST", target, json, headers | {"Content-Type": "application/json"})
            response = connection.getresponse()
            cookies = "; ".join(each.partition(";")[0] for each in response.headers.get_all("Set-Cookie", []))
            return Response(response.status, cookies, response.read(_LONGEST_ANSWER))
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise Unreachable(notice("host.no_answer", port=str(self.port), detail=type(error).__name__)) from None
        finally:
            connection.close()
