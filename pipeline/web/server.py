"""Listens, says where, and stops cleanly."""

import ipaddress
import logging
import signal
import socket
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import uvicorn

from ..errors import Busy
from ..service.context import Context
from .app import application
from .doors import Door, OneUser, SeveralUsers

USUAL_PORT = 3470


@dataclass(frozen=True)
class Options:
    address: str = "127.0.0.1"
    port: int | None = None  # the usual one, or any free one if that is taken
    names: tuple[str, ...] = ()  # further host names to answer to
    embedders: tuple[str, ...] = ()  # origins that may show the window in a frame
    is_read_only: bool = False


class _Server(uvicorn.Server):
    door: Door

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for desk in self.door.desks():
            desk.release_waiters()
        await super().shutdown(sockets)


def serve(served: Context | Path, options: Options, announce: Callable[[str], None]) -> None:
    """Serves one home, or those in a file of users, until it is told to stop. `announce` gets the URL."""
    with _listen(options) as listener:
        address, port = listener.getsockname()[:2]
        name = "127.0.0.1" if ipaddress.ip_address(address).is_unspecified else address
        name = f"[{name}]" if ":" in name else name
        door = (
            SeveralUsers(served, options.is_read_only)
            if isinstance(served, Path)
            else OneUser(served, options.is_read_only)
        )
        try:
            app = application(door, port, (name, options.address, *options.names), options.embedders)
            server = _Server(
                uvicorn.Config(
                    app,
                    http="h11",
                    ws="none",
                    loop="asyncio",
                    lifespan="off",
                    log_level="error",
                    access_log=False,  # an address can hold the secret
                    server_header=False,
                    timeout_graceful_shutdown=15,
                )
            )
            server.door = door
            # Answers carry their own warnings, which may be about one user's home.
            logging.getLogger("dshdb").setLevel(logging.ERROR)
            # uvicorn sends the signal again once it has stopped, which must not cut the closing below short.
            signal.signal(signal.SIGTERM, lambda *_: setattr(server, "should_exit", True))
            announce(f"http://{name}:{port}/?token={door.token}")
            server.run([listener])
        finally:
            for desk in door.desks():
                desk.close()


def _listen(options: Options) -> socket.socket:
    family = socket.AF_INET6 if ":" in options.address else socket.AF_INET
    for port in (USUAL_PORT, 0) if options.port is None else (options.port,):
        try:
            listener = socket.create_server((options.address, port), family=family, backlog=512)
        except OSError as error:
            cause = error
        else:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms for an ACK
            return listener
    raise Busy(f"cannot listen on {options.address}: {cause.strerror or cause}. Choose another port or address.")
