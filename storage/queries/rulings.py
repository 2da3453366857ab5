"""Adjudicators' rulings, and the test cases that they found faulty."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import bindparam, func, select

from ...judge.causes import cause_of
from ...judge.judgments import Judgment
from ...judge.rulings import REPLACES, in_force, not_replaced, standing
from ...judge.teamwork import FAULTY, Ruling
from ..rows import Db, batches, from_row
from ..tables.answers import judgment
from ..tables.evidence import fact, item
from ..tables.teams import ruling
from . import facts, judgments, raters
from .judgments import CURRENT

Place = tuple[str, str]
"""An item's id and a question's."""
_FEW = 900
_IDS = bindparam("ids", expanding=True, type_=ruling.c.id.type)
_ALL = select(ruling).order_by(ruling.c.revision, ruling.c.id)
_OF_ITEMS = _ALL.where(ruling.c.item_id.in_(_IDS))
_REVISED = select(judgment).where(judgment.c.id.in_(_IDS), ~CURRENT)


def current(
    db: Db, *, item_id: str | None = None, among: Iterable[str] | None = None
) -> dict[Place, list[Ruling]]:
    """The rulings that no other has replaced, stale and retracted ones included.

    Where only the note of an answer has changed since, `seen` names its current revision.
    """
    return with_notes_followed(db, as_made(db, among=[item_id] if item_id else among))


def as_made(db: Db, *, among: Iterable[str] | None = None) -> dict[Place, list[Ruling]]:
    """As `current`, with `seen` as it was stored. That is the same while those answers are current."""
    asked = [(_ALL, {})] if among is None else [(_OF_ITEMS, {"ids": some}) for some in batches(among)]
    if not (found := [from_row(Ruling, row) for query, ids in asked for row in db.execute(query, ids)]):
        return {}
    into = raters.merged(db)
    made: dict[Place, list[Ruling]] = defaultdict(list)
    for each in found:
        made[each.item_id, each.question_id].append(
            replace(each, rater_id=into[each.rater_id]) if each.rater_id in into else each
        )
    replaces = facts.values(db, REPLACES, [each.id for each in found if each.revision > 1])
    return {place: not_replaced(history, replaces) for place, history in made.items()}


def with_notes_followed(
    db: Db, made: Mapping[Place, list[Ruling]], now: Mapping[Place, Sequence[str]] | None = None
) -> dict[Place, list[Ruling]]:
    """From `as_made` to `current`. The ids in `now` are known to be current, and are not looked up."""
    is_current = {each for ids in (now or {}).values() for each in ids}
    seen = (seen for some in made.values() for each in some for seen in each.seen if seen not in is_current)
    same = _same_answers(db, seen)

    def followed(each: Ruling) -> Ruling:
        ids = sorted(same.get(seen, seen) for seen in each.seen)
        return each if ids == each.seen else replace(each, seen=ids)

    return {place: list(map(followed, some)) for place, some in made.items()}


def _same_answers(db: Db, judgment_ids: Iterable[str]) -> dict[str, str]:
    """For each of these that has been revised and still gives the same answer, the current revision's id."""
    rows = (row for some in batches(judgment_ids) for row in db.execute(_REVISED, {"ids": some}))
    if not (revised := [from_row(Judgment, row) for row in rows]):
        return {}
    now = judgments.current(db, {each.item_id for each in revised})
    into = raters.merged(db)
    latest = (now[old.cell._replace(rater_id=into.get(old.rater_id, old.rater_id))] for old in revised)
    return {old.id: new.id for old, new in zip(revised, latest, strict=True) if _answer(old) == _answer(new)}


def _answer(said: Judgment) -> tuple[str, Any, str]:
    return said.status, said.value, cause_of(said)


def fresh(db: Db, *, among: Iterable[str] | None = None) -> dict[Place, Ruling]:
    """The rulings in force, on all items or those `among` these.

    One that is `abstained` leaves its item with no reference answer.
    """
    return fresh_among(db, as_made(db, among=among))


def fresh_among(db: Db, made: Mapping[Place, list[Ruling]]) -> dict[Place, Ruling]:
    """Of those that `as_made` gave."""
    now = answer_ids(db, (item_id for item_id, _ in made))
    made = with_notes_followed(db, made, now)
    return {place: one for place, some in made.items() if (one := in_force(some, now.get(place, [])))}


def count_differing(db: Db) -> int:
    """The disputes on which merged copies have different rulings, none of which is in force."""
    settled = fresh(db)
    return sum(len(standing(some)) > 1 for place, some in current(db).items() if place not in settled)


def answer_ids(db: Db, item_ids: Iterable[str]) -> dict[Place, list[str]]:
    """The sorted ids of people's current answers and abstentions, which is what a ruling has seen."""
    people = set(db.scalars(raters.PEOPLE))
    query = select(judgment.c.id, judgment.c.item_id, judgment.c.question_id, judgment.c.rater_id)
    query = query.where(CURRENT, judgment.c.status != "retracted")
    found: dict[Place, list[str]] = defaultdict(list)
    for some in batches(item_ids):
        for row in db.execute(query.where(judgment.c.item_id.in_(some))):
            if row.rater_id in people:
                found[row.item_id, row.question_id].append(row.id)
    return {place: sorted(ids) for place, ids in found.items()}


def faulty_cases(db: Db) -> dict[str, dict[str, Any]]:
    """`{"reason", "by"}` by the id of each check, or task, that is left out for every system."""
    return facts.values(db, FAULTY)


def excluded_items(db: Db, *, among: Collection[str] | None = None) -> dict[str, str]:
    """The reason by item id, for the items of faulty test cases. They are in no queue and no figure.

    Items that are not `among` these may be missing.
    """
    cases = faulty_cases(db)
    return {
        item_id: cases[case_id]["reason"]
        for case_id, item_ids in items_of_faulty_cases(db, among=among).items()
        for item_id in item_ids
    }


def items_of_faulty_cases(db: Db, *, among: Collection[str] | None = None) -> dict[str, list[str]]:
    """By the id of the check or task. Unless `among` has few, they are found in one pass over the items."""
    found: dict[str, list[str]] = defaultdict(list)
    if cases := faulty_cases(db):
        case = func.coalesce(item.c.check_id, item.c.task_id)
        ever_marked = select(fact.c.subject).where(fact.c.key == FAULTY.name)
        query = select(item.c.id, case).where(case.in_(ever_marked))
        if among is not None and len(among) <= _FEW:
            query = query.where(item.c.id.in_(among))
        for item_id, case_id in sorted(db.execute(query)):
            if case_id in cases:
                found[case_id].append(item_id)
    return dict(found)
