"""The pictures that the host accepts. Nothing can run in any of these formats."""

from pathlib import Path
from typing import IO

FORMATS = ["PNG", "JPEG", "GIF", "WEBP"]


def picture_type(file: Path | IO[bytes]) -> str | None:
    """The media type, by the bytes and not by any name."""
    from PIL import Image

    try:
        with Image.open(file, formats=FORMATS) as image:
            return "image/jpeg" if image.format == "MPO" else Image.MIME[image.format or ""]  # MPO is a camera's JPEG
    except (OSError, ValueError, SyntaxError, Warning, Image.DecompressionBombError):
        return None
