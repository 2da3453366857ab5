"""An adjudicator going through the disputes: which is before them, and rulings on their way to the disk."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from ...app.teams import adjudication
from ...app.teams.adjudication import Dispute, FaultyCase, Hearing
from ...judge.facts import REVEALED
from ...storage.queries import facts
from ...storage.rows import Db
from ..bridge import Latest
from ..desk import Desk
from ..evidence.frames import Frame, opening_frame

_Place = tuple[str, str]
"""An item's id and a question's name."""


@dataclass(frozen=True, slots=True)
class _Undo:
    place: _Place
    revert: Callable[[Db], object]


class Sitting(QObject):
    """While `hearing` is None or `is_busy`, nothing can be ruled on."""

    shown = Signal(Hearing, object)
    """With its opening `Frame`, if there is one."""
    ran_out = Signal()
    listed = Signal()
    said = Signal(str)
    failed = Signal(str)
    wrote = Signal()

    def __init__(self, desk: Desk, parent: QObject) -> None:
        super().__init__(parent)
        self._desk = desk
        self._listing, self._loading = Latest(desk.bridge, self, slow=True), Latest(desk.bridge, self)
        self._undos: list[_Undo] = []
        self.disputes: list[Dispute] = []
        self.faulty: list[FaultyCase] = []
        self.index = 0
        self.hearing: Hearing | None = None
        self.is_busy = False

    @property
    def is_ready(self) -> bool:
        return self.hearing is not None and not self.is_busy

    def refresh(self, at: _Place | None = None) -> None:
        """Read the disputes again, staying on this one or going to `at`, while it is one of them."""
        store, at = self._desk.store, at or (self._place() if self.hearing else None)

        def read() -> tuple[list[Dispute], list[FaultyCase]]:
            with store.read() as db:
                return adjudication.docket(db), adjudication.faulty_cases(db)

        def follow(found: tuple[list[Dispute], list[FaultyCase]]) -> None:
            self.disputes, self.faulty = found
            self.listed.emit()
            places = [(each.item, each.question) for each in self.disputes]
            self.go(places.index(at) if at in places else self._next_open(self.index if at else 0))

        self.is_busy = True
        self._loading.drop()
        self._listing.read(read, follow, self._fail)

    def step(self, disputes: int) -> None:
        if not self.is_busy and 0 <= self.index + disputes < len(self.disputes):
            self.go(self.index + disputes)

    def go(self, index: int | None) -> None:
        if index is None:
            self.hearing, self.is_busy, self.index = None, False, len(self.disputes)
            return self.ran_out.emit()
        desk, dispute = self._desk, self.disputes[index]

        def read() -> tuple[Hearing, Frame | None]:
            with desk.store.read() as db:
                hearing = adjudication.hear(db, dispute.item, dispute.question)
            return hearing, opening_frame(desk, hearing.evidence)

        self.is_busy = True
        self._loading.read(read, lambda found: self._show(index, *found), self._fail)

    def rule(self, value: Any, *, reason: str, cause: str) -> None:
        if (hearing := self.hearing) is None or self.is_busy:
            return
        by, place = self._desk.rater, self._place()

        def ruled(made: Any) -> None:
            self._undos.append(
                _Undo(place, partial(adjudication.restore, by=by, made=made, before=hearing.ruling))
            )
            self.disputes[self.index] = replace(self.disputes[self.index], state="ruled")
            self.said.emit(f"Saved the ruling on {hearing.evidence.title}")
            self.go(self._next_open(self.index))

        self._write(lambda db: adjudication.rule(db, by, hearing, value, reason=reason, cause=cause), ruled)

    def mark_faulty(self, reason: str) -> None:
        if (hearing := self.hearing) is None or self.is_busy:
            return
        place = self._place()
        mark = partial(adjudication.mark_faulty, by=self._desk.rater, item_id=place[0])

        def marked(_: object) -> None:
            self._undos.append(_Undo(place, partial(mark, reason=None)))
            self.said.emit(f"Left out {hearing.evidence.title} for every system")
            self.refresh()

        self._write(partial(mark, reason=reason), marked)

    def take_back_in(self, case: FaultyCase) -> None:
        restore = partial(adjudication.mark_faulty, by=self._desk.rater, item_id=case.items[0], reason=None)
        self._write(restore, lambda _: self.refresh())

    def undo(self) -> None:
        if self._undos and not self.is_busy:
            self._write(self._undos[-1].revert, self._undone)

    def _undone(self, _: object) -> None:
        self.said.emit("Undone")
        self.refresh(self._undos.pop().place)

    def _show(self, index: int, hearing: Hearing, opening: Frame | None) -> None:
        self.index, self.hearing, self.is_busy = index, hearing, False
        self.shown.emit(hearing, opening)
        # Having seen others' answers, this person can no longer answer the item blind.
        note = partial(
            facts.revise, subject=self._place()[0], key=REVEALED, new=True, owner=self._desk.rater.id
        )
        self._desk.bridge.write(partial(self._desk.store.transact, note), failed=self.failed.emit, owner=self)

    def _write(self, operation: Callable[[Db], Any], then: Callable[[Any], None]) -> None:
        def written(result: Any) -> None:
            self.wrote.emit()
            then(result)

        self.is_busy = True
        self._desk.bridge.write(
            partial(self._desk.store.transact, operation), written, self._fail, owner=self
        )

    def _fail(self, why: str) -> None:
        self.is_busy = False
        self.failed.emit(why)

    def _place(self) -> _Place:
        assert self.hearing
        return self.hearing.evidence.item.id, self.hearing.question.name

    def _next_open(self, start: int) -> int | None:
        order = [*range(len(self.disputes))]
        return next((n for n in order[start:] + order[:start] if self.disputes[n].state != "ruled"), None)
