"""Over the live page: whether it can be trusted, what it was refused, and who has the keyboard."""

from collections.abc import Mapping

from PySide6.QtWidgets import QFrame, QToolButton, QWidget

from ...judge.wording import counted
from ..actions import KeyAction, Keymap
from ..controls import STRETCH, ElidedLabel, icon_button, label, row, set_role, tooltip
from ..key_button import KeyButton
from ..theme.icons import icon
from ..theme.tokens import GRID

_ICONS = {
    "plain": ("browser", "muted"),
    "working": ("hourglass-medium", "muted"),
    "matches": ("check-circle-fill", "yes"),
    "nearly": ("check-circle", "yes"),
    "differs": ("warning-fill", "partial"),
    "warning": ("warning-fill", "partial"),
}


class LiveBar(QFrame):
    def __init__(self, keymap: Keymap, actions: Mapping[str, KeyAction], controls: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "top-bar")

        def key_button(text: str, action_id: str) -> KeyButton:
            action = actions[action_id]
            made = KeyButton.of(keymap, action, text, look="quiet")
            made.setMinimumWidth(made.sizeHint().width())
            return made

        self.has_differences = False
        self._icon, self._status = QToolButton(), ElidedLabel()
        self._icon.setProperty("role", "tight")
        self._icon.setFocusPolicy(self._status.focusPolicy())
        self._where = key_button("Show where", "view.compare")
        self._issues = key_button("", "site.issues")
        self._issues.setIcon(icon("warning-circle", "partial"))
        self._steps, self._keyboard = label(role="badge"), label("F6 leaves the page", "small")
        self._steps.setToolTip(tooltip("What you do here is kept with your answer, and can be played again."))
        self._keyboard.setAccessibleName("The page has the keyboard. F6 leaves it")
        again = actions["live.again"]
        self._again = icon_button("play", f"{again.title} ({keymap.hint(again)})", again.run)
        left = (controls, self._icon, self._status, self._where)
        right = (self._keyboard, self._steps, self._issues, self._again, key_button("Reset", "live.reset"))
        self.setLayout(row(*left, STRETCH, *right, gap=6, margin=(GRID + GRID // 2, 2)))
        for part in (self._where, self._issues, self._steps, self._keyboard):
            part.hide()

    def say(self, state: str, text: str) -> None:
        self.has_differences = state in ("nearly", "differs")
        self._icon.setIcon(icon(*_ICONS[state]))
        self._icon.setVisible(bool(text))
        self._status.setText(text)
        self._status.setToolTip(tooltip(text))
        set_role(self._status, "strong" if state in ("matches", "nearly", "differs") else "body")
        self._where.setVisible(self.has_differences)

    def show_issues(self, summary: str) -> None:
        self._issues.setText(summary)
        self._issues.setAccessibleName(summary)
        self._issues.setMinimumWidth(self._issues.sizeHint().width())
        self._issues.setVisible(bool(summary))

    def show_steps(self, count: int) -> None:
        self._steps.setText(f"● {counted(count, 'step')}")
        self._steps.setVisible(count > 0)

    def show_keyboard(self, is_held: bool) -> None:
        self._keyboard.setVisible(is_held)

    def offer_rerun(self, is_offered: bool) -> None:
        self._again.setVisible(is_offered)
