"""A line that floats over the foot of a picture, so that saying something never moves the picture."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QFrame, QWidget

from ..controls import ElidedLabel, column, set_role
from ..theme.tokens import GRID


class Caption(QFrame):
    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        self._over = over
        self._lines = ElidedLabel(), ElidedLabel(role="small")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setLayout(column(*self._lines, gap=2, margin=(GRID + GRID // 2, 6)))
        self.hide()
        over.installEventFilter(self)

    def say(self, warning: str, hint: str) -> None:
        if (warning, hint) != tuple(line.text() for line in self._lines):
            for line, text in zip(self._lines, (warning, hint), strict=True):
                line.setText(text)
                line.setVisible(bool(text))
            set_role(self, "banner-warning" if warning else "card")
            self.setVisible(bool(warning or hint))
            self._place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        room, size = self._over.size(), self.sizeHint()
        width = min(size.width(), room.width() - 4 * GRID)
        self.setGeometry(
            (room.width() - width) // 2, room.height() - size.height() - GRID, width, size.height()
        )
