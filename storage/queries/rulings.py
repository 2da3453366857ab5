"""Adjudicators' rulings, and the test cases that they found faulty."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from sqlalchemy import func, select

from ...judge.teamwork import FAULTY, Ruling
from ..rows import Db, batches, from_row
from ..tables.answers import judgment, rater
from ..tables.evidence import item
from ..tables.teams import ruling
from . import facts
from .judgments import CURRENT

Place = tuple[str, str]
"""An item's id and a question's."""


def current(db: Db, *, item_id: str | None = None) -> dict[Place, Ruling]:
    """Stale and retracted ones included."""
    query = select(ruling).order_by(ruling.c.revision, ruling.c.id)
    if item_id:
        query = query.where(ruling.c.item_id == item_id)
    return {(row.item_id, row.question_id): from_row(Ruling, row) for row in db.execute(query)}


def fresh(db: Db) -> dict[Place, Ruling]:
    """The rulings in force. One that is `abstained` leaves its item with no reference answer."""
    made = {place: each for place, each in current(db).items() if each.status != "retracted"}
    now = answer_ids(db, (item_id for item_id, _ in made))
    return {place: each for place, each in made.items() if list(each.seen) == now.get(place, [])}


def answer_ids(db: Db, item_ids: Iterable[str]) -> dict[Place, list[str]]:
    """The sorted ids of people's current answers and abstentions, which is what a ruling has seen."""
    people = set(db.scalars(select(rater.c.id).where(rater.c.kind == "human")))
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


def excluded_items(db: Db) -> dict[str, str]:
    """The reason by item id, for the items of faulty test cases. They are in no queue and no figure."""
    cases = faulty_cases(db)
    case = func.coalesce(item.c.check_id, item.c.task_id)
    return {
        item_id: cases[case_id]["reason"]
        for some in batches(cases)
        for item_id, case_id in db.execute(select(item.c.id, case).where(case.in_(some)))
    }
