"""Importing into a project that has withdrawn something of the same name."""

import re
from itertools import count

from ...judge.facts import SITE, Fact
from ...judge.imports import IN_PLACE_OF
from ...judge.records import Attempt, Check, System, Task, case_name
from ...judge.spelling import name_key
from ...judge.wording import counted
from ...storage.formats.bundles import Bundle
from ...storage.queries import facts
from ...storage.rows import Db, get_many
from ...storage.withdrawal import marks
from ...storage.withdrawal.ledger import has_marks
from ...storage.withdrawal.names import names


class WithdrawnNames:
    """Of what is withdrawn by name. A file that has them must not bring it back as something new."""

    def __init__(self, db: Db) -> None:
        systems = names(db, System, withdrawn=True)
        self._system_ids, self._systems = set(systems), {each.name for each in systems.values()}
        self._in_use = set(facts.system_names(db).values()) if self._system_ids else set()
        self._tasks = {name_key(each.name) for each in names(db, Task, withdrawn=True).values()}
        checks = marks.withdrawn(db, Check)
        keys = {each.id: each.key for each in get_many(db, Task, (c.task_id for c in checks)).values()}
        self._cases = {name_key(case_name(keys[c.task_id], c.position)) for c in checks if c.task_id in keys}

    def has_system(self, name: str) -> bool:
        return name not in self._in_use and (name in self._systems or System.of(name).id in self._system_ids)

    def has_item(self, name: str, system: str) -> bool:
        """`name` is one that a labels table gives, such as `shop_2@3|model-a`."""
        if not (self._system_ids or self._tasks or self._cases):
            return False
        case, *systems = name.split("|")
        case = re.sub(r"@\d+$", "", case)
        tasks = {name_key(case), name_key(re.sub(r"_\d+$", "", case))}
        return (
            bool(tasks & self._tasks)
            or name_key(case) in self._cases
            or any(map(self.has_system, [system, *systems]))
        )


class AfterWithdrawal:
    """An attempt is known by its system and task, but must not inherit the answers to a withdrawn one."""

    def __init__(self, db: Db) -> None:
        self._has_withdrawn = has_marks(db)
        self.names = WithdrawnNames(db)
        self._task_ids = {each.id for each in marks.withdrawn(db, Task)}
        self._runs: dict[str, str] = dict(facts.values(db, IN_PLACE_OF).values())
        """By the id of a withdrawn attempt, the `run` of the one that took its place."""
        self._stated: dict[str, Fact] = {}
        self._tasks_met: set[str] = set()

    @property
    def matters(self) -> bool:
        return self._has_withdrawn or bool(self._runs)

    def place(self, db: Db, bundle: Bundle) -> None:
        """The same attempt comes back with its answers. Another one gets ids of its own."""
        first_id, first_run = bundle.attempt.id, bundle.run
        if bundle.task.id in self._task_ids:
            self._tasks_met.add(bundle.task.key)
        if first_id in self._runs:
            _move_to_run(bundle, self._runs[first_id])
        for number in count(1):
            if not _differs_from_withdrawn(db, bundle):
                break
            _move_to_run(bundle, f"{first_run}\nin place of {number}")
        if bundle.attempt.id != first_id:
            self._stated[bundle.attempt.id] = Fact.of(bundle.attempt.id, IN_PLACE_OF, [first_id, bundle.run])

    def records_for(self, bundle: Bundle) -> list[Fact]:
        return [stated] if (stated := self._stated.pop(bundle.attempt.id, None)) else []

    def notes(self) -> list[str]:
        if not (keys := self._tasks_met):
            return []
        return [
            f"This study has withdrawn {counted(len(keys), 'task')} of this run, such as {min(keys)}. What "
            "the run has for such a task is stored, and counts once the task is restored."
        ]


def _differs_from_withdrawn(db: Db, bundle: Bundle) -> bool:
    if not marks.withdrawn_among(db, Attempt, [bundle.attempt.id]):
        return False
    site_id = marks.withdrawn_facts(db, SITE, [bundle.attempt.id]).get(bundle.attempt.id)
    turns = [turn for case in bundle.cases for turn in case.turns]
    return site_id not in (None, bundle.site_id) or marks.differ_from_withdrawn(db, turns)


def _move_to_run(bundle: Bundle, run: str) -> None:
    bundle.run = run
    bundle.move_to(bundle.task)
