"""Pictures as data URLs, which a page can hold without fetching anything."""

import base64
import io
from pathlib import Path

from ..dsh.pictures import FORMATS

_METADATA = {"exif", "xmp", "comment", "photoshop"}
_LARGEST = 2_400


def data_url(picture: bytes | Path, longest_side: int | None = None) -> str | None:
    """None if it is no picture. One that is too large, or has notes such as where it was taken, is drawn afresh."""
    from PIL import Image, ImageOps

    side = longest_side or _LARGEST
    try:
        with Image.open(io.BytesIO(picture) if isinstance(picture, bytes) else picture, formats=FORMATS) as image:
            if image.width * image.height > (Image.MAX_IMAGE_PIXELS or 0):
                return None
            if isinstance(picture, bytes) and not longest_side and max(image.size) <= side:
                image.load()
                if not (_METADATA & image.info.keys() or getattr(image, "text", None)):
                    return _encoded(Image.MIME[image.format or ""], picture)
            image.thumbnail((side, side))
            upright = (ImageOps.exif_transpose(image) or image).convert("RGBA")
            upright.info.clear()
            upright.save(drawn := io.BytesIO(), "WEBP", quality=75 if longest_side else 90, method=1)
            return _encoded("image/webp", drawn.getvalue())
    except (OSError, ValueError, SyntaxError, Warning, Image.DecompressionBombError):
        return None


def _encoded(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
