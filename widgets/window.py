"""The window: the start screen or one project, and the keys that work everywhere."""

import sys
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from ..app.benchmark import Benchmark
from ..app.benchmarks import BUILT_IN
from ..app.launch import Launch
from ..app.log import describe
from ..app.review.queue import Queue
from ..judge.wording import listed
from .actions import KeyAction, Keymap, grouped
from .asking import InputPrompt
from .controls import column
from .desk import Desk
from .review.drafts import DraftKeeper
from .safety.keeper import BackupKeeper
from .safety.restorer import Restorer
from .shell.key_sheet import KeySheet
from .shell.main_menu import fill_main_menu
from .shell.palette import ActionPalette
from .shell.status import StatusStrip
from .start.name_screen import NameScreen
from .start.opener import OpenedProject, Opener
from .start.screen import StartScreen
from .tab_order import move_focus
from .theme.style import Theme

if TYPE_CHECKING:
    from .shell.project_view import ProjectView

_OPENING_MS = 400
"""A project that opens within this time is shown without the start screen before it."""


class Window(QWidget):
    _went_wrong = Signal(str)

    def __init__(self, settings: QSettings, theme: Theme, benchmarks: Sequence[Benchmark] = BUILT_IN) -> None:
        super().__init__()
        self._benchmarks = benchmarks
        self._settings = settings
        self._theme = theme
        self._keymap = Keymap(settings)
        self._warned_of_loss = False
        self.view: ProjectView | None = None
        self.status = StatusStrip()
        self.opener = Opener(settings, self)
        self._restorer = Restorer(self.opener, self.close_project, self)
        self._pages = QStackedWidget()
        self.setLayout(column(self._pages, self.status, gap=0))
        self.setWindowTitle("Proofdesk")
        self.setAcceptDrops(True)
        self.opener.opened.connect(self._show_project)
        self.opener.name_wanted.connect(self._ask_name)
        self.opener.bridge.failed.connect(self.status.error)
        self.opener.bridge.job_started.connect(self.status.watch)
        self.opener.restorable.connect(self._offer_backups)
        self.opener.unreached.connect(self._offer_to_reconnect)
        self._went_wrong.connect(self.status.error)

    def catch_uncaught_errors(self) -> None:
        """From now on, an error that ends a slot or a thread is logged and shown here."""

        def show(error: BaseException | None) -> None:
            if error is not None:
                self._went_wrong.emit(describe(error))  # a signal, as this may be any thread

        sys.excepthook = lambda _kind, error, _traceback: show(error)
        threading.excepthook = lambda ending: show(ending.exc_value)

    def action_list(self) -> list[KeyAction]:
        is_open = partial(bool, self.view)
        everywhere = [
            KeyAction("help.keys", "Keys and guidelines", self._show_keys),
            KeyAction("help.actions", "Search all actions", self._show_palette),
            KeyAction("project.open", "Open a project…", self.opener.choose_project, "Ctrl+O"),
            KeyAction("project.new", "New study…", self.opener.choose_new, "Ctrl+N"),
            KeyAction("project.url", "Open a shared database…", self.opener.choose_url),
            KeyAction("project.demo", "Open the demo", self.opener.open_demo),
            KeyAction("project.backup", "Back up now", lambda: self._keeper.back_up_now(), when=is_open),
            KeyAction("project.restore", "Restore a backup…", self._choose_backup),
            KeyAction("project.close", "Close this project", self.close_project, "Ctrl+W", is_open),
            KeyAction(
                "rater.change",
                "Grade as someone else…",
                self._ask_rater,
                when=lambda: self.view and not self.view.desk.pack_owner,
            ),
            *(
                KeyAction(f"theme.{scheme}", f"Theme: {scheme}", partial(self._theme.choose, scheme))
                for scheme in ("light", "dark", "system")
            ),
            KeyAction("quit", "Quit", self.close, "Ctrl+Q"),
        ]
        return [*(self.view.action_list() if self.view else ()), *grouped("Everywhere", everywhere)]

    def close_project(self) -> bool:
        """False if it stays open because closing would lose work; asking again closes it anyway."""
        if self.view is None:
            return True
        if self._warns_of_loss():
            return False
        view, self.view = self.view, None
        self._keeper.stop()
        view.shutdown()
        self._turn_to(self._start)
        self._pages.removeWidget(view)
        view.deleteLater()
        self._warned_of_loss = False
        self.setWindowTitle("Proofdesk")
        return True

    def prepare_to_end(self) -> None:
        """Put drafts and unsaved edits on the disk, and let the next closing go without a question."""
        if self.view:
            if typed_in := self.focusWidget():
                typed_in.clearFocus()  # which commits a cell of a table
            self._warns_of_loss()
            self.view.desk.edits.keep()
            for drafts in self.view.findChildren(DraftKeeper):
                drafts.flush()
            self.view.desk.bridge.write(lambda: None).result()  # writes keep their order

    def showEvent(self, event: QShowEvent) -> None:
        if self.opener.bridge.idle:
            self._fill_if_empty()
        else:
            QTimer.singleShot(_OPENING_MS, self, self._fill_if_empty)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        workspace = self.view and self.view.current
        if (workspace and not workspace.takes_keys()) or not self._keymap.dispatch(event, self.action_list()):
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forwards: bool, /) -> bool:
        return move_focus(self, forwards=forwards)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())
        if path.endswith(".proofdesk"):
            self.opener.open(Launch(path))
        elif self.view:
            self.view.import_path(path)
        else:
            self.opener.start_from(Path(path))

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.close_project())
        if event.isAccepted():
            self._settings.setValue("geometry", self.saveGeometry())
            self.opener.close()

    @cached_property
    def _start(self) -> StartScreen:
        return StartScreen(self.opener, self._restorer.choose)

    @cached_property
    def _naming(self) -> NameScreen:
        return NameScreen(self.opener.go_on_as)

    def _turn_to(self, page: QWidget) -> None:
        if self._pages.indexOf(page) < 0:
            self._pages.addWidget(page)
        self._pages.setCurrentWidget(page)

    def _fill_if_empty(self) -> None:
        if not self._pages.count():
            self._turn_to(self._start)

    def _show_project(self, opened: OpenedProject) -> None:
        from .shell.project_view import ProjectView  # the start screen needs no workspace or viewer

        is_same = self.view and self.view.desk.store.location == opened.store.location
        was_on = self.view.current_name if self.view and is_same else None
        if not self.close_project():
            opened.store.close()
            return
        desk = Desk(
            opened.store,
            opened.rater,
            self._settings,
            self._keymap,
            benchmarks=self._benchmarks,
            pack_owner=opened.pack_owner,
        )
        edited = list(desk.edits.waiting)
        self.view = view = ProjectView(desk)
        desk.setParent(view)
        desk.told.connect(self.status.tell)
        desk.warned.connect(self.status.warn)
        desk.opening_requested.connect(lambda location: self.opener.open(Launch(location, desk.rater.name)))
        desk.changed.connect(self._warn_anew)
        desk.bridge.failed.connect(self.status.error)
        desk.bridge.job_started.connect(self.status.watch)
        view.rail.action_requested.connect(self._run)
        view.rail.menu.aboutToShow.connect(self._fill_menu)
        self.status.banner.hide()
        self._turn_to(view)
        self.setWindowTitle(f"{opened.title} – Proofdesk")
        if opened.launch.question and was_on in (None, "review"):
            desk.review(Queue(question=opened.launch.question))
        else:
            view.show_workspace(was_on or opened.launch.workspace)
        if opened.warning:
            self.status.warn(opened.warning)
        elif edited:
            self.status.banner.say(f"Your unsaved edits are back, in {listed(edited)}.")
        if opened.to_import:
            view.import_path(str(opened.to_import))
        self._launch = opened.launch
        self._keeper = BackupKeeper(desk, greets=not (opened.warning or edited))

    def _ask_name(self, suggested: str) -> None:
        if self.close_project():
            self._turn_to(self._naming)
            self._naming.suggest(suggested)

    def _warns_of_loss(self) -> bool:
        """Says what closing would lose, unless there is nothing or it has been said."""
        if self._warned_of_loss or not (loss := self.view and self.view.unsaved()):
            return False
        self._warned_of_loss = True
        self.status.error(f"{loss} Close again to leave without it.")
        return True

    def _warn_anew(self) -> None:
        """Writing works again, so the next loss is another one."""
        self._warned_of_loss = False

    def _choose_backup(self) -> None:
        self._restorer.choose(self._launch if self.view else None, is_open=bool(self.view))

    def _offer_backups(self, launch: Launch) -> None:
        self.status.warn(
            f"{launch.project} is damaged or missing, so it cannot be opened. It has backups.",
            ("Restore a backup…", partial(self._restorer.choose, launch)),
        )

    def _offer_to_reconnect(self, launch: Launch, why: str) -> None:
        self.status.warn(why, ("Address and password…", partial(self.opener.choose_url, launch)))

    def _run(self, action_id: str) -> None:
        next(action for action in self.action_list() if action.id == action_id).run()

    def _fill_menu(self) -> None:
        if self.view:
            fill_main_menu(self.view.rail.menu, self.action_list(), self._keymap, self._theme.scheme)

    def _show_keys(self) -> None:
        workspace = self.view and self.view.current
        sheet = KeySheet(self.action_list(), workspace.guide() if workspace else (), self._keymap, self)
        sheet.rebound.connect(self._reprint_keys)
        sheet.open()

    def _reprint_keys(self) -> None:
        """Controls print their keys when they are made, so the project's screens are made again."""
        if self.view and (self.view.unsaved() or self.view.desk.bridge.has_jobs):
            self.status.tell("The new keys work now. Buttons will show them when you next open the project.")
        elif self.view:
            self.opener.open(self._launch)

    def _show_palette(self) -> None:
        ActionPalette(self.action_list(), self._keymap, self).show()

    def _ask_rater(self) -> None:
        explanation = "Your answers are stored under this name. Those already given keep theirs."
        InputPrompt(self, "Grade as someone else", explanation, "Use this name").for_name(
            lambda name: self.opener.open(replace(self._launch, rater=name)),
            self.view.desk.rater.name if self.view else "",
        )
