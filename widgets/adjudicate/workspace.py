"""The adjudicator's screen: joins its state to the evidence, people's answers and the ruling."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSplitter, QStackedLayout, QWidget

from ...app.teams.adjudication import Dispute
from ...app.teams.guide import passages
from ...judge.causes import NOT_LOADED, SITE_FAILED, TESTER_FAILED
from ...judge.wording import counted
from ...storage.queries.leases import DISPUTE_LEASE_MS
from ..actions import KeyAction, grouped
from ..controls import button, frame, row
from ..desk import Desk
from ..evidence.frames import Frame
from ..evidence.pane import EvidencePane
from ..evidence.reference_viewer import ReferenceViewer
from ..messages import EmptyState
from ..review.boxes import BoxLink
from ..review.progress import ways_back
from ..review.turns import TurnLink
from ..theme.tokens import GRID
from ..workspace import Workspace
from .letters import letter, overlays, turn_marks
from .panel import RulingPanel
from .progress import DisputeProgress, faulty_button
from .state import AdjudicationState

_KEYED_COLUMNS = 9


class AdjudicateWorkspace(Workspace):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.state = state = AdjudicationState(desk, self)
        self._on_view: Dispute | None = None
        self._is_announcing = False
        self._actions = self._make_actions()
        self.progress = DisputeProgress(state, desk.keymap)
        self.pane = EvidencePane(desk, self.progress)
        self.panel = RulingPanel(desk.keymap, self._actions, self.pane.turn_bar)
        self.columns = self.panel.columns
        self._boxes = BoxLink(self.pane, self.panel.form, self)
        self._turns = TurnLink(self.pane, self.panel.form, self)
        self._onward = button(
            "See the results", partial(desk.workspace_requested.emit, "results"), role="primary"
        )
        team = button("Go to Team", partial(desk.workspace_requested.emit, "team"))
        self._empty = EmptyState("scales", "", "", self._onward, team, faulty_button(state))
        self.references, self._reference_side = ReferenceViewer(desk), frame("side")
        self._wants_references = True
        self._dispute_page = QWidget()
        self._dispute_page.setLayout(row(self._beside_references(), self.panel, gap=0))
        self._pages = QStackedLayout(self)
        for page in (
            EmptyState("scales", "", "Comparing people's answers…"),
            self._dispute_page,
            self._empty,
        ):
            self._pages.addWidget(page)

        renewal = QTimer(self, interval=DISPUTE_LEASE_MS // 3)
        renewal.timeout.connect(lambda: state.hold() if self.isVisible() else None)
        renewal.start()
        state.shown.connect(self._show_dispute)
        state.shown.connect(self.paint_now)
        state.next_is_ready.connect(self.pane.preload)
        state.brought_back.connect(self.panel.bring_back)
        state.is_elsewhere.connect(
            partial(self.panel.banner.say, "Another adjudicator has this dispute open.")
        )
        state.ran_out.connect(self._show_end)
        state.said.connect(self.panel.status.setText)
        state.failed.connect(self._on_failure)
        state.wrote.connect(self._announce)
        self.panel.edited.connect(self._show_ruling)
        self.pane.could_not_load.connect(self._actions["cause.loading"].run)
        self.pane.released.connect(self.setFocus)
        self.columns.picked.connect(self._pick)
        self.columns.boxes_requested.connect(self._go_to_boxes)
        self.columns.turn_requested.connect(self.pane.turn_bar.go_to)
        self.columns.trace_requested.connect(self._replay)

    def refresh(self) -> None:
        if not self._is_announcing:
            self.state.refresh()

    def action_list(self) -> Sequence[KeyAction]:
        own = [*self._actions.values(), *self._reference_actions()]
        return (
            [*self.pane.action_list(), *self.panel.form.action_list(), *own] if self.state.is_ready else own
        )

    def takes_keys(self) -> bool:
        return not self.pane.page_has_keyboard

    def guide(self) -> Sequence[tuple[str, str]]:
        return passages(self._on_view.protocol, [self._on_view.question]) if self._on_view else ()

    def waiting(self) -> str:
        return "Finding the dispute…" if self._on_view and not self.state.is_ready else ""

    def shutdown(self) -> None:
        self.state.release()
        self.pane.shutdown()

    def hideEvent(self, event: QHideEvent) -> None:
        self.pane.turn_bar.pause()

    def _beside_references(self) -> QSplitter:
        self._reference_side.setLayout(row(1, self.references, gap=0))
        self._reference_side.setMinimumWidth(30 * GRID)
        self._reference_side.hide()
        halves = QSplitter(childrenCollapsible=False, handleWidth=3)
        for stretch, part in ((2, self.pane), (1, self._reference_side)):
            halves.addWidget(part)
            halves.setStretchFactor(halves.indexOf(part), stretch)
        halves.setSizes([6600, 3400])
        return halves

    def _reference_actions(self) -> list[KeyAction]:
        def toggle() -> None:
            self._wants_references = not self._wants_references
            self._reference_side.setVisible(self._wants_references)

        hiding = KeyAction("reference.toggle", "Show or hide them", toggle, "Shift+K")
        has_any = self._on_view and self._on_view.references
        return grouped("References", [self.references.next_action(), hiding]) if has_any else []

    def _make_actions(self) -> dict[str, KeyAction]:
        state = self.state

        def when_ready(
            action_id: str, title: str, run: Callable[[], object], key: str, listed: bool = True
        ) -> KeyAction:
            return KeyAction(action_id, title, run, key, lambda: state.is_ready, listed=listed)

        def cause(action_id: str, title: str, name: str, key: str) -> KeyAction:
            def applies() -> bool:
                return state.is_ready and self.panel.offers(name)

            return KeyAction(action_id, title, lambda: self.panel.toggle_cause(name), key, applies)

        actions = (
            when_ready("submit", "Rule and go on", self._rule, "Return"),
            *(
                when_ready(
                    f"use.{n}", f"Use answer {letter(n)}", partial(self._pick, n), f"Alt+{n + 1}", n < 3
                )
                for n in range(_KEYED_COLUMNS)
            ),
            when_ready("reason", "Give a reason", lambda: self.panel.reason.setFocus(), "C"),
            cause("cause.site", "The site failed", SITE_FAILED, "Shift+S"),
            cause("cause.tester", "The testing agent failed", TESTER_FAILED, "Shift+T"),
            cause("cause.loading", "We could not load it", NOT_LOADED, "S"),
            when_ready(
                "faulty", "The test case is faulty: leave it out for every system", self._mark_faulty, "F"
            ),
            when_ready("brief", "Show the site's brief", lambda: self.panel.brief.toggle_site_brief(), "I"),
            KeyAction("item.next", "Next dispute", partial(state.step, 1), repeats=True),
            KeyAction("item.back", "Previous dispute", partial(state.step, -1), repeats=True),
            KeyAction("leave", "Leave the reason or the boxes", self.setFocus, "Esc"),
            KeyAction("undo", "Undo the last ruling", state.undo),
            KeyAction("refresh", "Look for new disputes", state.refresh, "F5"),
        )
        return {action.id: action for action in actions}

    def _show_dispute(self, dispute: Dispute, opening: Frame | None) -> None:
        is_same, self._on_view = dispute == self._on_view, dispute
        self._pages.setCurrentWidget(self._dispute_page)
        if not is_same:
            if self.isVisible():
                self.setFocus()
            self.references.show_references(dispute.references)
            self._reference_side.setVisible(self._wants_references and bool(dispute.references))
            self.pane.show_evidence(dispute.evidence, opening)
            keys = [self.desk.keymap.hint(self._actions[f"use.{n}"]) for n in range(_KEYED_COLUMNS)]
            self.columns.show_columns(dispute.question, dispute.columns, keys, len(dispute.evidence.turns))
            if chosen := [turn for each in dispute.columns for turn in dispute.question.turns(each.value)]:
                self.pane.turn_bar.go_to(min(chosen) - 1)
        self.pane.canvas.set_overlays(overlays(dispute.columns))
        self.panel.show_dispute(dispute, self.state.disputes[self.state.index], keep_edits=is_same)
        self.progress.show_place(self.state.disputes, self.state.index)
        disputed_boxes = [box for each in dispute.columns for box in dispute.question.boxes(each.value)]
        if disputed_boxes and not is_same:
            self.pane.go_to_box(disputed_boxes[0])

    def _show_end(self) -> None:
        self._on_view = None
        self.pane.rest()
        elsewhere = len(self.state.disputes) - self.state.disputes.counts["ruled"]
        settled = len(self.state.disputes)
        if elsewhere:
            again = self.desk.keymap.hint(self._actions["refresh"])
            text = f"Your rulings are saved. {again} looks again.\n{ways_back(self.desk.keymap)}"
            self._empty.say(f"{counted(elsewhere, 'dispute')} left, with other adjudicators", text)
        elif settled:
            text = f"Every ruling is saved.\n{ways_back(self.desk.keymap)}"
            self._empty.say(f"{counted(settled, 'dispute')} settled", text)
        else:
            self._empty.say(
                "Nothing to adjudicate", "Items appear here when two people have answered differently."
            )
        self._onward.setVisible(settled > 0)
        self._pages.setCurrentWidget(self._empty)
        if self.isVisible():
            self.setFocus()

    def _show_ruling(self) -> None:
        if dispute := self._on_view:
            answers = {dispute.question.name: self.panel.value}
            self._boxes.show([dispute.question], answers)
            self._turns.show([dispute.question], answers, turn_marks(dispute.columns))

    def _pick(self, place: int) -> None:
        if self._on_view and place < len(self._on_view.columns):
            said = self._on_view.columns[place]
            self.panel.choose(said.value, said.cause)

    def _go_to_boxes(self, place: int) -> None:
        if self._on_view and (boxes := self._on_view.columns[place].boxes):
            self.pane.go_to_box(boxes[0])

    def _replay(self, place: int) -> None:
        if self._on_view:
            self.pane.play_trace(self._on_view.columns[place].details["trace"])

    def _rule(self) -> None:
        if (dispute := self._on_view) is None:
            return
        value, reason, cause = self.panel.value, self.panel.reason.text(), self.panel.cause
        if self.panel.is_faulty:
            ask = partial(self._ask_why, "Say what is wrong with the test case.")
            return self.state.mark_faulty(reason) if reason.strip() else ask()
        if value is None and cause != NOT_LOADED and dispute.question.accepts([]):
            self.panel.choose([])
            return self.panel.banner.say(
                "The list is empty. Enter again rules that nothing is wrong.", "warning"
            )
        if value is None and cause != NOT_LOADED:
            self.setFocus()  # or the answer's key would be typed into the reason
            return self.panel.banner.say("Choose an answer first.", "warning")
        if value is not None and dispute.majority not in (None, value) and not reason.strip():
            return self._ask_why(f"Most people said {dispute.majority}. Say why you overrule them.")
        self.state.rule(value, reason=reason, cause=cause)

    def _mark_faulty(self) -> None:
        self.panel.toggle_faulty()
        if self.panel.is_faulty:
            self._ask_why("Say what is wrong with the test case. Enter then leaves it out for every system.")

    def _ask_why(self, why: str) -> None:
        self.panel.banner.say(why, "warning")
        self.panel.reason.setFocus()

    def _on_failure(self, why: str) -> None:
        (self.panel.banner.error if self._on_view else self.desk.bridge.failed.emit)(why)

    def _announce(self) -> None:
        """Tell the other workspaces, without reading our own disputes again."""
        self._is_announcing = True
        self.desk.changed.emit()
        self._is_announcing = False
