"""Beside the evidence: the brief, the form, the note and the submit button."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtWidgets import QFrame, QLayout, QMenu, QScrollArea, QSizePolicy

from ...app.review.draft import Draft
from ...app.review.sheet import ItemSheet
from ...judge.causes import NOT_LOADED, SITE_FAILED, TESTER_FAILED
from ...judge.questions import Question
from ..actions import KeyAction, Keymap
from ..controls import STRETCH, ElidedLabel, column, frame, row, scrolling, set_role
from ..evidence.brief import BriefView
from ..evidence.step_list import StepList
from ..evidence.turn_bar import TurnBar
from ..form.form import Form
from ..form.rows import TextField
from ..key_button import KeyButton, Look
from ..messages import Banner
from ..theme.tokens import GRID
from .feedback import FeedbackView
from .revealed import RevealedPanel

WIDTH = 46 * GRID
REASONS = (
    NOT_LOADED,
    "the evidence is missing or unclear",
    "the test is unclear",
    "another reason (see the note)",
)
_USUAL_BRIEF, _CROWDED_BRIEF, _START_OF_ANSWER = 21 * GRID, 26 * GRID, 10 * GRID
_USUAL_STEPS, _LEAST_STEPS, _LEAST_OTHERS = 16 * GRID, 9 * GRID, 12 * GRID
_SCROLL_BAR_PX = 12


def offers_cause(sheet: ItemSheet, cause: str) -> bool:
    """One that has been chosen stays on offer, so that it can be taken back."""
    applies = sheet.evidence.has_tester if cause == TESTER_FAILED else sheet.evidence.is_test
    return applies or cause in (each.details.get("cause") for each in (sheet.draft, sheet.saved))


class SidePanel(QFrame):
    """Shows a draft, and says with `edited` what the person wants it to become."""

    edited = Signal(Draft, str)

    def __init__(self, keymap: Keymap, actions: Mapping[str, KeyAction], turn_bar: TurnBar) -> None:
        super().__init__()
        self.setProperty("role", "side")
        self.setFixedWidth(WIDTH)
        self._sheet: ItemSheet | None = None
        self.brief, self.revealed, self.form, self.banner = (
            BriefView(),
            RevealedPanel(),
            Form(keymap),
            Banner(),
        )
        self.feedback, self.steps, self._turn_bar = FeedbackView(), StepList(turn_bar), turn_bar
        self.note = TextField("Note", f"Note ({keymap.hint(actions['note'])})")
        self._status = ElidedLabel(role="small")

        def button(text: str, action_id: str, look: Look = "quiet") -> KeyButton:
            return KeyButton.of(keymap, actions[action_id], text, look=look)

        self._cannot, self._flag = button("Cannot judge", "cannot"), button("Flag", "flag")
        self._reveal, self._site_brief = button("Others", "reveal"), button("Site brief", "brief")
        self._causes = {
            SITE_FAILED: button("Site failed", "cause.site"),
            TESTER_FAILED: button("Testing agent failed", "cause.tester"),
        }
        submit = button("Submit", "submit", "primary")
        submit.setMinimumWidth(submit.sizeHint().width())
        self._top = scrolling(
            column(
                self.brief,
                self.feedback,
                row(self._site_brief, STRETCH),
                STRETCH,
                margin=(2 * GRID, 12),
            )
        )
        self._middle = scrolling(column(self.form, STRETCH, gap=0, margin=(2 * GRID, 12)))
        self._others = scrolling(column(self.revealed, STRETCH, gap=0, margin=(2 * GRID, GRID // 2)))
        bottom = column(
            self.note,
            row(*self._causes.values(), STRETCH, gap=GRID // 2),
            row(self._cannot, self._flag, self._reveal, STRETCH, gap=GRID // 2),
            self.banner,
            GRID // 2,
            row(self._status, STRETCH, submit),
            gap=GRID // 2,
        )
        bottom.setContentsMargins(2 * GRID, GRID // 2, 2 * GRID, 12)
        self._steps_rule = frame("rule")
        parts = (self._top, frame("rule"), self._middle, self._others, self._steps_rule, self.steps, bottom)
        layout = column(*parts, gap=0)
        # The brief and the steps take all that `_share_height` allows them, but insist on none of it.
        for part, stretch in ((self._top, 100), (self._middle, 1), (self.steps, 100)):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            layout.setStretchFactor(part, stretch)
        self._bottom = bottom
        self.setLayout(layout)
        for area in (self._top, self._middle, self._others):
            area.viewport().installEventFilter(self)
        self.form.answered.connect(self._answer)
        self.form.current_changed.connect(lambda current: self._middle.ensureWidgetVisible(current, 0, GRID))
        self.note.textChanged.connect(self._write_note)

    def show_item(self, sheet: ItemSheet) -> None:
        self.brief.show_evidence(sheet.evidence)
        self.form.set_questions(sheet.questions)
        self.revealed.conceal()
        self._site_brief.setVisible(self.brief.has_site_brief)
        for cause, made in self._causes.items():
            made.setVisible(offers_cause(sheet, cause))
        for area in (self._top, self._middle):
            area.verticalScrollBar().setValue(0)

    def show_draft(self, sheet: ItemSheet, *, may_reveal: bool) -> None:
        self._sheet, draft = sheet, sheet.draft
        self.form.show_answers(draft.answers)
        self.note.show_text(draft.note)
        self._cannot.setChecked(bool(draft.cannot_judge))
        self._flag.setChecked(sheet.flagged)
        self.feedback.show_feedback(sheet.feedback)
        self._reveal.setEnabled(may_reveal)
        for cause, made in self._causes.items():
            made.setChecked(draft.details.get("cause") == cause)

    @property
    def status(self) -> str:
        return self._status.text()

    def say(self, text: str, *, urgent: bool = False) -> None:
        self._status.setText(text)
        set_role(self._status, "error" if urgent else "small")

    def offer_reasons(self) -> None:
        if (sheet := self._sheet) is None:
            return
        if sheet.draft.cannot_judge:
            return self._abstain(sheet, "")
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for number, reason in enumerate(REASONS, 1):
            menu.addAction(f"&{number}  {reason.capitalize()}", partial(self._abstain, sheet, reason))
        corner = self._cannot.mapToGlobal(self._cannot.rect().topLeft())
        corner.setY(corner.y() - menu.sizeHint().height())
        menu.popup(corner)
        menu.setActiveAction(menu.actions()[0])

    def answer_not_loaded(self) -> None:
        if sheet := self._sheet:
            self._abstain(sheet, NOT_LOADED)

    def toggle_cause(self, cause: str) -> None:
        if sheet := self._sheet:
            chosen = None if sheet.draft.details.get("cause") == cause else cause
            self.edited.emit(sheet.draft.detailing("cause", chosen), "answer")

    def minimumSizeHint(self) -> QSize:
        return QSize(WIDTH, height_at_width(self._bottom) + _CROWDED_BRIEF + _LEAST_STEPS)

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._share_height()
        return handled

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._share_height()
        return False

    def _share_height(self) -> None:
        """The brief and the form get what they need, and others' answers and the steps share the rest.

        The form starts at one height for most items; a long brief pushes it down if there is room.
        """
        whole = self.height() - height_at_width(self._bottom) - 2
        brief, room = height_wanted(self._top), whole - height_wanted(self._middle)
        height = min(max(brief, _USUAL_BRIEF), room) if room >= _CROWDED_BRIEF else min(brief, _CROWDED_BRIEF)
        if self._turn_bar.steps.is_run:  # a long answer by the agent may scroll, but not what was asked
            asked = brief - self.brief.answer_height(WIDTH - 4 * GRID - _SCROLL_BAR_PX)
            height = min(height, max(min(brief, asked + _START_OF_ANSWER), room - _USUAL_STEPS))
        if others := 0 if self.revealed.isHidden() else height_wanted(self._others):
            height = min(height, max(brief, room - others))
            for_steps = _LEAST_STEPS if self._turn_bar.steps.is_run else 0
            others = min(others, max(room - height - for_steps, _LEAST_OTHERS))
        self._others.setFixedHeight(others)
        room -= others
        has_steps = self._turn_bar.steps.is_run and room - height >= _LEAST_STEPS
        self._top.setMaximumHeight(height)
        self.steps.setMaximumHeight(max(0, room - height))
        if self.steps.isHidden() == has_steps:
            self.steps.setVisible(has_steps)
        self._steps_rule.setVisible(has_steps)

    def _answer(self, question: Question, value: Any, what: str) -> None:
        if self._sheet:
            self.edited.emit(self._sheet.draft.answering(question, value), what)

    def _write_note(self) -> None:
        if self._sheet:
            self.edited.emit(replace(self._sheet.draft, note=self.note.toPlainText()), "note")

    def _abstain(self, sheet: ItemSheet, reason: str) -> None:
        if self._sheet and self._sheet.item_id == sheet.item_id:
            self.edited.emit(self._sheet.draft.abstaining(reason, sheet.questions), "answer")


def height_at_width(layout: QLayout) -> int:
    """At the panel's. A banner's own hint is for a narrow column, and much too tall."""
    return layout.heightForWidth(WIDTH) if layout.hasHeightForWidth() else layout.sizeHint().height()


def height_wanted(area: QScrollArea) -> int:
    """As if it had a scroll bar: one that has appeared makes lines wrap sooner, and would never go."""
    page = area.widget()
    assert page is not None
    return (
        page.heightForWidth(area.width() - _SCROLL_BAR_PX)
        if page.hasHeightForWidth()
        else page.sizeHint().height()
    )
