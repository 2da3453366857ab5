"""One item's evidence: its recorded turns, its page as a picture, and its page running."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from PySide6.QtCore import Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QStackedWidget, QWidget

from ...judge.evidence import Evidence
from ...judge.geometry import Box
from ..actions import Action, grouped
from ..bridge import Latest
from ..controls import ElidedLabel, button, column, frame, row
from ..desk import Desk
from ..key_button import KeyButton
from ..theme.tokens import GRID
from . import frames
from .box_actions import HINT, box_actions
from .canvas import BoxCanvas
from .frames import Frame
from .live_panel import LivePanel
from .turn_bar import TurnBar

Mode = Literal["recorded", "page", "live"]
_ZOOM_STEP = 1.25


class EvidencePane(QWidget):
    """`heading` goes at the left of its top bar."""

    released = Signal()
    """The canvas or the live page gave up the keyboard."""
    keyboard_changed = Signal(bool)

    def __init__(self, desk: Desk, heading: QWidget | None = None) -> None:
        super().__init__()
        self._desk = desk
        self._quick, self._slow = Latest(desk.bridge, self), Latest(desk.bridge, self, slow=True)
        self.evidence: Evidence | None = None
        self.mode: Mode = "recorded"
        self.turn = 0
        self.canvas = BoxCanvas()
        self.turn_bar = TurnBar(desk)
        self.live: LivePanel | None = None
        self._stage = QStackedWidget()
        self._stage.addWidget(self.canvas)
        self._hint = ElidedLabel(role="small")
        self._zoom = button("100%", self._toggle_zoom, role="quiet")
        self._zoom.setAccessibleName("Fit, or actual size")
        self._actions = self._make_actions()
        self._buttons = {
            "recorded": self._button("Recorded", "view.recorded"),
            "page": self._button("Full page", "view.page"),
            "live": self._button("Live", "view.live"),
            "reset": self._button("Reset", "live.reset"),
        }
        top = row(
            heading or QWidget(), self._hint, self._zoom, *self._buttons.values(), gap=GRID // 2, margin=GRID
        )
        top.setStretch(0, 1)
        layout = column(frame("top-bar", top), self._stage, self.turn_bar, gap=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.turn_bar.wanted.connect(self._go_to_turn)
        self.canvas.moved.connect(lambda: self._zoom.setText(f"{self.canvas.zoom:.0%}"))
        self.canvas.keyboard_changed.connect(partial(self._on_keyboard, HINT))

    def action_list(self) -> list[Action]:
        looking = (*self.turn_bar.action_list(), *self._actions.values())
        return [*grouped("Boxes", box_actions(self.canvas)), *grouped("Evidence", looking)]

    @property
    def page_has_keyboard(self) -> bool:
        return self.live is not None and self.live.page.has_keyboard()

    def show_evidence(self, evidence: Evidence, opening: Frame | None = None) -> None:
        """With `opening`, from `frames.opening_frame`, the picture appears together with everything else."""
        self.evidence, self.turn = evidence, frames.first_turn(evidence)
        if self.live:
            self.live.clear()  # every item starts from clean storage
        self.turn_bar.set_turns(evidence.turns, start=self.turn)
        self.canvas.set_overlays(())
        self._show_frame(Frame(self.turn if evidence.turns else None, QImage()), keep_place=False)
        self._set_mode("recorded" if evidence.turns or not evidence.site_id else "live", opening)

    def set_boxes(self, boxes: Sequence[Box], labels: Sequence[str] | None) -> None:
        """The boxes being edited; with None for `labels` they are only shown."""
        self.canvas.set_boxes(boxes, labels)
        self.turn_bar.strip.set_boxed(
            {box.extra["turn"] for box in boxes if isinstance(box.extra.get("turn"), int)}
        )

    def show_box(self, index: int) -> None:
        """Go to the picture that this box is on, and select it."""
        box = self.canvas.boxes[index]
        if self.evidence and (self.mode == "live" or not self.canvas.belongs(box)):
            on = [n for n, turn in enumerate(self.evidence.turns) if box.image in (None, turn.screenshot_id)]
            turn = box.extra.get("turn", on[0] if on else None)
            self.canvas.selected = index
            if turn in range(len(self.evidence.turns)):
                self._set_mode("recorded")
                self.turn_bar.go_to(turn)
            elif self.evidence.site_id:
                self._set_mode("page")
        self.canvas.setFocus()
        self.canvas.select(index)
        self.canvas.bring_into_view(box.rect)

    def rest(self) -> None:
        """Stop whatever is playing or running."""
        self.turn_bar.pause()
        if self.live:
            self.live.clear()

    def shutdown(self) -> None:
        if self.live:
            self.live.page.shutdown()

    def _make_actions(self) -> dict[str, Action]:
        canvas = self.canvas

        def has_site() -> object:
            return self.evidence and self.evidence.site_id

        def is_picture() -> bool:
            return self.mode != "live"

        actions = (
            Action(
                "box.begin", "Draw or edit boxes", self.begin_boxes, "B", lambda: canvas.labels is not None
            ),
            Action(
                "view.recorded",
                "Show the recording",
                partial(self._set_mode, "recorded"),
                "V",
                self._has_recording,
            ),
            Action(
                "view.page",
                "Show the whole page as a picture",
                partial(self._set_mode, "page"),
                "E",
                has_site,
            ),
            Action("view.live", "Use the live page (F6 leaves it)", self._use_live, "L", has_site),
            Action(
                "live.reset", "Reset the page and its storage", self._reset, "R", lambda: self.mode == "live"
            ),
            Action("zoom.in", "Zoom in", partial(canvas.zoom_by, _ZOOM_STEP), "+", is_picture, repeats=True),
            Action(
                "zoom.in2",
                "",
                partial(canvas.zoom_by, _ZOOM_STEP),
                "=",
                is_picture,
                repeats=True,
                listed=False,
            ),
            Action(
                "zoom.out", "Zoom out", partial(canvas.zoom_by, 1 / _ZOOM_STEP), "-", is_picture, repeats=True
            ),
            Action("zoom.fit", "Fit, or actual size", self._toggle_zoom, "Ctrl+0", is_picture),
            Action(
                "scroll.down",
                "Scroll down",
                partial(canvas.scroll_pages, 1),
                "PgDown",
                is_picture,
                repeats=True,
            ),
            Action(
                "scroll.up", "Scroll up", partial(canvas.scroll_pages, -1), "PgUp", is_picture, repeats=True
            ),
        )
        return {action.id: action for action in actions}

    def _button(self, text: str, action_id: str) -> KeyButton:
        action = self._actions[action_id]
        made = KeyButton(text, self._desk.keymap.hint(action), action.run, look="quiet")
        made.setMinimumWidth(made.sizeHint().width())
        return made

    def _has_recording(self) -> bool:
        return self.evidence is not None and (bool(self.evidence.turns) or not self.evidence.site_id)

    def _set_mode(self, mode: Mode, opening: Frame | None = None) -> None:
        if (evidence := self.evidence) is None:
            return
        self.mode = mode
        shown = {"recorded": self._has_recording(), "reset": mode == "live"}
        for name, made in self._buttons.items():
            made.setVisible(shown.get(name, evidence.site_id is not None))
            made.setChecked(name == mode)
        self._zoom.setVisible(mode != "live")
        if mode == "live":
            return self._show_live(evidence)
        if self.page_has_keyboard:
            self.released.emit()
        self._stage.setCurrentWidget(self.canvas)
        if opening:
            self._show_frame(opening, keep_place=False)
        else:
            self._load(
                evidence, self.turn if mode == "recorded" and evidence.turns else None, keep_place=False
            )

    def _go_to_turn(self, turn: int) -> None:
        if (evidence := self.evidence) is None:
            return
        self.turn = turn
        if self.mode == "recorded":
            self._load(evidence, turn, keep_place=True)
        else:
            self._set_mode("live" if self.mode == "live" and evidence.turns[turn].site_id else "recorded")

    def _load(self, evidence: Evidence, turn: int | None, *, keep_place: bool) -> None:
        load, show = (
            partial(frames.load_frame, self._desk, evidence, turn),
            partial(self._show_frame, keep_place=keep_place),
        )
        if frames.needs_capture(evidence, turn):
            show(Frame(turn, QImage(), message="Capturing the page…"))
            self._slow.read(load, show)
        else:
            self._slow.drop()
            self._quick.read(load, show)

    def _show_frame(self, shown: Frame, *, keep_place: bool) -> None:
        """The only way that a picture gets on screen: with its own turn's words, target and boxes."""
        self._quick.drop()
        self._slow.drop()
        turn = self.evidence.turns[shown.turn] if self.evidence and shown.turn is not None else None
        target = turn.action if turn and turn.screenshot_id else None
        self.canvas.show_frame(
            shown.image, shown.image_id, turn=shown.turn, target=target, keep_place=keep_place
        )
        self.canvas.message = shown.message
        if shown.turn is not None:
            self.turn_bar.show_turn(shown.turn)
        if self.canvas.selected is not None:
            self.canvas.bring_into_view(self.canvas.boxes[self.canvas.selected].rect)

    def _show_live(self, evidence: Evidence) -> None:
        self._quick.drop()
        self._slow.drop()
        if self.live is None:
            self.live = LivePanel(self._desk)
            self.live.left.connect(self.released)
            self.live.keyboard_changed.connect(
                partial(self._on_keyboard, "The page has the keyboard · F6 leaves it")
            )
            self._stage.addWidget(self.live)
        if site_id := frames.site_at(evidence, self.turn):
            self.live.show_site(site_id, evidence.viewport)
        if evidence.turns:
            self.turn_bar.show_turn(self.turn)
        self._stage.setCurrentWidget(self.live)

    def _use_live(self) -> None:
        self.turn_bar.pause()
        self._set_mode("live")
        if self.live:
            self.live.page.focus_page()

    def _reset(self) -> None:
        if self.live:
            self.live.reset()

    def begin_boxes(self) -> None:
        if self.mode == "live":
            self._set_mode("page")
        self.turn_bar.pause()
        self.canvas.setFocus()

    def _toggle_zoom(self) -> None:
        was = self.canvas.zoom
        self.canvas.set_zoom(None)
        if self.canvas.zoom == was:
            self.canvas.set_zoom(1)

    def _on_keyboard(self, hint: str, is_held: bool) -> None:
        self._hint.setText(hint if is_held else "")
        self.keyboard_changed.emit(is_held)
        if not is_held and self.window().focusWidget() is None:
            self.released.emit()
