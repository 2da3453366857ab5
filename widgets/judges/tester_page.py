"""A folder of sites, a task file and one button."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from ...app.benchmarks.webgen.tester import summary
from ...app.benchmarks.webgen.tester.runs import forecast_tester, run_tester
from ...app.benchmarks.webgen.tester.sites import STEPS, TesterRequest
from ...app.judging.judges import Judge
from ...app.review.queue import Queue
from ...app.runs.report import RunReport
from ..controls import STRETCH, Part, button, clear, column, frame, icon_button, label, row, scrolling
from ..desk import Desk
from ..file_dialogs import ask_for_file, ask_for_folder
from ..fold import Fold
from ..theme.tokens import GRID
from .fields import titled
from .run_panel import RunPanel

_ABOUT = (
    "This judge's model carries out each test case in Proofdesk's browser, then rates each site's looks. "
    "Every step is kept, so that people can replay it and take over."
)


class TesterPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._judge: Judge | None = None
        self.sites = QLineEdit(placeholderText="With 000001/index.html, 000002/index.html, …")
        self.tasks = QLineEdit(placeholderText="Such as WebGen-Bench's data/test.jsonl")
        self._system = QLineEdit(placeholderText="The folder's name")
        self._steps = QSpinBox(minimum=1, maximum=100, value=STEPS)
        self._limit = QSpinBox(maximum=10**6)
        self._limit.setSpecialValueText("All")
        self._retry = QCheckBox("Go on with the tests at which the tester failed")
        self.npm = QCheckBox("Build or start npm projects, which runs their code with my rights")
        self.panel = RunPanel(
            desk, "Test the sites", "Testing the sites", action_id="judge.test", key="Ctrl+Return"
        )
        self._figures = column(gap=12)
        self._result = frame("card", column(self._figures, margin=2 * GRID))
        cards = QWidget()
        cards.setLayout(column(self._order_card(), self._result, STRETCH, gap=2 * GRID))
        cards.setFixedWidth(76 * GRID)
        self.setLayout(column(scrolling(row(STRETCH, cards, STRETCH, margin=2 * GRID))))
        self._result.hide()
        self.sites.textChanged.connect(lambda: self.npm.setChecked(False))  # consent is for one folder
        for field in (self.sites, self.tasks, self._system):
            field.textChanged.connect(self._offer)
        for changed in (
            self._steps.valueChanged,
            self._limit.valueChanged,
            self._retry.toggled,
            self.npm.toggled,
        ):
            changed.connect(self._offer)
        self.panel.finished.connect(self._show_figures)

    def show_judge(self, judge: Judge) -> None:
        self._judge = judge
        self._offer()

    def _offer(self) -> None:
        paths = self.sites.text().strip(), self.tasks.text().strip()
        if self._judge is None or not all(paths):
            self.panel.withdraw("Choose the folder of sites and the task file.")
            return
        steps, limit, store = self._steps.value(), self._limit.value() or None, self._desk.store
        order = TesterRequest(
            self._judge.name,
            *paths,
            self._system.text(),
            steps,
            limit,
            self._retry.isChecked(),
            npm=self.npm.isChecked(),
        )
        self.panel.offer(partial(forecast_tester, store, order), partial(run_tester, store, order))

    def _order_card(self) -> QWidget:
        paths = []
        for title, field, pick in (
            ("Folder of sites", self.sites, self._pick_sites),
            ("Task file", self.tasks, self._pick_tasks),
        ):
            field.setAccessibleName(title)
            choose = icon_button("folder-open", f"Choose the {title.lower()}", pick)
            paths.append(column(label(title, "section"), row(field, choose), gap=4))
        numbers = row(
            titled("System", self._system), titled("Step limit", self._steps), titled("Sites", self._limit)
        )
        for place, share in enumerate((2, 1, 1)):
            numbers.setStretch(place, share)
        about = (label("Test a folder of sites", "title"), label(_ABOUT, "muted", wrap=True))
        controls: tuple[Part, ...] = (
            *paths,
            self.npm,
            Fold("More options", column(numbers, self._retry, gap=12)),
            self.panel,
        )
        return frame("card", column(*about, *controls, gap=12, margin=3 * GRID))

    def _pick_sites(self) -> None:
        ask_for_folder(self, "Folder of sites", self.sites.setText)

    def _pick_tasks(self) -> None:
        ask_for_file(self, "Task file", self.tasks.setText, kinds="Task files (*.jsonl *.json)")

    def _show_figures(self, report: RunReport) -> None:
        result = report.details
        clear(self._figures)
        figures = row(gap=2 * GRID)
        for name, digits, noun in (("accuracy", 1, "test case"), ("appearance", 2, "site")):
            value = label(summary.figure_in_words(result[name], digits), "title")
            counts = label(summary.counts_in_words(result[name], noun), "small", wrap=True)
            figures.addLayout(column(label(name.capitalize(), "section"), value, counts, STRETCH, gap=2), 1)
        review = button("Review", lambda: self._desk.review(Queue()))
        results = button("Results and audit", lambda: self._desk.workspace_requested.emit("results"))
        self._figures.addWidget(label(f"{result['system']}, by {result['rater']}", "strong"))
        self._figures.addLayout(figures)
        self._figures.addLayout(row(review, results, STRETCH))
        self._result.show()
