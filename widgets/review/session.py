"""One person going through a queue: what is on the desk, and everything that is on its way to the disk."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from ...app.guard import Clash
from ...app.review import bookmarks
from ...app.review.answers import AnswerState, StoredAnswers
from ...app.review.draft import Draft
from ...app.review.history import History, UndoStep
from ...app.review.queue import Queue
from ...app.review.route import Route, begin_route, longer_route, plan_route
from ...app.review.sheet import ItemSheet, load_sheet
from ...app.review.stopwatch import Stopwatch
from ...app.review.writer import ReviewWriter
from ...judge.judgments import Judgment
from ...judge.records import Item
from ...storage.rows import stored_ids
from ..blindness import record_shown
from ..bridge import Latest, Remainder
from ..clashes import clash_warning
from ..desk import Desk
from .drafts import DraftKeeper
from .loader import LoadedSheet, SheetLoader

T = TypeVar("T")
_RUNS = ("note", "text", "nudge", "trace")
"""Edits that count as one step for undo while they follow each other."""
_RETRY_MS = 100


class Session(QObject):
    """While `is_ready` is false, something is loading or being saved, and no edit is taken."""

    shown = Signal(LoadedSheet)
    next_is_ready = Signal(LoadedSheet)
    updated = Signal()
    """The draft, flag or progress of the sheet on the desk changed."""
    arrived = Signal()
    """After `shown` and `updated`, and before other threads are given work that would slow the painting."""
    ran_out = Signal()
    saved = Signal(ItemSheet)
    """These answers are on the disk."""
    said = Signal(str)
    failed = Signal(str, object)
    """What went wrong, and a function that tries again."""
    wrote = Signal()

    def __init__(self, desk: Desk, parent: QObject) -> None:
        super().__init__(parent)
        self._desk = desk
        self._planning, self._rest = Latest(desk.bridge, self), Remainder(desk.bridge, self)
        self._loader = SheetLoader(desk, self, self.next_is_ready.emit)
        self._writer = ReviewWriter(desk.store, desk.rater)
        self.drafts = DraftKeeper(desk, self._writer, self)
        self.drafts.clashed.connect(self._report_clash)
        self.drafts.recovered.connect(self._report_recovery)
        self.history = History()
        self.stopwatch = Stopwatch()
        self.route: Route | None = None
        self.index = 0
        self.sheet: ItemSheet | None = None
        self._loading = self._is_opening = False
        self._saving = False
        self._is_stale = False
        """The project changed while an item, or the rest of the route, was being read."""
        self._answered: dict[str, bool] = {}
        """Whether each item is done, of those answered or undone since the route began to be read."""
        self._unwritten_flags: dict[str, AnswerState] = {}
        """By item, the latest wish, while it is on its way to the disk."""

    @property
    def is_ready(self) -> bool:
        return self.sheet is not None and not (self._saving or self.is_moving)

    @property
    def is_moving(self) -> bool:
        return self._loading or self._rest.move is not None

    @property
    def is_blind(self) -> bool:
        """Whether an answer to the item on the desk would count as blind."""
        if (sheet := self.sheet) is None or self.route is None:
            return True
        return sheet.protocol.review.blind and not sheet.seen and not self.route.tells(sheet.item_id)

    def open(self, queue: Queue | None, start: str | None = None) -> None:
        """None resumes where this person left off."""
        store, rater = self._desk.store, self._desk.rater
        self._loading, self._is_opening, self._rest.move = True, True, None
        self._loader.forget()
        self._answered.clear()

        def plan() -> tuple[Route, str | None]:
            wanted, at = (queue, start) if queue else bookmarks.last_place(store, rater)
            with store.read() as db:
                route = begin_route(db, rater, wanted, at, unless_done=queue is None)
                if queue is None and route.first_open() is None and wanted != Queue():
                    route = begin_route(db, rater, Queue(), at, unless_done=True)
            return route, None if queue is None and at in route.done else at

        self._planning.read(plan, lambda planned: self._follow(*planned), self._load_failed)
        if queue:
            self._desk.bridge.write(partial(bookmarks.mark_queue, store, rater, queue), failed=_ignore)

    def refresh(self) -> None:
        """Take in what has changed in the project, staying on the same item."""
        if self.route is None:
            return None if self._loading else self.open(None)
        self._is_stale = self._loading or not self.route.is_whole
        if self._is_stale:
            return
        store, rater, queue, sheet = self._desk.store, self._desk.rater, self.route.queue, self.sheet
        met = self.history.item_ids() | ({sheet.item_id} if sheet else set())

        def plan() -> tuple[Route, ItemSheet | None, set[str]]:
            with store.read() as db:
                withdrawn = met - stored_ids(db, Item, met)
                stored = None
                if sheet and sheet.item_id not in withdrawn:
                    stored = load_sheet(db, rater, sheet.item_id, only=queue.question)
                return plan_route(db, rater, queue), stored, withdrawn

        self._loader.forget()
        self._answered.clear()
        self._planning.read(plan, lambda planned: self._replan(*planned))

    def go(self, index: int | None) -> None:
        """None, or past the end, leaves the desk empty."""
        if index is None and (route := self.route) and route.goes_on():
            self._rest.move = lambda: self.go(route.after(self.index))
        elif self.route is None or index is None or index >= len(self.route.item_ids):
            self._clear()
        else:
            self.index = max(0, index)
            self.visit(self.route.item_ids[self.index])

    def step(self, items: int) -> None:
        if self.route and 0 <= self.index + items < len(self.route.item_ids):
            self.said.emit("")
            self.go(self.index + items)
        elif self.route and self.route.goes_on(back=items < 0):
            self._rest.move = partial(self.step, items)

    def visit(self, item_id: str) -> None:
        self.drafts.flush()
        if self.route and not self.route.is_whole and item_id not in self.route.held:
            self._rest.move = partial(self.visit, item_id)
            return
        self._loading, self._rest.move = True, None
        self._loader.load(
            item_id, self.route.queue.question if self.route else None, self._show, self._load_failed
        )

    def edit(self, draft: Draft, what: str) -> None:
        if (sheet := self.sheet) and self.is_ready and draft != sheet.draft:
            self.history.record(
                UndoStep(sheet.item_id, what, AnswerState(sheet.draft), AnswerState(draft)),
                run=what if what in _RUNS else None,
            )
            self.sheet = replace(sheet, draft=draft)
            self.drafts.keep(sheet.item_id, draft)
            self.stopwatch.touch()
        self.updated.emit()

    def submit(self) -> None:
        if not (self.is_ready and (sheet := self.sheet) and (route := self.route)):
            return
        how = route.circumstances(sheet.item_id, duration_ms=self.stopwatch.spent_ms(sheet.item_id))

        def stored(change: tuple[tuple[Judgment, ...], tuple[Judgment, ...]]) -> None:
            before, after = change
            if after:
                step = UndoStep(
                    sheet.item_id, "grade", AnswerState(sheet.draft, before), AnswerState(sheet.draft, after)
                )
                self.history.record_submission(step)
            self.stopwatch.reset(sheet.item_id)
            self._note_done(sheet.item_id, True)
            self.saved.emit(sheet)
            if self.route is route and not self._loading:
                self.go(route.after(self.index))

        self._save(sheet.item_id, lambda entry: entry.submit(sheet, how), stored, self.submit)

    def toggle_flag(self) -> None:
        if (sheet := self.sheet) and self.is_ready:
            before, after = (AnswerState(sheet.draft, flagged=f) for f in (sheet.flagged, not sheet.flagged))
            self.history.record(UndoStep(sheet.item_id, "flag", before, after))
            self.drafts.flush()
            self._flag(sheet.item_id, after)

    def undo(self) -> None:
        if (step := self.history.to_undo) and not (self._saving or self._loading):
            self._put_back(step, step.before, self.history.undone, self.undo, verb="Undid")

    def redo(self) -> None:
        if (step := self.history.to_redo) and not (self._saving or self._loading):
            self._put_back(step, step.after, self.history.redone, self.redo, verb="Redid")

    def recall_seen(self) -> None:
        """Take in what the person has been shown since the sheet on the desk was read."""
        store, rater, sheet = self._desk.store, self._desk.rater, self.sheet
        if sheet is None:
            return

        def read() -> ItemSheet:
            with store.read() as db:
                return load_sheet(db, rater, sheet.item_id)

        def take_in(stored: ItemSheet) -> None:
            if self.sheet and self.sheet.item_id == stored.item_id and self.sheet.seen != stored.seen:
                self.sheet = replace(self.sheet, seen=stored.seen)
                self.updated.emit()

        self._loader.forget()
        self._desk.bridge.read(read, take_in, _ignore, owner=self)

    def _flag(self, item_id: str, wish: AnswerState) -> None:
        """The desk stays ready meanwhile, so the keys that follow are taken."""
        rater, flagged = self._desk.rater, bool(wish.flagged)

        def store(entry: StoredAnswers) -> ItemSheet:
            entry.flag(flagged)
            return load_sheet(entry.db, rater, item_id)

        def end(**stored: Any) -> None:
            self._loader.forget(item_id)
            if self._unwritten_flags.get(item_id) is wish:
                del self._unwritten_flags[item_id]
                self._amend(item_id, **stored)

        def ended(result: ItemSheet | Clash) -> None:
            if isinstance(result, Clash):
                end(flagged=not flagged)
                return self._report_clash(item_id)
            end(flagged=result.flagged, feedback=result.feedback)
            self.wrote.emit()

        def failed(why: str) -> None:
            end(flagged=not flagged)
            self.failed.emit(f"Not saved. {why}", partial(self._flag, item_id, wish))

        self._unwritten_flags[item_id] = wish
        self._amend(item_id, flagged=flagged)
        self._desk.bridge.write(partial(self._writer.write, item_id, store), ended, failed)

    def _amend(self, item_id: str, **changes: Any) -> None:
        if self.sheet and self.sheet.item_id == item_id:
            self.sheet = replace(self.sheet, **changes)
            self.updated.emit()

    def _put_back(
        self,
        step: UndoStep,
        state: AnswerState,
        record: Callable[[], None],
        retry: Callable[[], None],
        *,
        verb: str,
    ) -> None:
        self._rest.move = None
        if self.sheet and self.sheet.item_id == step.item_id and not state.judgments:
            # No answer changes and the item stays, so the next key need not wait for the disk.
            record()
            self.drafts.keep(step.item_id, state.draft)
            self.drafts.flush()
            self._amend(step.item_id, draft=self.drafts.latest(self.sheet))
            if state.flagged is not None:
                self._flag(step.item_id, state)
            return self.said.emit(f"{verb} the {step.what} on {self.sheet.evidence.title}")
        rater, only = self._desk.rater, self.route.queue.question if self.route else None

        def restore(entry: StoredAnswers) -> ItemSheet:
            entry.restore(state)
            return load_sheet(entry.db, rater, step.item_id, only=only)

        def restored(sheet: ItemSheet) -> None:
            record()
            self._note_done(sheet.item_id, sheet.done)
            if self.sheet and self.sheet.item_id == sheet.item_id:
                self.sheet = sheet
                self.updated.emit()
            else:
                self.visit(sheet.item_id)
            self.said.emit(f"{verb} the {step.what} on {sheet.evidence.title}")

        self._save(step.item_id, restore, restored, retry)

    def _save(
        self,
        item_id: str,
        operation: Callable[[StoredAnswers], T],
        then: Callable[[T], None],
        retry: Callable[[], None],
    ) -> None:
        """Each operation also stores the item's draft, so the keeper has nothing left to do for it."""

        def ended(result: T | Clash) -> None:
            self._saving = False
            if isinstance(result, Clash):
                self.drafts.release(item_id)
                return self._report_clash(item_id)
            self.drafts.forget(item_id)
            self._loader.forget(item_id)
            then(result)
            self.wrote.emit()

        def failed(why: str) -> None:
            self._saving = False
            self.drafts.release(item_id)
            self.failed.emit(f"Not saved. {why}", retry)

        self._saving = True
        self.drafts.hold(item_id)
        self._desk.bridge.write(partial(self._writer.write, item_id, operation), ended, failed)

    def _report_clash(self, item_id: str) -> None:
        self.said.emit("Not saved: changed in another window")
        what = f"this item as {self._desk.rater.name}"
        self._desk.warned.emit(*clash_warning(what, partial(self._show_theirs, item_id)))

    def _show_theirs(self, item_id: str) -> None:
        """Show the other window's version as a step, so that undo brings back what was in this one."""

        def show(loaded: LoadedSheet) -> None:
            mine, theirs = self.drafts.latest(loaded.sheet), loaded.sheet.draft
            self.history.record(
                UndoStep(item_id, "other window's version", AnswerState(mine), AnswerState(theirs))
            )
            self.drafts.forget(item_id)
            self._note_done(item_id, loaded.sheet.done)
            self.said.emit("Their version. Undo restores yours")
            self._show(loaded)

        self._loading, self._rest.move = True, None
        self._loader.forget()
        self._loader.load(item_id, self.route.queue.question if self.route else None, show, self._load_failed)

    def _report_recovery(self) -> None:
        self.said.emit("Draft kept")
        self.wrote.emit()

    def _follow(self, route: Route, start: str | None) -> None:
        self._rest.drop()
        self.route, self._is_stale, self._is_opening = route, False, False
        if start is not None and start in route.item_ids:
            self.go(route.item_ids.index(start))
        else:
            self.go(0 if route.queue.selection == "picked" else route.first_open())
        if not route.is_whole:
            self._read_the_rest(route)

    def _read_the_rest(self, route: Route) -> None:
        store, rater = self._desk.store, self._desk.rater

        def plan() -> Route:
            with store.read() as db:
                return longer_route(db, rater, route)

        def grow(longer: Route) -> None:
            self._grow(route, longer)
            if not route.is_whole:
                self._read_the_rest(route)
            elif self._is_stale:
                self.refresh()

        def failed(why: str) -> None:
            self.route = None
            self._load_failed(why)

        self._rest.read(plan, grow, failed)

    def _grow(self, route: Route, longer: Route) -> None:
        here = route.item_ids[self.index] if self.index < len(route.item_ids) else None
        route.grow_into(longer)
        route.note(self._answered)
        self.index = route.item_ids.index(here) if here in route.held else 0
        if self.sheet and not self._loading:
            self.updated.emit()
            self._prepare_next()
        elif not self._loading:
            self._clear()

    def _replan(self, route: Route, stored: ItemSheet | None, withdrawn: set[str]) -> None:
        """An item that is as it was stays on the desk untouched, since someone may be typing in it."""
        sheet = self.sheet
        self._loader.forget()
        self.history.forget(withdrawn)
        route.note(self._answered)
        is_busy = self._saving or self._loading or bool(self._unwritten_flags)
        has_moved = (sheet and sheet.item_id) != (stored and stored.item_id)
        is_on_route = sheet is not None and (route.is_shared or sheet.item_id in route.held)
        if is_busy:
            QTimer.singleShot(_RETRY_MS, self, self.refresh)
        elif sheet and sheet.item_id in withdrawn:
            self._follow(route, None)
        elif has_moved and is_on_route and self.route:
            self._grow(self.route, route)  # this sheet was read after the change
        elif has_moved:
            QTimer.singleShot(_RETRY_MS, self, self.refresh)
        elif sheet and stored and sheet == replace(stored, draft=sheet.draft) and sheet.item_id in route.held:
            self.route, self.index = route, route.item_ids.index(sheet.item_id)
            self.updated.emit()
        else:
            self._follow(route, sheet.item_id if sheet else None)

    def _show(self, loaded: LoadedSheet) -> None:
        item_id, ids = loaded.sheet.item_id, self.route.item_ids if self.route else []
        self._loading = self._is_opening
        self.sheet = replace(loaded.sheet, draft=self.drafts.latest(loaded.sheet))
        if wish := self._unwritten_flags.get(item_id):
            self.sheet = replace(self.sheet, flagged=bool(wish.flagged))
        if ids[self.index : self.index + 1] != [item_id] and item_id in ids:
            self.index = ids.index(item_id)
        record_shown(self._desk, {item_id: self.route.tells(item_id) if self.route else ()})
        self.shown.emit(loaded)
        self.updated.emit()
        self.arrived.emit()
        self._desk.bridge.write(
            partial(bookmarks.mark_item, self._desk.store, self._desk.rater, item_id), failed=_ignore
        )
        if self._is_stale:
            self.refresh()
        self._prepare_next()

    def _prepare_next(self) -> None:
        if self.route and (following := self.route.after(self.index)) is not None:
            self._loader.prepare(self.route.item_ids[following], self.route.queue.question)

    def _clear(self) -> None:
        self.drafts.flush()
        self._loader.drop()
        self.sheet, self._loading = None, False
        self.index = len(self.route.item_ids) if self.route else 0
        self.ran_out.emit()

    def _note_done(self, item_id: str, done: bool) -> None:
        self._answered[item_id] = done
        if self.route:
            self.route.note({item_id: done})

    def _load_failed(self, why: str) -> None:
        self._loading = self._is_opening = False
        self._desk.bridge.failed.emit(why)
        if self.route is None:
            self._clear()


def _ignore(why: str) -> None:
    """A bookmark that cannot be written is no loss, and the next answer will report the cause."""
