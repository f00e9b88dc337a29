"""The users of a shared server: each has a secret, of which only a hash is kept, and homes of their own."""

import hashlib
import hmac
import os
import re
import secrets
import shutil
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from ... import user_files
from ...catalog.settings import Source
from ...dsh import disk, layout, paths, profiles
from ...errors import BadInput, NotFound, Refused
from ...notices import notice
from ...sync.store.side_files import replace_privately
from ..context import Call, Context, PathName, guarded, typed_errors
from .sources import NAME

Name = Annotated[str, Meta(pattern=NAME.pattern)]
_PATIENCE_SECONDS = 20


class Account(Struct, frozen=True, forbid_unknown_fields=True):
    name: Name
    secret_sha256: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]  # a secret is random, so a slow hash adds nothing
    homes: Annotated[tuple[str, ...], Meta(min_length=1)]  # the first is the main one

    def accepts(self, secret: str) -> bool:
        return hmac.compare_digest(_hash(secret), self.secret_sha256)


class _Document(Struct, forbid_unknown_fields=True):
    version: Literal[1]
    users: list[Account]


def new_secret() -> str:
    return secrets.token_hex(24)


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def read_accounts(path: Path) -> list[Account]:
    try:
        accounts = msgspec.json.decode(user_files.read_text(path, notice("user.file", path=path)), type=_Document).users
    except FileNotFoundError:
        raise NotFound(notice("user.no_file", path=path)) from None
    except msgspec.DecodeError as error:
        raise BadInput(notice("user.bad_file", path=path, detail=error)) from None
    for field in ("name", "secret_sha256"):
        if len({getattr(account, field).lower() for account in accounts}) < len(accounts):
            raise BadInput(notice("user.duplicate", path=path, field=field))
    if relative := [home for account in accounts for home in account.homes if not os.path.isabs(home)]:
        raise BadInput(notice("user.relative_home", home=repr(relative[0]), path=path))
    return accounts


def add_account(path: Path, name: str, homes: Sequence[PathName]) -> str:
    """Returns the secret, which cannot be had again. A user who exists gets a new one, and these homes."""
    if not NAME.match(name):
        raise BadInput(notice("user.bad_name", name=repr(name)))
    resolved = list(dict.fromkeys(map(layout.resolve_home, homes)))
    for home in resolved:
        layout.require_home(home)
    secret = new_secret()
    others = [other for other in (read_accounts(path) if path.exists() else ()) if other.name.lower() != name.lower()]
    _write(path, [*others, Account(name, _hash(secret), tuple(map(str, resolved)))])
    return secret


def remove_account(path: Path, name: str) -> None:
    accounts = read_accounts(path)
    if (others := [other for other in accounts if other.name.lower() != name.lower()]) == accounts:
        raise NotFound(notice("user.unknown", path=path, name=repr(name)))
    _write(path, others)


def _write(path: Path, accounts: list[Account]) -> None:
    replace_privately(path, msgspec.json.format(msgspec.json.encode(_Document(1, accounts)), indent=2) + b"\n")
    remove_unowned_catalogs(path)


def remove_unowned_catalogs(path: Path) -> None:
    """A catalog that no longer belongs to anyone holds conversations that no purge would reach."""
    in_use = {_folder_of(path, account) for account in read_accounts(path)}
    for name in disk.names_in(_catalogs(path)):
        if _catalogs(path) / name not in in_use and re.fullmatch(r".+-[0-9a-f]{16}", name):
            _remove_once_free(_catalogs(path) / name)


def _remove_once_free(folder: Path) -> None:
    """A running server may be in the middle of a sync there, and Windows removes no file that is open."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while folder.exists():
        try:
            shutil.rmtree(folder)
        except OSError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def _catalogs(path: Path) -> Path:
    return path.with_name(f"{path.name}.catalogs")


def _folder_of(path: Path, account: Account) -> Path:
    """Named after the homes too, so that nothing that was remembered of other homes can show."""
    return _catalogs(path) / f"{account.name}-{_hash(ascii(account.homes))[:16]}"


def context_of(path: Path, account: Account, everyone: Callable[[], Sequence[Account]]) -> Context:
    """The user's homes, in a catalog that holds no others. They are refused while they lead to another's files."""

    def check_homes() -> None:
        if account not in (accounts := everyone()):
            raise Refused(notice("user.changed", name=account.name))
        own = {paths.real(home) for home in account.homes}
        foreign = {paths.real(home) for other in accounts for home in other.homes} - own
        for home in account.homes:
            _require_closed(Path(home), own, foreign)

    with typed_errors():
        for folder in (_catalogs(path), _folder_of(path, account)):
            folder.mkdir(disk.PRIVATE_DIRECTORY, exist_ok=True)
    return guarded(Context(account.homes[0], _folder_of(path, account) / "catalog.duckdb"), check_homes)


def add_homes(context: Context, account: Account) -> None:
    """Those after the first become the sources `home2`, `home3` and so on."""
    catalog = Call(context).catalog
    further = tuple(Source(f"home{at}", home, is_writable=True) for at, home in enumerate(account.homes[1:], 2))
    if further and catalog.settings().sources != further:
        catalog.reconfigure(lambda settings: msgspec.structs.replace(settings, sources=further))


def _require_closed(home: Path, own: set[str], foreign: set[str]) -> None:
    """The server can read more than any one user may, so it follows no link for them that they could not follow."""
    if not home.is_dir():
        return
    ways_out = [(str(home), str(home))]
    for folder, folders, files in os.walk(home):
        folders[:] = [name for name in folders if name != layout.DEPENDENCIES]
        ways_out += [(path, path) for name in (*folders, *files) if disk.is_link(path := os.path.join(folder, name))]
    for configuration in profiles.configuration_files(home):
        try:
            ways_out += [(str(home / configuration), root) for root in profiles.configured_roots(home, configuration)]
        except profiles.UnresolvedRoot:
            continue  # it is then not read either
    for way, target in ways_out:
        real = paths.real(target)
        is_foreign = any(paths.is_within(real, other) or paths.is_within(other, real) for other in foreign)
        is_outside = os.path.exists(real) and not any(paths.is_within(real, folder) for folder in own)
        if is_foreign or (is_outside and os.stat(real).st_uid != home.stat().st_uid):
            raise Refused(notice("user.way_out", path=way))
