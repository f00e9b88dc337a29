"""Everything that the server holds for one user. No two users share any of it."""

import asyncio
import secrets
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..errors import DshdbError, NotFound
from ..notices import notice
from ..service.context import Context
from ..service.live.following import Follower, Following
from ..service.live.runs import Runs

MOST_UPLOADS = 20
_RETRY_SECONDS = 30


class Upload(NamedTuple):
    path: Path
    name: str  # as the user knows it; never part of a path


class UserState:
    def __init__(
        self, context: Context, user: str | None, is_read_only: bool, prepare: Callable[[], None] = lambda: None
    ) -> None:
        self.user, self.is_read_only = user, is_read_only
        self.follower = Follower(context, prepare)
        self.runs = Runs(self.follower)
        self._uploads: dict[str, Upload] = {}
        self._has_changed = threading.Event()
        self._chores = threading.Thread(target=self._do_chores, daemon=True)

    def open(self) -> None:
        self.follower.listeners.add(self._has_changed.set)
        self.follower.start()
        self._chores.start()
        if not self.is_read_only:
            self.runs.recover_soon()

    @property
    def is_closing(self) -> bool:
        return self.follower.is_stopped.is_set()

    def release_waiters(self) -> None:
        """Also the requests that wait for a sync, none of which may go on to make that sync itself."""
        self.follower.stop_soon()
        for listener in list(self.follower.listeners):
            listener()

    def close(self) -> None:
        self.release_waiters()
        self.runs.stop()
        if self.follower.state.is_ready and not self.is_read_only:
            with suppress(DshdbError):  # a server that the host started stops just when the host's locks come free
                self.runs.settle_waiting_deletes()
        self.follower.stop()
        self._chores.join()
        if "folder" in vars(self):
            shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def context(self) -> Context:
        return self.follower.context().watched(cancel=self.follower.is_stopped)

    async def wait_until(self, holds: Callable[[Following], bool], seconds: float | None = None) -> None:
        """It takes no thread, so any number of windows can wait."""
        if holds(self.follower.state):
            return
        loop, changed = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            with suppress(RuntimeError):  # the loop has ended
                loop.call_soon_threadsafe(changed.set)

        self.follower.listeners.add(wake)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    while not (holds(self.follower.state) or self.is_closing):
                        await changed.wait()
                        changed.clear()
        finally:
            self.follower.listeners.discard(wake)

    async def closing(self) -> None:
        await self.wait_until(lambda _: self.is_closing)

    @cached_property
    def folder(self) -> Path:
        """For packages on their way in or out. Only the server's own account can read it."""
        return self.follower.new_folder()

    def keep_upload(self, content: bytes, name: str) -> str:
        upload_id = secrets.token_hex(8)
        (path := self.folder / f"upload-{upload_id}").write_bytes(content)
        self._uploads[upload_id] = Upload(path, name)
        for oldest in list(self._uploads)[:-MOST_UPLOADS]:
            self._uploads.pop(oldest).path.unlink(missing_ok=True)
        return upload_id

    def upload(self, upload_id: str) -> Upload:
        if upload_id not in self._uploads or not self._uploads[upload_id].path.exists():  # a purge removes them
            raise NotFound(notice("server.no_upload", upload=upload_id))
        return self._uploads[upload_id]

    def drop_uploads(self, files: tuple[str, ...]) -> None:
        """Once imported, a package would only be a copy that no purge reaches."""
        for upload_id, upload in list(self._uploads.items()):
            if str(upload.path) in files:
                self._uploads.pop(upload_id, upload).path.unlink(missing_ok=True)

    def _do_chores(self) -> None:
        """After each change of the catalog, and by the clock only while a delete waits."""
        pause = None
        while not self.is_closing:
            self._has_changed.wait(pause)
            self._has_changed.clear()
            if (state := self.follower.state).is_ready and not state.error and not self.is_closing:
                try:
                    pause = None if self.is_read_only else self.runs.settle_waiting_deletes()
                except DshdbError:  # a request that needs the same says what is wrong
                    pause = _RETRY_SECONDS
