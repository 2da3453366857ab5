"""Feeds a grader from the shared queue, and holds their items while they are at work."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from ...app.teams.shared_queue import claim
from ...storage.queries import leases
from ..desk import Desk
from .session import Session

_AHEAD = 2
"""Open items kept in hand, so that the next is ready before it is wanted."""


class LeaseKeeper(QObject):
    ran_out = Signal()
    """The desk is empty, and nothing more could be claimed."""

    def __init__(self, desk: Desk, session: Session) -> None:
        super().__init__(session)
        self._desk, self._session = desk, session
        self.is_claiming = self._has_claimed = False
        self._renewal = QTimer(self, singleShot=True, interval=leases.LEASE_MS * 3 // 4)
        self._renewal.timeout.connect(self._renew)
        session.shown.connect(self._top_up)
        session.ran_out.connect(self._top_up)
        session.failed.connect(self._drop_what_is_lost)

    def release(self) -> None:
        if self._has_claimed:
            self._desk.bridge.write(
                partial(self._desk.store.transact, partial(leases.release, rater_id=self._desk.rater.id))
            )

    def _top_up(self) -> None:
        route = self._session.route
        if route is None or not route.is_shared or self.is_claiming:
            return
        self._has_claimed = True
        self._renewal.start()
        if len(route.item_ids) - len(route.done) < _AHEAD:
            self.is_claiming = True
            more = partial(
                claim, self._desk.store, self._desk.rater.id, route.queue.question, at_least=_AHEAD
            )
            self._desk.bridge.wait_for(more, self._extend, self._fail, owner=self)

    def _extend(self, held: list[str]) -> None:
        self.is_claiming = False
        if (route := self._session.route) and route.is_shared:
            route.extend(held)
            if self._session.sheet:
                self._session.updated.emit()
            elif (first := route.first_open()) is not None:
                self._session.go(first)
            else:
                self.ran_out.emit()

    def _fail(self, why: str) -> None:
        self.is_claiming = False
        self._desk.bridge.failed.emit(why)
        if self._session.sheet is None:
            self.ran_out.emit()

    def _renew(self) -> None:
        """Once, for a person who stays on one item; then the leases lapse, as they may have gone home."""
        renew = partial(leases.renew, rater_id=self._desk.rater.id)
        self._desk.bridge.write(partial(self._desk.store.transact, renew))

    def _drop_what_is_lost(self, why: str) -> None:
        if leases.TAKEN in why:
            self._session.refresh()
