"""A queue worked out for one person: its items in order, and which of them are done."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal, get_args

from ...judge.errors import ProofdeskError
from ...judge.judgments import Rater, Secret
from ...judge.records import Level
from ...storage.queries import assignments, items, leases, levels, protocols, rulings
from ...storage.rows import Db
from .answers import AnswerContext
from .draft import needed
from .queue import Queue
from .sheet import asked

_QUICKLY_READ = 5_000
"""The whole route through a project of so many items takes no noticeable time."""
_HEAD_START = 100
"""Items to go on with while the rest of a route is read."""
Extent = Literal["one", "run", "top", "whole"]
"""How much of a route has been read: one item, a run from somewhere in it, a run from its top, or all."""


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
    extent: Extent = "whole"

    @property
    def is_whole(self) -> bool:
        return self.extent == "whole"

    def grow_into(self, longer: "Route") -> None:
        """`longer` was read a while ago, so it lacks what has been claimed since."""
        if self.is_shared and longer.is_shared:
            longer.extend(self.item_ids)
        self.item_ids, self.held, self.done = longer.item_ids, longer.held, longer.done
        self.assigned, self.extent = longer.assigned, longer.extent
        self.is_shared, self.is_allotted = longer.is_shared, longer.is_allotted

    def note(self, is_done: Mapping[str, bool]) -> None:
        """These items have been answered, or had their answers undone."""
        self.done.difference_update(is_done)
        self.done.update(each for each, done in is_done.items() if done and each in self.held)

    def goes_on(self, *, back: bool = False) -> bool:
        """Whether unread items may follow the last, or precede the first. A shared queue's all precede."""
        return self.extent in ("one", "run") if back else not (self.is_whole or self.is_shared)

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
        earlier = range(0 if self.goes_on() else index)
        return next(self._open(chain(range(index + 1, len(self.item_ids)), earlier)), None)

    def tells(self, item_id: str) -> tuple[Secret, ...]:
        """Nothing of an item that is visited from outside the queue."""
        return self.queue.tells if item_id in self.held else ()

    def circumstances(self, item_id: str, *, duration_ms: int) -> AnswerContext:
        queue = self.queue
        why = self.assigned.get(item_id) or queue
        return AnswerContext(self.tells(item_id), why.selection, why.probability, queue.stratum, duration_ms)

    def _open(self, indexes: Iterator[int] | range) -> Iterator[int]:
        return (index for index in indexes if self.item_ids[index] not in self.done)


def plan_route(db: Db, rater: Rater, queue: Queue, *, start: str | None = None, ahead: int = 0) -> Route:
    """The whole route; or `start` and up to `ahead` items after it; or its top, with `ahead` open items.

    Any part of a shared queue has all the items that are held for the person.
    """
    wanted, is_shared = needs(db, queue.question), queue.item_ids is None and leases.overlap(db) is not None
    among = [start] if start else [] if is_shared and ahead else None
    done = done_by(db, rater, queue.question, among=among)
    most = 1 + ahead if start else len(done) + ahead if ahead else None
    chosen: Sequence[str] | None = None
    assigned = None
    if is_shared:
        chosen = (*sorted(done), *leases.held(db, rater.id))
    elif queue.item_ids is not None:
        chosen = items.run_of(queue.item_ids, start, most)
    elif (assigned := assignments.queue(db, rater.id, start=start, most=most)) is not None:
        chosen = tuple(assigned)
    elif most:
        chosen = [start] if start and not ahead else items.search(db, list(wanted), start=start, most=most)
    item_ids = gradable(db, wanted, chosen)
    if queue.question and (added := levels.added_ids(db, chosen)):
        unasked = added.difference(gradable(db, needs(db, queue.question, is_added=True), list(added)))
        item_ids = [each for each in item_ids if each not in unasked]
    if start and ahead:
        done = done_by(db, rater, queue.question, among=item_ids)
    extent: Extent = (
        "whole" if not most else "run" if is_shared or (start and ahead) else "one" if start else "top"
    )
    held, is_allotted = set(item_ids), is_shared or assigned is not None
    return Route(queue, item_ids, held, done & held, assigned or {}, is_shared, is_allotted, extent)


def begin_route(db: Db, rater: Rater, queue: Queue, start: str | None, *, unless_done: bool) -> Route:
    """In a large project, no more than it takes to show `start`, or else the first open item."""
    if items.are_over(db, _QUICKLY_READ):
        route = plan_route(db, rater, queue, start=start) if start else None
        if route and start in route.held and not (unless_done and start in route.done):
            return route
        route = plan_route(db, rater, queue, ahead=_HEAD_START)
        if route.is_shared or route.first_open() is not None:
            return route
    return plan_route(db, rater, queue)


def longer_route(db: Db, rater: Rater, route: Route) -> Route:
    """One item is followed by a run to go on with, which is far quicker to find, and that by the whole."""
    if route.extent == "one":
        return plan_route(db, rater, route.queue, start=route.item_ids[0], ahead=_HEAD_START)
    return plan_route(db, rater, route.queue)


def gradable(db: Db, wanted: items.Needs, among: Sequence[str] | None = None) -> list[str]:
    """In order, without the items that nothing is asked of, and those of test cases ruled faulty."""
    found, excluded = items.of_kinds(db, list(wanted), among=among), rulings.excluded_items(db, among=among)
    return [each for each in found if each not in excluded] if excluded else found


def still_to_grade(db: Db, person: Rater, *, among: Sequence[str] | None = None) -> set[str]:
    """Of all items, or of those `among` a few. From a shared queue, any may yet come to the person."""
    wanted, done = needs(db), done_by(db, person, among=among)
    if leases.overlap(db) is not None:
        return set(items.of_kinds(db, list(wanted), among=among)) - done
    if among is not None and assignments.exist(db):
        given = assignments.current(db, rater_id=person.id, among=among).values()
        among = [each.item_id for each in given if each.active]
    elif (mine := assignments.queue(db, person.id)) is not None:
        among = [each for each in mine if each not in done]
    return set(gradable(db, wanted, among)) - done


def done_by(db: Db, rater: Rater, only: str | None = None, *, among: Sequence[str] | None = None) -> set[str]:
    done = items.done(db, rater.id, needs(db, only), among=among)
    if added := levels.added_ids(db, among):
        done -= added
        done |= added & items.done(db, rater.id, needs(db, only, is_added=True), among=among)
    return done


def needs(db: Db, only: str | None = None, *, is_added: bool = False) -> items.Needs:
    in_force = protocols.in_force(db)
    wanted = {
        (benchmark, level): [question.id for question in needed(questions)]
        for benchmark, protocol in in_force.items()
        for level in get_args(Level)
        if (questions := asked(protocol, level, only, is_added=is_added))
    }
    if only and not (wanted or is_added):
        names = sorted({name for protocol in in_force.values() for name in protocol.questions})
        raise ProofdeskError(
            f"This project has no question “{only}”. It has: {', '.join(names) or 'none yet'}."
        )
    return wanted
