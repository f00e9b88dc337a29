"""Puts titles into notices. The guards and the journal know only ids."""

from collections.abc import Callable
from typing import Any

import msgspec
from duckdb import DuckDBPyConnection

from ...job import Job
from ...notices import Notice, conversation
from ..plans import Item, Result

# Of several sessions with one id, the last one here gives the title.
_TITLES = """
    select session_key, session_id, coalesce(title, label) as name from sessions
    where name is not null
    order by state = 'present', source = 'local', session_key
"""


def with_parameters(said: Notice, change: Callable[[Any], Any]) -> Notice:
    """The same notice, with each parameter changed, however deep it lies."""

    def changed(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(changed, value))
        return change(with_parameters(value, change) if isinstance(value, Notice) else value)

    return Notice(said.code, {name: changed(value) for name, value in said.params.items()})


class Titles:
    def __init__(self) -> None:
        self._by_name: dict[str, str] = {}

    def read(self, connection: DuckDBPyConnection) -> "Titles":
        """What was read before stays, so that a purged session can still be named."""
        found = connection.execute(_TITLES).fetchall()
        self._by_name |= {session_id: title for _, session_id, title in found}
        self._by_name |= {key: title for key, _, title in found}
        return self

    def in_notice(self, said: Notice) -> Notice:
        return with_parameters(said, self._titled)

    def in_item(self, item: Item) -> Item:
        title = item.title or self._by_name.get(item.key)
        return msgspec.structs.replace(item, title=title, notice=item.notice and self.in_notice(item.notice))

    def in_result(self, result: Result) -> Result:
        return msgspec.structs.replace(result, notice=result.notice and self.in_notice(result.notice))

    def in_warnings(self, job: Job) -> None:
        job.notices[:] = map(self.in_notice, job.notices)

    def _titled(self, value: Any) -> Any:
        if isinstance(value, Notice) and value.code == "common.conversation" and not value.params["title"]:
            key = str(value.params["key"])
            return conversation(key, self._by_name.get(key))
        return value
