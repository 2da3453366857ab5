"""Knowing a system, a task or a test in the files again, although its name or wording has changed."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

from ...judge.corrections import AGAIN, AnswersChoice, Wording, without_spacing
from ...judge.records import MEDIA, Check, System, Task
from ...judge.wording import counted
from ...storage.formats.bundles import Bundle
from ...storage.formats.problems import Problem
from ...storage.queries import imported, replacing, systems, wordings
from ...storage.queries.wordings import StoredCase
from ...storage.rows import Db
from ..corrections import cases
from .placeholders import is_placeholder
from .report import ImportReport

_ALIKE = 0.7
"""The share of two texts that must match for one to be taken for a correction of the other."""


@dataclass(slots=True)
class _Differences:
    """How one attempt's files word its task and tests, by the ids that those have in the project."""

    new: dict[str, Wording] = field(default_factory=dict)
    outdated: dict[str, str] = field(default_factory=dict)
    """Of those in an earlier wording whose answers no longer hold, the correction that said so."""
    is_another_task: bool = False
    """Whether its instruction is unlike the stored one, so that only shared evidence can link the two."""


_NO_DIFFERENCES = _Differences()


class Rewordings:
    """`align` each attempt as it is read; then `settle` it, in the transaction that writes it."""

    def __init__(
        self, db: Db, task_keys: Collection[str], choice: AnswersChoice | None, report: ImportReport
    ) -> None:
        self._choice, self._report = choice, report
        self._system_ids = systems.ids_by_name(db, former_too=True)
        self._tasks: dict[str, list[StoredCase]] = defaultdict(list)
        stored = wordings.tasks_with_keys(db, task_keys)
        of_library = cases.library_task_ids(db, [each.record.id for each in stored])
        for each in stored:
            if isinstance(each.record, Task) and each.record.id not in of_library:
                self._tasks[each.record.key].append(each)
        self._stand_ins = _only_of_placeholders(db, stored)
        self._differences: dict[tuple[str, str], _Differences] = {}
        self._settled: dict[str, tuple[Wording, str]] = {}
        """By task or check, the wording that this import has met, and why it was refused if it was."""
        self._earlier: set[str] = set()
        self._twins: set[str] = set()

    def system_ids(self, name: str) -> list[str]:
        own = System.of(name).id
        return sorted(ids, key=lambda each: each != own) if (ids := self._system_ids.get(name)) else [own]

    def align(self, bundle: Bundle) -> Bundle:
        """Give it the ids of the system, task and tests that the project has for it."""
        known, ids = self._tasks.get(bundle.task.key, []), self.system_ids(bundle.system_name)
        if not known and ids[0] == bundle.system.id:
            return bundle
        tried = (each for each in ids if any((bundle.benchmark, each) in task.tried_by for task in known))
        system, found = System(next(tried, ids[0])), _Differences()
        task, checks = bundle.task, {}
        if stored := self._task_for(bundle, known, system.id):
            assert isinstance(stored.record, Task)
            task, now = stored.record, stored.wordings[-1]
            said = replace(now, instruction=bundle.task.instruction or now.instruction)
            self._compare(stored, said, found, is_task=True)
            if now.instruction and task.id in found.new:
                found.is_another_task = _likeness(now, said) < _ALIKE
            checks = self._checks_for(bundle, stored, system.id, found)
        if (task.id, system.id) != (bundle.task.id, bundle.system.id) or any(
            old != new.id for old, new in checks.items()
        ):
            bundle.move_to(task, system, checks)
        if found.new or found.outdated:
            self._differences[bundle.benchmark, bundle.attempt.id] = found
        return bundle

    def needs_shared_evidence(self, bundle: Bundle) -> bool:
        return self._of(bundle).is_another_task

    def settle(self, db: Db, bundle: Bundle) -> bool:
        """Correct the wordings that it brings. False if it has to be left out."""
        if not (new := self._of(bundle).new):
            return True
        fresh = {each: cases.effect(db, each, new[each]) for each in new if each not in self._settled}
        for case_id, effect in fresh.items():
            refusal = f"{effect.question} {cases.HOW_TO_CHOOSE}" if effect.needs_choice else ""
            self._settled[case_id] = new[case_id], "" if self._choice else refusal
            self._report.needs_choice |= effect.needs_choice
            if self._settled[case_id][1]:
                continue
            self._report.corrected.append(effect.name)
            is_in_task = case_id != bundle.task.id and bundle.task.id in new
            self._report.asked_again += effect.items if self._choice == "again" and not is_in_task else 0
            if not self._report.dry_run:
                cases.correct(db, case_id, new[case_id], self._choice)
        for case_id, wording in new.items():
            met, refusal = self._settled[case_id]
            if refusal or met.gist != wording.gist:
                cause = refusal or f"Other files of this import word {bundle.task.key} in yet another way"
                self._report.left_out += 1
                if case_id in fresh or not refusal:
                    self._report.problems.append(
                        Problem(bundle.file, bundle.line, f"it has another wording. {cause}")
                    )
                return False
        return True

    def set_aside_outdated(self, db: Db, bundle: Bundle, stored_item_ids: set[str]) -> None:
        """Call it once the attempt is written: verdicts that came with it are about the earlier wording."""
        outdated = self._of(bundle).outdated
        for item in (case.item for case in bundle.cases if outdated and case.item.id not in stored_item_ids):
            if correction_id := outdated.get(item.check_id or "") or outdated.get(item.task_id):
                replacing.ask_again(db, [item], correction_id)

    def notes(self) -> Iterator[str]:
        if self._earlier:
            yield (
                f"The files have {counted(len(self._earlier), 'wording')} that the project has since "
                "corrected. The corrections stay."
            )
        if self._twins:
            yield (
                f"Added beside a task of the same name and much the same instruction: "
                f"{counted(len(self._twins), 'task')}, such as {min(self._twins)}. If the new wording is a "
                f"correction, withdraw this import and repeat it. {cases.HOW_TO_CHOOSE}."
            )

    def _of(self, bundle: Bundle) -> _Differences:
        return self._differences.get((bundle.benchmark, bundle.attempt.id)) or _NO_DIFFERENCES

    def _task_for(self, bundle: Bundle, known: Sequence[StoredCase], system_id: str) -> StoredCase | None:
        """Another system may have been given another instruction on purpose, so only the user can say."""
        same = next((each for each in known if each.record.id == bundle.task.id), None)
        if same := self._lacking_instruction(bundle, known) or same:
            return same
        if not (said := without_spacing(bundle.task.instruction)):
            return None
        for each in known:
            if any(wording.gist[0] == said for wording in each.wordings):
                return each
        worded = [each for each in known if each.wordings[-1].instruction]
        if own := [each for each in worded if (bundle.benchmark, system_id) in each.tried_by]:
            return own[0]
        alike = [
            each
            for each in worded
            if any(benchmark == bundle.benchmark for benchmark, _ in each.tried_by)
            and _likeness(Wording(each.wordings[-1].instruction), Wording(said)) >= _ALIKE
        ]
        if len(alike) == 1 and not self._choice:
            self._twins.add(bundle.task.key)
            self._report.needs_choice = True
        return alike[0] if len(alike) == 1 and self._choice else None

    def _lacking_instruction(self, bundle: Bundle, known: Sequence[StoredCase]) -> StoredCase | None:
        """The benchmark's one task of that key, if it or the attempt came without the instruction."""
        own = [each for each in known if any(benchmark == bundle.benchmark for benchmark, _ in each.tried_by)]
        own = [each for each in own if each.record.id not in self._stand_ins]
        if not bundle.is_known_by_key or len(own) != 1 or is_placeholder(bundle):
            return None
        return None if own[0].wordings[-1].instruction and bundle.task.instruction else own[0]

    def _checks_for(
        self, bundle: Bundle, task: StoredCase, system_id: str, found: _Differences
    ) -> dict[str, Check]:
        """The project's check for each of the bundle's, by the id that it has in the bundle."""
        assert isinstance(task.record, Task)
        given = list({case.check.id: case.check for case in bundle.cases if case.check}.values())
        paired = _pair(given, task.checks, (bundle.benchmark, system_id))
        taken = {each.record.position for each in paired.values() if isinstance(each.record, Check)}
        last = max(
            (c.position for c in (*given, *(s.record for s in task.checks)) if isinstance(c, Check)),
            default=0,
        )
        checks = {}
        for check in given:
            if (stored := paired.get(check.id)) and isinstance(stored.record, Check):
                category = check.category or stored.wordings[-1].category
                self._compare(stored, replace(Wording.of(check), category=category), found)
                checks[check.id] = stored.record
            else:
                position = (last := last + 1) if check.position in taken else check.position
                checks[check.id] = check.within(task.record, position)
        return checks

    def _compare(
        self, stored: StoredCase, said: Wording, found: _Differences, *, is_task: bool = False
    ) -> None:
        def gist(wording: Wording) -> tuple[str, ...]:
            return wording.gist[:1] if is_task else wording.gist

        matches = [place for place, each in enumerate(stored.wordings) if gist(each) == gist(said)]
        if not matches:
            found.new[stored.record.id] = said
        elif later := stored.corrections[matches[-1] :]:
            self._earlier.add(stored.record.id)
            if reopening := [each.id for each in later if each.value.get(AGAIN)]:
                found.outdated[stored.record.id] = reopening[-1]


