"""What a picture file shows, decided once for the window, judges, metrics and exports.

It is the first frame, turned by its EXIF orientation, in 8-bit sRGB, on white. Boxes are in those pixels.
"""

import io
import struct
import warnings
from dataclasses import dataclass
from functools import lru_cache

from PIL import ExifTags, Image, ImageChops, ImageCms

from ..errors import ProofdeskError
from ..limits import MAX_PIXELS

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP")
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, struct.error)
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_PNG_BIT_DEPTH_AT = 24
_PNG_METADATA_CHUNKS = (b"tEXt", b"zTXt", b"iTXt", b"eXIf", b"caBX")
_METADATA_KEYS = ("exif", "xmp", "comment", "photoshop")
_CONTENT_CREDENTIALS = b"c2pa"
"""The label of a signed record of what made a picture, which Pillow does not report."""


class PictureError(ProofdeskError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"A picture cannot be shown: {cause}.")
        self.cause = cause


@dataclass(frozen=True, slots=True)
class Header:
    width_px: int
    height_px: int
    format: str
    is_plain: bool
    """Whether it is a PNG or JPEG file that any program shows as we do, transparency aside."""


def read_header(data: bytes) -> Header:
    """Decodes no pixels. The size is as shown."""
    image, orientation = _open(data)
    width, height = image.size[::-1] if orientation >= 5 else image.size
    kind = "JPEG" if image.format == "MPO" else str(image.format)
    is_plain = (
        (kind == "JPEG" or (kind == "PNG" and data[_PNG_BIT_DEPTH_AT] <= 8 and "loop" not in image.info))
        and orientation == 1
        and image.mode != "CMYK"
        and _to_srgb(image) is None
    )
    return Header(width, height, kind, is_plain)


def shown(data: bytes) -> Image.Image:
    """The picture as it is shown, in the mode RGB."""
    image, orientation = _open(data)
    try:
        image.load()
    except _DAMAGE as error:
        raise PictureError(f"it is damaged ({error})") from None
    transform = _to_srgb(image)
    if image.mode == "I;16":  # Pillow would clip it to white
        image = Image.frombytes("L", image.size, image.tobytes(), "raw", "L;16")
    alpha = _alpha(image)
    image.info.clear()
    if transform:
        image = transform.apply(image.convert(transform.input_mode))
    elif image.mode != "RGB":
        image = image.convert("RGB")
    if alpha:
        image.paste("white", mask=ImageChops.invert(alpha))
    image.info.clear()
    return image.transpose(_TURNS[orientation]) if orientation in _TURNS else image


def portable(data: bytes) -> bytes:
    """A PNG or JPEG file that any program shows as we do: `data` itself if it is one, or else a PNG."""
    if read_header(data).is_plain and not _is_see_through(data):
        return data
    return as_png(shown(data))


def without_metadata(data: bytes) -> bytes:
    """The same picture with nothing that says who or what made it: `data` itself if it has none."""
    image, orientation = _open(data)
    if image.format != "PNG" or orientation != 1:
        has_any = image.info.keys() & _METADATA_KEYS or _CONTENT_CREDENTIALS in data
        return as_png(shown(data)) if has_any or orientation != 1 else data
    kept, at = [data[:8]], 8
    while at < len(data):  # Pillow stops at the pixels, and cannot write them back as they were
        end = at + 12 + int.from_bytes(data[at : at + 4])
        if data[at + 4 : at + 8] not in _PNG_METADATA_CHUNKS:
            kept.append(data[at:end])
        at = end
    return b"".join(kept)


def as_png(image: Image.Image) -> bytes:
    image.save(out := io.BytesIO(), "PNG", compress_level=3)
    return out.getvalue()


def _open(data: bytes) -> tuple[Image.Image, int]:
    """The picture and its EXIF orientation."""
    too_large = PictureError(f"it has more than the limit of {MAX_PIXELS // 10**6} million pixels")
    with warnings.catch_warnings(action="ignore"):  # about Pillow's lower limit, and about broken EXIF
        try:
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
        except Image.DecompressionBombError:
            raise too_large from None
        except _DAMAGE:
            raise PictureError("it is not a PNG, JPEG, WebP, GIF or BMP picture") from None
        if image.width * image.height > MAX_PIXELS:
            raise too_large
        try:  # a PNG's own `getexif` would decode it
            orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation)
        except (*_DAMAGE, TypeError):
            orientation = None
    return image, orientation if isinstance(orientation, int) and orientation in _TURNS else 1


def _is_see_through(data: bytes) -> bool:
    """Browsers save screenshots with an alpha channel that is opaque all over."""
    image, _ = _open(data)
    try:
        return _alpha(image) is not None
    except _DAMAGE as error:
        raise PictureError(f"it is damaged ({error})") from None


def _alpha(image: Image.Image) -> Image.Image | None:
    """None if every pixel is opaque."""
    if not image.has_transparency_data:
        return None
    alpha = (image if image.mode == "RGBA" else image.convert("RGBA")).getchannel("A")
    return None if alpha.getextrema() == (255, 255) else alpha


def _to_srgb(image: Image.Image) -> ImageCms.ImageCmsTransform | None:
    profile, base = image.info.get("icc_profile"), Image.getmodebase(image.mode)
    mode = "CMYK" if image.mode == "CMYK" else "L" if base == "L" else "RGB"
    return _transform(profile, mode) if isinstance(profile, bytes) else None


@lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is broken, as browsers have it, or that is one of the many copies of sRGB."""
    try:
        transform = ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None
    levels = range(0, 256, 51)
    colours = bytes(each for r in levels for g in levels for b in levels for each in (r, g, b))
    probe = Image.frombytes("RGB", (len(colours) // 3, 1), colours)
    moved = ImageChops.difference(transform.apply(probe.convert(mode)), probe.convert(mode).convert("RGB"))
    return transform if mode == "CMYK" or max(moved.tobytes()) > 1 else None
