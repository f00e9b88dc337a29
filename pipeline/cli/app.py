"""What every command gets: the shared options, the services' context, and a place to print."""

import codecs
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO
from zoneinfo import ZoneInfo

import click

from .. import user_files
from ..errors import Refused
from ..job import OnProgress
from ..notices import notice
from ..render.terminal.formats import Table, render, to_json
from ..render.text import inert
from ..service.context import Context
from ..service.homes import outputs
from ..service.results import Rows
from .progress import progress_bar

_FORMAT_BY_ENDING = {".csv": "csv", ".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_QUOTED = re.compile(r"""(?=(['"])((?:(?!\1).|\1\1){1,1000})\1)""")  # from every mark, as a comment may hold one


@dataclass
class App:
    home: str | None = None
    db: str | None = None
    no_sync: bool = False
    tz: ZoneInfo | None = None
    chosen_format: str | None = None
    output: Path | None = None
    host_url: str | None = field(default=None, repr=False)

    @property
    def format(self) -> str:
        ending = self.output.suffix.lower() if self.output else ""
        return self.chosen_format or _FORMAT_BY_ENDING.get(ending, "table")

    @cached_property
    def context(self) -> Context:
        context = Context(self.home, self.db, auto_sync=not self.no_sync, tz=self.tz, host_url=self.host_url)
        return context.watched(self.on_progress)

    @cached_property
    def on_progress(self) -> OnProgress | None:
        return click.get_current_context().with_resource(progress_bar()) if sys.stderr.isatty() else None

    @cached_property
    def _printed(self) -> IO[bytes]:
        return tempfile.SpooledTemporaryFile(max_size=32 << 20)

    @property
    def is_on_terminal(self) -> bool:
        return self.output is None and sys.stdout.isatty()

    @property
    def shows_colour(self) -> bool:
        if not self.is_on_terminal or os.environ.get("NO_COLOR"):
            return False
        from rich.console import Console

        console = Console()  # an old Windows console would print the codes themselves
        return console.color_system is not None and not console.legacy_windows

    def note(self, message: str) -> None:
        """A remark for people, kept out of the results."""
        click.get_current_context().meta.setdefault("notes", []).append(message)

    def write_bytes(self, data: bytes) -> None:
        self._printed.write(data)

    def write(self, pieces: Iterable[str]) -> None:
        for piece in pieces:
            self._printed.write(piece.encode())

    def show(self, table: Table) -> None:
        if self.format == "csv" and self._is_going_to_file():
            self.write_bytes(codecs.BOM_UTF8)  # or Excel guesses another encoding
        self.write(render(table, self.format, self.is_on_terminal))

    def show_rows(self, found: Rows, shown: Sequence[str] | None = None) -> None:
        self.show(Table.of(found.rows, found.columns, shown))

    def show_object(self, value: object, otherwise: Table | Iterable[str]) -> None:
        """An answer that is one object in JSON."""
        if self.format == "json":
            self.write([to_json(value, indent=2), "\n"])
        elif isinstance(otherwise, Table):
            self.show(otherwise)
        else:
            self.write(map(inert, otherwise))

    def _is_going_to_file(self) -> bool:
        try:
            return self.output is not None or (
                stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode) and sys.stdout.tell() == 0
            )
        except (OSError, ValueError):
            return False

    def check_output(self, path: Path | None, kind: str | None = outputs.TEXT, spared: Iterable[Path] = ()) -> None:
        """`path` may be none of the other files that the command names, nor the one on its standard input.

        A file that is there must be of the `kind` that would replace it. With None, the caller checks that later.
        """
        if not path:
            return
        named = [other for other in self._named_files() if other is not path]
        outputs.check_output(self.context, path, [*named, *spared], kind)
        if _is_standard_input(path):
            raise Refused(notice("option.output_is_input", path=path))

    def check_output_against_sql(self, query: str, values: Iterable[str]) -> None:
        """SQL can read a file that it names, as in `from 'notes.csv'`."""
        if self.output and self.output.is_file():
            quoted = [text.replace(mark * 2, mark) for mark, text in _QUOTED.findall(query)]
            names = [text for text in (*quoted, *values) if os.path.isfile(os.path.expanduser(text))]
            outputs.check_output(self.context, self.output, map(os.path.expanduser, names))

    def _named_files(self) -> list[Path]:
        given = [*click.get_current_context().params.values(), self.output]
        values = [each for value in given for each in (value if isinstance(value, tuple) else [value])]
        return [value for value in values if isinstance(value, Path)]

    def _open_output(self) -> AbstractContextManager[IO[bytes]]:
        return user_files.replacing(self.output) if self.output else click.open_file("-", "wb")

    def flush(self) -> None:
        """Print only now, with the catalog closed: a pager may keep us waiting."""
        if "_printed" in self.__dict__:
            with self.__dict__.pop("_printed") as printed, self._open_output() as target:
                printed.seek(0)
                shutil.copyfileobj(printed, target)
                target.flush()
        for message in click.get_current_context().meta.pop("notes", []):
            say(message)


def _is_standard_input(path: Path) -> bool:
    with suppress(OSError, ValueError, AttributeError):  # there is no such file, or no standard input
        return path.is_file() and os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()))
    return False


def say(message: str) -> None:
    click.echo(inert(message), err=True)
