"""Finding items. Nothing here reads a picture, so it stays quick on a project of any size."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Select, and_, func, literal, or_, select, tuple_, union

from ...judge.corrections import CORRECTED
from ...judge.facts import CATEGORY, NOT_RUN, SITE
from ...judge.records import Level
from ..rows import Db, batches
from ..tables.answers import judgment
from ..tables.evidence import attempt, check, fact, item, task, turn
from ..tables.workspace import draft
from . import facts, judgments, raters
from .arrangement import arranged, places
from .in_use import IN_USE

Kind = tuple[str, Level]
"""A benchmark and a level, which together decide an item's questions."""
Needs = Mapping[Kind, Sequence[str]]
"""The ids of the questions that must be answered for an item of each kind to be done."""
_MANY = 2**31 - 1
_WORTH_A_PASS = 20_000
"""For more items than this, reading every id is usually quicker than looking each up."""


@dataclass(frozen=True, slots=True)
class TurnSummary:
    """An item's turns at a glance."""

    length: int
    screenshot_id: str | None
    """The last turn's screenshot."""


def are_over(db: Db, count: int) -> bool:
    """Whether the project has more items than that. The rest are not counted."""
    return db.scalar(select(item.c.id).offset(count).limit(1)) is not None


def of_kinds(db: Db, kinds: Sequence[Kind], *, among: Sequence[str] | None = None) -> list[str]:
    """The ids of the items of these kinds, in the project's order or in that of `among`."""
    if among is None:
        return search(db, kinds)
    return list(filter(_having_kinds(db, kinds, among, IN_USE).__contains__, dict.fromkeys(among)))


def search(db: Db, kinds: Sequence[Kind], *, start: str | None = None, most: int | None = None) -> list[str]:
    """The items of these kinds that are in use, in the project's order: all, or `most`, from `start` on."""
    if not places(db):
        return by_sort_key(db, kinds, start=start, most=most)
    return run_of(arranged(db, by_sort_key(db, kinds)), start, most)


def by_sort_key(
    db: Db, kinds: Sequence[Kind], *, start: str | None = None, most: int | None = None
) -> list[str]:
    """As `search`, but whatever order people have given tasks and tests. Finding a few is always quick."""
    query = _every(kinds).where(IN_USE).order_by(item.c.sort_key, item.c.id).limit(most)
    if start:
        sort_key = db.scalar(select(item.c.sort_key).where(item.c.id == start))
        query = query.where(tuple_(item.c.sort_key, item.c.id) >= (sort_key, start))
    return _ids(db, query)


def run_of(item_ids: Sequence[str], start: str | None, most: int | None) -> list[str]:
    """Up to `most` of them, from `start` on. There are none if it is not among them."""
    if start and start not in item_ids:
        return []
    return list(item_ids[item_ids.index(start) if start else 0 :][:most])


def in_category(db: Db, category: str) -> set[str]:
    given = select(fact.c.subject).where(fact.c.key == CATEGORY.name, fact.c.value == category, facts.CURRENT)
    changed = _corrected_categories(db)
    joined = [case_id for case_id, now in changed.items() if now == category]
    of_task, of_check = (
        or_(and_(case.c.category == category, case.c.id.not_in(changed)), case.c.id.in_(joined))
        for case in (task, check)
    )
    ways = (
        item.c.task_id.in_(select(task.c.id).where(of_task)),
        item.c.check_id.in_(select(check.c.id).where(of_check)),
        item.c.id.in_(given),
    )
    # A query each: under an OR, PostgreSQL reads a long list again for every item.
    return {item_id for way in ways for item_id in _ids(db, select(item.c.id).where(way))}


def of_systems(db: Db, system_ids: Iterable[str]) -> set[str]:
    theirs = select(attempt.c.id).where(attempt.c.system_id.in_(list(system_ids)))
    return set(_ids(db, select(item.c.id).where(item.c.attempt_id.in_(theirs))))


def of_attempts(db: Db, attempt_ids: Iterable[str]) -> set[str]:
    queries = (select(item.c.id).where(item.c.attempt_id.in_(some)) for some in batches(attempt_ids))
    return {item_id for query in queries for item_id in _ids(db, query)}


def with_turns(db: Db, least: int | None, most: int | None) -> set[str]:
    """Items whose attempt, or whose test case's trace, has so many turns."""
    own = (turn.c.attempt_id == item.c.attempt_id, turn.c.check_id.is_not_distinct_from(item.c.check_id))
    length = select(func.count()).where(*own).scalar_subquery()
    return set(_ids(db, select(item.c.id).where(length.between(least or 0, _MANY if most is None else most))))


def done(db: Db, rater_id: str, needs: Needs, *, among: Sequence[str] | None = None) -> set[str]:
    """Items that the rater has answered, or said that they cannot judge: all, or those `among` a few."""
    found: set[str] = set()
    for (benchmark, level), question_ids in needs.items():
        is_of_kind = (item.c.benchmark == benchmark) & (item.c.level == level)
        if db.scalar(select(item.c.id).where(is_of_kind).limit(1)) is not None:
            settled = set.intersection(*(_settled(db, rater_id, each, among) for each in question_ids))
            if len(settled) > _WORTH_A_PASS:  # the items of other kinds are usually the fewer
                found |= settled.difference(_ids(db, select(item.c.id).where(~is_of_kind)))
            else:
                found |= _having_kinds(db, [(benchmark, level)], settled)
    return found


