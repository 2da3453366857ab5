"""Saying what a table's columns hold, and whether each rater is a person, a model or the ruling."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from ...app.importing.report import KIND_WORDS, ImportReport
from ...judge.wording import counted
from ...storage.formats.label_columns import SINGLE_ROLES
from ..controls import STRETCH, ElidedLabel, NameLabel, clear, column, frame, label, named, row, scrolling
from ..theme.tokens import GRID

_USUAL_ROLES = {
    "item": "Item",
    "answers": "One rater's answers",
    "rater": "Rater's name",
    "value": "Answer",
    "question": "Question",
    "system": "System",
    "cluster": "Task (cluster)",
    "category": "Category",
    "note": "Note",
    "picture": "Picture",
    "instruction": "Instruction",
    "other": "Something else",
}
_ROLES = _USUAL_ROLES | {
    role: role.replace("_", " ").capitalize() for role in SINGLE_ROLES if role not in _USUAL_ROLES
}
_KINDS = {kind: word.capitalize() for kind, word in KIND_WORDS.items()}
_LINES_SHOWN = 100
_LINES_IN_VIEW = 4


class _Line(NamedTuple):
    name: str
    remark: str
    choice: str | None


class TableForm(QWidget):
    """It shows what the preview found, and remembers only what the user changed."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.columns = _ChoiceList("Columns", _ROLES, unique=SINGLE_ROLES, remark_stretch=1)
        self.raters = _ChoiceList("Raters", _KINDS)
        self.columns.changed.connect(self.changed)
        self.raters.changed.connect(self.changed)
        both = row(self.columns, self.raters, gap=2 * GRID, margin=2 * GRID)
        both.setStretch(0, 1)
        both.setStretch(1, 1)
        self.setLayout(column(frame("card", both)))
        self.reset()

    def reset(self) -> None:
        self.columns.chosen.clear()
        self.raters.chosen.clear()
        self.hide()

    def column_headers(self) -> dict[str, list[str]]:
        """By role."""
        chosen = self.columns.chosen
        return {role: [header for header in chosen if chosen[header] == role] for role in chosen.values()}

    def show_report(self, report: ImportReport) -> None:
        raters = [_Line(name, counted(n, "answer"), kind) for (name, kind), n in report.raters.items()]
        columns = [_Line(each.header, each.example, each.role) for each in report.columns]
        self.setVisible(bool(columns or raters))
        self.columns.show_lines(columns)
        self.raters.show_lines(sorted(raters, key=lambda line: (line.name.casefold(), line.name)))


class _ChoiceBox(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """The wheel scrolls the list, and must not change a choice that it passes over."""
        event.ignore()


class _ChoiceList(QWidget):
    changed = Signal()

    def __init__(
        self, title: str, choices: Mapping[str, str], *, unique: Sequence[str] = (), remark_stretch: int = 0
    ) -> None:
        """Only one line can have a choice that is `unique`."""
        super().__init__()
        self.chosen: dict[str, str] = {}
        self.boxes: list[QComboBox] = []
        self._choices, self._unique = choices, unique
        self._shown: list[tuple[str, str]] = []
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(GRID)
        self._grid.setVerticalSpacing(GRID // 2)
        self._grid.setColumnStretch(0, 1)
        self._grid.setColumnStretch(1, remark_stretch)
        self._more = label(role="muted")
        self._area = scrolling(column(self._grid, self._more, STRETCH, gap=0))
        self.setLayout(column(label(title, "section"), self._area, STRETCH, gap=GRID // 2))

    def show_lines(self, lines: Sequence[_Line]) -> None:
        """A choice about a name that has gone is dropped, which is a change."""
        names = {line.name for line in lines}
        if gone := [name for name in self.chosen if names and name not in names]:
            self.chosen = {name: choice for name, choice in self.chosen.items() if name not in gone}
            self.changed.emit()
        open_first = sorted(lines, key=lambda line: line.choice is not None and line.name not in self.chosen)
        shown = (open_first if len(lines) > _LINES_SHOWN else lines)[:_LINES_SHOWN]
        if self._shown != [line[:2] for line in shown]:  # otherwise the focus stays where it is
            self._build(shown)
        for box, line in zip(self.boxes, shown, strict=True):
            box.setCurrentIndex(box.findData(line.choice))
        self._more.setText(f"… and {len(lines) - len(shown):,} more")
        self._more.setVisible(len(lines) > len(shown))
        self.setVisible(bool(lines))

    def _build(self, lines: Sequence[_Line]) -> None:
        clear(self._grid)
        self._shown, self.boxes = [(line.name, line.remark) for line in lines], []
        for place, line in enumerate(lines):
            box = named(_ChoiceBox(placeholderText="Choose…"), line.name)
            for choice, title in self._choices.items():
                box.addItem(title, choice)
            box.activated.connect(lambda _, name=line.name, box=box: self._choose(name, box.currentData()))
            self._grid.addWidget(NameLabel(line.name, "body"), place, 0)
            self._grid.addWidget(ElidedLabel(" ".join(line.remark[:200].split()), "muted"), place, 1)
            self._grid.addWidget(box, place, 2)
            self.boxes.append(box)
        if self.boxes:
            self.boxes[0].ensurePolished()
            pitch = self.boxes[0].sizeHint().height() + self._grid.verticalSpacing()
            in_view = len(lines) if len(lines) <= _LINES_IN_VIEW else _LINES_IN_VIEW + 0.5
            self._area.setFixedHeight(round(in_view * pitch))

    def _choose(self, name: str, choice: str) -> None:
        if choice in self._unique:
            self.chosen = {other: each for other, each in self.chosen.items() if each != choice}
        self.chosen[name] = choice
        self.changed.emit()
