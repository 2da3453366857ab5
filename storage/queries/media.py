"""The items of a few benchmarks."""

from collections.abc import Sequence

from sqlalchemy import select

from ...judge.records import Item, Level
from ..rows import Db, from_row
from ..tables.evidence import item


def items_of(db: Db, benchmarks: Sequence[str], *, level: Level, attempt_id: str | None = None) -> list[Item]:
    query = select(item).where(item.c.benchmark.in_(benchmarks), item.c.level == level)
    if attempt_id:
        query = query.where(item.c.attempt_id == attempt_id)
    return [from_row(Item, row) for row in db.execute(query.order_by(item.c.sort_key, item.c.id))]
