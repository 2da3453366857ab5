"""The tasks, each followed by its tests."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFont, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyleOptionViewItem, QTableView

from ....app.outline.tasks import OutlinedTask, StudyOutline
from ....judge.records import Check, Task
from ....judge.wording import counted
from ...controls import WrappingDelegate, tooltip
from ...theme.tokens import GRID, colours

_HEADINGS = ("Task or test", "What to do", "What should happen", "Category")
_LETTERS_SHOWN = 240
_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_MOVES = (
    Qt.Key.Key_Up,
    Qt.Key.Key_Down,
    Qt.Key.Key_PageUp,
    Qt.Key.Key_PageDown,
    Qt.Key.Key_Tab,
    Qt.Key.Key_Backtab,
)


@dataclass(frozen=True, slots=True)
class OutlineRow:
    case: Task | Check
    entry: OutlinedTask | None
    """The task that it is or belongs to. None for a retired task."""
    is_retired: bool = False

    @property
    def is_task(self) -> bool:
        return isinstance(self.case, Task)

    @property
    def name(self) -> str:
        if isinstance(self.case, Task):
            return self.case.key
        return self.entry.name_of(self.case) if self.entry else ""

    def text(self, column: int) -> str:
        if column == 0:
            return self.name
        if column == 1:
            return self.case.instruction or "No instruction yet"
        if column == 2:
            return self._state() if self.is_task and self.entry else self.case.expected
        return "Retired" if self.is_retired else self.case.category

    def _state(self) -> str:
        if (entry := self.entry) is None:
            return ""
        lacking = len(entry.attempts) - entry.pages
        parts = (
            counted(len(entry.tests), "test") if entry.tests else "Graded as a whole",
            counted(entry.items, "item") if entry.items else "",
            f"{lacking:,} of {counted(len(entry.attempts), 'page')} missing" if lacking else "",
            "" if entry.is_own else entry.benchmark,
        )
        return " · ".join(filter(None, parts))


class _OutlineModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[OutlineRow] = []

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        is_heading = role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return _HEADINGS[section] if is_heading else None

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        row, column = self.rows[index.row()], index.column()
        if role == _Role.DisplayRole:
            text = " ".join(row.text(column).split())
            return text[:_LETTERS_SHOWN] + "…" * (len(text) > _LETTERS_SHOWN)
        if role == _Role.DecorationRole and column == 0 and not row.is_task:
            return QColor(Qt.GlobalColor.transparent)  # which indents every line of a test's name
        if role == _Role.ToolTipRole:
            return tooltip(row.text(column))
        if role == _Role.ForegroundRole:
            is_aside = (
                (column == 2 or (column == 1 and not row.case.instruction))
                if row.is_task
                else column in (0, 3)
            )
            return QColor(colours().muted) if is_aside or row.is_retired else None
        if role == _Role.FontRole and column < 3:
            font = QFont()
            font.setBold(row.is_task and column == 0)
            font.setStrikeOut(row.is_retired and column > 0)
            return font
        return None


class _Shading(WrappingDelegate):
    """Sets each task off from the tests above it. The style sheet ignores a model's backgrounds."""

    def __init__(self, table: "OutlineTable") -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        if self._table.rows[index.row()].is_task:
            painter.fillRect(option.rect, QColor(colours().window))
        super().paint(painter, option, index)


class OutlineTable(QTableView):
    def __init__(self) -> None:
        super().__init__(showGrid=False)
        self.setAccessibleName("Tasks and tests")
        self.setItemDelegate(_Shading(self))
        self._model = _OutlineModel()
        self.setModel(self._model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.resizeSection(0, 28 * GRID)
        header.resizeSection(3, 13 * GRID)
        for column in (1, 2):
            header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        header.sectionResized.connect(self._fit_rows)
        self.verticalScrollBar().valueChanged.connect(self._fit_rows)

    @property
    def rows(self) -> list[OutlineRow]:
        return self._model.rows

    @property
    def current(self) -> OutlineRow | None:
        index = self.currentIndex()
        return self.rows[index.row()] if index.isValid() else None

    def show_outline(self, outline: StudyOutline) -> None:
        """The same task or test stays chosen, unless there is a new one to show."""
        known, chosen = {row.case.id for row in self.rows}, self.current and self.current.case.id
        scrolled, rows = self.verticalScrollBar().value(), []
        for entry in outline.tasks:
            rows += [OutlineRow(entry.task, entry), *(OutlineRow(each, entry) for each in entry.tests)]
            rows += [OutlineRow(each, entry, is_retired=True) for each in entry.retired_tests]
        self._model.beginResetModel()
        self._model.rows = [*rows, *(OutlineRow(each, None, True) for each in outline.retired_tasks)]
        self._model.endResetModel()
        self.verticalScrollBar().setValue(scrolled)
        self._fit_rows()
        places = {row.case.id: place for place, row in enumerate(self.rows)}
        new = [place for case_id, place in places.items() if case_id not in known]
        if self.rows:
            self.selectRow(new[-1] if new and known else places.get(chosen or "", 0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_rows()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Other keys than those that move go on to the workspace's actions."""
        if event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self.selectRow(0 if event.key() == Qt.Key.Key_Home else len(self.rows) - 1)
        elif event.key() in _MOVES and not event.modifiers() & Qt.KeyboardModifier.AltModifier:
            super().keyPressEvent(event)
        else:
            event.ignore()

    def _fit_rows(self) -> None:
        """Only those in view: measuring thousands would stall the window."""
        row = max(0, self.rowAt(0))
        while row < len(self.rows) and self.rowViewportPosition(row) < self.viewport().height():
            self.setRowHeight(row, 2 * GRID + self.sizeHintForRow(row))
            row += 1
