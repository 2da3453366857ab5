"""Finding the few items on which people said something out of the ordinary, without reading every answer."""

from collections.abc import Iterable

from sqlalchemy import Text, or_, select, type_coerce

from ..rows import Db
from ..tables.answers import judgment, rater
from ..tables.columns import unindexed
from .raters import PEOPLE


def items_with_causes(db: Db) -> set[str]:
    """The ids of the items on which a person has ever abstained or named a cause."""
    named = or_(judgment.c.status == "abstained", type_coerce(judgment.c.details, Text).contains('"cause":'))
    by_people = unindexed(judgment.c.rater_id).in_(PEOPLE)
    return set(db.scalars(select(judgment.c.item_id).where(named, by_people)))


def items_with_answers_to(db: Db, question_ids: Iterable[str]) -> set[str]:
    """Those with any revision of anybody's answer to one of these questions."""
    pairs = (judgment.c.rater_id.in_(select(rater.c.id)), judgment.c.question_id.in_(list(question_ids)))
    return set(db.scalars(select(judgment.c.item_id).where(*pairs)))
