"""Who should judge what."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, starmap
from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, func, select, tuple_

from ...judge.judgments import Selection
from ...judge.teamwork import Assignment
from ..rows import Db, batches
from ..tables.answers import rater
from ..tables.columns import unindexed
from ..tables.teams import assignment
from . import raters

_LATER = assignment.alias()
_ROWS_PER_LOOKUP = 10
"""Reading so many rows in order takes about as long as finding one by an index."""


class Placing(NamedTuple):
    """How an item came to be in a queue."""

    part: str
    """The start of its `Assignment.place`."""
    selection: Selection
    probability: float | None


def exist(db: Db) -> bool:
    return db.scalar(select(assignment.c.id).limit(1)) is not None


def current(
    db: Db, *, rater_id: str | None = None, among: Sequence[str] | None = None
) -> dict[tuple[str, str], Assignment]:
    """The current assignments by item and rater, withdrawn ones included."""
    c = assignment.c
    query = select(*(c[name] for name in Assignment._fields))
    if rater_id:
        query = query.where(c.rater_id.in_(raters.ids_of(db, rater_id)))
    elif among is not None:
        query = query.where(c.rater_id.in_(select(rater.c.id)))  # the index starts with the rater
    queries = [query] if among is None else (query.where(c.item_id.in_(some)) for some in batches(among))
    into, found = raters.merged(db), dict[tuple[str, str], Assignment]()
    for given in starmap(Assignment, chain.from_iterable(map(db.execute, queries))):
        each = given._replace(rater_id=into[given.rater_id]) if given.rater_id in into else given
        other = found.setdefault((each.item_id, each.rater_id), each)
        if (other.revision, other.id) < (each.revision, each.id):
            found[each.item_id, each.rater_id] = each
    return found


def any_drawn(db: Db, item_ids: Iterable[str]) -> bool:
    """Whether chance has put one of these items in somebody's queue."""
    if not (wanted := set(item_ids)):
        return False
    with db.execute(select(assignment.c.item_id).where(assignment.c.probability > 0)) as ever:
        for rows in ever.partitions(900):
            some = [each for (each,) in rows if each in wanted]
            given = current(db, among=some) if some else {}
            if any(each.active and each.probability for each in given.values()):
                return True
    return False


def queue(
    db: Db, rater_id: str, *, start: str | None = None, most: int | None = None
) -> dict[str, Placing] | None:
    """A person's items in their own order, done or not. None when nothing is assigned to anyone.

    It may be cut down to no more than `most`, and to those from `start` on.
    """
    if not exist(db):
        return None
    c, ids, placing = assignment.c, raters.ids_of(db, rater_id), cache(Placing)
    theirs = _run_from(db, ids, start, most) if start else _whole_queue(db, ids)
    query = select(c.item_id, func.substr(c.place, 1, 1), c.selection, c.probability).where(theirs, c.active)
    with db.execute(query.order_by(c.place, c.item_id).limit(most)) as result:
        rows = iter(result.cursor.fetchone, None)
        return {item_id: placing(part, why, chance) for item_id, part, why, chance in rows}


def _run_from(db: Db, rater_ids: Sequence[str], start: str, most: int | None) -> ColumnElement[bool]:
    """No index has the places, so finding more than `start` takes a pass over the table."""
    c, first = assignment.c, (assignment.c.item_id == start) & is_current_of(rater_ids)
    if most == 1 or (place := db.scalar(select(c.place).where(first, c.active))) is None:
        return first
    is_later = tuple_(c.place, c.item_id) >= (place, start)
    run = select(c.id).where(is_later, unindexed(c.rater_id).in_(rater_ids), c.active).correlate(None)
    return c.id.in_(run.order_by(c.place, c.item_id).limit(most)) & ~_is_replaced(rater_ids)


def _whole_queue(db: Db, rater_ids: Sequence[str]) -> ColumnElement[bool]:
    """As `is_current_of`, in the way that is quickest for all of the person's rows."""
    c = assignment.c
    counts = select(func.count(), func.count(c.item_id.distinct())).where(c.rater_id.in_(rater_ids))
    rows, item_count = db.execute(counts).one()
    is_long = rows * _ROWS_PER_LOOKUP > db.execute(select(func.count()).select_from(assignment)).scalar_one()
    theirs = (unindexed(c.rater_id) if is_long else c.rater_id).in_(rater_ids)
    return theirs if rows == item_count else theirs & ~_is_replaced(rater_ids)


def is_current_of(rater_ids: Sequence[str]) -> ColumnElement[bool]:
    """True of the current assignments of one person, who has these ids."""
    return assignment.c.rater_id.in_(rater_ids) & ~_is_replaced(rater_ids)


def _is_replaced(rater_ids: Sequence[str]) -> ColumnElement[bool]:
    c, later = assignment.c, _LATER.c
    is_later = tuple_(later.revision, later.id) > tuple_(c.revision, c.id)
    return exists().where(later.rater_id.in_(rater_ids), later.item_id == c.item_id, is_later)
