"""The small pieces that every screen is built from. Text given to them is never read as markup."""

import html
from collections.abc import Callable
from typing import Literal, TypeVar

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from .theme.icons import icon
from .theme.tokens import GRID

TextRole = Literal["body", "title", "strong", "muted", "small", "section", "error", "key", "badge"]
FrameRole = Literal["card", "well", "tile", "top-bar", "bottom-bar", "side", "rail", "rule", "drop"]
Part = QWidget | QLayout | int | None
"""In a row or column, a number is a gap in pixels and `STRETCH` takes up the slack."""
Margins = int | tuple[int, int]
STRETCH = None
_Box = TypeVar("_Box", bound=QBoxLayout)
_Widget = TypeVar("_Widget", bound=QWidget)


def named(widget: _Widget, name: str) -> _Widget:
    """Give the widget an accessible name, which type checkers do not accept in Qt's constructors."""
    widget.setAccessibleName(name)
    return widget


def label(text: str = "", role: TextRole = "body", *, wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    if wrap:
        made.setMinimumWidth(1)  # one long word must not widen the panel
    if role in ("key", "badge"):
        made.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return made


class ElidedLabel(QLabel):
    """One line that ends in an ellipsis when it is short of room."""

    cut = Qt.TextElideMode.ElideRight

    def __init__(self, text: str = "", role: TextRole = "body") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self._line()) + 2, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(self._line(), self.cut, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)

    def _line(self) -> str:
        return " ".join(self.text()[:500].split())


class NameLabel(ElidedLabel):
    """Long names often differ only at their ends, so one is cut in its middle. Its tooltip has it whole."""

    cut = Qt.TextElideMode.ElideMiddle

    def __init__(self, name: str = "", role: TextRole = "strong") -> None:
        super().__init__(role=role)
        self.setText(name)

    def setText(self, name: str) -> None:
        super().setText(name)
        self.setToolTip(tooltip(name))


class WrappingDelegate(QStyledItemDelegate):
    """For cells whose text wraps. Qt's own hint forgets the style sheet's padding, and comes a line short."""

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        padded = QStyleOptionViewItem(option)
        padded.rect = option.rect.adjusted(GRID, 0, -GRID, 0)
        return super().sizeHint(padded, index)


class Glyph(QWidget):
    """An icon by itself. Unlike a label's pixmap, it follows the theme and the screen's scale."""

    def __init__(self, shown: QIcon, size_px: int = 16) -> None:
        super().__init__()
        self._icon = shown
        self.setFixedSize(size_px, size_px)

    def set_icon(self, shown: QIcon) -> None:
        self._icon = shown
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())


def button(
    text: str,
    on_click: Callable[[], object] | None = None,
    *,
    icon_name: str | None = None,
    role: Literal["plain", "primary", "quiet", "entry", "fold", "link", "key"] = "plain",
) -> QPushButton:
    made = QPushButton((" " if icon_name else "") + text.replace("&", "&&"), autoDefault=False)
    made.setProperty("role", role)
    made.setAccessibleName(text)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if icon_name:
        ink = {"primary": "on_accent", "link": "accent"}.get(role, "muted")
        made.setIcon(icon(icon_name, ink, checked="accent"))
    if on_click:
        made.clicked.connect(lambda: on_click())
    return made


def icon_button(icon_name: str, name: str, on_click: Callable[[], object] | None = None) -> QToolButton:
    made = QToolButton()
    made.setIcon(icon(icon_name, checked="accent"))
    made.setIconSize(QSize(18, 18))
    made.setAccessibleName(name)
    made.setToolTip(tooltip(name))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if on_click:
        made.clicked.connect(lambda: on_click())
    return made


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so plain text has to be escaped into it."""
    wrapping = "pre" if len(text) < 60 else "pre-wrap"
    return text and f'<p style="white-space: {wrapping}">{html.escape(text[:2000])}</p>'


def row(*parts: Part, gap: int = GRID, margin: Margins = 0) -> QHBoxLayout:
    return _fill(QHBoxLayout(), parts, gap, margin)


def column(*parts: Part, gap: int = GRID, margin: Margins = 0) -> QVBoxLayout:
    return _fill(QVBoxLayout(), parts, gap, margin)


def frame(role: FrameRole, layout: QLayout | None = None) -> QFrame:
    made = QFrame()
    made.setProperty("role", role)
    if layout is not None:
        made.setLayout(layout)
    return made


def scrolling(layout: QLayout) -> QScrollArea:
    """A page that scrolls up and down when it must."""
    page = QWidget()
    page.setProperty("role", "page")
    page.setLayout(layout)
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(page)
    return area


def clear(layout: QLayout) -> None:
    """Empty a layout, deleting what it held."""
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()
        elif (inner := item.layout()) is not None:
            clear(inner)


def set_role(widget: QWidget, role: str) -> None:
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().polish(widget)
        widget.update()


def _fill(layout: _Box, parts: tuple[Part, ...], gap: int, margin: Margins) -> _Box:
    across, down = (margin, margin) if isinstance(margin, int) else margin
    layout.setContentsMargins(across, down, across, down)
    layout.setSpacing(gap)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout
