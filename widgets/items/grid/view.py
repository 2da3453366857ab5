"""How the grid is painted. The names of its lines are the vertical header, so they never scroll away."""

from PySide6.QtCore import QModelIndex, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from ....app.results.changes import BETTER, WORSE
from ....app.results.grid import JUDGE_DIFFERS, PEOPLE_DIFFER, RULED, GridCell
from ....judge.system_colours import SystemColours
from ....judge.wording import in_two
from ...theme.icons import icon, verdict_icon
from ...theme.system_marks import DOT_PX, paint_system_dot
from ...theme.tokens import GRID, colours
from ..model import Index
from ..painting import ICON_PX, THUMBNAIL, halves, paint_ground, paint_icon, paint_picture, styled, write
from ..table import LinesView
from .model import GridModel

_LINE_PX, _NAMES_PX = THUMBNAIL.height() + GRID + GRID // 2, 46 * GRID
_NARROWEST_PX, _WIDEST_PX = 26 * GRID, 44 * GRID
_MARKS = {
    BETTER: ("arrow-up-bold", "yes"),
    WORSE: ("arrow-down-bold", "no"),
    RULED: ("scales", "accent"),
    PEOPLE_DIFFER: ("users", "partial"),
    JUDGE_DIFFERS: ("warning", "partial"),
}
"""The icon and colour of each."""


class GridView(LinesView):
    fold_requested = Signal(int)
    """A line, which may be a task's heading."""

    def __init__(self, grid: GridModel) -> None:
        super().__init__("Tasks by systems", grid)
        self._grid = grid
        self.systems, names = _SystemsHeader(grid), _NamesHeader(grid)
        self.setHorizontalHeader(self.systems)
        self.setVerticalHeader(names)
        self.setItemDelegate(_CellDelegate(grid))
        self.setCornerButtonEnabled(False)
        self.setCornerWidget(QWidget())  # in place of the frame that the style draws between the scroll bars
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.fix_line_height(_LINE_PX)
        names.fold_requested.connect(self.fold_requested)
        grid.filled_in.connect(self.viewport().update)
        grid.filled_in.connect(names.viewport().update)
        grid.modelReset.connect(self._share_width)

    def selected_cells(self, most: int) -> list[QModelIndex]:
        """The first, in reading order."""
        ranges = self.selectionModel().selection().toList()
        places = {
            (line, column)
            for each in ranges
            for line in range(each.top(), each.bottom() + 1)[:most]
            for column in range(each.left(), each.right() + 1)
        }
        return [self._grid.index(*place) for place in sorted(places)[:most]]

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        share = self.viewport().width() // max(1, self._grid.columnCount())
        self.systems.setDefaultSectionSize(max(_NARROWEST_PX, min(_WIDEST_PX, share)))


class _SystemsHeader(QHeaderView):
    def __init__(self, grid: GridModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._grid = grid
        self.colours = SystemColours()
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setFixedHeight(5 * GRID)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        name = self._grid.systems[section]
        paint_ground(painter, rect, colours().surface)
        paint_system_dot(
            painter, QPointF(rect.left() + GRID + DOT_PX / 2, rect.center().y() + 1), self.colours, name
        )
        room, font = rect.adjusted(2 * GRID + DOT_PX, 0, -GRID // 2, 0), styled(self.font(), strong=True)
        if QFontMetrics(font).horizontalAdvance(name) < room.width():
            write(painter, room, name, font)
        else:
            for down, half in zip((-7, 7), in_two(name), strict=True):
                write(
                    painter,
                    room.translated(0, down),
                    half,
                    styled(font, strong=True, small=True),
                    is_name=True,
                )


class _NamesHeader(QHeaderView):
    fold_requested = Signal(int)

    def __init__(self, grid: GridModel) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._grid = grid
        self.setSectionsClickable(True)

    def sizeHint(self) -> QSize:
        return QSize(_NAMES_PX, _LINE_PX)

    def mousePressEvent(self, e: QMouseEvent) -> None:
        line = self.logicalIndexAt(e.position().toPoint())
        if line >= 0 and self._grid.line(line).task is not None:
            self.fold_requested.emit(line)
        else:
            super().mousePressEvent(e)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        task, caption = self._grid.line(section).task, self._grid.captions.get(section)
        paint_ground(painter, rect, colours().surface if task is None else colours().sunken)
        if task is not None:
            caret = icon("caret-right-bold" if task in self._grid.folded else "caret-down-bold")
            paint_icon(painter, rect.adjusted(12, 0, 0, 0), caret, 14)
        if caption:
            upper, lower = halves(rect.adjusted(4 * GRID + 2, 0, -GRID, 0))
            is_test = task is None and caption.is_test and caption.instruction
            first, second = (
                (caption.instruction, caption.title) if is_test else (caption.title, caption.instruction)
            )
            write(painter, upper if second else upper | lower, first, styled(self.font(), strong=not is_test))
            write(painter, lower, second, styled(self.font(), small=True), "muted")


class _CellDelegate(QStyledItemDelegate):
    def __init__(self, grid: GridModel) -> None:
        super().__init__(grid)
        self._grid = grid

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, is_heading = colours(), self._grid.line(index.row()).task is not None
        ground = theme.sunken if is_heading else theme.surface
        painter.save()
        paint_ground(
            painter,
            option.rect,
            theme.accent_soft if option.state & QStyle.StateFlag.State_Selected else ground,
        )
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QColor(theme.accent))
            painter.drawRect(option.rect.adjusted(0, 0, -1, -2))
        room = option.rect.adjusted(GRID, 0, -GRID // 2, 0)
        if cell := self._grid.cell(index):
            if not is_heading and cell.item_ids and not self._grid.lacks_pictures(index.row()):
                paint_picture(
                    painter, room, self._grid.picture(index), "eye-slash" if cell.is_covered else ""
                )
                room.setLeft(room.left() + THUMBNAIL.width() + GRID)
            _paint_words(painter, room, cell, option.font)
        painter.restore()


def _paint_words(painter: QPainter, room: QRect, cell: GridCell, font: QFont) -> None:
    upper, lower = halves(room) if cell.marks else (room, QRect())
    if shape := verdict_icon(cell.text) if cell.has_best else None:
        upper.setLeft(paint_icon(painter, upper, shape, ICON_PX))
    ink = cell.text.lower() if shape else "text" if cell.has_value else "muted"
    write(painter, upper, cell.text, styled(font, strong=cell.has_value), ink)
    small = styled(font, small=True)
    painter.setFont(small)
    # Where the words do not fit, the icons alone do.
    has_room = (
        sum(painter.fontMetrics().horizontalAdvance(mark) + 3 * GRID for mark in cell.marks) <= lower.width()
    )
    for mark in cell.marks:
        name, ink = _MARKS.get(mark, ("", "muted"))
        if name:
            lower.setLeft(paint_icon(painter, lower, icon(name, ink), 13))
        if has_room or not name or mark in (BETTER, WORSE):
            lower.setLeft(write(painter, lower, mark, small, ink) + GRID - 2)
