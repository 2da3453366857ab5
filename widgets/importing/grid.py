"""Every case of every system as one small square, so that gaps and faults stand out."""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from ...app.importing.report import State
from ...judge.system_colours import SystemColours
from ..controls import STRETCH, NameLabel, clear, column, label, row, tooltip
from ..theme.system_marks import SystemDot, system_colour
from ..theme.tokens import GRID, colours

_WORST_FIRST: tuple[State, ...] = ("unreadable", "different", "missing", "present", "already there")
_MAX_SQUARES = 1200
_MAX_SYSTEMS = 24
_Ink = Callable[[], QColor]
"""The colour of a system's cases that are present, in the theme in use."""


class CaseGrid(QWidget):
    """One band per system. A case has the same place in each."""

    def __init__(self) -> None:
        super().__init__()
        self._bands = column(gap=GRID)
        self.setLayout(self._bands)

    def show_cases(self, cases: Mapping[str, Mapping[str, State]], systems: SystemColours) -> None:
        clear(self._bands)
        names = list(dict.fromkeys(name for states in cases.values() for name in states))
        for system, states in list(cases.items())[:_MAX_SYSTEMS]:
            tally, ink = Counter(states.values()), partial(system_colour, systems, system, "accent")
            legend = [
                row(_Swatch(state, ink), label(f"{tally[state]:,} {state}", "small"), gap=GRID // 2)
                for state in reversed(_WORST_FIRST)
                if tally[state]
            ]
            named = row(SystemDot(systems, system), NameLabel(system or "No system"))
            heading = row(named, STRETCH, *legend, gap=2 * GRID)
            self._bands.addLayout(column(heading, _Band(names, states, ink), GRID // 2, gap=GRID // 2))
        if len(cases) > _MAX_SYSTEMS:
            self._bands.addWidget(label(f"… and {len(cases) - _MAX_SYSTEMS:,} more systems", "muted"))


class _Band(QWidget):
    """Where there are too many cases to draw, a square stands for several and shows the worst."""

    def __init__(self, names: list[str], states: Mapping[str, State], ink: _Ink) -> None:
        super().__init__()
        self._ink = ink
        per_square = math.ceil(len(names) / _MAX_SQUARES)
        self._squares: list[tuple[str, State | None]] = []
        for start in range(0, len(names), per_square):
            group = [name for name in names[start : start + per_square] if name in states]
            worst = min(group, key=lambda name: _WORST_FIRST.index(states[name]), default="")
            self._squares.append((worst, states.get(worst)))
        self._pitch = 18 if len(names) <= 200 else 9
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return math.ceil(len(self._squares) / self._per_row(width)) * self._pitch

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for index, (_, state) in enumerate(self._squares):
                down, across = divmod(index, self._per_row(self.width()))
                side = self._pitch - 2
                _draw(painter, QRectF(across * self._pitch, down * self._pitch, side, side), state, self._ink)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        across, per_row = event.x() // self._pitch, self._per_row(self.width())
        index = event.y() // self._pitch * per_row + across
        name, state = self._squares[index] if across < per_row and index < len(self._squares) else ("", None)
        QToolTip.showText(event.globalPos(), tooltip(f"{name}: {state}" if state else ""), self)
        return True

    def _per_row(self, width: int) -> int:
        return max(1, width // self._pitch)


class _Swatch(QWidget):
    def __init__(self, state: State, ink: _Ink) -> None:
        super().__init__()
        self._state, self._ink = state, ink
        self.setFixedSize(QSize(10, 10))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            _draw(painter, QRectF(self.rect()), self._state, self._ink)


def _draw(painter: QPainter, square: QRectF, state: State | None, ink: _Ink) -> None:
    """The states differ in shape as well as in colour."""
    theme = colours()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    inner = square.adjusted(0.75, 0.75, -0.75, -0.75)
    if state in ("present", "already there"):
        painter.setBrush(ink() if state == "present" else QColor(theme.border_strong))
        painter.drawRoundedRect(square, 2, 2)
    elif state == "missing":
        painter.setPen(QPen(QColor(theme.partial), 1))
        painter.drawRoundedRect(inner, 2, 2)
    elif state == "unreadable":
        painter.setPen(QPen(QColor(theme.no), 2))
        painter.drawLine(inner.topLeft(), inner.bottomRight())
        painter.drawLine(inner.topRight(), inner.bottomLeft())
    elif state == "different":
        painter.setBrush(QColor(theme.no))
        painter.drawPolygon(
            [QPointF(square.center().x(), square.top()), square.bottomLeft(), square.bottomRight()]
        )
