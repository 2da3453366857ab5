"""Looks after an open project: backs it up now and then, and says if another window has it open."""

import threading
from functools import partial

from PySide6.QtCore import QObject, QTimer

from ...judge.errors import CancelledError
from ...storage.backup_folder import Backup, folder_of
from ...storage.backups.saving import back_up
from ...storage.locations import is_url
from ..desk import Desk
from .logged_warnings import LoggedWarnings
from .presence import Presence

_FIRST_MS = 20_000
_EVERY_MS = 5 * 60_000


class BackupKeeper(QObject):
    def __init__(self, desk: Desk, *, greets: bool) -> None:
        """Without `greets`, other windows go unmentioned, to leave room for a message that matters more."""
        super().__init__(desk)
        self._desk = desk
        self._stopped = threading.Event()
        self._has_complained = False
        self._warnings = LoggedWarnings(lambda text: desk.warned.emit(text, None))
        self._presence = Presence(desk.store.location, desk.rater.id)
        desk.bridge.wait_for(self._presence.enter, self._mention if greets else lambda _: None)
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self._back_up_quietly)
        if not is_url(desk.store.location):
            self.timer.start(_FIRST_MS)

    def back_up_now(self) -> None:
        self._desk.bridge.start("Backing up", partial(back_up, self._desk.store), self._confirm)

    def stop(self) -> None:
        """A backup under way is given up; the next one goes on from the assets that it had copied."""
        self.timer.stop()
        self._stopped.set()
        self._warnings.close()
        self._presence.leave()

    def _back_up_quietly(self) -> None:
        def progress(done: int, total: int) -> None:
            if self._stopped.is_set():
                raise CancelledError

        store = self._desk.store
        self._desk.bridge.wait_for(
            lambda: None if store.is_read_only else back_up(store, progress), self._succeeded, self._failed
        )

    def _succeeded(self, _: Backup | None) -> None:
        self._has_complained = False
        self.timer.start(_EVERY_MS)

    def _failed(self, why: str) -> None:
        if not self._has_complained:
            self._desk.warned.emit(f"No backup was made. {why}", ("Try again", self.back_up_now))
        self._has_complained = True
        self.timer.start(_EVERY_MS)

    def _confirm(self, made: Backup | None) -> None:
        folder = folder_of(self._desk.store.file())
        self._desk.told.emit(f"Backed up in {folder}." if made else "The last backup has everything already.")

    def _mention(self, others: set[str]) -> None:
        if self._desk.rater.id in others:
            self._desk.warned.emit(
                f"This project is also open as {self._desk.rater.name} in another window. "
                "If both change one item, you will be asked which version to keep.",
                None,
            )
        elif others:
            self._desk.told.emit(
                "This project is also open under another name. Each person's work is kept apart."
            )
