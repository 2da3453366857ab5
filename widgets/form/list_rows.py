"""Rows whose answer is a list: boxes, or problems with their severities."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QMenu

from ...judge.questions import PenaltiesQuestion, Question
from ..actions import Keymap
from ..controls import STRETCH, ElidedLabel, button, clear, column, icon_button, row, tooltip
from ..key_button import KeyButton
from ..theme.tokens import GRID
from .rows import QuestionRow


class BoxesRow(QuestionRow):
    """Lists the boxes; they are drawn on the evidence."""

    def __init__(self, question: Question, keymap: Keymap) -> None:
        super().__init__(question, keymap)
        key = keymap.hint_of("box.begin")
        self._boxes: list[dict[str, Any]] = []
        self._list = column(gap=0)
        self.heading.addWidget(KeyButton("Draw", key, self.draw_requested.emit, look="quiet"))
        self.setLayout(column(self.heading, self._list, gap=0))

    def show_value(self, value: Any) -> None:
        if (boxes := value or []) == self._boxes:
            return
        self._boxes = boxes
        self._title.setText(f"{self.question.heading} ({len(boxes)})" if boxes else self.question.heading)
        clear(self._list)
        for index, box in enumerate(boxes):
            name = box.get("label") or f"Box {index + 1}"
            pick = button(name, partial(self.box_picked.emit, index), icon_name="bounding-box", role="quiet")
            turn = f" on turn {box['turn'] + 1}" if isinstance(box.get("turn"), int) else ""
            place = ElidedLabel(
                f"{box['w']:.0f} × {box['h']:.0f} at {box['x']:.0f}, {box['y']:.0f}{turn}", "small"
            )
            relabel = icon_button("tag", "Change the label", partial(self._offer_labels, index))
            relabel.setEnabled(bool(self.question.options))
            delete = icon_button(
                "trash", "Delete the box", partial(self._replace, index, None, "box deletion")
            )
            self._list.addLayout(row(pick, place, STRETCH, relabel, delete, gap=0))

    def _offer_labels(self, index: int) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for option in self.question.options:
            relabelled = {**self._boxes[index], "label": option}
            menu.addAction(option.replace("&", "&&"), partial(self._replace, index, relabelled, "box label"))
        menu.popup(self.cursor().pos())

    def _replace(self, index: int, box: dict[str, Any] | None, what: str) -> None:
        self.changed.emit([*self._boxes[:index], *([box] if box else []), *self._boxes[index + 1 :]], what)


class PenaltiesRow(QuestionRow):
    """Lists the problems. One may have a box, which is drawn on the evidence."""

    question: PenaltiesQuestion

    def __init__(self, question: Question, keymap: Keymap) -> None:
        super().__init__(question, keymap)
        self._problems: list[dict[str, Any]] = []
        self._list = column(gap=GRID // 2)
        self.heading.addWidget(
            icon_button("bounding-box", "Draw problems as boxes", self.draw_requested.emit)
        )
        self.heading.addWidget(button("Add", self._add, icon_name="plus", role="quiet"))
        self.setLayout(column(self.heading, self._list, gap=GRID // 2))

    def show_value(self, value: Any) -> None:
        if (problems := value or []) == self._problems:
            return
        self._problems = problems
        self._show_total()
        clear(self._list)
        for index, problem in enumerate(problems):
            severity = QComboBox()
            severity.setAccessibleName("Severity")
            severity.addItems(self.question.options)
            for place, meaning in enumerate(self.question.levels):
                hint = tooltip(f"Costs {self.question.penalties[place]:g}. {meaning}")
                severity.setItemData(place, hint, Qt.ItemDataRole.ToolTipRole)
            severity.setCurrentText(problem["severity"])
            severity.textActivated.connect(partial(self._edit, index, "severity"))
            text = QLineEdit(problem["text"], placeholderText="What is wrong")
            text.setAccessibleName("What is wrong")
            text.textEdited.connect(partial(self._edit, index, "text"))
            picture, name = ("crosshair", "Show its box") if "box" in problem else ("bounding-box", "Box it")
            box = icon_button(picture, name, partial(self.box_picked.emit, index))
            delete = icon_button("trash", "Delete", partial(self._delete, index))
            self._list.addLayout(row(severity, text, box, delete, gap=4))

    def _show_total(self) -> None:
        total = f" (−{self.question.penalty_total(self._problems):g})" if self._problems else ""
        self._title.setText(self.question.heading + total)

    def _add(self) -> None:
        self.changed.emit(
            [*self._problems, {"severity": self.question.options[0], "text": ""}], "new problem"
        )

    def _edit(self, index: int, field: str, value: str) -> None:
        # Kept here first, so that the echo does not rebuild the field that is being typed in.
        self._problems = [
            {**old, field: value} if n == index else old for n, old in enumerate(self._problems)
        ]
        self._show_total()
        self.changed.emit(self._problems, "text")

    def _delete(self, index: int) -> None:
        self.changed.emit([old for n, old in enumerate(self._problems) if n != index], "problem deletion")
