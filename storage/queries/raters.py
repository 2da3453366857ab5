"""Who a name or an id stands for, once raters have been renamed, merged or given another kind."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import ColumnElement, Select, Text, func, intersect, or_, select, type_coerce

from ...judge.corrections import CORRECTED, MERGED_INTO
from ...judge.judgments import Rater, RaterKind
from ...judge.spelling import name_key
from ..rows import Db, corrected, from_row, get
from ..tables.answers import judgment, rater
from ..tables.evidence import fact
from . import facts

_SAID = type_coerce(fact.c.value, Text)
_KEPT = func.substr(_SAID, 2, 32)
_IS_MERGE = (fact.c.key == MERGED_INTO.name, _SAID != "null", facts.CURRENT)
ANY_MERGED = select(fact.c.id).where(*_IS_MERGE).correlate(None).exists()
"""A database works this out once for a whole query."""


def _made(kind: RaterKind) -> Select[str]:
    is_kind = _SAID.like(f'{{"kind":"{kind}"%')
    return select(fact.c.subject).where(fact.c.key == CORRECTED.name, is_kind, facts.CURRENT)


PEOPLE = select(rater.c.id).where(
    or_(rater.c.kind == "human", rater.c.id.in_(_made("human"))), rater.c.id.not_in(_made("model"))
)


def _counted_as(rater_id: ColumnElement[str]) -> ColumnElement[str]:
    """In SQL, the id of the rater that this one has been merged into, or else their own."""
    kept = select(_KEPT).where(fact.c.subject == rater_id, *_IS_MERGE).correlate_except(fact)
    return func.coalesce(kept.scalar_subquery(), rater_id)


def are_one(first: ColumnElement[str], second: ColumnElement[str]) -> ColumnElement[bool]:
    """In SQL, whether two ids count as one rater. Merging points each id straight at the kept one."""
    return or_(_counted_as(first).in_([second, _counted_as(second)]), _counted_as(second) == first)


def ids_like(rater_id: ColumnElement[str]) -> Select[str]:
    """`ids_of`, in SQL."""
    other = rater.alias()
    return select(other.c.id).where(are_one(other.c.id, rater_id))


def merged(db: Db) -> dict[str, str]:
    """By the id of each rater who counts as another, that one's id.

    Copies that merged two raters in opposite directions leave a circle, of which the lowest id is kept.
    """
    into, found = facts.values(db, MERGED_INTO), {}
    for start in into:
        path = [start]
        while (step := into.get(path[-1])) and step not in path:
            path.append(step)
        kept = min(path[path.index(step) :]) if step else path[-1]
        if kept != start and get(db, Rater, kept) is not None:
            found[start] = kept
    return found


def places(db: Db, rater_ids: Sequence[str]) -> dict[str, int]:
    """The position of each of these ids, which is also that of any rater who has been merged into it."""
    found = {each: place for place, each in enumerate(rater_ids)}
    return found | {each: found[kept] for each, kept in merged(db).items() if kept in found}


def ids_of(db: Db, rater_id: str) -> list[str]:
    """The ids that count as one with this one. The first is the one that was kept."""
    into = merged(db)
    kept = into.get(rater_id, rater_id)
    return [kept, *sorted(each for each, other in into.items() if other == kept)]


def items_in_common(db: Db, *rater_ids: str) -> set[str]:
    """The items on which each of these raters has a judgment of any status."""
    queries = (
        select(judgment.c.item_id).where(judgment.c.rater_id.in_(ids_of(db, each))) for each in rater_ids
    )
    return set(db.scalars(intersect(*queries)))


def as_stored(db: Db) -> list[Rater]:
    """Every row, under the name and kind that it was first given."""
    return [from_row(Rater, row) for row in db.execute(select(rater).order_by(rater.c.id))]


def by_any_name(db: Db) -> dict[tuple[RaterKind, str], Rater]:
    """Each rater without settings, by every kind and name that they have had. Current names come first."""
    stored = [each for each in as_stored(db) if not each.settings]
    now, into = {each.id: each for each in corrected(db, stored)}, merged(db)
    changed = facts.revisions(db, CORRECTED, now)
    earlier = [
        replace(now[each], **said.value) for each in changed for said in facts.history(db, each, CORRECTED)
    ]
    current = sorted(now.values(), key=lambda each: each.id not in into)
    return {(each.kind, each.name): now[each.id] for each in (*earlier, *stored, *current)}


def called(db: Db, name: str) -> Rater:
    """The person who has or had this name, in this spelling or failing that another, or else a new one."""
    new = Rater.of("human", name)
    people = {said: each for (kind, said), each in by_any_name(db).items() if kind == "human"}
    alike = (people[each] for each in sorted(people) if name_key(each) == name_key(name))
    found = people.get(new.name) or next(alike, new)
    return get(db, Rater, merged(db).get(found.id)) or found
