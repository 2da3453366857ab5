"""People's answers and assignments in bulk, as columns for counting the team's work."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Text, case, cast, func, select

from ...judge.judgments import Judgment
from ...judge.stats.figure import Ints
from ..rows import Db, is_among
from ..tables.answers import judgment
from ..tables.columns import unindexed
from ..tables.teams import assignment
from .assignments import is_current_of
from .joined import CodedColumn, Groups, IdPlaces, coded, in_groups, joining, numbered, whole_numbers

Few = Collection[str] | None
"""The ids of the only items to read about, if not all are wanted."""


@dataclass(frozen=True, slots=True)
class AnswerColumns:
    """Every revision of the first trial of each answer. Items, questions and raters are positions, or -1."""

    joined_ids: Groups
    item: Ints
    question: Ints
    rater: Ints
    revision: Ints
    duration_ms: Ints
    """0 where it is unknown."""
    said: CodedColumn
    """Judgments that have only their `value` and `blind`, and that are answered, retracted or abstained."""


def answers(
    db: Db, items: IdPlaces, question_ids: Sequence[str], raters: Mapping[str, int], among: Few
) -> AnswerColumns:
    """To these questions, by these raters."""
    c = judgment.c
    rater_id = c.rater_id if among is None else unindexed(c.rater_id)
    value: ColumnElement[str] = case((c.status == "retracted", ""), else_=cast(c.value, Text))
    numbers = (cast(each, Text) for each in (c.revision, func.coalesce(c.duration_ms, 0)))
    query = joining(c.id, c.item_id, *numbers, case((c.blind, "b"), else_="s") + value)
    query = query.where(rater_id.in_(raters), c.question_id.in_(question_ids), c.trial == 0)
    if among is not None:
        query = query.where(is_among(db, c.item_id, among))
    (rater, question), (ids, item_ids, revision, duration_ms, said) = in_groups(
        db, query, {rater_id: raters, c.question_id: numbered(question_ids)}
    )
    return AnswerColumns(
        ids,
        items.in_groups(item_ids),
        question,
        rater,
        whole_numbers(revision),
        whole_numbers(duration_ms),
        coded(said, _said),
    )


def ever_assigned(db: Db, items: IdPlaces, raters: Mapping[str, int], among: Few) -> tuple[Ints, Ints]:
    """The item and the rater of every revision of every assignment."""
    query = joining(assignment.c.item_id).where(*_assigning(db, raters, among))
    (rater,), (item_ids,) = in_groups(db, query, {assignment.c.rater_id: raters})
    return items.in_groups(item_ids), rater


def taken_back(db: Db, items: IdPlaces, raters: Mapping[str, int], among: Few) -> dict[int, Ints]:
    """By rater, the items whose current assignment is not active. Merged raters have the same number."""
    c, found = assignment.c, {}
    inactive = ~c.active, *_assigning(db, raters, among)
    losers = db.scalars(select(unindexed(c.rater_id)).where(*inactive).distinct())
    for number in {raters[each] for each in losers}:
        ids = [each for each, other in raters.items() if other == number]
        if item_ids := db.scalar(joining(c.item_id).where(*inactive, is_current_of(ids))):
            found[number] = items.of(item_ids)
    return found


def _assigning(db: Db, rater_ids: Collection[str], among: Few) -> list[ColumnElement[bool]]:
    c = assignment.c  # its index starts with the rater
    return [] if among is None else [c.rater_id.in_(rater_ids), is_among(db, c.item_id, among)]


def _said(text: str) -> Judgment:
    if not text[1:]:
        return Judgment("", "", "", status="retracted")
    value = json.loads(text[1:])
    return Judgment(
        "", "", "", status="abstained" if value is None else "answered", value=value, blind=text[0] == "b"
    )
