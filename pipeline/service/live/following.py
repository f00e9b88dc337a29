"""Keeps a catalog in step with its homes for as long as a program runs, and says when it has changed."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ...catalog.query import as_json, column
from ...catalog.settings import Progress
from ...dsh import layout
from ...dsh.folder import change_token
from ...errors import Cancelled, DshdbError
from ...journal import places
from ...notices import Notice
from ...scan.scope import LOGS, TEXT, Scope
from ...stages import Stage
from ...sync.store.database import read_state
from ...sync.store.temporary_copy import private_folder
from ..context import Call, Context, followed, typed_errors

_WATCHED = (layout.SESSIONS, layout.TRASH, layout.BACKUPS, "storages", "attachments", places.OWN)
_EDITED = (places.POLICY, places.TAGS, places.JOURNAL)
_OF_NO_INTEREST = (layout.LOCK, "lock", "reserve")
_PAUSE_SECONDS = 0.25  # between two syncs, so that a log that never stops growing leaves time for the readers
# Not every filesystem reports changes, so the home is also looked at this often while somebody is reading.
_STALE_SECONDS, _STALE_SECONDS_UNWATCHED = 20, 1


def stamp_of(path: Path) -> str | None:
    """It changes whenever the file does."""
    try:
        return change_token(path.stat())
    except OSError:
        return None


def _version_of(progress: Progress) -> str:
    return as_json([progress.seal, progress.fingerprints, progress.prices, progress.text])


class Following(Struct, frozen=True):
    generation: int = 0  # rises whenever the catalog's rows have changed, and with every edit
    edits: int = 0  # rises when a policy, a tag or a query was saved or a run was made, but not when a log grows
    is_ready: bool = False  # the first sync is over
    stage: Notice | None = None  # of the sync under way, if it is a long one
    done: int = 0
    total: int = 0
    error: Notice | None = None  # why the last sync failed


class Follower:
    """The listeners are called, from any thread, when `state` changes."""

    def __init__(self, context: Context, prepare: Callable[[], None] = lambda: None) -> None:
        self.state = Following()
        self.listeners: set[Callable[[], None]] = set()
        self._context, self._prepare = context, prepare
        self._is_due, self.is_stopped, self._syncing = threading.Event(), threading.Event(), threading.RLock()
        self._version, self._synced_at, self._is_watching = "", 0.0, False
        self._file_stamp: str | None = None
        self._is_edit_noted = threading.Event()
        self._edit_stamps: list[str | None] = []
        self._homes: list[str] = []
        self._threads = [threading.Thread(target=work, daemon=True) for work in (self._keep_syncing, self._watch)]

    def start(self) -> None:
        self._is_due.set()
        self._threads[0].start()

    def stop_soon(self) -> None:
        """A sync under way is given up."""
        self.is_stopped.set()
        self._is_due.set()

    def stop(self) -> None:
        self.stop_soon()
        for thread in self._threads:
            if thread.is_alive():
                thread.join()

    def context(self) -> Context:
        """For reading. After a failed sync or a stop, each read syncs by itself, and so works or says why not."""
        self.notice_reader()
        if self.state.error or not self.state.is_ready or self.is_stopped.is_set():
            return self.strict_context()
        return followed(self._context)

    def strict_context(self) -> Context:
        """For what must see the home as it is at this moment."""
        return self._context

    def new_folder(self) -> Path:
        """For files that hold conversations. Even if the program is killed, they do not outlast a purge."""
        catalog = Call(self._context).catalog.path
        return private_folder(catalog, catalog.parent)

    def notice_reader(self) -> None:
        longest = _STALE_SECONDS if self._is_watching and not self.state.error else _STALE_SECONDS_UNWATCHED
        if time.monotonic() - self._synced_at > longest or self._stamp_of_file() != self._file_stamp:
            self._is_due.set()

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._syncing:
            yield

    def sync(self) -> None:
        """A new catalog is ready once it has its numbers. Its text is loaded while people already read those."""
        with self._syncing:
            call = Call(self._context.watched(self._on_progress, self.is_stopped))
            try:
                with typed_errors():
                    if not self._version:
                        self._prepare()
                    if not (progress := self._synced(call, TEXT if self.state.is_ready else LOGS)).has_text:
                        with call.catalog.numbers_on_a_copy():
                            self._announce_sync(_version_of(progress))
                            progress = self._synced(call, TEXT)
            except Cancelled:
                return
            except DshdbError as failure:
                self._announce_sync("", failure.notice)
            else:
                self._announce_sync(_version_of(progress))

    def _synced(self, call: Call, scope: Scope) -> Progress:
        with call.reading(scope, warn=False) as connection:
            self._homes = column(connection, "select home from sources")
            return read_state(connection, call.catalog.path).progress

    def _announce_sync(self, version: str, error: Notice | None = None) -> None:
        self._synced_at, self._file_stamp = time.monotonic(), self._stamp_of_file()
        edit_stamps = [stamp_of(Path(home, name)) for home in self._homes for name in _EDITED]
        is_edited = edit_stamps != self._edit_stamps or self._is_edit_noted.is_set()
        self._is_edit_noted.clear()
        generation = self.state.generation + (version != self._version or is_edited)
        self._version, self._edit_stamps = version, edit_stamps
        self._announce(Following(generation, self.state.edits + is_edited, is_ready=True, error=error))

    def note_edit(self) -> None:
        """For what is saved outside the homes, where nothing watches."""
        self._is_edit_noted.set()
        self._is_due.set()

    def _stamp_of_file(self) -> str | None:
        """Another dshdb may have added a source, or somebody may have removed the file."""
        return stamp_of(Call(self._context).catalog.path)

    def _on_progress(self, stage: Stage, done: int, total: int) -> None:
        self._announce(replace(self.state, stage=stage.notice, done=done, total=total))

    def _announce(self, state: Following) -> None:
        if state != self.state:
            self.state = state
            for listener in list(self.listeners):
                listener()

    def _keep_syncing(self) -> None:
        self.sync()
        self._threads[1].start()
        while self._is_due.wait() and not self.is_stopped.is_set():
            self._is_due.clear()
            self.sync()
            self.is_stopped.wait(_PAUSE_SECONDS)

    def _folders(self) -> list[Path]:
        return [folder for home in self._homes for name in _WATCHED if (folder := Path(home, name)).is_dir()]

    def _watch(self) -> None:
        """Not the whole home, since its profiles can hold a hundred thousand files that no answer depends on."""
        import watchfiles

        catalog = str(Call(self._context).catalog.path)  # it may lie in the home, with the files that a sync makes
        while not self.is_stopped.is_set():
            folders = self._folders()
            try:
                for changes in watchfiles.watch(
                    *folders,
                    watch_filter=lambda _, path: (
                        Path(path).name not in _OF_NO_INTEREST and not path.startswith(catalog)
                    ),
                    debounce=250,
                    step=60,
                    stop_event=self.is_stopped,
                    rust_timeout=500,
                    yield_on_timeout=True,
                    raise_interrupt=False,
                    force_polling=False,  # under WSL it would poll, and keep a core busy at rest
                    ignore_permission_denied=True,
                ):
                    if changes or not self._is_watching:  # what changed before the watch began was not seen
                        self._is_watching = True
                        self._is_due.set()
                    if folders != self._folders():
                        break
            except (OSError, RuntimeError):  # the system's limit of watches, or a name that is not text
                self._is_watching = False
                self.is_stopped.wait(_STALE_SECONDS)
            self._is_watching = False
