"""The lines of the list of items: the items, and the headings of their groups."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QFont, QIcon, QImage, QPixmap

from ...app.finding.listing import Filter, Listing, hits
from ...app.finding.order import Aspect, ItemGroup, Order
from ...app.review.rows import ListedItem, rows
from ...judge.search import Hit
from ...judge.system_colours import SystemColours
from ...judge.wording import counted
from ...storage.rows import Db
from ..controls import tooltip
from ..desk import Desk
from ..theme.icons import icon, verdict_icon
from ..theme.system_marks import system_dot
from ..theme.tokens import colours
from .supply import PagedLines, SecretsOnRecord, Thumbnails

COLUMNS = PICTURE, ITEM, ASKED, CATEGORY, EVIDENCE, MINE, FLAG, RULING, SYSTEM, OTHERS = range(10)
ASPECTS: tuple[Aspect, ...] = (
    *("item", "item", "instruction", "category", "evidence"),
    *("answer", "flag", "ruling", "system", "others"),
)
"""What each column sorts by."""
HEADINGS = (
    *("", "Item", "Task or test", "Category", "Evidence"),
    *("My answer", "Flag", "Ruling", "System", "Others' answers"),
)
NOT_GRADED = "Not graded"
_STATE_ICONS = {NOT_GRADED: "circle-dashed", "Draft": "pencil-simple", "Done": "check"}
_LONGEST_NAMED = 60
Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_ROLES = {_Role.DisplayRole, _Role.DecorationRole, _Role.FontRole, _Role.ForegroundRole, _Role.ToolTipRole}
_Found = tuple[ListedItem, Hit | None] | None


class ItemsModel(QAbstractTableModel):
    filled_in = Signal()
    """More of the lines on view can be painted."""
    picture_arrived = Signal()

    def __init__(self, desk: Desk, parent: QObject) -> None:
        super().__init__(parent)
        self._desk = desk
        self.listing = Listing([], 0, set(), set(), set(), {})
        self.groups: list[ItemGroup] = []
        self.colours = SystemColours()
        self._filter, self._order = Filter(), Order()
        self._lines: list[str | ItemGroup] = []
        self._folded: set[str] = set()
        self.rows = PagedLines[_Found](desk, self, page_size=20)
        self._thumbnails, self._secrets = Thumbnails(desk, self), SecretsOnRecord(desk, self)
        for part in (self.rows, self._secrets):
            part.arrived.connect(self.filled_in)
        self._thumbnails.arrived.connect(self.picture_arrived)

    def show_listing(self, found: Listing, wanted: Filter, order: Order, groups: list[ItemGroup]) -> None:
        if order.grouped_by != self._order.grouped_by:
            self._folded.clear()
        self.listing, self._filter, self._order, self.groups = found, wanted, order, groups
        self._lay_out()

    def group_at(self, line: int) -> ItemGroup | None:
        """If that line is its heading."""
        found = self._lines[line] if line in range(len(self._lines)) else None
        return found if isinstance(found, ItemGroup) else None

    def item_ids_at(self, lines: list[int]) -> list[str]:
        """A heading stands for all of its group."""
        chosen = (self._lines[line] for line in lines)
        ids = (each.item_ids if isinstance(each, ItemGroup) else [each] for each in chosen)
        return list(dict.fromkeys(item_id for some in ids for item_id in some))

    def hit_at(self, line: int) -> Hit | None:
        """Where the search found its text."""
        found = self._found(line)
        return found[1] if found else None

    def picture_at(self, line: int) -> tuple[QImage | None, str] | None:
        """An item's thumbnail, and the name of the icon that stands for it until there is one."""
        if (found := self._found(line)) is None:
            return None
        row = found[0]
        image = self._thumbnails.of_picture(row.picture_id) if row.picture_id else None
        return image, "image" if row.picture_id else "browser" if row.has_page else "text-align-left"

    def fold(self, line: int) -> None:
        """Fold or unfold the group that this line heads."""
        if group := self.group_at(line):
            self._folded ^= {group.title}
            self._lay_out()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._lines)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role != _Role.DisplayRole or orientation != Qt.Orientation.Horizontal:
            return None
        is_sorted = section != PICTURE and ASPECTS[section] == self._order.by
        return HEADINGS[section] + (" ↓" if self._order.descending else " ↑") * is_sorted

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role not in _ROLES:
            return None
        column = index.column()
        if group := self.group_at(index.row()):
            return self._heading(group, column, role)
        if role == _Role.FontRole or (found := self._found(index.row())) is None:
            return None
        row = found[0]
        if role == _Role.DecorationRole:
            return self._decoration(row, column)
        if role == _Role.ForegroundRole:
            is_minor = column in (CATEGORY, EVIDENCE, OTHERS) or (column == MINE and row.answer is None)
            return QColor(colours().muted) if is_minor else None
        texts = (
            *("", row.title, row.instruction, row.category, row.evidence),
            *(self._mine(row), "", row.ruling.text if row.ruling else "", row.system, _named(row.others)),
        )
        if column == OTHERS and role == _Role.DisplayRole and len(texts[column]) > _LONGEST_NAMED:
            return _tallied(row.others)
        return tooltip(texts[column]) if role == _Role.ToolTipRole else " ".join(texts[column][:400].split())

    def _lay_out(self) -> None:
        lines: list[str | ItemGroup] = []
        for group in self.groups:
            lines += [group] if self._order.grouped_by else []
            lines += [] if group.title in self._folded else group.item_ids
        rater, wanted = self._desk.rater, self._filter

        def read(db: Db, page: slice) -> list[_Found]:
            item_ids = [each for each in lines[page] if isinstance(each, str)]
            listed, matches = rows(db, rater, item_ids, blind=wanted.blind), hits(db, rater, wanted, item_ids)
            found = {row.item_id: (row, matches.get(row.item_id)) for row in listed}
            return [found.get(each) if isinstance(each, str) else None for each in lines[page]]

        self.beginResetModel()
        self._lines = lines
        self.rows.start(read)
        self._secrets.start()
        self.endResetModel()

    def _heading(self, group: ItemGroup, column: int, role: int) -> Any:
        if role == _Role.DisplayRole:
            return {ITEM: group.title, ASKED: counted(len(group.item_ids), "item")}.get(column, "")
        if role == _Role.DecorationRole and column == PICTURE:
            return icon("caret-right-bold" if group.title in self._folded else "caret-down-bold")
        if role == _Role.FontRole and column == ITEM:
            font = QFont()
            font.setWeight(QFont.Weight.DemiBold)
            return font
        return QColor(colours().muted) if role == _Role.ForegroundRole and column == ASKED else None

    def _mine(self, row: ListedItem) -> str:
        if row.item_id in self.listing.excluded:
            return "Faulty test case"
        has_draft = row.item_id in self.listing.drafts
        if row.answer is None:
            return "Draft" if has_draft else "Done" if row.item_id in self.listing.done else NOT_GRADED
        return f"{row.answer.text} + draft" if has_draft else row.answer.text

    def _decoration(self, row: ListedItem, column: int) -> QIcon | QPixmap | None:
        if column == MINE and (name := _STATE_ICONS.get(self._mine(row))):
            return icon(name)
        if column in (MINE, RULING):
            answer = row.answer if column == MINE else row.ruling
            return verdict_icon(answer.text) if answer and answer.has_best else None
        if column == SYSTEM:
            return system_dot(self.colours, row.system)
        if column == FLAG and row.item_id in self.listing.flags:
            return icon("flag-fill", "partial")
        return None

    def _found(self, line: int) -> _Found:
        if (found := self.rows.get(line)) is None:
            return None
        row = found[0]
        return found if self._secrets.may_show({row.item_id: row.secrets.union(self._filter.tells)}) else None


def _named(others: Sequence[tuple[str, str]]) -> str:
    return ", ".join(f"{name}: {answer}" for name, answer in others)


def _tallied(others: Sequence[tuple[str, str]]) -> str:
    """For when the names would crowd out the answers."""
    tally = Counter(answer for _, answer in others).most_common()
    return ", ".join(f"{number} said {answer}" for answer, number in tally)
