"""The team's progress: a line for each person."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLayout, QProgressBar

from ...app.document.blocks import NumberFormat, ShownFigure
from ...app.teams import wording
from ...app.teams.overview import Person
from ..choosers import Chooser
from ..controls import STRETCH, NameLabel, button, clear, column, frame, label, row
from ..theme.tokens import GRID
from .label_mix import LabelMix

_SHARE = NumberFormat(0, 100, "%")
_HEADINGS = ("PERSON", "PROGRESS", "ACTIVE TIME", "ANSWERS GIVEN", "AGREES WITH OTHERS", "CONTROL ITEMS")


class PeopleCard(QFrame):
    """The answers to one question are charted at a time: at first, the one that was answered most."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._people: Mapping[str, Person] = {}
        self._reassign: Callable[[str], object] | None = None
        self.question, self._table = Chooser("Answers to"), column()
        self.question.chosen.connect(lambda: self.show_people(self._people, self._reassign))
        heading = row(label("People", "strong"), STRETCH, self.question)
        self.setLayout(column(heading, self._table, margin=2 * GRID))
        self.hide()

    def show_people(self, people: Mapping[str, Person], reassign: Callable[[str], object] | None) -> None:
        self._people, self._reassign = people, reassign
        answered = Counter[str]()
        for person in people.values():
            answered.update({question: sum(counts.values()) for question, counts in person.labels.items()})
        self.question.offer([question for question, _ in answered.most_common()])
        self.question.setVisible(bool(answered))
        self.setVisible(bool(people))
        self._lay_out()

    def _lay_out(self) -> None:
        grid = QGridLayout()
        grid.setHorizontalSpacing(3 * GRID)
        grid.setVerticalSpacing(GRID // 2)
        has_controls = any(person.controls_answered for person in self._people.values())
        headings = _HEADINGS if has_controls else _HEADINGS[:-1]
        for place, heading in enumerate(headings):
            grid.addWidget(label(heading, "section"), 0, place)
        for number, (name, person) in enumerate(self._people.items()):
            line = 2 * number + 2
            grid.addWidget(frame("rule"), line - 1, 0, 1, len(headings) + 1)
            grid.setRowMinimumHeight(line, 6 * GRID)
            for place, cell in enumerate(_cells(name, person, self.question.value)[: len(headings)]):
                grid.addLayout(cell, line, place, Qt.AlignmentFlag.AlignVCenter)
            if self._reassign and person.drafts + person.untouched:
                move = button("Reassign…", partial(self._reassign, name))
                move.setAccessibleName(f"Reassign the open items of {name}")
                grid.addWidget(move, line, len(headings))
        for place, stretch in enumerate((3, 3, 0, 2, 0)):
            grid.setColumnStretch(place, stretch)
        clear(self._table)
        self._table.addLayout(grid)


def tally(person: Person) -> str:
    parts = {
        "answered": person.answered,
        "cannot judge": person.cannot_judge,
        "in draft": person.drafts,
        "untouched": person.untouched,
    }
    return " · ".join(f"{number:,} {what}" for what, number in parts.items() if number)


def progress_of(person: Person) -> QLayout:
    done = person.answered + person.cannot_judge
    bar = QProgressBar(textVisible=False, maximum=max(1, person.items))
    bar.setValue(done)
    bar.setAccessibleName("Items done")
    count = label(f"{done:,} of {person.items:,}", "strong")
    count.setMinimumWidth(12 * GRID)  # so that people's bars begin at one line
    return column(row(count, bar), label(tally(person), "small", wrap=True), gap=2)


def _cells(name: str, person: Person, question: str) -> list[QLayout]:
    def two_lines(value: str, detail: str) -> QLayout:
        if not detail:
            return column(label(value, "muted"))
        return column(label(value, "strong"), label(detail, "small"), gap=2)

    agreement, median = ShownFigure(person.agreement, _SHARE), person.median_ms
    who, counts = NameLabel(name), person.labels.get(question)
    controls = f"{person.controls_right} of {person.controls_answered}" if person.controls_answered else "–"
    return [
        column(who),
        progress_of(person),
        two_lines(wording.duration(person.active_ms), f"median {wording.duration(median)}" if median else ""),
        column(LabelMix(question, counts) if counts else label("–", "muted")),
        two_lines("–" if person.agreement.value is None else agreement.value, agreement.detail),
        two_lines(controls, "right" if person.controls_answered else ""),
    ]
