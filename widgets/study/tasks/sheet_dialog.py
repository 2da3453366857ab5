"""Pasting tasks and tests from a sheet, and saying what each column holds."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QTableWidgetItem, QWidget

from ....app.authoring.adding import add_lines, preview_lines
from ....app.authoring.change import TasksChange
from ....storage.formats.source import open_entry
from ....storage.formats.task_sheets import TaskLine, TaskSheet, read_task_sheet
from ...controls import STRETCH, ElidedLabel, button, clear, column, frame, label, named, row, tooltip
from ...desk import Desk
from ...file_dialogs import ask_for_file
from ...theme.tokens import GRID
from .change_dialog import ChangeDialog, plain_table

SHEET_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
_ROLES = {
    "task": "Task's name",
    "instruction": "Instruction",
    "test": "What to do",
    "expected": "What should happen",
    "category": "Category",
    "drafted_by": "Drafted by",
    "other": "Not used",
}
_ROWS_SHOWN = 200
_HINT = "Paste here, one test a row: its task, what to do, and what should happen. A header is optional."


class SheetDialog(ChangeDialog):
    def __init__(
        self,
        desk: Desk,
        parent: QWidget,
        tasks: Sequence[str],
        *,
        text: str = "",
        task: str = "",
        path: str = "",
    ) -> None:
        super().__init__(desk, parent, "Add tests from a sheet", "Add")
        self._path = ""
        self._roles: list[str] = []
        self._lines: list[TaskLine] = []
        self.text = named(QPlainTextEdit(text, placeholderText=_HINT, tabChangesFocus=True), "Pasted rows")
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.text.setTabStopDistance(32 * GRID)
        self.text.setFixedHeight(13 * GRID)
        self._task = named(QComboBox(minimumContentsLength=24), "Task")
        self._task.addItem("the task that each row names", "")
        for name in dict.fromkeys(filter(None, (task, *tasks))):
            self._task.addItem(name, name)
        self._task.setCurrentIndex(self._task.findData(task))
        self._file, self._choosers = ElidedLabel(role="muted"), row(margin=GRID)
        self.table = plain_table("Rows as they are read")
        self.table.horizontalHeader().hide()
        choose = button("Choose a file…", self._choose_file, icon_name="folder-open")
        head = row(label("Tests for", "muted"), self._task, STRETCH, self._file, choose)
        read = frame("card", column(self._choosers, self.table, gap=0, margin=2))
        self.lay_out(head, self.text, read, width=128, height=80)
        self.text.textChanged.connect(partial(self._read, ""))
        self._task.activated.connect(lambda: self._read(self._path))
        (self.table if text or path else self.text).setFocus()
        self._read(path)

    def look(self) -> None:
        store, path, text = (
            self.desk.store,
            self._path,
            self.text.document().toRawText().replace("\u2029", "\n"),
        )
        task, roles = self._task.currentData(), self._roles

        def read() -> tuple[TaskSheet, TasksChange]:
            sheet = read_task_sheet(open_entry(path) if path else text, task=task, roles=roles)
            return sheet, preview_lines(store, sheet.lines)

        if path or text.strip():
            self.preview(read, lambda found: self._show(*found))
        else:
            self._show(TaskSheet([], [], []), TasksChange())

    def commit(self) -> None:
        self.desk.bridge.write(
            partial(add_lines, self.desk.store, self._lines, source=Path(self._path).name or "pasted text"),
            lambda change: self.written(change.summary(is_done=True)),
            self.refused,
            owner=self,
        )

    def _choose_file(self) -> None:
        kinds = f"Sheets ({' '.join(f'*{each}' for each in SHEET_SUFFIXES)});;All files (*)"
        ask_for_file(self, "Choose a sheet", self._read, kinds=kinds)

    def _read(self, path: str) -> None:
        self._path, self._roles = path, []
        self._file.setText(Path(path).name)
        self.text.setVisible(not path)
        self.outdate()

    def _show(self, sheet: TaskSheet, change: TasksChange) -> None:
        self._lines = sheet.lines
        if not self._roles:
            self._show_cells(sheet)
        summary = change.summary(is_done=False) if sheet.lines else ""
        notes = [sheet.fault] if sheet.fault else [*sheet.notes, *change.notes]
        self.say(summary, notes, is_ready=change.adds_words, is_fault=bool(sheet.fault))

    def _show_cells(self, sheet: TaskSheet) -> None:
        clear(self._choosers)
        self.boxes = [named(QComboBox(), f"Column {n}") for n, _ in enumerate(sheet.roles, 1)]
        for box, role in zip(self.boxes, sheet.roles, strict=True):
            for each, title in _ROLES.items():
                box.addItem(title, each)
            box.setMinimumWidth(1)
            box.setCurrentIndex(box.findData(role))
            box.activated.connect(self._choose_roles)
            self._choosers.addWidget(box, 1)
        self.table.setColumnCount(len(sheet.roles))
        self.table.setRowCount(min(len(sheet.cells), _ROWS_SHOWN))
        for line, cells in enumerate(sheet.cells[:_ROWS_SHOWN]):
            for place, text in enumerate(cells):
                self.table.setItem(line, place, cell := QTableWidgetItem(text.replace("\n", " ↵ ")))
                cell.setToolTip(tooltip(text))

    def _choose_roles(self) -> None:
        self._roles = [box.currentData() for box in self.boxes]
        self.look()
