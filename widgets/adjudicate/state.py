"""An adjudicator going through the disputes: which is before them, and rulings on their way to the disk."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from ...app.guard import Clash, Guard, Subject
from ...app.teams import adjudication
from ...app.teams.adjudication import Dispute, FaultyCase
from ...app.teams.disputes import DisputeList, ListedDispute, Place, first_disputes, list_disputes
from ...judge.evidence import Evidence
from ...judge.ids import event_id
from ...storage.queries import evidence, leases
from ...storage.rows import Db
from ..blindness import record_shown
from ..bridge import Latest, Remainder
from ..clashes import clash_warning
from ..desk import Desk
from ..evidence.frames import Frame, opening_frame


@dataclass(frozen=True, slots=True)
class _Undo:
    dispute: Dispute
    revert: Callable[[Db], object]
    changes_the_list: bool = False


@dataclass(frozen=True, slots=True)
class Choice:
    """What is in the form, and not saved."""

    value: Any = None
    cause: str = ""
    reason: str = ""
    is_faulty: bool = False


class AdjudicationState(QObject):
    """While `is_ready` is false, nothing can be ruled on."""

    shown = Signal(Dispute, object)
    """Carries the dispute, and its opening `Frame` if there is one."""
    next_is_ready = Signal(Evidence, object)
    brought_back = Signal(Choice)
    is_elsewhere = Signal()
    """Another window has the dispute that is shown."""
    ran_out = Signal()
    listed = Signal()
    said = Signal(str)
    failed = Signal(str)
    wrote = Signal()

    def __init__(self, desk: Desk, parent: QObject) -> None:
        super().__init__(parent)
        self._desk = desk
        self._listing, self._loading = Latest(desk.bridge, self, slow=True), Latest(desk.bridge, self)
        self._ahead, self._rest = Latest(desk.bridge, self), Remainder(desk.bridge, self)
        self._guard, self._window_id = Guard(desk.store), event_id()
        self._undos: list[_Undo] = []
        self._mine: Choice | None = None
        """Set aside while another window's ruling on the same dispute is shown."""
        self._turn = 0
        """Counts moves, so that a dispute drawn for an earlier one is not gone to."""
        self.disputes = DisputeList()
        self.faulty: list[FaultyCase] = []
        self.index = 0
        self.dispute: Dispute | None = None
        self.is_busy = False

    @property
    def is_ready(self) -> bool:
        return self.dispute is not None and not (self.is_busy or self._rest.move)

    def refresh(self, at: Place | None = None) -> None:
        """Read the disputes again, staying on this one or going to `at`, while it is one of them."""
        store, at = self._desk.store, at or (self._place() if self.dispute else None)
        is_opening = not (at or self.disputes)

        def read() -> tuple[DisputeList, list[FaultyCase]]:
            with store.read() as db:
                if is_opening and (top := first_disputes(db)):
                    return top, []
                return DisputeList(list_disputes(db)), adjudication.faulty_cases(db)

        def follow(found: tuple[DisputeList, list[FaultyCase]]) -> None:
            self._rest.drop()
            self.disputes, self.faulty = found
            self.listed.emit()
            index = self.disputes.index_of(at)
            self._draw(self.index if at else 0) if index is None else self.go(index)
            if not self.disputes.is_whole:
                self._list_the_rest(self.disputes)

        self._begin_move()
        self._loading.drop()
        self._listing.read(read, follow, self._fail)

    def step(self, disputes: int) -> None:
        if self.is_busy or self.index + disputes < 0:
            return
        if self.index + disputes < len(self.disputes):
            self.go(self.index + disputes)
        elif not self.disputes.is_whole:
            self._wait(partial(self.step, disputes))

    def go(self, index: int | None) -> None:
        if index is None:
            self.dispute, self.is_busy, self.index, self._mine = None, False, len(self.disputes), None
            self.release()
            return self.ran_out.emit()
        self._load(index)

    def hold(self) -> None:
        """Keep the dispute that is shown from other windows, for a while."""
        if (dispute := self.dispute) is None or self.is_busy or self._desk.store.is_read_only:
            return
        item_id, question = self._place()
        hold = partial(leases.hold_dispute, window_id=self._window_id, item_id=item_id, question=question)

        def ended(is_held: bool) -> None:
            if not is_held and self.dispute is dispute and not (dispute.ruling or dispute.faulty):
                self.is_elsewhere.emit()

        self._desk.bridge.write(partial(self._desk.store.transact, hold), ended, _ignore, owner=self)

    def release(self) -> None:
        release = partial(leases.release, rater_id=self._window_id)
        self._desk.bridge.write(partial(self._desk.store.transact, release), failed=_ignore)

    def rule(self, value: Any, *, reason: str, cause: str) -> None:
        if (dispute := self.dispute) is None or not self.is_ready:
            return

        def ruled(made: Any) -> None:
            self._undos.append(
                _Undo(dispute, partial(adjudication.restore, made=made, before=dispute.rulings))
            )
            self.disputes.note(_place_of(dispute), "ruled")
            self.said.emit(f"Saved the ruling on {dispute.evidence.title}")
            self._draw(self.index)

        by, mine = self._desk.rater, Choice(value, cause, reason)
        rule = partial(adjudication.rule, by=by, dispute=dispute, value=value, reason=reason, cause=cause)
        self._write(dispute.versions(), rule, ruled, partial(self._report_clash, dispute, mine))

    def mark_faulty(self, reason: str) -> None:
        if (dispute := self.dispute) is None or not self.is_ready:
            return
        mark = partial(adjudication.mark_faulty, by=self._desk.rater, item_id=dispute.evidence.item.id)
        before = dispute.faulty["reason"] if dispute.faulty else None

        def marked(_: object) -> None:
            self._undos.append(_Undo(dispute, partial(mark, reason=before), changes_the_list=True))
            self.said.emit(f"Left out {dispute.evidence.title} for every system")
            self.refresh()

        clashed = partial(self._report_clash, dispute, Choice(reason=reason, is_faulty=True))
        self._write(dispute.versions(), partial(mark, reason=reason), marked, clashed)

    def take_back_in(self, case: FaultyCase) -> None:
        def clashed(clash: Clash) -> None:
            if theirs := clash.unseen[case.subject]:
                text = f"Not saved: {theirs['by']} has since left out {case.title} as “{theirs['reason']}”."
                again = partial(self.take_back_in, replace(case, version=theirs))
                self._desk.warned.emit(text, ("Take it back in anyway", again))
            self.refresh()

        restore = partial(adjudication.mark_faulty, by=self._desk.rater, item_id=case.items[0], reason=None)
        self._guard.has_shown(case.subject, case.version)
        self._write([case.subject], restore, lambda _: self.refresh(), clashed)

    def undo(self) -> None:
        if self.is_busy:
            return
        if mine := self._mine:
            self._mine = None
            self.said.emit("Yours. Enter saves it instead")
            self.brought_back.emit(mine)
        elif self._undos:
            step = self._undos[-1]
            clashed = partial(self._report_clash, step.dispute, None)
            self._write(step.dispute.versions(), step.revert, self._undone, clashed)

    def _list_the_rest(self, top: DisputeList) -> None:
        store = self._desk.store

        def read() -> tuple[DisputeList, list[FaultyCase]]:
            with store.read() as db:
                rest = (each for each in list_disputes(db) if top.index_of(each.place) is None)
                return DisputeList([*top, *rest]), adjudication.faulty_cases(db)

        def follow(found: tuple[DisputeList, list[FaultyCase]]) -> None:
            self.disputes, self.faulty = found
            for each in top:
                self.disputes.note(each.place, each.state)
            self.listed.emit()

        self._rest.read(read, follow, self._fail)

    def _wait(self, move: Callable[[], object]) -> None:
        self.is_busy, self._rest.move = False, move
        if self._rest.has_failed:
            self._list_the_rest(self.disputes)

    def _undone(self, _: object) -> None:
        self.said.emit("Undone")
        step = self._undos.pop()
        (self.refresh if step.changes_the_list else self._return_to)(_place_of(step.dispute))

    def _return_to(self, place: Place, mine: Choice | None = None) -> None:
        index = self.disputes.index_of(place)
        self.refresh(place) if index is None else self._load(index, mine)

    def _report_clash(self, dispute: Dispute, mine: Choice | None, _: Clash) -> None:
        self.said.emit("Not saved: changed in another window")
        show = partial(self._show_theirs, _place_of(dispute), mine)
        self._desk.warned.emit(*clash_warning(f"the ruling on {dispute.evidence.title}", show))

    def _show_theirs(self, place: Place, mine: Choice | None) -> None:
        """This window's earlier rulings on it have been replaced, so they are no longer there to undo."""
        self._undos = [each for each in self._undos if _place_of(each.dispute) != place]
        self._desk.workspace_requested.emit("adjudicate")
        self._listing.drop()
        self.said.emit("Theirs. Undo brings back yours" if mine else "The other window's version")
        self._return_to(place, mine)

    def _begin_move(self) -> None:
        self.is_busy, self._rest.move = True, None
        self._turn += 1

    def _draw(self, start: int) -> None:
        """Go to the next dispute that is not settled, and that no other window has."""
        self._begin_move()
        turn, has_all = self._turn, self.disputes.is_whole

        def go_to(place: Place | None, heard: Dispute | None = None) -> None:
            if (index := self.disputes.index_of(place)) is not None:
                self._load(index, heard=heard)
            elif has_all:
                self.go(None)
            elif self.disputes.is_whole:
                self._draw(start)
            else:
                self._wait(partial(self._draw, start))

        def drawn(found: tuple[Dispute | None, list[ListedDispute]]) -> None:
            if turn == self._turn:
                heard, settled = found
                for each in settled:
                    self.disputes.note(each.place, "ruled")
                go_to(_place_of(heard) if heard else None, heard)

        def failed(_: str) -> None:
            """A project that cannot be written can still be looked through."""
            if turn == self._turn:
                go_to(next((each.place for each in self.disputes.waiting(start)), None))

        draw = partial(adjudication.draw, self._desk.store, self._window_id, self.disputes.waiting(start))
        self._desk.bridge.write(draw, drawn, failed, owner=self)

    def _load(self, index: int, mine: Choice | None = None, *, heard: Dispute | None = None) -> None:
        """One that has just been `heard` lacks only its picture."""
        desk, place = self._desk, self.disputes[index].place

        def hear() -> Dispute:
            with desk.store.read() as db:
                return adjudication.hear(db, *place)

        def read() -> tuple[Dispute, Frame | None]:
            dispute = heard or hear()
            return dispute, opening_frame(desk, dispute.evidence)

        self._begin_move()
        if mine or not self.dispute or place != self._place():
            self._mine = mine
        self._loading.read(read, lambda found: self._show(index, *found), self._fail)

    def _show(self, index: int, dispute: Dispute, opening: Frame | None) -> None:
        self.index, self.dispute, self.is_busy = index, dispute, False
        for subject, version in dispute.versions().items():
            self._guard.has_shown(subject, version)
        if not dispute.faulty:
            self.disputes.note(_place_of(dispute), dispute.state)
        record_shown(self._desk, {dispute.evidence.item.id: ["answers"]})
        self.shown.emit(dispute, opening)
        self.hold()
        if following := next(self.disputes.waiting(index + 1), None):
            read = partial(self._read_evidence, following.item)
            self._ahead.read(read, lambda found: self.next_is_ready.emit(*found), _ignore)

    def _read_evidence(self, item_id: str) -> tuple[Evidence, Frame | None]:
        with self._desk.store.read() as db:
            found = evidence.of_item(db, item_id)
        return found, opening_frame(self._desk, found)

    def _write(
        self,
        subjects: Iterable[Subject],
        operation: Callable[[Db], Any],
        then: Callable[[Any], None],
        clashed: Callable[[Clash], None],
    ) -> None:
        def ended(result: Any) -> None:
            if isinstance(result, Clash):
                self.is_busy = False
                return clashed(result)
            self._mine = None
            self.wrote.emit()
            then(result)

        self.is_busy, self._rest.move = True, None
        self._desk.bridge.write(self._guard.over(subjects, operation), ended, self._fail, owner=self)

    def _fail(self, why: str) -> None:
        self.is_busy = False
        self.failed.emit(why)

    def _place(self) -> Place:
        assert self.dispute
        return _place_of(self.dispute)


def _place_of(dispute: Dispute) -> Place:
    return dispute.evidence.item.id, dispute.question.name


def _ignore(why: str) -> None:
    """Leases and reading ahead only spare work, and the next ruling will report the cause."""
