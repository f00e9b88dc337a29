"""Running queries and naming sessions."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from ..errors import Ambiguous, NotFound
from ..notices import Notice, notice
from .settings import key_prefix

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Row = dict[str, Any]

# A header may name its parent without `session-`. That is a spelling of the parent's id, and no other session's name.
_NAMED = """
    from _named_keys
    except (
        select _key_prefix(source) || parent_id from sessions
        where parent_key = _key_prefix(source) || 'session-' || parent_id
        except select session_key from _seen_keys
        except select session_key from _former_keys
    )
"""


def quoted(text: str) -> str:
    """A string literal, for the few statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def strings(name: str) -> str:
    """SQL for a list of strings passed as JSON, which binds far faster than a Python list."""
    return f"""from_json(${name}, '["varchar"]')"""


def rows(connection: "DuckDBPyConnection", sql: str, **parameters: object) -> list[Row]:
    bound = {name: as_json(value) if isinstance(value, list | tuple) else value for name, value in parameters.items()}
    cursor = connection.execute(sql, bound or None)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def column(connection: "DuckDBPyConnection", sql: str, **parameters: object) -> list[Any]:
    return [next(iter(row.values())) for row in rows(connection, sql, **parameters)]


class Names:
    """Finds a session by its key, by an id that names one trash entry, or by an unambiguous prefix.

    An id or a prefix may leave out `session-`, unless it must be `whole`.
    """

    def __init__(
        self,
        connection: "DuckDBPyConnection",
        states: Sequence[str] = ("present", "trashed", "missing"),
        noun: Notice | None = None,
    ) -> None:
        self._connection, self._noun = connection, noun or notice("filter.a_session")
        self._aliases: dict[str, list[str]] = {}
        listed = f"select session_key, source, session_id from sessions where list_contains({strings('states')}, state)"
        found = connection.execute(listed, {"states": as_json(states)}).fetchall()
        self.keys = {key for key, _, _ in found}
        for key, source, session_id in found:
            self.add(key, key_prefix(source) + session_id)
            self.add(key, key.removeprefix("trash:"))

    @cached_property
    def _named(self) -> set[str]:
        """Otherwise `delete run-1`, typed a second time, would take `run-10`."""
        return set(column(self._connection, _NAMED))

    def add(self, key: str, alias: str) -> None:
        self.keys.add(key)
        if alias != key:
            self._aliases.setdefault(alias, []).append(key)

    def matches(self, name: str, whole: bool = False) -> list[str]:
        typed = name.strip()
        if exact := self._exactly(name) or self._exactly(typed):
            return exact
        if whole or not typed or typed in self._named:
            return []
        in_full = {f"session-{typed}", typed.replace(":", ":session-", 1)} - {typed}
        if exact := [key for spelling in sorted(in_full) for key in self._exactly(spelling)]:
            return exact
        if in_full & self._named:
            return []
        prefixes = (typed, *in_full)
        aliased = {key for alias, keys in self._aliases.items() if alias.startswith(prefixes) for key in keys}
        return sorted({key for key in self.keys if key.startswith(prefixes)} | aliased)

    def _exactly(self, name: str) -> list[str]:
        return [name] if name in self.keys else sorted(set(self._aliases.get(name, ())))

    def resolve(self, name: str, whole: bool = False) -> str:
        matches = self.matches(name, whole)
        if len(matches) == 1:
            return matches[0]
        if matches:
            shown = [*matches[:5], "…"] if len(matches) > 5 else matches  # by key, since one has to be typed
            raise Ambiguous(notice("filter.ambiguous", name=repr(name), count=len(matches), matches=shown))
        code = "filter.no_such_whole_key" if whole else "filter.no_such_session"
        raise NotFound(notice(code, noun=self._noun, name=repr(name)))


def require_source(connection: "DuckDBPyConnection", source: str | None) -> None:
    known = column(connection, "select source from sources order by source")
    if source is not None and source not in known:
        raise NotFound(notice("source.unknown", name=repr(source), known=known))


def source_home(connection: "DuckDBPyConnection", source: str) -> Path:
    require_source(connection, source)
    return Path(column(connection, "select home from sources where source = $source", source=source)[0])
