"""Listens, says where, and stops cleanly."""

import ipaddress
import logging
import os
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import FrameType

import uvicorn

from ..errors import Busy, cause_of
from ..notices import notice
from ..service.context import Context
from .app import application
from .authenticators import Authenticator, OneUser, SeveralUsers

USUAL_PORT = 3470


@dataclass(frozen=True)
class Options:
    address: str = "127.0.0.1"
    port: int | None = None  # the usual one, or any free one if that is taken
    names: tuple[str, ...] = ()  # further host names to answer to
    embedders: tuple[str, ...] = ()  # origins that may show the window in a frame
    is_read_only: bool = False
    ends_with_input: bool = False  # stop when standard input closes, as it does when the parent process dies


class _Server(uvicorn.Server):
    authenticator: Authenticator

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        self.force_exit = False  # a second Ctrl-C cannot end a request's thread, and would only print a traceback

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for user in self.authenticator.user_states():
            user.release_waiters()
        await super().shutdown(sockets)


def serve(served: Context | Path, options: Options, announce: Callable[[str], None]) -> None:
    """Serves one home, or those in a file of users, until it is told to stop. `announce` gets the URL."""
    parents_pipe = _take_input() if options.ends_with_input else None
    with _listen(options) as listener:
        address, port = listener.getsockname()[:2]
        name = "127.0.0.1" if ipaddress.ip_address(address).is_unspecified else address
        name = f"[{name}]" if ":" in name else name
        authenticator = (
            SeveralUsers(served, options.is_read_only)
            if isinstance(served, Path)
            else OneUser(served, options.is_read_only)
        )
        try:
            app = application(authenticator, (name, options.address, *options.names), options.embedders)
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
            server.authenticator = authenticator
            # Answers carry their own warnings, which may be about one user's home.
            logging.getLogger("dshdb").setLevel(logging.ERROR)
            # uvicorn sends the signal again once it has stopped, which must not cut the closing below short.
            signal.signal(signal.SIGTERM, lambda *_: setattr(server, "should_exit", True))
            if parents_pipe is not None:
                threading.Thread(target=_stop_at_end_of, args=[parents_pipe, server], daemon=True).start()
            announce(f"http://{name}:{port}/?token={authenticator.token}")
            server.run([listener])
        finally:
            for user in authenticator.user_states():
                user.close()


def _take_input() -> int:
    """No worker may inherit it: on Windows, a process hangs as it starts while another reads its standard input."""
    descriptor = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return descriptor


def _stop_at_end_of(descriptor: int, server: uvicorn.Server) -> None:
    with suppress(OSError):
        while os.read(descriptor, 4_096):
            pass
    server.should_exit = True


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
    raise Busy(notice("server.cannot_listen", address=options.address, cause=cause_of(cause)))
