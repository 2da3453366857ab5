"""The panel of items that a bar or a cell opens, with the judge's reasons beside people's."""

from collections.abc import Callable
from functools import partial
from string import digits

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QSizePolicy, QWidget

from ...app.document.blocks import LinkedItems
from ...app.results import reasons
from ...app.results.reasons import ExplainedAnswer, ExplainedItem
from ...app.review.queue import Queue
from ...judge.judgments import Secret
from ...judge.questions import Question
from ...judge.system_colours import SystemColours
from ...judge.wording import counted
from ..blindness import record_shown
from ..bridge import Latest
from ..citing_label import citing_label
from ..controls import (
    STRETCH,
    ElidedLabel,
    Glyph,
    NameLabel,
    button,
    clear,
    column,
    frame,
    icon_button,
    label,
    row,
    scrolling,
    tooltip,
)
from ..desk import Desk
from ..theme.icons import verdict_icon
from ..theme.system_marks import SystemDot
from ..theme.tokens import GRID

PAGE = 20
_LONGEST_TEXT = 400


class CasesPanel(QFrame):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setProperty("role", "side")
        self.setFixedWidth(54 * GRID)
        self._desk, self._reads = desk, Latest(desk.bridge, self)
        self.system_colours = SystemColours()
        self._target: LinkedItems | None = None
        self._item_ids: tuple[str, ...] = ()
        self._tells: tuple[Secret, ...] = ()
        self._title, self._count = label("", "strong", wrap=True), label("", "small")
        self._review = button("Open in Review", self._open, role="primary")
        self._list, self._more = column(), button("Show more", self._read_more)
        self._area = scrolling(column(self._list, self._more, STRETCH, margin=(2 * GRID, 0)))
        top = row(self._title, icon_button("x", "Close the items (Esc)", self.hide))
        top.setStretch(0, 1)
        self.setLayout(
            column(column(top, row(self._count, STRETCH, self._review), margin=2 * GRID), self._area, gap=0)
        )
        self.hide()

    def show_target(self, target: LinkedItems) -> None:
        self._target, self._item_ids = target, tuple(target.sheet.items.ids[target.places()])
        self._tells = reasons.told_by(target)
        self._title.setText(target.title)
        self._count.setText(counted(len(self._item_ids), "item"))
        self._review.setEnabled(bool(self._item_ids))
        clear(self._list)
        self._area.verticalScrollBar().setValue(0)
        self._read_more()
        self.show()

    def _read_more(self) -> None:
        if (target := self._target) is not None:
            self._more.hide()
            store, places = self._desk.store, target.places()[self._list.count() :][:PAGE]
            self._reads.read(lambda: reasons.cases(store, target.sheet, places, target.judges), self._record)

    def _record(self, cases: list[ExplainedItem]) -> None:
        shown = {case.item_id: case.secrets(self._desk.rater).union(self._tells) for case in cases}
        record_shown(self._desk, shown, partial(self._add, self._item_ids, cases), owner=self)

    def _add(self, item_ids: tuple[str, ...], cases: list[ExplainedItem]) -> None:
        if self._target is None or item_ids is not self._item_ids:  # another has been opened meanwhile
            return
        for case in cases:
            self._list.addWidget(self._case(case, self._target.sheet.question))
        self._more.setVisible(self._list.count() < len(self._item_ids))

    def _case(self, case: ExplainedItem, question: Question) -> QWidget:
        title = row(
            SystemDot(self.system_colours, case.system),
            NameLabel(case.title),
            STRETCH,
            icon_button("arrow-square-out", "Review this item", lambda: self._open(case.item_id)),
        )
        people = f"People: {case.reference or ('unresolved' if case.people else 'not graded')}"
        sides = row(gap=2 * GRID)
        go_to = partial(self._open, case.item_id)
        for heading, opinions in ((people, case.people), ("Judge", case.judges)):
            sides.addLayout(_side(heading, opinions, question, case.turn_count, go_to), 1)
        text = [label(_short(case.text, 160), "muted", wrap=True)] if case.text else []
        return frame("well", column(title, *text, GRID // 2, sides, gap=2, margin=(12, GRID)))

    def _open(self, start: str | None = None, turn: int | None = None) -> None:
        if self._target is not None:
            question = self._target.sheet.question.name
            self._desk.review(
                Queue(self._target.title, self._item_ids, question, "picked", tells=self._tells),
                start=start,
                turn=turn,
            )


def _side(
    heading: str,
    opinions: list[ExplainedAnswer],
    question: Question,
    turn_count: int,
    go_to: Callable[[int], None],
) -> QLayout:
    side = column(label(heading, "section", wrap=True), gap=2)
    for opinion in opinions:
        shape, rater = verdict_icon(question.verdict(opinion.answer)), NameLabel(opinion.rater, "small")
        said = row(
            *([Glyph(shape, 14)] if shape else []), ElidedLabel(opinion.answer, "strong"), rater, gap=4
        )
        rater.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        said.setStretchFactor(rater, 1)
        side.addSpacing(GRID // 2)
        side.addLayout(said)
        if opinion.why:
            why = citing_label(_short(opinion.why, _LONGEST_TEXT), "small", turn_count, go_to)
            why.setTextInteractionFlags(
                why.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByMouse
            )
            why.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            why.setToolTip(tooltip(opinion.why) if len(opinion.why) > _LONGEST_TEXT else "")
            side.addWidget(why)
    side.addStretch(1)
    return side


def _short(text: str, most: int) -> str:
    """It never ends in a number, since half of "turn 12" would be a link to turn 1."""
    return text if len(text) <= most else text[:most].rstrip(digits).rstrip() + "…"
