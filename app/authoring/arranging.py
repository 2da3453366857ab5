"""Moving, retiring and restoring a task or a test."""

from contextlib import suppress

from ...judge.authoring import WRITTEN
from ...judge.errors import ProofdeskError
from ...judge.records import Check, Task
from ...storage.queries import arrangement, facts, replacing
from ...storage.queries.study_keys import require_study
from ...storage.rows import Db
from ...storage.store import Store
from ...storage.withdrawal import marks
from ..outline.items import complete_items, lacks_a_page
from ..outline.tasks import read_outline
from .change import TasksChange


def move(db: Db, case: Task | Check, *, to: int | None = None, by: int = 0) -> None:
    """`to` is its place among its siblings, counted from 1. Its name stays."""
    require_study(db, "change its tasks")
    study = read_outline(db)
    if (entry := study.holding(case)) is None:
        raise ProofdeskError("That task has been retired.")
    siblings: list[Task | Check] = (
        [*entry.tests] if isinstance(case, Check) else [e.task for e in study.tasks]
    )
    ids = [each.id for each in siblings]
    if case.id not in ids:
        raise ProofdeskError("That test has been retired.")
    if to is not None and not 1 <= to <= len(ids):
        raise ProofdeskError(f"There is no place {to}. They go from 1 to {len(ids)}.")
    now = ids.index(case.id)
    siblings.insert(max(0, now + by) if to is None else to - 1, siblings.pop(now))
    arrangement.put_in_order(db, siblings)


class _RehearsedError(Exception):
    """Rolls a rehearsal back."""


def preview_retiring(store: Store, case: Task | Check, *, undo: bool = False) -> TasksChange:
    """The change is made and rolled back, because what is retired can be read only once it is restored."""
    with suppress(_RehearsedError), store.write() as db:
        change = retire(db, case, undo=undo)
        raise _RehearsedError
    return change


def retire(db: Db, case: Task | Check, *, undo: bool = False) -> TasksChange:
    """Its items and their answers leave every queue and figure. With `undo` they return."""
    require_study(db, "change its tasks")
    task_id = case.task_id if isinstance(case, Check) else case.id
    before = _answers_by_item(db, task_id)
    if isinstance(case, Check) and _follows_its_tests(db, case):
        facts.revise(db, task_id, WRITTEN, True)
    (marks.restore if undo else marks.withdraw)(db, [case.id])
    complete_items(db)
    after = _answers_by_item(db, task_id)
    added, retired = after.keys() - before.keys(), before.keys() - after.keys()
    return TasksChange(
        items_added=len(added),
        items_retired=len(retired),
        answers_retired=sum(before[each] for each in retired),
        answers_restored=sum(after[each] for each in added),
        notes=["A task without tests is graded as a whole."] if added and not undo else [],
    )


def _follows_its_tests(db: Db, test: Check) -> bool:
    entry = read_outline(db).holding(test)
    return bool(entry and entry.is_own and not lacks_a_page(db, entry))


def _answers_by_item(db: Db, task_id: str) -> dict[str, int]:
    return {each.id: replacing.count_answers(db, [each.id]) for each in replacing.items_of(db, [task_id])}
