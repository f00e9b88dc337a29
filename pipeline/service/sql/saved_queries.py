"""Queries to run again: the cookbook's, and the user's own, which are kept in a file beside the catalog."""

from pathlib import Path

import msgspec
from filelock import FileLock
from msgspec import Struct

from ... import user_files
from ...errors import BadInput, NotFound, Refused
from ...notices import notice
from ...sync.store import side_files
from ..context import Call, service
from ..results import Answer
from .cookbook import Recipe as Recipe
from .cookbook import recipes

MOST_SAVED = 500


class Saved(Struct):
    name: str
    sql: str


class Queries(Answer):
    cookbook: list[Recipe]
    saved: list[Saved]


def _path(call: Call) -> Path:
    return side_files.QUERIES.beside(call.catalog.path)


def _read(path: Path) -> dict[str, str]:
    try:
        return msgspec.json.decode(
            user_files.read_text(path, notice("file.named", path=path), user_files.LIST_LIMIT), type=dict[str, str]
        )
    except FileNotFoundError:
        return {}
    except (msgspec.DecodeError, BadInput) as error:
        raise Refused(notice("sql.saved_unreadable", path=path, cause=error)) from None


def _answer(saved: dict[str, str]) -> Queries:
    return Queries(recipes(), [Saved(name, saved[name]) for name in sorted(saved, key=str.lower)])


@service
def queries(call: Call) -> Queries:
    return _answer(_read(_path(call)))


@service
def save_query(call: Call, name: str, sql: str | None) -> Queries:
    """It replaces one of the same name. Without `sql`, that one is removed."""
    if not name.strip():
        raise BadInput(notice("sql.unnamed_query"))
    path = _path(call)
    with FileLock(side_files.QUERIES_LOCK.beside(call.catalog.path), mode=0o600):
        saved = _read(path)
        if sql is not None:
            saved[name.strip()] = sql
        elif saved.pop(name.strip(), None) is None:
            raise NotFound(notice("sql.no_saved_query", name=name))
        if len(saved) > MOST_SAVED:
            raise Refused(notice("sql.too_many_saved", most=MOST_SAVED))
        side_files.replace_privately(path, msgspec.json.format(msgspec.json.encode(saved), indent=2))
    return _answer(saved)
