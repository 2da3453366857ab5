"""Every import and merge, and whatever else has been withdrawn."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QStackedWidget, QTreeWidgetItem

from ...app.withdrawal.listing import ListedImport, list_imports
from ...app.withdrawal.targets import RECORD_KINDS, Target, records
from ...storage.store import Store
from ..actions import KeyAction
from ..bridge import Latest
from ..controls import button, column, label, named, tooltip
from ..desk import Desk
from ..file_exchange import FileExchange
from ..messages import Banner, EmptyState
from ..plain_list import RIGHT, PlainList
from ..tab_page import TabPage
from ..theme.icons import icon
from ..theme.tokens import GRID, colours
from .withdraw_dialog import WithdrawDialog

_HEADINGS = ("Source", "State", "Kind", "When", "Tasks", "Tests", "Systems", "Items", "Answers")
_COUNTS = range(4, 9)
_ABOUT = (
    "What each import and merge added, oldest first. Withdrawing one returns every figure to what it was "
    "without it, and can be undone."
)


@dataclass(frozen=True, slots=True)
class _Line:
    target: Target
    cells: tuple[str, ...]
    is_out: bool


class ImportsPage(TabPage):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._lines: list[_Line] = []
        self._reads, self._choices = Latest(desk.bridge, self), Latest(desk.bridge, self)
        self.banner, self.list = Banner(), named(PlainList(_HEADINGS, numbers=_COUNTS), "Imports and merges")
        self._exchange, self._about = FileExchange(desk, self, self.banner), label(_ABOUT, "muted", wrap=True)
        self._empty = EmptyState(
            "tray",
            "No import is on record",
            "Each import and merge is listed here, and can be taken back. Of what was imported by an "
            "earlier Proofdesk, you can withdraw tasks, systems and raters.",
            button("Import…", desk.import_requested.emit, role="primary"),
            button("Withdraw a system, rater or task…", self._choose_record),
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(self.list.card())
        self._stack.addWidget(self._empty)
        self.setLayout(column(self.banner, self._about, self._stack, gap=2 * GRID, margin=2 * GRID))
        self.setFocusProxy(self.list)
        self.list.currentItemChanged.connect(lambda: self.actions_changed.emit())
        self.list.itemDoubleClicked.connect(self._ask)

    def action_list(self) -> Sequence[KeyAction]:
        return [
            KeyAction("imports.import", "Import…", self._desk.import_requested.emit, "I"),
            KeyAction("imports.withdraw", "Withdraw…", self._ask, "W", lambda: self._chosen(is_out=False)),
            KeyAction("imports.restore", "Restore…", self._ask, "R", lambda: self._chosen(is_out=True)),
            KeyAction("imports.record", "Withdraw a system, rater or task…", self._choose_record),
            KeyAction("imports.copy", "Copy without the withdrawn…", self._exchange.choose_clean_copy_file),
        ]

    def refresh(self) -> None:
        self._reads.read(lambda: _read_lines(self._desk.store), self._show, self.banner.error)

    def _show(self, lines: list[_Line]) -> None:
        known, chosen = {each.target.ids for each in self._lines}, self._current()
        self._lines = []
        self.list.clear()
        self._lines = lines
        self.list.addTopLevelItems([_item(each) for each in lines])
        self._stack.setCurrentIndex(0 if lines else 1)
        self._about.setVisible(bool(lines))
        ids = [each.target.ids for each in lines]
        wanted = [each for each in ids if each not in known] or [
            e for e in ids if chosen and e == chosen.target.ids
        ]
        if ids and (item := self.list.topLevelItem(ids.index((wanted or ids)[-1]))):
            self.list.setCurrentItem(item)
        self.actions_changed.emit()

    def _current(self) -> _Line | None:
        place = self.list.currentIndex().row()
        return self._lines[place] if 0 <= place < len(self._lines) else None

    def _chosen(self, *, is_out: bool) -> bool:
        line = self._current()
        return line is not None and line.is_out == line.target.withdrawn == is_out

    def _ask(self) -> None:
        if (line := self._current()) and line.is_out == line.target.withdrawn:
            self._open([line.target])

    def _choose_record(self) -> None:
        def work() -> list[Target]:
            with self._desk.store.read() as db:
                return [
                    each
                    for kind in ("system", "rater", "task")
                    for each in records(db, kind, withdrawn=False)
                ]

        self._choices.read(work, self._open, self.banner.error)

    def _open(self, targets: list[Target]) -> None:
        if not targets:
            return self.banner.say("This project has no system, rater or task yet.")
        WithdrawDialog(self._desk, self, targets).open()


def _read_lines(store: Store) -> list[_Line]:
    with store.read() as db:
        others = [each for kind in RECORD_KINDS for each in records(db, kind, withdrawn=True)]
        lines = [_import_line(each) for each in list_imports(db)]
    return lines + [_Line(each, (each.name, "Withdrawn", each.kind), True) for each in others]


def _import_line(listed: ListedImport) -> _Line:
    state = "Withdrawn" if listed.is_marked else "Withdrawn with its merge" if listed.withdrawn else "In use"
    counts = (f"{count:,}" if count else "–" for count in listed.added.values())
    cells = (listed.source, state, listed.kind, f"{listed.time.astimezone():%Y-%m-%d %H:%M}", *counts)
    return _Line(Target.of_import(listed), cells, listed.withdrawn)


def _item(line: _Line) -> QTreeWidgetItem:
    item = QTreeWidgetItem(list(line.cells))
    item.setToolTip(0, tooltip(line.cells[0]))
    item.setIcon(1, icon("archive") if line.is_out else icon("check-circle-fill", "yes"))
    for place in _COUNTS:
        item.setTextAlignment(place, RIGHT)
    if line.is_out:
        font = item.font(0)
        font.setStrikeOut(True)
        item.setFont(0, font)
        for place in range(len(_HEADINGS)):
            item.setForeground(place, QColor(colours().muted))
    return item
