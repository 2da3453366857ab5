"""From what a judge said, in one order or in both, to its judgments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...judge.judgments import Judgment
from ...judge.models.calls import Call
from ...judge.models.chat import Failure
from ...judge.models.forms import Said, preference
from ...judge.questions import TIE, Question
from .plan import Job


@dataclass(frozen=True, slots=True)
class Heard:
    """The result of asking once: an answer to each question, or a failure."""

    said: Sequence[Said] = ()
    failure: Failure | None = None
    why: str = ""
    call: Call | None = None
    left_out: Sequence[str] = ()


def judgments_of(job: Job, rater_id: str, heard: Sequence[Heard]) -> list[Judgment]:
    """`heard` has one element, or for a preference two: the item's own order, then the other."""
    calls = [each.call for each in heard if each.call]
    blank = Judgment(
        job.item_id,
        "",
        rater_id,
        job.trial,
        status="failed",
        duration_ms=sum(call.duration_ms for call in calls) if calls else None,
        details=_details(calls, heard[0].left_out, rows=len(job.questions)),
    )
    failed = next((each for each in heard if each.failure), None)
    return [
        replace(blank, question_id=question.id, reason=str(failed.failure), note=failed.why)
        if failed
        else _answer(replace(blank, question_id=question.id), question, [each.said[row] for each in heard])
        for row, question in enumerate(job.questions)
    ]


def _answer(blank: Judgment, question: Question, said: Sequence[Said]) -> Judgment:
    if abstaining := next((each for each in said if each.value is None), None):
        return replace(blank, status="abstained", reason="cannot judge", note=abstaining.reason)
    if question.type != "preference":
        return replace(blank, status="answered", value=said[0].value, note=said[0].reason)
    orders = [preference(question, each.value, swapped=bool(swapped)) for swapped, each in enumerate(said)]
    return replace(
        blank,
        status="answered",
        value=orders[0] if orders[0] == orders[1] else TIE,  # a choice that follows the order is no choice
        note=f"Left shown first: {said[0].reason}\nRight shown first: {said[1].reason}",
        details={**blank.details, "orders": orders, "slots": [each.value for each in said]},
    )


def _details(calls: Sequence[Call], left_out: Sequence[str], *, rows: int) -> dict[str, Any]:
    details: dict[str, Any] = {"left_out": list(left_out)} if left_out else {}
    if calls:
        details |= {"calls": [call.id for call in calls], "model": calls[0].model}
        for name in ("input_tokens", "output_tokens", "cost"):
            amounts = [getattr(call, name) for call in calls]
            if None not in amounts:  # shared among a rubric's rows, so that sums over judgments are right
                details[name] = sum(amounts) / rows if rows > 1 else sum(amounts)
    return details
