"""A grader's flag and note on one item, the replies so far, and a field for the next."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLayout
from shiboken6 import isValid

from ...app.finding import inbox
from ...app.finding.inbox import Thread
from ...storage.rows import Db
from ..controls import STRETCH, ElidedLabel, Glyph, button, column, label, row
from ..desk import Desk
from ..form.rows import TextField
from ..messages import Banner
from ..review.feedback import reply_lines, selectable
from ..theme.icons import icon, verdict_icon


def unsent_replies(desk: Desk, place: str) -> dict[tuple[str, str], str]:
    """For the cards of one screen. It starts with the replies that were left unsent there last time."""
    unsent: dict[tuple[str, str], str] = {}
    unsent.update(desk.edits.track(place, list[tuple[tuple[str, str], str]], lambda: [*unsent.items()]) or ())
    return unsent


class ThreadCard(QFrame):
    """`unsent` keeps what was typed for each thread, so that moving on loses none of it."""

    def __init__(self, desk: Desk, thread: Thread, unsent: dict[tuple[str, str], str]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._desk, self._thread, self._unsent = desk, thread, unsent
        self._is_writing = False
        self.field = TextField(f"Reply to {thread.rater.name}", f"Reply to {thread.rater.name}", lines=3)
        self.field.show_text(unsent.get(thread.key, ""))
        self.field.textChanged.connect(self._keep_unsent)
        self._send = button("Reply", self.send, role="primary")
        self._send.setToolTip("Ctrl+Enter")
        self._send.setEnabled(thread.key in unsent)
        self._banner = Banner()
        layout = column(self._heading(), margin=12)
        if thread.answer:
            answer = row(label(thread.answer, "small", wrap=True), gap=4)
            if shape := verdict_icon(thread.verdict):
                answer.insertWidget(0, Glyph(shape, 14))
            layout.addLayout(answer)
        if thread.note:
            layout.addWidget(selectable(label(thread.note, wrap=True)))
        layout.addLayout(reply_lines(thread.replies))
        if not (desk.pack_owner or desk.store.is_read_only):
            settle = button("Open again" if thread.is_settled else "Mark settled", self.toggle_settled)
            settle.setEnabled(bool(thread.flag or thread.note))
            layout.addLayout(column(self.field, self._banner, row(STRETCH, settle, self._send)))
        self.setLayout(layout)

    def send(self) -> None:
        if text := self._unsent.get(self._thread.key):
            write = partial(inbox.reply, thread=self._thread, by=self._desk.rater.name, text=text)
            self._write(write, lambda: self._unsent.pop(self._thread.key, None))

    def toggle_settled(self) -> None:
        self._write(partial(inbox.settle, thread=self._thread, undo=self._thread.is_settled))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.send()
        else:
            super().keyPressEvent(event)

    def _heading(self) -> QLayout:
        thread = self._thread
        mark = Glyph(icon("flag-fill", "partial") if thread.flag else icon("chat-text"), 16)
        state = "Settled" if thread.is_settled else "Flagged" if thread.flag else "Note"
        return row(mark, ElidedLabel(thread.rater.name, "strong"), STRETCH, label(state, "small"))

    def _keep_unsent(self) -> None:
        self._unsent.pop(self._thread.key, None)
        if (text := self.field.toPlainText()).strip():
            self._unsent[self._thread.key] = text
        self._send.setEnabled(bool(text.strip()))

    def _write(self, work: Callable[[Db], None], then: Callable[[], object] = lambda: None) -> None:
        """It reports even if this card has gone meanwhile."""
        desk = self._desk

        def written(_: None) -> None:
            then()
            desk.changed.emit()

        def failed(why: str) -> None:
            self._is_writing = False
            (self._banner.error if isValid(self) else desk.bridge.failed.emit)(why)

        if not self._is_writing:
            self._is_writing = True
            desk.bridge.write(partial(desk.store.transact, work), written, failed)
