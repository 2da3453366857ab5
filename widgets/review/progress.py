"""Where the grader is in the queue, and their last few grades."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QIcon, QResizeEvent
from PySide6.QtWidgets import QProgressBar, QToolButton, QWidget

from ...app.review.route import Route
from ...app.review.sheet import ItemSheet
from ..actions import Keymap
from ..controls import STRETCH, ElidedLabel, icon_button, label, row, tooltip
from ..theme.icons import icon, verdict_icon
from ..theme.tokens import GRID

RECENT = 10
_BAR_WIDTH, _CHIP_WIDTH = 10 * GRID, 18
_COUNTS_WIDTH = 28 * GRID
"""Kept for the buttons and the counts."""


class _Grade(NamedTuple):
    item_id: str
    shape: QIcon
    words: str


class QueueProgress(QWidget):
    stepped = Signal(int)
    item_picked = Signal(str)
    queue_left = Signal()

    def __init__(self, keymap: Keymap) -> None:
        super().__init__()
        self._place, self._left = label(role="strong"), ElidedLabel(role="small")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Items done")
        self._bar.setFixedWidth(_BAR_WIDTH)
        self._leave = icon_button("x", "Back to all my items", self.queue_left.emit)
        self._recent: list[_Grade] = []
        self._chips = [icon_button("circle", "", partial(self._pick, n)) for n in range(RECENT)]
        for chip in self._chips:
            chip.setIconSize(QSize(14, 14))
            chip.setFixedSize(_CHIP_WIDTH, 22)
            chip.setProperty("role", "tight")
            chip.hide()
        back, on = step_buttons("item", keymap, self.stepped.emit)
        trail = row(*self._chips, gap=0)
        self.setLayout(
            row(row(back, self._place, on, gap=2), self._bar, self._left, self._leave, trail, STRETCH)
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def show_place(self, route: Route, index: int, *, is_blind: bool) -> None:
        total, done = len(route.item_ids), len(route.done)
        self._place.setText(f"Item {index + 1:,} of {total:,}" if route.is_whole else "Counting…")
        fill_bar(self._bar, done if route.is_whole else 0, total)
        parts = (
            "" if is_blind else "not blind",
            f"{done:,} done, {total - done:,} left" if route.is_whole else "",
            route.queue.title,
        )
        self._left.setText(" · ".join(filter(None, parts)))
        self._leave.setVisible(route.queue.item_ids is not None or bool(route.queue.tells))

    def add_grade(self, sheet: ItemSheet) -> None:
        self._show_recent(
            [*(each for each in self._recent if each.item_id != sheet.item_id), _grade_of(sheet)][-RECENT:]
        )

    def remove_grade(self, item_id: str) -> None:
        if any(each.item_id == item_id for each in self._recent):
            self._show_recent([each for each in self._recent if each.item_id != item_id])

    def _show_recent(self, grades: list[_Grade]) -> None:
        self._recent = grades
        for chip, grade in zip(self._chips, grades, strict=False):
            chip.setIcon(grade.shape)
            chip.setAccessibleName(grade.words)
            chip.setToolTip(tooltip(grade.words))
        self._fit()

    def _fit(self) -> None:
        """When room is short, the oldest grades go first, and then the bar."""
        spare = self.width() - self._place.sizeHint().width() - _COUNTS_WIDTH - _BAR_WIDTH
        self._bar.setVisible(spare >= 0)
        for place, chip in enumerate(self._chips):
            chip.setVisible(0 < len(self._recent) - place <= spare // _CHIP_WIDTH)

    def _pick(self, place: int) -> None:
        self.item_picked.emit(self._recent[place].item_id)


def fill_bar(bar: QProgressBar, done: int, total: int) -> None:
    """`setValue` alone would paint the window at once, before a new item has been laid out."""
    bar.setUpdatesEnabled(False)
    bar.setRange(0, max(total, 1))
    bar.setValue(done)
    bar.setUpdatesEnabled(True)


def step_buttons(noun: str, keymap: Keymap, step: Callable[[int], object]) -> tuple[QToolButton, QToolButton]:
    back, on = keymap.hint_of("item.back"), keymap.hint_of("item.next")
    return (
        icon_button("caret-left", f"Previous {noun} ({back})", partial(step, -1)),
        icon_button("caret-right", f"Next {noun} ({on})", partial(step, 1)),
    )


def ways_back(keymap: Keymap) -> str:
    """What to say at the end of a queue."""
    back, undo = keymap.hint_of("item.back"), keymap.hint_of("undo")
    return f"{back} goes back to the last, and {undo} undoes."


def grade_in_short(sheet: ItemSheet) -> str:
    given = (sheet.draft.answers.get(question.name) for question in sheet.questions if question.labels)
    return next(
        (str(each) for each in given if each is not None),
        "cannot judge" if sheet.draft.cannot_judge else "done",
    )


def _grade_of(sheet: ItemSheet) -> _Grade:
    grade = grade_in_short(sheet)
    given = (each for each in sheet.questions if each.labels and each.name in sheet.draft.answers)
    shape = verdict_icon(first.verdict(grade) if (first := next(given, None)) else grade)
    shape = shape or icon("prohibit" if sheet.draft.cannot_judge else "circle-fill")
    return _Grade(sheet.item_id, shape, f"{sheet.evidence.title}: {grade}")
