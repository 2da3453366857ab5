"""The grading screen: joins the session to the evidence and the side panel."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtGui import QGuiApplication, QHideEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedLayout, QWidget

from ...app.review.draft import Draft
from ...app.review.queue import Queue
from ...app.review.reveal import RevealedItem, may_reveal, reveal
from ...app.review.sheet import ItemSheet
from ...app.teams import guide
from ...judge.causes import SITE_FAILED, TESTER_FAILED
from ...judge.search import matching_turn
from ..actions import KeyAction
from ..controls import row
from ..desk import Desk
from ..evidence.pane import EvidencePane
from ..workspace import Workspace
from .boxes import BoxLink
from .finished import Finished
from .lease_keeper import LeaseKeeper
from .loader import LoadedSheet
from .panel import SidePanel, offers_cause
from .progress import QueueProgress, grade_in_short
from .reference_pane import ReferencePane
from .revealed import overlays
from .session import Session
from .turns import TurnLink


class ReviewWorkspace(Workspace):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.session = session = Session(desk, self)
        session.arrived.connect(self.paint_now)  # before the parts below set any thread to work
        self._is_announcing = False
        self._news = ""
        self._opening_turn: int | None = None
        self._actions = self._make_actions()
        self.progress = QueueProgress(desk.keymap)
        self.pane = EvidencePane(desk, self.progress)
        self.panel = SidePanel(desk.keymap, self._actions, self.pane.turn_bar)
        self._boxes = BoxLink(self.pane, self.panel.form, self)
        self._turns = TurnLink(self.pane, self.panel.form, self)
        self._finished = Finished(desk)
        self._leases = LeaseKeeper(desk, session)
        self._grading = QWidget()
        self.references, halves = (
            ReferencePane(desk, session),
            QSplitter(childrenCollapsible=False, handleWidth=3),
        )
        self._pages = QStackedLayout(self)  # from the outside in, as a widget is restyled when it is moved
        for page in (QWidget(), self._grading, self._finished):
            self._pages.addWidget(page)
        self._grading.setLayout(row(halves, self.panel, gap=0))
        for stretch, part in ((2, self.pane), (1, self.references)):
            halves.addWidget(part)
            halves.setStretchFactor(halves.indexOf(part), stretch)
        halves.setSizes([6600, 3400])

        session.shown.connect(self._show_item)
        session.next_is_ready.connect(lambda loaded: self.pane.preload(loaded.sheet.evidence, loaded.opening))
        session.updated.connect(self._show_draft)
        session.ran_out.connect(self._show_end)
        self._leases.ran_out.connect(self._show_end)
        session.saved.connect(self._on_saved)
        session.said.connect(self._tell)
        session.failed.connect(self._on_failure)
        session.wrote.connect(self._announce)
        session.wrote.connect(self.panel.banner.hide)
        session.drafts.kept.connect(self._on_draft_kept)
        session.drafts.failed.connect(lambda why: self._on_failure(f"Not saved. {why}", session.drafts.flush))
        self.panel.edited.connect(self._edit)
        self.panel.revealed.turn_requested.connect(self.pane.turn_bar.go_to)
        self.pane.released.connect(self.setFocus)
        self.pane.could_not_load.connect(self.panel.answer_not_loaded)
        self.pane.traced.connect(self._keep_trace)
        self.progress.stepped.connect(session.step)
        self.progress.item_picked.connect(session.visit)
        self.progress.queue_left.connect(partial(self.open_queue, Queue()))

    def open_queue(self, queue: Queue, *, start: str | None = None, turn: int | None = None) -> None:
        """`turn` is the index of the turn to show of the first item."""
        self._news, self._opening_turn = "", turn
        self.session.open(queue, start)

    def refresh(self) -> None:
        if not self._is_announcing:
            self.session.refresh()

    def action_list(self) -> Sequence[KeyAction]:
        own = list(self._actions.values())
        if not self.session.is_ready:
            return own
        return [
            *self.pane.action_list(),
            *self.panel.form.action_list(),
            *self.references.action_list(),
            *own,
        ]

    def takes_keys(self) -> bool:
        return not self.pane.page_has_keyboard

    def guide(self) -> Sequence[tuple[str, str]]:
        if (sheet := self.session.sheet) is None:
            return ()
        return guide.passages(sheet.protocol, sheet.questions)

    def waiting(self) -> str:
        return "Finding the item…" if self.session.is_moving or self._may_get_more() else ""

    def unsaved(self) -> str | None:
        return "An answer could not be saved." if self.session.drafts.has_failed else None

    def shutdown(self) -> None:
        self.session.drafts.flush()
        self._leases.release()
        self.pane.shutdown()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.session.recall_seen()
        self.session.stopwatch.run(self.session.sheet.item_id if self.session.sheet else None)

    def hideEvent(self, event: QHideEvent) -> None:
        self.session.stopwatch.run(None)
        self.session.drafts.flush()
        self.pane.turn_bar.pause()

    def _make_actions(self) -> dict[str, KeyAction]:
        session = self.session

        def ready() -> bool:
            return session.is_ready

        def is_test() -> object:
            return session.is_ready and session.sheet and session.sheet.evidence.is_test

        def has_tester() -> object:
            return session.is_ready and session.sheet and offers_cause(session.sheet, TESTER_FAILED)

        def has_brief() -> bool:
            return session.is_ready and self.panel.brief.has_site_brief

        def has_examples() -> object:
            return session.sheet and session.sheet.protocol.examples

        def cause(name: str) -> Callable[[], None]:
            return lambda: self.panel.toggle_cause(name)

        actions = (
            KeyAction("submit", "Submit and go on", self._submit, "Return", ready),
            KeyAction("submit.typing", "Submit, from the note too", self._submit, "Ctrl+Return", ready),
            KeyAction("item.next", "Next item", partial(session.step, 1), repeats=True),
            KeyAction("item.back", "Previous item", partial(session.step, -1), repeats=True),
            KeyAction("note", "Write a note", lambda: self.panel.note.setFocus(), "C", ready),
            KeyAction(
                "cannot", "Cannot judge, with a reason", lambda: self.panel.offer_reasons(), "S", ready
            ),
            KeyAction("flag", "Flag for the lead", session.toggle_flag, "F", ready),
            KeyAction("cause.site", "The site failed", cause(SITE_FAILED), "Shift+S", is_test),
            KeyAction(
                "cause.tester", "The testing agent failed", cause(TESTER_FAILED), "Shift+T", has_tester
            ),
            KeyAction(
                "brief", "Show the site's brief", lambda: self.panel.brief.toggle_site_brief(), "I", has_brief
            ),
            KeyAction("reveal", "Others' answers, once you have answered", self._toggle_reveal, "J", ready),
            KeyAction(
                "examples", "Show the guidelines' examples", self._show_examples, "Shift+E", has_examples
            ),
            KeyAction("leave", "Leave the note or the boxes", self.setFocus, "Esc"),
            KeyAction("undo", "Undo", self._undo),
            KeyAction("redo", "Redo", session.redo, "Ctrl+Shift+Z"),
            KeyAction("advance", "Switch: a verdict submits by itself", self._toggle_advancing),
        )
        return {action.id: action for action in actions}

    def _show_item(self, loaded: LoadedSheet) -> None:
        sheet = self.session.sheet or loaded.sheet
        is_first = self._pages.currentWidget() is not self._grading
        if is_first or sheet.evidence != self.pane.evidence:
            if self.isVisible():
                self.setFocus()
            self.pane.show_evidence(sheet.evidence, loaded.opening)
            self._pages.setCurrentWidget(self._grading)
            if self._opening_turn is None and self.session.route:
                self._opening_turn = matching_turn(self.session.route.queue.search, sheet.evidence)
        if self._opening_turn is not None:
            self.pane.turn_bar.go_to(self._opening_turn)
            self._opening_turn = None
        self.pane.canvas.set_overlays(())
        self.pane.turn_bar.set_messages(())
        self.panel.show_item(sheet)
        self.session.stopwatch.run(sheet.item_id if self.isVisible() else None)
        state = "Draft, not submitted" if sheet.draft != sheet.saved else "Saved" if sheet.done else ""
        self.panel.say(self._news or state)
        self._news = ""
        if is_first:  # a new form takes one more round of layout than `paint_now` gives it
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)

    def _tell(self, news: str) -> None:
        """What was just done stays on view when it leads to another item."""
        self._news = news
        self.panel.say(news)

    def _show_draft(self) -> None:
        if (sheet := self.session.sheet) and (route := self.session.route):
            self.panel.show_draft(sheet, may_reveal=may_reveal(sheet))
            self._boxes.show(sheet.questions, sheet.draft.answers)
            self._turns.show(sheet.questions, sheet.draft.answers)
            self.progress.show_place(route, self.session.index, is_blind=self.session.is_blind)
            if not sheet.done:
                self.progress.remove_grade(sheet.item_id)

    def _show_examples(self) -> None:
        if sheet := self.session.sheet:
            self.open_queue(guide.example_queue(sheet.protocol))

    def _show_end(self) -> None:
        self.pane.rest()
        self.session.stopwatch.run(None)
        if not self._may_get_more():
            self._finished.show_route(self.session.route)
            self._pages.setCurrentWidget(self._finished)
        elif self._pages.currentWidget() is self._grading:
            self._pages.setCurrentIndex(0)

    def _may_get_more(self) -> bool:
        """The desk is empty, but the shared queue has yet to say that it is too."""
        if self.session.sheet or (route := self.session.route) is None:
            return False
        return route.is_shared and (self._leases.is_claiming or not route.is_whole)

    def _edit(self, draft: Draft, what: str) -> None:
        before = self.session.sheet
        self.session.edit(draft, what)
        if (sheet := self.session.sheet) is None or sheet is before or before is None:
            return
        self.panel.say(f"Cannot judge: {draft.cannot_judge}" if draft.cannot_judge else "")
        is_completed = (
            what == "answer" and draft.answers != before.draft.answers and not draft.lacks(sheet.questions)
        )
        if is_completed and self.desk.settings.value("advance", False, bool):
            self.session.submit()

    def _keep_trace(self, steps: list[object]) -> None:
        if sheet := self.session.sheet:
            self.session.edit(sheet.draft.detailing("trace", steps), "trace")

    def _submit(self) -> None:
        QGuiApplication.inputMethod().commit()
        if (sheet := self.session.sheet) is None:
            return
        if lacking := sheet.draft.lacks(sheet.questions):
            self.panel.form.point_at(lacking)
            self.panel.say(f"Answer “{lacking.heading}” first", urgent=True)
        else:
            self.session.submit()

    def _undo(self) -> None:
        if self.pane.canvas.is_dragging:
            self.pane.canvas.cancel_drag()
        else:
            self.session.undo()

    def _toggle_advancing(self) -> None:
        is_on = not self.desk.settings.value("advance", False, bool)
        self.desk.settings.setValue("advance", is_on)
        self.desk.told.emit(
            "The last answer needed now submits the item." if is_on else "Enter submits the item."
        )

    def _toggle_reveal(self) -> None:
        if (sheet := self.session.sheet) is None:
            return
        if self.panel.revealed.isVisible():
            self.panel.revealed.conceal()
            self.pane.canvas.set_overlays(())
            self.pane.turn_bar.set_messages(())
        elif may_reveal(sheet):
            look = partial(reveal, rater=self.desk.rater, sheet=sheet)
            self.desk.bridge.write(
                partial(self.desk.store.transact, look), partial(self._show_revelation, sheet)
            )
        else:
            self.panel.say("Submit your own answer first", urgent=True)

    def _show_revelation(self, sheet: ItemSheet, revelation: RevealedItem) -> None:
        self.session.recall_seen()
        if self.session.sheet and self.session.sheet.item_id == sheet.item_id:
            self.panel.revealed.show_revelation(revelation, len(sheet.evidence.turns))
            self.pane.canvas.set_overlays(overlays(revelation.opinions))
            self.pane.turn_bar.set_messages(revelation.messages)

    def _on_saved(self, sheet: ItemSheet) -> None:
        self.progress.add_grade(sheet)
        self._tell(f"Saved {grade_in_short(sheet)} for {sheet.evidence.title}")

    def _on_draft_kept(self, item_id: str) -> None:
        if self.session.sheet and self.session.sheet.item_id == item_id and not self.panel.status:
            self.panel.say("Draft kept")
        self._announce()

    def _on_failure(self, why: str, retry: Callable[[], None]) -> None:
        self.panel.say("Not saved", urgent=True)
        self.panel.banner.say(why, "error", remedy=("Retry", retry))

    def _announce(self) -> None:
        """Tell the other workspaces, without planning our own route again."""
        self._is_announcing = True
        self.desk.changed.emit()
        self._is_announcing = False
