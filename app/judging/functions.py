"""A Python function as a judge."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ...judge.errors import ProofdeskError
from ...judge.geometry import Box
from ...judge.ids import content_id
from ...judge.judgments import Judgment
from ...judge.models.exhibit import Side
from ...judge.models.forms import Said, preference
from ...judge.models.settings import Terms
from ...judge.progress import Progress
from ...judge.questions import Question
from ...storage.store import Store
from . import roster
from .answers import Heard, judgments_of
from .control import Control
from .plan import Job, Scope
from .runs import Run, RunResult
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


JudgeFunction = Callable[[Case], Any]


def run_function(
    store: Store, name: str, function: JudgeFunction, scope: Scope, *, version: str, progress: Progress
) -> RunResult:
    """One call at a time, so the function need not be thread-safe."""
    if not callable(function):
        raise ProofdeskError(f"A judge is a function that takes a case, not {function!r}.")
    rater = roster.enrol(store, name, _identity(function, version), Terms()).rater
    with closing(Sides(store)) as source:

        def work(job: Job) -> list[Judgment]:
            try:
                sides = source.of_item(job.item_id)
            except ProofdeskError as error:
                return judgments_of(job, rater.id, [Heard(failure="error", why=str(error))])
            orders = (sides, sides[::-1])[: job.calls]
            return judgments_of(job, rater.id, [_hear(function, job.questions, order) for order in orders])

        return Run(store, rater, scope, Control()).through(work, 1, progress)


def _identity(function: JudgeFunction, version: str) -> dict[str, str]:
    identity = {"provider": roster.PYTHON, "model": getattr(function, "__name__", type(function).__name__)}
    with suppress(OSError, TypeError):  # a function typed at a prompt has no source
        identity["source"] = content_id("source", inspect.getsource(function))
    return {**identity, "version": version}


def _hear(function: JudgeFunction, questions: Sequence[Question], sides: Sequence[Side]) -> Heard:
    try:
        returned = [function(_case(question, sides)) for question in questions]
    except Exception as error:
        return Heard(failure="error", why=f"{type(error).__name__}: {error}")
    try:
        return Heard([_said(*pair, sides[0]) for pair in zip(questions, returned, strict=True)])
    except ProofdeskError as error:
        return Heard(failure="invalid", why=str(error))


def _case(question: Question, sides: Sequence[Side]) -> Case:
    side, shown = sides[0], sides[0].evidence
    return Case(
        question,
        shown.task.instruction,
        shown.instruction,
        shown.expected,
        [turn.words for turn in shown.turns],
        [side.load(image_id).data for image_id in _image_ids(side)],
        _case(question, sides[1:]) if sides[1:] else None,
    )


def _said(question: Question, returned: Any, side: Side) -> Said:
    value, reason = returned if isinstance(returned, tuple) and len(returned) == 2 else (returned, "")
    if value is None:
        return Said(None, str(reason))
    if question.type == "preference":
        preference(question, str(value), swapped=False)
        return Said(value, str(reason))
    value = question.check(value)
    if question.type == "boxes" and (images := _image_ids(side)):
        value = [replace(box, image=box.image or images[-1]).to_json() for box in map(Box.from_json, value)]
    return Said(value, str(reason))


def _image_ids(side: Side) -> list[str]:
    return [each for each in (*(turn.screenshot_id for turn in side.evidence.turns), side.page_id) if each]
