"""The narrow column that switches between workspaces."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QFrame, QMenu, QToolButton

from ..actions import Keymap
from ..controls import STRETCH, column, icon_button, tooltip
from ..theme.icons import application_icon, icon
from ..theme.tokens import GRID
from .workspaces import WorkspaceEntry


class Rail(QFrame):
    chosen = Signal(str)
    action_requested = Signal(str)

    def __init__(self, entries: Sequence[WorkspaceEntry], keymap: Keymap) -> None:
        super().__init__()
        self.setProperty("role", "rail")
        self.setFixedWidth(9 * GRID)
        self._group = QButtonGroup(self)
        self._buttons: dict[str, QToolButton] = {}
        for entry in entries:
            go = entry.action(self.chosen.emit)
            made = self._button(entry.icon, entry.title, f"{entry.title} ({keymap.hint(go)})")
            made.setCheckable(True)
            made.clicked.connect(go.run)
            self._group.addButton(made)
            self._buttons[entry.name] = made
        self.menu, home = QMenu(self), self._button("list", "", "Main menu")
        home.setMenu(self.menu)
        home.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        home.setIcon(application_icon())
        home.setIconSize(QSize(28, 28))
        self._rater = self._action("rater.change", "user-circle", "You", "Grade as someone else")
        search_key, sheet_key = keymap.hint_of("help.actions"), keymap.hint_of("help.keys")
        search = self._action("help.actions", "magnifying-glass", search_key, "Search all actions")
        keys = self._action("help.keys", "keyboard", "Keys", f"Keys and guidelines ({sheet_key})")
        parts = (home, GRID, *self._buttons.values(), STRETCH, search, keys, self._rater)
        self.setLayout(column(*parts, gap=0, margin=(GRID // 2, GRID)))

    def show_current(self, name: str) -> None:
        self._buttons[name].setChecked(True)

    def show_rater(self, name: str, *, is_fixed: bool = False) -> None:
        shown = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, 8 * GRID)
        self._rater.setText(shown.replace("&", "&&"))
        self._rater.setEnabled(not is_fixed)
        self._rater.setToolTip(tooltip(f"Grading as {name}." + ("" if is_fixed else " Click to change.")))

    def _action(self, action_id: str, icon_name: str, text: str, name: str) -> QToolButton:
        made = self._button(icon_name, text, name)
        made.clicked.connect(lambda: self.action_requested.emit(action_id))
        return made

    def _button(self, icon_name: str, text: str, name: str) -> QToolButton:
        made = icon_button(icon_name, name)
        made.setProperty("role", "rail")
        made.setIcon(icon(icon_name, checked="accent"))
        made.setIconSize(QSize(20, 20))
        made.setFixedWidth(8 * GRID - 1)
        if text:
            made.setText(text)
            made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        return made
