"""Which directories a process watches. Only Linux shows that, so elsewhere no process seems to watch any."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

_WATCH = re.compile(r"^inotify wd:\w+ ino:(\w+) sdev:(\w+)", re.MULTILINE)
_MINOR_BITS = 20  # how the kernel packs a device number, which is not how `stat` does


def _devices(folder: Path) -> set[tuple[int, int]]:
    """The numbers by which a watch may name the folder's filesystem. On btrfs, `stat` and the mount differ."""
    devices: set[tuple[int, int]] = set()
    if sys.platform == "linux":
        device = folder.stat().st_dev
        devices.add((os.major(device), os.minor(device)))
        descriptor = os.open(folder, os.O_PATH)
        try:
            description = Path(f"/proc/self/fdinfo/{descriptor}").read_text()
        finally:
            os.close(descriptor)
        if mount := re.search(r"^mnt_id:\s*(\d+)", description, re.MULTILINE):
            mounts = Path("/proc/self/mountinfo").read_text(errors="replace")
            if numbers := re.search(rf"^{mount[1]} \d+ (\d+):(\d+) ", mounts, re.MULTILINE):
                devices.add((int(numbers[1]), int(numbers[2])))
    return devices


class Watches:
    def __init__(self, descriptions: str) -> None:
        """`descriptions` is text from /proc/PID/fdinfo."""
        self._watched = {
            (divmod(int(device, 16), 1 << _MINOR_BITS), int(inode, 16))
            for inode, device in _WATCH.findall(descriptions)
        }

    @classmethod
    def of(cls, pid: int) -> "Watches":
        descriptions: list[str] = []
        if sys.platform == "linux":
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                with suppress(FileNotFoundError):  # it was closed meanwhile
                    if os.readlink(descriptor) == "anon_inode:inotify":
                        descriptions.append(Path(f"/proc/{pid}/fdinfo/{descriptor.name}").read_text())
        return cls("".join(descriptions))

    def include(self, folder: Path) -> bool:
        if not self._watched or not folder.is_dir():
            return False
        inode = folder.stat().st_ino
        return any((device, inode) in self._watched for device in _devices(folder))
