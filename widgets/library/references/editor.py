"""One reference task, being written."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QTabWidget, QWidget

from ....app.benchmarks.refcraft.editing import KeypointRow, TaskDraft, with_rows
from ....judge.errors import ProofdeskError
from ....judge.refcraft.tasks import DEPTHS, IMPORTANCES, ReferenceTask
from ...controls import STRETCH, button, column, label, named, row
from ...desk import Desk
from ...messages import Banner
from ...theme.tokens import GRID
from .board import ReferenceBoard
from .draft_dialog import DraftDialog
from .probe_dialog import ProbeCell
from .rows_table import RowsTable

_KEYPOINT_COLUMNS = {
    "Question": 0,
    "Expected": 14,
    "Depth": 14,
    "Importance": 12,
    "Reference": 14,
    "Probe": 28,
}
_PROBE_COLUMN = list(_KEYPOINT_COLUMNS).index("Probe")
_CASE_COLUMNS = {"Outcome": 18, "Test case": 0, "Result of the outcome": 32}


class TaskEditor(QWidget):
    edited = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._task = desk, ReferenceTask(key="task")
        self.name = named(QLineEdit(), "Name")
        self.instruction = QPlainTextEdit(
            placeholderText="What the agent is asked to build", tabChangesFocus=True
        )
        self.instruction.setAccessibleName("Instruction")
        self.instruction.setFixedHeight(9 * GRID)
        self.board, self.banner = ReferenceBoard(desk), Banner()
        offers = {2: lambda: DEPTHS, 3: lambda: IMPORTANCES, 4: self._groups}
        blank = KeypointRow(("", "", "correctness", "medium", "", ""))
        self.keypoints = RowsTable("Keypoints", _KEYPOINT_COLUMNS, blank, offers)
        self.keypoints.setItemDelegateForColumn(_PROBE_COLUMN, ProbeCell(self.keypoints))
        self.cases = RowsTable("Core cases", _CASE_COLUMNS, KeypointRow(("", "", "")), {})
        self._tools: list[QWidget] = []
        self.pages = QTabWidget(documentMode=True)
        self.pages.tabBar().setExpanding(False)
        self.board.setContentsMargins(0, GRID, 0, 0)
        self.pages.addTab(self.board, "References")
        probe = button("Probe…", self._choose_probe)
        self.pages.addTab(self._page(self.keypoints, "Add a keypoint", probe), "Keypoints")
        self.pages.addTab(self._page(self.cases, "Add a case"), "Core cases")
        heading = row(label("Name", "muted"), self.name)
        self.setLayout(column(self.banner, heading, self.instruction, self.pages))
        self.board.refused.connect(self.banner.error)
        for signal in (self.name.textEdited, self.instruction.textChanged):
            signal.connect(self.edited)
        for part in (self.board, self.keypoints, self.cases):
            part.edited.connect(self.edited)

    def _page(self, table: RowsTable, adding: str, *more: QWidget) -> QWidget:
        tools = (
            button(adding, table.add_row, icon_name="plus"),
            button("Delete", table.remove_rows, icon_name="trash"),
            *more,
            button("Draft with a model…", self._draft, icon_name="robot"),
        )
        self._tools += tools
        page = QWidget()
        page.setLayout(column(row(*tools[:-1], STRETCH, tools[-1]), table))
        page.setContentsMargins(0, GRID, 0, 0)
        return page

    @property
    def stored_key(self) -> str:
        """The task's name before any edit."""
        return self._task.key

    def draft(self) -> TaskDraft:
        texts, rows = (
            (self.name.text(), self.instruction.toPlainText()),
            (self.keypoints.rows(), self.cases.rows()),
        )
        return TaskDraft(self._task, *texts, [*self.board.references], *rows, [*self.board.pictures.values()])

    def show_draft(self, draft: TaskDraft, *, editable: bool = True) -> None:
        self._task = draft.task
        self.blockSignals(True)
        self.name.setText(draft.name)
        self.instruction.setPlainText(draft.instruction)
        self.blockSignals(False)
        pictures = {each.id: each for each in draft.pictures}
        self.board.show_references(draft.references, editable=editable, pictures=pictures)
        self.keypoints.show_rows(draft.keypoints, editable=editable)
        self.cases.show_rows(draft.cases, editable=editable)
        self.name.setReadOnly(not editable)
        self.instruction.setReadOnly(not editable)
        for tool in self._tools:
            tool.setVisible(editable)
        self.banner.hide()
        if not editable:
            self.banner.say("A system has attempted this task, so it no longer changes. Copy it to edit it.")

    def task(self) -> ReferenceTask | None:
        """The task as it stands; None, with the reason on show, if it is not fit to be saved."""
        self.setFocus()  # which commits a cell that is being typed in
        references = tuple(self.board.references)
        same_pictures = [each.frames for each in references] == [
            each.frames for each in self._task.references
        ]
        changes = {
            "key": self.name.text().strip(),
            "instruction": self.instruction.toPlainText().strip(),
            "references": references,
            "signatures": self._task.signatures if same_pictures else {},
        }
        try:
            if not (changes["key"] and changes["instruction"]):
                raise ProofdeskError("Give the task a name and an instruction first.")
            return with_rows(self._task.model_copy(update=changes), self.keypoints.rows(), self.cases.rows())
        except ProofdeskError as error:
            self.banner.error(str(error))
            return None

    def _groups(self) -> Sequence[str]:
        return [
            "",
            *(f"{each.label} {aspect}" for each in self.board.references for aspect in each.directives),
        ]

    def _choose_probe(self) -> None:
        if self.keypoints.currentRow() < 0:
            self.banner.say("Select the keypoint that the probe is to settle.")
        else:
            self.keypoints.setCurrentCell(self.keypoints.currentRow(), _PROBE_COLUMN)
            self.keypoints.edit(self.keypoints.currentIndex())

    def _draft(self) -> None:
        if task := self.task():
            dialog = DraftDialog(self._desk, task, self.board.load, self)
            dialog.chosen.connect(self._accept)
            dialog.open()

    def _accept(self, keypoints: list[KeypointRow], cases: list[KeypointRow]) -> None:
        self.keypoints.append(keypoints)
        self.cases.append(cases)
        self.edited.emit()
