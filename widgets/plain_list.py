"""A list with columns, which leaves typed keys to its workspace."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget

from .controls import column, frame
from .theme.tokens import GRID

RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class PlainList(QTreeWidget):
    """The column `wide` takes the room that the others leave. Those of `numbers` are headed on the right.

    Without `widths`, in grid units, a column is as wide as its contents.
    """

    def __init__(
        self,
        headings: Sequence[str],
        *,
        numbers: Iterable[int] = (),
        wide: int = 0,
        narrowest: int = 10,
        widths: Sequence[int] = (),
    ) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setHeaderLabels(headings)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header = self.header()
        header.setStretchLastSection(False)
        header.setSectionsMovable(False)
        if not widths:
            header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(wide, QHeaderView.ResizeMode.Stretch)
        header.setMinimumSectionSize(narrowest * GRID)
        for place, width in enumerate(widths):
            header.resizeSection(place, width * GRID)
        for place in numbers:
            self.headerItem().setTextAlignment(place, RIGHT)

    def card(self) -> QFrame:
        return frame("card", column(self, margin=GRID // 2))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text():
            event.ignore()  # letters and digits belong to the workspace
        else:
            super().keyPressEvent(event)
