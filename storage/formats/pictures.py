"""Checking a screenshot without decoding it. Its bytes are stored as they came."""

import io
import warnings

from PIL import Image

from .problems import UnreadableError

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp")
MAX_PIXELS = 160_000_000

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP")


def picture_size(data: bytes, file: str) -> tuple[int, int]:
    """Width and height. Raises `UnreadableError` for what could not be shown."""
    too_large = UnreadableError(file, f"it has more than the limit of {MAX_PIXELS // 10**6} million pixels")
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(io.BytesIO(data), formats=_FORMATS) as picture,
        ):
            size, kind = picture.size, picture.format
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise UnreadableError(file, "it is not a PNG, JPEG, WebP, GIF or BMP picture") from None
    if size[0] * size[1] > MAX_PIXELS:
        raise too_large
    if (kind == "PNG" and data.rfind(b"IEND") < 0) or (kind == "JPEG" and data.rfind(b"\xff\xd9") < 0):
        raise UnreadableError(file, "the picture is cut short")
    return size
