"""The adjudicator's queue."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from itertools import chain
from operator import attrgetter
from typing import Literal, NamedTuple

import numpy as np

from ...judge.collecting import rarely_collecting
from ...judge.ids import content_ids
from ...judge.rulings import in_force, standing
from ...storage.queries import file_labels, items, rulings
from ...storage.rows import Db
from ..review.route import needs
from .tally import Asking, Tally

State = Literal["open", "stale", "ruled"]
Place = tuple[str, str]
"""An item's id and a question's name."""
_QUICKLY_READ, _HEAD_START = 10_000, 2_000
"""Numbers of items."""
_ENOUGH = 20
"""Disputes to rule on while the rest of the list is read."""


class ListedDispute(NamedTuple):
    item: str
    question: str
    severity: float
    """1 when two answers are opposites; 0 for a unanimous item."""
    state: State
    awaited: int
    """People who have the item and have yet to answer it."""

    @property
    def place(self) -> Place:
        return self.item, self.question


class DisputeList:
    """Disputes in their order. Finding one, and noting that it is settled, take no longer in a long list."""

    def __init__(self, disputes: Sequence[ListedDispute] = (), *, is_whole: bool = True) -> None:
        self._disputes, self.is_whole = list(disputes), is_whole
        self._indexes = {each[:2]: index for index, each in enumerate(disputes)}
        self.counts = Counter(each.state for each in disputes)

    def __len__(self) -> int:
        return len(self._disputes)

    def __getitem__(self, index: int) -> ListedDispute:
        return self._disputes[index]

    def __iter__(self) -> Iterator[ListedDispute]:
        return iter(self._disputes)

    def index_of(self, place: Place | None) -> int | None:
        return self._indexes.get(place) if place else None

    def note(self, place: Place, state: State) -> None:
        if (index := self.index_of(place)) is not None:
            self.counts[self[index].state] -= 1
            self.counts[state] += 1
            self._disputes[index] = self[index]._replace(state=state)

    def waiting(self, start: int) -> Iterator[ListedDispute]:
        """Those not ruled on, from `start` and then, once the list is whole, from the top."""
        indexes = chain(range(start, len(self)), range(min(start, len(self)) if self.is_whole else 0))
        return (each for each in map(self._disputes.__getitem__, indexes) if each.state != "ruled")


def first_disputes(db: Db) -> DisputeList | None:
    """The top of a large project's list, which is quick to find. None if it has nothing to rule on."""
    worst = DisputeList()
    for times in (1, 5):  # further down, if the top has been ruled on
        if not items.are_over(db, times * _QUICKLY_READ):
            break
        found = list_disputes(db, among=items.by_sort_key(db, list(needs(db)), most=times * _HEAD_START))
        worst = DisputeList([each for each in found if each.severity == 1], is_whole=False)
        if not worst.counts["ruled"] or len(worst) - worst.counts["ruled"] >= _ENOUGH:
            break
    return worst if next(worst.waiting(0), None) else None


@rarely_collecting()
def list_disputes(db: Db, *, among: Collection[str] | None = None) -> list[ListedDispute]:
    """Conflicts, worst first, then a random share of unanimous items. Those ruled on keep their place."""
    tally, study_id = Tally(db, among=among), file_labels.study_id(db)
    states, statements = _states(db, tally, among), tally.statement.tolist()
    awaited = np.setdiff1d(tally.queues(db).pairs, tally.finished(), assume_unique=True)
    people_awaited, width = tally.per_item(awaited).tolist(), len(tally.askings)
    places, sizes = np.unique(tally.place, return_counts=True)
    is_disputed = np.array([each.review.adjudicate != "never" for each in tally.askings], bool)
    places = places[(sizes > 1) & is_disputed[places % width]]
    places = np.sort(np.append(places, np.setdiff1d(np.fromiter(states, np.int64), places)))
    starts, ends = (tally.place.searchsorted(each).tolist() for each in (places, places + 1))
    names, audits = (
        [each.question.name for each in tally.askings],
        [_audit(study_id, each) for each in tally.askings],
    )

    @cache
    def severity_of(asking: int, *said: int) -> float:
        return tally.askings[asking].question.severity([tally.statements[each] for each in said])

    found = []
    for place, start, end in zip(places.tolist(), starts, ends, strict=True):
        item, asking = divmod(place, width)
        severity, state = severity_of(asking, *statements[start:end]), states.get(place, "open")
        if severity or state != "open" or audits[asking](tally.item_ids[item]):
            found.append(
                ListedDispute(tally.item_ids[item], names[asking], severity, state, people_awaited[item])
            )
    return sorted(found, key=attrgetter("severity"), reverse=True)


def _audit(study_id: str, asking: Asking) -> Callable[[str], bool]:
    """Whether the lot falls on an item, by its id."""
    lot, share = content_ids(study_id, ..., asking.question.name), asking.review.audit
    below = share * 2**128 if asking.question.scale.labels else 0
    return lambda item_id: int(lot(item_id), 16) < below


def _states(db: Db, tally: Tally, among: Collection[str] | None) -> dict[int, State]:
    """By `Tally.place`, of the questions on which a ruling stands."""
    made = {place: some for place, some in rulings.as_made(db, among=among).items() if standing(some)}
    numbers = tally.places.among(item_id for item_id, _ in made).tolist()
    places = {
        ruled: place
        for ruled, item in zip(made, numbers, strict=True)
        if item >= 0 and (place := tally.place_of(item, ruled[1])) is not None
    }
    now = {ruled: [*map(tally.answer_id, tally.rows_at(place))] for ruled, place in places.items()}
    made = rulings.with_notes_followed(db, made, now)
    return {
        place: "ruled" if in_force(made[ruled], now[ruled]) else "stale" for ruled, place in places.items()
    }
