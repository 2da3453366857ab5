"""One open project: the rail and its workspaces."""

from collections.abc import Sequence

from PySide6.QtWidgets import QStackedWidget, QWidget

from ...app.demo_tour import is_demo
from ...app.review.queue import Queue
from ..actions import KeyAction, grouped
from ..controls import column, row
from ..desk import Desk
from ..review.workspace import ReviewWorkspace
from ..workspace import Workspace
from .busy_sign import BusySign
from .rail import Rail
from .tour import Tour
from .workspaces import WORKSPACES, workspaces_of


class ProjectView(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self._entries = workspaces_of(desk)
        self.rail = Rail(self._entries, desk.keymap)
        self._stack = QStackedWidget()
        self._made: dict[str, Workspace] = {}
        self._name: str | None = None
        self.tour = Tour(desk, self.workspace) if is_demo(desk.store) else None
        self.setLayout(
            row(self.rail, column(self.tour, self._stack, gap=0) if self.tour else self._stack, gap=0)
        )
        self._sign = BusySign(desk, self, lambda: self.current.waiting() if self.current else "")
        self.rail.show_rater(desk.rater.name, is_fixed=bool(desk.pack_owner))
        self.rail.chosen.connect(self.show_workspace)
        desk.workspace_requested.connect(self.show_workspace)
        desk.review_requested.connect(self._review)
        desk.look_requested.connect(self._look)
        desk.results_requested.connect(self._show_results)
        desk.import_requested.connect(self.import_path)

    @property
    def current(self) -> Workspace | None:
        shown = self._stack.currentWidget()
        return shown if isinstance(shown, Workspace) else None

    @property
    def current_name(self) -> str | None:
        """The workspace that is marked on the rail."""
        return self._name

    def action_list(self) -> list[KeyAction]:
        everywhere = [
            *(each.action(self.show_workspace) for each in self._entries),
            self.desk.import_action,
            *(self.tour.action_list() if self.tour else ()),
        ]
        return [*(self.current.action_list() if self.current else ()), *grouped("Everywhere", everywhere)]

    def workspace(self, name: str) -> Workspace:
        if name not in self._made:
            self._made[name] = next(each for each in WORKSPACES if each.name == name).create(self.desk)
        return self._made[name]

    def show_workspace(self, name: str) -> None:
        self._name = name
        self.rail.show_current(name)
        self._show(self.workspace(name))

    def import_path(self, path: str | None = None) -> None:
        if self.desk.pack_owner:
            return self.desk.told.emit("Only answers go back from a pack. Import into the study itself.")
        from ..importing.dialog import ImportDialog

        ImportDialog(self.desk, self, path=path).open()

    def unsaved(self) -> str | None:
        if self._sign.says_saving and self.desk.bridge.has_writes:  # it may yet fail
            return "Your last change is still waiting to be saved."
        return next(filter(None, (workspace.unsaved() for workspace in self._made.values())), None)

    def shutdown(self) -> None:
        for workspace in self._made.values():
            workspace.shutdown()
        self.desk.close()

    def _show(self, workspace: Workspace) -> None:
        if self._stack.indexOf(workspace) < 0:
            self._stack.addWidget(workspace)
        if self.tour:
            self.tour.stand_at(None)
        self._stack.setCurrentWidget(workspace)
        workspace.setFocus()

    def _look(self, item_ids: Sequence[str], start: str | None, turn: int | None) -> None:
        """It has no place on the rail, and leads back to the workspace that asked for it."""
        from ..look.workspace import LookWorkspace

        if not isinstance(look := self._made.get("look"), LookWorkspace):
            look = self._made["look"] = LookWorkspace(self.desk)
            look.left.connect(lambda: self.show_workspace(self._name or "items"))
        look.open_items(item_ids, start, turn)
        self._show(look)

    def _show_results(self, page: str, judge: str) -> None:
        from ..results.workspace import ResultsWorkspace

        results = self.workspace("results")
        assert isinstance(results, ResultsWorkspace)
        results.open_page(page, judge)
        self.show_workspace("results")

    def _review(self, queue: Queue, start: str | None, turn: int | None) -> None:
        review = self.workspace("review")
        assert isinstance(review, ReviewWorkspace)
        review.open_queue(queue, start=start, turn=turn)
        self.show_workspace("review")
