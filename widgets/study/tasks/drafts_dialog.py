"""Choosing among the tests that a model drafts."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QHeaderView, QSpinBox, QTableWidgetItem, QWidget

from ....app.authoring.adding import add_lines, preview_lines
from ....app.authoring.change import TasksChange
from ....app.authoring.drafting import DraftRequest, draft_tests, forecast_drafts
from ....app.judging import judges
from ....app.runs.report import RunReport
from ....storage.formats.task_sheets import TaskLine
from ...choosers import NameBox
from ...controls import STRETCH, WrappingDelegate, column, frame, label, named, row
from ...desk import Desk
from ...judges.run_panel import RunPanel
from ...theme.tokens import GRID
from .change_dialog import ChangeDialog, plain_table


class DraftsDialog(ChangeDialog):
    """Drafts start unticked: a test joins the study because someone has read it."""

    def __init__(self, desk: Desk, parent: QWidget, tasks: Sequence[str], task: str) -> None:
        super().__init__(desk, parent, "Draft tests with a model", "Add the ticked tests")
        self._drafts: list[TaskLine] = []
        self._model = named(NameBox(minimumContentsLength=24), "Model")
        self._task = named(NameBox(minimumContentsLength=20), "Task")
        self._task.addItem("every task", "")
        for name in tasks:
            self._task.addItem(name, name)
        self._task.setCurrentIndex(max(0, self._task.findData(task)))
        self._count = named(
            QSpinBox(minimum=1, maximum=30, value=DraftRequest("").count), "Tests for each task"
        )
        self.run = RunPanel(desk, "Draft", "Drafting tests")
        self.table = plain_table("Drafts", "Task", "What to do", "What should happen")
        self.table.setWordWrap(True)
        self.table.setItemDelegate(WrappingDelegate(self))
        self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.verticalHeader().setMinimumSectionSize(5 * GRID)
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        self.table.setColumnWidth(0, 26 * GRID)
        self._all = named(QCheckBox("Tick all"), "Tick all")
        self._all.setEnabled(False)
        ask = label("Ask", "muted"), self._model, label("for up to", "muted"), self._count
        head = row(*ask, label("tests for", "muted"), self._task, STRETCH)
        drafts = frame("card", column(self.table, margin=2))
        self.lay_out(head, self.run, drafts, self._all, width=120, height=84)
        for changed in (self._model.activated, self._task.activated, self._count.valueChanged):
            changed.connect(self._offer)
        self.run.finished.connect(self._show_drafts)
        self.table.itemChanged.connect(self.look)
        self._all.clicked.connect(self._tick_all)
        self.finished.connect(self.run.cancel)
        desk.bridge.read(self._model_names, self._show_models, owner=self)

    def look(self) -> None:
        self.preview(partial(preview_lines, self.desk.store, self._ticked()), self._show_change)

    def commit(self) -> None:
        self.desk.bridge.write(
            partial(
                add_lines, self.desk.store, self._ticked(), source=f"drafts by {self._drafts[0].drafted_by}"
            ),
            lambda change: self.written(change.summary(is_done=True)),
            self.refused,
            owner=self,
        )

    def _model_names(self) -> list[str]:
        with self.desk.store.read() as db:
            return [name for name, judge in judges.judges(db).items() if not judge.is_function]

    def _show_models(self, names: list[str]) -> None:
        self._model.addItems(names)
        if names:
            return self._offer()
        self.run.withdraw("This project has no model yet.")
        self.banner.say("Any model that can judge can draft tests.", remedy=("Add a model", self._add_model))

    def _add_model(self) -> None:
        self.reject()
        self.desk.workspace_requested.emit("judges")

    def _offer(self) -> None:
        if model := self._model.currentText():
            asked = DraftRequest(model, tuple(filter(None, [self._task.currentData()])), self._count.value())
            store = self.desk.store
            self.run.offer(partial(forecast_drafts, store, asked), partial(draft_tests, store, asked))

    def _show_drafts(self, report: RunReport) -> None:
        """Below those of earlier runs, which keep their ticks."""
        lines = dict.fromkeys(TaskLine(**each) for each in report.details["tests"])
        with QSignalBlocker(self.table):
            for draft in (each for each in lines if each not in self._drafts):
                self.table.insertRow(line := len(self._drafts))
                self._drafts.append(draft)
                cells = [QTableWidgetItem(text) for text in (draft.task, draft.test, draft.expected)]
                cells[0].setCheckState(Qt.CheckState.Unchecked)
                for place, cell in enumerate(cells):
                    self.table.setItem(line, place, cell)
        self._all.setEnabled(bool(self._drafts))
        self.look()

    def _ticks(self) -> list[QTableWidgetItem]:
        return [cell for line in range(len(self._drafts)) if (cell := self.table.item(line, 0))]

    def _tick_all(self, is_on: bool) -> None:
        with QSignalBlocker(self.table):
            for cell in self._ticks():
                cell.setCheckState(Qt.CheckState.Checked if is_on else Qt.CheckState.Unchecked)
        self.look()

    def _ticked(self) -> list[TaskLine]:
        pairs = zip(self._drafts, self._ticks(), strict=True)
        return [draft for draft, cell in pairs if cell.checkState() == Qt.CheckState.Checked]

    def _show_change(self, change: TasksChange) -> None:
        advice = "Tick the tests to keep. You can edit them afterwards." if self._drafts else ""
        summary = change.summary(is_done=False) if self._ticked() else advice
        self.say(summary, change.notes, is_ready=change.adds_words)
