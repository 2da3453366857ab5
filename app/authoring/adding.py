"""Adding tasks and tests. The change is worked out first, so that it can be shown before it is made."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace

from ...judge.authoring import OWN_BENCHMARK, WRITTEN
from ...judge.corrections import Wording
from ...judge.errors import ProofdeskError
from ...judge.records import Check, Task
from ...judge.spelling import composed, name_key
from ...storage.formats.task_sheets import TaskLine
from ...storage.queries import arrangement, facts, replacing
from ...storage.queries.study_keys import require_study
from ...storage.rows import Db, append, rely_on
from ...storage.store import Store
from ...storage.withdrawal.ledger import has_marks
from ..corrections import cases
from ..outline.items import complete_items, lacks_a_page, own_protocol, plan_items
from ..outline.tasks import OutlinedTask, read_outline
from ..protocols import apply_protocol
from .change import TasksChange


def preview_lines(store: Store, lines: Iterable[TaskLine]) -> TasksChange:
    with store.read() as db:
        return Addition(db, lines).change


def add_lines(store: Store, lines: Iterable[TaskLine], *, source: str = "") -> TasksChange:
    """All or nothing. With a `source`, such as a sheet's name, it is listed as an import."""
    with store.importing("tasks", source) if source else nullcontext(), store.write() as db:
        addition = Addition(db, lines)
        addition.carry_out(db)
    complete_what_came_back(store)
    return addition.change


def complete_what_came_back(store: Store) -> None:
    """A withdrawn task that is added again brings its tests and attempts back, once the write has ended."""
    with store.read() as db:
        is_needed = has_marks(db)
    if is_needed:
        store.transact(complete_items)


class Addition:
    """Making one only reads."""

    def __init__(self, db: Db, lines: Iterable[TaskLine]) -> None:
        require_study(db, "change its tasks")
        self._outline = outline = read_outline(db)
        self._new_tasks: list[Task] = []
        self._new_tests: list[Check] = []
        self._instructions: dict[str, Wording] = {}
        self._notes: list[str] = []
        self._named: list[Task] = []
        self._repeated: list[Check] = []
        by_task: dict[str, list[TaskLine]] = {}
        for line in lines:
            found = outline.find(line.task)
            by_task.setdefault(found.task.id if found else name_key(line.task), []).append(line)
        self.tasks = [grown for some in by_task.values() if (grown := self._grown(db, some))]
        self._items = plan_items(db, self.tasks)
        self.change = TasksChange(
            len(self._new_tasks),
            len(self._new_tests),
            len(self._instructions),
            len(self._items.added),
            self._items.without_page,
            len(self._items.retired),
            replacing.count_answers(db, self._items.retired),
            already_there=len(self._repeated),
            notes=self._notes,
        )

    def carry_out(self, db: Db) -> None:
        new_ids = {each.id for each in self._new_tasks}
        attempts = (each for entry in self.tasks if entry.task.id in new_ids for each in entry.attempts)
        append(db, [*self._new_tasks, *self._new_tests, *attempts])
        rely_on_tasks(db, self._named)
        rely_on(db, Check, (each.id for each in self._repeated))
        for task_id, wording in self._instructions.items():
            cases.correct(db, task_id, wording, "keep")
        for entry in self.tasks:
            facts.revise(db, entry.task.id, WRITTEN, True)
            arrangement.put_in_order(db, entry.tests)
        if self._new_tasks:
            arrangement.put_in_order(db, [*(each.task for each in self._outline.tasks), *self._new_tasks])
        self._items.carry_out(db)
        if self.tasks:
            apply_protocol(db, OWN_BENCHMARK, own_protocol(db))

    def _grown(self, db: Db, lines: Sequence[TaskLine]) -> OutlinedTask | None:
        """The lines' task as it will be, or None if it gains no item or test."""
        name = " ".join(composed(lines[0].task).split())
        instruction = next((each.instruction.strip() for each in lines if each.instruction.strip()), "")
        if not name:
            raise ProofdeskError("A task needs a name.")
        if is_known := self._outline.find(name) is not None:
            entry = self._outline.own_task(name)
            self._named.append(entry.task)
            self._offer_instruction(entry, instruction)
        elif any(name_key(each.key) == name_key(name) for each in self._outline.retired_tasks):
            self._notes.append(f"“{name}” is retired, and is left out. Restore it, or use another name.")
            return None
        else:
            self._new_tasks.append(task := Task.of(name, instruction))
            entry = OutlinedTask(task, OWN_BENCHMARK)
            entry = replace(entry, attempts=self._outline.absent_attempts(entry))
        before = len(entry.tests)
        for line in lines:
            entry = self._with_test(entry, line)
        if is_known and len(entry.tests) == before:
            return None
        if is_known and lacks_a_page(db, entry):
            raise ProofdeskError(
                f"“{name}” was imported without its pages, so there is none to try a test on."
            )
        return entry

    def _offer_instruction(self, entry: OutlinedTask, instruction: str) -> None:
        """One that is there is only changed by a correction, which asks about the answers."""
        now = Wording.of(entry.task)
        if instruction and not now.instruction:
            self._instructions[entry.task.id] = replace(now, instruction=instruction)
        elif instruction and replace(now, instruction=instruction).gist != now.gist:
            self._notes.append(f"“{entry.name}” keeps the instruction that it has. Edit it to change that.")

    def _with_test(self, entry: OutlinedTask, line: TaskLine) -> OutlinedTask:
        said = Wording(line.test.strip(), line.expected.strip(), line.category.strip())
        if not said.instruction:
            if said.expected:
                raise ProofdeskError(f"A test of “{entry.name}” has an expected result, but nothing to do.")
            return entry
        if same := [each for each in entry.tests if _is_worded(entry.task, each, said)]:
            self._repeated.append(same[0])
            return entry
        if retired := [each for each in entry.retired_tests if _is_worded(entry.task, each, said)]:
            self._notes.append(
                f"{entry.name_of(retired[0])} is retired, and is left out. You can restore it."
            )
            return entry
        for each in entry.tests:
            if Wording.of(each).gist[0] == said.gist[0] and each not in self._new_tests:
                self._notes.append(
                    f"{entry.name_of(each)} has the same steps and another expected result, and stays. "
                    "To correct it, edit it instead."
                )
        position = max((each.position for each in (*entry.tests, *entry.retired_tests)), default=-1) + 1
        details = {"drafted_by": line.drafted_by} if line.drafted_by else {}
        test = Check.of(
            entry.task,
            position,
            said.instruction,
            expected=said.expected,
            category=said.category,
            details=details,
        )
        self._new_tests.append(test)
        return replace(entry, tests=[*entry.tests, test])


def rely_on_tasks(db: Db, tasks: Sequence[Task]) -> None:
    """The import under way has these too, so they stay when the one that added them is withdrawn."""
    rely_on(db, Task, (each.id for each in tasks))
    facts.rely_on_current(db, [WRITTEN], (each.id for each in tasks))


def _is_worded(task: Task, test: Check, said: Wording) -> bool:
    """Now, or before it was corrected."""
    first_id = Check.of(task, test.position, said.instruction, expected=said.expected).id
    return Wording.of(test).gist == said.gist or test.id == first_id
