"""A project's answers as arrays: one `QuestionSheet` a question, one element an item."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from ...judge.causes import EVIDENCE_NOT_KEPT, NOT_LOADED, TESTER_FAILED
from ...judge.errors import ProofdeskError, unknown
from ...judge.judgments import JUDGE, PERSON, Rater, shared_name
from ...judge.protocol import Protocol, Score
from ...judge.questions import MAX_SCALE_POINTS, Question
from ...judge.stats.consensus import SettledAnswers, commonest_answers, median_answers
from ...judge.stats.figure import MISSING, Floats, Interval, Ints, Mask
from ...judge.stats.panel import count_votes
from ...storage.formats.bundles import UNREADABLE
from .items import Factor, Items
from .scales import label_numbers

TaskSet = Literal["all", "tuning", "locked"]
UNGRADABLE = -2
"""A ruling that the item cannot be graded, whatever the votes were."""


@dataclass(frozen=True)
class RaterAnswers:
    """One rater's current answers, as positions on the scale."""

    rater: Rater
    codes: Ints
    numbers: Floats
    """Exact, and off the scale too; of a choice in words, its position. NaN where there is no answer."""
    blind: Ints
    """The latest answer given blind."""
    independent: Ints
    """The latest answer given before seeing another rater's, although the system may have been known."""
    status: Factor
    """Blank where the rater was never asked, or took the answer back."""
    excuse: Factor
    """`NOT_LOADED`, `TESTER_FAILED` or `EXAMPLE`, where that is why there is no answer."""
    selection: Factor
    probability: Floats
    """Of the item being chosen; 0 where it is unknown."""
    trials: Ints
    """Shape (items, trials). `codes` is the first; repeats are not further items."""

    def __getitem__(self, items: Ints) -> Self:
        return type(self)(self.rater, *(getattr(self, column.name)[items] for column in fields(self)[1:]))

    @property
    def answered(self) -> Mask:
        return np.asarray(self.codes != MISSING)

    @property
    def strayed(self) -> Mask:
        """Where a benchmark's own parser gave a number that the scale lacks."""
        return np.asarray(~np.isnan(self.numbers) & ~self.answered)


@dataclass(frozen=True)
class Rulings:
    """The rulings in force, in the terms of `RaterAnswers`. A code may also be `UNGRADABLE`."""

    codes: Ints
    numbers: Floats
    excuse: Factor

    def __getitem__(self, items: Ints) -> Self:
        return type(self)(self.codes[items], self.numbers[items], self.excuse[items])


