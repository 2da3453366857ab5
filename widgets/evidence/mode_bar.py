"""Over the evidence: a button for each way to look at it, and a menu of what is seldom needed."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QMenu, QWidget

from ...judge.pages import Viewport
from ..actions import KeyAction, Keymap
from ..controls import button, icon_button, row
from ..key_button import KeyButton, segments
from ..theme.tokens import GRID

_MODES = {"recorded": "Recorded", "page": "Full page", "live": "Live", "compare": "Compare"}
_HEADING_WIDTH = 22 * GRID
"""The heading gives way down to this, so that a screen with references still fits a laptop."""


class ModeBar(QFrame):
    """`actions` has `view.MODE` for each mode, and `zoom.fit`. `menu` gives the menu's sections."""

    def __init__(
        self,
        heading: QWidget,
        keymap: Keymap,
        actions: Mapping[str, KeyAction],
        menu: Callable[[], Sequence[Sequence[KeyAction]]],
    ) -> None:
        super().__init__()
        self.setProperty("role", "top-bar")
        self._keymap, self._actions, self._menu = keymap, actions, menu
        self._zoom = button("100%", actions["zoom.fit"].run, role="quiet")
        self._zoom.setAccessibleName("Fit, or actual size")
        self._width = button("", actions["width.next"].run, role="quiet")
        self._width.setAccessibleName("Next width")
        self._width.setStyleSheet("font-weight: 600")
        self._more = icon_button("dots-three-bold", "Widths, comparing and the site", self._open_menu)
        self._buttons = {mode: self._button(text, actions[f"view.{mode}"]) for mode, text in _MODES.items()}
        self._modes = segments(*self._buttons.values())
        layout = row(heading, self._width, self._zoom, self._modes, self._more, gap=2, margin=GRID)
        layout.setStretch(0, 1)
        heading.setMinimumWidth(_HEADING_WIDTH)
        self._layout = layout
        self._guest: QWidget | None = None
        self.setLayout(layout)

    def show_mode(self, mode: str, width: Viewport | None) -> None:
        for name, made in self._buttons.items():
            made.setVisible(bool(self._actions[f"view.{name}"].when()))
            made.setChecked(name == mode)
        self._zoom.setVisible(mode != "live")
        self._modes.show()
        self._more.show()
        if self._guest:
            self._guest.hide()
        self._width.setVisible(width is not None)
        self._width.setText(f"{width.width_px} px" if width else "")

    def show_instead(self, controls: QWidget) -> None:
        """Put a view's own controls in place of these, until `show_mode`."""
        for own in (self._width, self._zoom, self._modes, self._more):
            own.hide()
        if controls is not self._guest:
            self._guest = controls
            self._layout.addWidget(controls)
        controls.show()

    def show_zoom(self, zoom: float) -> None:
        self._zoom.setText(f"{zoom:.0%}")

    def _button(self, text: str, action: KeyAction) -> KeyButton:
        made = KeyButton.of(self._keymap, action, text, look="segment")
        made.setMinimumWidth(made.sizeHint().width())
        return made

    def _open_menu(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for section in self._menu():
            menu.addSeparator()
            for action in section:
                if action.listed and action.when():
                    text = f"{action.title}\t{self._keymap.hint(action)}".replace("&", "&&")
                    menu.addAction(text, action.run)
        corner = self._more.mapToGlobal(self._more.rect().bottomRight())
        menu.popup(corner + QPoint(-menu.sizeHint().width(), GRID // 2))
