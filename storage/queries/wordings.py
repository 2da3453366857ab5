"""The wordings that tasks and tests have had."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from sqlalchemy import select

from ...judge.corrections import CORRECTED, Wording, standing
from ...judge.facts import Fact
from ...judge.records import Check, Task
from ..rows import Db, batches, from_row
from ..tables.evidence import attempt, check, fact, item, task
from . import facts


@dataclass(slots=True)
class StoredCase:
    """A task or check as it was first stored, and what has become of it."""

    record: Task | Check
    corrections: Sequence[Fact]
    """Those that have not been undone, oldest first."""
    tried_by: set[tuple[str, str | None]] = field(default_factory=set)
    """The benchmark and system id of its items."""
    checks: list["StoredCase"] = field(default_factory=list)

    @property
    def wordings(self) -> list[Wording]:
        """The last is the current one."""
        return [Wording.of(self.record), *(Wording.stated_in(each) for each in self.corrections)]


def of_case(db: Db, case: Task | Check) -> StoredCase:
    """With neither its checks nor who tried it."""
    table = task if isinstance(case, Task) else check
    stored = from_row(type(case), db.execute(select(table).where(table.c.id == case.id)).one())
    return StoredCase(stored, standing(facts.history(db, case.id, CORRECTED)))


def standing_corrections(db: Db) -> dict[str, list[Fact]]:
    """By the id of each record that has any, those that have not been undone, oldest first."""
    histories: dict[str, list[Fact]] = defaultdict(list)
    query = select(fact).where(fact.c.key == CORRECTED.name).order_by(fact.c.revision, fact.c.id)
    for row in db.execute(query):
        histories[row.subject].append(from_row(Fact, row))
    return {subject: left for subject, history in histories.items() if (left := standing(history))}


def tasks_with_keys(db: Db, keys: Collection[str]) -> list[StoredCase]:
    corrections = standing_corrections(db)

    def cases(records: Iterable[Task | Check]) -> dict[str, StoredCase]:
        return {each.id: StoredCase(each, corrections.get(each.id, [])) for each in records}

    ids = [task_id for task_id, key in db.execute(select(task.c.id, task.c.key)) if key in keys]
    if not ids:
        return []
    tasks: dict[str, StoredCase] = {}
    checks: dict[str, StoredCase] = {}
    for some in batches(sorted(ids)):
        tasks |= cases(from_row(Task, row) for row in db.execute(select(task).where(task.c.id.in_(some))))
        rows = db.execute(select(check).where(check.c.task_id.in_(some)).order_by(check.c.position)).all()
        checks |= cases(from_row(Check, row) for row in rows)
        for row in rows:
            tasks[row.task_id].checks.append(checks[row.id])
        tried = select(item.c.task_id, item.c.check_id, item.c.benchmark, attempt.c.system_id)
        tried = tried.join(attempt, attempt.c.id == item.c.attempt_id).where(attempt.c.task_id.in_(some))
        for task_id, check_id, benchmark, system_id in db.execute(tried):
            for case in filter(None, (tasks.get(task_id), checks.get(check_id))):
                case.tried_by.add((benchmark, system_id))
    return list(tasks.values())
