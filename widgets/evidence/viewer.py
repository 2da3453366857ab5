"""Puts a turn's picture, or the whole page's, on the canvas."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from ...app.replay.anchors import elements_of, scaled
from ...app.replay.rehearsal import Rehearsals
from ...app.replay.traces import STEPS
from ...judge.evidence import Evidence
from ...judge.geometry import Box
from ...judge.imaging.elements import Elements
from ...judge.pages import Action, Viewport
from ...judge.wording import counted
from ..bridge import Latest
from ..desk import Desk
from . import frames
from .element_canvas import ElementCanvas
from .element_link import ElementLink
from .frames import Frame


class FrameViewer(QObject):
    turn_shown = Signal(int)
    shown = Signal(Frame)

    def __init__(self, desk: Desk, rehearsals: Rehearsals, canvas: ElementCanvas) -> None:
        super().__init__(canvas)
        self._desk, self._rehearsals, self._canvas = desk, rehearsals, canvas
        self._quick, self._slow = Latest(desk.bridge, self), Latest(desk.bridge, self, slow=True)
        self.frame = Frame(None, QImage())
        self._sought: tuple[Box, int | None] | None = None
        self._elements = ElementLink(desk.bridge, desk.keymap, canvas)

    def load(
        self, evidence: Evidence, turn: int | None, *, width: Viewport | None = None, keep_place: bool = False
    ) -> None:
        load = partial(frames.load_frame, self._desk, evidence, turn, width)
        show = partial(self.show, evidence, keep_place=keep_place)
        if frames.needs_capture(evidence, turn):
            show(Frame(turn, QImage(), message="Capturing the page…"))
            self._slow.read(load, show)
        else:
            self._slow.drop()
            self._quick.read(load, show)

    def load_reached(
        self, evidence: Evidence, load: Callable[[], Frame], elements: Callable[[], Elements] | None = None
    ) -> None:
        """A picture of the live page. Both functions block. Its elements are known only when it is taken."""

        def show(frame: Frame) -> None:
            self.show(evidence, frame)
            self._elements.offer(elements)

        self.show(evidence, Frame(None, QImage()))
        self._slow.read(load, show)

    def show(self, evidence: Evidence, frame: Frame, *, keep_place: bool = False) -> None:
        """The only way that a picture gets on screen: with its own turn's words, target and boxes."""
        self.drop()
        canvas, width, self.frame = self._canvas, frame.width, frame
        canvas.stamp = {"viewport": [width.width_px, width.height_px]} if width else {}
        if frame.steps is not None:
            canvas.stamp = {**canvas.stamp, STEPS: frame.steps}
        target = _target(evidence, frame)
        canvas.show_frame(frame.image, frame.image_id, turn=frame.turn, target=target, keep_place=keep_place)
        canvas.message = frame.message
        self._elements.remark(frame.caveat if frame.steps is None else self._about_steps(len(frame.steps)))
        self.shown.emit(frame)
        if frame.image_id and evidence.site_id and frame.steps is None:
            viewport = width or evidence.viewport
            self._elements.offer(partial(elements_of, self._rehearsals, evidence, frame.turn, viewport))
        if frame.turn is not None:
            self.turn_shown.emit(frame.turn)
        if self._sought and frame.image_id:
            self.seek(self._sought[0], select=self._sought[1])
            self._sought = None
        elif canvas.selected is not None:
            canvas.bring_into_view(canvas.boxes[canvas.selected].rect)

    def seek(self, box: Box, *, select: int | None = None) -> None:
        """Bring the box into view: now, or when the picture that is loading arrives."""
        self._sought = None if self._canvas.belongs(box) else (box, select)
        if self._sought is None:
            self._canvas.bring_into_view(box.rect)
            if select is not None and self._canvas.boxes[select : select + 1] == [box]:
                self._canvas.select(select)

    def drop(self) -> None:
        """Whatever is still loading is no longer wanted."""
        self._quick.drop()
        self._slow.drop()
        self._elements.offer(None)

    def _about_steps(self, count: int) -> str:
        key = self._desk.keymap.hint_of("live.retrace")
        return f"The live page after {counted(count, 'step')}" + (f" · {key} repeats them" if count else "")


def _target(evidence: Evidence, frame: Frame) -> Action | None:
    """The turn's action in pixels of its screenshot, which a dense screen makes larger than the window."""
    turn = None if frame.turn is None else evidence.turns[frame.turn]
    if turn is None or turn.screenshot_id is None or (action := turn.action) is None:
        return None
    factor = frame.image.width() / evidence.viewport.width_px
    if factor == 1 or abs(frame.image.height() - factor * evidence.viewport.height_px) > 2:
        return action
    point = action.point and (action.point[0] * factor, action.point[1] * factor)
    path = tuple((x * factor, y * factor) for x, y in action.path)
    return replace(action, point=point, path=path, rect=action.rect and scaled(action.rect, factor))
