"""One item's evidence: switches between its recording, its whole page, the page running, and a comparison."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from PySide6.QtCore import Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QStackedWidget, QWidget

from ...app.replay.rehearsal import Rehearsals
from ...app.replay.script import site_at
from ...app.replay.traces import LiveTrace
from ...judge.errors import ProofdeskError
from ...judge.evidence import Evidence
from ...judge.geometry import Box, Rect
from ...judge.pages import Viewport
from ..actions import KeyAction, grouped
from ..controls import column, row
from ..desk import Desk
from ..key_button import KeyButton
from . import frames
from .box_actions import box_actions
from .denial_banner import DenialBanner
from .element_canvas import ElementCanvas
from .frames import Frame
from .mode_bar import ModeBar
from .pane_actions import live_actions, menu_sections, view_actions
from .picture_view import PictureView
from .sites.tools import SiteTools
from .step_list import StepList, is_only_text
from .turn_bar import TurnBar
from .viewer import FrameViewer

if TYPE_CHECKING:
    from .compare.panel import ComparePanel
    from .compare.stage import View
    from .live_panel import LivePanel
    from .pair_view import PairView

Mode = Literal["recorded", "page", "live", "reached", "compare", "pair"]
"""In "reached", the canvas has a picture that was taken of the live page."""


class EvidencePane(QWidget):
    """`heading` goes at the left of its top bar. The live page and the comparison load on first use."""

    released = Signal()
    """The canvas or the live page gave up the keyboard."""
    could_not_load = Signal()
    """The person answers that we could not load the page."""
    traced = Signal(list)
    """All that the person has done in the live page, as JSON for `play_trace`; empty if they discard it."""

    def __init__(self, desk: Desk, heading: QWidget | None = None) -> None:
        super().__init__()
        self._desk = desk
        self._rehearsals = Rehearsals(desk.store, desk.captures)
        self.evidence: Evidence | None = None
        self.mode: Mode = "recorded"
        self.turn = 0
        self.page_width: Viewport | None = None
        """None for the attempt's own."""
        self.canvas = ElementCanvas()
        self.turn_bar = TurnBar(desk)
        self.turn_text = StepList(self.turn_bar, only_current=True)
        self.live: LivePanel | None = None
        self.compare: ComparePanel | None = None
        self.pair: PairView | None = None
        self.sites = SiteTools(desk, self)
        self._viewer = FrameViewer(desk, self._rehearsals, self.canvas)
        self._stage = QStackedWidget()
        self._stage.addWidget(self.canvas)
        self._looking, self._running = view_actions(self), live_actions(self)
        self._actions = {action.id: action for action in (*self._looking, *self._running)}
        self._bar = ModeBar(
            heading or QWidget(), desk.keymap, self._actions, partial(menu_sections, self, self._actions)
        )
        middle = row(self._stage, self.turn_text, gap=0)
        middle.setStretch(0, 3)
        middle.setStretch(1, 2)
        answer = self._actions["page.unloadable"]
        self.banner = DenialBanner(KeyButton.of(desk.keymap, answer, answer.title))
        layout = column(self._bar, middle, self.banner, self.turn_bar, gap=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.turn_bar.wanted.connect(self._go_to_turn)
        self._viewer.turn_shown.connect(self.turn_bar.show_turn)
        self._viewer.turn_shown.connect(self._show_text)
        self.turn_bar.text_toggled.connect(lambda: self._show_text(self.turn))
        self._viewer.shown.connect(self._show_denials)
        self.banner.fetch_requested.connect(self.sites.offer_files)
        self.canvas.moved.connect(self._show_zoom)
        self.canvas.keyboard_changed.connect(self._on_keyboard)
        self.sites.changed.connect(self._reload_site)

    def action_list(self) -> list[KeyAction]:
        if self.pair and self.mode == "pair":
            return grouped("Evidence", self.pair.action_list())
        comparing = self.compare.action_list() if self.compare and self.mode == "compare" else ()
        return [
            *grouped("Boxes", box_actions(self.canvas)),
            *grouped("Comparing", comparing),
            *grouped("Evidence", (*self.turn_bar.action_list(), *self._looking)),
            *grouped("The live page", (*self._running, *self.sites.action_list())),
        ]

    @property
    def page_has_keyboard(self) -> bool:
        return bool(
            (self.live and self.live.page.has_keyboard()) or (self.pair and self.pair.page_has_keyboard)
        )

    def show_evidence(self, evidence: Evidence, opening: Frame | None = None) -> None:
        """With `opening`, from `frames.opening_frame`, the picture appears together with everything else."""
        self.rest()  # every item starts from clean storage
        if evidence.item.rival_id:
            return self._show_pair(evidence)
        self.evidence, self.turn, self.page_width = evidence, frames.first_turn(evidence), None
        self.sites.attempt_id = evidence.item.attempt_id
        self.turn_bar.set_turns(evidence.turns, start=self.turn)
        self.canvas.set_overlays(())
        self._viewer.show(evidence, Frame(self.turn if evidence.turns else None, QImage()))
        self.set_mode("live" if self.can_run() and not evidence.turns else "recorded", opening)

    def preload(self, evidence: Evidence, opening: Frame | None = None) -> None:
        """Get ready, unseen, what this item will open on: its picture at the right size, or its page."""
        if opening:
            self.canvas.shrink_ahead(opening.image)
        opens_live = evidence.site_id and not evidence.turns and not evidence.item.rival_id
        if opens_live and not self.sites.url_of(evidence.item.attempt_id):
            from .live_stage import LiveSource

            self.live_panel().stage.preload(LiveSource(evidence.site_id, evidence.viewport))

    def play_trace(self, steps: Sequence[Mapping[str, Any]]) -> None:
        """Repeat in the live page what `traced` once gave for this item."""
        if self.evidence is None or not self.can_run():
            return self._desk.told.emit("This item has no page to repeat the steps in.")
        try:
            trace = LiveTrace.from_json(steps)
        except ProofdeskError as error:
            return self._desk.bridge.failed.emit(str(error))
        self.turn_bar.pause()
        if trace.turn is not None and trace.turn in range(len(self.evidence.turns)):
            self.turn = trace.turn
        self.page_width = None if trace.viewport == self.evidence.viewport else trace.viewport
        self._enter("live")
        self._show_live(self.evidence, trace)

    def set_boxes(self, boxes: Sequence[Box], labels: Sequence[str] | None) -> None:
        """The boxes being edited; with None for `labels` they are only shown."""
        self.canvas.set_boxes(boxes, labels)
        self.turn_bar.strip.set_boxed(
            {box.extra["turn"] for box in boxes if isinstance(box.extra.get("turn"), int)}
        )

    def go_to_box(self, box: Box) -> None:
        """Go to the picture that any box is on, and bring it into view."""
        is_elsewhere = self.mode in ("live", "compare") or not self.canvas.belongs(box)
        if self.evidence and is_elsewhere and frames.is_on_reached_state(box):
            self._enter("reached")
            self._viewer.load_reached(self.evidence, partial(frames.reached_frame, self._desk, box))
        elif self.evidence and is_elsewhere:
            turn, self.page_width = frames.place_of(box, self.evidence)
            if turn is not None:
                self.set_mode("recorded")
                self.turn_bar.go_to(turn)
            elif self.evidence.site_id:
                self.set_mode("page")
        self._viewer.seek(box)

    def show_box(self, index: int) -> None:
        """Go to one of the boxes being edited, and select it."""
        self.go_to_box(box := self.canvas.boxes[index])
        self.canvas.setFocus()
        self._viewer.seek(box, select=index)

    @property
    def reached_steps(self) -> Sequence[Mapping[str, Any]]:
        """Those that lead to the picture on view, if it is of the live page."""
        return (self.mode == "reached" and self._viewer.frame.steps) or ()

    def begin_boxes(self) -> None:
        """On the state that the person has reached; on a picture that all raters share, if that shows it."""
        live = self.live if self.mode == "live" else None
        if self.evidence and live and (trace := live.takeover.reached()):
            picture, elements = live.page.picture(), live.page.find_elements()
            keep = partial(frames.keep_reached, self._desk, picture, trace.to_json(), self.page_width)
            self._enter("reached")
            self._viewer.load_reached(self.evidence, keep, elements.result)
        elif self.evidence and self.mode in ("live", "compare"):
            self.set_mode("recorded" if self.evidence.turns and not self.page_width else "page")
            if live and (top := live.page.scroll_position().y()):
                self._viewer.seek(Box(Rect(0, top + live.page.viewport.height_px / 2, 1, 1)))
        self.turn_bar.pause()
        self.canvas.setFocus()

    def set_mode(self, mode: Mode, opening: Frame | None = None) -> None:
        if (evidence := self.evidence) is None or evidence.item.rival_id:
            return
        self._enter(mode)
        if mode == "live":
            self._show_live(evidence)
        elif mode == "compare":
            self._compare_panel().show_item(evidence, self._turn_or_none(), self.page_width)
        elif opening:
            self._viewer.show(evidence, opening)
        else:
            self._viewer.load(
                evidence, self._turn_or_none() if mode == "recorded" else None, width=self.page_width
            )

    def compare_with(self, against: str | None, view: "View") -> None:
        """`against` is the key of a `ComparisonSide`; None picks the likeliest."""
        self.turn_bar.pause()
        self._compare_panel().prefer(against, view, finished=self.mode == "page")
        self.set_mode("compare")

    def set_width(self, width: Viewport | None) -> None:
        if self.evidence:
            self.page_width = None if width == self.evidence.viewport else width
            still: Mode = "page" if self.evidence.site_id else "live"
            self.set_mode(still if self.mode in ("recorded", "reached") else self.mode)

    def can_run(self) -> bool:
        return (
            self.evidence is not None
            and not self.evidence.item.rival_id
            and bool(self.evidence.site_id or self.sites.url)
        )

    def picture_view(self) -> PictureView:
        return self.compare.picture_view() if self.compare and self.mode == "compare" else self.canvas

    def live_panel(self) -> "LivePanel":
        from .live_panel import LivePanel

        if self.live is None:
            self.live = LivePanel(self._desk, self._rehearsals, self._actions)
            self.live.left.connect(self.released)
            self.live.keyboard_changed.connect(self._on_keyboard)
            self.live.takeover.turn_reached.connect(self._on_live_turn)
            self.live.takeover.traced.connect(lambda trace: self.traced.emit(trace.to_json()))
            self.live.stage.issues_changed.connect(self._show_denials)
            self._stage.addWidget(self.live)
        return self.live

    def rest(self) -> None:
        """Stop whatever is playing or running."""
        self.turn_bar.pause()
        if self.live:
            self.live.clear()
        if self.compare:
            self.compare.clear()
        if self.pair:
            self.pair.rest()

    def shutdown(self) -> None:
        if self.live:
            self.live.stage.shutdown()
        if self.pair:
            self.pair.shutdown()
        self.sites.shutdown()

    def _enter(self, mode: Mode) -> None:
        self.mode = mode
        if mode == "recorded":
            self.page_width = None
        if (self.page_has_keyboard and mode != "live") or (
            self.canvas.hasFocus() and mode in ("live", "compare")
        ):
            self.released.emit()
        self._viewer.drop()
        self._bar.show_mode(mode, self.page_width)
        panel = self.live_panel() if mode == "live" else self._compare_panel() if mode == "compare" else None
        self._stage.setCurrentWidget(panel or self.canvas)
        self._show_text(self.turn)
        self._show_denials()
        if panel and self._turn_or_none() is not None:
            self.turn_bar.show_turn(self.turn)

    def _show_live(self, evidence: Evidence, trace: LiveTrace | None = None) -> None:
        from .live_stage import LiveSource
        from .takeover import LiveTarget

        turn = self._turn_or_none()
        source = LiveSource(site_at(evidence, turn), self.page_width or evidence.viewport, self.sites.url)
        self.live_panel().show_place(LiveTarget(evidence, turn, source), trace)

    def _show_pair(self, evidence: Evidence) -> None:
        from .pair_view import PairView

        if self.pair is None:
            self.pair = PairView(self._desk)
            self.pair.released.connect(self.released)
            self.pair.fetch_requested.connect(self.sites.offer_files)
            self.pair.could_not_load.connect(self.could_not_load)
            self._stage.addWidget(self.pair)
        self.evidence, self.mode, self.sites.attempt_id = evidence, "pair", None
        self._show_denials()
        self._viewer.drop()
        self.turn_bar.set_turns((), start=0)
        self._bar.show_instead(self.pair.controls)
        self._stage.setCurrentWidget(self.pair)
        self._show_text(0)
        self.pair.show_evidence(evidence)

    def _compare_panel(self) -> "ComparePanel":
        from .compare.panel import ComparePanel  # it loads NumPy, which the window starts without

        if self.compare is None:
            self.compare = ComparePanel(self._desk, self._rehearsals)
            self.compare.moved.connect(self._show_zoom)
            self._stage.addWidget(self.compare)
        return self.compare

    def _go_to_turn(self, turn: int) -> None:
        if (evidence := self.evidence) is None:
            return
        self.turn = turn
        if self.mode == "recorded":
            self._viewer.load(evidence, turn, keep_place=True)
        elif self.mode == "compare":
            self._compare_panel().follow_turns()
            self.set_mode("compare")
        else:
            is_version = any(each.site_id for each in evidence.turns[max(0, turn - 1) : turn + 1])
            self.set_mode("live" if self.mode == "live" and is_version else "recorded")

    def _show_text(self, index: int) -> None:
        turn = (
            self.evidence.turns[index]
            if self.evidence and self.evidence.turns and self.mode == "recorded"
            else None
        )
        is_alone = turn is not None and is_only_text(turn)
        is_shown = turn is not None and (is_alone or self.turn_bar.wants_text)
        self.turn_text.setVisible(is_shown)
        self._stage.setVisible(not is_alone)

    def _turn_or_none(self) -> int | None:
        return self.turn if self.evidence and self.evidence.turns else None

    def _reload_site(self) -> None:
        """The page has new files, or is served from somewhere else."""
        if self.live:
            self.live.stage.forget_preloaded()
            self.live.takeover.stop()
        if self.evidence and self.mode == "pair":
            self._show_pair(self.evidence)
        elif self.mode in ("live", "reached") or self.sites.url:
            self.set_mode("live" if self.can_run() else "recorded")
        else:
            self.set_mode(self.mode)

    def _show_denials(self) -> None:
        """A recording was made elsewhere, so nothing that we deny the page is in it."""
        place = self.live and self.live.takeover.place
        if self.live and place and self.mode in ("live", "reached"):
            site_id = None if place.source.url else place.source.site_id
            self.banner.show_denials(site_id, self.live.stage.issues.denials)
        elif self.evidence and self.mode in ("recorded", "page"):
            frame = self._viewer.frame
            self.banner.show_denials(site_at(self.evidence, frame.turn), frame.denials)
        else:
            self.banner.hide()

    def _on_live_turn(self, turn: int) -> None:
        if self.mode == "live":
            self.turn_bar.show_turn(turn)

    def _show_zoom(self) -> None:
        self._bar.show_zoom(self.picture_view().zoom)

    def _on_keyboard(self, is_held: bool) -> None:
        if not is_held and self.window().focusWidget() is None:
            self.released.emit()
