"""Under the grid: how a new system compares with an old one. Each number filters the grid."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from ....app.results.changes import BETTER, NOT_COMPARED, SAME, WORSE, Changes
from ....app.results.views.changes import finding
from ....judge.system_colours import SystemColours
from ...actions import KeyAction, Keymap
from ...choosers import Chooser, dot_systems
from ...controls import STRETCH, ElidedLabel, row, set_role, tooltip
from ...key_button import KeyButton
from ...theme.tokens import GRID

_WORDS = {BETTER: "better", WORSE: "worse", SAME: "the same", NOT_COMPARED: "not compared"}
_TONES = {BETTER: "YES", WORSE: "NO"}


class ChangesBar(QFrame):
    systems_chosen = Signal()
    kind_chosen = Signal()

    def __init__(self, keymap: Keymap) -> None:
        super().__init__()
        self.setProperty("role", "bottom-bar")
        self.colours = SystemColours()
        self.kind: str | None = None
        """The only kind of case that is wanted."""
        self.old, self.new = Chooser("From"), Chooser("to")
        self.old.box.setAccessibleName("Old system")
        self.new.box.setAccessibleName("New system")
        self._actions = [
            KeyAction(
                f"grid.{kind}",
                f"Only cases that are {words}",
                partial(self._toggle, kind),
                str(key),
                self.isVisible,
            )
            for key, (kind, words) in enumerate(_WORDS.items(), 1)
        ]
        self._buttons = {
            kind: KeyButton.of(keymap, action, "", look="outlined", tone=_TONES.get(kind))
            for kind, action in zip(_WORDS, self._actions, strict=True)
        }
        for made, action in zip(self._buttons.values(), self._actions, strict=True):
            made.setToolTip(tooltip(f"{action.title} ({keymap.hint(action)})"))
        self._finding = ElidedLabel(role="muted")
        parts = self.old, self.new, GRID, *self._buttons.values(), GRID, self._finding, STRETCH
        self.setLayout(row(*parts, margin=(2 * GRID, GRID)))
        for chooser in (self.old, self.new):
            chooser.chosen.connect(self.systems_chosen)

    def action_list(self) -> list[KeyAction]:
        return self._actions

    def offer(self, systems: Sequence[str]) -> tuple[str, str] | None:
        """The old and the new one, if there are two."""
        self.setVisible(len(systems) > 1)
        if len(systems) < 2:
            return None
        self.old.offer(systems)
        self.new.offer([name for name in systems if name != self.old.value])
        for chooser in (self.old, self.new):
            dot_systems(chooser.box, self.colours)
        return self.old.value, self.new.value

    def show_changes(self, found: Changes) -> None:
        for kind, made in self._buttons.items():
            count = int(found.rows[kind].sum())
            made.setText(f"{count:,} {_WORDS[kind]}")
            made.setAccessibleName(made.text())
            made.setChecked(kind == self.kind)
            made.setVisible(kind in (BETTER, WORSE, SAME, self.kind) or count > 0)
        self._finding.setText(finding(found))
        self._finding.setToolTip(tooltip(self._finding.text()))
        set_role(self._finding, "error" if found.is_regression else "muted")

    def _toggle(self, kind: str) -> None:
        self.kind = None if kind == self.kind else kind
        self.kind_chosen.emit()
