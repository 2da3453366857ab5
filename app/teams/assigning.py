"""Giving items to people, and taking them back."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter

import numpy as np

from ...judge import sharing
from ...judge.collecting import rarely_collecting
from ...judge.errors import ProofdeskError
from ...judge.facts import Fact
from ...judge.judgments import Rater
from ...judge.records import Item
from ...judge.teamwork import GAVE_KNOWN, KNOWN, Assignment
from ...storage.connections import bulk_cache
from ...storage.queries import assignments, facts, raters, study_keys
from ...storage.queries.study_keys import require_study
from ...storage.rows import Db, append, get_all, get_many
from ...storage.store import Store
from ..study.rounds import record_round
from .tally import Tally

ASSUMED_MS_PER_ITEM = 30_000


@dataclass(frozen=True, slots=True)
class AssignRequest:
    to: Sequence[str]
    overlap: int | None = None
    share: float = 1.0
    pilot: int | None = None
    benchmark: str | None = None
    controls_from: str | None = None


@dataclass(frozen=True, slots=True)
class Workload:
    added: int
    items: int
    open: int
    hours: float
    """The time that the open items take at the team's median pace, or at 30 s each until there is one."""


@dataclass(frozen=True, slots=True)
class Assigned:
    people: Mapping[str, Workload]
    controls: int = 0
    uncovered: int = 0
    """Items taken from someone that nobody else could be given, as all have them already."""

    @property
    def added(self) -> int:
        return sum(load.added for load in self.people.values())


class _Shares:
    """Who has which items, as rater ids by item id. An item that nobody has is left out."""

    def __init__(self, db: Db, tally: Tally) -> None:
        queues, finished = tally.queues(db), tally.finished()
        awaited = np.setdiff1d(queues.pairs, finished, assume_unique=True)
        self.assigned, self.awaited = tally.by_item(queues.pairs), tally.by_item(awaited)
        self.holders = tally.by_item(np.concatenate([awaited, finished]))
        self.team = {rater.id: rater for rater in tally.team(queues, awaited)}
        times = tally.duration_ms[tally.duration_ms != 0]
        self._pace_ms = float(np.median(times)) if len(times) >= 10 else ASSUMED_MS_PER_ITEM

    def loads(self, people: Mapping[str, Rater], new: Sequence[Assignment]) -> dict[str, Workload]:
        """With the `new` assignments, none of which they have yet."""
        added = Counter(each.rater_id for each in new)
        items = added + Counter(chain.from_iterable(self.assigned.values()))
        open_ = Counter(
            each.rater_id for each in new if each.rater_id not in self.holders.get(each.item_id, ())
        )
        open_.update(chain.from_iterable(self.awaited.values()))
        return {
            rater.name: Workload(
                added[each], items[each], open_[each], open_[each] * self._pace_ms / 3_600_000
            )
            for each, rater in people.items()
        }


@rarely_collecting()
def assign(store: Store, request: AssignRequest, *, dry_run: bool = False) -> Assigned:
    """Add assignments; none is removed.

    What the named people hold or have finished counts towards the overlap.
    """
    with store.read() if dry_run else store.write() as db:
        require_study(db, "assign items")
        people = _people(db, request.to)
        if not dry_run:
            study_keys.create_if_lacking(db)
        tally, records = Tally(db), {each.id: each for each in get_all(db, Item)}
        shares, overlap = _Shares(db, tally), len(people) if request.overlap is None else request.overlap
        plan = sharing.SharingPlan(list(people), overlap, request.share, request.pilot, study_keys.seed(db))
        items = [
            records[each] for each in tally.item_ids if request.benchmark in (None, records[each].benchmark)
        ]
        if not items:
            known = ", ".join(tally.protocols) or "none"
            raise ProofdeskError(f"There are no items to assign. The project's benchmarks are: {known}.")
        known_answers = _known_answers(db, tally, request.controls_from)
        controls = {*facts.values(db, KNOWN), *(each.subject for each in known_answers)}
        controls.intersection_update(tally.item_ids)
        new = [
            each._replace(probability=None) if each.item_id in controls else each
            for each in sharing.share_out(items, plan, shares.holders, controls)
            if each.rater_id not in shares.assigned.get(each.item_id, ())
        ]
        if not dry_run:
            given = assignments.current(db)
            record_round(
                db, (each.item_id for each in given.values() if each.place.startswith(sharing.LATER))
            )
            record_round(db, (item.id for item in items))
            new.sort(key=attrgetter("item_id"))  # which fills an index page by page
            with bulk_cache(db):
                append(db, [*people.values(), *known_answers, *revised(given, new)])
    return Assigned(shares.loads(people, new), len(controls))


def reassign(store: Store, name: str, to: Sequence[str] = (), *, dry_run: bool = False) -> Assigned:
    """Move what `name` has not finished to `to`, or to everyone else who has a queue."""
    with store.read() if dry_run else store.write() as db:
        require_study(db, "reassign items")
        if not dry_run:
            study_keys.create_if_lacking(db)
        tally = Tally(db)
        leaver, shares = tally.named(name), _Shares(db, tally)
        people = _people(db, to) or shares.team
        people.pop(leaver.id, None)
        left = [each for each, waiting in shares.awaited.items() if leaver.id in waiting]
        given, records = assignments.current(db, among=left), get_many(db, Item, left)
        load, seed = Counter(chain.from_iterable(shares.awaited.values())), study_keys.seed(db)
        takers = sharing.hand_over([records[each] for each in left], list(people), shares.holders, load, seed)
        new = [
            given[item.id, leaver.id]._replace(rater_id=taker, place=sharing.place(item, taker, seed))
            for item, taker in takers
        ]
        if not dry_run:
            withdrawn = [given[each, leaver.id]._replace(active=False) for each in left]
            append(db, [*people.values(), *revised(given, [*new, *withdrawn])])
    return Assigned(shares.loads(people, new), uncovered=len(left) - len(new))


def revised(given: Mapping[tuple[str, str], Assignment], wanted: Iterable[Assignment]) -> list[Assignment]:
    return [each.following(given.get((each.item_id, each.rater_id))) for each in wanted]


def _people(db: Db, names: Sequence[str]) -> dict[str, Rater]:
    names = [names] if isinstance(names, str) else names
    return {rater.id: rater for rater in (raters.called(db, name) for name in names)}


def _known_answers(db: Db, tally: Tally, name: str | None) -> list[Fact]:
    """The facts that make this person's answers the right ones."""
    if name is None:
        return []
    person = tally.named(name)
    source, stated = tally.rater_places[person.id], []
    by_item: dict[str, dict[str, object]] = defaultdict(dict)
    for row in np.flatnonzero((tally.rater == source) & tally.is_answered).tolist():
        if (question := tally.askings[tally.asking[row]].question).labels:
            by_item[tally.item_ids[tally.item[row]]][question.id] = tally.value(row)
    for item_id, known in by_item.items():
        before = facts.current(db, item_id, KNOWN)
        revision = before.revision + (before.value != known) if before else 1
        stated.append(Fact.of(item_id, KNOWN, known, revision=revision))
        stated.append(Fact.of(item_id, GAVE_KNOWN, True, owner=person.id))
    if not stated:
        raise ProofdeskError(
            f"{name} has answered nothing, so there are no control items. Grade a few first."
        )
    return stated
