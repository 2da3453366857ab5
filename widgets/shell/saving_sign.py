"""Says "Saving" while a write waits: for the disk, the server, or another program that holds the project."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QWidget

from ..desk import Desk
from ..theme.tokens import GRID

_LOOK_EVERY_MS = 100
_NOTICEABLE_S, _LONG_S = 0.2, 2.0


class SavingSign(QLabel):
    """It floats at the foot of `parent`, so that nothing moves under the pointer when it appears."""

    def __init__(self, desk: Desk, parent: QWidget) -> None:
        super().__init__(parent)
        self.setProperty("role", "sign")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        self._desk, self._parent = desk, parent
        self._timer = QTimer(self, interval=_LOOK_EVERY_MS)
        self._timer.timeout.connect(self._look)
        desk.bridge.woke.connect(self._timer.start)

    def _look(self) -> None:
        if self._desk.bridge.idle:
            self._timer.stop()
        waited_s = self._desk.store.longest_write_s()
        if waited_s is None:
            self.hide()
        elif waited_s >= _NOTICEABLE_S:
            self.setText("Saving…" if waited_s < _LONG_S else "Saving… The project is busy")
            self.adjustSize()
            spare = self._parent.size() - self.size()
            self.move(spare.width() // 2, spare.height() - 2 * GRID)
            self.raise_()
            self.show()
