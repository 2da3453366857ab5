"""What a project already holds of the records that an import brings."""

from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import exists, select

from ...judge.facts import NAME, NOT_RUN, SOURCE
from ...judge.judgments import Cell, Judgment
from ...judge.records import Attempt, Check, Item, System, Task, Turn
from ..rows import Db, batches, from_row, get_many, is_among, rely_on
from ..tables.answers import judgment, rater
from ..tables.evidence import attempt, fact, item, task, turn
from ..tables.teams import ruling
from ..tables.withdrawal import TWINS
from . import facts
from .in_use import IN_USE

_IS_PLACEHOLDER = (
    (task.c.instruction == "")
    & item.c.id.in_(select(fact.c.subject).where(fact.c.key == NOT_RUN.name))
    & ~exists().where(turn.c.attempt_id == item.c.attempt_id)
)


def tracks(db: Db, attempt_ids: Iterable[str]) -> dict[tuple[str, str | None], list[Turn]]:
    """The turns in order, by attempt and check."""
    found: dict[tuple[str, str | None], list[Turn]] = defaultdict(list)
    for some in batches(attempt_ids):
        for row in db.execute(select(turn).where(turn.c.attempt_id.in_(some)).order_by(turn.c.position)):
            found[row.attempt_id, row.check_id].append(from_row(Turn, row))
    return dict(found)


def attempted_tasks(db: Db, system_ids: Iterable[str]) -> dict[tuple[str, str], dict[str, str]]:
    """The tasks that these systems attempted: by system id and task key, the task's id in each benchmark."""
    query = select(attempt.c.system_id, task.c.key, item.c.benchmark, task.c.id).distinct()
    query = query.join(task, task.c.id == attempt.c.task_id).join(item, item.c.attempt_id == attempt.c.id)
    query = query.where(~_IS_PLACEHOLDER)
    found: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for some in batches(system_ids):
        for system_id, key, benchmark, task_id in db.execute(query.where(attempt.c.system_id.in_(some))):
            found[system_id, key][benchmark] = task_id
    return dict(found)


def placeholder_ids(db: Db) -> set[str]:
    """Of the items that never ran, and have no instruction."""
    query = select(item.c.id).join(task, task.c.id == item.c.task_id)
    return set(db.scalars(query.where(_IS_PLACEHOLDER, IN_USE)))


def tasks_called(db: Db, benchmark: str, key: str) -> list[Task]:
    """Those that have an instruction."""
    used = select(item.c.task_id).where(item.c.benchmark == benchmark)
    query = select(task).where(task.c.key == key, task.c.instruction != "", task.c.id.in_(used))
    return [from_row(Task, row) for row in db.execute(query)]


def histories(db: Db, item_ids: Iterable[str]) -> dict[Cell, list[Judgment]]:
    """The revisions of every cell of these items, oldest first."""
    found: dict[Cell, list[Judgment]] = defaultdict(list)
    query = select(judgment).where(is_among(db, judgment.c.item_id, item_ids))
    for row in db.execute(query.order_by(judgment.c.revision, judgment.c.id)):
        each = from_row(Judgment, row)
        found[each.cell].append(each)
    return dict(found)


def last_of_withdrawn_raters(db: Db, item_ids: Iterable[str]) -> dict[Cell, list[Judgment]]:
    """For each of their cells of these items, the last revision that was given in Proofdesk."""
    twin = TWINS[judgment]
    theirs = twin.c.rater_id.in_(select(TWINS[rater].c.id)) & twin.c.created_ms.is_not(None)
    query = select(twin).where(is_among(db, twin.c.item_id, item_ids), theirs)
    found = (from_row(Judgment, row) for row in db.execute(query.order_by(twin.c.revision, twin.c.id)))
    return {each.cell: [each] for each in found}


def rely_on_items(db: Db, item_ids: Iterable[str]) -> None:
    """A file of answers would have made these items itself, had an earlier one not."""
    items = get_many(db, Item, item_ids).values()
    attempts = get_many(db, Attempt, (each.attempt_id for each in items)).values()
    ids: dict[type, list[str | None]] = {
        Item: [each.id for each in items],
        Task: [each.task_id for each in items],
        Check: [each.check_id for each in items],
        Attempt: [each.id for each in attempts],
        System: [each.system_id for each in attempts],
        Turn: [one.id for track in tracks(db, (each.id for each in attempts)).values() for one in track],
    }
    for kind, some in ids.items():
        rely_on(db, kind, filter(None, some))
    facts.rely_on_current(db, (NAME, SOURCE), [*ids[Item], *ids[System]])


def raters_who_only_ruled(db: Db) -> list[str]:
    """The ids of those who have imported rulings, which have no time, and no judgment."""
    ruled = select(ruling.c.rater_id).where(ruling.c.created_ms == 0).distinct()
    answers = select(judgment.c.id).limit(1)
    return [
        each for each in db.scalars(ruled).all() if not db.scalar(answers.where(judgment.c.rater_id == each))
    ]


def items_with_turns(db: Db, benchmark: str) -> set[str]:
    query = select(item.c.id).where(item.c.benchmark == benchmark)
    return set(db.scalars(query.where(item.c.attempt_id.in_(select(turn.c.attempt_id)))))
