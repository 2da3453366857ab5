"""The items that a benchmark's attempts give rise to at each level."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import Text, exists, select, type_coerce

from ...judge.corrections import ADDED, REPLACED, UNASKED
from ...judge.facts import NOT_RUN, SITE, Fact
from ...judge.records import Attempt, Check, Item, Level, Task, Turn
from ..rows import Db, append, from_row, get_many, stored_ids
from ..tables.evidence import attempt, check, fact, item, turn
from . import facts, outline
from .in_use import IN_USE

_COMES_FROM: dict[Level, tuple[Level, ...]] = {
    "task": ("attempt", "check", "turn"),
    "attempt": ("check",),
    "turn": ("attempt", "check"),
}
"""For each level that a question can add, the levels of the items that it is added beside."""
IS_ADDED = exists().where(
    fact.c.subject == item.c.id,
    fact.c.key == ADDED.name,
    type_coerce(fact.c.value, Text) != "null",
    facts.CURRENT,
)


def added_ids(db: Db, among: Iterable[str] | None = None) -> set[str]:
    return set(facts.values(db, ADDED, among))


def mark_added(db: Db, item_ids: Sequence[str], *, is_added: bool = True) -> None:
    marked = added_ids(db, item_ids)
    changed = [each for each in item_ids if (each in marked) != is_added]
    before = facts.revisions(db, ADDED, changed)
    append(db, (Fact.of(each, ADDED, is_added or None, revision=before.get(each, 0) + 1) for each in changed))


def inherit_not_run(db: Db, new: Sequence[Item]) -> None:
    """An attempt that left no page, and none of whose tests ran, never ran as a whole either."""
    whole = {each.attempt_id: each.id for each in new if each.level == "attempt"}
    pageless = whole.keys() - facts.values(db, SITE, whole).keys()
    tests = [each for each in outline.items_of(db, filter(None, pageless)) if each.check_id]
    not_run, reasons = facts.values(db, NOT_RUN, (each.id for each in tests)), defaultdict(set)
    for each in tests:
        reasons[whole[each.attempt_id]].add(not_run.get(each.id))
    for item_id, (why, *others) in reasons.items():
        if why and not others:
            facts.revise(db, item_id, NOT_RUN, why)


def mark_like_others(db: Db, task_id: str, new: Sequence[Item]) -> None:
    """A new attempt's items are `ADDED` if those of the task's other attempts are."""
    query = select(item.c.benchmark, item.c.level).where(item.c.task_id == task_id, IS_ADDED)
    kinds = set(map(tuple, db.execute(query)))
    mark_added(db, [each.id for each in new if (each.benchmark, each.level) in kinds])


def mark_unless_counted(db: Db, new: Sequence[Item]) -> None:
    """Items beside a task's others that are not `ADDED`, as in a file of format 0001, stay like those."""
    new_ids, added = {each.id for each in new}, added_ids(db)
    counted: set[tuple[str, Level, str]] = set()
    for benchmark, level in {(each.benchmark, each.level) for each in new}:
        unmarked = set(made_by_questions(db, benchmark, level, is_asked=True)) - added - new_ids
        counted |= {(benchmark, level, each.task_id) for each in get_many(db, Item, unmarked).values()}
    mark_added(db, [each.id for each in new if (each.benchmark, each.level, each.task_id) not in counted])


def added_kinds(db: Db) -> set[tuple[str, Level]]:
    """The benchmarks and levels that have `ADDED` items, in use or not."""
    query = select(item.c.benchmark, item.c.level).distinct()
    marked = item.c.id.in_(select(fact.c.subject).where(fact.c.key == ADDED.name))
    return {(benchmark, level) for benchmark, level in db.execute(query.where(marked))}


def missing_items(db: Db, benchmark: str, level: Level) -> list[Item]:
    """The level's items that are not stored yet. Pairs are sampled, never listed whole, so there are none."""
    attempt_ids = select(item.c.attempt_id).where(item.c.benchmark == benchmark, IN_USE)
    task_ids = select(item.c.task_id).where(item.c.benchmark == benchmark, IN_USE)
    if level == "attempt":
        own = item.alias()
        of_own = (
            own.c.attempt_id == item.c.attempt_id,
            own.c.level + ":" + own.c.benchmark == f"{level}:{benchmark}",
        )
        attempt_ids = attempt_ids.where(item.c.level != level, ~exists().where(*of_own))
    attempts = {
        r.id: from_row(Attempt, r) for r in db.execute(select(attempt).where(attempt.c.id.in_(attempt_ids)))
    }
    tasks = get_many(
        db, Task, db.scalars(task_ids) if level == "task" else (a.task_id for a in attempts.values())
    )
    every: list[Item] = []
    if level == "task":
        every = [Item.of(benchmark, task) for task in tasks.values()]
    elif level == "attempt":
        every = [Item.of(benchmark, tasks[each.task_id], each) for each in attempts.values()]
    elif level == "check":
        checks = defaultdict(list)
        for row in db.execute(select(check).where(check.c.task_id.in_(task_ids))):
            checks[row.task_id].append(from_row(Check, row))
        every = [
            Item.of(benchmark, tasks[a.task_id], a, check=c)
            for a in attempts.values()
            for c in checks[a.task_id]
        ]
    elif level == "turn":
        for row in db.execute(
            select(turn).where(turn.c.attempt_id.in_(attempt_ids), turn.c.check_id.is_(None))
        ):
            owner = attempts[row.attempt_id]
            every.append(Item.of(benchmark, tasks[owner.task_id], owner, turn=from_row(Turn, row)))
    stored = stored_ids(db, Item, (each.id for each in every))
    return [each for each in every if each.id not in stored]


def made_by_questions(db: Db, benchmark: str, level: Level, *, is_asked: bool) -> list[str]:
    """The ids of the level's items in use that were added beside those that the runs came with.

    `is_asked` says that a question for every level remains, for which an attempt's own turns keep its item.
    """
    owner, ours = item.c.task_id if level == "task" else item.c.attempt_id, item.c.benchmark == benchmark
    of_others = select(owner).where(ours, item.c.level.in_(_COMES_FROM.get(level, ())), IN_USE)
    query = select(item.c.id).where(ours, item.c.level == level, IN_USE, owner.in_(of_others.correlate(None)))
    if level == "attempt" and is_asked:
        has_turns = exists().where(turn.c.attempt_id == item.c.attempt_id, turn.c.check_id.is_(None))
        query = query.where(IS_ADDED | ~has_turns)
    return list(db.scalars(query))


def left_behind(db: Db, benchmark: str, level: Level) -> list[str]:
    """The ids of the level's items that went with an earlier question."""
    aside = [each for each, why in facts.values(db, REPLACED).items() if why == UNASKED]
    found = get_many(db, Item, aside).values()
    return [each.id for each in found if (each.benchmark, each.level) == (benchmark, level)]
