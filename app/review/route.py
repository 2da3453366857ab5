"""A queue worked out for one person: its items in order, and which of them are done."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import get_args

from ...judge.errors import ProofdeskError
from ...judge.judgments import Rater, Secret
from ...judge.records import Level
from ...storage.queries import assignments, items, leases, protocols, rulings
from ...storage.rows import Db
from .answers import AnswerContext
from .draft import needed
from .queue import Queue
from .sheet import asked

_QUICKLY_READ = 5_000
"""The whole route through a project of so many items takes no noticeable time."""
_HEAD_START = 100
"""Items to go on with while the rest of a route is read."""


@dataclass(slots=True)
class Route:
    queue: Queue
    item_ids: list[str]
    held: set[str]
    """The same ids, to be looked up at once however long the queue is."""
    done: set[str]
    assigned: Mapping[str, assignments.Placing]
    is_shared: bool = False
    """True when it is the person's part of the shared queue, and grows as they claim more."""
    is_allotted: bool = False
    """True when assignments or the shared queue decide what it holds."""
    is_whole: bool = True
    """False while it has only the items to begin with."""

    def complete(self, whole: "Route") -> None:
        """`whole` was read a while ago, so what has been claimed, answered or undone here since prevails."""
        if self.is_shared:
            whole.extend(self.item_ids)
        whole.done -= self.held
        whole.done |= self.done & whole.held
        self.item_ids, self.held, self.done = whole.item_ids, whole.held, whole.done
        self.assigned, self.is_whole = whole.assigned, True

    def extend(self, item_ids: Iterable[str]) -> None:
        new = [each for each in item_ids if each not in self.held]
        self.item_ids.extend(new)
        self.held.update(new)

    def first_open(self) -> int | None:
        return next(self._open(range(len(self.item_ids))), None)

    def after(self, index: int) -> int | None:
        """Where submitting leads: to the next open item, but through hand-picked ones, done or not."""
        if self.queue.selection == "picked" and index + 1 < len(self.item_ids):
            return index + 1
        return next(self._open(chain(range(index + 1, len(self.item_ids)), range(index))), None)

    def tells(self, item_id: str) -> tuple[Secret, ...]:
        """Nothing of an item that is visited from outside the queue."""
        return self.queue.tells if item_id in self.held else ()

    def circumstances(self, item_id: str, *, duration_ms: int) -> AnswerContext:
        queue = self.queue
        why = self.assigned.get(item_id) or queue
        return AnswerContext(self.tells(item_id), why.selection, why.probability, queue.stratum, duration_ms)

    def _open(self, indexes: Iterator[int] | range) -> Iterator[int]:
        return (index for index in indexes if self.item_ids[index] not in self.done)


def plan_route(db: Db, rater: Rater, queue: Queue, *, only: str | None = None, ahead: int = 0) -> Route:
    """The whole route; or `only` one item of it; or a start that has up to `ahead` open items."""
    wanted, is_shared = needs(db, queue.question), queue.item_ids is None and leases.overlap(db) is not None
    among = [only] if only else None
    done = set() if is_shared and ahead else items.done(db, rater.id, wanted, among=among)
    chosen, assigned, most = queue.item_ids, {}, len(done) + ahead if ahead else None
    if is_shared:
        chosen = (*sorted(done), *leases.held(db, rater.id))
    elif chosen is None and (mine := assignments.queue(db, rater.id, only=only, most=most)) is not None:
        chosen, assigned = tuple(mine), mine
    is_allotted = queue.item_ids is None and chosen is not None
    if only:
        chosen = (only,) if chosen is None or only in chosen else ()
    elif most:
        chosen = tuple(items.search(db, list(wanted), most=most)) if chosen is None else chosen[:most]
    item_ids = gradable(db, wanted, chosen)
    held = set(item_ids)
    return Route(queue, item_ids, held, done & held, assigned, is_shared, is_allotted, not (only or ahead))


def begin_route(db: Db, rater: Rater, queue: Queue, start: str | None, *, unless_done: bool) -> Route:
    """In a large project, no more than it takes to show `start`, or else the first open item."""
    if items.are_over(db, _QUICKLY_READ):
        route = plan_route(db, rater, queue, only=start) if start else None
        if route and route.held and not (unless_done and route.done):
            return route
        route = plan_route(db, rater, queue, ahead=_HEAD_START)
        if route.is_shared or route.first_open() is not None:
            return route
    return plan_route(db, rater, queue)


def gradable(db: Db, wanted: items.Needs, among: Sequence[str] | None = None) -> list[str]:
    """In order, without the items that nothing is asked of, and those of test cases ruled faulty."""
    found, excluded = items.of_kinds(db, list(wanted), among=among), rulings.excluded_items(db, among=among)
    return [each for each in found if each not in excluded] if excluded else found


def still_to_grade(db: Db, person: Rater, *, among: Sequence[str] | None = None) -> set[str]:
    """Of all items, or of those `among` a few. From a shared queue, any may yet come to the person."""
    wanted = needs(db)
    done = items.done(db, person.id, wanted, among=among)
    if leases.overlap(db) is not None:
        return set(items.of_kinds(db, list(wanted), among=among)) - done
    if among is not None and assignments.exist(db):
        given = assignments.current(db, rater_id=person.id, among=among).values()
        among = [each.item_id for each in given if each.active]
    elif (mine := assignments.queue(db, person.id)) is not None:
        among = [each for each in mine if each not in done]
    return set(gradable(db, wanted, among)) - done


def needs(db: Db, only: str | None = None) -> items.Needs:
    in_force = protocols.in_force(db)
    wanted = {
        (benchmark, level): [question.id for question in needed(questions)]
        for benchmark, protocol in in_force.items()
        for level in get_args(Level)
        if (questions := asked(protocol, level, only))
    }
    if only and not wanted:
        names = sorted({name for protocol in in_force.values() for name in protocol.questions})
        raise ProofdeskError(
            f"This project has no question “{only}”. It has: {', '.join(names) or 'none yet'}."
        )
    return wanted
