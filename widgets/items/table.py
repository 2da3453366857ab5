"""The views of items."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QAbstractItemModel, QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from ...judge.search import Hit
from ...judge.wording import in_two
from ..theme.tokens import GRID, colours
from . import model
from .model import Index, ItemsModel
from .painting import THUMBNAIL, halves, paint_picture, styled, write

_WIDTHS = {
    model.PICTURE: 88,
    model.ITEM: 208,
    model.CATEGORY: 160,
    model.EVIDENCE: 136,
    model.MINE: 136,
    model.FLAG: 56,
    model.RULING: 104,
    model.SYSTEM: 176,
    model.OTHERS: 216,
}


class LinesView(QTableView):
    """What the list and the grid share. Their lines are all as high, so any number is quick to lay out."""

    def __init__(self, name: str, lines: QAbstractItemModel) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setModel(lines)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    def fix_line_height(self, height_px: int) -> None:
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(height_px)

    @contextmanager
    def keeping_place(self, keep: bool = True) -> Iterator[None]:
        """Across a reset of the model; or else the view starts from the top."""
        top, left = self.verticalScrollBar().value(), self.horizontalScrollBar().value()
        line, column = self.currentIndex().row(), self.currentIndex().column()
        had_selection = self.selectionModel().hasSelection()
        yield
        if keep and had_selection:
            self.selectionModel().setCurrentIndex(self.model().index(line, column), self._selecting)
        self.updateGeometries()
        self.verticalScrollBar().setValue(top if keep else 0)
        self.horizontalScrollBar().setValue(left)

    @property
    def _selecting(self) -> QItemSelectionModel.SelectionFlag:
        flags, by_row = (
            QItemSelectionModel.SelectionFlag,
            self.selectionBehavior() == self.SelectionBehavior.SelectRows,
        )
        return flags.ClearAndSelect | (flags.Rows if by_row else flags.NoUpdate)

    def moveCursor(
        self, action: QAbstractItemView.CursorAction, modifiers: Qt.KeyboardModifier
    ) -> QModelIndex:
        """Home and End go to the first and last row, not column."""
        rows = {self.CursorAction.MoveHome: 0, self.CursorAction.MoveEnd: self.model().rowCount() - 1}
        if action in rows:
            return self.model().index(rows[action], max(0, self.currentIndex().column()))
        return super().moveCursor(action, modifiers)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Qt would look for typed text in every row, which reads them all; here such keys are actions.
        is_typed = event.text().isprintable() and event.text()
        if is_typed and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.ignore()
        else:
            super().keyPressEvent(event)


class ItemsTable(LinesView):
    sort_requested = Signal(str)
    """A heading has been clicked; this is its `Aspect`."""

    def __init__(self, items: ItemsModel) -> None:
        super().__init__("Items", items)
        self._items = items
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.fix_line_height(THUMBNAIL.height() + GRID)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setSectionResizeMode(model.ASKED, QHeaderView.ResizeMode.Stretch)
        for section, width in _WIDTHS.items():
            header.resizeSection(section, width)
        header.sectionPressed.disconnect()  # Qt would select the column, which is every item
        header.sectionEntered.disconnect()
        header.sectionClicked.connect(lambda section: self.sort_requested.emit(model.ASPECTS[section]))
        self.setItemDelegate(_LineDelegate(items))
        items.filled_in.connect(self.viewport().update)
        items.picture_arrived.connect(self._update_pictures)
        self.clicked.connect(lambda index: self.fold() if index.column() == model.PICTURE else None)

    def show_columns(self, *, blind: bool, empty: Collection[int]) -> None:
        """Rulings, systems and others' answers take the place of two lesser columns."""
        unwanted = (model.RULING, model.SYSTEM, model.OTHERS) if blind else (model.CATEGORY, model.EVIDENCE)
        for section in model.COLUMNS:
            self.setColumnHidden(section, section in unwanted or section in empty)
        self.horizontalHeader().setStretchLastSection(model.ASKED in empty)

    def selected_rows(self) -> list[int]:
        ranges = self.selectionModel().selection().toList()
        return sorted({number for each in ranges for number in range(each.top(), each.bottom() + 1)})

    def is_on_heading(self) -> bool:
        return self._items.group_at(self.currentIndex().row()) is not None

    def fold(self) -> None:
        if self.is_on_heading():
            line = self.currentIndex().row()
            with self.keeping_place():
                self._items.fold(line)

    def _update_pictures(self) -> None:
        left, width = self.columnViewportPosition(model.PICTURE), self.columnWidth(model.PICTURE)
        self.viewport().update(left, 0, width, self.viewport().height())


class _LineDelegate(QStyledItemDelegate):
    """Shades a heading, paints a thumbnail, and says under the task where the search found its text."""

    def __init__(self, items: ItemsModel) -> None:
        super().__init__(items)
        self._items = items

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if self._hit(index):
            option.text = ""
        elif index.column() in (model.ITEM, model.SYSTEM):  # long names differ at their ends
            option.features &= ~QStyleOptionViewItem.ViewItemFeature.WrapText
            option.textElideMode = Qt.TextElideMode.ElideMiddle
            room = option.rect.width() - (3 if option.icon.isNull() else 5) * GRID
            if option.fontMetrics.horizontalAdvance(option.text) > room:
                option.text = "\N{LINE SEPARATOR}".join(in_two(option.text))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if self._items.group_at(index.row()):
            painter.fillRect(option.rect, QColor(colours().sunken))
        super().paint(painter, option, index)
        if index.column() == model.PICTURE and (picture := self._items.picture_at(index.row())):
            paint_picture(painter, option.rect.adjusted(2 * GRID, 0, 0, 0), *picture)
        if (hit := self._hit(index)) is None:
            return
        (upper, lower), (start, end) = halves(option.rect.adjusted(GRID + 3, 0, -GRID, 0)), hit.span
        plain, strong = (styled(option.font, small=True, strong=each) for each in (False, True))
        painter.save()
        write(painter, upper, index.data(), option.font)
        lower.setLeft(write(painter, lower, f"{hit.place}: {hit.snippet[:start]}", plain, "muted"))
        lower.setLeft(write(painter, lower, hit.snippet[start:end], strong, "accent"))
        write(painter, lower, hit.snippet[end:], plain, "muted")
        painter.restore()

    def _hit(self, index: Index) -> Hit | None:
        return self._items.hit_at(index.row()) if index.column() == model.ASKED else None
