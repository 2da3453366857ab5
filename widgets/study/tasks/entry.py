"""The line in which tasks and tests are typed."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QFrame, QLineEdit

from ....app.authoring.adding import add_lines, preview_lines
from ....app.authoring.change import TasksChange
from ....app.outline.tasks import StudyOutline
from ....judge.spelling import name_key
from ....storage.formats.task_sheets import TaskLine
from ...bridge import Latest
from ...controls import ElidedLabel, button, column, named, row, set_role
from ...desk import Desk
from ...theme.tokens import GRID

_HINT = "Type a task and a test, and press Enter. Or paste rows from a sheet."
_NO_INSTRUCTION = "The task's instruction: what the systems were asked to build (optional)"
_HAS_INSTRUCTION = "The task has its instruction. Edit the task to change it"


class _SheetField(QLineEdit):
    rows_pasted = Signal(str)

    def __init__(self, name: str, hint: str) -> None:
        super().__init__(placeholderText=hint, maxLength=2**30)
        named(self, name)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        text = QGuiApplication.clipboard().text() if event.matches(QKeySequence.StandardKey.Paste) else ""
        if "\t" in text.strip() or "\n" in text.strip():
            self.rows_pasted.emit(text)
        else:
            super().keyPressEvent(event)


class EntryBar(QFrame):
    sheet_pasted = Signal(str, str)
    """The text, and the task whose tests it holds or an empty string."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setProperty("role", "bottom-bar")
        self._desk, self._previews = desk, Latest(desk.bridge, self)
        self._instructed: set[str] = set()
        self.task = _SheetField("Task", "Task, named like its page")
        self.instruction = named(QLineEdit(maxLength=2**30), "Instruction")
        self.test = _SheetField("What to do", "What to do")
        self.expected = _SheetField("What should happen", "What should happen")
        self._add = button("Add", self._submit)
        self._effect = ElidedLabel(_HINT, "muted")
        self.task.setFixedWidth(26 * GRID)
        fields = row(self.task, self.test, self.expected, self._add)
        self.setLayout(column(fields, self.instruction, self._effect, margin=(2 * GRID, 12)))
        for field in (self.task, self.test, self.expected, self.instruction):
            field.returnPressed.connect(self._submit)
            field.textChanged.connect(self._look)
        self.task.rows_pasted.connect(lambda text: self.sheet_pasted.emit(text, ""))
        for field in (self.test, self.expected):
            field.rows_pasted.connect(lambda text: self.sheet_pasted.emit(text, self.task.text().strip()))
        if kept := desk.edits.track(
            "Study › Tasks", TaskLine, lambda: self._line() if self.is_typed_in else None
        ):
            self._fill(kept)
        self._look()

    @property
    def is_typed_in(self) -> bool:
        return any(each.text().strip() for each in (self.instruction, self.test, self.expected))

    @property
    def is_blank(self) -> bool:
        return not (self.task.text() or self.is_typed_in)

    def show_outline(self, outline: StudyOutline) -> None:
        self._instructed = {name_key(each.name) for each in outline.tasks if each.task.instruction}
        self._look()

    def follow(self, task: str) -> None:
        """The task that is chosen in the table, unless a test for another is half written."""
        if not (self.is_typed_in or self.task.hasFocus()):
            self.task.setText(task)

    def start_task(self) -> None:
        self.task.setFocus()
        self.task.selectAll()

    def _line(self) -> TaskLine:
        return TaskLine(*(each.text() for each in (self.task, self.instruction, self.test, self.expected)))

    def _look(self) -> None:
        line = self._line()
        has_one = name_key(line.task) in self._instructed
        self.instruction.setEnabled(bool(line.instruction) or not has_one)
        self.instruction.setPlaceholderText(_HAS_INSTRUCTION if has_one else _NO_INSTRUCTION)
        self._add.setEnabled(bool(line.task.strip()))
        if line.task.strip():
            preview = partial(preview_lines, self._desk.store, [line])
            self._previews.read(preview, self._show_change, partial(self._say, role="error"))
        else:
            self._previews.drop()
            self._say(_HINT)

    def _show_change(self, change: TasksChange) -> None:
        news = [change.summary(is_done=False)] if change.adds_words or change.already_there else []
        self._say(" ".join([*news, *change.notes]) or _HINT)

    def _say(self, text: str, role: str = "muted") -> None:
        self._effect.setText(text)
        set_role(self._effect, role)

    def _submit(self) -> None:
        """The fields are cleared at once, for those who type on; they are filled again if it is refused."""
        line = self._line()
        if not line.task.strip():
            return self.task.setFocus()
        for field in (self.instruction, self.test, self.expected):
            field.clear()
        self.test.setFocus()
        self._desk.bridge.write(
            partial(add_lines, self._desk.store, [line]),
            partial(self._added, line),
            partial(self._refused, line),
            owner=self,
        )

    def _added(self, line: TaskLine, change: TasksChange) -> None:
        if change.notes and not change.adds_words:
            return self._refused(line, " ".join(change.notes))
        self._desk.changed.emit()

    def _refused(self, line: TaskLine, why: str) -> None:
        self._desk.bridge.failed.emit(why)
        if not self.is_typed_in:
            self._fill(line)

    def _fill(self, line: TaskLine) -> None:
        self.task.setText(line.task)
        self.instruction.setText(line.instruction)
        self.test.setText(line.test)
        self.expected.setText(line.expected)
