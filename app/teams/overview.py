"""How far the team has got, and how each person is doing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

import numpy as np

from ...judge.stats import means
from ...judge.stats.figure import Figure, Floats, Ints, Mask
from ...judge.teamwork import GAVE_KNOWN, KNOWN
from ...storage.queries import facts, items, leases
from ...storage.rows import Db
from .tally import Tally

_STATES = ("complete", "waiting", "gaps", "unassigned")


@dataclass(frozen=True, slots=True)
class Person:
    """`answered`, `cannot_judge`, `drafts` and `untouched` add up to `items`."""

    items: int
    answered: int
    cannot_judge: int
    drafts: int
    untouched: int
    active_ms: int
    median_ms: float | None
    labels: Mapping[str, Mapping[str, int]]
    """How often each label was given, by question."""
    agreement: Figure
    """How often another person gave the same label, among answers given blind."""
    controls_right: int
    controls_answered: int


@dataclass(frozen=True, slots=True)
class Coverage:
    """How many items are in each state of grading. Each item is counted once."""

    complete: int = 0
    waiting: int = 0
    gaps: int = 0
    """Short of answers with nobody left to give one, because someone could not judge them."""
    unassigned: int = 0
    faulty: int = 0


@dataclass(frozen=True, slots=True)
class Team:
    items: int
    benchmarks: Sequence[str]
    coverage: Coverage
    people: Mapping[str, Person]
    assigned: Sequence[str]
    """The people who have a queue of their own, and have not dropped out."""
    gap_items: Sequence[str]
    shared_queue: int | None
    """How many people the shared queue gives each item to; None while it is off."""


def overview(db: Db) -> Team:
    tally, shared = Tally(db), leases.overlap(db)
    queues, finished, answered = tally.queues(db), tally.finished(), tally.finished(answered=True)
    awaited = np.setdiff1d(queues.pairs, finished, assume_unique=True)
    states = _states(tally, shared, *map(tally.per_item, (queues.pairs, awaited, finished, answered)))
    left, done, complete = map(tally.per_rater, (awaited, finished, answered))
    work, people = _Work(tally, facts.values(db, KNOWN)), {}
    for number, rater in enumerate(tally.raters):
        if rater.kind == "human":
            own = done[number] + left[number] if queues.given else len(tally.item_ids)
            drafted = tally.places.among(items.drafted(db, rater.id))
            drafted = tally.pair(drafted[drafted >= 0], number)
            drafts = _shared(drafted, awaited) if queues.given else len(drafted) - _shared(drafted, finished)
            counts = complete[number], done[number] - complete[number], drafts, own - done[number] - drafts
            gave_known = tally.places.among(facts.values(db, GAVE_KNOWN, owner=rater.id))
            people[rater.name] = work.person(number, gave_known, own, *counts)
    return Team(
        len(tally.item_ids) + tally.faulty_items,
        list(tally.protocols),
        Coverage(*np.bincount(states, minlength=len(_STATES)).tolist(), faulty=tally.faulty_items),  # type: ignore[misc]
        {name: person for name, person in people.items() if person.items or person.labels},
        [rater.name for rater in tally.team(queues, awaited)],
        [tally.item_ids[each] for each in np.flatnonzero(states == _STATES.index("gaps"))],
        shared,
    )


def _states(
    tally: Tally, shared: int | None, assigned: Ints, awaited: Ints, finished: Ints, answered: Ints
) -> Ints:
    """Positions in `_STATES`, from how many people have each item, owe it, finished it and answered it."""
    complete, waiting, gaps, unassigned = range(len(_STATES))
    if shared:
        return np.select([finished < shared, answered < shared], [waiting, gaps], complete)
    is_short = (assigned == 0) & (finished < tally.raters_wanted)
    cases = [awaited > 0, finished == 0, is_short, answered < np.maximum(assigned, 1)]
    return np.select(cases, [waiting, unassigned, waiting, gaps], complete)


def _shared(few: Ints, rising: Ints) -> int:
    """How many of `few` are in `rising`."""
    return int((np.searchsorted(rising, few, "right") - np.searchsorted(rising, few)).sum())


class _Work:
    """What each person's answers took, and what they say."""

    def __init__(self, tally: Tally, known: Mapping[str, Any]) -> None:
        self._tally = tally
        has_labels = np.array([bool(each.question.labels) for each in tally.askings], bool)
        self._is_graded = tally.is_answered & has_labels[tally.asking]
        self._by_rater = np.argsort(tally.rater, kind="stable")
        self._starts = np.searchsorted(tally.rater[self._by_rater], np.arange(len(tally.raters) + 1))
        self._agreeing = self._shares_agreeing()
        self._is_control, self._is_right = self._controls(known)

    def person(
        self,
        number: int,
        gave_known: Ints,
        items: int,
        answered: int,
        cannot_judge: int,
        drafts: int,
        untouched: int,
    ) -> Person:
        tally, rows = self._tally, self._by_rater[self._starts[number] : self._starts[number + 1]]
        times, compared = self._times(rows), rows[~np.isnan(self._agreeing[rows])]
        tasks = np.unique(tally.tasks[tally.item[compared]], return_inverse=True)[1]
        tested = rows[~np.isin(tally.item[rows], gave_known)]
        return Person(
            *(items, answered, cannot_judge, drafts, untouched),
            sum(times),
            median(times) if times else None,
            self._label_mix(rows[self._is_graded[rows]]),
            means.mean(self._agreeing[compared], tasks, (0.0, 1.0), empty="no shared items"),
            int(self._is_right[tested].sum()),
            int(self._is_control[tested].sum()),
        )

    def _times(self, rows: Ints) -> list[int]:
        """One submission gives each of its answers the same duration."""
        rows = rows[self._tally.duration_ms[rows] != 0]
        rows = rows[np.argsort(self._tally.duration_ms[rows], kind="stable")]
        times, item = self._tally.duration_ms[rows], self._tally.item[rows]
        return list(times[(np.diff(times, prepend=0) != 0) | (np.diff(item, prepend=-1) != 0)].tolist())

    def _label_mix(self, rows: Ints) -> dict[str, dict[str, int]]:
        tally, mix = self._tally, dict[str, dict[str, int]]()
        said = tally.asking[rows] * len(tally.statements) + tally.statement[rows]
        _, first, counts = np.unique(said, return_index=True, return_counts=True)
        for row, count in sorted(zip(rows[first].tolist(), counts.tolist(), strict=True)):
            question, value = tally.askings[tally.asking[row]].question, tally.value(row)
            if question.name not in mix:
                mix[question.name] = dict.fromkeys(map(str, question.labels), 0)
            mix[question.name][str(value)] = mix[question.name].get(str(value), 0) + count
        return mix

    def _shares_agreeing(self) -> Floats:
        """For each blind label, the share of other people's blind labels that equal it. Otherwise NaN."""
        tally, shares = self._tally, np.full(len(self._is_graded), np.nan)
        is_blind = np.array([each.blind for each in tally.statements], bool)
        rows = np.flatnonzero(self._is_graded & is_blind[tally.statement])
        equal, first = np.zeros(len(tally.statements), np.int64), dict[Any, int]()
        for each in np.flatnonzero(np.bincount(tally.statement[rows])).tolist():
            equal[each] = first.setdefault(tally.statements[each].value, each)  # 3.0 equals 3
        place = np.unique(tally.place[rows], return_inverse=True)[1]
        label = np.unique(place * len(equal) + equal[tally.statement[rows]], return_inverse=True)[1]
        others, same = (np.bincount(each)[each] - 1 for each in (place, label))
        shares[rows[others > 0]] = same[others > 0] / others[others > 0]
        return shares

    def _controls(self, known: Mapping[str, Any]) -> tuple[Mask, Mask]:
        """The labels for which the right one is known, and those that are right."""
        tally = self._tally
        is_control, is_right = (np.zeros(len(tally.item), bool) for _ in range(2))
        for item, right in zip(tally.places.among(known).tolist(), known.values(), strict=True):
            for question_id, value in right.items() if item >= 0 else ():
                for row in tally.rows_at(tally.place_of(item, question_id)):
                    is_control[row], is_right[row] = True, tally.value(row) == value
        return is_control & self._is_graded, is_right & self._is_graded
