"""The controls for one question. A row shows a value and reports the wish for another; it keeps none."""

from functools import partial
from math import ceil
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QLayout, QPlainTextEdit, QWidget

from ...judge.questions import PREFERENCES, VERDICTS, Label, Question
from ..actions import KeyAction, Keymap
from ..controls import STRETCH, ElidedLabel, column, frame, label, row, set_role, tooltip
from ..key_button import KeyButton
from ..theme.icons import verdict_icon
from ..theme.tokens import GRID

_MARKS_BESIDE = 6


class QuestionRow(QWidget):
    changed = Signal(object, str)
    """The value wished for, or None, and what was done."""
    chosen = Signal()
    """A key gave the answer, so the shared keys may move on to the next row."""
    keys_borrowed = Signal(bool)
    """It takes the shared keys for a moment, or gives them back."""
    turn_requested = Signal(int)
    draw_requested = Signal()
    box_picked = Signal(int)
    """Go to the box of this entry of the list, or draw it one."""

    def __init__(self, question: Question, keymap: Keymap) -> None:
        super().__init__()
        self.question = question
        self._title = label(question.heading, "strong")
        self._prompt = ElidedLabel(question.prompt, "small")
        self.heading = row(self._title, self._prompt, STRETCH)
        self.setToolTip(tooltip(question.prompt))
        self.setAccessibleName(question.heading)

    def show_value(self, value: Any) -> None:
        raise NotImplementedError

    def show_turn(self, index: int | None) -> None:
        """The turn on view; None for an item that has no turns."""

    def action_list(self) -> list[KeyAction]:
        """The keys that answer it."""
        return []

    @property
    def shares_keys(self) -> bool:
        """Whether other rows are likely to have the same keys, such as the digits."""
        return True

    def set_current(self, is_current: bool) -> None:
        """Whether it is the row that shared keys, such as the digits, act on."""


class RubricHeading(QuestionRow):
    """Stands above the rows of a rubric's aspects, and shows their mean once all are marked."""

    def __init__(self, question: Question, keymap: Keymap) -> None:
        super().__init__(question, keymap)
        self.rule = frame("rule")
        """Parts it from the question above."""
        self.setLayout(column(self.rule, self.heading))

    def show_value(self, value: Any) -> None:
        is_whole = len(value) == len(self.question.options) if isinstance(value, dict) else value is not None
        mean = f" ({self.question.in_words(value)})" if is_whole else ""
        self._title.setText(self.question.heading + mean)


class ChoiceRow(QuestionRow):
    """A button for each label."""

    _most_per_line, _spacing = 3, GRID

    def __init__(self, question: Question, keymap: Keymap) -> None:
        super().__init__(question, keymap)
        self._value: Label | None = None
        self._is_current = False
        self._meanings = dict(zip(question.labels, question.levels, strict=False))
        self._buttons: dict[Label, KeyButton] = {}
        grid = QGridLayout()
        grid.setSpacing(self._spacing)
        is_verdict = set(question.labels) <= set(VERDICTS)
        per_line = _per_line(question, self._most_per_line)
        for index, each in enumerate(question.labels[:: -1 if is_verdict else 1]):
            made = KeyButton(
                _shown(each),
                keymap.hint(self._action(each)),
                partial(self._click, each),
                icon=verdict_icon(question.verdict(each)),
                tone=question.verdict(each),
            )
            made.setToolTip(tooltip(self._meanings.get(each, "")))
            made.setAccessibleName(f"{question.heading}: {each}")
            grid.addWidget(made, *divmod(index, per_line))
            self._buttons[each] = made
        self._levels = _levels(
            {each: self._meanings[each] for each in self._buttons if each in self._meanings}
        )
        self._whole_prompt = label(question.prompt, "small", wrap=True)
        self.setLayout(self._lay_out(grid))
        self._whole_prompt.hide()
        self._levels.hide()

    def show_value(self, value: Any) -> None:
        if value != self._value:
            self._value = value
            for each, made in self._buttons.items():
                made.setChecked(each == value)

    def action_list(self) -> list[KeyAction]:
        return [self._action(each) for each in self.question.labels]

    @property
    def shares_keys(self) -> bool:
        return self.question.key_for(self.question.labels[0]).isdigit()

    def set_current(self, is_current: bool) -> None:
        if is_current != self._is_current:
            self._is_current = is_current
            set_role(self._title, "current" if is_current else "strong")
            self._levels.setVisible(is_current and bool(self._meanings))
            self._place_prompt()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_prompt()

    def _lay_out(self, buttons: QGridLayout) -> QLayout:
        return column(self.heading, self._whole_prompt, buttons, self._levels, gap=6)

    def _place_prompt(self) -> None:
        """The current row's question is never cut short: if it is long, it goes under the heading."""
        needed = self._title.sizeHint().width() + GRID + self._prompt.sizeHint().width()
        is_below = self._is_current and needed > self.width()
        self._prompt.setVisible(not is_below)
        self._whole_prompt.setVisible(is_below)

    def _click(self, chosen: Label) -> None:
        self.changed.emit(None if chosen == self._value else chosen, "answer")

    def _action(self, answer: Label) -> KeyAction:
        title, key = f"{self.question.heading}: {answer}", self.question.key_for(answer)
        return KeyAction(f"answer.{answer}", title, partial(self._choose, answer), key)

    def _choose(self, answer: Label) -> None:
        self.changed.emit(answer, "answer")
        self.chosen.emit()


