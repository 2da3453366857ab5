"""Mouse gestures on the box canvas."""

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

_LEFT, _NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
PRESS, MOVE, RELEASE = QEvent.Type.MouseButtonPress, QEvent.Type.MouseMove, QEvent.Type.MouseButtonRelease


def mouse(canvas, kind, point):
    """`point` is in the viewport's own coordinates, which on a scaled screen need not be whole."""
    viewport = canvas.viewport()
    button, held = (_NONE if kind == MOVE else _LEFT), (_NONE if kind == RELEASE else _LEFT)
    event = QMouseEvent(
        kind, point, viewport.mapToGlobal(point), button, held, Qt.KeyboardModifier.NoModifier
    )
    QApplication.sendEvent(viewport, event)


def drag_on_screen(canvas, start, end):
    for kind, point in ((PRESS, start), (MOVE, (start + end) / 2), (MOVE, end), (RELEASE, end)):
        mouse(canvas, kind, point)


def drag(canvas, start, end):
    """From one image pixel to another."""
    drag_on_screen(canvas, canvas.to_view(QPointF(*start)), canvas.to_view(QPointF(*end)))
