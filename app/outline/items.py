"""Keeping items in step with tests: one for each attempt and test, or for the attempt if there is no test."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from ...judge.authoring import FROM_FOLDER, OWN_BENCHMARK, WRITTEN
from ...judge.corrections import REPLACED, UNASKED
from ...judge.facts import NOT_RUN, SITE
from ...judge.protocol import Protocol
from ...judge.records import Attempt, Item
from ...storage.formats.bundles import NO_TRACE
from ...storage.queries import asking_again, facts, in_use, levels, outline, protocols, replacing
from ...storage.rows import Db, append
from ...storage.withdrawal import marks
from .added_items import complete_levels
from .tasks import OutlinedTask, read_outline


@dataclass(slots=True)
class ItemPlan:
    added: list[Item] = field(default_factory=list)
    """New ones, and those that come back into use."""
    retired: list[str] = field(default_factory=list)
    not_run: dict[str, str | None] = field(default_factory=dict)
    """By item, the fact `NOT_RUN` where it has to be revised."""
    beside_tests: list[str] = field(default_factory=list)
    """Whole attempts that are items only because a question is asked of each."""
    new_beside_tests: list[Item] = field(default_factory=list)
    without_tests: list[str] = field(default_factory=list)

    @property
    def without_page(self) -> int:
        return sum(bool(self.not_run.get(each.id)) for each in self.added)

    def carry_out(self, db: Db) -> None:
        append(db, self.added)
        replacing.mark(db, facts.values(db, REPLACED, (each.id for each in self.added)), None)
        replacing.mark(db, self.retired, UNASKED)
        levels.mark_added(db, self.beside_tests)
        levels.mark_unless_counted(db, self.new_beside_tests)
        levels.mark_added(db, self.without_tests, is_added=False)
        for item_id, why in self.not_run.items():
            facts.revise(db, item_id, NOT_RUN, why)
        if self.added:
            asking_again.catch_up(db)


def own_protocol(db: Db) -> Protocol:
    return protocols.in_force(db).get(OWN_BENCHMARK) or Protocol.built_in(OWN_BENCHMARK)


def plan_items(db: Db, tasks: Sequence[OutlinedTask]) -> ItemPlan:
    """What the project needs if these tasks have these tests and attempts. It only reads."""
    plan, stored = ItemPlan(), _StoredItems(db, [each for entry in tasks for each in entry.attempts])
    asked = {question.per for question in own_protocol(db).questions.values()}
    for entry in tasks:
        wants_whole = "attempt" in asked or not entry.tests
        for attempt in (each for each in entry.attempts if not stored.ran_without_page([each])):
            wanted = [Item.of(OWN_BENCHMARK, entry.task, attempt, check=test) for test in entry.tests]
            wanted += [Item.of(OWN_BENCHMARK, entry.task, attempt)] if wants_whole else []
            stored.compare(attempt, wanted, plan)
    return plan


def complete_items(db: Db) -> None:
    """For tasks, tests, systems and questions that were added apart and meet, as in a restore or a merge."""
    _complete_tests(db)
    complete_levels(db)


def _complete_tests(db: Db) -> None:
    if not (written := facts.values(db, WRITTEN)):
        return
    study, from_folder, tasks = read_outline(db), facts.values(db, FROM_FOLDER), []
    for entry in (each for each in study.own_tasks if each.task.id in written):
        absent = {each.id: each for each in study.absent_attempts(entry) if each.system_id in from_folder}
        withdrawn = marks.withdrawn_among(db, Attempt, absent)  # their answers must not come back
        append(db, new := [each for each in absent.values() if each.id not in withdrawn])
        tasks.append(replace(entry, attempts=[*entry.attempts, *new]))
    plan_items(db, tasks).carry_out(db)


def lacks_a_page(db: Db, entry: OutlinedTask) -> bool:
    """Whether an imported attempt at it ran and left no page, so that a new test has nothing to try."""
    return _StoredItems(db, entry.attempts).ran_without_page(entry.attempts)


class _StoredItems:
    def __init__(self, db: Db, attempts: Sequence[Attempt]) -> None:
        ids = [each.id for each in attempts]
        items = [each for each in outline.items_of(db, ids) if each.benchmark == OWN_BENCHMARK]
        unused, aside = in_use.unused_ids(db), facts.values(db, REPLACED)
        self._sites, self._recorded = facts.values(db, SITE, ids), outline.recorded(db, ids)
        self._not_run = facts.values(db, NOT_RUN, (each.id for each in items))
        self._waiting = {(i.attempt_id, i.check_id): i for i in items if aside.get(i.id) == UNASKED}
        self._in_use: dict[str | None, dict[str | None, Item]] = defaultdict(dict)
        for each in items:
            if each.id not in unused:
                self._in_use[each.attempt_id][each.check_id] = each

    def ran_without_page(self, attempts: Iterable[Attempt]) -> bool:
        pageless = (each.id for each in attempts if each.id not in self._sites)
        return any(item.id not in self._not_run for each in pageless for item in self._in_use[each].values())

    def compare(self, attempt: Attempt, wanted: Sequence[Item], plan: ItemPlan) -> None:
        """The item of a whole attempt stays if it has recorded steps to show."""
        there, is_recorded = self._in_use[attempt.id], attempt.id in self._recorded
        usual = None if attempt.id in self._sites else NO_TRACE
        reasons = {self._not_run.get(each.id) for each in there.values()}
        shared = reasons.pop() if len(reasons) == 1 and reasons.isdisjoint({None, NO_TRACE}) else usual
        for each in wanted:
            if (item := there.get(each.check_id)) is None:
                plan.added.append(item := self._waiting.get((attempt.id, each.check_id), each))
                plan.not_run[item.id] = shared
            elif not is_recorded and self._not_run.get(item.id) in {None, NO_TRACE} - {usual}:
                plan.not_run[item.id] = usual
            if each.check_id is None and len(wanted) == 1:
                plan.without_tests.append(item.id)
            elif each.check_id is None and None not in there:
                plan.new_beside_tests.append(item)
            elif each.check_id is None and not is_recorded:
                plan.beside_tests.append(item.id)
        if None in there and not is_recorded and all(each.check_id for each in wanted):
            plan.retired.append(there[None].id)
