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
        groups: dict[str, list[Action]] = {"": []}
        for action in actions:
            if action.listed and keymap.key(action):
                groups.setdefault(action.group, []).append(action)
        sides, lengths = (column(), column()), [0, 0]
        for name, members in groups.items():
            if members:
                shorter = lengths.index(min(lengths))
                sides[shorter].addLayout(_group(name or "This screen", members, keymap))
                lengths[shorter] += len(members) + 2
        keys = row(*(column(side, STRETCH) for side in sides), gap=3 * GRID)
        page = row(column(label("Keys", "title"), keys), gap=4 * GRID, margin=3 * GRID)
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


def _group(name: str, actions: Sequence[Action], keymap: Keymap) -> QGridLayout:
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, GRID)
    grid.setVerticalSpacing(GRID // 2)
    grid.setColumnMinimumWidth(0, 11 * GRID)
    grid.setColumnStretch(1, 1)
    grid.addWidget(label(name.upper(), "section"), 0, 1)
    for line, action in enumerate(actions, 1):
        grid.addWidget(label(keymap.hint(action), "key"), line, 0, Qt.AlignmentFlag.AlignRight)
        grid.addWidget(label(action.title), line, 1)
    return grid
