"""A picture as it is shown, which is after its EXIF orientation. Boxes are in those pixels."""

import io
import warnings

from PIL import ExifTags, Image, ImageOps

from .pictures import picture_size

_SIDEWAYS = (5, 6, 7, 8)


def shown_size(data: bytes, file: str) -> tuple[int, int]:
    """Raises `UnreadableError` for what could not be shown."""
    width, height = picture_size(data, file)
    return (height, width) if _orientation(data) in _SIDEWAYS else (width, height)


def upright(data: bytes) -> tuple[bytes, str]:
    """A file and its suffix, for programs that ignore orientation. It is `data` unless that is turned."""
    with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as picture:
        if _orientation(data) == 1:
            return data, "." + str(picture.format).lower().replace("jpeg", "jpg").replace("mpo", "jpg")
        out = io.BytesIO()
        ImageOps.exif_transpose(picture).convert("RGB").save(out, "PNG")
        return out.getvalue(), ".png"


def _orientation(data: bytes) -> int:
    if not data.startswith(b"\xff\xd8"):  # the window turns JPEG only
        return 1
    with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data)) as picture:
        found = picture.getexif().get(ExifTags.Base.Orientation, 1)
    return int(found) if found in range(2, 9) else 1
