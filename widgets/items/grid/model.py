"""The grid's lines and cells, and which of them are covered."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QItemSelection, QObject, Qt, Signal
from PySide6.QtGui import QImage

from ....app.results.changes import BETTER, WORSE, Changes
from ....app.results.grid import GridCell, GridLine, LineCaption, PersonsGrid
from ....judge.stats.figure import Ints, Mask
from ...controls import tooltip
from ...desk import Desk
from ..model import ROOT, Index
from ..supply import PagedLines, SecretsOnRecord, Thumbnails

_Role = Qt.ItemDataRole
_CELLS_KEPT = 2000


class GridModel(QAbstractTableModel):
    filled_in = Signal()
    """More of the cells on view can be painted."""

    def __init__(self, desk: Desk, parent: QObject) -> None:
        super().__init__(parent)
        self.systems: list[str] = []
        self.folded: set[int] = set()
        self._shown: PersonsGrid | None = None
        self._changes: Changes | None = None
        self._covered: Mask = np.zeros(0, bool)
        self._lines: Ints = np.zeros(0, np.int64)
        self._cells: dict[tuple[int, int], GridCell] = {}
        self.captions = PagedLines[LineCaption](desk, self, page_size=16)
        self._thumbnails, self._secrets = Thumbnails(desk, self), SecretsOnRecord(desk, self)
        for part in (self.captions, self._thumbnails, self._secrets):
            part.arrived.connect(self.filled_in)

    def lay_out(self, shown: PersonsGrid, rows: Mask, covered: Mask, changes: Changes | None) -> None:
        lines = shown.lines(rows, folded=self.folded)
        self.beginResetModel()
        if shown is not self._shown or not np.array_equal(lines, self._lines):
            self.captions.start(lambda db, page: shown.captions(db, lines[page].tolist()))
        self._shown, self._covered, self._changes, self._lines = shown, covered, changes, lines
        self.systems, self._cells = shown.grid.systems, {}
        self._secrets.start()
        self.endResetModel()

    def line(self, number: int) -> GridLine:
        assert self._shown, "there are no lines before"
        return self._shown.line(int(self._lines[number]))

    def item_ids(self, index: Index) -> list[str]:
        return self._cell(index.row(), index.column()).item_ids

    def item_ids_in(self, selection: QItemSelection) -> list[str]:
        if (shown := self._shown) is None:
            return []
        chosen = np.zeros(len(shown.to_grade), bool)
        for each in selection.toList():
            lines, systems = (
                self._lines[each.top() : each.bottom() + 1],
                self.systems[each.left() : each.right() + 1],
            )
            chosen |= shown.in_cells(lines, systems)
        return list(shown.grid.sheet.items.ids[chosen])

    def cell(self, index: Index) -> GridCell | None:
        """None until what it gives away is on record."""
        cell = self._cell(index.row(), index.column())
        return cell if self._secrets.may_show(cell.secrets) else None

    def lacks_pictures(self, line: int) -> bool:
        """For every system, as when the items came from a table of labels."""
        caption = self.captions.get(line)
        return bool(caption and not any(each.picture_id or each.has_page for each in caption.items.values()))

    def picture(self, index: Index) -> QImage | None:
        cell, caption = self.cell(index), self.captions.get(index.row())
        item = caption.items.get(self.systems[index.column()]) if caption else None
        if item is None or cell is None or cell.is_covered:
            return None
        if item.picture_id:
            return self._thumbnails.of_picture(item.picture_id)
        return self._thumbnails.of_page(item.item_id) if item.has_page else None

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._lines)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.systems)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return None
        if orientation == Qt.Orientation.Horizontal:
            text = self.systems[section]
        else:
            caption = self.captions.get(section)
            text = f"{caption.title}\n{caption.instruction}" if caption else ""
        return tooltip(text) if role == _Role.ToolTipRole else text

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role not in (_Role.DisplayRole, _Role.ToolTipRole) or (cell := self.cell(index)) is None:
            return None
        return tooltip(cell.answers) if role == _Role.ToolTipRole else " · ".join((cell.text, *cell.marks))

    def _cell(self, number: int, column: int) -> GridCell:
        assert self._shown, "there are no cells before"
        if (number, column) not in self._cells:
            if len(self._cells) > _CELLS_KEPT:
                self._cells.clear()
            cell = self._shown.cell(self.line(number), self.systems[column], self._covered)
            self._cells[number, column] = self._with_change(cell, number, self.systems[column])
        return self._cells[number, column]

    def _with_change(self, cell: GridCell, number: int, system: str) -> GridCell:
        """That the new system did better or worse tells of the old one's answers too."""
        changes, line = self._changes, self.line(number)
        if changes is None or system != changes.new or line.task is not None:
            return cell
        old = self._cell(number, self.systems.index(changes.old))
        kinds = [kind for kind in (BETTER, WORSE) if changes.rows[kind][line.rows.start]]
        if not kinds or cell.is_covered or old.is_covered:
            return cell
        return replace(cell, marks=(*kinds, *cell.marks), secrets=cell.secrets | old.secrets)
