"""Painting the lines of the list and the grid."""

import re

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QIcon, QImage, QPainter, QPainterPath

from ..theme.icons import icon
from ..theme.tokens import GRID, TEXT_SMALL, colours

THUMBNAIL = QSize(64, 40)
ICON_PX = 16


def paint_ground(painter: QPainter, rect: QRect, colour: str) -> None:
    painter.fillRect(rect, QColor(colour))
    painter.fillRect(QRect(rect.left(), rect.bottom(), rect.width(), 1), QColor(colours().border))


def paint_icon(painter: QPainter, room: QRect, shape: QIcon, size_px: int) -> int:
    """At the left of `room`. Returns where what follows it begins."""
    shape.paint(painter, QRect(room.left(), room.center().y() - size_px // 2 + 1, size_px, size_px))
    return room.left() + size_px + GRID // 2


def paint_picture(painter: QPainter, room: QRect, picture: QImage | None, otherwise: str = "") -> None:
    """A thumbnail at the left of `room`, or else the icon named `otherwise`."""
    frame = QRect(
        room.left(), room.center().y() - THUMBNAIL.height() // 2, THUMBNAIL.width(), THUMBNAIL.height()
    )
    outline = QPainterPath()
    outline.addRoundedRect(QRectF(frame).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
    painter.save()
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
    painter.fillRect(frame, QColor(colours().sunken))
    if picture:
        size = picture.size().scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio)
        painter.drawImage(QRect(frame.topLeft(), size), picture)
    elif otherwise:
        paint_icon(painter, frame.adjusted((frame.width() - ICON_PX) // 2, 0, 0, 0), icon(otherwise), ICON_PX)
    painter.restore()
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.strokePath(outline, QColor(colours().border))
    painter.restore()


def write(
    painter: QPainter, room: QRect, text: str, font: QFont, ink: str = "text", *, is_name: bool = False
) -> int:
    """One line, cut to fit. `ink` names a field of `Colours`. Returns where it ends."""
    painter.setFont(font)
    painter.setPen(QColor(getattr(colours(), ink)))
    cut = Qt.TextElideMode.ElideMiddle if is_name else Qt.TextElideMode.ElideRight
    line = painter.fontMetrics().elidedText(re.sub(r"\s+", " ", text[:400]), cut, room.width())
    painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, line)
    return room.left() + painter.fontMetrics().horizontalAdvance(line)


def halves(room: QRect) -> tuple[QRect, QRect]:
    """For a line of text and a small one under it."""
    middle = room.center().y() + 2
    return QRect(room.left(), middle - 20, room.width(), 20), QRect(room.left(), middle, room.width(), 16)


def styled(usual: QFont, *, strong: bool = False, small: bool = False) -> QFont:
    font = QFont(usual)
    font.setWeight(QFont.Weight.DemiBold if strong else QFont.Weight.Normal)
    if small:
        font.setPixelSize(TEXT_SMALL)
    return font
