"""The row for the first wrong turn: one key marks the turn on view, and one gives the cause."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QGridLayout, QWidget

from ...judge.questions import NOTHING_WRONG, Question
from ..actions import KeyAction, Keymap
from ..controls import STRETCH, button, column, row, set_role, tooltip
from ..key_button import KeyButton
from ..theme.tokens import GRID
from .rows import QuestionRow


class WrongTurnRow(QuestionRow):
    shares_keys = False

    def __init__(self, question: Question, keymap: Keymap) -> None:
        super().__init__(question, keymap)
        self._value: Any = None
        self._on_view: int | None = 1
        """The number of the turn on view."""
        self._mark, self._clear = (
            KeyButton.of(keymap, action, text, look="quiet")
            for text, action in zip(
                ("Mark this turn", "Nothing went wrong"), self._turn_actions(), strict=True
            )
        )
        self._marked = button("", self._go_to_marked, icon_name="crosshair", role="quiet")
        self._causes: dict[str, KeyButton] = {}
        self._cause_grid = QWidget()
        grid = QGridLayout(self._cause_grid)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(GRID // 2)
        meanings = dict(zip(question.options, question.levels, strict=False))
        for place, cause in enumerate(question.options):
            action = self._cause_action(cause)
            made = self._causes[cause] = KeyButton.of(keymap, action, cause)
            made.setToolTip(tooltip(meanings.get(cause, cause)))
            made.setAccessibleName(action.title)
            grid.addWidget(made, *divmod(place, 2))
        self.heading.addWidget(self._marked)
        marking = row(self._mark, self._clear, STRETCH, gap=GRID // 2)
        self.setLayout(column(self.heading, marking, self._cause_grid, gap=GRID // 2))
        self.show_value(None)

    def show_value(self, value: Any) -> None:
        self._value = value
        turn, cause = self._turn, value.get("cause") if isinstance(value, dict) else None
        self._marked.setText(f" Turn {turn}")
        self._marked.setAccessibleName(f"Go to turn {turn}")
        self._marked.setVisible(turn is not None)
        self._prompt.setVisible(turn is None)
        self._cause_grid.setVisible(turn is not None)
        self._mark.setChecked(turn is not None and turn == self._on_view)
        self._clear.setChecked(value == NOTHING_WRONG)
        for each, made in self._causes.items():
            made.setChecked(each == cause)

    def show_turn(self, index: int | None) -> None:
        self._on_view = None if index is None else index + 1
        self._mark.setEnabled(index is not None)
        self.setVisible(self._is_asked())
        self.show_value(self._value)

    def action_list(self) -> list[KeyAction]:
        return [*self._turn_actions(), *map(self._cause_action, self.question.options)]

    def set_current(self, is_current: bool) -> None:
        set_role(self._title, "current" if is_current else "strong")

    @property
    def _turn(self) -> int | None:
        return next(iter(self.question.turns(self._value)), None)

    def _is_asked(self) -> bool:
        """An item without turns is spared an optional question about them."""
        return self._on_view is not None or self.question.is_required

    def _turn_actions(self) -> list[KeyAction]:
        return [
            KeyAction(
                "wrong.mark", "Mark the first wrong turn", self._toggle_mark, "M", lambda: self._on_view
            ),
            KeyAction("wrong.none", "Nothing went wrong", self._toggle_nothing, "Shift+M", self._is_asked),
        ]

    def _cause_action(self, cause: str) -> KeyAction:
        run, key = partial(self._give_cause, cause), self.question.key_for(cause)
        return KeyAction(f"cause.{cause}", f"Cause: {cause}", run, key, lambda: self._turn)

    def _toggle_mark(self) -> None:
        """Marking another turn keeps the cause."""
        is_new = self._turn != self._on_view
        kept = self._value if isinstance(self._value, dict) else {}
        self.changed.emit({**kept, "turn": self._on_view} if is_new else None, "wrong turn")
        self.keys_borrowed.emit(is_new)

    def _toggle_nothing(self) -> None:
        self.changed.emit(None if self._value == NOTHING_WRONG else NOTHING_WRONG, "answer")
        self.keys_borrowed.emit(False)

    def _give_cause(self, cause: str) -> None:
        self.changed.emit({"turn": self._turn, "cause": cause}, "answer")
        self.keys_borrowed.emit(False)

    def _go_to_marked(self) -> None:
        if self._turn:
            self.turn_requested.emit(self._turn - 1)
