"""In Review, beside the page: the task's references, and its keypoints as a checklist."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHeaderView, QSplitter, QTreeWidget, QTreeWidgetItem, QWidget

from ...app.benchmarks.refcraft.checklist import Checklist, Line, checklist
from ...app.review.queue import Queue
from ..actions import KeyAction, grouped
from ..bridge import Latest
from ..controls import STRETCH, column, label, row, tooltip
from ..desk import Desk
from ..evidence.reference_viewer import ReferenceViewer
from ..theme.icons import icon
from ..theme.tokens import GRID
from .session import Session


class ReferencePane(QFrame):
    """Hidden for the items of other tasks."""

    def __init__(self, desk: Desk, session: Session) -> None:
        super().__init__()
        self.setProperty("role", "side")
        self.setMinimumWidth(30 * GRID)
        self._desk, self._session = desk, session
        self._reads = Latest(desk.bridge, self)
        self._shown: Checklist | None = None
        self._is_wanted = True
        self.viewer, self.list, self._count = ReferenceViewer(desk), _checklist_view(), label(role="small")
        self._lower = QWidget()
        title = row(label("CHECKLIST", "section"), STRETCH, self._count, margin=(12, GRID))
        self._lower.setLayout(column(title, self.list, gap=0))
        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=3)
        for half in (self.viewer, self._lower):
            halves.addWidget(half)
        halves.setSizes([5500, 4500])
        self.setLayout(row(1, halves, gap=0))
        self.hide()
        self.list.itemClicked.connect(lambda line: self._visit(self.list.indexOfTopLevelItem(line)))
        session.arrived.connect(self._read)
        session.wrote.connect(self._read)

    def action_list(self) -> list[KeyAction]:
        def has_page() -> object:
            shown = self._session.sheet and self._session.sheet.evidence
            return shown and shown.site_id and shown.item.level in ("check", "attempt")

        def scenario() -> None:
            if sheet := self._session.sheet:
                from ..library.references.scenario_dialog import offer_scenario

                offer_scenario(self._desk, sheet, self.window())

        own = (
            self.viewer.next_action(),
            KeyAction("reference.toggle", "Show or hide them", self._toggle, "Shift+K", lambda: self._shown),
        )
        saving = KeyAction("scenario", "Save what I did as a scenario…", scenario, "Shift+C", has_page)
        return [*grouped("References", own), *grouped("The live page", [saving])]

    def _read(self) -> None:
        if (sheet := self._session.sheet) is None:
            return

        def work() -> Checklist | None:
            with self._desk.store.read() as db:
                return checklist(db, self._desk.rater, sheet.evidence.item)

        self._reads.read(work, partial(self._show, sheet.item_id))

    def _show(self, item_id: str, found: Checklist | None) -> None:
        before, self._shown = self._shown, found
        self.setVisible(self._is_wanted and found is not None)
        if found is None:
            return
        self.viewer.show_references(found.references)
        if before is None or before.lines != found.lines:
            self.list.clear()
            self.list.addTopLevelItems([_line_item(line) for line in found.lines])
        self.viewer.setVisible(bool(found.references))
        self._lower.setVisible(bool(found.lines))
        self._count.setText(f"{sum(bool(line.answer) for line in found.lines)} of {len(found.lines)} graded")
        for index, line in enumerate(found.lines):
            if line.item_id == item_id and (current := self.list.topLevelItem(index)):
                self.list.setCurrentItem(current)

    def _toggle(self) -> None:
        self._is_wanted = not self._is_wanted
        self.setVisible(self._is_wanted)

    def _visit(self, index: int) -> None:
        if self._shown and (route := self._session.route):
            ids = tuple(line.item_id for line in self._shown.lines)
            if ids[index] in route.held:
                self._session.visit(ids[index])
            else:
                self._session.open(Queue("Checklist", ids, selection="picked"), ids[index])


def _checklist_view() -> QTreeWidget:
    view = QTreeWidget(columnCount=2)
    view.setHeaderHidden(True)
    view.setRootIsDecorated(False)
    view.setAccessibleName("Checklist")
    view.setFrameShape(QFrame.Shape.NoFrame)
    view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    view.header().setStretchLastSection(False)
    view.header().setMinimumSectionSize(GRID)
    view.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    view.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
    return view


def _line_item(line: Line) -> QTreeWidgetItem:
    made = QTreeWidgetItem([" ".join(line.text.split()), line.answer])
    made.setIcon(0, icon("check-circle-fill", "accent") if line.answer else icon("circle"))
    made.setToolTip(0, tooltip(f"{line.text}\n{line.kind}"))
    return made
