"""Each analysis of a project, as a record and as a document. The API, commands and window all come here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ...judge.errors import ProofdeskError, unknown
from ...judge.stats.looking import Look
from ...judge.system_colours import SystemColours
from ...storage.queries.systems import names_as_added
from ...storage.store import Store
from ..benchmark import Benchmark
from ..document.blocks import Section
from ..document.plain import plain
from ..review.queue import Queue
from ..study import ensembles, splitting
from ..study.loading import load_study
from ..study.study import QuestionSheet, Split, Study, TaskSet
from . import agreement, audit, changes, comparison, effort, estimates, failures, scores, wrong_turns
from .sampling import look_at
from .scores import Scores
from .views import cards as card_views
from .views import changes as change_views
from .views import comparison as comparison_views
from .views import estimates as estimate_views
from .views import failures as failure_views
from .views import people as people_views
from .views import scores as score_views
from .views import wrong_turns as wrong_turn_views
from .views.split import scope


@dataclass(frozen=True)
class Result:
    record: object
    sections: Callable[[], list[Section]]
    study: Study

    def to_json(self) -> dict[str, Any]:
        return dict(plain(self.record))

    def notices(self) -> list[str]:
        scoped = self.study.task_set != "all" or isinstance(self.record, agreement.Agreement)
        return list(filter(None, (self.study.notice, scope(self.study) if scoped else None)))


class Analyst:
    """Runs the analyses. It reads the project once, when it is made."""

    def __init__(self, store: Store, benchmarks: Sequence[Benchmark]) -> None:
        self.store = store
        self.study = load_study(store)
        self.benchmarks = [each for each in benchmarks if each.is_in(self.study)]
        """The benchmarks that the project has."""
        self._scores: dict[str | None, Scores] = {}
        with store.read() as db:
            self.system_colours = SystemColours(names_as_added(db))

    def scores(self, rater: str | None = None) -> Result:
        rater = self._rater_called(rater)
        general = self.general_scores(rater)
        own = [each.scores(self.store, self.study, rater) for each in self.benchmarks if each.scores]
        found = replace(general, of_benchmarks=own)

        def sections() -> list[Section]:
            return [*score_views.sections(found), *(section for each in own for section in each.sections())]

        return Result(found, sections, self.study)

    def general_scores(self, rater: str | None) -> Scores:
        """Without those that a benchmark computes by rules of its own."""
        if rater not in self._scores:
            elsewhere = {name for each in self.benchmarks if each.scores for name in each.protocols}
            self._scores[rater] = scores.scores(
                self.study, rater, self._look_at, self._amounts, scored_elsewhere=elsewhere
            )
        return self._scores[rater]

    @cached_property
    def _amounts(self) -> effort.Amounts:
        return effort.recorded_amounts(self.store)

    def changes(self, old: str, new: str, rater: str | None = None, question: str | None = None) -> Result:
        rater = self._rater_called(rater)
        found = changes.changes(self.study, old, new, rater=rater, question=question, look_at=self._look_at)
        with self.store.read() as db:
            listed = changes.list_cases(db, found)
        return Result(listed, lambda: [change_views.section(listed)], self.study)

    def _rater_called(self, name: str | None) -> str | None:
        return self.study.as_rater(judge) if name and (judge := self.judge_called(name)) != name else name

    def _look_at(self, sheet: QuestionSheet) -> Look:
        return look_at(self.store, sheet)

    def judge_called(self, name: str) -> str:
        """A judge's only version goes by its bare name, and may be asked for as `name@1`."""
        if name in (*self.study.judges(), *self.study.people()):
            return name
        judges = (each.rater for sheet in self.study.sheets.values() for each in sheet.judges.values())
        return next((each.bare_name for each in judges if each.numbered_name == name), name)

    def judging(self, question: str | None, task_set: TaskSet | None) -> Study:
        """A look at the locked tasks is counted here."""
        self.study.only(question)
        return splitting.for_judging(self.store, self.study, task_set).only(question)

    def agreement(self, question: str | None = None, task_set: TaskSet | None = None) -> Result:
        study = self.judging(question, task_set)
        found = agreement.agreement(study)

        def sections() -> list[Section]:
            made = []
            for name, each in found.questions.items():
                sheet = study.sheets[name]
                made += [card_views.section(sheet, judge, card) for judge, card in each.judges.items()]
                made.append(people_views.section(sheet, each.people, each.pairs))
            return made

        return Result(found, sections, study)

    def alt_test(
        self, epsilon: float, question: str | None = None, task_set: TaskSet | None = None
    ) -> Result:
        agreement.check_epsilon(epsilon)
        study = self.judging(question, task_set)
        found = agreement.alt_tests(study, epsilon)
        tests = found.questions.items()
        return Result(
            found, lambda: [card_views.alt_test_section(q, t["judges"], epsilon) for q, t in tests], study
        )

    def failures(self, judge: str, question: str | None, own: str | None, task_set: TaskSet | None) -> Result:
        judge = self.judge_called(judge)
        whole = self.study.sheet_of(judge, question)
        if own is not None and own not in whole.items.system.names:
            raise unknown("system", own, whole.items.system.names)
        study = self.judging(whole.name, task_set)
        sheet = study.sheets[whole.name]
        found = failures.failures(self.store, sheet, judge, own=own)
        return Result(found, lambda: failure_views.sections(sheet, found), study)

    def wrong_turns(self, task_set: TaskSet | None = None) -> Result:
        judging = self.judging(None, task_set)
        found = wrong_turns.wrong_turns(self.study, judging)
        return Result(
            found,
            lambda: wrong_turn_views.sections(self.study, found) or [wrong_turn_views.NO_ANSWERS],
            judging,
        )

    def compare(self, question: str | None = None, task_set: TaskSet | None = None) -> Result:
        study = self.judging(question, task_set)
        found = {name: comparison.compare(self.store, sheet) for name, sheet in study.sheets.items()}
        return Result(
            comparison.JudgeComparisons(found, study.task_set),
            lambda: [comparison_views.section(study.sheets[name], each) for name, each in found.items()],
            study,
        )

    def estimate(self, judge: str, question: str | None, *, assume_random: bool, width: float) -> Result:
        judge = self.judge_called(judge)
        sheet = self.study.sheet_of(judge, question)
        found = estimates.estimate(self.store, sheet, judge, assume_random=assume_random, width=width)
        return Result(found, lambda: [estimate_views.section(sheet, found)], self.study)

    def audit(
        self, question: str | None = None, size: int | None = None, width: float | None = None
    ) -> Queue:
        sheets = self.study.only(question).sheets
        if not sheets:
            raise ProofdeskError("This project has no items to audit. Import a run first.")
        if size is not None and width is not None:
            raise ProofdeskError("Give an audit a size or a width, not both.")
        sheet = sheets.get("outcome") or next(iter(sheets.values()))
        if width is not None:
            size = estimates.size_for_width(self.store, sheet, width)
        return audit.draw(self.store, sheet, size)

    def likely_errors(self, judge: str, question: str | None, limit: int) -> Queue:
        judge = self.judge_called(judge)
        return audit.likely_errors(self.study.sheet_of(judge, question), judge, limit)

    def ensemble(self, name: str, members: Sequence[str]) -> None:
        ensembles.define(self.store, self.study, name, [self.judge_called(each) for each in members])

    def split(self, tuning_share: float) -> Split:
        return splitting.split(self.store, self.study, tuning_share)
