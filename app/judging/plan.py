"""Which answers a run is to get, found a page of items at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal

from ...judge.denials import DENIED_PAGES, could_not_run
from ...judge.errors import ProofdeskError
from ...judge.judgments import Cell, Judgment, Rater
from ...judge.models.chat import NO_REPLY
from ...judge.models.forms import rubrics
from ...judge.naming import qualified_name, question_names
from ...judge.protocol import Protocol
from ...judge.questions import Question
from ...judge.records import Level
from ...storage.queries import calls, denials, judgments, levels, protocols
from ...storage.rows import batches, get
from ...storage.store import Store

_PAGE = 250
State = Literal["open", "stored", "no evidence"]


@dataclass(frozen=True, slots=True)
class Scope:
    questions: Sequence[str] = ()
    """By name. With none, all but the optional boxes and notes. A row of a rubric brings the whole rubric."""
    limit: int | None = None
    """The first so many items, answered already or not, so that a command can be repeated to finish it."""
    repeats: int = 1
    retry_failed: bool = False
    """Ask again where there was a failure, in any repeat, and nowhere else."""
    item_ids: Sequence[str] | None = None

    def __post_init__(self) -> None:
        if self.repeats < 1 or (self.limit is not None and self.limit < 0):
            raise ProofdeskError("A run needs at least 1 repeat, and a limit that is not negative.")


@dataclass(frozen=True, slots=True)
class JudgeJob:
    """One question, or one rubric, about one item."""

    item_id: str
    questions: tuple[Question, ...]
    guidelines: str
    trial: int = 0
    before: Sequence[Judgment | None] = ()
    """The judge's current judgment of each question."""
    state: State = "open"

    @property
    def calls(self) -> int:
        return self.questions[0].orders


class JudgePlan:
    def __init__(self, store: Store, rater_id: str, scope: Scope, *, max_tokens: int = 0) -> None:
        """A reply that was cut off at less than `max_tokens` is asked for again."""
        self._max_tokens = max_tokens
        self._store, self._rater_id, self._scope = store, rater_id, scope
        with store.read() as db:
            self._protocols = protocols.in_force(db)
            self._added_ids = levels.added_ids(db, scope.item_ids)
            rater = get(db, Rater, rater_id)
        self._example_ids = {each["item"] for each in rater.examples} if rater else set()
        self._asked: dict[tuple[str, Level, bool], list[tuple[Question, ...]]] = {}
        known = question_names(self._protocols)
        in_full = {
            qualified_name(q, name) for name, p in self._protocols.items() for q in p.questions.values()
        }
        if unknown := [name for name in scope.questions if name not in known and name not in in_full]:
            raise ProofdeskError(f"There is no question “{unknown[0]}”. Choose from: {', '.join(known)}.")

    def __iter__(self) -> Iterator[JudgeJob]:
        remaining = self._scope.limit
        for candidate, current in self._items():
            if remaining == 0:
                return
            jobs = list(self._jobs(candidate, current))
            yield from jobs
            if remaining and any(job.state != "no evidence" for job in jobs):
                remaining -= 1

    def open_jobs(self) -> Iterator[JudgeJob]:
        return (job for job in self if job.state == "open")

    def _items(self) -> Iterator[tuple[calls.ItemToJudge, Mapping[Cell, Judgment]]]:
        chosen = self._scope.item_ids
        for among in [None] if chosen is None else batches(chosen):
            page: list[calls.ItemToJudge] = []
            while True:
                with self._store.read() as db:
                    page = calls.candidates(db, after=page[-1] if page else None, count=_PAGE, among=among)
                    current = judgments.current(db, (each.id for each in page), rater_id=self._rater_id)
                yield from ((candidate, current) for candidate in page)
                if len(page) < _PAGE:
                    break

    def _jobs(self, candidate: calls.ItemToJudge, current: Mapping[Cell, Judgment]) -> Iterator[JudgeJob]:
        if (
            protocol := self._protocols.get(candidate.benchmark)
        ) is None or candidate.id in self._example_ids:
            return
        for questions in self._rubrics(protocol, candidate):
            has_evidence = candidate.has_turns if questions[0].is_about_turns else candidate.has_evidence
            for trial in count() if self._scope.retry_failed else range(self._scope.repeats):
                before = [current.get(Cell(candidate.id, q.id, self._rater_id, trial)) for q in questions]
                if trial >= self._scope.repeats and not any(before):
                    break
                if self._scope.retry_failed and not any(each and each.status == "failed" for each in before):
                    continue
                wanted = self._scope.retry_failed or any(map(self._is_open, before))
                state: State = "no evidence" if not has_evidence else "open" if wanted else "stored"
                yield JudgeJob(candidate.id, questions, protocol.guidelines, trial, before, state)

    def _is_open(self, judgment: Judgment | None) -> bool:
        """A failure that was paid for stays, unless a higher limit would mend it."""
        if judgment is None or judgment.status == "retracted":
            return True
        if judgment.status != "failed":
            return is_mended(self._store, judgment)
        if judgment.reason == "truncated":
            return bool(judgment.details.get("max_tokens", 0) < self._max_tokens)
        return judgment.reason in NO_REPLY

    def _rubrics(self, protocol: Protocol, candidate: calls.ItemToJudge) -> list[tuple[Question, ...]]:
        is_added = candidate.id in self._added_ids
        kind = (candidate.benchmark, candidate.level, is_added)
        if kind not in self._asked:
            everything = rubrics(protocol.asks(candidate.level, is_added=is_added))
            self._asked[kind] = [
                rubric for rubric in everything if any(self._wants(q, candidate.benchmark) for q in rubric)
            ]
        return self._asked[kind]

    def _wants(self, question: Question, benchmark: str) -> bool:
        if self._scope.questions:
            return not {question.name, qualified_name(question, benchmark)}.isdisjoint(self._scope.questions)
        return question.is_judged_unasked


def is_mended(store: Store, judgment: Judgment) -> bool:
    """Whether it was given on pages that we could not run, and that have since got what they lacked."""
    if not (pages := judgment.details.get(DENIED_PAGES)):
        return False
    with store.read() as db:
        return not any(map(could_not_run, denials.of_sites(db, pages).values()))
