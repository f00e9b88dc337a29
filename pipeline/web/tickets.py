"""Carries a secret from the printed address to the page, so that the address a browser remembers opens nothing."""

import secrets
import time

_LIFE_SECONDS = 120
_MOST_TICKETS = 1_000


class Tickets:
    def __init__(self) -> None:
        self._issued: dict[str, tuple[str, float]] = {}  # the secret, and when its ticket runs out

    def issue(self, secret: str) -> str:
        ticket = secrets.token_hex(24)
        self._issued[ticket] = secret, time.monotonic() + _LIFE_SECONDS
        if len(self._issued) > _MOST_TICKETS:
            del self._issued[next(iter(self._issued))]
        return ticket

    def secret_for(self, ticket: str) -> str | None:
        secret, end = self._issued.get(ticket, (None, 0.0))
        return secret if time.monotonic() < end else None

    def spend(self, ticket: str) -> None:
        """The page asks for this once it holds the secret, so a reload before that can still sign in."""
        self._issued.pop(ticket, None)
