"""Finding the few items on which people said something out of the ordinary, without reading every answer."""

from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import Text, and_, false, or_, select, type_coerce

from ..rows import Db
from ..tables.answers import judgment, rater
from ..tables.columns import unindexed
from ..tables.evidence import item
from .items import Kind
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


def items_with_other_answers(db: Db, asked: Mapping[Kind, Sequence[str]]) -> set[str]:
    """Those of these kinds with any revision of an answer to a question that is not `asked` of their kind."""
    unasked = (
        and_(
            item.c.benchmark == benchmark, item.c.level == level, judgment.c.question_id.not_in(question_ids)
        )
        for (benchmark, level), question_ids in asked.items()
    )
    return set(db.scalars(select(item.c.id).join(judgment).where(or_(false(), *unasked))))
