"""Shows a masker the texts that give a secret away, so that it knows the secret in a title or an excerpt too."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from ..catalog.query import as_json, quoted, rows, strings
from ..job import Job
from .masker import MASK, Masker

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MOST_BYTES_FOR_TITLES = 64 << 20
_TEXTS = {"blocks": ("text",), "tool_calls": ("arguments", "result")}
_COLUMNS = [(table, name) for table, names in _TEXTS.items() for name in names]
_OPENINGS = """
    select distinct left(arg_min(text, position), 1000) from ({blocks})
    where kind = 'user' and text <> '' group by session_key
"""
_ALL_ROWS = {name: f"from {name}" for name in ("sessions", *_TEXTS)}
# A word that is not only letters, or only a number, could be a password or the start of a key.
_DOUBTFUL = re.compile(r"(?<![!-~])(?=[!-~]{0,200}[\d!@#$%^&*])(?=[!-~]{0,200}[A-Za-z])[!-~]{6,}+|[A-Za-z]{16,}+")


def of_sessions(rows_of_table: str, keys: Iterable[str]) -> str:
    """As literals, the keys let DuckDB skip the other sessions' text without unpacking it."""
    return f"from ({rows_of_table}) where session_key in ({', '.join(map(quoted, sorted(keys))) or 'null'})"


def streamed(connection: "DuckDBPyConnection", sql: str, parameters: object = None) -> Iterator[tuple[Any, ...]]:
    connection.execute(sql, parameters)
    while batch := connection.fetchmany(256):
        yield from batch


class SecretSources:
    """`tables` has a query for the rows of each table, if the connection is not confined to them already.

    Without a `masker`, it masks for a model. That keeps home directories, since the model works in them.
    """

    def __init__(
        self,
        connection: "DuckDBPyConnection",
        job: Job,
        tables: Mapping[str, str] = _ALL_ROWS,
        masker: Masker | None = None,
    ) -> None:
        self.masker = masker or Masker(hides_homes=False)
        self._connection, self._job, self._tables = connection, job, tables
        self._roots: dict[str, str] = {}
        self._members: dict[str, set[str]] = {}
        for row in rows(connection, f"select session_key, root_key from ({tables['sessions']})"):
            self._roots[row["session_key"]] = row["root_key"]
            self._members.setdefault(row["root_key"], set()).add(row["session_key"])
        self._learnt: set[str] = set()

    @property
    def sessions(self) -> set[str]:
        return set(self._roots)

    def conversations_of(self, keys: Iterable[str]) -> set[str]:
        """The sessions, with all others of their groups."""
        roots = {self._roots[key] for key in keys if key in self._roots}
        return {member for root in roots for member in self._members[root]}

    def learn(self, keys: Iterable[str]) -> None:
        """Every text of these sessions' conversations, however long they are."""
        if not (new := self.conversations_of(keys) - self._learnt):
            return
        for table, columns in _TEXTS.items():
            for texts in streamed(
                self._connection, f"select {', '.join(columns)} {of_sessions(self._tables[table], new)}"
            ):
                self._job.stop_if_cancelled()
                for text in filter(None, texts):
                    self.masker.learn(text)
        self._learnt |= new

    def bytes_to_learn(self, keys: Iterable[str], most: int) -> int:
        """They are counted only until they pass `most`, since all of a large home would take long."""
        new, total = self.conversations_of(keys) - self._learnt, 0
        for table, columns in _TEXTS.items() if new else ():
            length = " + ".join(f"coalesce(strlen({name}), 0)" for name in columns)
            for (size,) in streamed(self._connection, f"select {length} {of_sessions(self._tables[table], new)}"):
                if (total := total + int(size)) > most:
                    return total
        return total

    def titles(self, titles: Iterable[tuple[str, str]], reads_texts: bool = True) -> dict[tuple[str, str], str]:
        """Masks each title of a session. The host makes one from the first prompt, and may cut it inside a secret.

        Only its conversation can clear a doubtful word. If that is not read, such words are masked.
        """
        if titles := set(titles):
            for (opening,) in streamed(self._connection, _OPENINGS.format(blocks=self._tables["blocks"])):
                self.masker.learn(opening)
        doubts = {(key, word) for key, title in titles if title != key for word in _DOUBTFUL.findall(title)}
        is_cleared, masked = not doubts or (reads_texts and self._learn_where_said(doubts)), {}
        for key, title in titles:
            text = self.masker.text(title, may_be_cut=True)
            masked[key, title] = text if is_cleared or title == key else _DOUBTFUL.sub(MASK, text)
        return masked

    def _learn_where_said(self, doubts: set[tuple[str, str]]) -> bool:
        """Only a text that holds a part of a word can give it away. Tells whether all such texts could be read."""
        wanted = {
            (member, part)
            for key, word in doubts
            for part in _parts_of(word)
            for member in self.conversations_of([key])
        }
        keys, parts, room = [key for key, _ in wanted], [part for _, part in wanted], _MOST_BYTES_FOR_TITLES
        sought = f"select unnest({strings('keys')}) as of_session, unnest({strings('parts')}) as part"
        for table, name in _COLUMNS:
            sql = f"""
                select {name} from (select session_key, {name} {of_sessions(self._tables[table], set(keys))})
                join (select of_session, list(part) as parts from ({sought}) group by all) on of_session = session_key
                where list_bool_or([contains({name}, part) for part in parts])
            """
            for (text,) in streamed(self._connection, sql, {"keys": as_json(keys), "parts": as_json(parts)}):
                if (room := room - len(text)) < 0:
                    return False
                self.masker.learn(text)
        return True


def _parts_of(word: str) -> list[str]:
    """Without punctuation, which may belong to the sentence. Those with a digit are the rarest."""
    parts = re.findall(r"[A-Za-z0-9]+", word)
    telling = [part for part in parts if len(part) >= 4 and not part.isalpha()]
    return telling or [part for part in parts if len(part) >= 3] or parts
