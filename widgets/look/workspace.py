"""An item's evidence, with everybody's answers, flags and notes, and no form."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...app.finding.looking import Opinions, opinions
from ...app.review.queue import Queue
from ...app.review.route import still_to_grade
from ...app.review.sheet import ItemSheet, load_sheet
from ..actions import KeyAction
from ..blindness import record_shown
from ..bridge import Latest
from ..controls import STRETCH, clear, column, frame, icon_button, label, row, scrolling
from ..desk import Desk
from ..evidence.brief import BriefView
from ..evidence.frames import Frame, opening_frame
from ..evidence.pane import EvidencePane
from ..evidence.step_list import StepList
from ..key_button import KeyButton
from ..review.panel import WIDTH, height_wanted
from ..review.progress import step_buttons
from ..review.revealed import RevealedPanel, overlays
from ..theme.tokens import GRID
from ..workspace import Workspace
from .thread_card import ThreadCard, unsent_replies

_COVERED = "You have yet to grade this item. Once you see its system and answers, yours will not be blind."
_BELOW_TOP = 20 * GRID
"""The bottom row, and the least of the steps that is worth showing."""


@dataclass(frozen=True, slots=True)
class _Loaded:
    sheet: ItemSheet
    opening: Frame | None
    opinions: Opinions | None
    """None while they are covered."""


class LookWorkspace(Workspace):
    left = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._reads = Latest(desk.bridge, self)
        self._item_ids: Sequence[str] = ()
        self._index = 0
        self._turn: int | None = None
        self._to_grade: set[str] | None = None
        self._uncovered: set[str] = set()
        self._unsent = unsent_replies(desk, "Items › Everybody's answers")
        self._loaded: _Loaded | None = None
        self._actions = self._make_actions()
        self._place, heading = label(role="strong"), QWidget()
        back, on = step_buttons("item", desk.keymap, self._step)
        leave = icon_button("arrow-left", "Back (Esc)", self.left.emit)
        heading.setLayout(row(leave, row(back, self._place, on, gap=2), STRETCH))
        self.pane = EvidencePane(desk, heading)
        self.brief, self.revealed = BriefView(), RevealedPanel()
        self.cards: list[ThreadCard] = []
        self._cover = frame(
            "well",
            column(label(_COVERED, wrap=True), row(self._button("look.uncover"), STRETCH), margin=GRID),
        )
        self._threads = column()
        page = column(
            self.brief, self._cover, self._threads, self.revealed, STRETCH, gap=12, margin=(2 * GRID, 12)
        )
        bottom = row(
            label("Looking changes no answer", "small"),
            STRETCH,
            self._button("look.grade"),
            margin=(2 * GRID, 12),
        )
        self._top, self.steps = scrolling(page), StepList(self.pane.turn_bar)
        self._top.viewport().installEventFilter(self)
        parts = column(self._top, frame("rule"), self.steps, bottom, gap=0)
        for part, stretch in ((self._top, 100), (self.steps, 1)):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            parts.setStretchFactor(part, stretch)
        side = frame("side", parts)
        side.setFixedWidth(WIDTH)
        self.setLayout(row(self.pane, side, gap=0))
        self._cover.hide()
        self.pane.released.connect(self.setFocus)
        self.revealed.turn_requested.connect(self.pane.turn_bar.go_to)

    def open_items(self, item_ids: Sequence[str], start: str | None, turn: int | None) -> None:
        self._item_ids, self._to_grade, self._turn = item_ids, None, turn
        self._index = item_ids.index(start) if start in item_ids else 0
        self.refresh()

    def action_list(self) -> Sequence[KeyAction]:
        own = [*self._actions.values()]
        evidence = self.pane.action_list() if self._loaded else ()
        return [*(each for each in evidence if each.id != "page.unloadable"), *own]

    def takes_keys(self) -> bool:
        return not self.pane.page_has_keyboard

    def unsaved(self) -> str | None:
        return "A reply has not been sent." if self._unsent else None

    def shutdown(self) -> None:
        self.pane.shutdown()

    def hideEvent(self, event: QHideEvent) -> None:
        self.pane.turn_bar.pause()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show):
            self._share_height()
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_height()

    def refresh(self) -> None:
        if not self._item_ids:
            return
        desk, item_id, known = self.desk, self._item_ids[self._index], self._to_grade
        is_uncovered = item_id in self._uncovered

        def read() -> tuple[_Loaded, set[str]]:
            with desk.store.read() as db:
                sheet = load_sheet(db, desk.rater, item_id)
                to_grade = still_to_grade(db, desk.rater) if known is None else known
                is_covered = item_id in to_grade and not (is_uncovered or sheet.done)
                said = None if is_covered else opinions(db, desk.rater, sheet)
            return _Loaded(sheet, opening_frame(desk, sheet.evidence), said), to_grade

        self._reads.read(read, lambda found: self._take(*found))

    def _take(self, loaded: _Loaded, to_grade: set[str]) -> None:
        self._to_grade = to_grade
        secrets = loaded.opinions.secrets if loaded.opinions else ()
        show = partial(self._show, loaded)
        record_shown(self.desk, {loaded.sheet.item_id: secrets}, show, owner=self, rivals=True)

    def _show(self, loaded: _Loaded) -> None:
        if loaded.sheet.item_id != self._item_ids[self._index]:
            return
        before, self._loaded, evidence = self._loaded, loaded, loaded.sheet.evidence
        if evidence != self.pane.evidence:
            self.pane.show_evidence(evidence, loaded.opening)
        if self._turn is not None:
            self.pane.turn_bar.go_to(self._turn)
        self._turn = None
        self._place.setText(f"Looking at {self._index + 1:,} of {len(self._item_ids):,}")
        self.brief.show_evidence(evidence)
        self._cover.setVisible(loaded.opinions is None)
        if before is None or (before.sheet.item_id, before.opinions) != (evidence.item.id, loaded.opinions):
            self._show_opinions(loaded.opinions, len(evidence.turns))
        self._share_height()

    def _share_height(self) -> None:
        """The steps of a run get what the brief and the answers leave."""
        wanted = height_wanted(self._top)
        has_steps = self.pane.turn_bar.steps.is_run and wanted + _BELOW_TOP <= self.height()
        self._top.setMaximumHeight(wanted if has_steps else self.maximumHeight())
        self.steps.setVisible(has_steps)

    def _show_opinions(self, said: Opinions | None, turn_count: int) -> None:
        self.setFocus()
        clear(self._threads)
        self.cards = [ThreadCard(self.desk, each, self._unsent) for each in said.threads] if said else []
        for card in self.cards:
            self._threads.addWidget(card)
        self.pane.canvas.set_overlays(overlays(said.revealed.opinions) if said else ())
        self.pane.turn_bar.set_messages(said.revealed.messages if said else ())
        if said:
            self.revealed.show_revelation(said.revealed, turn_count)
        else:
            self.revealed.conceal()

    def _make_actions(self) -> dict[str, KeyAction]:
        def is_covered() -> object:
            return self._loaded and self._loaded.opinions is None

        actions = (
            KeyAction("item.next", "Next item", partial(self._step, 1), repeats=True),
            KeyAction("item.back", "Previous item", partial(self._step, -1), repeats=True),
            KeyAction("look.uncover", "Show them", self._uncover, "J", is_covered),
            KeyAction(
                "look.reply", "Write a reply", lambda: self.cards[0].field.setFocus(), "C", lambda: self.cards
            ),
            KeyAction("brief", "Show the site's brief", lambda: self.brief.toggle_site_brief(), "I"),
            KeyAction("look.grade", "Grade it", self._grade, "Shift+G"),
            KeyAction("look.leave", "Back", self._leave, "Esc"),
        )
        return {action.id: action for action in actions}

    def _button(self, action_id: str) -> KeyButton:
        action = self._actions[action_id]
        return KeyButton(action.title, self.desk.keymap.hint(action), action.run)

    def _step(self, items: int) -> None:
        if 0 <= self._index + items < len(self._item_ids):
            self._index += items
            self.refresh()

    def _uncover(self) -> None:
        self._uncovered.add(self._item_ids[self._index])
        self.refresh()

    def _grade(self) -> None:
        self.desk.review(Queue("this item", (self._item_ids[self._index],), selection="picked"))

    def _leave(self) -> None:
        if any(card.field.hasFocus() for card in self.cards):
            self.setFocus()
        else:
            self.left.emit()