def _settled(db: Db, rater_id: str, question_id: str, among: Sequence[str] | None) -> set[str]:
    """Which revision is current is looked up only where some revision is no answer, as that is slow."""
    c, settling, sure = judgment.c, ("answered", "abstained"), set[str]()
    if among is None:
        own = select(c.item_id).where(
            c.rater_id.in_(raters.ids_of(db, rater_id)), c.question_id == question_id
        )
        among = _ids(db, own.where(c.status.not_in(settling)))
        sure = set(_ids(db, own)).difference(among)
    current = judgments.current(db, among, rater_id=rater_id).values()
    return sure | {
        each.item_id for each in current if each.question_id == question_id and each.status in settling
    }


def answered(db: Db, rater_id: str, value: object) -> set[str]:
    return set(db.scalars(_mine(rater_id).where(judgment.c.value == value)))


def abstained(db: Db, rater_id: str) -> set[str]:
    return set(db.scalars(_mine(rater_id).where(judgment.c.status == "abstained")))


def disputed(db: Db, question_ids: Iterable[str], *, with_models: bool) -> set[str]:
    """Items on which two raters' current answers to one of these questions differ."""
    query = select(judgment.c.item_id).where(
        judgment.c.question_id.in_(list(question_ids)), judgment.c.status == "answered", judgments.CURRENT
    )
    if not with_models:
        query = query.where(judgment.c.rater_id.in_(raters.PEOPLE))
    query = query.group_by(judgment.c.item_id, judgment.c.question_id)
    return set(db.scalars(query.having(func.min(judgment.c.value) != func.max(judgment.c.value))))


def drafted(db: Db, rater_id: str) -> set[str]:
    return set(db.scalars(select(draft.c.item_id).where(draft.c.rater_id == rater_id)))


def categories(db: Db) -> list[str]:
    changed = _corrected_categories(db)
    stated = db.scalars(union(*(select(c.c.category).where(c.c.id.not_in(changed)) for c in (task, check))))
    return sorted({*stated, *changed.values(), *facts.values(db, CATEGORY).values()} - {""})


def any_evidence(db: Db) -> bool:
    """Whether there is a turn, a page, or a reason for having neither. A table of labels brings none."""
    stated = select(fact.c.id).where(fact.c.key.in_((SITE.name, NOT_RUN.name)))
    return any(db.scalar(query.limit(1)) for query in (select(turn.c.id), stated))


def any_instruction(db: Db) -> bool:
    return any(db.scalar(select(c.c.id).where(c.c.instruction != "").limit(1)) for c in (task, check))


def tracks(db: Db, attempt_ids: Iterable[str | None]) -> dict[tuple[str | None, str | None], TurnSummary]:
    """A summary of the turns, by attempt and check."""
    found: dict[tuple[str | None, str | None], TurnSummary] = {}
    query = select(turn.c.attempt_id, turn.c.check_id, turn.c.screenshot_id).order_by(turn.c.position)
    for some in batches(attempt_ids):
        for attempt_id, check_id, screenshot_id in db.execute(query.where(turn.c.attempt_id.in_(some))):
            so_far = found.get((attempt_id, check_id), TurnSummary(0, None))
            found[attempt_id, check_id] = TurnSummary(
                so_far.length + 1, screenshot_id or so_far.screenshot_id
            )
    return found


def _corrected_categories(db: Db) -> dict[str, str]:
    """By the id of a task or test."""
    return {
        each: said["category"] for each, said in facts.values(db, CORRECTED).items() if "category" in said
    }


def _mine(rater_id: str) -> Select[str]:
    return select(judgment.c.item_id).where(
        judgment.c.rater_id.in_(raters.ids_like(literal(rater_id))), judgments.CURRENT
    )


def _every(kinds: Sequence[Kind]) -> Select[str]:
    # Joined into one value so that the planner walks the index that has the order, and sorts nothing.
    kind = item.c.level + ":" + item.c.benchmark
    return select(item.c.id).where(kind.in_([f"{level}:{benchmark}" for benchmark, level in kinds]))


def _having_kinds(
    db: Db, kinds: Sequence[Kind], among: Collection[str], *where: ColumnElement[bool]
) -> set[str]:
    """Those of `among` that are of these kinds."""
    query = _every(kinds).where(*where)
    if len(among) > _WORTH_A_PASS:
        wanted = set(among)
        with db.execute(query) as result:
            return {item_id for (item_id,) in iter(result.cursor.fetchone, None) if item_id in wanted}
    return {item_id for some in batches(among) for item_id in _ids(db, query.where(item.c.id.in_(some)))}


def _ids(db: Db, query: Select[str]) -> list[str]:
    # The driver's own tuples: wrapping 100,000 of them as rows would take longer than the query.
    with db.execute(query) as result:
        return [item_id for (item_id,) in result.cursor.fetchall()]
