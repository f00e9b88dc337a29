"""Whom a secret stands for: the one user, or one of those in a file of users."""

import hmac
import logging
import threading
from functools import partial
from pathlib import Path
from typing import Protocol

from ..errors import DshdbError
from ..service.context import Context
from ..service.homes import accounts
from ..service.homes.accounts import Account
from ..service.live.following import stamp_of
from .user_state import UserState


class Authenticator(Protocol):
    token: str  # for the URL that the server prints

    def user_for(self, secret: str) -> UserState | None: ...

    def user_states(self) -> list[UserState]: ...


class OneUser:
    def __init__(self, context: Context, is_read_only: bool) -> None:
        self.token, self._user_state = accounts.new_secret(), UserState(context, None, is_read_only)
        self._user_state.open()

    def user_for(self, secret: str) -> UserState | None:
        return self._user_state if hmac.compare_digest(secret.encode(errors="replace"), self.token.encode()) else None

    def user_states(self) -> list[UserState]:
        return [self._user_state]


class SeveralUsers:
    """The file is read again whenever it changes, so a user who is removed is locked out at once."""

    token = ""  # there is no secret with a wider view

    def __init__(self, path: Path, is_read_only: bool) -> None:
        self._path, self._is_read_only, self._lock = path.absolute(), is_read_only, threading.Lock()
        self._stamp, self._accounts = stamp_of(self._path), accounts.read_accounts(path)
        self._user_states: dict[Account, UserState] = {}

    def user_for(self, secret: str) -> UserState | None:
        with self._lock:
            self._follow_file()
            account = next((account for account in self._accounts if account.accepts(secret)), None)
            if account and account not in self._user_states:
                context = accounts.context_of(self._path, account, self._current_accounts)
                user = UserState(
                    context, account.name, self._is_read_only, partial(accounts.add_homes, context, account)
                )
                user.open()
                self._user_states[account] = user
            return self._user_states[account] if account else None

    def user_states(self) -> list[UserState]:
        return list(self._user_states.values())

    def _current_accounts(self) -> list[Account]:
        """Asked before each sync, so that a removed user's state is closed even if no request comes."""
        with self._lock:
            self._follow_file()
            return self._accounts

    def _retire(self, user: UserState) -> None:
        """Work that was under way may have written to the catalog's folder after it was removed."""
        user.close()
        try:
            accounts.remove_unowned_catalogs(self._path)
        except (DshdbError, OSError) as error:
            logging.getLogger("dshdb").error("The catalogs of removed users could not be removed: %s", error)

    def _follow_file(self) -> None:
        if (stamp := stamp_of(self._path)) == self._stamp:
            return
        self._stamp = stamp
        try:
            self._accounts = accounts.read_accounts(self._path)
        except (DshdbError, OSError) as error:
            logging.getLogger("dshdb").error("Nobody can sign in: %s", error)
            self._accounts = []
        for account in self._user_states.keys() - set(self._accounts):
            threading.Thread(target=self._retire, args=[self._user_states.pop(account)], daemon=False).start()
