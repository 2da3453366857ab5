"""A button that prints its key."""

from collections.abc import Callable
from typing import Literal, Self

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QIcon, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QFrame, QSizePolicy

from .actions import KeyAction, Keymap
from .controls import frame, row
from .theme.tokens import GRID, RADIUS, TEXT_SMALL, colours

_ICON = 16
_GAP = 6
_HEIGHTS = {"quiet": 26, "segment": 26}
Look = Literal["outlined", "quiet", "segment", "plain", "primary"]
"""An answer, a small aside, one of the views in `segments`, an action, and the main action."""


class KeyButton(QAbstractButton):
    """Clicking does not check it: whoever owns the state does. When checked, it has the colour of `tone`."""

    def __init__(
        self,
        text: str,
        key: str,
        on_click: Callable[[], object],
        *,
        icon: QIcon | None = None,
        look: Look = "outlined",
        tone: object = None,
    ) -> None:
        super().__init__()
        self.key = "" if key == text else key.replace("Shift+", "⇧")
        self._look, self._tone = look, tone
        self.setText(text)
        self.setShortcut("")  # or an & in imported text would bind a key that nobody can see
        self.setIcon(icon or QIcon())
        self.setAccessibleName(text)
        self.setCheckable(look not in ("plain", "primary"))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.clicked.connect(lambda: on_click())

    @classmethod
    def of(
        cls,
        keymap: Keymap,
        action: KeyAction,
        text: str,
        *,
        icon: QIcon | None = None,
        look: Look = "outlined",
        tone: object = None,
    ) -> Self:
        """A button that runs `action`, and prints the key that it has now."""
        return cls(text, keymap.hint(action), action.run, icon=icon, look=look, tone=tone)

    def nextCheckState(self) -> None:
        pass

    def sizeHint(self) -> QSize:
        width = self._decoration_width() + QFontMetrics(self._font()).horizontalAdvance(self.text())
        padding = 3 * GRID if self._look in ("plain", "primary") else 2 * GRID
        return QSize(width + padding, _HEIGHTS.get(self._look, 4 * GRID))

    def minimumSizeHint(self) -> QSize:
        return QSize(self._decoration_width() + 3 * GRID, self.sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        fill, border, ink = self._colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(QColor(fill))
            painter.setPen(QPen(QColor(border), 2 if self.isChecked() and self._look == "outlined" else 1))
            inset = painter.pen().widthF() / 2
            painter.drawRoundedRect(
                QRectF(self.rect()).adjusted(inset, inset, -inset, -inset), RADIUS, RADIUS
            )
            self._paint_contents(painter, QColor(ink))

    def _paint_contents(self, painter: QPainter, ink: QColor) -> None:
        painter.setFont(self._font())
        metrics = painter.fontMetrics()
        text = metrics.elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width() - self._decoration_width() - GRID
        )
        x = (self.width() - self._decoration_width() - metrics.horizontalAdvance(text)) // 2
        if not self.icon().isNull():
            state = QIcon.State.On if self.isChecked() else QIcon.State.Off
            self.icon().paint(painter, QRect(x, (self.height() - _ICON) // 2, _ICON, _ICON), state=state)
            x += _ICON + _GAP
        painter.setPen(ink)
        painter.drawText(QRect(x, 0, self.width(), self.height()), Qt.AlignmentFlag.AlignVCenter, text)
        if self.key:
            cap = QRectF(
                x + metrics.horizontalAdvance(text) + _GAP, self.height() // 2 - 8, self._key_width(), 16
            )
            if self._look != "primary" and not self.isChecked():
                ink = QColor(colours().muted)
            painter.setFont(self._key_font())
            painter.setPen(ink)
            painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, self.key)
            ink.setAlpha(90)
            painter.setPen(ink)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(cap.adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)

    def _colours(self) -> tuple[str, str, str]:
        theme = colours()
        if not self.isEnabled() and self._look in ("plain", "primary"):
            return theme.sunken, theme.border, theme.muted
        if not self.isEnabled():
            return "transparent", "transparent" if self._look == "segment" else theme.border, theme.muted
        if self._look == "primary":
            return theme.accent, theme.text if self.hasFocus() else theme.accent, theme.on_accent
        if self._look == "segment" and self.isChecked():
            return theme.surface, theme.accent if self.hasFocus() else theme.border_strong, theme.accent
        if self.isChecked():
            strong, soft = theme.of_verdict(self._tone)
            return soft, theme.text if self.hasFocus() else strong, strong
        at_rest = {"quiet": (theme.surface, theme.border), "segment": ("transparent", "transparent")}
        fill, border = at_rest.get(self._look, (theme.surface, theme.border_strong))
        return (
            theme.hover if self.underMouse() else fill,
            theme.accent if self.hasFocus() else border,
            theme.text,
        )

    def _font(self) -> QFont:
        font = self.font()
        font.setWeight(
            QFont.Weight.DemiBold if self._look in ("outlined", "primary") else QFont.Weight.Normal
        )
        return font

    def _key_font(self) -> QFont:
        font = self.font()
        font.setPixelSize(TEXT_SMALL)
        return font

    def _key_width(self) -> int:
        return max(16, QFontMetrics(self._key_font()).horizontalAdvance(self.key) + GRID)

    def _decoration_width(self) -> int:
        return (0 if self.icon().isNull() else _ICON + _GAP) + (self._key_width() + _GAP if self.key else 0)


def segments(*views: KeyButton) -> QFrame:
    """Buttons of which one is always on, as a single control."""
    made = frame("well", row(*views, gap=0, margin=2))
    made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return made