@dataclass(frozen=True)
class QuestionSheet:
    """A choice or scale, over the items that it is asked of. Faulty test cases are not among them."""

    name: str
    question: Question
    question_ids: tuple[str, ...]
    """Its versions in force, where several benchmarks ask it."""
    scores: Mapping[tuple[str, str], Score]
    """By benchmark and name."""
    items: Items
    people: Mapping[str, RaterAnswers]
    judges: Mapping[str, RaterAnswers]
    rulings: Rulings
    audited: Mask
    """The items that the random audit has reached."""
    audit_size: int = 0
    implied_by: Question | None = None
    """The rubric or list of problems that is really asked, if `question` is the scale of its scores."""
    aspects: Mapping[str, "QuestionSheet"] = field(default_factory=dict)
    """Of a rubric: a sheet of the same items for each aspect, by names such as `looks.Colour`."""

    def __getitem__(self, items: Ints) -> Self:
        columns = {name: getattr(self, name)[items] for name in ("items", "rulings", "audited")}
        for part in ("people", "judges", "aspects"):
            columns[part] = {name: each[items] for name, each in getattr(self, part).items()}
        return replace(self, **columns)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(map(str, self.question.labels))

    @property
    def ordered(self) -> bool:
        return self.question.is_ordered

    @cached_property
    def is_numeric(self) -> bool:
        return label_numbers(self.question) is not None

    @cached_property
    def is_continuous(self) -> bool:
        """Numbers too fine for any scale, such as 0.232. No table should have a row for each."""
        if not self.is_numeric or self.question.points or self.scores:
            return False
        return len(self.labels) > MAX_SCALE_POINTS or bool((self.numbers % 1).any())

    @cached_property
    def numbers(self) -> Floats:
        """Each label's number, or else its position."""
        return np.array(label_numbers(self.question) or range(len(self.labels)), float)

    @cached_property
    def values(self) -> Floats:
        """What each label is worth: the protocol's score, its own number, or even steps to 1."""
        for score in self.scores.values() if self.question.labels_to_value else ():
            return np.array([score.values[label] for label in self.labels], float)
        return self.numbers if self.is_numeric else np.linspace(0, 1, len(self.labels))

    @property
    def bounds(self) -> Interval:
        return float(self.values.min()), float(self.values.max())

    @property
    def span(self) -> float:
        return float(np.ptp(self.values))

    @property
    def scorable(self) -> bool:
        return bool((self.ordered or self.scores) and self.span)

    @property
    def is_yes_neutral(self) -> bool:
        """Unless it is scored, a YES to "did it loop?" is neither good nor bad."""
        return self.question.is_yes_or_no and not self.scores

    @cached_property
    def never_ran(self) -> Mask:
        """The system's failure, which takes the lowest value whatever anybody answered."""
        return self.items.not_run.named & ~self.items.not_run.where(*EVIDENCE_NOT_KEPT) & ~self._unreadable

    @cached_property
    def left_out(self) -> Factor:
        """Why an item counts for no rater: we could not load it, or the testing agent failed on it.

        Any rater may say so, and a person's answer or a ruling on the item prevails.
        """
        excuses = [
            self.rulings.excuse,
            *(each.excuse for each in (*self.people.values(), *self.judges.values())),
        ]
        not_loaded, tester_failed = (
            np.any([each.where(cause) for each in excuses], axis=0) for cause in (NOT_LOADED, TESTER_FAILED)
        )
        is_open = ~self.settled.answered & ~self.never_ran
        return Factor.first_of(
            {NOT_LOADED: is_open & (not_loaded | self._unreadable), TESTER_FAILED: is_open & tester_failed}
        )

    @cached_property
    def gradable(self) -> Mask:
        """The items on which answers count."""
        return ~self.never_ran & ~self.left_out.named

    @cached_property
    def settled(self) -> SettledAnswers:
        """What people say now: a ruling, else their majority or median."""
        people = self.people.values()
        return self._ruled(self.settle([each.codes for each in people], [each.numbers for each in people]))

    @cached_property
    def independent(self) -> SettledAnswers:
        """What a judge is compared with: as `settled`, from answers that no other rater's had swayed."""
        ruled = self._ruled(self.settle([each.independent for each in self.people.values()]))
        return ruled.only(ruled.per_item(ruled.codes == MISSING) == 0)

    @property
    def reference(self) -> Ints:
        """People's one answer to each item, for showing. Figures take `settled`, which keeps split items."""
        return self.settled.single

    @property
    def unresolved(self) -> Mask:
        return self.settled.split

    @cached_property
    def graded(self) -> Mask:
        """Where some person has given an answer."""
        return np.asarray(
            (self._stacked([each.codes for each in self.people.values()]) != MISSING).any(axis=0)
        )

    @cached_property
    def blind_votes(self) -> Ints:
        return self.count([person.blind for person in self.people.values()])

    def score_of(self, benchmark: str) -> Score | None:
        """The first score that the benchmark's protocol makes of this question."""
        return next((score for (name, _), score in self.scores.items() if name == benchmark), None)

    def answers_of(self, rater: str) -> RaterAnswers | None:
        """By a name that `Study.check_rater` accepts."""
        if found := self.people.get(rater) or self.judges.get(rater):
            return found
        if rater.startswith(PERSON):
            return self.people.get(rater.removeprefix(PERSON))
        return self.judges.get(rater.removeprefix(JUDGE))

    def settle(self, codes: Sequence[Ints], numbers: Sequence[Floats] | None = None) -> SettledAnswers:
        """Several raters' answers as one."""
        stacked = self._stacked(codes)
        if not self.ordered:
            return commonest_answers(stacked, len(self.labels))
        exact = np.append(self.numbers, np.nan)[stacked] if numbers is None else np.array(numbers, float)
        return median_answers(stacked, exact.reshape(stacked.shape))

    def count(self, answers: Sequence[Ints]) -> Ints:
        return count_votes(self._stacked(answers), len(self.labels))

    def _stacked(self, answers: Sequence[Ints]) -> Ints:
        return np.array(answers, np.int64).reshape(len(answers), len(self.items))

    def _ruled(self, votes: SettledAnswers) -> SettledAnswers:
        ruled = SettledAnswers.of(self.rulings.codes, self.rulings.numbers)
        has_ruling = ruled.answered | (self.rulings.codes == UNGRADABLE)
        return (votes.only(~has_ruling) + ruled).only(~self.never_ran)

    @property
    def _unreadable(self) -> Mask:
        return self.items.not_run.where(UNREADABLE, NOT_LOADED)


