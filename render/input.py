"""Mouse and key events that reach a page as a person's would, trusted and in order."""

from itertools import count

from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QFocusEvent, QInputEvent, QKeyEvent, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from .tab import PageError, Tab

Point = tuple[float, float]
_Button, _Modifier, _Type = Qt.MouseButton, Qt.KeyboardModifier, QEvent.Type

_MODIFIERS = {
    "control": _Modifier.ControlModifier,
    "ctrl": _Modifier.ControlModifier,
    "controlormeta": _Modifier.ControlModifier,
    "shift": _Modifier.ShiftModifier,
    "alt": _Modifier.AltModifier,
    "meta": _Modifier.MetaModifier,
}
_QT_KEY_NAMES = {"enter": "Return", "pageup": "PgUp", "pagedown": "PgDown", "escape": "Esc", "delete": "Del"}
_KEY_TEXTS = {Qt.Key.Key_Return: "\r", Qt.Key.Key_Space: " ", Qt.Key.Key_Tab: "\t"}
_WHEEL_NOTCH, _WHEEL_LINE_PX = 120, 20


class Hands:
    """Points are in CSS pixels of the viewport, whatever the tab's zoom."""

    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        # The engine counts clicks by their time stamps, so separate actions are stamped far apart.
        self._moments_ms = count(10_000, 10_000)

    def attend(self) -> None:
        """Let the page believe that it has the keyboard, without taking it from any widget."""
        self._send(QFocusEvent(_Type.FocusIn, Qt.FocusReason.OtherFocusReason))

    def move(self, point: Point) -> None:
        self._mouse(_Type.MouseMove, point, _Button.NoButton, next(self._moments_ms))

    def click(self, point: Point, *, times: int = 1, right: bool = False) -> None:
        self.move(point)
        button, moment_ms = _Button.RightButton if right else _Button.LeftButton, next(self._moments_ms)
        for repeat in range(times):
            self._mouse(_Type.MouseButtonPress, point, button, moment_ms + repeat)
            self._mouse(_Type.MouseButtonRelease, point, button, moment_ms + repeat)

    def drag(self, start: Point, end: Point) -> None:
        self.move(start)
        moment_ms = next(self._moments_ms)
        self._mouse(_Type.MouseButtonPress, start, _Button.LeftButton, moment_ms)
        for share in (0.1, 0.5, 1):
            point = start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])
            self._mouse(_Type.MouseMove, point, _Button.LeftButton, moment_ms)
        self._mouse(_Type.MouseButtonRelease, end, _Button.LeftButton, moment_ms)

    def scroll(self, point: Point, distance_px: Point) -> None:
        per_px = -self._tab.zoomFactor() * _WHEEL_NOTCH / (QApplication.wheelScrollLines() * _WHEEL_LINE_PX)
        angle = QPoint(round(distance_px[0] * per_px), round(distance_px[1] * per_px))
        local, screen = self._places(point)
        none, phase = _Modifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
        self.move(point)
        self._send(QWheelEvent(local, screen, QPoint(), angle, _Button.NoButton, none, phase, False))

    def type(self, text: str) -> None:
        for character in text:
            if character == "\n":
                self.press("Enter")
            else:
                key = ord(character.upper()) if character.isascii() else Qt.Key.Key_unknown
                self._key(
                    key, _Modifier.ShiftModifier if character.isupper() else _Modifier.NoModifier, character
                )

    def press(self, chord: str) -> None:
        """A key as the DOM names it, after any modifiers: "Enter", "ArrowDown", "Control+a"."""
        *held, name = [*chord[:-1].split("+")[:-1], "+"] if chord.endswith("+") else chord.split("+")
        plain = name.removeprefix("Arrow").removeprefix("Key").removeprefix("Digit")
        sequence = QKeySequence("Space" if plain == " " else _QT_KEY_NAMES.get(plain.lower(), plain))
        key = Qt.Key.Key_unknown if sequence.isEmpty() else sequence[0].key()  # type: ignore[index]
        if key == Qt.Key.Key_unknown or any(word.lower() not in _MODIFIERS for word in held):
            raise PageError(f"There is no key called {chord}.")
        modifiers = _Modifier.NoModifier
        for word in held:
            modifiers |= _MODIFIERS[word.lower()]
        text = _KEY_TEXTS.get(key, plain if len(plain) == 1 else "")
        self._key(key, modifiers, "" if modifiers & ~_Modifier.ShiftModifier else text)

    def _key(self, key: int, modifiers: Qt.KeyboardModifier, text: str) -> None:
        for kind in (_Type.KeyPress, _Type.KeyRelease):
            self._send(QKeyEvent(kind, key, modifiers, text))

    def _mouse(self, kind: QEvent.Type, point: Point, button: Qt.MouseButton, moment_ms: int) -> None:
        held = _Button.NoButton if kind == _Type.MouseButtonRelease else button
        changed = _Button.NoButton if kind == _Type.MouseMove else button
        event: QInputEvent = QMouseEvent(kind, *self._places(point), changed, held, _Modifier.NoModifier)
        event.setTimestamp(moment_ms)
        self._send(event)

    def _places(self, point: Point) -> tuple[QPointF, QPointF]:
        local = QPointF(*point) * self._tab.zoomFactor()
        return local, self._tab.mapToGlobal(local)

    def _send(self, event: QEvent) -> None:
        if receiver := self._tab.focusProxy():  # it is replaced whenever the renderer is
            QCoreApplication.sendEvent(receiver, event)
