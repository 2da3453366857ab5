"""Beside the evidence: the brief, people's answers, and the ruling that is being made."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QSizePolicy

from ...app.teams.adjudication import Dispute
from ...app.teams.disputes import ListedDispute
from ...judge.causes import NOT_LOADED, SITE_FAILED, TESTER_FAILED
from ...judge.questions import Question
from ...judge.teamwork import Ruling
from ...judge.wording import counted
from ..actions import KeyAction, Keymap
from ..controls import STRETCH, ElidedLabel, column, frame, label, row, scrolling, set_role
from ..evidence.brief import BriefView
from ..evidence.step_list import StepList
from ..evidence.turn_bar import TurnBar
from ..form.form import Form
from ..key_button import KeyButton, Look
from ..messages import Banner
from ..review.panel import WIDTH, height_at_width, height_wanted
from ..theme.tokens import GRID
from .columns import Columns, in_short
from .state import Choice

_LEAST_STEPS = 12 * GRID


class RulingPanel(QFrame):
    """Nothing is chosen at first, unless there is a ruling in force."""

    edited = Signal()

    def __init__(self, keymap: Keymap, actions: Mapping[str, KeyAction], turn_bar: TurnBar) -> None:
        super().__init__()
        self.setProperty("role", "side")
        self.setFixedWidth(WIDTH)
        self._question: Question | None = None
        self.value: Any = None
        self.cause = ""
        self.is_faulty = False
        self.brief, self.form, self.banner, self.status = (
            BriefView(),
            Form(keymap),
            Banner(),
            ElidedLabel(role="small"),
        )
        self._standing, self.columns = label(role="small", wrap=True), Columns()
        self.reason = QLineEdit(placeholderText=f"Reason ({keymap.hint(actions['reason'])})")
        self.reason.setAccessibleName("Reason")

        def button(text: str, action_id: str, look: Look = "quiet") -> KeyButton:
            return KeyButton.of(keymap, actions[action_id], text, look=look)

        self._causes = {
            SITE_FAILED: button("Site failed", "cause.site"),
            TESTER_FAILED: button("Testing agent failed", "cause.tester"),
            NOT_LOADED: button("Could not load", "cause.loading"),
        }
        site, tester, loading = self._causes.values()
        self._faulty = button("Faulty test case", "faulty")
        rule = button("Rule", "submit", "primary")
        rule.setMinimumWidth(rule.sizeHint().width())
        bottom = column(
            self.reason,
            row(site, tester, STRETCH, gap=GRID // 2),
            row(loading, self._faulty, STRETCH, gap=GRID // 2),
            self.banner,
            GRID // 2,
            row(self.status, STRETCH, rule),
            gap=GRID // 2,
        )
        bottom.setContentsMargins(2 * GRID, 0, 2 * GRID, 12)
        self._areas = brief, answers, form = [
            scrolling(column(*parts, STRETCH, margin=(2 * GRID, 10), gap=6))
            for parts in ([self.brief], [self._standing, self.columns], [self.form])
        ]
        self.steps, self._steps_rule, self._turn_bar = StepList(turn_bar), frame("rule"), turn_bar
        self._bottom = bottom
        layout = column(
            brief, frame("rule"), answers, frame("rule"), form, self._steps_rule, self.steps, gap=0
        )
        self.steps.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        layout.setStretchFactor(self.steps, 1)
        for area in self._areas:
            area.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            area.viewport().installEventFilter(self)
            layout.setStretchFactor(area, 1)
        layout.addStretch(0)
        layout.addLayout(bottom)
        self.setLayout(layout)
        self.form.current_changed.connect(lambda current: form.ensureWidgetVisible(current, 0, GRID))
        self.form.answered.connect(lambda _, value: self.choose(value))

    def show_dispute(self, dispute: Dispute, listed: ListedDispute, *, keep_edits: bool) -> None:
        self._question = dispute.question
        self.brief.show_evidence(dispute.evidence)
        self.form.set_questions([dispute.question])
        self._standing.setText(_standing(dispute, listed))
        set_role(self._standing, "strong" if dispute.stale or dispute.faulty else "small")
        for cause, made in self._causes.items():
            applies = dispute.evidence.has_tester if cause == TESTER_FAILED else dispute.evidence.is_test
            is_ruled = dispute.ruling is not None and dispute.ruling.cause == cause
            made.setVisible(cause == NOT_LOADED or applies or is_ruled)
        if not keep_edits:
            ruling = dispute.ruling
            self.value, self.cause = (ruling.value, ruling.cause) if ruling else (None, "")
            self.reason.setText(ruling.reason if ruling else "")
            for area in self._areas:
                area.verticalScrollBar().setValue(0)
        self._show_choice()
        self._share_height()

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._share_height()
        return handled

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show):
            self._share_height()
        return False

    def bring_back(self, mine: Choice) -> None:
        self.value, self.cause = mine.value, mine.cause
        self.reason.setText(mine.reason)
        self._show_choice(is_faulty=mine.is_faulty)

    def offers(self, cause: str) -> bool:
        return not self._causes[cause].isHidden()

    def choose(self, value: Any, cause: str | None = None) -> None:
        if self._question:
            self.value = None if value is None else self._question.check(value, unfinished=True)
            cause = self.cause if cause is None else cause
            self.cause = "" if cause == NOT_LOADED else cause
            self._show_choice()

    def toggle_cause(self, cause: str) -> None:
        self.cause = "" if cause == self.cause else cause
        if self.cause == NOT_LOADED:
            self.value = None
        self._show_choice()

    def toggle_faulty(self) -> None:
        self.value, self.cause = None, ""
        self._show_choice(is_faulty=not self.is_faulty)

    def _share_height(self) -> None:
        """The three parts share the height evenly. What none of them needs goes to the steps."""
        for area in self._areas:
            area.setMaximumHeight(height_wanted(area))
        needed = sum(area.maximumHeight() + 1 for area in self._areas) + height_at_width(self._bottom)
        free = self.height() - needed
        has_steps = self._turn_bar.steps.is_run and free >= _LEAST_STEPS
        self.steps.setMaximumHeight(max(0, free))
        if self.steps.isHidden() == has_steps:
            self.steps.setVisible(has_steps)
        self._steps_rule.setVisible(has_steps)

    def _show_choice(self, *, is_faulty: bool = False) -> None:
        self.is_faulty = is_faulty
        self._faulty.setChecked(is_faulty)
        self.banner.hide()
        if self._question:
            self.form.show_answers({self._question.name: self.value})
        for cause, made in self._causes.items():
            made.setChecked(cause == self.cause)
        self.edited.emit()


def _verdict(dispute: Dispute, ruling: Ruling) -> str:
    answer = "" if ruling.value is None else in_short(dispute.question, ruling.value)
    return ", ".join(filter(None, (answer, ruling.cause)))


def _standing(dispute: Dispute, listed: ListedDispute) -> str:
    parts = ["People disagree." if listed.severity else "People agree; this item was drawn as an audit."]
    if dispute.ruling:
        parts = [f"Ruled: {_verdict(dispute, dispute.ruling)}."]
    elif len(dispute.rulings) > 1:
        each_one = (_verdict(dispute, e) + (e.reason and f" (“{e.reason}”)") for e in dispute.rulings)
        parts = [f"Merged copies have different rulings: {'; '.join(each_one)}. None counts until you rule."]
    elif dispute.rulings:
        parts = [
            f"The ruling “{_verdict(dispute, dispute.rulings[0])}” is stale: an answer has changed since."
        ]
    if dispute.faulty:
        parts.append("{by} has left this test case out as faulty: “{reason}”.".format(**dispute.faulty))
    if listed.awaited:
        parts.append(f"Still to come: {counted(listed.awaited, 'answer')}, which will make a ruling stale.")
    return " ".join(parts)
