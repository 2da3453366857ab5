"""Saying what happened, or what to do next, without a dialog."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from .controls import STRETCH, Glyph, button, column, frame, icon_button, label, row, set_role
from .theme.icons import icon
from .theme.tokens import GRID

Tone = Literal["info", "warning", "error"]
_ICONS = {"info": ("info", "accent"), "warning": ("warning", "partial"), "error": ("warning-octagon", "no")}


class Banner(QFrame):
    """Hidden until it has something to say; then it stays until it is dismissed or hidden."""

    def __init__(self) -> None:
        super().__init__()
        self._text = label(wrap=True)
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._remedy: Callable[[], object] | None = None
        self._button = button("", lambda: self._remedy and self._remedy())
        self._mark, dismiss = Glyph(icon(*_ICONS["info"]), 18), icon_button("x", "Dismiss", self.hide)
        layout = row(self._mark, self._text, self._button, dismiss, margin=(GRID, GRID // 2))
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.hide()

    def say(
        self, text: str, tone: Tone = "info", *, remedy: tuple[str, Callable[[], object]] | None = None
    ) -> None:
        self._text.setText(text)
        name, self._remedy = remedy or ("", None)
        self._button.setVisible(remedy is not None)
        self._button.setText(name)
        self._button.setAccessibleName(name)
        self._mark.set_icon(icon(*_ICONS[tone]))
        set_role(self, f"banner-{tone}")
        self.show()

    def add_warning(self, text: str) -> None:
        """Below what it says already, which keeps its button."""
        if text not in (said := self.text()):
            remedy = (self._button.text(), self._remedy) if self._remedy and said else None
            self.say(f"{said}\n{text}".strip(), "warning", remedy=remedy)

    def error(self, text: str) -> None:
        self.say(text, "error")

    def text(self) -> str:
        return "" if self.isHidden() else self._text.text()


class EmptyState(QWidget):
    """Why a screen is empty, and the buttons for what to do next."""

    def __init__(self, icon_name: str, title: str, text: str, *buttons: QPushButton) -> None:
        super().__init__()
        tile = frame("tile", column(Glyph(icon(icon_name, "accent"), 4 * GRID), margin=12))
        self._title, self._text = label(title, "title"), label(text, "muted", wrap=True)
        self._text.setFixedWidth(56 * GRID)
        for part in (self._title, self._text):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        centred = (row(STRETCH, self._text, STRETCH), GRID, row(STRETCH, *buttons, STRETCH))
        self.setLayout(column(STRETCH, row(STRETCH, tile, STRETCH), GRID, self._title, *centred, STRETCH))

    def say(self, title: str, text: str) -> None:
        self._title.setText(title)
        self._text.setText(text)
