"""A Python function as a judge."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from ...judge.denials import could_not_run
from ...judge.errors import ProofdeskError
from ...judge.ids import content_id
from ...judge.judgments import Judgment
from ...judge.models.exhibit import AttemptEvidence, denied_pages
from ...judge.models.settings import RunSettings
from ...judge.progress import Progress
from ...judge.questions import ModelAnswer, Question
from ...storage.store import Store
from ..runs.control import Control
from ..runs.function_source import source_of
from ..runs.report import RunReport
from . import judges
from .answers import ModelReply, judgments_of
from .plan import JudgeJob, JudgePlan, Scope
from .runs import answer_open_jobs
from .sides import Sides


@dataclass(frozen=True, slots=True)
class Case:
    """What a judging function is given: no system's name, and nobody's answer."""

    question: Question
    brief: str
    instruction: str
    expected: str
    actions: Sequence[str]
    """Each turn, in words."""
    screenshots: Sequence[bytes] = field(repr=False)
    """The picture files, whole and in order."""
    second: "Case | None" = None
    """For a pair, the other attempt."""
    withheld: Sequence[str] = ()
    """In words, each thing that our browser denied the page."""
    could_not_run: str | None = None
    """A sentence, if the page may fail for want of those."""
    not_pictured: Sequence[str] = ()
    """What a person could scroll to, and the page's capture lacks."""

    def could_not_test(self, reason: str = "") -> ModelAnswer:
        """Return this if the answer depends on what was withheld. It is allowed only with `could_not_run`."""
        return ModelAnswer(None, reason, could_not_test=True)


JudgeFunction = Callable[[Case], Any]


def run_function(
    store: Store, name: str, function: JudgeFunction, scope: Scope, *, version: str, progress: Progress
) -> RunReport:
    """One call at a time, so the function need not be thread-safe."""
    if not callable(function):
        raise ProofdeskError(f"A judge is a function that takes a case, not {function!r}.")
    rater = judges.enrol(store, name, _identity(function, version), RunSettings()).rater
    with closing(Sides(store)) as source:

        def work(job: JudgeJob) -> list[Judgment]:
            try:
                sides = source.of_item(job.item_id)
            except ProofdeskError as error:
                return judgments_of(job, rater.id, [ModelReply(failure="error", why=str(error))])
            orders = (sides, sides[::-1])[: job.calls]
            replies = [_hear(function, job.questions, order) for order in orders]
            return judgments_of(job, rater.id, replies, denied_pages(sides))

        plan = JudgePlan(store, rater.id, scope)
        return answer_open_jobs(store, rater, plan, work, workers=1, control=Control(), progress=progress)


def _identity(function: JudgeFunction, version: str) -> dict[str, str]:
    identity = {"provider": judges.PYTHON, "model": getattr(function, "__name__", type(function).__name__)}
    return {**identity, "source": content_id("source", source_of(function)), "version": version}


def _hear(
    function: JudgeFunction, questions: Sequence[Question], sides: Sequence[AttemptEvidence]
) -> ModelReply:
    try:
        returned = [function(_case(question, sides)) for question in questions]
    except Exception as error:
        return ModelReply(failure="error", why=f"{type(error).__name__}: {error}")
    try:
        return ModelReply([_said(*pair, sides) for pair in zip(questions, returned, strict=True)])
    except ProofdeskError as error:
        return ModelReply(failure="invalid", why=str(error))


def _case(question: Question, sides: Sequence[AttemptEvidence]) -> Case:
    side, shown = sides[0], sides[0].evidence
    return Case(
        question,
        shown.task.instruction,
        shown.instruction,
        shown.expected,
        [turn.words for turn in shown.turns],
        [side.load(image_id).data for image_id in side.image_ids],
        _case(question, sides[1:]) if sides[1:] else None,
        [str(denial) for denial in side.denials],
        could_not_run(side.denials),
        side.omissions,
    )


def _said(question: Question, returned: Any, sides: Sequence[AttemptEvidence]) -> ModelAnswer:
    if isinstance(returned, ModelAnswer) and returned.could_not_test:
        if not denied_pages(sides):
            raise ProofdeskError("it says “could not test”, but the page had all that it needs to run")
        return returned
    value, reason = returned if isinstance(returned, tuple) and len(returned) == 2 else (returned, "")
    if value is None:
        return ModelAnswer(None, str(reason))
    last_picture = next(reversed(sides[0].image_ids), None)
    value = question.read_returned(value, last_picture)
    question.check_turns(value, len(sides[0].evidence.turns))
    return ModelAnswer(value, str(reason))
