"""The cases on which a new system does better or worse than an old one, and whether by more than chance."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...judge.errors import ProofdeskError, unknown
from ...judge.records import Check, Task
from ...judge.stats.figure import Ints, Mask
from ...judge.stats.looking import Look
from ...judge.stats.significance import holm
from ...storage.queries.names import named_items
from ...storage.rows import Db, get_many
from ..study.grid import CaseGrid
from ..study.study import QuestionSheet, Study
from .differences import ScoreDifference, differences, distinguishable
from .scores import answer_weights, awaits_people

KINDS = BETTER, WORSE, SAME, NOT_COMPARED = "better", "worse", "same", "not_compared"
LookAt = Callable[[QuestionSheet], Look]


@dataclass(frozen=True)
class PairedTest:
    """The new system minus the old one, on one question of one benchmark."""

    question: str
    benchmark: str
    counts: dict[str, int]
    """Of cases, by kind."""
    gap: ScoreDifference
    corrected_p: float | None
    """For all the tests that were made together, by Holm's method."""

    @property
    def finding(self) -> str | None:
        """`BETTER` or `WORSE`, if neither chance nor the lacking answers could explain it."""
        if self.gap.ahead is None or not distinguishable(self.gap.difference, self.corrected_p):
            return None
        return BETTER if self.gap.ahead == self.gap.first else WORSE

    def to_json(self) -> dict[str, Any]:
        return {
            "question": self.question,
            "benchmark": self.benchmark,
            **self.counts,
            "difference": self.gap.difference,
            "p": self.gap.p,
            "corrected_p": self.corrected_p,
            "finding": self.finding,
        }


@dataclass(frozen=True)
class Changes:
    grid: CaseGrid
    old: str
    new: str
    rows: dict[str, Mask]
    """The grid's rows of each kind. Those that neither system attempted, and pairs, are in none."""
    tests: list[PairedTest]

    @property
    def compared(self) -> int:
        return sum(int(self.rows[kind].sum()) for kind in (BETTER, WORSE, SAME))

    @property
    def is_regression(self) -> bool:
        return any(test.finding == WORSE for test in self.tests)


def comparable(sheets: Iterable[QuestionSheet]) -> list[QuestionSheet]:
    """Those with a best answer. Only where there is none is YES taken as the better of YES and NO."""
    ordered = [sheet for sheet in sheets if sheet.scorable and len(sheet.items)]
    return [sheet for sheet in ordered if CaseGrid(sheet, None).has_best] or ordered


def on_grid(grid: CaseGrid, old: str, new: str, look_at: LookAt) -> Changes:
    """With a test for each benchmark that both systems attempted."""
    items = grid.sheet.items
    own = {system: items.system.where(system) & ~items.rival.named for system in (new, old)}
    attempted = grid.count_in_rows(own[old] | own[new]) > 0
    gaps = (grid.values_of(new) - grid.values_of(old)).round(9)
    kinds = zip(KINDS, (gaps > 0, gaps < 0, gaps == 0, np.isnan(gaps)), strict=True)
    rows, tests = {kind: attempted & mask for kind, mask in kinds}, []
    for benchmark, values in grid.by_benchmark.items():
        asked = items.benchmark.where(benchmark)
        systems = {system: np.flatnonzero(asked & its) for system, its in own.items()}
        if all(len(its) and values.has_score(its) for its in systems.values()):
            look = look_at(grid.sheet) if awaits_people(values) else Look()
            (gap,) = differences(values, systems, answer_weights(values), look)
            counts = {kind: int((mask & asked[grid.examples]).sum()) for kind, mask in rows.items()}
            tests.append(PairedTest(grid.sheet.name, benchmark, counts, gap, None))
    return Changes(grid, old, new, rows, _corrected(tests))


def changes(
    study: Study, old: str, new: str, *, rater: str | None, question: str | None, look_at: LookAt
) -> Changes:
    """The cases of one question, and the tests of all, unless `question` names one.

    That one is `outcome`, or else the first, among those on which the systems can be compared.
    """
    study.check_rater(rater)
    systems = sorted({name for sheet in study.sheets.values() for name in sheet.items.system.groups()})
    for name in (old, new):
        if name not in systems:
            raise unknown("system", name, systems)
    if old == new:
        raise ProofdeskError(f"Name two different systems. This project has {', '.join(systems)}.")
    if not (sheets := comparable(study.only(question).sheets.values())):
        which = f"“{question}” has no" if question else "No question of this project has"
        raise ProofdeskError(
            f"{which} answers that run from worst to best, so nothing can be better or worse."
        )
    if not question and not CaseGrid(sheets[0], None).has_best:
        raise ProofdeskError(
            f"It is not known whether YES is the good answer to “{sheets[0].name}”. If it is, give "
            f"--question {sheets[0].name}. If not, give it a score in the protocol."
        )
    found = [on_grid(CaseGrid(sheet, rater), old, new, look_at) for sheet in sheets]
    found.sort(key=lambda each: (not each.tests, not each.compared, each.grid.sheet.name != "outcome"))
    return replace(found[0], tests=_corrected([test for each in found for test in each.tests]))


def _corrected(tests: Sequence[PairedTest]) -> list[PairedTest]:
    corrected = holm([test.gap.p for test in tests])
    return [replace(test, corrected_p=p) for test, p in zip(tests, corrected, strict=True)]


@dataclass(frozen=True)
class CaseResult:
    """One system on one case."""

    answer: str
    value: float | None
    """In the unit of the benchmark's score."""
    items: list[str]
    """Their names; several for repeats."""


@dataclass(frozen=True)
class ChangedCase:
    case: str
    task: str
    benchmark: str
    instruction: str
    old: CaseResult
    new: CaseResult


@dataclass(frozen=True)
class ListedChanges:
    changes: Changes
    cases: dict[str, list[ChangedCase]]
    """By kind, in the grid's order."""

    def to_json(self) -> dict[str, Any]:
        found, question = self.changes, self.changes.grid.sheet.name
        own = [test.gap for test in found.tests if test.question == question]
        return {
            "old": found.old,
            "new": found.new,
            "rater": found.grid.rater,
            "question": question,
            **self.cases,
            "difference": own[0].difference if len(own) == 1 else None,
            "p": own[0].p if len(own) == 1 else None,
            "tests": found.tests,
            "regression": found.is_regression,
        }


def list_cases(db: Db, found: Changes) -> ListedChanges:
    grid, items = found.grid, found.grid.sheet.items
    names = {each.id: each for each in named_items(db)}
    tasks, checks = get_many(db, Task, items.task.names), get_many(db, Check, items.check.names)

    def result(row: int, system: str, its: Ints) -> CaseResult:
        value = float(grid.values_of(system)[row])
        answer = grid.in_words(range(row, row + 1), system) if len(its) else "no attempt"
        return CaseResult(
            answer, None if np.isnan(value) else value, [names[each].name for each in items.ids[its]]
        )

    def case(row: int) -> ChangedCase:
        old, new = (grid.items_in(range(row, row + 1), system) for system in (found.old, found.new))
        first = int((*old, *new)[0])
        named, asked = names[items.ids[first]], checks.get(items.check.name_of(first))
        instruction = (asked or tasks[items.task.name_of(first)]).instruction
        results = result(row, found.old, old), result(row, found.new, new)
        return ChangedCase(named.case, named.cluster, named.benchmark, instruction, *results)

    return ListedChanges(
        found,
        {kind: [case(row) for row in np.flatnonzero(rows).tolist()] for kind, rows in found.rows.items()},
    )
