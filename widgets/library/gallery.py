"""Cards with a picture, a title and a status, in a grid. Pictures load as their cards come into view."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import (
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QFont,
    QImage,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPen,
    QStandardItem,
    QStandardItemModel,
)
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from ..desk import Desk
from ..theme.icons import verdict_icon
from ..theme.tokens import GRID, RADIUS, TEXT_SMALL, colours

_PICTURE, _CELL = QSize(208, 130), QSize(208 + 3 * GRID, 130 + 9 * GRID)
_KEPT = 150
_Index = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True, slots=True)
class GalleryCard:
    id: str
    image_id: str
    title: str
    remark: str
    verdict: str = ""
    """YES, PARTIAL or NO gives the remark that verdict's shape and colour."""


class Gallery(QListView):
    chosen = Signal()
    """The selection has changed."""

    def __init__(self, desk: Desk, name: str) -> None:
        super().__init__()
        self._desk = desk
        self.cards: Sequence[GalleryCard] = ()
        self._pictures: OrderedDict[str, QImage | None] = OrderedDict()
        self._rows = QStandardItemModel(self)
        self.setModel(self._rows)
        self.setItemDelegate(_CardPainter(self))
        self.setAccessibleName(name)
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setUniformItemSizes(True)
        self.setViewportMargins(GRID, GRID, 0, 0)
        self.selectionModel().selectionChanged.connect(self.chosen)

    def show_cards(self, cards: Sequence[GalleryCard]) -> None:
        """The selection stays on the same cards, or else at the same place."""
        was, place = set(self.selected_ids()), self.currentIndex().row()
        if [card.id for card in cards] != [card.id for card in self.cards]:
            self._rows.clear()
            self.cards = cards
            self._rows.appendColumn([QStandardItem() for _ in cards])
            kept = [row for row, card in enumerate(cards) if card.id in was]
            self.select(kept or [min(max(place, 0), len(cards) - 1)])
        self.cards = cards
        for row, card in enumerate(cards):
            self._rows.item(row).setAccessibleText(f"{card.title}, {card.remark}")
        self.viewport().update()

    def select(self, rows: Sequence[int]) -> None:
        self.setCurrentIndex(self._rows.index(rows[0], 0))
        for row in rows:
            self.selectionModel().select(self._rows.index(row, 0), QItemSelectionModel.SelectionFlag.Select)

    def advance(self) -> None:
        self.clearSelection()
        self.select([min(self.currentIndex().row() + 1, len(self.cards) - 1)])

    def selected_ids(self) -> list[str]:
        return [self.cards[row].id for row in sorted(index.row() for index in self.selectedIndexes())]

    def picture(self, image_id: str) -> QImage | None:
        if image_id not in self._pictures:
            self._pictures[image_id] = None
            self._desk.bridge.read(
                lambda: _top_of(self._desk.pictures.full(image_id)),
                lambda image: self._keep(image_id, image),
                owner=self,
            )
        return self._pictures[image_id]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() and not event.matches(QKeySequence.StandardKey.SelectAll):
            event.ignore()  # letters are the screen's actions, not a search
        else:
            super().keyPressEvent(event)

    def _keep(self, image_id: str, image: QImage) -> None:
        self._pictures[image_id] = image
        if len(self._pictures) > _KEPT:
            self._pictures.popitem(last=False)
        self.viewport().update()


def _top_of(image: QImage) -> QImage:
    top = image.copy(0, 0, image.width(), image.width() * _PICTURE.height() // _PICTURE.width())
    return top.scaled(_PICTURE * 2, mode=Qt.TransformationMode.SmoothTransformation)


class _CardPainter(QStyledItemDelegate):
    def __init__(self, gallery: Gallery) -> None:
        super().__init__(gallery)
        self._gallery = gallery

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return _CELL

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        card, theme = self._gallery.cards[index.row()], colours()
        outer = option.rect.adjusted(GRID // 2, GRID // 2, -GRID // 2, -GRID // 2)
        place = QRect(outer.x() + GRID, outer.y() + GRID, _PICTURE.width(), _PICTURE.height())
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(QColor(theme.accent), 1.5))
            painter.setBrush(QColor(theme.accent_soft))
            painter.drawRoundedRect(QRectF(outer), RADIUS + 2, RADIUS + 2)
        painter.fillRect(place, QColor(theme.sunken))
        if picture := self._gallery.picture(card.image_id):
            painter.drawImage(place, picture)
        painter.setPen(QColor(theme.border_strong))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(QRectF(place).adjusted(0.5, 0.5, -0.5, -0.5))
        font, line = QFont(option.font), QRect(place.x(), place.bottom() + GRID, place.width(), 20)
        font.setWeight(QFont.Weight.DemiBold)
        _write(painter, line, card.title, font, theme.text)
        line.translate(0, 20)
        if shape := verdict_icon(card.verdict):
            shape.paint(painter, QRect(line.x(), line.y() + 3, 14, 14))
            line.setLeft(line.x() + 18)
        font.setWeight(QFont.Weight.Normal)
        font.setPixelSize(TEXT_SMALL)
        _write(painter, line, card.remark, font, theme.of_verdict(card.verdict)[0] if shape else theme.muted)
        painter.restore()


def _write(painter: QPainter, line: QRect, text: str, font: QFont, colour: str) -> None:
    painter.setFont(font)
    painter.setPen(QColor(colour))
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, line.width())
    painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, shown)
