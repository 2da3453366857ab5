"""`?`: the keys of this screen, and its guidelines."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from ..actions import Action, Keymap
from ..controls import STRETCH, column, label, row, scrolling
from ..theme.tokens import GRID


class KeySheet(QDialog):
    def __init__(
        self, actions: Sequence[Action], guide: Sequence[tuple[str, str]], keymap: Keymap, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Keys and guidelines")
        keyed = [action for action in actions if action.listed and keymap.key(action)]
        per_column = (len(keyed) + 1) // 2
        keys = QGridLayout()
        keys.setHorizontalSpacing(2 * GRID)
        for index, action in enumerate(keyed):
            side, line = divmod(index, per_column)
            keys.addWidget(label(keymap.hint(action), "key"), line, 2 * side, Qt.AlignmentFlag.AlignRight)
            keys.addWidget(label(action.title), line, 2 * side + 1)
        page = row(column(label("Keys", "title"), keys, STRETCH), gap=4 * GRID, margin=3 * GRID)
        if guide:
            texts = column(label("Guidelines", "title"))
            for heading, text in guide:
                texts.addWidget(label(heading, "strong", wrap=True))
                texts.addWidget(label(text, "muted", wrap=True))
            texts.addStretch()
            page.addLayout(texts, 1)
        self.setLayout(column(scrolling(page)))
        self.resize(min(parent.width() - 8 * GRID, 1200 if guide else 720), parent.height() - 8 * GRID)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() == "?":
            self.close()
        else:
            super().keyPressEvent(event)
