"""The list of systems and raters."""

from collections.abc import Sequence

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QStackedWidget, QTreeWidgetItem

from ....app.corrections.roster import RosterEntry, roster
from ....app.withdrawal import targets
from ....judge.judgments import Rater
from ....judge.system_colours import SystemColours
from ....judge.wording import counted
from ....storage.queries import raters
from ....storage.queries.systems import names_as_added
from ...actions import KeyAction
from ...bridge import Latest
from ...controls import button, column, label, named, tooltip
from ...desk import Desk
from ...messages import EmptyState
from ...plain_list import PlainList
from ...tab_page import TabPage
from ...theme.icons import icon
from ...theme.system_marks import system_dot
from ...theme.tokens import GRID
from ..withdraw_dialog import WithdrawDialog
from .dialogs import GiveBackDialog, MergeDialog, RenameDialog

_HEADINGS = ("Name", "Kind", "Work", "Formerly")
_ABOUT = "Whose pages are graded, and who grades them. Renaming, merging and withdrawing can all be undone."


class NamesPage(TabPage):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._reads = desk, Latest(desk.bridge, self, slow=True)
        self._entries: list[RosterEntry] = []
        self.list = named(PlainList(_HEADINGS, wide=3, narrowest=24), "Systems and raters")
        self._about = label(_ABOUT, "muted", wrap=True)
        self._empty = EmptyState(
            "users-three",
            "No system or rater yet",
            "A system is listed here once its pages or runs are in, and a rater after their first answer.",
            button("Import…", desk.import_requested.emit, role="primary"),
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(self.list.card())
        self._stack.addWidget(self._empty)
        self.setLayout(column(self._about, self._stack, gap=2 * GRID, margin=2 * GRID))
        self.setFocusProxy(self.list)
        self.list.currentItemChanged.connect(lambda: self.actions_changed.emit())
        self.list.itemDoubleClicked.connect(self._rename)

    def action_list(self) -> Sequence[KeyAction]:
        return [
            KeyAction("names.rename", "Rename…", self._rename, "R", lambda: bool(self._changeable())),
            KeyAction("names.merge", "Merge into…", self._merge, "M", lambda: bool(self._others())),
            KeyAction("names.withdraw", "Withdraw…", self._withdraw, "W", lambda: bool(self._current())),
            KeyAction("names.back", "Give back an earlier name…", self._give_back, "B", self._has_earlier),
        ]

    def refresh(self) -> None:
        store, me = self._desk.store, self._desk.rater

        def read() -> tuple[list[RosterEntry], Rater, SystemColours]:
            with store.read() as db:
                return roster(db), raters.called(db, me.name), SystemColours(names_as_added(db))

        self._reads.read(read, lambda found: self._show(*found))

    def _show(self, entries: list[RosterEntry], me: Rater, systems: SystemColours) -> None:
        self._desk.rater = me
        before, self._entries = self._current(), []
        self.list.clear()
        self._entries = entries
        self.list.addTopLevelItems([_item(each, systems) for each in entries])
        self._stack.setCurrentIndex(0 if entries else 1)
        self._about.setVisible(bool(entries))
        same = (
            at for at, each in enumerate(entries) if before and before.name in (each.name, *each.formerly)
        )
        if item := self.list.topLevelItem(next(same, 0)):
            self.list.setCurrentItem(item)
        self.actions_changed.emit()

    def _current(self) -> RosterEntry | None:
        place = self.list.currentIndex().row()
        return self._entries[place] if 0 <= place < len(self._entries) else None

    def _changeable(self) -> RosterEntry | None:
        entry = self._current()
        return entry if entry and not entry.is_fixed else None

    def _others(self) -> list[str]:
        entry = self._changeable()
        alike = (each for each in self._entries if entry and each.kind == entry.kind and each is not entry)
        return [each.name for each in alike if not each.is_fixed]

    def _has_earlier(self) -> bool:
        return bool((entry := self._current()) and entry.formerly)

    def _rename(self) -> None:
        if entry := self._changeable():
            RenameDialog(self._desk, self, entry).open()

    def _merge(self) -> None:
        if (entry := self._changeable()) and (others := self._others()):
            MergeDialog(self._desk, self, entry, others).open()

    def _give_back(self) -> None:
        if (entry := self._current()) and entry.formerly:
            GiveBackDialog(self._desk, self, entry).open()
        elif entry:
            self._desk.told.emit(f"{entry.name} has had no other name.")

    def _withdraw(self) -> None:
        if entry := self._current():
            kind: targets.TargetKind = "system" if entry.kind == "system" else "rater"

            def find() -> targets.Target:
                with self._desk.store.read() as db:
                    return targets.find(db, kind, entry.full_name, undo=False)

            self._desk.bridge.read(
                find, lambda one: WithdrawDialog(self._desk, self, [one]).open(), owner=self
            )


def _item(entry: RosterEntry, systems: SystemColours) -> QTreeWidgetItem:
    work = counted(entry.count, "attempt" if entry.kind == "system" else "answer")
    kind = "judge, set up under Judges" if entry.is_fixed else entry.kind
    item = QTreeWidgetItem([entry.name, kind, work, ", ".join(entry.formerly) or "–"])
    dot = system_dot(systems, entry.name, room_px=2 * GRID) if entry.kind == "system" else None
    item.setIcon(0, QIcon(dot) if dot else icon("user" if entry.kind == "person" else "robot"))
    item.setToolTip(0, tooltip(entry.name))
    return item
