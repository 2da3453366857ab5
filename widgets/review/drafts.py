"""Gets every change to a form onto the disk shortly after it is made."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from ...app.review import answers
from ...app.review.draft import Draft
from ...app.review.sheet import Sheet
from ..desk import Desk

_PAUSE_MS = 300


class DraftKeeper(QObject):
    kept = Signal(str)
    """The latest draft of this item is on the disk."""
    failed = Signal(str)

    def __init__(self, desk: Desk, parent: QObject) -> None:
        super().__init__(parent)
        self._desk = desk
        self._drafts: dict[str, Draft] = {}
        self._unwritten: set[str] = set()
        self.has_failed = False
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self.flush)

    def latest(self, sheet: Sheet) -> Draft:
        """A sheet may have been read before its newest draft was written."""
        mine = self._drafts.get(sheet.item_id)
        return mine.fitted_to(sheet.protocol.asks(sheet.evidence.item.level)) if mine else sheet.draft

    def keep(self, item_id: str, draft: Draft) -> None:
        self._drafts[item_id] = draft
        self._unwritten.add(item_id)
        if not self._timer.isActive():  # not restarted, or steady typing would never be written
            self._timer.start()

    def hold(self, item_id: str) -> None:
        """Another write is about to store this draft; `forget` or `release` follows."""
        self._unwritten.discard(item_id)

    def release(self, item_id: str) -> None:
        if item_id in self._drafts:
            self._unwritten.add(item_id)
            self.has_failed = True

    def forget(self, item_id: str) -> None:
        self._drafts.pop(item_id, None)
        self._unwritten.discard(item_id)
        self.has_failed = self.has_failed and bool(self._unwritten)

    def flush(self) -> None:
        self._timer.stop()
        desk = self._desk
        while self._unwritten:
            item_id = self._unwritten.pop()
            draft = self._drafts[item_id]
            store = partial(answers.keep_draft, rater=desk.rater, item_id=item_id, draft=draft)
            desk.bridge.write(
                partial(desk.store.transact, store),
                partial(self._written, item_id, draft),
                partial(self._not_written, item_id),
            )

    def _written(self, item_id: str, draft: Draft, _: None) -> None:
        self.has_failed = self.has_failed and bool(self._unwritten)
        if self._drafts.get(item_id) is draft:
            self.kept.emit(item_id)

    def _not_written(self, item_id: str, why: str) -> None:
        self.release(item_id)
        self.failed.emit(why)
