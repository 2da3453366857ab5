"""Beside the live page: what this turn changed in its files."""

from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QFontDatabase, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QPlainTextEdit

from ...app.replay.sources import SourceDiff, written_by
from ...judge.evidence import Evidence
from ..bridge import Latest
from ..controls import ElidedLabel, column, row
from ..desk import Desk
from ..theme.tokens import GRID, TEXT_SMALL, colours


class SourceView(QFrame):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setProperty("role", "side")
        self._store = desk.store
        self._loading = Latest(desk.bridge, self, slow=True)
        self._diff = SourceDiff((), 0, 0)
        self._title = ElidedLabel(role="strong")
        self.text = QPlainTextEdit(readOnly=True, undoRedoEnabled=False)
        self.text.setAccessibleName("Source changes")
        self.text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.text.setStyleSheet("border: none; border-radius: 0")
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPixelSize(TEXT_SMALL)
        self.text.setFont(font)
        self.setLayout(column(row(self._title, margin=GRID), self.text, gap=0, margin=(1, 0)))

    def show_turn(self, evidence: Evidence, turn: int) -> None:
        def read() -> SourceDiff:
            with self._store.read() as db:
                return written_by(db, evidence, turn)

        self._title.setText(f"Turn {turn + 1}: reading its changes…")
        self.text.clear()
        self._loading.read(read, partial(self._show, turn), self._title.setText)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self._diff.lines:
            self._fill()
        super().changeEvent(event)

    def _show(self, turn: int, diff: SourceDiff) -> None:
        self._diff = diff
        counts = f"+{diff.added:,} −{diff.removed:,} lines" if diff.lines else "no file changed"
        self._title.setText(f"Turn {turn + 1}: {counts}")
        self._fill()

    def _fill(self) -> None:
        theme = colours()
        inks = {"added": theme.yes, "removed": theme.no, "file": theme.accent, "gap": theme.muted}
        papers = {"added": theme.yes_soft, "removed": theme.no_soft, "file": theme.accent_soft}
        self.text.clear()
        cursor = QTextCursor(self.text.document())
        cursor.beginEditBlock()
        for kind, line in self._diff.lines:
            block, letters = QTextBlockFormat(), QTextCharFormat()
            block.setBackground(QColor(papers.get(kind, theme.surface)))
            letters.setForeground(QColor(inks.get(kind, theme.text)))
            if cursor.position():
                cursor.insertBlock()
            cursor.setBlockFormat(block)
            cursor.insertText(line, letters)
        cursor.endEditBlock()
        self.text.moveCursor(QTextCursor.MoveOperation.Start)
