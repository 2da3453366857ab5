"""Any two items side by side. Each has all the ways to look at evidence, and a key works on both."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QSizePolicy, QWidget

from ...app.review.blindness import secrets
from ...judge.evidence import Evidence
from ...judge.records import Attempt
from ...judge.system_colours import SystemColours
from ...storage.queries import evidence as stored
from ...storage.queries import facts
from ...storage.queries.systems import names_as_added
from ...storage.rows import Db, get
from ..actions import KeyAction, grouped
from ..blindness import record_shown
from ..bridge import Latest
from ..choosers import NameBox, dot_systems
from ..controls import STRETCH, ElidedLabel, column, frame, label, named, row, tooltip
from ..desk import Desk
from ..key_button import KeyButton
from ..theme.tokens import GRID
from .pane import EvidencePane

MOST_CANDIDATES = 40
_FOR_ONE_ONLY = ("box.", "site.", "page.", "turn.", "live.forget", "live.downloads")
"""Actions that grade or open a dialog, and those of turns, which move in step here."""


@dataclass(frozen=True, slots=True)
class Candidate:
    item_id: str
    names_system: bool
    run: int | None = None
    """Its number among repeats."""


class _Offer(NamedTuple):
    candidate: Candidate
    evidence: Evidence
    system: str


class SideBySide(QWidget):
    closed = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._reading = desk, Latest(desk.bridge, self)
        self._step = 0
        self.sides = _Side(desk, "Left"), _Side(desk, "Right")
        self._close = KeyAction("beside.close", "Back to the items", self.closed.emit, "Esc")
        self._steps = [
            KeyAction(
                "turn.next", "Next turn of both", lambda: self._go_to(self._step + 1), "Right", repeats=True
            ),
            KeyAction(
                "turn.back",
                "Previous turn of both",
                lambda: self._go_to(self._step - 1),
                "Left",
                repeats=True,
            ),
            KeyAction("turn.first", "First turn of both", lambda: self._go_to(0), "Home"),
            KeyAction("turn.last", "Last turn of both", lambda: self._go_to(self._last_step), "End"),
        ]
        back = KeyButton.of(desk.keymap, self._close, "Back", look="quiet")
        self._step_buttons = [
            KeyButton.of(desk.keymap, action, text, look="quiet")
            for text, action in (("Previous turn", self._steps[1]), ("Next turn", self._steps[0]))
        ]
        top = row(label("Side by side", "title"), STRETCH, *self._step_buttons, back, margin=(2 * GRID, GRID))
        both = row(gap=GRID)
        for side in self.sides:
            side.pane.released.connect(self.setFocus)
            side.chosen.connect(self._on_chosen)
            side.pane.turn_bar.wanted.connect(self._follow)
            both.addWidget(side, 1)
        layout = column(frame("top-bar", top), both, gap=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    @property
    def page_has_keyboard(self) -> bool:
        return any(side.pane.page_has_keyboard for side in self.sides)

    def action_list(self) -> list[KeyAction]:
        of_sides = [side.pane.action_list() for side in self.sides if side.pane.evidence]
        listed = {
            action.id: action
            for actions in of_sides
            for action in actions
            if action.listed and (action.id == "turn.text" or not action.id.startswith(_FOR_ONE_ONLY))
        }
        shared = (
            action._replace(run=partial(self._run_on_both, name), when=partial(self._runnable, name))
            for name, action in listed.items()
        )
        return [self._close, *grouped("Evidence", self._steps), *shared]

    def show_candidates(self, candidates: Sequence[Candidate]) -> None:
        """The first two are shown, and each side can be changed for any other."""
        store = self._desk.store

        def read() -> tuple[list[_Offer], SystemColours]:
            with store.read() as db:
                return [_read_offer(db, each) for each in candidates], SystemColours(names_as_added(db))

        def offer(found: tuple[list[_Offer], SystemColours]) -> None:
            for place, side in enumerate(self.sides):
                side.offer(*found, place)

        self.rest()
        self._reading.read(read, offer)

    def rest(self) -> None:
        self._reading.drop()
        for side in self.sides:
            side.clear()

    def shutdown(self) -> None:
        for side in self.sides:
            side.pane.shutdown()

    @property
    def _last_step(self) -> int:
        return (
            max((len(side.pane.evidence.turns) for side in self.sides if side.pane.evidence), default=0) - 1
        )

    def _on_chosen(self) -> None:
        self._step = max(side.pane.turn for side in self.sides)
        for made in self._step_buttons:
            made.setVisible(self._last_step > 0)
        self.setFocus()

    def _follow(self, step: int) -> None:
        self._step = step

    def _go_to(self, step: int) -> None:
        """The shorter run waits on its last turn."""
        step = max(0, min(step, self._last_step))
        for side in self.sides:
            if side.pane.evidence and side.pane.evidence.turns:
                side.pane.turn_bar.go_to(step)
        self._step = step

    def _runnable(self, name: str) -> list[KeyAction]:
        actions = (action for side in self.sides if side.pane.evidence for action in side.pane.action_list())
        return [action for action in actions if action.id == name and action.listed and action.when()]

    def _run_on_both(self, name: str) -> None:
        for action in self._runnable(name):
            action.run()
        self.setFocus()  # neither live page has a better claim to the keyboard


class _Side(QWidget):
    chosen = Signal()

    def __init__(self, desk: Desk, name: str) -> None:
        super().__init__()
        self._desk = desk
        self._offered: list[_Offer] = []
        self.chooser = named(NameBox(), f"{name} attempt")
        self.chooser.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.chooser.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.chooser.activated.connect(self._choose)
        self._asked = ElidedLabel(role="muted")
        self.pane = EvidencePane(desk, self.chooser)
        self.setLayout(column(frame("top-bar", row(self._asked, margin=(2 * GRID, GRID))), self.pane, gap=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # both get half

    def offer(self, offered: list[_Offer], colours: SystemColours, place: int) -> None:
        self._offered = offered
        titles = {evidence.title for _, evidence, _ in offered}
        for number, (candidate, evidence, system) in enumerate(offered, 1):
            parts = (
                system or f"Attempt {number}",
                candidate.run and f"run {candidate.run}",
                len(titles) > 1 and evidence.title,
            )
            self.chooser.addItem(" · ".join(part for part in parts if part))
        dot_systems(self.chooser, colours, [each.system for each in offered])
        self.chooser.setCurrentIndex(place)
        self._choose(place)

    def clear(self) -> None:
        self._offered = []
        self.chooser.clear()
        self._asked.clear()
        self.pane.rest()
        self.pane.hide()

    def _choose(self, place: int) -> None:
        candidate, evidence, system = chosen = self._offered[place]

        def show() -> None:
            if chosen in self._offered:
                self._asked.setText(" · ".join(filter(None, (evidence.title, evidence.instruction))))
                self._asked.setToolTip(tooltip(evidence.instruction))
                self.pane.show()
                self.pane.show_evidence(evidence)
                self.chosen.emit()

        record_shown(self._desk, {candidate.item_id: secrets(system=system)}, show, owner=self)


def _read_offer(db: Db, candidate: Candidate) -> _Offer:
    evidence = stored.of_item(db, candidate.item_id)
    attempt = get(db, Attempt, evidence.item.attempt_id) if candidate.names_system else None
    return _Offer(
        candidate, evidence, facts.system_names(db).get(attempt.system_id or "", "") if attempt else ""
    )
