"""Says so while a write waits for the disk, the server or another program, or a workspace for an item."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QWidget

from ..desk import Desk
from ..theme.tokens import GRID

_LOOK_EVERY_MS = 100
_NOTICEABLE_S, _LONG_S = 0.2, 2.0
_NOTICEABLE_LOOKS = 3


class BusySign(QLabel):
    """It floats at the foot of `parent`, so that nothing moves under the pointer when it appears."""

    def __init__(self, desk: Desk, parent: QWidget, waiting: Callable[[], str]) -> None:
        super().__init__(parent)
        self.setProperty("role", "sign")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        self._desk, self._parent, self._waiting = desk, parent, waiting
        self._looks_waiting = 0
        self.says_saving = False
        self._timer = QTimer(self, interval=_LOOK_EVERY_MS)
        self._timer.timeout.connect(self._look)
        desk.bridge.woke.connect(self._timer.start)

    def _look(self) -> None:
        if self._desk.bridge.idle:
            self._timer.stop()
        waited_s, waiting = self._desk.store.longest_write_s(), self._waiting()
        self._looks_waiting = self._looks_waiting + 1 if waiting else 0
        self.says_saving = waited_s is not None and (self.says_saving or waited_s >= _NOTICEABLE_S)
        if waited_s is not None and waited_s >= _NOTICEABLE_S:
            self._say("Saving…" if waited_s < _LONG_S else "Saving… The project is busy")
        elif self._looks_waiting >= _NOTICEABLE_LOOKS:
            self._say(waiting)
        elif not self.says_saving:
            self.hide()

    def _say(self, text: str) -> None:
        self.setText(text)
        self.adjustSize()
        spare = self._parent.size() - self.size()
        self.move(spare.width() // 2, spare.height() - 2 * GRID)
        self.raise_()
        self.show()
