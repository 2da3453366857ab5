"""A row for each question, and the keys that answer them."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ...judge.questions import (
    BoxesQuestion,
    ChoiceQuestion,
    Label,
    PenaltiesQuestion,
    PreferenceQuestion,
    Question,
    RubricQuestion,
    ScaleQuestion,
    TextQuestion,
    WrongTurnQuestion,
)
from ..actions import KeyAction, Keymap, grouped
from ..controls import clear, column
from ..theme.tokens import GRID
from .list_rows import BoxesRow, PenaltiesRow
from .rows import AspectRow, ChoiceRow, PreferenceRow, QuestionRow, RubricHeading, ScaleRow, TextRow
from .wrong_turn_row import WrongTurnRow

_ROWS: dict[type[Question], type[QuestionRow]] = {
    ChoiceQuestion: ChoiceRow,
    ScaleQuestion: ScaleRow,
    RubricQuestion: RubricHeading,
    BoxesQuestion: BoxesRow,
    PenaltiesQuestion: PenaltiesRow,
    TextQuestion: TextRow,
    PreferenceQuestion: PreferenceRow,
    WrongTurnQuestion: WrongTurnRow,
}


class Form(QWidget):
    answered = Signal(object, object, str)
    """The question, the value wished for or None, and what was done."""
    draw_requested = Signal(object)
    box_picked = Signal(object, int)
    turn_requested = Signal(int)
    current_changed = Signal(QWidget)

    def __init__(self, keymap: Keymap) -> None:
        super().__init__()
        self._keymap = keymap
        self._layout = column(gap=GRID + GRID // 2)
        self.setLayout(self._layout)
        self._questions: list[Question] = []
        self._answers: Mapping[str, Any] = {}
        self._rubrics: dict[Question, Question] = {}
        """By the scale of each of their aspects."""
        self._rows: list[QuestionRow] = []
        self._graded: list[QuestionRow] = []
        self._current = 0
        self._lender: int | None = None
        """The row that gets the shared keys back."""
        self._turn: int | None = 0

    def set_questions(self, questions: Sequence[Question]) -> None:
        """Start on the first row that needs the shared keys. The same questions keep their widgets."""
        if list(questions) != self._questions:
            clear(self._layout)
            self._questions = list(questions)
            self._rubrics = {aspect: each for each in questions for aspect in each.rows.values()}
            self._rows = [self._make_row(one) for each in questions for one in (each, *each.rows.values())]
            self._graded = [each for each in self._rows if each.action_list()]
            for each in self._rows:
                self._layout.addWidget(each)
                if isinstance(each, RubricHeading) and each is self._rows[0]:
                    each.rule.hide()
                each.show()
                each.show_turn(self._turn)
        self._lender = None
        self._make_current(next((n for n, each in enumerate(self._graded) if each.shares_keys), 0))

    def show_answers(self, answers: Mapping[str, Any]) -> None:
        self._answers = answers
        for each in self._rows:
            rubric = self._rubrics.get(each.question)
            each.show_value(
                self._marks(rubric).get(each.question.title) if rubric else answers.get(each.question.name)
            )

    def show_turn(self, index: int | None) -> None:
        """The turn on view; None for an item that has no turns."""
        self._turn = index
        for each in self._rows:
            each.show_turn(index)

    def point_at(self, question: Question) -> None:
        """For a rubric, at the first aspect that has no mark."""
        unmarked = (one for aspect, one in question.rows.items() if aspect not in self._marks(question))
        wanted = next(unmarked, question)
        for index, each in enumerate(self._graded):
            if each.question == wanted:
                self._make_current(index)

    def action_list(self) -> list[KeyAction]:
        """Where rows share a key, the current row's action comes first, and so is the one that runs."""
        if not self._graded:
            return []
        from_current = self._graded[self._current :] + self._graded[: self._current]
        question = from_current[0].question
        actions = [
            *(action for each in from_current for action in each.action_list()),
            KeyAction("row.next", "Next rubric row", partial(self._step, 1), "Down", repeats=True),
            KeyAction("row.previous", "Previous rubric row", partial(self._step, -1), "Up", repeats=True),
            KeyAction(
                "row.clear",
                "Clear this row",
                partial(self._wish, question, None, "answer"),
                "Backspace",
            ),
        ]
        return grouped("Answering", actions)

    def _marks(self, rubric: Question) -> Mapping[str, Label]:
        marks = self._answers.get(rubric.name)
        return marks if isinstance(marks, Mapping) else {}

    def _wish(self, question: Question, value: Any, what: str) -> None:
        """An aspect's mark is a change to its rubric's one answer."""
        if rubric := self._rubrics.get(question):
            marks = {**self._marks(rubric), question.title: value}
            question, value = rubric, {k: mark for k, mark in marks.items() if mark is not None} or None
        self.answered.emit(question, value, what)

    def _make_row(self, question: Question) -> QuestionRow:
        made = (AspectRow if question in self._rubrics else _ROWS[type(question)])(question, self._keymap)
        made.changed.connect(partial(self._wish, question))
        made.chosen.connect(partial(self._move_on, made))
        made.keys_borrowed.connect(partial(self._lend_keys, made))
        made.turn_requested.connect(self.turn_requested)
        made.draw_requested.connect(partial(self.draw_requested.emit, question))
        made.box_picked.connect(partial(self.box_picked.emit, question))
        return made

    def _move_on(self, answered: QuestionRow) -> None:
        if answered.shares_keys:
            self.point_at(answered.question)
            self._step(1)

    def _lend_keys(self, borrower: QuestionRow, is_wanted: bool) -> None:
        if is_wanted:
            self._lender = self._current if self._lender is None else self._lender
            self.point_at(borrower.question)
        elif self._lender is not None:
            self._make_current(self._lender)
            self._lender = None

    def _step(self, rows: int) -> None:
        self._make_current(max(0, min(self._current + rows, len(self._graded) - 1)))

    def _make_current(self, index: int) -> None:
        self._current = index
        for place, each in enumerate(self._graded):
            each.set_current(place == index)
        if self._graded:
            self.current_changed.emit(self._graded[index])
