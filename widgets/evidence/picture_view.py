"""A picture of any height, with zoom and pan. The one place that converts between screen and image pixels."""

import math

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from ...judge.geometry import Rect
from ..theme.tokens import GRID, colours

MIN_ZOOM, MAX_ZOOM = 0.02, 16.0
_MARGIN = GRID
_WHOLE_IF_SHARE = 0.65
"""A picture is shown whole when that leaves it at least this share of its size when fitted to the width."""


class PictureView(QAbstractScrollArea):
    moved = Signal()
    """The zoom or the scroll position changed."""

    def __init__(self, *, fits_width: bool = False) -> None:
        """With `fits_width`, a picture's height changes neither its scale nor where it begins."""
        super().__init__()
        self._fits_width = fits_width
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName("Picture")
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.image = QImage()
        self.message = ""
        self._chosen_zoom: float | None = None
        self._pan_from: QPoint | None = None
        self._shrunk: list[tuple[object, QImage]] = []

    def show_picture(self, image: QImage, *, keep_place: bool = False) -> None:
        same_width = image.width() == self.image.width()
        self.image, self.message = image, ""
        if not (keep_place and same_width):
            self._chosen_zoom = None
            self.verticalScrollBar().setValue(0)
        self._lay_out()

    def shrink_ahead(self, image: QImage) -> None:
        """Spare the first painting of `image` that work, if it will take the place of one of its size."""
        if not image.isNull() and image.size() == self.image.size() and self._density < 1:
            self._shrink(image, self._part_in_view(image))

    def show_message(self, text: str) -> None:
        self.show_picture(QImage())
        self.message = text

    @property
    def bounds(self) -> Rect:
        return Rect(0, 0, self.image.width(), self.image.height())

    @property
    def zoom(self) -> float:
        """Screen points to an image pixel."""
        if self._chosen_zoom or self.image.isNull():
            return self._chosen_zoom or 1
        room = self.maximumViewportSize() - QSize(2 * _MARGIN, 2 * _MARGIN)
        to_width = min(1, room.width() / self.image.width())
        whole = min(to_width, room.height() / self.image.height())
        if self._fits_width or whole < _WHOLE_IF_SHARE * to_width:
            whole = min(1, (room.width() - self.verticalScrollBar().sizeHint().width()) / self.image.width())
        return max(MIN_ZOOM, whole)

    def set_zoom(self, zoom: float | None, *, about: QPointF | None = None) -> None:
        """None fits the picture. What is under `about`, or in the middle, stays there."""
        about = QRectF(self.viewport().rect()).center() if about is None else about
        held = self.to_image(about)
        self._chosen_zoom = zoom and max(MIN_ZOOM, min(zoom, MAX_ZOOM))
        self._lay_out()
        self.scroll_by((self.to_view(held) - about).toPoint())

    def toggle_zoom(self) -> None:
        """Between fitted and actual size."""
        was = self.zoom
        self.set_zoom(None)
        if self.zoom == was:
            self.set_zoom(1)

    def follow(self, other: "PictureView") -> None:
        """Take the zoom and place of a view whose picture has the same size."""
        with QSignalBlocker(self):
            self._chosen_zoom = other._chosen_zoom
            self._lay_out()
            self.horizontalScrollBar().setValue(other.horizontalScrollBar().value())
            self.verticalScrollBar().setValue(other.verticalScrollBar().value())

    def zoom_by(self, factor: float) -> None:
        self.set_zoom(self.zoom * factor)

    def scroll_by(self, distance: QPoint) -> None:
        self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() + distance.x())
        self.verticalScrollBar().setValue(self.verticalScrollBar().value() + distance.y())

    def scroll_pages(self, pages: float) -> None:
        self.scroll_by(QPoint(0, round(pages * 0.85 * self.viewport().height())))

    def bring_into_view(self, rect: Rect) -> None:
        seen, wanted = QRectF(self.viewport().rect()), self.rect_to_view(rect)
        if not seen.intersects(wanted):
            self.scroll_by((wanted.center() - seen.center()).toPoint())

    def to_image(self, point: QPointF) -> QPointF:
        return (point - self._origin()) / self.zoom

    def to_view(self, point: QPointF) -> QPointF:
        return point * self.zoom + self._origin()

    def rect_to_view(self, rect: Rect) -> QRectF:
        return QRectF(self.to_view(QPointF(rect.x, rect.y)), self.to_view(QPointF(rect.right, rect.bottom)))

    def paint_marks(self, painter: QPainter) -> None:
        """For subclasses: draw over the picture, in screen points."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(colours().surround))
            if self.image.isNull():
                painter.setPen(QColor(colours().text))
                room = self.viewport().rect().adjusted(8 * GRID, 0, -8 * GRID, 0)
                painter.drawText(room, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.message)
                return
            self.paint_image(painter, self.image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint_marks(painter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.viewport().update()
        self.moved.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.set_zoom(self.zoom * 1.0015 ** event.angleDelta().y(), about=event.position())
        else:
            super().wheelEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pan_from = event.position().toPoint()
        self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pan_from is not None:
            self.scroll_by(self._pan_from - event.position().toPoint())
            self._pan_from = event.position().toPoint()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pan_from = None
        self.viewport().unsetCursor()

    def _origin(self) -> QPointF:
        """Where the image's top-left corner is. A picture with room to spare is centred."""
        spare = self.viewport().size() - self.image.size() * self.zoom
        return QPointF(
            max(_MARGIN, spare.width() // 2) - self.horizontalScrollBar().value(),
            max(_MARGIN, 0 if self._fits_width else spare.height() // 2) - self.verticalScrollBar().value(),
        )

    def _lay_out(self) -> None:
        room = self.viewport().size()
        over = self.image.size() * self.zoom + QSize(2 * _MARGIN, 2 * _MARGIN) - room
        for bar, extra, page in (
            (self.horizontalScrollBar(), over.width() if self._chosen_zoom else 0, room.width()),
            (self.verticalScrollBar(), over.height(), room.height()),
        ):
            bar.setRange(0, max(0, extra))
            bar.setPageStep(page)
            bar.setSingleStep(5 * GRID)
        self.viewport().update()
        self.moved.emit()

    def paint_image(self, painter: QPainter, image: QImage) -> None:
        """Only the part in view is touched, so a page 30,000 px tall costs no more than a screenshot."""
        part = self._part_in_view(image)
        target = self.rect_to_view(Rect(part.x(), part.y(), part.width(), part.height()))
        if self._density >= 1:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._density < 4)
            painter.drawImage(target, image, QRectF(part))
        elif not part.isEmpty():
            painter.drawImage(target.topLeft(), self._shrink(image, part))

    @property
    def _density(self) -> float:
        """Pixels of the screen to one of the image."""
        return self.zoom * self.devicePixelRatioF()

    def _part_in_view(self, image: QImage) -> QRect:
        corner, far = self.to_image(QPointF()), self.to_image(QPointF(self.viewport().rect().bottomRight()))
        part = QRect(QPoint(math.floor(corner.x()), math.floor(corner.y())), far.toPoint() + QPoint(2, 2))
        return part & image.rect()

    def _shrink(self, image: QImage, part: QRect) -> QImage:
        """QPainter samples where this averages, which is what keeps small text legible."""
        density = self._density
        key = (image.cacheKey(), part, density)
        for made_for, small in self._shrunk:
            if made_for == key:
                return small
        source = image if part == image.rect() else image.copy(part)
        size = (part.size() * density).expandedTo(QSize(1, 1))
        small = source.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
        small.setDevicePixelRatio(self.devicePixelRatioF())
        self._shrunk = [*self._shrunk[-1:], (key, small)]  # two, since one picture may lie over another
        return small
