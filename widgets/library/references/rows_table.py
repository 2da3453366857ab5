"""An editable table of keypoints or core cases."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from ....app.benchmarks.refcraft.editing import KeypointRow
from ....judge.refcraft.tasks import Keypoint
from ...controls import WrappingDelegate, tooltip
from ...theme.tokens import GRID

Offers = Mapping[int, Callable[[], Sequence[str]]]
"""By column, the values to choose from. Where one of them is empty, anything may be typed."""
_Index = QModelIndex | QPersistentModelIndex


class RowsTable(QTableWidget):
    edited = Signal()

    def __init__(self, name: str, widths: Mapping[str, int], blank: KeypointRow, offers: Offers) -> None:
        """`widths` are in grid units, by heading; a column with 0 shares what is left."""
        super().__init__(0, len(widths))
        self.setAccessibleName(name)
        self._blank = blank
        self._origins: list[Keypoint | None] = []
        self.setHorizontalHeaderLabels(list(widths))
        self.setItemDelegate(_Chooser(offers, self))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(5 * GRID)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        for index, width in enumerate(widths.values()):
            header.resizeSection(index, width * GRID)
            if not width:
                header.setSectionResizeMode(index, QHeaderView.ResizeMode.Stretch)
        self.itemChanged.connect(self.edited)

    def rows(self) -> list[KeypointRow]:
        def cells(row: int) -> tuple[str, ...]:
            return tuple(self.model().index(row, each).data() or "" for each in range(self.columnCount()))

        return [KeypointRow(cells(row), origin) for row, origin in enumerate(self._origins)]

    def show_rows(self, rows: Sequence[KeypointRow], *, editable: bool = True) -> None:
        triggers = QTableWidget.EditTrigger
        usual = triggers.DoubleClicked | triggers.EditKeyPressed | triggers.AnyKeyPressed
        self.setEditTriggers(usual if editable else triggers.NoEditTriggers)
        self.setRowCount(0)
        self._origins = []
        self.append(rows)

    def append(self, rows: Sequence[KeypointRow]) -> None:
        with QSignalBlocker(self):
            for row in rows:
                self.insertRow(len(self._origins))
                for index, text in enumerate(row.cells):
                    self.setItem(len(self._origins), index, cell := QTableWidgetItem(text))
                    cell.setToolTip(tooltip(text))
                self._origins.append(row.origin)

    def add_row(self) -> None:
        self.append([self._blank])
        self.setFocus()
        self.setCurrentCell(self.rowCount() - 1, 0)
        self.edit(self.currentIndex())

    def remove_rows(self) -> None:
        for row in sorted({each.row() for each in self.selectedIndexes()}, reverse=True):
            self.removeRow(row)
            del self._origins[row]
            self.edited.emit()


class _Chooser(WrappingDelegate):
    def __init__(self, offers: Offers, parent: QWidget) -> None:
        super().__init__(parent)
        self._offers = offers

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: _Index) -> QWidget:
        if index.column() not in self._offers:
            return super().createEditor(parent, option, index)
        values = self._offers[index.column()]()
        box = QComboBox(parent, editable="" in values)
        box.addItems(values)
        box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 3 * GRID)
        return box

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: _Index) -> None:
        super().setModelData(editor, model, index)
        model.setData(index, tooltip(index.data()), Qt.ItemDataRole.ToolTipRole)
