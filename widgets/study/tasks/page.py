"""The Tasks tab: the table, the line to type in, and the dialogs that they open."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMenu, QPushButton, QStackedWidget, QWidget

from ....app.authoring import arranging
from ....app.corrections.cases import corrected_ids
from ....app.outline.tasks import StudyOutline, read_outline
from ....app.review.queue import Queue
from ....judge.protocol import Protocol
from ....storage.queries import protocols
from ....storage.queries.systems import names_as_added
from ...actions import KeyAction
from ...bridge import Latest
from ...controls import STRETCH, button, column, frame, row, tooltip
from ...desk import Desk
from ...file_dialogs import ask_for_folder
from ...messages import EmptyState
from ...tab_page import TabPage
from ...theme.tokens import GRID
from .case_dialogs import RetireDialog, UndoDialog, WordingDialog
from .entry import EntryBar
from .folder_dialog import FolderDialog
from .sheet_dialog import SHEET_SUFFIXES, SheetDialog
from .steps import StepsPanel
from .table import OutlineTable

_ICONS = {
    "edit": "pencil-simple",
    "up": "arrow-up",
    "down": "arrow-down",
    "retire": "archive",
    "undo": "arrow-counter-clockwise",
}
_EMPTY = (
    "A task is one thing that the systems were asked to build. A test is something to try on the result, "
    "with what should happen. Type them below, paste them from a sheet, or start from a folder of pages."
)


class TasksPage(TabPage):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._reading = desk, Latest(desk.bridge, self)
        self._own_names: list[str] = []
        self._corrected: set[str] = set()
        self._dropped: list[str] = []
        self._last_folder = ""
        self.setAcceptDrops(True)
        self.table, self.entry = OutlineTable(), EntryBar(desk)
        self._on_row = self._row_actions()
        self._tools = {name: self._tool(name) for name in _ICONS}
        self._listing = QWidget()
        tools = frame("top-bar", row(*self._tools.values(), STRETCH, gap=GRID // 2, margin=(GRID, GRID // 2)))
        self._listing.setLayout(column(tools, self.table, gap=0))
        run = button("Import an agent's run…", desk.import_requested.emit)
        self._empty = EmptyState("notebook", "What should the systems be tested on?", _EMPTY, run)
        self._body = QStackedWidget()
        for page in (self._listing, self._empty):
            self._body.addWidget(page)
        questions = partial(self.page_requested.emit, "Questions")
        self._steps = StepsPanel(self._choose_folder, questions, self._grade)
        self.setLayout(row(column(self._body, self.entry, gap=0), self._steps, gap=0))
        self.table.selectionModel().currentRowChanged.connect(self._follow)
        self.table.doubleClicked.connect(self._edit)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._show_menu)
        self.entry.sheet_pasted.connect(lambda text, task: self._add_sheet(text=text, task=task))

    def action_list(self) -> Sequence[KeyAction]:
        return [
            KeyAction("tasks.sheet", "Paste from a sheet…", self._paste, "Ctrl+V"),
            KeyAction("tasks.draft", "Draft tests…", self._draft, "D", lambda: self._own_names),
            KeyAction("tasks.folder", "Add a system's pages…", self._choose_folder, "F"),
            KeyAction("tasks.task", "Type a new task", self.entry.start_task, "N"),
            KeyAction("tasks.test", "Type a test", lambda: self.entry.test.setFocus(), "T"),
            KeyAction("tasks.grade", "Start grading", self._grade, "G"),
            KeyAction("tasks.leave", "Go to the list of tasks", lambda: self.table.setFocus(), "Esc"),
            *self._on_row.values(),
        ]

    def refresh(self) -> None:
        def read() -> tuple[StudyOutline, list[Protocol], list[str], set[str]]:
            with self._desk.store.read() as db:
                systems = names_as_added(db)
                return read_outline(db), list(protocols.in_force(db).values()), systems, corrected_ids(db)

        self._reading.read(read, lambda found: self._show(*found))

    def unsaved(self) -> str | None:
        return "A test that you typed has not been added." if self.entry.is_typed_in else None

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """A project is left to the window, which opens it."""
        paths = [url.toLocalFile() for url in event.mimeData().urls()]
        event.setAccepted(bool(paths) and all(path and not path.endswith(".proofdesk") for path in paths))

    def dropEvent(self, event: QDropEvent) -> None:
        self._dropped = [url.toLocalFile() for url in event.mimeData().urls()]
        self._take_dropped()

    def _row_actions(self) -> dict[str, KeyAction]:
        def is_in_use() -> bool:
            return bool(self.table.current and not self.table.current.is_retired)

        def is_corrected() -> bool:
            return bool((chosen := self.table.current) and is_in_use() and chosen.case.id in self._corrected)

        return {
            "edit": KeyAction("tasks.edit", "Edit", self._edit, "E", is_in_use),
            "up": KeyAction("tasks.up", "Move up", partial(self._move, -1), "Alt+Up", is_in_use),
            "down": KeyAction("tasks.down", "Move down", partial(self._move, 1), "Alt+Down", is_in_use),
            "retire": KeyAction(
                "tasks.retire", "Retire or restore", self._retire, "Del", lambda: self.table.current
            ),
            "undo": KeyAction("tasks.undo", "Undo correction", self._undo, "U", is_corrected),
        }

    def _tool(self, name: str) -> QPushButton:
        action = self._on_row[name]
        made = button(action.title, action.run, icon_name=_ICONS[name], role="quiet")
        made.setToolTip(tooltip(f"{action.title} ({self._desk.keymap.hint(action)})"))
        return made

    def _show(
        self, outline: StudyOutline, in_force: Sequence[Protocol], systems: list[str], corrected: set[str]
    ) -> None:
        self._corrected = corrected
        self._own_names = [each.name for each in outline.own_tasks]
        self.table.show_outline(outline)
        self.entry.show_outline(outline)
        self._steps.show_outline(outline, in_force, systems)
        focused = self.window().focusWidget()
        has_focus = focused is not None and focused.isAncestorOf(self)
        self._body.setCurrentWidget(self._listing if self.table.rows else self._empty)
        if has_focus and self.isVisible():
            (self.table if self.table.rows else self.entry.task).setFocus()
        self._follow()
        self.actions_changed.emit()

    def _follow(self) -> None:
        chosen = self.table.current
        for name, tool in self._tools.items():
            tool.setEnabled(bool(self._on_row[name].when()))
        self._tools["retire"].setText(" Restore" if chosen and chosen.is_retired else " Retire")
        if chosen and chosen.entry and chosen.entry.is_own and (self.table.hasFocus() or self.entry.is_blank):
            self.entry.follow(chosen.entry.name)

    def _show_menu(self, point: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for tool in self._tools.values():
            menu.addAction(tool.text().strip(), tool.click).setEnabled(tool.isEnabled())
        menu.popup(self.table.viewport().mapToGlobal(point))

    def _edit(self) -> None:
        if (chosen := self.table.current) and not chosen.is_retired:
            WordingDialog(self._desk, self, chosen.case, chosen.name).open()

    def _undo(self) -> None:
        if chosen := self.table.current:
            UndoDialog(self._desk, self, chosen.case, chosen.name).open()

    def _move(self, by: int) -> None:
        if chosen := self.table.current:
            move = partial(self._desk.store.transact, partial(arranging.move, case=chosen.case, by=by))
            self._desk.bridge.write(move, lambda _: self._desk.changed.emit(), owner=self)

    def _retire(self) -> None:
        if chosen := self.table.current:
            RetireDialog(self._desk, self, chosen.case, chosen.name, undo=chosen.is_retired).open()

    def _paste(self) -> None:
        self._add_sheet(text=QGuiApplication.clipboard().text())

    def _add_sheet(self, **source: str) -> None:
        dialog = SheetDialog(self._desk, self, self._own_names, **source)
        dialog.accepted.connect(lambda: self.setFocus())
        dialog.finished.connect(self._take_dropped)
        dialog.open()

    def _draft(self) -> None:
        from .drafts_dialog import DraftsDialog

        chosen = self.table.current
        DraftsDialog(
            self._desk, self, self._own_names, chosen.entry.name if chosen and chosen.entry else ""
        ).open()

    def _choose_folder(self) -> None:
        ask_for_folder(self, "Choose one system's folder of pages", self._add_folder, start=self._last_folder)

    def _add_folder(self, path: str) -> None:
        self._last_folder = str(Path(path).parent)
        dialog = FolderDialog(self._desk, self, path)
        dialog.finished.connect(self._take_dropped)
        dialog.open()

    def _take_dropped(self) -> None:
        """One at a time."""
        if self._dropped:
            path = self._dropped.pop(0)
            if path.lower().endswith(SHEET_SUFFIXES):
                self._add_sheet(path=path)
            else:
                self._add_folder(path)

    def _grade(self) -> None:
        self._desk.review(Queue())
