"""The geometry of one mouse gesture on a box."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt

from ...judge.geometry import Rect
from .marks import HANDLE

NEW, MOVE = "new", "move"
CURSORS = {
    NEW: Qt.CursorShape.CrossCursor,
    MOVE: Qt.CursorShape.SizeAllCursor,
    **dict.fromkeys(("L", "R"), Qt.CursorShape.SizeHorCursor),
    **dict.fromkeys(("T", "B"), Qt.CursorShape.SizeVerCursor),
    **dict.fromkeys(("LT", "RB"), Qt.CursorShape.SizeFDiagCursor),
    **dict.fromkeys(("RT", "LB"), Qt.CursorShape.SizeBDiagCursor),
}


@dataclass(frozen=True, slots=True)
class Drag:
    grip: str
    """`NEW`, `MOVE`, or the edges held, as letters of "LTRB"."""
    start: QPointF
    """In image pixels, like everything here, so that zooming or scrolling midway changes nothing."""
    original: Rect | None = None

    def rect_at(self, point: QPointF, bounds: Rect) -> Rect:
        """Changes are whole pixels, and only the image's edges limit them, never the view's."""
        if self.original is None:
            xs = [min(max(0, round(each.x())), bounds.right) for each in (self.start, point)]
            ys = [min(max(0, round(each.y())), bounds.bottom) for each in (self.start, point)]
            return Rect.between(xs[0], ys[0], xs[1], ys[1])
        dx, dy = round(point.x() - self.start.x()), round(point.y() - self.start.y())
        if self.grip == MOVE:
            return self.original.moved(dx, dy, within=bounds)
        return self.original.resized(self.grip, dx, dy, within=bounds)


def edges_at(rect: QRectF, point: QPointF) -> str:
    """The edges of `rect` within reach of `point`, both in screen points."""
    if not rect.adjusted(-HANDLE, -HANDLE, HANDLE, HANDLE).contains(point):
        return ""
    return _edge(point.x(), rect.left(), rect.right(), "LR") + _edge(
        point.y(), rect.top(), rect.bottom(), "TB"
    )


def _edge(position: float, low: float, high: float, names: str) -> str:
    inside = min(HANDLE, (high - low) / 4)  # a small box keeps a middle to move it by
    return names[0] if position <= low + inside else names[1] if position >= high - inside else ""
