"""Decoding a project's pictures off the GUI thread, and keeping the recent ones."""

import threading
from collections import OrderedDict

from PIL import Image
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QImageReader, QPainter

from ..judge.imaging.decoding import read_header, shown
from ..judge.limits import MB
from ..storage.queries import evidence
from ..storage.store import Store

THUMBNAIL = QSize(176, 110)
"""Twice the size at which one is shown, for dense screens."""
_MAX_DECODED_MB = 1024


class Pictures:
    """`full` and `thumbnail` block, so call them through the bridge; `cached_thumbnail` never does."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._full = _Cache(48 * MB)
        self._thumbnails = _Cache(16 * MB)
        QImageReader.setAllocationLimit(_MAX_DECODED_MB)

    def cached_thumbnail(self, asset_id: str) -> QImage | None:
        return self._thumbnails.get(asset_id)

    def full(self, asset_id: str) -> QImage:
        return self._full.get(asset_id) or self._full.put(asset_id, decode(self._bytes(asset_id)))

    def thumbnail(self, asset_id: str) -> QImage:
        """The top of the picture, so that a tall page stays recognisable."""
        if cached := self._thumbnails.get(asset_id):
            return cached
        image = self._full.get(asset_id) or _reduced(self._bytes(asset_id))
        height = max(1, image.width() * THUMBNAIL.height() // THUMBNAIL.width())
        top = image.copy(0, 0, image.width(), min(image.height(), height))
        small = top.scaled(
            THUMBNAIL, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        return self._thumbnails.put(asset_id, small)

    def _bytes(self, asset_id: str) -> bytes:
        with self._store.read() as db:
            return evidence.asset_bytes(db, asset_id)


def decode(data: bytes) -> QImage:
    """The pixels of `shown`. Qt reads a plain file to the same ones, and faster."""
    if (image := _decoded(data)).isNull():  # which is how Qt says that it found no room
        raise MemoryError
    return image


def _decoded(data: bytes) -> QImage:
    image = QImage.fromData(data) if read_header(data).is_plain else QImage()
    if image.isNull():
        return _for_qt(shown(data))
    image.setDevicePixelRatio(1)
    if not image.hasAlphaChannel():
        return image.convertToFormat(QImage.Format.Format_RGB32)
    opaque = QImage(image.size(), QImage.Format.Format_RGB32)
    if opaque.isNull():
        return opaque
    opaque.fill(Qt.GlobalColor.white)
    with QPainter(opaque) as painter:
        painter.drawImage(0, 0, image)
    return opaque


def _reduced(data: bytes) -> QImage:
    """No narrower than a thumbnail. Pillow, unlike Qt, lets other threads run while it decodes."""
    pixels = shown(data)
    return _for_qt(pixels.reduce(max(1, pixels.width // THUMBNAIL.width())))


def _for_qt(pixels: Image.Image) -> QImage:
    rows = pixels.tobytes()
    wrapped = QImage(rows, *pixels.size, 3 * pixels.width, QImage.Format.Format_RGB888)
    return wrapped.convertToFormat(QImage.Format.Format_RGB32)


class _Cache:
    """Drops the least recently used pictures once they pass a size, but always keeps the newest."""

    def __init__(self, limit_bytes: int) -> None:
        self._limit_bytes = limit_bytes
        self._bytes = 0
        self._images: OrderedDict[str, QImage] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: str) -> QImage | None:
        with self._lock:
            if key in self._images:
                self._images.move_to_end(key)
            return self._images.get(key)

    def put(self, key: str, image: QImage) -> QImage:
        with self._lock:
            if key not in self._images:
                self._images[key] = image
                self._bytes += image.sizeInBytes()
            while self._bytes > self._limit_bytes and len(self._images) > 1:
                self._bytes -= self._images.popitem(last=False)[1].sizeInBytes()
        return image