class ScaleRow(ChoiceRow):
    _most_per_line, _spacing = 7, GRID // 2
    shares_keys = True


class AspectRow(ScaleRow):
    """A rubric's aspect. A few marks stand beside its name, so that a whole rubric fits the panel."""

    def _lay_out(self, buttons: QGridLayout) -> QLayout:
        if len(self._buttons) > _MARKS_BESIDE or any(each.key for each in self._buttons.values()):
            return super()._lay_out(buttons)
        for each in self._buttons.values():
            each.setFixedWidth(4 * GRID)
        self._title.setWordWrap(True)
        self._title.setMinimumWidth(1)
        self.heading.setStretch(0, 100)
        self.heading.addLayout(buttons)
        return column(self.heading, self._whole_prompt, self._levels, gap=6)

    def _place_prompt(self) -> None:
        self._prompt.hide()
        self._whole_prompt.setVisible(self._is_current and bool(self.question.prompt))


class PreferenceRow(ChoiceRow):
    _most_per_line = 4
    shares_keys = True


def _per_line(question: Question, most: int) -> int:
    """Lines are filled evenly, so that four answers are not three and one."""
    if any(len(str(each)) > 10 for each in question.labels):
        most = 2
    return ceil(len(question.labels) / ceil(len(question.labels) / most))


def _levels(meanings: dict[Label, str]) -> QWidget:
    made = QWidget()
    grid = QGridLayout(made)
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setVerticalSpacing(2)
    grid.setColumnStretch(1, 1)
    for line, (answer, meaning) in enumerate(meanings.items()):
        grid.addWidget(label(_shown(answer), "section"), line, 0, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(label(meaning, "small", wrap=True), line, 1)
    return made


def _shown(answer: Label) -> str:
    return str(answer).capitalize() if answer in (*VERDICTS, *PREFERENCES) else str(answer)


class TextField(QPlainTextEdit):
    """Enter makes a new line and Tab leaves. Undo within it is the text's own."""

    def __init__(self, name: str, placeholder: str, *, lines: int = 2) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.setTabChangesFocus(True)
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 2 * GRID)

    def show_text(self, text: str) -> None:
        if text != self.toPlainText():
            with QSignalBlocker(self):
                self.setPlainText(text)


class TextRow(QuestionRow):
    def __init__(self, question: Question, keymap: Keymap) -> None:
        super().__init__(question, keymap)
        self._field = TextField(question.heading, question.prompt)
        self._field.textChanged.connect(lambda: self.changed.emit(self._field.toPlainText(), "text"))
        self.setLayout(column(self.heading, self._field, gap=6))

    def show_value(self, value: Any) -> None:
        self._field.show_text(value or "")
