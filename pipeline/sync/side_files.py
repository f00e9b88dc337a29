"""Writing the small files that lie beside a catalog."""

import os
import tempfile
from pathlib import Path

from ..dsh import disk


def replace_privately(path: Path, content: bytes) -> None:
    """Only its owner can read the file. A reader, or a power cut, finds either the old content or the new."""
    descriptor, partial = tempfile.mkstemp(prefix=f"{path.name}.", dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        disk.despite_scanners(lambda: os.replace(partial, path))
    finally:
        Path(partial).unlink(missing_ok=True)
