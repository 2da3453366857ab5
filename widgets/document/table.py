"""A table of figures: each value, with its interval and n beneath it."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QPointF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from ...app.document.blocks import ShownFigure, Table
from ...app.document.tables import as_csv
from ...judge.system_colours import SystemColours
from ...judge.wording import in_two
from ..controls import tooltip
from ..theme.system_marks import DOT_PX, paint_system_dot, system_dot
from ..theme.tokens import GRID, TEXT_SMALL, colours

Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_MAX_VISIBLE_ROWS = 16
_SHORT_NAME = 18
_TOP = QModelIndex()
_DOT_ROOM, _MINUS_ROOM = DOT_PX + 6, 3 * GRID
_AROUND_PAIR = 2 * _DOT_ROOM + _MINUS_ROOM + 3 * GRID
_USUAL_WIDEST = 60 * GRID


class _Model(QAbstractTableModel):
    def __init__(self, table: Table, systems: SystemColours, parent: QTableView) -> None:
        super().__init__(parent)
        self._table, self._systems = table, systems

    def rowCount(self, parent: Index = _TOP) -> int:
        return len(self._table.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(self._table.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        if across and section and role == _Role.DecorationRole:
            dot = system_dot(self._systems, self._table.headings[section])
            return _with_margin(dot) if dot else None
        if not across or role != _Role.DisplayRole:
            return None
        heading = self._table.headings[section]
        is_long_name = len(heading) > _SHORT_NAME and self._systems.of(heading)
        return "\n".join(in_two(heading)) if is_long_name else heading

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        cell = self._table.rows[index.row()][index.column()]
        if role == _Role.DisplayRole and not isinstance(cell, ShownFigure):
            return f"{cell:,}" if isinstance(cell, int) else cell
        if role == _Role.DecorationRole:
            return system_dot(self._systems, self._table.system_at(index.row(), index.column()))
        if role == _Role.ForegroundRole and (index.row(), index.column()) in self._table.targets:
            return QColor(colours().accent)
        if role == _Role.ToolTipRole and isinstance(cell, str):
            return tooltip(cell)
        if role == _Role.ToolTipRole and isinstance(cell, ShownFigure):
            return tooltip("\n".join(filter(None, (str(cell), cell.figure.method, *cell.figure.warnings))))
        return str(cell) if role == _Role.AccessibleTextRole else None


class _Delegate(QStyledItemDelegate):
    def __init__(self, table: Table, systems: SystemColours, parent: QTableView) -> None:
        super().__init__(parent)
        self._table, self._systems = table, systems

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if self._is_pair(index):
            option.text = ""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if self._is_pair(index):
            self._paint_pair(painter, option, index)
        if isinstance(cell := self._table.rows[index.row()][index.column()], ShownFigure):
            place, (strong, small) = option.rect.adjusted(GRID + 3, 5, -2, -6), _fonts(option.font)
            ink = colours().accent if (index.row(), index.column()) in self._table.targets else colours().text
            lines = (
                (cell.value, strong, ink, Qt.AlignmentFlag.AlignTop),
                (cell.detail, small, colours().muted, Qt.AlignmentFlag.AlignBottom),
            )
            painter.save()
            for text, font, colour, side in lines:
                painter.setFont(font)
                painter.setPen(QColor(colour))
                painter.drawText(
                    place,
                    side,
                    painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, place.width()),
                )
            painter.restore()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        if self._is_pair(index):
            names = sum(map(option.fontMetrics.horizontalAdvance, self._table.pairs[index.row()]))
            return QSize(names + _AROUND_PAIR + 2, 0)
        if isinstance(cell := self._table.rows[index.row()][index.column()], ShownFigure):
            lines = zip(_fonts(option.font), (cell.value, cell.detail), strict=True)
            return QSize(
                max(QFontMetrics(font).horizontalAdvance(text) for font, text in lines) + 3 * GRID, 0
            )
        return super().sizeHint(option, index)

    def _is_pair(self, index: Index) -> bool:
        return bool(self._table.pairs) and index.column() == 0

    def _names(self, option: QStyleOptionViewItem, index: Index) -> list[str]:
        """Each may have half of the room, or what the other leaves."""
        metrics, pair = option.fontMetrics, self._table.pairs[index.row()]
        room = option.rect.width() - _AROUND_PAIR
        shares = (max(room // 2, room - metrics.horizontalAdvance(other)) for other in reversed(pair))
        return [
            metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, share)
            for name, share in zip(pair, shares, strict=True)
        ]

    def _paint_pair(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        """One system minus the other, each behind its dot."""
        room, names = option.rect.adjusted(GRID + 3, 0, 0, 0), self._names(option, index)
        painter.save()
        painter.setClipRect(option.rect)
        painter.setFont(option.font)
        painter.setPen(QColor(colours().text))
        for system, name, after in zip(self._table.pairs[index.row()], names, ("  −", ""), strict=True):
            centre = QPointF(room.left() + DOT_PX / 2, room.toRectF().center().y())
            paint_system_dot(painter, centre, self._systems, system)
            painter.drawText(room.adjusted(_DOT_ROOM, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, name + after)
            room.translate(_DOT_ROOM + option.fontMetrics.horizontalAdvance(name) + _MINUS_ROOM, 0)
        painter.restore()


class FigureTable(QTableView):
    """A table as tall as its rows, so that only the page scrolls. Ctrl+C copies it for a spreadsheet."""

    opened = Signal(object)
    """Carries the `LinkedItems` of the cell that was clicked."""

    def __init__(self, table: Table, systems: SystemColours | None = None) -> None:
        super().__init__()
        self.table, systems = table, systems or SystemColours()
        self.setModel(_Model(table, systems, self))
        self.setMouseTracking(True)
        self.entered.connect(self._point_at)
        self.clicked.connect(self._open)
        self.setItemDelegate(_Delegate(table, systems, self))
        self.setAccessibleName(table.title)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        two_lines = any(isinstance(cell, ShownFigure) for row in table.rows[:1] for cell in row)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(44 if two_lines else 32)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setResizeContentsPrecision(_MAX_VISIBLE_ROWS)
        header.setSectionsClickable(False)
        self.ensurePolished()
        self.resizeColumnsToContents()
        self._widths = [header.sectionSize(column) for column in range(header.count())]
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            QApplication.clipboard().setText(as_csv(self.table, delimiter="\t"))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open(self.currentIndex())
        elif event.text():
            event.ignore()  # letters and digits belong to the workspace
        else:
            super().keyPressEvent(event)

    def _point_at(self, index: QModelIndex) -> None:
        opens = (index.row(), index.column()) in self.table.targets
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if opens else Qt.CursorShape.ArrowCursor)

    def _open(self, index: QModelIndex) -> None:
        if target := self.table.targets.get((index.row(), index.column())):
            self.opened.emit(target)

    def _fit(self) -> None:
        """The first column, which has the names, is the first to get room that is to spare."""
        room, (first, *rest) = self.viewport().width(), (min(each, _USUAL_WIDEST) for each in self._widths)
        widths = [max(first, min(self._widths[0], room - sum(rest))), *rest]
        spare = room - sum(widths)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width + max(0, spare) // len(self._widths))
        rows = min(len(self.table.rows), _MAX_VISIBLE_ROWS) * self.verticalHeader().defaultSectionSize()
        scroll_bar = self.horizontalScrollBar().sizeHint().height() if spare < 0 else 0
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows + scroll_bar + 2)


def _with_margin(dot: QPixmap) -> QPixmap:
    """A heading scales its picture to the size of an icon, which is twice a dot's."""
    margin = dot.width() // 2
    return QPixmap.fromImage(dot.toImage().copy(dot.rect().adjusted(-margin, -margin, margin, margin)))


def _fonts(base: QFont) -> tuple[QFont, QFont]:
    strong, small = QFont(base), QFont(base)
    strong.setWeight(QFont.Weight.DemiBold)
    small.setPixelSize(TEXT_SMALL)
    return strong, small
