"""One icon set: Phosphor, through QtAwesome. An icon takes the theme's colour each time it is painted."""

import qtawesome
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QIcon, QIconEngine, QPainter, QPixmap

from ...resources import resource_path
from .tokens import colours

_VERDICT_SHAPES = {"YES": "check-circle-fill", "PARTIAL": "circle-half-fill", "NO": "x-square-fill"}


def icon(name: str, colour: str = "muted", *, checked: str | None = None) -> QIcon:
    """`colour`, and `checked` for a control that is on, name fields of `Colours`."""
    return QIcon(_ThemedIcon(name, colour, checked or colour))


def verdict_icon(label: object) -> QIcon | None:
    """A shape for each verdict, so that colour is never the only difference."""
    shape = _VERDICT_SHAPES.get(str(label))
    return icon(shape, str(label).lower()) if shape else None


def application_icon() -> QIcon:
    return QIcon(str(resource_path("icons", "proofdesk.svg")))


class _ThemedIcon(QIconEngine):
    def __init__(self, name: str, colour: str, checked: str) -> None:
        super().__init__()
        self._look = (name, colour, checked)

    def clone(self) -> "_ThemedIcon":
        return _ThemedIcon(*self._look)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        name, colour, checked = self._look
        token = (
            "border_strong" if mode == QIcon.Mode.Disabled else checked if state == QIcon.State.On else colour
        )
        qtawesome.icon(f"ph.{name}", color=getattr(colours(), token)).paint(painter, rect)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        if size.isEmpty():  # the style asks for this for a button that has a menu
            return QPixmap()
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return pixmap
