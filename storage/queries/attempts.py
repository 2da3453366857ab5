"""How the attempts at each task are graded, and what their runs recorded of them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlalchemy import Text, func, or_, select, type_coerce

from ...judge.facts import METADATA
from ...judge.records import Level
from ...judge.spending import SPENDING, Spending
from ..rows import Db
from ..tables.evidence import item, turn
from . import facts
from .in_use import IN_USE


class ItemKind(NamedTuple):
    benchmark: str
    level: Level
    check_id: str | None = None


def forms(db: Db) -> dict[str, set[ItemKind]]:
    """The kinds of item that each task's attempts have, by task id."""
    query = select(item.c.task_id, item.c.benchmark, item.c.level, item.c.check_id).distinct()
    found = defaultdict(set)
    for task_id, *form in db.execute(query.where(item.c.level.in_(("attempt", "check", "turn")), IN_USE)):
        found[task_id].add(ItemKind(*form))
    return dict(found)


def spending(db: Db, attempt_ids: Iterable[str] | None = None) -> dict[str, Spending]:
    """By attempt id, of those whose run recorded any."""
    return {each: Spending(**said) for each, said in facts.values(db, SPENDING, attempt_ids).items()}


def step_counts(db: Db) -> dict[str, int]:
    """By attempt id, the turns on which the system itself acted: not a tester's, nor a closing picture."""
    acted = or_(
        type_coerce(turn.c.action, Text) != "null", turn.c.reasoning != "", turn.c.site_id.is_not(None)
    )
    query = select(turn.c.attempt_id, func.count()).where(turn.c.check_id.is_(None), acted)
    return {row[0]: row[1] for row in db.execute(query.group_by(turn.c.attempt_id))}


def metadata(db: Db, attempt_ids: Iterable[str] | None = None) -> dict[str, dict[str, Any]]:
    """By attempt id, of those that have any."""
    return facts.values(db, METADATA, attempt_ids)
