"""How the attempts at each task are graded."""

from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import select

from ...judge.records import Level
from ..rows import Db
from ..tables.evidence import item


class Form(NamedTuple):
    benchmark: str
    level: Level
    check_id: str | None = None


def forms(db: Db) -> dict[str, set[Form]]:
    """By task id: the kinds of item that its attempts have."""
    query = select(item.c.task_id, item.c.benchmark, item.c.level, item.c.check_id).distinct()
    found = defaultdict(set)
    for task_id, *form in db.execute(query.where(item.c.level.in_(("attempt", "check", "turn")))):
        found[task_id].add(Form(*form))
    return dict(found)
