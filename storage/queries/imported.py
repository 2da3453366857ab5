"""What a project already holds of the records that an import brings."""

from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import select

from ...judge.judgments import Cell, Judgment
from ...judge.records import Turn
from ..rows import Db, batches, from_row
from ..tables.answers import judgment
from ..tables.evidence import attempt, item, task, turn


def tracks(db: Db, attempt_ids: Iterable[str]) -> dict[tuple[str, str | None], list[Turn]]:
    """By attempt and check, each in order."""
    found: dict[tuple[str, str | None], list[Turn]] = defaultdict(list)
    for some in batches(attempt_ids):
        for row in db.execute(select(turn).where(turn.c.attempt_id.in_(some)).order_by(turn.c.position)):
            found[row.attempt_id, row.check_id].append(from_row(Turn, row))
    return dict(found)


def attempted_tasks(db: Db, system_ids: Iterable[str]) -> dict[tuple[str, str], dict[str, str]]:
    """By system id and task key: the task's id in each benchmark."""
    query = select(attempt.c.system_id, task.c.key, item.c.benchmark, task.c.id).distinct()
    query = query.join(task, task.c.id == attempt.c.task_id).join(item, item.c.attempt_id == attempt.c.id)
    found: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for some in batches(system_ids):
        for system_id, key, benchmark, task_id in db.execute(query.where(attempt.c.system_id.in_(some))):
            found[system_id, key][benchmark] = task_id
    return dict(found)


def histories(db: Db, item_ids: Iterable[str]) -> dict[Cell, list[Judgment]]:
    """Of every cell of these items, oldest first."""
    found: dict[Cell, list[Judgment]] = defaultdict(list)
    for some in batches(item_ids):
        query = select(judgment).where(judgment.c.item_id.in_(some))
        for row in db.execute(query.order_by(judgment.c.revision, judgment.c.id)):
            each = from_row(Judgment, row)
            found[each.cell].append(each)
    return dict(found)