@dataclass(frozen=True)
class Split:
    """Tasks set apart for tuning a judge, and the record of looks at the others."""

    tuning_tasks: int
    locked_tasks: int
    uses: tuple[Mapping[str, Any], ...]


@dataclass(frozen=True)
class Study:
    name: str
    sheets: Mapping[str, QuestionSheet]
    protocols: Mapping[str, Protocol]
    notice: str | None = None
    split: Split | None = None
    task_set: TaskSet = "all"
    excluded: Mapping[str, int] = field(default_factory=dict)
    """Counts of the items of faulty test cases, which are in no figure, by reason."""
    faulty_cases: frozenset[str] = frozenset()
    """The ids of those test cases, or of their tasks where they have none."""
    outdated: Mapping[str, int] = field(default_factory=dict)
    """Counts of stale rulings, and of rulings and answers under an earlier wording. They are in no figure."""
    wrong_turns: Mapping[str, Mapping[str, QuestionSheet]] = field(default_factory=dict)
    """For each question of that type which somebody has answered, a sheet of its `turn` and its `cause`."""

    def raters(self) -> list[str]:
        """Those who have an answer that counts, people first, each by a name that fits no other."""
        return [
            *(self._unshared(PERSON, name) for name in self.people()),
            *(self.as_rater(name) for name in self.judges()),
        ]

    def people(self) -> list[str]:
        return sorted({name for sheet in self.sheets.values() for name in sheet.people})

    def judges(self) -> list[str]:
        return sorted({name for sheet in self.sheets.values() for name in sheet.judges})

    def as_rater(self, judge: str) -> str:
        """A judge's name among `raters`."""
        return self._unshared(JUDGE, judge)

    def check_rater(self, name: str | None) -> None:
        """None stands for people's settled answers."""
        people, judges = self.people(), self.judges()
        if name and name in people and name in judges:
            raise shared_name(name)
        in_full = [*(PERSON + each for each in people), *(JUDGE + each for each in judges)]
        if name is not None and name not in (*people, *judges, *in_full):
            raise unknown("rater with answers named", name, self.raters())

    def _unshared(self, kind: str, name: str) -> str:
        return kind + name if name in self.people() and name in self.judges() else name

    def only(self, question: str | None) -> Self:
        if question is None:
            return self
        if question not in self.sheets:
            raise unknown("choice or scale", question, list(self.sheets))
        return replace(self, sheets={question: self.sheets[question]})

    def sheet_of(self, judge: str, question: str | None = None) -> QuestionSheet:
        """The question that `judge` answered: the one named, else `outcome`, else the first."""
        sheets = {name: sheet for name, sheet in self.only(question).sheets.items() if judge in sheet.judges}
        if judge not in self.judges():
            raise unknown("judge with answers named", judge, self.judges())
        if not sheets:
            raise ProofdeskError(f"{judge} has not answered “{question}”.")
        return sheets.get("outcome") or next(iter(sheets.values()))

    def sheet_asking(self, benchmark: str, question: str) -> QuestionSheet | None:
        """A question that another benchmark asks differently goes by a longer name."""
        sheets = (each for each in self.sheets.values() if each.question.name == question)
        return next((each for each in sheets if each.items.benchmark.where(benchmark).any()), None)

    def within(self, task_set: TaskSet) -> Self:
        if task_set == "all":
            return self

        def narrowed(sheets: Mapping[str, QuestionSheet]) -> dict[str, QuestionSheet]:
            is_locked = task_set == "locked"
            return {
                name: each[np.flatnonzero(each.items.locked == is_locked)] for name, each in sheets.items()
            }

        wrong_turns = {name: narrowed(parts) for name, parts in self.wrong_turns.items()}
        return replace(self, sheets=narrowed(self.sheets), wrong_turns=wrong_turns, task_set=task_set)
