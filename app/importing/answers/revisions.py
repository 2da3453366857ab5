"""The one rule for what an imported answer does to those already there: an old file undoes nothing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ....judge.geometry import Box
from ....judge.ids import content_id
from ....judge.judgments import Judgment, SharedJudgment
from ....judge.rulings import standing
from ....judge.teamwork import Ruling
from ....storage.formats.annotations.outlines import is_same
from ....storage.rows import Db, rely_on, stored_ids
from ..report import ImportReport
from .checking import CheckedAnswer, Placed

_IMPORTED_AT = 0
"""The `created_ms` of an imported ruling: it has the same row whoever imports it, and whenever."""


def revision(
    db: Db, item_id: str, placed: Placed, history: Sequence[Judgment], report: ImportReport
) -> SharedJudgment | None:
    """The row to add, if any. It may correct an imported answer, but never one given in Proofdesk."""
    place, answer, note = placed
    new, current = answer.judgment, history[-1] if history else None
    is_answer = new.status == "answered"
    if current:
        repeated = [each for each in history if _repeats(answer, note, each)]
        rely_on(db, Judgment, [each.id for each in repeated[-1:] if each.created_ms is None])
        if repeated and repeated[-1] is current:
            report.already_there["judgments"] += is_answer
            return None
        if current.created_ms is not None or repeated:
            cause = f"{answer.rater.name} has since answered otherwise; that answer is kept"
            report.leave_out(place.problem(cause))
            return None
    if current and current.status == "answered":
        report.revised += 1
    elif is_answer:
        report.added["judgments"] += 1
    else:
        report.unanswered += 1
    if current:
        new = replace(new, item_id=item_id, note=note, revision=current.revision + 1).imported()
    return SharedJudgment(new, new.id if current else answer.id_of(item_id, note), item_id, note)


def ruling_revision(
    db: Db,
    item_id: str,
    placed: Placed,
    before: Sequence[Ruling],
    seen: Sequence[str],
    report: ImportReport,
    *,
    has_new_answers: bool,
) -> Ruling | None:
    """By the same rule. `seen` are people's answers, and `has_new_answers` says that the file added some."""
    place, answer, note = placed
    if (said := answer.judgment).value is None:
        return None
    new = Ruling(
        "", item_id, said.question_id, said.rater_id, 0, "answered", said.value, "", note, seen, _IMPORTED_AT
    )
    latest = max((each.revision for each in before), default=0)
    is_in_project = any(each.value == new.value for each in standing(before))
    if is_in_project and not has_new_answers:
        report.already_there["rulings"] += 1
        rely_on(db, Ruling, [each.id for each in standing(before) if each.value == new.value])
        return None
    earlier = (imported_ruling(new, number).id for number in range(1, latest + 1))
    is_ruled_here = not is_in_project and any(each.created_ms != _IMPORTED_AT for each in before)
    if is_ruled_here or stored_ids(db, Ruling, earlier):
        report.leave_out(place.problem("it has since been ruled otherwise; that ruling is kept"))
        return None
    report.rulings += 1
    return imported_ruling(new, latest + 1)


def imported_ruling(ruling: Ruling, revision: int) -> Ruling:
    said = (ruling.item_id, ruling.question_id, ruling.rater_id, ruling.value, ruling.reason, [*ruling.seen])
    return replace(ruling, id=content_id("ruling", *said, revision), revision=revision)


def _repeats(answer: CheckedAnswer, note: str, old: Judgment) -> bool:
    """A file that merely lacks the note, or does not say that the rater had seen more, changes nothing."""
    new = answer.judgment
    same_note = not note or note.split() == old.note.split()
    as_blind = new.blind or (not old.blind and new.seen - {"unknown"} <= old.seen)
    return new.status == old.status and same_note and as_blind and has_value(answer, old.value)


def has_value(answer: CheckedAnswer, value: Any) -> bool:
    """Other programs reorder boxes, and store them as percentages or polygons."""
    if value is None or not isinstance(answer.stated.value, list):
        return bool(answer.judgment.value == value)
    ours, theirs = map(answer.question.boxes, (answer.judgment.value, value))
    return len(ours) == len(theirs) and all(any(_is_same_box(a, b) for b in theirs) for a in ours)


def _is_same_box(first: Box, second: Box) -> bool:
    return is_same(first, second) and len({first.image, second.image} - {None}) < 2
