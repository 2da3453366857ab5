"""The tasks that an agent can build a page for, and the items on which its attempt is graded."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...judge.assets import Asset
from ...judge.errors import ProofdeskError
from ...judge.records import Attempt, Check, Item, Task, Turn
from ...judge.refcraft.tasks import ReferenceTask
from ...judge.repair.tasks import TRAJECTORY
from ...storage.formats.problems import Problem
from ...storage.formats.source import Entry, open_entry
from ...storage.formats.task_lists import ListedTask, instruction_of, tests_in
from ...storage.formats.text import as_text, read_objects
from ...storage.queries import attempts, evidence, facts, protocols, refcraft
from ...storage.queries.attempts import ItemKind
from ...storage.rows import Db, get_all
from ..benchmarks.mm_webgen.scoring import BENCHMARK, MEDIA_BENCHMARKS
from ..benchmarks.webgen.formats import tasks as webgen_tasks
from .briefs import CaptionedPicture

_PAGES = ItemKind("pages", "attempt")
_BROWSING = {"webvoyager", "online-mind2web", "traces"}


@dataclass(frozen=True, slots=True)
class BuildTask:
    task: Task
    forms: set[ItemKind]
    checks: Mapping[str, Check] = field(default_factory=dict)
    definition: ReferenceTask | None = None

    def exhibits(self, db: Db) -> list[CaptionedPicture]:
        return reference_exhibits(db, self.definition)

    def beside(self, known: "BuildTask | None") -> "BuildTask":
        """The project's own task, with any checks that only this one has."""
        if known is None:
            return self
        forms = known.forms | {form for form in self.forms if form.check_id}
        return replace(known, forms=forms, checks={**self.checks, **known.checks})

    def items(self, attempt: Attempt, turns: Sequence[Turn]) -> Iterator[Item]:
        """The same kinds as the task's other attempts have, so that they can be compared."""
        for benchmark, level, check_id in self.forms:
            if level == "turn":
                yield from (
                    Item.of(benchmark, self.task, attempt, turn=turn) for turn in turns if not check_id
                )
            else:
                yield Item.of(benchmark, self.task, attempt, check=self.checks.get(check_id or ""))


def reference_exhibits(db: Db, definition: ReferenceTask | None) -> list[CaptionedPicture]:
    return [
        CaptionedPicture(reference.caption, Asset(frame, evidence.asset_bytes(db, frame)))
        for reference in (definition.references if definition else ())
        for frame in reference.frames
    ]


def task_instruction(row: dict[str, Any]) -> str:
    """MM-WebGEN-Bench keeps its brief in `input`; its `instruction` is the same on every row."""
    return as_text(row.get("input")).strip() if "file_id" in row and "input" in row else instruction_of(row)


def build_tasks(
    db: Db, keys: Sequence[str] = (), file: Path | None = None, encoding: str | None = None
) -> list[BuildTask]:
    """The project's tasks, or those of a file; with `keys`, only these."""
    found = _of_project(db)
    if file:
        known = {each.task.id: each for each in found}
        found = [each.beside(known.get(each.task.id)) for each in _of_file(file, encoding)]
    if absent := set(keys) - {each.task.key for each in found}:
        raise ProofdeskError(f"{file or 'This project'} has no task “{min(absent)}” to build a page for.")
    return [each for each in found if not keys or each.task.key in keys]


def _of_project(db: Db) -> list[BuildTask]:
    forms, definitions, repairs = attempts.forms(db), refcraft.definitions(db), facts.values(db, TRAJECTORY)
    checks, found = {check.id: check for check in get_all(db, Check)}, []
    harnessed = {name for name, protocol in protocols.in_force(db).items() if protocol.name == "agent-runs"}
    browsing = _BROWSING | harnessed
    for task in sorted(get_all(db, Task), key=lambda task: (task.key, task.id)):
        # The media items of a page belong to that page alone.
        own = {form for form in forms.get(task.id, ()) if form.benchmark not in MEDIA_BENCHMARKS.values()}
        builds = own and task.instruction.strip() and not any(form.benchmark in browsing for form in own)
        if definition := definitions.get(task.id):
            entries = definition.entries()
            own = own | {ItemKind(entry.benchmark, "check", entry.check.id) for entry in entries}
            found.append(BuildTask(task, own, {each.check.id: each.check for each in entries}, definition))
        elif builds and task.id not in repairs:
            tests = {form.check_id: checks[form.check_id] for form in own if form.check_id}
            found.append(BuildTask(task, own, tests))
    return found


def _of_file(path: Path, encoding: str | None) -> list[BuildTask]:
    entry, problems = open_entry(path, encoding=encoding), list[Problem]()
    read = _webgen_tasks if webgen_tasks.is_task_file(entry) else _plain_tasks
    found = {each.task.id: each for each in read(entry, problems)}
    if problems:
        raise ProofdeskError(str(problems[0]))
    return list(found.values())


def _webgen_tasks(entry: Entry, problems: list[Problem]) -> Iterator[BuildTask]:
    for brief in webgen_tasks.read_briefs(entry, problems).values():
        forms = {ItemKind("webgen-bench", "check", check.id) for check in brief.checks}
        checks = {check.id: check for check in brief.checks}
        yield BuildTask(brief.task, forms | {ItemKind("webgen-bench", "attempt")}, checks)


def _plain_tasks(entry: Entry, problems: list[Problem]) -> Iterator[BuildTask]:
    for line, row in read_objects(entry, problems):
        form = ItemKind(BENCHMARK, "attempt") if "file_id" in row else _PAGES
        if instruction := task_instruction(row):
            task = Task.of(as_text(row.get("file_id", row.get("id", line))).strip(), instruction)
            checks = ListedTask(instruction, tests_in(row.get("checks"), entry, line)).checks(task)
            forms = {ItemKind(_PAGES.benchmark, "check", check.id) for check in checks}
            yield BuildTask(task, forms or {form}, {check.id: check for check in checks})
        else:
            problems.append(Problem(entry.path, line, "a task needs an instruction"))
