"""Draws an action's target over a live page, outside its DOM, where the page cannot see or hide it."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ..judge.imaging.shots import Target

_INK = QColor("#ff3d7f")
_DOT_RADIUS_PX = 6


class TargetOverlay(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.target: Target | None = None
        self.zoom = 1.0
        self.hide()

    def show_target(self, target: Target | None) -> None:
        self.target = target
        self.setVisible(target is not None)
        self.raise_()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.target is None:
            return
        rect, zoom = self.target.rect, self.zoom
        outline = QRectF(rect.x * zoom, rect.y * zoom, rect.w * zoom, rect.h * zoom).adjusted(-2, -2, 2, 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for pen in (QPen(Qt.GlobalColor.white, 4), QPen(_INK, 2)):  # legible on any background
                painter.setPen(pen)
                painter.drawRoundedRect(outline, 3, 3)
            painter.setPen(QPen(Qt.GlobalColor.white, 2))
            painter.setBrush(_INK)
            painter.drawEllipse(QPointF(*self.target.point) * zoom, _DOT_RADIUS_PX, _DOT_RADIUS_PX)