def _only_of_placeholders(db: Db, tasks: Sequence[StoredCase]) -> set[str]:
    """The ids of those without an instruction that nobody ran, which `Placeholders` looks after."""
    blank = [each for each in tasks if not each.record.instruction]
    ran = imported.attempted_tasks(db, {system for each in blank for _, system in each.tried_by if system})
    return {each.record.id for each in blank} - {task for some in ran.values() for task in some.values()}


def _pair(
    given: Sequence[Check], stored: Sequence[StoredCase], own: tuple[str, str]
) -> dict[str, StoredCase]:
    """By id; then by wording, wherever the test has moved to; then by likeness; and last by position."""
    free = {each.record.id: each for each in stored}
    paired = {each.id: free.pop(each.id) for each in given if each.id in free}
    ranked = []
    for check in (each for each in given if each.id not in paired and each.category not in MEDIA):
        said = Wording.of(check)
        for case in free.values():
            is_there = isinstance(case.record, Check) and case.record.position == check.position
            is_same = any(each.gist == said.gist for each in case.wordings)
            is_own = own in case.tried_by
            likeness = 2 if is_same else _likeness(case.wordings[-1], said) if is_there or is_own else 0
            if is_same or (is_there + is_own + (likeness >= _ALIKE)) >= 2:
                ranked.append((likeness, is_there, check.id, case.record.id))
    for *_, check_id, case_id in sorted(ranked, reverse=True):
        if check_id not in paired and case_id in free:
            paired[check_id] = free.pop(case_id)
    return paired


def _likeness(first: Wording, second: Wording) -> float:
    """Of their first few hundred letters: the comparison takes time by the square of the length."""
    a, b = (" ".join(each.gist).casefold()[:600] for each in (first, second))
    return SequenceMatcher(None, a, b, autojunk=False).ratio()
