"""Choosing what to ask a judge, seeing what that will take, and watching it run."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from ...app.judging import overview, preview
from ...app.judging.judges import Judge
from ...app.judging.overview import JudgeOverview
from ...app.judging.plan import Scope
from ...app.judging.runs import run_judge
from ...app.review.queue import Queue
from ..actions import KeyAction
from ..controls import STRETCH, button, clear, column, frame, label, row, scrolling
from ..desk import Desk
from ..theme.tokens import GRID
from .fields import titled
from .request_view import RequestView
from .run_panel import RunPanel, Work
from .versions_page import spent, tally

_USUAL = "All but optional boxes and notes"


class RunPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._standing: JudgeOverview | None = None
        self._answers = column()
        self.panel = RunPanel(desk, "Run", "Asking", action_id="judge.run", key="Ctrl+R")
        self.try_action = KeyAction(
            "judge.try", "Try the request shown", self._try_one, "Ctrl+T", self.isVisible
        )
        self.request = RequestView(desk, self.try_action)
        self._so_far = frame("card", column(label("So far", "strong"), self._answers, margin=2 * GRID))
        side = scrolling(column(self._plan_card(), self._so_far, STRETCH, gap=2 * GRID))
        side.setFixedWidth(47 * GRID)
        self.setLayout(row(side, self.request, gap=2 * GRID, margin=2 * GRID))
        self.panel.changed.connect(self._follow_panel)

    def show_standing(self, standing: JudgeOverview) -> None:
        self._standing = standing
        chosen = self._question.currentText()
        self._question.clear()
        self._question.addItems([_USUAL, *standing.questions])
        self._question.setCurrentText(chosen)
        self._show_answers(standing)
        self._offer()

    def _try_one(self) -> None:
        job, desk = self.request.job, self._desk
        if job is None or self._standing is None:
            return
        judge = self._standing.judge

        def show() -> None:
            reveal = partial(overview.reveal, desk.store, job, judge.rater, desk.rater)
            desk.bridge.write(reveal, partial(self.request.show_reply, job), owner=self)

        self.panel.start(self._work(judge, Scope([job.questions[0].name], item_ids=[job.item_id])), show)

    def _plan_card(self) -> QWidget:
        self._question = QComboBox()
        self._limit = QSpinBox(maximum=10**7)
        self._limit.setSpecialValueText("All")
        self._repeats = QSpinBox(minimum=1, maximum=100)
        for changed in (self._question.activated, self._limit.valueChanged, self._repeats.valueChanged):
            changed.connect(lambda: self._offer())
        numbers = row(titled("Items", self._limit), titled("Repeats", self._repeats))
        asked = (label("Next run", "strong"), titled("Questions", self._question), numbers)
        return frame("card", column(*asked, self.panel, gap=12, margin=2 * GRID))

    def _offer(self) -> None:
        if self._standing is None:
            return
        questions = [self._question.currentText()] if self._question.currentIndex() > 0 else []
        scope, judge = (
            Scope(questions, self._limit.value() or None, self._repeats.value()),
            self._standing.judge,
        )
        forecast = partial(preview.estimate, self._desk.store, judge.rater.numbered_name, scope)
        self.panel.offer(forecast, self._work(judge, scope), subject=judge.name)
        self.request.show_request(judge.rater.numbered_name, replace(scope, repeats=1))

    def _work(self, judge: Judge, scope: Scope) -> Work:
        return partial(run_judge, self._desk.store, judge.rater.numbered_name, scope)

    def _retry(self, standing: JudgeOverview) -> None:
        """Every failure that is counted on this page, whatever the controls say."""
        self.panel.start(self._work(standing.judge, Scope(standing.questions, retry_failed=True)))

    def _follow_panel(self) -> None:
        self.request.try_button.setEnabled(self.panel.is_free())
        self._so_far.setVisible(not self.panel.is_running())  # it is counted when the run stops

    def _show_answers(self, standing: JudgeOverview) -> None:
        version, answers = standing.current, self._answers
        clear(answers)
        answers.addWidget(label(f"{tally(version.outcomes)}."))
        if not version.outcomes:
            return
        answers.addWidget(label(spent(version.spending), "small", wrap=True))
        failures = {kind: n for kind, n in version.outcomes.items() if kind not in ("answered", "abstained")}
        for kind, count in failures.items():
            opens = partial(self._open_failures, standing, kind)
            answers.addWidget(
                button(f"{count:,} {kind}: open the items", opens, icon_name="warning", role="entry")
            )
        retry = [button("Retry failures", partial(self._retry, standing))] if failures else []
        results = button(
            "See agreement", partial(self._desk.results_requested.emit, "card", version.rater.name)
        )
        answers.addLayout(row(*retry, results, STRETCH))

    def _open_failures(self, standing: JudgeOverview, kind: str) -> None:
        rater, desk = standing.judge.rater, self._desk
        desk.bridge.read(
            partial(overview.failed_items, desk.store, rater.id, kind),
            lambda ids: desk.review(Queue(f"{rater.name}: {kind}", ids, selection="picked")),
            owner=self,
        )
