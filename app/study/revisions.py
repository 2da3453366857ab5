"""From every revision of the answers to the current ones, for all items at once."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ...judge.causes import NOT_LOADED, TESTER_FAILED
from ...judge.judgments import Rater
from ...judge.stats.figure import MISSING, Ints, Mask
from ...storage.queries.joined import CodedColumn
from ...storage.queries.ratings import Circumstances, Ratings
from .items import Factor
from .scales import CountingScale
from .study import RaterAnswers

_NO_ROW = -1


class Revisions:
    """The `rows` that are about one sheet. `places` gives the item in the sheet of every row of `ratings`."""

    def __init__(self, ratings: Ratings, rows: Ints, places: Ints, size: int, scale: CountingScale) -> None:
        self._ratings, self._rows, self._places, self._size = ratings, rows, places, size
        self._top, self._ids = scale.top, cache(ratings.ids)
        # Each table below has one more entry than its column has distinct values, for `_NO_ROW`.
        self._codes = np.full(len(ratings.value.distinct) + 1, MISSING)
        self._numbers = np.full(len(self._codes), np.nan)
        for value in np.flatnonzero(np.bincount(ratings.value.codes[rows])):
            self._codes[value], self._numbers[value] = scale.place(ratings.value.distinct[value])
        circumstances = [*ratings.circumstances.distinct, Circumstances(status="")]
        self._status = Factor.of([each.status.replace("retracted", "") for each in circumstances])
        self._causes = Factor.of([each.cause for each in circumstances])
        self._tried = np.array([each.tried for each in circumstances])
        self._blind = np.array([not each.seen for each in circumstances])
        self._independent = np.array([each.seen <= {"system"} for each in circumstances])

    def current(self, raters: list[Rater]) -> list[RaterAnswers]:
        """Of those who have anything that is current."""
        of_row = self._ratings.rater[self._rows]
        present = np.flatnonzero(np.bincount(of_row))
        found = (self._of_rater(raters[each], self._rows[of_row == each]) for each in present)
        return [each for each in found if each]

    def tried(self) -> Mask:
        """The items on whose live page somebody recorded steps."""
        found = np.zeros(self._size, bool)
        found[self._places[self._rows[self._tried[self._ratings.circumstances.codes[self._rows]]]]] = True
        return found

    def _of_rater(self, rater: Rater, rows: Ints) -> RaterAnswers | None:
        ratings = self._ratings
        trial = np.array(ratings.trial.distinct)[ratings.trial.codes[rows]]
        by_trial = [rows[trial == number] for number in sorted(ratings.trial.distinct) if number in trial]
        trials = [self._latest(some) for some in by_trial]
        first = trials[0]
        how = _at(ratings.circumstances, first)
        if not (status := self._status[how]).named.any():
            return None
        said, cause = self._said(first), self._causes[how]
        codes, numbers = self._codes[said], self._numbers[said]

        def latest_among(allowed: Mask) -> Ints:
            kept = allowed[ratings.circumstances.codes[by_trial[0]]]
            if kept.all():
                return codes
            return np.where(status.named, self._codes[self._said(self._latest(by_trial[0][kept]))], MISSING)

        repeats = [self._codes[self._said(each)] for each in trials[1:]]
        is_excused = status.named & np.isnan(numbers) & cause.where(NOT_LOADED, TESTER_FAILED)
        return RaterAnswers(
            rater,
            codes,
            numbers,
            latest_among(self._blind),
            latest_among(self._independent),
            _compact(status),
            _compact(Factor(cause.names, np.where(is_excused, cause.codes, MISSING))),
            _compact(Factor.of([*ratings.selection.distinct, ""])[_at(ratings.selection, first)]),
            np.array([*ratings.probability.distinct, 0.0])[_at(ratings.probability, first)],
            np.stack([codes, *repeats], axis=1) if repeats else codes[:, None],
        )

    def _said(self, rows: Ints) -> Ints:
        """Positions among the distinct values, without the answers that only record a tester's failure."""
        said = _at(self._ratings.value, rows)
        if TESTER_FAILED not in self._causes.names:
            return said
        how = _at(self._ratings.circumstances, rows)
        is_tester_s = (
            self._causes[how].where(TESTER_FAILED) & ~self._tried[how] & (self._codes[said] < self._top)
        )
        return np.where(is_tester_s, _NO_ROW, said)

    def _latest(self, rows: Ints) -> Ints:
        column = self._ratings.revision
        revisions = np.array(column.distinct)[column.codes[rows]]
        return latest_rows(rows, self._places, self._size, revisions, self._ids)


def latest_rows(rows: Ints, places: Ints, size: int, revisions: Ints, ids: Callable[[], list[str]]) -> Ints:
    """For each of `size` places, the one of `rows` with the highest revision and id, or -1.

    `revisions` are those of `rows`, while `places` and `ids` are of every row.
    """
    highest = np.zeros(size, np.int64)
    np.maximum.at(highest, places[rows], revisions)
    rows = rows[revisions == highest[places[rows]]]
    latest = np.full(size, _NO_ROW)
    latest[places[rows]] = rows
    for row in rows[latest[places[rows]] != rows]:  # one revision twice, from two computers
        latest[places[row]] = max(row, latest[places[row]], key=ids().__getitem__)
    return latest


def _compact(factor: Factor) -> Factor:
    """A byte for each item, as a rule: every rater has these, and nothing is computed from their codes."""
    return Factor(factor.names, factor.codes.astype(np.min_scalar_type(-1 - len(factor.names))))


def _at(column: CodedColumn, rows: Ints) -> Ints:
    """Positions among the column's distinct values; -1 where there is no row."""
    return np.where(rows == _NO_ROW, -1, column.codes[rows])
