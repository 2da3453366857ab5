"""The Items screen: the list or the grid under one search, and two attempts side by side."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from ...app.finding import listing
from ...app.finding.listing import Filter, FilterChoices, Listing
from ...judge.wording import counted
from ...storage.queries import workspace
from ..actions import KeyAction
from ..bridge import Job, Latest
from ..controls import STRETCH, button, column, frame, label, row
from ..desk import Desk
from ..key_button import KeyButton, Look, segments
from ..messages import EmptyState
from ..theme.tokens import GRID
from ..workspace import Workspace
from .filter_bar import FilterBar
from .list_page import ListPage
from .supply import LARGE_PROJECT
from .table import LinesView

if TYPE_CHECKING:
    from ..evidence.side_by_side import SideBySide
    from .grid.page import GridPage

_IN_MENU = ("items.grade", "items.look", "items.beside", "grid.uncover", "items.fold")
_GLANCE_MS, _FIRST_SCREEN_MS = 1000, 300


class ItemsWorkspace(Workspace):
    """The grid and the side-by-side view are made on first use. A pack has no grid."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._finding, self._offering = Latest(desk.bridge, self), Latest(desk.bridge, self)
        self._filter, self._finder = Filter(), listing.Finder(desk.store, desk.rater)
        self.filters, self.list = FilterBar(desk), ListPage(desk)
        self.model, self.table = self.list.model, self.list.view
        self.grid: GridPage | None = None
        self.beside: SideBySide | None = None
        self.page: ListPage | GridPage = self.list
        self._is_grid_stale = True
        self._no_items = EmptyState(
            "tray",
            "This project is empty",
            "Import an agent's run, a folder of pages or a labels table. You can also drop one here.",
            button("Import…", desk.import_requested.emit, role="primary"),
            button("Write tasks in Study", partial(desk.workspace_requested.emit, "study")),
        )
        clear = button("Clear the filters", lambda: self.filters.set_filter(Filter(blind=self._filter.blind)))
        self._no_match = EmptyState(
            "magnifying-glass", "No item matches", "Try fewer words or another filter.", clear
        )
        self._body, self._screens, self._browser = QStackedWidget(), QStackedWidget(), QWidget()
        self.setLayout(column(self._screens))  # from the outside in, as a widget is restyled when it is moved
        self._screens.addWidget(self._browser)
        self._browser.setLayout(column(self._top_bar(), self._body, gap=0))
        for page in (self.list, self._no_items, self._no_match):
            self._body.addWidget(page)
        self.setFocusProxy(self.list)
        self._listen_to(self.table)
        self.filters.changed.connect(self._find)
        self.filters.views_changed.connect(self._keep_views)
        self._glance = QTimer(self, singleShot=True, interval=_GLANCE_MS)
        self._glance.timeout.connect(self._look_for_pictures)
        desk.bridge.job_started.connect(self._follow_job)

    def _top_bar(self) -> QWidget:
        desk, self._count = self.desk, label(role="muted")
        actions = {action.id: action for action in self.action_list()}

        def key_button(text: str, action_id: str, look: Look = "plain") -> KeyButton:
            return KeyButton.of(desk.keymap, actions[action_id], text, look=look)

        self._grade = key_button("Grade", "items.grade", "primary")
        self._export = key_button("Export…", "items.export")
        self._check = key_button("Capture every page", "site.capture")
        self.list.grouping.setFixedHeight(self._check.sizeHint().height())
        self._check.setToolTip("Load each page once, and list failures, blocked files and console errors.")
        import_ = KeyButton.of(desk.keymap, desk.import_action, "Import…", look="plain")
        self._to_list = key_button("List", "items.list", "segment")
        self._to_grid = key_button("Grid", "items.grid", "segment")
        self._to_list.setChecked(True)
        self._views = segments(self._to_list, self._to_grid)
        title = label("Items", "title"), GRID, self._views, GRID, self._count
        top = row(*title, STRETCH, self.list.grouping, import_, self._check, self._export, self._grade)
        return frame("top-bar", column(top, self.filters, margin=(2 * GRID, 12)))

    def action_list(self) -> Sequence[KeyAction]:
        if self.beside and self._screens.currentWidget() is self.beside:
            return self.beside.action_list()
        page = self.page
        return (
            KeyAction("items.open", "", self._show_beside, "Return", self._has_two_cells, listed=False),
            KeyAction("items.grade", "Grade these items", self._grade_chosen, "Return", self.model.rowCount),
            KeyAction(
                "items.beside", "See side by side", self._show_beside, "S", lambda: len(page.candidates()) > 1
            ),
            KeyAction("items.look", "Look at everybody's answers", self._look, "A", self._may_look),
            KeyAction("items.fold", "Fold or unfold", page.fold_current, "Space", page.is_on_heading),
            KeyAction("items.search", "Search the items", self.filters.search.setFocus, "/"),
            KeyAction("items.table", "Back to the table", page.setFocus, "Esc"),
            KeyAction("items.list", "Show the list", self.show_list, "L", self._has_grid),
            KeyAction("items.grid", "Show the grid of tasks by systems", self.show_grid, "G", self._has_grid),
            *page.action_list(),
            KeyAction("site.capture", "Capture every page", self._capture_all),
            KeyAction("items.export", "Export the answers…", self._choose_export, "Ctrl+E"),
        )

    def takes_keys(self) -> bool:
        return not (self.beside and self.beside.page_has_keyboard)

    def refresh(self) -> None:
        def read() -> FilterChoices:
            with self.desk.store.read() as db:
                return listing.choices(db, self.desk.rater)

        self._finder, self._is_grid_stale = listing.Finder(self.desk.store, self.desk.rater), True
        self._reload_grid()
        self._find()
        self._offering.read(read, self._offer)

    def shutdown(self) -> None:
        if self.beside:
            self.beside.shutdown()

    def show_list(self) -> None:
        self._look_for_pictures()
        self._turn_to(self.list)

    def show_grid(self) -> None:
        from .grid.page import GridPage  # it loads NumPy, which the window starts without

        if self.grid is None:
            self.grid = GridPage(self.desk)
            self.grid.uncovering_requested.connect(lambda: self.filters.open_eyed.setChecked(True))
            self.grid.narrow_to(self.list.listing, blind=self._filter.blind)
            self._body.addWidget(self.grid)
            self._listen_to(self.grid.view)
        self._turn_to(self.grid)
        self._reload_grid()

    def showEvent(self, event: QShowEvent) -> None:
        self._look_for_pictures()
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if not event.spontaneous():
            self._close_beside()

    def _has_grid(self) -> bool:
        return not self.desk.pack_owner and self.list.listing.total > 0

    def _has_two_cells(self) -> bool:
        return self.grid is not None and self.page is self.grid and self.grid.has_two_cells_selected()

    def _listen_to(self, view: LinesView) -> None:
        view.doubleClicked.connect(
            lambda: self.page.fold_current() if self.page.is_on_heading() else self._grade_chosen()
        )
        view.selectionModel().selectionChanged.connect(self._describe_button)
        view.customContextMenuRequested.connect(self._open_menu)

    def _turn_to(self, page: "ListPage | GridPage") -> None:
        self.page = page
        self._to_list.setChecked(page is self.list)
        self._to_grid.setChecked(page is self.grid)
        self.setFocusProxy(page)
        self._show_body()
        self.setFocus()

    def _reload_grid(self) -> None:
        if self.grid and self.page is self.grid and self._is_grid_stale:
            self._is_grid_stale = False
            self.grid.reload()

    def _follow_job(self, job: Job) -> None:
        job.progressed.connect(self._glance_soon)
        job.ended.connect(self._look_for_pictures)

    def _glance_soon(self) -> None:
        if not self._glance.isActive():
            self._glance.start()

    def _look_for_pictures(self) -> None:
        """Pages may have been captured, which changes no answer and so refreshes no screen."""
        self.model.rows.read_again()

    def _offer(self, choices: FilterChoices) -> None:
        self.model.colours = choices.colours
        self.list.show_columns_for(choices)
        self.filters.set_choices(choices)

    def _find(self) -> None:
        wanted = self.filters.filter()
        self._finding.read(partial(self._finder.find, wanted), partial(self._show, wanted))

    def _show(self, wanted: Filter, found: Listing) -> None:
        if found.total > LARGE_PROJECT >= self.list.listing.total and not self.desk.pack_owner:
            load = partial(self.desk.bridge.wait_for, _load_grid_code, lambda _: None)
            QTimer.singleShot(_FIRST_SCREEN_MS, self, load)  # or the first lines would wait for it
        self._filter = wanted
        self.list.show_listing(found, wanted)
        if self.grid:
            self.grid.narrow_to(found, blind=wanted.blind)
        shown = f"{len(found.item_ids):,} of " if len(found.item_ids) < found.total else ""
        self._count.setText(
            f"{shown}{counted(found.total, 'item')} · {len(found.done):,} done by you" if found.total else ""
        )
        self.filters.setVisible(found.total > 0)
        for each in (self._check, self._export, self._grade):
            each.setVisible(found.total > 0)
        self._show_body()

    def _show_body(self) -> None:
        found = self.list.listing
        self._body.setCurrentWidget(
            self.page if found.item_ids else self._no_match if found.total else self._no_items
        )
        self.list.grouping.setVisible(self.page is self.list and found.total > 0)
        self._views.setVisible(self._has_grid())
        self._describe_button()

    def _describe_button(self) -> None:
        self._grade.setText(f"Grade {self.page.selection_in_words() or self.list.listed_in_words()}".rstrip())
        self._grade.setEnabled(bool(self.list.listing.item_ids))

    def _grade_chosen(self) -> None:
        if self.page.selection_in_words():
            self.page.grade_selected()
        else:
            self.list.grade_listed()

    def _may_look(self) -> bool:
        return not self.desk.pack_owner and self.page.view.selectionModel().hasSelection()

    def _look(self) -> None:
        self.desk.look(self.page.selected_ids())

    def _open_menu(self, place: QPoint) -> None:
        view = self.page.view
        if not view.selectionModel().hasSelection():
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        actions = {action.id: action for action in self.action_list()}
        for action in (actions[name] for name in _IN_MENU if name in actions):
            if action.when() or action.id == "items.beside":
                entry = menu.addAction(f"{action.title}\t{self.desk.keymap.hint(action)}", action.run)
                entry.setEnabled(bool(action.when()))
        menu.popup(view.viewport().mapToGlobal(place))

    def _show_beside(self) -> None:
        from ..evidence.side_by_side import SideBySide

        if self.beside is None:
            self.beside = SideBySide(self.desk)
            self.beside.closed.connect(self._close_beside)
            self._screens.addWidget(self.beside)
        self.beside.show_candidates(self.page.candidates())
        self._screens.setCurrentWidget(self.beside)
        self.beside.setFocus()

    def _close_beside(self) -> None:
        if self.beside and self._screens.currentWidget() is self.beside:
            self.beside.rest()
            self._screens.setCurrentWidget(self._browser)
            if self.isVisible():
                self.page.setFocus()

    def _capture_all(self) -> None:
        from ..evidence.sites.tools import SiteTools

        SiteTools(self.desk, self).capture_all()

    def _keep_views(self, views: dict[str, object]) -> None:
        keep = partial(workspace.set_bookmark, rater_id=self.desk.rater.id, name="views", value=views)
        self.desk.bridge.write(partial(self.desk.store.transact, keep), lambda _: self.refresh(), owner=self)

    def _choose_export(self) -> None:
        from .export_dialog import ExportDialog

        ExportDialog(self.desk, self).open()


def _load_grid_code() -> None:
    """Ahead of need, and off the GUI thread, since a large project's grid is slow enough without it."""
    from ...app.results import changes, grid, sampling  # noqa: F401
